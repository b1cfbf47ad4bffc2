#include "base/buffer.h"
#include "base/cursor.h"
#include "base/interner.h"
#include "base/map.h"
#include "base/sorted.h"
#include "unit.h"

enum { MANY = 5000 };

TEST(vec_grows_with_its_fill_and_keeps_its_items)
{
	AUTO(vec_deinit) id_vec ids = {0};
	vec_push(&ids, 7);
	for (int i = 0; i < MANY; i++)
		vec_push(&ids, ids.at[0]);
	vec_grow(&ids, MANY + 3, 0xff);
	vec_grow(&ids, 1, 0);
	assert_int_equal(ids.count, MANY + 3);
	assert_int_equal(ids.at[MANY], 7);
	assert_int_equal(ids.at[MANY + 1], NO_ID);
}

TEST(arena_gives_zeroed_aligned_memory_that_stays)
{
	AUTO(arena_deinit) struct arena arena = {0};
	const char *first = arena_printf(&arena, "%s-%d", "first", 1);
	for (size_t size = 1; size < 1 << 21; size = 2 * size + 1) {
		uint8_t *bytes = arena_alloc(&arena, size);
		assert_int_equal((uintptr_t)bytes % 8, 0);
		assert_int_equal(bytes[0] | bytes[size - 1], 0);
		memset(bytes, 0xff, size);
	}
	assert_string_equal(first, "first-1");
}

TEST(index_finds_every_id_of_a_hash)
{
	AUTO(index_deinit) struct index index = {0};
	for (uint32_t id = 0; id < 300; id++)
		index_add(&index, id % 3 ? UINT32_MAX : 0, id);
	uint32_t found = 0;
	index_each (id, &index, 0) {
		assert_int_equal(id % 3, 0);
		found++;
	}
	assert_int_equal(found, 100);
}

TEST(map_keeps_keys_apart_and_in_order)
{
	AUTO(map_deinit) struct map map = {0};
	assert_int_equal(map_get(&map, 0), NO_ID);
	for (uint32_t i = 0; i < MANY; i++) {
		uint32_t *slot = map_slot(&map, pair_key(i / 70, i % 70));
		assert_int_equal(*slot, NO_ID);
		*slot = i;
	}
	for (uint32_t i = 0; i < MANY; i++) {
		assert_int_equal(map_get(&map, pair_key(i / 70, i % 70)), i);
		assert_int_equal(map.entries.at[i].value, i);
	}
	assert_int_equal(map_get(&map, UINT64_MAX), NO_ID);
}

TEST(interner_gives_each_text_one_id)
{
	AUTO(interner_deinit) struct interner texts = {0};
	for (int i = 0; i < 2 * MANY; i++)
		assert_int_equal(intern_printf(&texts, "%d", i % MANY), i % MANY);
	assert_int_equal(intern_bytes(&texts, "123", 2), 12);
	assert_int_equal(intern_bytes(&texts, "4\0x", 3), 4);
	assert_int_equal(interner_find(&texts, ""), NO_ID);
	assert_int_equal(intern(&texts, NULL), NO_ID);
	assert_string_equal(interned(&texts, 321), "321");
}

struct range {
	uint64_t start, end;
};

TEST(sorting_is_stable_at_every_size)
{
	uint64_t seed = 1;
	for (size_t count = 0; count < 4 * (size_t)MANY; count = 2 * count + 1) {
		AUTO(vec_deinit) VEC(struct range) items = {0};
		AUTO(vec_deinit) u64_vec keys = {0};
		for (size_t i = 0; i < count; i++) {
			vec_push(&keys, random_bits(&seed) & UINT64_C(0x8100000300000181));
			vec_push(&items, {keys.at[i], i});
		}
		vec_sort_by(&items, start);
		vec_each (item, &items) {
			assert_int_equal(item->start, keys.at[item->end]);
			assert_true(item == items.at || item[-1].start < item->start ||
			            (item[-1].start == item->start && item[-1].end < item->end));
		}
	}
}

TEST(ranges_hold_their_start_and_not_their_end)
{
	AUTO(vec_deinit) VEC(struct range) ranges = {0};
	assert_null(vec_covering(&ranges, 0));
	for (uint64_t start = 10; start < 80; start += 10)
		vec_push(&ranges, {start, start + 4});
	for (uint64_t key = 0; key < 100; key++) {
		bool inside = key >= 10 && key < 80 && key % 10 < 4;
		assert_ptr_equal(vec_covering(&ranges, key),
		                 inside ? &ranges.at[key / 10 - 1] : NULL);
	}
}

TEST(numbers_have_their_usual_bytes)
{
	AUTO(vec_deinit) struct buffer out = {0};
	buffer_add_uint(&out, 0x010203, 3, true);
	buffer_add_uint(&out, 0x0405, 2, false);
	buffer_add_uleb(&out, 624485);
	buffer_add(&out, "\xc0\xbb\x78", 3);
	assert_memory_equal(out.at, "\x01\x02\x03\x05\x04\xe5\x8e\x26", 8);
	buffer_add_uleb(&out, UINT64_MAX);
	struct cursor in = cursor_over(buffer_bytes(&out), true);
	assert_int_equal(cursor_uint(&in, 3), 0x010203);
	in.big_endian = false;
	assert_int_equal(cursor_u16(&in), 0x0405);
	assert_int_equal(cursor_uleb(&in), 624485);
	assert_int_equal(cursor_sleb(&in), -123456);
	assert_int_equal(cursor_uleb(&in), UINT64_MAX);
	assert_false(in.failed || cursor_left(&in));
}

TEST(a_cursor_past_its_end_stays_failed)
{
	const struct cursor fresh =
	        cursor_over((struct bytes){(const uint8_t *)"\x81\x82\x83", 3}, false);
	struct cursor in[] = {fresh, fresh, fresh, fresh};
	assert_int_equal(cursor_u32(&in[0]), 0);
	assert_int_equal(cursor_uleb(&in[1]), 0);
	assert_string_equal(cursor_string(&in[2]), "");
	assert_true(cursor_part(&in[3], UINT64_MAX).failed);
	for (size_t i = 0; i < COUNT_OF(in); i++) {
		cursor_seek(&in[i], 0);
		assert_int_equal(cursor_u8(&in[i]), 0);
		assert_true(in[i].failed);
	}
}

TEST(printing_to_a_buffer_has_no_limit)
{
	AUTO(vec_deinit) struct buffer out = {0};
	assert_string_equal(buffer_string(&out), "");
	for (int width = 1; width <= 300; width++) {
		buffer_printf(&out, "%*d", width, 7);
		assert_int_equal(strlen(buffer_string(&out)), width * (width + 1) / 2);
		assert_int_equal(*vec_last(&out), '7');
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(vec_grows_with_its_fill_and_keeps_its_items),
	        cmocka_unit_test(arena_gives_zeroed_aligned_memory_that_stays),
	        cmocka_unit_test(index_finds_every_id_of_a_hash),
	        cmocka_unit_test(map_keeps_keys_apart_and_in_order),
	        cmocka_unit_test(interner_gives_each_text_one_id),
	        cmocka_unit_test(sorting_is_stable_at_every_size),
	        cmocka_unit_test(ranges_hold_their_start_and_not_their_end),
	        cmocka_unit_test(numbers_have_their_usual_bytes),
	        cmocka_unit_test(a_cursor_past_its_end_stays_failed),
	        cmocka_unit_test(printing_to_a_buffer_has_no_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
