/* The executable and the profiles that gprof's operands name. It starts zeroed. */
#pragma once

#include "formats/gmon/gmon.h"
#include "formats/gmon/image.h"
#include "render/gprof/gprof.h"

struct gprof_input {
	bool without_lines;    /* set it if no listing needs to know where functions are */
	struct image *program; /* NULL if none is given and the profile leads to none */
	string_vec paths;      /* of the profiles */
	struct profile *profile;

	/* Only if all the files are gmon.out files: */
	struct gmon sum;
	VEC(struct gmon_summary) summaries; /* by path */

	VEC(struct gprof_function) functions; /* by their id in the profile */
};

/** `operands` are "[EXECUTABLE] [FILE...]", and end with NULL. `symbol_list` may be NULL. */
MUST_USE struct error *gprof_input_load(struct gprof_input *input, char *const *operands,
                                        const char *symbol_list);
/**
 * Fills `functions`, after adding those that never ran, and calls that were never made, if told.
 * Then it lets go of `program`.
 */
MUST_USE struct error *gprof_input_complete(struct gprof_input *input, bool add_unused,
                                            bool static_arcs);
void gprof_input_deinit(struct gprof_input *input);
DEFINE_DEINIT(gprof_input_deinit, struct gprof_input)
