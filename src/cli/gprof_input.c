#include "cli/gprof_input.h"

#include "analysis/merge.h"
#include "cli/command.h"
#include "formats/gmon/attribute.h"
#include "formats/gmon/calls.h"
#include "formats/gmon/match.h"
#include "formats/registry.h"

#define DEFAULT_EXECUTABLE "a.out"
#define DEFAULT_GMON "gmon.out"

/** Whether the first operand is a profile. What cannot be read is left to fail as the executable.
 */
static bool is_profile(const char *path)
{
	if (equal(path, "-"))
		return true;
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return access(path, F_OK) == 0;
	AUTO(file_contents_deinit) struct file_contents file = {0};
	AUTO(error_destroy) struct error *error = file_contents_read(path, &file);
	return !error && !file_starts_with(file.bytes, ELFMAG);
}

static struct error *open_program(struct gprof_input *input, const char *executable,
                                  const char *symbol_list)
{
	if (!symbol_list)
		return executable ? image_open(executable, NULL, &input->program) : NULL;
	TRY(image_open(symbol_list, NULL, &input->program));
	if (executable && !input->program->binary)
		TRY(binary_open(executable, &input->program->binary));
	return NULL;
}

static struct error *add_gmon(struct gprof_input *input, struct bytes file)
{
	if (!input->program) {
		struct error *error = image_open(DEFAULT_EXECUTABLE, NULL, &input->program);
		if (error)
			return error_hint(error, "name the executable before its gmon.out");
	}
	input->program->without_lines = input->without_lines;
	if (!input->summaries.count)
		input->sum.target = gmon_target_of(input->program);
	vec_push(&input->summaries, {0});
	return gmon_parse(file, &input->sum, vec_last(&input->summaries));
}

/* Merged even if it is alone, as only then can rows be added. */
static struct error *add_other(struct merger *merger, const char *path,
                               const struct file_contents *file, const char *executable)
{
	AUTO(profile_destroy) struct profile *part = NULL;
	TRY(format_load_contents(path, file, &(struct read_options){.exe = executable}, &part));
	return error_wrap(merger_add(merger, part, NULL), "%s", path);
}

static struct error *add_file(struct gprof_input *input, struct merger *merger, const char *path,
                              const char *executable)
{
	AUTO(file_contents_deinit) struct file_contents file = {0};
	struct error *error = file_contents_read(path, &file);
	if (error && equal(path, DEFAULT_GMON) && access(DEFAULT_PROFILE, F_OK) == 0)
		return error_hint(error, "there is a " DEFAULT_PROFILE ": name it to read that");
	TRY(error);
	bool is_gmon = gmon_recognises(file.bytes);
	if (is_gmon ? merger->parts > 0 : input->summaries.count > 0)
		return error_new("%s: a gmon.out cannot be added to a profile of another kind",
		                 path);
	return is_gmon ? error_wrap(add_gmon(input, file.bytes), "%s", path)
	               : add_other(merger, path, &file, executable);
}

struct error *gprof_input_load(struct gprof_input *input, char *const *operands,
                               const char *symbol_list)
{
	const char *executable = *operands && !is_profile(*operands) ? *operands++ : NULL;
	while (*operands)
		vec_push(&input->paths, *operands++);
	if (!input->paths.count)
		vec_push(&input->paths, DEFAULT_GMON);
	TRY(open_program(input, executable, symbol_list));

	struct merger merger = {.sum = input->profile = profile_create("gmon", false)};
	vec_each (path, &input->paths)
		TRY(add_file(input, &merger, *path, executable));
	if (input->summaries.count)
		return error_wrap(gmon_attribute(&input->sum, input->program, input->profile), "%s",
		                  input->paths.at[0]);
	if (!input->program)
		input->program = match_main_program(input->profile);
	return NULL;
}

static void add_static_arcs(struct image *program, struct profile *profile, uint32_t caller)
{
	struct exit_list exits = calls_exits(program, caller);
	vec_each (exit, &exits) {
		if (exit->target == NO_ID)
			continue;
		struct profile_arc arc =
		        calls_arc(program, profile, (struct call_origin){caller, exit->end - 1});
		arc.callee = image_function_row(program, profile, exit->target);
		profile_add_arc(profile, arc);
	}
}

static void describe_function(struct gprof_input *input, const struct image_function *own)
{
	const struct image *program = input->program;
	struct gprof_function *ret = &input->functions.at[own->row];
	ret->address = own->function->entry;
	ret->local = own->local;
	/* The index gives the file of a static function. */
	if (!program->resolver || (program->without_lines && !own->local))
		return;
	struct place place = resolver_find(program->resolver, (struct elf_addr){ret->address});
	if (place.frame_count) {
		uint32_t file =
		        profile_string(input->profile, place.frames[place.frame_count - 1].file);
		ret->file = profile_text(input->profile, file);
		ret->line = place.frames[place.frame_count - 1].line;
	}
}

static void add_from_program(struct image *program, struct profile *profile, bool add_unused,
                             bool static_arcs)
{
	for (uint32_t id = 0; id < program->functions.count; id++) {
		if (image_is_stub(program, id))
			continue;
		if (add_unused)
			image_function_row(program, profile, id);
		if (static_arcs)
			add_static_arcs(program, profile, id);
	}
}

struct error *gprof_input_complete(struct gprof_input *input, bool add_unused, bool static_arcs)
{
	struct image *program = input->program;
	struct profile *profile = input->profile;
	if (program) {
		AUTO(vec_deinit) id_vec matches = {0};
		TRY(match_functions(program, profile, &matches));
		vec_each (match, &matches)
			if (*match != NO_ID && program->functions.at[*match].row == NO_ID)
				program->functions.at[*match].row = match - matches.at;
		add_from_program(program, profile, add_unused, static_arcs);
	}
	vec_each (row, &profile->functions)
		vec_push(&input->functions,
		         {row->address, profile_text(profile, row->file), row->line});
	for (uint32_t id = 0; program && id < program->functions.count; id++)
		if (program->functions.at[id].row != NO_ID)
			describe_function(input, &program->functions.at[id]);
	if (program)
		image_destroy(TAKE(input->program));
	return NULL;
}

void gprof_input_deinit(struct gprof_input *input)
{
	if (input->program)
		image_destroy(input->program);
	if (input->profile)
		profile_destroy(input->profile);
	gmon_deinit(&input->sum);
	vec_deinit(&input->paths);
	vec_deinit(&input->summaries);
	vec_deinit(&input->functions);
}
