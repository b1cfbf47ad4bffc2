#include "arch/thread_state.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buffer.h"

/* In the order of struct user_regs_struct, which only an x86-64 build has. */
enum { R15, R14, R13, R12, BP, BX, R11, R10, R9, R8, AX, CX, DX, SI, DI, CALL, IP, CS, FLAGS, SP };
enum { NARROW_CODE_SEGMENT = 0x23, CALL_INSTRUCTION_SIZE = 2, GET_REGISTERS = 12, SET_REGISTERS };

static const uint8_t wide_arguments[] = {DI, SI, DX, R10, R8, R9};
static const uint8_t narrow_arguments[] = {BX, CX, DX, SI, DI, BP};

/* The calls of 32-bit programs that work as their 64-bit namesakes do. */
static const struct {
	long narrow, wide;
} shared_calls[] = {{3, SYS_read},       {4, SYS_write},       {6, SYS_close},
                    {239, SYS_sendfile}, {355, SYS_getrandom}, {369, SYS_sendto},
                    {371, SYS_recvfrom}};

static bool is_narrow(const struct thread_state *state)
{
	return state->words[CS] == NARROW_CODE_SEGMENT;
}

bool thread_state_get(pid_t tid, struct thread_state *ret)
{
	return syscall(SYS_ptrace, GET_REGISTERS, tid, NULL, ret->words) == 0;
}

bool thread_state_set(pid_t tid, const struct thread_state *state)
{
	return syscall(SYS_ptrace, SET_REGISTERS, tid, NULL, state->words) == 0;
}

const struct register_layout *thread_state_registers(const struct thread_state *state,
                                                     struct registers *ret)
{
	static const uint8_t wide[] = {AX, DX, CX,  BX,  SI,  DI,  BP,  SP,
	                               R8, R9, R10, R11, R12, R13, R14, R15};
	static const uint8_t narrow[] = {AX, CX, DX, BX, SP, BP, SI, DI};
	bool is_32 = is_narrow(state);
	ret->pc = state->words[IP];
	ret->known = 0;
	for (size_t i = 0; i < (is_32 ? sizeof(narrow) : sizeof(wide)); i++)
		register_set(ret, i,
		             is_32 ? (uint32_t)state->words[narrow[i]] : state->words[wide[i]]);
	return register_layout_for(EM_X86_64, is_32 ? 4 : 8);
}

struct system_call thread_state_call(const struct thread_state *state)
{
	long number = (int32_t)state->words[CALL];
	struct system_call call = {MAX(number, NO_SYSTEM_CALL),
	                           .result = (int64_t)state->words[AX]};
	for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
		call.arguments[i] = is_narrow(state) ? (uint32_t)state->words[narrow_arguments[i]]
		                                     : state->words[wide_arguments[i]];
	if (!is_narrow(state) || number < 0)
		return call;
	call.result = (int32_t)call.result;
	call.number = OTHER_SYSTEM_CALL;
	for (size_t i = 0; i < COUNT_OF(shared_calls); i++)
		if (shared_calls[i].narrow == number)
			call.number = shared_calls[i].wide;
	return call;
}

void thread_state_set_result(struct thread_state *state, int64_t result, bool final)
{
	state->words[AX] = result;
	if (final)
		state->words[CALL] = (uint64_t)NO_SYSTEM_CALL;
}

void thread_state_call_again(struct thread_state *state, const struct system_call *call)
{
	/* No 32-bit call is continued by another. */
	thread_state_set_result(state, is_narrow(state) ? (long)state->words[CALL] : call->number,
	                        true);
	state->words[IP] -= CALL_INSTRUCTION_SIZE;
	for (size_t i = 0; i < COUNT_OF(call->arguments); i++)
		state->words[(is_narrow(state) ? narrow_arguments : wide_arguments)[i]] =
		        call->arguments[i];
}

void thread_exec_again(pid_t tid, const char *path)
{
	static const uint8_t code[] = {
	        0x48, 0x8b, 0x04, 0x24,                   /* mov (%rsp), %rax: argc */
	        0x48, 0x8d, 0x74, 0x24, 0x08,             /* lea 8(%rsp), %rsi: argv */
	        0x48, 0x8d, 0x54, 0xc6, 0x08,             /* lea 8(%rsi,%rax,8), %rdx: envp */
	        0xb8, 59,   0,    0,    0,    0x0f, 0x05, /* execve */
	        0xbf, 126,  0,    0,    0,                /* mov $126, %edi */
	        0xb8, 231,  0,    0,    0,    0x0f, 0x05, /* exit_group */
	};
	struct thread_state state;
	if (!thread_state_get(tid, &state) || is_narrow(&state))
		return;
	AUTO(vec_deinit) struct buffer patch = {0};
	buffer_add(&patch, code, sizeof(code));
	buffer_add_string(&patch, path);
	buffer_add_uint(&patch, 0, sizeof(uint64_t), false);
	struct cursor in = cursor_over(buffer_bytes(&patch), false);
	for (uint64_t at = state.words[IP]; cursor_left(&in) >= sizeof(at); at += sizeof(at))
		if (ptrace(PTRACE_POKETEXT, tid, at, cursor_u64(&in)) < 0)
			return;
	state.words[DI] = state.words[IP] + sizeof(code);
	thread_state_set(tid, &state);
}
