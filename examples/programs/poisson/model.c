/* The problem on a space, and its forms. */
#include "poisson/model.h"

#include "common/groups.h"
#include "common/nodes.h"
#include "common/program.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(physics_header, "poisson/physics.h");

/* Warns of the conditions from `first` on that hold on no element, according to `counts`. */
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

static void review_cells(const study *on, const conditions *given, bool is_material)
{
    if (given->count == 1)
        return;
    int64_t *counts = conditions_count_elements(given, on->space);
    warn_of_idle(given, counts, 1, "a later flag");
    if (is_material && counts[0] > 0 && given->is_default)
        warning("%" PRId64 " of the %" PRId64 " cells are in no group that %s names, and keep the "
                "default of 1; %s without a group sets theirs",
                counts[0], on->mesh_info.total_cell_count, given->flags, given->flags);
    free(counts);
}

/* Curves and points override no side. */
static void review_boundaries(const problem *posed, const study *on)
{
    group_table table = groups_list(on->mesh);
    conditions both = posed->fluxes;
    both.items = allocate(both.count + posed->dirichlet.count, sizeof *both.items);
    for (int i = 0; i < both.count; i++)
        both.items[i] = posed->fluxes.items[i];
    for (int i = 0; i < posed->dirichlet.count; i++) {
        const char *group = posed->dirichlet.items[i].group;
        if (!group || groups_find(&table, group, true) >= 0)
            both.items[both.count++] = posed->dirichlet.items[i];
    }
    int64_t *counts = conditions_count_elements(&both, on->space);
    warn_of_idle(&both, counts, 0, "--dirichlet or a later flag");
    free(counts);
    free(both.items);
    groups_destroy(&table);
}

/* The factors of the coefficients in one form. */
typedef struct factors {
    double conductivity, reaction, transfer;
    double rest; /* of those that are no part of a simple problem's operator */
} factors;

static const factors as_given = {1, 1, 1, 1};

static formulation formulate(const model *discrete, elstar_space *space, factors by,
                             formulation_options options)
{
    const problem *posed = discrete->posed;
    const int axes = discrete->on->mesh_info.axes;
    int conductivities = 1;
    for (int i = 0; i < posed->conductivity.count; i++)
        conductivities = posed->conductivity.items[i].count > 1 ? axes : conductivities;
    const bool has_rate = posed->final_time > 0 || posed->eigenvalue_count > 0;
    const coefficient all[] = {
        {"conductivity", &posed->conductivity, 0, conductivities, POSITIVE, by.conductivity},
        {"reaction", &posed->reaction, 0, 1, NOT_NEGATIVE, by.reaction},
        {"transfer", &posed->fluxes, ALPHA, 1, NOT_NEGATIVE, by.transfer},
        {"inflow", &posed->fluxes, VALUE, 1, ANY_VALUE, by.rest},
        {"source", &posed->source, 0, 1, ANY_VALUE, by.rest},
        {"velocity", &posed->velocity, 0, axes, ANY_VALUE, by.rest},
        {"capacity", &posed->capacity, 0, 1, POSITIVE, has_rate ? by.rest : 0},
        {"exact", &posed->exact, 0, 1, ANY_VALUE, by.rest}};
    char *definitions =
        format_text("#define AXES %d\n#define CONDUCTIVITIES %d\n#define HAS_RATE %d\n"
                    "#define LARGEST %.17e\n",
                    axes, conductivities, has_rate, DBL_MAX);
    options.path = "poisson/physics.h";
    options.physics = physics_header;
    options.definitions = definitions;
    options.axes = axes;
    options.coefficient_count = COUNT(all);
    options.coefficients = all;
    const formulation made = formulation_create(space, &options);
    free(definitions);
    return made;
}

static void add_terms(const model *discrete, const formulation *made, const char *cell,
                      const char *side)
{
    check(elstar_form_add(made->form, ELSTAR_OPTIONS(elstar_term, .function = cell)));
    if (side)
        formulation_add_term(made, side, &discrete->posed->fluxes);
}

void model_renew(model *discrete)
{
    formulation_destroy(&discrete->physics);
    discrete->physics = formulate(
        discrete, discrete->on->precise, as_given,
        (formulation_options){.supports = &discrete->posed->dirichlet,
                              .form = study_form_options(discrete->on, discrete->on->rule)});
    add_terms(discrete, &discrete->physics, "balance", "exchange");
}

model model_create(const problem *posed, study *on)
{
    const int dimension = on->mesh_info.dimension;
    problem_require_axes(posed, on->mesh_info.axes);
    study_discretize(on, ELSTAR_SCALARS,
                     dimension * (dimension + 1) / 2 +
                         !conditions_are_zero(&posed->reaction, 0, 1));
    review_cells(on, &posed->conductivity, true);
    review_cells(on, &posed->capacity, true);
    review_cells(on, &posed->source, false);
    review_cells(on, &posed->reaction, false);
    review_cells(on, &posed->velocity, false);
    if (!posed->default_boundary)
        review_boundaries(posed, on);
    model discrete = {.posed = posed, .on = on};
    model_renew(&discrete);
    return discrete;
}

void model_destroy(model *discrete)
{
    formulation_destroy(&discrete->physics);
}

double *model_moments(const model *discrete, const char *cell, const char *side, quadrature rule,
                      bool on_host, elstar_space *space)
{
    formulation made =
        formulate(discrete, space, as_given,
                  (formulation_options){.on_host = on_host,
                                        .strict = true,
                                        .frozen = true,
                                        .form = study_form_options(discrete->on, rule)});
    add_terms(discrete, &made, cell, side);
    elstar_vector *moments = nodes_create_vector(space);
    check(elstar_form_residual(made.form, NULL, NULL, moments));
    double *values = nodes_read(moments);
    elstar_vector_destroy(moments);
    formulation_destroy(&made);
    return values;
}

/* A position, or a product of several lengths, may be beyond a float, but not beyond a double. */
formulation model_scale(const model *discrete, double stiffness, double length)
{
    const problem *posed = discrete->posed;
    const study *on = discrete->on;
    const bool single = on->space != on->precise;
    const bool exchanges = !conditions_are_zero(&posed->fluxes, ALPHA, 1);
    formulation_options options = {
        .on_host = single, .supports = &posed->dirichlet, .form = study_form_options(on, on->rule)};
    const double unit = options.form.length_unit = single ? length : 1;
    const int d = on->mesh_info.dimension;
    const formulation made = formulate(discrete, on->space,
                                       (factors){.conductivity = pow(unit, d - 2) / stiffness,
                                                 .reaction = pow(unit, d) / stiffness,
                                                 .transfer = pow(unit, d - 1) / stiffness},
                                       options);
    add_terms(discrete, &made, "balance", exchanges ? "exchange" : NULL);
    return made;
}
