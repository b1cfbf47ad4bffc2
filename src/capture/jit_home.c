#include "capture/jit_home.h"

#include "base/clock.h"
#include "capture/proc.h"

/* Such a line lists a process's ids from the outermost namespace in, or its users up to the one
 * that owns new files. */
static uint32_t last_number(const char *status, const char *key, uint32_t otherwise)
{
	const char *line = strstr(status, key), *end = line ? strchr(line + 1, '\n') : NULL;
	const char *tab = end ? memrchr(line, '\t', end - line) : NULL;
	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

static bool shares_our_clock(uint32_t pid)
{
	AUTO(free) char *path = mem_printf("/proc/%u/timens_offsets", pid);
	AUTO(free) char *theirs = file_text(path);
	AUTO(free) char *ours = file_text("/proc/self/timens_offsets");
	return !theirs || !ours || equal(theirs, ours);
}

bool live_jit_home(struct object_source *source, uint32_t pid, struct jit_home *home)
{
	(void)source;
	AUTO(free) char *path = mem_printf("/proc/%u/status", pid);
	AUTO(free) char *text = file_text(path);
	struct task_status status;
	home->root = mem_printf("/proc/%u/root", pid);
	home->pid = text ? last_number(text, "\nNSpid:", pid) : pid;
	home->user = text ? last_number(text, "\nUid:", geteuid()) : geteuid();
	home->same_clock = shares_our_clock(pid);
	if (!proc_status(pid, &status) || status.state == 'Z')
		return false;
	home->started_ns =
	        clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) + status.started_ns;
	return true;
}
