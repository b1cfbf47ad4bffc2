/* A binary of a profile, opened again to read its code. */
#pragma once

#include "analysis/listing.h"
#include "arch/disassembler.h"
#include "base/map.h"
#include "codemap/resolver.h"

struct program {
	/** Why there are no instructions. There may still be a resolver. */
	struct error *problem;
	struct binary *binary;
	struct resolver *resolver;
	struct disassembler *disassembler;
	VEC(struct relocation) relocations; /* by place */
};

/** Opens it only if it is provably the one that ran. */
struct program *program_create(const struct profile *profile, uint32_t binary,
                               const struct listing_options *options);
void program_destroy(struct program *program);

/** The name of the function that an instruction calls or refers to, or NULL. */
const char *program_name_target(struct program *program, struct code_run code,
                                const struct instruction *instruction, struct arena *arena);
