/* Output for ParaView, decoded here and, where it is installed, read by VTK. */
#include "mesh/meshes.h"
#include "mesh/vtk.h"

#define FIELD(...) ELSTAR_OPTIONS(elstar_output_field, __VA_ARGS__)

static const char *new_path(void)
{
    return test_format("%s/test.vtu", test_directory());
}

/* Each node of a cubic cell as its indices "ijk", from VTK 9's PointIndexFromIJK(). */
static const char *const VTK_ORDER[3] = {
    "000 300 100 200", "000 300 330 030 100 200 310 320 130 230 010 020 110 210 120 220",
    "000 300 330 030 003 303 333 033 100 200 310 320 130 230 010 020 103 203 313 323 133 233 013 "
    "023 001 002 301 302 331 332 031 032 011 021 012 022 311 321 312 322 101 201 102 202 131 231 "
    "132 232 110 210 120 220 113 213 123 223 111 211 121 221 112 212 122 222"};

static void nodes_are_equally_spaced_in_the_order_of_vtk_9(void **state)
{
    (void)state;
    for (int dimension = 1, count = 4; dimension <= 3; dimension++, count *= 4) {
        const char *path = new_path();
        assert_ok(elstar_mesh_write_vtu(BOX(.dimension = dimension, .cells = {1, 1, 1},
                                            .upper = {3, 3, 3}, .order = 3, .periodic = {true}),
                                        path, 0, NULL));
        assert_contains(test_read_file(path, NULL), "version=\"2.2\"");
        const double *points = vtu_array(path, "Points", 3 * count);
        const int64_t *nodes = vtu_array(path, "connectivity", count);
        for (int n = 0; n < count; n++)
            for (int axis = 0; axis < 3; axis++)
                assert_near(points[3 * nodes[n] + axis],
                            VTK_ORDER[dimension - 1][4 * n + axis] - '0', 0);
    }
}

/* A mesh with the fields "u" and, of the mesh's order and blocked, the position. */
static const char *write_fields(elstar_mesh *mesh, int degree, const char *position_name)
{
    const int dimension = mesh_info(mesh).dimension, order = mesh_info(mesh).order;
    const sampling fine = sample(mesh, degree), coarse = sample(mesh, order);
    double *heights = NEW(double, fine.node_count);
    for (int64_t n = 0; n < fine.node_count; n++)
        heights[n] = vtk_height(&fine.coordinates[n * dimension], dimension);
    const int64_t length = coarse.node_count * dimension;
    double *positions = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        positions[i % dimension * coarse.node_count + i / dimension] = coarse.coordinates[i];

    elstar_space *vectors =
        SPACE(mesh, .degree = order, .components = dimension, .ordering = ELSTAR_BLOCKED);
    const elstar_output_field *fields[] = {
        FIELD(.name = "u", .space = fine.space, .vector = make_vector(fine.space)),
        FIELD(.name = position_name, .space = vectors, .vector = make_vector(vectors))};
    assert_ok(elstar_vector_write(fields[0]->vector, fine.node_count, heights));
    assert_ok(elstar_vector_write(fields[1]->vector, length, positions));
    const char *path = new_path();
    assert_ok(elstar_mesh_write_vtu(mesh, path, 2, fields));
    return path;
}

static const char *write_bent_cell(int dimension, const char *position_name)
{
    return write_fields(
        BOX(.dimension = dimension, .cells = {1, 1, 1}, .order = 2, .map = vtk_bend), 4,
        position_name);
}

static void fields_are_interpolated_and_their_names_escaped(void **state)
{
    (void)state;
    const char *path = write_bent_cell(2, "<\"x\" & y>");
    const double *points = vtu_array(path, "Points", 75), *heights = vtu_array(path, "u", 25);
    assert_all_close(75, vtu_array(path, "&#60;&#34;x&#34; &#38; y&#62;", 75), points, 1e-14);
    for (int n = 0; n < 25; n++)
        assert_near(heights[n], vtk_height(&points[3 * n], 2), 1e-14);
}

static void vtk_finds_the_mapping_inside_curved_cells(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++)
        assert_vtk_finds_bent_cell(write_bent_cell(dimension, "<x>"));
}

/* The map has total degree 4, and so the height 8. */
static void vtk_finds_the_mapping_inside_other_shapes(void **state)
{
    const cell_type *kind = *state;
    assert_vtk_finds_bent_cell(write_fields(BOX(.dimension = kind->dimension, .shape = kind->shape,
                                                .cells = {1, 1, 1}, .order = 4, .map = vtk_bend),
                                            8, "<x>"));
}

static void a_mixed_mesh_lists_each_cell_with_its_own_nodes(void **state)
{
    (void)state;
    const char *path = new_path();
    assert_ok(elstar_mesh_write_vtu(
        MESH(.dimension = 2, .axes = 3, .node_count = 5, .cell_count = 2,
             .coordinates = (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 5},
             .shapes = (elstar_shape[]){ELSTAR_SIMPLEX, ELSTAR_TENSOR},
             .cells = (int64_t[]){2, 3, 4, 0, 1, 2, 3}),
        path, 0, NULL));
    const double expected[7][3] = {{0, 1, 0}, {1, 1, 0}, {0, 2, 5}, {0, 0, 0},
                                   {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    const double *points = vtu_array(path, "Points", 15);
    const int64_t *nodes = vtu_array(path, "connectivity", 7), offsets[] = {3, 7};
    assert_memory_equal(vtu_array(path, "offsets", 2), offsets, sizeof offsets);
    for (int n = 0; n < 7; n++)
        assert_memory_equal(&points[3 * nodes[n]], expected[n], sizeof expected[n]);
}

static void a_failure_leaves_the_old_file(void **state)
{
    (void)state;
    elstar_mesh *mesh = BOX(.dimension = 1, .cells = {2});
    elstar_space *space = SPACE(mesh, .degree = 1);
    const elstar_output_field *too_long[] = {
        FIELD(.name = "u", .space = space, .vector = make_vector(SPACE(mesh, .degree = 2)))};
    const char *path = new_path();
    test_write_file(path, "old", 3);
    assert_fails(elstar_mesh_write_vtu(mesh, path, 1, too_long), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mesh_write_vtu(BOX(.dimension = 1, .cells = {2}), path, 1, too_long),
                 ELSTAR_ERROR_ARGUMENT, "another mesh");
    assert_string_equal(test_read_file(path, NULL), "old");
}

int main(void)
{
    TEST(nodes_are_equally_spaced_in_the_order_of_vtk_9);
    TEST(fields_are_interpolated_and_their_names_escaped);
    TEST(vtk_finds_the_mapping_inside_curved_cells);
    TEST_ON_CELL_TYPES(vtk_finds_the_mapping_inside_other_shapes);
    TEST(a_mixed_mesh_lists_each_cell_with_its_own_nodes);
    TEST(a_failure_leaves_the_old_file);
    return test_run();
}
