/* Writes a stub for each window and each tail call, and the edits that lead to them. */
#include "arch/x86_64/patch/count.h"
#include "arch/x86_64/patch/move.h"
#include "arch/x86_64/patch/planner.h"
#include "arch/x86_64/patch/routines.h"
#include "base/sorted.h"

struct stubs {
	struct planner *planner; /* its windows and jumps are now in order of address */
	struct writer writer;
	id_vec first_spots, starts; /* of each window's stub */
};

static const struct jump *jump_at(const struct planner *planner, uint64_t address)
{
	const struct jump *jump = vec_floor(&planner->jumps, address, address);
	return jump && jump->address == address ? jump : NULL;
}

static void begin_stub(struct writer *writer, uint64_t original)
{
	writer->stub = writer->plan->spots.count;
	writer->original = original;
	writer->flags = SPOT_FIRST;
}

static bool may_read_flags(const struct planner *planner, const struct patch_function *function)
{
	enum { FARTHEST = 96 };
	struct shape shape = {.flag_use = FLAGS_NOT_READ};
	for (size_t at = 0; at < FARTHEST && shape.flag_use == FLAGS_NOT_READ; at += shape.size)
		shape = shape_at(planner, function->entry + at);
	return shape.flag_use != FLAGS_ALL_SET;
}

static struct kept kept_at_entry(const struct planner *planner, uint32_t index)
{
	const struct patch_function *function = &planner->input->functions.at[index];
	/* On the way through a PLT, the loader may change them too. */
	if (function->slot)
		return (struct kept){0};
	/* No caller can expect the red zone back from a function that makes calls itself. */
	bool only_jumped_to =
	        (*mark_at(planner, function->entry) & (MARK_TARGET | MARK_CALLED)) == MARK_TARGET;
	return (struct kept){may_read_flags(planner, function),
	                     !function->makes_calls || only_jumped_to};
}

static void add_edits(struct patch_plan *plan, struct patch_edit edit, uint64_t island)
{
	if (island) {
		vec_push(&plan->edits, {island, edit.target, OPCODE_JUMP, 4, .island = true});
		edit.target = island;
		edit.width = 1;
	}
	vec_push(&plan->edits, edit);
}

static bool is_inside_window(const struct planner *planner, uint64_t address)
{
	const struct window *window = vec_covering(&planner->windows, address);
	return window && window->start != address;
}

static void copy_window(struct stubs *stubs, const struct window *window)
{
	const struct planner *planner = stubs->planner;
	struct writer *writer = &stubs->writer;
	uint64_t at = window->start, end = MAX(window->end, window->loop_end);
	bool flows = true;
	while (at < end || (flows && end > window->end && is_inside_window(planner, at))) {
		struct bytes code = patch_bytes_at(planner->input, at);
		struct shape shape = shape_of(planner->shapes, code);
		bool indirect = shape.control == CONTROL_JUMP && !shape.operand;
		const struct jump *jump = indirect ? jump_at(planner, at) : NULL;
		writer->original = at;
		writer->flags |= SPOT_LABEL;
		if (jump && can_count_jump(code)) {
			enum probe_kind kind = jump->is_switch ? PROBE_SWITCH : PROBE_POINTER;
			emit_jump_count(writer, (struct probe){at, jump->function, NO_ID, kind},
			                code);
		}
		flows = emit_moved(writer, shape, code);
		at += MAX(shape.size, 1);
	}
	if (!flows)
		return;
	/* A function that runs on into the next has no instruction of its own there. */
	if (!(*mark_at(planner, at) & MARK_ENTRY))
		writer->original = at;
	emit_spot(writer, 0, SPOT_PRISTINE);
	emit_way_back(writer, at);
}

static void write_window(struct stubs *stubs, const struct window *window)
{
	struct writer *writer = &stubs->writer;
	uint32_t start = emit_offset(writer);
	begin_stub(writer, window->start);
	vec_push(&stubs->first_spots, writer->stub);
	if (window->function != NO_ID) {
		const struct patch_function *function =
		        &stubs->planner->input->functions.at[window->function];
		if (function->wanted)
			start = emit_count(writer,
			                   (struct probe){0, window->function, NO_ID, PROBE_ENTRY},
			                   kept_at_entry(stubs->planner, window->function));
		if (function->watch) {
			writer->flags |= SPOT_LABEL;
			emit_watch(writer, function->watch);
		}
	}
	copy_window(stubs, window);
	vec_push(&stubs->starts, start);
	if (!window->size)
		return;
	if (window->punned) {
		vec_push(&writer->plan->puns,
		         {window->start, start, window->function, window->size});
		return;
	}
	uint8_t opcode = window->island ? OPCODE_SHORT_JUMP : OPCODE_JUMP;
	add_edits(writer->plan, (struct patch_edit){window->start, start, opcode, 4},
	          window->island);
}

static uint32_t label_in(const struct stubs *stubs, uint32_t first_spot, uint64_t address)
{
	const struct patch_plan *plan = stubs->writer.plan;
	const struct spot *label = patch_label(plan, &plan->spots.at[first_spot], address);
	return label ? label->offset : NO_ID;
}

/* The offset of an instruction's copy, past any count of its function; NO_ID if it stayed. */
static uint32_t moved_to(const struct stubs *stubs, uint64_t address)
{
	const struct window *window = vec_covering(&stubs->planner->windows, address);
	return window ? label_in(stubs, stubs->first_spots.at[window - stubs->planner->windows.at],
	                         address)
	              : NO_ID;
}

/* The offset in the stubs that a direct jump must now lead to, or NO_ID for its own target. */
static uint32_t destination(struct stubs *stubs, const struct jump *jump)
{
	struct writer *writer = &stubs->writer;
	if (jump->is_call) {
		const struct window *window = vec_covering(&stubs->planner->windows, jump->target);
		return window && !window->size
		               ? stubs->starts.at[window - stubs->planner->windows.at]
		               : NO_ID;
	}
	uint32_t copy = moved_to(stubs, jump->target), callee = tail_callee(stubs->planner, jump);
	if (callee == NO_ID)
		return copy;
	begin_stub(writer, jump->target);
	uint32_t start = emit_count(
	        writer, (struct probe){jump->address, jump->function, callee, PROBE_TAIL},
	        kept_at_entry(stubs->planner, callee));
	emit_spot(writer, 0, SPOT_COUNTING);
	EMIT(writer, OPCODE_JUMP);
	emit_operand(writer, copy);
	return start;
}

static void resolve(struct stubs *stubs, struct link link)
{
	const struct jump *jump = jump_at(stubs->planner, link.from);
	uint32_t offset = link.stub == NO_ID ? NO_ID : label_in(stubs, link.stub, link.target);
	if (offset == NO_ID && jump)
		offset = destination(stubs, jump);
	uint32_t end = link.operand + sizeof(uint32_t), distance = offset - end;
	if (offset == NO_ID)
		set_outward(stubs->writer.plan, link.operand, end, link.target);
	else
		memcpy(stubs->writer.plan->stubs.at + link.operand, &distance, sizeof(distance));
}

static void redirect_jump(struct stubs *stubs, const struct jump *jump)
{
	uint32_t offset = destination(stubs, jump);
	uint64_t operand = jump->address + jump->size - (jump->island ? 1 : 4);
	if (offset != NO_ID)
		add_edits(stubs->writer.plan, (struct patch_edit){operand, offset, 0, 4},
		          jump->island);
}

void write_stubs(struct planner *planner, uint32_t first_tag, struct patch_plan *plan)
{
	struct stubs stubs = {planner, {plan, first_tag}};
	buffer_add(&plan->stubs, x86_64_routines.code, x86_64_routines.size);
	plan->bell_routines = x86_64_routines.ring_for_system_call;
	plan->doorbell = x86_64_routines.doorbell;
	vec_sort_by(&planner->windows, start);
	vec_sort_by(&planner->jumps, address);
	vec_each (window, &planner->windows)
		write_window(&stubs, window);
	vec_each (link, &stubs.writer.links)
		resolve(&stubs, *link);
	vec_each (jump, &planner->jumps)
		if (jump->redirected)
			redirect_jump(&stubs, jump);
	vec_sort_by(&plan->edits, address);
	vec_deinit(&stubs.first_spots);
	vec_deinit(&stubs.starts);
	vec_deinit(&stubs.writer.links);
}
