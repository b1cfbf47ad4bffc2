#include "render/grid.h"

#include "base/text.h"

enum { GAP = 2, WIDEST_TEXT = 24, ROOMY_NAME = 32, NARROWEST_NAME = 12 };

static const char *keep_printable(struct grid *grid, const char *text)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	text_add_printable(&printable, text);
	return arena_string(&grid->texts, buffer_string(&printable));
}

void grid_column(struct grid *grid, enum grid_kind kind, unsigned spare, const char *heading)
{
	vec_push(&grid->columns, {keep_printable(grid, heading), kind, spare});
}

void grid_name(struct grid *grid, enum style style, const char *lead, const char *name,
               const char *tail)
{
	vec_push(&grid->cells, {arena_string(&grid->texts, lead), keep_printable(grid, name),
	                        arena_string(&grid->texts, tail), style});
}

void grid_cell(struct grid *grid, enum style style, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	vec_push(&grid->cells, {"", keep_printable(grid, buffer_string(&text)), "", style});
}

static void measure(struct grid *grid)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct grid_cell *cell = &grid->cells.at[i];
		struct grid_column *column = &grid->columns.at[i % grid->columns.count];
		size_t width =
		        text_width(cell->lead) + text_width(cell->text) + text_width(cell->tail);
		column->width = MAX(column->width, width);
	}
	vec_each (column, &grid->columns) {
		if (column->width > 0)
			column->width = MAX(column->width, text_width(column->heading));
		if (column->kind == GRID_TEXT)
			column->width = MIN(column->width, WIDEST_TEXT);
	}
}

static size_t gap_before(const struct grid_column *column)
{
	return column->kind == GRID_SUFFIX ? 1 : GAP;
}

static void narrow_texts(struct grid *grid, size_t excess)
{
	vec_each (column, &grid->columns) {
		if (column->kind != GRID_TEXT || column->width <= NARROWEST_NAME)
			continue;
		size_t taken = MIN(excess, column->width - NARROWEST_NAME);
		column->width -= taken;
		excess -= taken;
	}
}

static void fit_columns(struct grid *grid)
{
	for (size_t room = grid->terminal->width;;) {
		struct grid_column *name = NULL, *sparest = NULL;
		size_t used = 0;
		vec_each (column, &grid->columns) {
			if (column->width == 0)
				continue;
			if (column->kind == GRID_NAME)
				name = column;
			used += gap_before(column) + (column == name ? 0 : column->width);
			if (column->spare > 0 && (!sparest || column->spare >= sparest->spare))
				sparest = column;
		}
		if (sparest && used + (name ? MIN(name->width, ROOMY_NAME) : 0) > room) {
			sparest->width = 0;
			continue;
		}
		if (!name)
			return;
		name->width = MIN(name->width, MAX(room - MIN(used, room), NARROWEST_NAME));
		if (used + name->width > room)
			narrow_texts(grid, used + name->width - room);
		return;
	}
}

/* `owed` holds spaces back, so that no line ends with them. */
static void print_cell(const struct terminal *terminal, const struct grid_column *column,
                       struct grid_cell cell, size_t *owed)
{
	size_t trim = text_width(cell.lead) + text_width(cell.tail);
	if (trim + MIN(NARROWEST_NAME, text_width(cell.text)) > column->width) {
		cell.tail = "";
		trim = text_width(cell.lead);
	}
	AUTO(vec_deinit) struct buffer text = {0};
	(column->kind == GRID_NAME ? terminal_fit_name : terminal_fit)(
	        terminal, &text, cell.text, column->width - MIN(trim, column->width));
	size_t width = trim + text_width(buffer_string(&text));
	size_t padding = column->width - MIN(width, column->width);
	*owed += gap_before(column) + (column->kind == GRID_NUMBER ? padding : 0);
	if (width > 0) {
		fprintf(terminal->out, "%*s", (int)*owed, "");
		*owed = 0;
		terminal_put(terminal, STYLE_DIM, cell.lead);
		terminal_put(terminal, cell.style, buffer_string(&text));
		terminal_put(terminal, STYLE_DIM, cell.tail);
	}
	*owed += column->kind == GRID_NUMBER ? 0 : padding;
}

/* With no cells, the headings. */
static void print_row(const struct grid *grid, const struct grid_cell *cells)
{
	size_t owed = 0;
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct grid_column *column = &grid->columns.at[i];
		struct grid_cell heading = {"", column->heading, "", STYLE_BOLD};
		if (column->width > 0)
			print_cell(grid->terminal, column, cells ? cells[i] : heading, &owed);
	}
	fputc('\n', grid->terminal->out);
}

void grid_print(struct grid *grid)
{
	if (grid->cells.count == 0)
		return;
	measure(grid);
	fit_columns(grid);
	print_row(grid, NULL);
	for (size_t i = 0; i < grid->cells.count; i += grid->columns.count)
		print_row(grid, &grid->cells.at[i]);
}

void grid_deinit(struct grid *grid)
{
	vec_deinit(&grid->columns);
	vec_deinit(&grid->cells);
	arena_deinit(&grid->texts);
}
