/* A listing's summary and its source lines. */
#include <inttypes.h>

#include "analysis/cost.h"
#include "base/text.h"
#include "render/amounts.h"
#include "render/listing_rows.h"

/* A function of no more lines than this is shown whole. */
enum { SHORT_SOURCE = 60 };

static void say(const struct page *page, enum style style, struct buffer *text)
{
	terminal_paragraph(page->terminal, style, "", buffer_string(text));
	text->count = 0;
}

static void add_amount(struct buffer *out, const struct annotation *annotation, uint64_t weight)
{
	uint64_t whole = annotation->profile->events.at[annotation->event].total;
	buffer_printf(out, "%s (%s of the profile)",
	              amount_of_event(annotation->profile, annotation->event, weight).text,
	              amount_percent(share_of(weight, whole)).text);
}

static void print_summary(struct page *page)
{
	const struct annotation *annotation = page->annotation;
	const struct profile *profile = annotation->profile;
	const struct profile_function *function = &profile->functions.at[annotation->function];
	AUTO(vec_deinit) struct buffer text = {0};
	if (function->inlined)
		buffer_add_string(&text, ", inlined");
	else if (function->address != UNKNOWN)
		buffer_printf(&text, " at 0x%" PRIx64, function->address);
	const char *path =
	        function->binary == NO_ID
	                ? NULL
	                : profile_text(profile, profile->binaries.at[function->binary].path);
	if (path) {
		buffer_add_string(&text, " in ");
		text_add_printable(&text, path_name(path));
	}
	page_end_with_name(page, STYLE_BOLD, "", profile_text(profile, function->name),
	                   buffer_string(&text));
	text.count = 0;
	if (!page->listing->cost.total)
		return;
	struct listing_cost cost = page->listing->cost;
	add_amount(&text, annotation, cost.total);
	if (cost.self != cost.total)
		buffer_printf(&text, ", %s of it in its own code",
		              amount_percent(share_of(cost.self, cost.total)).text);
	buffer_add_string(&text, ". Shares below are of that amount.");
	say(page, STYLE_PLAIN, &text);
}

/* The lines of the listed function that the instructions of a loop stem from. */
static void add_loop_lines(struct buffer *out, const struct listing *listing, uint32_t loop)
{
	uint32_t first = UINT32_MAX, last = 0;
	vec_each (instruction, &listing->instructions) {
		if (instruction->loop != loop || instruction->frame == NO_ID)
			continue;
		const struct listing_frame *frame = &listing->frames.at[instruction->frame];
		while (frame->outer != NO_ID)
			frame = &listing->frames.at[frame->outer];
		uint32_t number =
		        frame->source ? 0 : listing->sources.at->lines.at[frame->line].number;
		first = number ? MIN(first, number) : first;
		last = MAX(last, number);
	}
	if (last && listing->sources.at->file) {
		buffer_printf(out, ", %s:%" PRIu32, path_name(listing->sources.at->file), first);
		if (last > first)
			buffer_printf(out, "-%" PRIu32, last);
	}
}

static void print_hot_loop(const struct page *page)
{
	const struct listing *listing = page->listing;
	const struct listing_loop *loop = &listing->loops.at[listing->hot_loop];
	AUTO(vec_deinit) struct buffer text = {0};
	buffer_printf(&text, "Hottest loop (%s): %s, at 0x%" PRIx64,
	              terminal_glyph(page->terminal, "┃", "#"),
	              amount_percent(share_of(loop->cost.total, listing->cost.total)).text,
	              listing->instructions.at[loop->head].address);
	add_loop_lines(&text, listing, listing->hot_loop);
	say(page, STYLE_PLAIN, &text);
}

static void choose_lines(const struct page *page, const struct listing_source *source, bool *kept)
{
	uint64_t highest = 0;
	vec_each (line, &source->lines)
		highest = MAX(highest, line->cost.total);
	for (size_t i = 0; i < source->lines.count; i++) {
		const struct listing_line *line = &source->lines.at[i];
		bool is_short = source->lines.count <= SHORT_SOURCE && !source->inlined;
		if (source->state != SOURCE_SHOWN)
			kept[i] = line->cost.total &&
			          (is_short || page_is_hot(page, line->cost.total, highest));
		else if (is_short || page_is_hot(page, line->cost.total, highest))
			page_keep_around(kept, source->lines.count, i);
		kept[i] |= line->cost.calls != UNKNOWN;
	}
}

static void print_line(struct page *page, const struct listing_line *line)
{
	page_cost(page, line->cost);
	if (line->number)
		page_put(page, STYLE_DIM, " %6" PRIu32 "%s", line->number,
		         line->text && *line->text ? "  " : "");
	else
		page_put(page, STYLE_DIM, "  (code without a line)");
	page_end_with(page, STYLE_PLAIN, line->text ? line->text : "");
}

static void print_source(struct page *page, const struct listing_source *source)
{
	AUTO(vec_deinit) struct buffer heading = {0};
	buffer_add_string(&heading, "  ");
	terminal_fit(page->terminal, &heading, source->file ? source->file : "?",
	             page->terminal->width / 2);
	buffer_add_string(&heading, source->inlined ? ", inlined: " : "");
	page_end_with(page, STYLE_PLAIN, "");
	page_cost_headings(page);
	page_end_with_name(page, STYLE_BOLD, buffer_string(&heading),
	                   source->inlined ? source->name : "", "");

	AUTO(free) bool *kept = NEW_ARRAY(bool, source->lines.count);
	choose_lines(page, source, kept);
	uint32_t shown = 0;
	uint64_t left_out = 0;
	vec_each (line, &source->lines) {
		if (!kept[line - source->lines.at]) {
			left_out = add_capped(left_out, line->cost.self);
			continue;
		}
		if (left_out || (line->text && shown && line->number > shown + 1))
			page_gap(page, line->number - shown - 1, "line", left_out);
		print_line(page, line);
		shown = line->number;
		left_out = 0;
	}
	if (left_out)
		page_gap(page, vec_last(&source->lines)->number - shown, "line", left_out);
}

static void print_sources(struct page *page)
{
	size_t left_out = 0;
	uint64_t self = 0;
	vec_each (source, &page->listing->sources) {
		if (source == page->listing->sources.at ||
		    page_is_hot(page, source->inlined ? source->cost.self : source->cost.total,
		                UNKNOWN)) {
			print_source(page, source);
		} else if (source->cost.self) {
			left_out++;
			self = add_capped(self, source->cost.self);
		}
	}
	if (left_out) {
		page_end_with(page, STYLE_PLAIN, "");
		page_gap(page, left_out, "more function", self);
	}
}

void listing_text(const struct terminal *terminal, const struct annotation *annotation)
{
	const struct listing *listing = annotation->listing;
	struct page page = {terminal, annotation, listing};
	print_summary(&page);
	if (listing->hot_loop != NO_ID)
		print_hot_loop(&page);
	if (annotation->shows_source)
		print_sources(&page);
	if (annotation->shows_instructions && listing->instructions.count)
		page_instructions(&page);
	vec_deinit(&page.row);
}
