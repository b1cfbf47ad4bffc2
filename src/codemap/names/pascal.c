/*
 * Free Pascal: UNIT[$_$SCOPE_$_SCOPE...]_$$_NAME[$PARAMETER...][$$RESULT]. A program's name has P$
 * before it. The types of the parameters stay in the name, as they tell overloads apart.
 */
#include "codemap/names/demangler.h"

static void add_scopes(struct buffer *name, const char *scope, const char *end)
{
	while (scope < end) {
		const char *next = strstr(scope, "_$_");
		if (!next || next > end)
			next = end;
		int length = MIN(strcspn(scope + 1, "$") + 1, (size_t)(next - scope));
		buffer_printf(name, ".%.*s", length, scope);
		scope = next == end ? end : next + strlen("_$_");
	}
}

static void add_parameters(struct buffer *name, const char *at)
{
	const char *separator = "(";
	while (at[0] == '$' && at[1] && at[1] != '$') {
		size_t length = strcspn(++at, "$");
		buffer_printf(name, "%s%.*s", separator, (int)length, at);
		separator = ", ";
		at += length;
	}
	if (*separator != '(')
		buffer_add_string(name, ")");
}

bool demangle_pascal(const struct mangled *in, struct decoded *out)
{
	const char *unit = in->symbol + (starts_with(in->symbol, "P$") ? 2 : 0);
	const char *mark = strstr(unit, "_$$_"), *scopes = strstr(unit, "$_$");
	if (!mark || mark == unit || !mark[strlen("_$$_")])
		return false;
	bool nested = scopes && scopes < mark;
	buffer_add(&out->module, unit, (nested ? scopes : mark) - unit);
	buffer_add(&out->name, out->module.at, out->module.count);
	if (nested)
		add_scopes(&out->name, scopes + strlen("$_$"), mark);

	const char *routine = mark + strlen("_$$_");
	bool is_operator = *routine == '$';
	routine += is_operator;
	size_t length = strcspn(routine, "$");
	buffer_printf(&out->name, ".%s%.*s", is_operator ? "operator " : "", (int)length, routine);
	add_parameters(&out->name, routine + length);
	return true;
}
