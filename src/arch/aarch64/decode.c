/* Encodings are from the Arm Architecture Reference Manual. Code is little-endian in any file. */
#include "arch/aarch64/decode.h"

#include <elf.h>

#include "arch/aarch64/fields.h"
#include "base/cursor.h"

enum { SIZE = 4, REGISTERS = 32, FIRST_SAVED = 19, LAST_SAVED = 29, CONDITION_HI = 8 };

#define NOP UINT32_C(0xd503201f)

/* What an adr or adrp gives, or 0. */
static uint64_t relative_address(uint32_t word, uint64_t address)
{
	if (!matches(word, 0x1f000000, 0x10000000))
		return 0;
	int64_t offset = signed_field(word, 5, 19) * 4 + field(word, 29, 2);
	return word >> 31 ? (address & ~UINT64_C(0xfff)) + offset * 4096 : address + offset;
}

static void decode_control(uint32_t word, uint64_t address, struct instruction *ret)
{
	if (matches(word, 0x7c000000, 0x14000000)) { /* b, bl */
		ret->control = word >> 31 ? CONTROL_CALL : CONTROL_JUMP;
		ret->target = address + signed_field(word, 0, 26) * SIZE;
	} else if (matches(word, 0xff000000, 0x54000000) || /* b.cond */
	           matches(word, 0x7e000000, 0x34000000)) { /* cbz, cbnz */
		ret->control = CONTROL_BRANCH;
		ret->target = address + signed_field(word, 5, 19) * SIZE;
	} else if (matches(word, 0x7e000000, 0x36000000)) { /* tbz, tbnz */
		ret->control = CONTROL_BRANCH;
		ret->target = address + signed_field(word, 5, 14) * SIZE;
	} else if (matches(word, 0xfe9ff000, 0xd61f0000)) { /* br, blr, ret; also authenticated */
		static const uint8_t kinds[] = {CONTROL_JUMP, CONTROL_CALL, CONTROL_RETURN,
		                                CONTROL_TRAP};
		ret->control = kinds[field(word, 21, 2)];
		ret->indirect = ret->control == CONTROL_JUMP || ret->control == CONTROL_CALL;
	} else if (matches(word, 0xffe0001f, 0xd4200000) || word >> 16 == 0) { /* brk, udf */
		ret->control = CONTROL_TRAP;
	}
}

static int32_t stack_growth(uint32_t word)
{
	bool from_sp = field(word, 5, 5) == SP, to_sp = field(word, 0, 5) == SP;
	if (to_sp && matches(word, 0xbf800000, 0x91000000)) { /* add, sub */
		int32_t amount = (int32_t)immediate(word);
		return !from_sp ? STACK_UNKNOWN : field(word, 30, 1) ? amount : -amount;
	}
	if (to_sp && (matches(word, 0xbfe00000, 0x8b200000) || /* the same with a register */
	              matches(word, 0xff800000, 0x92000000)))  /* and */
		return STACK_UNKNOWN;
	if (from_sp && matches(word, 0x3a800000, 0x28800000)) { /* stp, ldp with write-back */
		unsigned scale = field(word, 26, 1) ? 4 << field(word, 30, 2) : 4 << (word >> 31);
		return (int32_t)(-signed_field(word, 15, 7) * scale);
	}
	if (from_sp && matches(word, 0x3b200400, 0x38000400)) /* str, ldr with write-back */
		return (int32_t)-signed_field(word, 12, 9);
	return 0;
}

static bool decode(struct bytes code, uint64_t address, struct instruction *ret)
{
	struct cursor in = cursor_over(code, false);
	uint32_t word = cursor_u32(&in), group = field(word, 25, 4), written = field(word, 0, 5);
	bool unallocated = group == 1 || group == 3 || (group == 0 && word >> 16 && !(word >> 31));
	if (in.failed || address % SIZE || unallocated)
		return false;
	*ret = (struct instruction){
	        .size = SIZE,
	        .stack_growth = stack_growth(word),
	        .padding = word == NOP || word == 0,
	        .unlikely = word >> 16 == 0,
	        .overwrites_saved = matches(word, 0x7fe0ffe0, 0x2a0003e0) && /* mov */
	                            written >= FIRST_SAVED && written <= LAST_SAVED,
	        .reference = word >> 31 ? 0 : relative_address(word, address),
	};
	ret->relative = ret->reference;
	decode_control(word, address, ret);
	return true;
}

/* What a run of instructions leaves in registers. */
struct known {
	uint64_t address[REGISTERS];
	uint32_t has_page;        /* a bit for each register, as the first page is at address 0 */
	uint64_t slot[REGISTERS]; /* where it was loaded from */
	struct jump_table loaded[REGISTERS]; /* the table whose entry it holds */
	uint64_t compared, count;
};

/* add to, base, entry, with an extension or a shift */
static void add_entry(uint32_t word, struct known *known)
{
	struct jump_table table = known->loaded[field(word, 16, 5)];
	table.base = known->address[field(word, 5, 5)];
	table.shift = field(word, 10, 3);
	table.is_signed |= field(word, 21, 1) && field(word, 15, 1);
	known->loaded[field(word, 0, 5)] = table;
}

/* True if it is an adr, an adrp, or an add that completes one. */
static bool track_address(uint32_t word, uint64_t address, struct known *known)
{
	unsigned to = field(word, 0, 5), from = field(word, 5, 5);
	if (matches(word, 0x1f000000, 0x10000000))
		known->address[to] = relative_address(word, address);
	else if (matches(word, 0xff800000, 0x91000000) && (known->has_page >> from & 1))
		known->address[to] = known->address[from] + immediate(word);
	else
		return false;
	/* Only a page is added to: a sum that is kept would make addresses of all later arithmetic.
	 */
	bool is_page = !matches(word, 0xff800000, 0x91000000);
	known->has_page = (known->has_page & ~(UINT32_C(1) << to)) | (uint32_t)is_page << to;
	return true;
}

static void step(uint32_t word, uint64_t address, struct known *known)
{
	unsigned to = field(word, 0, 5);
	uint64_t from = known->address[field(word, 5, 5)];
	if (track_address(word, address, known))
		return;
	if (matches(word, 0xffc00000, 0xf9400000)) /* ldr */
		known->slot[to] = from ? from + field(word, 10, 12) * 8 : 0;
	else if (matches(word, 0x7f80001f, 0x7100001f)) /* cmp */
		known->compared = immediate(word) + 1;
	else if (matches(word, 0xff00001f, 0x54000000 | CONDITION_HI))
		known->count = known->compared;
	else if (matches(word, 0x1c000000, 0x14000000) && word != NOP) /* any other branch */
		known->count = 0;
	else if (matches(word, 0x3f200c00, 0x38200800) && field(word, 22, 2)) /* indexed load */
		known->loaded[to] = (struct jump_table){.address = from,
		                                        .entry_size = 1 << field(word, 30, 2),
		                                        .is_signed = field(word, 23, 1)};
	else if (matches(word, 0xffc00000, 0x8b000000))
		add_entry(word, known);
}

/* Gives the register that the last instruction jumps to. */
static unsigned follow(struct code_run run, struct known *known)
{
	struct cursor in = cursor_over(run.bytes, false);
	for (uint64_t address = run.address; cursor_left(&in) > SIZE; address += SIZE)
		step(cursor_u32(&in), address, known);
	return field(cursor_u32(&in), 5, 5);
}

static uint64_t jump_slot(struct code_run run, uint64_t got)
{
	(void)got;
	struct known known = {0};
	return known.slot[follow(run, &known)];
}

static bool jump_table(struct code_run run, struct jump_table *ret)
{
	struct known known = {0};
	*ret = known.loaded[follow(run, &known)];
	ret->count = known.count;
	return ret->address && (ret->base || ret->entry_size == sizeof(uint64_t));
}

static void guess_references(struct code_run run, uint64_t low, uint64_t high, guess_vec *guesses)
{
	struct known known = {0};
	struct cursor in = cursor_over(run.bytes, false);
	for (uint64_t address = run.address; cursor_left(&in) >= SIZE; address += SIZE) {
		uint32_t word = cursor_u32(&in);
		struct guess guess = {0};
		if (matches(word, 0x7c000000, 0x14000000)) /* b, bl */
			guess = (struct guess){address + signed_field(word, 0, 26) * SIZE,
			                       word >> 31 ? CONTROL_CALL : CONTROL_JUMP};
		else if (track_address(word, address, &known) &&
		         !matches(word, 0x9f000000, 0x90000000)) /* not adrp */
			guess.target = known.address[field(word, 0, 5)];
		if (guess.target && guess.target >= low && guess.target < high)
			vec_push(guesses, guess);
	}
}

const struct instruction_set aarch64_instructions = {
        .alignment = SIZE,
        .ifunc_reloc = R_AARCH64_IRELATIVE,
        .decode = decode,
        .jump_slot = jump_slot,
        .jump_table = jump_table,
        .guess_references = guess_references,
};
