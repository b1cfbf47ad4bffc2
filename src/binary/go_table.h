/*
 * The table of functions (pclntab) that Go's runtime needs, and so survives stripping: names,
 * lines, inlined calls and frame sizes. Go 1.18 and later. A table belongs to one thread.
 */
#pragma once

#include "binary/debuginfo.h"

struct go_function {
	uint64_t entry;
	const char *name; /* lives as long as the binary */
	bool is_root;     /* it is the first on its stack */
	bool sets_stack;  /* it writes the stack pointer, so its frame's size may mislead */
	struct bytes record;
};

struct go_table;

/** Whether Go's linker made any of the binary. It reads next to nothing. */
bool go_is_present(const struct binary *binary);

/** NULL unless the binary, which must outlive the result, has a table of a known version. */
struct go_table *go_table_create(const struct binary *binary);
/** Accepts NULL. */
void go_table_destroy(struct go_table *table);

size_t go_table_count(const struct go_table *table);
/** Functions count from 0 in order of address. False for a damaged one. */
bool go_table_function(const struct go_table *table, size_t index, struct go_function *ret);
/** The last function that starts at or before `address`, which may lie past its end. */
bool go_table_find(const struct go_table *table, struct elf_addr address, struct go_function *ret);

/** The entry, for what the table does not describe, such as C. */
uint64_t go_function_end(const struct go_table *table, const struct go_function *function);
/** How many bytes the function has pushed at `address`; negative if that is not known. */
int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
                      struct elf_addr address);
/** As debuginfo_frames. */
size_t go_table_frames(struct go_table *table, struct elf_addr address,
                       const struct source_frame **ret);
