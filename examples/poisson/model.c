/* The problem on a space: its degree, quadrature, constraints and regions. */
#include "poisson/model.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_DEGREE = 4, SOLVER_VECTORS = 8, CHEAP_COEFFICIENTS = 24 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Recomputing trades memory traffic for arithmetic. A GPU can spare that for straight-sided cells,
 * and a CPU only for affine ones. */
static bool recomputing_is_faster(const model *discrete)
{
    const problem *posed = discrete->posed;
    const elstar_mesh_info *mesh = &discrete->mesh_info;
    const bool on_gpu = run_main_device(discrete->runtime).cuda_ordinal >= 0;
    int cost = 0;
    for (int i = 0; i < posed->materials.count; i++)
        cost = larger(cost, expression_cost(posed->materials.items[i].value));
    return mesh->order == 1 && (on_gpu || mesh->affine) &&
           cost + expression_cost(posed->reaction) <= CHEAP_COEFFICIENTS;
}

/* q Gauss points are exact to degree 2q - 1. On cells of order g in d dimensions, the determinant
 * has degree dg - 1, and the flux of a linear function against a test function p + (d - 1)g - 1.
 * With both exact, so are the measure and linear solutions. */
static int default_points(int degree, const elstar_mesh_info *mesh)
{
    const int for_measure = (mesh->dimension * mesh->order + 1) / 2;
    const int for_linear = (degree + (mesh->dimension - 1) * mesh->order + 1) / 2;
    return smaller(larger(degree + 2, larger(for_measure, for_linear)), ELSTAR_MAX_POINTS);
}

static int64_t bytes_per_cell(const model *discrete, int degree)
{
    const int dimension = discrete->mesh_info.dimension;
    const int factors =
        dimension * (dimension + 1) / 2 + !expression_is_zero(discrete->posed->reaction);
    int64_t scalars = SOLVER_VECTORS * tensor_size(degree, dimension) +
                      dimension * tensor_size(discrete->mesh_info.order + 1, dimension);
    if (!discrete->recomputed)
        scalars += factors * tensor_size(discrete->points, dimension);
    return scalars * run_scalar_bytes(&discrete->posed->run) +
           tensor_size(degree + 1, dimension) * (int64_t)sizeof(int32_t);
}

static void check_group(elstar_status status, const condition *item)
{
    if (status != ELSTAR_OK)
        fail("%s: %s", item->flag, elstar_error_message());
}

static void mark_group(const model *discrete, const condition *item, uint8_t *marks)
{
    memset(marks, 0, (size_t)discrete->space_info.node_count);
    check_group(elstar_space_mark_boundary(discrete->space, item->group, marks), item);
}

static void interpolate(const model *discrete, const expression *formula, const uint8_t *marks,
                        double *values)
{
    const int dimension = discrete->mesh_info.dimension;
    double *coordinates = nodes_coordinates(discrete->space, &discrete->mesh_info);
    for (int64_t node = 0; node < discrete->space_info.node_count; node++) {
        if (!marks[node])
            continue;
        double at[EXPRESSION_VARIABLES] = {0};
        memcpy(at, &coordinates[node * dimension], (size_t)dimension * sizeof *at);
        values[node] = expression_evaluate(formula, at);
        if (!isfinite(values[node]))
            fail("%s is %s at %s", expression_label(formula),
                 isnan(values[node]) ? "NaN" : "infinite",
                 nodes_place(discrete->space, &discrete->mesh_info, node));
    }
    free(coordinates);
}

/* The flags go from last to first, each taking the nodes that no later one has. */
static void constrain(model *discrete)
{
    const conditions *dirichlet = &discrete->posed->dirichlet;
    const int64_t node_count = discrete->space_info.node_count;
    uint8_t *marks = allocate(node_count, sizeof *marks);
    double *values = allocate(node_count, sizeof *values);
    discrete->constrained = allocate(node_count, sizeof *discrete->constrained);
    for (int i = dirichlet->count - 1; i >= 0; i--) {
        const condition *item = &dirichlet->items[i];
        check_group(elstar_space_constrain(discrete->space, item->group, ELSTAR_ALL_COMPONENTS),
                    item);
        mark_group(discrete, item, marks);
        for (int64_t node = 0; node < node_count; node++) {
            marks[node] = marks[node] && !discrete->constrained[node];
            discrete->constrained[node] |= marks[node];
        }
        if (!expression_is_zero(item->value))
            interpolate(discrete, item->value, marks, values);
    }
    discrete->boundary_values = model_create_vector(discrete);
    check(elstar_vector_write(discrete->boundary_values, node_count, values));
    free(values);
    free(marks);
}

static void warn_of_idle_fluxes(const model *discrete)
{
    const conditions *fluxes = &discrete->posed->fluxes;
    uint8_t *marks = allocate(discrete->space_info.node_count, sizeof *marks);
    for (int i = 0; i < fluxes->count; i++) {
        mark_group(discrete, &fluxes->items[i], marks);
        bool acts = false;
        for (int64_t node = 0; node < discrete->space_info.node_count && !acts; node++)
            acts = marks[node] && !discrete->constrained[node];
        if (!acts)
            warning("%s has no effect on '%s', where --dirichlet fixes every node",
                    fluxes->items[i].flag, fluxes->items[i].group);
    }
    free(marks);
}

model model_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh)
{
    model discrete = {.posed = posed,
                      .runtime = runtime,
                      .mesh = mesh,
                      .mesh_info = {.size = sizeof(elstar_mesh_info)},
                      .space_info = {.size = sizeof(elstar_space_info)}};
    check(elstar_mesh_describe(mesh, &discrete.mesh_info));
    const int order = smaller(discrete.mesh_info.order, ELSTAR_MAX_NODES - 1);
    const int degree = posed->degree ? posed->degree : larger(DEFAULT_DEGREE, order);
    discrete.points = posed->points ? posed->points : default_points(degree, &discrete.mesh_info);
    if (discrete.points <= degree)
        fail_usage("--points must be above the degree, %d, or the operator is singular", degree);
    discrete.recomputed = posed->solver.geometry == GEOMETRY_AUTOMATIC
                              ? recomputing_is_faster(&discrete)
                              : posed->solver.geometry == GEOMETRY_RECOMPUTED;

    progress("numbering the nodes");
    check(elstar_space_create(runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = degree,
                                             .precision = posed->run.precision,
                                             .batch_count = posed->run.batch_count,
                                             .bytes_per_cell = bytes_per_cell(&discrete, degree)),
                              &discrete.space));
    check(elstar_space_describe(discrete.space, &discrete.space_info));
    constrain(&discrete);
    warn_of_idle_fluxes(&discrete);
    discrete.all = terms_create(&discrete, discrete.points);
    return discrete;
}

void model_destroy(model *discrete)
{
    terms_destroy(&discrete->all);
    elstar_vector_destroy(discrete->boundary_values);
    free(discrete->constrained);
    elstar_space_destroy(discrete->space);
}

elstar_vector *model_create_vector(const model *discrete)
{
    elstar_vector *vector = NULL;
    check(elstar_vector_create(discrete->space_info.layout, &vector));
    return vector;
}

static void add_terms(const model *discrete, const conditions *given, bool boundary, int points,
                      terms *all)
{
    const char **groups = allocate(given->count, sizeof *groups);
    for (int i = 0; i < given->count; i++)
        groups[i] = given->items[i].group;
    for (int i = 0; i < given->count; i++) {
        term next = {.data = &given->items[i], .boundary = boundary};
        check_group(elstar_region_create(discrete->space,
                                         ELSTAR_OPTIONS(elstar_region_options, .boundary = boundary,
                                                        .group = groups[i], .points = points,
                                                        .excluded_count = given->count - i - 1,
                                                        .excluded = &groups[i + 1]),
                                         &next.region),
                    next.data);
        elstar_region_info info = {.size = sizeof info};
        check(elstar_region_describe(next.region, &info));
        if (info.element_count > 0)
            all->items[all->count++] = next;
        else
            elstar_region_destroy(next.region);
    }
    free((void *)groups);
}

terms terms_create(const model *discrete, int points)
{
    const problem *posed = discrete->posed;
    terms all = {.items = allocate(posed->materials.count + posed->fluxes.count, sizeof(term))};
    add_terms(discrete, &posed->materials, false, points, &all);
    add_terms(discrete, &posed->fluxes, true, points, &all);
    return all;
}

void terms_destroy(terms *all)
{
    for (int i = 0; i < all->count; i++)
        elstar_region_destroy(all->items[i].region);
    free(all->items);
}

void term_add_geometry(const term *part, elstar_operator *op, bool position)
{
    check(elstar_region_add_input(part->region, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(part->region, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    if (position)
        check(elstar_region_add_input(part->region, op, ELSTAR_POINT_POSITION, NULL, NULL));
}
