#include "render/function_json.h"

static void json_aliases(struct json *json, const char *aliases)
{
	AUTO(free) char *lines = aliases ? mem_string(aliases) : NULL;
	json_begin_array(json, "aliases");
	for (char *rest = lines; rest;)
		json_string(json, NULL, strsep(&rest, "\n"));
	json_end_array(json);
}

static void add_members(struct json *json, const struct profile *profile, const char *name,
                        const struct profile_function *function)
{
	uint32_t path =
	        function->binary == NO_ID ? NO_ID : profile->binaries.at[function->binary].path;
	json_string(json, "name", name);
	json_string(json, "symbol", profile_text(profile, function->symbol));
	json_aliases(json, profile_text(profile, function->aliases));
	json_string(json, "module", profile_text(profile, function->module));
	json_string(json, "binary", profile_text(profile, path));
	json_address(json, "address", function->address);
	json_uint(json, "size", function->size);
	json_string(json, "evidence",
	            function->evidence == NO_ID ? NULL : evidence_name(function->evidence));
	json_bool(json, "inlined", function->inlined);
}

void json_function_members(struct json *json, const struct profile *profile,
                           const struct profile_function *function)
{
	add_members(json, profile, profile_text(profile, function->name), function);
}

void json_unplaced_members(struct json *json, const struct profile *profile, const char *name,
                           uint32_t binary)
{
	struct profile_function nothing = profile_imported_function(binary, NO_ID);
	nothing.evidence = NO_ID;
	add_members(json, profile, name, &nothing);
}
