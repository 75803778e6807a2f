/* An operator's summed matrix, its factor, and algebraic multigrid. tests/ranks/multigrid.c also
 * runs these cases on several ranks. */
#include <math.h>
#include <stdio.h>

#include "solver/sheet.h"

/* ---- Compressed rows ---- */

static int64_t index_at(const void *indices, int bytes, int64_t i)
{
    return bytes == 4 ? ((const int32_t *)indices)[i] : ((const int64_t *)indices)[i];
}

static elstar_csr_info assemble(const sheet *given, int bytes)
{
    elstar_csr *matrix = NULL;
    elstar_csr_info info = {.size = sizeof info};
    assert_ok(elstar_operator_assemble(given->op, bytes, &matrix));
    DEFER(elstar_csr_destroy, matrix);
    assert_ok(elstar_csr_describe(matrix, &info));
    return info;
}

/* As [own row][column]. */
static double *expand(const elstar_csr_info *csr, int bytes)
{
    double *dense = NEW(double, (csr->row_count * csr->total_rows));
    assert_int_equal(index_at(csr->starts, bytes, 0), 0);
    assert_int_equal(index_at(csr->starts, bytes, csr->row_count), csr->entry_count);
    for (int64_t row = 0; row < csr->row_count; row++)
        for (int64_t e = index_at(csr->starts, bytes, row), last = -1;
             e < index_at(csr->starts, bytes, row + 1); e++) {
            const int64_t column = index_at(csr->columns, bytes, e);
            assert_in_range(column, last + 1, csr->total_rows - 1);
            dense[row * csr->total_rows + column] = csr->values[e];
            last = column;
        }
    return dense;
}

/* Each row has one owner, which has it among its entries. */
static void assert_rows_are_dealt_out(const sheet *given, const elstar_csr_info *csr, int bytes)
{
    elstar_space_info space = {.size = sizeof space};
    double *owners = NEW(double, csr->total_rows);
    assert_ok(elstar_space_describe(given->space, &space));
    assert_int_equal(csr->total_rows, space.total_length);
    for (int64_t i = 0; i < given->length; i++) {
        const int64_t number = index_at(csr->numbers, bytes, i);
        assert_in_range(number, 0, csr->total_rows - 1);
        owners[number] += number >= csr->first_row && number < csr->first_row + csr->row_count;
        if (csr->row_count == csr->total_rows && given->ordering == ELSTAR_INTERLACED)
            assert_int_equal(number, i);
    }
    assert_ok(elstar_team_reduce(given->team, ELSTAR_REDUCE_SUM, csr->total_rows, owners));
    for (int64_t row = 0; row < csr->total_rows; row++)
        assert_near(owners[row], 1, 0);
}

static void assert_columns_are_images_of_unit_vectors(const sheet *given, int bytes)
{
    const elstar_csr_info csr = assemble(given, bytes);
    const double *dense = expand(&csr, bytes);
    elstar_vector *x = sheet_zeros(given), *y = sheet_zeros(given);
    double *unit = NEW(double, given->length);
    assert_rows_are_dealt_out(given, &csr, bytes);
    for (int64_t column = 0; column < csr.total_rows; column++) {
        for (int64_t i = 0; i < given->length; i++)
            unit[i] = index_at(csr.numbers, bytes, i) == column;
        assert_ok(elstar_vector_write(x, given->length, unit));
        assert_ok(elstar_operator_apply(given->op, x, y));
        const double *image = sheet_read(given, y);
        for (int64_t i = 0; i < given->length; i++) {
            const int64_t row = index_at(csr.numbers, bytes, i) - csr.first_row;
            if (row >= 0 && row < csr.row_count)
                assert_near(dense[row * csr.total_rows + column], image[i],
                            given->precision == ELSTAR_SINGLE ? 1e-5 : 1e-12);
        }
    }
}

static void the_rows_of_a_scalar_are_the_operators(void **state)
{
    assert_columns_are_images_of_unit_vectors(
        SHEET(.cells = 3, .rows = 2, .degree = 2, .support = HELD_LEFT, .kershaw = 0.5), 4);
    assert_columns_are_images_of_unit_vectors(
        SHEET(.cells = 2, .rows = 1, .degree = 2, .support = ON_A_TORUS), 8);
}

static void the_rows_of_a_vector_are_the_operators(void **state)
{
    for (int i = 0; i < 4; i++)
        assert_columns_are_images_of_unit_vectors(
            SHEET(.cells = 3, .rows = 2, .degree = 1, .elastic = true, .support = ON_ROLLERS,
                  .ordering = i % 2 ? ELSTAR_BLOCKED : ELSTAR_INTERLACED, .batch_count = 1 + i,
                  .keep_numbering = i / 2),
            i % 3 ? 4 : 8);
}

static void single_precision_has_rows_too(void **state)
{
    assert_columns_are_images_of_unit_vectors(
        SHEET(.cells = 2, .degree = 2, .precision = ELSTAR_SINGLE, .support = HELD_LEFT), 4);
}

/* The stencil of bilinear cells is 8/3 amid eight of -1/3. */
static void a_row_has_each_neighbour_once(void **state)
{
    const elstar_csr_info csr = assemble(SHEET(.cells = 5, .degree = 1, .support = ON_A_TORUS), 4);
    assert_int_equal(csr.entry_count, 9 * csr.row_count);
    for (int64_t e = 0; e < csr.entry_count; e++)
        assert_near(csr.values[e],
                    index_at(csr.columns, 4, e) == csr.first_row + e / 9 ? 8.0 / 3 : -1.0 / 3,
                    1e-13);
}

/* ---- The factor ---- */

static void assert_factor_solves(const sheet *given)
{
    const task solved = sheet_task(given);
    elstar_map *inverse = NULL;
    assert_ok(elstar_map_from_factor(given->op, &inverse));
    DEFER(elstar_map_destroy, inverse);
    assert_ok(elstar_map_apply(inverse, solved.b, solved.x));
    assert_solved(solved, given->precision == ELSTAR_SINGLE ? 1e-3 : 1e-10);
}

static void the_factor_is_the_inverse(void **state)
{
    NEEDS_CHOLMOD();
    assert_factor_solves(SHEET(.cells = 6, .degree = 2, .kershaw = 0.3, .batch_count = 3));
    assert_factor_solves(SHEET(.cells = 1, .degree = 1, .support = HELD_LEFT));
    assert_factor_solves(SHEET(.cells = 5, .degree = 2, .precision = ELSTAR_SINGLE));
    assert_factor_solves(SHEET(.cells = 5, .degree = 1, .elastic = true, .support = ON_ROLLERS,
                               .ordering = ELSTAR_BLOCKED, .batch_count = 2));
}

static void the_factor_of_a_singular_operator_gives_a_solution(void **state)
{
    NEEDS_CHOLMOD();
    assert_factor_solves(SHEET(.cells = 7, .degree = 2, .support = FLOATING));
    assert_factor_solves(SHEET(.cells = 7, .degree = 2, .support = ON_A_TORUS));
    assert_factor_solves(SHEET(.cells = 7, .degree = 1, .support = FLOATING, .elastic = true));
}

/* A solid with λ between -3 μ and -2 μ is indefinite, though its diagonal is positive. */
static void an_operator_that_is_not_positive_has_no_factor(void **state)
{
    NEEDS_CHOLMOD();
    const sheet *negative = SHEET(.cells = 3, .degree = 2, .coefficient = BY_CONTEXT);
    elstar_map *inverse = NULL;
    assert_fails(
        elstar_map_from_factor(SHEET(.cells = 5, .degree = 2, .jump = -1e-3)->op, &inverse),
        ELSTAR_ERROR_BREAKDOWN, "not positive");
    const sheet *unstable =
        SHEET(.cells = 6, .degree = 1, .elastic = true, .prelude = "#define LAMBDA -2.8");
    assert_fails(elstar_map_from_factor(unstable->op, &inverse), ELSTAR_ERROR_BREAKDOWN,
                 "not positive definite; check");
    sheet_set_coefficient(negative, -1);
    assert_fails(elstar_map_from_factor(negative->op, &inverse), ELSTAR_ERROR_BREAKDOWN,
                 "not positive");
    sheet_set_coefficient(negative, NAN);
    assert_fails(elstar_map_from_factor(negative->op, &inverse), ELSTAR_ERROR_BREAKDOWN, "nan");
}

/* ---- Algebraic multigrid ---- */

static double *rotation(const sheet *given)
{
    double *mode = NEW(double, given->length);
    for (int64_t node = 0; node < given->node_count; node++) {
        mode[sheet_entry(given, node, 0)] = -given->coordinates[2 * node + 1];
        mode[sheet_entry(given, node, 1)] = given->coordinates[2 * node];
    }
    return mode;
}

static int64_t algebraic_iterations(const sheet *given, bool rotates, int least_levels)
{
    elstar_multigrid *multigrid = NULL;
    assert_ok(elstar_multigrid_create_algebraic(
        given->op,
        ELSTAR_OPTIONS(elstar_algebraic_options, .mode_count = rotates,
                       .modes = rotates ? rotation(given) : NULL),
        &multigrid));
    DEFER(elstar_multigrid_destroy, multigrid);
    const elstar_multigrid_info info = multigrid_info(multigrid);
    const int64_t iterations = iterations_with(given, multigrid);
    printf("# %d cells wide: %d levels, %d iterations\n", given->cells, info.level_count,
           (int)iterations);
    assert_in_range(info.level_count, least_levels, 10);
    assert_int_equal(info.algebraic_count, info.level_count - 1);
    return iterations;
}

/* Jacobi's iterations would grow as the cells along a side do. */
static void assert_iterations_stay(sheet options, int large, int most)
{
    options.degree = 1;
    options.cells = (int)fmax(40, large / 4.0);
    const int64_t few = algebraic_iterations(sheet_create(options), options.elastic, 2);
    options.cells = large;
    assert_in_range(algebraic_iterations(sheet_create(options), options.elastic, 3), 2,
                    fmin(1.5 * (double)few, most));
}

static void iterations_stay_on_a_finer_mesh(void **state)
{
    assert_iterations_stay((sheet){.devices = *state}, test_all_requested() ? 640 : 160, 15);
}

/* Aggregates are short lines here, so the first coarse level is too large to gather on one rank. */
static void iterations_stay_on_stretched_cells(void **state)
{
    assert_iterations_stay((sheet){.devices = *state, .height = 1e-3}, 270, 15);
}

static void iterations_stay_across_jumps(void **state)
{
    assert_iterations_stay((sheet){.devices = *state, .jump = 1e6}, 120, 20);
    assert_iterations_stay((sheet){.devices = *state, .jump = 1e-6}, 120, 20);
}

static void iterations_stay_on_triangles(void **state)
{
    assert_iterations_stay((sheet){.devices = *state, .shape = ELSTAR_SIMPLEX}, 120, 20);
}

static void iterations_stay_without_supports(void **state)
{
    assert_iterations_stay((sheet){.devices = *state, .support = ON_A_TORUS}, 120, 20);
    assert_iterations_stay((sheet){.devices = *state, .support = FLOATING, .elastic = true}, 80,
                           25);
}

/* Its first coarse level is cut into batches on several cores, and stays spread on ranks. */
static void iterations_stay_for_a_solid(void **state)
{
    assert_iterations_stay((sheet){.devices = *state, .support = HELD_LEFT, .elastic = true}, 260,
                           25);
}

static void rotations_help_a_beam(void **state)
{
    const sheet *beam = SHEET(.cells = 200, .rows = 10, .height = 0.05, .degree = 1,
                              .elastic = true, .support = HELD_LEFT);
    const int64_t with = algebraic_iterations(beam, true, 2);
    assert_in_range(with, 2, 20);
    assert_in_range(algebraic_iterations(beam, false, 2), 3 * with / 2, 200);
}

/* Aggregates follow the nodes' own numbers. */
static void the_layout_does_not_change_the_iterations(void **state)
{
    int64_t first = 0;
    for (int i = 0; i < 4; i++) {
        const int64_t iterations = algebraic_iterations(
            SHEET(.cells = 24, .degree = 1, .elastic = true, .support = ON_ROLLERS,
                  .ordering = i % 2 ? ELSTAR_BLOCKED : ELSTAR_INTERLACED, .batch_count = 1 + 2 * i,
                  .keep_numbering = i / 2),
            true, 2);
        first = i == 0 ? iterations : first;
        assert_in_range(iterations, first - 1, first + 1);
    }
}

static void a_small_matrix_is_inverted(void **state)
{
    assert_in_range(algebraic_iterations(SHEET(.cells = 2, .degree = 2), false, 1), 1, 2);
    assert_in_range(
        algebraic_iterations(SHEET(.cells = 1, .degree = 2, .support = FLOATING), false, 1), 1, 2);
}

#define CREATE(...)                                                                                \
    elstar_multigrid_create_algebraic(                                                             \
        given->op, ELSTAR_OPTIONS(elstar_algebraic_options, __VA_ARGS__), &made)

static void bad_modes_and_indices_are_refused(void **state)
{
    const sheet *given = SHEET(.cells = 3, .degree = 1, .elastic = true);
    elstar_multigrid *made = NULL;
    elstar_csr *matrix = NULL;
    double *mode = rotation(given);
    assert_fails(CREATE(.mode_count = 17, .modes = mode), ELSTAR_ERROR_ARGUMENT, "16 modes");
    assert_fails(CREATE(.mode_count = 1), ELSTAR_ERROR_ARGUMENT, "modes is NULL");
    mode[given->length / 2] = INFINITY;
    assert_fails(CREATE(.mode_count = 1, .modes = mode), ELSTAR_ERROR_ARGUMENT, "mode 0", "inf");
    assert_fails(elstar_operator_assemble(given->op, 2, &matrix), ELSTAR_ERROR_ARGUMENT, "4 or 8");
    assert_true(!made && !matrix);
}

int main(void)
{
    TEST_ON_DEVICES(the_rows_of_a_scalar_are_the_operators);
    TEST_ON_DEVICES(the_rows_of_a_vector_are_the_operators);
    TEST_ON_DEVICES(single_precision_has_rows_too);
    TEST_ON_DEVICES(a_row_has_each_neighbour_once);
    TEST_ON_DEVICES(the_factor_is_the_inverse);
    TEST_ON_DEVICES(the_factor_of_a_singular_operator_gives_a_solution);
    TEST_WITH(an_operator_that_is_not_positive_has_no_factor, "cpu");
    TEST_ON_DEVICES(iterations_stay_on_a_finer_mesh);
    TEST_ON_DEVICES(iterations_stay_on_stretched_cells);
    TEST_ON_DEVICES(iterations_stay_across_jumps);
    TEST_WITH(iterations_stay_on_triangles, "cpu");
    TEST_ON_DEVICES(iterations_stay_without_supports);
    TEST_ON_DEVICES(iterations_stay_for_a_solid);
    TEST_ON_DEVICES(rotations_help_a_beam);
    TEST_ON_DEVICES(the_layout_does_not_change_the_iterations);
    TEST_ON_DEVICES(a_small_matrix_is_inverted);
    TEST_WITH(bad_modes_and_indices_are_refused, "cpu");
    return test_run();
}
