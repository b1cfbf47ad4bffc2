#include "render/hue.h"

#include "base/file.h"

enum { HUE_PROGRAM = 34, HUE_KERNEL = 345, HUE_C_LIBRARY = 208, HUE_SPREAD = 18 };

static uint32_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

static uint32_t hue_of_binary(const char *path)
{
	static const uint32_t library_hues[] = {85, 130, 182, 255, 295};
	const char *name = path ? path_name(path) : "";
	if (starts_with(name, "[kernel") || starts_with(name, "[vdso") || strstr(name, ".ko"))
		return HUE_KERNEL;
	if (starts_with(name, "libc.so") || starts_with(name, "ld-"))
		return HUE_C_LIBRARY;
	if (file_is_library(name) || starts_with(name, "["))
		return library_hues[hash_text(name) % COUNT_OF(library_hues)];
	return HUE_PROGRAM;
}

uint32_t hue_of_group(const struct groups *groups, uint32_t group)
{
	if (!group_function(groups, group))
		return NO_ID;
	/* A little variation tells neighbours apart. */
	uint32_t variation = hash_text(groups->all.at[group].name) % HUE_SPREAD;
	return hue_of_binary(group_binary(groups, group)) - HUE_SPREAD / 2 + variation;
}
