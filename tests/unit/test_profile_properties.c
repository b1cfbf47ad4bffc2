/* What holds of every profile, tried on random ones from fixed seeds. */
#include "analysis/merge.h"
#include "analysis/table.h"
#include "profiles.h"
#include "render/report.h"

enum { SEEDS = 100, NAMES = 12, ROWS = 25, EVENTS = 3 };

static uint32_t any_name(struct profile *profile, uint64_t *seed)
{
	return intern_printf(&profile->strings, "n%u", random_below(seed, NAMES));
}

static uint32_t or_none(uint64_t *seed, size_t count)
{
	return count == 0 || random_below(seed, 4) == 0 ? NO_ID : random_below(seed, count);
}

/* All that is said of a function follows from its identity, as it does in one build. */
static void add_function(struct profile *profile, uint64_t *seed)
{
	uint32_t number = random_below(seed, NAMES);
	uint32_t name = intern_printf(&profile->strings, "f%u", number);
	const char *path = (const char *[]){"/a", "/b", "[kernel]"}[number % 3];
	struct profile_function row =
	        profile_imported_function(profile_binary_named(profile, path, NULL), name);
	row.module = row.file =
	        number % 4 ? intern_printf(&profile->strings, "m%u", number % 5) : NO_ID;
	row.address = number % 2 ? UNKNOWN : (uint64_t)number << 59;
	row.counted = true;
	profile_function(profile, row);
}

static void add_rows(struct profile *profile, uint64_t *seed)
{
	add_function(profile, seed);
	struct profile_frame frame = {.function = random_below(seed, profile->functions.count)};
	frame.file = any_name(profile, seed);
	frame.line = random_below(seed, 3);
	frame.outer = random_below(seed, 2) ? NO_ID : or_none(seed, profile->frames.count);
	profile_frame(profile, frame);
	struct profile_location location = {.binary = or_none(seed, profile->binaries.count)};
	location.frame = or_none(seed, profile->frames.count);
	location.address = random_bits(seed) >> random_below(seed, 64);
	profile_location(profile, location);
	for (int i = 0; i < 3; i++) {
		uint32_t parent = or_none(seed, profile->stacks.count);
		profile_stack(profile, parent, random_below(seed, profile->locations.count));
	}
	uint32_t tid = random_below(seed, 4);
	profile_thread(profile, (struct profile_thread){tid / 2, tid, any_name(profile, seed),
	                                                NO_ID, NO_ID});
	struct profile_arc arc = {.caller = or_none(seed, profile->functions.count),
	                          .event = NO_ID};
	arc.callee = random_below(seed, profile->functions.count);
	arc.site = or_none(seed, profile->locations.count);
	arc.value = random_bits(seed) >> 24;
	profile_add_arc(profile, arc);
}

static struct profile_sample any_sample(const struct profile *profile, uint64_t *seed)
{
	struct profile_sample sample = {.time = random_below(seed, 1000000) * UINT64_C(1000)};
	sample.weight = random_below(seed, 1 << 20);
	sample.count = 1 + random_below(seed, 3);
	sample.event = 1 + random_below(seed, EVENTS - 1);
	sample.thread = or_none(seed, profile->threads.count);
	sample.stack = random_below(seed, profile->stacks.count);
	return sample;
}

static struct profile *any_profile(uint64_t seed, size_t samples, bool keep_times)
{
	struct profile *profile = profile_create("truprof", keep_times);
	for (int i = 0; i < EVENTS; i++)
		profile_add_event(profile, (const char *[]){"wall", "on", "off"}[i], "nanoseconds");
	profile->events.at[0].parts = EVENTS - 1;
	vec_push(&profile->command, any_name(profile, &seed));
	profile_note(profile, "note %u", random_below(&seed, 2));
	profile->run.lost_samples = widen_id(or_none(&seed, 100));
	profile->run.start_ns = random_bits(&seed);
	profile_cut_stack(profile);
	for (int rows = 1 + random_below(&seed, ROWS); rows > 0; rows--)
		add_rows(profile, &seed);
	while (samples--)
		profile_add_sample(profile, any_sample(profile, &seed));
	return profile;
}

TEST(saving_and_loading_changes_nothing)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		/* The first takes several sections and pieces. */
		size_t samples = seed ? seed - 1 : 3 * (size_t)SECTION_ROWS + 1;
		AUTO(profile_destroy)
		struct profile *before = any_profile(seed, samples, seed % 2 == 0);
		AUTO(vec_deinit) struct buffer file = saved(before);
		AUTO(profile_destroy) struct profile *after = loaded(buffer_bytes(&file));
		assert_same_profile(before, after);
	}
}

TEST(samples_that_differ_only_in_time_share_a_row)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		AUTO(profile_destroy) struct profile *each = any_profile(seed, 200, true);
		AUTO(profile_destroy) struct profile *summed = any_profile(seed, 200, false);
		assert_same_rows(each->events, summed->events);
		vec_each (row, &summed->samples) {
			struct profile_sample sum = {UNKNOWN,    0,           0,
			                             row->event, row->thread, row->stack};
			vec_each (sample, &each->samples) {
				if (sample->event != row->event || sample->thread != row->thread ||
				    sample->stack != row->stack)
					continue;
				sum.weight += sample->weight;
				sum.count += sample->count;
			}
			assert_same_sample(&sum, row);
		}
	}
}

static bool passes_through(const struct profile *profile, uint32_t stack, uint32_t function)
{
	for (; stack != NO_ID; stack = profile->stacks.at[stack].parent) {
		uint32_t location = profile->stacks.at[stack].location;
		uint32_t frame = location == NO_ID ? NO_ID : profile->locations.at[location].frame;
		for (; frame != NO_ID; frame = profile->frames.at[frame].outer)
			if (profile->frames.at[frame].function == function)
				return true;
	}
	return false;
}

TEST(a_total_counts_each_sample_once)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		AUTO(profile_destroy) struct profile *profile = any_profile(seed, 100, false);
		AUTO(table_deinit) struct table table;
		table_init(&table, profile, (struct view){0});
		for (size_t function = 0; function < profile->functions.count; function++) {
			uint64_t total = 0;
			vec_each (sample, &profile->samples)
				total += passes_through(profile, sample->stack, function)
				                 ? sample->weight
				                 : 0;
			assert_int_equal(table.rows.at[function].total.weight, total);
		}
	}
}

static void check_sums(const struct profile *profile, struct view view)
{
	AUTO(table_deinit) struct table table;
	table_init(&table, profile, view);
	struct cost sum = {0};
	vec_each (group, &table.order) {
		const struct table_row *row = &table.rows.at[*group];
		cost_add(&sum, row->self);
		assert_in_range(row->total.weight, row->self.weight, table.whole.weight);
	}
	assert_int_equal(sum.weight, profile->events.at[view.event].total);
	assert_int_equal(sum.samples, profile->events.at[view.event].samples);
}

TEST(self_sums_to_the_total)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		AUTO(profile_destroy) struct profile *profile = any_profile(seed, 100, seed % 2);
		for (enum group_by by = 0; group_by_names[by]; by++)
			for (unsigned i = 0; i < 4 * EVENTS; i++)
				check_sums(profile, (struct view){i / 4, by, i & 1, i & 2});
	}
}

/* Takes its parts. A part that is no sum needs a name. */
static struct profile *sum_of(struct profile *a, const char *name_a, struct profile *b,
                              const char *name_b)
{
	struct merger merger = {.sum = profile_create(NULL, false)};
	assert_no_error(merger_add(&merger, a, name_a));
	assert_no_error(merger_add(&merger, b, name_b));
	profile_destroy(a);
	profile_destroy(b);
	return merger.sum;
}

static char *json_of(const struct profile *profile, enum group_by by)
{
	AUTO(table_deinit) struct table table;
	table_init(&table, profile, (struct view){.by = by});
	table_add_arcs(&table);
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	report_json(out, &(struct report){.table = &table, .tree = &table.tree});
	fclose(out);
	return text;
}

TEST(merging_is_associative)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct profile *parts[6];
		for (size_t i = 0; i < COUNT_OF(parts); i++)
			parts[i] = any_profile(3 * seed + i % 3, 50, false);
		uint64_t total = parts[0]->events.at[0].total + parts[1]->events.at[0].total +
		                 parts[2]->events.at[0].total;
		AUTO(profile_destroy)
		struct profile *left =
		        sum_of(sum_of(parts[0], "a", parts[1], "b"), "ab", parts[2], "c");
		AUTO(profile_destroy)
		struct profile *right =
		        sum_of(parts[3], "a", sum_of(parts[4], "b", parts[5], "c"), "bc");
		assert_int_equal(left->events.at[0].total, total);
		AUTO(free) char *a = json_of(left, seed % (BY_RUN + 1));
		AUTO(free) char *b = json_of(right, seed % (BY_RUN + 1));
		assert_string_equal(a, b);
	}
}

enum { FLUSHES = 4, SAMPLES_A_FLUSH = 10 };

/* As a recorder writes it: the tables grow, and rows change, between flushes. */
static struct buffer record_in_pieces(struct profile *profile, uint64_t seed, size_t ends[FLUSHES])
{
	char *bytes = NULL;
	size_t size = 0;
	struct output output = {.stream = open_memstream(&bytes, &size)};
	AUTO(profile_writer_destroy)
	struct profile_writer *writer = profile_writer_create(profile, &output);
	for (size_t flush = 0; flush < FLUSHES; flush++) {
		add_rows(profile, &seed);
		profile->functions.at[0].line = flush;
		profile_writer_touch(writer, TABLE_FUNCTIONS, 0);
		for (int i = 0; i < SAMPLES_A_FLUSH; i++) {
			profile_add_sample(profile, any_sample(profile, &seed));
			profile_writer_add_sample(writer, vec_last(&profile->samples));
		}
		profile->run.unfinished = flush + 1 < FLUSHES;
		assert_no_error(profile_writer_flush(writer));
		ends[flush] = size;
	}
	output_deinit(&output);
	return (struct buffer){(uint8_t *)bytes, size, size};
}

static void check_cut(const struct profile *whole, struct bytes file, size_t flushes)
{
	AUTO(profile_destroy) struct profile *part = profile_create("truprof", true);
	struct error *error = profile_load(file, part);
	if (flushes == 0) {
		assert_error_holds(error, "truncated");
		return;
	}
	assert_no_error(error);
	assert_true(part->run.unfinished);
	assert_int_equal(part->samples.count, flushes * SAMPLES_A_FLUSH);
	assert_int_equal(part->functions.at[0].line, flushes - 1);
	for (size_t i = 0; i < part->samples.count; i++)
		assert_same_sample(&part->samples.at[i], &whole->samples.at[i]);
	check_sums(part, (struct view){0});
}

TEST(a_file_cut_at_any_byte_gives_its_whole_pieces)
{
	for (uint64_t seed = 0; seed < 3; seed++) {
		AUTO(profile_destroy) struct profile *whole = any_profile(seed, 0, true);
		size_t ends[FLUSHES] = {0}, flushes = 0;
		AUTO(vec_deinit) struct buffer file = record_in_pieces(whole, seed, ends);
		for (size_t size = 0; size < file.count; size++) {
			flushes += size == ends[flushes];
			check_cut(whole, (struct bytes){file.at, size}, flushes);
		}
		AUTO(profile_destroy) struct profile *again = loaded(buffer_bytes(&file));
		assert_same_profile(whole, again);
	}
}

TEST(a_changed_byte_never_changes_the_content)
{
	uint64_t seed = 1;
	AUTO(profile_destroy) struct profile *whole = any_profile(seed, 0, true);
	size_t ends[FLUSHES];
	AUTO(vec_deinit) struct buffer file = record_in_pieces(whole, seed, ends);
	for (size_t at = PROFILE_MAGIC_SIZE + sizeof(uint32_t); at < file.count; at++) {
		uint8_t flip = 1 + random_below(&seed, UINT8_MAX);
		file.at[at] ^= flip;
		AUTO(profile_destroy) struct profile *read = profile_create("truprof", true);
		struct error *error = profile_load(buffer_bytes(&file), read);
		if (error)
			assert_error_holds(error, "the piece at offset");
		else
			assert_same_profile(whole, read);
		file.at[at] ^= flip;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(saving_and_loading_changes_nothing),
	        cmocka_unit_test(samples_that_differ_only_in_time_share_a_row),
	        cmocka_unit_test(a_total_counts_each_sample_once),
	        cmocka_unit_test(self_sums_to_the_total),
	        cmocka_unit_test(merging_is_associative),
	        cmocka_unit_test(a_file_cut_at_any_byte_gives_its_whole_pieces),
	        cmocka_unit_test(a_changed_byte_never_changes_the_content),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
