#include "formats/binaries.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/text.h"

enum { NAMES_IN_A_NOTE = 4 };
/* Files are stamped by a coarse clock. */
#define STAMP_SLACK_NS (10 * NS_PER_MS)
/* perf works on its file for a while after the last sample, so the run seems later than it was. */
#define FINISHING_NS (10 * NS_PER_SECOND)

/* What the reader of a report should know of a binary. */
enum caveat {
	CAVEAT_NONE,
	CAVEAT_ON_TRUST,
	CAVEAT_COMPARED,
	/* With these, it is not used. */
	CAVEAT_ABSENT,
	CAVEAT_OTHER_BUILD,
	CAVEAT_CHANGED,
	CAVEAT_REPLACED,
	CAVEAT_UNPROVEN,
	CAVEAT_COUNT
};

#define NO_NAMES(why) "no names for %s: " why "; name the files that ran with --exe or --sysroot"

static const char *const caveat_notes[CAVEAT_COUNT] = {
        [CAVEAT_ON_TRUST] = "no build id to check for %s: names come from the files that you gave, "
                            "which may not be those that ran",
        [CAVEAT_COMPARED] =
                "no build id to check for %s: names come from files that are older than "
                "the profile and have functions at its addresses",
        [CAVEAT_ABSENT] = NO_NAMES("not found on this machine"),
        [CAVEAT_OTHER_BUILD] = NO_NAMES("changed since the run, as the build id shows"),
        [CAVEAT_CHANGED] = NO_NAMES("changed since the run, or another file of that name"),
        [CAVEAT_REPLACED] = NO_NAMES("changed during the run, so perf listed the wrong build id"),
        [CAVEAT_UNPROVEN] = NO_NAMES("there is no build id to show that it has not changed"),
};

struct entry {
	struct object *object;
	struct resolver *resolver;
	enum caveat caveat;
};

struct binaries {
	const struct read_options *options;
	struct profile *profile;
	struct interner claims; /* its ids are those of the entries */
	VEC(struct entry) entries;
	struct map entry_of_object;
};

struct binaries *binaries_create(const struct read_options *options, struct profile *profile)
{
	struct binaries *binaries = NEW(struct binaries);
	binaries->options = options;
	binaries->profile = profile;
	return binaries;
}

void binaries_destroy(struct binaries *binaries)
{
	vec_each (entry, &binaries->entries) {
		if (entry->resolver)
			resolver_destroy(entry->resolver);
		object_destroy(entry->object);
	}
	vec_deinit(&binaries->entries);
	interner_deinit(&binaries->claims);
	map_deinit(&binaries->entry_of_object);
	free(binaries);
}

char *perf_cache_path(struct bytes build_id, const char *name)
{
	const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	if (build_id.size < 2 || (!folder && !home))
		return NULL;
	AUTO(vec_deinit) struct buffer id = {0};
	text_add_hex(&id, build_id);
	const char *hex = buffer_string(&id);
	return mem_printf("%s%s/.build-id/%.2s/%s%s%s", folder ? folder : home,
	                  folder ? "" : "/.debug", hex, hex + 2, *name ? "/" : "", name);
}

/* Old versions of perf pad a short id with zeros, and all cut a long one. */
bool binaries_is_build(const struct binary *binary, struct bytes id)
{
	size_t common = MIN(id.size, binary->build_id.size);
	for (size_t i = common; i < id.size; i++)
		if (id.at[i])
			return false;
	return common && memcmp(id.at, binary->build_id.at, common) == 0;
}

/* A new link, as perf makes for its cache, sets the time of change and changes nothing. */
static bool has_changed_since_run(const struct binary *binary, const struct binary_claim *claim)
{
	const struct stat *status = &binary->status;
	return timespec_ns(status->st_nlink > 1 ? status->st_mtim : status->st_ctim) >
	       claim->ran_by_ns + STAMP_SLACK_NS;
}

/* An overlay file system shows a device of its own, and may set the high bits of an inode. */
static bool is_other_file(const struct binary *binary, const struct binary_claim *claim)
{
	long generation = 0;
	if (claim->generation && ioctl(binary->fd, FS_IOC_GETVERSION, &generation) == 0 &&
	    (uint32_t)generation != (uint32_t)claim->generation)
		return true;
	return claim->inode && (uint32_t)binary->status.st_ino != (uint32_t)claim->inode;
}

static bool was_replaced_in_run(const struct binaries *binaries, const struct binary *binary,
                                const struct binary_claim *claim)
{
	uint64_t changed = timespec_ns(binary->status.st_ctim);
	return changed + FINISHING_NS > claim->ran_by_ns &&
	       changed <= binaries->options->modified_ns &&
	       (is_other_file(binary, claim) || has_changed_since_run(binary, claim));
}

/* Of the file that is at the claim's path now, or NULL. */
static enum caveat judge(const struct binaries *binaries, const struct binary *binary,
                         const struct binary_claim *claim)
{
	if (!binary)
		return CAVEAT_ABSENT;
	if (claim->build_id.size && !binaries_is_build(binary, claim->build_id))
		return CAVEAT_OTHER_BUILD;
	if (claim->build_id.size)
		return claim->id_is_late && was_replaced_in_run(binaries, binary, claim)
		               ? CAVEAT_REPLACED
		               : CAVEAT_NONE;
	if (has_changed_since_run(binary, claim) || is_other_file(binary, claim))
		return CAVEAT_CHANGED;
	if (claim->inode)
		return CAVEAT_NONE;
	return claim->will_be_compared ? CAVEAT_COMPARED : CAVEAT_UNPROVEN;
}

/* The places that the user has named. */
static void add_given_paths(const struct read_options *options, const struct binary_claim *claim,
                            struct interner *paths)
{
	const char *name = path_name(claim->path);
	if (options->exe &&
	    (claim->is_program || claim->build_id.size || equal(path_name(options->exe), name)))
		intern(paths, options->exe);
	if (options->sysroot) {
		intern_printf(paths, "%s/%s", options->sysroot, claim->path);
		intern_printf(paths, "%s/%s", options->sysroot, name);
	}
}

static void add_cached_paths(struct bytes build_id, struct interner *paths)
{
	static const char *const names[] = {"elf", "vdso", ""};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		AUTO(free) char *path = perf_cache_path(build_id, names[i]);
		intern(paths, path);
	}
}

/* The first of the files that is a binary, with the build id if there is one; or NULL. */
static struct binary *open_first(const struct interner *paths, struct bytes build_id)
{
	vec_each (path, &paths->strings) {
		AUTO(binary_destroy) struct binary *binary = NULL;
		error_destroy(binary_open(*path, &binary));
		if (binary && (!build_id.size || binaries_is_build(binary, build_id)))
			return TAKE(binary);
	}
	return NULL;
}

/* A file that the user names comes first, then the one in place, then a copy in perf's cache. */
static struct binary *open_copy(const struct binaries *binaries, const struct binary_claim *claim,
                                bool is_needed)
{
	AUTO(interner_deinit) struct interner paths = {0};
	add_given_paths(binaries->options, claim, &paths);
	struct binary *binary = open_first(&paths, claim->build_id);
	if (binary || !is_needed)
		return binary;
	add_cached_paths(claim->build_id, &paths);
	binary = open_first(&paths, claim->build_id);
	if (binary) {
		free(binary->path);
		binary->path = mem_string(claim->path);
	}
	return binary;
}

static struct entry make_entry(const struct binaries *binaries, struct binary_claim claim,
                               const char *build_id)
{
	AUTO(binary_destroy) struct binary *in_place = NULL;
	AUTO(error_destroy)
	struct error *error = *claim.path == '[' ? NULL : binary_open(claim.path, &in_place);
	struct entry entry = {.caveat = judge(binaries, in_place, &claim)};
	bool is_usable = entry.caveat < CAVEAT_ABSENT;
	if (entry.caveat == CAVEAT_REPLACED)
		claim.build_id = (struct bytes){0};

	struct binary *binary = open_copy(binaries, &claim, !is_usable);
	if (binary)
		entry.caveat = claim.build_id.size ? CAVEAT_NONE : CAVEAT_ON_TRUST;
	else if (is_usable)
		binary = TAKE(in_place);

	if (binary) {
		entry.object = object_from_binary(binary, binaries->options->sysroot, false);
		entry.object->search.detail = binaries->options->detail;
	} else if (error && error->number != ENOENT) {
		entry = (struct entry){object_missing(claim.path, TAKE(error))};
	} else {
		entry.object = object_create(OBJECT_MISSING, claim.path);
		entry.object->build_id = claim.build_id.size ? mem_string(build_id) : NULL;
	}
	return entry;
}

struct object *binaries_find(struct binaries *binaries, const struct binary_claim *claim)
{
	AUTO(vec_deinit) struct buffer build_id = {0};
	text_add_hex(&build_id, claim->build_id);
	uint32_t id =
	        intern_printf(&binaries->claims, "%s %jx %jx %s", buffer_string(&build_id),
	                      (uintmax_t)claim->inode, (uintmax_t)claim->generation, claim->path);
	if (id == binaries->entries.count) {
		vec_push(&binaries->entries,
		         make_entry(binaries, *claim, buffer_string(&build_id)));
		*map_slot(&binaries->entry_of_object, (uintptr_t)binaries->entries.at[id].object) =
		        id;
	}
	return binaries->entries.at[id].object;
}

struct resolver *binaries_resolver(struct binaries *binaries, const struct object *object)
{
	struct entry *entry =
	        &binaries->entries.at[map_get(&binaries->entry_of_object, (uintptr_t)object)];
	if (!entry->resolver)
		entry->resolver = resolver_create(object->binary, &object->search);
	return entry->resolver;
}

static void note_caveat(const struct binaries *binaries, enum caveat caveat)
{
	AUTO(interner_deinit) struct interner names = {0};
	vec_each (entry, &binaries->entries)
		if (entry->caveat == caveat && entry->object->profile_binary != NO_ID)
			intern(&names, path_name(entry->object->path));

	size_t count = names.strings.count, shown = MIN(count, NAMES_IN_A_NOTE);
	AUTO(vec_deinit) struct buffer list = {0};
	for (size_t i = 0; i < shown; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", names.strings.at[i]);
	if (count > shown)
		buffer_printf(&list, " and %zu more", count - shown);
	if (count)
		profile_note(binaries->profile, caveat_notes[caveat], buffer_string(&list));
}

void binaries_add_notes(const struct binaries *binaries)
{
	for (enum caveat caveat = CAVEAT_NONE + 1; caveat < CAVEAT_COUNT; caveat++)
		note_caveat(binaries, caveat);
	vec_each (entry, &binaries->entries)
		for (size_t i = 0; entry->resolver && i < entry->resolver->notes.strings.count; i++)
			profile_note(binaries->profile, "%s", entry->resolver->notes.strings.at[i]);
}
