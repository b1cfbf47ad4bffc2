# What GHC 9.6 and 9.10 make with -fexpose-internal-symbols and -finfo-table-map.
	.text
	.globl main
	.type main, @function
main:	.cfi_startproc
	ret
	.cfi_endproc
	.size main, .-main

	.balign 8
_Lazzy_sieve_r1jN_entry:
	.long 5, 1, 0, 0, 14, 0
	jmp *(%rbp)

	.balign 8
.Lslow:	jmp *(%rbp)
	.balign 8
	.quad .Lslow - .Lgo		# with its sign extended
	.quad 4
	.long 0, 4, 0, 0, 14, 0
.Lgo:	jmp *(%rbp)

	.balign 8
	.long 1, 0, 16, 0
.Lthunk:	jmp *(%rbp)
	.balign 8
	.long 0, 0, 30, 0		# a return point
	jmp *(%rbp)

	.data
texts:	.asciz ""
go:	.asciz "$wgo_r1jU_info"
sat:	.asciz "sat_s1kj_info"
outer:	.asciz "outer"
old:	.asciz "Old"
new:	.asciz "New"

	.balign 8
	.quad 0, texts, 1		# 9.6
	.quad .Lgo
	.long go - texts, 0, 0, outer - texts, old - texts, 0, 0, 0

entries: .quad .Lthunk
rows:	.long sat - texts, 16, 0, outer - texts, 0, 0
	.quad 0, 0, 1, entries, rows, 24, texts, 64	# 9.10
	.long 0, new - texts

	.section .rodata
	.asciz "GHCRTS"
	.section .note.GNU-stack, "", @progbits
