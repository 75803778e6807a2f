/* Chebyshev's iteration, by the recurrence of three iterates. A step is one application of the
 * operator and one pass over the vectors. An inner operator adds its own, and a second pass. */
#include "solver/chebyshev.h"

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
    relaxation_clear(&chebyshev->relaxation);
    object_release(chebyshev->z);
    object_release(chebyshev->q);
    object_release(chebyshev->other);
    object_release(chebyshev->map);
    pthread_mutex_destroy(&chebyshev->lock);
}

/* Makes all but the interval. A relaxation of zeros stands for Jacobi's. */
static elstar_status chebyshev_new(elstar_map *map, struct relaxation relaxation, int degree,
                                   elstar_chebyshev **chebyshev)
{
    REQUIRE(degree >= 0 && degree <= HIGHEST_DEGREE,
            "Chebyshev's iteration: its degree is 1 to %d, not %d", HIGHEST_DEGREE, degree);
    TRY(OBJECT_CREATE(*chebyshev, chebyshev_clear));
    elstar_chebyshev *self = *chebyshev;
    pthread_mutex_init(&self->lock, NULL);
    self->map = object_retain(map);
    self->degree = degree;
    TRY(elstar_vector_create(map->layout, &self->q));
    TRY(vector_new(map->layout, &self->other));
    self->relaxation =
        (struct relaxation){object_retain(relaxation.weights), object_retain(relaxation.inner)};
    if (relaxation.inner)
        TRY(elstar_vector_create(map->layout, &self->z));
    return relaxation.weights ? ELSTAR_OK : map_inverse_diagonal(map, &self->relaxation.weights);
}

elstar_status elstar_chebyshev_create(const elstar_chebyshev_options *options,
                                      elstar_chebyshev **chebyshev)
{
    REQUIRE_GIVEN(chebyshev);
    *chebyshev = NULL;
    REQUIRE_GIVEN(options);
    elstar_chebyshev_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(!given.op != !given.map, "Chebyshev's iteration: give one of op and map");
    REQUIRE(given.upper >= 0 && isfinite(given.upper),
            "Chebyshev's iteration: upper must be positive, or 0 for an estimate, not %g",
            given.upper);
    REQUIRE(given.range == 0 || (given.range > 1 && isfinite(given.range)),
            "Chebyshev's iteration: range must be above 1, or 0 for the default, not %g",
            given.range);
    REQUIRE(given.range == 0 || !given.fourth_kind,
            "Chebyshev's iteration: the fourth kind has no range");
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    SCOPED_OBJECT elstar_map *map = object_retain(given.map);
    if (given.op)
        TRY(elstar_map_from_operator(given.op, &map));
    TRY(chebyshev_new(map, (struct relaxation){0}, given.degree ? given.degree : DEFAULT_DEGREE,
                      &self));
    if (given.upper == 0)
        TRY(spectrum_estimate(map, self->relaxation.weights, 0, &spectrum));
    self->upper = given.upper != 0 ? given.upper : safety * spectrum.largest;
    if (!given.fourth_kind)
        self->lower = self->upper / (given.range != 0 ? given.range : pow(self->degree + 1, 2));
    *chebyshev = TAKE(self);
    return ELSTAR_OK;
}

elstar_status chebyshev_create_smoother(elstar_map *map, elstar_vector *inverse_diagonal,
                                        struct relaxation relaxation, int degree, double range,
                                        elstar_chebyshev **smoother)
{
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    TRY(chebyshev_new(map, relaxation, degree, &self));
    TRY(spectrum_estimate_largest(map, inverse_diagonal, self->relaxation, &self->upper));
    self->upper *= safety;
    self->lower = range > 0 ? self->upper / range : 0;
    *smoother = TAKE(self);
    return ELSTAR_OK;
}

elstar_status chebyshev_create_solver(elstar_map *map, int degree, double affordable,
                                      elstar_chebyshev **solver)
{
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    TRY(chebyshev_new(map, (struct relaxation){0}, degree, &self));
    /* More steps would only find eigenvalues that the polynomial cannot reach. */
    const int highest = degree ? degree : (int)MIN(affordable, HIGHEST_DEGREE);
    TRY(spectrum_estimate(map, self->relaxation.weights, 2 * highest, &spectrum));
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

/* One step, with the names of chebyshev_arguments. A vector that is 0 is given as NULL. */
struct step {
    const elstar_vector *b, *q, *x, *previous;
    double momentum, step;
};

static const struct buffer *batch_of(const elstar_vector *vector, int batch)
{
    return vector ? &vector->buffers[batch] : NULL;
}

static elstar_status update(const elstar_chebyshev *self, struct step step, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    const elstar_vector *weights = self->relaxation.weights;
    const elstar_vector *inputs[] = {step.b, step.q, step.x, weights};
    SUBMISSION(submission, layout->runtime);
    for (size_t i = 0; i < sizeof inputs / sizeof(elstar_vector *); i++)
        if (inputs[i])
            TRY(history_merge(&submission.history, &inputs[i]->history));
    TRY(vector_written(&submission, y));
    for (int b = 0; b < layout->batch_count; b++) {
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_VECTOR, "chebyshev", b, URGENCY_NORMAL});
        chebyshev_add_step(&commands,
                           (struct chebyshev_batch){.y = &y->buffers[b],
                                                    .x = batch_of(step.x, b),
                                                    .previous = batch_of(step.previous, b),
                                                    .q = batch_of(step.q, b),
                                                    .b = &step.b->buffers[b],
                                                    .inverse_diagonal = &weights->buffers[b],
                                                    .count = layout->batches[b].length,
                                                    .momentum = step.momentum,
                                                    .step = step.step,
                                                    .precision = layout->precision});
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

static elstar_status take_step(const elstar_chebyshev *self, struct step step, elstar_vector *x,
                               elstar_vector *next)
{
    step.x = x;
    step.q = x ? self->q : NULL;
    if (x)
        TRY(elstar_map_apply(self->map, x, self->q));
    if (self->relaxation.inner) {
        TRY(update(self, (struct step){.b = step.b, .q = step.q, .step = 1}, self->q));
        TRY(elstar_operator_apply(self->relaxation.inner, self->q, self->z));
        step.b = self->z;
        step.q = NULL;
    }
    return update(self, step, next);
}

/* Sets the factors of step k. For the first kind, `ratio` is T_k / T_(k+1) at the place of 0. */
static void find_factors(const elstar_chebyshev *self, int k, double *ratio, struct step *step)
{
    const double centre = (self->upper + self->lower) / 2, radius = (self->upper - self->lower) / 2;
    const double before = *ratio;
    *ratio = k == 0 ? radius / centre : 1 / (2 * centre / radius - before);
    if (self->lower == 0) {
        step->momentum = k == 0 ? 0 : (2.0 * k - 1) / (2 * k + 3);
        step->step = (8.0 * k + 4) / (2 * k + 3) / self->upper;
    } else {
        step->momentum = before * *ratio;
        step->step = k == 0 ? 1 / centre : 2 * *ratio / radius;
    }
}

/* b and x lie in the map's layout. */
static elstar_status take_steps(elstar_chebyshev *self, bool from_zero, elstar_vector *b,
                                elstar_vector *x)
{
    struct step step = {.b = b};
    elstar_vector *latest = from_zero ? NULL : x;
    double ratio = 0;
    for (int k = 0; k < self->degree; k++) {
        elstar_vector *next = k % 2 == 1 || k == self->degree - 1 ? x : self->other;
        find_factors(self, k, &ratio, &step);
        TRY(take_step(self, step, latest, next));
        step.previous = latest;
        latest = next;
    }
    return ELSTAR_OK;
}

/* Many steps on a small operator, as at the bottom of a V-cycle, would spend their time waiting for
 * other GPUs. One GPU then takes them all, which costs a transfer before and one after. */
static elstar_status take_steps_where_fastest(elstar_chebyshev *self, bool from_zero,
                                              elstar_vector *b, elstar_vector *x)
{
    enum { FEWEST_CONFINED_STEPS = 5 };
    elstar_operator *op = map_operator(self->map);
    SEQUENCE(sequence, self->map->layout->runtime, !self->map->calls_back);
    if (op && !self->relaxation.inner && self->degree >= FEWEST_CONFINED_STEPS) {
        TRY(operator_prepare(op));
        op->runtime->confined = operator_single_gpu(op);
    }
    return take_steps(self, from_zero, b, x);
}

static elstar_status iterate(elstar_chebyshev *self, bool from_zero, elstar_vector *b,
                             elstar_vector *x)
{
    REQUIRE(b != x, "Chebyshev's iteration: b and x are the same vector");
    elstar_layout *layout = self->map->layout;
    SCOPED_OBJECT elstar_vector *native_b = NULL, *native_x = NULL;
    TAKE_TURN(layout->runtime, self->map->calls_back, &self->lock);
    TRY(vector_take(b, layout, ACCESS_READ, &native_b));
    TRY(vector_take(x, layout, from_zero ? ACCESS_WRITE : ACCESS_UPDATE, &native_x));
    TRY(take_steps_where_fastest(self, from_zero, native_b, native_x));
    return vector_put_back(x, native_x);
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

static elstar_status apply_as_map(elstar_map *map, elstar_vector *b, elstar_vector *x)
{
    return iterate(map->source, true, b, x);
}

elstar_status elstar_map_from_chebyshev(elstar_chebyshev *chebyshev, elstar_map **map)
{
    static const struct map_kind kind = {.apply = apply_as_map};
    REQUIRE_GIVEN(chebyshev);
    REQUIRE_GIVEN(map);
    TRY(map_create(&kind, chebyshev->map->layout, chebyshev, "Chebyshev's iteration", map));
    (*map)->calls_back = chebyshev->map->calls_back;
    return ELSTAR_OK;
}
