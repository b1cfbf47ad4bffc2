#include "analysis/brief_name.h"

/* The length of a part whose brackets are not nesting, or 0. */
static size_t plain_part(const char *name, const char *at)
{
	static const char anonymous[] = "(anonymous namespace)", keyword[] = "operator";
	if (*at == '(' && starts_with(at, anonymous))
		return strlen(anonymous);
	if (*at == '-' && at[1] == '>')
		return 2;
	if (*at != 'o' || !starts_with(at, keyword) || (at > name && !strchr(": <(,", at[-1])))
		return 0;
	const char *sign = at + strlen(keyword);
	return strlen(keyword) + (starts_with(sign, "()") ? 2 : strspn(sign, "<>=-"));
}

/* Rust's <T as Trait>::f and Go's pkg.(*T).f need what is in those brackets. */
static bool opens_qualifier(const char *name, const char *at)
{
	return at == name || at[-1] == '.' || at[-1] == ':' || at[-1] == ' ';
}

void brief_name(struct buffer *out, const char *name, unsigned depth, const char *gap)
{
	out->count = 0;
	size_t level = 0;
	for (const char *at = name; *at;) {
		size_t plain = plain_part(name, at);
		bool opens = !plain && (*at == '<' || *at == '(');
		bool closes = !plain && (*at == '>' || *at == ')') && level > 0;
		if (opens && level == 0 && opens_qualifier(name, at))
			opens = false;
		level -= closes;
		bool is_edge = (opens || closes) && level == depth;
		if (level <= depth && (gap || !is_edge))
			buffer_add(out, at, MAX(plain, 1));
		if (opens && is_edge && gap && at[1] != ')' && at[1] != '>')
			buffer_add_string(out, gap);
		level += opens;
		at += MAX(plain, 1);
	}
	/* Unbalanced, so these were no brackets: a Haskell operator, say. */
	if (level > 0) {
		out->count = 0;
		buffer_add_string(out, name);
	}
}
