/* The executable mappings of one process, now. Zero-initialise it. */
#pragma once

#include "base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* a runtime address less this is an address in the object */
	struct object *object;
	/** For memory without a file: the binary that was here before, whose bias it keeps. */
	struct object *replaced;
	uint32_t origin; /* see raw_mapping_origin */
};

struct address_space {
	struct space_node *root;
};

/** Puts `mapping` in the place of whatever it overlaps. */
void space_map(struct address_space *space, struct mapping mapping);
/** Takes the same time however large `from` is. */
void space_copy(struct address_space *space, const struct address_space *from);
/** Leaves it empty. */
void space_deinit(struct address_space *space);
/** NULL if nothing is there. Valid until the space changes. */
const struct mapping *space_find(const struct address_space *space, uint64_t address);
/** The start of the highest mapping, or 0. */
uint64_t space_top(const struct address_space *space);

static inline bool space_is_empty(const struct address_space *space)
{
	return !space->root;
}
