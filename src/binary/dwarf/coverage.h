/* Which unit covers an address. Zero-initialise it; its memory is the reader's. */
#pragma once

#include "binary/dwarf/unit.h"

struct dw_coverage {
	struct dw_spans spans; /* each owner is a unit's offset */
	enum { COVERAGE_UNREAD, COVERAGE_LISTED, COVERAGE_COMPLETE } state;
};

/** NULL if no readable unit covers it. */
struct dw_unit *dw_coverage_find(struct dw_coverage *coverage, struct dw_reader *reader,
                                 uint64_t address);
/** The spans of all units. */
struct dw_spans dw_coverage_all(struct dw_coverage *coverage, struct dw_reader *reader);
