/* Records which binary lies where, so that the file's addresses can be named afterwards. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime.h"

enum { OBJECT_LIMIT = 4096 };

struct object {
	uint64_t start, end;
	uint64_t offset;      /* of its record */
	uint64_t fingerprint; /* of its name, for one from dlopen */
};

/* Those from the start come first, and are never unloaded. */
static struct object objects[OBJECT_LIMIT];
static size_t count, from_start;
static uint32_t unloads;

static void find_build_id(const char *notes, size_t size, struct pg_object *row)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
		size_t content = at + sizeof(*note) + note->n_namesz + -note->n_namesz % 4;
		at = content + note->n_descsz + -note->n_descsz % 4;
		if (note->n_type == NT_GNU_BUILD_ID && at <= size && note->n_namesz == 4 &&
		    memcmp(note + 1, "GNU", 4) == 0 && note->n_descsz <= PG_BUILD_ID_LIMIT) {
			row->build_id_size = note->n_descsz;
			memcpy(row->build_id, notes + content, note->n_descsz);
		}
	}
}

static void *pointer_to(uint64_t address)
{
	return (void *)address;
}

static void survey(const struct dl_phdr_info *info, struct pg_object *row)
{
	row->start = UINT64_MAX;
	row->bias = info->dlpi_addr;
	for (const Elf64_Phdr *segment = info->dlpi_phdr;
	     segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
		uint64_t start = row->bias + segment->p_vaddr;
		if (segment->p_type == PT_NOTE)
			find_build_id(pointer_to(start), segment->p_filesz, row);
		if (segment->p_type != PT_LOAD)
			continue;
		row->start = start < row->start ? start : row->start;
		row->end = start + segment->p_memsz;
	}
}

static const char *path_of(const struct dl_phdr_info *info, const struct pg_object *row)
{
	static char path[PATH_MAX];
	if (row->start == getauxval(AT_SYSINFO_EHDR))
		return "[vdso]";
	const char *name = info->dlpi_name;
	if (!name[0]) {
		ssize_t length = readlink("/proc/self/exe", path, sizeof(path) - 1);
		path[length > 0 ? length : 0] = '\0';
		if (length > 0)
			return path;
		name = pointer_to(getauxval(AT_EXECFN));
	}
	return tpg_absolute_path(name, path) ? path : name;
}

static uint64_t fingerprint_of(const char *name)
{
	uint64_t hash = 0;
	while (*name)
		hash = (hash ^ (unsigned char)*name++) * UINT64_C(0x100000001b3);
	return hash;
}

static void add(const struct dl_phdr_info *info, bool is_from_start)
{
	if (count == OBJECT_LIMIT)
		return;
	struct pg_object row = {
	        .record.kind = PG_OBJECT,
	        .seen_ns = clock_read(CLOCK_REALTIME),
	        .is_program = !count,
	        .from_start = is_from_start,
	};
	survey(info, &row);
	const char *path = path_of(info, &row);
	struct stat status;
	row.inode = stat(path, &status) == 0 ? status.st_ino : 0;
	objects[count++] =
	        (struct object){row.start, row.end,
	                        tpg_store_append(&row.record, sizeof(row), path, strlen(path) + 1),
	                        fingerprint_of(info->dlpi_name)};
}

static int add_from_start(struct dl_phdr_info *info, size_t size, void *context)
{
	(void)size;
	if (!count)
		*(uint64_t *)context = info->dlpi_addr;
	add(info, true);
	return 0;
}

uint64_t tpg_objects_start(void)
{
	uint64_t bias = 0;
	dl_iterate_phdr(add_from_start, &bias);
	from_start = count;
	return bias;
}

static bool holds(const struct object *object, uint64_t address)
{
	return address - object->start < object->end - object->start;
}

/* The arc then matches no more calls, so those in the next binary at that place start afresh. */
static void retire_arc(struct arc *arc, void *object)
{
	if (!arc->key.tag && (holds(object, arc->key.from) || holds(object, arc->key.to))) {
		arc->key.tag = unloads;
		arc->key.to |= PG_RETIRED;
	}
}

static bool is_loaded(const struct object *object)
{
	struct dl_find_object found;
	return _dl_find_object(pointer_to(object->start), &found) == 0 &&
	       (uint64_t)found.dlfo_map_start == object->start &&
	       fingerprint_of(found.dlfo_link_map->l_name) == object->fingerprint;
}

static void retire(struct object *object)
{
	unloads++;
	tpg_tables_visit(retire_arc, object);
	if (object->offset)
		tpg_store_patch(object->offset + offsetof(struct pg_object, unloaded), unloads);
	*object = objects[--count];
}

void tpg_objects_sweep(void)
{
	for (size_t i = count; i-- > from_start;)
		if (!is_loaded(&objects[i]))
			retire(&objects[i]);
}

/* Unlike dl_iterate_phdr, _dl_find_object takes no lock, and is safe in a signal handler. */
void tpg_objects_notice(uint64_t address)
{
	for (size_t i = 0; i < count; i++)
		if (holds(&objects[i], address) && (i < from_start || is_loaded(&objects[i])))
			return;
	tpg_objects_sweep();
	struct dl_find_object found;
	if (_dl_find_object(pointer_to(address), &found) != 0 || !found.dlfo_link_map->l_name[0])
		return;
	const Elf64_Ehdr *elf = found.dlfo_map_start;
	if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
		return;
	struct dl_phdr_info info = {
	        .dlpi_addr = found.dlfo_link_map->l_addr,
	        .dlpi_name = found.dlfo_link_map->l_name,
	        .dlpi_phdr = (const Elf64_Phdr *)((const char *)elf + elf->e_phoff),
	        .dlpi_phnum = elf->e_phnum,
	};
	add(&info, false);
}

void tpg_objects_forget(void)
{
	count = from_start;
}
