/* The qfunction that Elstar calls in place of the program's. If the context may be written, each
 * call works on a copy and fails if that changes. Where the compiler sees that nothing is written,
 * it drops both the copy and the comparison. Compiled at run time, after the program's source. */
#define ELSTAR_CEED_WROTE 1937006964 /* the result of such a call */
#define ELSTAR_CEED_HEADER_BYTES 64  /* of Elstar's context, before the program's */

#ifdef ELSTAR_CEED_FUNCTION
ELSTAR_QFUNCTION(elstar_ceed_guard)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    char *given = ELSTAR_CEED_WORDS ? (char *)context + ELSTAR_CEED_HEADER_BYTES : NULL;
#if ELSTAR_CEED_WATCHED
#ifdef __CUDACC_RTC__
    __align__(16) char copy[8 * ELSTAR_CEED_WORDS];
    given = (char *)__builtin_assume_aligned(given, 16);
#define ELSTAR_CEED_COPY memcpy
#define ELSTAR_CEED_UNROLL _Pragma("unroll")
#else
    _Alignas(16) char copy[8 * ELSTAR_CEED_WORDS];
#define ELSTAR_CEED_COPY __builtin_memcpy
#define ELSTAR_CEED_UNROLL _Pragma("GCC unroll 256")
#endif
    ELSTAR_CEED_COPY(copy, given, sizeof copy);
    const int result = ELSTAR_CEED_FUNCTION(copy, n, in, out);
    uint64_t changes = 0;
    ELSTAR_CEED_UNROLL
    for (int i = 0; i < ELSTAR_CEED_WORDS; i++) {
        uint64_t before, after;
        ELSTAR_CEED_COPY(&before, given + 8 * i, 8);
        ELSTAR_CEED_COPY(&after, copy + 8 * i, 8);
        changes |= before ^ after;
    }
    return changes ? ELSTAR_CEED_WROTE : result;
#else
    return ELSTAR_CEED_FUNCTION(given, n, in, out);
#endif
}
#endif
