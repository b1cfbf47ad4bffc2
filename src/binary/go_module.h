/* Where a Go binary keeps its table of functions, from the runtime's moduledata. */
#pragma once

#include "binary/binary.h"

enum { GO_MAGIC_1_18 = 0xfffffff0, GO_MAGIC_1_20 = 0xfffffff1 };

struct go_module {
	uint64_t header;        /* of the table */
	uint64_t text;          /* entries count from here */
	uint64_t function_data; /* the offsets of trees of inlined calls count from here */
};

bool go_module_find(const struct binary *binary, struct go_module *ret);
