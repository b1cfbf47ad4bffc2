#include "codemap/code.h"

#include "base/sorted.h"

struct code_run code_in(const struct codemap *map, struct range range)
{
	struct bytes bytes = binary_bytes_at(map->sources.binary, (struct elf_addr){range.start});
	bytes.size = range.end > range.start ? MIN(bytes.size, range.end - range.start) : 0;
	return (struct code_run){bytes, range.start};
}

void code_advance(struct code_run *run, size_t size)
{
	*run = (struct code_run){{run->bytes.at + size, run->bytes.size - size},
	                         run->address + size};
}

bool code_next(const struct codemap *map, struct code_run *run, struct instruction *ret)
{
	if (!map->instructions || !run->bytes.size ||
	    !map->instructions->decode(run->bytes, run->address, ret))
		return false;
	code_advance(run, ret->size);
	return true;
}

bool code_next_padding(const struct codemap *map, struct code_run *run)
{
	struct cursor in = cursor_over(run->bytes, false);
	size_t unit = map->instructions ? map->instructions->alignment : 1;
	struct code_run rest = *run;
	struct instruction instruction;
	if (run->bytes.size && cursor_uint(&in, MIN(unit, run->bytes.size)) == 0)
		code_advance(&rest, in.position);
	else if (!code_next(map, &rest, &instruction) || !instruction.padding)
		return false;
	*run = rest;
	return true;
}

uint64_t code_skip_padding(const struct codemap *map, struct range range)
{
	struct code_run run = code_in(map, range);
	while (code_next_padding(map, &run))
		continue;
	return run.bytes.size ? run.address : range.end;
}

/* A static program calls the weak functions that it lacks at address 0. */
bool code_is_usual(const struct codemap *map, const struct instruction *instruction)
{
	return !instruction->unlikely &&
	       (!instruction->target ||
	        vec_covering(&map->sources.binary->code, instruction->target));
}

bool code_is_plausible(const struct codemap *map, struct range range)
{
	struct code_run run = code_in(map, range);
	bool ends = false;
	for (struct instruction instruction; code_next(map, &run, &instruction);) {
		if (!code_is_usual(map, &instruction))
			return false;
		if (!instruction.padding)
			ends = instruction.control == CONTROL_CALL ||
			       !instruction_falls_through(&instruction);
	}
	return ends && !run.bytes.size;
}
