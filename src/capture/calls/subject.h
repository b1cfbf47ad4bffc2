/* The binaries that the command loads, each with the plan for counting its calls. */
#pragma once

#include "arch/patch.h"
#include "capture/session.h"

/** Why a function calls the tracer. */
enum watch_reason {
	WATCHED_LOADER,
	WATCHED_EXEC,
	WATCHED_PTRACE,
	WATCHED_TABLE_REGISTER,
	WATCHED_SYSTEM_CALL,
};

struct subject {
	struct object *object;
	uint32_t id;
	uint32_t first_function, first_tag; /* numbers run on from one subject to the next */
	struct range span;                  /* of its segments */
	struct range slots;                 /* that its PLT stubs jump through */
	struct patch_input code;
	struct patch_plan plan;
	struct map watches;    /* enum watch_reason, by function */
	uint64_t loader_state; /* the address of a loader's struct r_debug, or 0 */
	bool checks_leaks;     /* it holds LeakSanitizer */
	bool is_left_out_loader;
	const char *problem; /* why none of its counts can be given, or NULL */
};

/** Zero-initialise it. */
struct subjects {
	VEC(struct subject *) all;
	struct map by_object;
	uint32_t function_count, tag_count;
	struct map matched; /* the addresses of the patterns that have matched something */
};

/** Plans the binary when it is first asked for. */
struct subject *subjects_get(struct subjects *subjects, const struct session *session,
                             struct object *object);
void subjects_deinit(struct subjects *subjects);

/** The subject that a function's number or a probe's tag belongs to. */
struct subject *subject_of_function(const struct subjects *subjects, uint32_t number);
struct subject *subject_of_tag(const struct subjects *subjects, uint32_t tag);

static inline bool is_counted(const struct patch_function *function)
{
	return function->wanted && function->outcome == PATCH_DONE;
}

/* choice.c */
/** Lists the subject's functions in its `code`, with what is wanted of each. */
void subject_choose(struct subject *subject, const struct call_settings *settings,
                    struct map *matched);
