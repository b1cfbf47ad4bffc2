#include <errno.h>
#include <unistd.h>

#include "analysis/find.h"
#include "analysis/table.h"
#include "cli/input.h"
#include "render/amounts.h"
#include "render/listing.h"

/* Of the functions that a name fits, text shows this many; and this many notes for each. */
enum { MOST_FUNCTIONS = 10, MOST_NOTES = 5 };
#define DEFAULT_MIN_PERCENT 0.5

struct options {
	struct input_options input;
	const char *function, *format, *show, *min, *source_dir;
	bool trust_source, intel, debuginfod;
};

enum format { TEXT, JSON };
static const char *const formats[] = {"text", "json", NULL};
enum show { SHOW_BOTH, SHOW_SOURCE, SHOW_INSTRUCTIONS };
static const char *const shows[] = {"both", "source", "instructions", NULL};

/* Those that the name fits, dearest first; without a name, the dearest of all. */
static struct error *pick_functions(const struct input *input, const char *name, id_vec *ret)
{
	const struct profile *profile = input->profile;
	AUTO(vec_deinit) id_vec named = {0};
	if (name)
		TRY(find_functions(profile, name, &named));
	AUTO(table_deinit) struct table table;
	struct view view = input->view;
	view.no_inline |= !name;
	table_init(&table, profile, view);
	AUTO(free) bool *wanted = NEW_ARRAY(bool, table.rows.count);
	vec_each (function, &named)
		wanted[*function] = true;
	if (name)
		table_rank(&table, SORT_BY_TOTAL, wanted);
	vec_each (group, &table.order)
		if (*group < profile->functions.count && (name || !ret->count))
			vec_push(ret, *group);
	if (ret->count)
		return NULL;
	return name ? error_new("'%s' is in none of the stacks that are shown", name)
	            : error_new("the profile has no samples in any known function");
}

static bool has_source_in(const struct listing *listing, enum source_state state)
{
	vec_each (source, &listing->sources)
		if (source->state == state)
			return true;
	return false;
}

/* False for the kernel, the vdso and generated code. */
static bool is_from_file(const struct annotation *annotation)
{
	const struct profile *profile = annotation->profile;
	uint32_t binary = profile->functions.at[annotation->function].binary;
	const char *path =
	        binary == NO_ID ? NULL : profile_text(profile, profile->binaries.at[binary].path);
	return !path || *path != '[';
}

static void print_notes(const struct terminal *terminal, const struct annotation *annotation)
{
	const struct listing *listing = annotation->listing;
	const string_vec *notes = &listing->notes.strings;
	if (notes->count || !listing->sources.count)
		fputc('\n', terminal->out);
	for (size_t i = 0; i < MIN(notes->count, MOST_NOTES); i++)
		terminal_paragraph(terminal, STYLE_YELLOW, "note: ", notes->at[i]);
	if (notes->count > MOST_NOTES) {
		AUTO(free) char *more = mem_printf("and %zu more", notes->count - MOST_NOTES);
		terminal_paragraph(terminal, STYLE_YELLOW, "note: ", more);
	}
	if (!listing->sources.count && is_from_file(annotation))
		terminal_paragraph(
		        terminal, STYLE_DIM,
		        "hint: ", "for source lines, compile with -g or install the debug symbols");
	if (has_source_in(listing, SOURCE_MISSING))
		terminal_paragraph(terminal, STYLE_DIM,
		                   "hint: ", "--source-dir DIR says where source files are");
	if (has_source_in(listing, SOURCE_NEWER))
		terminal_paragraph(terminal, STYLE_DIM, "hint: ",
		                   "if only the files' times have changed, add --trust-source");
}

static void print_text(struct lister *lister, struct annotation annotation, const id_vec *functions)
{
	struct terminal terminal = terminal_of(stdout);
	for (size_t i = 0; i < MIN(functions->count, MOST_FUNCTIONS); i++) {
		annotation.function = functions->at[i];
		AUTO(listing_destroy)
		struct listing *listing = listing_create(lister, functions->at[i]);
		annotation.listing = listing;
		fputs(i ? "\n\n" : "", stdout);
		listing_text(&terminal, &annotation);
		print_notes(&terminal, &annotation);
	}
	size_t more = functions->count - MIN(functions->count, MOST_FUNCTIONS);
	if (more)
		printf("\nThe name fits %zu more function%s.\n", more, plural(more));
}

static void print_json(struct lister *lister, struct annotation annotation, const id_vec *functions)
{
	const struct profile *profile = annotation.profile;
	struct json json = {.out = stdout};
	json_begin_object(&json, NULL);
	json_string(&json, "event",
	            annotation.event == NO_ID
	                    ? NULL
	                    : profile_text(profile, profile->events.at[annotation.event].name));
	json_begin_array(&json, "functions");
	vec_each (function, functions) {
		AUTO(listing_destroy) struct listing *listing = listing_create(lister, *function);
		annotation.function = *function;
		annotation.listing = listing;
		listing_json(&json, &annotation);
	}
	json_end_array(&json);
	json_end_object(&json);
	json_end_line(&json);
}

static struct error *load(const struct invocation *invocation, struct input *input)
{
	const struct options *options = invocation->options;
	struct error *error = input_load(&options->input, invocation->operands,
	                                 invocation->operand_count, false, input);
	if (error && error->number == ENOENT && invocation->operand_count && !options->function)
		return error_hint(error, "a function's name goes after --function");
	return error;
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	int format, show;
	double min = DEFAULT_MIN_PERCENT;
	TRY(cli_choose("--format", options->format, formats, &format));
	TRY(cli_choose("--show", options->show, shows, &show));
	TRY(cli_number("--min", options->min, 0, 100, &min));
	AUTO(input_deinit) struct input input = {0};
	AUTO(vec_deinit) id_vec functions = {0};
	TRY(load(invocation, &input));
	input_warn(input.profile);
	TRY(pick_functions(&input, options->function, &functions));

	struct listing_options listing_options = {
	        .event = input.view.event,
	        .source_text = true,
	        .trust_source = options->trust_source,
	        .intel_syntax = options->intel,
	        .debuginfod = options->debuginfod,
	        .exe = options->input.exe,
	        .sysroot = options->input.sysroot,
	        .source_dir = options->source_dir,
	};
	AUTO(lister_destroy) struct lister *lister = lister_create(input.profile, &listing_options);
	struct annotation annotation = {
	        .profile = input.profile,
	        .event = input.view.event,
	        .min_share = min / 100,
	        .shows_source = show != SHOW_INSTRUCTIONS,
	        .shows_instructions = show != SHOW_SOURCE,
	};
	(format == JSON ? print_json : print_text)(lister, annotation, &functions);
	return NULL;
}

#define FIELD(name) offsetof(struct options, name)

static const struct option_spec option_specs[] = {
        {"function", 'f', OPTION_TEXT, FIELD(function), "NAME",
         "the function to list (default: the hottest)"},
        {"show", 0, OPTION_TEXT, FIELD(show), "PART", "source, instructions or both", shows},
        {"min", 0, OPTION_TEXT, FIELD(min), "PERCENT",
         "in a long function, the least cost to show (default 0.5; 0 for all)"},
        {"format", 0, OPTION_TEXT, FIELD(format), "F", "text or json", formats},
        {"source-dir", 0, OPTION_TEXT, FIELD(source_dir), "DIR", "look for source files in DIR"},
        {"trust-source", 0, OPTION_FLAG, FIELD(trust_source), NULL,
         "show source files even if they are newer than the program"},
        {"intel", 0, OPTION_FLAG, FIELD(intel), NULL, "use Intel's syntax for x86"},
        {"debuginfod", 0, OPTION_FLAG, FIELD(debuginfod), NULL,
         "fetch missing debug files from the servers in DEBUGINFOD_URLS"},
        INPUT_OPTIONS,
        {0},
};

const struct command cmd_annotate = {
        .name = "annotate",
        .summary = "Show a function's cost by source line and instruction",
        .usage = "[options] [FILE...]",
        .examples =
                "  truprof annotate                          the hottest function in profile.tp\n"
                "  truprof annotate --function parse         a function by name\n"
                "  truprof annotate perf.data -f xz+0x4a10   a stripped one, in perf's recording\n"
                "  truprof annotate --show source --min 0    all of the source, and no assembly\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
