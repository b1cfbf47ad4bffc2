# Functions as a profiling build lays them out: two more words lie before the usual ones.
	.text
	.rept 20
	.balign 8
	.long 5, 1
	.quad 0x401000, 0x401010
	.quad 0
	.long 14, 0
	jmp *(%rbp)
	.endr

	.globl main
	.type main, @function
main:	ret

	.section .debug-ghc-link-info, "", @note
	.long 0, 0, 0
	.section .note.GNU-stack, "", @progbits
