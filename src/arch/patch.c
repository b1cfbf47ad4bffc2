#include "arch/patch.h"

#include "arch/x86_64/patch/patcher.h"
#include "base/sorted.h"

const struct patcher *host_patcher(void)
{
#if defined(__x86_64__)
	return &x86_64_patcher;
#else
	return NULL;
#endif
}

void patch_input_deinit(struct patch_input *input)
{
	vec_deinit(&input->regions);
	vec_deinit(&input->functions);
	vec_deinit(&input->extents);
	vec_deinit(&input->pointers);
}

void patch_plan_deinit(struct patch_plan *plan)
{
	vec_deinit(&plan->probes);
	vec_deinit(&plan->edits);
	vec_deinit(&plan->puns);
	vec_deinit(&plan->stubs);
	vec_deinit(&plan->spots);
	vec_deinit(&plan->outward);
	vec_deinit(&plan->counts);
}

struct bytes patch_bytes_at(const struct patch_input *input, uint64_t address)
{
	vec_each (region, &input->regions) {
		uint64_t offset = address - region->address;
		if (offset < region->bytes.size)
			return (struct bytes){region->bytes.at + offset,
			                      region->bytes.size - offset};
	}
	return (struct bytes){0};
}

uint32_t patch_function_at(const struct patch_input *input, uint64_t address)
{
	const struct patch_function *function = vec_floor(&input->functions, entry, address);
	return function && function->entry == address ? function - input->functions.at : NO_ID;
}

const struct spot *patch_label(const struct patch_plan *plan, const struct spot *from,
                               uint64_t address)
{
	for (const struct spot *spot = from; spot <= vec_last(&plan->spots); spot++) {
		if (spot != from && spot->flags & SPOT_FIRST)
			break;
		if (spot->flags & SPOT_LABEL && plan->base + spot->original == address)
			return spot;
	}
	return NULL;
}
