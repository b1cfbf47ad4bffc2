#include "formats/imported.h"

#include "codemap/names/names.h"

struct profile_function imported_function(struct profile *profile, uint32_t binary,
                                          const char *symbol)
{
	AUTO(arena_deinit) struct arena arena = {0};
	const char *name = names_demangle(&arena, symbol);
	struct profile_function row =
	        profile_imported_function(binary, profile_string(profile, name));
	if (!equal(name, symbol))
		row.symbol = profile_string(profile, symbol);
	return row;
}

uint32_t imported_location(struct profile *profile, uint32_t binary, const char *symbol)
{
	struct profile_location row = {binary, NO_ID, UNKNOWN};
	if (symbol) {
		uint32_t function =
		        profile_function(profile, imported_function(profile, binary, symbol));
		row.frame =
		        profile_frame(profile, (struct profile_frame){function, NO_ID, 0, NO_ID});
	}
	return profile_location(profile, row);
}

uint32_t imported_stack(struct profile *profile, uint32_t root, const id_vec *locations)
{
	if (!locations->count)
		return profile_stack(profile, root, imported_location(profile, NO_ID, NULL));
	uint32_t stack = root;
	for (size_t i = locations->count; i-- > 0;)
		stack = profile_stack(profile, stack, locations->at[i]);
	return stack;
}

void imported_command(struct profile *profile, const char *line)
{
	profile->command.count = 0;
	while (*(line += strspn(line, " \t"))) {
		size_t length = strcspn(line, " \t");
		vec_push(&profile->command, intern_bytes(&profile->strings, line, length));
		line += length;
	}
}

void imported_cut_at(struct profile *profile, const char *unit, size_t place)
{
	profile->run.unfinished = true;
	profile_note(profile, "the file is truncated at %s %zu", unit, place);
}

const char *imported_perf_unit(const char *name)
{
	bool is_time = starts_with(name, "cpu-clock") || starts_with(name, "task-clock") ||
	               starts_with(name, "offcpu-time");
	return is_time ? "nanoseconds" : "count";
}
