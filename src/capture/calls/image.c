#include "capture/calls/image.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/sorted.h"

/* What /proc/PID/maps calls the tables. */
static const char pool_name[] = "truprof-calls";

struct remote image_remote(const struct image *image, pid_t tid)
{
	return (struct remote){host_patcher()->tracee, tid, image->memory, image->gate};
}

bool image_read(const struct image *image, uint64_t address, void *bytes, size_t size)
{
	return pread(image->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static struct error *open_memory(struct image *image, struct task_ids task)
{
	AUTO(free) char *path = mem_printf("/proc/%u/mem", task.tid);
	image->memory = open(path, O_RDWR | O_CLOEXEC);
	return image->memory < 0 ? error_errno("cannot open %s", path) : NULL;
}

/* The end of the last page of the code that the thread is in. It is seldom code itself. */
static uint64_t find_slack(struct task_ids task, size_t size)
{
	struct tracee_state state;
	AUTO(maps_deinit) struct maps maps;
	maps_read(task, &maps);
	const struct live_mapping *code = host_patcher()->tracee->get(task.tid, &state)
	                                          ? vec_floor(&maps.all, raw.start, state.pc)
	                                          : NULL;
	return code ? code->raw.end - size : 0;
}

static struct error *add_gate(struct image *image, struct task_ids task)
{
	AUTO(remote_deinit) struct remote remote = image_remote(image, task.tid);
	struct bytes gate = remote.tracee->gate;
	AUTO(free) uint8_t *before = NEW_ARRAY(uint8_t, gate.size);
	remote.gate = find_slack(task, gate.size);
	if (!image_read(image, remote.gate, before, gate.size) ||
	    !remote_write(&remote, remote.gate, gate))
		return error_errno("cannot write to its code");
	int64_t page =
	        remote_call(&remote, (struct system_call){SYS_mmap,
	                                                  {0, gate.size + sizeof(pool_name),
	                                                   PROT_READ | PROT_EXEC,
	                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1}});
	struct error *error = NULL;
	if (page < 0 || !remote_write(&remote, page, gate) ||
	    !remote_write(&remote, page + gate.size,
	                  (struct bytes){(const uint8_t *)pool_name, sizeof(pool_name)}))
		error = error_errno("cannot add code to it");
	image->gate = page;
	image->first_gate = remote.gate;
	image->first_gate_until = clock_now();
	remote_deinit(&remote);
	remote_write(&remote, remote.gate, (struct bytes){before, gate.size});
	return error;
}

static struct error *cannot_map(void)
{
	bool limited = errno == ENOMEM;
	struct error *error =
	        error_errno("cannot map a thread's table of %d MiB", TABLE_STRIDE >> 20);
	return limited ? error_hint(error, "raise the limit with ulimit -v") : error;
}

static struct error *map_pool(struct image *image, struct remote *remote, int64_t their_fd)
{
	AUTO(free) char *path = mem_printf("/proc/%d/fd/%d", remote->tid, (int)their_fd);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return error_errno("cannot open %s", path);
	image->pool = pool_create(fd);
	int64_t view =
	        remote_call(remote, (struct system_call){SYS_mmap,
	                                                 {0, TABLE_STRIDE, PROT_READ | PROT_WRITE,
	                                                  MAP_SHARED, their_fd}});
	if (view < 0)
		return cannot_map();
	vec_push(&image->views, view);
	remote_call(remote, (struct system_call){SYS_madvise, {view, TABLE_STRIDE, MADV_DONTDUMP}});
	return NULL;
}

struct error *image_init(struct image *image, struct task_ids task)
{
	TRY(open_memory(image, task));
	TRY(add_gate(image, task));
	AUTO(remote_deinit) struct remote remote = image_remote(image, task.tid);
	uint64_t name = image->gate + remote.tracee->gate.size;
	int64_t fd =
	        remote_call(&remote, (struct system_call){SYS_memfd_create, {name, MFD_CLOEXEC}});
	if (fd < 0)
		return error_hint(error_errno("cannot share memory with it"),
		                  "a seccomp filter may forbid memfd_create");
	struct error *error = map_pool(image, &remote, fd);
	remote_call(&remote, (struct system_call){SYS_close, {fd}});
	return error;
}

static bool has_stubs_of(const struct image *image, const struct module *module)
{
	uint64_t first;
	return image_read(image, module->stubs, &first, sizeof(first)) &&
	       memcmp(&first, module->subject->plan.stubs.at, sizeof(first)) == 0;
}

/* The parent's other threads may have gained tables and libraries since its memory was copied. */
struct error *image_init_fork(struct image *image, const struct image *parent, uint32_t table,
                              struct task_ids task)
{
	struct error *error = open_memory(image, task);
	image->gate = parent->gate;
	image->pool = parent->pool ? pool_share(parent->pool) : NULL;
	for (uint32_t i = 0; i < parent->views.count; i++)
		vec_push(&image->views, i == 0 || i == table ? parent->views.at[i] : 0);
	vec_each (module, &parent->modules) {
		if (!error && parent->threads > 1 && module->stubs && !has_stubs_of(image, module))
			continue;
		struct module copy = *module;
		copy.slots = (u64_vec){0};
		copy.landings = (landing_vec){0};
		vec_each (landing, &module->landings)
			vec_push(&copy.landings, *landing);
		vec_push(&image->modules, copy);
	}
	return error;
}

/*
 * Makes a second, longer mapping of an earlier table, and keeps only its end. This needs no
 * descriptor that the program could see.
 */
static struct error *map_table(struct image *image, pid_t tid, uint32_t table)
{
	AUTO(remote_deinit) struct remote remote = image_remote(image, tid);
	uint32_t earlier = table;
	while (!image->views.at[earlier])
		earlier--;
	uint64_t skipped = (uint64_t)(table - earlier) * TABLE_STRIDE;
	struct system_call call = {
	        SYS_mremap, {image->views.at[earlier], 0, skipped + TABLE_STRIDE, MREMAP_MAYMOVE}};
	int64_t view = remote_call(&remote, call);
	if (view < 0)
		return cannot_map();
	remote_call(&remote, (struct system_call){SYS_munmap, {view, skipped}});
	image->views.at[table] = view + skipped;
	return NULL;
}

struct error *image_give_table(struct image *image, pid_t tid, uint32_t *ret)
{
	if (image->idle_tables.count) {
		*ret = image->idle_tables.at[--image->idle_tables.count];
	} else {
		TRY(pool_take(image->pool, ret));
		vec_push(&image->tables, *ret);
	}
	image->pool->tables.at[*ret].arcs->spare[TABLE_RINGING] = false;
	vec_grow(&image->views, MAX(image->views.count, *ret + 1), 0);
	if (!image->views.at[*ret])
		TRY(map_table(image, tid, *ret));
	host_patcher()->tracee->set_table(tid, image->views.at[*ret]);
	return NULL;
}

void image_close(struct image *image)
{
	vec_each (table, &image->tables)
		pool_give_back(image->pool, *table);
	if (image->pool)
		pool_leave(TAKE(image->pool));
	vec_deinit(&image->views);
	vec_deinit(&image->tables);
	vec_deinit(&image->idle_tables);
	vec_each (module, &image->modules)
		vec_deinit(&module->slots);
	if (image->memory >= 0)
		close(take_fd(&image->memory));
}

void module_deinit(struct module *module)
{
	vec_deinit(&module->slots);
	vec_deinit(&module->landings);
}

void image_deinit(struct image *image)
{
	image_close(image);
	vec_each (module, &image->modules)
		module_deinit(module);
	vec_each (module, &image->unloaded)
		module_deinit(module);
	vec_deinit(&image->modules);
	vec_deinit(&image->unloaded);
}
