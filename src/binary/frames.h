/* Frame description entries (FDEs), from .eh_frame or .debug_frame. */
#pragma once

#include "binary/compressed.h"

/** What a common information entry says of its FDEs. */
struct cie {
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_register;
	uint8_t pointer_encoding, handlers_encoding;
	bool has_augmentation_data;
	bool signal_frame;
	struct bytes instructions;
};

struct fde {
	uint64_t start, end;
	struct cie cie;
	struct bytes augmentation, instructions;
};

enum frame_source { FRAMES_EH, FRAMES_DEBUG };

/** One table of FDEs. It belongs to one thread, and the binary must outlive it. */
struct frame_table;

/** NULL if the binary has no such table. */
struct frame_table *frame_table_create(const struct binary *binary, enum frame_source source);
void frame_table_destroy(struct frame_table *table);
DEFINE_DESTROY(frame_table_destroy, struct frame_table)

/** Steps through the FDEs that cover code, in the file's order. Start with *position at 0. */
bool frame_table_next(struct frame_table *table, size_t *position, struct fde *ret);
bool frame_table_find(struct frame_table *table, struct elf_addr address, struct fde *ret);

/** Whether its code is entered with a frame on the stack, as a function's entry never is. */
bool fde_starts_in_frame(const struct fde *fde);

/** Appends the places where the unwinding of an exception may enter the FDE's function. */
void frame_table_landing_pads(const struct frame_table *table, const struct fde *fde,
                              u64_vec *pads);

/** Reads the operand of DW_CFA_set_loc from a cursor over an FDE's instructions. */
uint64_t frame_table_read_address(const struct frame_table *table, const struct fde *fde,
                                  struct cursor *in);
