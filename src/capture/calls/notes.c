/* Tells the reader of a report which calls were not counted, and why. */
#include "capture/calls/counter.h"

static const char *const reasons[PATCH_OUTCOME_COUNT] = {
        [PATCH_FRAGMENT] = "entered in mid-frame, as cold parts are",
        [PATCH_FOREIGN] = "of a runtime such as Haskell's, Go's or V8's",
        [PATCH_UNREADABLE] = "not surely code",
        [PATCH_SIGNAL_RETURN] = "that signal handlers return to",
        [PATCH_IMMOVABLE] = "with a first instruction that cannot move",
        [PATCH_NO_ROOM] = "with no room for a jump",
};

static void note_functions(const struct call_counter *counter)
{
	size_t counts[PATCH_OUTCOME_COUNT] = {0}, wanted = 0;
	vec_each (subject, &counter->subjects.all)
		vec_each (function, &(*subject)->code.functions)
			if (function->wanted && !(*subject)->problem) {
				counts[function->outcome]++;
				wanted++;
			}
	AUTO(vec_deinit) struct buffer list = {0};
	for (size_t outcome = 0; outcome < PATCH_OUTCOME_COUNT; outcome++)
		if (counts[outcome] && reasons[outcome])
			buffer_printf(&list, "%s%zu %s", list.count ? "; " : "", counts[outcome],
			              reasons[outcome]);
	if (list.count)
		profile_note(counter->session->profile,
		             "calls are not counted for %zu of %zu functions: %s",
		             wanted - counts[PATCH_DONE], wanted, buffer_string(&list));
}

static void note_patterns(const struct call_counter *counter, const char *kind,
                          const string_vec *patterns)
{
	struct profile *profile = counter->session->profile;
	vec_each (pattern, patterns) {
		if (map_get(&counter->subjects.matched, (uintptr_t)*pattern) == NO_ID)
			profile_note(profile, "no %s matches '%s'", kind, *pattern);
		profile_note(profile, "calls are counted only where --calls-%s asks", kind);
	}
}

void notes_add(const struct call_counter *counter)
{
	struct profile *profile = counter->session->profile;
	const struct call_settings *settings = &counter->session->settings->calls;
	note_patterns(counter, "binary", &settings->binaries);
	note_patterns(counter, "function", &settings->functions);
	vec_each (each, &counter->subjects.all) {
		const struct subject *subject = *each;
		if (subject->is_left_out_loader && !settings->functions.count)
			profile_note(profile,
			             "calls are not counted in the vdso, nor in the dynamic loader "
			             "unless --calls-binary names it");
		else if (subject->problem && subject->code.follow_jumps)
			profile_note(profile, "calls are not counted in %s: %s",
			             subject->object->path, subject->problem);
	}
	note_functions(counter);
}
