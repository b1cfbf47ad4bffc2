/* What is said of a profile as a whole, in words. Each text is appended, and not yet printable. */
#pragma once

#include "profile/profile.h"
#include "render/terminal.h"

#define OVERVIEW_UNFINISHED \
	"the file is truncated or still being written, so this is part of the run"

/** The command line, quoted as for a shell. */
void overview_command(struct buffer *out, const struct profile *profile);
/** When, where and for how long it ran, as far as that is known. */
void overview_circumstances(struct buffer *out, const struct profile *profile);
/** "2.91 s of CPU time in 2,914 samples". With NO_ID, the number of calls. */
void overview_total(struct buffer *out, const struct profile *profile, uint32_t id);
/** The one line on what was lost, cut or not seen. Gives whether any of that is considerable. */
bool overview_quality(struct buffer *out, const struct profile *profile);

/** Prints the quality line and the profile's notes. */
void overview_print_quality(const struct terminal *terminal, const struct profile *profile);
/** All that `info` says. */
void overview_print_info(const struct terminal *terminal, const struct profile *profile);
