#include "arch/x86_64/text.h"

#include <Zydis/Zydis.h>

#include "base/mem.h"

struct x86_disassembler {
	struct disassembler base;
	ZydisDecoder decoder;
	ZydisFormatter formatter;
};

static bool spell(struct disassembler *base, struct code_run run, char text[INSTRUCTION_TEXT_SIZE])
{
	const struct x86_disassembler *self = (struct x86_disassembler *)base;
	ZydisDecodedInstruction x86;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&self->decoder, run.bytes.at, run.bytes.size,
	                                           &x86, operands)) &&
	       ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
	               &self->formatter, &x86, operands, x86.operand_count_visible, text,
	               INSTRUCTION_TEXT_SIZE, run.address, NULL));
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
	ZydisDecoderInit(&self->decoder,
	                 wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
	                 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisFormatterInit(&self->formatter,
	                   intel ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < COUNT_OF(turned_off); i++)
		ZydisFormatterSetProperty(&self->formatter, turned_off[i], 0);
	return &self->base;
}
