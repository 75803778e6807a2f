/* Newton's method for -Δu + 2 exp(u) = 0, with u given along x = 1. The residual stores what its
 * Jacobian needs at each point, so the inner iterations evaluate no exponential.
 * Build it with: cc main.c -I.. $(pkg-config --cflags --libs elstar) -lm */
#include <elstar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

ELSTAR_EMBED(physics_text, "newton/physics.h");

static void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

/* An operator whose outputs begin with what multiplies v and ∇v. */
static elstar_operator *weak_form(elstar_runtime *runtime, elstar_region *cells, const char *name)
{
    elstar_qfunction *qfunction;
    elstar_operator *op;
    check(elstar_qfunction_create(
        runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = physics_text),
        &qfunction));
    check(elstar_operator_create(qfunction, &op));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_qfunction_destroy(qfunction);
    return op;
}

/* Makes a vector at the points the last output of one operator, and the first input of another. */
static void pass_on(elstar_region *cells, int components, elstar_operator *from,
                    elstar_operator *to)
{
    elstar_region_info info = {.size = sizeof info};
    elstar_field stored = {.size = sizeof stored};
    elstar_layout *layout;
    check(elstar_region_describe(cells, &info));
    check(elstar_restriction_create_strided(
        info.elements,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = info.points_per_element,
                       .components = components),
        &stored.restriction));
    check(elstar_restriction_layout(stored.restriction, &layout));
    check(elstar_vector_create(layout, &stored.vector));
    check(elstar_operator_add_output(from, &stored));
    check(elstar_operator_add_input(to, &stored));
    elstar_vector_destroy(stored.vector);
    elstar_restriction_destroy(stored.restriction);
}

typedef struct equations {
    elstar_operator *residual, *jacobian;
} equations;

/* The operator has u as a passive input, and Newton's method changes that very vector. */
static elstar_status find_residual(void *data, elstar_vector *u, elstar_vector *r)
{
    (void)u;
    return elstar_operator_apply(((equations *)data)->residual, NULL, r);
}

/* The latest residual was at this u, so what it has stored is up to date. */
static elstar_status find_step(void *data, elstar_vector *u, elstar_vector *b, elstar_vector *step,
                               double tolerance, int64_t *iterations)
{
    (void)u;
    elstar_cg_result result = {.size = sizeof result};
    const elstar_status status =
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = ((equations *)data)->jacobian,
                                       .jacobi = true, .tolerance = tolerance),
                        b, step, &result);
    *iterations = result.iterations;
    return status;
}

static void show(void *data, int iteration, double residual, double step)
{
    (void)data;
    if (iteration > 0)
        printf("step %d changed u by %.1e, and left a residual of %.1e\n", iteration, step,
               residual);
}

int main(void)
{
    const elstar_box_options box = {.size = sizeof box, .dimension = 2, .cells = {8, 8}};
    elstar_space_info info = {.size = sizeof info};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_region *cells;
    elstar_vector *u, *r;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&box, &mesh));
    check(elstar_space_create(runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 7),
                              &space));
    check(elstar_space_constrain(space, "xmax", ELSTAR_ALL_COMPONENTS));
    check(elstar_space_describe(space, &info));
    check(elstar_region_create(space, NULL, &cells));
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_create(info.layout, &r));

    elstar_operator *residual = weak_form(runtime, cells, "residual");
    elstar_operator *jacobian = weak_form(runtime, cells, "jacobian");
    pass_on(cells, 3, residual, jacobian);
    check(elstar_region_add_input(cells, residual, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, residual, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, residual, ELSTAR_SPACE_VALUE, NULL, u));
    check(elstar_region_add_input(cells, residual, ELSTAR_SPACE_GRADIENT, NULL, u));
    check(elstar_region_add_input(cells, jacobian, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_input(cells, jacobian, ELSTAR_SPACE_GRADIENT, NULL, NULL));

    /* The solution is -2 log cos x. Constrained rows of r are 0, so u keeps its start there. */
    const double edge = -2 * log(cos(1));
    check(elstar_vector_fill(u, edge));
    check(elstar_newton_solve(ELSTAR_OPTIONS(elstar_newton_options, .residual = find_residual,
                                             .solve = find_step, .monitor = show,
                                             .data = &(equations){residual, jacobian}),
                              u, NULL));
    double depth;
    check(elstar_vector_fill(r, edge));
    check(elstar_vector_axpby(-1, u, 1, r));
    check(elstar_vector_norm(r, ELSTAR_NORM_MAX, &depth));
    printf("depth %.10f, exact %.10f\n", depth, edge);

    elstar_operator_destroy(jacobian);
    elstar_operator_destroy(residual);
    elstar_vector_destroy(r);
    elstar_vector_destroy(u);
    elstar_region_destroy(cells);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return 0;
}
