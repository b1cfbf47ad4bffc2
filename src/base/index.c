#include "base/index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/mem.h"

static void place(struct index *index, struct index_slot slot)
{
	uint32_t position = slot.hash;
	while (index->slots[position & index->mask].id != NO_ID)
		position++;
	index->slots[position & index->mask] = slot;
}

static void grow(struct index *index)
{
	AUTO(free) struct index_slot *old = index->slots;
	size_t old_size = old ? (size_t)index->mask + 1 : 0, size = MAX(old_size * 2, 16);
	if (size > UINT32_MAX)
		mem_exhausted();
	index->slots = mem_resize(NULL, size, sizeof(*index->slots));
	memset(index->slots, 0xff, size * sizeof(*index->slots));
	index->mask = size - 1;
	for (size_t i = 0; i < old_size; i++)
		if (old[i].id != NO_ID)
			place(index, old[i]);
}

void index_add(struct index *index, uint32_t hash, uint32_t id)
{
	if (!index->slots || index->count >= index->mask - index->mask / 4)
		grow(index);
	place(index, (struct index_slot){hash, id});
	index->count++;
}

void index_deinit(struct index *index)
{
	free(index->slots);
	*index = (struct index){0};
}

uint32_t hash_bytes(const void *bytes, size_t size)
{
	return size ? XXH3_64bits(bytes, size) : 0;
}
