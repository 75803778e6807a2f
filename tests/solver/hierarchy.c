/* The multigrid that the library makes for an operator on a space. tests/ranks/multigrid.c also
 * runs these cases on several ranks. */
#include <math.h>
#include <stdio.h>

#include "solver/sheet.h"

static elstar_multigrid *create(const sheet *given, elstar_hierarchy_options options)
{
    elstar_multigrid *multigrid = NULL;
    options.size = sizeof options;
    assert_ok(elstar_multigrid_create_for(given->op, given->space, &options, &multigrid));
    DEFER(elstar_multigrid_destroy, multigrid);
    return multigrid;
}

#define CYCLE(given, ...) create(given, (elstar_hierarchy_options){__VA_ARGS__})

static elstar_vector *cycle_on(const sheet *given, elstar_multigrid *multigrid, elstar_vector *b)
{
    elstar_vector *x = sheet_zeros(given);
    assert_ok(elstar_multigrid_apply(multigrid, b, x));
    return x;
}

static int64_t assert_fast(const sheet *given, elstar_multigrid *multigrid, int most)
{
    const int64_t iterations = iterations_with(given, multigrid);
    printf("# %d iterations\n", (int)iterations);
    assert_in_range(iterations, 1, most);
    return iterations;
}

/* ---- The cycle ---- */

/* e - B A e has less energy than e only if (A e)·B (A e) > 0. Repeating that step brings out the
 * errors on which the cycle B does worst. */
static void assert_symmetric_and_positive(const sheet *given, elstar_multigrid *multigrid)
{
    const bool single = multigrid_info(multigrid).precision == ELSTAR_SINGLE;
    elstar_vector *x = sheet_noise(given), *y = sheet_noise(given);
    elstar_vector *bx = cycle_on(given, multigrid, x), *by = cycle_on(given, multigrid, y);
    assert_near((dot(y, bx) - dot(x, by)) / sqrt(dot(x, bx) * dot(y, by)), 0,
                single ? 1e-5 : 1e-12);
    double before = INFINITY;
    for (int step = 0; step < 6; step++) {
        assert_ok(elstar_operator_apply(given->op, x, y));
        const double energy = dot(x, y);
        assert_that(energy < before, "step %d takes the energy from %g to %g", step, before,
                    energy);
        before = energy;
        assert_ok(elstar_vector_axpby(-1, cycle_on(given, multigrid, y), 1, x));
    }
}

static void assert_every_cycle_is_sound(const sheet *given, elstar_hierarchy_options options)
{
    for (options.smoother = ELSTAR_SMOOTHER_JACOBI; options.smoother <= ELSTAR_SMOOTHER_SCHWARZ;
         options.smoother++) {
        elstar_multigrid *multigrid = create(given, options);
        const elstar_multigrid_info info = multigrid_info(multigrid);
        assert_int_equal(info.smoother, options.smoother);
        assert_int_equal(info.refined, options.coarsening == ELSTAR_COARSENING_REFINED);
        assert_int_equal(info.direct, options.direct);
        assert_int_equal(info.precision, options.precision == ELSTAR_CYCLE_SINGLE
                                             ? ELSTAR_SINGLE
                                             : given->precision);
        assert_symmetric_and_positive(given, multigrid);
        assert_fast(given, multigrid, 30);
    }
}

#define BENT .cells = 6, .degree = 4, .kershaw = 0.6, .support = HELD_LEFT, .batch_count = 3
#define ASSERT_SOUND(given, ...)                                                                   \
    assert_every_cycle_is_sound(given, (elstar_hierarchy_options){__VA_ARGS__})

static void the_cycle_by_degree_is_symmetric_and_positive(void **state)
{
    ASSERT_SOUND(SHEET(BENT), .coarsening = ELSTAR_COARSENING_BY_DEGREE);
}

static void the_refined_cycle_is_symmetric_and_positive(void **state)
{
    ASSERT_SOUND(SHEET(.cells = 8, .degree = 4, .height = 0.02, .batch_count = 3),
                 .coarsening = ELSTAR_COARSENING_REFINED);
}

static void a_cycle_in_single_precision_is_symmetric_and_positive(void **state)
{
    ASSERT_SOUND(SHEET(.cells = 6, .degree = 2, .kershaw = 0.6), .precision = ELSTAR_CYCLE_SINGLE);
    const sheet *single = SHEET(.cells = 14, .degree = 2, .precision = ELSTAR_SINGLE);
    ASSERT_SOUND(single, .coarsening = ELSTAR_COARSENING_BY_DEGREE);
    ASSERT_SOUND(single, .coarsening = ELSTAR_COARSENING_REFINED);
}

static void a_cycle_with_a_factor_is_symmetric_and_positive(void **state)
{
    NEEDS_CHOLMOD();
    ASSERT_SOUND(SHEET(BENT), .direct = true, .lowest_degree = 2);
    ASSERT_SOUND(SHEET(.cells = 4, .degree = 4, .height = 0.02), .direct = true,
                 .coarsening = ELSTAR_COARSENING_REFINED);
}

static void the_cycle_of_a_solid_is_symmetric_and_positive(void **state)
{
    for (int blocked = 0; blocked <= 1; blocked++)
        ASSERT_SOUND(SHEET(.cells = 18, .degree = 2, .elastic = true, .support = ON_ROLLERS,
                           .ordering = blocked ? ELSTAR_BLOCKED : ELSTAR_INTERLACED,
                           .keep_numbering = blocked, .batch_count = 3),
                     .smoother_degree = 3);
}

static void singular_operators_are_solved(void **state)
{
    for (int cells = 1; cells <= 27; cells *= 3)
        for (support held = FLOATING; held <= ON_A_TORUS; held++) {
            const sheet *given = SHEET(.cells = cells, .degree = 2, .support = held);
            assert_fast(given, CYCLE(given, .smoother = ELSTAR_SMOOTHER_SCHWARZ), 20);
            assert_fast(given, CYCLE(given, .precision = ELSTAR_CYCLE_SINGLE), 20);
            assert_fast(given, CYCLE(given, .coarsening = ELSTAR_COARSENING_REFINED), 20);
        }
}

/* ---- Choices ---- */

static void schwarz_beats_jacobi_on_kershaws_mesh(void **state)
{
    const sheet *given = SHEET(.cells = 12, .degree = 4, .kershaw = 0.3);
    elstar_multigrid *chosen = CYCLE(given, .smoother_degree = 3);
    assert_int_equal(multigrid_info(chosen).smoother, ELSTAR_SMOOTHER_SCHWARZ);
    const int64_t with_jacobi = assert_fast(
        given, CYCLE(given, .smoother_degree = 3, .smoother = ELSTAR_SMOOTHER_JACOBI), 100);
    assert_fast(given, chosen, (int)(0.8 * (double)with_jacobi));
}

static void iterations_stay_on_more_squares(void **state)
{
    const sheet *small = SHEET(.cells = 8, .degree = 4), *large = SHEET(.cells = 48, .degree = 4);
    elstar_multigrid *multigrid = CYCLE(large, 0);
    const elstar_multigrid_info info = multigrid_info(multigrid);
    assert_true(info.smoother == ELSTAR_SMOOTHER_JACOBI && !info.refined);
    assert_int_equal(info.level_count - info.algebraic_count, 3);
    assert_fast(large, multigrid, (int)(3 * assert_fast(small, CYCLE(small, 0), 12) / 2));
}

static void flat_cells_are_refined(void **state)
{
    const sheet *given = SHEET(.cells = 16, .degree = 4, .height = 1e-3, .support = HELD_LEFT);
    elstar_multigrid *multigrid = CYCLE(given, 0);
    assert_true(multigrid_info(multigrid).refined);
    assert_fast(given, multigrid, 30);
}

static void triangles_take_jacobis_smoother(void **state)
{
    const sheet *given = SHEET(.cells = 6, .degree = 2, .shape = ELSTAR_SIMPLEX);
    elstar_multigrid *multigrid =
        CYCLE(given, .smoother = ELSTAR_SMOOTHER_SCHWARZ, .coarsening = ELSTAR_COARSENING_REFINED);
    const elstar_multigrid_info info = multigrid_info(multigrid);
    assert_true(info.smoother == ELSTAR_SMOOTHER_JACOBI && !info.refined);
    assert_fast(given, multigrid, 15);
}

static void assert_cycle_has(elstar_precision precision, const sheet *given, bool portable)
{
    elstar_multigrid *multigrid =
        CYCLE(given, .precision = ELSTAR_CYCLE_SINGLE, .portable_contexts = portable);
    assert_int_equal(multigrid_info(multigrid).precision, precision);
    assert_fast(given, multigrid, 15);
}

#define SMALL .cells = 5, .degree = 2

static void a_wide_range_keeps_double_precision(void **state)
{
    assert_cycle_has(ELSTAR_SINGLE, SHEET(SMALL, .jump = 1e3), false);
    assert_cycle_has(ELSTAR_DOUBLE, SHEET(SMALL, .jump = 1e-9), false);
    const sheet *scaled = SHEET(SMALL, .coefficient = BY_CONTEXT, .support = FLOATING);
    sheet_set_coefficient(scaled, 1e-45);
    assert_cycle_has(ELSTAR_DOUBLE, scaled, true);
}

static void a_context_keeps_double_precision_unless_it_is_portable(void **state)
{
    const sheet *given = SHEET(SMALL, .coefficient = BY_CONTEXT);
    assert_cycle_has(ELSTAR_DOUBLE, given, false);
    assert_cycle_has(ELSTAR_SINGLE, given, true);
}

/* The first does not compile for floats, and in the second they would lose the coefficient. */
static void a_source_that_needs_doubles_keeps_them(void **state)
{
    assert_cycle_has(
        ELSTAR_DOUBLE,
        SHEET(SMALL, .prelude = "typedef char is_double[sizeof(elstar_scalar) == 8 ? 1 : -1];"),
        false);
    assert_cycle_has(ELSTAR_DOUBLE,
                     SHEET(SMALL, .prelude = "#define COEFFICIENT (in[2][i] + 1000000000) - "
                                             "in[2][i] * 1000000000"),
                     false);
}

static void point_data_and_fields_serve_all_levels(void **state)
{
    for (coefficient kind = BY_FIELD; kind <= BY_POINT; kind++) {
        const sheet *given = SHEET(SMALL, .coefficient = kind, .batch_count = 2);
        const int64_t count = kind == BY_FIELD ? given->length : 0;
        double *values = NEW(double, count);
        for (int64_t node = 0; node < count; node++)
            values[node] = exp(5 * given->coordinates[2 * node]);
        if (kind == BY_FIELD)
            assert_ok(elstar_vector_write(given->passive, count, values));
        assert_cycle_has(ELSTAR_DOUBLE, given, false);
        assert_fast(given, CYCLE(given, .smoother = ELSTAR_SMOOTHER_SCHWARZ), 15);
        assert_fast(given, CYCLE(given, .coarsening = ELSTAR_COARSENING_REFINED), 25);
    }
}

/* ---- Renewal ---- */

/* A cycle for 1024 A is that for A, divided by 1024. The load has no constrained entries. */
static void assert_renewal_follows(const sheet *given, elstar_multigrid *multigrid)
{
    elstar_vector *b = sheet_task(given).b, *x = sheet_zeros(given);
    elstar_map *map = NULL;
    assert_ok(elstar_map_from_multigrid(multigrid, &map));
    DEFER(elstar_map_destroy, map);
    elstar_vector *before = cycle_on(given, multigrid, b);
    sheet_set_coefficient(given, 1024);
    assert_ok(elstar_multigrid_renew(multigrid));
    assert_ok(elstar_map_apply(map, b, x));
    assert_ok(elstar_vector_axpby(-1, before, 1024, x));
    assert_near(sqrt(dot(x, x) / dot(before, before)), 0, 1e-3);
    sheet_set_coefficient(given, 1);
}

static void renewal_follows_contexts_and_vectors(void **state)
{
    for (coefficient kind = BY_CONTEXT; kind <= BY_POINT; kind++) {
        const sheet *given = SHEET(SMALL, .coefficient = kind);
        elstar_multigrid *algebraic = NULL;
        assert_renewal_follows(given, CYCLE(given, .smoother = ELSTAR_SMOOTHER_SCHWARZ));
        assert_renewal_follows(
            given, CYCLE(given, .precision = ELSTAR_CYCLE_SINGLE, .portable_contexts = true));
        assert_ok(elstar_multigrid_create_algebraic(given->op, NULL, &algebraic));
        DEFER(elstar_multigrid_destroy, algebraic);
        assert_renewal_follows(given, algebraic);
    }
}

static void a_failed_renewal_changes_nothing(void **state)
{
    const sheet *given = SHEET(SMALL, .coefficient = BY_CONTEXT);
    elstar_multigrid *multigrid = CYCLE(given, 0);
    elstar_vector *b = sheet_noise(given);
    const double before = dot(b, cycle_on(given, multigrid, b));
    sheet_set_coefficient(given, -1);
    assert_fails(elstar_multigrid_renew(multigrid), ELSTAR_ERROR_BREAKDOWN, "positive");
    sheet_set_coefficient(given, 1);
    assert_close(dot(b, cycle_on(given, multigrid, b)), before, 1e-13);
}

/* ---- Errors ---- */

#define CREATE(...)                                                                                \
    elstar_multigrid_create_for(given->op, given->space,                                           \
                                ELSTAR_OPTIONS(elstar_hierarchy_options, __VA_ARGS__), &made)

static void bad_operators_and_options_are_refused(void **state)
{
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    const sheet *given = SHEET(SMALL), *other = SHEET(SMALL);
    elstar_multigrid *made = NULL;
    elstar_operator *empty = NULL;
    assert_fails(elstar_multigrid_create_for(given->op, other->space, NULL, &made), refused,
                 "conduct", "input 3", "the space that is given");
    assert_ok(elstar_operator_create_sum(given->runtime, 0, NULL, &empty));
    DEFER(elstar_operator_destroy, empty);
    assert_fails(elstar_multigrid_create_for(empty, given->space, NULL, &made), refused,
                 "without terms");
    assert_fails(CREATE(.smoother = 3), refused, "smoother 3");
    assert_fails(CREATE(.smoother_degree = -1), refused, "degree");
    assert_fails(CREATE(.lowest_degree = -1), refused, "lowest");
    assert_fails(CREATE(.coarsening = 3), refused, "coarsening");
    assert_fails(CREATE(.precision = 3), refused, "precision");
    if (!HAS_CHOLMOD)
        assert_fails(CREATE(.direct = true), refused, "CHOLMOD");
    assert_null(made);
}

/* Every level would write to that vector. */
static void a_passive_output_is_refused(void **state)
{
    const sheet *given = SHEET(SMALL);
    elstar_region *cells = NULL;
    elstar_operator *op = NULL;
    elstar_multigrid *made = NULL;
    assert_ok(elstar_region_create(given->space, NULL, &cells));
    DEFER(elstar_region_destroy, cells);
    assert_ok(elstar_operator_create(given->qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    assert_ok(elstar_region_add_input(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, sheet_zeros(given)));
    assert_fails(elstar_multigrid_create_for(op, given->space, NULL, &made), ELSTAR_ERROR_ARGUMENT,
                 "output 1 is passive");
}

int main(void)
{
    TEST_ON_DEVICES(the_cycle_by_degree_is_symmetric_and_positive);
    TEST_ON_DEVICES(the_refined_cycle_is_symmetric_and_positive);
    TEST_ON_DEVICES(a_cycle_in_single_precision_is_symmetric_and_positive);
    TEST_ON_DEVICES(a_cycle_with_a_factor_is_symmetric_and_positive);
    TEST_ON_DEVICES(the_cycle_of_a_solid_is_symmetric_and_positive);
    TEST_ON_DEVICES(singular_operators_are_solved);
    TEST_ON_DEVICES(schwarz_beats_jacobi_on_kershaws_mesh);
    TEST_ON_DEVICES(iterations_stay_on_more_squares);
    TEST_ON_DEVICES(flat_cells_are_refined);
    TEST_WITH(triangles_take_jacobis_smoother, "cpu");
    TEST_ON_DEVICES(a_wide_range_keeps_double_precision);
    TEST_WITH(a_context_keeps_double_precision_unless_it_is_portable, "cpu");
    TEST_ON_DEVICES(a_source_that_needs_doubles_keeps_them);
    TEST_ON_DEVICES(point_data_and_fields_serve_all_levels);
    TEST_ON_DEVICES(renewal_follows_contexts_and_vectors);
    TEST_WITH(a_failed_renewal_changes_nothing, "cpu");
    TEST_WITH(bad_operators_and_options_are_refused, "cpu");
    TEST_WITH(a_passive_output_is_refused, "cpu");
    return test_run();
}
