#include "cli/status_line.h"

#include <sys/ioctl.h>
#include <termios.h>

#include "base/clock.h"
#include "render/amounts.h"
#include "render/terminal.h"

/* The last row is kept out of the scrolling region, so the command's output passes above it. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM "\033D\033[A"
#define SCROLL_ABOVE "\033[1;%ur"
#define SCROLL_ALL "\033[r"
#define WIPE_ROW "\033[%u;1H\033[2K"

#define DRAW_INTERVAL (200 * NS_PER_MS)
enum { FEWEST_ROWS = 4 };

static void give_row_back(struct status_line *line)
{
	if (line->rows)
		fprintf(stderr, SAVE_CURSOR SCROLL_ALL WIPE_ROW RESTORE_CURSOR, line->rows);
	line->rows = 0;
}

/* 0 rows where nothing may be drawn now. */
static struct winsize usable_size(struct status_line *line)
{
	struct termios modes;
	struct winsize size = {0};
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	if (foreground >= 0 && foreground != getpgrp())
		return size;
	line->withdrawn |= !terminal_is_capable(stderr) || tcgetattr(STDERR_FILENO, &modes) < 0 ||
	                   !(modes.c_lflag & ICANON);
	if (line->withdrawn || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0)
		return (struct winsize){0};
	/* A terminal that does not tell its size is taken for the classic one. */
	return size.ws_row ? size : (struct winsize){.ws_row = 24, .ws_col = 80};
}

static void draw(struct status_line *line, const struct profile *profile, struct winsize size)
{
	uint64_t samples = 0;
	vec_each (event, &profile->events)
		samples += event->parts ? 0 : event->samples;
	AUTO(free)
	char *text = mem_printf("truprof: recording, %.0f s, %s samples",
	                        (double)profile->run.duration_ns / NS_PER_SECOND,
	                        amount_count(samples).text);
	fprintf(stderr, "%s" SAVE_CURSOR SCROLL_ABOVE WIPE_ROW "%.*s" RESTORE_CURSOR,
	        line->rows ? "" : MAKE_ROOM, size.ws_row - 1U, size.ws_row, size.ws_col - 1, text);
	line->rows = size.ws_row;
}

void status_line_tell(void *context, enum record_phase phase, const struct profile *profile)
{
	struct status_line *line = context;
	uint64_t age = profile->run.duration_ns;
	if (phase == RECORD_SAMPLING && (age < line->next_draw || line->withdrawn))
		return;
	line->next_draw = age + DRAW_INTERVAL;
	struct winsize size = phase == RECORD_SAMPLING ? usable_size(line) : (struct winsize){0};
	if (size.ws_row != line->rows)
		give_row_back(line);
	/* A terminal that is not taking output must not hold up the sampling. */
	if (age >= NS_PER_SECOND && size.ws_row >= FEWEST_ROWS &&
	    poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) > 0)
		draw(line, profile, size);

	progress_destroy(line->progress);
	line->progress = phase == RECORD_NAMING ? progress_create() : NULL;
	progress_set(line->progress, "reading debug information");
}
