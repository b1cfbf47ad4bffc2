#include "capture/calls/tally.h"

#include "base/sorted.h"

/* A library's stub may lead to the program's, where that stands for the function's address. */
enum { FORWARDING_LIMIT = 3 };

static struct tally_row *find_row(struct tally *tally, struct tally_row key)
{
	uint32_t hash = hash_pair(key.return_address ^ pair_key(key.subject, 0),
	                          pair_key(key.jump, key.callee));
	index_each (id, &tally->index, hash) {
		struct tally_row *row = &tally->rows.at[id];
		if (row->return_address == key.return_address && row->subject == key.subject &&
		    row->jump == key.jump && row->callee == key.callee)
			return row;
	}
	index_add(&tally->index, hash, tally->rows.count);
	key.count = 0;
	vec_push(&tally->rows, key);
	return vec_last(&tally->rows);
}

static void add_row(struct tally *tally, struct tally_row row)
{
	find_row(tally, row)->count += row.count;
}

/* Where a PLT stub leads, or 0. */
static uint64_t forwarded_to(const struct module *module, uint32_t function)
{
	const struct subject *subject = module->subject;
	uint64_t slot = subject->code.functions.at[function].slot;
	uint64_t index = (slot - subject->slots.start) / sizeof(uint64_t);
	return slot && index < module->slots.count ? module->slots.at[index] : 0;
}

static void claim(struct tally *tally, const struct image *image, struct tally_row row,
                  uint64_t target)
{
	for (size_t hops = 0; hops < FORWARDING_LIMIT; hops++) {
		const struct module *module = vec_covering(&image->modules, target);
		uint32_t callee =
		        module ? patch_function_at(&module->subject->code, target - module->bias)
		               : NO_ID;
		if (callee == NO_ID)
			return;
		row.callee = module->subject->first_function + callee;
		add_row(tally, row);
		target = forwarded_to(module, callee);
	}
}

/* A library may be loaded twice, but each copy is bound in much the same way. */
static const struct module *module_of(const struct image *image, const struct subject *subject)
{
	vec_each (module, &image->modules)
		if (module->subject == subject)
			return module;
	return NULL;
}

static void add_arc(struct tally *tally, const struct subjects *subjects, const struct image *image,
                    struct arc arc)
{
	/* The program can write to its tables, so nothing in them is trusted. */
	if (!arc.key.tag || arc.key.tag > subjects->tag_count)
		return;
	const struct subject *subject = subject_of_tag(subjects, arc.key.tag);
	const struct probe *probe = probe_of_tag(subject, arc.key.tag);
	const struct module *caller = vec_covering(&image->modules, arc.key.from);
	struct tally_row row = {arc.count, arc.key.from - (caller ? caller->bias : 0),
	                        caller ? caller->subject->id : NO_ID, arc.key.tag};
	if (probe->kind == PROBE_ENTRY) {
		row.jump = 0;
		row.callee = subject->first_function + probe->function;
		add_row(tally, row);
	} else if (probe->kind == PROBE_TAIL) {
		add_row(tally, (struct tally_row){arc.count, 0, NO_ID, arc.key.tag,
		                                  subject->first_function + probe->callee});
		const struct module *module = subject->code.functions.at[probe->callee].slot
		                                      ? module_of(image, subject)
		                                      : NULL;
		if (module)
			claim(tally, image, row, forwarded_to(module, probe->callee));
	} else {
		claim(tally, image, row, arc.key.to);
	}
}

bool tally_image(struct tally *tally, const struct subjects *subjects, const struct image *image)
{
	bool whole = true;
	vec_each (id, &image->tables) {
		struct pool_table *table = &image->pool->tables.at[*id];
		uint32_t size = arc_table_size(table->arcs);
		vec_grow(&table->taken, MAX(size, table->taken.count), 0);
		for (uint32_t i = 0; i < size; i++) {
			const struct arc *arc = &table->arcs->arcs[i];
			uint64_t count = __atomic_load_n(&arc->count, __ATOMIC_ACQUIRE);
			if (count != table->taken.at[i])
				add_arc(tally, subjects, image,
				        (struct arc){count - table->taken.at[i], arc->key});
			table->taken.at[i] = count;
		}
		whole &= !table->arcs->overflow.count;
	}
	return whole;
}

void tally_settle(struct tally *tally)
{
	for (size_t i = 0, count = tally->rows.count; i < count; i++) {
		struct tally_row key = tally->rows.at[i];
		if (!key.jump || (key.subject == NO_ID && !key.return_address))
			continue;
		key.jump = 0;
		struct tally_row *entered = find_row(tally, key);
		/* A thread may have been killed between a jump and its target. */
		tally->rows.at[i].count = MIN(key.count, entered->count);
		entered->count -= tally->rows.at[i].count;
	}
}

void tally_deinit(struct tally *tally)
{
	vec_deinit(&tally->rows);
	index_deinit(&tally->index);
}
