/* A function's listing, as text and as JSON. */
#pragma once

#include "analysis/listing.h"
#include "render/json.h"
#include "render/terminal.h"

struct annotation {
	const struct profile *profile;
	uint32_t event, function;
	const struct listing *listing;
	/** In a long listing, text leaves out what is far from any row with this share of the
	 * total. */
	double min_share;
	bool shows_source, shows_instructions;
};

void listing_text(const struct terminal *terminal, const struct annotation *annotation);
/** Writes an element of an array. */
void listing_json(struct json *json, const struct annotation *annotation);
