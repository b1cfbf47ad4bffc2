#include "base/map.h"

static struct map_entry *find(const struct map *map, uint64_t key, uint32_t hash)
{
	index_each (id, &map->index, hash)
		if (map->entries.at[id].key == key)
			return &map->entries.at[id];
	return NULL;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
	const struct map_entry *entry = find(map, key, hash_pair(key, 0));
	return entry ? entry->value : NO_ID;
}

uint32_t *map_slot(struct map *map, uint64_t key)
{
	uint32_t hash = hash_pair(key, 0);
	struct map_entry *entry = find(map, key, hash);
	if (entry)
		return &entry->value;
	index_add(&map->index, hash, map->entries.count);
	vec_push(&map->entries, {key, NO_ID});
	return &vec_last(&map->entries)->value;
}

void map_deinit(struct map *map)
{
	vec_deinit(&map->entries);
	index_deinit(&map->index);
}
