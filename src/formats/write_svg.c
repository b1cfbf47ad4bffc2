/*
 * A flame graph with its root at the top. It is whole without its script, which adds zoom and
 * search. Each box is a nested <svg>, which cuts its label to size at any width.
 */
#include "analysis/call_tree.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/page/assets.h"
#include "render/amounts.h"
#include "render/hue.h"
#include "render/overview.h"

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
	const struct profile *profile;
	struct groups groups;
	struct call_tree tree;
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
	const struct tree_node *nodes = picture->tree.nodes.at;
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
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, &picture->tree);) {
		if (walk.leaving)
			continue;
		if (share_of_node(picture, walk.node) < narrowest) {
			picture->narrowest = narrowest;
			walk.leaving = true;
		} else if (walk.depth == MOST_ROWS) {
			picture->too_deep = walk.leaving = true;
		} else {
			vec_push(&picture->boxes, {walk.node, walk.depth, next_left[walk.depth]});
			next_left[walk.depth + 1] = next_left[walk.depth];
			next_left[walk.depth] += picture->tree.nodes.at[walk.node].total.weight;
			picture->rows = MAX(picture->rows, walk.depth + 1);
		}
	}
}

static void put_fill(FILE *out, const struct picture *picture, uint32_t node)
{
	uint32_t group = picture->tree.nodes.at[node].group;
	uint32_t hue = node == TREE_ROOT ? NO_ID : hue_of_group(&picture->groups, group);
	if (hue == NO_ID)
		fputs("#ddd", out);
	else
		fprintf(out, "hsl(%u,75%%,%d%%)", hue,
		        group_function(&picture->groups, group)->inlined ? 83 : 73);
}

static void put_box(FILE *out, const struct picture *picture, const struct box *box)
{
	const struct tree_node *node = &picture->tree.nodes.at[box->node];
	const char *name = box->depth ? picture->groups.all.at[node->group].name : "all";
	double share = box->depth ? share_of_node(picture, box->node) : 1;
	double left = share_of(box->left, picture->tree.nodes.at[TREE_ROOT].total.weight);
	fprintf(out, "<svg x=\"%.7g%%\" y=\"%u\" width=\"%.6g%%\" height=\"%d\"%s><title>",
	        100 * left, HEADER + box->depth * ROW, 100 * share, ROW,
	        share < NARROWEST_LABELLED ? " class=\"narrow\"" : "");
	put_xml(out, name);
	fprintf(out, " (%s, %s)</title><rect width=\"100%%\" height=\"%d\" fill=\"",
	        amount_of_event(picture->profile, picture->groups.view.event, node->total.weight)
	                .text,
	        amount_percent(share).text, ROW);
	put_fill(out, picture, box->node);
	fputs("\"/><text x=\"4\" y=\"13\">", out);
	put_xml(out, name);
	fputs("</text></svg>\n", out);
}

/* Writes the text and empties it. */
static void put_line(FILE *out, const char *id, uint32_t y, struct buffer *text)
{
	fprintf(out, "<text id=\"%s\" x=\"8\" y=\"%u\">", id, y);
	put_xml(out, buffer_string(text));
	fputs("</text>\n", out);
	text->count = 0;
}

static void put_captions(FILE *out, const struct picture *picture, uint32_t height)
{
	const struct profile *profile = picture->profile;
	AUTO(vec_deinit) struct buffer text = {0};
	overview_total(&text, profile, picture->groups.view.event);
	buffer_add_string(&text, profile->command.count ? ": " : "");
	overview_command(&text, profile);
	put_line(out, "title", 22, &text);
	overview_quality(&text, profile);
	if (profile->run.callers_from != CALLERS_FROM_STACKS)
		buffer_add_string(&text, "; without stacks, each box is a function's own cost");
	if (picture->narrowest > 0)
		buffer_printf(&text, "; boxes below %g%% are left out", 100 * picture->narrowest);
	if (picture->too_deep)
		buffer_printf(&text, "; frames beyond the first %d are left out", MOST_ROWS - 1);
	put_line(out, "quality", 41, &text);
	put_line(out, "status", height - 9, &text);
	fputs("<text id=\"search\" x=\"99.3%\" y=\"41\"/>\n", out);
}

static void put_picture(FILE *out, const struct picture *picture)
{
	uint32_t height = HEADER + picture->rows * ROW + FOOTER;
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
	        "viewBox=\"0 0 %d %u\">\n<style>\n%s</style>\n"
	        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
	        WIDTH, height, WIDTH, height, asset_text("flame_svg.css"));
	put_captions(out, picture, height);
	fputs("<svg id=\"boxes\" x=\"0.6%\" width=\"98.8%\">\n", out);
	vec_each (box, &picture->boxes)
		put_box(out, picture, box);
	fprintf(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
	        asset_text("flame_svg.js"));
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	if (options->event == NO_ID)
		return error_hint(
		        error_new("this profile has only call counts, and no costs to draw"),
		        "--format html shows the counts");
	struct picture picture = {profile};
	groups_init(&picture.groups, profile,
	            (struct view){options->event, BY_FUNCTION, options->no_inline});
	call_tree_init(&picture.tree, &picture.groups);
	call_tree_sort(&picture.tree);
	lay_out(&picture, NARROWEST);
	for (int times = 2; picture.boxes.count > MOST_BOXES; times *= 2)
		lay_out(&picture, NARROWEST * times);
	put_picture(out, &picture);
	vec_deinit(&picture.boxes);
	call_tree_deinit(&picture.tree);
	groups_deinit(&picture.groups);
	return NULL;
}

const struct writer write_svg = {"svg", false, write_file};
