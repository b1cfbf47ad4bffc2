#include "arch/x86_64/mnemonic.h"

#include <stdio.h>

#include "base/base.h"

struct spelling {
	const char *manual, *usual;
};

static const char *respell(const struct spelling *row, const char *text)
{
	while (row->manual && !equal(row->manual, text))
		row++;
	return row->manual ? row->usual : text;
}

static const char *size_suffix(const ZydisDecodedOperand *operand)
{
	static const char *const by_bytes[] = {"", "b", "w", "", "l", "", "", "", "q"};
	size_t bytes = operand->size / 8;
	return bytes < COUNT_OF(by_bytes) ? by_bytes[bytes] : "";
}

static const char *x87_suffix(const ZydisDecodedOperand *operand)
{
	switch (operand->element_type) {
	case ZYDIS_ELEMENT_TYPE_FLOAT32:
		return "s";
	case ZYDIS_ELEMENT_TYPE_FLOAT64:
		return "l";
	case ZYDIS_ELEMENT_TYPE_FLOAT80:
		return "t";
	case ZYDIS_ELEMENT_TYPE_INT:
		return operand->size == 16 ? "s" : operand->size == 32 ? "l" : "ll";
	default:
		return "";
	}
}

/* AT&T's syntax gives the size of memory only where no register implies it. */
static const char *memory_suffix(const ZydisDecodedInstruction *x86,
                                 const ZydisDecodedOperand *operands)
{
	const ZydisDecodedOperand *memory = NULL;
	bool has_register = false;
	for (size_t i = 0; i < x86->operand_count_visible; i++) {
		has_register |= operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER;
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			memory = &operands[i];
	}
	if (!memory)
		return "";
	switch (x86->meta.category) {
	case ZYDIS_CATEGORY_X87_ALU:
		return x87_suffix(memory);
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_BITBYTE:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_ROTATE:
	case ZYDIS_CATEGORY_SHIFT:
		return has_register ? "" : size_suffix(memory);
	default:
		return "";
	}
}

void x86_mnemonic(const ZydisDecodedInstruction *x86, const ZydisDecodedOperand *operands,
                  bool intel, char name[MNEMONIC_SIZE])
{
	static const struct spelling conditions[] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
	                                             {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"},
	                                             {NULL}};
	static const struct spelling widenings[] = {
	        {"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"},
	        {"cwd", "cwtd"}, {"cdq", "cltd"},  {"cqo", "cqto"},
	        {NULL}};
	static const char *const conditional[] = {"j", "set", "cmov"};
	const char *manual = ZydisMnemonicGetString(x86->mnemonic);
	for (size_t i = 0; i < COUNT_OF(conditional); i++) {
		if (starts_with(manual, conditional[i])) {
			snprintf(name, MNEMONIC_SIZE, "%s%s", conditional[i],
			         respell(conditions, manual + strlen(conditional[i])));
			return;
		}
	}
	if (intel)
		snprintf(name, MNEMONIC_SIZE, "%s", manual);
	else if (starts_with(manual, "movzx") || starts_with(manual, "movsx"))
		snprintf(name, MNEMONIC_SIZE, "%.4s%s%s", manual, size_suffix(&operands[1]),
		         size_suffix(&operands[0]));
	else
		snprintf(name, MNEMONIC_SIZE, "%s%s", respell(widenings, manual),
		         memory_suffix(x86, operands));
}
