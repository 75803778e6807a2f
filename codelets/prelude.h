/* The start of every kernel that is compiled at run time: what a qfunction may rely on. */
#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define restrict __restrict__
#ifndef NULL
#define NULL nullptr
#endif
#define NAN __int_as_float(0x7fc00000)
#define INFINITY __int_as_float(0x7f800000)
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)

/* In C these take any numbers as doubles; NVRTC's overloads would be ambiguous. */
#define ELSTAR_UNARY(name)                                                                         \
    template <class A>                                                                             \
    __device__ double name(A a)                                                                    \
    {                                                                                              \
        return name((double)a);                                                                    \
    }
#define ELSTAR_BINARY(name)                                                                        \
    template <class A, class B>                                                                    \
    __device__ double name(A a, B b)                                                               \
    {                                                                                              \
        return name((double)a, (double)b);                                                         \
    }
// clang-format off
ELSTAR_UNARY(sqrt) ELSTAR_UNARY(cbrt) ELSTAR_UNARY(exp) ELSTAR_UNARY(log) ELSTAR_UNARY(log2)
ELSTAR_UNARY(log10) ELSTAR_UNARY(sin) ELSTAR_UNARY(cos) ELSTAR_UNARY(tan) ELSTAR_UNARY(asin)
ELSTAR_UNARY(acos) ELSTAR_UNARY(atan) ELSTAR_UNARY(sinh) ELSTAR_UNARY(cosh) ELSTAR_UNARY(tanh)
ELSTAR_UNARY(fabs) ELSTAR_UNARY(floor) ELSTAR_UNARY(ceil) ELSTAR_UNARY(erf) ELSTAR_UNARY(tgamma)
ELSTAR_BINARY(pow) ELSTAR_BINARY(fmax) ELSTAR_BINARY(fmin) ELSTAR_BINARY(fmod) ELSTAR_BINARY(fdim)
ELSTAR_BINARY(atan2) ELSTAR_BINARY(hypot) ELSTAR_BINARY(copysign) ELSTAR_BINARY(remainder)
// clang-format on
#else
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#include "codelets/kernel.h"
#include "include/elstar/qfunction.h"

/* A kernel calls its qfunctions by number. They are defined after it, with the user's source. */
#define ELSTAR_DECLARE_CALL(number)                                                                \
    ELSTAR_STAGE int elstar_call_##number(void *elstar_context, int elstar_count,                  \
                                          const elstar_scalar *const *elstar_in,                   \
                                          elstar_scalar *const *elstar_out)

#define ELSTAR_DEFINE_CALL(number, name)                                                           \
    ELSTAR_DECLARE_CALL(number)                                                                    \
    {                                                                                              \
        return name(elstar_context, elstar_count, elstar_in, elstar_out);                          \
    }
