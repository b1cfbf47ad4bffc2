#include "base/interner.h"

#include "base/buffer.h"

static uint32_t find(const struct interner *interner, const char *text, size_t length,
                     uint32_t hash)
{
	index_each (id, &interner->index, hash) {
		const char *known = interner->strings.at[id];
		if (strncmp(known, text, length) == 0 && !known[length])
			return id;
	}
	return NO_ID;
}

uint32_t interner_find(const struct interner *interner, const char *text)
{
	size_t length = strlen(text);
	return find(interner, text, length, hash_bytes(text, length));
}

uint32_t intern_bytes(struct interner *interner, const char *text, size_t length)
{
	length = strnlen(text, length);
	uint32_t hash = hash_bytes(text, length), id = find(interner, text, length, hash);
	if (id != NO_ID)
		return id;
	index_add(&interner->index, hash, interner->strings.count);
	vec_push(&interner->strings, arena_copy(&interner->arena, text, length));
	return interner->strings.count - 1;
}

uint32_t intern(struct interner *interner, const char *text)
{
	return text ? intern_bytes(interner, text, strlen(text)) : NO_ID;
}

uint32_t intern_printf(struct interner *interner, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return intern(interner, buffer_string(&text));
}

void interner_deinit(struct interner *interner)
{
	vec_deinit(&interner->strings);
	index_deinit(&interner->index);
	arena_deinit(&interner->arena);
}
