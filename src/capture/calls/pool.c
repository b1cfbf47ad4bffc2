#include "capture/calls/pool.h"

#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(struct arc_table) + (1 << 19) < TABLE_STRIDE, "with room for racing threads");

struct pool *pool_create(int fd)
{
	struct pool *pool = NEW(struct pool);
	pool->fd = fd;
	return pool_share(pool);
}

struct pool *pool_share(struct pool *pool)
{
	pool->users++;
	return pool;
}

void pool_leave(struct pool *pool)
{
	if (--pool->users)
		return;
	vec_each (table, &pool->tables) {
		munmap(table->arcs, TABLE_STRIDE);
		vec_deinit(&table->taken);
	}
	vec_deinit(&pool->tables);
	vec_deinit(&pool->unused);
	close(pool->fd);
	free(pool);
}

struct error *pool_take(struct pool *pool, uint32_t *ret)
{
	if (pool->unused.count) {
		*ret = pool->unused.at[--pool->unused.count];
		struct pool_table *table = &pool->tables.at[*ret];
		arc_table_clear(table->arcs);
		table->taken.count = 0;
		return NULL;
	}
	off_t offset = (off_t)pool->tables.count * TABLE_STRIDE;
	void *arcs = ftruncate(pool->fd, offset + TABLE_STRIDE) < 0
	                     ? MAP_FAILED
	                     : mmap(NULL, TABLE_STRIDE, PROT_READ | PROT_WRITE, MAP_SHARED,
	                            pool->fd, offset);
	if (arcs == MAP_FAILED)
		return error_hint(error_errno("cannot make a table for a thread"),
		                  "ulimit -f or -v may be in the way");
	*ret = pool->tables.count;
	vec_push(&pool->tables, {arcs});
	return NULL;
}

void pool_give_back(struct pool *pool, uint32_t id)
{
	vec_push(&pool->unused, id);
}
