#include "runtime.h"

struct frame_record {
	const struct frame_record *caller;
	uint64_t return_address;
};

/* XPACLRI, which does nothing on a processor without pointer authentication. */
static uint64_t without_signature(uint64_t address)
{
	register uint64_t link __asm__("x30") = address;
	__asm__("hint 7" : "+r"(link));
	return link;
}

/*
 * Compilers make an ordinary call of this. gcc passes the return address and older clangs do not,
 * but with -pg both have a frame record that holds it.
 */
EXPORT void _mcount(void);
EXPORT void _mcount(void)
{
	if (!tpg_counting)
		return;
	const struct frame_record *frame = __builtin_frame_address(0);
	uint64_t from = without_signature(frame->caller->return_address);
	uint64_t to = (uint64_t)__builtin_return_address(0);
	if (!tpg_add_known(from, to, 1))
		tpg_add_new(from, to, 1);
}

EXPORT void mcount(void) __attribute__((alias("_mcount")));

void tpg_machine_switch(bool on)
{
	(void)on;
}

uint64_t tpg_machine_pc(const ucontext_t *context)
{
	return context->uc_mcontext.pc;
}
