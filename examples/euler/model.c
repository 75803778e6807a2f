/* The problem on the nodes of a mesh, with its state. */
#include "euler/model.h"

#include "common/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double wave(double k, double s)
{
    return cos(k * M_PI * (2 * s - 3) / 3);
}

/* The warped box of Trixi.jl's tests, which is [0, 3]^d, scaled to the domain. */
static void warp(void *data, double *point)
{
    const elstar_box_options *box = data;
    double scales[3] = {1, 1, 1}, s[3] = {0};
    for (int axis = 0; axis < box->dimension; axis++) {
        scales[axis] = (box->upper[axis] - box->lower[axis]) / 3;
        s[axis] = (point[axis] - box->lower[axis]) / scales[axis];
    }
    const double height = 0.375 * (box->dimension == 3 ? wave(0.5, s[2]) : 1);
    s[1] += height * wave(1.5, s[0]) * wave(0.5, s[1]);
    s[0] += height * wave(0.5, s[0]) * wave(2, s[1]);
    s[2] += height * wave(0.5, s[0]) * wave(1, s[1]);
    for (int axis = 0; axis < box->dimension; axis++)
        point[axis] = box->lower[axis] + scales[axis] * s[axis];
}

static elstar_dg *discretise(const problem *posed, elstar_runtime *runtime)
{
    elstar_mesh *mesh = mesh_flags_load(&posed->mesh);
    elstar_mesh_info info = {.size = sizeof info};
    check(elstar_mesh_describe(mesh, &info));
    problem_require_dimension(posed, info.dimension);

    progress("placing the nodes");
    elstar_law law = physics_create_law(posed, runtime, &info);
    elstar_box_options box = posed->mesh.box;
    const elstar_dg_options options = {.size = sizeof options,
                                       .law = &law,
                                       .degree = posed->degree,
                                       .precision = posed->run.precision,
                                       .batch_count = posed->run.batch_count,
                                       .boundary_count = posed->group_count,
                                       .boundaries = (const char *const *)posed->groups,
                                       .map = posed->warp ? warp : NULL,
                                       .data = &box};
    elstar_dg *dg = NULL;
    check(elstar_dg_create(runtime, mesh, &options, &dg));
    physics_destroy_law(&law);
    elstar_mesh_destroy(mesh);
    return dg;
}

model model_create(const problem *posed, elstar_runtime *runtime)
{
    model flow = {.posed = posed,
                  .runtime = runtime,
                  .dg = discretise(posed, runtime),
                  .info = {.size = sizeof flow.info},
                  .method = problem_method(posed),
                  .clock = {.size = sizeof flow.clock}};
    check(elstar_dg_describe(flow.dg, &flow.info));
    if (flow.info.unnamed_sides > 0 && !posed->has_other_kind)
        fail("no --boundary names %" PRId64 " of the sides on the mesh's boundary; add --boundary "
             "GROUP=wall|state|outflow, or leave out GROUP= for all of them",
             flow.info.unnamed_sides);
    flow.node_count = flow.info.cell_count * flow.info.nodes_per_cell;
    flow.fields = physics_create_fields(posed, runtime, flow.info.dimension);
    check(elstar_vector_create(flow.info.layout, &flow.u));
    if (posed->state != STATE_NONE)
        check(elstar_qfunction_apply(flow.fields.initial_state, 1, &flow.info.coordinates, 1,
                                     &flow.u));
    return flow;
}

void model_destroy(model *flow)
{
    elstar_vector_destroy(flow->u);
    free(flow->method);
    physics_destroy_fields(&flow->fields);
    elstar_dg_destroy(flow->dg);
}

elstar_vector *model_create_vector(const model *flow, int components)
{
    const elstar_strided_options options = {.size = sizeof options,
                                            .nodes_per_element = flow->info.nodes_per_cell,
                                            .components = components,
                                            .precision = flow->posed->run.precision};
    elstar_restriction *nodes = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *vector = NULL;
    check(elstar_restriction_create_strided(flow->info.cells, &options, &nodes));
    check(elstar_restriction_layout(nodes, &layout));
    check(elstar_vector_create(layout, &vector));
    elstar_restriction_destroy(nodes);
    return vector;
}
