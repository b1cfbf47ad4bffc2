#include "arch/instruction.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/gprof_input.h"
#include "cli/input.h"
#include "formats/gmon/convert.h"

#define SUM_FILE "gmon.sum"

enum { DEFAULT_WIDTH = 80, WIDEST = 10000 };

/** In each list of symspecs, NULL stands for the bare option. */
struct options {
	string_vec only[GPROF_TOPICS], without[GPROF_TOPICS];
	string_vec only_graph, without_graph;       /* -f and -e */
	string_vec only_in_total, without_in_total; /* -F and -E */
	string_vec deleted_arcs, styles;
	const char *symbol_list, *min_count, *width;
	bool brief, by_line, show_unused, hide_local, static_arcs, sum, file_info, no_demangle,
	        version;
};

/** Gives whether the option also came bare. */
static bool add_symspecs(string_vec *to, const string_vec *from)
{
	bool bare = false;
	vec_each (symspec, from) {
		if (*symspec)
			vec_push(to, *symspec);
		bare |= !*symspec;
	}
	return bare;
}

/* An option with a symspec asks for its listing, even one that leaves functions out. */
static void choose_listings(const struct options *options, struct gprof_options *ret)
{
	bool refused[GPROF_TOPICS];
	bool by_default = !options->sum && !options->file_info;
	for (size_t i = 0; i < GPROF_TOPICS; i++) {
		add_symspecs(&ret->only[i], &options->only[i]);
		refused[i] = add_symspecs(&ret->without[i], &options->without[i]);
	}
	for (size_t i = 0; i < GPROF_LISTINGS; i++) {
		ret->listings[i] = options->only[i].count || ret->without[i].count;
		by_default &= !ret->listings[i];
	}
	for (size_t i = GPROF_FLAT; i <= GPROF_GRAPH; i++)
		ret->listings[i] = (ret->listings[i] || by_default) && !refused[i];

	add_symspecs(&ret->only[GPROF_GRAPH], &options->only_graph);
	add_symspecs(&ret->without[GPROF_GRAPH], &options->without_graph);
	enum gprof_topic both[] = {GPROF_GRAPH, GPROF_TIME};
	for (size_t i = 0; i < COUNT_OF(both); i++) {
		add_symspecs(&ret->only[both[i]], &options->only_in_total);
		add_symspecs(&ret->without[both[i]], &options->without_in_total);
	}
}

static void listing_options_deinit(struct gprof_options *listing)
{
	for (size_t i = 0; i < GPROF_TOPICS; i++) {
		vec_deinit(&listing->only[i]);
		vec_deinit(&listing->without[i]);
	}
}
DEFINE_DEINIT(listing_options_deinit, struct gprof_options)

static struct error *read_options(const struct options *options, struct gprof_options *ret)
{
	double min_count = 0, width = DEFAULT_WIDTH;
	TRY(cli_number("-m", options->min_count, 0, 1e18, &min_count));
	TRY(cli_number("-w", options->width, 1, WIDEST, &width));
	const char *style = options->styles.count ? *vec_last(&options->styles) : NULL;
	if (style && !gprof_knows_style(style))
		return error_usage("--demangle knows no style '%s'", style);
	vec_each (pair, &options->deleted_arcs)
		if (!strchr(*pair, '/'))
			return error_usage("-k needs FROM/TO, not '%s'", *pair);
	*ret = (struct gprof_options){
	        .deleted_arcs = options->deleted_arcs,
	        .brief = options->brief,
	        .by_line = options->by_line,
	        .show_unused = options->show_unused,
	        .hide_local = options->hide_local,
	        .follows_output = options->file_info,
	        .style = options->no_demangle ? "none"
	                 : style              ? style
	                                      : "auto",
	        .min_count = min_count,
	        .width = width,
	};
	return NULL;
}

/* Any symspec may name a file or a line. */
static bool needs_lines(const struct gprof_options *listing)
{
	size_t symspecs = listing->deleted_arcs.count;
	for (size_t i = 0; i < GPROF_TOPICS; i++)
		symspecs += listing->only[i].count + listing->without[i].count;
	return symspecs || listing->by_line || listing->listings[GPROF_COUNTS] ||
	       listing->listings[GPROF_SOURCE];
}

static void print_record_count(size_t count, const char *kind)
{
	printf("\t%zu %s record%s\n", count, kind, count == 1 ? "" : "s");
}

static struct error *print_file_info(const struct gprof_input *input)
{
	if (!input->summaries.count)
		return error_hint(error_new("-i counts the records of a gmon.out, which %s is not",
		                            input->paths.at[0]),
		                  "'truprof info' describes any profile");
	vec_each (summary, &input->summaries) {
		fputs("File `", stdout);
		text_put_printable(stdout, input->paths.at[summary - input->summaries.at]);
		printf("' (version %u) contains:\n", summary->version);
		print_record_count(summary->histograms, "histogram");
		print_record_count(summary->arcs, "call-graph");
		print_record_count(summary->block_counts, "basic-block count");
	}
	return NULL;
}

static struct error *write_sum(struct gprof_input *input, struct interner *notes)
{
	if (!input->program)
		return error_usage("-s needs the executable");
	if (!input->summaries.count)
		TRY(gmon_from_profile(input->profile, 0, input->program, &input->sum, notes));
	if (input->program->binary)
		TRY(file_contents_check(&input->program->binary->contents));
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, SUM_FILE, 0666));
	TRY(gmon_write(&input->sum, output.stream));
	return output_finish(&output);
}

static unsigned bin_width(const struct gprof_input *input)
{
	const struct gmon_histogram *first =
	        input->summaries.count ? input->sum.histograms.at : NULL;
	if (!first || !first->bins.count)
		return 1;
	return MIN((first->high - first->low + first->bins.count / 2) / first->bins.count,
	           UINT32_MAX);
}

static struct error *print_listings(const struct options *options, struct gprof_input *input,
                                    struct gprof_options *listing, struct interner *notes)
{
	const struct image *program = input->program;
	if (options->static_arcs &&
	    !(program && program->resolver && instruction_set_for(program->binary->machine)))
		intern(notes, "-c is ignored: it needs an executable for x86 or aarch64");
	listing->bin_width = bin_width(input);
	gmon_deinit(&input->sum);
	TRY(gprof_input_complete(input, options->show_unused || listing->listings[GPROF_SOURCE],
	                         options->static_arcs));
	if (listing->listings[GPROF_GRAPH] && !gprof_has_graph(input->profile)) {
		if (!listing->listings[GPROF_FLAT])
			return error_new("%s is missing call-graph data", input->paths.at[0]);
		listing->listings[GPROF_GRAPH] = false;
		intern(notes, "there is no call graph, as the profile names no callers");
	}
	listing->functions = input->functions.at;
	gprof_print(input->profile, listing, notes, stdout);
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	if (options->version) {
		puts("gprof (truprof) " TRUPROF_VERSION);
		return NULL;
	}
	AUTO(listing_options_deinit) struct gprof_options listing = {0};
	TRY(read_options(options, &listing));
	choose_listings(options, &listing);
	mem_return_early();
	AUTO(gprof_input_deinit) struct gprof_input input = {!needs_lines(&listing)};
	TRY(gprof_input_load(&input, invocation->operands, options->symbol_list));
	AUTO(interner_deinit) struct interner notes = {0};
	if (options->file_info)
		TRY(print_file_info(&input));
	if (options->sum)
		TRY(write_sum(&input, &notes));
	TRY(print_listings(options, &input, &listing, &notes));
	fflush(stdout);
	input_warn(input.profile);
	vec_each (note, &notes.strings)
		cli_message("%s", *note);
	return NULL;
}

#define FIELD(name) offsetof(struct options, name)
/* clang-format off */
#define FLAG(name, letter, field, help) {name, letter, OPTION_FLAG, FIELD(field), NULL, help}
#define SYMSPEC(name, letter, field, help) {name, letter, OPTION_LIST, FIELD(field), "SYMSPEC", help}
#define LISTING(name, letter, field, help) \
	{name, letter, OPTION_LIST, FIELD(field), "SYMSPEC", help, .value_optional = true}

static const struct option_spec option_specs[] = {
	FLAG("brief", 'b', brief, "leave out the explanations"),
	LISTING("flat-profile", 'p', only[GPROF_FLAT], "print the flat profile"),
	LISTING("no-flat-profile", 'P', without[GPROF_FLAT], "leave it, or these functions, out"),
	LISTING("graph", 'q', only[GPROF_GRAPH], "print the call graph"),
	LISTING("no-graph", 'Q', without[GPROF_GRAPH], "leave it, or these functions, out"),
	LISTING("exec-counts", 'C', only[GPROF_COUNTS], "list how often each function was called"),
	LISTING("annotated-source", 'A', only[GPROF_SOURCE], "print the source with those counts"),
	FLAG("file-info", 'i', file_info, "count the records of each gmon.out"),
	FLAG("sum", 's', sum, "write the sum of the profiles to " SUM_FILE),
	FLAG("line", 'l', by_line, "divide time and calls among source lines"),
	FLAG("display-unused-functions", 'z', show_unused, "list functions that never ran too"),
	FLAG("no-static", 'a', hide_local, "do not list static functions"),
	FLAG("static-call-graph", 'c', static_arcs, "add the calls in the code that were never made"),
	{"delete-arcs", 'k', OPTION_LIST, FIELD(deleted_arcs), "FROM/TO", "forget these calls"},
	SYMSPEC("time", 'n', only[GPROF_TIME], "graph only the time under these functions"),
	SYMSPEC("no-time", 'N', without[GPROF_TIME], "graph all time but that under these"),
	SYMSPEC("exclude", 'e', without_graph, "as -Q, but the listings stay as they are"),
	SYMSPEC("exclude-time", 'E', without_in_total, "as -e and -N together"),
	SYMSPEC("restrict", 'f', only_graph, "as -q, but the listings stay as they are"),
	SYMSPEC("restrict-time", 'F', only_in_total, "as -f and -n together"),
	{"min-count", 'm', OPTION_TEXT, FIELD(min_count), "N", "with -C or -A, pass over lower counts"},
	{"width", 'w', OPTION_TEXT, FIELD(width), "N", "the width of the index (default: 80)"},
	{"external-symbol-table", 'S', OPTION_TEXT, FIELD(symbol_list), "FILE",
	 "take the symbols from what nm printed"},
	{"demangle", 0, OPTION_LIST, FIELD(styles), "STYLE",
	 "decode names of this style, such as gnat", .value_optional = true},
	FLAG("no-demangle", 0, no_demangle, "print symbols as they are"),
	FLAG("version", 'v', version, "show the version"),
	{0},
};
/* clang-format on */

const struct command cmd_gprof = {
        .name = "gprof",
        .summary = "Stand in for gprof: its arguments and its listings, from any profile",
        .usage = "[options] [EXECUTABLE] [FILE...]",
        .examples = "  truprof gprof ./program gmon.out\n"
                    "  truprof gprof -b -qparse ./program\n"
                    "  truprof gprof profile.tp\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
