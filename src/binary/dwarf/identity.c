#include "binary/dwarf/identity.h"

#include "binary/dwarf/lines.h"

/* A concrete function leads to its abstract one, and that to a declaration; more is a loop. */
enum { REFERENCE_LIMIT = 16, SCOPE_LIMIT = 32 };

struct declaration {
	struct dw_unit *unit;
	uint64_t offset;
};

/* Each field comes from the nearest entry that has it. Gives the last entry of the chain. */
static struct declaration gather(struct declaration at, struct dw_entry *entry,
                                 struct source_frame *frame)
{
	const struct dw_value *values = entry->attributes;
	for (size_t hops = 0; hops < REFERENCE_LIMIT; hops++) {
		if (!frame->name)
			frame->name = dw_string(at.unit, values[ATTR_NAME]);
		if (!frame->linkage_name)
			frame->linkage_name = dw_string(at.unit, values[ATTR_LINKAGE_NAME]);
		if (!frame->declared_file && values[ATTR_DECL_FILE].form)
			frame->declared_file = dw_lines_file(at.unit, values[ATTR_DECL_FILE]).file;
		if (!frame->declared_line)
			frame->declared_line = dw_value_u32(values[ATTR_DECL_LINE]);
		struct declaration next;
		next.unit = dw_reference(
		        at.unit,
		        values[values[ATTR_ORIGIN].form ? ATTR_ORIGIN : ATTR_SPECIFICATION],
		        &next.offset);
		if (!next.unit || !dw_entry_at(next.unit, next.offset, entry))
			break;
		at = next;
	}
	return at;
}

/* The extents of those children of an entry that have children themselves. */
static void read_inner_scopes(const struct dw_unit *unit, uint64_t offset, dw_span_vec *spans)
{
	struct cursor in = unit->entries;
	cursor_seek(&in, offset);
	size_t depth = 0;
	do {
		size_t start = in.position;
		const struct dw_abbrev *abbrev = dw_entry_begin(unit, &in);
		if (abbrev && abbrev->has_children && depth == 1)
			vec_push(spans, {start, UINT64_MAX});
		if (!abbrev) {
			depth -= depth > 0;
		} else if (abbrev->has_sibling && depth) {
			struct dw_entry entry;
			dw_entry_read(unit, &in, abbrev, &entry);
			depth += !dw_skip_children(unit, &in, &entry) && abbrev->has_children;
		} else {
			dw_entry_skip(unit, &in, abbrev);
			depth += abbrev->has_children;
		}
		if (depth == 1 && spans->count && vec_last(spans)->end == UINT64_MAX)
			vec_last(spans)->end = in.position;
	} while (depth && cursor_left(&in));
	dw_file_afford(unit->file, DEBUG_INFO, in.position - offset);
}

static const struct dw_spans *inner_scopes(const struct dw_unit *unit, uint64_t offset)
{
	struct dw_file *file = unit->file;
	struct dw_spans *scopes = dw_file_recall(file, &file->scopes, offset);
	if (scopes)
		return scopes;
	AUTO(vec_deinit) dw_span_vec spans = {0};
	if (dw_file_afford(file, DEBUG_INFO, 0))
		read_inner_scopes(unit, offset, &spans);
	scopes = dw_file_remember(file, &file->scopes, offset, sizeof(*scopes));
	*scopes = (struct dw_spans){ARENA_ITEMS(&file->reader->arena, &spans), spans.count};
	return scopes;
}

/* NULL for a scope that is no part of names, such as a block. */
static const char *scope_name(uint16_t tag, const char *name, bool holds_call_operator)
{
	if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
		return NULL;
	if (name)
		return name;
	if (tag == DW_TAG_namespace)
		return "(anonymous namespace)";
	return holds_call_operator ? "{lambda}" : "{unnamed type}";
}

/* Lists the names around a declaration, innermost first. */
static void list_scopes(struct declaration at, string_vec *names)
{
	struct declaration path[SCOPE_LIMIT];
	size_t depth = 0;
	for (bool descend = true; names->count < SCOPE_LIMIT;) {
		for (uint64_t scope = at.unit->entries.position; descend && depth < SCOPE_LIMIT;) {
			const struct dw_span *inner =
			        vec_covering(inner_scopes(at.unit, scope), at.offset);
			if (!inner || inner->start == at.offset)
				break;
			path[depth++] = (struct declaration){at.unit, scope = inner->start};
		}
		struct dw_entry entry;
		uint16_t tag = depth ? dw_entry_at(at.unit, path[--depth].offset, &entry) : 0;
		if (!tag)
			return;
		struct source_frame scope = {0};
		struct declaration declared = gather(path[depth], &entry, &scope);
		const char *name =
		        scope_name(tag, scope.name, starts_with(*vec_last(names), "operator()"));
		if (name)
			vec_push(names, name);
		/* A member function is defined outside the class that declares it. */
		descend = name && declared.offset != path[depth].offset;
		if (descend) {
			at = declared;
			depth = 0;
		}
	}
}

static const char *qualified(struct declaration at, const char *name)
{
	struct dw_file *file = at.unit->file;
	const char **known = dw_file_recall(file, &file->qualified_names, at.offset);
	if (known)
		return *known;
	AUTO(vec_deinit) string_vec names = {0};
	AUTO(vec_deinit) struct buffer text = {0};
	vec_push(&names, name);
	list_scopes(at, &names);
	for (size_t i = names.count; i-- > 0;)
		buffer_printf(&text, "%s%s", names.at[i], i ? "::" : "");
	known = dw_file_remember(file, &file->qualified_names, at.offset, sizeof(*known));
	return *known = arena_string(&file->reader->arena, buffer_string(&text));
}

static bool is_cxx(uint32_t language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

void dw_identify(struct dw_unit *unit, uint64_t offset, struct dw_entry *entry, bool qualify,
                 struct source_frame *frame)
{
	struct declaration at = gather((struct declaration){unit, offset}, entry, frame);
	/* gcc gives no linkage name to what cannot be linked to, such as a lambda. */
	if (qualify && frame->name && !frame->linkage_name && is_cxx(unit->language))
		frame->name = qualified(at, frame->name);
}
