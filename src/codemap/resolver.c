#include "codemap/resolver.h"

#include "binary/go_table.h"

struct resolver *resolver_create(const struct binary *binary, const struct debug_search *search)
{
	struct resolver *resolver = NEW(struct resolver);
	resolver->search = *search;
	resolver->search.binary_path = binary->path;
	resolver->debug_file = debug_file_find(binary, search, &resolver->notes);
	const struct binary *with_dwarf = resolver->debug_file && !debug_file_has_dwarf(binary)
	                                          ? resolver->debug_file
	                                          : binary;
	resolver->sources = (struct codemap_sources){
	        .binary = binary,
	        .debug_file = resolver->debug_file,
	        .debuginfo = debuginfo_create(with_dwarf, &resolver->search, &resolver->notes),
	        .go = go_table_create(binary),
	        .notes = &resolver->notes,
	        .without_lines = search->detail == DETAIL_FUNCTIONS,
	};
	resolver->map = codemap_create(&resolver->sources);
	resolver->names = names_create(&resolver->sources, resolver->map);
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	names_destroy(resolver->names);
	codemap_destroy(resolver->map);
	go_table_destroy(resolver->sources.go);
	if (resolver->sources.debuginfo)
		debuginfo_destroy(resolver->sources.debuginfo);
	if (resolver->debug_file)
		binary_destroy(resolver->debug_file);
	interner_deinit(&resolver->notes);
	free(resolver);
}

struct place resolver_find(struct resolver *resolver, struct elf_addr address)
{
	struct place place = {.function = codemap_find(resolver->map, address)};
	if (resolver->sources.without_lines)
		return place;
	if (place.function && place.function->runtime == RUNTIME_GO)
		place.frame_count = go_table_frames(resolver->sources.go, address, &place.frames);
	else if (place.function && resolver->sources.debuginfo)
		place.frame_count =
		        debuginfo_frames(resolver->sources.debuginfo, address, &place.frames);
	return place;
}
