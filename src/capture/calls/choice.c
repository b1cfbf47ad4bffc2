/* Decides which of a binary's functions are counted, which are watched and which are left alone. */
#include <fnmatch.h>

#include "base/sorted.h"
#include "capture/calls/subject.h"
#include "codemap/resolver.h"

struct choice {
	struct subject *subject;
	const struct call_settings *settings;
	struct map *matched;
	struct resolver *resolver;
	bool binary_wanted, has_other_runtime;
};

static bool matches(struct choice *choice, const string_vec *patterns, const char *text)
{
	bool found = false;
	vec_each (pattern, patterns) {
		if (text && (equal(*pattern, text) || fnmatch(*pattern, text, 0) == 0)) {
			*map_slot(choice->matched, (uintptr_t)*pattern) = true;
			found = true;
		}
	}
	return found;
}

static bool wants_binary(struct choice *choice)
{
	const string_vec *patterns = &choice->settings->binaries;
	const char *path = choice->subject->object->path, *name = path_name(path);
	if (patterns->count) {
		AUTO(free) char *stem = mem_string(name);
		stem[strcspn(stem, ".")] = 0;
		bool found = matches(choice, patterns, path);
		found |= matches(choice, patterns, name);
		return matches(choice, patterns, stem) || found;
	}
	/* Its work at the start of every process would bury a small program's own calls. */
	choice->subject->is_left_out_loader =
	        starts_with(name, "ld-linux") || starts_with(name, "ld-2.");
	return !choice->subject->is_left_out_loader;
}

static bool wants_function(struct choice *choice, const struct function *function)
{
	const string_vec *patterns = &choice->settings->functions;
	if (!choice->binary_wanted || !patterns->count)
		return choice->binary_wanted;
	const char *name = names_of_function(choice->resolver->names, function).name;
	AUTO(free) char *bare = mem_string(name);
	bare[strcspn(bare, "(@")] = 0;
	const char *names[] = {name, bare, function->symbol};
	bool found = false;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		found |= matches(choice, patterns, names[i]);
	for (size_t i = 0; i < function->alias_count; i++)
		found |= matches(choice, patterns, function->aliases[i]);
	return found;
}

static bool is_called(const struct function *function, const char *symbol)
{
	for (size_t i = 0; i < function->alias_count; i++)
		if (equal(function->aliases[i], symbol))
			return true;
	return function->symbol && equal(function->symbol, symbol);
}

static enum patch_watch add_watch(struct subject *subject, const struct function *function)
{
	const char *const symbols[] = {
	        [WATCHED_LOADER] = "_dl_debug_state",
	        [WATCHED_EXEC] = "execve",
	        [WATCHED_PTRACE] = "ptrace",
	        [WATCHED_TABLE_REGISTER] = host_patcher()->tracee->table_register_function,
	        [WATCHED_SYSTEM_CALL] = "syscall",
	};
	if (function->evidence == EVIDENCE_PLT)
		return WATCH_NEVER;
	subject->checks_leaks |= is_called(function, "__lsan_do_leak_check");
	for (size_t reason = 0; reason < COUNT_OF(symbols); reason++) {
		if (!is_called(function, symbols[reason]))
			continue;
		*map_slot(&subject->watches, subject->code.functions.count) = reason;
		return reason == WATCHED_SYSTEM_CALL ? WATCH_SYSTEM_CALL : WATCH_ALWAYS;
	}
	return WATCH_NEVER;
}

static bool is_doubtful(const struct function *function)
{
	return function->evidence == EVIDENCE_FLOW || function->evidence == EVIDENCE_LABEL;
}

/* Without symbols, V8's built-ins are thousands of doubtful functions. Its options give it away. */
static bool holds_stripped_v8(const struct binary *binary, const function_vec *functions)
{
	enum { FEWEST_BUILT_INS = 500 };
	static const char option[] = "short_builtin_calls";
	size_t doubtful = 0;
	vec_each (function, functions)
		doubtful += is_doubtful(*function);
	const struct section *data = binary_section(binary, ".rodata");
	return doubtful >= FEWEST_BUILT_INS && data &&
	       memmem(data->bytes.at, data->bytes.size, option, sizeof(option));
}

static bool is_foreign(const struct choice *choice, const struct function *function)
{
	/* V8 copies its built-in functions to other places, where our jumps would go astray. */
	const char *symbol = function->symbol ? function->symbol : "";
	return function->runtime != RUNTIME_NATIVE ||
	       (choice->has_other_runtime && is_doubtful(function)) ||
	       starts_with(symbol, "Builtins_") || starts_with(symbol, "v8_Default_embedded_blob");
}

static void add_function(struct choice *choice, const struct function *function, range_vec *ranges)
{
	struct patch_input *code = &choice->subject->code;
	codemap_ranges(function, ranges);
	vec_each (range, ranges)
		vec_push(&code->extents, {range->start, range->end, code->functions.count});
	struct patch_function row = {
	        .entry = function->entry,
	        .wanted = wants_function(choice, function),
	        .forwards = function->evidence == EVIDENCE_PLT,
	        .doubtful = is_doubtful(function),
	        .watch = add_watch(choice->subject, function),
	        .outcome = is_foreign(choice, function) ? PATCH_FOREIGN : PATCH_UNWANTED,
	};
	vec_push(&code->functions, row);
}

void subject_choose(struct subject *subject, const struct call_settings *settings,
                    struct map *matched)
{
	struct resolver *resolver =
	        resolver_create(subject->object->binary, &subject->object->search);
	struct choice choice = {subject, settings, matched, resolver};
	choice.binary_wanted = subject->code.follow_jumps = wants_binary(&choice);
	AUTO(vec_deinit) function_vec functions = {0};
	AUTO(vec_deinit) range_vec ranges = {0};
	codemap_functions(resolver->map, &functions);
	choice.has_other_runtime = holds_stripped_v8(subject->object->binary, &functions);
	vec_each (function, &functions)
		choice.has_other_runtime |= (*function)->runtime != RUNTIME_NATIVE;
	vec_each (function, &functions)
		add_function(&choice, *function, &ranges);
	vec_sort_by(&subject->code.extents, start);
	subject->object->ready_resolver = resolver;
}
