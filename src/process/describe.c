#include "process/describe.h"

#include "base/clock.h"
#include "base/text.h"

void describe_address(struct resolver *resolver, struct elf_addr address, described_vec *frames)
{
	struct place place = resolver_find(resolver, address);
	if (!place.function)
		return;
	/* Copied first: naming may look up other addresses, which ends the life of `place.frames`.
	 */
	size_t first = frames->count;
	vec_grow(frames, first + MAX(place.frame_count, 1), 0);
	for (size_t i = 0; i < place.frame_count; i++)
		frames->at[first + i].source = place.frames[place.frame_count - 1 - i];

	frames->at[first].function = place.function;
	frames->at[first].names = names_of_function(resolver->names, place.function);
	for (size_t i = first + 1; i < frames->count; i++)
		frames->at[i].names.name =
		        names_of_frame(resolver->names, &frames->at[i].source, address);
}

static uint64_t modified_ns(const struct binary *binary)
{
	return binary->fd < 0 ? UNKNOWN : timespec_ns(binary->status.st_mtim);
}

uint32_t describe_add_binary(struct profile *profile, const struct binary *binary)
{
	AUTO(vec_deinit) struct buffer build_id = {0};
	text_add_hex(&build_id, binary->build_id);
	struct profile_binary row = {
	        .path = profile_string(profile, binary->path),
	        .build_id =
	                build_id.count ? profile_string(profile, buffer_string(&build_id)) : NO_ID,
	        .size = binary->contents.bytes.size,
	        .modified_ns = modified_ns(binary),
	};
	return profile_binary(profile, row);
}

bool describe_is_binary(const struct profile *profile, uint32_t row, const struct binary *binary)
{
	const struct profile_binary *known = &profile->binaries.at[row];
	if (known->build_id == NO_ID)
		return known->size == binary->contents.bytes.size &&
		       known->modified_ns != UNKNOWN && known->modified_ns == modified_ns(binary);
	AUTO(vec_deinit) struct buffer build_id = {0};
	text_add_hex(&build_id, binary->build_id);
	return equal(buffer_string(&build_id), profile_text(profile, known->build_id));
}

static uint32_t add_aliases(struct profile *profile, const struct function *function)
{
	AUTO(vec_deinit) struct buffer lines = {0};
	for (size_t i = 0; i < function->alias_count; i++)
		buffer_printf(&lines, "%s%s", i ? "\n" : "", function->aliases[i]);
	return lines.count ? profile_string(profile, buffer_string(&lines)) : NO_ID;
}

uint32_t describe_add_function(struct profile *profile, uint32_t binary,
                               const struct described_frame *frame)
{
	const struct function *function = frame->function;
	struct profile_function row = {
	        .binary = binary,
	        .name = profile_string(profile, frame->names.name),
	        .symbol = profile_string(profile,
	                                 function ? function->symbol : frame->source.linkage_name),
	        .aliases = function ? add_aliases(profile, function) : NO_ID,
	        .module = profile_string(profile, frame->names.module),
	        .file = profile_string(profile, frame->source.declared_file),
	        .line = frame->source.declared_line,
	        .evidence = function ? function->evidence : EVIDENCE_DEBUG,
	        .inlined = !function,
	        .address = function ? function->entry : UNKNOWN,
	        .size = function ? function->size : UNKNOWN,
	};
	return profile_function(profile, row);
}

uint32_t describe_add_frames(struct profile *profile, uint32_t binary,
                             const struct described_frame *frames, size_t count)
{
	uint32_t inner = NO_ID;
	for (size_t i = 0; i < count; i++) {
		struct profile_frame row = {
		        .function = describe_add_function(profile, binary, &frames[i]),
		        .file = profile_string(profile, frames[i].source.file),
		        .line = frames[i].source.line,
		        .outer = inner,
		};
		inner = profile_frame(profile, row);
	}
	return inner;
}
