/* Loads a profile, and does with it what the commands do. The input's hash chooses the options. */
#include <zstd.h>

#include "analysis/merge.h"
#include "formats/registry.h"
#include "profile/schema.h"
#include "render/overview.h"
#include "render/report.h"
#include "targets.h"

static unsigned choose(uint32_t *choices, unsigned count)
{
	unsigned choice = *choices % count;
	*choices /= count;
	return choice;
}

static void report_on(const struct profile *profile, struct view view, uint32_t *choices)
{
	AUTO(table_deinit) struct table table = {0};
	AUTO(call_tree_deinit) struct call_tree arc_tree = {0};
	struct report report = {.table = &table, .limit = 40, .max_depth = 200};
	struct terminal terminal = {.out = fuzz_sink, .width = 100, .unicode = true};
	table_init(&table, profile, view);
	if (choose(choices, 2) && table.totals_from != CALLERS_UNKNOWN) {
		struct call_tree *tree = &table.tree;
		if (table.totals_from != CALLERS_FROM_STACKS)
			table_arc_tree(&table, tree = &arc_tree);
		call_tree_sort(tree);
		report.tree = tree;
	}
	unsigned format = choose(choices, 4);
	if (format == 0) {
		table_add_arcs(&table);
		report_json(fuzz_sink, &report);
	} else if (format == 1) {
		report_csv(fuzz_sink, &report);
	} else if (format == 2) {
		report_text(&terminal, &report);
	} else {
		overview_print_info(&terminal, profile);
	}
}

static void export(const struct profile *profile, struct write_options options, uint32_t *choices)
{
	unsigned count = 1;
	while (format_writers[count])
		count++;
	const struct writer *writer = format_writers[choose(choices, count)];
	AUTO(interner_deinit) struct interner notes = {0};
	options.notes = &notes;
	if (profile->keep_times || !writer->needs_times)
		error_destroy(writer->write(profile, &options, fuzz_sink));
}

static void merge(const struct profile *profile)
{
	AUTO(profile_destroy) struct profile *sum = profile_create(NULL, profile->keep_times);
	error_destroy(merger_add(&(struct merger){.sum = sum}, profile, "run"));
}

void fuzz_profile(struct bytes input)
{
	uint32_t choices = hash_bytes(input.at, input.size);
	struct read_options options = {.keep_times = choose(&choices, 2)};
	unsigned place = choose(&choices, 4);
	options.exe = place == 0 ? "program" : NULL;
	options.sysroot = place == 1 ? "." : NULL;
	AUTO(profile_destroy) struct profile *profile = NULL;
	AUTO(error_destroy) struct error *error = format_load_bytes(input, &options, &profile);
	if (error)
		return;

	struct view view = {.no_inline = choose(&choices, 2)};
	view.event = profile->events.count ? choose(&choices, profile->events.count) : NO_ID;
	view.fold_recursion = choose(&choices, 2);
	view.by = choose(&choices, 2) ? BY_FUNCTION : choose(&choices, BY_RUN + 1);
	report_on(profile, view, &choices);
	unsigned more = choose(&choices, 8);
	if (more == 0)
		export(profile,
		       (struct write_options){.event = view.event,
		                              .no_inline = view.no_inline,
		                              .exe = options.exe},
		       &choices);
	else if (more == 1)
		merge(profile);
}

/* Few changes to a compressed piece would get past its checksum. */
void fuzz_saved_profile(struct bytes input)
{
	static ZSTD_CCtx *compressor;
	compressor = compressor ? compressor : ZSTD_createCCtx();
	size_t size = ZSTD_compressBound(input.size);
	AUTO(free) uint8_t *packed = mem_resize(NULL, size, 1);
	size = ZSTD_compressCCtx(compressor, packed, size, input.at, input.size, ZSTD_minCLevel());

	AUTO(vec_deinit) struct buffer file = {0};
	buffer_add(&file, PROFILE_MAGIC, PROFILE_MAGIC_SIZE);
	buffer_add_uint(&file, PROFILE_VERSION, sizeof(uint32_t), false);
	buffer_add_uint(&file, size, sizeof(uint32_t), false);
	buffer_add_uint(&file, ~size, sizeof(uint32_t), false);
	buffer_add(&file, packed, size);
	fuzz_profile(buffer_bytes(&file));
}
