/* Times an operator on one device at a time, on vectors of its own. */
#include "operator/stopwatch.h"

#include "base/clock.h"

elstar_status stopwatch_create(elstar_operator *op, struct stopwatch *watch)
{
    watch->op = op;
    TRY(elstar_vector_create(op->y_layout, &watch->y));
    if (op->x_layout) {
        TRY(elstar_vector_create(op->x_layout, &watch->x));
        TRY(elstar_vector_fill(watch->x, M_SQRT1_2));
    }
    return elstar_runtime_wait(op->runtime);
}

/* The best of a few rounds, since the first may have to bring the data there. */
elstar_status stopwatch_time(const struct stopwatch *watch, int device, double *seconds)
{
    enum { ROUNDS = 4, APPLICATIONS = 4 };
    const struct application_request request = {
        .kind = APPLY_SET, .masked = true, .only = device_bit(device)};
    for (int round = 0; round < ROUNDS; round++) {
        SUBMISSION(submission, watch->op->runtime);
        const double start = clock_seconds();
        for (int i = 0; i < APPLICATIONS; i++)
            TRY(operator_submit(&submission, watch->op, request, watch->x, watch->y));
        TRY(elstar_runtime_wait(watch->op->runtime));
        const double taken = (clock_seconds() - start) / APPLICATIONS;
        *seconds = round == 0 ? taken : MIN(*seconds, taken);
    }
    return ELSTAR_OK;
}

void stopwatch_clear(struct stopwatch *watch)
{
    object_release(watch->x);
    object_release(watch->y);
}
