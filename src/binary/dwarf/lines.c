#include "binary/dwarf/lines.h"

#include "binary/dwarf/line_program.h"

/* A file or a folder. */
struct place {
	struct dw_value name;
	uint64_t folder;
	const uint8_t *md5;
	const char *path; /* once it has been worked out */
};
typedef VEC(struct place) place_vec;

struct places {
	struct place *at;
	size_t count;
};

struct dw_lines {
	struct places folders, files;
	struct dw_line_program program;
	struct dw_rows rows;
	bool has_run;
};

/* Before DWARF 5, folder 0 is the unit's own and there is no file 0. */
static void read_old_places(struct cursor *in, bool are_files, place_vec *places)
{
	vec_push(places, {0});
	for (const char *name; *(name = cursor_string(in));) {
		struct place place = {.name = {.form = DW_FORM_string, .text = name}};
		if (are_files) {
			place.folder = cursor_uleb(in);
			cursor_uleb(in); /* time */
			cursor_uleb(in); /* size */
		}
		vec_push(places, place);
	}
}

/* Where only some files have a checksum, assemblers give the others zeros. */
static const uint8_t *read_md5(struct cursor *in)
{
	static const uint8_t zeros[MD5_SIZE];
	const uint8_t *md5 = cursor_bytes(in, MD5_SIZE).at;
	return md5 && memcmp(md5, zeros, MD5_SIZE) != 0 ? md5 : NULL;
}

static void read_new_places(struct cursor *in, struct dw_format format, place_vec *places)
{
	struct {
		uint64_t content, form;
	} columns[UINT8_MAX];
	uint8_t column_count = cursor_u8(in);
	for (size_t i = 0; i < column_count; i++) {
		columns[i].content = cursor_uleb(in);
		columns[i].form = cursor_uleb(in);
	}
	for (uint64_t left = cursor_uleb(in); left && !in->failed; left--) {
		struct place place = {0};
		size_t start = in->position;
		for (size_t i = 0; i < column_count; i++) {
			if (columns[i].content == DW_LNCT_MD5 &&
			    columns[i].form == DW_FORM_data16) {
				place.md5 = read_md5(in);
				continue;
			}
			struct dw_value value = dw_form_read(in, format, columns[i].form);
			if (columns[i].content == DW_LNCT_path)
				place.name = value;
			else if (columns[i].content == DW_LNCT_directory_index)
				place.folder = dw_value_u32(value);
		}
		if (in->position == start)
			cursor_fail(in);
		vec_push(places, place);
	}
}

static struct places read_places(struct dw_file *file, struct cursor *in, struct dw_format format,
                                 bool are_files)
{
	AUTO(vec_deinit) place_vec places = {0};
	if (format.version >= 5)
		read_new_places(in, format, &places);
	else
		read_old_places(in, are_files, &places);
	return (struct places){ARENA_ITEMS(&file->reader->arena, &places), places.count};
}

static bool read_header(const struct dw_unit *unit, struct dw_lines *lines)
{
	struct dw_format format = unit->format;
	struct cursor section = dw_file_cursor(unit->file, DEBUG_LINE, unit->stmt_list.number);
	struct cursor table = dw_read_contents(&section, &format.offset_size);
	uint16_t version = cursor_u16(&table);
	if (version < 2 || version > 5 ||
	    !dw_file_afford(unit->file, DEBUG_LINE, cursor_left(&table)))
		return false;
	format.version = version;
	cursor_skip(&table, version >= 5 ? 2 : 0); /* sizes of addresses and segments */
	struct cursor in = cursor_part(&table, cursor_uint(&table, format.offset_size));

	struct dw_line_program *program = &lines->program;
	program->code = table;
	program->instruction_size = cursor_u8(&in);
	cursor_skip(&in, version >= 4 ? 2 : 1); /* operations an instruction, default_is_stmt */
	program->line_base = (int8_t)cursor_u8(&in);
	program->line_range = cursor_u8(&in);
	program->opcode_base = cursor_u8(&in);
	program->operand_counts = cursor_bytes(&in, (uint64_t)program->opcode_base - 1);
	lines->folders = read_places(unit->file, &in, format, false);
	lines->files = read_places(unit->file, &in, format, true);
	return !in.failed && program->line_range;
}

static struct dw_lines *lines_of(struct dw_unit *unit)
{
	struct dw_file *file = unit->file;
	uint64_t key = unit->stmt_list.form ? unit->stmt_list.number : UINT64_MAX;
	if (!unit->lines)
		unit->lines = dw_file_recall(file, &file->line_tables, key);
	if (unit->lines)
		return unit->lines;
	unit->lines = dw_file_remember(file, &file->line_tables, key, sizeof(*unit->lines));
	if (unit->stmt_list.form && !read_header(unit, unit->lines)) {
		*unit->lines = (struct dw_lines){0};
		dw_file_damaged(file, DEBUG_LINE);
	}
	return unit->lines;
}

static const struct dw_rows *rows_of(struct dw_unit *unit)
{
	struct dw_lines *lines = lines_of(unit->skeleton);
	if (!lines->has_run)
		lines->rows = dw_line_program_run(unit->skeleton->file, &lines->program);
	lines->has_run = true;
	return &lines->rows;
}

static const char *path_of(const struct dw_unit *unit, const struct place *file)
{
	const struct places *folders = &unit->lines->folders;
	if (file->folder >= folders->count)
		return NULL;
	const char *base = dw_string(unit, folders->at[0].name);
	const char *folder = file->folder ? dw_string(unit, folders->at[file->folder].name) : NULL;
	return source_paths_join(&unit->file->reader->paths,
	                         base ? base : dw_string(unit, unit->comp_dir), folder,
	                         dw_string(unit, file->name));
}

struct source_frame dw_lines_file(struct dw_unit *unit, struct dw_value number)
{
	struct dw_lines *lines = lines_of(unit->skeleton);
	if (!number.form || number.number >= lines->files.count)
		return (struct source_frame){0};
	struct place *file = &lines->files.at[number.number];
	if (!file->path)
		file->path = path_of(unit->skeleton, file);
	return (struct source_frame){.file = file->path, .file_md5 = file->md5};
}

bool dw_lines_find(struct dw_unit *unit, uint64_t address, struct source_frame *ret)
{
	const struct dw_row *row = dw_rows_find(rows_of(unit), address);
	if (row) {
		*ret = dw_lines_file(unit, (struct dw_value){DW_FORM_udata, .number = row->file});
		ret->line = row->line;
	}
	return row;
}

struct dw_spans dw_lines_extent(struct dw_unit *unit)
{
	return rows_of(unit)->sequences;
}
