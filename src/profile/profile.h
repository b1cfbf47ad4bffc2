/*
 * The one model of a profile, whatever it came from. Rows refer to each other by 32-bit ids, with
 * NO_ID for none, and to text by ids in `strings`. A row's parent (`outer`, `parent`) always has a
 * lower id than the row. A profile belongs to one thread at a time.
 *
 *	sample -> stack -> location -> frame -> function -> binary
 */
#pragma once

#include "base/interner.h"
#include "codemap/evidence.h"

/** A 64-bit quantity that is not known. */
#define UNKNOWN UINT64_MAX

struct profile_event {
	uint32_t name, unit;
	uint32_t exact;  /* costs were counted, not sampled: there is no sample count or margin */
	uint32_t parts;  /* in the first event only: it is the sum of this many that follow it */
	uint64_t period; /* the usual weight of one sample, or UNKNOWN */
	uint64_t samples, total; /* kept by profile_add_sample */
};

struct profile_binary {
	uint32_t path;              /* or a name in brackets, such as [kernel] */
	uint32_t build_id;          /* in hexadecimal */
	uint64_t size, modified_ns; /* tell versions apart where there is no build id; or UNKNOWN */
};

struct profile_function {
	uint32_t binary;
	uint32_t name; /* never NO_ID */
	uint32_t symbol;
	uint32_t aliases; /* the other symbols, separated by newlines */
	uint32_t module;
	uint32_t file, line; /* where it is declared; line 0 is not known */
	uint32_t evidence;   /* enum evidence */
	uint32_t inlined;    /* stands for all inlined copies in the binary, and has no address */
	uint32_t counted;    /* the arcs hold all its calls; otherwise their number is not known */
	uint64_t address, size; /* or UNKNOWN */
};

/** A source line in a function. */
struct profile_frame {
	uint32_t function;
	uint32_t file, line; /* line 0 is not known */
	uint32_t outer;      /* the frame that this one was inlined into */
};

/** An instruction. In a caller, the address lies within the call instruction. */
struct profile_location {
	uint32_t binary;
	uint32_t frame;   /* the innermost; NO_ID where no function is known */
	uint64_t address; /* link-time, or UNKNOWN */
};

/** A location below its callers. The root of a cut stack has no location and no parent. */
struct profile_stack {
	uint32_t parent, location;
};

/** A thread while it ran one program: exec starts a new row. */
struct profile_thread {
	uint32_t pid, tid; /* NO_ID if not known */
	uint32_t name, process_name;
	uint32_t run; /* names the recording in a merged profile */
};

struct profile_sample {
	uint64_t time;   /* nanoseconds from the start, or UNKNOWN */
	uint64_t weight; /* in the event's unit */
	uint64_t count;  /* how many samples this row stands for */
	uint32_t event;
	uint32_t thread; /* NO_ID if the source has no threads */
	uint32_t stack;  /* never NO_ID */
};

/** What is known of calls other than through stacks. Rows with equal ids add up. */
struct profile_arc {
	uint32_t caller; /* a function, or NO_ID for outside any known one */
	uint32_t callee;
	uint32_t site;  /* the call's location, or NO_ID */
	uint32_t event; /* NO_ID: `value` counts calls. Otherwise it is the calls' whole cost */
	uint64_t value;
};

/** Where the cost of callers comes from. In all but the first, each stack is one location. */
enum callers_from {
	CALLERS_FROM_STACKS,
	CALLERS_FROM_ARCS, /* measured, in arcs that have an event */
	CALLERS_ESTIMATED, /* only by sharing out costs in proportion to calls */
	CALLERS_UNKNOWN,
	CALLERS_FROM_COUNT
};

/** Facts about the whole run. Each 64-bit one may be UNKNOWN. */
struct profile_run {
	uint32_t host;
	uint32_t callers_from; /* enum callers_from */
	uint32_t unfinished;   /* the recorder did not get to end the file */
	uint64_t start_ns;     /* since the epoch */
	uint64_t duration_ns;
	uint64_t lost_samples;
	uint64_t deep_stacks; /* samples whose stack is cut because it outgrew the sampler's copy */
	uint64_t unsampled_ns;     /* CPU time that the kernel charged and no sample stands for */
	uint64_t unseen_system_ns; /* kernel time that the user may not sample */
};

struct profile {
	const char *format; /* a static string */
	struct profile_run run;
	struct interner strings;
	id_vec command; /* strings; empty if not known */
	id_vec notes;   /* strings: what the reader of a report should know */

	VEC(struct profile_event) events;
	VEC(struct profile_binary) binaries;
	VEC(struct profile_function) functions;
	VEC(struct profile_frame) frames;
	VEC(struct profile_location) locations;
	VEC(struct profile_stack) stacks;
	VEC(struct profile_thread) threads;
	VEC(struct profile_sample) samples;
	VEC(struct profile_arc) arcs;

	/** Otherwise samples that differ only in time share a row, and memory follows stacks. */
	bool keep_times;

	struct {
		struct index binaries, functions, frames, locations, stacks, threads, samples, arcs;
		struct index notes;
		id_vec first_sample; /* by stack; `samples` holds only the later ones */
	} index;
};

struct profile *profile_create(const char *format, bool keep_times);
void profile_destroy(struct profile *profile);
DEFINE_DESTROY(profile_destroy, struct profile)

/** NO_ID gives NULL. The text lives as long as the profile. */
static inline const char *profile_text(const struct profile *profile, uint32_t id)
{
	return interned(&profile->strings, id);
}

/** NULL gives NO_ID. */
static inline uint32_t profile_string(struct profile *profile, const char *text)
{
	return intern(&profile->strings, text);
}

/** Adds a note, unless the profile has it already. */
PRINTF(2, 3) void profile_note(struct profile *profile, const char *format, ...);

/** A sampled event with no known period. */
uint32_t profile_add_event(struct profile *profile, const char *name, const char *unit);

/** NO_ID gives NULL. */
static inline const char *profile_event_name(const struct profile *profile, uint32_t event)
{
	return event == NO_ID ? NULL : profile_text(profile, profile->events.at[event].name);
}

/** Whether two profiles' events measure the same thing. */
bool profile_events_alike(const struct profile *a, uint32_t event_of_a, const struct profile *b,
                          uint32_t event_of_b);
/** How long one of the event's units is in nanoseconds, or 0 if it is not a time. */
double profile_event_unit_ns(const struct profile *profile, uint32_t event);

/** Whether a sample of `event` counts when `shown` is reported. */
static inline bool profile_event_includes(const struct profile *profile, uint32_t shown,
                                          uint32_t event)
{
	return event - shown <= profile->events.at[shown].parts;
}

/*
 * Each of these gives the id of an equal row, adding it if need be. They see only rows that they
 * added themselves, so extend a loaded profile by merging it into a new one.
 */

/** Equal builds are one binary, whatever their paths. */
uint32_t profile_binary(struct profile *profile, struct profile_binary row);
/** Identity is binary, address and symbol; with no address, also name and declaration. */
uint32_t profile_function(struct profile *profile, struct profile_function row);
uint32_t profile_frame(struct profile *profile, struct profile_frame row);
uint32_t profile_location(struct profile *profile, struct profile_location row);
uint32_t profile_stack(struct profile *profile, uint32_t parent, uint32_t location);
uint32_t profile_thread(struct profile *profile, struct profile_thread row);

/** The parent of a stack that could not be followed to its root. */
static inline uint32_t profile_cut_stack(struct profile *profile)
{
	return profile_stack(profile, NO_ID, NO_ID);
}

/** A binary of which only the path, and perhaps the build id, is known. */
uint32_t profile_binary_named(struct profile *profile, const char *path, const char *build_id);
/** A row for a function of which only the name is known; fill in the rest, then add it. */
struct profile_function profile_imported_function(uint32_t binary, uint32_t name);

void profile_add_sample(struct profile *profile, struct profile_sample sample);
/** Faster than one at a time. */
void profile_add_samples(struct profile *profile, const struct profile_sample *samples,
                         size_t count);
void profile_forget_samples(struct profile *profile);
void profile_add_arc(struct profile *profile, struct profile_arc arc);

/** The sum of all counted calls, or UNKNOWN if none were counted. */
uint64_t profile_call_count(const struct profile *profile);
void profile_forget_calls(struct profile *profile);

/** The function whose machine code holds the frame: the outermost of its chain. */
uint32_t profile_machine_function(const struct profile *profile, uint32_t frame);

/** NO_ID gives UNKNOWN. */
static inline uint64_t widen_id(uint32_t id)
{
	return id == NO_ID ? UNKNOWN : id;
}

/** The sum, held just below UNKNOWN if it would overflow. */
static inline uint64_t add_capped(uint64_t a, uint64_t b)
{
	return a + b < a || a + b == UNKNOWN ? UNKNOWN - 1 : a + b;
}

static inline uint64_t add_if_known(uint64_t a, uint64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : add_capped(a, b);
}
