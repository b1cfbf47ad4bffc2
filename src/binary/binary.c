#include "binary/binary.h"

#include <gelf.h>
#include <pthread.h>

#include "base/sorted.h"

/* A debug file describes code that it does not hold. */
#define ABSENT_CODE_LIMIT (UINT64_C(64) << 30)

DEFINE_DESTROY(elf_end, Elf)

static struct bytes file_part(const struct binary *binary, uint64_t offset, uint64_t size)
{
	struct cursor in = binary_cursor(binary, binary->contents.bytes);
	cursor_seek(&in, offset);
	return cursor_bytes(&in, size);
}

static struct error *read_segments(struct binary *binary, Elf *elf)
{
	size_t count;
	if (elf_getphdrnum(elf, &count) < 0)
		return error_new("its program headers are damaged");
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;
		if (!gelf_getphdr(elf, i, &header))
			return error_new("its program headers are damaged");
		vec_push(&binary->segments, {header.p_type, header.p_flags, header.p_vaddr,
		                             header.p_offset, header.p_filesz, header.p_memsz});
	}
	return NULL;
}

/* A program runs without its section headers, so damage to them is not an error. */
static void read_sections(struct binary *binary, Elf *elf)
{
	size_t count, names_index;
	GElf_Shdr header;
	if (elf_getshdrnum(elf, &count) < 0 || elf_getshdrstrndx(elf, &names_index) < 0 ||
	    !gelf_getshdr(elf_getscn(elf, names_index), &header))
		return;
	struct bytes names = file_part(binary, header.sh_offset, header.sh_size);
	for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(elf, i), &header); i++) {
		struct cursor name = binary_cursor(binary, names);
		cursor_seek(&name, header.sh_name);
		struct section section = {
		        .name = cursor_string(&name),
		        .type = header.sh_type,
		        .link = header.sh_link,
		        .info = header.sh_info,
		        .flags = header.sh_flags,
		        .address = header.sh_addr,
		        .offset = header.sh_offset,
		        .size = header.sh_size,
		        .entry_size = header.sh_entsize,
		        .alignment = header.sh_addralign,
		};
		if (section.type != SHT_NOBITS)
			section.bytes = file_part(binary, section.offset, section.size);
		vec_push(&binary->sections, section);
	}
}

static void find_build_id(struct binary *binary, struct bytes notes)
{
	struct cursor in = binary_cursor(binary, notes);
	while (cursor_left(&in) && !binary->build_id.size) {
		uint32_t name_size = cursor_u32(&in), size = cursor_u32(&in),
		         type = cursor_u32(&in);
		struct bytes name = cursor_bytes(&in, name_size);
		cursor_skip(&in, -name_size % 4);
		struct bytes content = cursor_bytes(&in, size);
		if (type == NT_GNU_BUILD_ID && name.at && name.size == 4 &&
		    memcmp(name.at, "GNU", 4) == 0)
			binary->build_id = content;
		cursor_skip(&in, -size % 4);
	}
}

/* Code is searched from end to end, so headers may not claim more of it than there is `room` for.
 */
static void add_code(struct binary *binary, uint64_t address, uint64_t size, uint64_t *room)
{
	size = MIN(size, *room);
	*room -= size;
	if (address + size > address)
		vec_push(&binary->code, {address, address + size});
}

static void survey_layout(struct binary *binary)
{
	uint64_t in_file = binary->contents.bytes.size, elsewhere = ABSENT_CODE_LIMIT;
	vec_each (section, &binary->sections) {
		if (section->type == SHT_NOTE)
			find_build_id(binary, section->bytes);
		if ((section->flags & SHF_EXECINSTR) && (section->flags & SHF_ALLOC))
			add_code(binary, section->address, section->size,
			         section->type == SHT_NOBITS ? &elsewhere : &in_file);
	}
	bool by_segment = !binary->code.count;
	vec_each (segment, &binary->segments) {
		if (segment->type == PT_NOTE)
			find_build_id(binary,
			              file_part(binary, segment->offset, segment->file_size));
		if (by_segment && segment->type == PT_LOAD && (segment->flags & PF_X))
			add_code(binary, segment->address, segment->file_size, &in_file);
	}

	vec_sort_by(&binary->code, start);
	size_t kept = 0;
	vec_each (range, &binary->code)
		if (!kept || range->start >= binary->code.at[kept - 1].end)
			binary->code.at[kept++] = *range;
	binary->code.count = kept;
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static struct error *read_headers(struct binary *binary)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_libelf);

	struct bytes file = binary->contents.bytes;
	if (file.size < SELFMAG || memcmp(file.at, ELFMAG, SELFMAG) != 0)
		return error_new("%s is not an ELF file", binary->path);
	AUTO(elf_end) Elf *elf = elf_memory((char *)file.at, file.size);
	GElf_Ehdr header;
	if (!elf || !gelf_getehdr(elf, &header))
		return error_new("%s is damaged: its ELF header cannot be read", binary->path);
	binary->type = header.e_type;
	binary->machine = header.e_machine;
	binary->entry = header.e_entry;
	binary->pointer_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	binary->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	TRY(error_wrap(read_segments(binary, elf), "%s is damaged", binary->path));
	read_sections(binary, elf);
	binary->sections_damaged =
	        header.e_shoff && binary->sections.count < MAX(header.e_shnum, 1);
	survey_layout(binary);
	return NULL;
}

static struct binary *create(int fd, const char *path)
{
	struct binary *binary = NEW(struct binary);
	binary->fd = fd;
	binary->path = mem_string(path);
	return binary;
}

struct error *binary_from_fd(int fd, const char *path, struct binary **ret)
{
	AUTO(binary_destroy) struct binary *binary = create(fd, path);
	if (fstat(fd, &binary->status) < 0)
		return error_errno("cannot read %s", path);
	TRY(error_wrap(file_contents_from_fd(fd, path, &binary->contents), "%s", path));
	TRY(read_headers(binary));
	*ret = TAKE(binary);
	return NULL;
}

struct error *binary_open(const char *path, struct binary **ret)
{
	int fd;
	TRY(file_open_regular(path, &fd));
	return binary_from_fd(fd, path, ret);
}

/* A separate debug file keeps the segments of its binary, but not their contents. */
static bool is_cut_short(const struct binary *binary)
{
	vec_each (section, &binary->sections)
		if (section->type == SHT_NOBITS && (section->flags & SHF_EXECINSTR))
			return false;
	vec_each (segment, &binary->segments)
		if (segment->type == PT_LOAD &&
		    file_part(binary, segment->offset, segment->file_size).size <
		            segment->file_size)
			return true;
	return false;
}

struct error *binary_open_linked(const char *path, struct binary **ret)
{
	AUTO(binary_destroy) struct binary *binary = NULL;
	struct error *error = binary_open(path, &binary);
	if (!binary)
		return error;
	if (binary->type == ET_REL)
		return error_hint(
		        error_new("%s is an object file, whose code has no addresses yet", path),
		        "link it first, as with: cc -shared -nostdlib");
	if (binary->type == ET_CORE)
		return error_new("%s is a core dump, not a program or a library", path);
	if (!binary_segment(binary, PT_LOAD))
		return error_new("%s is damaged: it has no segments to load", path);
	if (is_cut_short(binary))
		return error_new("%s is damaged: it is cut short", path);
	*ret = TAKE(binary);
	return NULL;
}

struct error *binary_from_memory(struct bytes image, const char *path, struct binary **ret)
{
	AUTO(binary_destroy) struct binary *binary = create(-1, path);
	void *copy = mem_resize(NULL, image.size, 1);
	if (image.size)
		memcpy(copy, image.at, image.size);
	binary->contents.bytes = (struct bytes){copy, image.size};
	TRY(read_headers(binary));
	*ret = TAKE(binary);
	return NULL;
}

void binary_destroy(struct binary *binary)
{
	if (binary->fd >= 0)
		close(binary->fd);
	file_contents_deinit(&binary->contents);
	vec_deinit(&binary->sections);
	vec_deinit(&binary->segments);
	vec_deinit(&binary->code);
	free(binary->path);
	free(binary);
}

bool binary_changed(const struct binary *binary)
{
	struct stat now;
	if (binary->fd < 0)
		return false;
	return fstat(binary->fd, &now) < 0 || now.st_size != binary->status.st_size ||
	       memcmp(&now.st_mtim, &binary->status.st_mtim, sizeof(now.st_mtim)) != 0;
}

const struct section *binary_section(const struct binary *binary, const char *name)
{
	vec_each (section, &binary->sections)
		if (equal(section->name, name))
			return section;
	return NULL;
}

const struct segment *binary_segment(const struct binary *binary, uint32_t type)
{
	vec_each (segment, &binary->segments)
		if (segment->type == type)
			return segment;
	return NULL;
}

struct bytes binary_bytes_at(const struct binary *binary, struct elf_addr address)
{
	vec_each (segment, &binary->segments) {
		uint64_t within = address.value - segment->address;
		if (segment->type == PT_LOAD && within < segment->file_size)
			return file_part(binary, segment->offset + within,
			                 segment->file_size - within);
	}
	return (struct bytes){0};
}

uint64_t binary_pointer_at(const struct binary *binary, uint64_t address)
{
	struct cursor in =
	        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){address}));
	return cursor_uint(&in, binary->pointer_size);
}

bool binary_offset_to_address(const struct binary *binary, uint64_t offset, struct elf_addr *ret)
{
	vec_each (segment, &binary->segments) {
		if (segment->type == PT_LOAD && offset - segment->offset < segment->file_size) {
			ret->value = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}
