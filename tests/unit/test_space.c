/* Address spaces, against an array with an owner for each address. */
#include "process/space.h"

#include "unit.h"

enum { SPACES = 4, ADDRESSES = 200, STEPS = 5000 };

static void check(const struct address_space *space, const uint32_t *owners)
{
	uint64_t top = 0;
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct mapping *mapping = space_find(space, address);
		assert_int_equal(mapping ? mapping->origin : 0, owners[address]);
		if (mapping && (!address || owners[address - 1] != owners[address]))
			assert_int_equal(mapping->start, top = address);
	}
	assert_int_equal(space_top(space), top);
}

TEST(copies_change_apart)
{
	struct address_space spaces[SPACES] = {0};
	uint32_t owners[SPACES][ADDRESSES] = {0};
	uint64_t seed = 1;
	for (uint32_t step = 1; step <= STEPS; step++) {
		uint32_t own = random_below(&seed, SPACES), other = random_below(&seed, SPACES);
		uint32_t start = random_below(&seed, ADDRESSES), size = random_below(&seed, 20);
		uint32_t end = MIN(start + size, ADDRESSES);
		if (step % 500 == 0) {
			space_deinit(&spaces[own]);
			memset(owners[own], 0, sizeof(owners[own]));
		} else if (step % 10 == 0) {
			space_copy(&spaces[own], &spaces[other]);
			memmove(owners[own], owners[other], sizeof(owners[own]));
		} else {
			space_map(&spaces[own], (struct mapping){start, end, .origin = step});
			for (uint32_t address = start; address < end; address++)
				owners[own][address] = step;
		}
		for (size_t i = 0; i < SPACES; i++)
			check(&spaces[i], owners[i]);
	}
	for (size_t i = 0; i < SPACES; i++)
		space_deinit(&spaces[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(copies_change_apart)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
