/* The bodies of text reports. */
#pragma once

#include "render/report.h"

/** `advice` follows the count of the rows beyond `limit`. */
void text_table(const struct terminal *terminal, const struct table *table, size_t limit,
                const char *advice);
void text_tree(const struct terminal *terminal, const struct report *report);
void text_arcs(const struct terminal *terminal, const struct report *report);
