/* What a program's instructions tell about its calls, on architectures that can be decoded. */
#pragma once

#include "formats/gmon/image.h"

struct exit_list {
	const struct image_exit *at; /* in order of address; valid until the next look-up */
	size_t count;
};

struct exit_list calls_exits(struct image *program, uint32_t function);

/** False if the code shows that no call returns to the address. */
bool calls_may_return_to(const struct image *program, uint64_t address);

struct call_origin {
	uint32_t caller; /* or NO_ID */
	uint64_t site;   /* within the instruction, or UNKNOWN */
	bool by_jump;    /* a tail call: the return address lies in an earlier caller */
};

/**
 * Where a call came from, if it was to return to an address in `returns`. `callee` is NO_ID if it
 * lies in another binary.
 */
struct call_origin calls_origin(struct image *program, struct range returns, uint32_t callee);
/** An arc with the origin's caller and site, whose rows it adds to the profile. */
struct profile_arc calls_arc(struct image *program, struct profile *profile,
                             struct call_origin origin);
