/* A program to try truprof on: it makes up words, sorts them, and counts the different ones. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_COUNT = 3000000, LONGEST = 7 };

struct word {
	char text[LONGEST + 1];
};

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return *state >> 33;
}

static __attribute__((noinline)) void make_words(struct word *words, size_t count)
{
	uint64_t state = 1;
	for (size_t i = 0; i < count; i++)
		for (size_t length = 1 + next_random(&state) % LONGEST; length-- > 0;)
			words[i].text[length] = (char)('a' + next_random(&state) % 26);
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(((const struct word *)a)->text, ((const struct word *)b)->text);
}

static __attribute__((noinline)) size_t count_different(struct word *words, size_t count)
{
	qsort(words, count, sizeof(*words), compare_words);
	size_t different = count > 0;
	for (size_t i = 1; i < count; i++)
		different += compare_words(&words[i - 1], &words[i]) != 0;
	return different;
}

int main(void)
{
	struct word *words = calloc(WORD_COUNT, sizeof(*words));
	if (!words)
		return 1;
	make_words(words, WORD_COUNT);
	printf("%zu different words\n", count_different(words, WORD_COUNT));
	free(words);
	return 0;
}
