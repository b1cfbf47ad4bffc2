#include "formats/perf/script_line.h"

#include "base/clock.h"
#include "base/lines.h"

/* A command has at most 15 bytes, so a heading has ended by then. */
enum { WORD_LIMIT = 16 };
/* perf pads fields to these widths, which tell them from other numbers. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

struct word {
	char *start, *end;
};

static bool is_number(struct word word, uint64_t *ret)
{
	return scan_number(&word.start, 10, ret) && word.start == word.end;
}

static bool is_time(struct word word, uint64_t *ret)
{
	uint64_t seconds, fraction;
	if (!scan_number(&word.start, 10, &seconds) || !scan_prefix(&word.start, "."))
		return false;
	const char *point = word.start;
	if (!scan_number(&word.start, 10, &fraction) || !scan_prefix(&word.start, ":") ||
	    word.start != word.end)
		return false;
	for (size_t digits = word.end - point - 1; digits < 9; digits++)
		fraction *= 10;
	*ret = seconds * NS_PER_SECOND + fraction;
	return true;
}

static bool is_cpu(struct word word)
{
	uint64_t cpu;
	return scan_prefix(&word.start, "[") && scan_number(&word.start, 10, &cpu) &&
	       scan_prefix(&word.start, "]") && word.start == word.end;
}

static bool is_event(struct word word)
{
	return word.end - word.start > 1 && word.end[-1] == ':';
}

static bool scan_id(char **text, uint32_t *ret)
{
	uint64_t id = NO_ID;
	bool found = scan_prefix(text, "-1") || scan_number(text, 10, &id);
	*ret = id;
	return found;
}

static bool is_task(struct word word, struct script_heading *ret)
{
	uint32_t pid = NO_ID, tid;
	if (!scan_id(&word.start, &tid))
		return false;
	if (scan_prefix(&word.start, "/")) {
		pid = tid;
		if (!scan_id(&word.start, &tid))
			return false;
	}
	if (word.start != word.end)
		return false;
	ret->pid = pid;
	ret->tid = tid;
	return true;
}

static size_t split_words(char *line, struct word *words)
{
	size_t count = 0;
	for (; count < WORD_LIMIT && *(line = skip_blanks(line)); count++) {
		words[count].start = line;
		words[count].end = line += strcspn(line, " \t");
	}
	return count;
}

/* Reads the CPU and the task from the end of `count` words, and gives how many are left. */
static size_t parse_task(const struct word *words, size_t count, struct script_heading *ret)
{
	count -= count && is_cpu(words[count - 1]);
	return count - (count && is_task(words[count - 1], ret));
}

static void take_event(struct word word, struct script_heading *ret)
{
	word.end[-1] = 0;
	ret->event = word.start;
	ret->rest = word.end;
}

/* Gives the number of words in the command, or SIZE_MAX. */
static size_t parse_with_time(const struct word *words, size_t count, struct script_heading *ret)
{
	size_t time = 0;
	while (time < count && !is_time(words[time], &ret->time))
		time++;
	if (time == count)
		return SIZE_MAX;
	size_t next = time + 1;
	ret->rest = words[time].end;
	if (next < count && words[next].end - words[time].end <= PERIOD_WIDTH + 5 &&
	    is_number(words[next], &ret->period))
		ret->rest = words[next++].end;
	if (next < count && is_event(words[next]))
		take_event(words[next], ret);
	return parse_task(words, time, ret);
}

static size_t parse_without_time(const struct word *words, size_t count, struct script_heading *ret)
{
	for (size_t event = 2; event < count; event++) {
		if (!is_event(words[event]))
			continue;
		size_t before = event;
		ret->period = UNKNOWN;
		if (words[event - 1].end - words[event - 2].end > PERIOD_WIDTH)
			before -= is_number(words[event - 1], &ret->period);
		size_t command = parse_task(words, before, ret);
		if (command < event) {
			take_event(words[event], ret);
			return command;
		}
	}
	return SIZE_MAX;
}

bool script_parse_heading(char *line, struct script_heading *ret)
{
	*ret = (struct script_heading){
	        .pid = NO_ID, .tid = NO_ID, .time = UNKNOWN, .period = UNKNOWN};
	struct word words[WORD_LIMIT];
	size_t count = split_words(line, words);
	size_t command = parse_with_time(words, count, ret);
	if (command == SIZE_MAX)
		command = parse_without_time(words, count, ret);
	if (command == SIZE_MAX)
		return false;
	if (command) {
		*words[command - 1].end = 0;
		ret->command = words[0].start;
	}
	return true;
}

/* Finds the " (" before a binary. Both a symbol and a path may hold parentheses. */
static char *find_binary(char *text, char *end)
{
	if (end == text || end[-1] != ')')
		return NULL;
	size_t depth = 0;
	char *open = end;
	while (open > text) {
		open--;
		depth += (*open == ')') - (*open == '(');
		if (!depth)
			break;
	}
	char *balanced = !depth && open > text && open[-1] == ' ' ? open - 1 : NULL;
	if (balanced && (open[1] == '/' || open[1] == '['))
		return balanced;
	char *path = strstr(text, " (/");
	return path ? path : balanced;
}

static void drop_offset(char *symbol)
{
	char *plus = strrchr(symbol, '+'), *rest = plus;
	uint64_t offset;
	if (plus && scan_prefix(&rest, "+0x") && scan_number(&rest, 16, &offset) && !*rest)
		*plus = 0;
}

static const char *if_known(const char *text)
{
	return !*text || equal(text, "[unknown]") ? NULL : text;
}

/* `-F +insn` and the like print their fields after the binary. */
static void drop_later_fields(char *text)
{
	char *binary = strstr(text, " (/");
	binary = binary ? binary : strstr(text, " ([");
	for (char *end = binary; end && (end = strstr(end, ") ")); end++) {
		const char *field = skip_blanks(end + 1);
		if (field[strcspn(field, ":/ ")] == ':') {
			end[1] = 0;
			return;
		}
	}
}

char *script_own_frame(char *rest)
{
	char *found = rest;
	for (char *start = rest, *end; *start; start = end + strcspn(end, " ")) {
		uint64_t address;
		end = skip_blanks(start);
		if (scan_number(&end, 16, &address) && *end == ' ' && end - start > ADDRESS_WIDTH)
			found = start;
	}
	return found;
}

bool script_parse_frame(char *line, struct script_frame *ret)
{
	uint64_t address;
	line = skip_blanks(line);
	if (!scan_number(&line, 16, &address) || (*line && !is_blank(*line)))
		return false;
	*ret = (struct script_frame){.address = address};
	drop_later_fields(line);
	char *end = line + strlen(line), *binary = find_binary(line, end);
	if (binary) {
		*binary = end[-1] = 0;
		binary += strlen(" (");
		ret->inlined = equal(binary, "inlined");
		ret->binary = ret->inlined ? NULL : if_known(binary);
	}
	drop_offset(line);
	ret->symbol = if_known(skip_blanks(line));
	return true;
}
