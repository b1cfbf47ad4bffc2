/* The gzip wrapping that any file may have. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool gzip_recognises(struct bytes file);
/** Appends the contents of all the file's members. */
MUST_USE struct error *gzip_inflate(struct bytes file, struct buffer *out);
