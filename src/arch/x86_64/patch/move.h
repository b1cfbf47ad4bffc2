/* Copies instructions so that they do in a stub what they did in the binary. */
#pragma once

#include "arch/x86_64/fields.h"
#include "arch/x86_64/patch/shapes.h"
#include "arch/x86_64/patch/writer.h"

bool can_move(const x86_fields *x86);
/** Whether the instruction reads or writes the trap flag. */
bool sees_steps(const x86_fields *x86);
/** Copies the instruction that starts `code`. Gives whether control can pass the copy's end. */
bool emit_moved(struct writer *writer, struct shape shape, struct bytes code);
/** A jump to the binary's `target`, even if that has been replaced. */
void emit_way_back(struct writer *writer, uint64_t target);

/** Whether the operand of the indirect jump that starts `code` can be read within a stub. */
bool can_count_jump(struct bytes code);
/** Loads %rdx with the target of that jump. */
void emit_jump_target(struct writer *writer, struct bytes code);

/** Makes the operand at `operand`, in an instruction that ends at `end`, refer to the binary. */
void set_outward(struct patch_plan *plan, uint32_t operand, uint32_t end, uint64_t address);
