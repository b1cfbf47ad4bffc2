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
	AUTO(vec_deinit) shape_trie shapes = {0};
	planner.shapes = &shapes;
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

/* Prefixes that do nothing shift the operand, and the bytes of it that lie in the pun are free. */
static bool make_pun(const struct patch_pun *pun, unsigned attempt, uint8_t *code, uint64_t *target)
{
	enum { PREFIX_DS = 0x3e, FILLINGS = 16, LOWEST_FILLING = 0x20, FILLING_STEP = 6 };
	size_t prefixes = attempt % pun->size;
	if (attempt / pun->size >= (pun->size > 1 ? FILLINGS : 1))
		return false;
	/* The pun before this one may take these for its operand's top byte: keep that positive. */
	memset(code, LOWEST_FILLING + attempt / pun->size * FILLING_STEP, pun->size);
	memset(code, PREFIX_DS, prefixes);
	code[prefixes] = OPCODE_JUMP;
	int32_t distance;
	memcpy(&distance, code + prefixes + 1, sizeof(distance));
	*target = pun->address + prefixes + JUMP_SIZE + distance;
	return true;
}

static void make_landing(uint64_t target, uint8_t *out)
{
	static const uint8_t jump[] = {0xff, 0x25, U32(0)}; /* jmp *0(%rip) */
	_Static_assert(sizeof(jump) + sizeof(target) <= LANDING_SIZE, "it must fit");
	memcpy(out, jump, sizeof(jump));
	memcpy(out + sizeof(jump), &target, sizeof(target));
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
        .make_pun = make_pun,
        .make_landing = make_landing,
        .call_target = call_target,
};
