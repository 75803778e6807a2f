/* A Helmholtz problem with variable coefficients, on a quarter of a ring. It writes helmholtz.vtu.
 * Build it with: cc helmholtz.c $(pkg-config --cflags --libs elstar) -lm */
#include "check.h"

ELSTAR_EMBED(physics, "helmholtz_physics.h");

/* Takes the unit square to the radii 1 to 2 in the first quadrant. */
static void bend(void *data, double *point)
{
    (void)data;
    const double radius = 1 + point[0], angle = acos(0) * point[1];
    point[0] = radius * cos(angle);
    point[1] = radius * sin(angle);
}

static elstar_operator *operator_of(elstar_runtime *runtime, const char *name)
{
    const elstar_qfunction_options options = {.size = sizeof options,
                                              .name = name,
                                              .source = physics,
                                              .source_name = "helmholtz_physics.h"};
    elstar_qfunction *qfunction;
    elstar_operator *op;
    check(elstar_qfunction_create(runtime, &options, &qfunction));
    check(elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction); /* the operator keeps it */
    return op;
}

static void add_geometry(elstar_region *cells, elstar_operator *op)
{
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_POINT_POSITION, NULL, NULL));
}

static elstar_operator *create_helmholtz(elstar_runtime *runtime, elstar_region *cells)
{
    elstar_operator *setup = operator_of(runtime, "coefficients");
    add_geometry(cells, setup);
    check(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = 4)));

    elstar_operator *op = operator_of(runtime, "helmholtz");
    check(elstar_operator_add_input(op, ELSTAR_OPTIONS(elstar_field, .derived = setup)));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_operator_destroy(setup);
    return op;
}

static void integrate_load(elstar_runtime *runtime, elstar_region *cells, elstar_vector *b)
{
    elstar_operator *load = operator_of(runtime, "load");
    add_geometry(cells, load);
    check(elstar_region_add_output(cells, load, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_operator_apply(load, NULL, b));
    elstar_operator_destroy(load);
}

static void write_exact(const elstar_space *space, int64_t node_count, elstar_vector *exact)
{
    double *x = allocate(2 * node_count), *values = allocate(node_count);
    check(elstar_space_coordinates(space, x));
    for (int64_t node = 0; node < node_count; node++)
        values[node] = sin(x[2 * node]) * cos(2 * x[2 * node + 1]);
    check(elstar_vector_write(exact, node_count, values));
    free(values);
    free(x);
}

int main(void)
{
    const elstar_box_options ring = {
        .size = sizeof ring, .dimension = 2, .cells = {6, 12}, .map = bend, .order = 3};
    const elstar_space_options polynomials = {.size = sizeof polynomials, .degree = 5};
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_region *cells;
    check(elstar_runtime_create(NULL, &runtime));
    check(elstar_mesh_create_box(&ring, &mesh));
    check(elstar_space_create(runtime, mesh, &polynomials, &space));
    check(elstar_space_constrain(space, NULL, ELSTAR_ALL_COMPONENTS));
    check(elstar_region_create(space, NULL, &cells));

    elstar_space_info info = {.size = sizeof info};
    elstar_vector *u, *b, *exact;
    check(elstar_space_describe(space, &info));
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_create(info.layout, &b));
    check(elstar_vector_create(info.layout, &exact));
    write_exact(space, info.node_count, exact);
    integrate_load(runtime, cells, b);

    elstar_operator *op = create_helmholtz(runtime, cells);
    const elstar_cg_options cg = {.size = sizeof cg, .op = op, .jacobi = true, .tolerance = 1e-12};
    check(elstar_operator_lift(op, exact, b));
    check(elstar_cg_solve(&cg, b, u, NULL));

    const elstar_output_field *field =
        ELSTAR_OPTIONS(elstar_output_field, .name = "u", .space = space, .vector = u);
    check(elstar_mesh_write_vtu(mesh, "helmholtz.vtu", 1, &field));
    const int status = judge(u, exact, 1e-8);

    elstar_operator_destroy(op);
    elstar_vector_destroy(exact);
    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    elstar_region_destroy(cells);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);
    return status;
}
