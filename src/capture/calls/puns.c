/* Finds a landing for each pun: see struct patch_pun. */
#include "base/sorted.h"
#include "capture/calls/image.h"

enum { STACK_ROOM = 256 << 20 };

struct placer {
	struct module *module;
	struct remote *remote;
	uint64_t stack; /* where the first thread's starts */
};

static bool take_room(const struct placer *placer, uint64_t address)
{
	uint64_t page = getpagesize();
	if (address < LOWEST_ADDRESS || placer->stack - address < STACK_ROOM ||
	    address % page + LANDING_SIZE > page)
		return false;
	bool mapped = false;
	vec_each (other, &placer->module->landings) {
		if (address < other->address + LANDING_SIZE &&
		    other->address < address + LANDING_SIZE)
			return false;
		mapped |= other->address / page == address / page;
	}
	return mapped || remote_map_code(placer->remote, address & -page, page);
}

static bool add_pun(const struct placer *placer, const struct patch_pun *pun)
{
	const struct patcher *patcher = host_patcher();
	struct module *module = placer->module;
	uint8_t code[PUN_SPAN], landing[LANDING_SIZE];
	uint64_t address = module->bias + pun->address, target;
	if (pread(placer->remote->memory, code, sizeof(code), (off_t)address) != sizeof(code))
		return false;
	patcher->make_landing(module->stubs + pun->stub, landing);
	for (unsigned attempt = 0; patcher->make_pun(pun, attempt, code, &target); attempt++) {
		target += module->bias;
		if (!take_room(placer, target))
			continue;
		vec_push(&module->landings, {target, pun->stub});
		return remote_write(placer->remote, target,
		                    (struct bytes){landing, sizeof(landing)}) &&
		       remote_write(placer->remote, address, (struct bytes){code, pun->size});
	}
	return false;
}

void module_add_puns(struct module *module, struct remote *remote, struct task_ids task)
{
	/* Each landing may take a page, and the kernel limits a process's mappings. */
	enum { LANDING_LIMIT = 2000 };
	struct subject *subject = module->subject;
	if (!subject->plan.puns.count)
		return;
	struct placer placer = {module, remote};
	AUTO(maps_deinit) struct maps maps;
	maps_read(task, &maps);
	vec_each (mapping, &maps.all)
		if (equal(mapping->raw.path, "[stack]"))
			placer.stack = mapping->raw.end;
	/* From the top down, as each is made of the bytes above it. */
	for (size_t i = subject->plan.puns.count; i-- > 0;) {
		const struct patch_pun *pun = &subject->plan.puns.at[i];
		if (module->landings.count == LANDING_LIMIT || !add_pun(&placer, pun))
			subject->code.functions.at[pun->function].outcome = PATCH_NO_ROOM;
	}
	vec_sort_by(&module->landings, address);
}
