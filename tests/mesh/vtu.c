/* Output for ParaView, decoded here and, where it is installed, read by VTK. */
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mesh/meshes.h"

#define FIELD(...) ELSTAR_OPTIONS(elstar_output_field, __VA_ARGS__)

/* The array of this name, which must have `count` items of 8 bytes. */
static const void *read_array(const char *path, const char *name, int64_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(test_read_file(path, NULL), test_format("Name=\"%s\"", name));
    assert_that(text, "%s has no array %s", path, name);
    text += strcspn(text, "\n") + 1;
    const size_t length = strspn(text, digits);
    assert_int_equal(length * 6 / 8, 8 + 8 * count);
    int64_t *words = NEW(int64_t, count + 2);
    for (size_t bit = 0; bit < 6 * length; bit++) {
        const size_t digit = strcspn(digits, (char[]){text[bit / 6], 0});
        ((uint8_t *)words)[bit / 8] |= (uint8_t)((digit >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    assert_int_equal(words[0], 8 * count);
    return words + 1;
}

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
        const double *points = read_array(path, "Points", 3 * count);
        const int64_t *nodes = read_array(path, "connectivity", count);
        for (int n = 0; n < count; n++)
            for (int axis = 0; axis < 3; axis++)
                assert_near(points[3 * nodes[n] + axis],
                            VTK_ORDER[dimension - 1][4 * n + axis] - '0', 0);
    }
}

/* check_vtu.py has the same two functions. */
static void bend(void *data, double *x)
{
    (void)data;
    const double a = x[0], b = x[1], c = x[2];
    x[0] = a + (a * a + b * b * c) / 8;
    x[1] = b + a * a * b / 4;
    x[2] = c + a * b * c * c / 4;
}

static double height(const double *x, int dimension)
{
    return x[0] * x[0] + (dimension > 1 ? x[0] * x[1] : 0) + (dimension > 2 ? x[2] : 0);
}

/* A bent cell of degree 4 with the fields "u" and, of degree 2 and blocked, the position. */
static const char *write_bent_cell(int dimension, const char *position_name)
{
    elstar_mesh *mesh = BOX(.dimension = dimension, .cells = {1, 1, 1}, .order = 2, .map = bend);
    const sampling fine = sample(mesh, 4), coarse = sample(mesh, 2);
    double *heights = NEW(double, fine.node_count);
    for (int64_t n = 0; n < fine.node_count; n++)
        heights[n] = height(&fine.coordinates[n * dimension], dimension);
    const int64_t length = coarse.node_count * dimension;
    double *positions = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        positions[i % dimension * coarse.node_count + i / dimension] = coarse.coordinates[i];

    elstar_space *vectors =
        SPACE(mesh, .degree = 2, .components = dimension, .ordering = ELSTAR_BLOCKED);
    const elstar_output_field *fields[] = {
        FIELD(.name = "u", .space = fine.space, .vector = make_vector(fine.space)),
        FIELD(.name = position_name, .space = vectors, .vector = make_vector(vectors))};
    assert_ok(elstar_vector_write(fields[0]->vector, fine.node_count, heights));
    assert_ok(elstar_vector_write(fields[1]->vector, length, positions));
    const char *path = new_path();
    assert_ok(elstar_mesh_write_vtu(mesh, path, 2, fields));
    return path;
}

static void fields_are_interpolated_and_their_names_escaped(void **state)
{
    (void)state;
    const char *path = write_bent_cell(2, "<\"x\" & y>");
    const double *points = read_array(path, "Points", 75), *heights = read_array(path, "u", 25);
    assert_all_close(75, read_array(path, "&#60;&#34;x&#34; &#38; y&#62;", 75), points, 1e-14);
    for (int n = 0; n < 25; n++)
        assert_near(heights[n], height(&points[3 * n], 2), 1e-14);
}

static void vtk_finds_the_mapping_inside_curved_cells(void **state)
{
    (void)state;
    enum { NO_VTK = 77 };
    const char *const command[] = {
        "/usr/bin/python3",        test_source_path("tests/mesh/check_vtu.py"),
        write_bent_cell(1, "<x>"), write_bent_cell(2, "<x>"),
        write_bent_cell(3, "<x>"), NULL};
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, command[0], NULL, NULL, (char *const *)command, environ) != 0)
        test_skip("this needs the package python3-vtk9");
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_VTK)
        test_skip("this needs the package python3-vtk9");
    assert_int_equal(status, 0);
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
    TEST(a_failure_leaves_the_old_file);
    return test_run();
}
