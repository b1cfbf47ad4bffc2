#include <setjmp.h>
#include <stdarg.h>

#include "base/arc_table.h"
#include "base/mem.h"

#include <cmocka.h>

static struct arc_key key_number(uint32_t number)
{
	return (struct arc_key){0x401000 + number / 100 * 5, number % 10 * 16,
	                        1 + number / 10 % 10};
}

static void keeps_each_key_apart(void **state)
{
	(void)state;
	enum { KEYS = 3 * ARC_BUCKETS };
	AUTO(free) struct arc_table *table = NEW(struct arc_table);
	for (int round = 0; round < 2; round++)
		for (uint32_t i = 0; i < KEYS; i++)
			arc_table_find(table, key_number(i))->count += i;
	assert_int_equal(arc_table_size(table), KEYS);
	for (uint32_t i = 0; i < KEYS; i++) {
		assert_true(arc_matches(&table->arcs[i], key_number(i)));
		assert_int_equal(table->arcs[i].count, 2 * i);
	}
}

static void counts_what_does_not_fit_and_clears_to_zeros(void **state)
{
	(void)state;
	AUTO(free) struct arc_table *table = NEW(struct arc_table);
	AUTO(free) struct arc_table *empty = NEW(struct arc_table);
	for (uint32_t i = 0; i < ARC_CAPACITY + 7; i++)
		arc_table_find(table, key_number(i))->count++;
	assert_int_equal(table->overflow.count, 7);
	assert_int_equal(arc_table_find(table, key_number(0))->count, 1);
	arc_table_clear(table);
	assert_memory_equal(table, empty, sizeof(*table));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(keeps_each_key_apart),
	        cmocka_unit_test(counts_what_does_not_fit_and_clears_to_zeros),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
