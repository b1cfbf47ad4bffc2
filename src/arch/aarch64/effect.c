#include "arch/effect.h"

#include "arch/aarch64/fields.h"
#include "arch/registers.h"

/* As anything but an address or in an add, number 31 is the zero register. */
static void clobber(struct effect *effect, unsigned number)
{
	effect->clobbered |= number == SP ? 0 : UINT32_C(1) << number;
}

static void add_transfer(struct effect *effect, uint32_t word, bool whole, unsigned number,
                         int64_t offset)
{
	bool loads = field(word, 22, 1), is_vector = field(word, 26, 1);
	if (is_vector)
		return;
	if (whole && number != SP)
		effect_add(effect, loads ? MOVE_LOAD : MOVE_STORE, number, field(word, 5, 5),
		           offset);
	else if (loads || (field(word, 28, 1) && field(word, 23, 1)))
		clobber(effect, number);
}

static void add_pair(struct effect *effect, uint32_t word)
{
	unsigned base = field(word, 5, 5), size = field(word, 30, 2), mode = field(word, 23, 2);
	int64_t scale = field(word, 26, 1) ? 4 << size : 4 << size / 2;
	int64_t offset = signed_field(word, 15, 7) * scale, first = mode == 1 ? 0 : offset;
	add_transfer(effect, word, size == 2, field(word, 0, 5), first);
	add_transfer(effect, word, size == 2, field(word, 10, 5), first + scale);
	if (mode & 1)
		effect_add(effect, MOVE_COPY, base, base, offset);
}

static void add_single(struct effect *effect, uint32_t word)
{
	unsigned base = field(word, 5, 5), mode = field(word, 10, 2), number = field(word, 0, 5);
	bool whole = field(word, 30, 2) == 3 && !field(word, 23, 1);
	if (field(word, 24, 1)) {
		add_transfer(effect, word, whole, number, field(word, 10, 12) * INT64_C(8));
	} else if (field(word, 21, 1)) { /* with an index, or atomic */
		add_transfer(effect, word, false, number, 0);
	} else {
		int64_t offset = signed_field(word, 12, 9);
		add_transfer(effect, word, whole, number, mode == 1 ? 0 : offset);
		if (mode & 1)
			effect_add(effect, MOVE_COPY, base, base, offset);
	}
}

struct effect aarch64_effect(struct bytes code)
{
	struct cursor in = cursor_over(code, false);
	uint32_t word = cursor_u32(&in), to = field(word, 0, 5);
	struct effect effect = {0};
	/* A return address is the same one when it is signed, authenticated or stripped. */
	if (matches(word, 0xffff8000, 0xdac10000))
		return effect;
	if (matches(word, 0xbf800000, 0x91000000)) /* add, sub */
		effect_add(&effect, MOVE_COPY, to, field(word, 5, 5),
		           field(word, 30, 1) ? -(int64_t)immediate(word) : immediate(word));
	else if (to != SP && matches(word, 0xffe00000, 0xd2800000)) /* mov of a constant */
		effect_add(&effect, MOVE_CONSTANT, to, 0, field(word, 5, 16));
	else if (to != SP && matches(word, 0xffffffe0, 0xaa1f03e0)) /* mov of xzr */
		effect_add(&effect, MOVE_CONSTANT, to, 0, 0);
	else if (matches(word, 0xbfe0ffff, 0x8b2063ff)) /* add, sub of a register to sp */
		effect_add(&effect, MOVE_ADD, SP, field(word, 16, 5), field(word, 30, 1) ? -1 : 1);
	else if (to != SP && matches(word, 0xffe0ffe0, 0xaa0003e0)) /* mov */
		effect_add(&effect, MOVE_COPY, to, field(word, 16, 5), 0);
	else if (matches(word, 0x3a000000, 0x28000000))
		add_pair(&effect, word);
	else if (matches(word, 0x3a000000, 0x38000000))
		add_single(&effect, word);
	else if (matches(word, 0xbfe00000, 0x8b200000) || matches(word, 0xff800000, 0x92000000))
		effect.clobbered = UINT32_C(1) << to;      /* these can write the stack pointer */
	else if (matches(word, 0x1c000000, 0x10000000) ||  /* arithmetic with a constant */
	         (matches(word, 0x0e000000, 0x0a000000) && /* or on registers, but for ccmp */
	          !matches(word, 0x1fe00000, 0x1a400000)))
		clobber(&effect, to);
	return effect;
}
