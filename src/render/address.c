#include "render/address.h"

#include "base/text.h"
#include "render/function_json.h"

/* How many of the frames come from line information: all or none. */
static size_t source_frame_count(const described_vec *frames)
{
	bool is_bare = frames->count == 1 && !frames->at->source.file && !frames->at->source.line;
	return is_bare ? 0 : frames->count;
}

static void json_frame(struct json *json, const char *name, const struct source_frame *source)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "file", source->file);
	json_uint(json, "line", source->line ? source->line : UNKNOWN);
	json_end_object(json);
}

void address_write_json(FILE *out, const struct address_answer *answer, struct profile *profile,
                        uint32_t binary)
{
	uint64_t address = answer->address;
	const described_vec *frames = &answer->frames;
	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	json_address(&json, "address", address);
	const struct function *function = frames->count ? frames->at->function : NULL;
	if (function) {
		uint32_t id = describe_add_function(profile, binary, frames->at);
		json_begin_object(&json, "function");
		json_function_members(&json, profile, &profile->functions.at[id]);
		json_end_object(&json);
	} else {
		json_null(&json, "function");
	}
	bool after_entry = function && address >= function->entry;
	json_uint(&json, "offset", after_entry ? address - function->entry : UNKNOWN);
	json_begin_array(&json, "frames");
	for (size_t i = function ? source_frame_count(frames) : 0; i-- > 0;)
		json_frame(&json, frames->at[i].names.name, &frames->at[i].source);
	if (answer->stray.line)
		json_frame(&json, NULL, &answer->stray);
	json_end_array(&json);
	json_end_object(&json);
	json_end_line(&json);
}

static void add_function_line(struct buffer *out, const struct described_frame *frame,
                              uint64_t address)
{
	const struct function *function = frame->function;
	bool before = address < function->entry;
	text_add_printable(out, frame->names.name);
	text_add_number(out, before ? " - 0x" : " + 0x",
	                before ? function->entry - address : address - function->entry, 16);
	text_add_number(out, "  (entry 0x", function->entry, 16);
	text_add_number(out, ", size ", function->size, 10);
	buffer_add_string(out, ", evidence ");
	buffer_add_string(out, evidence_name(function->evidence));
	if (frame->names.module) {
		buffer_add_string(out, ", module ");
		text_add_printable(out, frame->names.module);
	}
	buffer_add_string(out, ")\n");
}

static void add_place(struct buffer *out, const char *lead, const struct source_frame *source)
{
	if (!source->file)
		return;
	buffer_add_string(out, lead);
	text_add_printable(out, source->file);
	if (source->line)
		text_add_number(out, ":", source->line, 10);
}

static void add_source_line(struct buffer *out, const struct described_frame *frame)
{
	buffer_add_string(out, "    ");
	text_add_printable(out, frame->names.name);
	add_place(out, " at ", &frame->source);
	buffer_add_string(out, frame->function ? "\n" : ", inlined into\n");
}

/* An empty line ends each answer, so that a co-process knows when to stop reading. */
void address_add_text(struct buffer *out, const struct address_answer *answer)
{
	uint64_t address = answer->address;
	if (address == UNKNOWN)
		buffer_add_string(out, "?");
	else
		text_add_number(out, "0x", address, 16);
	buffer_add_string(out, "  ");
	if (answer->frames.count) {
		add_function_line(out, answer->frames.at, address);
	} else {
		buffer_add_string(out, "no known function");
		add_place(out, ", after ", &answer->stray);
		buffer_add_string(out, "\n");
	}
	for (size_t i = source_frame_count(&answer->frames); i-- > 0;)
		add_source_line(out, &answer->frames.at[i]);
	buffer_add_string(out, "\n");
}
