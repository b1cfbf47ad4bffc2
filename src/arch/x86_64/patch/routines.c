/*
 * The routines keep what they save in their own red zone and leave the stack pointer alone, so a
 * sample anywhere in them is unwound in one way.
 */
#include "arch/x86_64/patch/routines.h"

#if defined(__x86_64__)

#include <signal.h>
#include <sys/syscall.h>

#include "arch/tracee.h"
#include "base/arc_table.h"

#define IN_TABLE(field) "i"(offsetof(struct arc_table, field))
#define IN_ARC(field) "i"(offsetof(struct arc, field))

_Static_assert(sizeof(struct arc) == 1 << 5, "as used here");

/* It never runs: only within a function can assembly be given constants. */
__attribute__((used)) static void define_routines(void)
{
	/* clang-format off */
	__asm__ volatile(
	"	.pushsection .rodata\n"
	"	.balign 4\n"
	"	.globl x86_64_routines\n"
	"x86_64_routines:\n"
	"	.long .Lend - .Lcode, .Lfind_with_target - .Lcode, .Lfind - .Lcode\n"
	"	.long .Lring - .Lcode, .Ldoorbell - .Lcode, .Lring_for_system_call - .Lcode\n"
	".Lcode:\n"
	".Lfind_with_target:\n"
	"	mov %%rdx,-8(%%rsp)\n"
	"	jmp 1f\n"
	".Lfind:\n"
	"	mov %%rdx,-8(%%rsp)\n"
	"	xor %%edx,%%edx\n"
	"1:	mov %%rsi,-16(%%rsp)\n"
	"	mov %%rdi,-24(%%rsp)\n"
	"	mov %%eax,%%edi\n"
	"	add %%edx,%%eax\n"
	"	imul %[factor],%%eax\n"
	"	add %%ecx,%%eax\n"
	"	movzwl %%ax,%%esi\n"
	"	mov %%gs:%c[first](,%%rsi,8),%%eax\n"
	"2:	test %%eax,%%eax\n"
	"	jz 4f\n"
	"	cmp %%gs:%c[from](%%rax),%%rcx\n"
	"	jne 3f\n"
	"	cmp %%gs:%c[to](%%rax),%%rdx\n"
	"	jne 3f\n"
	"	cmp %%gs:%c[tag](%%rax),%%edi\n"
	"	je 5f\n"
	"3:	mov %%gs:%c[next](%%rax),%%eax\n"
	"	jmp 2b\n"
	/* With no tracer, new threads share a table. The room after it takes any that race here. */
	"4:	cmpl %[capacity],%%gs:%c[used]\n"
	"	jae 5f\n"
	"	inc %%eax\n"
	"	lock xadd %%eax,%%gs:%c[used]\n"
	"	shl $5,%%eax\n"
	"	add %[arcs],%%eax\n"
	"	mov %%rcx,%%gs:%c[from](%%rax)\n"
	"	mov %%rdx,%%gs:%c[to](%%rax)\n"
	"	mov %%edi,%%gs:%c[tag](%%rax)\n"
	"	mov %%gs:%c[first](,%%rsi,8),%%edx\n"
	"	mov %%edx,%%gs:%c[next](%%rax)\n"
	"	mov %%eax,%%gs:%c[first](,%%rsi,8)\n"
	"5:	mov %%eax,%%gs:%c[latest](,%%rsi,8)\n"
	"	mov -8(%%rsp),%%rdx\n"
	"	mov -16(%%rsp),%%rsi\n"
	"	mov -24(%%rsp),%%rdi\n"
	"	ret\n"
	"	.popsection\n"
	:: [factor] "i"(ARC_HASH_FACTOR), [capacity] "i"(ARC_CAPACITY), [used] IN_TABLE(used),
	   [first] IN_TABLE(buckets[0].first), [latest] IN_TABLE(buckets[0].latest),
	   [arcs] IN_TABLE(arcs), [from] IN_ARC(key.from), [to] IN_ARC(key.to),
	   [tag] IN_ARC(key.tag), [next] IN_ARC(next));

	/*
	 * The bell is a signal that is ignored by default, so with no tracer nothing comes of it.
	 * The tracer clears the table's flag in answer. If it stays set, the bell is not rung again.
	 */
	__asm__ volatile(
	"	.pushsection .rodata\n"
	".Lring_for_system_call:\n"
	"	mov %%rcx,-32(%%rsp)\n"
	"	lea -%c[ptrace](%%rdi),%%ecx\n"
	"	jrcxz 1f\n"
	"	lea -%c[execve](%%rdi),%%ecx\n"
	"	jrcxz 1f\n"
	"	lea -%c[arch_prctl](%%rdi),%%ecx\n"
	"	jrcxz 1f\n"
	"	jmp 3f\n"
	".Lring:\n"
	"	mov %%rcx,-32(%%rsp)\n"
	"1:	mov %%gs:%c[ringing],%%ecx\n"
	"	jrcxz 2f\n"
	"	jmp 3f\n"
	"2:	movl $1,%%gs:%c[ringing]\n"
	"	mov %%rdi,-24(%%rsp)\n"
	"	mov %%rsi,-16(%%rsp)\n"
	"	mov %%rdx,-8(%%rsp)\n"
	"	mov %%rax,-40(%%rsp)\n"
	"	mov %%r10,-48(%%rsp)\n"
	"	mov %%r11,-56(%%rsp)\n"
	"	movq %[all_but_bell],-64(%%rsp)\n"
	"	lea -64(%%rsp),%%rsi\n"
	"	lea -72(%%rsp),%%rdx\n"
	"	mov $8,%%r10d\n"
	"	mov %[set_mask],%%edi\n"
	"	mov %[sigprocmask],%%eax\n"
	"	syscall\n"
	"	mov %[gettid],%%eax\n"
	"	syscall\n"
	"	mov %%eax,%%edi\n"
	"	mov %[bell],%%esi\n"
	"	mov %[tkill],%%eax\n"
	"	syscall\n"
	".Ldoorbell:\n"
	"	mov %%rdx,%%rsi\n"
	"	mov $0,%%edx\n"
	"	mov %[set_mask],%%edi\n"
	"	mov %[sigprocmask],%%eax\n"
	"	syscall\n"
	"	mov -24(%%rsp),%%rdi\n"
	"	mov -16(%%rsp),%%rsi\n"
	"	mov -8(%%rsp),%%rdx\n"
	"	mov -40(%%rsp),%%rax\n"
	"	mov -48(%%rsp),%%r10\n"
	"	mov -56(%%rsp),%%r11\n"
	"3:	mov -32(%%rsp),%%rcx\n"
	"	ret\n"
	".Lend:\n"
	"	.popsection\n"
	:: [ringing] IN_TABLE(spare[TABLE_RINGING]), [bell] "i"(BELL_SIGNAL),
	   [all_but_bell] "i"(~(1 << (BELL_SIGNAL - 1))), [set_mask] "i"(SIG_SETMASK),
	   [sigprocmask] "i"(SYS_rt_sigprocmask), [gettid] "i"(SYS_gettid), [tkill] "i"(SYS_tkill),
	   [ptrace] "i"(SYS_ptrace), [execve] "i"(SYS_execve), [arch_prctl] "i"(SYS_arch_prctl));
	/* clang-format on */
}

#endif
