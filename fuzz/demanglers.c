/* A symbol, in each language, alone and in a binary that has all the runtimes. */
#include "codemap/names/demangler.h"
#include "targets.h"

void fuzz_demanglers(struct bytes input)
{
	AUTO(free)
	char *symbol = mem_printf("%.*s", (int)input.size, input.size ? (char *)input.at : "");
	struct census census = {.taken = true, .has_gnat = true, .has_ocaml = true};
	census.lists_ada_units = input.size % 2;
	intern(&census.modules, "shapes");
	intern(&census.modules, "std.range");
	intern(&census.ada_roots, "shapes");
	for (enum language language = LANGUAGE_UNKNOWN; language <= LANGUAGE_HASKELL; language++) {
		AUTO(decoded_deinit) struct decoded decoded = {0};
		spelling_decode(&(struct mangled){symbol, language, &census}, &decoded);
	}
	AUTO(decoded_deinit) struct decoded alone = {0};
	spelling_decode(&(struct mangled){symbol}, &alone);
	census_deinit(&census);
}
