#include "capture/maps.h"

#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/file.h"

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_line(char *line, struct live_mapping *mapping)
{
	struct raw_mapping *ret = &mapping->raw;
	const char *permissions = strchr(line, ' ');
	if (!permissions || strnlen(permissions, 6) < 6)
		return false;
	mapping->executable = permissions[3] == 'x';
	ret->start = strtoull(line, &line, 16);
	ret->end = strtoull(line + 1, &line, 16);
	ret->offset = strtoull(line + 5, &line, 16);
	unsigned major = strtoul(line, &line, 16), minor = strtoul(line + 1, &line, 16);
	ret->device = makedev(major, minor);
	ret->inode = strtoull(line, &line, 10);
	ret->path = line + strspn(line, " ");
	return true;
}

void maps_read(struct task_ids task, struct maps *ret)
{
	/* A first thread that has ended shows no mappings, so ask the thread at hand. */
	AUTO(free) char *path = mem_printf("/proc/%u/maps", task.tid);
	*ret = (struct maps){.text = file_text(path)};
	struct live_mapping mapping = {{.pid = task.pid, .time = clock_now()}};
	for (char *rest = ret->text; rest;)
		if (parse_line(strsep(&rest, "\n"), &mapping))
			vec_push(&ret->all, mapping);
}

void maps_deinit(struct maps *maps)
{
	free(maps->text);
	vec_deinit(&maps->all);
}

/* The first mapping of the nearest file below, or NULL. */
static const struct raw_mapping *file_below(const struct maps *maps,
                                            const struct live_mapping *mapping)
{
	const struct raw_mapping *first = NULL;
	while (mapping > maps->all.at) {
		const struct raw_mapping *raw = &(--mapping)->raw;
		if (first && raw->inode != first->inode)
			break;
		if (raw->inode)
			first = raw;
	}
	return first;
}

enum maps_change maps_refresh(struct converter *converter, struct task_ids task)
{
	AUTO(maps_deinit) struct maps maps;
	maps_read(task, &maps);
	const struct address_space *space = &tasks_process(&converter->tasks, task.pid)->space;
	enum maps_change change = MAPS_UNCHANGED;
	vec_each (mapping, &maps.all) {
		const struct raw_mapping *raw = &mapping->raw;
		if (!mapping->executable)
			continue;
		const struct mapping *first = space_find(space, raw->start);
		const struct mapping *last = space_find(space, raw->end - 1);
		uint32_t origin = raw_mapping_origin(raw);
		if (first && first == last && first->origin == origin)
			continue;
		bool replaces =
		        (first && first->origin != origin) || (last && last->origin != origin);
		change = replaces ? MAPS_REPLACED : MAX(change, MAPS_ADDED);
		const struct raw_mapping *file =
		        first || raw->inode ? NULL : file_below(&maps, mapping);
		converter_map(converter, raw);
		if (file)
			converter_suspect_copy(converter, raw, file);
	}
	return change;
}
