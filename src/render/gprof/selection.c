#include "render/gprof/selection.h"

#include <libiberty/demangle.h>

#include "base/text.h"

/** Each part that is given must match. */
struct symspec {
	const char *file, *function;
	uint32_t line;
};

const char *printable_copy(struct arena *arena, const char *text)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	text_add_printable(&printable, text);
	return arena_string(arena, buffer_string(&printable));
}

bool gprof_knows_style(const char *style)
{
	return cplus_demangle_name_to_style(style) != unknown_demangling;
}

/* Scripts know functions by the names that gprof gives them, so truprof's own need asking for. */
static const char *listed_name(struct selection *selection, const struct profile_function *row,
                               enum demangling_styles style)
{
	const char *symbol = profile_text(selection->profile, row->symbol);
	if (!symbol || style == gnat_demangling)
		return printable_copy(&selection->names,
		                      profile_text(selection->profile, row->name));
	AUTO(free)
	char *decoded = style == no_demangling
	                        ? NULL
	                        : cplus_demangle(symbol, (int)style | DMGL_PARAMS | DMGL_ANSI);
	return printable_copy(&selection->names, decoded ? decoded : symbol);
}

static bool has_line(const char *lines, const char *wanted)
{
	size_t length = strlen(wanted);
	for (const char *at = lines; at; at = strchr(at, '\n'), at += !!at)
		if (strncmp(at, wanted, length) == 0 && (!at[length] || at[length] == '\n'))
			return true;
	return false;
}

static bool is_named(const struct selection *selection, uint32_t id, const char *name)
{
	const struct profile *profile = selection->profile;
	const struct profile_function *row = &profile->functions.at[id];
	const struct selected *function = &selection->functions[id];
	return equal(function->name, name) || equal(function->sort_key, name) ||
	       equal(profile_text(profile, row->name), name) ||
	       has_line(profile_text(profile, row->aliases), name);
}

static bool is_in_file(const char *path, const char *file)
{
	if (!path || !ends_with(path, file))
		return false;
	size_t before = strlen(path) - strlen(file);
	return !before || path[before - 1] == '/';
}

static bool matches(const struct selection *selection, uint32_t id, struct symspec spec)
{
	const struct gprof_function *facts = &selection->functions[id].facts;
	return (!spec.function || is_named(selection, id, spec.function)) &&
	       (!spec.file || is_in_file(facts->file, spec.file)) &&
	       (!spec.line || spec.line == facts->line ||
	        spec.line == selection->profile->functions.at[id].line);
}

/** FILE, FUNCTION, LINE, FILE:FUNCTION or FILE:LINE. Only a dot or a colon marks a file. */
static struct symspec parse_symspec(char *text)
{
	struct symspec spec = {0};
	char *colon = strchr(text, ':'), *rest = text;
	if (colon && colon[1] != ':') {
		*colon = '\0';
		spec.file = *text ? text : NULL;
		rest = colon + 1;
	} else if (strchr(text, '.')) {
		return (struct symspec){.file = text};
	}
	if (*rest && !rest[strspn(rest, "0123456789")])
		spec.line = MIN(strtoul(rest, NULL, 10), UINT32_MAX);
	else if (*rest)
		spec.function = rest;
	return spec;
}

bool selection_match(const struct selection *selection, const char *symspec, bool *ret)
{
	AUTO(free) char *copy = mem_string(symspec);
	struct symspec spec = parse_symspec(copy);
	bool any = false;
	for (uint32_t id = 0; id < selection->profile->functions.count; id++) {
		/* The whole may be a name, such as that of a clone: f.part.0. */
		ret[id] = matches(selection, id, spec) || is_named(selection, id, symspec);
		any |= ret[id];
	}
	if (!any)
		intern_printf(selection->notes, "'%s' is ignored: it matches no function", symspec);
	return any;
}

static void mark(struct selection *selection, const string_vec *symspecs, enum gprof_topic topic,
                 bool wanted)
{
	size_t count = selection->profile->functions.count;
	AUTO(free) bool *matched = NEW_ARRAY(bool, count);
	vec_each (symspec, symspecs) {
		if (selection_match(selection, *symspec, matched) && wanted)
			selection->narrowed |= 1 << topic;
		for (size_t id = 0; id < count; id++) {
			struct selected *function = &selection->functions[id];
			*(wanted ? &function->wanted : &function->unwanted) |= matched[id] << topic;
		}
	}
}

/* As in gprof, the cost of counting calls is left out unless a symspec asks for it. */
static bool counts_calls(const char *symbol)
{
	symbol += strspn(symbol, "_");
	return equal(symbol, "mcount") || equal(symbol, "mcount@plt") ||
	       equal(symbol, "mcount_internal") || equal(symbol, "fentry__") ||
	       equal(symbol, "fentry__@plt");
}

void selection_init(struct selection *selection, const struct profile *profile,
                    const struct gprof_options *options, struct interner *notes)
{
	*selection = (struct selection){
	        profile, options, NEW_ARRAY(struct selected, profile->functions.count), 0, notes};
	enum demangling_styles style = cplus_demangle_name_to_style(options->style);
	for (size_t id = 0; id < profile->functions.count; id++) {
		const struct profile_function *row = &profile->functions.at[id];
		const char *key =
		        profile_text(profile, row->symbol != NO_ID ? row->symbol : row->name);
		selection->functions[id] = (struct selected){
		        .name = listed_name(selection, row, style),
		        .sort_key = key,
		        .facts = options->functions[id],
		        .unwanted = counts_calls(key) ? 1 << GPROF_FLAT | 1 << GPROF_GRAPH : 0,
		        .hidden = options->hide_local && options->functions[id].local,
		};
	}
	for (enum gprof_topic topic = 0; topic < GPROF_TOPICS; topic++) {
		mark(selection, &options->only[topic], topic, true);
		mark(selection, &options->without[topic], topic, false);
	}
}

void selection_deinit(struct selection *selection)
{
	free(selection->functions);
	arena_deinit(&selection->names);
}
