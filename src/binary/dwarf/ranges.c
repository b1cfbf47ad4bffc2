#include "binary/dwarf/ranges.h"

struct list {
	const struct dw_unit *unit;
	uint64_t owner;
	dw_span_vec *spans;
	uint64_t base;
	bool base_discarded;
};

static void add(struct list *list, uint64_t start, uint64_t end)
{
	if (start < end && dw_is_code(list->unit->file->reader, start))
		vec_push(list->spans, {start, end, list->owner});
}

/* Added to a discarded function's address, a large offset would land in some live function. */
static void add_from_base(struct list *list, uint64_t start, uint64_t end)
{
	if (!list->base_discarded)
		add(list, list->base + start, list->base + end);
}

static void set_base(struct list *list, uint64_t base)
{
	list->base = base;
	list->base_discarded = !dw_is_code(list->unit->file->reader, base);
}

static void read_pairs(struct list *list, struct cursor *in)
{
	uint8_t size = list->unit->format.address_size;
	uint64_t selects_base = UINT64_MAX >> (64 - 8 * size);
	for (;;) {
		uint64_t start = dw_read_uint(in, size), end = dw_read_uint(in, size);
		if (!start && !end)
			return;
		if (start == selects_base) {
			set_base(list, end);
			list->base_discarded &= end != 0; /* 0 announces absolute addresses */
		} else {
			add_from_base(list, start, end);
		}
	}
}

static uint64_t read_address(const struct list *list, struct cursor *in, bool indexed)
{
	if (!indexed)
		return dw_read_uint(in, list->unit->format.address_size);
	uint64_t address = 0;
	struct dw_value index = {.form = DW_FORM_addrx, .number = cursor_uleb(in)};
	if (!dw_address(list->unit, index, &address))
		cursor_fail(in);
	return address;
}

static void read_entries(struct list *list, struct cursor *in)
{
	for (uint8_t kind; (kind = cursor_u8(in)) != DW_RLE_end_of_list;) {
		bool indexed = kind < DW_RLE_offset_pair;
		uint64_t first = kind == DW_RLE_offset_pair ? cursor_uleb(in)
		                                            : read_address(list, in, indexed);
		switch (kind) {
		case DW_RLE_base_addressx:
		case DW_RLE_base_address:
			set_base(list, first);
			break;
		case DW_RLE_startx_endx:
		case DW_RLE_start_end:
			add(list, first, read_address(list, in, indexed));
			break;
		case DW_RLE_startx_length:
		case DW_RLE_start_length:
			add(list, first, first + cursor_uleb(in));
			break;
		case DW_RLE_offset_pair:
			add_from_base(list, first, cursor_uleb(in));
			break;
		default:
			cursor_fail(in);
		}
	}
}

static void read_list(struct list *list, struct dw_value place)
{
	const struct dw_unit *unit = list->unit;
	bool old = unit->format.version < 5;
	struct dw_file *file = old ? unit->skeleton->file : unit->file;
	enum dw_section section = old ? DEBUG_RANGES : DEBUG_RNGLISTS;
	struct cursor in = dw_file_cursor(file, section, 0);
	uint64_t offset = place.number;
	if (place.form == DW_FORM_rnglistx) {
		cursor_seek(&in, unit->ranges_base + place.number * unit->format.offset_size);
		offset = unit->ranges_base + dw_read_uint(&in, unit->format.offset_size);
	} else if (old && unit != unit->skeleton) {
		offset += unit->skeleton->ranges_base;
	}
	cursor_seek(&in, offset);
	if (!dw_file_afford(file, section, 0))
		return;
	size_t before = list->spans->count, start = in.position;
	(old ? read_pairs : read_entries)(list, &in);
	dw_file_afford(file, section, in.position - start);
	if (in.failed) {
		list->spans->count = before;
		dw_file_damaged(file, section);
	}
}

void dw_ranges_add(const struct dw_unit *unit, const struct dw_entry *entry, uint64_t owner,
                   dw_span_vec *spans)
{
	struct list list = {unit, owner, spans, unit->skeleton->base_address};
	struct dw_value high = entry->attributes[ATTR_HIGH_PC];
	uint64_t start, end;
	if (entry->attributes[ATTR_RANGES].form)
		read_list(&list, entry->attributes[ATTR_RANGES]);
	else if (high.form && dw_address(unit, entry->attributes[ATTR_LOW_PC], &start))
		add(&list, start, dw_address(unit, high, &end) ? end : start + high.number);
}
