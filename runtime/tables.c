/*
 * Each running thread has an arc table to itself. Its buckets are private memory. Its arcs lie in
 * pages of the file, which are added as they fill, so they outlive the process however it ends.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

struct holder {
	struct holder *next, *next_free;
	struct arc_table *table;
	uint32_t backed; /* how many of its arcs have their pages */
};

/* Nothing is ever added to this, so it needs no arcs. */
static uint64_t empty[offsetof(struct arc_table, arcs) / sizeof(uint64_t)];

_Thread_local struct arc_table *tpg_table = (struct arc_table *)empty;
static _Thread_local struct holder *held;
static struct holder *all, *free_list;

static size_t whole_pages(size_t size)
{
	return size + -size % getpagesize();
}

/** The table is placed such that its arcs start a page. */
static struct holder *create_holder(void)
{
	size_t head = whole_pages(sizeof(struct holder) + offsetof(struct arc_table, arcs));
	char *memory =
	        mmap(NULL, head + whole_pages(ARC_CAPACITY * sizeof(struct arc)),
	             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	struct holder *holder = (struct holder *)memory;
	holder->table = (struct arc_table *)(memory + head - offsetof(struct arc_table, arcs));
	holder->next = all;
	return all = holder;
}

static void hold(struct holder *holder)
{
	held = holder;
	tpg_table = holder ? holder->table : (struct arc_table *)empty;
}

struct arc *tpg_tables_find(struct arc_key key)
{
	if (!held && free_list) {
		hold(free_list);
		free_list = held->next_free;
	}
	if (!held || held->table->used >= ARC_CAPACITY)
		hold(create_holder());
	if (!held)
		return NULL;
	if (held->table->used == held->backed) {
		size_t room = ARC_CAPACITY - held->backed, wanted = held->backed + 1;
		size_t count = whole_pages((wanted < room ? wanted : room) * sizeof(struct arc)) /
		               sizeof(struct arc);
		tpg_store_back(held->table->arcs + held->backed, count);
		held->backed += count;
	}
	return arc_table_find(held->table, key);
}

void tpg_tables_release(void)
{
	if (!held)
		return;
	held->next_free = free_list;
	free_list = held;
	hold(NULL);
}

/* They stay mapped, as the fork may have come from a handler that interrupted a look-up. */
void tpg_tables_forget(void)
{
	all = free_list = NULL;
	hold(NULL);
}

void tpg_tables_visit(tpg_visitor *visit, void *context)
{
	for (struct holder *holder = all; holder; holder = holder->next)
		for (uint32_t i = 0; i < arc_table_size(holder->table); i++)
			visit(&holder->table->arcs[i], context);
}
