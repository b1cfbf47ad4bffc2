/* Text in columns that fit the terminal. Add the columns, then the cells row by row. */
#pragma once

#include "base/arena.h"
#include "render/terminal.h"

enum grid_kind {
	GRID_NUMBER, /* to the right, never shortened */
	GRID_SUFFIX, /* to the left, close to the column before */
	GRID_TEXT,   /* to the left, shortened if it is long */
	GRID_NAME,   /* the one column that takes what room is left */
};

struct grid_column {
	const char *heading;
	enum grid_kind kind;
	unsigned spare; /* 0 if it must be shown; where room is short, the highest go first */
	size_t width;   /* 0 if it is left out */
};

struct grid_cell {
	const char *lead, *text, *tail;
	enum style style;
};

/** Initialise as {.terminal = ...}. A column of empty cells is left out. */
struct grid {
	const struct terminal *terminal;
	VEC(struct grid_column) columns;
	VEC(struct grid_cell) cells;
	struct arena texts;
};

void grid_column(struct grid *grid, enum grid_kind kind, unsigned spare, const char *heading);
PRINTF(3, 4) void grid_cell(struct grid *grid, enum style style, const char *format, ...);
/** `lead` and `tail` must be printable. They are dim, and only `name` is ever shortened. */
void grid_name(struct grid *grid, enum style style, const char *lead, const char *name,
               const char *tail);
void grid_print(struct grid *grid);
void grid_deinit(struct grid *grid);
DEFINE_DEINIT(grid_deinit, struct grid)
