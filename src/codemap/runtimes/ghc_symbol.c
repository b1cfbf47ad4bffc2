#include "codemap/runtimes/ghc_symbol.h"

#include <ctype.h>

enum { MAX_PARTS = 5 };

/* The z-encoding leaves no underscore within a part. */
struct parts {
	struct bytes at[MAX_PARTS];
	size_t count; /* 0 if there are too many, or one is empty */
};

static struct parts split(const char *text, size_t length)
{
	struct parts parts = {0};
	for (const char *end = text + length; text <= end; text++) {
		size_t size = MIN(strcspn(text, "_"), (size_t)(end - text));
		if (!size || parts.count == MAX_PARTS)
			return (struct parts){0};
		parts.at[parts.count++] = (struct bytes){(const uint8_t *)text, size};
		text += size;
	}
	return parts;
}

static bool drop_last(struct parts *parts, const char *word)
{
	if (!parts->count)
		return false;
	struct bytes last = parts->at[parts->count - 1];
	bool found = last.size == strlen(word) && memcmp(last.at, word, last.size) == 0;
	parts->count -= found;
	return found;
}

struct ghc_symbol ghc_symbol_parse(const char *symbol)
{
	if (starts_with(symbol, "stg_") || starts_with(symbol, "__stg_"))
		return (struct ghc_symbol){GHC_SYMBOL_RUNTIME};
	bool from_llvm = ends_with(symbol, "$def"), exposed = *symbol == '_';
	struct parts parts = split(symbol + exposed,
	                           strlen(symbol + exposed) - (from_llvm ? strlen("$def") : 0));
	struct ghc_symbol parsed = {.slow = drop_last(&parts, "slow")};
	bool is_code = parsed.slow || drop_last(&parts, "info") || drop_last(&parts, "entry");
	if (is_code && parts.count > 2 && !exposed) {
		struct parts constructor = parts;
		if (drop_last(&constructor, "con") && isupper(*parts.at[parts.count - 3].at))
			parts = constructor;
	}

	if (is_code && (parts.count == 3 || (parts.count == 2 && !exposed))) {
		size_t first = exposed ? 0 : parts.count - 2;
		if (isupper(*parts.at[first].at)) {
			parsed.kind = exposed ? GHC_SYMBOL_EXPOSED : GHC_SYMBOL_EXPORTED;
			parsed.module = parts.at[first];
			parsed.name = parts.at[first + 1];
			return parsed;
		}
	}
	if (from_llvm || starts_with(symbol, ".L") || (is_code && parts.count == 1))
		parsed.kind = GHC_SYMBOL_INTERNAL;
	return parsed;
}
