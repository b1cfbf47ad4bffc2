#include "arch/x86_64/patch/patcher.h"

#include "arch/x86_64/patch/planner.h"

/* So that the padding after the last function is of use. */
enum { LAST_PADDING = 16 };

static void plan_patches(struct patch_input *input, uint32_t first_tag, struct patch_plan *ret)
{
	*ret = (struct patch_plan){0};
	if (!input->extents.count)
		return;
	struct planner planner = {input, input->extents.at[0].start,
	                          vec_last(&input->extents)->end + LAST_PADDING};
	planner.marks = NEW_ARRAY(uint8_t, planner.high - planner.low + 1);
	survey_code(&planner);
	ret->base = planner.low;
	ret->takes_table_register = planner.uses_gs;
	if (!planner.uses_gs) {
		lay_out(&planner);
		write_stubs(&planner, first_tag, ret);
	}
	free(planner.marks);
	vec_deinit(&planner.jumps);
	vec_deinit(&planner.windows);
}

static void place_stubs(const struct patch_plan *plan, uint64_t address, bool counting,
                        struct buffer *out)
{
	buffer_add(out, plan->stubs.at, plan->stubs.count);
	uint8_t *stubs = out->at + out->count - plan->stubs.count;
	vec_each (operand, &plan->outward) {
		uint32_t distance;
		memcpy(&distance, stubs + *operand, sizeof(distance));
		distance -= address;
		memcpy(stubs + *operand, &distance, sizeof(distance));
	}
	for (size_t i = 0; !counting && i < plan->counts.count; i += 2) {
		uint32_t start = plan->counts.at[i], end = plan->counts.at[i + 1];
		stubs[start] = OPCODE_SHORT_JUMP;
		stubs[start + 1] = end - (start + SHORT_JUMP_SIZE);
	}
}

static size_t place_edit(const struct patch_edit *edit, uint64_t address, uint8_t *out)
{
	size_t size = (edit->opcode != 0) + edit->width;
	uint64_t target = edit->width == 1 ? edit->target : address + edit->target;
	uint32_t distance = target - (edit->address + size);
	out[0] = edit->opcode;
	memcpy(out + size - edit->width, &distance, edit->width);
	return size;
}

static uint64_t call_target(struct bytes code, uint64_t end)
{
	int32_t distance;
	if (code.size < JUMP_SIZE || code.at[code.size - JUMP_SIZE] != OPCODE_CALL)
		return 0;
	memcpy(&distance, code.at + code.size - sizeof(distance), sizeof(distance));
	return end + distance;
}

const struct patcher x86_64_patcher = {
        .reach = INT32_MAX,
        .tracee = &x86_64_tracee,
        .plan = plan_patches,
        .place_stubs = place_stubs,
        .place_edit = place_edit,
        .call_target = call_target,
};
