/* Draws a tree as an SVG flame graph, with its root at the top. */
#pragma once

#include <stdio.h>

#include "analysis/call_tree.h"
#include "base/buffer.h"

struct flame_look {
	const char *name;
	uint32_t hue;    /* or NO_ID for grey */
	double strength; /* from 0, close to the background, to 1 */
};

struct flame {
	const struct call_tree *tree; /* sorted */
	const char *title, *caption;
	const void *context;
	/** Also appends the figures for the node's tooltip. */
	struct flame_look (*describe)(const void *context, uint32_t node, struct buffer *figures);
};

void flame_svg_write(const struct flame *flame, FILE *out);
