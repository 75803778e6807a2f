/* The qfunction family's CUDA kernel: one thread for each point. ELSTAR_INPUTS and ELSTAR_OUTPUTS
 * list X(field, size). */
#include "codelets/qfunction/qfunction_kernel.h"

ELSTAR_DECLARE_CALL(0);

ELSTAR_CUDA_KERNEL(256) elstar_qfunction_entry(const qfunction_arguments a)
{
    if (ELSTAR_THREAD >= (int64_t)a.count * a.points)
        return;
    const uint32_t item = (uint32_t)ELSTAR_THREAD, per_group = a.lanes * a.points;
    const int32_t start = item / per_group * a.lanes, i = item % per_group;
    const int32_t n = a.points * min(a.lanes, a.count - start);

#define ELSTAR_ARRAY(field, size)                                                                  \
    ((elstar_scalar *)a.fields[field] + (int64_t)start * a.points * size)
#define ELSTAR_DECLARE(field, size) elstar_scalar values_##field[size];
#define ELSTAR_POINTER(field, size) values_##field,
#define ELSTAR_LOAD(field, size)                                                                   \
    ELSTAR_UNROLL for (int c = 0; c < size; c++) values_##field[c] =                               \
        __ldg(ELSTAR_ARRAY(field, size) + i + n * c);
#define ELSTAR_STORE(field, size)                                                                  \
    ELSTAR_UNROLL for (int c = 0; c < size; c++) ELSTAR_ARRAY(field, size)[i + n * c] =            \
        values_##field[c];

    ELSTAR_INPUTS(ELSTAR_DECLARE)
    ELSTAR_OUTPUTS(ELSTAR_DECLARE)
    ELSTAR_INPUTS(ELSTAR_LOAD)
    const elstar_scalar *const in[] = {ELSTAR_INPUTS(ELSTAR_POINTER) nullptr};
    elstar_scalar *const out[] = {ELSTAR_OUTPUTS(ELSTAR_POINTER) nullptr};
    if (const int result = elstar_call_0(a.context, 1, in, out))
        *a.fault = result;
    ELSTAR_OUTPUTS(ELSTAR_STORE)
}
