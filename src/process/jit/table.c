#include "process/jit/table.h"

#include "base/map.h"
#include "base/sorted.h"

/* An address in `bounds`; in `members`, a pair_key of a node and a code that covers all of it. */
struct jit_key {
	uint64_t key;
};

/* 0, which is no node, if the address is below all code. */
static size_t leaf_of(const struct jit_table *table, uint64_t address)
{
	size_t rank = vec_count_up_to(&table->bounds, key, address);
	return rank ? table->bounds.count + rank - 1 : 0;
}

void jit_table_index(struct jit_table *table)
{
	vec_sort_by(&table->codes, time);
	vec_each (code, &table->codes) {
		vec_push(&table->bounds, {code->start});
		vec_push(&table->bounds, {code->end});
	}
	vec_sort_by(&table->bounds, key);
	size_t kept = 0;
	vec_each (bound, &table->bounds)
		if (!kept || bound->key != table->bounds.at[kept - 1].key)
			table->bounds.at[kept++] = *bound;
	table->bounds.count = kept;

	for (uint32_t id = 0; id < table->codes.count; id++) {
		size_t low = leaf_of(table, table->codes.at[id].start);
		size_t high = leaf_of(table, table->codes.at[id].end);
		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				vec_push(&table->members, {pair_key(low++, id)});
			if (high % 2)
				vec_push(&table->members, {pair_key(--high, id)});
		}
	}
	vec_sort_by(&table->members, key);
}

/* The latest of a node's codes with an id below `limit`, or NULL. */
static const struct jit_code *member_below(const struct jit_table *table, size_t node, size_t limit)
{
	const struct jit_key *found = vec_floor(&table->members, key, pair_key(node, limit) - 1);
	return found && found->key >> 32 == node ? &table->codes.at[(uint32_t)found->key] : NULL;
}

static const struct jit_code *latest_below(const struct jit_table *table, size_t leaf, size_t limit)
{
	const struct jit_code *latest = NULL;
	for (size_t node = leaf; node; node /= 2) {
		const struct jit_code *code = member_below(table, node, limit);
		if (code && (!latest || code > latest))
			latest = code;
	}
	return latest;
}

const struct jit_code *jit_table_at(const struct jit_table *table, uint64_t address, uint64_t time)
{
	return latest_below(table, leaf_of(table, address),
	                    vec_count_up_to(&table->codes, time, time));
}

struct jit_tenants jit_table_tenants(const struct jit_table *table, uint64_t address)
{
	size_t leaf = leaf_of(table, address);
	struct jit_tenants tenants = {latest_below(table, leaf, table->codes.count)};
	for (size_t node = leaf; node && tenants.latest; node /= 2) {
		size_t i = vec_count_up_to(&table->members, key, pair_key(node, NO_ID));
		while (i-- > 0 && table->members.at[i].key >> 32 == node && !tenants.more_rivals) {
			const struct jit_code *code =
			        &table->codes.at[(uint32_t)table->members.at[i].key];
			tenants.several |= code != tenants.latest;
			if (code->name == tenants.latest->name)
				continue;
			if (!tenants.rival)
				tenants.rival = code;
			tenants.more_rivals = code->name != tenants.rival->name;
		}
	}
	return tenants;
}

const struct jit_line *jit_table_line(const struct jit_table *table, const struct jit_code *code,
                                      uint64_t address)
{
	if (!code->line_count)
		return NULL;
	struct {
		const struct jit_line *at;
		size_t count;
	} lines = {table->lines.at + code->first_line, code->line_count};
	return vec_floor(&lines, offset, address - code->start);
}

void jit_table_deinit(struct jit_table *table)
{
	vec_deinit(&table->codes);
	vec_deinit(&table->lines);
	vec_deinit(&table->bounds);
	vec_deinit(&table->members);
	interner_deinit(&table->texts);
}
