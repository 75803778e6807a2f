/* The parts of a mesh on which nothing fixes the solution's constant. */
#include "poisson/floating.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

/* Imbalances, as fractions of the gross supply: what rounding explains; what a mesh explains that
 * only approximates a curved domain, or a surface by flat facets; and what nothing explains,
 * however rough the data. */
static const double rounding[] = {[ELSTAR_DOUBLE] = 1e-11, [ELSTAR_SINGLE] = 1e-5};
static const double curved_domain = 1e-4, faceted_surface = 0.05;
static const double never = 0.25;

/* How far the quadrature's error may exceed the difference between two rules. */
static const double error_over_difference = 3;

typedef struct budget {
    double net, gross, reaction;
    int64_t vertex; /**< one of the part's, or -1 if this rank owns none */
} budget;

struct floating {
    int64_t node_count, part_count;
    int64_t *node_parts;
    bool *owned;    /**< [node] */
    bool *floats;   /**< [part] */
    double *masses; /**< [node] */
};

/* One for each part, for free(). */
static budget *take_budgets(const model *discrete, const tally *survey)
{
    const int64_t part_count = discrete->mesh_info.part_count;
    int64_t *vertex_parts = nodes_parts(survey->space, discrete->mesh);
    double(*sums)[SURVEY_COMPONENTS] = allocate(part_count, sizeof *sums);
    budget *budgets = allocate(part_count, sizeof *budgets);
    for (int64_t part = 0; part < part_count; part++)
        budgets[part].vertex = -1;
    for (int64_t vertex = survey->vertex_count - 1; vertex >= 0; vertex--) {
        if (!survey->owned[vertex])
            continue;
        for (int c = 0; c < SURVEY_COMPONENTS; c++)
            sums[vertex_parts[vertex]][c] += survey->values[vertex * SURVEY_COMPONENTS + c];
        budgets[vertex_parts[vertex]].vertex = vertex;
    }
    ranks_reduce(ELSTAR_REDUCE_SUM, part_count * SURVEY_COMPONENTS, *sums);
    for (int64_t part = 0; part < part_count; part++)
        budgets[part] = (budget){sums[part][SURVEY_NET_SUPPLY], sums[part][SURVEY_GROSS_SUPPLY],
                                 sums[part][SURVEY_REACTION], budgets[part].vertex};
    free(sums);
    free(vertex_parts);
    return budgets;
}

static budget *take_budgets_again(const model *discrete, int more_points)
{
    const int finer = discrete->rule.points + more_points;
    terms all = terms_create(
        discrete, quadrature_of_points(
                      finer <= ELSTAR_MAX_POINTS ? finer : discrete->rule.points - more_points));
    load given = load_create(discrete, &all);
    budget *budgets = take_budgets(discrete, &given.survey);
    load_destroy(&given);
    terms_destroy(&all);
    return budgets;
}

static bool balances(const model *discrete, const budget *first, const budget *second)
{
    const elstar_mesh_info *mesh = &discrete->mesh_info;
    const bool faceted = mesh->order == 1 && mesh->axes > mesh->dimension;
    const double fraction =
        rounding[discrete->posed->run.precision] + (faceted        ? faceted_surface
                                                    : mesh->affine ? 0
                                                                   : curved_domain);
    const double explained =
        fraction * second->gross + error_over_difference * fabs(second->net - first->net);
    return fabs(second->net) <= fmin(explained, never * second->gross);
}

static _Noreturn void refuse(const model *discrete, const tally *survey, const budget *part)
{
    const char *where = "";
    if (discrete->mesh_info.part_count > 1)
        where = format_text(" on the part of the mesh at %s",
                            nodes_place(survey->space, &discrete->mesh_info, part->vertex));
    fail("the problem has no solution: nothing fixes the constant%s, so the source and the "
         "boundary fluxes must sum to 0, but they sum to %.6g; balance them, or add --dirichlet, "
         "--robin or --reaction",
         where, part->net);
}

/* Data that balance exactly seldom do so under a quadrature. Other rules show whether the imbalance
 * is the data's own. There are two, since one may err like the first on rough data. */
static void require_balance(const model *discrete, const tally *survey, const floating *parts,
                            const budget *budgets)
{
    static const int more_points[] = {0, 1, 4};
    bool *settled = allocate(parts->part_count, sizeof *settled);
    int64_t unsettled = 0;
    for (int rule = 0; rule < COUNT(more_points) && unsettled >= 0; rule++) {
        budget *others = rule > 0 ? take_budgets_again(discrete, more_points[rule]) : NULL;
        unsettled = -1;
        for (int64_t part = parts->part_count - 1; part >= 0; part--) {
            const budget *second = others ? &others[part] : &budgets[part];
            if (!parts->floats[part] || balances(discrete, &budgets[part], second))
                settled[part] = true;
            if (!settled[part])
                unsettled = part;
        }
        free(others);
    }
    if (unsettled >= 0 && budgets[unsettled].vertex >= 0) /* or else another rank ends the run */
        refuse(discrete, survey, &budgets[unsettled]);
    free(settled);
}

floating *floating_find(const model *discrete, const load *given)
{
    floating *parts = allocate(1, sizeof *parts);
    parts->node_count = discrete->space_info.node_count;
    parts->part_count = discrete->mesh_info.part_count;
    parts->node_parts = nodes_parts(discrete->space, discrete->mesh);
    parts->floats = allocate(parts->part_count, sizeof *parts->floats);

    budget *budgets = take_budgets(discrete, &given->survey);
    double *fixed = allocate(parts->part_count, sizeof *fixed);
    for (int64_t node = 0; node < parts->node_count; node++)
        fixed[parts->node_parts[node]] += discrete->constrained[node];
    ranks_reduce(ELSTAR_REDUCE_SUM, parts->part_count, fixed);
    for (int64_t part = 0; part < parts->part_count; part++)
        parts->floats[part] = budgets[part].reaction == 0 && fixed[part] == 0;
    free(fixed);
    require_balance(discrete, &given->survey, parts, budgets);
    free(budgets);

    bool any = false;
    for (int64_t part = 0; part < parts->part_count; part++)
        any = any || parts->floats[part];
    if (!any) {
        floating_destroy(parts);
        return NULL;
    }
    parts->owned = nodes_owned(discrete->space);
    parts->masses = nodes_read(given->masses);
    return parts;
}

/* On each floating part, subtracts the multiple of `direction` that makes the vector orthogonal to
 * `weights`. NULL stands for ones. */
static void project(const floating *parts, elstar_vector *vector, const double *direction,
                    const double *weights)
{
    double *values = nodes_read(vector);
    struct {
        long double vector, direction;
    } *products = allocate(parts->part_count, sizeof *products);
    for (int64_t node = 0; node < parts->node_count; node++) {
        const double weight = parts->owned[node] * (weights ? weights[node] : 1);
        products[parts->node_parts[node]].vector += weight * values[node];
        products[parts->node_parts[node]].direction += weight * (direction ? direction[node] : 1);
    }
    double(*totals)[2] = allocate(parts->part_count, sizeof *totals);
    for (int64_t part = 0; part < parts->part_count; part++) {
        totals[part][0] = (double)products[part].vector;
        totals[part][1] = (double)products[part].direction;
    }
    ranks_reduce(ELSTAR_REDUCE_SUM, 2 * parts->part_count, *totals);
    for (int64_t node = 0; node < parts->node_count; node++) {
        const int64_t part = parts->node_parts[node];
        if (parts->floats[part])
            values[node] -= totals[part][0] / totals[part][1] * (direction ? direction[node] : 1);
    }
    check(elstar_vector_write(vector, parts->node_count, values));
    free(totals);
    free(products);
    free(values);
}

void floating_balance(const floating *parts, elstar_vector *b)
{
    if (parts)
        project(parts, b, parts->masses, NULL);
}

void floating_center(const floating *parts, elstar_vector *u)
{
    if (parts)
        project(parts, u, NULL, parts->masses);
}

void floating_destroy(floating *parts)
{
    if (!parts)
        return;
    free(parts->masses);
    free(parts->owned);
    free(parts->floats);
    free(parts->node_parts);
    free(parts);
}
