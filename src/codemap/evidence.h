/* How a function's extent is known. Saved profiles hold these values: add only at the end. */
#pragma once

enum evidence {
	EVIDENCE_SYMBOL,
	EVIDENCE_LABEL,
	EVIDENCE_DEBUG,
	EVIDENCE_UNWIND,
	EVIDENCE_PLT,
	EVIDENCE_RUNTIME,
	EVIDENCE_FLOW,
	EVIDENCE_IMPORTED,
	EVIDENCE_COUNT
};

static inline const char *evidence_name(enum evidence evidence)
{
	static const char *const names[EVIDENCE_COUNT] = {
	        "symbol", "label", "debug", "unwind", "plt", "runtime", "flow", "imported",
	};
	return names[evidence];
}
