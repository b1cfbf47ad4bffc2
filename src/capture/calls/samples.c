/* From a place in the added code back to the program's own. */
#include "base/sorted.h"
#include "capture/calls/counter.h"

/* The offset in the stubs that `pc` is at, or that the jump at `pc` is on its way to. */
static uint64_t stub_offset(const struct module *module, uint64_t pc)
{
	const struct landing *landing = vec_floor(&module->landings, address, pc);
	if (landing && landing->address == pc)
		return landing->stub;
	if (pc < module->start || pc >= module->end)
		return pc - module->stubs;
	const struct patch_edit *edit =
	        vec_floor(&module->subject->plan.edits, address, pc - module->bias);
	return edit && edit->island && edit->address == pc - module->bias ? edit->target
	                                                                  : UINT64_MAX;
}

struct stub_place stub_place_in(const module_vec *modules, uint64_t pc, uint64_t time)
{
	vec_each (module, modules) {
		const struct patch_plan *plan = &module->subject->plan;
		uint64_t offset = stub_offset(module, pc);
		if (module->stubs && module->until >= time && offset < plan->stubs.count)
			return (struct stub_place){module, vec_floor(&plan->spots, offset, offset)};
	}
	return (struct stub_place){0};
}

static const struct image *image_at(const struct call_counter *counter, uint32_t pid, uint64_t time)
{
	uint32_t id = map_get(&counter->latest_tenancy, pid);
	while (id != NO_ID && counter->tenancies.at[id].since > time)
		id = counter->tenancies.at[id].before;
	return id == NO_ID ? NULL : counter->tenancies.at[id].image;
}

static struct stub_place place_at(const struct image *image, uint64_t pc, uint64_t time)
{
	struct stub_place place = stub_place_in(&image->unloaded, pc, time);
	return place.module ? place : stub_place_in(&image->modules, pc, time);
}

enum stub_work samples_leave_stub(struct stub_source *source, const struct raw_sample *sample,
                                  struct registers *registers)
{
	const struct call_counter *counter = (struct call_counter *)source;
	const struct image *image = image_at(counter, sample->task.pid, sample->time);
	if (!image)
		return STUB_NONE;
	uint64_t gate = sample->time < image->first_gate_until ? image->first_gate : image->gate;
	if (registers->pc - gate <= counter->tracee->gate.size)
		return STUB_SETTING_UP;
	struct stub_place place = place_at(image, registers->pc, sample->time);
	if (!place.module)
		return STUB_NONE;
	uint64_t *sp = &registers->value[sample->layout->stack_pointer], caller = 0;
	if (!place.spot) {
		thread_memory_read(sample->memory, *sp, sizeof(caller), &caller);
		*sp += sizeof(caller);
		place = place_at(image, caller, sample->time);
	}
	if (!place.spot)
		return STUB_SETTING_UP;
	*sp += place.spot->depth;
	registers->pc = stub_place_original(place);
	return place.spot->flags & SPOT_COUNTING ? STUB_COUNTING : STUB_NONE;
}
