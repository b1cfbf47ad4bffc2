/* Finds the binaries that another tool's profile names, and gives out only those that ran. */
#pragma once

#include "codemap/resolver.h"
#include "formats/format.h"
#include "process/object.h"

/** What a profile says of a binary. */
struct binary_claim {
	const char *path;
	struct bytes build_id;      /* empty if not known */
	uint64_t inode, generation; /* 0 if not known */
	uint64_t ran_by_ns;         /* since the epoch: it had been mapped by then */
	/** The build id was read on this machine, after the run, from whatever was at the path. */
	bool id_is_late;
	bool is_program; /* it is what --exe stands for, whatever its name */
	/** The caller will compare its code with the profile, so it need only be old enough. */
	bool will_be_compared;
};

struct binaries;

/** The arguments must outlive the result. */
struct binaries *binaries_create(const struct read_options *options, struct profile *profile);
void binaries_destroy(struct binaries *binaries);
DEFINE_DESTROY(binaries_destroy, struct binaries)

/** An OBJECT_BINARY or an OBJECT_MISSING, which lives as long as `binaries`. */
struct object *binaries_find(struct binaries *binaries, const struct binary_claim *claim);
/** For an OBJECT_BINARY that no converter is naming. It lives as long as `binaries`. */
struct resolver *binaries_resolver(struct binaries *binaries, const struct object *object);
/** Notes which of the binaries that the profile uses were refused, or taken without proof. */
void binaries_add_notes(const struct binaries *binaries);

/** Whether the binary has this build id, as perf would write it. */
bool binaries_is_build(const struct binary *binary, struct bytes id);
/** The path of something in perf's build-id cache, or NULL if there is no cache. Free it. */
char *perf_cache_path(struct bytes build_id, const char *name);
