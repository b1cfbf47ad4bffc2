/* The gzip wrapping that any file may have. */
#pragma once

#include <libdeflate.h>

#include "base/buffer.h"
#include "base/error.h"

enum { DEFLATE_MAX_RATIO = 1032 };

/** Never NULL. */
struct libdeflate_decompressor *inflater_create(void);
DEFINE_DESTROY(libdeflate_free_decompressor, struct libdeflate_decompressor)

bool gzip_recognises(struct bytes file);
/** Fills an empty buffer with the contents of all the file's members. */
MUST_USE struct error *gzip_inflate(struct bytes file, struct buffer *out);
