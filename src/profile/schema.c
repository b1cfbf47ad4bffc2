#include "profile/schema.h"

#define FIELD(row, field) \
	offsetof(struct profile_##row, field), sizeof(((struct profile_##row *)0)->field)
#define NUMBER(row, field, coding)                                   \
	{                                                            \
		FIELD(row, field), COLUMN_NUMBER, 0, CODING_##coding \
	}
#define CHOICE(row, field, count)                                     \
	{                                                             \
		FIELD(row, field), COLUMN_NUMBER, count, CODING_PLAIN \
	}
#define ID(row, field, table, coding)                                        \
	{                                                                    \
		FIELD(row, field), COLUMN_ID, TABLE_##table, CODING_##coding \
	}
#define OPTIONAL(row, field, table, coding)                                           \
	{                                                                             \
		FIELD(row, field), COLUMN_OPTIONAL_ID, TABLE_##table, CODING_##coding \
	}
#define PARENT(row, field)                                        \
	{                                                         \
		FIELD(row, field), COLUMN_PARENT, 0, CODING_DELTA \
	}

/* The order of columns is part of the format: add only at the end. */

static const struct column text_columns[] = {
        {0, sizeof(uint32_t), COLUMN_ID, TABLE_STRINGS, CODING_DELTA},
};

static const struct column event_columns[] = {
        ID(event, name, STRINGS, PLAIN), ID(event, unit, STRINGS, PLAIN), CHOICE(event, exact, 2),
        NUMBER(event, parts, PLAIN),     NUMBER(event, period, PLAIN),
};

static const struct column binary_columns[] = {
        ID(binary, path, STRINGS, DELTA),
        OPTIONAL(binary, build_id, STRINGS, DELTA),
        NUMBER(binary, size, PLAIN),
        NUMBER(binary, modified_ns, PLAIN),
};

static const struct column function_columns[] = {
        OPTIONAL(function, binary, BINARIES, PLAIN),
        ID(function, name, STRINGS, DELTA),
        OPTIONAL(function, symbol, STRINGS, DELTA),
        OPTIONAL(function, aliases, STRINGS, PLAIN),
        OPTIONAL(function, module, STRINGS, DELTA),
        OPTIONAL(function, file, STRINGS, DELTA),
        NUMBER(function, line, PLAIN),
        CHOICE(function, evidence, EVIDENCE_COUNT),
        CHOICE(function, inlined, 2),
        CHOICE(function, counted, 2),
        NUMBER(function, address, PLAIN),
        NUMBER(function, size, PLAIN),
};

static const struct column frame_columns[] = {
        ID(frame, function, FUNCTIONS, DELTA),
        OPTIONAL(frame, file, STRINGS, DELTA),
        NUMBER(frame, line, PLAIN),
        PARENT(frame, outer),
};

static const struct column location_columns[] = {
        OPTIONAL(location, binary, BINARIES, PLAIN),
        OPTIONAL(location, frame, FRAMES, DELTA),
        NUMBER(location, address, DELTA),
};

static const struct column stack_columns[] = {
        PARENT(stack, parent),
        OPTIONAL(stack, location, LOCATIONS, PLAIN),
};

static const struct column thread_columns[] = {
        NUMBER(thread, pid, DELTA),
        NUMBER(thread, tid, DELTA),
        OPTIONAL(thread, name, STRINGS, PLAIN),
        OPTIONAL(thread, process_name, STRINGS, PLAIN),
        OPTIONAL(thread, run, STRINGS, PLAIN),
};

static const struct column sample_columns[] = {
        NUMBER(sample, time, DELTA),
        NUMBER(sample, weight, DELTA),
        NUMBER(sample, count, PLAIN),
        ID(sample, event, EVENTS, PLAIN),
        OPTIONAL(sample, thread, THREADS, PLAIN),
        ID(sample, stack, STACKS, PLAIN),
};

static const struct column arc_columns[] = {
        OPTIONAL(arc, caller, FUNCTIONS, DELTA),
        ID(arc, callee, FUNCTIONS, PLAIN),
        OPTIONAL(arc, site, LOCATIONS, DELTA),
        OPTIONAL(arc, event, EVENTS, PLAIN),
        NUMBER(arc, value, PLAIN),
};

static const struct column run_columns[] = {
        OPTIONAL(run, host, STRINGS, PLAIN),  CHOICE(run, callers_from, CALLERS_FROM_COUNT),
        CHOICE(run, unfinished, 2),           NUMBER(run, start_ns, PLAIN),
        NUMBER(run, duration_ns, PLAIN),      NUMBER(run, lost_samples, PLAIN),
        NUMBER(run, deep_stacks, PLAIN),      NUMBER(run, unsampled_ns, PLAIN),
        NUMBER(run, unseen_system_ns, PLAIN),
};

#define TABLE(member, columns)                                                       \
	{                                                                            \
#member, sizeof(*((struct profile *)0)->member.at),                  \
		        offsetof(struct profile, member), columns, COUNT_OF(columns) \
	}

const struct table_layout profile_tables[TABLE_COUNT] = {
        [TABLE_STRINGS] = {"strings", sizeof(char *), offsetof(struct profile, strings.strings),
                           NULL, 0},
        [TABLE_COMMAND] = TABLE(command, text_columns),
        [TABLE_NOTES] = TABLE(notes, text_columns),
        [TABLE_EVENTS] = TABLE(events, event_columns),
        [TABLE_BINARIES] = TABLE(binaries, binary_columns),
        [TABLE_FUNCTIONS] = TABLE(functions, function_columns),
        [TABLE_FRAMES] = TABLE(frames, frame_columns),
        [TABLE_LOCATIONS] = TABLE(locations, location_columns),
        [TABLE_STACKS] = TABLE(stacks, stack_columns),
        [TABLE_THREADS] = TABLE(threads, thread_columns),
        [TABLE_SAMPLES] = TABLE(samples, sample_columns),
        [TABLE_ARCS] = TABLE(arcs, arc_columns),
        [TABLE_RUN] = {"run", sizeof(struct profile_run), offsetof(struct profile, run),
                       run_columns, COUNT_OF(run_columns)},
};

struct rows table_rows(const struct profile *profile, enum table_id table)
{
	char *member = (char *)profile + profile_tables[table].offset;
	struct rows rows = {member, 1, 1};
	if (table != TABLE_RUN)
		memcpy(&rows, member, sizeof(rows));
	return rows;
}
