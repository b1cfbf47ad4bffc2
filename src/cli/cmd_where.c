#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"
#include "process/describe.h"
#include "render/function_json.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { BLOCK_SIZE = 1 << 16, LINE_LIMIT = 4096 };

struct options {
	const char *format, *sysroot;
	bool offset, debuginfod;
};

struct session {
	struct resolver *resolver;
	struct profile *profile; /* holds the functions printed, so that they read as in a report */
	uint32_t binary;
	int format;
	bool offsets;
	bool refused_input;
	size_t notes_shown;
	described_vec frames;      /* of the address being answered, outermost first */
	struct source_frame stray; /* its line, if it is in no function but has one */
	struct buffer text;
};

static void session_deinit(struct session *session)
{
	resolver_destroy(session->resolver);
	profile_destroy(session->profile);
	vec_deinit(&session->frames);
	vec_deinit(&session->text);
}
DEFINE_DEINIT(session_deinit, struct session)

/* How many of the frames come from line information: all or none. */
static size_t source_frame_count(const described_vec *frames)
{
	bool is_bare = frames->count == 1 && !frames->at->source.file && !frames->at->source.line;
	return is_bare ? 0 : frames->count;
}

static void print_json_frame(struct json *json, const char *name, const struct source_frame *source)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "file", source->file);
	json_uint(json, "line", source->line ? source->line : UNKNOWN);
	json_end_object(json);
}

static void print_json(struct session *session, uint64_t address)
{
	const described_vec *frames = &session->frames;
	struct json json = {.out = stdout};
	json_begin_object(&json, NULL);
	json_address(&json, "address", address);
	const struct function *function = frames->count ? frames->at->function : NULL;
	if (function) {
		uint32_t id = describe_add_function(session->profile, session->binary, frames->at);
		json_begin_object(&json, "function");
		json_function_members(&json, session->profile, &session->profile->functions.at[id]);
		json_end_object(&json);
	} else {
		json_null(&json, "function");
	}
	bool after_entry = function && address >= function->entry;
	json_uint(&json, "offset", after_entry ? address - function->entry : UNKNOWN);
	json_begin_array(&json, "frames");
	for (size_t i = function ? source_frame_count(frames) : 0; i-- > 0;)
		print_json_frame(&json, frames->at[i].names.name, &frames->at[i].source);
	if (session->stray.line)
		print_json_frame(&json, NULL, &session->stray);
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
	buffer_printf(out, " %c 0x%" PRIx64 "  (entry 0x%" PRIx64 ", size %" PRIu64 ", evidence %s",
	              before ? '-' : '+',
	              before ? function->entry - address : address - function->entry,
	              function->entry, function->size, evidence_name(function->evidence));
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
		buffer_printf(out, ":%" PRIu32, source->line);
}

static void add_source_line(struct buffer *out, const struct described_frame *frame)
{
	buffer_add_string(out, "    ");
	text_add_printable(out, frame->names.name);
	add_place(out, " at ", &frame->source);
	buffer_add_string(out, frame->function ? "\n" : ", inlined into\n");
}

/* An empty line ends each answer, so that a co-process knows when to stop reading. */
static void print_text(struct session *session, uint64_t address)
{
	struct buffer *out = &session->text;
	out->count = 0;
	if (address == UNKNOWN)
		buffer_add_string(out, "?  ");
	else
		buffer_printf(out, "0x%" PRIx64 "  ", address);
	if (session->frames.count) {
		add_function_line(out, session->frames.at, address);
	} else {
		buffer_add_string(out, "no known function");
		add_place(out, ", after ", &session->stray);
		buffer_add_string(out, "\n");
	}
	for (size_t i = source_frame_count(&session->frames); i-- > 0;)
		add_source_line(out, &session->frames.at[i]);
	buffer_add_string(out, "\n");
	fwrite(out->at, 1, out->count, stdout);
}

static void show_new_notes(struct session *session)
{
	const string_vec *notes = &session->resolver->notes.strings;
	while (session->notes_shown < notes->count)
		cli_message("%s", notes->at[session->notes_shown++]);
}

/* A line table's last row for a function runs on through the padding behind it. */
static struct source_frame stray_line(const struct session *session, uint64_t address)
{
	struct debuginfo *info = session->resolver->sources.debuginfo;
	const struct source_frame *frames;
	bool has_line = info && address != UNKNOWN && !session->frames.count &&
	                debuginfo_frames(info, (struct elf_addr){address}, &frames) && frames->line;
	return has_line ? *frames : (struct source_frame){0};
}

/* UNKNOWN gets an answer too, so that answers stay in step with questions. */
static void answer_address(struct session *session, uint64_t address)
{
	session->frames.count = 0;
	if (address != UNKNOWN)
		describe_address(session->resolver, (struct elf_addr){address}, &session->frames);
	session->stray = stray_line(session, address);
	show_new_notes(session);
	(session->format == FORMAT_JSON ? print_json : print_text)(session, address);
}

static void answer(struct session *session, uint64_t asked)
{
	const struct binary *binary = session->resolver->sources.binary;
	struct elf_addr address = {asked};
	if (session->offsets && !binary_offset_to_address(binary, asked, &address)) {
		cli_message("offset 0x%" PRIx64 " is in no loaded part of %s", asked, binary->path);
		address.value = UNKNOWN;
	}
	answer_address(session, address.value);
}

static bool parse_address(const char *text, uint64_t *ret)
{
	char *end;
	errno = 0;
	*ret = strtoull(text, &end, 16);
	return isxdigit((unsigned char)*text) && !errno && !*end;
}

static void answer_line(struct session *session, char *line, size_t length, size_t number)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	bool is_text = strlen(line) == length;
	if (starts_with(line, byte_order_mark))
		line += strlen(byte_order_mark);
	line += strspn(line, " \t");
	uint64_t asked;
	if (is_text && parse_address(line, &asked)) {
		answer(session, asked);
	} else if (*line || !is_text) {
		if (is_text)
			cli_message("line %zu: '%.80s' is not a hexadecimal address", number, line);
		else
			cli_message("line %zu holds NUL bytes: save the input as UTF-8", number);
		session->refused_input = true;
		answer_address(session, UNKNOWN);
	}
}

/* Output is flushed only before waiting for input: prompt for a co-process, cheap in bulk. */
static struct error *answer_input(struct session *session)
{
	AUTO(free) char *block = mem_zeroed(BLOCK_SIZE + 1, 1);
	size_t held = 0, number = 1;
	while (fflush(stdout) == 0) {
		ssize_t got = read(STDIN_FILENO, block + held, BLOCK_SIZE - held);
		if (got < 0)
			return error_errno("cannot read standard input");
		if (got == 0) {
			answer_line(session, block, held, number);
			break;
		}
		char *line = block, *end = block + held + got;
		for (char *at = line; at < end; at++) {
			if (*at != '\n' && *at != '\r')
				continue;
			bool counts = *at == '\n';
			answer_line(session, line, at - line, number);
			number += counts;
			line = at + 1;
		}
		held = end - line;
		if (held > LINE_LIMIT)
			return error_new("line %zu is too long to be an address", number);
		memmove(block, line, held);
	}
	return NULL;
}

static struct error *parse_operands(char **operands, u64_vec *addresses)
{
	for (uint64_t address; *operands; operands++) {
		if (!parse_address(*operands, &address))
			return error_usage("'%s' is not a hexadecimal address", *operands);
		vec_push(addresses, address);
	}
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	static const char *const formats[] = {"text", "json", NULL};
	static char output_block[BLOCK_SIZE];
	const struct options *options = invocation->options;
	int format;
	TRY(cli_choose("--format", options->format, formats, &format));
	if (!invocation->operand_count)
		return error_usage("where needs a binary");
	AUTO(vec_deinit) u64_vec addresses = {0};
	TRY(parse_operands(invocation->operands + 1, &addresses));

	AUTO(binary_destroy) struct binary *binary = NULL;
	TRY(binary_open_linked(invocation->operands[0], &binary));
	struct debug_search search = {.root = options->sysroot, .debuginfod = options->debuginfod};
	AUTO(session_deinit)
	struct session session = {
	        .resolver = resolver_create(binary, &search),
	        .profile = profile_create("truprof", false),
	        .format = format,
	        .offsets = options->offset,
	};
	session.binary = describe_add_binary(session.profile, binary);
	show_new_notes(&session);

	setvbuf(stdout, output_block, _IOFBF, sizeof(output_block));
	vec_each (address, &addresses)
		answer(&session, *address);
	if (!addresses.count)
		TRY(answer_input(&session));
	invocation->status = session.refused_input ? EXIT_FAILURE : EXIT_SUCCESS;
	return NULL;
}

static const struct option_spec option_specs[] = {
        {"format", 0, OPTION_TEXT, offsetof(struct options, format), "FORMAT",
         "text (the default), or json: one object a line"},
        {"offset", 0, OPTION_FLAG, offsetof(struct options, offset), NULL,
         "the numbers are file offsets, as perf prints"},
        {"sysroot", 0, OPTION_TEXT, offsetof(struct options, sysroot), "DIR",
         "look for debug files below DIR first"},
        {"debuginfod", 0, OPTION_FLAG, offsetof(struct options, debuginfod), NULL,
         "fetch missing debug files from the servers in DEBUGINFOD_URLS"},
        {0},
};

const struct command cmd_where = {
        .name = "where",
        .summary = "Say what is at an address, and how that is known",
        .usage = "[options] BINARY [ADDRESS...]",
        .examples = "  truprof where ./server 0x2515ef\n"
                    "  truprof where --offset /usr/bin/xz 4a10\n"
                    "  truprof where --format json ./server < addresses.txt\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
