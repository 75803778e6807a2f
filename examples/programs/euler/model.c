/* The problem on the nodes of a mesh, with its state. */
#include "euler/model.h"

#include "common/nodes.h"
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
                                       .data = &box,
                                       .shock_limit = posed->shock_limit};
    elstar_dg *dg = NULL;
    check(elstar_dg_create(runtime, mesh, &options, &dg));
    physics_destroy_law(&law);
    elstar_mesh_destroy(mesh);
    return dg;
}

static elstar_vector *create_vector(const model *flow, int components, elstar_precision precision)
{
    const elstar_strided_options options = {.size = sizeof options,
                                            .nodes_per_element = flow->info.nodes_per_cell,
                                            .components = components,
                                            .precision = precision};
    elstar_restriction *nodes = NULL;
    check(elstar_restriction_create_strided(flow->info.cells, &options, &nodes));
    elstar_layout *layout = NULL;
    elstar_vector *vector = NULL;
    check(elstar_restriction_layout(nodes, &layout));
    check(elstar_vector_create(layout, &vector));
    elstar_restriction_destroy(nodes);
    return vector;
}

/* How far single precision moves the nodes, over the width of the mesh. */
static double rounding_of_places(const model *flow)
{
    const int d = flow->info.dimension, nodes = flow->info.nodes_per_cell;
    double *x = nodes_read(flow->info.precise_coordinates);
    double error = 0, width = 0;
    for (int axis = 0; axis < d; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (int64_t n = 0; n < flow->node_count; n++) {
            const double own = x[(n / nodes * d + axis) * nodes + n % nodes];
            error = fmax(error, fabs(own - (float)own));
            least = fmin(least, own);
            most = fmax(most, own);
        }
        width = fmax(width, ranks_max(most) + ranks_max(-least));
    }
    free(x);
    return ranks_max(error) / width;
}

/* Far from the origin a formula needs its places in double, which the time steps do not have. */
static void set_initial_state(model *flow)
{
    if (flow->info.precise_coordinates != flow->info.coordinates &&
        problem_steps_need_places(flow->posed) && rounding_of_places(flow) > 1e-4)
        fail("the mesh lies too far from the origin for single precision to evaluate the state on "
             "its boundary, or the source; move the mesh, or use --precision double");
    elstar_vector *state = model_begin_from_places(flow, flow->u, flow->info.variables);
    check(elstar_qfunction_apply(flow->fields.initial_state, 1, &flow->info.precise_coordinates, 1,
                                 &state));
    model_end_from_places(state, flow->u);
}

static elstar_dg_probes *place_probes(const model *flow)
{
    const int count = flow->posed->probe_count, d = flow->info.dimension;
    double *points = allocate(count * d, sizeof *points);
    elstar_dg_probes *probes = NULL;
    for (int i = 0; i < count * d; i++)
        points[i] = flow->posed->probes[i / d].values[i % d];
    check(elstar_dg_probes_create(flow->dg, count, points, &probes));
    free(points);
    return probes;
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
             "GROUP=KIND, such as wall, or leave out GROUP= for all of them",
             flow.info.unnamed_sides);
    flow.probes = posed->probe_count > 0 ? place_probes(&flow) : NULL;
    flow.node_count = flow.info.cell_count * flow.info.nodes_per_cell;
    flow.fields = physics_create_fields(posed, runtime, flow.info.dimension);
    check(elstar_vector_create(flow.info.layout, &flow.u));
    if (posed->state != STATE_NONE)
        set_initial_state(&flow);
    return flow;
}

void model_destroy(model *flow)
{
    elstar_vector_destroy(flow->u);
    free(flow->method);
    physics_destroy_fields(&flow->fields);
    elstar_dg_probes_destroy(flow->probes);
    elstar_dg_destroy(flow->dg);
}

elstar_vector *model_create_vector(const model *flow, int components)
{
    return create_vector(flow, components, flow->posed->run.precision);
}

elstar_vector *model_begin_from_places(const model *flow, elstar_vector *result, int components)
{
    return flow->info.precise_coordinates == flow->info.coordinates
               ? result
               : create_vector(flow, components, ELSTAR_DOUBLE);
}

void model_end_from_places(elstar_vector *computed, elstar_vector *result)
{
    if (computed == result)
        return;
    check(elstar_vector_copy(computed, result));
    elstar_vector_destroy(computed);
}
