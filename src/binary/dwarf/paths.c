#include "binary/dwarf/paths.h"

#include <sys/stat.h>

#include "base/buffer.h"

static void add_part(struct buffer *path, const char *part)
{
	if (!part || !*part)
		return;
	if (*part == '/')
		path->count = 0;
	if (path->count && *vec_last(path) != '/')
		vec_push(path, '/');
	buffer_add_string(path, part);
}

/* Cancels the last folder against "..", unless it is a link, whose parent lies elsewhere. */
static bool go_up(struct buffer *path)
{
	const char *text = buffer_string(path), *last = path_name(text);
	struct stat status;
	if (!*last || equal(last, "..") ||
	    (*text == '/' && lstat(text, &status) == 0 && S_ISLNK(status.st_mode)))
		return false;
	path->count = last - text;
	path->count -= path->count > 1;
	return true;
}

static uint32_t tidy(struct interner *spellings, char *untidy)
{
	AUTO(vec_deinit) struct buffer path = {0};
	if (*untidy == '/')
		vec_push(&path, '/');
	for (const char *part; (part = strsep(&untidy, "/"));)
		if (!equal(part, ".") && !(equal(part, "..") && go_up(&path)))
			add_part(&path, part);
	return intern(spellings, buffer_string(&path));
}

const char *source_paths_join(struct source_paths *paths, const char *base, const char *folder,
                              const char *name)
{
	if (!name || !*name)
		return NULL;
	AUTO(vec_deinit) struct buffer path = {0};
	add_part(&path, base);
	add_part(&path, folder);
	add_part(&path, name);
	uint32_t id = intern(&paths->spellings, buffer_string(&path));
	vec_grow(&paths->tidied, id + 1, 0xff);
	if (paths->tidied.at[id] == NO_ID)
		paths->tidied.at[id] = tidy(&paths->spellings, buffer_string(&path));
	return interned(&paths->spellings, paths->tidied.at[id]);
}

void source_paths_deinit(struct source_paths *paths)
{
	interner_deinit(&paths->spellings);
	vec_deinit(&paths->tidied);
}
