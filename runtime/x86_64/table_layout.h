/* base/arc_table.h as the assembler sees it. machine.c checks that they agree. */
#pragma once

#define HASH_FACTOR 0x9e37
#define FIRST_OF_BUCKET 68
#define ARC_FROM 8
#define ARC_TO 16
#define ARC_NEXT 28
