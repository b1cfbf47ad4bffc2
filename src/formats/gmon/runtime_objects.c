#include "formats/gmon/runtime_objects.h"

#include "base/sorted.h"

void runtime_objects_init(struct runtime_objects *objects, const struct read_options *options,
                          struct profile *profile)
{
	*objects = (struct runtime_objects){profile, binaries_create(options, profile)};
}

void runtime_objects_deinit(struct runtime_objects *objects)
{
	vec_each (program, &objects->programs)
		if (*program)
			image_destroy(*program);
	vec_deinit(&objects->programs);
	vec_deinit(&objects->all);
	binaries_destroy(objects->binaries);
}

/* Those from the start come first, under their family. Those still loaded come last. */
static uint64_t order_of(uint32_t owner, bool from_start, uint32_t unloaded)
{
	return pair_key(owner, from_start ? 0 : unloaded ? unloaded : UINT32_MAX);
}

struct error *runtime_objects_add(struct runtime_objects *objects, struct cursor record)
{
	struct runtime_object object = {0};
	runtime_take(&record, &object.row, sizeof(object.row));
	object.path = cursor_string(&record);
	if (record.failed || object.row.build_id_size > PG_BUILD_ID_LIMIT)
		return error_new("the record of a binary is damaged");
	object.order =
	        order_of(object.row.record.process, object.row.from_start, object.row.unloaded);
	vec_push(&objects->all, object);
	return NULL;
}

/** The first object whose order is at least that. */
static size_t first_from(struct runtime_objects *objects, uint64_t order)
{
	if (!objects->is_sorted)
		vec_sort_by(&objects->all, order);
	objects->is_sorted = true;
	return order ? vec_count_up_to(&objects->all, order, order - 1) : 0;
}

static struct runtime_object *search(struct runtime_objects *objects, uint64_t first_order,
                                     uint64_t last_order, uint64_t address)
{
	for (size_t i = first_from(objects, first_order);
	     i < objects->all.count && objects->all.at[i].order <= last_order; i++)
		if (address >= objects->all.at[i].row.start && address < objects->all.at[i].row.end)
			return &objects->all.at[i];
	return NULL;
}

static struct runtime_place open_place(struct runtime_objects *objects,
                                       struct runtime_object *found, uint64_t address)
{
	struct binary_claim claim = {
	        .path = found->path,
	        .build_id = {found->row.build_id, found->row.build_id_size},
	        .inode = found->row.inode,
	        .ran_by_ns = found->row.seen_ns,
	        .is_program = found->row.is_program,
	};
	if (!found->object)
		found->object = binaries_find(objects->binaries, &claim);
	uint32_t binary = object_profile_binary(found->object, objects->profile);
	vec_grow(&objects->programs, binary + 1, 0);
	struct image **program = &objects->programs.at[binary];
	if (!*program && found->object->binary)
		*program = image_over(binaries_resolver(objects->binaries, found->object));
	return (struct runtime_place){*program, binary, address - found->row.bias};
}

struct runtime_place runtime_objects_find(struct runtime_objects *objects,
                                          const struct pg_record *record, uint64_t address,
                                          uint32_t tag)
{
	uint64_t of_family = order_of(record->family, true, 0);
	struct runtime_object *found = search(objects, of_family, of_family, address);
	/* What held the address when the arc was retired is the first to be unloaded from then on.
	 */
	if (!found)
		found = search(objects, order_of(record->process, false, tag),
		               order_of(record->process, false, 0), address);
	return found ? open_place(objects, found, address)
	             : (struct runtime_place){NULL, NO_ID, address};
}

uint32_t runtime_objects_program_name(struct runtime_objects *objects,
                                      const struct pg_record *record)
{
	size_t first = first_from(objects, order_of(record->family, true, 0));
	if (first == objects->all.count ||
	    objects->all.at[first].row.record.family != record->family)
		return NO_ID;
	return profile_string(objects->profile, path_name(objects->all.at[first].path));
}
