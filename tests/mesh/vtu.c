/* Output for ParaView, decoded here and, where they are installed, read by VTK and meshio. */
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mesh/meshes.h"
#include "mesh/vtk.h"

#define FIELD(...) ELSTAR_OPTIONS(elstar_output_field, __VA_ARGS__)

static const char *new_path(void)
{
    return test_format("%s/test.vtu", test_directory());
}

/* Each node of a cubic cell as its indices "ijk", from VTK 9's PointIndexFromIJK(). Files of
 * version 1.0 have the hexahedron's edges 03k and 33k in the other order. */
static const char *const VTK_ORDER[3] = {
    "000 300 100 200", "000 300 330 030 100 200 310 320 130 230 010 020 110 210 120 220",
    "000 300 330 030 003 303 333 033 100 200 310 320 130 230 010 020 103 203 313 323 133 233 013 "
    "023 001 002 301 302 031 032 331 332 011 021 012 022 311 321 312 322 101 201 102 202 131 231 "
    "132 232 110 210 120 220 113 213 123 223 111 211 121 221 112 212 122 222"};

static void nodes_are_equally_spaced_in_the_order_of_the_files_version(void **state)
{
    (void)state;
    for (int dimension = 1, count = 4; dimension <= 3; dimension++, count *= 4) {
        const char *path = new_path();
        assert_ok(elstar_mesh_write_vtu(BOX(.dimension = dimension, .cells = {1, 1, 1},
                                            .upper = {3, 3, 3}, .order = 3, .periodic = {true}),
                                        path, 0, NULL));
        assert_contains(test_read_file(path, NULL), "Grid\" version=\"1.0\"");
        const double *points = vtu_array(path, "Points", 3 * count);
        const int64_t *nodes = vtu_array(path, "connectivity", count);
        for (int n = 0; n < count; n++)
            for (int axis = 0; axis < 3; axis++)
                assert_near(points[3 * nodes[n] + axis],
                            VTK_ORDER[dimension - 1][4 * n + axis] - '0', 0);
    }
}

/* A mesh with the fields "u" and, of the mesh's order and blocked, the position. */
static const char *write_fields(const char *path, elstar_mesh *mesh, int degree,
                                const char *position_name)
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
    assert_ok(elstar_mesh_write_vtu(mesh, path, 2, fields));
    return path;
}

static const char *write_bent_cell(int dimension, const char *position_name)
{
    return write_fields(
        new_path(), BOX(.dimension = dimension, .cells = {1, 1, 1}, .order = 2, .map = vtk_bend), 4,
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
    assert_vtk_finds_bent_cell(write_fields(new_path(),
                                            BOX(.dimension = kind->dimension, .shape = kind->shape,
                                                .cells = {1, 1, 1}, .order = 4, .map = vtk_bend),
                                            8, "<x>"));
}

/* A triangle and a square, in space. */
static elstar_mesh *mixed_mesh(void)
{
    return MESH(.dimension = 2, .axes = 3, .node_count = 5, .cell_count = 2,
                .coordinates = (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 5},
                .shapes = (elstar_shape[]){ELSTAR_SIMPLEX, ELSTAR_TENSOR},
                .cells = (int64_t[]){2, 3, 4, 0, 1, 2, 3});
}

static void a_mixed_mesh_lists_each_cell_with_its_own_nodes(void **state)
{
    (void)state;
    const char *path = new_path();
    assert_ok(elstar_mesh_write_vtu(mixed_mesh(), path, 0, NULL));
    const double expected[7][3] = {{0, 1, 0}, {1, 1, 0}, {0, 2, 5}, {0, 0, 0},
                                   {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    const double *points = vtu_array(path, "Points", 15);
    const int64_t *nodes = vtu_array(path, "connectivity", 7), offsets[] = {3, 7};
    assert_memory_equal(vtu_array(path, "offsets", 2), offsets, sizeof offsets);
    for (int n = 0; n < 7; n++)
        assert_memory_equal(&points[3 * nodes[n]], expected[n], sizeof expected[n]);
}

/* Each of its arrays has several blocks, which begin in the middle of cells. */
static void a_large_mixed_mesh_has_each_cell_at_its_place(void **state)
{
    (void)state;
    static const int corners[2][4] = {{0, 1, 2}, {0, 1, 3, 2}};
    enum { EACH = 1 << 14 };
    elstar_mesh *mesh = refine(mixed_mesh(), 7);
    const sampling own = sample(mesh, 1);
    const char *path = new_path();
    assert_ok(elstar_mesh_write_vtu(mesh, path, 0, NULL));
    const double *points = vtu_array(path, "Points", 3 * own.node_count);
    const int64_t *nodes = vtu_array(path, "connectivity", 7 * EACH);
    const int64_t *ends = vtu_array(path, "offsets", 2 * EACH);
    for (int64_t cell = 0, first = 0; cell < 2 * EACH; first = ends[cell++]) {
        assert_in_range(ends[cell] - first, 3, 4);
        for (int64_t n = first; n < ends[cell]; n++)
            assert_memory_equal(
                &points[3 * nodes[n]],
                sample_point(&own, cell, corners[ends[cell] - first - 3][n - first]),
                3 * sizeof *points);
    }
}

enum { LARGE_POINTS = 33 * 33 * 33 };

static const char *write_large_cube(const char *path)
{
    return write_fields(path, refine(BOX(.dimension = 3, .cells = {2, 2, 2}), 2), 4, "x");
}

static void a_large_file_has_every_value_in_less_room(void **state)
{
    (void)state;
    const char *path = write_large_cube(new_path());
    const double *points = vtu_array(path, "Points", 3 * LARGE_POINTS);
    const double *heights = vtu_array(path, "u", LARGE_POINTS);
    assert_all_close(3 * LARGE_POINTS, vtu_array(path, "x", 3 * LARGE_POINTS), points, 1e-14);
    bool *seen = NEW(bool, LARGE_POINTS);
    for (int n = 0; n < LARGE_POINTS; n++) {
        const double *x = &points[3 * n];
        const int place = (int)(32 * (x[0] + 33 * (x[1] + 33 * x[2])) + 0.5);
        assert_in_range(place, 0, LARGE_POINTS - 1);
        assert_false(seen[place]);
        seen[place] = true;
        assert_near(heights[n], vtk_height(x, 3), 1e-14);
    }
    size_t bytes = 0;
    test_read_file(path, &bytes);
    assert_int_equal(bytes < 7 * 8 * LARGE_POINTS / 2, vtu_is_compressed);
}

static void allow_cores(void *cores)
{
    sched_setaffinity(0, sizeof(cpu_set_t), cores);
}

static void one_thread_writes_the_same_bytes(void **state)
{
    (void)state;
    cpu_set_t *all = NEW(cpu_set_t, 1), one;
    assert_int_equal(sched_getaffinity(0, sizeof *all, all), 0);
    if (CPU_COUNT(all) < 2)
        test_skip("this needs two cores");
    size_t bytes = 0, bytes_alone = 0;
    const char *together = test_read_file(write_large_cube(new_path()), &bytes);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    test_defer(allow_cores, all);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const char *alone = test_read_file(write_large_cube(new_path()), &bytes_alone);
    assert_int_equal(bytes_alone, bytes);
    assert_memory_equal(alone, together, bytes);
}

/* The file is small enough to wait in the pipe. */
static void a_pipe_gets_the_same_bytes(void **state)
{
    (void)state;
    const char *path = new_path(), *pipe = new_path();
    assert_int_equal(mkfifo(pipe, 0600), 0);
    const int reader = open(pipe, O_RDONLY | O_NONBLOCK);
    assert_ok(elstar_mesh_write_vtu(mixed_mesh(), pipe, 0, NULL));
    assert_ok(elstar_mesh_write_vtu(mixed_mesh(), path, 0, NULL));
    size_t bytes = 0;
    const char *expected = test_read_file(path, &bytes);
    char *found = NEW(char, bytes + 1);
    assert_int_equal(read(reader, found, bytes + 1), bytes);
    assert_memory_equal(found, expected, bytes);
    close(reader);
}

static void meshio_reads_what_vtk_reads(void **state)
{
    (void)state;
    static const elstar_shape shapes[] = {ELSTAR_TENSOR, ELSTAR_SIMPLEX, ELSTAR_PRISM};
    const char *folder = test_directory();
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int s = 0; s < dimension; s++)
            for (int degree = 1; degree <= 4; degree++)
                write_fields(test_format("%s/%d-%d-%d.vtu", folder, dimension, s, degree),
                             BOX(.dimension = dimension, .shape = shapes[s], .cells = {3, 2, 1},
                                 .map = vtk_bend),
                             degree, "<\"\xcf\x83\" & \xf0\x9d\x91\xa5>");
    write_large_cube(test_format("%s/large.vtu", folder));
    write_fields(test_format("%s/<list>.pvtu", folder), BOX(.dimension = 2, .cells = {2, 2}), 2,
                 "x");
    assert_ok(elstar_mesh_write_vtu(refine(mixed_mesh(), 2), test_format("%s/mixed.vtu", folder), 0,
                                    NULL));
    assert_meshio_agrees_with_vtk(folder);
}

static void a_name_that_xml_cannot_hold_is_refused(void **state)
{
    (void)state;
    static const char *const names[] = {"a\tb",         "caf\xe9",         "\x80",
                                        "\xc0\xaf",     "\xe2\x82",        "\xed\xa0\x80",
                                        "\xef\xbf\xbf", "\xf8\x90\x80\x80"};
    elstar_mesh *mesh = BOX(.dimension = 1, .cells = {2});
    elstar_space *space = SPACE(mesh, .degree = 1);
    for (int i = 0; i < COUNT(names); i++) {
        const elstar_output_field *field =
            FIELD(.name = names[i], .space = space, .vector = make_vector(space));
        assert_fails(elstar_mesh_write_vtu(mesh, new_path(), 1, &field), ELSTAR_ERROR_ARGUMENT,
                     "UTF-8");
        const char *list = test_format("%s/%s.pvtu", test_directory(), names[i]);
        assert_fails(elstar_mesh_write_vtu(mesh, list, 0, NULL), ELSTAR_ERROR_ARGUMENT, "UTF-8");
    }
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
    TEST(nodes_are_equally_spaced_in_the_order_of_the_files_version);
    TEST(fields_are_interpolated_and_their_names_escaped);
    TEST(vtk_finds_the_mapping_inside_curved_cells);
    TEST_ON_CELL_TYPES(vtk_finds_the_mapping_inside_other_shapes);
    TEST(a_mixed_mesh_lists_each_cell_with_its_own_nodes);
    TEST(a_large_mixed_mesh_has_each_cell_at_its_place);
    TEST(a_large_file_has_every_value_in_less_room);
    TEST(one_thread_writes_the_same_bytes);
    TEST(a_pipe_gets_the_same_bytes);
    TEST(meshio_reads_what_vtk_reads);
    TEST(a_name_that_xml_cannot_hold_is_refused);
    TEST(a_failure_leaves_the_old_file);
    return test_run();
}
