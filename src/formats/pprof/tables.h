/* The tables of a pprof file, and the profile's locations for its own. */
#pragma once

#include "formats/binaries.h"
#include "formats/pprof/protobuf.h"

typedef VEC(struct bytes) message_vec;

/** Initialise as {.file = file, .profile = profile}. */
struct pprof_tables {
	struct bytes file;
	struct profile *profile;
	struct binaries *binaries;
	uint64_t ran_by_ns;

	struct proto_numbers numbers;           /* of the whole profile */
	message_vec messages[FIELD_LIMIT];      /* by field */
	struct map ids[FIELD_LIMIT];            /* their places among the messages */
	struct interner strings;                /* only those that are asked for */
	id_vec locations;                       /* the profile's, by place; NO_ID until asked for */
	struct map function_ids;                /* by their id in the file */
	VEC(struct profile_function) functions; /* without their binary */
	uint64_t text_used;                     /* the size of all strings that were asked for */
	bool is_cut;                            /* it ends within a field */
	size_t whole_size;                      /* of the fields before that one */
	bool lacks_strings;                     /* one that is not there was asked for */
};

MUST_USE struct error *pprof_tables_load(struct pprof_tables *tables,
                                         const struct read_options *options);
void pprof_tables_deinit(struct pprof_tables *tables);
DEFINE_DEINIT(pprof_tables_deinit, struct pprof_tables)

/** An error that gives the offset of `message`. */
MAKES_ERROR struct error *pprof_damage(const struct pprof_tables *tables, struct bytes message,
                                       const char *what);
/** Rows refer to strings, so a small file can stand for any amount of text. */
bool pprof_uses_too_much_text(const struct pprof_tables *tables);
/** NULL if it is empty or absent, or past that limit. The text lives as long as the tables. */
const char *pprof_string(struct pprof_tables *tables, uint64_t index);
/** The location that `sample` refers to. */
MUST_USE struct error *pprof_location(struct pprof_tables *tables, struct bytes sample, uint64_t id,
                                      uint32_t *ret);
