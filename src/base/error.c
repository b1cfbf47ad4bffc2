#include "base/error.h"

#include <errno.h>

#include "base/buffer.h"
#include "base/mem.h"

/* The text of the variadic function that this stands in. */
#define FORMATTED(format)                                   \
	({                                                  \
		struct buffer text_ = {0};                  \
		va_list arguments_;                         \
		va_start(arguments_, format);               \
		buffer_vprintf(&text_, format, arguments_); \
		va_end(arguments_);                         \
		buffer_string(&text_);                      \
	})

static struct error *create(char *message)
{
	struct error *error = NEW(struct error);
	error->message = message;
	return error;
}

struct error *error_new(const char *format, ...)
{
	return create(FORMATTED(format));
}

struct error *error_errno(const char *format, ...)
{
	int number = errno;
	AUTO(free) char *text = FORMATTED(format);
	struct error *error = create(mem_printf("%s: %s", text, strerror(number)));
	error->number = number;
	return error;
}

struct error *error_usage(const char *format, ...)
{
	struct error *error = create(FORMATTED(format));
	error->usage = true;
	return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO(free) char *context = FORMATTED(format);
	char *message = mem_printf("%s: %s", context, error->message);
	free(error->message);
	error->message = message;
	return error;
}

struct error *error_hint(struct error *error, const char *format, ...)
{
	free(error->hint);
	error->hint = FORMATTED(format);
	return error;
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->hint);
	free(error);
}
