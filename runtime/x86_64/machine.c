#include <cpuid.h>

#include "runtime.h"
#include "x86_64/table_layout.h"

_Static_assert(HASH_FACTOR == ARC_HASH_FACTOR && ARC_BUCKETS == 1 << 16 &&
                       sizeof(struct arc_bucket) == 8 &&
                       FIRST_OF_BUCKET == offsetof(struct arc_table, buckets[0].first) &&
                       offsetof(struct arc, count) == 0 &&
                       ARC_FROM == offsetof(struct arc, key.from) &&
                       ARC_TO == offsetof(struct arc, key.to) &&
                       ARC_NEXT == offsetof(struct arc, next),
               "mcount.S must agree with the arc table");

/* With -flto the calls appear too late to draw mcount.S out of the archive, and would go to libc.
 */
__asm__(".globl mcount");

bool tpg_has_xsave;
/** Where tpg_table lies from the thread pointer, or 0 while calls are not counted. */
ptrdiff_t tpg_table_offset;

void tpg_machine_switch(bool on)
{
	static bool has_asked; /* CPUID is slow in a virtual machine */
	unsigned a, b, c, d;
	if (!has_asked)
		tpg_has_xsave = __get_cpuid(1, &a, &b, &c, &d) && (c & bit_OSXSAVE);
	has_asked = true;
	tpg_table_offset = on ? (char *)&tpg_table - (char *)__builtin_thread_pointer() : 0;
}

uint64_t tpg_machine_pc(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_RIP];
}
