#include "formats/llvm/records.h"

#include "codemap/names/names.h"

/* At the level of IR, counters lie on the edges that are cheapest to count, unless told. */
static bool has_entry_counts(uint64_t version_word)
{
	return !(version_word & LLVM_COVERAGE_BYTES) &&
	       (!(version_word & LLVM_IR_LEVEL) || (version_word & LLVM_ENTRY_FIRST));
}

/** A static function is "FILE;NAME", or earlier "FILE:NAME". Objective-C names hold colons too. */
static const char *find_separator(const char *name)
{
	const char *semicolon = strrchr(name, ';');
	return semicolon ? semicolon : memrchr(name, ':', strcspn(name, "["));
}

void llvm_add_function(struct profile *profile, uint32_t binary, uint64_t version_word,
                       const char *name, uint64_t first_counter)
{
	AUTO(arena_deinit) struct arena arena = {0};
	const char *separator = find_separator(name), *symbol = separator ? separator + 1 : name;
	struct profile_function row = profile_imported_function(
	        binary, profile_string(profile, names_demangle(&arena, symbol)));
	row.symbol = profile_string(profile, symbol);
	if (separator)
		row.file = row.module = intern_bytes(&profile->strings, name, separator - name);
	/* `llvm-profdata merge` can put these two marks, for hot and warm, in place of a count. */
	row.counted = has_entry_counts(version_word) && first_counter < UINT64_MAX - 1;
	uint32_t function = profile_function(profile, row);
	if (row.counted)
		profile_add_arc(profile,
		                (struct profile_arc){NO_ID, function, NO_ID, NO_ID, first_counter});
}

void llvm_add_notes(struct profile *profile, uint64_t version_word)
{
	profile->run.callers_from = CALLERS_UNKNOWN;
	if (has_entry_counts(version_word))
		return;
	profile_note(profile,
	             "this profile does not hold entry counts, only %s: compile with "
	             "-fprofile-instr-generate, or with -fprofile-generate -mllvm "
	             "-pgo-instrument-entry",
	             version_word & LLVM_COVERAGE_BYTES ? "whether code ran"
	                                                : "counts of some branches");
}
