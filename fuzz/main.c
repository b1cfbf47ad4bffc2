/* One libFuzzer program for all targets. FUZZ_TARGET chooses one; without it, they are listed. */
#include "targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define ROW(name) extern const struct reader name;
#include "readers.inc"
#undef ROW

static const struct target {
	const char *name;
	void (*run)(struct bytes input);
	const struct reader *reader; /* if not NULL, only inputs that it recognises are run */
} targets[] = {
#define ROW(name) {#name, fuzz_profile, &name},
#include "readers.inc"
        {"pieces", fuzz_saved_profile}, {"gzip", fuzz_profile},
        {"code_map", fuzz_code_map},    {"dwarf", fuzz_dwarf},
        {"unwinding", fuzz_unwinding},  {"jitdump", fuzz_jitdump},
        {"perf_map", fuzz_perf_map},    {"demanglers", fuzz_demanglers},
};

static const struct target *chosen;
FILE *fuzz_sink;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc, (void)argv;
	const char *name = getenv("FUZZ_TARGET");
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		if (!name)
			puts(targets[i].name);
		else if (equal(name, targets[i].name))
			chosen = &targets[i];
	}
	if (name && !chosen)
		fprintf(stderr, "there is no target called %s\n", name);
	if (!chosen)
		exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
	fuzz_sink = fopen("/dev/null", "we");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = {data, size};
	fuzz_confine(true);
	if (!chosen->reader || (size && chosen->reader->recognises(input)))
		chosen->run(input);
	fuzz_confine(false);
	return 0;
}
