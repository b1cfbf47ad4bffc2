/* A symbol table in which every function has a typed symbol of its true size. */
#pragma once

#include "binary/rewrite.h"
#include "codemap/resolver.h"

struct mended_table {
	symbol_vec symbols; /* as binary_write_with_symbols takes them */
	size_t added, corrected, removed;
	struct arena arena;
};

/** The result must not outlive the resolver. */
void mended_table_init(struct mended_table *table, struct resolver *resolver);
void mended_table_deinit(struct mended_table *table);
DEFINE_DEINIT(mended_table_deinit, struct mended_table)
