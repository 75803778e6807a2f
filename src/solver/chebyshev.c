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
    object_release(chebyshev->map);
    pthread_mutex_destroy(&chebyshev->lock);
}

/* Without its interval. */
static elstar_status chebyshev_new(elstar_map *map, int degree, elstar_chebyshev **chebyshev)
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
    return map_inverse_diagonal(map, &self->inverse_diagonal);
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
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    SCOPED_OBJECT elstar_map *map = object_retain(given.map);
    if (given.op)
        TRY(elstar_map_from_operator(given.op, &map));
    TRY(chebyshev_new(map, given.degree ? given.degree : DEFAULT_DEGREE, &self));
    if (given.upper == 0)
        TRY(spectrum_estimate(map, self->inverse_diagonal, 0, &spectrum));
    self->upper = given.upper != 0 ? given.upper : safety * spectrum.largest;
    self->lower = self->upper / (given.range != 0 ? given.range : pow(self->degree + 1, 2));
    *chebyshev = TAKE(self);
    return ELSTAR_OK;
}

elstar_status chebyshev_create_solver(elstar_map *map, int degree, double affordable,
                                      elstar_chebyshev **solver)
{
    SCOPED_OBJECT elstar_chebyshev *self = NULL;
    struct spectrum spectrum = {0};
    TRY(chebyshev_new(map, degree, &self));
    /* More steps would only find eigenvalues that the polynomial cannot reach. */
    const int highest = degree ? degree : (int)MIN(affordable, HIGHEST_DEGREE);
    TRY(spectrum_estimate(map, self->inverse_diagonal, 2 * highest, &spectrum));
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

static elstar_status update(const elstar_chebyshev *self, const struct step *step, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    SUBMISSION(submission, layout->runtime);
    TRY(history_merge(&submission.history, &step->b->history));
    TRY(history_merge(&submission.history, &self->inverse_diagonal->history));
    if (step->iterates > 0) {
        TRY(history_merge(&submission.history, &step->x->history));
        TRY(history_merge(&submission.history, &self->q->history));
    }
    TRY(vector_written(&submission, y));
    for (int b = 0; b < layout->batch_count; b++) {
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_VECTOR, "chebyshev", b, URGENCY_NORMAL});
        chebyshev_add_step(&commands,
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
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* b and x lie in the map's layout. */
static elstar_status take_steps(elstar_chebyshev *self, bool from_zero, elstar_vector *b,
                                elstar_vector *x)
{
    const double centre = (self->upper + self->lower) / 2, radius = (self->upper - self->lower) / 2;
    struct step step = {.b = b, .step = 1 / centre, .iterates = !from_zero};
    elstar_vector *latest = x;
    double ratio = radius / centre; /* T_k / T_(k+1), at centre / radius */
    for (int k = 0; k < self->degree; k++) {
        elstar_vector *next = k % 2 == 1 || k == self->degree - 1 ? x : self->other;
        if (step.iterates > 0)
            TRY(elstar_map_apply(self->map, latest, self->q));
        step.x = latest;
        TRY(update(self, &step, next));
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

/* Many steps on a small operator, as at the bottom of a V-cycle, would spend their time waiting for
 * other GPUs. One GPU then takes them all, which costs a transfer before and one after. */
static elstar_status take_steps_where_fastest(elstar_chebyshev *self, bool from_zero,
                                              elstar_vector *b, elstar_vector *x)
{
    enum { FEWEST_CONFINED_STEPS = 5 };
    elstar_operator *op = map_operator(self->map);
    SEQUENCE(sequence, self->map->layout->runtime, !self->map->calls_back);
    if (op && self->degree >= FEWEST_CONFINED_STEPS) {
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
