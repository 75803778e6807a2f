/* Linear maps, and the solvers on them. */
#include <pthread.h>

#include "solver/laplacian.h"

static elstar_map *kept(elstar_map *map)
{
    DEFER(elstar_map_destroy, map);
    return map;
}

static elstar_map *of_operator(elstar_operator *op)
{
    elstar_map *map = NULL;
    assert_ok(elstar_map_from_operator(op, &map));
    return kept(map);
}

static elstar_map *of_diagonal(elstar_vector *entries)
{
    elstar_map *map = NULL;
    assert_ok(elstar_map_from_diagonal(entries, &map));
    return kept(map);
}

/* It waits, as a caller's function may. */
static elstar_status apply_and_wait(void *map, elstar_vector *x, elstar_vector *y)
{
    const elstar_status status = elstar_map_apply(map, x, y);
    return status == ELSTAR_OK ? elstar_vector_wait(y) : status;
}

static elstar_map *behind_callback(elstar_map *inner, bool with_diagonal)
{
    elstar_callback_options options = {
        .size = sizeof options, .apply = apply_and_wait, .data = inner};
    elstar_map *map = NULL;
    assert_ok(elstar_map_layout(inner, &options.layout));
    if (with_diagonal) {
        options.diagonal = data_of_nans(options.layout)->vector;
        assert_ok(elstar_map_diagonal(inner, options.diagonal));
    }
    assert_ok(elstar_map_from_callback(&options, &map));
    return kept(map);
}

static elstar_map *of_sum(int count, const double *weights, elstar_map *const *terms)
{
    elstar_map *map = NULL;
    assert_ok(elstar_map_from_sum(count, weights, terms, &map));
    return kept(map);
}

static void a_sum_and_its_diagonal_agree_with_the_reference(void **state)
{
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(*state), .dimension = 2, .batch_count = 3});
    const gather *u = gather_nodes(cells, 3, 1);
    const model *op = model_helmholtz(u, shape_gauss(cells, 3, 4));
    const data *entries = data_random(plain_layout(cells->runtime, u->length, ELSTAR_SINGLE));
    const data *x = data_random(u->layout), *y = data_of_nans(u->layout);
    const double *image = reference_apply(op, x->values, CONSTRAINED, NULL);
    const double *diagonal = reference_diagonal(op);
    elstar_map *terms[] = {of_operator(op->op), of_diagonal(entries->vector), NULL};
    terms[2] = behind_callback(terms[0], true);
    const double weights[] = {2, -3, 0.5}, of_operators[] = {2, 2, 2.5}, of_entries[] = {0, -3, -3};
    for (int count = 1; count <= COUNT(terms); count++) {
        elstar_map *sum = of_sum(count, weights, terms);
        const double a = of_operators[count - 1], d = of_entries[count - 1];
        assert_ok(elstar_map_apply(sum, x->vector, y->vector));
        for (int64_t i = 0; i < u->length; i++)
            y->values[i] = a * image[i] + d * entries->values[i] * x->values[i];
        assert_vector(y->vector, y->values, 1e-12);
        assert_ok(elstar_map_diagonal(sum, y->vector));
        for (int64_t i = 0; i < u->length; i++)
            y->values[i] = a * diagonal[i] + d * entries->values[i];
        assert_vector(y->vector, y->values, 1e-12);
    }
}

static int64_t count_iterations(elstar_cg_options options, const laplacian *problem)
{
    elstar_cg_result result = {.size = sizeof result};
    const data *solution = data_random(problem->layout);
    elstar_vector *b = data_of_nans(problem->layout)->vector,
                  *x = data_random(problem->layout)->vector;
    options.size = sizeof options;
    options.tolerance = 1e-11;
    assert_ok(elstar_map_apply(options.map, solution->vector, b));
    assert_ok(elstar_cg_solve(&options, b, x, &result));
    assert_vector(x, solution->values, 1e-7);
    return result.iterations;
}

static void every_solver_takes_any_map(void **state)
{
    const laplacian *fine = laplacian_create((laplacian){.runtime = test_runtime(*state),
                                                         .dimension = 2,
                                                         .degree = 2,
                                                         .cells = 9,
                                                         .batch_count = 3});
    const laplacian *coarse = laplacian_like(fine, 1, ELSTAR_DOUBLE);
    elstar_transfer *transfer = laplacian_transfer(coarse, fine);
    elstar_map *a = of_operator(fine->op), *smoother = NULL, *coarse_solver = NULL, *cycle = NULL;
    elstar_map *maps[] = {
        of_sum(2, (const double[]){0.25, 0.75}, (elstar_map *[]){a, behind_callback(a, true)}),
        behind_callback(of_operator(coarse->op), true)};
    elstar_chebyshev *chebyshevs[2] = {NULL};
    elstar_multigrid *multigrid = NULL;
    for (int l = 0; l < 2; l++) {
        assert_ok(elstar_chebyshev_create(
            ELSTAR_OPTIONS(elstar_chebyshev_options, .map = maps[l], .degree = l ? 12 : 4),
            &chebyshevs[l]));
        assert_ok(elstar_map_from_chebyshev(chebyshevs[l], l ? &coarse_solver : &smoother));
        elstar_chebyshev_destroy(chebyshevs[l]);
    }
    assert_ok(elstar_multigrid_create(ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = 2,
                                                     .maps = maps, .transfers = &transfer,
                                                     .coarse_solver = kept(coarse_solver)),
                                      &multigrid));
    assert_ok(elstar_map_from_multigrid(multigrid, &cycle));
    elstar_multigrid_destroy(multigrid);

    const int64_t jacobi =
        count_iterations((elstar_cg_options){.map = maps[0], .jacobi = true}, fine);
    const int64_t smoothed =
        count_iterations((elstar_cg_options){.map = a, .preconditioner = kept(smoother)}, fine);
    const int64_t cycled =
        count_iterations((elstar_cg_options){.map = maps[0], .preconditioner = kept(cycle)}, fine);
    assert_that(2 * smoothed < jacobi && cycled < 16 && cycled < smoothed,
                "%d, %d and %d iterations", (int)jacobi, (int)smoothed, (int)cycled);
}

struct cycling {
    elstar_map *cycle;
    elstar_vector *b, *x, *expected;
    elstar_status status;
    double largest_error;
};

static void *cycle_often(void *data)
{
    struct cycling *own = data;
    for (int i = 0; i < 50 && own->status == ELSTAR_OK; i++) {
        double error = 0;
        own->status = elstar_map_apply(own->cycle, own->b, own->x);
        if (own->status == ELSTAR_OK)
            own->status = elstar_vector_axpby(1, own->expected, -1, own->x);
        if (own->status == ELSTAR_OK)
            own->status = elstar_vector_norm(own->x, ELSTAR_NORM_MAX, &error);
        own->largest_error = error > own->largest_error ? error : own->largest_error;
    }
    return NULL;
}

static void two_threads_may_share_a_cycle_that_calls_back(void **state)
{
    (void)state;
    const laplacian *fine = laplacian_create((laplacian){
        .runtime = test_runtime("cpu"), .dimension = 2, .degree = 2, .cells = 9, .batch_count = 3});
    const laplacian *coarse = laplacian_like(fine, 1, ELSTAR_DOUBLE);
    elstar_transfer *transfer = laplacian_transfer(coarse, fine);
    elstar_map *maps[] = {of_operator(fine->op), behind_callback(of_operator(coarse->op), true)};
    elstar_multigrid *multigrid = NULL;
    assert_ok(elstar_multigrid_create(ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = 2,
                                                     .maps = maps, .transfers = &transfer),
                                      &multigrid));
    DEFER(elstar_multigrid_destroy, multigrid);
    struct cycling both[2];
    for (int t = 0; t < 2; t++) {
        both[t] = (struct cycling){.b = data_random(fine->layout)->vector,
                                   .x = data_of_nans(fine->layout)->vector,
                                   .expected = data_of_nans(fine->layout)->vector};
        assert_ok(elstar_map_from_multigrid(multigrid, &both[t].cycle));
        assert_ok(elstar_map_apply(kept(both[t].cycle), both[t].b, both[t].expected));
    }
    pthread_t other = 0;
    assert_int_equal(pthread_create(&other, NULL, cycle_often, &both[1]), 0);
    cycle_often(&both[0]);
    pthread_join(other, NULL);
    for (int t = 0; t < 2; t++)
        assert_that(both[t].status == ELSTAR_OK && both[t].largest_error < 1e-11, "off by %g",
                    both[t].largest_error);
}

static void maps_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_layout *layout = plain_layout(runtime, 5, ELSTAR_DOUBLE);
    elstar_vector *x = data_random(layout)->vector, *y = data_random(layout)->vector;
    elstar_vector *longer = data_random(plain_layout(runtime, 6, ELSTAR_DOUBLE))->vector;
    elstar_map *maps[] = {of_diagonal(x), of_diagonal(longer)}, *made = NULL;
    elstar_map *opaque = behind_callback(maps[0], false);
    elstar_chebyshev *chebyshev = NULL;
    assert_fails(elstar_map_apply(maps[0], y, y), refused, "same vector");
    assert_fails(elstar_map_apply(opaque, longer, y), refused, "6", "5");
    assert_fails(elstar_map_from_sum(2, NULL, maps, &made), refused, "6", "5");
    assert_fails(elstar_map_from_sum(0, NULL, maps, &made), refused, "at least one");
    assert_fails(elstar_map_diagonal(of_sum(1, NULL, &opaque), y), refused, "not known");
    assert_fails(elstar_chebyshev_create(ELSTAR_OPTIONS(elstar_chebyshev_options, .map = opaque),
                                         &chebyshev),
                 refused, "not known");
    assert_fails(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .map = opaque, .jacobi = true),
                                 x, y, NULL),
                 refused, "not known");
    assert_fails(
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .map = opaque, .preconditioner = maps[1]),
                        x, y, NULL),
        refused, "6", "5");
    assert_null(made);
}

int main(void)
{
    TEST_ON_DEVICES(a_sum_and_its_diagonal_agree_with_the_reference);
    TEST_ON_DEVICES(every_solver_takes_any_map);
    TEST(two_threads_may_share_a_cycle_that_calls_back);
    TEST(maps_that_do_not_fit_are_refused);
    return test_run();
}
