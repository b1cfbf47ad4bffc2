/*
 * The files that hold one binary's DWARF. Everything in this folder is read when it is first asked
 * for, belongs to one thread, and lives as long as the reader.
 */
#pragma once

#include "base/map.h"
#include "binary/compressed.h"
#include "binary/debug_file.h"
#include "binary/dwarf/paths.h"

enum dw_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_RNGLISTS,
	DEBUG_CU_INDEX,
	DEBUG_LINE_STR,
	DEBUG_ADDR,
	DEBUG_LINE,
	DEBUG_RANGES,
	DEBUG_ARANGES,
	DEBUG_SECTION_COUNT
};

struct dw_reader {
	const struct debug_search *search;
	struct interner *notes;
	struct dw_file *main;
	VEC(struct dw_file *) packages; /* .dwp files */
	bool packages_sought, damage_noted, missing_split_noted;
	VEC(struct dw_file *) files;
	VEC(struct binary *) opened;
	struct source_paths paths;
	struct arena arena;
};

/** The main file, dwz's supplement, a .dwo, a .dwp, or one unit's share of a .dwp. */
struct dw_file {
	struct dw_reader *reader;
	const struct binary *binary;
	bool split; /* its sections' names end in .dwo */
	struct {
		struct section_data data;
		bool loaded;
		uint64_t bytes_parsed;
	} sections[DEBUG_SECTION_COUNT];

	struct section_job *info_job; /* unpacks .debug_info, by far the largest; or NULL */

	struct dw_file *supplement;
	bool supplement_sought;

	u64_vec unit_starts; /* as far as the units have been counted */
	uint64_t counted_up_to;
	/* From offsets to places in `parsed`. */
	struct map units, abbrevs, line_tables, scopes, qualified_names;
	VEC(void *) parsed;
};

/** The arguments must outlive the reader. */
void dw_reader_init(struct dw_reader *reader, const struct binary *binary,
                    const struct debug_search *search, struct interner *notes);
void dw_reader_deinit(struct dw_reader *reader);

struct dw_file *dw_file_create(struct dw_reader *reader, const struct binary *binary, bool split);
/** The reader takes `binary`. NULL gives NULL. */
struct dw_file *dw_file_adopt(struct dw_reader *reader, struct binary *binary, bool split);
/** The file that holds what dwz found common to several binaries, or NULL. */
struct dw_file *dw_file_supplement(struct dw_file *file);

void dw_file_load(struct dw_file *file, enum dw_section section);

/** A cursor over a whole section, at `offset`. An absent section is empty. */
static inline struct cursor dw_file_cursor(struct dw_file *file, enum dw_section section,
                                           uint64_t offset)
{
	if (!file->sections[section].loaded)
		dw_file_load(file, section);
	struct cursor in = binary_cursor(file->binary, file->sections[section].data.bytes);
	cursor_seek(&in, offset);
	return in;
}

/** Notes the first damage that the reader meets. */
void dw_file_damaged(struct dw_file *file, enum dw_section section);
/**
 * Counts bytes parsed. False once a section has been gone through far more often than sharing can
 * explain, which keeps the work on a malformed file in proportion to its size.
 */
bool dw_file_afford(struct dw_file *file, enum dw_section section, uint64_t bytes);

/** What was remembered under `key` in one of the file's maps, or NULL. */
void *dw_file_recall(const struct dw_file *file, const struct map *map, uint64_t key);
/** Zeroed room for a new object, remembered under `key`. */
void *dw_file_remember(struct dw_file *file, struct map *map, uint64_t key, size_t size);

/**
 * Reads the length that opens a unit or table and steps over its contents. Gives a cursor over
 * them, with positions still counted from the section's start.
 */
struct cursor dw_read_contents(struct cursor *in, uint8_t *offset_size);
/** False for what the linker discarded, which keeps its DWARF but gets an address such as 0. */
bool dw_is_code(const struct dw_reader *reader, uint64_t address);
