/* The lines of a callgrind or cachegrind file, as a sequence of costs with all their context. */
#pragma once

#include "base/lines.h"
#include "base/map.h"
#include "profile/profile.h"

/** A comment of ours before a `calls=1` that says only that a stack showed the call. */
#define CALLGRIND_NOT_COUNTED "# not counted"
/** The format has no units, so we end the name of an event that is a time with this. */
#define CALLGRIND_NANOSECONDS "_ns"

/** Ids of the profile's strings, or NO_ID. */
struct callgrind_function {
	uint32_t object, file, name;
};

/** The cost of a line or an instruction, or of the calls made there. */
struct callgrind_entry {
	struct callgrind_function function;
	struct callgrind_function callee; /* its name is NO_ID unless this is a call */
	uint64_t calls;                   /* or UNKNOWN */
	bool reenters;                    /* the callee is running already */
	uint32_t file, line;
	uint64_t address; /* or UNKNOWN */
};

enum callgrind_name_kind { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KINDS };
enum callgrind_position { POSITION_ADDRESS, POSITION_BLOCK, POSITION_LINE, POSITION_KINDS };

struct callgrind_event {
	int64_t cost;   /* of the latest entry */
	uint64_t total; /* as the file states it at its end, or 0 */
};

struct callgrind_parser {
	struct profile *profile; /* gets the strings and the command */
	struct lines lines;

	struct interner event_names;
	VEC(struct callgrind_event) events; /* by the ids of their names */
	id_vec columns;                     /* events */
	size_t filled_columns;              /* by the latest entry; the others are 0 */
	uint32_t pid, thread;               /* or 0 */
	bool by_callgrind;                  /* as opposed to another tool that writes its format */
	bool lacks_totals; /* callgrind or cachegrind did not get to end the file */
	bool is_cut;       /* the file ends within a line */

	struct map names[NAME_KINDS]; /* by their numbers */
	uint8_t positions[POSITION_KINDS];
	size_t position_count;
	uint64_t position[POSITION_KINDS];
	bool has_relative_costs, has_function_files;
	uint32_t object, function_file;
	struct callgrind_entry entry;
	/* For the next calls= line. */
	struct callgrind_function callee;
	bool has_callee_object, has_callee_file, callee_runs, not_counted;
};

void callgrind_parser_init(struct callgrind_parser *parser, struct lines lines,
                           struct profile *profile);
void callgrind_parser_deinit(struct callgrind_parser *parser);
DEFINE_DEINIT(callgrind_parser_deinit, struct callgrind_parser)

/** Moves to the next entry. *found is false at the end. */
MUST_USE struct error *callgrind_next(struct callgrind_parser *parser, struct callgrind_entry *ret,
                                      bool *found);
