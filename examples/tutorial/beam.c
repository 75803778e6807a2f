/* Two fields on a mesh of one's own: the deflection w and the rotation θ of a Timoshenko beam of
 * length 1, which is clamped at x = 0 and has a unit force at its tip.
 * Build it with: cc beam.c $(pkg-config --cflags --libs elstar) -lm */
#include "check.h"

#include "beam_physics.h"
ELSTAR_EMBED(physics, "beam_physics.h");

/* w is cubic and θ quadratic. A vector has all of w, from left to right, and then all of θ. */
enum { CELLS = 12, FIRST_THETA = 3 * CELLS + 1, LENGTH = FIRST_THETA + 2 * CELLS + 1 };

typedef struct beam_mesh {
    double x[CELLS + 1];
    int64_t vertices[CELLS][2], w[CELLS][4], theta[CELLS][3];
    int64_t both[CELLS][7];
} beam_mesh;

static const stiffness material = {.bending = 2, .shear = 50};

/* The cells grow towards the tip. */
static void number_nodes(beam_mesh *mesh)
{
    for (int vertex = 0; vertex <= CELLS; vertex++)
        mesh->x[vertex] = pow((double)vertex / CELLS, 1.5);
    for (int cell = 0; cell < CELLS; cell++) {
        for (int i = 0; i < 2; i++)
            mesh->vertices[cell][i] = cell + i;
        for (int i = 0; i < 4; i++)
            mesh->both[cell][i] = mesh->w[cell][i] = 3 * cell + i;
        for (int i = 0; i < 3; i++)
            mesh->both[cell][4 + i] = mesh->theta[cell][i] = FIRST_THETA + 2 * cell + i;
    }
}

static elstar_layout *layout_of(elstar_partition *cells, int64_t node_count, const int64_t *nodes,
                                int nodes_per_cell)
{
    const elstar_layout_options options = {.size = sizeof options,
                                           .node_count = node_count,
                                           .nodes = nodes,
                                           .nodes_per_cell = nodes_per_cell};
    elstar_layout *layout;
    check(elstar_layout_create(cells, &options, &layout));
    return layout;
}

/* The gradient of a field with `count` equally spaced nodes in a cell, at three Gauss points. */
static elstar_field gradient_of(elstar_runtime *runtime, elstar_layout *layout,
                                const int64_t *nodes, int count, const uint8_t *constrained)
{
    const elstar_restriction_options gather = {.size = sizeof gather,
                                               .nodes = nodes,
                                               .nodes_per_element = count,
                                               .constrained = constrained};
    const elstar_basis_options lagrange = {.size = sizeof lagrange,
                                           .dimension = 1,
                                           .nodes = count,
                                           .points = 3,
                                           .node_rule = ELSTAR_UNIFORM};
    elstar_field field = {.size = sizeof field, .mode = ELSTAR_GRADIENT};
    check(elstar_restriction_create(layout, &gather, &field.restriction));
    check(elstar_basis_create(runtime, &lagrange, &field.basis));
    return field;
}

static void release(const elstar_field *field)
{
    elstar_restriction_destroy(field->restriction);
    elstar_basis_destroy(field->basis);
    elstar_vector_destroy(field->vector);
}

static elstar_operator *create_beam(elstar_runtime *runtime, const beam_mesh *mesh,
                                    elstar_layout *vertices, elstar_layout *unknowns)
{
    const elstar_qfunction_options options = {
        .size = sizeof options, .name = "beam", .source = physics, .function = beam};
    elstar_qfunction *qfunction;
    elstar_operator *op;
    check(elstar_qfunction_create(runtime, &options, &qfunction));
    check(elstar_qfunction_set_context(qfunction, &material, sizeof material));
    check(elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction);

    const uint8_t clamped[LENGTH] = {[0] = 1, [FIRST_THETA] = 1};
    elstar_field dx = gradient_of(runtime, vertices, *mesh->vertices, 2, NULL);
    elstar_field dw = gradient_of(runtime, unknowns, *mesh->w, 4, clamped);
    elstar_field dtheta = gradient_of(runtime, unknowns, *mesh->theta, 3, clamped);
    elstar_field theta = dtheta;
    theta.mode = ELSTAR_VALUE;
    check(elstar_vector_create(vertices, &dx.vector));
    check(elstar_vector_write(dx.vector, CELLS + 1, mesh->x));

    const elstar_field weight = {.size = sizeof weight, .mode = ELSTAR_WEIGHT, .basis = dx.basis};
    const elstar_field *active[] = {&dw, &theta, &dtheta};
    check(elstar_operator_add_input(op, &weight));
    check(elstar_operator_add_input(op, &dx));
    for (int f = 0; f < 3; f++) {
        check(elstar_operator_add_input(op, active[f]));
        check(elstar_operator_add_output(op, active[f]));
    }
    release(&dtheta);
    release(&dw);
    release(&dx);
    return op;
}

/* The solution is a cubic and a quadratic, so the elements should find it to rounding. */
static void write_exact(const beam_mesh *mesh, elstar_vector *exact)
{
    double values[LENGTH];
    for (int cell = 0; cell < CELLS; cell++) {
        const double left = mesh->x[cell], width = mesh->x[cell + 1] - left;
        for (int i = 0; i < 4; i++) {
            const double x = left + width * i / 3;
            values[mesh->w[cell][i]] =
                x * x * (3 - x) / (6 * material.bending) + x / material.shear;
        }
        for (int i = 0; i < 3; i++) {
            const double x = left + width * i / 2;
            values[mesh->theta[cell][i]] = x * (2 - x) / (2 * material.bending);
        }
    }
    check(elstar_vector_write(exact, LENGTH, values));
}

int main(void)
{
    beam_mesh mesh;
    elstar_runtime *runtime;
    number_nodes(&mesh);
    check(elstar_runtime_create(NULL, &runtime));

    const elstar_partition_options connectivity = {.size = sizeof connectivity,
                                                   .cell_count = CELLS,
                                                   .nodes = *mesh.vertices,
                                                   .nodes_per_cell = 2};
    elstar_partition *cells;
    check(elstar_partition_create(runtime, &connectivity, &cells));
    elstar_layout *vertices = layout_of(cells, CELLS + 1, *mesh.vertices, 2);
    elstar_layout *unknowns = layout_of(cells, LENGTH, *mesh.both, 7);
    elstar_operator *op = create_beam(runtime, &mesh, vertices, unknowns);

    const elstar_cg_options cg = {.size = sizeof cg, .op = op, .tolerance = 1e-12};
    const double force[LENGTH] = {[FIRST_THETA - 1] = 1};
    elstar_vector *u, *b;
    check(elstar_vector_create(unknowns, &u));
    check(elstar_vector_create(unknowns, &b));
    check(elstar_vector_write(b, LENGTH, force));
    check(elstar_cg_solve(&cg, b, u, NULL));

    write_exact(&mesh, b);
    const int status = judge(u, b, 1e-10);

    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    elstar_operator_destroy(op);
    elstar_layout_destroy(unknowns);
    elstar_layout_destroy(vertices);
    elstar_partition_destroy(cells);
    elstar_runtime_destroy(runtime);
    return status;
}
