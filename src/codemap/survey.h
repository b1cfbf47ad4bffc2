/*
 * A map while it is built. Each kind of evidence makes one pass, strongest first. Its claims take
 * effect when the pass ends, on the bytes that no earlier pass has claimed. What needs
 * instructions decoded, which is slow, waits until it is asked about: suspects and gaps.
 */
#pragma once

#include "arch/instruction.h"
#include "base/map.h"
#include "binary/symbols.h"
#include "codemap/codemap.h"

struct claim {
	uint64_t start, end;
	struct function *function; /* NULL for data */
};
typedef VEC(struct claim) claim_vec;

/** Functions with no name that may be the cold parts of others. */
struct suspects {
	VEC(struct suspect) all;
	struct map by_part, by_whole; /* by entry */
};

struct codemap {
	struct codemap_sources sources;
	const struct instruction_set *instructions; /* NULL if they cannot be decoded */
	symbol_vec markers;  /* Arm's $d, $x and the like, sorted by address */
	symbol_vec symbols;  /* those in code, of all tables, sorted by address */
	claim_vec partition; /* sorted and disjoint */
	claim_vec pending;   /* of the current pass */
	bool has_haskell;
	struct suspects suspects;
	struct gaps *gaps; /* NULL until one is asked about */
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
/** The first unclaimed code at or after `address`. */
bool survey_next_gap(const struct codemap *map, uint64_t address, struct range *ret);
/** Puts the pending claims into effect, as the end of a pass does. */
void survey_settle(struct codemap *map);
/** Appends a claim that overlaps no other, and adds its bytes to its function. */
void survey_grant(struct codemap *map, claim_vec *claims, struct claim claim);
/** Gives what `part` has from earlier passes to `whole`. */
void survey_join(struct codemap *map, struct function *part, struct function *whole);
/** Appends each function once. */
void survey_list_functions(const claim_vec *claims, function_vec *functions);

struct symbol_run {
	struct symbol *at;
	size_t count;
};

void survey_gather_symbols(struct codemap *map);
/**
 * Whether it names code; if so, its address becomes that of the code. `descriptors` is the section
 * .opd, where a function's symbol names a descriptor that starts with the entry; or NULL.
 */
bool survey_place_symbol(const struct binary *binary, const struct section *descriptors,
                         struct symbol *symbol);
/** On Arm and RISC-V, $d starts data and $a, $t or $x code. A suffix may follow. */
bool survey_is_marker(const struct symbol *symbol);
/** Leaves those that lie in code, sorted by address. Markers go to `markers`, which may be NULL. */
void survey_keep_code_symbols(const struct binary *binary, symbol_vec *symbols,
                              symbol_vec *markers);
/** `symbols` are sorted by address. */
struct symbol_run symbols_at(const symbol_vec *symbols, uint64_t address);
struct symbol_run survey_symbols_at(const struct codemap *map, uint64_t address);
/** The name of the ifunc that the function at `resolver` resolves, or NULL. */
const char *survey_ifunc_name(const struct codemap *map, uint64_t resolver);
/** For the symbol of a part, such as `f.cold`, the length of its function's; otherwise 0. */
size_t survey_whole_name_length(const char *symbol);

void survey_go(struct codemap *map);
void survey_ghc(struct codemap *map);
void survey_stubs(struct codemap *map);
void survey_symbols(struct codemap *map);
void survey_named_parts(struct codemap *map);
void survey_subprograms(struct codemap *map);
void survey_unwind(struct codemap *map);
void survey_marked_data(struct codemap *map);

struct suspect {
	struct claim part, whole; /* the ranges of their FDEs */
	bool has_frame;           /* the part starts with a frame already on the stack */
	bool examined;
};

void suspects_add(struct codemap *map, struct suspect suspect);
/** Settles whether `function` is a part, and whether it has one. */
void suspects_examine(struct codemap *map, const struct function *function);
void suspects_examine_all(struct codemap *map);
void suspects_deinit(struct suspects *suspects);

/** For an address that no pass has claimed. */
struct function *gaps_owner(struct codemap *map, uint64_t address);
void gaps_list_functions(struct codemap *map, function_vec *functions);
void gaps_destroy(struct gaps *gaps);
