#include "cli/progress.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "render/terminal.h"

#define WIPE_LINE "\r\033[K"
#define TICK_NS (100 * NS_PER_MS)

enum { ROOM_AROUND_LABEL = 24 };

struct progress {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t ending;
	bool ended;
	struct buffer label;
};

static void draw(struct progress *progress, uint64_t waited)
{
	struct terminal terminal = terminal_of(stderr);
	AUTO(vec_deinit) struct buffer label = {0};
	terminal_fit(&terminal, &label, buffer_string(&progress->label),
	             terminal.width - ROOM_AROUND_LABEL);
	fprintf(stderr, WIPE_LINE "truprof: %s (%.1f s)", buffer_string(&label),
	        (double)waited / NS_PER_SECOND);
}

static void *show(void *context)
{
	struct progress *progress = context;
	uint64_t start = clock_now();
	bool drawn = false;
	pthread_mutex_lock(&progress->lock);
	for (uint64_t due = start + NS_PER_SECOND; !progress->ended;) {
		struct timespec until = ns_timespec(due);
		if (!pthread_cond_clockwait(&progress->ending, &progress->lock, CLOCK_MONOTONIC,
		                            &until))
			continue;
		due = clock_now() + TICK_NS;
		/* A job in the background must not write over the one in front. */
		pid_t front = tcgetpgrp(STDERR_FILENO);
		if (front < 0 || front == getpgrp()) {
			draw(progress, clock_now() - start);
			drawn = true;
		}
	}
	pthread_mutex_unlock(&progress->lock);
	if (drawn)
		fputs(WIPE_LINE, stderr);
	return NULL;
}

struct progress *progress_create(void)
{
	if (!terminal_is_capable(stderr))
		return NULL;
	AUTO(free) struct progress *progress = NEW(struct progress);
	pthread_mutex_init(&progress->lock, NULL);
	pthread_cond_init(&progress->ending, NULL);
	return pthread_create(&progress->thread, NULL, show, progress) == 0 ? TAKE(progress) : NULL;
}

void progress_set(struct progress *progress, const char *format, ...)
{
	if (!progress)
		return;
	va_list arguments;
	va_start(arguments, format);
	pthread_mutex_lock(&progress->lock);
	progress->label.count = 0;
	buffer_vprintf(&progress->label, format, arguments);
	pthread_mutex_unlock(&progress->lock);
	va_end(arguments);
}

void progress_destroy(struct progress *progress)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->ended = true;
	pthread_cond_signal(&progress->ending);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->thread, NULL);
	vec_deinit(&progress->label);
	free(progress);
}
