#include "base/arena.h"

#include "base/buffer.h"

enum { BLOCK_SIZE = 32 << 10, ALIGNMENT = 8 };

struct arena_block {
	struct arena_block *previous;
	char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = mem_zeroed(1, sizeof(*block) + size);
	block->previous = arena->blocks;
	arena->blocks = block;
	return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	if (size > BLOCK_SIZE / 4)
		return add_block(arena, size);
	size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!arena->next || size > arena->left) {
		arena->next = add_block(arena, BLOCK_SIZE);
		arena->left = BLOCK_SIZE;
	}
	char *memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);
	if (length)
		memcpy(copy, bytes, length);
	return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return arena_copy(arena, text.at, text.count);
}

void arena_deinit(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *previous = arena->blocks->previous;
		free(arena->blocks);
		arena->blocks = previous;
	}
	*arena = (struct arena){0};
}
