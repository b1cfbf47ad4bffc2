#include "formats/callgrind/parser.h"

#include <ctype.h>

#include "formats/imported.h"
#include "profile/limits.h"

static const struct callgrind_function no_function = {NO_ID, NO_ID, NO_ID};

void callgrind_parser_init(struct callgrind_parser *parser, struct lines lines,
                           struct profile *profile)
{
	*parser = (struct callgrind_parser){
	        .profile = profile,
	        .lines = lines,
	        .positions = {POSITION_LINE},
	        .position_count = 1,
	        .position = {[POSITION_ADDRESS] = UNKNOWN},
	        .object = NO_ID,
	        .function_file = NO_ID,
	        .callee = no_function,
	        .entry = {.function = no_function, .callee = no_function, .file = NO_ID},
	};
}

void callgrind_parser_deinit(struct callgrind_parser *parser)
{
	lines_deinit(&parser->lines);
	interner_deinit(&parser->event_names);
	vec_deinit(&parser->events);
	vec_deinit(&parser->columns);
	for (size_t i = 0; i < NAME_KINDS; i++)
		map_deinit(&parser->names[i]);
}

/* A word such as 12, 0xc, +3, -3 or *. Gives false if it is none of these. */
static bool scan_value(char **text, char *sign, uint64_t *ret)
{
	*sign = **text && strchr("+-*", **text) ? *(*text)++ : 0;
	*ret = 0;
	if (*sign != '*' && !scan_prefix(text, ".") &&
	    !scan_number(text, scan_prefix(text, "0x") ? 16 : 10, ret))
		return false;
	*ret = *sign == '-' ? -*ret : *ret;
	bool ends = !**text || is_blank(**text);
	*text = skip_blanks(*text);
	return ends;
}

static struct error *parse_costs(struct callgrind_parser *parser, char *text)
{
	char sign;
	uint64_t value;
	for (size_t i = 0; i < parser->position_count; i++) {
		uint64_t *position = &parser->position[parser->positions[i]];
		if (!scan_value(&text, &sign, &value))
			return lines_error(&parser->lines, "expected a position");
		*position = sign ? *position + value : value;
	}
	for (parser->filled_columns = 0; *text; parser->filled_columns++) {
		if (parser->filled_columns == parser->columns.count)
			return lines_error(&parser->lines, "there are more costs than events");
		if (!scan_value(&text, &sign, &value))
			return lines_error(&parser->lines, "expected a cost, as a whole number");
		/* Some writers compress costs as they do positions; in others, - means negative. */
		parser->has_relative_costs |= sign == '*' || sign == '+';
		int64_t *cost = &parser->events.at[parser->columns.at[parser->filled_columns]].cost;
		*cost = sign && parser->has_relative_costs ? *cost + value : value;
	}
	return NULL;
}

/* A name is `text`, `(number) text`, or the `(number)` of an earlier one. */
static struct error *parse_name(struct callgrind_parser *parser, enum callgrind_name_kind kind,
                                char *text, uint32_t *ret)
{
	char *rest = text = skip_blanks(text);
	uint64_t number;
	uint32_t *known = NULL;
	if (scan_prefix(&rest, "(") && scan_number(&rest, 10, &number) && scan_prefix(&rest, ")")) {
		known = map_slot(&parser->names[kind], number);
		text = skip_blanks(rest);
	}
	bool is_reference = known && !*text;
	*ret = is_reference && *known != NO_ID ? *known : profile_string(parser->profile, text);
	/* An empty name of a file is defined in the same way as it is referred to. */
	if (is_reference && *known == NO_ID && kind == NAME_OF_FUNCTION)
		return lines_error(&parser->lines, "function (%ju) has not been named",
		                   (uintmax_t)number);
	if (known)
		*known = *ret;
	text = (char *)profile_text(parser->profile, *ret);
	if (!*text || (kind != NAME_OF_FUNCTION && equal(text, "???")))
		*ret = NO_ID;
	return NULL;
}

/* Callgrind adds '2 to a function that is running already, and on request its callers' names. */
static struct error *parse_function(struct callgrind_parser *parser, char *text, uint32_t *ret,
                                    bool *runs)
{
	TRY(parse_name(parser, NAME_OF_FUNCTION, text, ret));
	const char *name = profile_text(parser->profile, *ret);
	const char *mark = name && parser->by_callgrind ? strchr(name, '\'') : NULL;
	/* Rust has lifetimes, as in <'a> and &'a. */
	while (mark && (mark == name || strchr("<& (", mark[-1])))
		mark = strchr(mark + 1, '\'');
	*runs = mark && isdigit((unsigned char)mark[1]) && mark[1] != '0';
	if (mark)
		*ret = intern_bytes(&parser->profile->strings, name, mark - name);
	return NULL;
}

static struct error *enter_function(struct callgrind_parser *parser, char *text)
{
	struct callgrind_entry *entry = &parser->entry;
	/* Some writers know only fi=. */
	if (parser->has_function_files)
		entry->file = parser->function_file;
	entry->function = (struct callgrind_function){parser->object, entry->file, NO_ID};
	return parse_function(parser, text, &entry->function.name, &(bool){false});
}

static struct error *enter_file(struct callgrind_parser *parser, char *text)
{
	parser->has_function_files = true;
	TRY(parse_name(parser, NAME_OF_FILE, text, &parser->function_file));
	parser->entry.file = parser->function_file;
	return NULL;
}

static struct error *begin_call(struct callgrind_parser *parser, char *text)
{
	text = skip_blanks(text);
	if (!scan_number(&text, 10, &parser->entry.calls) || parser->callee.name == NO_ID)
		return lines_error(&parser->lines, "calls= needs a count, and cfn= before it");
	if (parser->not_counted)
		parser->entry.calls = UNKNOWN;
	parser->entry.reenters = parser->callee_runs;
	parser->entry.callee = (struct callgrind_function){
	        parser->has_callee_object ? parser->callee.object : parser->object,
	        parser->has_callee_file ? parser->callee.file : parser->entry.file,
	        parser->callee.name,
	};
	parser->has_callee_object = parser->has_callee_file = parser->not_counted = false;
	return NULL;
}

static struct error *parse_assignment(struct callgrind_parser *parser, const char *key, char *text)
{
	uint32_t unused;
	if (equal(key, "fn"))
		return enter_function(parser, text);
	if (equal(key, "fl"))
		return enter_file(parser, text);
	if (equal(key, "fi") || equal(key, "fe"))
		return parse_name(parser, NAME_OF_FILE, text, &parser->entry.file);
	if (equal(key, "ob"))
		return parse_name(parser, NAME_OF_OBJECT, text, &parser->object);
	if (equal(key, "calls"))
		return begin_call(parser, text);
	if (equal(key, "cfn"))
		return parse_function(parser, text, &parser->callee.name, &parser->callee_runs);
	if (equal(key, "cfi") || equal(key, "cfl")) {
		parser->has_callee_file = true;
		return parse_name(parser, NAME_OF_FILE, text, &parser->callee.file);
	}
	if (equal(key, "cob")) {
		parser->has_callee_object = true;
		return parse_name(parser, NAME_OF_OBJECT, text, &parser->callee.object);
	}
	/* Jumps are not used, but may be the first to give a name its number. */
	if (equal(key, "jfi") || equal(key, "jfn"))
		return parse_name(parser, equal(key, "jfi") ? NAME_OF_FILE : NAME_OF_FUNCTION, text,
		                  &unused);
	if (equal(key, "jump") || equal(key, "jcnd"))
		return NULL;
	return lines_error(&parser->lines, "%s= is not part of the callgrind format", key);
}

static void parse_events(struct callgrind_parser *parser, char *text)
{
	parser->columns.count = 0;
	for (char *word; (word = strsep(&text, " \t"));)
		if (*word)
			vec_push(&parser->columns, intern(&parser->event_names, word));
	vec_grow(&parser->events, parser->event_names.strings.count, 0);
	parser->lacks_totals |= parser->by_callgrind;
}

static void parse_positions(struct callgrind_parser *parser, const char *text)
{
	static const char *const names[POSITION_KINDS] = {"instr", "bb", "line"};
	parser->position_count = 0;
	for (size_t kind = 0; kind < POSITION_KINDS; kind++)
		if (strstr(text, names[kind]))
			parser->positions[parser->position_count++] = kind;
	parser->position[POSITION_ADDRESS] = strstr(text, "instr") ? 0 : UNKNOWN;
}

static void parse_totals(struct callgrind_parser *parser, char *text)
{
	uint64_t value;
	for (size_t i = 0; i < parser->columns.count && scan_number(&text, 10, &value); i++) {
		uint64_t *total = &parser->events.at[parser->columns.at[i]].total;
		*total = add_capped(*total, value);
		text = skip_blanks(text);
	}
	parser->lacks_totals = false;
}

/* Keys that are not known are allowed. */
static void parse_heading(struct callgrind_parser *parser, const char *key, char *text)
{
	if (equal(key, "events"))
		parse_events(parser, text);
	else if (equal(key, "positions"))
		parse_positions(parser, text);
	else if (equal(key, "totals"))
		parse_totals(parser, text);
	else if (equal(key, "summary"))
		parser->lacks_totals = parser->by_callgrind;
	else if (equal(key, "desc"))
		parser->lacks_totals |= starts_with(text, "I1 cache:");
	else if (equal(key, "cmd"))
		imported_command(parser->profile, text);
	else if (equal(key, "creator"))
		parser->by_callgrind = starts_with(text, "callgrind");
	else if (equal(key, "pid"))
		parser->pid = strtoul(text, NULL, 10);
	else if (equal(key, "thread"))
		parser->thread = strtoul(text, NULL, 10);
}

static struct error *parse_line(struct callgrind_parser *parser, char *line, bool *is_entry)
{
	*is_entry = isdigit((unsigned char)*line) || (*line && strchr("+-*", *line));
	if (*is_entry)
		return parse_costs(parser, line);
	parser->not_counted |= equal(line, CALLGRIND_NOT_COUNTED);
	if (!*line || *line == '#')
		return NULL;
	char *end = line + strspn(line, "abcdefghijklmnopqrstuvwxyz_"), separator = *end;
	if (separator != '=' && separator != ':')
		return lines_error(&parser->lines, "expected costs, KEY=VALUE or KEY: VALUE");
	*end = 0;
	if (separator == '=')
		return parse_assignment(parser, line, end + 1);
	parse_heading(parser, line, skip_blanks(end + 1));
	return NULL;
}

struct error *callgrind_next(struct callgrind_parser *parser, struct callgrind_entry *ret,
                             bool *found)
{
	*found = false;
	for (char *line; !*found && (line = lines_next(&parser->lines));) {
		AUTO(error_destroy)
		struct error *error = parse_line(parser, skip_blanks(line), found);
		if (error && !parser->lines.unterminated)
			return TAKE(error);
		TRY(profile_check_events(parser->events.count));
		parser->is_cut = error != NULL;
		*found &= !parser->is_cut;
	}
	*ret = parser->entry;
	ret->address = parser->position[POSITION_ADDRESS];
	ret->line = parser->position[POSITION_LINE];
	parser->entry.callee = no_function;
	return NULL;
}
