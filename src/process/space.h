/* The executable mappings of one process, now. Zero-initialise it. */
#pragma once

#include "base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* a runtime address less this is an address in the object */
	struct object *object;
	/** For memory without a file: the binary that was mapped here before, whose bias it keeps.
	 */
	struct object *replaced;
	uint32_t origin; /* see raw_mapping_origin */
};

typedef VEC(struct mapping) address_space; /* sorted and disjoint */

/** Puts `mapping` in the place of whatever it overlaps. */
void space_map(address_space *space, struct mapping mapping);
void space_copy(address_space *space, const address_space *from);
/** NULL if nothing is there. Valid until the space changes. */
struct mapping *space_find(const address_space *space, uint64_t address);
