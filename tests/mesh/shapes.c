/* Triangles, tetrahedra, prisms and surfaces: their nodes, their checks and their refinement. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/meshes.h"

#define TRY_MESH(...)                                                                              \
    elstar_mesh_create(ELSTAR_OPTIONS(elstar_mesh_options, __VA_ARGS__), &(elstar_mesh *){NULL})
#define TRY_BOX(...)                                                                               \
    elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, __VA_ARGS__), &(elstar_mesh *){NULL})
#define BOX_OF(kind, ...) BOX(.dimension = (kind)->dimension, .shape = (kind)->shape, __VA_ARGS__)

static const int64_t IN_ORDER[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static int64_t power(int64_t base, int dimension)
{
    return base * (dimension > 1 ? base : 1) * (dimension > 2 ? base : 1);
}

/* The share of each corner in the place of a node of the reference cell in [0, 1]^3. */
static void corner_weights(int corners, int dimension, const double *xi, double weights[8])
{
    const int base = corners == 1 << dimension ? 1 : corners == 6 ? 2 : dimension;
    for (int c = 0; c < corners; c++) {
        double rest = 1;
        for (int d = 0; d < base; d++)
            rest -= xi[d];
        weights[c] = c % (base + 1) == 0 ? rest : xi[c % (base + 1) - 1];
        for (int d = base, upper = c / (base + 1); d < dimension; d++, upper /= 2)
            weights[c] *= upper % 2 ? xi[d] : 1 - xi[d];
    }
}

static sampling sample_reference(int corners, int dimension, int degree)
{
    static const double cube[8][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                      {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
    const bool tensor = corners == 1 << dimension;
    double points[8 * 3];
    for (int c = 0; c < 8; c++)
        memcpy(&points[c * dimension], cube[c], (size_t)dimension * sizeof *points);
    return sample(MESH(.dimension = dimension, .node_count = 8, .coordinates = points,
                       .cell_count = 1, .cells = tensor ? IN_ORDER : (int64_t[]){0, 1, 2, 4, 5, 6},
                       .shape = tensor         ? ELSTAR_TENSOR
                                : corners == 6 ? ELSTAR_PRISM
                                               : ELSTAR_SIMPLEX),
                  degree);
}

/* Every cell finds its nodes where the corners of `straight` put them, or whole periods away. As a
 * node has one place, neighbours then agree on those that they share. */
static void assert_conforming(elstar_mesh *mesh, elstar_mesh *straight, int degree)
{
    const sampling nodes = sample(mesh, degree), vertices = sample(straight, 1);
    const bool periodic = mesh_info(mesh).periodic;
    sampling references[9] = {{0}};
    for (int64_t cell = 0; cell < nodes.cell_count; cell++) {
        const int64_t *own = &vertices.nodes[cell * vertices.nodes_per_cell];
        int corners = 1;
        while (corners < vertices.nodes_per_cell && own[corners] != own[0])
            corners++;
        if (!references[corners].space)
            references[corners] = sample_reference(corners, nodes.dimension, degree);
        for (int n = 0; n < references[corners].nodes_per_cell; n++) {
            double weights[8] = {0};
            corner_weights(corners, nodes.dimension, sample_point(&references[corners], 0, n),
                           weights);
            for (int axis = 0; axis < nodes.axes; axis++) {
                double error = sample_point(&nodes, cell, n)[axis];
                for (int c = 0; c < corners; c++)
                    error -= weights[c] * sample_point(&vertices, cell, c)[axis];
                assert_near(periodic ? remainder(error, 1) : error, 0, 1e-10);
            }
        }
    }
}

static void edges_have_lobatto_nodes_at_every_degree(void **state)
{
    const cell_type *kind = *state;
    for (int degree = 1; degree <= 10; degree++) {
        const sampling nodes = sample_reference(kind->corners, kind->dimension, degree);
        for (int n = 0; n <= degree; n++) {
            double xi[3];
            unit_point(1, degree, n, xi);
            for (int axis = 0; axis < kind->dimension; axis++)
                assert_near(sample_point(&nodes, 0, n)[axis], xi[axis], 1e-15);
        }
    }
    assert_fails(elstar_space_create(test_runtime(NULL), BOX_OF(kind, .cells = {1, 1, 1}),
                                     ELSTAR_OPTIONS(elstar_space_options, .degree = 11),
                                     &(elstar_space *){NULL}),
                 ELSTAR_ERROR_ARGUMENT, kind->name, "1 to 10");
}

static void a_box_has_the_nodes_and_sides_of_a_grid(void **state)
{
    const cell_type *kind = *state;
    elstar_mesh *mesh = BOX_OF(kind, .cells = {2, 2, 2}, .upper = {3, 2, 1});
    const elstar_mesh_info info = mesh_info(mesh);
    assert_int_equal(info.cell_count, power(2, kind->dimension) * kind->per_cube);
    assert_int_equal(info.shape_counts[kind->shape], info.cell_count);
    assert_true(info.affine);
    assert_conforming(mesh, mesh, 5);
    assert_conforming(refine(mesh, 1), refine(mesh, 1), 4);
    const sampling nodes = sample(refine(mesh, 1), 3);
    const double upper[] = {3, 2, 1};
    assert_int_equal(nodes.node_count, power(13, kind->dimension));
    for (int side = 0; side < 2 * kind->dimension && side < 6; side++)
        assert_group_on_plane(&nodes, test_format("%d", side + 1), power(13, kind->dimension - 1),
                              side / 2, side % 2 ? upper[side / 2] : 0);
}

static void mirror(void *data, double *x)
{
    (void)data;
    x[0] = -x[0];
}

static void a_mirrored_periodic_box_of_one_cube_is_a_torus(void **state)
{
    const cell_type *kind = *state;
    elstar_mesh *plain = BOX_OF(kind, .cells = {1, 1, 1}, .map = mirror);
    elstar_mesh *torus =
        BOX_OF(kind, .cells = {1, 1, 1}, .map = mirror, .periodic = {true, true, true});
    for (int times = 0; times <= 2; times++) {
        assert_int_equal(mesh_info(refine(torus, times)).boundary_side_count, 0);
        assert_int_equal(sample(refine(torus, times), 5).node_count,
                         power(5 << times, kind->dimension));
        assert_conforming(refine(torus, times), refine(plain, times), 5);
    }
    assert_group_on_plane(&(sampling[]){sample(plain, 2)}[0], "xmax", power(3, kind->dimension - 1),
                          0, -1);
}

/* Half of the cells come out inside out. */
static int64_t *shuffle_corners(const cell_type *kind, const sampling *box)
{
    const int base = kind->corners == 6 ? 3 : kind->corners;
    int64_t *cells = NEW(int64_t, box->cell_count * kind->corners);
    for (int64_t first = 0; first < box->cell_count * kind->corners; first += kind->corners) {
        const int64_t *order = test_random_order(base), flip = test_random_below(2) * base;
        for (int c = 0; c < kind->corners; c++)
            cells[first + c] =
                box->nodes[first + (order[c % base] + c / base * base + flip) % kind->corners];
    }
    return cells;
}

static void cells_conform_in_any_orientation(void **state)
{
    const cell_type *kind = *state;
    const int dimension = kind->dimension;
    const sampling box = sample(BOX_OF(kind, .cells = {3, 3, 3}), 1);
    int64_t *pairs = NEW(int64_t, 6 * box.node_count), pair_count = 0;
    for (int64_t a = 0; a < box.node_count; a++)
        for (int64_t b = 0; b < box.node_count; b++) {
            const double *x = &box.coordinates[a * dimension], *y = &box.coordinates[b * dimension];
            int same = 0, across = 0;
            for (int axis = 0; axis < dimension; axis++) {
                same += x[axis] == y[axis];
                across += x[axis] == 0 && y[axis] == 1;
            }
            if (across == 1 && same == dimension - 1)
                memcpy(&pairs[2 * pair_count++], (int64_t[]){a, b}, 2 * sizeof *pairs);
        }
    const int64_t *cells = shuffle_corners(kind, &box);
#define SHUFFLED                                                                                   \
    .dimension = dimension, .shape = kind->shape, .node_count = box.node_count,                    \
    .coordinates = box.coordinates, .cell_count = box.cell_count, .cells = cells
    elstar_mesh *plain = MESH(SHUFFLED);
    elstar_mesh *torus = MESH(SHUFFLED, .periodic_count = pair_count, .periodic = pairs);
    assert_int_equal(sample(plain, 6).node_count, power(19, dimension));
    assert_conforming(plain, plain, 6);
    assert_int_equal(sample(refine(torus, 1), 5).node_count, power(30, dimension));
    assert_conforming(torus, plain, 6);
    assert_conforming(refine(torus, 1), refine(plain, 1), 5);
}

static void three_shapes_conform_and_keep_their_groups(void **state)
{
    (void)state;
    elstar_mesh *coarse = read_mesh(fixture("mixed.msh"), true), *fine = refine(coarse, 1);
    for (int shape = 0; shape <= ELSTAR_PRISM; shape++) {
        assert_true(mesh_info(coarse).shape_counts[shape] > 0);
        assert_int_equal(mesh_info(fine).shape_counts[shape],
                         8 * mesh_info(coarse).shape_counts[shape]);
    }
    assert_int_equal(mesh_info(fine).boundary_side_count,
                     4 * mesh_info(coarse).boundary_side_count);
    assert_conforming(coarse, coarse, 6);
    assert_conforming(fine, fine, 4);
    const sampling nodes = sample(fine, 3);
    uint8_t *marks = NEW(uint8_t, nodes.node_count);
    assert_ok(elstar_space_mark_boundary(nodes.space, "east", marks));
    for (int64_t node = 0; node < nodes.node_count; node++)
        assert_int_equal(marks[node], nodes.coordinates[3 * node] > 2 - 1e-9);
}

static double *sample_cubic(const sampling *nodes)
{
    double *values = NEW(double, nodes->node_count);
    for (int64_t node = 0; node < nodes->node_count; node++) {
        const double *x = &nodes->coordinates[3 * node];
        values[node] = pow(1 + x[0] - 2 * x[1] + x[2] / 2, 3);
    }
    return values;
}

static void a_transfer_keeps_a_polynomial_on_three_shapes(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_mesh(fixture("mixed.msh"), true);
    const sampling from = sample(mesh, 3), to = sample(mesh, 4);
    elstar_space *coarse = SPACE(mesh, .degree = 3, .batch_count = 3);
    elstar_space *fine = SPACE(mesh, .degree = 4, .like = coarse);
    elstar_transfer *transfer = NULL;
    assert_ok(elstar_transfer_create_between(coarse, fine, &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    elstar_vector *x = make_vector(coarse), *y = make_vector(fine);
    double *values = NEW(double, to.node_count);
    assert_ok(elstar_vector_write(x, from.node_count, sample_cubic(&from)));
    assert_ok(elstar_transfer_apply(transfer, x, y));
    assert_ok(elstar_vector_read(y, to.node_count, values));
    assert_all_close(to.node_count, values, sample_cubic(&to), 1e-10);
}

static void arrays_may_mix_shapes(void **state)
{
    (void)state;
#define HOUSE(...)                                                                                 \
    .dimension = 2, .node_count = 5, .coordinates = (double[]){0, 0, 1, 0, 0, 1, 1, 1, 0.5, 2},    \
    .cell_count = 2, .cells = (int64_t[]){3, 2, 4, 0, 1, 2, 3},                                    \
    .shapes = (elstar_shape[]){__VA_ARGS__, ELSTAR_TENSOR}
#define ROOF(side)                                                                                 \
    .group_count = 1, .groups = (const elstar_mesh_group *[])                                      \
    {                                                                                              \
        ELSTAR_OPTIONS(elstar_mesh_group, .name = "eaves", .count = 1, .cells = IN_ORDER,          \
                       .sides = (int[]){side})                                                     \
    }
    elstar_mesh *house = MESH(HOUSE(ELSTAR_SIMPLEX), ROOF(1));
    const sampling nodes = sample(house, 4);
    assert_int_equal(nodes.node_count, 25 + 15 - 5);
    assert_conforming(house, house, 4);
    assert_group_on_plane(&nodes, "eaves", 5, 1, 1);
    assert_fails(TRY_MESH(HOUSE(ELSTAR_SIMPLEX), ROOF(3)), ELSTAR_ERROR_ARGUMENT, "0 to 2");
    assert_fails(TRY_MESH(HOUSE(ELSTAR_PRISM)), ELSTAR_ERROR_ARGUMENT, "shapes[0]", "dimension 3");
    assert_fails(TRY_MESH(HOUSE((elstar_shape)7)), ELSTAR_ERROR_ARGUMENT, "no elstar_shape");
}

/* Any two nodes in each other's place would bend the cell. */
static void gmsh_nodes_are_in_order(void **state)
{
    elstar_mesh *mesh = read_mesh(fixture(*state), true);
    assert_conforming(mesh, mesh, 7);
}

/* Of total degree 2. */
static void bow(void *data, double *x)
{
    (void)data;
    const double a = x[0], b = x[1], c = x[2];
    x[0] = a + (a * b + c * c) / 4;
    x[1] = b + (a * a + b * c) / 8;
}

static void assert_bowed(elstar_mesh *curved, elstar_mesh *straight)
{
    const sampling bowed = sample(curved, 4), plain = sample(straight, 4);
    for (int64_t cell = 0; cell < plain.cell_count; cell++)
        for (int n = 0; n < plain.nodes_per_cell; n++) {
            double x[3] = {0};
            memcpy(x, sample_point(&plain, cell, n), (size_t)plain.axes * sizeof *x);
            bow(NULL, x);
            for (int axis = 0; axis < plain.axes && axis < 3; axis++)
                assert_near(sample_point(&bowed, cell, n)[axis], x[axis], 1e-10);
        }
}

static void refinement_keeps_the_curved_shape(void **state)
{
    const cell_type *kind = *state;
    elstar_mesh *curved = refine(BOX_OF(kind, .cells = {1, 1, 1}, .order = 3, .map = bow), 2);
    assert_false(mesh_info(curved).affine);
    assert_bowed(curved, refine(BOX_OF(kind, .cells = {1, 1, 1}), 2));
}

static void nodes_on_edges_alone_give_a_quadratic_map(void **state)
{
    char *rest = test_read_file(fixture(*state), NULL), *text = "";
    for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
        double numbers[4];
        char *end = line;
        int count = 0;
        while (count < 4 && *end && *end != '$')
            numbers[count++] = strtod(end, &end);
        if (count == 4 && !*end) { /* a node */
            bow(NULL, &numbers[1]);
            line =
                test_format("%g %.17g %.17g %.17g", numbers[0], numbers[1], numbers[2], numbers[3]);
        }
        text = test_format("%s%s\n", text, line);
    }
    const char *path = test_format("%s/bowed.msh", test_directory());
    test_write_file(path, text, strlen(text));
    assert_bowed(read_mesh(path, true), read_mesh(fixture(*state), true));
}

/* The worst cell's longest edge cubed, over its volume. */
static double worst_slenderness(elstar_mesh *mesh)
{
    const sampling nodes = sample(mesh, 1);
    double worst = 0;
    for (int64_t cell = 0; cell < nodes.cell_count; cell++) {
        double e[4][3], longest = 0, volume = 0;
        for (int c = 0; c < 4; c++) {
            for (int axis = 0; axis < 3; axis++)
                e[c][axis] =
                    sample_point(&nodes, cell, c)[axis] - sample_point(&nodes, cell, 0)[axis];
            for (int b = 0; b < c; b++)
                longest = fmax(
                    longest, hypot(hypot(e[c][0] - e[b][0], e[c][1] - e[b][1]), e[c][2] - e[b][2]));
        }
        for (int i = 0; i < 3; i++)
            volume += e[1][i] * (e[2][(i + 1) % 3] * e[3][(i + 2) % 3] -
                                 e[2][(i + 2) % 3] * e[3][(i + 1) % 3]);
        assert_true(volume > 0);
        worst = fmax(worst, pow(longest, 3) / volume);
    }
    return worst;
}

static void refined_tetrahedra_do_not_degenerate(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_mesh(fixture("simplex_tetrahedron_16_nodes.msh"), true);
    assert_close(worst_slenderness(refine(mesh, 4)), worst_slenderness(refine(mesh, 1)), 1e-8);
}

/* The slope along x is (x - 0.3)^2 - depth, which is positive at every node. */
static void dip(void *data, double *x)
{
    x[0] = pow(x[0] - 0.3, 3) / 3 - *(double *)data * x[0];
}

static void a_fold_between_the_nodes_is_found(void **state)
{
    const cell_type *kind = *state;
#define DIPPED                                                                                     \
    .dimension = kind->dimension, .shape = kind->shape, .cells = {1, 1, 1}, .order = 3, .map = dip
    for (int axes = kind->dimension; axes <= 3; axes++) {
        assert_fails(TRY_BOX(DIPPED, .axes = axes, .data = &(double){5e-4}), ELSTAR_ERROR_MESH,
                     "is folded");
        assert_int_equal(mesh_info(BOX(DIPPED, .axes = axes, .data = &(double){-5e-4})).cell_count,
                         kind->per_cube);
    }
}

/* Three triangles at the edge from node 0 to node 1, and a fourth that is a line. */
static void surfaces_may_branch_and_face_either_way(void **state)
{
    (void)state;
#define FINS                                                                                       \
    .dimension = 2, .axes = 3, .shape = ELSTAR_SIMPLEX, .node_count = 6,                           \
    .coordinates = (double[]){0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 0, 3, 3, 3},               \
    .cells = (int64_t[]){0, 1, 2, 0, 1, 3, 1, 0, 4, 0, 1, 5}
    assert_int_equal(mesh_info(MESH(FINS, .cell_count = 2)).boundary_side_count, 4);
    elstar_mesh *fins = refine(MESH(FINS, .cell_count = 3), 1);
    assert_int_equal(mesh_info(fins).boundary_side_count, 12);
    assert_int_equal(sample(fins, 2).node_count, 3 * 10 + 5);
    assert_conforming(fins, fins, 4);
    assert_fails(TRY_MESH(FINS, .cell_count = 4), ELSTAR_ERROR_MESH, "cell 3 is flat");
    assert_fails(TRY_BOX(.dimension = 3, .axes = 2), ELSTAR_ERROR_ARGUMENT, "axes");
}

int main(void)
{
    TEST_ON_CELL_TYPES(edges_have_lobatto_nodes_at_every_degree);
    TEST_ON_CELL_TYPES(a_box_has_the_nodes_and_sides_of_a_grid);
    TEST_ON_CELL_TYPES(a_mirrored_periodic_box_of_one_cube_is_a_torus);
    TEST_ON_CELL_TYPES(cells_conform_in_any_orientation);
    TEST_ON_CELL_TYPES(refinement_keeps_the_curved_shape);
    TEST_ON_CELL_TYPES(a_fold_between_the_nodes_is_found);
    TEST(three_shapes_conform_and_keep_their_groups);
    TEST(a_transfer_keeps_a_polynomial_on_three_shapes);
    TEST(arrays_may_mix_shapes);
    static const char *const files[][2] = {
        {"simplex_triangle_7.msh", "simplex_triangle_12_nodes.msh"},
        {"simplex_tetrahedron_6.msh", "simplex_tetrahedron_16_nodes.msh"},
        {"simplex_prism_5.msh", "simplex_prism_15_nodes.msh"}};
    for (int i = 0; i < COUNT(files); i++) {
        TEST_WITH(gmsh_nodes_are_in_order, files[i][0]);
        TEST_WITH(nodes_on_edges_alone_give_a_quadratic_map, files[i][1]);
    }
    TEST(refined_tetrahedra_do_not_degenerate);
    TEST(surfaces_may_branch_and_face_either_way);
    return test_run();
}
