#include "analysis/extras.h"

#include "analysis/find.h"

static const struct {
	const char *key, *heading;
	bool is_share;
	const char *above, *below;
} known_ratios[] = {
        {"instructions_per_cycle", "IPC", false, "instructions", "cycles"},
        {"instructions_per_cycle", "IPC", false, "instructions", "cpu-cycles"},
        {"cache_miss_rate", "Cache miss", true, "cache-misses", "cache-references"},
        {"branch_miss_rate", "Branch miss", true, "branch-misses", "branches"},
        {"branch_miss_rate", "Branch miss", true, "branch-misses", "branch-instructions"},
};

/* NO_ID also where there are several, as on a machine with two kinds of core. */
static uint32_t only_event(const struct profile *profile, const char *name)
{
	uint32_t found = NO_ID, count = 0;
	for (size_t id = 0; id < profile->events.count; id++) {
		const char *event = profile_event_name(profile, id);
		if (event_is(event, name)) {
			found = id;
			count++;
		}
	}
	return count == 1 ? found : NO_ID;
}

void extras_init(struct extras *extras, const struct table *table)
{
	const struct profile *profile = table->groups.profile;
	*extras = (struct extras){0};
	imbalance_init(&extras->imbalance, table);
	for (size_t id = 0; profile->events.count > 1 && id < profile->events.count; id++)
		vec_push(&extras->self, table_self_of_event(table, id));
	for (size_t i = 0; i < COUNT_OF(known_ratios); i++) {
		const __auto_type known = &known_ratios[i];
		struct event_ratio ratio = {known->key, known->heading, known->is_share,
		                            only_event(profile, known->above),
		                            only_event(profile, known->below)};
		if (ratio.above != NO_ID && ratio.below != NO_ID)
			vec_push(&extras->ratios, ratio);
	}
}

void extras_deinit(struct extras *extras)
{
	vec_each (self, &extras->self)
		free(*self);
	vec_deinit(&extras->self);
	vec_deinit(&extras->ratios);
	imbalance_deinit(&extras->imbalance);
}

static bool is_enough(const struct profile_event *event, uint64_t weight)
{
	return event->exact || share_of(weight, event->total) * event->samples >= FEWEST_SAMPLES;
}

double extras_ratio(const struct extras *extras, const struct profile *profile,
                    const struct event_ratio *ratio, uint32_t group)
{
	uint64_t above = extras->self.at[ratio->above][group];
	uint64_t below = extras->self.at[ratio->below][group];
	if (below == 0 || !is_enough(&profile->events.at[ratio->above], above) ||
	    !is_enough(&profile->events.at[ratio->below], below))
		return NAN;
	return (double)above / below;
}
