/* An ELF file of either width and byte order. It does not change once open: any thread may read it.
 */
#pragma once

#include <elf.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/vec.h"

/** A link-time address, as nm prints it; a type of its own so that it cannot pass for a runtime
 * one. */
struct elf_addr {
	uint64_t value;
};

/** Addresses from `start` up to, but not including, `end`. */
struct range {
	uint64_t start, end;
};
typedef VEC(struct range) range_vec;

struct section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, address, offset, size, entry_size, alignment;
	struct bytes bytes; /* as in the file, perhaps compressed; empty if it is not all there */
};

struct segment {
	uint32_t type, flags;
	uint64_t address, offset, file_size, memory_size;
};

struct binary {
	char *path;         /* for people; the file may be gone from there */
	int fd;             /* -1 for an image in memory */
	struct stat status; /* when it was opened */
	struct file_contents contents;

	uint16_t type, machine;
	uint8_t pointer_size;
	bool big_endian;
	bool sections_damaged; /* it has section headers that cannot be read */
	uint64_t entry;
	struct bytes build_id; /* empty if there is none */

	VEC(struct section) sections; /* by their index in the file */
	VEC(struct segment) segments;
	range_vec code; /* executable sections, or segments where there are none; sorted and
	                   disjoint */
};

MUST_USE struct error *binary_open(const char *path, struct binary **ret);
/** Takes `fd`, also on failure. */
MUST_USE struct error *binary_from_fd(int fd, const char *path, struct binary **ret);
/** Copies `image`. */
MUST_USE struct error *binary_from_memory(struct bytes image, const char *path,
                                          struct binary **ret);
/** As binary_open, for a user who asks about its code: it must be linked, and whole. */
MUST_USE struct error *binary_open_linked(const char *path, struct binary **ret);
void binary_destroy(struct binary *binary);
DEFINE_DESTROY(binary_destroy, struct binary)

/** Whether the file has been overwritten in place since it was opened. */
bool binary_changed(const struct binary *binary);

/** The first section of that name, or NULL. */
const struct section *binary_section(const struct binary *binary, const char *name);
/** The first segment of that type, or NULL. */
const struct segment *binary_segment(const struct binary *binary, uint32_t type);

/** The file's bytes from `address` to the end of its segment; empty if it is not in the file. */
struct bytes binary_bytes_at(const struct binary *binary, struct elf_addr address);
/** The pointer that the file holds at `address`, before relocation; 0 if it holds none. */
uint64_t binary_pointer_at(const struct binary *binary, uint64_t address);
bool binary_offset_to_address(const struct binary *binary, uint64_t offset, struct elf_addr *ret);

static inline struct cursor binary_cursor(const struct binary *binary, struct bytes bytes)
{
	return cursor_over(bytes, binary->big_endian);
}
