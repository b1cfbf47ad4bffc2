# The least that passes for a program of Go 1.20: two functions, one with an inlined call.
	.text
	.globl main
main:	sub $24, %rsp
	call leaf
	add $24, %rsp
	ret
	.balign 16
leaf:	lea 1(%rax), %rax
	ret
end:

	.section .gopclntab, "a"
	.balign 8
header:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 2, 1, main
	.quad names - header, units - header, files - header, values - header, list - header
names:	.asciz ""
1:	.asciz "main.main"
2:	.asciz "runtime.systemstack"
3:	.asciz "example.org/a%2eb.(*T[...]).inlined"
units:	.long 0
files:	.asciz "main.go"
values:	.byte 0
sizes:	.byte 2, 4, 48, 9, 47, 1, 0
zeros:	.byte 2, 5, 0
file:	.byte 2, 14, 0
lines:	.byte 20, 4, 2, 10, 0
calls:	.byte 0, 4, 2, 5, 1, 5, 0
	.balign 8
list:	.long 0, first - list, leaf - main, second - list, end - main, 0
first:	.long 0, 1b - names, 0, 0, sizes - values, file - values, lines - values, 3, 0, 9
	.byte 0, 0, 0, 4
	.long 0, 0, calls - values, -1, -1, -1, 0
second:	.long leaf - main, 2b - names, 0, 0, zeros - values, file - values, lines - values, 0, 0, 3
	.byte 0, 2, 0, 0
tree:	.long 0, 3b - names, 0, 20

	.data
	.balign 8
	.quad header, names
	.fill 20, 8, 0
	.quad main
	.fill 17, 8, 0
	.quad tree
