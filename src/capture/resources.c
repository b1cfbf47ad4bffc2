#include "capture/resources.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"

enum { SPARE_DESCRIPTORS = 6, RECORDER_NICENESS = -10 };

/* From Linux 6.12, a short slice lets any user's thread run as soon as it wakes. */
enum { SHORTEST_SLICE_NS = 100000, RESET_ON_FORK = 1 };

/** The kernel's sched_attr, which only recent C libraries declare. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t niceness;
	uint32_t priority;
	uint64_t slice_ns, deadline_ns, period_ns;
};

void resources_claim(void)
{
	file_allow_many();
	/* Late reading loses samples. Where we may, we go first; the threads that name do not. */
	struct scheduling wanted = {sizeof(wanted), SCHED_OTHER, RESET_ON_FORK,
	                            getpriority(PRIO_PROCESS, 0), .slice_ns = SHORTEST_SLICE_NS};
	syscall(SYS_sched_setattr, 0, &wanted, 0);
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
