/* The problem on a space: its degree, quadrature, constraints and regions. */
#include "poisson/model.h"

#include "common/choices.h"
#include "common/nodes.h"
#include "common/program.h"

#include <stdlib.h>
#include <string.h>

static int coefficient_cost(const problem *posed)
{
    int most = 0;
    for (int i = 0; i < posed->materials.count; i++) {
        const int cost = expression_cost(posed->materials.items[i].value);
        most = cost > most ? cost : most;
    }
    return most + expression_cost(posed->reaction);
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
        nodes_hold(discrete->space, &discrete->mesh_info, item->value, marks, 1,
                   discrete->constrained, values);
    }
    discrete->boundary_values = nodes_create_vector(discrete->space);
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
        if (!ranks_any(acts))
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
    const choices made =
        choices_make(&posed->solver, runtime, &discrete.mesh_info, coefficient_cost(posed));
    const int dimension = discrete.mesh_info.dimension;
    const int factors = dimension * (dimension + 1) / 2 + !expression_is_zero(posed->reaction);
    discrete.rule = made.rule;
    discrete.recomputed = made.recomputed;
    discrete.space = choices_create_space(&made, &posed->run, runtime, mesh, 1, factors);
    check(elstar_space_describe(discrete.space, &discrete.space_info));
    constrain(&discrete);
    warn_of_idle_fluxes(&discrete);
    discrete.all = terms_create(&discrete, discrete.rule);
    return discrete;
}

void model_destroy(model *discrete)
{
    terms_destroy(&discrete->all);
    elstar_vector_destroy(discrete->boundary_values);
    free(discrete->constrained);
    elstar_space_destroy(discrete->space);
}

static void add_terms(const model *discrete, const conditions *given, bool boundary,
                      quadrature rule, terms *all)
{
    const char **groups = allocate(given->count, sizeof *groups);
    for (int i = 0; i < given->count; i++)
        groups[i] = given->items[i].group;
    for (int i = 0; i < given->count; i++) {
        term next = {.data = &given->items[i], .boundary = boundary};
        check_group(elstar_region_create(discrete->space,
                                         ELSTAR_OPTIONS(elstar_region_options, .boundary = boundary,
                                                        .group = groups[i], .points = rule.points,
                                                        .exactness = rule.exactness,
                                                        .excluded_count = given->count - i - 1,
                                                        .excluded = &groups[i + 1]),
                                         &next.whole),
                    next.data);
        elstar_region_info info = {.size = sizeof info};
        check(elstar_region_describe(next.whole, &info));
        if (info.total_element_count == 0)
            elstar_region_destroy(next.whole);
        for (int b = 0; info.total_element_count > 0 && b < info.block_count; b++) {
            next.region = info.blocks[b];
            all->items[all->count++] = next;
            next.whole = NULL;
        }
    }
    free((void *)groups);
}

terms terms_create(const model *discrete, quadrature rule)
{
    const problem *posed = discrete->posed;
    const int most = ELSTAR_MAX_SHAPES * (posed->materials.count + posed->fluxes.count);
    terms all = {.items = allocate(most, sizeof(term))};
    add_terms(discrete, &posed->materials, false, rule, &all);
    add_terms(discrete, &posed->fluxes, true, rule, &all);
    return all;
}

void terms_destroy(terms *all)
{
    for (int i = 0; i < all->count; i++)
        elstar_region_destroy(all->items[i].whole);
    free(all->items);
}

source *model_begin_source(const model *discrete)
{
    return source_begin_embedded(discrete->mesh_info.dimension, discrete->mesh_info.axes);
}

void term_add_geometry(const term *part, elstar_operator *op, bool position)
{
    check(elstar_region_add_input(part->region, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(part->region, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    if (position)
        check(elstar_region_add_input(part->region, op, ELSTAR_POINT_POSITION, NULL, NULL));
}
