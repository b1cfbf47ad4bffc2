/* The fields of a listing. Through printf they would be a quarter of a large report's time. */
#pragma once

#include <stdio.h>

#include "base/base.h"

static inline void put_spaces(FILE *out, int count)
{
	while (count-- > 0)
		putc_unlocked(' ', out);
}

/** As %*s: a negative width pads on the right. */
static inline void put_text(FILE *out, const char *text, int width)
{
	int length = strlen(text);
	put_spaces(out, width - length);
	fwrite_unlocked(text, 1, length, out);
	put_spaces(out, -width - length);
}

/** The character `before`, and then the count as %*lu. */
static inline void put_count(FILE *out, char before, uint64_t count, int width)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits) - 1;
	*first = '\0';
	do
		*--first = '0' + count % 10;
	while (count /= 10);
	putc_unlocked(before, out);
	put_text(out, first, width);
}

/** A space, and then the amount as %*.2f. Most amounts are too small to show. */
static inline void put_amount(FILE *out, double amount, int width)
{
	if (amount < 0.004)
		put_text(out, "0.00", width + 1);
	else
		fprintf(out, " %*.2f", width, amount);
}
