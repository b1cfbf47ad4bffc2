#include "process/jit.h"

#include "codemap/names/names.h"
#include "process/jit/files.h"

struct jit_site {
	uint64_t address;
	uint32_t location;
};

struct jit {
	uint32_t pid;
	struct jit *parent; /* that of the process it was forked from, whose code it has too */
	struct jit_files files;
	VEC(struct jit_site) sites;
	VEC(struct profile_sample) held;
	struct jit_table table;
	bool is_read, is_timed, is_finished;
};

/* The naming of one process's locations. */
struct naming {
	struct converter *converter;
	struct jit *jit;
	uint32_t binary;
	struct map reused; /* from locations whose names depend on the time, to their sites */
	struct map names;  /* from the address of a JIT's text to its decoded form in the profile */
	id_vec locations;
};

static void locate(struct converter *converter, struct jit *jit)
{
	struct object_source *source = converter->source;
	struct jit_home home = {.started_ns = converter->profile->run.start_ns};
	if (!source->find_jit_home)
		return;
	/* Once the process has ended, what was seen of it before is better than a guess. */
	if (source->find_jit_home(source, jit->pid, &home) || !jit->files.home.root)
		jit_files_locate(&jit->files, home);
	else
		free(home.root);
}

struct object *jit_object(struct converter *converter, struct process *process)
{
	if (process->generated)
		return process->generated;
	struct object *object = process->generated = object_create(OBJECT_GENERATED, "[jit]");
	vec_push(&converter->own_objects, object);
	object->jit = NEW(struct jit);
	object->jit->pid = process->pid;
	object->jit->parent = process->inherited ? process->inherited->jit : NULL;
	jit_files_init(&object->jit->files);
	locate(converter, object->jit);
	return object;
}

void jit_destroy(struct jit *jit)
{
	jit_files_deinit(&jit->files);
	jit_table_deinit(&jit->table);
	vec_deinit(&jit->sites);
	vec_deinit(&jit->held);
	free(jit);
}

bool jit_notice_dump(struct converter *converter, struct process *process,
                     const struct raw_mapping *mapping)
{
	if (!converter->source->find_jit_home || !jit_is_dump(mapping))
		return false;
	jit_files_open_dump(&jit_object(converter, process)->jit->files, mapping);
	converter->names_need_times = true;
	return true;
}

uint32_t jit_add_location(struct converter *converter, struct object *object, uint64_t address)
{
	struct profile *profile = converter->profile;
	struct jit *jit = object->jit;
	/* A server may have changed its user or its root since it first mapped code. */
	if (!jit->sites.count)
		locate(converter, jit);
	vec_push(&jit->sites, {address, profile->locations.count});
	vec_push(&profile->locations, {object_profile_binary(object, profile), NO_ID, UNKNOWN});
	return profile->locations.count - 1;
}

bool jit_hold_sample(const struct process *process, const struct profile_sample *sample)
{
	struct jit *jit = process->generated ? process->generated->jit : NULL;
	if (!jit || jit->is_finished || jit->files.dump.fd < 0)
		return false;
	vec_push(&jit->held, *sample);
	return true;
}

static const struct jit_table *table_of(struct jit *jit, struct profile *profile)
{
	if (!jit->is_read) {
		jit->is_read = true;
		jit->is_timed = jit_files_read(&jit->files, &jit->table, profile);
		jit_table_index(&jit->table);
	}
	return &jit->table;
}

static uint32_t decoded_name(struct naming *naming, const char *symbol)
{
	uint32_t *name = map_slot(&naming->names, (uintptr_t)symbol);
	AUTO(arena_deinit) struct arena arena = {0};
	if (*name == NO_ID)
		*name = profile_string(naming->converter->profile, names_demangle(&arena, symbol));
	return *name;
}

static struct profile_location location_in(struct naming *naming, const struct jit_table *table,
                                           const struct jit_code *code, uint64_t address)
{
	struct profile *profile = naming->converter->profile;
	const char *symbol = interned(&table->texts, code->name);
	struct profile_function function =
	        profile_imported_function(naming->binary, decoded_name(naming, symbol));
	function.symbol = profile_string(profile, symbol);
	function.evidence = EVIDENCE_RUNTIME;
	function.address = code->start;
	function.size = code->end - code->start;
	struct profile_frame frame = {profile_function(profile, function), NO_ID, 0, NO_ID};
	const struct jit_line *line = jit_table_line(table, code, address);
	if (line) {
		frame.file = profile_string(profile, interned(&table->texts, line->file));
		frame.line = line->line;
	}
	return (struct profile_location){naming->binary, profile_frame(profile, frame), address};
}

static struct profile_location
ambiguous_location(struct naming *naming, const struct jit_table *table, struct jit_tenants tenants)
{
	struct profile *profile = naming->converter->profile;
	uint32_t rival = decoded_name(naming, interned(&table->texts, tenants.rival->name));
	uint32_t latest = decoded_name(naming, interned(&table->texts, tenants.latest->name));
	struct profile_function function = profile_imported_function(
	        naming->binary,
	        intern_printf(&profile->strings, "[ambiguous] %s or %s%s",
	                      profile_text(profile, rival), profile_text(profile, latest),
	                      tenants.more_rivals ? " or others" : ""));
	function.evidence = EVIDENCE_RUNTIME;
	profile_note(profile, "a JIT compiler used some addresses for more than one function; "
	                      "telling which ran needs a jitdump file with the samples' clock");
	struct profile_frame frame = {profile_function(profile, function), NO_ID, 0, NO_ID};
	return (struct profile_location){naming->binary, profile_frame(profile, frame), UNKNOWN};
}

/* What can be said of an address without the time. A parent's times say nothing of its child. */
static struct profile_location timeless_location(struct naming *naming, uint64_t address)
{
	for (struct jit *jit = naming->jit; jit; jit = jit->parent) {
		const struct jit_table *table = table_of(jit, naming->converter->profile);
		struct jit_tenants tenants = jit_table_tenants(table, address);
		if (tenants.rival)
			return ambiguous_location(naming, table, tenants);
		if (!tenants.latest)
			continue;
		struct jit_code code = *tenants.latest;
		code.line_count = tenants.several ? 0 : code.line_count;
		return location_in(naming, table, &code, address);
	}
	return (struct profile_location){naming->binary, NO_ID, UNKNOWN};
}

static void name_sites(struct naming *naming)
{
	struct converter *converter = naming->converter;
	struct profile *profile = converter->profile;
	struct jit *jit = naming->jit;
	bool any_named = false;
	vec_each (site, &jit->sites) {
		const struct jit_table *table = table_of(jit, profile);
		if (jit->is_timed && jit_table_tenants(table, site->address).several) {
			*map_slot(&naming->reused, site->location) = site - jit->sites.at;
			continue;
		}
		struct profile_location location = timeless_location(naming, site->address);
		profile->locations.at[site->location] = location;
		any_named |= location.frame != NO_ID;
		if (converter->writer)
			profile_writer_touch(converter->writer, TABLE_LOCATIONS, site->location);
	}
	if (jit->sites.count && !any_named && !jit->table.codes.count)
		profile_note(
		        profile,
		        "generated code has no names unless its program writes a perf map or a "
		        "jitdump file, as `node --perf-basic-prof` and `--perf-prof` do");
}

static uint32_t location_at(struct naming *naming, uint32_t location, uint64_t time)
{
	uint32_t site = map_get(&naming->reused, location);
	if (site == NO_ID)
		return location;
	const struct jit *jit = naming->jit;
	uint64_t address = jit->sites.at[site].address;
	const struct jit_code *code =
	        time == UNKNOWN
	                ? NULL
	                : jit_table_at(&jit->table, address, naming->converter->start_time + time);
	return profile_location(naming->converter->profile,
	                        code ? location_in(naming, &jit->table, code, address)
	                             : timeless_location(naming, address));
}

static uint32_t stack_at(struct naming *naming, uint32_t stack, uint64_t time)
{
	struct profile *profile = naming->converter->profile;
	id_vec *locations = &naming->locations;
	locations->count = 0;
	for (; stack != NO_ID; stack = profile->stacks.at[stack].parent)
		vec_push(locations, location_at(naming, profile->stacks.at[stack].location, time));
	while (locations->count)
		stack = profile_stack(profile, stack, locations->at[--locations->count]);
	return stack;
}

void jit_finish(struct converter *converter, struct object *object)
{
	struct jit *jit = object->jit;
	if (jit->is_finished)
		return;
	jit->is_finished = true;
	struct naming naming = {converter, jit, object->profile_binary};
	name_sites(&naming);
	vec_each (sample, &jit->held) {
		if (naming.reused.entries.count)
			sample->stack = stack_at(&naming, sample->stack, sample->time);
		converter_add_row(converter, sample);
	}
	vec_deinit(&jit->held);
	map_deinit(&naming.reused);
	map_deinit(&naming.names);
	vec_deinit(&naming.locations);
}
