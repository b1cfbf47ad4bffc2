/*
 * A JIT compiler in miniature, driven by its arguments. Code is a copy of one loop, in slot 0 or 1.
 *
 *	map FORMAT     writes to its perf map; each %lx is the address of slot 0
 *	dump FLAGS     starts a jitdump file
 *	load NAME      records code at slot 0, all of it on line 7 of NAME.src
 *	move SLOT      records that the latest code has moved
 *	junk -         writes a record with an impossible size
 *	slot SLOT      chooses the slot to run
 *	run MS         runs for that much CPU time
 *	fork -         goes on in a child, and waits for it
 *	shell COMMAND  runs a command, with the perf map's path in $MAP
 *
 * It prints the path of each perf map that it may leave behind.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SLOT_SIZE = 0x100 };

extern char __start_template[], __stop_template[];

__attribute__((section("template"), used, no_stack_protector)) static void count_down(long count)
{
	while (count--)
		__asm__ volatile("");
}

static char *code, map_path[64];
static FILE *dump;
static uint64_t loads;

static uint64_t now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void record(uint32_t kind, const void *fields, size_t size, const char *text)
{
	size_t length = text ? strlen(text) + 1 : 0;
	uint64_t head[] = {kind | (16 + size + length) << 32, now(CLOCK_MONOTONIC)};
	fwrite(head, sizeof(head), 1, dump);
	fwrite(fields, size, 1, dump);
	fwrite(text ? text : "", length, 1, dump);
}

/* The stream is flushed only at exit, as real ones may be. */
static void start_dump(uint64_t flags)
{
	char path[64];
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	setvbuf(dump, NULL, _IOFBF, 1 << 20);
	uint32_t head[] = {0x4a695444, 1, 40, 0, 0, getpid(), 0, 0, flags, 0};
	fwrite(head, sizeof(head), 1, dump);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		abort();
}

static void load(const char *name)
{
	char file[64];
	uint64_t start = (uintptr_t)code;
	snprintf(file, sizeof(file), "%s.src", name);
	uint64_t lines[] = {start, 1, start, 7}, fields[] = {0, start, start, SLOT_SIZE, ++loads};
	record(2, lines, sizeof(lines), file);
	record(0, fields, sizeof(fields), name);
}

static void move(long slot)
{
	uint64_t from = (uintptr_t)code, to = from + slot * SLOT_SIZE;
	uint64_t fields[] = {0, to, from, to, SLOT_SIZE, loads};
	record(1, fields, sizeof(fields), NULL);
}

static void write_map(const char *format)
{
	FILE *map = fopen(map_path, "w");
	fprintf(map, format, code, code, code);
	fclose(map);
}

static void name_map(void)
{
	snprintf(map_path, sizeof(map_path), "/tmp/perf-%d.map", getpid());
	setenv("MAP", map_path, 1);
	dprintf(STDOUT_FILENO, "%s\n", map_path);
}

static void go_on_in_child(void)
{
	if (fork()) {
		wait(NULL);
		exit(0);
	}
	name_map();
}

static void run(long slot, long milliseconds)
{
	uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000;
	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		((void (*)(long))(code + slot * SLOT_SIZE))(1000000);
}

int main(int argc, char **argv)
{
	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
	            0);
	for (size_t i = 0; i < 2; i++)
		memcpy(code + i * SLOT_SIZE, __start_template, __stop_template - __start_template);
	__builtin___clear_cache(code, code + 2L * SLOT_SIZE);
	name_map();
	long slot = 0;
	for (int i = 1; i + 1 < argc; i += 2) {
		const char *verb = argv[i], *text = argv[i + 1];
		long number = strtol(text, NULL, 10);
		if (!strcmp(verb, "map"))
			write_map(text);
		else if (!strcmp(verb, "dump"))
			start_dump(number);
		else if (!strcmp(verb, "load"))
			load(text);
		else if (!strcmp(verb, "move"))
			move(number);
		else if (!strcmp(verb, "junk"))
			fwrite((uint64_t[2]){0}, 16, 1, dump);
		else if (!strcmp(verb, "slot"))
			slot = number;
		else if (!strcmp(verb, "run"))
			run(slot, number);
		else if (!strcmp(verb, "fork"))
			go_on_in_child();
		else if (system(text) != 0)
			return 1;
	}
	return 0;
}
