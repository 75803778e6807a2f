/* What the source of a qfunction needs. It is compiled into programs, and at run time for each CPU
 * and GPU, so it keeps to what C and C++ share.
 *
 *     ELSTAR_QFUNCTION(mass)(void *context, int n, const elstar_scalar *const *in,
 *                            elstar_scalar *const *out)
 *     {
 *         for (int i = 0; i < n; i++)
 *             out[0][i] = in[0][i] * in[1][i];
 *         return 0;
 *     }
 *
 * Field f has its values at in[f][i + n * component], and its derivatives at
 * in[f][i + n * (component + components * direction)]. The function sets every value of every
 * output, and returns 0 unless it fails. A change to its context is an error. It may use <math.h>,
 * <float.h>, <stdbool.h>, <stddef.h> and <stdint.h>, and static functions and headers of its
 * own. */
#ifndef ELSTAR_QFUNCTION_H
#define ELSTAR_QFUNCTION_H

/** double in a program; in a kernel, the precision of the operator's vectors. */
#ifndef ELSTAR_SCALAR
#define ELSTAR_SCALAR double
#endif
typedef ELSTAR_SCALAR elstar_scalar;

#define ELSTAR_QFUNCTION(name) static inline int name

/** At file scope, makes `symbol` the text of a file as it is at build time, so that the installed
 * program needs no source tree. The file is looked for in the compiler's -I folders. */
#define ELSTAR_EMBED(symbol, file)                                                                 \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n"        \
            ".incbin \"" file "\"\n.byte 0\n.popsection");                                         \
    extern const char symbol[] __asm__(#symbol) __attribute__((visibility("hidden")))

#endif
