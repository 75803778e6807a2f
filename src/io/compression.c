/* Streams of zlib's format, if the build has libdeflate. */
#include "io/compression.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

/* The fastest. Most bytes of a double are noise, in which a longer search finds nothing more. */
enum { LEVEL = 1 };

bool compression_is_available(void)
{
    return true;
}

int64_t compression_bound(int64_t bytes)
{
    return (int64_t)libdeflate_zlib_compress_bound(NULL, (size_t)bytes);
}

elstar_status compression_deflate(const void *in, int64_t bytes, void *out, int64_t *out_bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a compressor");
    *out_bytes = (int64_t)libdeflate_zlib_compress(compressor, in, (size_t)bytes, out,
                                                   (size_t)compression_bound(bytes));
    libdeflate_free_compressor(compressor);
    return ELSTAR_OK;
}

#else
#include <string.h>

bool compression_is_available(void)
{
    return false;
}

int64_t compression_bound(int64_t bytes)
{
    return bytes;
}

elstar_status compression_deflate(const void *in, int64_t bytes, void *out, int64_t *out_bytes)
{
    memcpy(out, in, (size_t)bytes);
    *out_bytes = bytes;
    return ELSTAR_OK;
}
#endif
