/* The problem on a space: its degree, quadrature, constraints and regions. */
#include "poisson/model.h"

#include "common/choices.h"
#include "common/nodes.h"
#include "common/program.h"

#include <inttypes.h>
#include <stdlib.h>

static int coefficient_cost(const problem *posed)
{
    int most = 0;
    for (int i = 0; i < posed->materials.count; i++) {
        const int cost = expression_cost(posed->materials.items[i].values[VALUE]);
        most = cost > most ? cost : most;
    }
    return most + expression_cost(posed->reaction);
}

static void model_constrain(const model *discrete, elstar_space *space)
{
    const conditions *dirichlet = &discrete->posed->dirichlet;
    const char **groups = conditions_groups(dirichlet);
    conditions_check(dirichlet, elstar_space_constrain_groups(space, dirichlet->count, groups,
                                                              ELSTAR_ALL_COMPONENTS));
    free((void *)groups);
}

/* Of the conditions from `first` on, with the number of elements on which each holds. */
static void warn_of_idle(const conditions *given, const int64_t *counts, int first,
                         const char *winner)
{
    int64_t idle = 0;
    for (int i = first; i < given->count; i++) {
        const condition *item = &given->items[i];
        if (counts[i] > 0 || ++idle > MOST_LIKE_WARNINGS)
            continue;
        if (item->group)
            warning("%s has no effect on '%s', where %s overrides it", item->flag, item->group,
                    winner);
        else
            warning("%s without a group has no effect, as no boundary is left for it", item->flag);
    }
    if (idle > MOST_LIKE_WARNINGS)
        warning("%" PRId64 " more such flags have no effect", idle - MOST_LIKE_WARNINGS);
}

static void review_materials(const model *discrete)
{
    const conditions *materials = &discrete->posed->materials;
    if (materials->count == 1)
        return;
    int64_t *counts = conditions_count_elements(materials, discrete->space);
    warn_of_idle(materials, counts, 1, "a later flag");
    if (counts[0] > 0 && discrete->posed->default_conductivity)
        warning("%" PRId64 " of the %" PRId64 " cells are in no group that --conductivity names, "
                "and keep the default of 1; --conductivity without a group sets theirs",
                counts[0], discrete->mesh_info.total_cell_count);
    free(counts);
}

static void review_boundaries(const model *discrete)
{
    const problem *posed = discrete->posed;
    if (posed->default_boundary)
        return;
    conditions both = posed->fluxes;
    both.count += posed->dirichlet.count;
    both.items = allocate(both.count, sizeof *both.items);
    for (int i = 0; i < both.count; i++)
        both.items[i] = i < posed->fluxes.count ? posed->fluxes.items[i]
                                                : posed->dirichlet.items[i - posed->fluxes.count];
    int64_t *counts = conditions_count_elements(&both, discrete->space);
    warn_of_idle(&both, counts, 0, "--dirichlet or a later flag");
    free(counts);
    free(both.items);
}

static elstar_space *create_precise_space(const model *discrete)
{
    elstar_space *precise = NULL;
    check(elstar_space_create(discrete->runtime, discrete->mesh,
                              ELSTAR_OPTIONS(elstar_space_options,
                                             .degree = discrete->space_info.degree,
                                             .like = discrete->space),
                              &precise));
    return precise;
}

void model_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh, model *discrete)
{
    *discrete = (model){.posed = posed,
                        .runtime = runtime,
                        .mesh = mesh,
                        .mesh_info = {.size = sizeof(elstar_mesh_info)}};
    check(elstar_mesh_describe(mesh, &discrete->mesh_info));
    const choices made =
        choices_make(&posed->solver, runtime, &discrete->mesh_info, coefficient_cost(posed));
    const int dimension = discrete->mesh_info.dimension;
    const int factors = dimension * (dimension + 1) / 2 + !expression_is_zero(posed->reaction);
    discrete->rule = made.rule;
    discrete->recomputed = made.recomputed;
    discrete->space = choices_create_space(&made, &posed->run, runtime, mesh, 1, factors);
    discrete->space_info = nodes_describe(discrete->space);
    discrete->precise =
        posed->run.precision == ELSTAR_DOUBLE ? discrete->space : create_precise_space(discrete);
    model_constrain(discrete, discrete->space);
    discrete->all = model_terms(discrete, discrete->precise, discrete->rule);
    review_materials(discrete);
    review_boundaries(discrete);
}

void model_destroy(model *discrete)
{
    terms_destroy(&discrete->all);
    if (discrete->precise != discrete->space)
        elstar_space_destroy(discrete->precise);
    elstar_space_destroy(discrete->space);
}

terms model_terms(const model *discrete, elstar_space *space, quadrature rule)
{
    const site where = {.runtime = discrete->runtime,
                        .mesh = &discrete->mesh_info,
                        .space = space,
                        .precise =
                            nodes_precision(space) == ELSTAR_DOUBLE ? space : discrete->precise,
                        .rule = rule};
    terms all = {0};
    terms_add(&all, &where, &discrete->posed->materials);
    terms_add(&all, &where, &discrete->posed->fluxes);
    return all;
}

coefficient model_conductivity(void)
{
    return (coefficient){.name = "conductivity", .value = VALUE};
}

coefficient model_reaction(const model *discrete, const term *part)
{
    return (coefficient){.name = "reaction",
                         .value = ALPHA,
                         .common = part->given->on_sides ? NULL : discrete->posed->reaction};
}

coefficient model_supply(const model *discrete, const term *part)
{
    return (coefficient){.name = "supply",
                         .value = VALUE,
                         .common = part->given->on_sides ? NULL : discrete->posed->source};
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
