#include "cli/pager.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a shell exits with if it cannot run a command. */
enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127 };

static const char *pager_command(void)
{
	const char *command = getenv("TRUPROF_PAGER");
	command = command ? command : getenv("PAGER");
	return command ? command : "command -v less >/dev/null || exit 127; less";
}

void pager_init(struct pager *pager)
{
	*pager = (struct pager){.terminal = terminal_of(stdout)};
	if (!terminal_is_capable(stdout) || !*pager_command())
		return;
	pager->terminal.out = open_memstream(&pager->text, &pager->size);
	if (!pager->terminal.out)
		mem_exhausted();
}

static bool fills_screen(const char *text)
{
	struct winsize size;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_row == 0)
		return false;
	size_t lines = 0;
	for (; lines < size.ws_row && (text = strchr(text, '\n')); text++)
		lines++;
	return lines == size.ws_row;
}

static bool page(const char *text)
{
	/* Keep colours, and leave the text on the screen. */
	setenv("LESS", "FRX", false);
	FILE *pipe = popen(pager_command(), "we");
	if (!pipe)
		return false;
	/* The user may quit early, and Ctrl-C is for the pager. */
	sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_interrupt = signal(SIGINT, SIG_IGN);
	fputs(text, pipe);
	int status = pclose(pipe);
	signal(SIGPIPE, on_pipe);
	signal(SIGINT, on_interrupt);
	return !WIFEXITED(status) ||
	       (WEXITSTATUS(status) != SHELL_CANNOT_RUN && WEXITSTATUS(status) != SHELL_NOT_FOUND);
}

void pager_deinit(struct pager *pager)
{
	if (pager->terminal.out == stdout)
		return;
	if (fclose(pager->terminal.out) != 0)
		mem_exhausted();
	if (!fills_screen(pager->text) || !page(pager->text))
		fputs(pager->text, stdout);
	free(pager->text);
}
