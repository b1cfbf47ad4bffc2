/* Turns what a resolver knows into rows of a profile. */
#pragma once

#include "codemap/resolver.h"
#include "profile/profile.h"

/** One function of an inline chain, with the line in it. Its texts live as long as the resolver. */
struct described_frame {
	const struct function *function; /* NULL if it is inlined */
	struct function_names names;
	struct source_frame source;
};
typedef VEC(struct described_frame) described_vec;

/** Appends the frames at `address`, outermost first; none where no function is. Needs no profile.
 */
void describe_address(struct resolver *resolver, struct elf_addr address, described_vec *frames);

uint32_t describe_add_binary(struct profile *profile, const struct binary *binary);
/** Whether `binary` is provably the one that the profile's row stands for. */
bool describe_is_binary(const struct profile *profile, uint32_t row, const struct binary *binary);
uint32_t describe_add_function(struct profile *profile, uint32_t binary,
                               const struct described_frame *frame);
/** Gives the id of the innermost frame, or NO_ID if there are none. */
uint32_t describe_add_frames(struct profile *profile, uint32_t binary,
                             const struct described_frame *frames, size_t count);
