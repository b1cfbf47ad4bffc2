#include "capture/maps.h"

#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/file.h"

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". False unless it is executable. */
static bool parse_line(char *line, struct raw_mapping *ret)
{
	const char *permissions = strchr(line, ' ');
	if (!permissions || strnlen(permissions, 6) < 6 || permissions[3] != 'x')
		return false;
	ret->start = strtoull(line, &line, 16);
	ret->end = strtoull(line + 1, &line, 16);
	ret->offset = strtoull(line + 5, &line, 16);
	unsigned major = strtoul(line, &line, 16), minor = strtoul(line + 1, &line, 16);
	ret->device = makedev(major, minor);
	ret->inode = strtoull(line, &line, 10);
	ret->path = line + strspn(line, " ");
	return true;
}

bool maps_refresh(struct converter *converter, struct task_ids task)
{
	/* A first thread that has ended shows no mappings, so ask the thread at hand. */
	AUTO(free) char *path = mem_printf("/proc/%u/maps", task.tid);
	AUTO(free) char *text = file_text(path);
	const address_space *space = &tasks_process(&converter->tasks, task.pid)->space;
	struct raw_mapping raw = {.pid = task.pid, .time = clock_now()};
	bool replaced = false;
	for (char *rest = text; rest;) {
		if (!parse_line(strsep(&rest, "\n"), &raw))
			continue;
		const struct mapping *first = space_find(space, raw.start);
		const struct mapping *last = space_find(space, raw.end - 1);
		uint32_t origin = raw_mapping_origin(&raw);
		if (first && first == last && first->origin == origin)
			continue;
		replaced |= (first && first->origin != origin) || (last && last->origin != origin);
		converter_map(converter, &raw);
	}
	return replaced;
}
