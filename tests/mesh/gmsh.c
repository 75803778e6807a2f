/* The Gmsh reader, on files that Gmsh made from files/ and on damaged ones. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/meshes.h"

#define HEADER "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
/* Up to line 10. */
#define SQUARE HEADER "$Nodes\n4\n1 0 0 0\n2 1.5 0 0\n3 1.5 1 0\n4 0 1 0\n$EndNodes\n"
#define ONE_ELEMENT(line) "$Elements\n1\n" line "\n$EndElements\n"

static const char *write_mesh(const void *contents, size_t bytes)
{
    const char *path = test_format("%s/test.msh", test_directory());
    test_write_file(path, contents, bytes);
    return path;
}

static elstar_mesh *read_text(const char *text)
{
    return read_mesh(write_mesh(text, strlen(text)), true);
}

static elstar_status try_path(const char *path)
{
    elstar_mesh *mesh = NULL;
    const elstar_status status = elstar_mesh_read_gmsh(path, NULL, &mesh);
    elstar_mesh_destroy(mesh);
    return status;
}

#define assert_refused(text, ...)                                                                  \
    assert_fails(try_path(write_mesh(text, strlen(text))), ELSTAR_ERROR_MESH, __VA_ARGS__)

static void blocks_have_their_groups_and_period(void **state)
{
    elstar_mesh *plain = read_mesh(fixture(*state), false);
    const sampling nodes = sample(plain, 2);
    assert_int_equal(nodes.cell_count, 8);
    assert_int_equal(nodes.node_count, 9 * 3 * 5);
    assert_group_on_plane(&nodes, "cold inlet", 3 * 5, 0, 0);
    assert_group_on_plane(&nodes, "1", 3 * 5, 0, 0);
    assert_group_on_plane(&nodes, "cut", 3 * 5, 0, 1);
    assert_group_on_plane(&nodes, "7", 3 * 5, 0, 3);
    assert_int_equal(element_count(REGION(nodes.space, .boundary = true, .group = "cut")), 2);
    assert_int_equal(element_count(REGION(nodes.space, .group = "1")), 4);
    assert_int_equal(element_count(REGION(nodes.space, .group = "all")), 8);
    assert_fails(elstar_space_constrain(nodes.space, "left", 0), ELSTAR_ERROR_ARGUMENT,
                 "sides: \"cold inlet\" (1), \"cut\" (2), 7, \"periodic\" (8); of cells: \"left\"");

    elstar_mesh *periodic = read_mesh(fixture(*state), true);
    assert_int_equal(mesh_info(periodic).boundary_side_count, 2 * 2 + 2 * 4);
    assert_int_equal(sample(periodic, 2).node_count, 9 * 2 * 5);
}

static void a_quarter_turn_keeps_radius_and_height(void **state)
{
    (void)state;
    const sampling turned = sample(read_mesh(fixture("quarter.msh"), true), 3);
    const sampling plain = sample(read_mesh(fixture("quarter.msh"), false), 3);
    assert_int_equal(turned.node_count, 7 * 7 * 7 - 6 * 7);
    for (int64_t cell = 0; cell < 8; cell++)
        for (int n = 0; n < 64; n++) {
            const double *x = sample_point(&plain, cell, n), *y = sample_point(&turned, cell, n);
            assert_near(hypot(y[0], y[1]), hypot(x[0], x[1]), 1e-10);
            assert_near(y[2], x[2], 1e-10);
        }
}

/* Any two nodes in each other's place would bend the cell. */
static void nodes_are_in_order(void **state)
{
    const sampling nodes = sample(read_mesh(fixture(*state), true), 7);
    const int dimension = nodes.dimension;
    for (int n = 0; n < nodes.nodes_per_cell; n++) {
        double xi[3];
        unit_point(dimension, 7, n, xi);
        const double expected[3] = {xi[0] + xi[0] * xi[1] / 2, xi[1] + xi[0] * xi[1] / 4,
                                    xi[2] + xi[0] * xi[2] / 2};
        for (int axis = 0; axis < dimension && axis < 3; axis++)
            assert_near(sample_point(&nodes, 0, n)[axis], expected[axis], 1e-9);
    }
}

static void eight_nodes_blend_a_curved_edge_linearly(void **state)
{
    (void)state;
    const sampling nodes =
        sample(read_text(HEADER "$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0.5 0 0\n"
                                "6 1 0.5 0\n7 0.5 1.25 0\n8 0 0.5 0\n$EndNodes\n" ONE_ELEMENT(
                                    "1 16 0 1 2 3 4 5 6 7 8")),
               4);
    for (int n = 0; n < 25; n++) {
        double xi[3];
        unit_point(2, 4, n, xi);
        assert_near(sample_point(&nodes, 0, n)[1], xi[1] * (1 + xi[0] * (1 - xi[0])), 1e-15);
    }
}

static void ordinary_oddities_are_read(void **state)
{
    (void)state;
    const sampling nodes = sample(
        read_text(
            "$Notes\r\n$Nodes are below\r\n$EndNotes\r\n$MeshFormat \r\n2.2 0 8\r\n"
            "$EndMeshFormat\r\n\r\n$PhysicalNames\r\n1\r\n1 5 \"a b\" \r\n$EndPhysicalNames\r\n"
            "$Nodes\r\n5\r\n90000000000 0 0 2\r\n7 1.5e0 0 2\r\n8 9 9 9\r\n3 1.5 1 2\r\n"
            "40 0 1 2\r\n$EndNodes\r\n$Elements\r\n2\r\n9 3 0 90000000000 40 3 7\r\n"
            "4 1 2 5 1 3 7\r\n$EndElements"),
        1);
    assert_int_equal(nodes.node_count, 4);
    assert_group_on_plane(&nodes, "a b", 2, 0, 1.5);
}

static void lines_on_the_x_axis_are_a_mesh(void **state)
{
    (void)state;
    const sampling nodes =
        sample(read_text(HEADER "$Nodes\n4\n1 0 0 0\n2 3 0 0\n3 1 0 0\n4 2 0 0\n$EndNodes\n"
                                "$Elements\n2\n1 15 1 4 2\n2 26 0 1 2 3 4\n$EndElements\n"),
               2);
    assert_near(sample_point(&nodes, 0, 1)[0], 1.5, 1e-15);
    assert_group_on_plane(&nodes, "4", 1, 0, 3);
}

static void big_endian_files_are_read(void **state)
{
    (void)state;
#define INT(low_byte) "\0\0\0" low_byte
#define ZERO "\0\0\0\0\0\0\0\0"
#define TWO "\x40\0\0\0\0\0\0\0"
    /* clang-format off */
    static const char file[] =
        "$MeshFormat\n2.2 1 8\n" INT("\1") "\n$EndMeshFormat\n"
        "$Nodes\n2\n" INT("\1") ZERO ZERO ZERO INT("\2") TWO ZERO ZERO "\n$EndNodes\n"
        "$Elements\n1\n" INT("\1") INT("\1") INT("\0") INT("\7") INT("\1") INT("\2")
        "\n$EndElements\n";
    /* clang-format on */
    const sampling nodes = sample(read_mesh(write_mesh(file, sizeof file - 1), true), 1);
    assert_near(sample_point(&nodes, 0, 1)[0], 2, 0);
}

static void format_1_has_numbered_groups_and_a_period(void **state)
{
    (void)state;
    const sampling nodes = sample(read_mesh(fixture("blocks_1.msh"), true), 2);
    assert_int_equal(nodes.node_count, 9 * 2 * 5);
    assert_group_on_plane(&nodes, "7", 2 * 5, 0, 3);
    assert_int_equal(element_count(REGION(nodes.space, .group = "3")), 8);
    assert_refused("$NOD\n1\n1 0 0 0\n$ENDNOD\n$ELM\n1\n1 2 1 1 4 1 1 1 1\n$ENDELM\n",
                   "test.msh:7: ", "has 4 nodes");
}

/* Between < and >, a letter makes the numbers after it binary: int, long or double. */
static const char *write_binary(const char *text)
{
    const char *path = write_mesh("", 0);
    FILE *stream = fopen(path, "w");
    assert_that(stream, "cannot write %s", path);
    for (char type = 0, *end = NULL; *text; text++)
        if (*text == '<' || (type && strchr("ild> ", *text))) {
            type = (char)(*text == '>' ? 0 : *text == ' ' ? type : *text);
        } else if (!type) {
            fputc(*text, stream);
        } else {
            const double real = strtod(text, &end);
            const int32_t narrow = (int32_t)real;
            const int64_t wide = (int64_t)real;
            fwrite(type == 'i'   ? (const void *)&narrow
                   : type == 'l' ? (const void *)&wide
                                 : &real,
                   type == 'i' ? 4 : 8, 1, stream);
            text = end - 1;
        }
    assert_int_equal(fclose(stream), 0);
    return path;
}

/* Only Gmsh 4.0 and 4.1 wrote it. This is a square, periodic in x, whose top is group 5. */
static void binary_format_4_0_is_read(void **state)
{
    (void)state;
    const char *path = write_binary(
        "$MeshFormat\n4 1 8\n<i 1>\n$EndMeshFormat\n"
        "$Entities\n<l 1 1 1 0  i 1 d 0 0 0 0 0 0 l 0  i 3 d 0 1 0 2 1 0 l 1 i 5 l 0"
        "  i 1 d 0 0 0 2 1 0 l 0 l 1 i 3>\n$EndEntities\n"
        "$Nodes\n<l 2 4  i 1 0 0 l 1 i 11 d 0 0 0"
        "  i 1 2 1 l 3 i 12 d 2 0 0 9 9 i 13 d 2 1 0 9 9 i 14 d 0 1 0 9 9>\n$EndNodes\n"
        "$Elements\n<l 2 2  i 3 1 1 l 1 i 1 13 14  i 1 2 3 l 1 i 2 11 12 13 14>\n$EndElements\n"
        "$Periodic\n<i 2  i 0 2 1 l 1 i 12 11"
        "  i 1 2 4 l -1 d 1 0 0 2 0 1 0 0 0 0 1 0 0 0 0 1 l 2 i 12 11 13 14>\n$EndPeriodic\n");
    const sampling nodes = sample(read_mesh(path, true), 2);
    assert_int_equal(nodes.node_count, 2 * 3);
    assert_group_on_plane(&nodes, "5", 2, 1, 1);
    assert_near(sample_point(&nodes, 0, 4)[0], 1, 1e-15);
}

static void a_single_cell_is_periodic_in_three_directions(void **state)
{
    elstar_mesh *torus = read_mesh(fixture(*state), true);
    assert_int_equal(mesh_info(torus).boundary_side_count, 0);
    assert_false(mesh_info(torus).turns);
    assert_int_equal(sample(torus, 3).node_count, 3 * 3 * 3);
}

/* Curve 2 is declared the image of curve 4, but has a node more. */
static void a_periodic_side_that_stays_apart_is_refused(void **state)
{
    (void)state;
#define HOUSE                                                                                      \
    HEADER "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 1 0.5 0\n$EndNodes\n$Elements\n"
#define ROOMS "1 2 2 1 1 1 2 5\n2 2 2 1 1 1 5 4\n3 2 2 1 1 5 3 4\n"
#define PERIOD(map)                                                                                \
    "$EndElements\n$Periodic\n1\n1 2 4\nAffine 1 0 0 " map " 0 0 1 0 0 0 0 1\n0\n$EndPeriodic\n"
    assert_refused(HOUSE "4\n" ROOMS "4 1 2 1 4 1 4\n" PERIOD("1 0 1 0 0"), "cell 2 ", "(0, 0.5)",
                   "cannot be joined", "--no-periodic");
    assert_refused(HOUSE "4\n" ROOMS "4 1 2 1 2 2 5\n" PERIOD("1 0 1 0 0"), "cell 1 ", "(1, 0.25)");
    assert_refused(SQUARE "$Elements\n1\n1 3 0 1 2 3 4\n" PERIOD("1.5 0 1 0 0"), "physical groups");
}

static void other_files_are_named_with_advice(void **state)
{
    (void)state;
    assert_refused("\x1f\x8b\x08", "compressed by gzip", "gunzip");
    assert_refused("// A square\nPoint(1) = {0, 0, 0};\n", ".geo script", "gmsh -3");
    assert_refused("*Heading\n*NODE\n1, 0, 0, 0\n", "Abaqus", "its groups",
                   "elstar-convert FILE.inp");
    assert_refused("# vtk DataFile Version 2.0\n", "VTK", "gmsh FILE.vtk -save");
    assert_refused("$# deck\n*KEYWORD\n*NODE\n", "LS-DYNA");
    assert_refused("(0 \"grid\")\n(2 3)\n", "Fluent");
    const char *path = test_format("%s/part.IGS", test_directory());
    test_write_file(path, "S      1\n", 9);
    assert_fails(try_path(path), ELSTAR_ERROR_MESH, "IGES geometry");
}

static void restore_locale(void *unused)
{
    (void)unused;
    setlocale(LC_NUMERIC, "C");
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    test_runtime(NULL);
    test_defer(restore_locale, NULL);
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        test_skip("the locale de_DE.UTF-8 is not installed");
    const sampling nodes = sample(read_text(SQUARE ONE_ELEMENT("1 3 0 1 2 3 4")), 1);
    assert_near(sample_point(&nodes, 0, 1)[0], 1.5, 0);
}

static void errors_give_the_line_and_the_cause(void **state)
{
    (void)state;
    assert_refused("", "test.msh:1: ", "no Gmsh mesh");
    assert_refused("solid cube\nfacet normal 0 0 1\n", "test.msh:1: ", "no Gmsh mesh");
    assert_refused("$MeshFormat\n3 0 8\n$EndMeshFormat\n", "test.msh:2: ", "format 3 ", "-save");
    assert_refused(HEADER "$Periodic\n0\n$EndPeriodic\n", "test.msh:4: ", "before meshing");
    assert_refused(HEADER "$Nodes\n999999999999\n1 0 0 0\n", "test.msh:5: ", "cannot fit");
    assert_refused(HEADER "$Nodes\n1\n1 0,5 0 0\n$EndNodes\n", "test.msh:6: ", "\"0,5\"");
    assert_refused(HEADER "$Nodes\n2\n1 0 0 0\n1 1 0 0\n$EndNodes\n", "test.msh:7: ", "twice");
    assert_refused(SQUARE, "test.msh:10: ", "without any elements");
    assert_refused(SQUARE ONE_ELEMENT("8 3 0 1 2 3 5"), "test.msh:13: ", "element 8 has node 5");
    assert_refused(SQUARE ONE_ELEMENT("8 3 0 1 2 4 3"), "test.msh:13: cell 8 is folded");
    assert_refused(SQUARE ONE_ELEMENT("8 200 0 1"), "test.msh:13: ", "type 200");
    assert_fails(try_path("no/such.msh"), ELSTAR_ERROR_FILE, "no/such.msh");
}

static void lone_boundaries_are_refused_by_name(void **state)
{
    (void)state;
    assert_refused(SQUARE ONE_ELEMENT("8 1 0 1 3"), "only lines were saved", "Physical Surface");
}

static void surfaces_and_curves_keep_the_axes_that_they_need(void **state)
{
    (void)state;
    const sampling slope = sample(
        read_text(HEADER "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 2\n4 0 1 2\n$EndNodes\n" ONE_ELEMENT(
            "1 3 0 1 2 3 4")),
        2);
    assert_int_equal(slope.axes, 3);
    assert_near(sample_point(&slope, 0, 4)[2], 1, 0);
    const sampling line =
        sample(read_text("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 1 0 0\n1 0 0 0 3 4 0 "
                         "0 0\n$EndEntities\n"
                         "$Nodes\n1 2 1 2\n1 1 0 2\n1\n2\n0 0 0\n3 4 0\n$EndNodes\n$Elements\n1 1 "
                         "1 1\n1 1 1 1\n1 1 2\n$EndElements\n"),
               2);
    assert_int_equal(line.axes, 2);
    assert_near(sample_point(&line, 0, 1)[1], 2, 0);
}

static void a_truncated_file_gives_its_place(void **state)
{
    size_t bytes = 0;
    const char *whole = test_read_file(fixture(*state), &bytes), *path = write_mesh("", 0);
    const char *periodic = memmem(whole, bytes, "\n$Periodic", 10);
    const char *first_binary = memchr(whole, 0, bytes);
    for (size_t length = 0; length + 1 < bytes; length += test_all_requested() ? 1 : 7) {
        if (whole + length == periodic || whole + length == periodic + 1)
            continue; /* a whole mesh */
        test_write_file(path, whole, length);
        assert_fails(try_path(path), ELSTAR_ERROR_MESH,
                     first_binary && whole + length > first_binary ? "test.msh: offset "
                                                                   : "test.msh:");
    }
}

static void a_damaged_file_is_read_or_refused(void **state)
{
    size_t bytes = 0;
    char *contents = test_read_file(fixture(*state), &bytes);
    const char *path = write_mesh("", 0);
    for (int round = 0; round < (test_all_requested() ? 20000 : 300); round++) {
        char *byte = &contents[test_random_below((int64_t)bytes)];
        const char original = *byte;
        *byte = (char)(round % 2 ? '0' + test_random_below(10) : test_random_below(256));
        test_write_file(path, contents, bytes);
        *byte = original;
        const elstar_status status = try_path(path);
        if (status != ELSTAR_OK)
            assert_fails(status, ELSTAR_ERROR_MESH, "test.msh:");
    }
}

int main(void)
{
    static const char *const blocks[] = {
        "blocks_22.msh", "blocks_22_binary.msh", "blocks_22_parametric.msh",
        "blocks_41.msh", "blocks_41_binary.msh", "blocks_41_partitioned.msh",
        "blocks_40.msh"};
    static const char *const cells[] = {"cell_quad_6.msh",       "cell_quad_8_nodes.msh",
                                        "cell_hex_4.msh",        "cell_hex_5.msh",
                                        "cell_hex_20_nodes.msh", "cell_hex_32_nodes.msh"};
    for (int i = 0; i < COUNT(blocks); i++) {
        TEST_WITH(blocks_have_their_groups_and_period, blocks[i]);
        TEST_WITH(a_truncated_file_gives_its_place, blocks[i]);
        TEST_WITH(a_damaged_file_is_read_or_refused, blocks[i]);
    }
    for (int i = 0; i < COUNT(cells); i++)
        TEST_WITH(nodes_are_in_order, cells[i]);
    TEST(a_quarter_turn_keeps_radius_and_height);
    TEST(eight_nodes_blend_a_curved_edge_linearly);
    TEST(ordinary_oddities_are_read);
    TEST(lines_on_the_x_axis_are_a_mesh);
    TEST(big_endian_files_are_read);
    TEST(format_1_has_numbered_groups_and_a_period);
    TEST_WITH(a_damaged_file_is_read_or_refused, "blocks_1.msh");
    TEST(binary_format_4_0_is_read);
    TEST_WITH(a_single_cell_is_periodic_in_three_directions, "torus_22.msh");
    TEST_WITH(a_single_cell_is_periodic_in_three_directions, "torus_41.msh");
    TEST(a_periodic_side_that_stays_apart_is_refused);
    TEST(other_files_are_named_with_advice);
    TEST(a_decimal_comma_changes_nothing);
    TEST(errors_give_the_line_and_the_cause);
    TEST(lone_boundaries_are_refused_by_name);
    TEST(surfaces_and_curves_keep_the_axes_that_they_need);
    TEST_WITH(a_damaged_file_is_read_or_refused, "mixed.msh");
    return test_run();
}
