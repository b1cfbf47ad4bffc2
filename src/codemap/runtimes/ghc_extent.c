#include "codemap/runtimes/ghc_extent.h"

#include "codemap/code.h"
#include "codemap/runtimes/ghc_layout.h"

#define NOP(text)                                         \
	{                                                 \
		(const uint8_t *)(text), sizeof(text) - 1 \
	}

/* Longest first. The last byte alone could be the operand of a short jump. */
static const struct bytes nops[] = {
        NOP("\x66\x2e\x0f\x1f\x84\0\0\0\0\0"),
        NOP("\x66\x0f\x1f\x84\0\0\0\0\0"),
        NOP("\x0f\x1f\x84\0\0\0\0\0"),
        NOP("\x0f\x1f\x80\0\0\0\0"),
        NOP("\x66\x0f\x1f\x44\0\0"),
        NOP("\x0f\x1f\x44\0\0"),
        NOP("\x0f\x1f\x40\0"),
        NOP("\x0f\x1f\0"),
        NOP("\x66\x90"),
        NOP("\x90"),
};

/* The size of `code` without the no-op that ends it, if one does. */
static size_t before_nop(const uint8_t *code, size_t size)
{
	enum { SHORT_JUMP = 0xeb };
	for (const struct bytes *nop = nops; nop < nops + COUNT_OF(nops); nop++)
		if (size > nop->size && memcmp(code + size - nop->size, nop->at, nop->size) == 0 &&
		    !(nop->size == 1 && code[size - 2] == SHORT_JUMP))
			return size - nop->size;
	return size;
}

uint64_t ghc_trim_padding(const struct binary *binary, struct range range)
{
	struct bytes code = binary_bytes_at(binary, (struct elf_addr){range.start});
	size_t size = MIN(code.size, range.end - range.start), end = size;
	/* gold puts zeros after the no-ops, but an instruction may end with a zero too. */
	while (end && size - end < GHC_ALIGNMENT && !code.at[end - 1] &&
	       before_nop(code.at, end) == end)
		end--;
	for (size_t shorter; (shorter = before_nop(code.at, end)) < end;)
		size = end = shorter;
	return range.start + size;
}

/* How far the routine is known to reach, after one more of its instructions. */
static uint64_t furthest(const struct instruction *instruction, struct range range, uint64_t reach)
{
	/* A long jump is as likely to be a tail call. */
	bool is_local = instruction->control == CONTROL_BRANCH ||
	                (instruction_jumps(instruction) && instruction->size == 2);
	uint64_t target = is_local ? instruction->target : instruction->reference;
	return target < range.end ? MAX(reach, target) : reach;
}

struct ghc_routine ghc_read_routine(const struct codemap *map, struct range range)
{
	const struct binary *binary = map->sources.binary;
	struct code_run run = code_in(map, range);
	struct ghc_table table = {0};
	uint64_t reach = range.start, next_table = 0;
	bool has_cases = false;
	for (struct instruction instruction; code_next(map, &run, &instruction);) {
		reach = furthest(&instruction, range, reach);
		bool calls = instruction.control == CONTROL_CALL;
		if (instruction_falls_through(&instruction) && !calls)
			continue;
		struct jump_table cases;
		uint64_t end = run.address;
		has_cases |=
		        !calls && instruction.indirect &&
		        map->instructions->jump_table(
		                code_in(map, (struct range){end - instruction.size, end}), &cases);
		if (next_table < end)
			next_table = ghc_next_table(binary, end, range.end, &table);
		uint64_t limit = next_table < range.end ? MAX(end, table.start) : range.end;
		uint64_t next = code_skip_padding(map, (struct range){end, limit});
		bool may_start = next == limit || (next % GHC_ALIGNMENT == 0 &&
		                                   (next > end || !(has_cases || calls)));
		next = next == limit ? next_table : next;
		if (may_start && reach < next)
			return (struct ghc_routine){end, next};
		run = code_in(map, (struct range){next, range.end});
	}
	return (struct ghc_routine){ghc_trim_padding(binary, range), range.end};
}
