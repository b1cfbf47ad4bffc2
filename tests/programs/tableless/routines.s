# Hand-written routines, most without unwind information. Each has a function pointer on its stack.
	.macro routine name
	.globl \name
	.type \name, @function
	.balign 16
\name:	lea main(%rip), %rax
	.endm

	.macro spin count
	mov $\count, %ecx
1:	dec %ecx
	jnz 1b
	.endm

	.text
	routine pushes
	push %rbp
	push %rax
	sub $40, %rsp
	mov %rax, %rbp
	spin 1000000
	add $48, %rsp
	pop %rbp
	ret
	.size pushes, .-pushes

	routine aligns
	mov %rsp, %r11
	sub $100, %rsp
	and $-64, %rsp
	push %rax
	spin 1000000
	mov %r11, %rsp
	ret
	.size aligns, .-aligns

# As in x264, its stack pointer waits in a scratch register that its helper is known to keep.
	routine trusts
	mov %rsp, %rdx
	and $-64, %rsp
	push %rax
	call helps
	call helps
	mov %rdx, %rsp
	ret
	.size trusts, .-trusts

	routine helps
	spin 500000
	ret
	.size helps, .-helps

# As in OpenSSL's hashes, its rule finds the caller through a word below the stack pointer.
	routine in_red_zone
	.cfi_startproc
	mov %rsp, %rax
	.cfi_def_cfa_register %rax
	sub $100, %rsp
	and $-64, %rsp
	mov %rax, -8(%rsp)
	.cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8 # CFA = *(%rsp - 8) + 8
	spin 1000000
	mov %rax, %rsp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size in_red_zone, .-in_red_zone

# It never returns, so only its start tells where its caller is.
	routine endless
	push %rax
	spin 500000000
	xor %edi, %edi
	call _exit@PLT
	.size endless, .-endless

# Its stack pointer is kept where reading the code cannot find it, and %rbp is its caller's.
	routine hides
	movq %rsp, %xmm0
	and $-64, %rsp
	push %rax
	spin 1000000
	movq %xmm0, %rsp
	ret
	.size hides, .-hides

	.section .note.GNU-stack, "", @progbits
