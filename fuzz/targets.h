/* The fuzz targets. Each takes one input, and frees all that it allocates. */
#pragma once

#include "formats/format.h"

/** Where output goes to be thrown away. */
extern FILE *fuzz_sink;

/** Loads a file of any format, and reports on it. */
void fuzz_profile(struct bytes input);
/** The same for our own format, where the input may be the contents of one piece. */
void fuzz_saved_profile(struct bytes input);

void fuzz_code_map(struct bytes input);
void fuzz_dwarf(struct bytes input);
void fuzz_unwinding(struct bytes input);

void fuzz_jitdump(struct bytes input);
void fuzz_perf_map(struct bytes input);
void fuzz_demanglers(struct bytes input);

/** While confined, only files below the current folder can be opened, and no thread starts. */
void fuzz_confine(bool confined);
