/* A listing's instructions, each run of them below its source line, with loops in the margin. */
#include <inttypes.h>

#include "base/text.h"
#include "render/listing_rows.h"

/* A function or a loop of no more instructions than this is shown whole. */
enum { SHORT_CODE = 120, DEEPEST_MARGIN = 6 };

struct code_page {
	struct page *page;
	const struct listing *listing;
	bool *kept, *is_target;
	int address_width;
	uint32_t margin_width;
};

static void choose_rows(struct code_page *code)
{
	const struct listing *listing = code->listing;
	size_t count = listing->instructions.count, in_hot_loop = 0;
	uint64_t highest = 0;
	vec_each (instruction, &listing->instructions) {
		highest = MAX(highest, instruction->cost.total);
		in_hot_loop += instruction->loop == listing->hot_loop;
		if (instruction->target != NO_ID)
			code->is_target[instruction->target] = true;
	}
	for (size_t i = 0; i < count; i++) {
		const struct listing_instruction *instruction = &listing->instructions.at[i];
		if (count <= SHORT_CODE ||
		    page_is_hot(code->page, instruction->cost.total, highest) ||
		    (instruction->loop == listing->hot_loop && in_hot_loop <= SHORT_CODE))
			page_keep_around(code->kept, count, i);
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t loop = listing->instructions.at[i].loop;
		if (code->kept[i] && loop != NO_ID)
			code->margin_width = MAX(code->margin_width, listing->loops.at[loop].depth);
	}
	code->margin_width = MIN(code->margin_width, DEEPEST_MARGIN);
}

/* A bar for each loop around an instruction, from the outermost; the hot loop's is heavy. */
static void put_margin(const struct code_page *code, uint32_t innermost)
{
	const struct listing *listing = code->listing;
	struct page *page = code->page;
	uint32_t depth = innermost == NO_ID ? 0 : listing->loops.at[innermost].depth, hot = 0;
	for (uint32_t id = innermost; id != NO_ID; id = listing->loops.at[id].outer)
		if (id == listing->hot_loop)
			hot = MIN(listing->loops.at[id].depth, code->margin_width);
	page_put(page, STYLE_PLAIN, "  ");
	for (uint32_t level = 1; level <= code->margin_width; level++) {
		if (level == hot)
			page_put(page, STYLE_RED, "%s", terminal_glyph(page->terminal, "┃", "#"));
		else
			page_put(page, STYLE_DIM, "%s",
			         level <= depth ? terminal_glyph(page->terminal, "│", "|") : " ");
	}
}

static void add_place(struct buffer *out, const struct listing *listing,
                      const struct listing_frame *frame)
{
	const struct listing_source *source = &listing->sources.at[frame->source];
	uint32_t number = source->lines.at[frame->line].number;
	text_add_printable(out, source->file ? path_name(source->file) : "?");
	buffer_printf(out, number ? ":%" PRIu32 : ":?", number);
}

/* For inlined code: the line of the listed function, and then the innermost one. */
static void print_source_line(const struct code_page *code,
                              const struct listing_instruction *instruction)
{
	const struct listing *listing = code->listing;
	const struct listing_frame *inner = &listing->frames.at[instruction->frame], *outer = inner;
	while (outer->outer != NO_ID)
		outer = &listing->frames.at[outer->outer];
	AUTO(vec_deinit) struct buffer place = {0};
	add_place(&place, listing, outer);
	if (inner != outer) {
		buffer_add_string(&place, " > ");
		add_place(&place, listing, inner);
	}
	const struct listing_source *source = &listing->sources.at[inner->source];
	const char *text = source->lines.at[inner->line].text;
	page_cost(code->page, (struct listing_cost){0});
	put_margin(code, instruction->loop);
	page_put(code->page, STYLE_DIM, " %s", buffer_string(&place));
	if (text) {
		page_put(code->page, STYLE_PLAIN, "  ");
		page_end_with(code->page, STYLE_GREEN, text + strspn(text, " \t"));
	} else {
		page_end_with_name(code->page, STYLE_DIM, inner == outer ? "" : "  in ",
		                   inner == outer ? "" : source->name, "");
	}
}

static void print_instruction(const struct code_page *code, size_t i)
{
	const struct listing_instruction *instruction = &code->listing->instructions.at[i];
	struct page *page = code->page;
	page_cost(page, instruction->cost);
	put_margin(code, instruction->loop);
	page_put(page, STYLE_DIM, "  %c%*" PRIx64 "  ", code->is_target[i] ? '>' : ' ',
	         code->address_width, instruction->address);
	page_put(page, instruction->is_data ? STYLE_DIM : STYLE_PLAIN, "%s", instruction->text);
	if (instruction->is_data)
		page_put(page, STYLE_DIM, " %" PRIu32 " bytes", instruction->size);
	if (instruction->target != NO_ID)
		page_put(page, STYLE_DIM, " %s",
		         instruction->target <= i ? terminal_glyph(page->terminal, "↑", "^")
		                                  : terminal_glyph(page->terminal, "↓", "v"));
	if (instruction->target_name)
		page_end_with_name(page, STYLE_BOLD, "  <", instruction->target_name, ">");
	else
		page_end_with(page, STYLE_PLAIN, "");
}

/* Gives the next row that is kept. */
static size_t print_gap(const struct code_page *code, size_t first)
{
	size_t end = first;
	uint64_t self = 0;
	for (; end < code->listing->instructions.count && !code->kept[end]; end++)
		self = add_capped(self, code->listing->instructions.at[end].cost.self);
	page_gap(code->page, end - first, "instruction", self);
	return end;
}

void page_instructions(struct page *page)
{
	const struct listing *listing = page->listing;
	const struct listing_instruction *at = listing->instructions.at;
	size_t count = listing->instructions.count;
	AUTO(free) bool *flags = NEW_ARRAY(bool, 2 * count);
	struct code_page code = {page, listing, flags, flags + count,
	                         snprintf(NULL, 0, "%" PRIx64, at[count - 1].address)};
	choose_rows(&code);
	page_end_with(page, STYLE_PLAIN, "");
	page_cost_headings(page);
	page_end_with(page, STYLE_BOLD, "  Instructions");
	for (size_t i = 0; i < count;) {
		if (!code.kept[i]) {
			i = print_gap(&code, i);
			continue;
		}
		bool after_row = i && code.kept[i - 1];
		if (after_row && at[i - 1].address + at[i - 1].size != at[i].address)
			page_end_with(page, STYLE_PLAIN, "");
		if (at[i].frame != NO_ID && !(after_row && at[i - 1].frame == at[i].frame))
			print_source_line(&code, &at[i]);
		print_instruction(&code, i++);
	}
}
