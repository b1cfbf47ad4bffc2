#include "profile/profile.h"

#include "base/buffer.h"
#include "base/map.h"

/* The id of the row of `table` for which `is_same` holds of `known`; `row` is added if none does.
 */
#define FIND_OR_ADD(profile, table, row, hash_value, is_same)                \
	({                                                                   \
		uint32_t hash_ = (hash_value), found_ = NO_ID;               \
		index_each (id_, &(profile)->index.table, hash_) {           \
			const __auto_type known = &(profile)->table.at[id_]; \
			if (is_same) {                                       \
				found_ = id_;                                \
				break;                                       \
			}                                                    \
		}                                                            \
		if (found_ == NO_ID) {                                       \
			found_ = (profile)->table.count;                     \
			index_add(&(profile)->index.table, hash_, found_);   \
			vec_push(&(profile)->table, row);                    \
		}                                                            \
		found_;                                                      \
	})

struct profile *profile_create(const char *format, bool keep_times)
{
	struct profile *profile = NEW(struct profile);
	profile->format = format;
	profile->keep_times = keep_times;
	profile->run = (struct profile_run){
	        .host = NO_ID,
	        .start_ns = UNKNOWN,
	        .duration_ns = UNKNOWN,
	        .lost_samples = UNKNOWN,
	        .deep_stacks = UNKNOWN,
	        .unsampled_ns = UNKNOWN,
	        .unseen_system_ns = UNKNOWN,
	};
	return profile;
}

#define TABLE_DEINIT(profile, table) \
	(vec_deinit(&(profile)->table), index_deinit(&(profile)->index.table))

void profile_forget_samples(struct profile *profile)
{
	TABLE_DEINIT(profile, samples);
	vec_deinit(&profile->index.first_sample);
	vec_each (event, &profile->events)
		event->samples = event->total = 0;
}

void profile_destroy(struct profile *profile)
{
	interner_deinit(&profile->strings);
	vec_deinit(&profile->command);
	TABLE_DEINIT(profile, notes);
	TABLE_DEINIT(profile, binaries);
	TABLE_DEINIT(profile, functions);
	TABLE_DEINIT(profile, frames);
	TABLE_DEINIT(profile, locations);
	TABLE_DEINIT(profile, stacks);
	TABLE_DEINIT(profile, threads);
	profile_forget_samples(profile);
	TABLE_DEINIT(profile, arcs);
	vec_deinit(&profile->events);
	free(profile);
}

void profile_note(struct profile *profile, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	/* The notes of a loaded profile are not in the index yet. */
	for (size_t id = profile->index.notes.count; id < profile->notes.count; id++)
		index_add(&profile->index.notes, hash_pair(profile->notes.at[id], 0), id);
	uint32_t note = profile_string(profile, buffer_string(&text));
	FIND_OR_ADD(profile, notes, note, hash_pair(note, 0), *known == note);
}

uint32_t profile_add_event(struct profile *profile, const char *name, const char *unit)
{
	struct profile_event event = {
	        .name = profile_string(profile, name),
	        .unit = profile_string(profile, unit),
	        .period = UNKNOWN,
	};
	vec_push(&profile->events, event);
	return profile->events.count - 1;
}

bool profile_events_alike(const struct profile *a, uint32_t event_of_a, const struct profile *b,
                          uint32_t event_of_b)
{
	const struct profile_event *first = &a->events.at[event_of_a],
	                           *second = &b->events.at[event_of_b];
	return equal(a->strings.strings.at[first->name], b->strings.strings.at[second->name]) &&
	       equal(a->strings.strings.at[first->unit], b->strings.strings.at[second->unit]) &&
	       first->exact == second->exact && first->parts == second->parts;
}

double profile_event_unit_ns(const struct profile *profile, uint32_t event)
{
	static const char *const units[] = {"nanoseconds", "microseconds", "milliseconds",
	                                    "seconds"};
	const char *unit = profile_text(profile, profile->events.at[event].unit);
	double length = 1;
	for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
		if (equal(unit, units[i]))
			return length;
		length *= 1000;
	}
	return 0;
}

static bool same_binary(const struct profile_binary *a, const struct profile_binary *b)
{
	if (a->build_id != NO_ID || b->build_id != NO_ID)
		return a->build_id == b->build_id;
	return a->path == b->path && a->size == b->size && a->modified_ns == b->modified_ns;
}

uint32_t profile_binary(struct profile *profile, struct profile_binary row)
{
	uint32_t hash = row.build_id != NO_ID ? hash_pair(row.build_id, 0)
	                                      : hash_pair(row.path, row.modified_ns + row.size);
	return FIND_OR_ADD(profile, binaries, row, hash, same_binary(known, &row));
}

uint32_t profile_binary_named(struct profile *profile, const char *path, const char *build_id)
{
	struct profile_binary row = {
	        .path = profile_string(profile, path),
	        .build_id = profile_string(profile, build_id),
	        .size = UNKNOWN,
	        .modified_ns = UNKNOWN,
	};
	return profile_binary(profile, row);
}

struct profile_function profile_imported_function(uint32_t binary, uint32_t name)
{
	return (struct profile_function){
	        .binary = binary,
	        .name = name,
	        .symbol = NO_ID,
	        .aliases = NO_ID,
	        .module = NO_ID,
	        .file = NO_ID,
	        .evidence = EVIDENCE_IMPORTED,
	        .address = UNKNOWN,
	        .size = UNKNOWN,
	};
}

static bool same_function(const struct profile_function *a, const struct profile_function *b)
{
	if (a->binary != b->binary || a->address != b->address || a->symbol != b->symbol)
		return false;
	return a->address != UNKNOWN || (a->name == b->name && a->file == b->file &&
	                                 a->line == b->line && a->inlined == b->inlined);
}

uint32_t profile_function(struct profile *profile, struct profile_function row)
{
	uint64_t place =
	        row.address != UNKNOWN ? row.address : pair_key(row.name, row.file + row.line);
	return FIND_OR_ADD(profile, functions, row,
	                   hash_pair(place, pair_key(row.binary, row.symbol)),
	                   same_function(known, &row));
}

uint32_t profile_frame(struct profile *profile, struct profile_frame row)
{
	return FIND_OR_ADD(
	        profile, frames, row,
	        hash_pair(pair_key(row.function, row.line), pair_key(row.file, row.outer)),
	        memcmp(known, &row, sizeof(row)) == 0);
}

uint32_t profile_location(struct profile *profile, struct profile_location row)
{
	return FIND_OR_ADD(profile, locations, row,
	                   hash_pair(row.address, pair_key(row.binary, row.frame)),
	                   memcmp(known, &row, sizeof(row)) == 0);
}

uint32_t profile_stack(struct profile *profile, uint32_t parent, uint32_t location)
{
	struct profile_stack row = {parent, location};
	/* A deep stack's rows were added one after another, and hashing them misses the cache. */
	uint32_t next = parent + 1;
	if (next < profile->stacks.count &&
	    memcmp(&profile->stacks.at[next], &row, sizeof(row)) == 0)
		return next;
	return FIND_OR_ADD(profile, stacks, row, hash_pair(parent, location),
	                   known->parent == parent && known->location == location);
}

uint32_t profile_thread(struct profile *profile, struct profile_thread row)
{
	return FIND_OR_ADD(profile, threads, row, hash_bytes(&row, sizeof(row)),
	                   memcmp(known, &row, sizeof(row)) == 0);
}

static void count_in(struct profile_event *event, const struct profile_sample *sample)
{
	event->samples = add_capped(event->samples, sample->count);
	event->total = add_capped(event->total, sample->weight);
}

static bool same_sample(const struct profile_sample *a, const struct profile_sample *b)
{
	return a->stack == b->stack && a->thread == b->thread && a->event == b->event;
}

/* Most stacks are seen in one thread and event, and need no hashing. */
static uint32_t row_of_sample(struct profile *profile, const struct profile_sample *sample)
{
	struct profile_sample empty = {UNKNOWN, 0, 0, sample->event, sample->thread, sample->stack};
	vec_grow(&profile->index.first_sample, sample->stack + 1, 0xff);
	uint32_t *first = &profile->index.first_sample.at[sample->stack];
	if (*first == NO_ID) {
		*first = profile->samples.count;
		vec_push(&profile->samples, empty);
	}
	if (same_sample(&profile->samples.at[*first], sample))
		return *first;
	return FIND_OR_ADD(profile, samples, empty,
	                   hash_pair(pair_key(sample->event, sample->thread), sample->stack),
	                   same_sample(known, sample));
}

void profile_add_sample(struct profile *profile, struct profile_sample sample)
{
	count_in(&profile->events.at[sample.event], &sample);
	/* Only the first event can be a sum of others. */
	if (sample.event > 0 && profile_event_includes(profile, 0, sample.event))
		count_in(&profile->events.at[0], &sample);

	if (profile->keep_times && sample.time != UNKNOWN) {
		vec_push(&profile->samples, sample);
		return;
	}
	uint32_t id = row_of_sample(profile, &sample);
	struct profile_sample *sum = &profile->samples.at[id];
	sum->weight = add_capped(sum->weight, sample.weight);
	sum->count = add_capped(sum->count, sample.count);
}

void profile_add_samples(struct profile *profile, const struct profile_sample *samples,
                         size_t count)
{
	id_vec *first = &profile->index.first_sample;
	vec_grow(first, profile->stacks.count, 0xff);
	for (size_t i = 0; i < count; i++) {
		if (i + 2 * PREFETCH_AHEAD < count) {
			__builtin_prefetch(&first->at[samples[i + 2 * PREFETCH_AHEAD].stack]);
			uint32_t row = first->at[samples[i + PREFETCH_AHEAD].stack];
			if (row != NO_ID)
				prefetch_row(&profile->samples.at[row]);
		}
		profile_add_sample(profile, samples[i]);
	}
}

void profile_add_arc(struct profile *profile, struct profile_arc arc)
{
	struct profile_arc empty = arc;
	empty.value = 0;
	uint32_t id = FIND_OR_ADD(
	        profile, arcs, empty,
	        hash_pair(pair_key(arc.caller, arc.callee), pair_key(arc.site, arc.event)),
	        memcmp(known, &arc, offsetof(struct profile_arc, value)) == 0);
	profile->arcs.at[id].value = add_capped(profile->arcs.at[id].value, arc.value);
}

uint64_t profile_call_count(const struct profile *profile)
{
	uint64_t calls = 0;
	/* Estimates are made from counts, so such a profile has them even if there are none. */
	bool known = profile->run.callers_from == CALLERS_ESTIMATED;
	vec_each (function, &profile->functions)
		known |= function->counted;
	vec_each (arc, &profile->arcs) {
		if (arc->event == NO_ID) {
			calls = add_capped(calls, arc->value);
			known = true;
		}
	}
	return known ? calls : UNKNOWN;
}

void profile_forget_calls(struct profile *profile)
{
	if (profile->run.callers_from == CALLERS_ESTIMATED)
		profile->run.callers_from = CALLERS_UNKNOWN;
	vec_each (function, &profile->functions)
		function->counted = false;
	AUTO(vec_deinit) __auto_type arcs = profile->arcs;
	memset(&profile->arcs, 0, sizeof(profile->arcs));
	index_deinit(&profile->index.arcs);
	vec_each (arc, &arcs)
		if (arc->event != NO_ID)
			profile_add_arc(profile, *arc);
}

uint32_t profile_machine_function(const struct profile *profile, uint32_t frame)
{
	while (profile->frames.at[frame].outer != NO_ID)
		frame = profile->frames.at[frame].outer;
	return profile->frames.at[frame].function;
}
