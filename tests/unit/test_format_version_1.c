/* Users keep their profiles: these bytes must always mean the same. Never write them anew. */
#include "profiles.h"

static const char version_1[] =
        "8974727570726f660d0a1a0a01000000a40100005bfeffff28b52ffd64f100b50c0076d8584120719a0e16f8"
        "e4328f3510e023bc61006687e4a241cc950106ccdfa221ab27d91eecd47c6f766a0320c3c0026146310bf50f"
        "a4c6ffff9fd2143e3511b2f7963205480041004900bf640b204c38024b2f07b24bc84cba4d4c84cf99650aa4"
        "d5eac92de5aafc769dd3a44996d56364cd48134e93d7a0d02aa7a6528c3e93c1523e6da515760a15f66a61a2"
        "9c58dce1011fd0a30f3b04fe50c7018613ccfc9a99a51863043db0bb1f218107cf0cbbdfe77ef856532dd7ac"
        "c5c0a2dcf66d62b69a728bd569d36aae69d2ca6e2f94bb65aa10cd0d0344948cae5ba16adc0e0c783b31faf5"
        "9bbbff1e09d41cb50858f5013c4ff0be254670043d11f6e30e7103d54b0a9cfa00019f46cedc11d17811142d"
        "3eac78b1818386f3dd80047f3622944064a0b119b96182e3c283cabdc04fe412937434a8eebd1bf887233773"
        "bc866f86af79ea15160fbaae9b4182e2c4383daf647ac841fe71a9b854ae1417a71fdb436a7e7f38140058c9"
        "772acac11664614203a3e1c6ef249666e620076803880106831ba00d20830bb8b4864998eb916a5010583803"
        "fc175746";

static const char *const strings[] = {
        "./demo", "a b",       "a note", "wall",     "nanoseconds", "cpu-clock", "off-cpu", "Ir",
        "count",  "/opt/demo", "c0ffee", "[kernel]", "f(int)",      "_Z1fi",     "g\nh",    "unit",
        "f.cpp",  "step\xff",  "step.h", "worker",   "demo",        "run.3.tp",  "host",
};

static uint32_t text(const char *wanted)
{
	uint32_t id = 0;
	while (id < COUNT_OF(strings) && !equal(strings[id], wanted))
		id++;
	return id;
}

static void add_code(struct profile *profile)
{
	vec_push(&profile->binaries, {.path = text("/opt/demo"),
	                              .build_id = text("c0ffee"),
	                              .size = 16384,
	                              .modified_ns = 1700000000123456789});
	vec_push(&profile->binaries, {.path = text("[kernel]"),
	                              .build_id = NO_ID,
	                              .size = UNKNOWN,
	                              .modified_ns = UNKNOWN});
	vec_push(&profile->functions, {.binary = 0,
	                               .name = text("f(int)"),
	                               .symbol = text("_Z1fi"),
	                               .aliases = text("g\nh"),
	                               .module = text("unit"),
	                               .file = text("f.cpp"),
	                               .line = 300,
	                               .evidence = EVIDENCE_SYMBOL,
	                               .counted = true,
	                               .address = 0x401a30,
	                               .size = 41});
	static const enum evidence kinds[] = {EVIDENCE_DEBUG,   EVIDENCE_LABEL,   EVIDENCE_UNWIND,
	                                      EVIDENCE_PLT,     EVIDENCE_RUNTIME, EVIDENCE_FLOW,
	                                      EVIDENCE_IMPORTED};
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct profile_function row =
		        profile_imported_function(i ? NO_ID : 0, text("step\xff"));
		row.evidence = kinds[i];
		row.inlined = i == 0;
		vec_push(&profile->functions, row);
	}
	vec_push(&profile->frames,
	         {.function = 0, .file = text("f.cpp"), .line = 301, .outer = NO_ID});
	vec_push(&profile->frames, {.function = 1, .file = text("step.h"), .line = 7, .outer = 0});
	vec_push(&profile->locations, {.binary = 0, .frame = 1, .address = 0x401a37});
	vec_push(&profile->locations, {.binary = 1, .frame = NO_ID, .address = 0xffffffff81000000});
	vec_push(&profile->locations, {.binary = NO_ID, .frame = 0, .address = UNKNOWN});
	vec_push(&profile->stacks, {.parent = NO_ID, .location = NO_ID});
	vec_push(&profile->stacks, {.parent = 0, .location = 2});
	vec_push(&profile->stacks, {.parent = NO_ID, .location = 0});
	vec_push(&profile->stacks, {.parent = 2, .location = 1});
}

static void add_costs(struct profile *profile)
{
	vec_push(
	        &profile->events,
	        {.name = text("wall"), .unit = text("nanoseconds"), .parts = 2, .period = 1000000});
	vec_push(&profile->events,
	         {.name = text("cpu-clock"), .unit = text("nanoseconds"), .period = 999});
	vec_push(&profile->events,
	         {.name = text("off-cpu"), .unit = text("nanoseconds"), .period = UNKNOWN});
	vec_push(&profile->events,
	         {.name = text("Ir"), .unit = text("count"), .exact = true, .period = UNKNOWN});
	vec_push(&profile->threads, {.pid = 4711,
	                             .tid = 4712,
	                             .name = text("worker"),
	                             .process_name = text("demo"),
	                             .run = text("run.3.tp")});
	vec_push(&profile->threads, {NO_ID, NO_ID, NO_ID, NO_ID, NO_ID});
	static const struct profile_sample samples[] = {
	        {.time = 5000, .weight = 999, .count = 1, .event = 1, .thread = 0, .stack = 3},
	        {.time = 2000,
	         .weight = 1ULL << 40,
	         .count = 9,
	         .event = 2,
	         .thread = 1,
	         .stack = 1},
	        {.time = UNKNOWN,
	         .weight = 77,
	         .count = 0,
	         .event = 3,
	         .thread = NO_ID,
	         .stack = 2},
	};
	profile_add_samples(profile, samples, COUNT_OF(samples));
	vec_push(
	        &profile->arcs,
	        {.caller = NO_ID, .callee = 0, .site = NO_ID, .event = NO_ID, .value = 1ULL << 33});
	vec_push(&profile->arcs, {.caller = 0, .callee = 4, .site = 2, .event = 3, .value = 55});
}

static struct profile *content(void)
{
	struct profile *profile = profile_create("truprof", true);
	for (size_t i = 0; i < COUNT_OF(strings); i++)
		profile_string(profile, strings[i]);
	vec_push(&profile->command, text("./demo"));
	vec_push(&profile->command, text("a b"));
	vec_push(&profile->notes, text("a note"));
	add_code(profile);
	add_costs(profile);
	profile->run = (struct profile_run){
	        .host = text("host"),
	        .callers_from = CALLERS_ESTIMATED,
	        .unfinished = false,
	        .start_ns = 1800000000000000001,
	        .duration_ns = 2500000000,
	        .lost_samples = 3,
	        .deep_stacks = 4,
	        .unsampled_ns = 500,
	        .unseen_system_ns = UNKNOWN,
	};
	return profile;
}

TEST(reads_every_field)
{
	AUTO(vec_deinit) struct buffer file = {0};
	for (const char *at = version_1; *at; at += 2)
		vec_push(&file, strtoul((char[]){at[0], at[1], '\0'}, NULL, 16));
	AUTO(profile_destroy) struct profile *actual = loaded(buffer_bytes(&file));
	AUTO(profile_destroy) struct profile *expected = content();
	assert_same_profile(actual, expected);
}

TEST(sources_of_callers_keep_their_numbers)
{
	const enum callers_from order[] = {CALLERS_FROM_STACKS, CALLERS_FROM_ARCS,
	                                   CALLERS_ESTIMATED, CALLERS_UNKNOWN};
	for (size_t i = 0; i < COUNT_OF(order); i++)
		assert_int_equal(order[i], i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(reads_every_field),
	        cmocka_unit_test(sources_of_callers_keep_their_numbers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
