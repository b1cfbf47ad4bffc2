#include "formats/pprof/protobuf.h"

enum wire_type { WIRE_VARINT = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

bool proto_next(struct cursor *message, struct proto_field *ret)
{
	if (!cursor_left(message))
		return false;
	uint64_t key = cursor_uleb(message);
	enum wire_type type = key & 7;
	*ret = (struct proto_field){.number = key >> 3, .is_bytes = type == WIRE_BYTES};
	if (type == WIRE_VARINT)
		ret->value = cursor_uleb(message);
	else if (type == WIRE_BYTES)
		ret->bytes = cursor_bytes(message, cursor_uleb(message));
	else if (type == WIRE_64_BITS || type == WIRE_32_BITS)
		ret->value = cursor_uint(message, type == WIRE_64_BITS ? 8 : 4);
	else
		cursor_fail(message);
	if (!ret->number)
		cursor_fail(message);
	return !message->failed;
}

bool proto_read_numbers(struct bytes message, struct proto_numbers *ret)
{
	*ret = (struct proto_numbers){0};
	struct cursor in = cursor_over(message, false);
	for (struct proto_field field; proto_next(&in, &field);)
		if (field.number < FIELD_LIMIT)
			ret->of[field.number] = field.value;
	return !in.failed;
}

bool proto_read_repeated(const struct proto_field *field, u64_vec *values)
{
	if (!field->is_bytes)
		vec_push(values, field->value);
	struct cursor in = cursor_over(field->bytes, false);
	while (cursor_left(&in))
		vec_push(values, cursor_uleb(&in));
	return !in.failed;
}

void proto_add_number(struct buffer *message, unsigned field, uint64_t value)
{
	if (!value)
		return;
	buffer_add_uleb(message, field << 3 | WIRE_VARINT);
	buffer_add_uleb(message, value);
}

static void proto_add_bytes(struct buffer *message, unsigned field, struct bytes bytes)
{
	buffer_add_uleb(message, field << 3 | WIRE_BYTES);
	buffer_add_uleb(message, bytes.size);
	buffer_add(message, bytes.at, bytes.size);
}

void proto_add_part(struct buffer *message, unsigned field, struct buffer *part)
{
	proto_add_bytes(message, field, buffer_bytes(part));
	part->count = 0;
}
