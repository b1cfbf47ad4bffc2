/* The program's own unwinder must not notice the stubs. Build it with -fnon-call-exceptions. */
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "common.h"

static volatile long sink, seen, whole;

struct guard {
	~guard()
	{
		sink = sink + 1;
	}
};

extern "C" {

KEPT int throws(int x)
{
	if (x % 2)
		throw x;
	return x;
}

KEPT int passes_on(int x)
{
	return throws(x) + 1;
}

KEPT int loads(const int *address)
{
	return *address;
}

KEPT void tiny()
{
	__asm__ volatile("");
}

KEPT void spins()
{
	for (;;)
		seen = 1;
}

void lands_early(int x);
}

/* An exception lands three bytes into this, where its first instructions also lead. */
__asm__(R"(
	.pushsection .text
	.type lands_early, @function
lands_early:
	.cfi_startproc
	.cfi_personality 0x9b, DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b, 4f
	push %rbx
	.cfi_adjust_cfa_offset 8
	xor %eax, %eax
1:	test %rax, %rax
	jnz 3f
	call throws
2:	pop %rbx
	ret
3:	mov %rax, %rdi
	call _Unwind_Resume@plt
5:	.cfi_endproc
	.size lands_early, . - lands_early
	.section .gcc_except_table, "a"
4:	.byte 0xff, 0xff, 1, 8
	.byte 0, 2b - lands_early, 1b - lands_early, 0
	.byte 2b - lands_early, 5b - 2b, 0, 0
	.popsection
)");

static void case_throws(char **)
{
	int caught = 0;
	for (int i = 0; i < 1000; i++)
		try {
			guard each;
			i % 4 < 2 ? (void)passes_on(i) : lands_early(i);
		} catch (int) {
			caught++;
		}
	CHECK(caught == 500 && sink == 1000);
}

static void case_faults(char **)
{
	struct sigaction action = {};
	action.sa_handler = [](int) { throw 1; };
	action.sa_flags = SA_NODEFER;
	sigaction(SIGSEGV, &action, nullptr);
	for (int i = 0; i < 100; i++)
		try {
			loads(nullptr);
		} catch (int) {
			sink = sink + 1;
		}
	CHECK(sink == 100);
}

static void *root()
{
	void *frames[64];
	return frames[backtrace(frames, 64) - 1];
}

static void case_backtraces(char **)
{
	static void *expected = root();
	signal(SIGALRM, [](int) {
		seen = seen + 1;
		whole = whole + (root() == expected);
	});
	struct itimerval often = {{0, 1000}, {0, 1000}};
	setitimer(ITIMER_REAL, &often, nullptr);
	while (seen < 100)
		tiny();
	signal(SIGALRM, SIG_IGN);
	CHECK(whole == seen);
}

static void *cancelled(void *body)
{
	guard once;
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
	((void (*)())body)();
	return nullptr;
}

static void call_for_ever()
{
	for (;; seen = 1)
		tiny();
}

static void case_cancels(char **)
{
	for (int i = 0; i < 40; i++) {
		pthread_t thread;
		seen = 0;
		pthread_create(&thread, nullptr, cancelled,
		               (void *)(i % 2 ? spins : call_for_ever));
		while (!seen)
			usleep(100);
		pthread_cancel(thread);
		pthread_join(thread, nullptr);
	}
	CHECK(sink == 40);
}

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	CASE(throws)
	CASE(faults)
	CASE(backtraces)
	CASE(cancels)
	return 2;
}
