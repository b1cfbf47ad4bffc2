/*
 * A map while it is built. Each kind of evidence makes one pass, strongest first. Its claims take
 * effect when the pass ends, on the bytes that no earlier pass has claimed.
 */
#pragma once

#include "arch/instruction.h"
#include "binary/symbols.h"
#include "codemap/codemap.h"

struct claim {
	uint64_t start, end;
	struct function *function; /* NULL for data */
};
typedef VEC(struct claim) claim_vec;

struct codemap {
	struct codemap_sources sources;
	const struct instruction_set *instructions; /* NULL if they cannot be decoded */
	symbol_vec markers;  /* Arm's $d, $x and the like, sorted by address */
	symbol_vec symbols;  /* those in code, of all tables, sorted by address */
	claim_vec partition; /* sorted and disjoint */
	claim_vec pending;   /* of the current pass */
	bool has_haskell;
	struct arena arena;
};

struct function *survey_add_function(struct codemap *map, uint64_t entry, enum evidence evidence);
/** Of claims in one pass that overlap, the one that starts first keeps the common bytes. */
void survey_claim(struct codemap *map, struct function *function, uint64_t start, uint64_t end);
/** Keeps later passes out of bytes that are not code. */
void survey_claim_data(struct codemap *map, uint64_t start, uint64_t end);
/** Gives the function the symbols at its entry, if there are any. */
void survey_name_from_symbols(struct codemap *map, struct function *function);
/** The owner of `address` after the earlier passes, or NULL. */
struct function *survey_owner(const struct codemap *map, uint64_t address);

struct symbol_run {
	struct symbol *at;
	size_t count;
};

void survey_gather_symbols(struct codemap *map);
/** Leaves those that lie in code, sorted by address. Markers go to `markers`, which may be NULL. */
void survey_keep_code_symbols(const struct binary *binary, symbol_vec *symbols,
                              symbol_vec *markers);
struct symbol_run survey_symbols_at(const struct codemap *map, uint64_t address);
/** The name of the ifunc that the function at `resolver` resolves, or NULL. */
const char *survey_ifunc_name(const struct codemap *map, uint64_t resolver);

void survey_go(struct codemap *map);
void survey_ghc(struct codemap *map);
void survey_stubs(struct codemap *map);
void survey_symbols(struct codemap *map);
void survey_unwind(struct codemap *map);
void survey_marked_data(struct codemap *map);
