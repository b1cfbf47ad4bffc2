#include "capture/cpus.h"

#include <ctype.h>
#include <sched.h>

#include "base/file.h"

enum { MOST_CPUS = 8192 };

/* The text is like "0-3,8". */
static void add_ranges(char *text, cpu_set_t *set, size_t size)
{
	while (isdigit((unsigned char)*text)) {
		size_t first = strtoul(text, &text, 10);
		size_t last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
		for (size_t cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
			CPU_SET_S(cpu, size, set);
		text += *text == ',';
	}
}

/*
 * A machine may have room for many more CPUs than it has, and memory for samples is granted only
 * for those online. A container may have no list of them, or a false one.
 */
void cpus_list(pid_t tid, id_vec *ret)
{
	cpu_set_t set[MOST_CPUS / CPU_SETSIZE] = {0};
	sched_getaffinity(tid, sizeof(set), set);
	AUTO(free) char *online = file_text("/sys/devices/system/cpu/online");
	if (!online)
		online = mem_printf("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	add_ranges(online, set, sizeof(set));
	for (uint32_t cpu = 0; cpu < MOST_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, sizeof(set), set))
			vec_push(ret, cpu);
}
