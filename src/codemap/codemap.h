/* One partition of a binary's executable bytes into functions. A map belongs to one thread. */
#pragma once

#include "binary/debuginfo.h"
#include "codemap/evidence.h"

/** Whose conventions a function keeps, where its evidence shows that they are not C's. */
enum runtime { RUNTIME_NATIVE, RUNTIME_GHC, RUNTIME_GO };

/** Any text may be NULL. All of it lives as long as the map. */
struct function {
	uint64_t entry;
	uint64_t size; /* of all its ranges together */
	const char *symbol;
	const char **aliases; /* the other symbols at the entry */
	/** What evidence other than a symbol calls it, perhaps mangled. For a stub, its target. */
	const char *given_name;
	const char *module; /* where the evidence tells it */
	const char *file;   /* from the FILE symbol before a local symbol */
	uint32_t alias_count;
	uint8_t evidence; /* enum evidence */
	uint8_t runtime;  /* enum runtime */
};

/** What a map is made from. All of it must outlive the map. */
struct codemap_sources {
	const struct binary *binary;
	const struct binary *debug_file; /* or NULL */
	struct debuginfo *debuginfo;     /* or NULL */
	struct go_table *go;             /* or NULL */
	struct interner *notes;          /* gets what a reader should know */
	bool without_lines;              /* nor are source files wanted, as modules */
};

struct codemap;

struct codemap *codemap_create(const struct codemap_sources *sources);
void codemap_destroy(struct codemap *map);
DEFINE_DESTROY(codemap_destroy, struct codemap)

/** NULL in padding, in data, and where nothing is known. The result lives as long as `map`. */
const struct function *codemap_find(struct codemap *map, struct elf_addr address);

typedef VEC(const struct function *) function_vec;

/** Appends every function, in order of entry. This completes the map, which may take a while. */
void codemap_functions(struct codemap *map, function_vec *functions);
/** Replaces the contents of `ranges` with those of a map's function, in order of address. */
void codemap_ranges(const struct function *function, range_vec *ranges);
