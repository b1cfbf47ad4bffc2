/* Runs a loop of x86-64 code, copied to memory without a file, from main > run. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define LOOP "\xb9\x00\x00\x10\x00" /* mov $0x100000,%ecx */ "\xff\xc9\x75\xfc" /* dec, jnz */
#define CALLS "\xff\xd7"                                                        /* call *%rdi */

#define ROW(name, code)                  \
	{                                \
		name, code, sizeof(code) \
	}
static const struct {
	const char *name, *code;
	size_t size;
} kinds[] = {
        ROW("frameless", LOOP "\xc3"),
        ROW("framed", "\x55\x48\x89\xe5" LOOP "\x5d\xc3"),
        ROW("framed-caller", "\x55\x48\x89\xe5" CALLS "\x5d\xc3"),
        ROW("frameless-caller", "\x50" CALLS "\x58\xc3"),
};

static void callback(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

__attribute__((noinline)) static void run(void (*code)(void (*)(void)))
{
	while (clock() < CLOCKS_PER_SEC / 5)
		code(callback);
}

int main(int count, char **arguments)
{
	void *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
	                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t i = 0; count > 1 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(arguments[1], kinds[i].name) == 0)
			memcpy(memory, kinds[i].code, kinds[i].size);
	run(memory);
	return 0;
}
