/* A mass operator on the unit cube whose product with 1 is known at every node. */
#include "cube.h"

#include <math.h>
#include <stdlib.h>

#include "common/program.h"

ELSTAR_EMBED(cube_physics, "cube_qfunctions.h");

static elstar_operator *operator_of(elstar_runtime *runtime, const char *name)
{
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    check(elstar_qfunction_create(
        runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = cube_physics),
        &qfunction));
    check(elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction);
    return op;
}

static void create_operator(cube *made)
{
    elstar_region *cells = NULL;
    check(elstar_region_create(
        made->space, ELSTAR_OPTIONS(elstar_region_options, .points = made->points), &cells));
    elstar_operator *setup = operator_of(made->runtime, "weigh");
    check(elstar_region_add_input(cells, setup, ELSTAR_POINT_POSITION, NULL, NULL));
    check(elstar_region_add_input(cells, setup, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_operator_add_output(
        setup, ELSTAR_OPTIONS(elstar_field, .components = CUBE_STORED_PER_POINT)));
    made->op = operator_of(made->runtime, "mass");
    check(elstar_operator_add_input(
        made->op, ELSTAR_OPTIONS(elstar_field, .derived = setup, .recomputed = made->recomputed)));
    check(elstar_region_add_input(cells, made->op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, made->op, ELSTAR_SPACE_VALUE, NULL, NULL));
    elstar_operator_destroy(setup);
    elstar_region_destroy(cells);
}

cube cube_create(cube options)
{
    cube made = options;
    elstar_mesh *mesh = NULL;
    elstar_space_info info = {.size = sizeof info};
    const int64_t stored = (int64_t)made.points * made.points * made.points * CUBE_STORED_PER_POINT;
    const int64_t scalar_bytes = made.precision == ELSTAR_SINGLE ? 4 : 8;
    check(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .graph = made.graph),
                                &made.runtime));
    check(elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, .dimension = 3,
                                                .cells = {made.side, made.side, made.side}),
                                 &mesh));
    check(elstar_space_create(
        made.runtime, mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .precision = made.precision,
                       .batch_count = made.batch_count,
                       .bytes_per_cell = made.recomputed ? 0 : stored * scalar_bytes),
        &made.space));
    elstar_mesh_destroy(mesh);
    create_operator(&made);
    check(elstar_space_describe(made.space, &info));
    check(elstar_vector_create(info.layout, &made.ones));
    check(elstar_vector_create(info.layout, &made.product));
    check(elstar_vector_fill(made.ones, 1));
    return made;
}

void cube_destroy(cube *made)
{
    elstar_vector_destroy(made->ones);
    elstar_vector_destroy(made->product);
    elstar_operator_destroy(made->op);
    elstar_space_destroy(made->space);
    elstar_runtime_destroy(made->runtime);
}

/* The density is linear, so an entry is a hat function's integral times the density at the hat's
 * centroid. Half a hat, at a wall, has its centroid a third of a cell inside. */
double cube_error(const cube *made)
{
    elstar_space_info info = {.size = sizeof info};
    check(elstar_space_describe(made->space, &info));
    double *places = allocate(3 * info.length, sizeof *places);
    double *found = allocate(info.length, sizeof *found), largest = 0;
    check(elstar_space_coordinates(made->space, places));
    check(elstar_vector_read(made->product, info.length, found));
    const double width = 1.0 / made->side;
    for (int64_t node = 0; node < info.length; node++) {
        double integral = 1, density = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double x = places[3 * node + axis];
            const int inward = (x < width / 2) - (x > 1 - width / 2);
            integral *= inward ? 1 : 2;
            density += (axis + 1) * (x + inward * width / 3);
        }
        const double error = fabs(found[node] / (integral * density) - 1);
        largest = isnan(error) ? INFINITY : fmax(largest, error);
    }
    free(places);
    free(found);
    return largest;
}
