/*
 * Ada, from GNAT. Its names are in lower case with __ for a dot, which C can spell too; capitals
 * mark operators and what the compiler made. libiberty's decoder gives overloads one name.
 */
#include <ctype.h>

#include "codemap/names/demangler.h"

struct rewrite {
	const char *from, *to;
};

static const struct rewrite operators[] = {
        {"Oabs", "\"abs\""},    {"Oand", "\"and\""},  {"Omod", "\"mod\""},    {"Onot", "\"not\""},
        {"Oor", "\"or\""},      {"Orem", "\"rem\""},  {"Oxor", "\"xor\""},    {"Oeq", "\"=\""},
        {"One", "\"/=\""},      {"Olt", "\"<\""},     {"Ole", "\"<=\""},      {"Ogt", "\">\""},
        {"Oge", "\">=\""},      {"Oadd", "\"+\""},    {"Osubtract", "\"-\""}, {"Oconcat", "\"&\""},
        {"Omultiply", "\"*\""}, {"Odivide", "\"/\""}, {"Oexpon", "\"**\""},   {0},
};

/* What may follow three underscores. */
static const struct rewrite attributes[] = {
        {"_elabs", "'Elab_Spec"},
        {"_elabb", "'Elab_Body"},
        {"_size", "'Size"},
        {"_alignment", "'Alignment"},
        {"_assign", ".\":=\""},
        {"_finalizer", "'Finalizer"},
        {0},
};

static const struct rewrite endings[] = {
        {"TKB", " [task body]"},
        {"TB", " [task body]"},
        {"TK", ""},
        {"N", ""},
        {"P", " [locking]"},
        {"SR", "'Read"},
        {"SW", "'Write"},
        {"SI", "'Input"},
        {"SO", "'Output"},
        {"PI", "'Put_Image"},
        {"DF", "'Finalize"},
        {"DA", "'Adjust"},
        {"IP", "'Initialize"},
        {0},
};

static bool add_rewritten(struct buffer *name, const struct rewrite *row, const char *text)
{
	while (row->from && !equal(row->from, text))
		row++;
	if (row->from)
		buffer_add_string(name, row->to);
	return row->from;
}

/* X, then a b or an n for each scope, ends the name of what is declared in a package's body. */
static void drop_body_mark(char *symbol)
{
	char *mark = strrchr(symbol, 'X');
	if (mark && !mark[1 + strspn(mark + 1, "bn")])
		*mark = 0;
}

/* Cuts off __2 or __2_1, and returns the numbers. */
static const char *take_overload(char *symbol)
{
	char *at = symbol + strlen(symbol);
	while (at > symbol && (isdigit(at[-1]) || at[-1] == '_'))
		at--;
	for (; *at; at++) {
		if (starts_with(at, "__") && isdigit(at[2])) {
			*at = 0;
			return at + 2;
		}
	}
	return NULL;
}

/* Returns the mark of an entry, which is wait_E11b, or of its barrier, wait_B12b. */
static const char *entry_ending(const char *capitals)
{
	size_t digits = capitals[0] ? strspn(capitals + 1, "0123456789") : 0;
	if (capitals[-1] != '_' || !digits || strlen(capitals + 1 + digits) != 1)
		return NULL;
	return *capitals == 'E' ? " [entry]" : *capitals == 'B' ? " [barrier]" : NULL;
}

static void add_part(struct buffer *name, const char *part, bool is_last)
{
	if (add_rewritten(name, operators, part))
		return;
	size_t length = strspn(part, "abcdefghijklmnopqrstuvwxyz0123456789_");
	const char *entry = length && is_last ? entry_ending(part + length) : NULL;
	buffer_add(name, part, length - !!entry);
	if (entry)
		buffer_add_string(name, entry);
	else if (!length || !(is_last || equal(part + length, "TK")) ||
	         !add_rewritten(name, endings, part + length))
		buffer_add_string(name, part + length);
}

/* Returns the length of the name without its last part. */
static size_t add_parts(struct buffer *name, char *part)
{
	size_t scope = 0;
	for (char *next; part; part = next) {
		next = *part ? strstr(part + 1, "__") : NULL;
		if (next) {
			*next = 0;
			next += 2;
		}
		scope = name->count;
		if (add_rewritten(name, attributes, part))
			continue;
		if (scope)
			buffer_add_string(name, ".");
		add_part(name, part, !next);
	}
	return scope;
}

static bool is_ada(const struct mangled *in)
{
	if (in->language != LANGUAGE_UNKNOWN)
		return in->language == LANGUAGE_ADA;
	if (!in->census)
		return ends_with(in->symbol, "___elabs") || ends_with(in->symbol, "___elabb");
	if (starts_with(in->symbol, "_ada_"))
		return census_take(in->census)->has_gnat;
	return census_has_ada_root(census_take(in->census), in->symbol,
	                           strstr(in->symbol, "__") - in->symbol);
}

bool demangle_ada(const struct mangled *in, struct decoded *out)
{
	bool is_unit = starts_with(in->symbol, "_ada_");
	const char *start = in->symbol + (is_unit ? strlen("_ada_") : 0);
	if (!islower(*start) || !(is_unit || strstr(start, "__")) || !is_ada(in))
		return false;
	AUTO(free) char *symbol = mem_string(start);
	drop_body_mark(symbol);
	const char *overload = take_overload(symbol);
	size_t length = add_parts(&out->name, symbol);

	const char *name = buffer_string(&out->name);
	const struct census *census = in->census ? census_take(in->census) : NULL;
	size_t unit = census && census->lists_ada_units ? census_module_length(census, name) : 0;
	buffer_add(&out->module, name, is_unit ? out->name.count : unit ? unit : length);
	if (overload)
		buffer_printf(&out->name, " [overload %s]", overload);
	return true;
}
