#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"
#include "process/describe.h"
#include "render/function_json.h"

struct options {
	const char *format;
};

static void print_text(struct resolver *resolver, const function_vec *functions)
{
	int width = 2 * resolver->sources.binary->pointer_size;
	printf("%-*s %8s %-8s %s\n", width, "address", "size", "evidence", "name");
	vec_each (each, functions) {
		const struct function *function = *each;
		printf("%0*" PRIx64 " %8" PRIu64 " %-8s ", width, function->entry, function->size,
		       evidence_name(function->evidence));
		text_put_printable(stdout, names_of_function(resolver->names, function).name);
		for (size_t i = 0; i < function->alias_count; i++) {
			fputs(i ? ", " : "  = ", stdout);
			text_put_printable(stdout, function->aliases[i]);
		}
		putchar('\n');
	}
}

static void json_ranges(struct json *json, const struct function *function)
{
	AUTO(vec_deinit) range_vec ranges = {0};
	codemap_ranges(function, &ranges);
	json_begin_array(json, "ranges");
	vec_each (range, &ranges) {
		json_begin_object(json, NULL);
		json_address(json, "address", range->start);
		json_uint(json, "size", range->end - range->start);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_json(struct resolver *resolver, const function_vec *functions)
{
	AUTO(profile_destroy) struct profile *profile = profile_create("symbols", false);
	uint32_t binary = describe_add_binary(profile, resolver->sources.binary);
	struct json json = {.out = stdout};
	vec_each (function, functions) {
		struct described_frame frame = {*function,
		                                names_of_function(resolver->names, *function)};
		uint32_t row = describe_add_function(profile, binary, &frame);
		json_begin_object(&json, NULL);
		json_function_members(&json, profile, &profile->functions.at[row]);
		json_ranges(&json, *function);
		json_end_object(&json);
		json_end_line(&json);
	}
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	int json;
	TRY(cli_choose("--format", options->format, (const char *[]){"text", "json", NULL}, &json));
	if (invocation->operand_count != 1)
		return error_usage("symbols needs one binary");
	AUTO(binary_destroy) struct binary *binary = NULL;
	TRY(binary_open(invocation->operands[0], &binary));
	AUTO(resolver_destroy)
	struct resolver *resolver = resolver_create(binary, &(struct debug_search){0});
	AUTO(vec_deinit) function_vec functions = {0};
	codemap_functions(resolver->map, &functions);
	(json ? print_json : print_text)(resolver, &functions);
	vec_each (note, &resolver->notes.strings)
		cli_message("%s", *note);
	return NULL;
}

const struct command cmd_symbols = {
        .name = "symbols",
        .summary = "List a binary's functions; check or repair its symbol table",
        .usage = "[options] BINARY",
        .options =
                (const struct option_spec[]){
                        {"format", 0, OPTION_TEXT, offsetof(struct options, format), "F",
                         "text or json"},
                        {0},
                },
        .options_size = sizeof(struct options),
        .run = run,
};
