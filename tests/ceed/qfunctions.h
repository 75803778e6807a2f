/* QFunctions as a libCEED program has them. */
#include <ceed.h>
#ifndef __CUDACC_RTC__ /* which has none of the standard headers */
#include <math.h>
#endif

#include "../ceed/context.h"
#include "root/coupling.h"

/* The tests define it for kernels if their libCEED can. */
#if !defined(CEED_RUNNING_JIT_PASS) || !defined(SHIFT)
#undef SHIFT
#define SHIFT 0
#endif

/* The weight times the Jacobian's determinant, twice. */
CEED_QFUNCTION(measure)(void *data, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const CeedScalar(*J)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[1];
    (void)data;
    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++)
    {
        out[0][i] = out[1][i] = in[0][i] * fabs(J[0][i] * J[3][i] - J[1][i] * J[2][i]) + SHIFT;
    }
    return CEED_ERROR_SUCCESS;
}

/* Two components, with values and gradients in 2-D. It is not symmetric. */
CEED_QFUNCTION(couple)(void *data, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const struct context *context = (const struct context *)data;
    const CeedScalar(*u)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[1];
    const CeedScalar(*du)[2][CEED_Q_VLA] = (const CeedScalar(*)[2][CEED_Q_VLA])in[2];
    for (CeedInt i = 0; i < Q; i++)
        for (int row = 0; row < 2; row++)
            out[0][i + Q * row] = context->scale * in[0][i] *
                                  (coupling(row, 0) * u[0][i] + coupling(row, 1) * u[1][i] +
                                   du[row][0][i] - 2 * du[1][1 - row][i]);
    return context->scale < 0 ? 7 : 0;
}

CEED_QFUNCTION(count)(void *data, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    struct context *context = (struct context *)data;
    if (context->scale > 1)
        context->points_seen += Q;
    return couple(data, Q, in, out);
}

/* Two components, with values only. */
CEED_QFUNCTION(mass)(void *data, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    (void)data;
    for (CeedInt i = 0; i < Q; i++) {
        out[0][i] = in[0][i] * (in[1][i] + 2 * in[1][i + Q]);
        out[0][i + Q] = in[0][i] * in[1][i + Q];
    }
    return 0;
}
