#include "cli/output_name.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "cli/command.h"

/* Slurm comes last: an MPI launcher within a Slurm job hands its own Slurm rank to all. */
static const struct launcher {
	const char *rank, *size;
} launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static const char *number_in(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value && !value[strspn(value, "0123456789")] ? value : NULL;
}

static const struct launcher *find_launcher(void)
{
	for (size_t i = 0; i < COUNT_OF(launchers); i++)
		if (number_in(launchers[i].rank))
			return &launchers[i];
	return NULL;
}

static struct error *add_field(char letter, const struct launcher *launcher, struct buffer *out)
{
	struct utsname machine;
	if (letter == 'p') {
		buffer_printf(out, "%d", getpid());
	} else if (letter == 'h') {
		if (uname(&machine) < 0)
			return error_errno("cannot get the host's name");
		buffer_add_string(out, machine.nodename);
	} else if (letter == 'r') {
		if (!launcher)
			return error_hint(
			        error_usage(
			                "the output's name has %%r, but this process has no rank"),
			        "start truprof under mpirun, mpiexec or srun, or use %%p");
		buffer_add_string(out, number_in(launcher->rank));
	} else {
		vec_push(out, letter);
	}
	return NULL;
}

struct error *output_name(const char *pattern, struct buffer *out)
{
	const struct launcher *launcher = find_launcher();
	const char *size = launcher ? number_in(launcher->size) : NULL;
	if (!pattern)
		pattern = size && !equal(size, "1") ? "profile.%r.tp" : DEFAULT_PROFILE;
	for (const char *at = pattern; *at; at++) {
		if (*at == '%' && at[1] && strchr("phr%", at[1]))
			TRY(add_field(*++at, launcher, out));
		else
			vec_push(out, *at);
	}
	return NULL;
}
