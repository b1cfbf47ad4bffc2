#include "formats/gmon/match.h"

#include "base/text.h"

static bool is_same_build(const struct binary *binary, const struct profile *profile,
                          const struct profile_binary *row)
{
	if (row->build_id == NO_ID)
		return equal(path_name(profile_text(profile, row->path)),
		             path_name(binary->path)) &&
		       (row->size == UNKNOWN || row->size == binary->contents.bytes.size);
	AUTO(vec_deinit) struct buffer build_id = {0};
	text_add_hex(&build_id, binary->build_id);
	return equal(buffer_string(&build_id), profile_text(profile, row->build_id));
}

/* Whether a binary of the profile, or NO_ID, is the program. */
static bool match_binary(const struct image *program, const struct profile *profile,
                         uint32_t binary)
{
	if (binary == NO_ID)
		return true;
	const struct profile_binary *row = &profile->binaries.at[binary];
	return program->binary ? is_same_build(program->binary, profile, row)
	                       : equal(profile_text(profile, row->path), program->path);
}

struct image *match_main_program(const struct profile *profile)
{
	AUTO(free) uint64_t *weights = NEW_ARRAY(uint64_t, profile->binaries.count);
	vec_each (sample, &profile->samples) {
		uint32_t location = profile->stacks.at[sample->stack].location;
		uint32_t binary =
		        location == NO_ID ? NO_ID : profile->locations.at[location].binary;
		if (binary != NO_ID)
			weights[binary] = add_capped(weights[binary], sample->weight);
	}
	AUTO(binary_destroy) struct binary *best = NULL;
	uint64_t most = 0;
	for (size_t i = 0; i < profile->binaries.count; i++) {
		const char *path = profile_text(profile, profile->binaries.at[i].path);
		if ((best && weights[i] <= most) || !path || file_is_library(path))
			continue;
		AUTO(binary_destroy) struct binary *binary = NULL;
		AUTO(error_destroy) struct error *error = binary_open(path, &binary);
		if (error || !is_same_build(binary, profile, &profile->binaries.at[i]))
			continue;
		if (best)
			binary_destroy(best);
		best = TAKE(binary);
		most = weights[i];
	}
	return best ? image_from_binary(TAKE(best), NULL) : NULL;
}

struct named {
	const char *name, *file;
	uint32_t function; /* NO_ID if several go by this name */
};

/** The program's functions by name alone, and by name and source file. */
struct directory {
	VEC(struct named) names;
	struct index index;
};

static void directory_deinit(struct directory *directory)
{
	vec_deinit(&directory->names);
	index_deinit(&directory->index);
}
DEFINE_DEINIT(directory_deinit, struct directory)

static uint32_t hash_of(const char *name, const char *file)
{
	return hash_pair(hash_bytes(name, strlen(name)), hash_bytes(file, strlen(file)));
}

static struct named *look_up(const struct directory *directory, const char *name, const char *file)
{
	index_each (id, &directory->index, hash_of(name, file)) {
		struct named *named = &directory->names.at[id];
		if (named && equal(named->name, name) && equal(named->file, file))
			return named;
	}
	return NULL;
}

static void enter_as(struct directory *directory, struct named named)
{
	struct named *known = look_up(directory, named.name, named.file);
	if (!known) {
		index_add(&directory->index, hash_of(named.name, named.file),
		          directory->names.count);
		vec_push(&directory->names, named);
	} else if (known->function != named.function) {
		known->function = NO_ID;
	}
}

static void enter(struct directory *directory, const struct image *program, uint32_t id,
                  const char *name)
{
	const struct image_function *own = &program->functions.at[id];
	const char *file = own->function->file;
	if (!name)
		return;
	enter_as(directory, (struct named){name, "", id});
	/* A global function is filed under "*", so that it is not lost among static namesakes. */
	enter_as(directory, (struct named){name, own->local && file ? path_name(file) : "*", id});
}

static void fill_directory(const struct image *program, struct directory *directory)
{
	for (uint32_t id = 0; id < program->functions.count; id++) {
		const struct function *function = program->functions.at[id].function;
		enter(directory, program, id, function->symbol);
		for (size_t i = 0; i < function->alias_count; i++)
			enter(directory, program, id, function->aliases[i]);
		if (program->resolver)
			enter(directory, program, id,
			      names_of_function(program->resolver->names, function).name);
	}
}

static uint32_t find_by_name(const struct image *program, const struct directory *directory,
                             const struct profile *profile, const struct profile_function *row)
{
	const char *name = profile_text(profile, row->symbol != NO_ID ? row->symbol : row->name);
	const char *file = profile_text(profile, row->file);
	const struct named *named = look_up(directory, name, file ? path_name(file) : "*");
	if (named)
		return named->function;
	named = look_up(directory, name, "");
	if (!named || named->function == NO_ID)
		return NO_ID;
	/* A static function of another file is only a namesake of one that was inlined away. */
	const struct image_function *own = &program->functions.at[named->function];
	const char *own_file = own->local ? own->function->file : NULL;
	bool is_namesake = file && own_file && strchr(own_file, '.') && row->module == row->file;
	return is_namesake ? NO_ID : named->function;
}

static struct error *check_build(const struct image *program, const struct profile *profile)
{
	bool other_build = false;
	for (uint32_t i = 0; i < profile->binaries.count; i++) {
		if (match_binary(program, profile, i))
			return NULL;
		const char *path = profile_text(profile, profile->binaries.at[i].path);
		other_build |= path && equal(path_name(path), path_name(program->path));
	}
	return other_build ? error_new("%s is not the build that was profiled", program->path)
	                   : NULL;
}

struct error *match_functions(const struct image *program, const struct profile *profile,
                              id_vec *ret)
{
	TRY(check_build(program, profile));
	AUTO(free) bool *is_own = NEW_ARRAY(bool, profile->binaries.count);
	for (uint32_t i = 0; i < profile->binaries.count; i++)
		is_own[i] = match_binary(program, profile, i);
	AUTO(directory_deinit) struct directory directory = {0};
	vec_each (row, &profile->functions) {
		if (row->inlined || (row->binary != NO_ID && !is_own[row->binary])) {
			vec_push(ret, NO_ID);
		} else if (row->address != UNKNOWN) {
			vec_push(ret, image_find(program, row->address));
		} else {
			if (!directory.names.count)
				fill_directory(program, &directory);
			vec_push(ret, find_by_name(program, &directory, profile, row));
		}
	}
	return NULL;
}
