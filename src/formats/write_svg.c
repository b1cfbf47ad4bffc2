/* A flame graph of a profile, or a differential one. */
#include "analysis/change_tree.h"
#include "formats/format.h"
#include "formats/page/flame_svg.h"
#include "render/diff_report.h"
#include "render/hue.h"
#include "render/overview.h"

enum { HUE_GREW = 4, HUE_SHRANK = 212 };
/* A box that changed by less than this part of its size is grey. */
#define UNCHANGED 0.01

struct comparison {
	const struct diff *diff;
	struct change_tree changes;
};

static struct flame_look describe_cost(const void *context, uint32_t id, struct buffer *figures)
{
	const struct table *table = context;
	const struct groups *groups = &table->groups;
	const struct tree_node *node = &table->tree.nodes.at[id];
	buffer_printf(figures, "%s, %s",
	              amount_of_event(groups->profile, groups->view.event, node->total.weight).text,
	              amount_percent(share_of(node->total.weight, table->whole.weight)).text);
	if (id == TREE_ROOT)
		return (struct flame_look){.hue = NO_ID};
	const struct profile_function *function = group_function(groups, node->group);
	return (struct flame_look){groups->all.at[node->group].name,
	                           hue_of_group(groups, node->group),
	                           function && function->inlined ? 0.45 : 0.75};
}

static void write_costs(const struct profile *profile, const struct write_options *options,
                        FILE *out)
{
	AUTO(table_deinit) struct table table;
	table_init(&table, profile, (struct view){options->event, BY_FUNCTION, options->no_inline});
	call_tree_sort(&table.tree);
	AUTO(vec_deinit) struct buffer title = {0}, caption = {0};
	overview_total(&title, profile, options->event);
	buffer_add_string(&title, profile->command.count ? ": " : "");
	overview_command(&title, profile);
	overview_quality(&caption, profile);
	if (profile->run.callers_from != CALLERS_FROM_STACKS)
		buffer_add_string(&caption, "; without stacks, each box is a function's own cost");
	flame_svg_write(&(struct flame){&table.tree, buffer_string(&title), buffer_string(&caption),
	                                &table, describe_cost},
	                out);
}

static struct flame_look describe_change(const void *context, uint32_t id, struct buffer *figures)
{
	const struct comparison *comparison = context;
	const struct change_tree *changes = &comparison->changes;
	const struct diff *diff = comparison->diff;
	const struct tree_node *node = &changes->tree.nodes.at[id];
	double before = changes->old.at[id].total * changes->scale[OLD];
	double after = node->total.weight * changes->scale[NEW];
	buffer_printf(figures, "%s to %s, ", diff_amount(diff, before).text,
	              diff_amount(diff, after).text);
	diff_add_size(figures, diff, after - before);
	double part = share_of(fabs(after - before), fmax(before, after));
	uint32_t hue = after > before ? HUE_GREW : HUE_SHRANK;
	return (struct flame_look){id == TREE_ROOT ? NULL : diff->rows.at[node->group].name,
	                           part < UNCHANGED ? NO_ID : hue, fmin(2 * part, 1)};
}

static void write_changes(const struct diff *diff, FILE *out)
{
	struct comparison comparison = {diff};
	change_tree_init(&comparison.changes, diff);
	AUTO(vec_deinit) struct buffer title = {0};
	buffer_add_string(&title, "From old to new: ");
	diff_summary(&title, diff);
	const char *caption = "Widths are the new profile's. Red grew and blue shrank, perhaps by "
	                      "chance: truprof diff tells which changes are real.";
	flame_svg_write(&(struct flame){&comparison.changes.tree, buffer_string(&title), caption,
	                                &comparison, describe_change},
	                out);
	change_tree_deinit(&comparison.changes);
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	if (options->event == NO_ID || (options->diff && isnan(change_size(&options->diff->whole))))
		return error_hint(error_new("a profile of call counts alone has no costs to draw"),
		                  "--format html shows the counts");
	if (options->diff)
		write_changes(options->diff, out);
	else
		write_costs(profile, options, out);
	return NULL;
}

const struct writer write_svg = {"svg", false, write_file};
