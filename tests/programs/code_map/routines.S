/*
 * Hand-written code with every kind of flaw in its symbols. The labels at_* tell the tests where
 * things are, and are removed before truprof sees the file. Each spin_* takes a count of rounds.
 */
#ifdef __x86_64__
#define SPIN 1: imul %rax, %rax; dec %rdi; jnz 1b
#define HALVE shr %rdi; mov %rdi, %rsi
#define AGAIN mov %rsi, %rdi
#define CALL(target) call target
#define JUMP(target) jmp target
#define ADDRESS(target) lea target(%rip), %rax
#define JUMP_TO_ADDRESS jmp *%rax
#define POP pop %rbx
#define FILLER int3
#else
#define SPIN 1: mul x2, x2, x2; subs x0, x0, 1; b.ne 1b
#define HALVE lsr x0, x0, 1; mov x1, x0
#define AGAIN mov x0, x1
#define CALL(target) stp x29, x30, [sp, -16]!; bl target; ldp x29, x30, [sp], 16
#define JUMP(target) b target
#define ADDRESS(target) adrp x3, target; add x3, x3, :lo12:target
#define JUMP_TO_ADDRESS br x3
#define POP ldr x19, [sp], 16
#define FILLER nop
#endif

#define PUBLIC(name) .p2align 6; .globl name; name:
#define BEGIN(name) .type name, %function; PUBLIC(name)
#define END(name) .size name, . - name

	.text
PUBLIC(spin_untyped)
	SPIN
at_untyped_last:
	ret
at_padding:

BEGIN(spin_unsized)
	SPIN
	ret

BEGIN(spin_in_helper)
	CALL(at_helper)
	ret
END(spin_in_helper)

BEGIN(bystander)
	ret
END(bystander)
	.p2align 6
at_helper:
	SPIN
	ret

BEGIN(spin_in_loops)
	HALVE
first_loop:
	SPIN
	AGAIN
	.globl second_loop
second_loop:
	SPIN
	ret
END(spin_in_loops)

PUBLIC(with_local_label)
	HALVE
local_label:
	SPIN
	.type one_byte_label, %object
	.size one_byte_label, 1
one_byte_label:
	SPIN
at_after_labels:
	ret

/* Nothing leads from the label to the functions that follow it. */
PUBLIC(exported)
	ret
at_called:
	SPIN
	ret
at_taken:
	SPIN
	ret
at_pointed:
	SPIN
	ret
	.p2align 4
at_unreferenced:
	SPIN
	ret

/* Only a computed jump could lead here, and with a frame on the stack. */
	.p2align 6
at_computed:
	SPIN
	POP
	ret

BEGIN(user)
	CALL(at_called)
	ADDRESS(at_table)
	ADDRESS(at_taken)
	JUMP_TO_ADDRESS
END(user)

BEGIN(before_data)
	ret
	.p2align 4
at_table:
	.long 0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4
	.long 1, 2, 3, 1000, 0
text_label:
	.asciz "a message among the instructions"
	.p2align 4
	.type sized_table, %object
sized_table:
	.quad 0xc3, 0xd65f03c0, 0, 7
END(sized_table)
at_data_end:

	.type typed_as_data, %object
PUBLIC(typed_as_data)
	SPIN
	ret
END(typed_as_data)

BEGIN(outer)
	HALVE
	.type inner, %function
inner:
	SPIN
END(inner)
at_outer_again:
	ret
END(outer)

BEGIN(too_short)
	.cfi_startproc
	HALVE
END(too_short)
at_beyond_size:
	SPIN
	ret
	.cfi_endproc

BEGIN(first_in_entry)
	.cfi_startproc
	ret
	.type second_in_entry, %function
second_in_entry:
	SPIN
	ret
	.cfi_endproc

	.section far_code, "ax", %progbits
PUBLIC(spin_far_away)
	JUMP(at_far)
at_filler:
	.rept 5000
	FILLER
	.endr
at_far:
	SPIN
	ret

	.data
	.quad at_pointed
	.section .note.GNU-stack, "", %progbits
