#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

enum { BUILD_ID_LIMIT = 64 };

struct library {
	void *(*begin)(void);
	int (*find_debuginfo)(void *client, const unsigned char *id, int size, char **path);
	void (*end)(void *client);
};

/* It stays loaded: libcurl cannot safely be unloaded. */
static bool load(struct library *library)
{
	void *handle = dlopen(LIBRARY, RTLD_LAZY);
	if (!handle)
		return false;
	library->begin = dlsym(handle, "debuginfod_begin");
	library->find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	library->end = dlsym(handle, "debuginfod_end");
	return library->begin && library->find_debuginfo && library->end;
}

struct error *debuginfod_fetch(struct bytes build_id, char **ret)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	if (!servers || !*servers)
		return error_new("debuginfod needs a server: set DEBUGINFOD_URLS");
	if (build_id.size > BUILD_ID_LIMIT)
		return error_new("its build id is too long for debuginfod");
	struct library library;
	void *client = load(&library) ? library.begin() : NULL;
	if (!client)
		return error_new("debuginfod needs " LIBRARY ", which cannot be loaded");
	int result = library.find_debuginfo(client, build_id.at, build_id.size, ret);
	library.end(client);
	if (result == -ENOENT)
		return error_new("no debuginfod server has its debug file");
	if (result < 0) {
		errno = -result;
		return error_errno("debuginfod cannot fetch its debug file");
	}
	close(result);
	return NULL;
}
