/* A diff as text and as JSON. */
#pragma once

#include "analysis/diff.h"
#include "render/amounts.h"
#include "render/terminal.h"

/** One sentence on the whole, such as "1.20 s -> 1.41 s (+17.5%)". Not yet printable. */
void diff_summary(struct buffer *out, const struct diff *diff);
/** A value of the diff. */
struct amount diff_amount(const struct diff *diff, double value);
/** "+210 ms", "-3.2 points": a difference between values of the diff. */
void diff_add_size(struct buffer *out, const struct diff *diff, double size);

/** `labels` name the sides. Real changes are listed; with `all`, the other rows too. */
void diff_text(const struct terminal *terminal, const struct diff *diff,
               const char *const labels[SIDES], size_t limit, bool all);
void diff_json(FILE *out, const struct diff *diff);
