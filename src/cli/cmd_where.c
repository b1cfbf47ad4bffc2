#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "cli/command.h"
#include "render/address.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { BLOCK_SIZE = 1 << 16, LINE_LIMIT = 4096 };

struct options {
	const char *format, *sysroot;
	bool offset, debuginfod;
};

struct session {
	struct resolver *resolver;
	struct profile *profile; /* of the functions printed */
	uint32_t binary;
	int format;
	bool offsets;
	bool refused_input;
	size_t notes_shown;
	struct address_answer answer; /* the latest */
	struct buffer text;
};

static void session_deinit(struct session *session)
{
	resolver_destroy(session->resolver);
	profile_destroy(session->profile);
	vec_deinit(&session->answer.frames);
	vec_deinit(&session->text);
}
DEFINE_DEINIT(session_deinit, struct session)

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
	bool has_line = info && address != UNKNOWN && !session->answer.frames.count &&
	                debuginfo_frames(info, (struct elf_addr){address}, &frames) && frames->line;
	return has_line ? *frames : (struct source_frame){0};
}

/* UNKNOWN gets an answer too, so that answers stay in step with questions. */
static void answer_address(struct session *session, uint64_t address)
{
	session->answer.address = address;
	session->answer.frames.count = 0;
	if (address != UNKNOWN)
		describe_address(session->resolver, (struct elf_addr){address},
		                 &session->answer.frames);
	session->answer.stray = stray_line(session, address);
	show_new_notes(session);
	if (session->format == FORMAT_JSON) {
		address_write_json(stdout, &session->answer, session->profile, session->binary);
		return;
	}
	session->text.count = 0;
	address_add_text(&session->text, &session->answer);
	fwrite(session->text.at, 1, session->text.count, stdout);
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
