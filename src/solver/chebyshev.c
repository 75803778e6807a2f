/* Chebyshev's iteration, by the recurrence of three iterates. A step is one application of the
 * operator and one pass over the vectors. */
#include "solver/chebyshev.h"

#include "solver/spectrum.h"

enum { DEFAULT_DEGREE = 2, HIGHEST_DEGREE = 100000 };

/* Estimates come from below, and an eigenvalue above the interval can make the result indefinite.
 */
static const double safety = 1.1;

/* On an interval whose ends have the ratio r, the error falls by about cosh(2 degree / √r). This is
 * a coarse solver's degree / √r, for a factor of 10; more saves no iterations. */
static const double solver_depth = 1.5;

static void chebyshev_clear(void *self)
{
    elstar_chebyshev *chebyshev = self;
    object_release(chebyshev->inverse_diagonal);
    object_release(chebyshev->q);
    object_release(chebyshev->other);
    object_release(chebyshev->op);
}

static elstar_status prepare(elstar_operator *op)
{
    SUBMISSION(submission, op->runtime);
    return operator_prepare_square(op, "Chebyshev's iteration");
}

/* Without its interval. */
static elstar_status chebyshev_new(elstar_operator *op, int degree, elstar_chebyshev **chebyshev)
{
    REQUIRE(degree >= 0 && degree <= HIGHEST_DEGREE,
            "Chebyshev's iteration: its degree is 1 to %d, not %d", HIGHEST_DEGREE, degree);
    TRY(prepare(op));
    TRY(OBJECT_CREATE(*chebyshev, chebyshev_clear));
    elstar_chebyshev *self = *chebyshev;
    self->op = object_retain(op);
    self->degree = degree;
    TRY(vector_new(op->y_layout, &self->q));
    TRY(vector_new(op->y_layout, &self->other));
    TRY(vector_new(op->y_layout, &self->inverse_diagonal));
    TRY(elstar_operator_diagonal(op, self->inverse_diagonal));
    return elstar_vector_invert(self->inverse_diagonal);
}

elstar_status elstar_chebyshev_create(const elstar_chebyshev_options *options,
                                      elstar_chebyshev **chebyshev)
{
    REQUIRE_GIVEN(chebyshev);
    *chebyshev = NULL;
    REQUIRE_GIVEN(options);
    elstar_chebyshev_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.op, "Chebyshev's iteration: op is NULL");
    REQUIRE(given.upper >= 0 && isfinite(given.upper),
            "Chebyshev's iteration: upper must be positive, or 0 for an estimate, not %g",
            given.upper);
    REQUIRE(given.range == 0 || (given.range > 1 && isfinite(given.range)),
            "Chebyshev's iteration: range must be above 1, or 0 for the default, not %g",
            given.range);
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    TRY(chebyshev_new(given.op, given.degree ? given.degree : DEFAULT_DEGREE, &self));
    if (given.upper == 0)
        TRY(spectrum_estimate(self->op, self->inverse_diagonal, 0, &spectrum));
    self->upper = given.upper != 0 ? given.upper : safety * spectrum.largest;
    self->lower = self->upper / (given.range != 0 ? given.range : pow(self->degree + 1, 2));
    *chebyshev = TAKE(self);
    return ELSTAR_OK;
}

elstar_status chebyshev_create_solver(elstar_operator *op, int degree, double affordable,
                                      elstar_chebyshev **solver)
{
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    TRY(chebyshev_new(op, degree, &self));
    /* More steps would only find eigenvalues that the polynomial cannot reach. */
    const int highest = degree ? degree : (int)MIN(affordable, HIGHEST_DEGREE);
    TRY(spectrum_estimate(op, self->inverse_diagonal, 2 * highest, &spectrum));
    self->upper = safety * spectrum.largest;
    self->lower = MAX(spectrum.smallest, self->upper / pow(1 + highest / solver_depth, 2));
    if (degree == 0)
        self->degree = (int)MIN(ceil(solver_depth * sqrt(self->upper / self->lower)), highest);
    *solver = TAKE(self);
    return ELSTAR_OK;
}

void elstar_chebyshev_destroy(elstar_chebyshev *chebyshev)
{
    object_release(chebyshev);
}

elstar_status elstar_chebyshev_describe(const elstar_chebyshev *chebyshev,
                                        elstar_chebyshev_info *info)
{
    REQUIRE_GIVEN(chebyshev);
    const elstar_chebyshev_info ours = {
        .degree = chebyshev->degree, .lower = chebyshev->lower, .upper = chebyshev->upper};
    return INFO_WRITE(ours, info);
}

/* As chebyshev_arguments. */
struct step {
    const elstar_vector *b, *x, *previous;
    double momentum, step;
    int iterates;
};

static elstar_status submit_update(struct submission *submission, const elstar_chebyshev *self,
                                   const struct step *step, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    for (int b = 0; b < layout->batch_count; b++) {
        struct task task =
            task_begin(submission, layout_home(layout, b),
                       (struct task_label){FAMILY_VECTOR, "chebyshev", b, URGENCY_NORMAL});
        chebyshev_add_step(&task,
                           (struct chebyshev_batch){
                               .y = &y->buffers[b],
                               .x = step->iterates > 0 ? &step->x->buffers[b] : NULL,
                               .previous = step->iterates > 1 ? &step->previous->buffers[b] : NULL,
                               .q = step->iterates > 0 ? &self->q->buffers[b] : NULL,
                               .b = &step->b->buffers[b],
                               .inverse_diagonal = &self->inverse_diagonal->buffers[b],
                               .count = layout->batches[b].length,
                               .momentum = step->momentum,
                               .step = step->step,
                               .precision = layout->precision});
        TRY(task_submit(&task));
    }
    return vector_written(submission, y);
}

elstar_status chebyshev_submit(struct submission *submission, elstar_chebyshev *self,
                               bool from_zero, elstar_vector *b, elstar_vector *x)
{
    const double centre = (self->upper + self->lower) / 2, radius = (self->upper - self->lower) / 2;
    TRY(history_merge(&submission->history, &b->history));
    TRY(history_merge(&submission->history, &self->inverse_diagonal->history));
    struct step step = {.b = b, .step = 1 / centre, .iterates = !from_zero};
    elstar_vector *latest = x;
    double ratio = radius / centre; /* T_k / T_(k+1), at centre / radius */
    for (int k = 0; k < self->degree; k++) {
        elstar_vector *next = k % 2 == 1 || k == self->degree - 1 ? x : self->other;
        if (step.iterates > 0)
            TRY(operator_submit(submission, self->op, (struct application_request){.masked = true},
                                latest, self->q));
        step.x = latest;
        TRY(submit_update(submission, self, &step, next));
        const double next_ratio = 1 / (2 * centre / radius - ratio);
        step.iterates = MIN(step.iterates + 1, 2);
        step.previous = latest;
        step.momentum = ratio * next_ratio;
        step.step = 2 * next_ratio / radius;
        ratio = next_ratio;
        latest = next;
    }
    return ELSTAR_OK;
}

static elstar_status iterate(elstar_chebyshev *self, bool from_zero, elstar_vector *b,
                             elstar_vector *x)
{
    REQUIRE(b != x, "Chebyshev's iteration: b and x are the same vector");
    SCOPED_OBJECT elstar_vector *native_b = NULL, *native_x = NULL;
    SUBMISSION(submission, self->op->runtime);
    TRY(operator_prepare(self->op));
    TRY(vector_for_reading(&submission, b, self->op->y_layout, &native_b));
    TRY(vector_for_writing(&submission, x, self->op->y_layout, !from_zero, &native_x));
    TRY(chebyshev_submit(&submission, self, from_zero, native_b, native_x));
    return vector_finish_writing(&submission, x, native_x);
}

elstar_status elstar_chebyshev_apply(elstar_chebyshev *chebyshev, elstar_vector *b,
                                     elstar_vector *x)
{
    REQUIRE_GIVEN(chebyshev);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    return iterate(chebyshev, true, b, x);
}

elstar_status elstar_chebyshev_smooth(elstar_chebyshev *chebyshev, elstar_vector *b,
                                      elstar_vector *x)
{
    REQUIRE_GIVEN(chebyshev);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    return iterate(chebyshev, false, b, x);
}
