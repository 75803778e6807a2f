/* GMRES and MINRES, and how the methods that need symmetry find out that it is missing. */
#include <math.h>
#include <string.h>

#include "support/model.h"

typedef elstar_status solver(const elstar_krylov_options *options, elstar_vector *b,
                             elstar_vector *x, elstar_krylov_result *result);

static elstar_status cg(const elstar_krylov_options *options, elstar_vector *b, elstar_vector *x,
                        elstar_krylov_result *result)
{
    elstar_cg_result own = {.size = sizeof own};
    const elstar_status status = elstar_cg_solve(
        ELSTAR_OPTIONS(elstar_cg_options, .map = options->map, .jacobi = options->jacobi,
                       .preconditioner = options->preconditioner, .tolerance = options->tolerance),
        b, x, &own);
    *result = (elstar_krylov_result){sizeof *result, own.iterations, own.residual};
    return status;
}

static solver *const gmres = elstar_gmres_solve, *const minres = elstar_minres_solve;
static solver *const both[] = {elstar_gmres_solve, elstar_minres_solve};
static solver *const symmetric_solvers[] = {cg, elstar_minres_solve};

/* A system with a known solution. */
typedef struct problem {
    elstar_map *map;
    const double *solution;
    data *b, *x;
    elstar_krylov_result result;
} problem;

static elstar_status solve_from_zero(solver *method, problem *p, elstar_krylov_options options)
{
    options.size = sizeof options;
    options.map = p->map;
    p->result = (elstar_krylov_result){sizeof p->result, -1, -1};
    assert_ok(elstar_vector_fill(p->x->vector, 0));
    return method(&options, p->b->vector, p->x->vector, &p->result);
}

#define SOLVE(method, p, ...) solve_from_zero(method, &(p), (elstar_krylov_options){__VA_ARGS__})

static problem problem_create(elstar_map *map, const double *solution, double *load)
{
    elstar_layout *layout = NULL;
    assert_ok(elstar_map_layout(map, &layout));
    const problem made = {map, solution, data_of_nans(layout), data_of_nans(layout), {0}};
    made.b->values = load;
    assert_ok(elstar_vector_write(made.b->vector, made.b->length, load));
    return made;
}

static elstar_map *keep(elstar_map *map)
{
    DEFER(elstar_map_destroy, map);
    return map;
}

static elstar_map *map_of_entries(elstar_layout *layout, const double *values)
{
    const data *entries = data_of_nans(layout);
    elstar_map *map = NULL;
    assert_ok(elstar_vector_write(entries->vector, entries->length, values));
    assert_ok(elstar_map_from_diagonal(entries->vector, &map));
    return keep(map);
}

static double dot(int64_t length, const double *a, const double *b)
{
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* ---- Element operators ---- */

/* Coupling adds advection, among other terms. The shift takes that share of the diagonal away,
 * which leaves some eigenvalues negative. */
static problem on_cells(const grid *cells, double coupling, double shift)
{
    const space *nodes = space_create(cells, (space){.nodes = 4, .components = 2});
    const gather *u = gather_create(nodes, (gather){.constrained = constrain_entries(nodes)});
    model *op = model_helmholtz(u, shape_gauss(cells, 4, 5));
    model_set_context(op, 1, coupling);
    const double *solution = test_random_array(u->length);
    double *load = reference_apply(op, solution, CONSTRAINED, NULL);
    elstar_map *terms[2] = {NULL}, *sum = NULL;
    assert_ok(elstar_map_from_operator(op->op, &terms[0]));
    keep(terms[0]);
    if (shift == 0)
        return problem_create(terms[0], solution, load);
    const double *diagonal = reference_diagonal(op);
    for (int64_t i = 0; i < u->length; i++)
        load[i] -= shift * diagonal[i] * solution[i];
    terms[1] = map_of_entries(u->layout, diagonal);
    assert_ok(elstar_map_from_sum(2, (const double[]){1, -shift}, terms, &sum));
    return problem_create(keep(sum), solution, load);
}

static const grid *three_batches(const char *devices, elstar_precision precision)
{
    return grid_create((grid){.runtime = test_runtime(devices),
                              .dimension = 2,
                              .batch_count = 3,
                              .precision = precision});
}

static void gmres_solves_what_is_not_symmetric(void **state)
{
    for (int batches = 1; batches < 100; batches *= 7) {
        problem p = on_cells(setting_grid(*state, batches), 0.5, 0);
        assert_ok(SOLVE(gmres, p, .jacobi = true, .restart = 8, .tolerance = 1e-12));
        assert_true(p.result.residual <= 1e-12 && p.result.iterations > 16);
        assert_vector(p.x->vector, p.solution, 1e-9);
    }
}

static void minres_solves_what_is_indefinite(void **state)
{
    for (int batches = 1; batches < 10; batches *= 7) {
        problem p = on_cells(setting_grid(*state, batches), 0, 0.3);
        assert_fails(SOLVE(cg, p, .jacobi = true), ELSTAR_ERROR_BREAKDOWN, "definite", "MINRES");
        assert_ok(SOLVE(minres, p, .jacobi = true, .tolerance = 1e-12));
        assert_true(p.result.residual <= 1e-12);
        assert_vector(p.x->vector, p.solution, 1e-8);
    }
}

static void single_precision_solves(void **state)
{
    for (int i = 0; i < 2; i++) {
        problem p = on_cells(three_batches(*state, ELSTAR_SINGLE), i ? 0 : 0.5, i ? 0.3 : 0);
        assert_ok(SOLVE(both[i], p, .jacobi = true, .tolerance = 1e-6));
        assert_vector(p.x->vector, p.solution, 1e-3);
    }
}

static void vectors_of_another_layout_are_solved_for_from_their_start(void **state)
{
    for (int i = 0; i < 2; i++) {
        problem p = on_cells(three_batches(*state, ELSTAR_DOUBLE), 0, 0);
        elstar_layout *plain = plain_layout(test_runtime(*state), p.b->length, ELSTAR_DOUBLE);
        elstar_vector *b = data_of_nans(plain)->vector, *x = data_random(plain)->vector;
        elstar_krylov_options options = {.size = sizeof options, .map = p.map, .tolerance = 1e-12};
        elstar_krylov_result result = {.size = sizeof result};
        assert_ok(elstar_vector_copy(p.b->vector, b));
        assert_ok(both[i](&options, b, x, NULL));
        assert_vector(x, p.solution, 1e-9);
        options.tolerance = 1e-9;
        assert_ok(both[i](&options, b, x, &result));
        assert_int_equal(result.iterations, 0);
    }
}

typedef struct inner {
    elstar_map *map;
    int calls;
} inner;

/* Neither linear, nor the same twice in a row. */
static elstar_status iterate_a_little(void *pointer, elstar_vector *r, elstar_vector *z)
{
    inner *self = pointer;
    assert_ok(elstar_vector_fill(z, 0));
    return gmres(ELSTAR_OPTIONS(elstar_krylov_options, .map = self->map, .jacobi = true,
                                .tolerance = -1, .max_iterations = 2 + self->calls++ % 5),
                 r, z, NULL);
}

static void the_preconditioner_of_gmres_may_change(void **state)
{
    problem p = on_cells(three_batches(*state, ELSTAR_DOUBLE), 0.5, 0);
    inner varying = {p.map, 0};
    elstar_layout *layout = NULL;
    elstar_map *preconditioner = NULL;
    assert_ok(elstar_map_layout(p.map, &layout));
    assert_ok(elstar_map_from_callback(ELSTAR_OPTIONS(elstar_callback_options, .layout = layout,
                                                      .apply = iterate_a_little, .data = &varying),
                                       &preconditioner));
    keep(preconditioner);
    assert_ok(SOLVE(gmres, p, .jacobi = true, .tolerance = 1e-12));
    const int64_t with_jacobi = p.result.iterations;
    assert_ok(SOLVE(gmres, p, .preconditioner = preconditioner, .restart = 6, .tolerance = 1e-12));
    assert_vector(p.x->vector, p.solution, 1e-9);
    assert_int_equal(varying.calls, p.result.iterations);
    assert_true(2 * p.result.iterations < with_jacobi);
}

static void a_small_skew_part_is_named_at_once(void **state)
{
    for (int i = 0; i < 4; i++) {
        const bool single = i / 2;
        problem p = on_cells(three_batches(*state, single ? ELSTAR_SINGLE : ELSTAR_DOUBLE),
                             single ? 1e-2 : 1e-3, 0);
        assert_fails(SOLVE(symmetric_solvers[i % 2], p, .jacobi = true), ELSTAR_ERROR_BREAKDOWN,
                     "operator is not symmetric", "GMRES");
        assert_int_equal(p.result.iterations, 0);
    }
}

/* ---- Dense matrices, applied by the host ---- */

enum { N = 60 };

typedef struct matrix {
    double at[N][N];
    double noise; /* in each entry of a product, relative to its largest term */
    int applications;
} matrix;

static double *times(const matrix *a, const double *x)
{
    double *y = NEW(double, N);
    for (int i = 0; i < N; i++)
        y[i] = dot(N, a->at[i], x);
    return y;
}

static elstar_status multiply(void *pointer, elstar_vector *x, elstar_vector *y)
{
    matrix *a = pointer;
    const double *in = vector_values(x);
    double *out = times(a, in);
    for (int i = 0; i < N && a->noise > 0; i++)
        out[i] += a->noise * test_random() * a->at[i][i] * in[i];
    a->applications++;
    return elstar_vector_write(y, N, out);
}

static elstar_layout *layout_on(const char *devices)
{
    return plain_layout(test_runtime(devices), N, ELSTAR_DOUBLE);
}

static elstar_map *map_of_matrix(const char *devices, matrix *a)
{
    const data *diagonal = data_random(layout_on(devices));
    elstar_map *map = NULL;
    for (int i = 0; i < N; i++)
        diagonal->values[i] = a->at[i][i];
    assert_ok(elstar_vector_write(diagonal->vector, N, diagonal->values));
    assert_ok(elstar_map_from_callback(
        ELSTAR_OPTIONS(elstar_callback_options, .layout = layout_on(devices), .apply = multiply,
                       .data = a, .diagonal = diagonal->vector),
        &map));
    return keep(map);
}

static problem of_matrix(const char *devices, matrix *a)
{
    const double *solution = test_random_array(N);
    return problem_create(map_of_matrix(devices, a), solution, times(a, solution));
}

/* Central differences of -(k u')' + speed k u' + reaction k u, in units of the spacing, with zeros
 * beyond the ends. In the first half k is `contrast` and there is no advection; in the rest it
 * is 1.
 */
static matrix *differences(double contrast, double speed, double reaction)
{
    matrix *a = NEW(matrix, 1);
    for (int i = 0; i < N; i++) {
        const double left = i <= N / 2 ? contrast : 1, right = i < N / 2 ? contrast : 1;
        const double drift = i > N / 2 ? speed / 2 : 0;
        a->at[i][i] = left + right + reaction * left * (1 + 0.1 * (i % 7));
        if (i > 0)
            a->at[i][i - 1] = -left - drift;
        if (i < N - 1)
            a->at[i][i + 1] = -right + drift;
    }
    return a;
}

/* Adds to x the combination of M r, M A M r, ... that leaves the least residual, in the norm with
 * these weights. The directions are made conjugate in that norm, as in conjugate residuals. */
static void add_best_combination(const matrix *a, const double *m, const double *weights,
                                 const double *b, int steps, double *x)
{
    double *r = times(a, x), (*d)[N] = test_allocate(steps, sizeof *d);
    double(*weighted)[N] = test_allocate(steps, sizeof *weighted); /* the weights times A d */
    for (int i = 0; i < N; i++)
        r[i] = b[i] - r[i];
    const double *latest = r;
    for (int j = 0; j < steps; j++) {
        for (int i = 0; i < N; i++)
            d[j][i] = m[i] * latest[i];
        for (int l = 0; l < j; l++) {
            const double part = dot(N, weighted[l], times(a, d[j]));
            for (int i = 0; i < N; i++)
                d[j][i] -= part * d[l][i];
        }
        latest = times(a, d[j]);
        for (int i = 0; i < N; i++)
            weighted[j][i] = weights[i] * latest[i];
        const double length = sqrt(dot(N, weighted[j], latest));
        const double step = dot(N, weighted[j], r) / length;
        for (int i = 0; i < N; i++) {
            d[j][i] /= length;
            weighted[j][i] /= length;
            x[i] += step * d[j][i];
        }
    }
}

static double true_residual(const matrix *a, const problem *p)
{
    double *r = times(a, vector_values(p->x->vector));
    for (int i = 0; i < N; i++)
        r[i] -= p->b->values[i];
    return sqrt(dot(N, r, r) / dot(N, p->b->values, p->b->values));
}

static void iterates_have_the_least_residual(void **state)
{
    enum { STEPS = 12, RESTART = 4 };
    enum { NONE, DIAGONAL, OPAQUE, KINDS };
    for (int choice = 0; choice < 3 * KINDS; choice++) {
        const bool symmetric = choice / KINDS == 2;
        const int kind = choice % KINDS, cycle = choice / KINDS == 1 ? RESTART : STEPS;
        matrix *a = differences(3, symmetric ? 0 : 1.5, -0.5), *opaque = NEW(matrix, 1);
        problem p = of_matrix(*state, a);
        double m[N], weights[N], x[N] = {0};
        for (int i = 0; i < N; i++) {
            m[i] = opaque->at[i][i] = kind == NONE ? 1 : 1.5 + test_random();
            weights[i] = symmetric ? m[i] : 1;
        }
        elstar_map *const maps[] = {NULL, map_of_entries(layout_on(*state), m),
                                    map_of_matrix(*state, opaque)};
        assert_ok(SOLVE(both[symmetric], p, .preconditioner = maps[kind], .restart = cycle,
                        .tolerance = -1, .max_iterations = STEPS));
        for (int done = 0; done < STEPS; done += cycle)
            add_best_combination(a, m, weights, p.b->values, cycle, x);
        assert_int_equal(p.result.iterations, STEPS);
        assert_int_equal(a->applications, STEPS);
        assert_vector(p.x->vector, x, 1e-10);
        assert_close(p.result.residual, true_residual(a, &p), 1e-10);
    }
}

/* [K Bᵀ; B 0] with the preconditioner diag(K, B K⁻¹ Bᵀ)⁻¹ has three eigenvalues (Murphy, Golub and
 * Wathen, 2000). Here both blocks are diagonal. */
static void a_saddle_point_takes_three_iterations(void **state)
{
    enum { CONSTRAINTS = N / 3, FREE = N - CONSTRAINTS };
    matrix *a = NEW(matrix, 1);
    double m[N], schur[CONSTRAINTS] = {0};
    for (int i = 0; i < FREE; i++) {
        const double entry = a->at[i][FREE + i / 2] = a->at[FREE + i / 2][i] = 2 + test_random();
        a->at[i][i] = 2 + test_random();
        m[i] = 1 / a->at[i][i];
        schur[i / 2] += entry * entry * m[i];
        m[FREE + i / 2] = 1 / schur[i / 2];
    }
    problem p = of_matrix(*state, a);
    for (int i = 0; i < 2; i++) {
        assert_ok(SOLVE(both[i], p, .preconditioner = map_of_entries(layout_on(*state), m),
                        .tolerance = 1e-10));
        assert_int_equal(p.result.iterations, 3);
        assert_vector(p.x->vector, p.solution, 1e-12);
        assert_int_not_equal(SOLVE(both[i], p, .jacobi = true), ELSTAR_OK);
        assert_contains(elstar_error_message(), "preconditioner");
        assert_in_range(p.result.iterations, 0, 500);
    }
}

/* One pass of classical Gram-Schmidt loses the basis long before the end. */
static void gmres_needs_no_more_iterations_than_there_are_unknowns(void **state)
{
    matrix *a = NEW(matrix, 1);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a->at[i][j] = ((i == j) + 0.1 * test_random()) * pow(10, -8.0 * j / N);
    problem p = of_matrix(*state, a);
    assert_ok(SOLVE(gmres, p, .restart = 1 << 30, .tolerance = 1e-14));
    assert_in_range(p.result.iterations, N - 5, N);
    assert_true(true_residual(a, &p) < 2e-14);
}

/* A cyclic shift leaves the residual of a unit vector as it is, until the very last step. */
static void too_short_a_cycle_is_named(void **state)
{
    matrix *a = NEW(matrix, 1);
    double *first = NEW(double, N), *last = NEW(double, N);
    for (int i = 0; i < N; i++)
        a->at[(i + 1) % N][i] = 2;
    first[0] = 2;
    last[N - 1] = 1;
    problem p = problem_create(map_of_matrix(*state, a), last, first);
    assert_fails(SOLVE(gmres, p, .restart = 5), ELSTAR_ERROR_CONVERGENCE, "stagnated", "restart");
    assert_in_range(p.result.iterations, 5, 300);
    assert_ok(SOLVE(gmres, p, .restart = N));
    assert_vector(p.x->vector, p.solution, 1e-14);
}

static void advection_in_small_rows_is_found_and_solved_for(void **state)
{
    for (int i = 0; i < 4; i++) {
        matrix *a = differences(i % 2 ? 1e20 : 1, i / 2 ? 1e-3 : 1, 0.1);
        problem p = of_matrix(*state, a);
        assert_fails(SOLVE(cg, p, .jacobi = true), ELSTAR_ERROR_BREAKDOWN, "not symmetric",
                     "GMRES");
        assert_int_equal(p.result.iterations, 0);
        assert_ok(SOLVE(gmres, p, .jacobi = true));
        assert_vector(p.x->vector, p.solution, 1e-6);
    }
}

static void what_only_looks_skew_is_solved(void **state)
{
    enum { CONTRAST, SINGLE_ENTRIES, INEXACT, IDENTITY_ROWS, SINGLE_PRECONDITIONER, KINDS };
    for (int kind = 0; kind < KINDS; kind++) {
        matrix *a = differences(kind == CONTRAST ? 1e20 : 1, 0, 0.1), *m = NEW(matrix, 1);
        for (int i = 0; i < N; i++) {
            for (int j = 0; j < N; j++)
                a->at[i][j] *= kind == SINGLE_ENTRIES ? 1 + 2e-7 * test_random() : 1;
            /* Their columns stay. */
            for (int j = 0; j < N && kind == IDENTITY_ROWS && i % 9 == 0; j++)
                a->at[i][j] = i == j;
            m->at[i][i] = 1 / a->at[i][i];
        }
        a->noise = kind == INEXACT ? 1e-4 : 0;
        m->noise = kind == SINGLE_PRECONDITIONER ? 1e-6 : 0;
        problem p = of_matrix(*state, a);
        for (int i = 0; i < 2; i++) {
            assert_ok(SOLVE(symmetric_solvers[i], p, .preconditioner = map_of_matrix(*state, m),
                            .tolerance = kind == INEXACT ? 1e-3 : 1e-9));
            assert_vector(p.x->vector, p.solution, kind == INEXACT ? 5e-2 : 1e-6);
        }
    }
}

/* Two find the rows' sizes and test the symmetry, and one gives the true residual. */
static void a_solve_from_zero_takes_three_more_applications(void **state)
{
    matrix *a = differences(1, 0, 1);
    problem p = of_matrix(*state, a);
    for (int i = 0; i < 2; i++) {
        a->applications = 0;
        assert_ok(SOLVE(both[i], p, .jacobi = true));
        assert_int_equal(a->applications, p.result.iterations + 3);
    }
    a->applications = 0;
    assert_ok(SOLVE(cg, p, .preconditioner = map_of_matrix(*state, differences(1, 0, 30))));
    assert_int_equal(a->applications, p.result.iterations + 3);
}

static void record(void *pointer, int64_t iteration, double residual)
{
    ((double *)pointer)[iteration] += residual;
}

static void running_out_of_iterations_is_reported_with_the_last_iterate(void **state)
{
    enum { STEPS = 11 };
    matrix *a = differences(1, 0, -0.5);
    problem p = of_matrix(*state, a);
    for (int i = 0; i < 2; i++) {
        double seen[STEPS + 1] = {0};
        assert_fails(SOLVE(both[i], p, .restart = 4, .max_iterations = STEPS, .monitor = record,
                           .data = seen),
                     ELSTAR_ERROR_CONVERGENCE, i ? "MINRES" : "GMRES", "11 iterations");
        assert_int_equal(p.result.iterations, STEPS);
        assert_close(p.result.residual, true_residual(a, &p), 1e-10);
        assert_near(seen[0], 1, 0);
        assert_near(seen[STEPS], p.result.residual, 0);
        for (int j = 0; j < STEPS; j++)
            assert_true(seen[j + 1] > 0 && seen[j + 1] <= seen[j]);
    }
}

static void a_nan_is_a_breakdown(void **state)
{
    for (int choice = 0; choice < 2 * 3; choice++) {
        matrix *a = differences(1, 0, 1), *m = differences(1, 0, 30);
        problem p = of_matrix(*state, a);
        double *const spoiled[] = {&a->at[5][6], &m->at[5][6], &p.b->values[5]};
        *spoiled[choice / 2] = choice / 2 == 2 ? INFINITY : NAN;
        assert_ok(elstar_vector_write(p.b->vector, N, p.b->values));
        assert_fails(SOLVE(both[choice % 2], p, .preconditioner = map_of_matrix(*state, m)),
                     ELSTAR_ERROR_BREAKDOWN, "NaN");
        assert_int_equal(p.result.iterations, 0);
    }
}

static void zeros_are_solved_for_or_refused(void **state)
{
    for (int i = 0; i < 2; i++) {
        problem p = of_matrix(*state, differences(1, 0, 1));
        assert_ok(elstar_vector_fill(p.b->vector, 0));
        assert_ok(elstar_vector_fill(p.x->vector, 1));
        assert_ok(both[i](ELSTAR_OPTIONS(elstar_krylov_options, .map = p.map), p.b->vector,
                          p.x->vector, NULL));
        assert_vector(p.x->vector, NEW(double, N), 0);
        p = of_matrix(*state, NEW(matrix, 1));
        assert_ok(elstar_vector_fill(p.b->vector, 1));
        assert_fails(SOLVE(both[i], p, .jacobi = false), ELSTAR_ERROR_CONVERGENCE, "singular");
        assert_in_range(p.result.iterations, 0, 1);
    }
}

static void minres_needs_a_positive_preconditioner(void **state)
{
    problem p = of_matrix(*state, differences(1, 0, 1));
    assert_fails(SOLVE(minres, p, .preconditioner = map_of_matrix(*state, differences(1, 0, -0.5))),
                 ELSTAR_ERROR_BREAKDOWN, "preconditioner is not positive");
}

static void contradictory_options_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    elstar_layout *shorter = plain_layout(test_runtime("cpu"), 41, ELSTAR_DOUBLE);
    for (int i = 0; i < 2; i++) {
        problem p = of_matrix("cpu", differences(1, 0, 1));
        assert_fails(SOLVE(both[i], p, .jacobi = true, .preconditioner = p.map), refused,
                     "at most");
        assert_fails(SOLVE(both[i], p, .preconditioner = map_of_entries(shorter, p.solution)),
                     refused, "41");
        assert_fails(SOLVE(both[i], p, .max_iterations = -1), refused, "max_iterations");
        assert_fails(SOLVE(both[i], p, .tolerance = NAN), refused, "tolerance");
        assert_fails(SOLVE(gmres, p, .restart = -1), refused, "restart");
        p.x = data_random(shorter);
        assert_fails(SOLVE(both[i], p, .jacobi = false), refused, "41");
        p.x = p.b;
        assert_fails(SOLVE(both[i], p, .jacobi = false), refused, "same vector");
    }
}

static void an_interrupted_solve_can_be_repeated(void **state)
{
    static volatile int stop;
    solver *const all[] = {cg, gmres, minres};
    problem p = of_matrix(*state, differences(1, 0, 1));
    for (int i = 0; i < COUNT(all); i++) {
        elstar_interrupt_when(&stop);
        stop = 1;
        const elstar_status status = SOLVE(all[i], p, .jacobi = true);
        stop = 0;
        assert_fails(status, ELSTAR_ERROR_INTERRUPTED, "interrupted");
        assert_int_equal(p.result.iterations, 0);
        assert_ok(SOLVE(all[i], p, .jacobi = true));
        elstar_interrupt_when(NULL);
    }
}

int main(void)
{
    TEST_ON_GRAPHS(gmres_solves_what_is_not_symmetric);
    TEST_ON_GRAPHS(minres_solves_what_is_indefinite);
    TEST_ON_DEVICES(single_precision_solves);
    TEST_ON_DEVICES(vectors_of_another_layout_are_solved_for_from_their_start);
    TEST_ON_DEVICES(the_preconditioner_of_gmres_may_change);
    TEST_ON_DEVICES(a_small_skew_part_is_named_at_once);
    TEST_ON_DEVICES(iterates_have_the_least_residual);
    TEST_ON_DEVICES(a_saddle_point_takes_three_iterations);
    TEST_ON_DEVICES(gmres_needs_no_more_iterations_than_there_are_unknowns);
    TEST_ON_DEVICES(too_short_a_cycle_is_named);
    TEST_ON_DEVICES(advection_in_small_rows_is_found_and_solved_for);
    TEST_ON_DEVICES(what_only_looks_skew_is_solved);
    TEST_ON_DEVICES(a_solve_from_zero_takes_three_more_applications);
    TEST_ON_DEVICES(running_out_of_iterations_is_reported_with_the_last_iterate);
    TEST_ON_DEVICES(a_nan_is_a_breakdown);
    TEST_ON_DEVICES(zeros_are_solved_for_or_refused);
    TEST_ON_DEVICES(minres_needs_a_positive_preconditioner);
    TEST_ON_DEVICES(an_interrupted_solve_can_be_repeated);
    TEST(contradictory_options_are_refused);
    return test_run();
}
