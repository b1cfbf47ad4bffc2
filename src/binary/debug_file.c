#include "binary/debug_file.h"

#include "base/text.h"

struct binary *debug_file_find(const struct binary *binary, const struct debug_search *search,
                               struct interner *notes)
{
	(void)search, (void)notes;
	if (binary->build_id.size < 2)
		return NULL;
	AUTO(vec_deinit) struct buffer id = {0};
	text_add_hex(&id, binary->build_id);
	const char *hex = buffer_string(&id);
	AUTO(free) char *path = mem_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
	struct binary *found = NULL;
	error_destroy(binary_open(path, &found));
	return found;
}
