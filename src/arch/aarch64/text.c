/* Capstone is loaded on first use: relocating its tables would slow down every other command. */
#include "arch/aarch64/text.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#include "base/mem.h"

struct aarch64_disassembler {
	struct disassembler base;
	csh handle;
	__typeof__(&cs_disasm) disassemble;
	__typeof__(&cs_free) release;
	__typeof__(&cs_close) close;
};

static bool spell(struct disassembler *base, struct code_run run, char text[INSTRUCTION_TEXT_SIZE])
{
	const struct aarch64_disassembler *self = (struct aarch64_disassembler *)base;
	cs_insn *read;
	if (!self->disassemble(self->handle, run.bytes.at, run.bytes.size, run.address, 1, &read))
		return false;
	snprintf(text, INSTRUCTION_TEXT_SIZE, "%s%s%s", read->mnemonic, *read->op_str ? " " : "",
	         read->op_str);
	self->release(read, 1);
	return true;
}

static void destroy(struct disassembler *base)
{
	struct aarch64_disassembler *self = (struct aarch64_disassembler *)base;
	self->close(&self->handle);
	free(self);
}

struct error *aarch64_disassembler_create(struct disassembler **ret)
{
	AUTO(free) char *name = mem_printf("libcapstone.so.%d", CS_API_MAJOR);
	void *library = dlopen(name, RTLD_LAZY);
	if (!library)
		return error_new("disassembling aarch64 needs %s, which cannot be loaded", name);
	__typeof__(&cs_open) open = dlsym(library, "cs_open");
	csh handle;
	if (!open || open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
		return error_new("%s was built without aarch64", name);
	struct aarch64_disassembler *self = NEW(struct aarch64_disassembler);
	*self = (struct aarch64_disassembler){{spell, destroy},
	                                      handle,
	                                      dlsym(library, "cs_disasm"),
	                                      dlsym(library, "cs_free"),
	                                      dlsym(library, "cs_close")};
	*ret = &self->base;
	return NULL;
}
