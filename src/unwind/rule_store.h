/* Where rules live. Zero-initialise it. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "unwind/rule.h"

struct rule_store {
	struct arena arena;
	struct map by_address;
	VEC(const struct unwind_rule *) rules;
};

void rule_store_deinit(struct rule_store *store);

/** The result lives as long as the store. */
const struct unwind_rule *rule_store_keep(struct rule_store *store, const struct rule_draft *draft);

/** Notes a rule for an address, when a whole function is read at once. The first one stays. */
void rule_store_note(struct rule_store *store, uint64_t address, const struct unwind_rule *rule);
/** What was noted for the address, or NULL. */
const struct unwind_rule *rule_store_find(const struct rule_store *store, uint64_t address);
