#include "process/space.h"

#include "base/sorted.h"

void space_map(address_space *space, struct mapping mapping)
{
	if (mapping.end <= mapping.start)
		return;
	size_t first = vec_count_up_to(space, end, mapping.start);
	size_t after = vec_count_up_to(space, start, mapping.end - 1);

	struct mapping pieces[3];
	size_t count = 0;
	if (first < after && space->at[first].start < mapping.start) {
		pieces[count] = space->at[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < after && space->at[after - 1].end > mapping.end) {
		pieces[count] = space->at[after - 1];
		pieces[count++].start = mapping.end;
	}

	vec_reserve(space, count);
	memmove(space->at + first + count, space->at + after,
	        (space->count - after) * sizeof(mapping));
	memcpy(space->at + first, pieces, count * sizeof(mapping));
	space->count = space->count - (after - first) + count;
}

void space_copy(address_space *space, const address_space *from)
{
	space->count = 0;
	vec_each (mapping, from)
		vec_push(space, *mapping);
}

struct mapping *space_find(const address_space *space, uint64_t address)
{
	return vec_covering(space, address);
}
