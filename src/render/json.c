#include "render/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

enum { PENDING_LIMIT = 32 << 10 };

static void hand_over(struct json *json)
{
	fwrite(json->pending.at, 1, json->pending.count, json->out);
	json->pending.count = 0;
}

static bool needs_escape(uint32_t code)
{
	return code == '"' || code == '\\' || text_is_control(code);
}

/* "</" and "<!" would end or derail a script element; other uses of '<' are left readable. */
static bool starts_markup(const char *text)
{
	return text[0] == '<' && (text[1] == '/' || text[1] == '!');
}

static void add_escaped(struct buffer *out, const char *text)
{
	for (;;) {
		size_t run = 0, length;
		uint32_t code;
		while ((length = utf8_decode(text + run, &code)) && !needs_escape(code) &&
		       !starts_markup(text + run))
			run += length;
		buffer_add(out, text, run);
		text += run;
		if (!*text)
			break;
		if (code == '"' || code == '\\')
			buffer_printf(out, "\\%c", *text);
		else
			buffer_printf(out, "\\u%04x", length ? code : 0xfffd);
		text += MAX(length, 1);
	}
}

static void add_quoted(struct buffer *out, const char *text)
{
	size_t size = strlen(text);
	vec_push(out, '"');
	if (text_is_plain(text, size) && !strpbrk(text, "\"\\") && !strstr(text, "</") &&
	    !strstr(text, "<!"))
		buffer_add(out, text, size);
	else
		add_escaped(out, text);
	vec_push(out, '"');
}

static struct buffer *begin_value(struct json *json, const char *key)
{
	if (json->pending.count > PENDING_LIMIT)
		hand_over(json);
	if (json->needs_comma)
		buffer_add_string(&json->pending, ", ");
	json->needs_comma = true;
	if (key) {
		add_quoted(&json->pending, key);
		buffer_add_string(&json->pending, ": ");
	}
	return &json->pending;
}

static void open_bracket(struct json *json, const char *key, const char *bracket)
{
	buffer_add_string(begin_value(json, key), bracket);
	json->needs_comma = false;
}

static void close_bracket(struct json *json, const char *bracket)
{
	buffer_add_string(&json->pending, bracket);
	json->needs_comma = true;
}

void json_begin_object(struct json *json, const char *key)
{
	open_bracket(json, key, "{");
}

void json_end_object(struct json *json)
{
	close_bracket(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
	open_bracket(json, key, "[");
}

void json_end_array(struct json *json)
{
	close_bracket(json, "]");
}

void json_null(struct json *json, const char *key)
{
	buffer_add_string(begin_value(json, key), "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	buffer_add_string(begin_value(json, key), value ? "true" : "false");
}

void json_string(struct json *json, const char *key, const char *value)
{
	if (value)
		add_quoted(begin_value(json, key), value);
	else
		json_null(json, key);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	if (value != UINT64_MAX)
		text_add_number(begin_value(json, key), "", value, 10);
	else
		json_null(json, key);
}

void json_address(struct json *json, const char *key, uint64_t value)
{
	if (value != UINT64_MAX)
		buffer_printf(begin_value(json, key), "\"0x%" PRIx64 "\"", value);
	else
		json_null(json, key);
}

void json_double(struct json *json, const char *key, double value)
{
	if (isfinite(value))
		buffer_printf(begin_value(json, key), "%.15g", value);
	else
		json_null(json, key);
}

void json_end_line(struct json *json)
{
	vec_push(&json->pending, '\n');
	hand_over(json);
	vec_deinit(&json->pending);
	json->needs_comma = false;
}
