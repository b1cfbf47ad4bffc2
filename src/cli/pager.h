/* Standard output, through a pager if it is a terminal and the text is longer than that. */
#pragma once

#include "render/terminal.h"

struct pager {
	struct terminal terminal; /* write here */
	char *text;
	size_t size;
};

/** The pager is $TRUPROF_PAGER, $PAGER or less; an empty name means none. It must not move. */
void pager_init(struct pager *pager);
/** Shows the text, and waits until the user has done with it. */
void pager_deinit(struct pager *pager);
DEFINE_DEINIT(pager_deinit, struct pager)
