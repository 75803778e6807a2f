/* One case of the benchmark, set up in Elstar. */
#include "bench/workload.h"

#include "bench/kershaw.h"
#include "common/nodes.h"
#include "common/program.h"
#include "common/source.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { CG_VECTORS = 5 };

/* As a fraction of a cell's side. Below 1/6, no cell can fold. */
static const double perturbation = 0.15;

ELSTAR_EMBED(bench_header, "bench/qfunctions.h");
ELSTAR_EMBED(material_header, "bench/material.h");
ELSTAR_EMBED(solid_header, "bench/solid_qfunctions.h");
ELSTAR_EMBED(load_header, "bench/load_qfunction.h");

const char *const workload_headers[] = {bench_header, material_header, solid_header, NULL};

/* A tension, under which the solid is stable without supports. */
const double workload_strain[3][3] = {{0.1, 0.03, 0}, {-0.02, 0.08, 0.04}, {0.01, 0, 0.06}};

/* Boundary vertices stay in their planes, so the volume stays 1. */
static void perturb(void *data, double *point)
{
    const int64_t *cells = data;
    const double phase = 12347.1 * point[0] + 23459.3 * point[1] + 34583.7 * point[2];
    for (int axis = 0; axis < 3; axis++) {
        const double side = 1 / (double)cells[axis];
        if (point[axis] > side / 2 && point[axis] < 1 - side / 2)
            point[axis] += perturbation * side * sin((axis + 1) * phase);
    }
}

static double distance_from_target(const bench_case *spec, const int64_t cells[3])
{
    double dofs = spec->problem->components;
    for (int axis = 0; axis < 3; axis++)
        dofs *= (double)(cells[axis] * spec->degree + 1);
    return fabs(dofs - (double)spec->dofs);
}

static void grow_to_target(const bench_case *spec, int64_t cells[3])
{
    for (int axis = 0;; axis = (axis + 1) % 3) {
        const double before = distance_from_target(spec, cells);
        cells[axis]++;
        if (distance_from_target(spec, cells) >= before) {
            cells[axis]--;
            return;
        }
    }
}

static int64_t kershaw_side(const bench_case *spec)
{
    const double side =
        spec->side > 0 ? (double)spec->side : (cbrt((double)spec->dofs) - 1) / spec->degree;
    return KERSHAW_LAYERS * llround(fmax(side / KERSHAW_LAYERS, 1));
}

elstar_mesh *workload_box(const bench_case *spec)
{
    const bool solved = spec->problem->solved;
    const int64_t side = solved ? kershaw_side(spec) : spec->side;
    double epsilon = spec->epsilon;
    elstar_box_options box = {.size = sizeof box,
                              .dimension = 3,
                              .map = solved ? kershaw_map : perturb,
                              .team = ranks_team(),
                              .shape =
                                  spec->elements == TETRAHEDRA ? ELSTAR_SIMPLEX : ELSTAR_TENSOR};
    box.data = solved ? (void *)&epsilon : box.cells;
    for (int axis = 0; axis < 3; axis++)
        box.cells[axis] = side > 0 ? side : 2;
    if (side == 0)
        grow_to_target(spec, box.cells);
    elstar_mesh *mesh = NULL;
    check(elstar_mesh_create_box(&box, &mesh));
    return mesh;
}

static int nodes_of_degree(const workload *work, int degree)
{
    return work->spec.elements == TETRAHEDRA ? (degree + 1) * (degree + 2) * (degree + 3) / 6
                                             : (int)tensor_size(degree + 1, 3);
}

/* A cell's indices, its stored factors or else its coordinates, and the places of its points. */
static int64_t operator_bytes_per_cell(const workload *work)
{
    const int64_t points = work->points_per_cell;
    const int64_t scalars = work->spec.recomputed
                                ? 3 * (int64_t)nodes_of_degree(work, work->mesh_info.order)
                                : work->spec.problem->physics->factor_count * points;
    return (scalars + (work->spec.elements == AT_POINTS ? 3 * points : 0)) *
               run_scalar_bytes(work->run) +
           work->nodes_per_cell * (int64_t)sizeof(int32_t);
}

static int64_t bytes_with_vectors(const workload *work, int vectors)
{
    vectors += work->spec.recomputed && work->spec.problem->physics->deformed;
    return work->mesh_info.total_cell_count * operator_bytes_per_cell(work) +
           vectors * work->space_info.total_length * run_scalar_bytes(work->run);
}

int64_t workload_traffic(const workload *work)
{
    return bytes_with_vectors(work, 2);
}

int64_t workload_footprint(const workload *work)
{
    return bytes_with_vectors(work, CG_VECTORS);
}

static void create_space(workload *work)
{
    const int components = work->spec.problem->components;
    const int64_t vector_bytes =
        components * tensor_size(work->spec.degree, 3) * run_scalar_bytes(work->run);
    check(elstar_space_create(
        work->runtime, work->mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = work->spec.degree, .components = components,
                       .precision = work->run->precision, .batch_count = work->run->batch_count,
                       .bytes_per_cell = operator_bytes_per_cell(work) + CG_VECTORS * vector_bytes),
        &work->space));
    if (work->spec.problem->solved)
        check(elstar_space_constrain(work->space, NULL, ELSTAR_ALL_COMPONENTS));
    check(elstar_space_describe(work->space, &work->space_info));
}

elstar_operator *workload_begin_operator(const workload *work, const char *name)
{
    source *code = source_begin(3);
    source_add_header(code, "bench/qfunctions.h", bench_header);
    if (work->spec.problem->physics->elastic) {
        source_add_header(code, "bench/material.h", material_header);
        source_add_header(code, "bench/solid_qfunctions.h", solid_header);
    }
    return source_finish(code, work->runtime, name);
}

/* Tetrahedra get the rule that is exact for their mass matrix. */
elstar_region_options workload_rule(const workload *work)
{
    elstar_region_options rule = {.size = sizeof rule};
    if (work->spec.elements == TETRAHEDRA) {
        rule.exactness = 2 * work->spec.degree;
    } else {
        rule.points = work->points;
        rule.quadrature = work->quadrature;
    }
    return rule;
}

elstar_region *workload_region(const workload *work, elstar_space *space)
{
    const elstar_region_options rule = workload_rule(work);
    elstar_region *cells = NULL;
    check(elstar_region_create(space, &rule, &cells));
    return cells;
}

static double *list_points(const workload *work, bool of_weights)
{
    const int64_t count = work->mesh_info.cell_count * work->points_per_cell;
    double places[ELSTAR_MAX_POINTS];
    double weights[ELSTAR_MAX_POINTS];
    check(elstar_rule_evaluate(ELSTAR_GAUSS, work->points, places, weights));
    double *values = allocate(count * (of_weights ? 1 : 3), sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        const int64_t n = work->points;
        const int64_t q[3] = {i % n, i / n % n, i / n / n % n};
        if (of_weights)
            values[i] = weights[q[0]] * weights[q[1]] * weights[q[2]];
        for (int axis = 0; !of_weights && axis < 3; axis++)
            values[3 * i + axis] = places[q[axis]];
    }
    return values;
}

double *workload_point_coordinates(const workload *work)
{
    return list_points(work, false);
}

double *workload_point_weights(const workload *work)
{
    return list_points(work, true);
}

/* NULL unless the case is at points. */
static elstar_points *create_points(const workload *work)
{
    if (work->spec.elements != AT_POINTS)
        return NULL;
    const int64_t count = work->mesh_info.cell_count * work->points_per_cell;
    double *coordinates = workload_point_coordinates(work);
    int64_t *cells = allocate(count, sizeof *cells);
    for (int64_t i = 0; i < count; i++)
        cells[i] = i / work->points_per_cell;
    elstar_points *points = NULL;
    check(elstar_points_create(work->space_info.partition,
                               ELSTAR_OPTIONS(elstar_points_options, .count = count, .cells = cells,
                                              .dimension = 3, .coordinates = coordinates,
                                              .precision = work->run->precision),
                               &points));
    free(cells);
    free(coordinates);
    return points;
}

/* With these, the operator at points is the same as the one with a quadrature. */
static void add_point_weights(const workload *work, elstar_points *points, elstar_operator *setup)
{
    elstar_field field = {.size = sizeof field};
    elstar_layout *layout = NULL;
    double *weights = workload_point_weights(work);
    check(elstar_restriction_create_at_points(points, 1, &field.restriction));
    check(elstar_restriction_layout(field.restriction, &layout));
    check(elstar_vector_create(layout, &field.vector));
    check(elstar_vector_write(field.vector, work->mesh_info.cell_count * work->points_per_cell,
                              weights));
    check(elstar_operator_set_points(setup, points));
    check(elstar_operator_add_input(setup, &field));
    elstar_vector_destroy(field.vector);
    elstar_restriction_destroy(field.restriction);
    free(weights);
}

elstar_vector *workload_linear_function(const workload *work, const double slopes[3][3])
{
    const int components = work->spec.problem->components;
    assert(components <= 3);
    double *x = nodes_coordinates(work->space, &work->mesh_info);
    double *values = allocate(work->space_info.length, sizeof *values);
    for (int axis = 0; axis < 3; axis++) {
        /* Near the mesh, so that rounding does not drown the slopes. */
        const double origin = ranks_max(work->space_info.node_count > 0 ? x[axis] : -INFINITY);
        for (int64_t node = 0; node < work->space_info.node_count; node++)
            for (int c = 0; c < components; c++)
                values[node * components + c] += slopes[c][axis] * (x[3 * node + axis] - origin);
    }
    elstar_vector *u = nodes_create_vector(work->space);
    check(elstar_vector_write(u, work->space_info.length, values));
    free(values);
    free(x);
    return u;
}

static elstar_operator *create_setup(workload *work, elstar_region *cells, elstar_points *points)
{
    const point_physics *physics = work->spec.problem->physics;
    char *name = format_text("%s_factors", physics->name);
    elstar_operator *setup = workload_begin_operator(work, name);
    free(name);
    check(elstar_region_add_input(cells, setup, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    if (points)
        add_point_weights(work, points, setup);
    else
        check(elstar_region_add_input(cells, setup, ELSTAR_POINT_WEIGHT, NULL, NULL));
    if (physics->deformed) {
        work->displacement = workload_linear_function(work, workload_strain);
        check(
            elstar_region_add_input(cells, setup, ELSTAR_SPACE_GRADIENT, NULL, work->displacement));
    }
    check(elstar_operator_add_output(
        setup, ELSTAR_OPTIONS(elstar_field, .components = physics->factor_count)));
    return setup;
}

static void create_operator(workload *work)
{
    const bake_off *problem = work->spec.problem;
    elstar_region *cells = workload_region(work, work->space);
    elstar_region_info info = {.size = sizeof info};
    check(elstar_region_describe(cells, &info));
    work->points_per_cell = info.points_per_element;
    elstar_points *points = create_points(work);
    elstar_operator *setup = create_setup(work, cells, points);

    char *name = format_text("%s_%d", problem->physics->name, problem->components);
    const elstar_quantity active =
        problem->physics->gradient ? ELSTAR_SPACE_GRADIENT : ELSTAR_SPACE_VALUE;
    work->op = workload_begin_operator(work, name);
    if (points)
        check(elstar_operator_set_points(work->op, points));
    check(elstar_operator_add_input(work->op, ELSTAR_OPTIONS(elstar_field, .derived = setup,
                                                             .recomputed = work->spec.recomputed)));
    check(elstar_region_add_input(cells, work->op, active, NULL, NULL));
    check(elstar_region_add_output(cells, work->op, active, NULL, NULL));
    work->graph = run_prepare(work->run, work->op);
    if (!problem->solved) /* a solve is tuned when that repays it, as any user's is */
        check(elstar_operator_tune(work->op));
    free(name);
    elstar_operator_destroy(setup);
    elstar_points_destroy(points);
    elstar_region_destroy(cells);
}

/* b = A x for a rough x. The Laplacian has no boundary condition, and such a b is in its range. */
static void make_rough_load(workload *work)
{
    const int64_t length = work->space_info.length;
    double *values = allocate(length, sizeof *values);
    uint64_t state = 1;
    for (int64_t i = 0; i < length; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        values[i] = (double)(state >> 40U) * 0x1p-23 - 1;
    }
    check(elstar_vector_write(work->x, length, values));
    free(values);
    check(elstar_operator_apply(work->op, work->x, work->b));
    check(elstar_vector_wait(work->b));
}

static void integrate_load(workload *work)
{
    source *code = source_begin(3);
    source_add_header(code, "bench/load_qfunction.h", load_header);
    elstar_operator *load = source_finish(code, work->runtime, "sine_load");
    elstar_region *cells = workload_region(work, work->space);
    check(elstar_region_add_input(cells, load, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(cells, load, ELSTAR_POINT_WEIGHT, NULL, NULL));
    check(elstar_region_add_input(cells, load, ELSTAR_POINT_POSITION, NULL, NULL));
    check(elstar_region_add_output(cells, load, ELSTAR_SPACE_VALUE, NULL, NULL));
    check(elstar_operator_apply(load, NULL, work->b));
    elstar_region_destroy(cells);
    elstar_operator_destroy(load);
}

workload workload_create(const bench_case *spec, const run_flags *run, elstar_runtime *runtime,
                         elstar_mesh *mesh)
{
    const bool collocated = spec->problem->collocated;
    workload work = {.spec = *spec,
                     .run = run,
                     .runtime = runtime,
                     .mesh = mesh,
                     .mesh_info = {.size = sizeof(elstar_mesh_info)},
                     .space_info = {.size = sizeof(elstar_space_info)},
                     .points = spec->degree + (collocated ? 1 : 2),
                     .quadrature = collocated ? ELSTAR_GAUSS_LOBATTO : ELSTAR_GAUSS};
    check(elstar_mesh_describe(mesh, &work.mesh_info));
    const elstar_shape shape = spec->elements == TETRAHEDRA ? ELSTAR_SIMPLEX : ELSTAR_TENSOR;
    if (work.mesh_info.dimension != 3 ||
        work.mesh_info.shape_counts[shape] != work.mesh_info.total_cell_count)
        fail("the bake-off problems need hexahedra, but this mesh has other cells");
    work.nodes_per_cell = nodes_of_degree(&work, spec->degree);
    work.points_per_cell = nodes_of_degree(&work, work.points - 1); /* until the region says */
    const double began = seconds_now();
    create_space(&work);
    create_operator(&work);
    work.b = nodes_create_vector(work.space);
    work.x = nodes_create_vector(work.space);
    if (spec->problem->solved)
        integrate_load(&work);
    check(elstar_runtime_wait(runtime));
    work.setup_seconds = seconds_since(began);
    if (!spec->problem->solved)
        make_rough_load(&work);
    return work;
}

void workload_destroy(workload *work)
{
    elstar_vector_destroy(work->x);
    elstar_vector_destroy(work->b);
    elstar_vector_destroy(work->displacement);
    elstar_operator_destroy(work->op);
    elstar_space_destroy(work->space);
}

static void apply(void *state, int64_t count)
{
    workload *work = state;
    for (int64_t i = 0; i < count; i++)
        check(elstar_operator_apply(work->op, work->b, work->x));
    check(elstar_vector_wait(work->x));
}

static double iterate(void *state, int iterations)
{
    workload *work = state;
    elstar_cg_result result = {.size = sizeof result};
    check(elstar_vector_fill(work->x, 0));
    check(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = work->op, .tolerance = -1,
                                         .max_iterations = iterations),
                          work->b, work->x, &result));
    check(elstar_runtime_wait(work->runtime));
    if (result.iterations != iterations || !isfinite(result.residual))
        fail("%s at degree %d: CG ends early, so it cannot be timed; give more --dofs, or --no-cg",
             work->spec.problem->name, work->spec.degree);
    return result.residual;
}

contestant workload_contestant(workload *work)
{
    return (contestant){.state = work, .apply = apply, .iterate = iterate, .spins = true};
}

geometry_nodes geometry_nodes_create(const workload *work)
{
    elstar_space *space = NULL;
    elstar_space_info info = {.size = sizeof info};
    check(elstar_space_create(
        work->runtime, work->mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = work->mesh_info.order, .like = work->space),
        &space));
    check(elstar_space_describe(space, &info));
    const geometry_nodes nodes = {.count = info.node_count,
                                  .coordinates = nodes_coordinates(space, &work->mesh_info),
                                  .cells = nodes_of_cells(space, &work->mesh_info)};
    elstar_space_destroy(space);
    return nodes;
}

void geometry_nodes_destroy(geometry_nodes *nodes)
{
    free(nodes->cells);
    free(nodes->coordinates);
}
