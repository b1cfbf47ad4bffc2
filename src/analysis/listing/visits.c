#include "analysis/listing/visits.h"

#include "base/sorted.h"

struct function_location {
	uint64_t function;
	uint32_t location;
};

static void add_stacks(visit_vec *visits, const struct profile *profile, uint32_t event)
{
	size_t count = profile->stacks.count;
	vec_grow(visits, count, 0);
	struct visit *at = visits->at;
	vec_each (sample, &profile->samples) {
		uint64_t *self = &at[sample->stack].cost.self;
		if (profile_event_includes(profile, event, sample->event))
			*self = add_capped(*self, sample->weight);
	}
	/* Until the second loop, `end` is the number of stacks at or below each. */
	for (size_t i = count; i-- > 0;) {
		at[i].cost.total = add_capped(at[i].cost.total, at[i].cost.self);
		at[i].end++;
		uint32_t parent = profile->stacks.at[i].parent;
		if (parent != NO_ID) {
			at[parent].cost.total = add_capped(at[parent].cost.total, at[i].cost.total);
			at[parent].end += at[i].end;
		}
	}
	AUTO(free) uint64_t *next_child = NEW_ARRAY(uint64_t, count + 1);
	for (size_t i = 0; i < count; i++) {
		uint64_t *next = &next_child[MIN(profile->stacks.at[i].parent, count)];
		at[i].location = profile->stacks.at[i].location;
		at[i].cost.calls = UNKNOWN;
		at[i].first = *next;
		*next = at[i].end += at[i].first;
		next_child[i] = at[i].first + 1;
	}
	visits->count = 0;
	for (size_t i = 0; i < count; i++)
		if (at[i].cost.total && at[i].location != NO_ID)
			at[visits->count++] = at[i];
}

static void add_arcs(visit_vec *visits, const struct profile *profile, uint32_t event)
{
	vec_each (arc, &profile->arcs) {
		if (arc->site == NO_ID)
			continue;
		if (arc->event == NO_ID)
			vec_push(visits, {arc->site, .cost = {.calls = arc->value}});
		/* What a function's call to itself costs is already in its other lines. */
		else if (profile_event_includes(profile, event, arc->event) &&
		         arc->caller != arc->callee)
			vec_push(visits, {arc->site, .cost = {0, arc->value, UNKNOWN}});
	}
}

void visits_init(struct visits *visits, const struct profile *profile, uint32_t event)
{
	*visits = (struct visits){0};
	add_stacks(&visits->by_location, profile, event);
	add_arcs(&visits->by_location, profile, event);
	vec_sort_by(&visits->by_location, location);
	uint64_t previous = UNKNOWN;
	vec_each (visit, &visits->by_location) {
		if (visit->location == previous)
			continue;
		previous = visit->location;
		for (uint32_t frame = profile->locations.at[previous].frame; frame != NO_ID;
		     frame = profile->frames.at[frame].outer)
			vec_push(&visits->by_function,
			         {profile->frames.at[frame].function, previous});
	}
	vec_sort_by(&visits->by_function, function);
}

void visits_deinit(struct visits *visits)
{
	vec_deinit(&visits->by_location);
	vec_deinit(&visits->by_function);
}

void visits_locations(const struct visits *visits, uint32_t function, id_vec *locations)
{
	const struct function_location *at = visits->by_function.at;
	for (size_t i = vec_count_up_to(&visits->by_function, function, function);
	     i-- > 0 && at[i].function == function;)
		/* A function that is inlined into itself has a location twice. */
		if (!locations->count || *vec_last(locations) != at[i].location)
			vec_push(locations, at[i].location);
}

void visits_to(const struct visits *visits, const id_vec *locations, visit_vec *ret)
{
	const struct visit *at = visits->by_location.at;
	vec_each (location, locations)
		for (size_t i = vec_count_up_to(&visits->by_location, location, *location);
		     i-- > 0 && at[i].location == *location;)
			vec_push(ret, at[i]);
	vec_sort_by(ret, first);
}

void visit_charge(const struct visit *visit, struct map *counted, struct listing_cost *cost,
                  bool own)
{
	if (own)
		cost->self = add_capped(cost->self, visit->cost.self);
	if (own && visit->cost.calls != UNKNOWN)
		cost->calls =
		        add_capped(cost->calls == UNKNOWN ? 0 : cost->calls, visit->cost.calls);
	if (visit->end) {
		uint32_t *reached = map_slot(counted, (uintptr_t)cost);
		if (*reached != NO_ID && visit->first < *reached)
			return;
		*reached = visit->end;
	}
	cost->total = add_capped(cost->total, visit->cost.total);
}
