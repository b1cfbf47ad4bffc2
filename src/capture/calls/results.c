/* Turns the tally into the profile's arcs. */
#include "capture/calls/counter.h"
#include "process/sites.h"

/** An arc whose ends are locations, as they have no names yet. */
struct pending_arc {
	uint32_t site, entry;
	uint64_t count;
};

struct results {
	struct call_counter *counter;
	struct map locations; /* by subject and address */
	VEC(struct pending_arc) arcs;
};

static uint32_t location_in(struct results *results, const struct subject *subject,
                            uint64_t address)
{
	uint32_t *id =
	        map_slot(&results->locations, pair_key(subject->id, address - subject->span.start));
	if (*id == NO_ID)
		*id = location_in_object(results->counter->session->converter, subject->object,
		                         address);
	return *id;
}

static struct bytes code_before(const struct subject *subject, uint64_t address)
{
	for (size_t size = LONGEST_CALL; size > 0; size--) {
		struct bytes code = patch_bytes_at(&subject->code, address - size);
		if (code.size >= size)
			return (struct bytes){code.at, size};
	}
	return (struct bytes){0};
}

/* The call that the row's return address belongs to, unless that was no call of this function. */
static uint32_t call_site(struct results *results, const struct tally_row *row)
{
	if (row->subject == NO_ID)
		return NO_ID;
	const struct subject *subject = results->counter->subjects.all.at[row->subject];
	struct bytes code = code_before(subject, row->return_address);
	/* The kernel plants a return address for a signal handler, and leaves none for _start. */
	if (register_layout_for(host_machine(), sizeof(void *))->ends_with_call(code) == CALL_NONE)
		return NO_ID;
	uint64_t target = results->counter->patcher->call_target(code, row->return_address);
	uint32_t called = patch_function_at(&subject->code, target);
	if (called != NO_ID && !subject->code.functions.at[called].forwards &&
	    subject->first_function + called != row->callee)
		return NO_ID; /* it came by a jump that could not be counted */
	return location_in(results, subject, row->return_address - 1);
}

static void add_row(struct results *results, const struct tally_row *row)
{
	const struct subjects *subjects = &results->counter->subjects;
	const struct subject *home = subject_of_function(subjects, row->callee);
	const struct patch_function *callee =
	        &home->code.functions.at[row->callee - home->first_function];
	if (!row->count || home->problem || !is_counted(callee))
		return;
	const struct subject *jumper = row->jump ? subject_of_tag(subjects, row->jump) : NULL;
	const struct probe *jump = jumper ? probe_of_tag(jumper, row->jump) : NULL;
	if (jump && jump->kind == PROBE_SWITCH &&
	    jumper->first_function + jump->function == row->callee)
		return;
	uint32_t site =
	        jump ? location_in(results, jumper, jump->address) : call_site(results, row);
	vec_push(&results->arcs, {site, location_in(results, home, callee->entry), row->count});
}

static uint32_t function_at(const struct profile *profile, uint32_t location)
{
	uint32_t frame = location == NO_ID ? NO_ID : profile->locations.at[location].frame;
	return frame == NO_ID ? NO_ID : profile_machine_function(profile, frame);
}

/* Copies of one build are one binary in the profile, so each must have been counted. */
static void mark_counted(const struct call_counter *counter, const struct map *unsure)
{
	struct converter *converter = counter->session->converter;
	struct profile *profile = converter->profile;
	AUTO(map_deinit) struct map by_binary = {0};
	AUTO(map_deinit) struct map incomplete = {0};
	vec_each (subject, &counter->subjects.all) {
		uint32_t binary = object_profile_binary((*subject)->object, profile);
		*map_slot((*subject)->problem ? &incomplete : &by_binary, binary) = (*subject)->id;
	}
	vec_each (row, &profile->functions) {
		uint32_t id = row - profile->functions.at,
		         subject = map_get(&by_binary, row->binary);
		if (subject == NO_ID || row->inlined ||
		    map_get(&incomplete, row->binary) != NO_ID || map_get(unsure, id) != NO_ID)
			continue;
		const struct patch_input *code = &counter->subjects.all.at[subject]->code;
		uint32_t function = patch_function_at(code, row->address);
		row->counted = function != NO_ID && is_counted(&code->functions.at[function]);
		if (row->counted)
			profile_writer_touch(converter->writer, TABLE_FUNCTIONS, id);
	}
}

void results_add(struct call_counter *counter)
{
	struct profile *profile = counter->session->profile;
	struct results results = {counter};
	tally_settle(&counter->tally);
	vec_each (row, &counter->tally.rows)
		add_row(&results, row);
	converter_settle(counter->session->converter, true);

	AUTO(map_deinit) struct map unsure = {0};
	vec_each (arc, &results.arcs) {
		uint32_t callee = function_at(profile, arc->entry);
		if (callee == NO_ID)
			continue;
		if (profile->functions.at[callee].address !=
		    profile->locations.at[arc->entry].address)
			*map_slot(&unsure, callee) = true;
		else
			profile_add_arc(profile,
			                (struct profile_arc){function_at(profile, arc->site),
			                                     callee, arc->site, NO_ID, arc->count});
	}
	mark_counted(counter, &unsure);
	map_deinit(&results.locations);
	vec_deinit(&results.arcs);
}
