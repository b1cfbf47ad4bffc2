/*
 * The call graphs of FreeBSD's `pmcstat -G`. Each tree's root is a sampled function, and each
 * deeper indent a caller:
 *
 *	@ inst_retired.any [35705 samples]
 *	14.44%  [5156]     fletcher_2_native @ /boot/kernel/zfs.ko
 *	 50.62%  [2610]      arc_cksum_verify
 */
#include "base/lines.h"
#include "formats/format.h"
#include "formats/imported.h"

struct node {
	size_t indent;
	uint64_t ending; /* its samples that no caller has claimed */
};

struct graph {
	struct profile *profile;
	uint32_t event;
	uint64_t stated; /* samples, according to the headings */
	uint32_t binary; /* a line names it only where it changes */
	VEC(struct node) path;
	id_vec locations; /* of the path */
};

/* Gives the event's name, or NULL if it is no heading. */
static const char *parse_heading(char *line, uint64_t *samples)
{
	char *bracket = strrchr(line, '[');
	if (!scan_prefix(&line, "@ ") || !bracket || bracket <= line)
		return NULL;
	char *rest = bracket + 1;
	if (!scan_number(&rest, 10, samples) || !equal(rest, " samples]"))
		return NULL;
	bracket[-1] = 0;
	return line;
}

static void leave_nodes(struct graph *graph, size_t indent)
{
	while (graph->path.count && vec_last(&graph->path)->indent >= indent) {
		uint64_t samples = vec_last(&graph->path)->ending;
		if (samples) {
			uint32_t stack = imported_stack(graph->profile, NO_ID, &graph->locations);
			profile_add_sample(graph->profile,
			                   (struct profile_sample){UNKNOWN, samples, samples,
			                                           graph->event, NO_ID, stack});
		}
		graph->locations.count = --graph->path.count;
	}
}

static uint32_t add_location(struct graph *graph, char *text)
{
	char *image = strstr(text, " @ ");
	if (image) {
		*image = 0;
		graph->binary = profile_binary_named(graph->profile, image + strlen(" @ "), NULL);
	}
	bool named = *text && !starts_with(text, "0x");
	return imported_location(graph->profile, graph->binary, named ? text : NULL);
}

static struct error *enter_node(struct graph *graph, const struct lines *lines, char *line)
{
	char *rest = skip_blanks(line);
	struct node node = {.indent = rest - line};
	rest = skip_blanks(rest + strspn(rest, "0123456789.,%"));
	if (!scan_prefix(&rest, "[") || !scan_number(&rest, 10, &node.ending) ||
	    !scan_prefix(&rest, "]"))
		return lines_error(lines, "expected a share, a count in brackets and a function");
	leave_nodes(graph, node.indent);
	if (graph->path.count && node.ending > vec_last(&graph->path)->ending)
		return lines_error(lines, "the callers have more samples than their callee");
	if (graph->path.count)
		vec_last(&graph->path)->ending -= node.ending;
	vec_push(&graph->path, node);
	vec_push(&graph->locations, add_location(graph, skip_blanks(rest)));
	return NULL;
}

static struct error *read_lines(struct graph *graph, struct lines *lines)
{
	for (char *line; (line = lines_next_data(lines));) {
		uint64_t samples;
		const char *event = parse_heading(line, &samples);
		if (event) {
			leave_nodes(graph, 0);
			graph->event = profile_add_event(graph->profile, event, "samples");
			graph->stated = add_capped(graph->stated, samples);
			continue;
		}
		AUTO(error_destroy) struct error *error = enter_node(graph, lines, line);
		if (error && !lines->unterminated)
			return TAKE(error);
	}
	leave_nodes(graph, 0);
	return NULL;
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	(void)options;
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	struct graph graph = {.profile = profile, .binary = NO_ID};
	struct error *error = read_lines(&graph, &lines);
	vec_deinit(&graph.path);
	vec_deinit(&graph.locations);

	uint64_t found = 0;
	vec_each (event, &profile->events)
		found = add_capped(found, event->samples);
	profile->run.unfinished = found < graph.stated;
	if (profile->run.unfinished)
		profile_note(profile, "the file is truncated: it holds %ju of its %ju samples",
		             (uintmax_t)found, (uintmax_t)graph.stated);
	return error;
}

static bool recognises(struct bytes file)
{
	AUTO(lines_deinit) struct lines lines = lines_at_start(file);
	char *line = lines_next_data(&lines);
	uint64_t samples;
	return line && parse_heading(line, &samples);
}

const struct reader read_pmcstat = {"pmcstat", READER_BY_SHAPE, recognises, read_file};
