#include "analysis/groups.h"

const char *const group_by_names[] = {"function", "line",    "file", "module", "binary",
                                      "thread",   "process", "run",  NULL};

static struct group named(const char *name)
{
	return (struct group){name, NO_ID, NO_ID, NO_ID, 0, NO_ID};
}

static uint32_t add(struct groups *groups, struct group group)
{
	vec_push(&groups->all, group);
	return groups->all.count - 1;
}

static uint32_t find_or_add(struct groups *groups, uint64_t key, struct group group)
{
	uint32_t *id = map_slot(&groups->by_key, key);
	if (*id == NO_ID)
		*id = add(groups, group);
	return *id;
}

/* A small number for a pair, so that it can be half of a key. */
static uint32_t number_pair(struct groups *groups, uint32_t a, uint32_t b)
{
	uint32_t *number = map_slot(&groups->pairs, pair_key(a, b));
	if (*number == NO_ID)
		*number = groups->pairs.entries.count - 1;
	return *number;
}

static struct group function_group(const struct profile *profile, uint32_t id)
{
	const struct profile_function *function = &profile->functions.at[id];
	struct group group = named(profile_text(profile, function->name));
	group.function = id;
	group.binary = function->binary;
	return group;
}

/* All of a binary, or that part of it of which the thing asked for is not known. */
static uint32_t add_binary(struct groups *groups, uint32_t binary)
{
	const char *path = profile_text(groups->profile, groups->profile->binaries.at[binary].path);
	if (!path)
		return groups->unknown;
	struct group group = named(path);
	if (groups->view.by != BY_BINARY)
		group.name = arena_printf(&groups->names, "[unknown in %s]", path_name(path));
	group.binary = binary;
	return add(groups, group);
}

static uint32_t group_of_binary(const struct groups *groups, uint32_t binary)
{
	return binary == NO_ID ? groups->unknown : groups->of_binary.at[binary];
}

static uint32_t add_line(struct groups *groups, const struct profile_frame *frame)
{
	struct group group = function_group(groups->profile, frame->function);
	group.file = frame->file;
	group.line = frame->line;
	uint32_t line = number_pair(groups, frame->file, frame->line);
	return find_or_add(groups, pair_key(frame->function, line), group);
}

static uint32_t add_frame(struct groups *groups, const struct profile_frame *frame)
{
	const struct profile_function *function = &groups->profile->functions.at[frame->function];
	uint32_t file = NO_ID, name = NO_ID;
	if (groups->view.by == BY_FUNCTION)
		return frame->function;
	if (groups->view.by == BY_LINE)
		return add_line(groups, frame);
	if (groups->view.by == BY_FILE)
		name = file = frame->file != NO_ID ? frame->file : function->file;
	if (groups->view.by == BY_MODULE)
		name = function->module;
	if (name == NO_ID)
		return group_of_binary(groups, function->binary);
	struct group group = named(profile_text(groups->profile, name));
	group.file = file;
	return find_or_add(groups, name, group);
}

static void add_code(struct groups *groups)
{
	const struct profile *profile = groups->profile;
	for (size_t i = 0; i < profile->binaries.count; i++)
		vec_push(&groups->of_binary, add_binary(groups, i));
	vec_each (frame, &profile->frames) {
		bool folds_into_outer = frame->outer != NO_ID && groups->view.no_inline;
		vec_push(&groups->of_frame, folds_into_outer ? groups->of_frame.at[frame->outer]
		                                             : add_frame(groups, frame));
	}
}

static uint32_t add_task(struct groups *groups, uint32_t id)
{
	const struct profile_thread *thread = &groups->profile->threads.at[id];
	uint32_t name = thread->name;
	uint64_t key = id;
	if (groups->view.by == BY_PROCESS) {
		name = thread->process_name;
		key = pair_key(number_pair(groups, thread->run, thread->pid), name);
	} else if (groups->view.by == BY_RUN) {
		key = name = thread->run;
	}
	const char *nameless = groups->view.by == BY_RUN ? "[this run]" : "[unnamed]";
	struct group group = named(name == NO_ID ? nameless : profile_text(groups->profile, name));
	group.thread = id;
	return find_or_add(groups, key, group);
}

void groups_init(struct groups *groups, const struct profile *profile, struct view view)
{
	/* Arcs join machine-code functions, so totals that come from them do too. */
	bool from_arcs = profile->run.callers_from == CALLERS_FROM_ARCS ||
	                 profile->run.callers_from == CALLERS_ESTIMATED;
	view.no_inline |= from_arcs && view.by == BY_FUNCTION;
	*groups = (struct groups){.profile = profile, .view = view};
	for (size_t i = 0; view.by == BY_FUNCTION && i < profile->functions.count; i++)
		add(groups, function_group(profile, i));
	groups->cut = add(groups, named("[cut]"));
	groups->unknown = add(groups, named("[unknown]"));
	if (!groups_are_tasks(groups))
		add_code(groups);
	for (size_t i = 0; groups_are_tasks(groups) && i < profile->threads.count; i++)
		vec_push(&groups->of_thread, add_task(groups, i));
}

void groups_deinit(struct groups *groups)
{
	vec_deinit(&groups->all);
	vec_deinit(&groups->of_frame);
	vec_deinit(&groups->of_binary);
	vec_deinit(&groups->of_thread);
	map_deinit(&groups->by_key);
	map_deinit(&groups->pairs);
	arena_deinit(&groups->names);
}

void groups_join(struct groups *groups, const uint32_t *keys)
{
	AUTO(map_deinit) struct map first_with_key = {0};
	for (size_t id = groups->all.count; id-- > 0;)
		*map_slot(&first_with_key, keys[id]) = id;
	id_vec *tables[] = {&groups->of_frame, &groups->of_binary, &groups->of_thread};
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		vec_each (group, tables[i])
			*group = map_get(&first_with_key, keys[*group]);
}

static uint32_t innermost_at(const struct groups *groups, uint32_t id)
{
	const struct profile_location *location = &groups->profile->locations.at[id];
	return location->frame == NO_ID ? group_of_binary(groups, location->binary)
	                                : groups->of_frame.at[location->frame];
}

void groups_at(const struct groups *groups, uint32_t location, id_vec *ret)
{
	const struct profile *profile = groups->profile;
	ret->count = 0;
	vec_push(ret, location == NO_ID ? groups->cut : innermost_at(groups, location));
	if (location == NO_ID || groups->view.no_inline)
		return;
	uint32_t frame = profile->locations.at[location].frame;
	while (frame != NO_ID && (frame = profile->frames.at[frame].outer) != NO_ID)
		vec_push(ret, groups->of_frame.at[frame]);
}

uint32_t groups_of_sample(const struct groups *groups, const struct profile_sample *sample)
{
	if (groups_are_tasks(groups))
		return sample->thread == NO_ID ? groups->unknown
		                               : groups->of_thread.at[sample->thread];
	uint32_t location = groups->profile->stacks.at[sample->stack].location;
	return location == NO_ID ? groups->unknown : innermost_at(groups, location);
}

const char *group_binary(const struct groups *groups, uint32_t group)
{
	const struct profile *profile = groups->profile;
	uint32_t binary = groups->all.at[group].binary;
	return binary == NO_ID ? NULL : profile_text(profile, profile->binaries.at[binary].path);
}

const struct profile_function *group_function(const struct groups *groups, uint32_t group)
{
	uint32_t function = groups->all.at[group].function;
	return function == NO_ID ? NULL : &groups->profile->functions.at[function];
}

struct profile_thread group_thread(const struct groups *groups, const struct group *group)
{
	if (group->thread == NO_ID)
		return (struct profile_thread){NO_ID, NO_ID, NO_ID, NO_ID, NO_ID};
	return groups->profile->threads.at[group->thread];
}
