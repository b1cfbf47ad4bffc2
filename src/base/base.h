/* What nearly every file needs: attributes, small macros and scope-based clean-up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/** -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/** The struct of `type` whose `field` is at `pointer`. */
#define CONTAINER_OF(pointer, type, field) \
	((type *)(void *)((char *)(pointer)-offsetof(type, field)))

/** The 32-bit id that stands for nothing. */
#define NO_ID UINT32_MAX

/** Calls `function` on the variable when it leaves scope. Needs DEFINE_DESTROY or DEFINE_DEINIT. */
#define AUTO(function) __attribute__((cleanup(function##_at_scope_end)))

/** For a pointer to a heap object; NULL is skipped. */
#define DEFINE_DESTROY(function, type)                              \
	static inline void function##_at_scope_end(type **variable) \
	{                                                           \
		if (*variable)                                      \
			function(*variable);                        \
	}

/** For an object that lives in place. */
#define DEFINE_DEINIT(function, type)                              \
	static inline void function##_at_scope_end(type *variable) \
	{                                                          \
		function(variable);                                \
	}

/** Moves a pointer out of an AUTO variable. */
#define TAKE(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})

static inline void free_at_scope_end(void *variable)
{
	free(*(void **)variable);
}

/** How many turns before a loop needs a row it should ask for it. */
#define PREFETCH_AHEAD ((size_t)12)

/** A row may lie across two cache lines. */
#define prefetch_row(row) (__builtin_prefetch(row), __builtin_prefetch((char *)((row) + 1) - 1))

/** Bytes that belong to someone else. */
struct bytes {
	const uint8_t *at;
	size_t size;
};

static inline bool equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);
	return length >= tail && equal(text + length - tail, suffix);
}

/** The part of `path` after its last slash. */
static inline const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}
