#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "codemap/table/repair.h"
#include "render/function_list.h"
#include "render/table_check.h"

struct options {
	const char *format, *output, *sysroot;
	bool check, repair, debuginfod;
};

static void list(struct resolver *resolver, bool json)
{
	AUTO(vec_deinit) function_vec functions = {0};
	codemap_functions(resolver->map, &functions);
	(json ? function_list_json : function_list_text)(stdout, resolver, &functions);
}

/* Gives the exit status. */
static int check(struct resolver *resolver, bool json)
{
	struct table_check result = table_check(resolver->map);
	(json ? table_check_write_json : table_check_write_text)(stdout, &result, resolver->names);
	int status = result.defects.count ? EXIT_FAILURE : EXIT_SUCCESS;
	vec_deinit(&result.defects);
	return status;
}

/* perf prefers what it has cached under a build id to the file that ran. */
static bool is_in_perf_cache(const struct binary *binary)
{
	const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	if (!binary->build_id.size || (!folder && !home))
		return false;
	AUTO(vec_deinit) struct buffer id = {0};
	text_add_hex(&id, binary->build_id);
	const char *hex = buffer_string(&id);
	AUTO(free)
	char *path = mem_printf("%s%s/.build-id/%.2s/%s", folder ? folder : home,
	                        folder ? "" : "/.debug", hex, hex + 2);
	return access(path, F_OK) == 0;
}

static void advise_on_perf_cache(const struct binary *binary, const char *path)
{
	if (!is_in_perf_cache(binary))
		return;
	AUTO(vec_deinit) struct buffer word = {0};
	text_add_shell_word(&word, equal(path, "-") ? "COPY" : path);
	cli_message("perf has cached this build, and will show the old symbols until you run: "
	            "perf buildid-cache -u %s",
	            buffer_string(&word));
}

static struct error *repair(struct resolver *resolver, const char *path)
{
	const struct binary *binary = resolver->sources.binary;
	struct stat status;
	if ((equal(path, "-") ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) == 0 &&
	    status.st_dev == binary->status.st_dev && status.st_ino == binary->status.st_ino)
		return error_usage("--repair never changes its input: give -o another file");
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, path, binary->status.st_mode & ACCESSPERMS));
	AUTO(mended_table_deinit) struct mended_table table;
	mended_table_init(&table, resolver);
	TRY(binary_write_with_symbols(binary, &table.symbols, output.stream));
	TRY(file_contents_check(&binary->contents));
	TRY(output_finish(&output));
	cli_message(
	        "wrote %s; symbols added: %zu, corrected: %zu, removed from inside functions: %zu",
	        output.path, table.added, table.corrected, table.removed);
	advise_on_perf_cache(binary, path);
	return NULL;
}

static struct error *check_usage(const struct invocation *invocation)
{
	const struct options *options = invocation->options;
	if (invocation->operand_count != 1)
		return error_usage("symbols needs one binary");
	if (options->repair && (options->check || options->format))
		return error_usage("--repair cannot be combined with %s",
		                   options->check ? "--check" : "--format");
	if (options->repair != (options->output != NULL))
		return error_usage(options->repair ? "--repair needs -o FILE"
		                                   : "-o needs --repair");
	return NULL;
}

static const char *const formats[] = {"text", "json", NULL};

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	int json;
	TRY(cli_choose("--format", options->format, formats, &json));
	TRY(check_usage(invocation));
	AUTO(binary_destroy) struct binary *binary = NULL;
	TRY(binary_open_linked(invocation->operands[0], &binary));
	struct debug_search search = {.root = options->sysroot, .debuginfod = options->debuginfod};
	AUTO(resolver_destroy) struct resolver *resolver = resolver_create(binary, &search);
	if (options->repair)
		TRY(repair(resolver, options->output));
	else if (options->check)
		invocation->status = check(resolver, json);
	else
		list(resolver, json);
	vec_each (note, &resolver->notes.strings)
		cli_message("%s", *note);
	return NULL;
}

#define FIELD(name) offsetof(struct options, name)

static const struct option_spec option_specs[] = {
        {"check", 0, OPTION_FLAG, FIELD(check), NULL,
         "list the symbol table's defects; exit 1 if it has any"},
        {"repair", 0, OPTION_FLAG, FIELD(repair), NULL,
         "write a copy with a complete symbol table"},
        {"output", 'o', OPTION_TEXT, FIELD(output), "FILE", "where --repair writes the copy"},
        {"format", 0, OPTION_TEXT, FIELD(format), "FORMAT", "text (the default) or json", formats},
        {"sysroot", 0, OPTION_TEXT, FIELD(sysroot), "DIR", "look for debug files under DIR first"},
        {"debuginfod", 0, OPTION_FLAG, FIELD(debuginfod), NULL,
         "download debug files from the servers in DEBUGINFOD_URLS"},
        {0},
};

const struct command cmd_symbols = {
        .name = "symbols",
        .summary = "List a binary's functions; check or repair its symbol table",
        .usage = "[options] BINARY",
        .examples = "  truprof symbols /usr/bin/xz\n"
                    "  truprof symbols --check ./program\n"
                    "  truprof symbols --repair -o program.mended ./program\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
