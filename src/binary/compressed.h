/* The contents of sections that may be compressed. */
#pragma once

#include "binary/binary.h"

struct section_data {
	struct bytes bytes;
	void *owned;
};

/** Loads the section called `name`. An absent section gives empty bytes. */
MUST_USE struct error *section_data_load(const struct binary *binary, const char *name,
                                         struct section_data *ret);
void section_data_deinit(struct section_data *data);
DEFINE_DEINIT(section_data_deinit, struct section_data)
