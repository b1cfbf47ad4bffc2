/* What a JIT compiler said that it put where, and when. Zero-initialise it. */
#pragma once

#include "base/interner.h"

/** Texts are ids in the table's `texts`. */
struct jit_line {
	uint64_t offset; /* from the start of its code; it holds up to the next line's */
	uint32_t file, line;
};

struct jit_code {
	uint64_t time; /* 0 if the file has no times */
	uint64_t start, end;
	uint32_t name;
	uint32_t first_line, line_count;
};

struct jit_table {
	VEC(struct jit_code) codes;
	VEC(struct jit_line) lines;
	struct interner texts;

	/* A segment tree whose leaves are the stretches between the codes' bounds. */
	VEC(struct jit_key) bounds, members;
};

/** Every piece of code that was ever at an address. */
struct jit_tenants {
	const struct jit_code *latest; /* or NULL */
	const struct jit_code *rival;  /* one of another name, or NULL */
	bool more_rivals;
	bool several; /* of whatever names */
};

/** Call it once, between adding the codes and looking them up. */
void jit_table_index(struct jit_table *table);
struct jit_tenants jit_table_tenants(const struct jit_table *table, uint64_t address);
/** The code that had last been put at `address` by `time`, or NULL. */
const struct jit_code *jit_table_at(const struct jit_table *table, uint64_t address, uint64_t time);
/** NULL if it is not known. */
const struct jit_line *jit_table_line(const struct jit_table *table, const struct jit_code *code,
                                      uint64_t address);
void jit_table_deinit(struct jit_table *table);
