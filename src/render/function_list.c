#include "render/function_list.h"

#include <inttypes.h>

#include "base/text.h"
#include "process/describe.h"
#include "render/function_json.h"

void function_list_text(FILE *out, struct resolver *resolver, const function_vec *functions)
{
	int width = 2 * resolver->sources.binary->pointer_size;
	fprintf(out, "%-*s %8s %-8s %s\n", width, "address", "size", "evidence", "name");
	vec_each (each, functions) {
		const struct function *function = *each;
		fprintf(out, "%0*" PRIx64 " %8" PRIu64 " %-8s ", width, function->entry,
		        function->size, evidence_name(function->evidence));
		text_put_printable(out, names_of_function(resolver->names, function).name);
		for (size_t i = 0; i < function->alias_count; i++) {
			fputs(i ? ", " : "  = ", out);
			text_put_printable(out, function->aliases[i]);
		}
		putc('\n', out);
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

void function_list_json(FILE *out, struct resolver *resolver, const function_vec *functions)
{
	AUTO(profile_destroy) struct profile *profile = profile_create("symbols", false);
	uint32_t binary = describe_add_binary(profile, resolver->sources.binary);
	struct json json = {.out = out};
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
