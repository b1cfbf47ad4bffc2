#include "binary/debug_paths.h"

#include "base/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static void add_path(struct debug_paths *paths, const char *path)
{
	if (paths->root && *path == '/')
		intern_printf(&paths->tried, "%s%s", paths->root, path);
	intern(&paths->tried, path);
}

void debug_paths_add(struct debug_paths *paths, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer path = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&path, format, arguments);
	va_end(arguments);
	add_path(paths, buffer_string(&path));
}

/* The length of the path's folder, with its last slash. */
static int folder_length(const char *path)
{
	return path_name(path) - path;
}

void debug_paths_beside(struct debug_paths *paths, const char *file, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer name = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&name, format, arguments);
	va_end(arguments);
	debug_paths_add(paths, "%.*s%s", folder_length(file), file, buffer_string(&name));
	AUTO(free) char *target = realpath(file, NULL);
	if (target)
		debug_paths_add(paths, "%.*s%s", folder_length(target), target,
		                buffer_string(&name));
}

void debug_paths_by_id(struct debug_paths *paths, struct bytes build_id)
{
	if (build_id.size < 2)
		return;
	AUTO(vec_deinit) struct buffer id = {0};
	text_add_hex(&id, build_id);
	const char *hex = buffer_string(&id);
	debug_paths_add(paths, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

/* The debug folder mirrors the tree that the binary is installed in. */
static void add_mirrored(struct debug_paths *paths, const char *file, const char *name)
{
	if (!file || *file != '/')
		return;
	AUTO(free) char *root = paths->root ? realpath(paths->root, NULL) : NULL;
	if (root && starts_with(file, root) && file[strlen(root)] == '/')
		file += strlen(root);
	debug_paths_add(paths, DEBUG_FOLDER "%.*s%s", folder_length(file), file, name);
	/* Where /lib is a link to /usr/lib, packages may still use the old name. */
	if (starts_with(file, "/usr/"))
		add_mirrored(paths, file + strlen("/usr"), name);
}

void debug_paths_by_link(struct debug_paths *paths, const char *file, const char *name)
{
	debug_paths_beside(paths, file, "%s", name);
	debug_paths_beside(paths, file, ".debug/%s", name);
	AUTO(free) char *target = realpath(file, NULL);
	add_mirrored(paths, file, name);
	add_mirrored(paths, target, name);
}
