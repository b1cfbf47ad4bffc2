#include "process/object.h"

#include "codemap/resolver.h"

#include "process/describe.h"

struct object *object_create(enum object_kind kind, const char *path)
{
	struct object *object = NEW(struct object);
	object->kind = kind;
	object->path = mem_string(path);
	object->profile_binary = NO_ID;
	return object;
}

struct object *object_from_binary(struct binary *binary, const char *root, bool debuginfod)
{
	struct object *object = object_create(OBJECT_BINARY, binary->path);
	object->binary = binary;
	object->search = (struct debug_search){.root = root ? mem_string(root) : NULL,
	                                       .debuginfod = debuginfod};
	object->tables = unwind_tables_create(binary, &object->search);
	return object;
}

struct object *object_missing(const char *path, struct error *why)
{
	struct object *object = object_create(OBJECT_MISSING, path);
	object->problem = TAKE(why->message);
	error_destroy(why);
	return object;
}

void object_destroy(struct object *object)
{
	if (object->ready_resolver)
		resolver_destroy(object->ready_resolver);
	if (object->binary) {
		unwind_tables_destroy(object->tables);
		binary_destroy(object->binary);
	}
	rule_store_deinit(&object->generated_rules);
	map_deinit(&object->site_ids);
	vec_deinit(&object->sites);
	free((char *)object->search.root);
	free(object->problem);
	free(object->build_id);
	free(object->path);
	free(object);
}

uint32_t object_profile_binary(struct object *object, struct profile *profile)
{
	if (object->profile_binary != NO_ID)
		return object->profile_binary;
	if (object->problem)
		profile_note(profile, "no names for %s: %s", path_name(object->path),
		             object->problem);
	object->profile_binary =
	        object->binary ? describe_add_binary(profile, object->binary)
	                       : profile_binary_named(profile, object->path, object->build_id);
	return object->profile_binary;
}
