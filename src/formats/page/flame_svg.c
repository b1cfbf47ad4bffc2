/*
 * The picture is whole without its script, which adds zoom and search. Each box is a nested <svg>,
 * which cuts its label to size at any width.
 */
#include "formats/page/flame_svg.h"

#include "base/text.h"
#include "formats/page/assets.h"

enum { WIDTH = 1200, ROW = 18, HEADER = 52, FOOTER = 26 };
/* Beyond these, browsers become slow. */
enum { MOST_BOXES = 30000, MOST_ROWS = 1000 };
/* Shares of the whole width. */
#define NARROWEST 0.0002
#define NARROWEST_LABELLED 0.015

struct box {
	uint32_t node, depth;
	uint64_t left; /* in the event's unit */
};

struct picture {
	const struct call_tree *tree;
	VEC(struct box) boxes;
	uint32_t rows;
	bool too_deep;
	double narrowest; /* the share below which nodes are left out; 0 if none is */
};

static void put_xml(FILE *out, const char *text)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	text_add_printable(&printable, text);
	for (const char *at = buffer_string(&printable); *at; at++) {
		if (strchr("<>&", *at)) {
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
		} else if (starts_with(at, "\xef\xbf\xbe") || starts_with(at, "\xef\xbf\xbf")) {
			/* The two characters that are good UTF-8 and bad XML. */
			fputs("&#xfffd;", out);
			at += 2;
		} else {
			fputc(*at, out);
		}
	}
}

static double share_of_node(const struct picture *picture, uint32_t node)
{
	const struct tree_node *nodes = picture->tree->nodes.at;
	return share_of(nodes[node].total.weight, nodes[TREE_ROOT].total.weight);
}

static void lay_out(struct picture *picture, double narrowest)
{
	uint64_t next_left[MOST_ROWS + 1] = {0}; /* by depth */
	picture->boxes.count = 0;
	picture->rows = 1;
	picture->narrowest = 0;
	picture->too_deep = false;
	vec_push(&picture->boxes, {TREE_ROOT});
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, picture->tree);) {
		if (walk.leaving)
			continue;
		if (share_of_node(picture, walk.node) < narrowest) {
			if (share_of_node(picture, walk.node) > 0)
				picture->narrowest = narrowest;
			walk.leaving = true;
		} else if (walk.depth == MOST_ROWS) {
			picture->too_deep = walk.leaving = true;
		} else {
			vec_push(&picture->boxes, {walk.node, walk.depth, next_left[walk.depth]});
			next_left[walk.depth + 1] = next_left[walk.depth];
			next_left[walk.depth] += picture->tree->nodes.at[walk.node].total.weight;
			picture->rows = MAX(picture->rows, walk.depth + 1);
		}
	}
}

static void put_box(FILE *out, const struct flame *flame, const struct picture *picture,
                    const struct box *box)
{
	AUTO(vec_deinit) struct buffer figures = {0};
	struct flame_look look = flame->describe(flame->context, box->node, &figures);
	const char *name = box->depth ? look.name : "all";
	double share = box->depth ? share_of_node(picture, box->node) : 1;
	double left = share_of(box->left, picture->tree->nodes.at[TREE_ROOT].total.weight);
	fprintf(out, "<svg x=\"%.7g%%\" y=\"%u\" width=\"%.6g%%\" height=\"%d\"%s><title>",
	        100 * left, HEADER + box->depth * ROW, 100 * share, ROW,
	        share < NARROWEST_LABELLED ? " class=\"narrow\"" : "");
	put_xml(out, name);
	fprintf(out, " (%s)</title><rect width=\"100%%\" height=\"%d\" ", buffer_string(&figures),
	        ROW);
	if (look.hue == NO_ID)
		fputs("fill=\"#e4e4e4\"/>", out);
	else
		fprintf(out, "fill=\"hsl(%u,75%%,%.0f%%)\"/>", look.hue, 94 - 28 * look.strength);
	fputs("<text x=\"4\" y=\"13\">", out);
	put_xml(out, name);
	fputs("</text></svg>\n", out);
}

static void put_line(FILE *out, const char *id, uint32_t y, const char *text)
{
	fprintf(out, "<text id=\"%s\" x=\"8\" y=\"%u\">", id, y);
	put_xml(out, text);
	fputs("</text>\n", out);
}

static void put_captions(FILE *out, const struct flame *flame, const struct picture *picture,
                         uint32_t height)
{
	AUTO(vec_deinit) struct buffer omitted = {0};
	if (picture->narrowest > 0)
		buffer_printf(&omitted, "Boxes below %g%% are left out. ",
		              100 * picture->narrowest);
	if (picture->too_deep)
		buffer_printf(&omitted, "Frames beyond the first %d are left out.", MOST_ROWS - 1);
	put_line(out, "title", 22, flame->title);
	put_line(out, "caption", 41, flame->caption);
	put_line(out, "omitted", height - 9, buffer_string(&omitted));
	fputs("<text id=\"search\" x=\"99.3%\" y=\"41\"/>\n", out);
}

void flame_svg_write(const struct flame *flame, FILE *out)
{
	struct picture picture = {flame->tree};
	lay_out(&picture, NARROWEST);
	for (int times = 2; picture.boxes.count > MOST_BOXES; times *= 2)
		lay_out(&picture, NARROWEST * times);
	uint32_t height = HEADER + picture.rows * ROW + FOOTER;
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
	        "viewBox=\"0 0 %d %u\">\n<style>\n%s</style>\n"
	        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
	        WIDTH, height, WIDTH, height, asset_text("flame_svg.css"));
	put_captions(out, flame, &picture, height);
	fputs("<svg id=\"boxes\" x=\"0.6%\" width=\"98.8%\">\n", out);
	vec_each (box, &picture.boxes)
		put_box(out, flame, &picture, box);
	fprintf(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
	        asset_text("flame_svg.js"));
	vec_deinit(&picture.boxes);
}
