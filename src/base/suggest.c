#include "base/suggest.h"

#include <ctype.h>

enum { LONGEST = 128, SHORTEST_PART = 3 };

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest letters to add, drop, change or swap with their neighbour. */
static size_t edit_distance(const char *a, const char *b)
{
	uint8_t rows[3][LONGEST + 1] = {0};
	size_t a_length = strlen(a), b_length = strlen(b);
	for (size_t i = 0; i <= a_length; i++) {
		uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3],
		        *two_above = rows[(i + 1) % 3];
		for (size_t j = 0; j <= b_length; j++) {
			if (i == 0 || j == 0) {
				row[j] = i + j;
				continue;
			}
			int edits = MIN(above[j], row[j - 1]) + 1;
			edits = MIN(edits, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				edits = MIN(edits, two_above[j - 2] + 1);
			row[j] = edits;
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	size_t typed = strlen(suggestion->typed), length = strlen(candidate);
	size_t allowed = MAX(typed / 3, 1), distance = SIZE_MAX;
	if (MAX(typed, length) <= LONGEST && MAX(typed, length) - MIN(typed, length) <= allowed)
		distance = edit_distance(suggestion->typed, candidate);
	if (distance > allowed) {
		/* Failing a slip of the fingers, the shortest name that holds what was typed. */
		if (typed < SHORTEST_PART || !strcasestr(candidate, suggestion->typed))
			return;
		distance = allowed + length;
	}
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

struct error *suggestion_hint(const struct suggestion *suggestion, struct error *error)
{
	return suggestion->best ? error_hint(error, "did you mean '%s'?", suggestion->best) : error;
}
