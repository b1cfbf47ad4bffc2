#include "analysis/listing.h"

#include "analysis/listing/code.h"
#include "analysis/listing/lines.h"
#include "analysis/listing/loops.h"
#include "analysis/listing/visits.h"
#include "base/sorted.h"

struct lister {
	const struct profile *profile;
	struct listing_options options;
	struct visits visits;
	struct source_files files;
	VEC(struct program *) programs; /* by binary, then one for none; NULL until needed */
};

/* One listing while it is made. */
struct draft {
	const struct profile *profile;
	const struct profile_function *function;
	struct program *program;
	struct listing *listing;
	struct line_table lines;
	id_vec locations;
	struct map frame_of_location;
	described_vec chain;
};

struct lister *lister_create(const struct profile *profile, const struct listing_options *options)
{
	struct lister *lister = NEW(struct lister);
	lister->profile = profile;
	lister->options = *options;
	lister->files = (struct source_files){profile, &lister->options};
	visits_init(&lister->visits, profile, options->event);
	vec_grow(&lister->programs, profile->binaries.count + 1, 0);
	return lister;
}

void lister_destroy(struct lister *lister)
{
	vec_each (program, &lister->programs)
		if (*program)
			program_destroy(*program);
	vec_deinit(&lister->programs);
	source_files_deinit(&lister->files);
	visits_deinit(&lister->visits);
	free(lister);
}

static struct program *program_for(struct lister *lister, uint32_t binary)
{
	struct program **program = &lister->programs.at[MIN(binary, lister->programs.count - 1)];
	if (!*program)
		*program = program_create(lister->profile, binary, &lister->options);
	return *program;
}

/* Adds the part of the draft's chain from the listed function inwards. NO_ID if it is not there. */
static uint32_t add_chain(struct draft *draft)
{
	const described_vec *chain = &draft->chain;
	const struct profile_function *function = draft->function;
	size_t first = function->inlined;
	while (function->inlined && first < chain->count &&
	       (chain->at[first].source.declared_line != function->line ||
	        !equal(chain->at[first].names.name, profile_text(draft->profile, function->name))))
		first++;
	if (first >= chain->count)
		return NO_ID;
	return line_table_add(&draft->lines, chain->at + first, chain->count - first);
}

static uint32_t frame_in_binary(struct draft *draft, uint64_t address)
{
	draft->chain.count = 0;
	describe_address(draft->program->resolver, (struct elf_addr){address}, &draft->chain);
	return add_chain(draft);
}

static uint32_t frame_in_profile(struct draft *draft, uint32_t innermost)
{
	const struct profile *profile = draft->profile;
	size_t depth = 0;
	for (uint32_t id = innermost; id != NO_ID; id = profile->frames.at[id].outer)
		depth++;
	draft->chain.count = 0;
	vec_grow(&draft->chain, depth, 0);
	for (uint32_t id = innermost; id != NO_ID; id = profile->frames.at[id].outer) {
		const struct profile_frame *frame = &profile->frames.at[id];
		const struct profile_function *function = &profile->functions.at[frame->function];
		draft->chain.at[--depth] = (struct described_frame){
		        .names.name = profile_text(profile, function->name),
		        .source = {.file = profile_text(profile, frame->file),
		                   .line = frame->line,
		                   .declared_file = profile_text(profile, function->file),
		                   .declared_line = function->line},
		};
	}
	return add_chain(draft);
}

/* The listed function, or those in which it has a cost as inlined code. */
static void disassemble_hosts(struct draft *draft, code_vec *rows)
{
	const struct profile *profile = draft->profile;
	AUTO(map_deinit) struct map entries = {0};
	if (!draft->function->inlined)
		map_slot(&entries, draft->function->address);
	vec_each (location, &draft->locations) {
		uint32_t host =
		        profile_machine_function(profile, profile->locations.at[*location].frame);
		map_slot(&entries, profile->functions.at[host].address);
	}
	vec_each (entry, &entries.entries) {
		const struct function *host =
		        codemap_find(draft->program->resolver->map, (struct elf_addr){entry->key});
		if (host && host->entry == entry->key)
			code_disassemble(draft->program, host, &draft->listing->arena, rows);
	}
	vec_sort_by(rows, shown.address);
}

static struct listing_instruction *instruction_at(const struct listing *listing, uint64_t address)
{
	struct listing_instruction *found = vec_floor(&listing->instructions, address, address);
	return found && address - found->address < found->size ? found : NULL;
}

static void add_instructions(struct draft *draft)
{
	struct listing *listing = draft->listing;
	AUTO(vec_deinit) code_vec rows = {0};
	AUTO(vec_deinit) VEC(struct instruction) decoded = {0};
	disassemble_hosts(draft, &rows);
	vec_each (row, &rows) {
		if (!row->shown.is_data)
			row->shown.frame = frame_in_binary(draft, row->shown.address);
		if (draft->function->inlined && row->shown.frame == NO_ID)
			continue;
		vec_push(&listing->instructions, row->shown);
		vec_push(&decoded, row->decoded);
	}
	for (size_t i = 0; i < decoded.count; i++) {
		const struct listing_instruction *target =
		        instruction_jumps(&decoded.at[i])
		                ? instruction_at(listing, decoded.at[i].target)
		                : NULL;
		if (target) {
			listing->instructions.at[i].target = target - listing->instructions.at;
			listing->instructions.at[i].target_name = NULL;
		}
	}
	loops_find(listing, decoded.at);
}

/* The profile's lines serve where the binary, or its debug information, is no longer there. */
static void place_locations(struct draft *draft)
{
	vec_each (id, &draft->locations) {
		const struct profile_location *location = &draft->profile->locations.at[*id];
		struct listing_instruction *instruction =
		        instruction_at(draft->listing, location->address);
		uint32_t frame = draft->program->resolver
		                         ? frame_in_binary(draft, location->address)
		                         : NO_ID;
		if (frame == NO_ID)
			frame = frame_in_profile(draft, location->frame);
		if (instruction && instruction->frame == NO_ID)
			instruction->frame = frame;
		*map_slot(&draft->frame_of_location, *id) = frame;
	}
}

static void charge(struct draft *draft, const struct visit *visit, struct map *counted)
{
	struct listing *listing = draft->listing;
	visit_charge(visit, counted, &listing->cost, true);
	bool innermost = true;
	for (uint32_t id = map_get(&draft->frame_of_location, visit->location); id != NO_ID;
	     id = listing->frames.at[id].outer, innermost = false) {
		const struct listing_frame *frame = &listing->frames.at[id];
		struct listing_source *source = &listing->sources.at[frame->source];
		visit_charge(visit, counted, &source->cost, innermost);
		visit_charge(visit, counted, &source->lines.at[frame->line].cost, innermost);
	}
	struct listing_instruction *instruction =
	        instruction_at(listing, draft->profile->locations.at[visit->location].address);
	if (!instruction)
		return;
	visit_charge(visit, counted, &instruction->cost, true);
	for (uint32_t id = instruction->loop; id != NO_ID; id = listing->loops.at[id].outer)
		visit_charge(visit, counted, &listing->loops.at[id].cost, true);
}

static void add_costs(struct draft *draft, const struct visits *all)
{
	AUTO(vec_deinit) visit_vec visits = {0};
	AUTO(map_deinit) struct map counted = {0};
	visits_to(all, &draft->locations, &visits);
	vec_each (visit, &visits)
		charge(draft, visit, &counted);
}

struct listing *listing_create(struct lister *lister, uint32_t function)
{
	struct listing *listing = NEW(struct listing);
	listing->cost = NO_COST;
	struct draft draft = {lister->profile, &lister->profile->functions.at[function],
	                      .listing = listing, .lines = {listing}};
	draft.program = program_for(lister, draft.function->binary);
	visits_locations(&lister->visits, function, &draft.locations);
	if (!draft.program->problem)
		add_instructions(&draft);
	if (!listing->instructions.count)
		intern_printf(&listing->notes, "no instructions are shown: %s",
		              draft.program->problem ? draft.program->problem->message
		                                     : "the function is not found in its binary");
	place_locations(&draft);
	line_table_settle(&draft.lines, lister->options.source_text ? &lister->files : NULL,
	                  draft.function->binary);
	add_costs(&draft, &lister->visits);
	listing_sort_sources(listing);
	listing->hot_loop = loops_hottest(listing);

	line_table_deinit(&draft.lines);
	vec_deinit(&draft.locations);
	map_deinit(&draft.frame_of_location);
	vec_deinit(&draft.chain);
	return listing;
}

void listing_destroy(struct listing *listing)
{
	vec_each (source, &listing->sources)
		vec_deinit(&source->lines);
	vec_deinit(&listing->sources);
	vec_deinit(&listing->frames);
	vec_deinit(&listing->instructions);
	vec_deinit(&listing->loops);
	interner_deinit(&listing->notes);
	arena_deinit(&listing->arena);
	free(listing);
}
