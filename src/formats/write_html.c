/* One self-contained page: viewer/page.html, with each {{name}} in it filled in. */
#include <libdeflate.h>

#include "formats/page/assets.h"
#include "formats/page/page.h"

/* Higher levels take several times as long, for a few percent. */
enum { COMPRESSION_LEVEL = 4 };

static void put_base64(FILE *out, const void *bytes, size_t size)
{
	static const char digits[] =
	        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t at = 0; at < size; at += 3) {
		uint8_t group[3] = {0};
		size_t present = MIN(size - at, sizeof(group));
		memcpy(group, (const uint8_t *)bytes + at, present);
		uint32_t bits = group[0] << 16 | group[1] << 8 | group[2];
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(i <= present ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
	}
}

static void put_compressed(FILE *out, const void *bytes, size_t size)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	if (!compressor)
		mem_exhausted();
	size_t room = libdeflate_zlib_compress_bound(compressor, size);
	AUTO(free) uint8_t *packed = NEW_ARRAY(uint8_t, room);
	put_base64(out, packed, libdeflate_zlib_compress(compressor, bytes, size, packed, room));
	libdeflate_free_compressor(compressor);
}

static void put_columns(const struct page *page, FILE *out)
{
	AUTO(vec_deinit) struct buffer columns = {0};
	page_add_columns(page, &columns);
	put_compressed(out, columns.at, columns.count);
}

static void put_tables(const struct page *page, FILE *out)
{
	AUTO(free) char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	if (!memory)
		mem_exhausted();
	page_write_tables(page, memory);
	if (fclose(memory) != 0)
		mem_exhausted();
	put_compressed(out, text, size);
}

/* An import map lets the modules find each other as they are, without a bundler. */
static void put_import_map(FILE *out)
{
	const char *lead = "{\"imports\": {";
	for (const struct asset *asset = viewer_assets; asset->name; asset++) {
		if (!ends_with(asset->name, ".js"))
			continue;
		fprintf(out, "%s\n\"viewer/%s\": \"data:text/javascript;base64,", lead,
		        asset->name);
		put_base64(out, asset->text, strlen(asset->text));
		fputc('"', out);
		lead = ",";
	}
	fputs("}}", out);
}

static void put_part(const struct page *page, const char *name, FILE *out)
{
	if (starts_with(name, "{{style}}"))
		fprintf(out, "%s%s", asset_text("page.css"), asset_text("views.css"));
	else if (starts_with(name, "{{listings}}"))
		page_write_listings(page, out);
	else if (starts_with(name, "{{columns}}"))
		put_columns(page, out);
	else if (starts_with(name, "{{tables}}"))
		put_tables(page, out);
	else
		put_import_map(out);
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	AUTO(page_deinit) struct page page;
	page_init(&page, profile, options);
	const char *rest = asset_text("page.html");
	for (const char *gap; (gap = strstr(rest, "{{")); rest = strstr(gap, "}}") + 2) {
		fwrite(rest, 1, gap - rest, out);
		put_part(&page, gap, out);
	}
	fputs(rest, out);
	return NULL;
}

const struct writer write_html = {"html", true, write_file};
