#include "profile/schema.h"
#include "unit.h"

#define EMPTY_PROFILE(name) \
	AUTO(profile_destroy) struct profile *name = profile_create("test", false)

TEST(a_binary_is_its_build)
{
	EMPTY_PROFILE(profile);
	uint32_t first = profile_binary_named(profile, "/a", "11");
	assert_int_equal(profile_binary_named(profile, "/moved", "11"), first);
	assert_int_not_equal(profile_binary_named(profile, "/a", "22"), first);
	uint32_t bare = profile_binary_named(profile, "/a", NULL);
	assert_int_not_equal(bare, first);
	struct profile_binary row = profile->binaries.at[bare];
	assert_int_equal(profile_binary(profile, row), bare);
	row.modified_ns = 5;
	assert_int_not_equal(profile_binary(profile, row), bare);
}

TEST(a_function_is_its_address_or_failing_that_its_name)
{
	EMPTY_PROFILE(profile);
	struct profile_function row = profile_imported_function(0, profile_string(profile, "init"));
	assert_int_equal(profile_function(profile, row), 0);
	assert_int_equal(profile_function(profile, row), 0);
	row.line = 7;
	assert_int_equal(profile_function(profile, row), 1);
	row.address = 0x100;
	assert_int_equal(profile_function(profile, row), 2);
	row.name = profile_string(profile, "other");
	assert_int_equal(profile_function(profile, row), 2);
	row.address = 0x200;
	assert_int_equal(profile_function(profile, row), 3);
	row.binary = 1;
	assert_int_equal(profile_function(profile, row), 4);
}

TEST(sums_stop_short_of_unknown)
{
	EMPTY_PROFILE(profile);
	profile_add_event(profile, "cycles", "count");
	struct profile_sample huge = {UNKNOWN, UNKNOWN / 2 + 1, 1,
	                              0,       NO_ID,           profile_cut_stack(profile)};
	profile_add_sample(profile, huge);
	profile_add_sample(profile, huge);
	assert_int_equal(profile->events.at[0].total, UNKNOWN - 1);
	assert_int_equal(profile->samples.at[0].weight, UNKNOWN - 1);
	assert_int_equal(add_capped(UNKNOWN - 1, 1), UNKNOWN - 1);
	assert_int_equal(add_if_known(1, UNKNOWN), UNKNOWN);
}

TEST(calls_are_unknown_until_counted)
{
	EMPTY_PROFILE(profile);
	profile_add_arc(profile, (struct profile_arc){0, 1, NO_ID, .event = 0, .value = 900});
	assert_int_equal(profile_call_count(profile), UNKNOWN);
	for (int i = 0; i < 2; i++)
		profile_add_arc(profile, (struct profile_arc){0, 1, NO_ID, NO_ID, 3});
	assert_int_equal(profile_call_count(profile), 6);
	assert_int_equal(profile->arcs.count, 2);
	profile_forget_calls(profile);
	assert_int_equal(profile_call_count(profile), UNKNOWN);
	assert_int_equal(profile->arcs.at[0].value, 900);
}

TEST(a_note_is_kept_once)
{
	EMPTY_PROFILE(profile);
	profile_string(profile, "note 1");
	for (int i = 0; i < 4; i++)
		profile_note(profile, "note %d", i % 2);
	assert_int_equal(profile->notes.count, 2);
}

TEST(zigzag_keeps_small_differences_small)
{
	const int64_t differences[] = {0, -1, 1, -2, 2};
	for (size_t code = 0; code < COUNT_OF(differences); code++) {
		assert_int_equal(zigzag(differences[code]), code);
		assert_int_equal(unzigzag(code), differences[code]);
	}
	assert_int_equal(unzigzag(zigzag(INT64_MIN)), INT64_MIN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(a_binary_is_its_build),
	        cmocka_unit_test(a_function_is_its_address_or_failing_that_its_name),
	        cmocka_unit_test(sums_stop_short_of_unknown),
	        cmocka_unit_test(calls_are_unknown_until_counted),
	        cmocka_unit_test(a_note_is_kept_once),
	        cmocka_unit_test(zigzag_keeps_small_differences_small),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
