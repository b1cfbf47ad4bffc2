/* Errors are values that gather context on their way up. NULL means success. */
#pragma once

#include "base/base.h"

struct error {
	char *message;
	char *hint; /* the way out, or NULL */
	int number; /* errno, or 0 */
	bool usage; /* the command line was wrong */
};

#define MAKES_ERROR MUST_USE __attribute__((returns_nonnull))

MAKES_ERROR PRINTF(1, 2) struct error *error_new(const char *format, ...);
/** The message is followed by the text for the current errno. */
MAKES_ERROR PRINTF(1, 2) struct error *error_errno(const char *format, ...);
MAKES_ERROR PRINTF(1, 2) struct error *error_usage(const char *format, ...);
/** Puts "context: " before the message. NULL stays NULL. */
MUST_USE PRINTF(2, 3) struct error *error_wrap(struct error *error, const char *format, ...);
/** Sets the advice that is printed below the message. */
MAKES_ERROR PRINTF(2, 3) struct error *error_hint(struct error *error, const char *format, ...);

/** Accepts NULL. */
void error_destroy(struct error *error);
DEFINE_DESTROY(error_destroy, struct error)

/** Returns from the calling function if `call` fails. */
#define TRY(call)                              \
	do {                                   \
		struct error *error_ = (call); \
		if (error_)                    \
			return error_;         \
	} while (0)
