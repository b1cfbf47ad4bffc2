/* Spends its time in main > outer > middle > hot, or reaches outer in the way that it is asked. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

#define FUNCTION static __attribute__((noinline))

static volatile unsigned sink;

FUNCTION void hot(void)
{
	for (int i = 0; i < 1000000; i++)
		sink += i;
}

/* Its calls can be reached only through a jump table. */
FUNCTION void middle(unsigned choice, volatile char *scratch)
{
	switch (choice % 6) {
	case 0:
		hot();
		break;
	case 1:
		sink *= 3;
		hot();
		sink *= 5;
		break;
	case 2:
		sink ^= 7;
		break;
	case 3:
		sink /= 9;
		break;
	case 4:
		sink <<= 2;
		break;
	default:
		sink -= 11;
	}
	*scratch = 0;
}

/* Its frame has no fixed size. */
FUNCTION void outer(void)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): the signal comes only from raise */
	for (unsigned i = 0; i < 6 || clock() < CLOCKS_PER_SEC / 5; i++) {
		char scratch[1 + i % 32];
		middle(i, scratch);
	}
}

FUNCTION _Noreturn void finish(void)
{
	outer();
	_Exit(0);
}

FUNCTION void *worker(void *argument)
{
	outer();
	sink++;
	return argument;
}

FUNCTION void handler(int number)
{
	outer();
	sink += number;
}

#ifdef __GLIBC__
FUNCTION void coroutine(void)
{
	outer();
	sink++;
}

FUNCTION void *return_address(void)
{
	return __builtin_return_address(0);
}

/* On a stack that is full of return addresses and function pointers. */
FUNCTION void run_coroutine(void)
{
	static uintptr_t stack[4096];
	static ucontext_t context, back;
	for (size_t i = 0; i < sizeof(stack) / sizeof(*stack); i++)
		stack[i] = i % 3 ? (uintptr_t)return_address() : (uintptr_t)worker;
	getcontext(&context);
	context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	context.uc_link = &back;
	makecontext(&context, coroutine, 0);
	swapcontext(&back, &context);
}
#endif

int main(int count, char **arguments)
{
	const char *way = count > 1 ? arguments[1] : "";
	pthread_t thread;
	if (strcmp(way, "thread") == 0)
		return pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL);
	if (strcmp(way, "signal") == 0)
		return signal(SIGUSR1, handler) == SIG_ERR || raise(SIGUSR1);
	if (strcmp(way, "noreturn") == 0)
		finish();
#ifdef __GLIBC__
	if (strcmp(way, "coroutine") == 0) {
		run_coroutine();
		return 0;
	}
#endif
	outer();
	return 0;
}
