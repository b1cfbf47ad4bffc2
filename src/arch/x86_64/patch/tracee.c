#include "arch/x86_64/patch/patcher.h"

#if defined(__x86_64__)

#include <asm/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "arch/x86_64/patch/routines.h"
#include "arch/x86_64/patch/writer.h"

enum { CODE_SEGMENT_64 = 0x33 };

typedef struct user_regs_struct user_registers;

static user_registers named(const struct thread_state *state)
{
	user_registers all;
	memcpy(&all, state->words, sizeof(all));
	return all;
}

static bool write_one(pid_t tid, size_t offset, uint64_t value)
{
	return ptrace(PTRACE_POKEUSER, tid, offset, value) == 0;
}

static bool get(pid_t tid, struct tracee_state *ret)
{
	struct thread_state state;
	if (!thread_state_get(tid, &state))
		return false;
	user_registers all = named(&state);
	*ret = (struct tracee_state){all.rip, all.rsp, thread_state_call(&state),
	                             all.cs == CODE_SEGMENT_64};
	return true;
}

static bool move(pid_t tid, uint64_t pc, uint64_t sp)
{
	return write_one(tid, offsetof(user_registers, rip), pc) &&
	       write_one(tid, offsetof(user_registers, rsp), sp);
}

static bool set_table(pid_t tid, uint64_t address)
{
	return write_one(tid, offsetof(user_registers, gs_base), address);
}

static bool takes_table_register(const struct system_call *call)
{
	int request = (int)call->arguments[0];
	return call->number == SYS_arch_prctl && (request == ARCH_SET_GS || request == ARCH_GET_GS);
}

/* syscall; mov $SYS_rt_sigreturn,%eax; syscall */
static const uint8_t gate[] = {0x0f, 0x05, 0xb8, U32(SYS_rt_sigreturn), 0x0f, 0x05};

/* The kernel's ucontext. With no floating-point state in it, that is reset, as a call may. */
struct frame {
	uint64_t flags, link;
	stack_t stack;
	struct sigcontext context;
	uint64_t signal_mask;
};

static uint64_t make_frame(const struct thread_state *state, uint64_t signal_mask,
                           struct buffer *out)
{
	user_registers r = named(state);
	/* A size of 0 is refused, which leaves the thread's signal stack as it is. */
	struct frame frame = {
	        .context = {r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rdi, r.rsi,
	                    r.rbp, r.rbx, r.rdx, r.rax, r.rcx, r.rsp, r.rip, r.eflags, r.cs},
	        .signal_mask = signal_mask,
	};
	buffer_add(out, &frame, sizeof(frame));
	return (r.rsp - RED_ZONE - sizeof(frame)) & -16;
}

static bool aim(pid_t tid, struct thread_state state, uint64_t at, uint64_t frame,
                const struct system_call *call)
{
	thread_state_call_again(&state, call);
	user_registers all = named(&state);
	all.rip = at;
	all.rsp = frame;
	memcpy(state.words, &all, sizeof(all));
	return thread_state_set(tid, &state);
}

const struct tracee_access x86_64_tracee = {
        .get = get,
        .move = move,
        .set_table = set_table,
        .saved_arguments = SAVED_ARGUMENTS,
        .takes_table_register = takes_table_register,
        .table_register = "%gs",
        .table_register_function = "arch_prctl",
        .table_register_call = SYS_arch_prctl,
        .gate = {gate, sizeof(gate)},
        .make_frame = make_frame,
        .aim = aim,
};

#endif
