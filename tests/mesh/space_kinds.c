/* Spaces whose vectors turn or whose functions jump, and what their constraints leave free. */
#include <math.h>

#include "mesh/meshes.h"

static elstar_mesh *read_case(const char *name)
{
    return read_mesh(test_source_path(test_format("tests/cases/%s.msh", name)), true);
}

typedef struct radial_field {
    const double *entries; /* [node][2] */
    int turned_count;
} radial_field;

static void assert_radial(void *data, const elstar_node_view *view)
{
    radial_field *field = data;
    const double *own = &field->entries[2 * view->node];
    for (int axis = 0; axis < 2; axis++)
        assert_near(view->frame[axis][0] * own[0] + view->frame[axis][1] * own[1],
                    view->place[axis], 1e-8);
    field->turned_count += fabs(view->frame[0][0] - 0.5) < 1e-8;
}

/* The field x has the symmetry of a sector of 60°, whose periodic side has 4 cells. */
static void a_vector_turns_with_the_periodicity(void **state)
{
    (void)state;
    elstar_space *space = SPACE(read_case("sector"), .degree = 4, .kind = ELSTAR_VECTOR);
    assert_int_equal(space_info(space).length, 2 * 17 * 16);
    double entries[2 * 17 * 16];
    assert_ok(elstar_space_coordinates(space, entries));
    radial_field field = {entries, 0};
    assert_ok(
        elstar_space_visit_nodes(space, false, 1, (const char *[]){NULL}, assert_radial, &field));
    assert_int_equal(field.turned_count, 4 * 5);
}

static void under_a_rotation_a_space_says_what_its_components_are(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_case("sector");
    assert_fails(
        elstar_space_create(test_runtime(NULL), mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .components = 2),
                            &(elstar_space *){NULL}),
        ELSTAR_ERROR_ARGUMENT, "ELSTAR_VECTOR");
    assert_int_equal(
        space_info(SPACE(mesh, .degree = 1, .components = 2, .kind = ELSTAR_SCALARS)).length, 40);
    assert_int_equal(space_info(SPACE(mesh, .degree = 1, .components = 3)).length, 60);
}

/* The interface has 10 sides. */
static void a_space_jumps_between_groups_or_cells(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_case("two_materials");
    const char *const glass[] = {"glass"};
    assert_int_equal(
        space_info(SPACE(mesh, .degree = 3, .separate = glass, .separate_count = 1)).node_count,
        space_info(SPACE(mesh, .degree = 3)).node_count + 31);
    assert_int_equal(space_info(SPACE(mesh, .degree = 3, .discontinuous = true)).node_count,
                     10 * mesh_info(mesh).cell_count);
}

/* Unit squares or cubes at whole places below 5. Group i + 1 is the first side of cell i. */
static elstar_space *make_blocks(int dimension, int count, const int (*places)[3])
{
    enum { MOST = 4, WIDTH = 6, NODES = WIDTH * WIDTH * WIDTH };
    double coordinates[NODES * 3];
    for (int node = 0; node < NODES; node++)
        for (int axis = 0, rest = node; axis < dimension; axis++, rest /= WIDTH)
            coordinates[node * dimension + axis] = rest % WIDTH;
    int64_t cells[MOST * 8], members[MOST], *next = cells;
    const int side = 0;
    elstar_mesh_group groups[MOST];
    const elstar_mesh_group *listed[MOST];
    for (int i = 0; i < count; i++) {
        for (int corner = 0; corner < 1 << dimension; corner++, next++) {
            *next = 0;
            for (int axis = dimension - 1; axis >= 0; axis--)
                *next = *next * WIDTH + places[i][axis] + (corner >> axis & 1);
        }
        members[i] = i;
        groups[i] = (elstar_mesh_group){sizeof groups[i], NULL, i + 1, 1, &members[i], &side};
        listed[i] = &groups[i];
    }
    return SPACE(MESH(.dimension = dimension, .node_count = NODES, .coordinates = coordinates,
                      .cell_count = count, .cells = cells, .group_count = count, .groups = listed),
                 .degree = 2, .kind = ELSTAR_VECTOR);
}

/* Clamps the first block and the last. */
static elstar_status check_chain(int dimension, int count, const int (*places)[3])
{
    elstar_space *space = make_blocks(dimension, count, places);
    const char *const ends[] = {"1", test_format("%d", count)};
    assert_ok(elstar_space_constrain_groups(space, 2, ends, ELSTAR_ALL_COMPONENTS));
    return elstar_space_check_supports(space);
}

/* Two blocks between the clamped ones form an arch, unless the three hinges are in line. */
static void three_hinges_hold_unless_they_are_in_line(void **state)
{
    static const int arch[][3] = {{0, 0}, {1, 1}, {2, 2}, {3, 1}};
    static const int straight[][3] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    const int dimension = *state ? 3 : 2;
    assert_ok(check_chain(dimension, 4, arch));
    assert_fails(check_chain(dimension, 4, straight), ELSTAR_ERROR_ARGUMENT, "mechanism");
}

static void a_solid_turns_about_two_vertices_but_not_about_two_edges(void **state)
{
    (void)state;
    static const int by_vertices[][3] = {{0, 0, 0}, {1, 1, 1}, {2, 0, 2}};
    static const int by_edges[][3] = {{0, 0, 0}, {1, 1, 0}, {2, 0, 0}};
    assert_fails(check_chain(3, 3, by_vertices), ELSTAR_ERROR_ARGUMENT, "hinge");
    assert_ok(check_chain(3, 3, by_edges));
}

static void bodies_are_joined_by_whole_sides(void **state)
{
    (void)state;
    static const int places[][3] = {{0, 0}, {1, 0}, {2, 1}};
    elstar_space *space = make_blocks(2, 3, places);
    enum { NODES = 15 + 9 - 1 };
    assert_int_equal(space_info(space).node_count, NODES);
    int64_t count = 0, bodies[NODES], sizes[3] = {0};
    assert_ok(elstar_space_node_bodies(space, &count, bodies));
    assert_int_equal(count, 2);
    for (int node = 0; node < NODES; node++)
        sizes[bodies[node] + 1]++;
    assert_int_equal(sizes[0], 1);
    assert_int_equal(sizes[1] * sizes[2], 14 * 8);
}

int main(void)
{
    TEST(a_vector_turns_with_the_periodicity);
    TEST(under_a_rotation_a_space_says_what_its_components_are);
    TEST(a_space_jumps_between_groups_or_cells);
    TEST(three_hinges_hold_unless_they_are_in_line);
    TEST_WITH(three_hinges_hold_unless_they_are_in_line, "in 3-D");
    TEST(a_solid_turns_about_two_vertices_but_not_about_two_edges);
    TEST(bodies_are_joined_by_whole_sides);
    return test_run();
}
