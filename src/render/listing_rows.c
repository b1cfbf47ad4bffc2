#include "render/listing_rows.h"

#include "analysis/cost.h"
#include "base/text.h"
#include "render/amounts.h"

enum { CONTEXT_ROWS = 3, TAB_WIDTH = 4, LEAST_ROOM = 24, CALLS_WIDTH = 13 };
#define WARM_SHARE 0.01
#define HOT_SHARE 0.1

static void print_row(struct page *page, enum style style)
{
	const char *text = buffer_string(&page->row);
	terminal_put(page->terminal, style, text);
	page->used += text_width(text);
	page->row.count = 0;
}

void page_put(struct page *page, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&page->row, format, arguments);
	va_end(arguments);
	print_row(page, style);
}

static size_t room_left(const struct page *page, size_t reserved)
{
	size_t taken = page->used + reserved;
	return MAX(page->terminal->width, taken + LEAST_ROOM) - taken;
}

static void end_line(struct page *page, enum style style)
{
	print_row(page, style);
	fputc('\n', page->terminal->out);
	page->used = 0;
}

void page_end_with(struct page *page, enum style style, const char *text)
{
	AUTO(vec_deinit) struct buffer spaced = {0};
	for (; *text; text++) {
		do
			vec_push(&spaced, *text == '\t' ? ' ' : *text);
		while (*text == '\t' && spaced.count % TAB_WIDTH);
	}
	terminal_fit(page->terminal, &page->row, buffer_string(&spaced), room_left(page, 0));
	end_line(page, style);
}

void page_end_with_name(struct page *page, enum style style, const char *before, const char *name,
                        const char *after)
{
	buffer_add_string(&page->row, before);
	terminal_fit_name(page->terminal, &page->row, name,
	                  room_left(page, text_width(before) + text_width(after)));
	buffer_add_string(&page->row, after);
	end_line(page, style);
}

static bool has_totals(const struct page *page)
{
	return page->listing->cost.total != page->listing->cost.self ||
	       page->listing->sources.count > 1;
}

static bool has_calls(const struct page *page)
{
	return page->listing->cost.calls != UNKNOWN;
}

void page_cost_headings(struct page *page)
{
	page_put(page, STYLE_BOLD, "%7s%s", "Self", has_totals(page) ? "  Total" : "");
	if (has_calls(page))
		page_put(page, STYLE_BOLD, " %*s", CALLS_WIDTH, "Calls made");
}

static void put_share(struct page *page, uint64_t weight)
{
	double share = share_of(weight, page->listing->cost.total);
	enum style style = share >= HOT_SHARE    ? STYLE_RED
	                   : share >= WARM_SHARE ? STYLE_YELLOW
	                                         : STYLE_PLAIN;
	page_put(page, style, "%7s", weight ? amount_percent(share).text : "");
}

void page_cost(struct page *page, struct listing_cost cost)
{
	put_share(page, cost.self);
	if (has_totals(page))
		put_share(page, cost.total);
	if (has_calls(page))
		page_put(page, STYLE_PLAIN, " %*s", CALLS_WIDTH,
		         cost.calls && cost.calls != UNKNOWN ? amount_count(cost.calls).text : "");
}

void page_gap(struct page *page, size_t count, const char *noun, uint64_t self)
{
	page_cost(page, (struct listing_cost){self});
	page_put(page, STYLE_DIM, "  %s %s %s%s", terminal_glyph(page->terminal, "⋯", "..."),
	         amount_count(count).text, noun, plural(count));
	end_line(page, STYLE_PLAIN);
}

bool page_is_hot(const struct page *page, uint64_t total, uint64_t highest)
{
	double least = page->annotation->min_share * page->listing->cost.total;
	return page->annotation->min_share == 0 || (total && total >= MIN(least, highest));
}

void page_keep_around(bool *kept, size_t count, size_t row)
{
	for (size_t i = row - MIN(row, CONTEXT_ROWS); i < count && i <= row + CONTEXT_ROWS; i++)
		kept[i] = true;
}
