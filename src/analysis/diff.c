#include "analysis/diff.h"

#include "analysis/diff_match.h"
#include "analysis/noise.h"
#include "analysis/variance.h"

/* The chances of a false finding, which the rows share in proportion to their costs. */
#define CHANCE_OF_WHOLE 0.02
#define CHANCE_OF_SELVES 0.015
#define CHANCE_OF_TOTALS 0.005

/* An interrupt or a page fault puts this many samples anywhere. */
#define STALL_SAMPLES 3.0
/* Functions feel a busy machine unequally, by this part of what they all feel. */
#define UNEVEN_PART (1 / 3.0)
/* The assumed noise of the machine counts for as much as this many further runs. */
#define WEIGHT_OF_ASSUMPTION 2.0
/* The standard deviations that the chances above come to. */
#define USUAL_DEVIATIONS 2.5

struct row_sums {
	struct observed self[SIDES], total[SIDES];
};

void diff_add_run(struct diff *diff, enum side side, const struct profile *profile,
                  struct view view)
{
	vec_push(&diff->runs, {.side = side});
	groups_init(&vec_last(&diff->runs)->table.groups, profile, view);
	diff->run_count[side]++;
}

const struct table *diff_table(const struct diff *diff, enum side side)
{
	const struct diff_run *run = diff->runs.at;
	while (run->side != side)
		run++;
	return &run->table;
}

/* gmon.out calls its event CPU time too, but sees only the executable's. */
static bool measure_alike(const struct groups *a, const struct groups *b)
{
	if (a->view.event == NO_ID || b->view.event == NO_ID)
		return a->view.event == b->view.event;
	return profile_events_alike(a->profile, a->view.event, b->profile, b->view.event) &&
	       (a->profile->run.callers_from == CALLERS_ESTIMATED) ==
	               (b->profile->run.callers_from == CALLERS_ESTIMATED);
}

/* If one side knows machine-code functions only, inlined ones would all seem to be new. */
static void agree_on_inlining(struct diff *diff)
{
	bool no_inline = false;
	vec_each (run, &diff->runs)
		no_inline |= run->table.groups.view.no_inline;
	vec_each (run, &diff->runs) {
		struct groups old = run->table.groups;
		if (old.view.no_inline == no_inline)
			continue;
		old.view.no_inline = true;
		groups_init(&run->table.groups, old.profile, old.view);
		groups_deinit(&old);
	}
}

static void observe(struct observed *observed, double weight, double variance, double whole,
                    bool by_shares)
{
	double share = share_of(weight, whole);
	observed->sum += by_shares && !isnan(weight) ? share : weight;
	observed->variance += by_shares ? share_of(variance, whole * whole) : variance;
	observed->shares += share;
	observed->squares_of_shares += share * share;
}

static void add_costs(struct diff *diff, const struct diff_run *run, double machine_noise,
                      struct row_sums *sums)
{
	const struct table *table = &run->table;
	AUTO(free) struct row_variance *variances = table_variances(table, machine_noise);
	bool has_totals = table->totals_from == CALLERS_FROM_STACKS ||
	                  table->totals_from == CALLERS_FROM_ARCS;
	vec_each (group, &table->order) {
		const struct table_row *row = &table->rows.at[*group];
		uint32_t id = run->row_of_group.at[*group];
		diff->rows.at[id].present[run->side] = true;
		observe(&sums[id].self[run->side], row->self.weight, variances[*group].self,
		        table->whole.weight, diff->by_shares);
		observe(&sums[id].total[run->side], row->cycle ? NAN : (double)row->total.weight,
		        variances[*group].total, table->whole.weight, diff->by_shares);
	}
	for (size_t id = 0; id < diff->rows.count; id++) {
		if (table->groups.view.event == NO_ID)
			sums[id].self[run->side].sum = NAN;
		if (!has_totals)
			sums[id].total[run->side].sum = NAN;
	}
}

/* A row's calls are known if they are in every run. One that a run lacks was not counted there. */
static void add_calls(struct diff *diff, const struct diff_run *run)
{
	AUTO(vec_deinit) u64_vec calls = {0};
	vec_grow(&calls, diff->rows.count, 0xff);
	vec_each (group, &run->table.order) {
		uint64_t *sum = &calls.at[run->row_of_group.at[*group]];
		uint64_t more = run->table.rows.at[*group].calls;
		if (more != UNKNOWN)
			*sum = add_capped(*sum == UNKNOWN ? 0 : *sum, more);
	}
	for (size_t id = 0; id < diff->rows.count; id++) {
		uint64_t *sum = &diff->rows.at[id].calls[run->side];
		*sum = add_if_known(*sum, calls.at[id]);
	}
}

/* The relative variance of one run's speed, from the assumption and from what the runs show. */
static double speed_variance(const struct diff *diff, const struct noise_model *model,
                             double machine_noise)
{
	double assumed = machine_noise * machine_noise, squares = 0;
	double freedom = diff->runs.count - SIDES;
	if (freedom == 0)
		return assumed;
	vec_each (run, &diff->runs) {
		double mean = model->whole[run->side];
		squares += pow(share_of(run->table.whole.weight - mean, mean), 2);
	}
	/* A few runs may agree by luck: this is about the ratio of Student's t to a normal limit.
	 */
	double widening = 1 + (USUAL_DEVIATIONS * USUAL_DEVIATIONS + 1) / (4 * freedom);
	return fmax((WEIGHT_OF_ASSUMPTION * assumed + squares) / (WEIGHT_OF_ASSUMPTION + freedom),
	            widening * widening * squares / freedom);
}

static struct noise_model model_of(const struct diff *diff, double machine_noise)
{
	struct noise_model model = {.runs = {diff->run_count[OLD], diff->run_count[NEW]},
	                            .by_shares = diff->by_shares};
	vec_each (run, &diff->runs)
		model.whole[run->side] += run->table.whole.weight / model.runs[run->side];
	double speed = speed_variance(diff, &model, machine_noise);
	vec_each (run, &diff->runs) {
		struct cost whole = run->table.whole;
		double part = pow(model.runs[run->side], -2), sample = share_of(1, whole.samples);
		if (!table_is_sampled(&run->table))
			continue;
		model.stall +=
		        part *
		        pow(STALL_SAMPLES * sample * (diff->by_shares ? 1 : whole.weight), 2);
		model.drift += part * (speed + share_of(whole.squares, pow(whole.weight, 2)));
		model.uneven += part * pow(UNEVEN_PART * machine_noise, 2);
	}
	if (diff->by_shares)
		model.whole[OLD] = model.whole[NEW] = 1;
	return model;
}

static double both_sides(const struct observed observed[SIDES])
{
	return observed[OLD].shares + observed[NEW].shares;
}

static void judge(struct diff *diff, const struct row_sums *sums, double machine_noise)
{
	struct noise_model model = model_of(diff, machine_noise);
	double selves = 0, totals = 0;
	for (size_t id = 0; id < diff->rows.count; id++) {
		selves += both_sides(sums[id].self);
		totals += isnan(both_sides(sums[id].total)) ? 0 : both_sides(sums[id].total);
	}
	for (size_t id = 0; id < diff->rows.count; id++) {
		struct diff_row *row = &diff->rows.at[id];
		row->self =
		        noise_judge(&model, sums[id].self,
		                    CHANCE_OF_SELVES * share_of(both_sides(sums[id].self), selves));
		row->total = noise_judge(&model, sums[id].total,
		                         CHANCE_OF_TOTALS *
		                                 share_of(both_sides(sums[id].total), totals));
		if (row->total.value[OLD] == row->self.value[OLD] &&
		    row->total.value[NEW] == row->self.value[NEW])
			row->total = row->self;
		/* Tools name the frames that merely lead to main in their own ways, or omit them.
		 */
		if (diff->by_shares && row->present[OLD] != row->present[NEW])
			row->total = (struct change){{NAN, NAN}, NAN, false};
	}
	struct observed whole[SIDES] = {0};
	for (enum side side = OLD; side < SIDES; side++)
		whole[side].sum = diff_table(diff, side)->groups.view.event == NO_ID
		                          ? NAN
		                          : model.whole[side] * model.runs[side];
	diff->whole = noise_judge(&model, whole, CHANCE_OF_WHOLE);
}

static double size_or_zero(const struct change *change)
{
	return isnan(change_size(change)) ? 0 : fabs(change_size(change));
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff *diff = context;
	uint32_t ids[] = {*(const uint32_t *)left, *(const uint32_t *)right};
	double keys[2][6];
	for (size_t i = 0; i < 2; i++) {
		const struct diff_row *row = &diff->rows.at[ids[i]];
		double calls = diff_calls_differ(row)
		                       ? fabs((double)row->calls[NEW] - row->calls[OLD])
		                       : 0;
		memcpy(keys[i],
		       (double[]){row->self.real, row->self.real || row->total.real || calls > 0,
		                  size_or_zero(row->total.real && !row->self.real ? &row->total
		                                                                  : &row->self),
		                  calls, size_or_zero(&row->total), -(double)ids[i]},
		       sizeof(keys[i]));
	}
	for (size_t k = 0; k < COUNT_OF(keys[0]); k++)
		if (keys[0][k] != keys[1][k])
			return COMPARE(keys[1][k], keys[0][k]);
	return 0;
}

void diff_compare(struct diff *diff, double machine_noise)
{
	agree_on_inlining(diff);
	diff->by_shares =
	        !measure_alike(&diff_table(diff, OLD)->groups, &diff_table(diff, NEW)->groups);
	diff_match(diff);
	AUTO(free) struct row_sums *sums = NEW_ARRAY(struct row_sums, diff->rows.count);
	vec_each (run, &diff->runs) {
		groups_join(&run->table.groups, run->row_of_group.at);
		table_fill(&run->table);
		add_costs(diff, run, machine_noise, sums);
		add_calls(diff, run);
	}
	judge(diff, sums, machine_noise);
	vec_each (row, &diff->rows) {
		for (enum side side = OLD; side < SIDES; side++)
			if (row->calls[side] != UNKNOWN)
				row->calls[side] /= diff->run_count[side];
		if (row->present[OLD] || row->present[NEW])
			vec_push(&diff->order, row - diff->rows.at);
	}
	if (diff->order.count > 1)
		qsort_r(diff->order.at, diff->order.count, sizeof(uint32_t), compare_rows, diff);
}

void diff_deinit(struct diff *diff)
{
	vec_each (run, &diff->runs) {
		table_deinit(&run->table);
		vec_deinit(&run->row_of_group);
	}
	vec_deinit(&diff->runs);
	vec_deinit(&diff->rows);
	vec_deinit(&diff->order);
	interner_deinit(&diff->names);
}

bool diff_exceeds(const struct diff *diff, const struct change *change, double share)
{
	return change->real && change_size(change) > share * diff->whole.value[OLD];
}
