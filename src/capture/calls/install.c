/* Puts a plan into effect in one process. */
#include <errno.h>
#include <sys/syscall.h>

#include "capture/calls/image.h"

/* Other threads may take the room first. */
enum { PLACING_TRIES = 8, ALL_BYTES_POSITIVE = 0x70700000, LARGEST_WRITE = 1 << 18 };

/*
 * The nearest room below the binary, or else the farthest above it, where its heap can still grow
 * a long way. Sanitizers claim the last pages within reach of a binary at a fixed address. Such a
 * binary has no room below for its puns' landings, so there the jumps that puns are made of must
 * lead upwards, by a distance whose bytes are all positive.
 */
static uint64_t find_room(const struct module *module, const struct maps *maps, uint64_t size)
{
	uint64_t page = getpagesize(), reach = host_patcher()->reach & ALL_BYTES_POSITIVE;
	uint64_t lowest = module->end > reach                ? module->end - reach
	                  : module->subject->plan.puns.count ? module->end
	                                                     : LOWEST_ADDRESS;
	uint64_t highest = (module->start + reach) & -page, found = 0, free_from = 0;
	vec_each (next, &maps->all) {
		uint64_t start = MAX(free_from, lowest), end = MIN(next->raw.start, highest);
		if (start >= module->end && found && found < module->start)
			break;
		if (start + size <= end && !equal(next->raw.path, "[stack]"))
			found = end - size;
		free_from = next->raw.end;
	}
	return found;
}

static struct error *map_stubs(struct module *module, struct remote *remote, struct task_ids task)
{
	uint64_t page = getpagesize(),
	         size = (module->subject->plan.stubs.count + page - 1) & -page;
	for (int tries = 0; tries < PLACING_TRIES; tries++) {
		AUTO(maps_deinit) struct maps maps;
		maps_read(task, &maps);
		uint64_t room = find_room(module, &maps, size);
		errno = maps.all.count ? ENOMEM : ESRCH;
		if (!room)
			break;
		if (remote_map_code(remote, room, size)) {
			module->stubs = room;
			return NULL;
		}
		if (errno != EEXIST)
			break;
	}
	return error_errno("cannot map its stubs");
}

static bool write_stubs(const struct module *module, const struct remote *remote, bool counting)
{
	AUTO(vec_deinit) struct buffer code = {0};
	host_patcher()->place_stubs(&module->subject->plan, module->stubs - module->bias, counting,
	                            &code);
	return remote_write(remote, module->stubs, buffer_bytes(&code));
}

/* Edits that lie close go in one write. This gives the last of those that go with `first`. */
static const struct patch_edit *last_of_run(const struct patch_plan *plan,
                                            const struct patch_edit *first, uint64_t code_size)
{
	enum { NEAR = 256 };
	const struct patch_edit *last = first;
	uint64_t page = getpagesize();
	while (last < vec_last(&plan->edits) && last[1].address - first->address < code_size &&
	       last[1].address - last->address <
	               (last->address - first->address < LARGEST_WRITE ? page : NEAR))
		last++;
	return last;
}

static bool write_edits(const struct module *module, const struct remote *remote)
{
	const struct patch_plan *plan = &module->subject->plan;
	AUTO(vec_deinit) struct buffer code = {0};
	for (const struct patch_edit *edit = plan->edits.at;
	     edit && edit <= vec_last(&plan->edits);) {
		uint64_t start = edit->address, size = 0;
		struct bytes original = patch_bytes_at(&module->subject->code, start);
		const struct patch_edit *last = last_of_run(plan, edit, original.size);
		code.count = 0;
		buffer_add(&code, original.at, last->address - start);
		vec_reserve(&code, LONGEST_EDIT);
		for (; edit <= last; edit++)
			size = host_patcher()->place_edit(edit, module->stubs - module->bias,
			                                  code.at + (edit->address - start));
		if (!remote_write(remote, module->bias + start,
		                  (struct bytes){code.at, code.count + size}))
			return false;
	}
	return true;
}

struct error *module_patch(struct module *module, struct remote *remote, struct task_ids task)
{
	TRY(map_stubs(module, remote, task));
	if (!write_stubs(module, remote, true) || !write_edits(module, remote))
		return error_errno("cannot write to its code");
	module_add_puns(module, remote, task);
	return NULL;
}

void module_unmap(const struct module *module, struct remote *remote)
{
	uint64_t page = getpagesize();
	if (module->stubs)
		remote_call(remote, (struct system_call){
		                            SYS_munmap,
		                            {module->stubs, module->subject->plan.stubs.count}});
	vec_each (landing, &module->landings)
		remote_call(remote,
		            (struct system_call){SYS_munmap, {landing->address & -page, page}});
}

void module_silence(const struct module *module, const struct image *image)
{
	struct remote remote = image_remote(image, 0);
	if (module->stubs)
		write_stubs(module, &remote, false);
}
