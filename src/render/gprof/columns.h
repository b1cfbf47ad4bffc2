/* The fields of a listing. Through printf they would be a quarter of a large report's time. */
#pragma once

#include <math.h>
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
	int length = width ? strlen(text) : 0;
	put_spaces(out, width - length);
	while (*text)
		putc_unlocked(*text++, out);
	put_spaces(out, -width - length);
}

/** The text `before`, and then the count as %*lu. */
static inline void put_count(FILE *out, const char *before, uint64_t count, int width)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits) - 1;
	*first = '\0';
	do
		*--first = '0' + count % 10;
	while (count /= 10);
	put_text(out, before, 0);
	put_text(out, first, width);
}

/** The text `before`, and then the amount as %*.2f. */
static inline void put_amount(FILE *out, const char *before, double amount, int width)
{
	put_text(out, before, 0);
	double hundredths = 100 * amount;
	/* Only printf knows on which side of a half the exact value lies. */
	if (hundredths < 1e9 && fabs(hundredths - floor(hundredths) - 0.5) > 1e-4) {
		uint64_t rounded = llround(hundredths);
		put_count(out, "", rounded / 100, width - 3);
		put_count(out, rounded % 100 < 10 ? ".0" : ".", rounded % 100, 0);
	} else {
		fprintf(out, "%*.2f", width, amount);
	}
}
