/* What a form's steady solves, time steps and eigenpairs share. */
#ifndef ELSTAR_FORM_SOLVERS_H
#define ELSTAR_FORM_SOLVERS_H

#include "form/linear.h"
#include "form/unknowns.h"

/* What the form keeps from one solve to the next. */
struct solvers {
    object counted;
    struct equations *equations;
    struct linear *linears[DERIVATIVE_COUNT], *latest;
    elstar_vector *masks[MOST_UNKNOWNS]; /* 1 at each unknown's entries, if there are several */
    /* Of the present call. */
    elstar_solve_options options;
    bool is_imposed; /* the residual's constrained entries are all zero */
    /* A line search compares residuals, so a nonlinear form's are multiplied by these. A gap in a
     * constrained entry then counts like the force that closing it would cause. */
    elstar_vector *weights, *inverse_weights;
    /* The latest steady solution, for correction.c. */
    struct solved_state {
        double tolerance; /* 0 if there is none */
        double time, product;
        int64_t version; /* of the parameters and the known fields */
    } solved;
    struct pulses *pulses;
    struct peaks *peaks;
    elstar_stepper *stepper;
    elstar_solve_options stepper_options;
    double stepper_start, stepper_time; /* of its run, and of the end of its latest call */
};

static inline void end_solving(elstar_form *const *form)
{
    (*form)->is_solving = false;
}

/* Until the end of the block, the form refuses what form_check_idle() guards. */
#define SOLVING(form)                                                                              \
    TRY(form_check_idle(form));                                                                    \
    TRY(elstar_form_prepare(form));                                                                \
    __attribute__((cleanup(end_solving))) elstar_form *const solving = (form);                     \
    solving->is_solving = true

/* Reads the options, and makes that derivative the latest. */
elstar_status solvers_begin(elstar_form *form, const elstar_solve_options *options,
                            const char *call, enum derivative by, struct solvers **result);

/* Sets the weights of a nonlinear form, from its Jacobian at u. */
elstar_status solvers_find_weights(struct solvers *self, elstar_vector *u, double shift);

/* The residual and the step that Newton's method asks for, with the weights. */
elstar_status solvers_residual(const struct solvers *self, elstar_vector *u, elstar_vector *rate,
                               elstar_vector *r);
elstar_status solvers_step(struct solvers *self, elstar_vector *b, elstar_vector *step,
                           double tolerance, int64_t *iterations);

/* Fills the caller's result, which may be NULL, and returns the status. */
elstar_status solvers_finish(const struct solvers *self, elstar_status status,
                             elstar_solve_result ours, elstar_solve_result *result);

#endif
