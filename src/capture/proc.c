#include "capture/proc.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/file.h"

/* The fields of `stat`, as proc(5) numbers them. */
enum {
	STAT_PARENT = 4,
	STAT_USER = 14,
	STAT_SYSTEM,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_SYSTEM,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_CODE = 26,
	STAT_CODE_END,
	STAT_STACK,
	STAT_EXIT_SIGNAL = 38,
	STAT_CPU,
};

struct error *proc_check(void)
{
	char self[32] = "";
	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		return error_hint(error_new("/proc does not show this PID namespace"),
		                  "mount one that does: mount -t proc proc /proc");
	return NULL;
}

int proc_open(struct task_ids task, const char *name)
{
	AUTO(free) char *path = mem_printf("/proc/%u/task/%u/%s", task.pid, task.tid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

bool proc_reread(int fd, char *text, size_t size)
{
	ssize_t length = pread(fd, text, size - 1, 0);
	text[MAX(length, 0)] = 0;
	return length > 0;
}

static uint64_t field_in(const char *text, const char *key, int base)
{
	AUTO(free) char *lead = mem_printf("\n%s:", key);
	const char *line = text ? strstr(text, lead) : NULL;
	return line ? strtoull(line + strlen(lead), NULL, base) : UNKNOWN_FIELD;
}

uint64_t proc_field(uint32_t tid, const char *name, const char *key, int base)
{
	AUTO(free) char *path = mem_printf("/proc/%u/%s", tid, name);
	AUTO(free) char *text = file_text(path);
	return field_in(text, key, base);
}

bool proc_catches(uint32_t tid, int signal)
{
	return proc_field(tid, "status", "SigCgt", 16) >> (signal - 1) & 1;
}

static bool read_status(int fd, struct task_status *ret)
{
	char text[1024];
	if (!proc_reread(fd, text, sizeof(text)))
		return false;
	/* The name may hold anything, brackets too. */
	char *name = strchr(text, '('), *rest = strrchr(text, ')');
	if (!name || !rest || !rest[1] || !rest[2])
		return false;
	snprintf(ret->name, sizeof(ret->name), "%.*s", (int)(rest - name - 1), name + 1);
	ret->state = rest[2];
	rest += 3;
	uint64_t fields[STAT_CPU + 1], tick = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
	for (size_t i = STAT_PARENT; i <= STAT_CPU; i++)
		fields[i] = strtoull(rest, &rest, 10);
	ret->parent = fields[STAT_PARENT];
	ret->threads = fields[STAT_THREADS];
	ret->time.user_ns = (fields[STAT_USER] + fields[STAT_CHILDREN_USER]) * tick;
	ret->time.system_ns = (fields[STAT_SYSTEM] + fields[STAT_CHILDREN_SYSTEM]) * tick;
	ret->started_ns = fields[STAT_START] * tick;
	ret->image = fields[STAT_CODE] + fields[STAT_CODE_END] + fields[STAT_STACK];
	ret->exit_signal = (int)fields[STAT_EXIT_SIGNAL];
	ret->cpu = (int)fields[STAT_CPU];
	return true;
}

bool proc_status(uint32_t pid, struct task_status *ret)
{
	AUTO(free) char *path = mem_printf("/proc/%u/stat", pid);
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	return read_status(fd, ret);
}

static int opened(struct task_ids task, const char *name, int *fd)
{
	if (*fd < 0)
		*fd = proc_open(task, name);
	return *fd;
}

void thread_files_close(struct thread_files *files)
{
	const int all[] = {files->stat, files->schedstat, files->status};
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i] >= 0)
			close(all[i]);
	*files = thread_files_of(files->task);
}

bool thread_status(struct thread_files *files, struct task_status *ret)
{
	return read_status(opened(files->task, "stat", &files->stat), ret);
}

bool thread_progress(struct thread_files *files, struct progress *ret)
{
	char text[96], *rest = text;
	if (!proc_reread(opened(files->task, "schedstat", &files->schedstat), text, sizeof(text)))
		return false;
	ret->cpu_ns = strtoull(rest, &rest, 10);
	ret->queued_ns = strtoull(rest, &rest, 10);
	ret->turns = strtoull(rest, &rest, 10);
	return true;
}

struct switches thread_switches(struct thread_files *files)
{
	/* They come at the end, after a list of groups that may be long. */
	for (size_t size = 4096;; size *= 4) {
		AUTO(free) char *text = NEW_ARRAY(char, size);
		proc_reread(opened(files->task, "status", &files->status), text, size);
		if (strlen(text) < size - 1)
			return (struct switches){field_in(text, "voluntary_ctxt_switches", 10),
			                         field_in(text, "nonvoluntary_ctxt_switches", 10)};
	}
}

void proc_list(const char *folder, id_vec *ids)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (isdigit((unsigned char)entry->d_name[0]))
			vec_push(ids, strtoul(entry->d_name, NULL, 10));
	closedir(listing);
}

void proc_list_threads(uint32_t pid, id_vec *tids)
{
	AUTO(free) char *folder = mem_printf("/proc/%u/task", pid);
	proc_list(folder, tids);
}

size_t proc_read_some(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
	struct iovec here = {bytes, size}, there = {(void *)(uintptr_t)address, size};
	ssize_t got = process_vm_readv((pid_t)pid, &here, 1, &there, 1, 0);
	/* Docker before 23 allows ptrace, but not that call. */
	if (got < 0 && (errno == EPERM || errno == ENOSYS)) {
		AUTO(close) int fd = proc_open((struct task_ids){pid, pid}, "mem");
		got = fd < 0 ? -1 : pread(fd, bytes, size, (off_t)address);
	}
	return MAX(got, 0);
}

bool proc_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
	return proc_read_some(pid, address, bytes, size) == size;
}
