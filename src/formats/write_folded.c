/* Folded stacks: a line "root;...;leaf COUNT" for each distinct stack. */
#include <inttypes.h>

#include "analysis/call_tree.h"
#include "base/text.h"
#include "formats/format.h"

/* The weight that a count of 1 stands for: a sample's if they are alike, else the event's unit. */
static uint64_t weight_of_one(const struct call_tree *tree, const struct profile_event *event)
{
	uint64_t weight = event->period;
	if (weight == UNKNOWN && event->samples > 0)
		weight = event->total / event->samples;
	if (weight == 0 || weight == UNKNOWN || event->exact)
		return 1;
	vec_each (node, &tree->nodes)
		if (node->self.weight % weight != 0)
			return 1;
	return weight;
}

static uint32_t intern_frame(struct interner *frames, const char *name)
{
	AUTO(vec_deinit) struct buffer text = {0};
	text_add_printable(&text, name);
	vec_each (byte, &text)
		if (*byte == ';')
			*byte = ':';
	return intern(frames, buffer_string(&text));
}

/* Functions with one name are one frame here, so their stacks must share a line. */
static void join_namesakes(struct groups *groups, struct interner *frames)
{
	AUTO(free) uint32_t *keys = NEW_ARRAY(uint32_t, groups->all.count);
	for (size_t id = 0; id < groups->all.count; id++) {
		keys[id] = intern_frame(frames, groups->all.at[id].name);
		groups->all.at[id].name = interned(frames, keys[id]);
	}
	groups_join(groups, keys);
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	if (options->event == NO_ID)
		return error_new("this profile has only call counts, and no stacks to fold");
	AUTO(interner_deinit) struct interner frames = {0};
	AUTO(groups_deinit) struct groups groups;
	groups_init(&groups, profile,
	            (struct view){options->event, BY_FUNCTION, options->no_inline});
	join_namesakes(&groups, &frames);
	AUTO(call_tree_deinit) struct call_tree tree;
	call_tree_init(&tree, &groups);
	call_tree_sort(&tree);
	uint64_t one = weight_of_one(&tree, &profile->events.at[options->event]);

	AUTO(vec_deinit) struct buffer path = {0};
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, &tree);) {
		const struct tree_node *node = &tree.nodes.at[walk.node];
		const char *name = groups.all.at[node->group].name;
		if (walk.leaving) {
			path.count -= strlen(name) + 1;
			continue;
		}
		buffer_add_string(&path, name);
		if (node->self.weight > 0) {
			fwrite(path.at, 1, path.count, out);
			fprintf(out, " %" PRIu64 "\n", node->self.weight / one);
		}
		vec_push(&path, ';');
	}
	return NULL;
}

const struct writer write_folded = {"folded", false, write_file};
