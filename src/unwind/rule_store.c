#include "unwind/rule_store.h"

void rule_store_deinit(struct rule_store *store)
{
	arena_deinit(&store->arena);
	map_deinit(&store->by_address);
	vec_deinit(&store->rules);
}

const struct unwind_rule *rule_store_keep(struct rule_store *store, const struct rule_draft *draft)
{
	size_t count = 0;
	for (size_t number = 0; number < REGISTER_LIMIT; number++)
		count += draft->registers[number].how != RECOVER_SAME;
	struct unwind_rule *rule = arena_alloc(&store->arena, sizeof(*rule));
	struct saved_register *saved = arena_alloc(&store->arena, count * sizeof(*saved));
	*rule = draft->rule;
	rule->saved = saved;
	rule->saved_count = count;
	for (size_t number = 0; number < REGISTER_LIMIT; number++) {
		if (draft->registers[number].how != RECOVER_SAME) {
			*saved = draft->registers[number];
			saved++->number = number;
		}
	}
	return rule;
}

void rule_store_note(struct rule_store *store, uint64_t address, const struct unwind_rule *rule)
{
	uint32_t *id = map_slot(&store->by_address, address);
	if (*id != NO_ID)
		return;
	if (!store->rules.count || *vec_last(&store->rules) != rule)
		vec_push(&store->rules, rule);
	*id = store->rules.count - 1;
}

const struct unwind_rule *rule_store_find(const struct rule_store *store, uint64_t address)
{
	uint32_t id = map_get(&store->by_address, address);
	return id == NO_ID ? NULL : store->rules.at[id];
}
