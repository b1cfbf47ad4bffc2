/* Where the code of a perf.data file comes from: binaries, the vdso and the kernel. */
#pragma once

#include "formats/binaries.h"
#include "formats/perf/survey.h"

struct perf_objects {
	struct object_source source;
	struct perf_header *header;
	const struct read_options *options;
	struct binaries *binaries;
	bool on_this_host, is_64_bit;
	bool in_this_boot; /* so that the kernel's modules are where they were */
	char *kernel_symbols;
	uint64_t kernel_shift; /* from addresses in those to the recording's */
	struct object *own_vdso;
};

/** The arguments must outlive the objects, which must not move. */
void perf_objects_init(struct perf_objects *objects, struct perf_header *header,
                       const struct perf_kernel *kernel, const struct read_options *options,
                       struct profile *profile);
void perf_objects_deinit(struct perf_objects *objects);
DEFINE_DEINIT(perf_objects_deinit, struct perf_objects)

/** Tells a new converter which of the kernel's addresses can be named. */
void perf_objects_map_kernel(struct perf_objects *objects, const struct perf_kernel *kernel,
                             struct converter *converter);
/** Takes in a mapping in the kernel. */
void perf_objects_map_module(struct perf_objects *objects, const struct raw_mapping *mapping,
                             struct converter *converter);
