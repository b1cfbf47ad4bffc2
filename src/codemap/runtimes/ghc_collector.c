#include "codemap/runtimes/ghc_collector.h"

#include "codemap/code.h"

typedef bool instruction_test(const struct codemap *map, const struct instruction *instruction);

static bool any_instruction(const struct codemap *map, const struct function *function,
                            instruction_test *test)
{
	struct code_run run =
	        code_in(map, (struct range){function->entry, function->entry + function->size});
	for (struct instruction instruction; code_next(map, &run, &instruction);)
		if (test(map, &instruction))
			return true;
	return false;
}

static const struct function *native_at(const struct codemap *map, uint64_t entry)
{
	const struct function *function = entry ? survey_owner(map, entry) : NULL;
	return function && function->entry == entry && function->runtime == RUNTIME_NATIVE
	               ? function
	               : NULL;
}

/* The functions that copy and scan the heap name themselves in their messages for fatal errors. */
static bool names_collector(const struct codemap *map, const struct instruction *instruction)
{
	if (!instruction->reference)
		return false;
	struct bytes text =
	        binary_bytes_at(map->sources.binary, (struct elf_addr){instruction->reference});
	static const char evacuate[] = "evacuate", scavenge[] = "scavenge";
	size_t size = sizeof(evacuate) - 1;
	return text.size >= size &&
	       (memcmp(text.at, evacuate, size) == 0 || memcmp(text.at, scavenge, size) == 0);
}

static bool calls_collector(const struct codemap *map, const struct instruction *instruction)
{
	const struct function *callee = native_at(map, instruction->target);
	return callee && any_instruction(map, callee, names_collector);
}

/* GarbageCollect has no message, but it hands out mark_root, a small function that evacuates. */
static bool shows_collector(const struct codemap *map, const struct instruction *instruction)
{
	enum { SMALL = 128 };
	const struct function *callback = native_at(map, instruction->reference);
	return names_collector(map, instruction) ||
	       (callback && callback->size <= SMALL &&
	        any_instruction(map, callback, calls_collector));
}

bool ghc_is_collector(const struct codemap *map, const struct function *function)
{
	return map->has_haskell && function->runtime == RUNTIME_NATIVE &&
	       any_instruction(map, function, shows_collector);
}
