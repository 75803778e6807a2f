/* Implicit time steps with error control.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_STEPPER_H)
#define ELSTAR_STEPPER_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Implicit time steps --------------------------------------------------------------------- */

/** Integrates F(t, u, rate) = 0, where the rate is du/dt, by an L-stable method of order 3. F may
 * be nonlinear in both, and rows such as u - g(t) need not depend on the rate. The initial state
 * need not satisfy such rows. */
typedef struct elstar_stepper elstar_stepper;

typedef struct elstar_stepper_options {
    size_t size;
    /** Sets r = F(time, u, rate). Where that is not finite, or fails with ELSTAR_ERROR_QFUNCTION,
     * the stepper takes a shorter step. Both callbacks get the stepper's own vectors. */
    elstar_status (*residual)(void *data, double time, elstar_vector *u, elstar_vector *rate,
                              elstar_vector *r);
    /** Solves (dF/du + shift dF/drate) step = b to a relative tolerance, from step = 0, and may set
     * `*iterations`. The latest call of `residual` had the same time, u and rate. The shift keeps
     * all its bits until the length of the time steps changes. */
    elstar_status (*solve)(void *data, double time, elstar_vector *u, elstar_vector *rate,
                           double shift, elstar_vector *b, elstar_vector *step, double tolerance,
                           int64_t *iterations);
    void *data;  /**< for the three callbacks */
    bool linear; /**< F is linear in u and the rate, so each stage takes one solve */
    double start_time;
    /** If it is not 0, there is no error control. Each call takes the fewest equal steps that are
     * no longer than this, and shorter ones only where a solve fails. */
    double time_step;
    double first_step; /**< by default 1e-4 of the first call's interval */
    /** For the error of one step, relative to the largest entry of u, or to ten times its largest
     * change since the start if that is less. The default is 1e-5, or 1e-4
     * in single precision. Stages are solved a hundred times as closely, with fixed steps too. */
    double tolerance;
    /** Called after each step that is accepted, with the state at its end. */
    void (*monitor)(void *data, double time, double time_step, elstar_vector *u);
    /** By default a tenth of the time from `start_time` to the call's final time. A load that lasts
     * less than a step can go unseen. */
    double longest_step;
    int64_t max_steps; /**< of one call with error control; 100000 by default */
    /** Optional, as in elstar_newton_options. The error control leaves out a field whose rows do
     * not depend on the rate, such as a pressure. */
    int field_count;
    elstar_vector *const *fields;
    double scale;
} elstar_stepper_options;

/** The counts are those of one call. */
typedef struct elstar_stepper_result {
    size_t size;
    int64_t steps, rejections;
    int64_t newton_iterations, linear_iterations;
    double time;      /**< that has been reached */
    double time_step; /**< the length of the latest step, or 0 */
} elstar_stepper_result;

elstar_status elstar_stepper_create(elstar_layout *layout, const elstar_stepper_options *options,
                                    elstar_stepper **stepper);
void elstar_stepper_destroy(elstar_stepper *stepper);

/** Takes u from the present time to exactly `final_time`, which becomes the present time. After a
 * failure, u and the present time are those of the last good step. `result`, which may be NULL, is
 * set then too. */
elstar_status elstar_stepper_advance(elstar_stepper *stepper, elstar_vector *u, double final_time,
                                     elstar_stepper_result *result);

/** The rate with which F = 0 holds at the present time. It fails before the first step. */
elstar_status elstar_stepper_rate(elstar_stepper *stepper, elstar_vector *rate);

#ifdef __cplusplus
}
#endif

#endif
