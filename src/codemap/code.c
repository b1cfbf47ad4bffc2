#include "codemap/code.h"

#include "base/sorted.h"

struct code_run code_in(const struct codemap *map, struct range range)
{
	struct bytes bytes = binary_bytes_at(map->sources.binary, (struct elf_addr){range.start});
	bytes.size = range.end > range.start ? MIN(bytes.size, range.end - range.start) : 0;
	return (struct code_run){bytes, range.start};
}

static void advance(struct code_run *run, size_t size)
{
	*run = (struct code_run){{run->bytes.at + size, run->bytes.size - size},
	                         run->address + size};
}

bool code_next(const struct codemap *map, struct code_run *run, struct instruction *ret)
{
	if (!map->instructions || !run->bytes.size ||
	    !map->instructions->decode(run->bytes, run->address, ret))
		return false;
	advance(run, ret->size);
	return true;
}

uint64_t code_skip_padding(const struct codemap *map, struct range range)
{
	size_t unit = map->instructions ? map->instructions->alignment : 1;
	struct code_run run = code_in(map, range);
	while (run.bytes.size) {
		uint64_t address = run.address;
		struct cursor in = cursor_over(run.bytes, false);
		struct instruction instruction;
		if (cursor_uint(&in, MIN(unit, run.bytes.size)) == 0)
			advance(&run, in.position);
		else if (!code_next(map, &run, &instruction) || !instruction.padding)
			return address;
	}
	return range.end;
}

bool code_is_plausible(const struct codemap *map, struct range range)
{
	struct code_run run = code_in(map, range);
	bool ends = false;
	for (struct instruction instruction; code_next(map, &run, &instruction);) {
		if (instruction.unlikely ||
		    (instruction.target &&
		     !vec_covering(&map->sources.binary->code, instruction.target)))
			return false;
		if (!instruction.padding)
			ends = instruction.control == CONTROL_CALL ||
			       !instruction_falls_through(&instruction);
	}
	return ends && !run.bytes.size;
}
