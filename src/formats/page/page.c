#include "formats/page/page.h"

void page_init(struct page *page, const struct profile *profile,
               const struct write_options *options)
{
	*page = (struct page){profile, options, .timed = profile->samples.count > 0};
	table_init(&page->table, profile, (struct view){options->event, BY_FUNCTION, false});
	if (options->diff)
		change_tree_init(&page->changes, options->diff);
	vec_each (sample, &profile->samples)
		page->timed &= sample->time != UNKNOWN;
	vec_each (frame, &profile->frames) {
		uint32_t next = page->files.entries.count;
		if (frame->file != NO_ID && map_get(&page->files, frame->file) == NO_ID)
			*map_slot(&page->files, frame->file) = next;
	}
}

void page_deinit(struct page *page)
{
	table_deinit(&page->table);
	change_tree_deinit(&page->changes);
	map_deinit(&page->files);
}
