#include "binary/debuginfo.h"

/* NOT YET WRITTEN: behaves as if no binary had DWARF. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
struct debuginfo *debuginfo_create(const struct binary *file, const struct debug_search *search,
                                   struct interner *notes)
{
	return NULL;
}
void debuginfo_destroy(struct debuginfo *info)
{
}
size_t debuginfo_frames(struct debuginfo *info, struct elf_addr address,
                        const struct source_frame **ret)
{
	return 0;
}
bool debuginfo_unit(struct debuginfo *info, struct elf_addr address, struct source_unit *ret)
{
	return false;
}
bool debuginfo_subprogram(struct debuginfo *info, struct elf_addr address, struct elf_addr end,
                          struct subprogram *ret)
{
	return false;
}
