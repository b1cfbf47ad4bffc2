#include "cli/sides.h"

#include "cli/progress.h"

/* Shows the same event as `model` does, if the profile has it. */
static bool follow_event(struct input *input, const struct input *model)
{
	for (size_t id = 0; model->view.event != NO_ID && id < input->profile->events.count; id++) {
		if (profile_events_alike(input->profile, id, model->profile, model->view.event)) {
			input->view.event = id;
			return true;
		}
	}
	return model->view.event == NO_ID && input->view.event == NO_ID;
}

/* Where NEW lacks the event of OLD, they may share that of NEW, as after a run with --wall. */
static void make_old_follow(struct sides *sides, const struct input *model)
{
	for (size_t run = 0; run < sides->diff.runs.count; run++)
		if (follow_event(&sides->inputs.at[run], model))
			sides->diff.runs.at[run].table.groups.view.event =
			        sides->inputs.at[run].view.event;
}

struct error *sides_add(struct sides *sides, enum side side, const struct input_options *options,
                        enum group_by by, char *const *paths, size_t count)
{
	size_t first = sides->inputs.count;
	for (size_t i = 0; i < count; i++) {
		vec_push(&sides->inputs, {0});
		struct input *input = vec_last(&sides->inputs);
		TRY(input_load(options, &paths[i], 1, true, input));
		bool follows = follow_event(input, &sides->inputs.at[i ? first : 0]);
		if (!follows && i > 0)
			return error_new("%s does not measure what %s does", paths[i], paths[0]);
		if (!follows)
			make_old_follow(sides, input);
		input->view.by = by;
		diff_add_run(&sides->diff, side, input->profile, input->view);
	}
	return NULL;
}

void sides_compare(struct sides *sides, double machine_noise)
{
	AUTO(progress_destroy) struct progress *progress = progress_create();
	progress_set(progress, "comparing");
	diff_compare(&sides->diff, machine_noise);
}

void sides_warn(const struct sides *sides, bool beside_text)
{
	vec_each (input, &sides->inputs)
		(beside_text ? input_warn_beside_text : input_warn)(input->profile);
}

void sides_deinit(struct sides *sides)
{
	diff_deinit(&sides->diff);
	vec_each (input, &sides->inputs)
		input_deinit(input);
	vec_deinit(&sides->inputs);
}
