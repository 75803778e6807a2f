/* A membrane on springs, -Δu + 4u = 0, held at u = 1 along x = 0 and free on its other sides.
 * Build it with: cc main.c -I.. $(pkg-config --cflags --libs elstar) -lm */
#include <elstar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "membrane/physics.h"                     /* compiled in, for machines without a compiler */
ELSTAR_EMBED(physics_text, "membrane/physics.h"); /* and as text, for the fused kernels */

static void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const elstar_box_options box = {.size = sizeof box, .dimension = 2, .cells = {8, 8}};
    const elstar_space_options polynomials = {.size = sizeof polynomials, .degree = 5};
    elstar_space_info info = {.size = sizeof info};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_region *cells;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&box, &mesh));
    check(elstar_space_create(runtime, mesh, &polynomials, &space));
    check(elstar_space_constrain(space, "xmin", ELSTAR_ALL_COMPONENTS));
    check(elstar_space_describe(space, &info));
    check(elstar_region_create(space, NULL, &cells));

    const double stiffness = 4;
    const elstar_qfunction_options physics = {
        .size = sizeof physics, .name = "membrane", .source = physics_text, .function = membrane};
    elstar_qfunction *qfunction;
    elstar_operator *op;
    check(elstar_qfunction_create(runtime, &physics, &qfunction));
    check(elstar_qfunction_set_context(qfunction, &stiffness, sizeof stiffness));
    check(elstar_operator_create(qfunction, &op));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));

    const elstar_cg_options cg = {.size = sizeof cg, .op = op, .jacobi = true, .tolerance = 1e-12};
    elstar_vector *u, *b;
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_create(info.layout, &b));
    check(elstar_vector_fill(u, 1));
    check(elstar_operator_lift(op, u, b));
    check(elstar_cg_solve(&cg, b, u, NULL));

    /* The solution is cosh(2 - 2x) / cosh(2), so 1 - u peaks on the far side. */
    double sag;
    check(elstar_vector_fill(b, 1));
    check(elstar_vector_axpby(-1, u, 1, b));
    check(elstar_vector_norm(b, ELSTAR_NORM_MAX, &sag));
    printf("sag %.10f, exact %.10f\n", sag, 1 - 1 / cosh(2));

    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    elstar_operator_destroy(op);
    elstar_qfunction_destroy(qfunction);
    elstar_region_destroy(cells);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return 0;
}
