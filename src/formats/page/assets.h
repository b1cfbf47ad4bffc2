/* The files of viewer/, which the build puts in the program. */
#pragma once

#include "base/base.h"

struct asset {
	const char *name, *text;
};

/** Ends with a zeroed row. */
extern const struct asset viewer_assets[];

/** The asset must exist. */
const char *asset_text(const char *name);
