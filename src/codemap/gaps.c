/* The code that the passes leave. Its functions are recovered a gap at a time, when asked for. */
#include "base/sorted.h"
#include "codemap/flow/flow.h"

struct gaps {
	range_vec ranges; /* those that hold more than padding */
	reference_vec references;
	claim_vec *claims; /* for each range; `at` is NULL until it is recovered */
};

bool survey_next_gap(const struct codemap *map, uint64_t address, struct range *ret)
{
	const range_vec *code = &map->sources.binary->code;
	size_t next = vec_count_up_to(&map->partition, end, address);
	for (size_t i = vec_count_up_to(code, end, address); i < code->count; i++) {
		address = MAX(address, code->at[i].start);
		for (; next < map->partition.count && map->partition.at[next].start <= address;
		     next++)
			address = MAX(address, map->partition.at[next].end);
		uint64_t end =
		        next < map->partition.count ? map->partition.at[next].start : UINT64_MAX;
		*ret = (struct range){address, MIN(end, code->at[i].end)};
		if (ret->start < ret->end)
			return true;
	}
	return false;
}

static struct gaps *all_gaps(struct codemap *map)
{
	if (map->gaps)
		return map->gaps;
	struct gaps *gaps = map->gaps = NEW(struct gaps);
	for (struct range gap = {0}; map->instructions && survey_next_gap(map, gap.end, &gap);)
		if (!code_is_padding(map, gap))
			vec_push(&gaps->ranges,
			         {gap.start, gap.start + code_in(map, gap).bytes.size});
	gaps->claims = NEW_ARRAY(claim_vec, gaps->ranges.count);
	if (gaps->ranges.count)
		flow_find_references(map, &gaps->ranges, &gaps->references);
	return gaps;
}

static const claim_vec *recovered(struct codemap *map, const struct range *gap)
{
	claim_vec *claims = &map->gaps->claims[gap - map->gaps->ranges.at];
	if (claims->at)
		return claims;
	flow_recover(map, *gap, &map->gaps->references);
	vec_reserve(claims, map->pending.count);
	vec_each (claim, &map->pending)
		survey_grant(map, claims, *claim);
	map->pending.count = 0;
	return claims;
}

static bool is_in_padding(const struct codemap *map, uint64_t address)
{
	const struct range *code = vec_covering(&map->sources.binary->code, address);
	const struct claim *before = vec_floor(&map->partition, start, address);
	struct range gap;
	return !code || !survey_next_gap(map, MAX(code->start, before ? before->end : 0), &gap) ||
	       code_is_padding(map, gap);
}

struct function *gaps_owner(struct codemap *map, uint64_t address)
{
	if (!map->gaps && is_in_padding(map, address))
		return NULL;
	const range_vec *ranges = &all_gaps(map)->ranges;
	const struct range *gap = vec_covering(ranges, address);
	const claim_vec *claims = gap ? recovered(map, gap) : NULL;
	const struct claim *claim = claims ? vec_covering(claims, address) : NULL;
	return claim ? claim->function : NULL;
}

void gaps_list_claims(struct codemap *map, claim_vec *claims)
{
	const range_vec *ranges = &all_gaps(map)->ranges;
	vec_each (gap, ranges) {
		const claim_vec *own = recovered(map, gap);
		vec_each (claim, own)
			vec_push(claims, *claim);
	}
}

void gaps_destroy(struct gaps *gaps)
{
	for (size_t i = 0; i < gaps->ranges.count; i++)
		vec_deinit(&gaps->claims[i]);
	free(gaps->claims);
	vec_deinit(&gaps->ranges);
	vec_deinit(&gaps->references);
	free(gaps);
}
