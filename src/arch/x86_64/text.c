#include "arch/x86_64/text.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

#include "arch/x86_64/mnemonic.h"
#include "base/mem.h"

struct x86_disassembler {
	struct disassembler base;
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	bool intel;
};

static bool spell(struct disassembler *base, struct code_run run, char text[INSTRUCTION_TEXT_SIZE])
{
	const struct x86_disassembler *self = (struct x86_disassembler *)base;
	ZydisDecodedInstruction x86;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	char formatted[INSTRUCTION_TEXT_SIZE - MNEMONIC_SIZE], name[MNEMONIC_SIZE];
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&self->decoder, run.bytes.at, run.bytes.size, &x86,
	                                         operands)))
		return false;
	if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&self->formatter, &x86, operands,
	                                                  x86.operand_count_visible, formatted,
	                                                  sizeof(formatted), run.address, NULL)))
		return false;

	/* Prefixes come before the mnemonic, and Zydis's own suffix may follow it. */
	const char *word = strstr(formatted, ZydisMnemonicGetString(x86.mnemonic));
	if (!word)
		return false;
	const char *rest = x86.mnemonic == ZYDIS_MNEMONIC_NOP ? "" : word + strcspn(word, " ");
	bool is_indirect = !self->intel && *rest &&
	                   x86.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE &&
	                   operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE && rest[1] != '*';
	x86_mnemonic(&x86, operands, self->intel, name);
	snprintf(text, INSTRUCTION_TEXT_SIZE, "%.*s%s%s%s", (int)(word - formatted), formatted,
	         name, is_indirect ? " *" : "", rest + is_indirect);
	return true;
}

static void destroy(struct disassembler *base)
{
	free(base);
}

struct disassembler *x86_disassembler_create(bool wide, bool intel)
{
	static const ZydisFormatterProperty turned_off[] = {
	        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
	        ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
	        ZYDIS_FORMATTER_PROP_DISP_PADDING,
	        ZYDIS_FORMATTER_PROP_IMM_PADDING,
	};
	struct x86_disassembler *self = NEW(struct x86_disassembler);
	self->base = (struct disassembler){spell, destroy};
	self->intel = intel;
	ZydisDecoderInit(&self->decoder,
	                 wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
	                 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisFormatterInit(&self->formatter,
	                   intel ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < COUNT_OF(turned_off); i++)
		ZydisFormatterSetProperty(&self->formatter, turned_off[i], 0);
	return &self->base;
}
