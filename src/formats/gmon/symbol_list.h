/* The text that nm prints, or /proc/kallsyms: "ADDRESS [SIZE] TYPE NAME" on each line. */
#pragma once

#include "formats/gmon/image.h"

/** Gives an empty program its functions. */
MUST_USE struct error *symbol_list_read(struct bytes text, struct image *program);
