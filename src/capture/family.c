#include "capture/family.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/proc.h"

/*
 * Ids are given out in order, and /proc/loadavg has the latest, so only the new ones need a look.
 * A slower scan catches the rest: an id is given before its task shows, and containers may fake
 * the file.
 */
enum { MOST_NEW_IDS = 1024 };
#define SCAN_INTERVAL (100 * NS_PER_MS)

struct family {
	struct sampler sampler;
	struct session *session;
	int load_fd;
	uint32_t latest_id;
	id_vec unseen;        /* new ids that had no task at the last look */
	struct map strangers; /* the processes at the last scan */
	uint64_t next_scan;
};

static void add_threads(struct tasks *tasks, uint32_t pid)
{
	AUTO(vec_deinit) id_vec tids = {0};
	proc_list_threads(pid, &tids);
	vec_each (tid, &tids)
		tasks_thread(tasks, (struct task_ids){pid, *tid});
}

/* False if there is no such task. */
static bool consider(struct family *family, uint32_t id)
{
	struct tasks *tasks = &family->session->converter->tasks;
	struct task_status status;
	if (tasks_find_thread(tasks, id))
		return true;
	if (!proc_status(id, &status))
		return false;
	bool is_thread = status.exit_signal < 0;
	uint32_t pid = is_thread ? proc_field(id, "status", "Tgid", 10) : id;
	bool related = tasks_find_process(tasks, is_thread ? pid : status.parent) ||
	               (!is_thread && status.parent == (uint32_t)getpid());
	if (related && status.state != 'Z')
		tasks_thread(tasks, (struct task_ids){pid, id});
	return true;
}

static void scan(struct family *family, bool first)
{
	struct tasks *tasks = &family->session->converter->tasks;
	AUTO(vec_deinit) id_vec pids = {0};
	AUTO(map_deinit) struct map before = family->strangers;
	family->strangers = (struct map){0};
	proc_list("/proc", &pids);
	vec_each (pid, &pids) {
		if (!first && map_get(&before, *pid) == NO_ID)
			consider(family, *pid);
		if (tasks_find_process(tasks, *pid))
			add_threads(tasks, *pid);
		*map_slot(&family->strangers, *pid) = 0;
	}
}

static uint32_t read_latest_id(const struct family *family)
{
	char text[128];
	const char *last =
	        proc_reread(family->load_fd, text, sizeof(text)) ? strrchr(text, ' ') : NULL;
	return last ? strtoul(last, NULL, 10) : 0;
}

static uint64_t advance(struct sampler *sampler, uint64_t now)
{
	struct family *family = (struct family *)sampler;
	vec_each (id, &family->unseen)
		consider(family, *id);
	family->unseen.count = 0;
	uint32_t latest = read_latest_id(family);
	bool in_order = latest - family->latest_id <= MOST_NEW_IDS;
	while (in_order && family->latest_id != latest)
		if (!consider(family, ++family->latest_id))
			vec_push(&family->unseen, family->latest_id);
	family->latest_id = latest;
	if (!in_order || now >= family->next_scan) {
		scan(family, false);
		family->next_scan = now + MAX(SCAN_INTERVAL, 50 * (clock_now() - now));
	}
	return family->next_scan;
}

static void destroy(struct sampler *sampler)
{
	struct family *family = (struct family *)sampler;
	close(family->load_fd);
	vec_deinit(&family->unseen);
	map_deinit(&family->strangers);
	free(family);
}

void family_start(struct session *session)
{
	struct family *family = NEW(struct family);
	family->sampler = (struct sampler){.advance = advance, .destroy = destroy};
	family->session = session;
	family->load_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
	family->latest_id = read_latest_id(family);
	vec_push(&session->samplers, &family->sampler);
	/* Orphans stay our descendants, so that we know them, and Yama lets us trace them. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	tasks_process(&session->converter->tasks, session->pid);
	scan(family, true);
}
