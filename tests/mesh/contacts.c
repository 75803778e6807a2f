/* Parts that touch without being joined are refused, and thin gaps and thin cells are not. */
#include <math.h>

#include "mesh/meshes.h"

enum { MOST_NODES = 1 << 16 };

/* Cells for elstar_mesh_create(), in parts that share no nodes. */
typedef struct assembly {
    int dimension, axes, order;
    elstar_shape shape;
    int64_t node_count, cell_count, entry_count;
    double *coordinates;
    int64_t *cells;
} assembly;

static assembly begin(int dimension, int axes, int order, elstar_shape shape)
{
    return (assembly){dimension,
                      axes,
                      order,
                      shape,
                      .coordinates = NEW(double, 3 * MOST_NODES),
                      .cells = NEW(int64_t, 4 * MOST_NODES)};
}

/* A space of degree 1 or 2 has the equally spaced nodes of the geometry. */
static void add_part(assembly *self, elstar_box_options box)
{
    box.size = sizeof box;
    box.dimension = self->dimension;
    box.axes = self->axes;
    box.order = self->order;
    box.shape = self->shape;
    const sampling part = sample(make_box(&box), self->order);
    for (int64_t i = 0; i < part.node_count * self->axes; i++)
        self->coordinates[self->node_count * self->axes + i] = part.coordinates[i];
    for (int64_t i = 0; i < part.cell_count * part.nodes_per_cell; i++)
        self->cells[self->entry_count++] = self->node_count + part.nodes[i];
    self->node_count += part.node_count;
    self->cell_count += part.cell_count;
}
#define ADD(self, ...) add_part(self, (elstar_box_options){__VA_ARGS__})

static elstar_status try_options(const elstar_mesh_options *options)
{
    elstar_mesh *mesh = NULL;
    const elstar_status status = elstar_mesh_create(options, &mesh);
    elstar_mesh_destroy(mesh);
    return status;
}
#define TRY_MESH(...) try_options(ELSTAR_OPTIONS(elstar_mesh_options, __VA_ARGS__))

static elstar_status try_assembly(const assembly *self, bool slits)
{
    return TRY_MESH(.dimension = self->dimension, .axes = self->axes, .order = self->order,
                    .shape = self->shape, .node_count = self->node_count,
                    .coordinates = self->coordinates, .cell_count = self->cell_count,
                    .cells = self->cells, .slits = slits);
}

/* Turns a point about two axes, so that no side stays parallel to one. */
static void turn(void *data, double *x)
{
    const int axes = *(const int *)data;
    for (int axis = 0; axis + 1 < axes; axis++) {
        const double along = x[axis], across = x[axis + 1];
        x[axis] = 0.6 * along - 0.8 * across;
        x[axis + 1] = 0.8 * along + 0.6 * across;
    }
}

/* The unit cube, and a smaller part with unrelated nodes whose x begins at `start`. */
static assembly two_blocks(const cell_type *kind, double start, double scale)
{
    assembly self = begin(kind->dimension, kind->dimension, 1, kind->shape);
    ADD(&self, .cells = {2, 2, 2}, .upper = {scale, scale, scale}, .map = turn, .data = &self.axes);
    ADD(&self, .cells = {1, 1, 1}, .lower = {start * scale, 0.06 * scale, 0.33 * scale},
        .upper = {(start + 0.05) * scale, 0.11 * scale, 0.41 * scale}, .map = turn,
        .data = &self.axes);
    return self;
}

static void touching_is_refused_and_a_thin_gap_is_not(void **state)
{
    for (int exponent = -12; exponent <= 12; exponent += 12) {
        const double scale = pow(10, exponent);
        const assembly touching = two_blocks(*state, 1, scale);
        assert_fails(try_assembly(&touching, false), ELSTAR_ERROR_MESH, "touches another",
                     "unrelated node", "same nodes", "`slits`");
        assert_ok(try_assembly(&touching, true));
        const assembly apart = two_blocks(*state, 1 + 1e-7, scale);
        assert_ok(try_assembly(&apart, false));
        const assembly inside = two_blocks(*state, 0.21, scale);
        assert_fails(try_assembly(&inside, false), ELSTAR_ERROR_MESH, "overlaps another");
    }
}

static void doubled_nodes_are_refused_with_their_place(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int axes = dimension; axes <= 3; axes++) {
            assembly self = begin(dimension, axes, 1, ELSTAR_TENSOR);
            ADD(&self, .cells = {1, 1, 1}, .upper = {1.5});
            ADD(&self, .cells = {1, 1, 1}, .lower = {1.5}, .upper = {2});
            assert_fails(try_assembly(&self, false), ELSTAR_ERROR_MESH, "cell 0 touches", "at (1.5",
                         "doubled");
        }
}

static void bend(void *data, double *x)
{
    (void)data;
    const double radius = x[0], angle = x[1];
    x[0] = radius * cos(angle);
    x[1] = radius * sin(angle);
}

/* Each part has its own approximation of the cylinder between them. */
static void unrelated_nodes_on_a_curved_side_are_refused(void **state)
{
    const cell_type *kind = *state;
    for (int order = 1; order <= 2; order++)
        for (int apart = 0; apart <= 1; apart++) {
            assembly self = begin(kind->dimension, kind->dimension, order, kind->shape);
            ADD(&self, .cells = {1, 3, 1}, .lower = {1, 0.13, 0.2}, .upper = {2, 0.91, 0.7},
                .map = bend);
            ADD(&self, .cells = {1, 7, 1}, .lower = {2 + (apart ? order == 1 ? 1e-2 : 1e-4 : 0)},
                .upper = {3}, .map = bend);
            if (apart)
                assert_ok(try_assembly(&self, false));
            else
                assert_fails(try_assembly(&self, false), ELSTAR_ERROR_MESH, "without being joined");
        }
}

/* Neither bar has a node or the middle of a side where they meet. */
static void bars_that_cross_are_refused(void **state)
{
    const cell_type *kind = *state;
    static const double heights[] = {0.04, 0.1, 0.1 + 1e-7};
    for (int i = 0; i < (kind->dimension == 3 ? COUNT(heights) : 1); i++) {
        assembly self = begin(kind->dimension, kind->dimension, 1, kind->shape);
        ADD(&self, .cells = {2, 1, 1}, .lower = {0, 0.04}, .upper = {1, 0.07, 0.1}, .map = turn,
            .data = &self.axes);
        ADD(&self, .cells = {1, 2, 1}, .lower = {0.04, 0, heights[i]}, .upper = {0.07, 1, 0.3},
            .map = turn, .data = &self.axes);
        if (heights[i] > 0.1)
            assert_ok(try_assembly(&self, false));
        else
            assert_fails(try_assembly(&self, false), ELSTAR_ERROR_MESH, "cross there");
    }
}

static void roll(void *data, double *x)
{
    x[2] = x[0];
    x[0] = 1;
    bend(data, x);
}

/* The nodes of each lie on the circle between them, but the sides of the other do not. */
static void shells_that_meet_along_a_curve_are_refused(void **state)
{
    (void)state;
    for (int order = 1; order <= 2; order++)
        for (int apart = 0; apart <= 1; apart++) {
            assembly self = begin(2, 3, order, order == 1 ? ELSTAR_SIMPLEX : ELSTAR_TENSOR);
            ADD(&self, .cells = {2, 3}, .lower = {0, 0.13}, .upper = {1, 1.94}, .map = roll);
            ADD(&self, .cells = {1, 7}, .lower = {1 + apart * 1e-6}, .upper = {2, 3}, .map = roll);
            if (apart)
                assert_ok(try_assembly(&self, false));
            else
                assert_fails(try_assembly(&self, false), ELSTAR_ERROR_MESH, "touches", ", 1) ");
        }
}

static void squeeze_and_turn(void *data, double *x)
{
    x[1] = pow(1e10, x[1] - 1);
    turn(data, x);
}

/* The first of its layers is 10¹¹ times as long as it is thick. */
static void a_boundary_layer_is_no_slit(void **state)
{
    const cell_type *kind = *state;
    assembly self = begin(kind->dimension, kind->dimension, 1, kind->shape);
    ADD(&self, .cells = {2, 100, 2}, .map = squeeze_and_turn, .data = &self.axes);
    assert_ok(try_assembly(&self, false));
}

static void stand_up(void *data, double *x)
{
    x[2] = x[1] + *(const double *)data;
    x[1] = 0.37;
}

static void a_plate_that_stands_on_another_is_refused(void **state)
{
    (void)state;
    for (int apart = 0; apart <= 1; apart++) {
        assembly self = begin(2, 3, 1, ELSTAR_SIMPLEX);
        ADD(&self, .cells = {3, 3});
        ADD(&self, .cells = {2, 2}, .lower = {0.2}, .upper = {0.7}, .map = stand_up,
            .data = &(double){apart ? 1e-6 : 0});
        if (apart)
            assert_ok(try_assembly(&self, false));
        else
            assert_fails(try_assembly(&self, false), ELSTAR_ERROR_MESH, "0.37, 0)", "hanging");
    }
}

/* The top of the cube is warped, and the triangles of two tetrahedra span it from above. */
static void triangles_on_a_quadrilateral_are_refused(void **state)
{
    (void)state;
    static const double points[9][3] = {{0, 0, 0}, {1, 0, 0},   {0, 1, 0},
                                        {1, 1, 0}, {0, 0, 1.2}, {1, 0, 1},
                                        {0, 1, 1}, {1, 1, 1.2}, {0.5, 0.5, 2}};
    assert_fails(TRY_MESH(.dimension = 3, .node_count = 9, .coordinates = points[0],
                          .cell_count = 3,
                          .shapes = (elstar_shape[]){ELSTAR_TENSOR, ELSTAR_SIMPLEX, ELSTAR_SIMPLEX},
                          .cells = (int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 7, 8, 4, 7, 6, 8}),
                 ELSTAR_ERROR_MESH, "cell 0 ", "quadrilateral side meets triangles");
}

static void add_for_all_shapes(CMUnitTestFunction function, const char *name)
{
    static const cell_type tensors[] = {{"quadrilaterals", ELSTAR_TENSOR, 2, 4, 1},
                                        {"hexahedra", ELSTAR_TENSOR, 3, 8, 1}};
    for (int i = 0; i < COUNT(tensors); i++)
        test_add(function, &tensors[i], sizeof *tensors, "%s %s", name, tensors[i].name);
    test_add_on_cell_types(function, name);
}
#define TEST_ON_ALL_SHAPES(function) add_for_all_shapes(function, #function)

int main(void)
{
    TEST_ON_ALL_SHAPES(touching_is_refused_and_a_thin_gap_is_not);
    TEST_ON_ALL_SHAPES(unrelated_nodes_on_a_curved_side_are_refused);
    TEST_ON_ALL_SHAPES(a_boundary_layer_is_no_slit);
    TEST_ON_ALL_SHAPES(bars_that_cross_are_refused);
    TEST(shells_that_meet_along_a_curve_are_refused);
    TEST(doubled_nodes_are_refused_with_their_place);
    TEST(a_plate_that_stands_on_another_is_refused);
    TEST(triangles_on_a_quadrilateral_are_refused);
    return test_run();
}
