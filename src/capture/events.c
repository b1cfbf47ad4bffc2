#include "capture/events.h"

#include <linux/perf_event.h>

#include "base/buffer.h"

#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define READ_MISSES(cache)                                                                   \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
	                            PERF_COUNT_HW_CACHE_RESULT_MISS << 16

/* The names are those that perf's users know. */
static const struct event known[] = {
        {"cpu-clock", SOFTWARE(CPU_CLOCK)},
        {"task-clock", SOFTWARE(TASK_CLOCK)},
        {"page-faults", SOFTWARE(PAGE_FAULTS)},
        {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
        {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
        {"context-switches", SOFTWARE(CONTEXT_SWITCHES), true},
        {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), true},
        {"cycles", HARDWARE(CPU_CYCLES)},
        {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
        {"instructions", HARDWARE(INSTRUCTIONS)},
        {"cache-references", HARDWARE(CACHE_REFERENCES)},
        {"cache-misses", HARDWARE(CACHE_MISSES)},
        {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
        {"branch-misses", HARDWARE(BRANCH_MISSES)},
        {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
        {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
        {"L1-dcache-load-misses", READ_MISSES(L1D)},
        {"L1-icache-load-misses", READ_MISSES(L1I)},
        {"LLC-load-misses", READ_MISSES(LL)},
        {"dTLB-load-misses", READ_MISSES(DTLB)},
        {"iTLB-load-misses", READ_MISSES(ITLB)},
};

static const char *const other_names[][2] = {
        {"faults", "page-faults"},           {"cs", "context-switches"},
        {"migrations", "cpu-migrations"},    {"cpu-cycles", "cycles"},
        {"branch-instructions", "branches"},
};

static struct error *find_event(const char *name, struct event *ret)
{
	for (size_t i = 0; i < COUNT_OF(other_names); i++)
		if (equal(name, other_names[i][0]))
			name = other_names[i][1];
	AUTO(vec_deinit) struct buffer all = {0};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		*ret = known[i];
		if (equal(name, ret->name))
			return NULL;
		buffer_printf(&all, "%s, ", ret->name);
	}
	size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
	if (!digits || digits > 16 || name[1 + digits])
		return error_hint(error_usage("there is no event '%s'", name),
		                  "choose from: %sor a raw code such as r00c0",
		                  buffer_string(&all));
	*ret = (struct event){name, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16)};
	return NULL;
}

static struct error *add_event(const char *name, event_vec *events)
{
	struct event event;
	TRY(find_event(name, &event));
	vec_each (other, events)
		if (equal(other->name, event.name) ||
		    (event_is_clock(other) && event_is_clock(&event)))
			return error_usage("the event %s is asked for twice", event.name);
	vec_push(events, event);
	return NULL;
}

struct error *events_parse(const string_vec *lists, struct interner *texts, event_vec *ret)
{
	vec_each (list, lists) {
		AUTO(free) char *copy = mem_string(*list);
		for (char *rest = copy; rest;)
			TRY(add_event(interned(texts, intern(texts, strsep(&rest, ","))), ret));
	}
	if (!ret->count)
		vec_push(ret, known[0]);
	return NULL;
}

bool event_is_clock(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
}
