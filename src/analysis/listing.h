/*
 * One function of a profile, by source line and by instruction. The costs and lines come from the
 * profile. Instructions come from the binary and text from the source files, each only if it has
 * not changed. Rows refer to each other by their place in the listing's tables, or NO_ID.
 */
#pragma once

#include "profile/profile.h"

/** In the event's unit. */
struct listing_cost {
	uint64_t self;
	uint64_t total; /* with what it calls or has inlined; a sample counts once */
	uint64_t calls; /* counted calls made from here, or UNKNOWN */
};

struct listing_line {
	uint32_t number;  /* 0 stands for code that the compiler gave no line */
	const char *text; /* raw, without its line ending; NULL if the file is not shown */
	struct listing_cost cost;
};

enum source_state {
	SOURCE_UNREAD, /* its text was not asked for, or it has no file */
	SOURCE_SHOWN,
	SOURCE_MISSING,
	SOURCE_NEWER, /* so it may have changed */
	SOURCE_CHANGED,
};

/** What one source function has in one file. */
struct listing_source {
	const char *name;
	const char *file; /* or NULL */
	bool inlined;     /* into the listed function */
	enum source_state state;
	struct listing_cost cost;
	/** In order, with gaps: those with code and, where there is text, those around them. */
	VEC(struct listing_line) lines;
};

/** A line in a chain of inlined calls. The outermost is in the listed function. */
struct listing_frame {
	uint32_t source, line; /* the line is a place in that source's `lines` */
	uint32_t outer;        /* the frame that this one was inlined into */
};

struct listing_instruction {
	uint64_t address;
	uint32_t size;
	bool is_data;            /* such as a GHC info table; `text` says what it is */
	const char *text;        /* "call 0x1130" */
	const char *target_name; /* of what it calls or refers to in another function, or NULL */
	uint32_t target;         /* the instruction that it jumps to */
	uint32_t frame;          /* the innermost */
	uint32_t loop;           /* the innermost */
	struct listing_cost cost;
};

struct listing_loop {
	uint32_t head;  /* the instruction where it is entered */
	uint32_t outer; /* the loop around it */
	uint32_t depth; /* 1 for an outermost one */
	struct listing_cost cost;
};

struct listing {
	struct listing_cost cost;
	/** The function's own come first, then those inlined into it, dearest first. */
	VEC(struct listing_source) sources;
	VEC(struct listing_frame) frames;
	/** By address, perhaps with gaps. For an inlined function, its copies wherever it has a
	 * cost. */
	VEC(struct listing_instruction) instructions;
	VEC(struct listing_loop) loops;
	uint32_t hot_loop;     /* the one that costs most, not counting the loops within it */
	struct interner notes; /* why instructions or text are missing: show these */
	struct arena arena;
};

struct listing_options {
	uint32_t event;
	bool source_text;       /* read source files */
	bool trust_source;      /* even those that are SOURCE_NEWER */
	bool intel_syntax;      /* on x86, in place of AT&T's */
	bool debuginfod;        /* the user allows downloads of debug files */
	const char *exe;        /* a copy of a binary that has moved, or NULL */
	const char *sysroot;    /* a folder that stands for /, or NULL */
	const char *source_dir; /* where else to look for source files, or NULL */
};

/** Keeps binaries and source files open from one listing to the next. It belongs to one thread. */
struct lister;

/** The profile and the options' texts must outlive the result. */
struct lister *lister_create(const struct profile *profile, const struct listing_options *options);
void lister_destroy(struct lister *lister);
DEFINE_DESTROY(lister_destroy, struct lister)

/** For any function of the profile, inlined or not. Destroy it before the lister. */
struct listing *listing_create(struct lister *lister, uint32_t function);
void listing_destroy(struct listing *listing);
DEFINE_DESTROY(listing_destroy, struct listing)
