/* The numbering of spaces across every kind of joint, and their constraints. */
#include <math.h>

#include "mesh/meshes.h"

/* A symmetry of the unit cube: axis a gets direction axes[a], reversed if bit a of `flips` is. */
typedef struct symmetry {
    const int *axes;
    int flips;
} symmetry;

static const int AXES[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}};

static symmetry nth_symmetry(int dimension, int64_t index)
{
    return (symmetry){AXES[index >> dimension], (int)(index % (1 << dimension))};
}

static int symmetry_count(int dimension)
{
    return dimension == 3 ? 48 : dimension == 2 ? 8 : 2;
}

/* A grid of unit cells, each with its corners in the order of a symmetry. */
typedef struct turned_grid {
    int dimension, cells[3];
    bool periodic[3];
    const int64_t *symmetries; /* [cell]; by default at random */
} turned_grid;

static elstar_mesh *make_turned_grid(const turned_grid *grid)
{
    const int dimension = grid->dimension, corners = 1 << dimension;
    int strides[4] = {1}, cell_count = 1;
    for (int d = 0; d < dimension; d++) {
        strides[d + 1] = strides[d] * (grid->cells[d] + 1);
        cell_count *= grid->cells[d];
    }
    const int node_count = strides[dimension];
    const int64_t *names = test_random_order(node_count);
    double *coordinates = NEW(double, node_count *dimension);
    int64_t *pairs = NEW(int64_t, 2 * node_count * dimension), pair_count = 0;
    for (int node = 0; node < node_count; node++)
        for (int d = 0; d < dimension; d++) {
            const int index = node / strides[d] % (grid->cells[d] + 1);
            coordinates[names[node] * dimension + d] = index;
            if (grid->periodic[d] && index == 0) {
                pairs[2 * pair_count] = names[node];
                pairs[2 * pair_count++ + 1] = names[node + grid->cells[d] * strides[d]];
            }
        }
    int64_t *cells = NEW(int64_t, cell_count * corners);
    for (int cell = 0; cell < cell_count; cell++) {
        const symmetry turn = nth_symmetry(
            dimension, grid->symmetries ? grid->symmetries[cell]
                                        : test_random_below(symmetry_count(dimension)));
        for (int corner = 0; corner < corners; corner++) {
            int node = 0;
            for (int a = 0, rest = cell; a < dimension; rest /= grid->cells[a++])
                node += strides[a] *
                        (rest % grid->cells[a] + ((corner >> turn.axes[a] ^ turn.flips >> a) & 1));
            cells[cell * corners + corner] = names[node];
        }
    }
    return MESH(.dimension = dimension, .node_count = node_count, .coordinates = coordinates,
                .cell_count = cell_count, .cells = cells, .periodic_count = pair_count,
                .periodic = pairs);
}

/* The place that a cell with straight edges has for its node, from the corners alone. */
static void multilinear_point(const sampling *corners, int degree, int64_t cell, int node,
                              double *x)
{
    double xi[3];
    unit_point(corners->dimension, degree, node, xi);
    x[0] = x[1] = x[2] = 0;
    for (int corner = 0; corner < corners->nodes_per_cell; corner++) {
        double weight = 1;
        for (int d = 0; d < corners->dimension; d++)
            weight *= corner >> d & 1 ? xi[d] : 1 - xi[d];
        for (int axis = 0; axis < corners->dimension; axis++)
            x[axis] += weight * sample_point(corners, cell, corner)[axis];
    }
}

/* Every cell finds each of its nodes in the right place, up to the periods, and there are just as
 * many nodes as places. `plain` is `mesh` without periodicity. */
static void assert_continuous(const turned_grid *grid, elstar_mesh *mesh, elstar_mesh *plain,
                              int degree, int pieces)
{
    const sampling nodes = sample(mesh, degree), corners = sample(plain, 1);
    int64_t places = 1;
    for (int d = 0; d < grid->dimension; d++)
        places *= grid->cells[d] * pieces * degree + !grid->periodic[d];
    assert_int_equal(nodes.node_count, places);
    for (int64_t cell = 0; cell < nodes.cell_count; cell++)
        for (int n = 0; n < nodes.nodes_per_cell; n++) {
            double x[3];
            multilinear_point(&corners, degree, cell, n, x);
            for (int d = 0; d < grid->dimension; d++) {
                const double gap = sample_point(&nodes, cell, n)[d] - x[d];
                assert_near(grid->periodic[d] ? remainder(gap, grid->cells[d]) : gap, 0, 1e-13);
            }
        }
}

/* The 24 rotations, and their mirror images, which are turned round. */
static void two_hexahedra_join_in_every_orientation(void **state)
{
    (void)state;
    for (int turn = 0; turn < 48; turn++)
        for (int axis = 0; axis < 3; axis++) {
            turned_grid grid = {3, {1, 1, 1}, .symmetries = (int64_t[]){0, turn}};
            grid.cells[axis] = 2;
            elstar_mesh *mesh = make_turned_grid(&grid);
            assert_int_equal(mesh_info(mesh).boundary_side_count, 10);
            assert_continuous(&grid, mesh, mesh, 4, 1);
        }
}

static void every_degree_is_continuous(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int degree = 1; degree <= 16; degree++) {
            const turned_grid grid = {dimension, .cells = {2, 2, 2}};
            elstar_mesh *mesh = make_turned_grid(&grid);
            assert_continuous(&grid, mesh, mesh, degree, 1);
        }
}

/* Calls `check` for one to three cells a side, and each choice of periodic axes. */
static void for_periodic_grids(void (*check)(const turned_grid *grid))
{
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int axes = 1; axes < 1 << dimension; axes++)
            for (int shape = 0; shape < 4; shape++) {
                turned_grid grid = {.dimension = dimension};
                for (int d = 0; d < 3; d++) {
                    grid.cells[d] = 1 + (shape < 3 ? shape : d);
                    grid.periodic[d] = axes >> d & 1;
                }
                check(&grid);
            }
}

static void assert_periodic(const turned_grid *grid, elstar_mesh *mesh, elstar_mesh *plain)
{
    int64_t sides = 0;
    for (int d = 0; d < grid->dimension; d++)
        sides += grid->periodic[d] ? 0 : 2 * mesh_info(mesh).cell_count / grid->cells[d];
    assert_int_equal(mesh_info(mesh).boundary_side_count, sides);
    assert_continuous(grid, mesh, plain, 3, 1);
    assert_continuous(grid, refine(mesh, 1), refine(plain, 1), 3, 2);
}

static void mirror(void *data, double *x)
{
    (void)data;
    x[0] = -x[0];
}

static void check_box(const turned_grid *grid)
{
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        elstar_box_options box = {sizeof box, grid->dimension, .map = mirrored ? mirror : NULL};
        for (int d = 0; d < 3; d++)
            box.upper[d] = (double)(box.cells[d] = grid->cells[d]);
        elstar_mesh *plain = make_box(&box);
        for (int d = 0; d < 3; d++)
            box.periodic[d] = grid->periodic[d];
        assert_periodic(grid, make_box(&box), plain);
    }
}

static void periodic_boxes_are_continuous(void **state)
{
    (void)state;
    for_periodic_grids(check_box);
}

static void check_pairs(const turned_grid *grid)
{
    int64_t symmetries[27];
    for (int cell = 0; cell < COUNT(symmetries); cell++)
        symmetries[cell] = test_random_below(symmetry_count(grid->dimension));
    turned_grid periodic = *grid, plain = *grid;
    periodic.symmetries = plain.symmetries = symmetries;
    plain.periodic[0] = plain.periodic[1] = plain.periodic[2] = false;
    assert_periodic(grid, make_turned_grid(&periodic), make_turned_grid(&plain));
}

static void periodic_pairs_join_cells_of_any_orientation(void **state)
{
    (void)state;
    for_periodic_grids(check_pairs);
}

static void constraints_count_each_entry_once(void **state)
{
    (void)state;
    elstar_space *space = SPACE(BOX(.dimension = 2, .cells = {2, 3}), .degree = 2, .components = 3);
    assert_int_equal(space_info(space).length, 5 * 7 * 3);
    assert_ok(elstar_space_constrain(space, "xmin", 1));
    assert_int_equal(space_info(space).total_constrained_count, 7);
    assert_ok(elstar_space_constrain(space, "ymax", ELSTAR_ALL_COMPONENTS));
    assert_int_equal(space_info(space).total_constrained_count, 7 + 3 * 5 - 1);
    assert_ok(elstar_space_constrain(space, NULL, ELSTAR_ALL_COMPONENTS));
    assert_int_equal(space_info(space).total_constrained_count, 3 * (5 * 7 - 3 * 5));
}

static void wrong_requests_are_refused(void **state)
{
    (void)state;
    elstar_mesh *line = BOX(.dimension = 1, .cells = {2});
    elstar_space *space = SPACE(line, .degree = 1), *other = NULL;
    assert_fails(elstar_space_constrain(space, "ymin", 0), ELSTAR_ERROR_ARGUMENT, "\"ymin\"",
                 "\"xmin\" (1), \"xmax\" (2)");
    assert_fails(elstar_space_constrain(space, "xmin", 1), ELSTAR_ERROR_ARGUMENT, "component 1");
    assert_fails(elstar_space_create(test_runtime(NULL), line,
                                     ELSTAR_OPTIONS(elstar_space_options, .degree = 17), &other),
                 ELSTAR_ERROR_ARGUMENT, "1 to 16");
    assert_fails(elstar_space_create(
                     test_runtime(NULL), BOX(.dimension = 1, .cells = {2}),
                     ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .like = space), &other),
                 ELSTAR_ERROR_ARGUMENT, "another mesh");
}

int main(void)
{
    TEST(two_hexahedra_join_in_every_orientation);
    TEST(every_degree_is_continuous);
    TEST(periodic_boxes_are_continuous);
    TEST(periodic_pairs_join_cells_of_any_orientation);
    TEST(constraints_count_each_entry_once);
    TEST(wrong_requests_are_refused);
    return test_run();
}
