#include "render/function_json.h"
#include "render/listing.h"

static void put_cost(struct json *json, struct listing_cost cost)
{
	json_uint(json, "self", cost.self);
	json_uint(json, "total", cost.total);
	json_uint(json, "calls_made", cost.calls);
}

static void put_id(struct json *json, const char *key, uint32_t id)
{
	json_uint(json, key, id == NO_ID ? UNKNOWN : id);
}

static void put_line_number(struct json *json, const struct listing_line *line)
{
	json_uint(json, "line", line->number ? line->number : UNKNOWN);
}

static void put_source(struct json *json, const struct listing_source *source)
{
	static const char *const states[] = {
	        [SOURCE_UNREAD] = NULL,       [SOURCE_SHOWN] = "shown",
	        [SOURCE_MISSING] = "missing", [SOURCE_NEWER] = "newer",
	        [SOURCE_CHANGED] = "changed",
	};
	json_begin_object(json, NULL);
	json_string(json, "name", source->name);
	json_string(json, "file", source->file);
	json_bool(json, "inlined", source->inlined);
	json_string(json, "state", states[source->state]);
	put_cost(json, source->cost);
	json_begin_array(json, "lines");
	vec_each (line, &source->lines) {
		json_begin_object(json, NULL);
		put_line_number(json, line);
		json_string(json, "text", line->text);
		put_cost(json, line->cost);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void put_frames(struct json *json, const struct listing *listing, uint32_t innermost)
{
	json_begin_array(json, "frames");
	for (uint32_t id = innermost; id != NO_ID; id = listing->frames.at[id].outer) {
		const struct listing_frame *frame = &listing->frames.at[id];
		json_begin_object(json, NULL);
		put_id(json, "source", frame->source);
		put_line_number(json, &listing->sources.at[frame->source].lines.at[frame->line]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_instruction(struct json *json, const struct listing *listing,
                            const struct listing_instruction *instruction)
{
	json_begin_object(json, NULL);
	json_address(json, "address", instruction->address);
	json_uint(json, "size", instruction->size);
	json_bool(json, "data", instruction->is_data);
	json_string(json, "text", instruction->text);
	json_string(json, "target_name", instruction->target_name);
	put_id(json, "target", instruction->target);
	put_id(json, "loop", instruction->loop);
	put_cost(json, instruction->cost);
	put_frames(json, listing, instruction->frame);
	json_end_object(json);
}

static void put_loop(struct json *json, const struct listing_loop *loop)
{
	json_begin_object(json, NULL);
	put_id(json, "head", loop->head);
	put_id(json, "outer", loop->outer);
	put_cost(json, loop->cost);
	json_end_object(json);
}

void listing_json(struct json *json, const struct annotation *annotation)
{
	const struct profile *profile = annotation->profile;
	const struct listing *listing = annotation->listing;
	json_begin_object(json, NULL);
	json_function_members(json, profile, &profile->functions.at[annotation->function]);
	put_cost(json, listing->cost);
	json_begin_array(json, "notes");
	vec_each (note, &listing->notes.strings)
		json_string(json, NULL, *note);
	json_end_array(json);
	json_begin_array(json, "sources");
	vec_each (source, &listing->sources)
		put_source(json, source);
	json_end_array(json);
	json_begin_array(json, "instructions");
	vec_each (instruction, &listing->instructions)
		put_instruction(json, listing, instruction);
	json_end_array(json);
	json_begin_array(json, "loops");
	vec_each (loop, &listing->loops)
		put_loop(json, loop);
	json_end_array(json);
	put_id(json, "hot_loop", listing->hot_loop);
	json_end_object(json);
}
