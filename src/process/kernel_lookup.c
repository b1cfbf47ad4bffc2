/* A BPF program that is attached to nothing prints an address with "%pS" whenever it is run. */
#include "process/kernel_lookup.h"

#include <linux/bpf.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/mem.h"

enum { FORMAT_SIZE = 8, TEXT_SIZE = 1024 };

/* The value of a map that the program and truprof both see. */
struct exchange {
	char text[TEXT_SIZE];
	uint64_t address;
};

struct kernel_lookup {
	int program;
	struct exchange *exchange;
};

/* The kernel wants the unused rest of the union to be zero, which an initialiser does not ensure.
 */
#define BPF(command, ...)                                                  \
	({                                                                 \
		union bpf_attr attr;                                       \
		memset(&attr, 0, sizeof(attr));                            \
		(void)(__VA_ARGS__);                                       \
		(int)syscall(SYS_bpf, BPF_##command, &attr, sizeof(attr)); \
	})

static int create_map(uint32_t size, uint32_t flags)
{
	return BPF(MAP_CREATE, attr.map_type = BPF_MAP_TYPE_ARRAY, attr.key_size = sizeof(uint32_t),
	           attr.value_size = size, attr.max_entries = 1, attr.map_flags = flags);
}

/* The verifier accepts a format only from a map that can no longer change. */
static int create_format(void)
{
	static const char format[FORMAT_SIZE] = "%pS";
	const uint32_t key = 0;
	AUTO(close) int map = create_map(sizeof(format), BPF_F_RDONLY_PROG);
	if (map < 0 ||
	    BPF(MAP_UPDATE_ELEM, attr.map_fd = map, attr.key = (uintptr_t)&key,
	        attr.value = (uintptr_t)format) < 0 ||
	    BPF(MAP_FREEZE, attr.map_fd = map) < 0)
		return -1;
	return take_fd(&map);
}

#define SET(register, number)                                       \
	{                                                           \
		BPF_ALU64 | BPF_MOV | BPF_K, register, 0, 0, number \
	}
#define POINT(register, map, offset)                                         \
	{BPF_LD | BPF_DW | BPF_IMM, register, BPF_PSEUDO_MAP_VALUE, 0, map}, \
	{                                                                    \
		.imm = (offset)                                              \
	}

static int load_program(int format, int exchange)
{
	const struct bpf_insn code[] = {
	        POINT(BPF_REG_1, exchange, offsetof(struct exchange, text)),
	        SET(BPF_REG_2, TEXT_SIZE),
	        POINT(BPF_REG_3, format, 0),
	        POINT(BPF_REG_4, exchange, offsetof(struct exchange, address)),
	        SET(BPF_REG_5, sizeof(uint64_t)),
	        {BPF_JMP | BPF_CALL, .imm = BPF_FUNC_snprintf},
	        {BPF_JMP | BPF_EXIT},
	};
	/* The kernel offers bpf_snprintf only to programs that may be used under the GPL. */
	return BPF(PROG_LOAD, attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	           attr.insns = (uintptr_t)code, attr.insn_cnt = COUNT_OF(code),
	           attr.license = (uintptr_t) "Dual MIT/GPL",
	           strcpy(attr.prog_name, "truprof_names"));
}

struct kernel_lookup *kernel_lookup_create(void)
{
	/* A filter may kill for a call that it does not know, and cannot be asked. */
	if (prctl(PR_GET_SECCOMP) > 0)
		return NULL;
	AUTO(close) int format = create_format();
	AUTO(close) int map = format < 0 ? -1 : create_map(sizeof(struct exchange), BPF_F_MMAPABLE);
	AUTO(close) int program = map < 0 ? -1 : load_program(format, map);
	if (program < 0)
		return NULL;
	void *exchange =
	        mmap(NULL, sizeof(struct exchange), PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	if (exchange == MAP_FAILED)
		return NULL;
	struct kernel_lookup *lookup = NEW(struct kernel_lookup);
	*lookup = (struct kernel_lookup){take_fd(&program), exchange};
	return lookup;
}

void kernel_lookup_destroy(struct kernel_lookup *lookup)
{
	munmap(lookup->exchange, sizeof(*lookup->exchange));
	close(lookup->program);
	free(lookup);
}

/* The text is "SYMBOL+0xOFFSET/0xSIZE", then perhaps " [MODULE]"; or else the bare address. */
bool kernel_lookup_find(struct kernel_lookup *lookup, uint64_t address, struct kernel_answer *ret)
{
	char *text = lookup->exchange->text;
	*text = 0;
	lookup->exchange->address = address;
	if (BPF(PROG_TEST_RUN, attr.test.prog_fd = lookup->program) < 0)
		return false;
	char *rest = strchr(text, '+');
	if (!rest)
		return false;
	*rest = 0;
	*ret = (struct kernel_answer){text, .start = address - strtoull(rest + 1, &rest, 16)};
	if (*rest != '/')
		return false;
	ret->size = strtoull(rest + 1, &rest, 16);
	if (starts_with(rest, " [")) {
		ret->module = rest + 2;
		rest[2 + strcspn(ret->module, " ]")] = 0;
	}
	return address - ret->start < ret->size;
}
