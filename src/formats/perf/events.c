#include "formats/perf/events.h"

#include "base/clock.h"
#include "formats/imported.h"

bool perf_event_is_dummy(const struct perf_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
}

bool perf_event_has_call_branches(const struct perf_event *event)
{
	return (event->layout.sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       (event->layout.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

bool perf_event_has_stacks(const struct perf_event *event)
{
	return (event->layout.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) ||
	       perf_event_has_call_branches(event);
}

/* For files that do not name their events. */
static const char *usual_name(const struct perf_header *header, const struct perf_event *event)
{
	static const char *const hardware[] = {
	        "cycles",
	        "instructions",
	        "cache-references",
	        "cache-misses",
	        "branches",
	        "branch-misses",
	        "bus-cycles",
	        "stalled-cycles-frontend",
	        "stalled-cycles-backend",
	        "ref-cycles",
	};
	static const char *const software[] = {
	        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
	        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	        "emulation-faults", "dummy",
	};
	if (event->type == PERF_TYPE_HARDWARE && event->config < COUNT_OF(hardware))
		return hardware[event->config];
	if (event->type == PERF_TYPE_SOFTWARE && event->config < COUNT_OF(software))
		return software[event->config];
	uint32_t place = map_get(&header->tracepoint_ids, event->config);
	return event->type == PERF_TYPE_TRACEPOINT && place != NO_ID
	               ? header->tracepoint_names.at[place]
	               : NULL;
}

uint32_t perf_event_add(const struct perf_header *header, const struct perf_event *event,
                        struct profile *profile)
{
	AUTO(free)
	char *numbers = mem_printf("type %u config %#jx", event->type, (uintmax_t)event->config);
	const char *usual = usual_name(header, event);
	const char *name = event->name ? event->name : usual ? usual : numbers;
	const char *unit = imported_perf_unit(usual ? usual : name);
	uint64_t period = event->frequency ? UNKNOWN : event->layout.period;
	if (event->frequency && !(event->layout.sample_type & PERF_SAMPLE_PERIOD)) {
		unit = "samples";
		period = 1;
	} else if (event->frequency && equal(unit, "nanoseconds")) {
		period = MAX(NS_PER_SECOND / event->frequency, 1);
	}
	uint32_t id = profile_add_event(profile, name, unit);
	profile->events.at[id].period = period;
	return id;
}

uint16_t perf_machine(const struct perf_header *header)
{
	const char *name = header->architecture;
	if (header->big_endian)
		return EM_NONE;
	if (!name)
		return host_machine();
	if (equal(name, "x86_64") || (name[0] == 'i' && ends_with(name, "86")))
		return EM_X86_64;
	return equal(name, "aarch64") || equal(name, "arm64") ? EM_AARCH64 : EM_NONE;
}
