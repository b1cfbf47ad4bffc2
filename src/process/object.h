/* Something that code is mapped from: a file, the vdso, the kernel, a process's generated code. */
#pragma once

#include "base/map.h"
#include "binary/debug_file.h"
#include "profile/profile.h"
#include "unwind/rule_store.h"
#include "unwind/tables.h"
#include "unwind/walk.h"

enum object_kind {
	OBJECT_BINARY,
	OBJECT_MISSING, /* a file that could not be had as it was when it ran */
	OBJECT_KERNEL,
	OBJECT_GENERATED,
};

struct object {
	enum object_kind kind;
	char *path;
	char *problem;  /* why it is missing */
	char *build_id; /* of a missing one, in hexadecimal; or NULL */
	struct binary *binary;
	struct debug_search search; /* its root belongs to the object */
	struct unwind_tables *tables;
	/** One that has been made for another use, and that naming may take; or NULL. */
	struct resolver *_Atomic ready_resolver;
	struct rule_store generated_rules; /* of an OBJECT_GENERATED */
	struct jit *jit;                   /* likewise; it belongs to the converter */

	uint32_t profile_binary; /* NO_ID until it has a location */
	struct map site_ids;     /* by address and kind of address */
	VEC(struct site) sites;
};

/** Takes `binary`. `root`, unless NULL, is where its debug files are looked for first. */
struct object *object_from_binary(struct binary *binary, const char *root, bool debuginfod);
struct object *object_create(enum object_kind kind, const char *path);
/** Takes the error. */
struct object *object_missing(const char *path, struct error *why);
void object_destroy(struct object *object);

/** Its row in the profile, which is added on first use. */
uint32_t object_profile_binary(struct object *object, struct profile *profile);
