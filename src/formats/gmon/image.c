#include "formats/gmon/image.h"

#include "arch/instruction.h"
#include "base/sorted.h"
#include "binary/symbols.h"
#include "formats/gmon/symbol_list.h"

static struct image *create(const char *path)
{
	struct image *program = NEW(struct image);
	program->path = mem_string(path);
	program->binary_row = NO_ID;
	return program;
}

static void read_bindings(struct image *program)
{
	const struct binary *debug_file = program->resolver->debug_file;
	AUTO(vec_deinit) symbol_vec symbols = {0};
	symbols_read(program->binary, SHT_SYMTAB, &symbols);
	if (!symbols.count && debug_file)
		symbols_read(debug_file, SHT_SYMTAB, &symbols);
	/* In a symbol table the local symbols come first, so any other has the last word. */
	vec_each (symbol, &symbols) {
		if (equal(symbol->name, "etext"))
			program->text_end = symbol->address;
		uint64_t address = instruction_address(program->binary->machine, symbol->address);
		uint32_t id = symbol->type == STT_FUNC ? image_find(program, address) : NO_ID;
		if (id != NO_ID && program->functions.at[id].function->entry == address)
			program->functions.at[id].local = symbol->binding == STB_LOCAL;
	}
}

struct image *image_over(struct resolver *resolver)
{
	struct image *program = create(resolver->sources.binary->path);
	program->binary = (struct binary *)resolver->sources.binary;
	program->resolver = resolver;
	program->is_borrowed = true;
	AUTO(vec_deinit) function_vec functions = {0};
	AUTO(vec_deinit) range_vec ranges = {0};
	codemap_functions(program->resolver->map, &functions);
	vec_each (function, &functions) {
		codemap_ranges(*function, &ranges);
		vec_each (range, &ranges)
			vec_push(&program->spans,
			         {range->start, range->end, program->functions.count});
		vec_push(&program->functions, {*function, .row = NO_ID, .first_exit = NO_ID});
	}
	vec_sort_by(&program->spans, start);
	read_bindings(program);
	return program;
}

struct image *image_from_binary(struct binary *binary, const char *sysroot)
{
	struct image *program =
	        image_over(resolver_create(binary, &(struct debug_search){.root = sysroot}));
	program->is_borrowed = false;
	return program;
}

struct error *image_open(const char *path, const char *sysroot, struct image **ret)
{
	AUTO(file_contents_deinit) struct file_contents file = {0};
	TRY(file_contents_read(path, &file));
	if (file_starts_with(file.bytes, ELFMAG)) {
		AUTO(free) char *full_path = realpath(path, NULL);
		struct binary *binary;
		TRY(binary_open(full_path ? full_path : path, &binary));
		*ret = image_from_binary(binary, sysroot);
		return NULL;
	}
	AUTO(image_destroy) struct image *program = create(path);
	TRY(error_wrap(symbol_list_read(file.bytes, program), "%s", path));
	*ret = TAKE(program);
	return NULL;
}

void image_destroy(struct image *program)
{
	if (program->resolver && !program->is_borrowed)
		resolver_destroy(program->resolver);
	if (program->binary && !program->is_borrowed)
		binary_destroy(program->binary);
	vec_deinit(&program->functions);
	vec_deinit(&program->spans);
	vec_deinit(&program->exits);
	arena_deinit(&program->arena);
	free(program->path);
	free(program);
}

uint32_t image_find(const struct image *program, uint64_t address)
{
	const struct image_span *span = vec_covering(&program->spans, address);
	return span ? span->function : NO_ID;
}

size_t image_first_span(const struct image *program, uint64_t address)
{
	return vec_count_up_to(&program->spans, end, address);
}

uint32_t image_binary_row(struct image *program, struct profile *profile)
{
	if (program->binary_row == NO_ID)
		program->binary_row = program->binary
		                              ? describe_add_binary(profile, program->binary)
		                              : profile_binary_named(profile, program->path, NULL);
	return program->binary_row;
}

/** Appends the frames at an address in a function, outermost first. */
static void describe(struct image *program, const struct function *function, uint64_t address,
                     described_vec *frames)
{
	if (program->resolver && !program->without_lines)
		describe_address(program->resolver, (struct elf_addr){address}, frames);
	if (frames->count && frames->at[0].function == function)
		return;
	struct described_frame frame = {function};
	if (program->resolver)
		frame.names = names_of_function(program->resolver->names, function);
	else
		frame.names.name = names_demangle(&program->arena, function->symbol);
	frames->count = 0;
	vec_push(frames, frame);
}

uint32_t image_function_row(struct image *program, struct profile *profile, uint32_t function)
{
	struct image_function *own = &program->functions.at[function];
	if (own->row == NO_ID) {
		AUTO(vec_deinit) described_vec frames = {0};
		describe(program, own->function, own->function->entry, &frames);
		own->row = describe_add_function(profile, image_binary_row(program, profile),
		                                 &frames.at[0]);
	}
	return own->row;
}

uint32_t image_location_row(struct image *program, struct profile *profile, uint64_t address)
{
	AUTO(vec_deinit) described_vec frames = {0};
	uint32_t binary = image_binary_row(program, profile);
	uint32_t function = image_find(program, address);
	if (function != NO_ID)
		describe(program, program->functions.at[function].function, address, &frames);
	uint32_t frame;
	if (frames.count == 1) {
		/* The usual case, which need not look the function's names up again. */
		const struct source_frame *source = &frames.at[0].source;
		struct profile_frame row = {image_function_row(program, profile, function),
		                            profile_string(profile, source->file), source->line,
		                            NO_ID};
		frame = profile_frame(profile, row);
	} else {
		frame = describe_add_frames(profile, binary, frames.at, frames.count);
	}
	return profile_location(profile, (struct profile_location){binary, frame, address});
}

void image_add_notes(const struct image *program, struct profile *profile)
{
	if (program->sizes_assumed)
		profile_note(profile,
		             "%s gives no sizes, so each symbol is taken to reach to the next; "
		             "'nm -S' prints sizes",
		             program->path);
	if (program->resolver)
		vec_each (note, &program->resolver->notes.strings)
			profile_note(profile, "%s", *note);
}
