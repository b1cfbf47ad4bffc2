#include "formats/gmon/symbol_list.h"

#include <ctype.h>

#include "base/lines.h"
#include "base/sorted.h"

/* The most that the last symbol is taken to hold, as nothing after it marks its end. */
enum { LAST_SIZE = 1 << 20 };

struct listed {
	uint64_t address, size;
	const char *name;
	char type;
};
typedef VEC(struct listed) listed_vec;

static bool scan_type(char **text, char *ret)
{
	char *type = skip_blanks(*text);
	if (type == *text || !*type || isdigit((unsigned char)*type) || !is_blank(type[1]))
		return false;
	*ret = *type;
	*text = skip_blanks(type + 1);
	return true;
}

static bool scan_symbol(char *text, struct arena *arena, struct listed *ret)
{
	*ret = (struct listed){0};
	scan_prefix(&text, "0x");
	if (!scan_number(&text, 16, &ret->address))
		return false;
	if (!scan_type(&text, &ret->type)) {
		text = skip_blanks(text);
		if (!scan_number(&text, 16, &ret->size) || !scan_type(&text, &ret->type))
			return false;
	}
	ret->name = arena_copy(arena, text, strcspn(text, "\t"));
	return true;
}

static bool is_undefined(const char *text)
{
	return strchr("Uwv", text[0]) && is_blank(text[1]);
}

static struct error *read_lines(struct bytes text, struct arena *arena, listed_vec *symbols)
{
	AUTO(lines_deinit) struct lines lines = lines_over(text);
	for (char *line; (line = lines_next_data(&lines));) {
		struct listed symbol;
		line = skip_blanks(line);
		if (!scan_symbol(line, arena, &symbol)) {
			if (symbols->count && !is_undefined(line))
				return lines_error(&lines,
				                   "expected an address, a type and a name");
		} else if (symbol.name[0] != '$') { /* which marks a kind of instruction on ARM */
			vec_push(symbols, symbol);
		}
	}
	return NULL;
}

/** 0 for what is not code. Of the symbols at one address, the highest names the function. */
static size_t rank_of(const struct listed *symbol)
{
	static const char types[] = "-twiWT";
	const char *found = strchr(types, symbol->type);
	return found ? found - types : 0;
}

static void add_function(struct image *program, const struct listed *symbol, uint64_t limit)
{
	struct function *function = arena_alloc(&program->arena, sizeof(*function));
	*function = (struct function){
	        .entry = symbol->address,
	        .size = MIN(symbol->size ? symbol->size : UINT64_MAX, limit - symbol->address),
	        .symbol = symbol->name,
	        .evidence = EVIDENCE_IMPORTED,
	};
	vec_push(&program->spans,
	         {function->entry, function->entry + function->size, program->functions.count});
	vec_push(&program->functions, {function, symbol->type == 't', NO_ID, NO_ID});
}

struct error *symbol_list_read(struct bytes text, struct image *program)
{
	AUTO(vec_deinit) listed_vec symbols = {0};
	TRY(read_lines(text, &program->arena, &symbols));
	vec_sort_by(&symbols, address);
	program->sizes_assumed = true;
	for (size_t i = 0; i < symbols.count;) {
		struct listed best = symbols.at[i];
		for (; i < symbols.count && symbols.at[i].address == best.address; i++) {
			const struct listed *symbol = &symbols.at[i];
			uint64_t size = MAX(best.size, symbol->size);
			if (rank_of(symbol) > rank_of(&best))
				best = *symbol;
			best.size = size;
			if (equal(symbol->name, "etext"))
				program->text_end = symbol->address;
		}
		uint64_t limit = i < symbols.count
		                         ? symbols.at[i].address
		                         : add_capped(best.address, MAX(best.size, LAST_SIZE));
		program->sizes_assumed &= !best.size;
		if (rank_of(&best) && limit > best.address)
			add_function(program, &best, limit);
	}
	if (!program->functions.count)
		return error_new("it is neither an ELF file nor a list of functions from nm");
	return NULL;
}
