#include "analysis/imbalance.h"

/* Gives each thread the number of its run. `names` is by that number. */
static void number_runs(const struct profile *profile, id_vec *of_thread, id_vec *names)
{
	AUTO(map_deinit) struct map numbers = {0};
	vec_each (thread, &profile->threads) {
		uint32_t *number = map_slot(&numbers, thread->run);
		if (*number == NO_ID) {
			*number = names->count;
			vec_push(names, thread->run);
		}
		vec_push(of_thread, *number);
	}
}

static void take_in(struct spread *spread, uint64_t weight, uint32_t run)
{
	spread->least = MIN(spread->least, weight);
	if (weight > spread->most) {
		spread->most = weight;
		spread->most_run = run;
	}
}

/* One sum for each pair of a group and a run that has a sample. */
struct sums {
	struct map index;
	u64_vec weights;
};

static void add_to(struct sums *sums, uint32_t group, uint32_t run, uint64_t weight)
{
	uint32_t *id = map_slot(&sums->index, pair_key(group, run));
	if (*id == NO_ID) {
		*id = sums->weights.count;
		vec_push(&sums->weights, 0);
	}
	sums->weights.at[*id] = add_capped(sums->weights.at[*id], weight);
}

static void fill(struct imbalance *imbalance, const struct sums *sums, const id_vec *names)
{
	AUTO(free) uint64_t *of_run = NEW_ARRAY(uint64_t, names->count);
	AUTO(free) uint32_t *runs_with = NEW_ARRAY(uint32_t, imbalance->rows.count);
	vec_each (entry, &sums->index.entries) {
		uint32_t group = entry->key >> 32, run = (uint32_t)entry->key;
		uint64_t weight = sums->weights.at[entry->value];
		take_in(&imbalance->rows.at[group], weight, names->at[run]);
		runs_with[group]++;
		of_run[run] = add_capped(of_run[run], weight);
	}
	for (size_t group = 0; group < imbalance->rows.count; group++)
		if (runs_with[group] < names->count)
			imbalance->rows.at[group].least = 0;
	for (size_t run = 0; run < names->count; run++)
		take_in(&imbalance->whole, of_run[run], names->at[run]);
}

void imbalance_init(struct imbalance *imbalance, const struct table *table)
{
	const struct groups *groups = &table->groups;
	const struct profile *profile = groups->profile;
	AUTO(vec_deinit) id_vec run_of_thread = {0}, names = {0};
	if (groups->view.event != NO_ID)
		number_runs(profile, &run_of_thread, &names);
	struct spread none = {UNKNOWN, 0, NO_ID};
	*imbalance = (struct imbalance){.runs = names.count, .whole = none};
	if (names.count < 2)
		return;
	for (size_t group = 0; group < table->rows.count; group++)
		vec_push(&imbalance->rows, none);
	struct sums sums = {0};
	vec_each (sample, &profile->samples)
		if (sample->thread != NO_ID &&
		    profile_event_includes(profile, groups->view.event, sample->event))
			add_to(&sums, groups_of_sample(groups, sample),
			       run_of_thread.at[sample->thread], sample->weight);
	fill(imbalance, &sums, &names);
	map_deinit(&sums.index);
	vec_deinit(&sums.weights);
}

void imbalance_deinit(struct imbalance *imbalance)
{
	vec_deinit(&imbalance->rows);
}
