/* What only the shared library can do, as it takes the dynamic linker to find the real functions.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime.h"

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

struct task {
	void *(*run)(void *argument);
	void *argument;
};

static void *run_sampled(void *context)
{
	struct task task = *(struct task *)context;
	free(context);
	tpg_join();
	return task.run(task.argument);
}

/* Without this, a thread is sampled only from its first counted call. */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
	struct task *task = tpg_process.started ? malloc(sizeof(*task)) : NULL;
	if (!task)
		return REAL(pthread_create)(thread, attributes, run, argument);
	*task = (struct task){run, argument};
	int error = REAL(pthread_create)(thread, attributes, run_sampled, task);
	if (error)
		free(task);
	return error;
}

/* Without this, an unloading is noticed only at the first new arc at that place. */
EXPORT int dlclose(void *handle)
{
	int result = REAL(dlclose)(handle);
	struct tpg_guard guard;
	if (tpg_process.started && tpg_enter(&guard)) {
		tpg_objects_sweep();
		tpg_leave(&guard);
	}
	return result;
}
