/* Streams of zlib's format, if the build has libdeflate. */
#ifndef ELSTAR_IO_COMPRESSION_H
#define ELSTAR_IO_COMPRESSION_H

#include "base/error.h"

/* Without it, data is copied as it is. */
bool compression_is_available(void);

/* The most that so many bytes can become. */
int64_t compression_bound(int64_t bytes);

/* `out` has room for the bound. Equal input gives equal output, on any thread. */
elstar_status compression_deflate(const void *in, int64_t bytes, void *out, int64_t *out_bytes);

#endif
