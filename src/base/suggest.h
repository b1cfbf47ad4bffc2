/* Finds what someone may have meant to type. */
#pragma once

#include "base/error.h"

/** Initialise as {.typed = text}. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is close enough */
	size_t distance;
};

/** `candidate` must outlive the suggestion. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
/** Gives `error` the hint "did you mean ...?" if anything was close. */
MAKES_ERROR struct error *suggestion_hint(const struct suggestion *suggestion, struct error *error);
