/*
 * These run before a function has saved its arguments. Like glibc's, they change only the flags,
 * %r10 and %r11.
 */
#include <cet.h>

#include "x86_64/table_layout.h"

/* The x87, SSE, AVX and AVX-512 registers, and the room that XSAVE needs for them. */
#define VECTOR_STATE 0xe7
#define VECTOR_ROOM 2688
#define XSAVE_HEADER 512

/* tpg_add_known, for the call that returns to \from. The usual path just fills one cache line. */
.macro	counter name, from
	.globl	\name
	.type	\name, @function
	.p2align 6
\name:
	.cfi_startproc
	_CET_ENDBR
	mov	tpg_table_offset(%rip), %r11
	test	%r11, %r11
	jz	2f
	mov	%fs:(%r11), %r11
	imul	$HASH_FACTOR, (%rsp), %r10d
	add	\from, %r10d
	movzwl	%r10w, %r10d
	mov	FIRST_OF_BUCKET(%r11,%r10,8), %r10d
1:	add	%r10, %r11
	mov	\from, %r10
	cmp	%r10, ARC_FROM(%r11)
	jne	3f
	mov	(%rsp), %r10
	cmp	%r10, ARC_TO(%r11)
	jne	3f
	incq	(%r11)
2:	ret
3:	mov	ARC_NEXT(%r11), %r10d
	mov	tpg_table@gottpoff(%rip), %r11
	mov	%fs:(%r11), %r11
	test	%r10d, %r10d
	jnz	1b
	mov	\from, %r11
	jmp	tpg_count_new
	.cfi_endproc
	.size	\name, . - \name
.endm

	.text
	counter	mcount, 8(%rbp)
	counter	__fentry__, 8(%rsp)
	.globl	_mcount
	.type	_mcount, @function
	.set	_mcount, mcount

/* Saves all that C may change, and adds the arc from %r11. */
	.type	tpg_count_new, @function
tpg_count_new:
	.cfi_startproc
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp	register, rax, rcx, rdx, rsi, rdi, r8, r9
	push	%\register
	.endr
	mov	%r11, %rdi
	mov	8(%rbp), %rsi
	sub	$VECTOR_ROOM, %rsp
	and	$-64, %rsp
	cmpb	$0, tpg_has_xsave(%rip)
	je	1f
	xor	%edx, %edx
	.irp	offset, 0, 8, 16, 24, 32, 40, 48, 56
	mov	%rdx, XSAVE_HEADER + \offset(%rsp)
	.endr
	mov	$VECTOR_STATE, %eax
	xsave	(%rsp)
	inc	%edx
	call	tpg_add_new
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	xrstor	(%rsp)
	jmp	2f
1:	fxsave	(%rsp)
	mov	$1, %edx
	call	tpg_add_new
	fxrstor	(%rsp)
2:	lea	-56(%rbp), %rsp
	.irp	register, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\register
	.endr
	pop	%rbp
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	ret
	.cfi_endproc
	.size	tpg_count_new, . - tpg_count_new

	.section .note.GNU-stack, "", @progbits
