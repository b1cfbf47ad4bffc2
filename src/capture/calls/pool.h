/*
 * Tables of arcs, in a memory file that the recorder shares with a process and its forks. So the
 * counts outlive the program, however it ends.
 */
#pragma once

#include "base/arc_table.h"
#include "base/error.h"
#include "base/vec.h"

/** Table i is at i times this in the file. */
enum { TABLE_STRIDE = 32 << 20 };

struct pool_table {
	struct arc_table *arcs;
	u64_vec taken; /* how much of each arc's count has been tallied */
};

struct pool {
	int fd;
	VEC(struct pool_table) tables;
	id_vec unused;
	uint32_t users;
};

/** Takes `fd`. */
struct pool *pool_create(int fd);
struct pool *pool_share(struct pool *pool);
void pool_leave(struct pool *pool);

/** Gives an empty table. */
MUST_USE struct error *pool_take(struct pool *pool, uint32_t *ret);
void pool_give_back(struct pool *pool, uint32_t id);
