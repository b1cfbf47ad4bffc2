/* Calls each function of entries.S, and checks what it does. */
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "common.h"

long flags_after_calls(long flags), fills_red_zone(long), process_id(void);
int loops_to_entry(long), loops_to_second_byte(long), loops_from_afar(long);
int loops_by_instruction(long), loops_by_table(long), runs_into_next(int), has_two_entries(void);
bool keeps_registers(void), reads_nearby(void);
signed char loads_second(const char *address);
void is_pointed_to(void), only_calls(void), only_jumps(void);
static void (*volatile pointer)(void) = is_pointed_to;
extern int (*inside)(void);
extern const char the_load[];

static volatile long alarms;
static char *page;

KEPT void on_alarm(int number)
{
	alarms += number == SIGALRM;
}

static void on_fault(int number, siginfo_t *signal, void *context)
{
	greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	if (number != SIGSEGV || *pc != (greg_t)the_load)
		_exit(98);
	if (signal->si_addr == page)
		mprotect(page, 1, PROT_READ);
	else
		*pc += 2;
}

static void call_all(long i)
{
	enum { STATUS_AND_TRAP = 0x9d5, STATUS = 0x8d5 };
	long flags = i * 0x9e37 & STATUS;
	CHECK((flags_after_calls(flags) & STATUS_AND_TRAP) == flags);
	CHECK(keeps_registers() && reads_nearby() && fills_red_zone(i) == 16 * i);
	CHECK(!loops_to_entry(5) && !loops_to_second_byte(3) && !loops_from_afar(2));
	CHECK(!loops_by_instruction(4) && !loops_by_table(3));
	CHECK(runs_into_next(1) == 3 && has_two_entries() == 1 && inside() == 2);
	is_pointed_to();
	pointer();
	only_calls();
	only_jumps();
}

int main(int argc, char **argv)
{
	long wanted_alarms = argc > 1 ? atol(argv[1]) : 0, rounds = 0;
	signal(SIGALRM, on_alarm);
	if (wanted_alarms)
		setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
	while (rounds < 1000 || alarms < wanted_alarms)
		call_all(rounds++);
	signal(SIGALRM, SIG_IGN);

	page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
	          NULL);
	CHECK(loads_second(page) == 0 && loads_second(NULL) == -1 && process_id() == getpid());
	printf("%ld %ld\n", rounds, alarms);
	return 0;
}
