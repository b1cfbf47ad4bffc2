#include "formats/perf/objects.h"

#include <sys/auxv.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "process/kallsyms.h"

static bool is_this_kernel(const struct perf_objects *objects, struct bytes build_id)
{
	if (build_id.size) {
		AUTO(file_contents_deinit) struct file_contents notes = {0};
		error_destroy(file_contents_read("/sys/kernel/notes", &notes));
		return notes.bytes.size &&
		       memmem(notes.bytes.at, notes.bytes.size, build_id.at, build_id.size);
	}
	struct utsname system;
	const char *release = objects->header->release;
	return objects->on_this_host && release && uname(&system) == 0 &&
	       equal(release, system.release);
}

/* The same build of a kernel lies elsewhere after each boot, but keeps its own layout. */
static void find_kernel_symbols(struct perf_objects *objects, const struct perf_kernel *kernel)
{
	if (!kernel->anchor || !kernel->anchor_address)
		return;
	struct bytes id = perf_header_build_id(objects->header, PERF_KERNEL_PATH);
	uint64_t live = is_this_kernel(objects, id)
	                        ? kallsyms_address_of(KALLSYMS_LIVE, kernel->anchor)
	                        : 0;
	uint64_t booted_ns = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME);
	objects->in_this_boot = objects->on_this_host && live == kernel->anchor_address &&
	                        objects->options->modified_ns > booted_ns;
	bool use_live = objects->in_this_boot || (live && id.size);
	AUTO(free)
	char *path = use_live ? mem_string(KALLSYMS_LIVE) : perf_cache_path(id, "kallsyms");
	uint64_t address = use_live ? live : kallsyms_address_of(path, kernel->anchor);
	if (address) {
		objects->kernel_symbols = TAKE(path);
		objects->kernel_shift = kernel->anchor_address - address;
	}
}

/* NULL unless the recording's is the same. */
static struct object *own_vdso(struct perf_objects *objects, const struct raw_mapping *mapping,
                               struct bytes build_id)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	if (!image || mapping->end <= UINT32_MAX ||
	    (!build_id.size && !objects->in_this_boot && !is_this_kernel(objects, build_id)))
		return NULL;
	if (!objects->own_vdso) {
		struct bytes bytes = {(const uint8_t *)image,
		                      image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)};
		struct binary *binary = NULL;
		error_destroy(binary_from_memory(bytes, VDSO_PATH, &binary));
		objects->own_vdso = binary ? object_from_binary(binary, NULL, false) : NULL;
	}
	struct object *own = objects->own_vdso;
	return own && (!build_id.size || binaries_is_build(own->binary, build_id)) ? own : NULL;
}

/* perf's clock has no known relation to the date, but the file was written after its last sample.
 */
static uint64_t latest_date_of(const struct perf_objects *objects, uint64_t time)
{
	const struct perf_header *header = objects->header;
	uint64_t written = objects->options->modified_ns;
	if (time == UNKNOWN || header->last_time == UNKNOWN)
		return written;
	time = MIN(time ? time : header->first_time, header->last_time);
	return written - MIN(written, header->last_time - time);
}

static struct object *find(struct object_source *source, const struct raw_mapping *mapping)
{
	struct perf_objects *objects = (struct perf_objects *)source;
	AUTO(free) char *path = raw_mapping_file(mapping);
	bool has_own_id = mapping->build_id.size > 0;
	struct binary_claim claim = {
	        .path = path,
	        .build_id = has_own_id ? mapping->build_id
	                               : perf_header_build_id(objects->header, mapping->path),
	        .inode = mapping->inode,
	        .generation = mapping->generation,
	        .ran_by_ns = latest_date_of(objects, mapping->time),
	        .id_is_late = !has_own_id && objects->on_this_host,
	};
	if (starts_with(path, "/memfd:") && !claim.build_id.size)
		return NULL;
	/* perf lists the build id of its own vdso, which a 32-bit process does not have. */
	if (equal(path, VDSO_PATH) && mapping->end <= UINT32_MAX && objects->is_64_bit)
		claim.build_id = (struct bytes){0};
	struct object *own =
	        equal(path, VDSO_PATH) ? own_vdso(objects, mapping, claim.build_id) : NULL;
	return own ? own : binaries_find(objects->binaries, &claim);
}

/* The file does not say whose the process was, nor what it called itself in a container. */
static bool find_jit_home(struct object_source *source, uint32_t pid, struct jit_home *home)
{
	const struct perf_objects *objects = (struct perf_objects *)source;
	const char *sysroot = objects->options->sysroot;
	*home = (struct jit_home){
	        .root = mem_string(sysroot ? sysroot : ""),
	        .pid = pid,
	        .user = geteuid(),
	        .same_clock = objects->header->events.at->is_monotonic,
	        .is_copy = sysroot || !objects->on_this_host,
	};
	return false;
}

void perf_objects_init(struct perf_objects *objects, struct perf_header *header,
                       const struct perf_kernel *kernel, const struct read_options *options,
                       struct profile *profile)
{
	struct utsname system;
	*objects = (struct perf_objects){
	        .source = {.find = find, .find_jit_home = find_jit_home},
	        .header = header,
	        .options = options,
	        .binaries = binaries_create(options, profile),
	        .on_this_host =
	                header->host && uname(&system) == 0 && equal(header->host, system.nodename),
	        .is_64_bit = header->architecture && strstr(header->architecture, "64"),
	};
	find_kernel_symbols(objects, kernel);
	objects->source.kernel_symbols = objects->kernel_symbols;
}

void perf_objects_deinit(struct perf_objects *objects)
{
	binaries_destroy(objects->binaries);
	if (objects->own_vdso)
		object_destroy(objects->own_vdso);
	free(objects->kernel_symbols);
}

static void map_unnamed(struct perf_objects *objects, const char *name, uint64_t start,
                        uint64_t end, struct converter *converter)
{
	struct object *object =
	        binaries_find(objects->binaries, &(struct binary_claim){.path = name});
	space_map(&converter->kernel_space, (struct mapping){start, end, .object = object});
}

void perf_objects_map_kernel(struct perf_objects *objects, const struct perf_kernel *kernel,
                             struct converter *converter)
{
	if (objects->in_this_boot)
		return;
	map_unnamed(objects, converter->kernel->path, 0, UINT64_MAX, converter);
	if (objects->kernel_symbols)
		space_map(&converter->kernel_space,
		          (struct mapping){kernel->start, kernel->end, objects->kernel_shift,
		                           converter->kernel});
}

void perf_objects_map_module(struct perf_objects *objects, const struct raw_mapping *mapping,
                             struct converter *converter)
{
	const char *name = path_name(mapping->path), *suffix = strstr(name, ".ko");
	if (objects->in_this_boot || starts_with(name, "[kernel") || (*name != '[' && !suffix))
		return;
	AUTO(free)
	char *module = suffix ? mem_printf("[%.*s]", (int)(suffix - name), name) : mem_string(name);
	map_unnamed(objects, module, mapping->start, mapping->end, converter);
}
