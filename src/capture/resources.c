#include "capture/resources.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/file.h"

enum { SPARE_DESCRIPTORS = 6, RECORDER_NICENESS = -10 };

void resources_claim(void)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	/* Late reading loses samples. Where we may, we go first; the threads that name do not. */
	sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){0});
	setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
	prctl(PR_SET_TIMERSLACK, 1);
}

/* Taking the spare ones to count them would keep them from the threads that name. */
struct error *resources_check(void)
{
	for (int found = 0, next = 0; found < SPARE_DESCRIPTORS; found++) {
		AUTO(close) int fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, next);
		if (fd < 0)
			return error_hint(error_new("too few open files are allowed"),
			                  "raise the limit with ulimit -n");
		next = fd + 1;
	}
	return NULL;
}
