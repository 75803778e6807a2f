/* Periodic sides from groups and from pairs of nodes, and the motions that their links get. */
#include "mesh/motion.h"
#include "support/test.h"

#define BOX(...) make_box(ELSTAR_OPTIONS(elstar_box_options, __VA_ARGS__))

static elstar_mesh *make_box(const elstar_box_options *options)
{
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_create_box(options, &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    return mesh;
}

static elstar_mesh *join(const elstar_mesh *mesh, const char *first, const char *second)
{
    elstar_mesh *joined = NULL;
    assert_ok(elstar_mesh_join_periodic(mesh, first, second, &joined));
    DEFER(elstar_mesh_destroy, joined);
    return joined;
}

static elstar_status try_to_join(const elstar_mesh *mesh, const char *first, const char *second)
{
    elstar_mesh *joined = NULL;
    const elstar_status status = elstar_mesh_join_periodic(mesh, first, second, &joined);
    elstar_mesh_destroy(joined);
    return status;
}

/* x is the radius, and y the angle about an axis through (5, 0). */
static void bend(void *data, double *x)
{
    (void)data;
    const double radius = x[0], angle = x[1];
    x[0] = 5 + radius * cos(angle);
    x[1] = radius * sin(angle);
}

/* Each link moves its corners onto their images, by this angle about z or by a translation. */
static void assert_turns_by(const elstar_mesh *mesh, double angle, int64_t turning_links)
{
    const double c = cos(angle), s = sin(angle), expected[9] = {c, -s, 0, s, c, 0, 0, 0, 1};
    for (int64_t l = 0; l < mesh->link_count; l++) {
        const mesh_link *link = &mesh->links[l];
        const rigid_motion motion = mesh_link_motion(mesh, link);
        vec3 from[MAX_SIDE_CORNERS], to[MAX_SIDE_CORNERS];
        mesh_side_points(mesh, link->sides[1], to);
        for (int k = mesh_side_points(mesh, link->sides[0], from); k-- > 0;)
            assert_near(vec3_distance(motion_move(&motion, from[k]),
                                      to[orientation_apply(link->orientation, 2, k)]),
                        0, 1e-12);
        for (int i = 0; !motion.is_translation && i < 9; i++)
            assert_near(motion.rotation[i / 3][i % 3], expected[i], 1e-12);
        turning_links -= !motion.is_translation;
    }
    assert_int_equal(turning_links, 0);
}

/* The sector's ends are squares, which would also fit with a twist. At half a turn, a translation
 * would fit them too, as mirror images. */
static void the_ends_of_a_sector_are_joined_by_its_rotation(void **state)
{
    (void)state;
    static const double angles[] = {0.01, 1, M_PI, 4.5};
    for (int dimension = 2; dimension <= 3; dimension++)
        for (int a = 0; a < COUNT(angles); a++) {
            elstar_mesh *ring = join(BOX(.dimension = dimension, .cells = {2, 6, 2}, .order = 2,
                                         .lower = {1}, .upper = {2, angles[a]}, .map = bend),
                                     "ymin", "ymax");
            ring = dimension == 3 ? join(ring, "zmax", "zmin") : ring;
            assert_true(ring->turns);
            assert_int_equal(ring->boundary_side_count, dimension == 3 ? 24 : 12);
            assert_turns_by(ring, angles[a], dimension == 3 ? 4 : 2);
            elstar_mesh *finer = NULL;
            assert_ok(elstar_mesh_refine(ring, 1, &finer));
            DEFER(elstar_mesh_destroy, finer);
            assert_true(finer->turns);
            assert_turns_by(finer, angles[a], dimension == 3 ? 16 : 4);
        }
}

static void opposite_sides_are_joined_by_a_translation(void **state)
{
    (void)state;
    static const char *const names[3][2] = {{"xmin", "xmax"}, {"ymax", "ymin"}, {"5", "6"}};
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int shape = 0; shape < dimension; shape++) {
            const elstar_mesh *mesh = BOX(.dimension = dimension, .cells = {1, 2, 3},
                                          .shape = (elstar_shape)shape, .axes = 3);
            for (int d = 0; d < dimension; d++)
                mesh = join(mesh, names[d][0], names[d][1]);
            assert_int_equal(mesh->boundary_side_count, 0);
            assert_false(mesh->turns);
            assert_turns_by(mesh, 0, 0);
            assert_int_equal(join(mesh, "xmax", "xmin")->link_count, mesh->link_count);
        }
}

static void bulge(void *data, double *x)
{
    (void)data;
    x[0] *= 1 + x[1] * (1 - x[1]);
}

static void groups_that_do_not_match_are_refused(void **state)
{
    (void)state;
    const elstar_mesh *mesh = BOX(.dimension = 3, .cells = {2, 2, 3}, .upper = {1, 2, 1});
    assert_fails(try_to_join(mesh, "xmin", "zmin"), ELSTAR_ERROR_MESH, "\"xmin\" and \"zmin\"",
                 "6 sides and the other 4");
    assert_fails(try_to_join(mesh, "xmin", "ymin"), ELSTAR_ERROR_MESH, "do not match", "at (0, ");
    assert_fails(try_to_join(mesh, "xmin", "xmin"), ELSTAR_ERROR_ARGUMENT, "both have the side");
    assert_fails(try_to_join(mesh, "xmin", "east"), ELSTAR_ERROR_ARGUMENT, "no group of sides");
    assert_fails(try_to_join(join(mesh, "xmin", "xmax"), "ymin", "xmax"), ELSTAR_ERROR_ARGUMENT,
                 "periodic already");
    assert_fails(
        try_to_join(BOX(.dimension = 2, .cells = {1, 1}, .order = 2, .map = bulge), "xmin", "xmax"),
        ELSTAR_ERROR_MESH, "do not match");
}

/* A box as arrays, in which each node at an upper end of these axes is paired with its one master.
 */
static elstar_status pair_with_masters(const elstar_mesh *box, int periodic_axes,
                                       elstar_mesh **mesh)
{
    int64_t *cells = NEW(int64_t, box->cell_count * box->nodes_per_cell);
    for (int64_t i = 0; i < box->cell_count * box->nodes_per_cell; i++)
        cells[i] = box->nodes[i];
    int64_t *pairs = NEW(int64_t, 2 * box->node_count), count = 0;
    for (int64_t node = 0; node < box->node_count; node++) {
        vec3 place = mesh_point(box, node);
        for (int axis = 0; axis < periodic_axes; axis++)
            place.x[axis] = fmod(place.x[axis], 1);
        for (int64_t master = 0; master < node; master++)
            if (vec3_distance(mesh_point(box, master), place) == 0) {
                pairs[2 * count] = node;
                pairs[2 * count++ + 1] = master;
            }
    }
    return elstar_mesh_create(ELSTAR_OPTIONS(elstar_mesh_options, .dimension = box->dimension,
                                             .shape = box->family, .node_count = box->node_count,
                                             .coordinates = box->coordinates,
                                             .cell_count = box->cell_count, .cells = cells,
                                             .periodic_count = count, .periodic = pairs),
                              mesh);
}

static void one_master_for_each_node_joins_all_sides(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++)
        for (int shape = 0; shape < dimension; shape++)
            for (int width = 1; width <= 3; width++)
                for (int axes = 2; axes <= dimension; axes++) {
                    elstar_box_options options = {.size = sizeof options,
                                                  .dimension = dimension,
                                                  .cells = {width, width, width},
                                                  .shape = (elstar_shape)shape};
                    const elstar_mesh *box = make_box(&options);
                    options.periodic[0] = options.periodic[1] = true;
                    options.periodic[2] = axes == 3;
                    elstar_mesh *mesh = NULL;
                    assert_ok(pair_with_masters(box, axes, &mesh));
                    DEFER(elstar_mesh_destroy, mesh);
                    assert_false(mesh->turns);
                    assert_int_equal(mesh->boundary_side_count,
                                     make_box(&options)->boundary_side_count);
                }
}

/* A cube of five tetrahedra has crossing diagonals on opposite sides. */
static void sides_that_are_cut_differently_are_refused(void **state)
{
    (void)state;
    static const double points[8][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                        {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
    static const int64_t cells[5][4] = {
        {0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};
    static const int64_t pairs[4][2] = {{1, 0}, {3, 2}, {5, 4}, {7, 6}};
    elstar_mesh *mesh = NULL;
    assert_fails(elstar_mesh_create(
                     ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 3, .shape = ELSTAR_SIMPLEX,
                                    .node_count = 8, .coordinates = points[0], .cell_count = 5,
                                    .cells = cells[0], .periodic_count = 4, .periodic = pairs[0]),
                     &mesh),
                 ELSTAR_ERROR_MESH, "has a periodic side at", "cannot be joined");
}

int main(void)
{
    TEST(the_ends_of_a_sector_are_joined_by_its_rotation);
    TEST(opposite_sides_are_joined_by_a_translation);
    TEST(groups_that_do_not_match_are_refused);
    TEST(one_master_for_each_node_joins_all_sides);
    TEST(sides_that_are_cut_differently_are_refused);
    return test_run();
}
