/* Where indirect jumps may lead. To miss a place could break the program, so these err to excess.
 */
#include "arch/x86_64/decode.h"
#include "arch/x86_64/patch/planner.h"
#include "base/sorted.h"

/* Where the code does not check its index. */
enum { LONGEST_TABLE = 1 << 12 };

static bool read_entry(const struct planner *planner, const struct jump_table *table, size_t i,
                       uint64_t *ret)
{
	struct bytes bytes = patch_bytes_at(planner->input, table->address + i * table->entry_size);
	if (bytes.size < table->entry_size)
		return false;
	int32_t offset;
	memcpy(&offset, bytes.at, sizeof(offset));
	if (table->entry_size == sizeof(offset))
		*ret = table->base + offset;
	else
		memcpy(ret, bytes.at, sizeof(*ret));
	return *ret >= planner->low && *ret < planner->high;
}

enum dispatch survey_dispatch(const struct planner *planner, struct code_run run, uint64_t entry)
{
	struct jump_table table;
	uint64_t target;
	if (!x86_64_instructions.jump_table(run, &table) ||
	    !read_entry(planner, &table, 0, &target))
		return DISPATCH_ANYWHERE;
	/* An array of pointers to functions can look the same as a table of cases. */
	if (table.entry_size == sizeof(uint64_t) && target != entry &&
	    *mark_at(planner, target) & MARK_ENTRY)
		return DISPATCH_ANYWHERE;
	size_t count = table.count ? table.count : LONGEST_TABLE;
	bool has_cases = false, has_entry = false;
	for (size_t i = 0; i < count && read_entry(planner, &table, i, &target); i++) {
		has_entry |= target == entry;
		has_cases |= !(*mark_at(planner, target) & MARK_ENTRY);
	}
	if (!has_cases)
		return DISPATCH_ANYWHERE;
	return has_entry ? DISPATCH_LOOP : DISPATCH_INSIDE;
}

static bool pin(struct planner *planner, uint64_t address)
{
	uint8_t *mark = mark_at(planner, address);
	if (!(*mark & MARK_START))
		return false;
	*mark |= MARK_PINNED;
	if (is_cramped(planner, address))
		cramped_expose(planner, address);
	return true;
}

/* A case that cannot occur may lead there. */
static bool ends_function(const struct planner *planner, uint64_t address)
{
	const struct patch_extent *extent = vec_floor(&planner->input->extents, end, address);
	return extent && extent->end == address;
}

void survey_pointers(struct planner *planner, u64_vec *references)
{
	vec_each (pointer, &planner->input->pointers)
		pin(planner, *pointer);
	sort_by_key(references->at, references->count, sizeof(uint64_t), 0);
	for (size_t i = 0; i < references->count; i++) {
		uint64_t start = references->at[i], target;
		if (i > 0 && start == references->at[i - 1])
			continue;
		struct jump_table table = {start, start, .entry_size = sizeof(int32_t)};
		for (size_t at = 0; read_entry(planner, &table, at, &target); at++)
			if (!pin(planner, target) && !ends_function(planner, target))
				break;
	}
}
