/*
 * A map while it is built. Each kind of evidence makes one pass, strongest first. Its claims take
 * effect when the pass ends, on the bytes that no earlier pass has claimed. What needs
 * instructions decoded, which is slow, waits until it is asked about: gaps and loose parts.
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

struct extent {
	struct range range;
	struct extent *next;
	bool joined; /* it is a loose part's */
};

/** Every function of a map is one of these. */
struct surveyed {
	struct function function;
	struct extent extents;  /* in no order; the first is empty until it owns something */
	struct surveyed *whole; /* what it has been found to be a part of */

	/* For finding loose parts: those that no symbol gives to their function. */
	struct surveyed *described_after; /* whose FDE comes before its own */
	struct surveyed *seeming_whole, *leader;
	struct tie *ties;
	bool may_be_part;
	bool is_no_entry; /* nothing can call it: it starts with a frame on the stack, say */
	bool ties_known, parts_known;
};

static inline struct surveyed *surveyed(const struct function *function)
{
	return (struct surveyed *)function;
}

struct codemap {
	struct codemap_sources sources;
	const struct instruction_set *instructions; /* NULL if they cannot be decoded */
	symbol_vec markers;  /* Arm's $d, $x and the like, sorted by address */
	symbol_vec symbols;  /* those in code, of all tables, sorted by address */
	claim_vec partition; /* sorted and disjoint */
	claim_vec pending;   /* of the current pass */
	bool has_haskell;
	bool lacks_symbols; /* so that parts may be loose */
	bool all_ties_known;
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
/** Gives the bytes of `part` to `whole`. Claims go on naming the part: see survey_whole. */
void survey_join(struct codemap *map, struct function *part, struct function *whole);

/* Once the passes are over. The first two give functions as surveyed, parts among them. */
struct function *survey_find(struct codemap *map, uint64_t address);
/** In order of entry. */
void survey_list_functions(struct codemap *map, function_vec *functions);
/** The function itself, or the one that it is a part of; with all its parts joined. */
struct function *survey_whole(struct codemap *map, struct function *function);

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

/** For an address that no pass has claimed. */
struct function *gaps_owner(struct codemap *map, uint64_t address);
/** Recovers every gap, and appends the claims. */
void gaps_list_claims(struct codemap *map, claim_vec *claims);
void gaps_destroy(struct gaps *gaps);
