/* Entries that no compiler would write. Nothing is aligned, so there is no padding to use. */
#define FUNCTION(name) .globl name; .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

	.text
FUNCTION(gives_flags)
	pushfq
	pop %rax
	ret
END(gives_flags)

FUNCTION(changes_nothing)
	ret
END(changes_nothing)

FUNCTION(also_changes_nothing)
	ret
END(also_changes_nothing)

FUNCTION(is_pointed_to)
	ret
END(is_pointed_to)

FUNCTION(only_calls)
	call also_changes_nothing
	ret
END(only_calls)

FUNCTION(only_jumps)
	jmp also_changes_nothing
END(only_jumps)

/* long flags_after_calls(long flags) */
FUNCTION(flags_after_calls)
	push %rdi
	popfq
	call changes_nothing
	lea gives_flags(%rip), %rax
	jmp *%rax
END(flags_after_calls)

/* Whether every register is the same after a call. */
FUNCTION(keeps_registers)
	.irp r, rbx, rbp, r12, r13, r14, r15
	push %\r
	.endr
	.set n, 1
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	mov $-n, %\r
	.set n, n + 1
	.endr
	call also_changes_nothing
	.set n, 1
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	cmp $-n, %\r
	jne 1f
	.set n, n + 1
	.endr
1:	sete %al
	.irp r, r15, r14, r13, r12, rbp, rbx
	pop %\r
	.endr
	ret
END(keeps_registers)

/* Gives 16 times its argument. */
FUNCTION(fills_red_zone)
	mov $-16, %rcx
1:	mov %rdi, (%rsp,%rcx,8)
	inc %rcx
	jnz 1b
	jmp sums_red_zone
END(fills_red_zone)

FUNCTION(sums_red_zone)
	xor %eax, %eax
	mov $-16, %rcx
1:	add (%rsp,%rcx,8), %rax
	inc %rcx
	jnz 1b
	ret
END(sums_red_zone)

/* Each of these loops as often as its argument says, and gives 0. */
FUNCTION(loops_to_entry)
	dec %rdi
	jnz loops_to_entry
	mov %edi, %eax
	ret
END(loops_to_entry)

FUNCTION(loops_to_second_byte)
	push %rbx
1:	mov %rdi, %rbx
	call changes_nothing
	lea -1(%rbx), %rdi
	test %rdi, %rdi
	jnz 1b
	pop %rbx
	mov %edi, %eax
	ret
END(loops_to_second_byte)

FUNCTION(loops_from_afar)
	xor %eax, %eax
1:	dec %rdi
	.rept 50
	lea 0(%rax), %rax
	.endr
	jnz 1b
	ret
END(loops_from_afar)

FUNCTION(loops_by_instruction)
	push %rdi
	pop %rcx
1:	loop 1b
	mov %ecx, %eax
	ret
END(loops_by_instruction)

FUNCTION(loops_by_table)
.Lagain:
	xor %eax, %eax
	dec %rdi
	setnz %al
	lea 2f(%rip), %rdx
	movslq (%rdx,%rax,4), %rax
	add %rdx, %rax
	jmp *%rax
1:	xor %eax, %eax
	ret
END(loops_by_table)
	.section .rodata
2:	.long 1b - 2b, .Lagain - 2b, 0
	.text

/* These give their argument plus 2 and plus 1. */
FUNCTION(runs_into_next)
	inc %edi
END(runs_into_next)

FUNCTION(is_run_into)
	lea 1(%rdi), %eax
	ret
END(is_run_into)

FUNCTION(reads_nearby)
	cmpl $42, answer(%rip)
	sete %al
	ret
END(reads_nearby)

/* It gives 1 when entered at its start, and 2 when entered at `inside`. */
FUNCTION(has_two_entries)
	push $1
	jmp 1f
.Linside:
	push $2
1:	pop %rax
	ret
END(has_two_entries)

FUNCTION(starts_with_system_call)
	syscall
	ret
END(starts_with_system_call)

FUNCTION(process_id)
	mov $39, %eax
	jmp starts_with_system_call
END(process_id)

/* Gives *its argument, or -1 if a handler skips the load. */
FUNCTION(loads_second)
	push $-1
	.cfi_adjust_cfa_offset 8
	pop %rax
	.cfi_adjust_cfa_offset -8
	.globl the_load
the_load:
	mov (%rdi), %al
	ret
END(loads_second)
	.fill 8, 1, 0xcc

	.data
answer:	.long 42
	.globl inside
inside:	.quad .Linside
	.section .note.GNU-stack, "", @progbits
