/* The binaries that the -pg runtime saw, and which of them an address lay in. */
#pragma once

#include "formats/binaries.h"
#include "formats/gmon/image.h"
#include "formats/gmon/runtime_file.h"

struct runtime_object {
	uint64_t order; /* by owner, then by when it was unloaded */
	struct pg_object row;
	const char *path;
	struct object *object; /* NULL until an address is found in it */
};

struct runtime_objects {
	struct profile *profile;
	struct binaries *binaries;
	VEC(struct runtime_object) all;
	bool is_sorted;
	VEC(struct image *) programs; /* by the profile's binary; NULL for one that is missing */
};

struct runtime_place {
	struct image *program; /* or NULL */
	uint32_t binary;       /* in the profile, or NO_ID */
	uint64_t address;      /* link-time, if there is a binary */
};

void runtime_objects_init(struct runtime_objects *objects, const struct read_options *options,
                          struct profile *profile);
void runtime_objects_deinit(struct runtime_objects *objects);

/** Takes a PG_OBJECT record, whose bytes must outlive `objects`. */
MUST_USE struct error *runtime_objects_add(struct runtime_objects *objects, struct cursor record);
/** The place of an address of an arc with that tag, in that record. */
struct runtime_place runtime_objects_find(struct runtime_objects *objects,
                                          const struct pg_record *record, uint64_t address,
                                          uint32_t tag);
/** The name of the executable that the record is from, as a string of the profile; or NO_ID. */
uint32_t runtime_objects_program_name(struct runtime_objects *objects,
                                      const struct pg_record *record);

/** Copies one of the file's structures. False if the cursor ends first. */
static inline bool runtime_take(struct cursor *in, void *ret, size_t size)
{
	struct bytes bytes = cursor_bytes(in, size);
	if (bytes.at)
		memcpy(ret, bytes.at, size);
	return bytes.at;
}
