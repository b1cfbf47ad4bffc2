#include "base/sorted.h"

enum { RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

struct keyed {
	uint64_t key;
	size_t index;
};

static void distribute(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
	size_t next[RADIX] = {0};
	for (size_t i = 0; i < count; i++)
		next[(from[i].key >> shift) % RADIX]++;
	for (size_t digit = 0, start = 0; digit < RADIX; digit++) {
		size_t members = next[digit];
		next[digit] = start;
		start += members;
	}
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].key >> shift) % RADIX]++] = from[i];
}

void sort_by_key(void *items, size_t count, size_t size, size_t key_offset)
{
	uint64_t varying = 0;
	bool in_order = true;
	for (size_t i = 1; i < count; i++) {
		uint64_t before = key_of(items, i - 1, size, key_offset);
		uint64_t key = key_of(items, i, size, key_offset);
		varying |= before ^ key;
		in_order &= before <= key;
	}
	if (in_order)
		return;

	AUTO(free) struct keyed *both = mem_resize(NULL, count, 2 * sizeof(*both));
	struct keyed *from = both, *to = both + count;
	for (size_t i = 0; i < count; i++)
		from[i] = (struct keyed){key_of(items, i, size, key_offset), i};
	for (unsigned shift = 0; shift < 64; shift += RADIX_BITS) {
		if ((varying >> shift) % RADIX == 0)
			continue;
		distribute(from, to, count, shift);
		struct keyed *spare = from;
		from = to;
		to = spare;
	}

	AUTO(free) char *unsorted = mem_resize(NULL, count, size);
	memcpy(unsorted, items, count * size);
	for (size_t i = 0; i < count; i++)
		memcpy((char *)items + i * size, unsorted + from[i].index * size, size);
}
