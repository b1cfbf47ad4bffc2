/*
 * The functions of the program that a file of bare addresses, such as gmon.out, is about. They come
 * from its executable through the code map, or from the text that nm printed for it.
 */
#pragma once

#include "base/map.h"
#include "process/describe.h"

struct image_function {
	const struct function *function;
	bool local;                      /* it has symbols, and none of them is global */
	uint32_t row;                    /* in the profile; NO_ID until asked for */
	uint32_t first_exit, exit_count; /* in `exits`; the first is NO_ID until asked for */
};

struct image_span {
	uint64_t start, end;
	uint32_t function;
};

/** A call, or a jump out of a function. */
struct image_exit {
	uint64_t end;    /* the address after the instruction */
	uint32_t target; /* a function; NO_ID if it is indirect or in another binary */
	bool is_call;
};

/** Functions are given by their index in `functions`. An image serves one profile. */
struct image {
	char *path;
	struct binary *binary;                /* NULL if there is only a list of symbols */
	struct resolver *resolver;            /* NULL if a list of symbols is used */
	VEC(struct image_function) functions; /* in order of entry */
	VEC(struct image_span) spans;         /* sorted and disjoint */
	VEC(struct image_exit) exits;
	uint64_t text_end;  /* the value of `etext`, or 0 */
	bool sizes_assumed; /* each listed symbol was taken to reach to the next */
	uint32_t binary_row;
	bool without_lines; /* rows get no source lines, and arcs no sites: for speed */
	bool is_borrowed;   /* the binary and the resolver belong to someone else */
	struct arena arena;
};

/** `path` is an ELF file or a list of symbols. */
MUST_USE struct error *image_open(const char *path, const char *sysroot, struct image **ret);
/** Takes `binary`. */
struct image *image_from_binary(struct binary *binary, const char *sysroot);
/** The resolver must outlive the result. */
struct image *image_over(struct resolver *resolver);
void image_destroy(struct image *program);
DEFINE_DESTROY(image_destroy, struct image)

/** The function that holds the address, or NO_ID. */
uint32_t image_find(const struct image *program, uint64_t address);
/** The index of the first span that ends after the address. */
size_t image_first_span(const struct image *program, uint64_t address);

static inline bool image_is_stub(const struct image *program, uint32_t function)
{
	return program->functions.at[function].function->evidence == EVIDENCE_PLT;
}

/* These add rows to the profile as needed, and give their ids. */
uint32_t image_binary_row(struct image *program, struct profile *profile);
uint32_t image_function_row(struct image *program, struct profile *profile, uint32_t function);
uint32_t image_location_row(struct image *program, struct profile *profile, uint64_t address);
/** Passes on what a reader should know about the names. */
void image_add_notes(const struct image *program, struct profile *profile);
