/* Every way in which cells meet, against the reference. */
#include "dg/problem.h"

/* Each case runs in 2-D and 3-D, with the same two kernels. */
static problem *problem_on(const lattice *cells)
{
    return PROBLEM(cells, FULL_LAW, .degree = 3);
}

static void the_description_has_the_reference_geometry(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const problem *p = problem_on(LATTICE(.dimension = dimension, .turned = true));
        const elstar_dg_info info = scheme_create(p, test_runtime(*state), 7)->info;
        assert_int_equal(info.dimension, dimension);
        assert_int_equal(info.degree, p->degree);
        assert_int_equal(info.nodes_per_cell, p->nodes_per_cell);
        assert_int_equal(info.variables, p->law->variables);
        assert_int_equal(info.cell_count, p->cells->cell_count);
        assert_int_equal(info.length, p->length);
        /* Those on ymin, zmin and zmax. */
        assert_int_equal(info.unnamed_sides, dimension == 2 ? 7 : 3 * 15);

        const double *places = vector_values(info.coordinates);
        const double *metrics = vector_values(info.metrics);
        const double *inverses = vector_values(info.inverse_jacobian);
        for (int64_t node = 0; node < p->node_count; node++) {
            assert_close(1 / inverses[node], p->jacobians[node], 1e-12);
            for (int axis = 0; axis < dimension; axis++) {
                assert_near(places[entry_of(p, dimension, node, axis)], p->places[3 * node + axis],
                            1e-14);
                for (int r = 0; r < dimension; r++)
                    assert_near(
                        metrics[entry_of(p, dimension * dimension, node, r * dimension + axis)],
                        p->metrics[9 * node + 3 * r + axis], 1e-13);
            }
        }
    }
}

/* Otherwise agreement would say little about shock capturing. */
static void random_states_have_every_kind_of_blending(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        const problem *p = problem_on(LATTICE(.dimension = dimension));
        const double *blending = reference_blending(p, p->u);
        int none = 0, full = 0, own = 0, raised = 0;
        for (int64_t cell = 0; cell < p->cells->cell_count; cell++) {
            const bool partly = blending[cell] > 0 && blending[cell] < 0.5;
            const double roughness = reference_roughness(p, p->u, cell);
            none += blending[cell] == 0;
            full += blending[cell] == 0.5;
            own += partly && roughness > 0.8;
            raised += partly && roughness < 0.2;
        }
        assert_that(none && full && own && raised, "%d, %d, %d and %d cells", none, full, own,
                    raised);
    }
}

static void boxes_agree(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        assert_rates_agree(problem_on(LATTICE(.dimension = dimension)), test_runtime(*state));
        assert_rates_agree(
            problem_on(LATTICE(.dimension = dimension, .periodic = {true, true, true})),
            test_runtime(*state));
    }
}

static void cells_in_random_rotations_agree(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        assert_rates_agree(problem_on(LATTICE(.dimension = dimension, .turned = true)),
                           test_runtime(*state));
        assert_rates_agree(problem_on(LATTICE(.dimension = dimension, .turned = true,
                                              .periodic = {true, true, true})),
                           test_runtime(*state));
    }
}

static void periodic_boxes_of_one_and_two_cells_a_side_agree(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++)
        for (int twos = 0; twos < 1 << dimension; twos++) {
            lattice options = {.dimension = dimension, .periodic = {true, true, true}};
            for (int axis = 0; axis < dimension; axis++)
                options.extent[axis] = 1 + (twos >> axis & 1);
            assert_rates_agree(problem_on(lattice_create(options)), test_runtime(*state));
        }
}

static void one_cell_agrees_with_any_directions_periodic(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++)
        for (int axes = 0; axes < (1 << dimension) - 1; axes++) {
            const problem *p = problem_on(LATTICE(.dimension = dimension, .extent = {1, 1, 1},
                                                  .periodic = {axes & 1, axes & 2, axes & 4}));
            assert_rate(scheme_create(p, test_runtime(*state), 1), 1, reference_rate(p, p->u, 1));
        }
}

/* By default the first cell has one rotation for each of the second's, in 3-D. */
static void two_cells_agree_in_every_rotation(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const int count = rotation_count(dimension);
        const int firsts = dimension == 2 || test_all_requested() ? count : 1;
        for (int pair = 0; pair < firsts * count; pair++) {
            const int turns[2] = {pair / count, pair % count};
            const problem *p =
                problem_on(LATTICE(.dimension = dimension, .extent = {2, 1, 1}, .turns = turns));
            const double *expected = reference_rate(p, p->u, 1);
            assert_rate(scheme_create(p, test_runtime(*state), 1), 1, expected);
            assert_rate(scheme_create(p, test_runtime(*state), 2), 1, expected);
        }
    }
}

static void every_remainder_of_cells_agrees(void **state)
{
    for (int count = 1; count <= 17; count++) {
        const problem *p = problem_on(LATTICE(.dimension = 2, .extent = {count, 1}));
        assert_rate(scheme_create(p, test_runtime(*state), 1), 1, reference_rate(p, p->u, 1));
    }
}

/* Large enough for batches to have cells that touch no other batch. */
static void batches_with_an_inside_agree(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const int side = dimension == 2 ? 23 : 7;
        const problem *p = problem_on(LATTICE(.dimension = dimension, .extent = {side, side, side},
                                              .periodic = {false, true}, .turned = true));
        const double *expected = reference_rate(p, p->u, 1);
        for (int batch_count = 0; batch_count <= 3; batch_count++)
            assert_rate(scheme_create(p, test_runtime(*state), batch_count), 1, expected);
    }
}

int main(void)
{
    TEST(random_states_have_every_kind_of_blending);
    TEST_ON_DEVICES(the_description_has_the_reference_geometry);
    TEST_ON_DEVICES(boxes_agree);
    TEST_ON_DEVICES(cells_in_random_rotations_agree);
    TEST_ON_DEVICES(periodic_boxes_of_one_and_two_cells_a_side_agree);
    TEST_ON_DEVICES(one_cell_agrees_with_any_directions_periodic);
    TEST_ON_DEVICES(two_cells_agree_in_every_rotation);
    TEST_ON_DEVICES(every_remainder_of_cells_agrees);
    TEST_ON_DEVICES(batches_with_an_inside_agree);
    return test_run();
}
