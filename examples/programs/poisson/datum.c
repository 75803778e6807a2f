/* The constant from which the solver measures u on each part of the mesh. */
#include "poisson/datum.h"

#include "common/nodes.h"
#include "common/program.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A reaction is weak below this fraction of the diffusion in the operator's diagonal. */
static const double weak = 1e-3;

/* What is left of a load below this fraction is the rounding of a constant's. */
static const double noise = 64 * DBL_EPSILON;

typedef struct level {
    double value;
    bool is_loose; /* it has no Dirichlet value, and no more than a weak reaction */
    bool reacts;
} level;

struct datum {
    int64_t node_count, part_count;
    level *parts;
    int64_t *node_parts;
    /* These two are by node, and NULL where the load does not see the constants. */
    bool *owned;
    double *weights; /* the load of u = 1, or on a floating part that of f = 1 */
};

typedef enum summand { PLAIN, ABSOLUTE, WEIGHTED } summand;

/* Returns each part's sum over all ranks, for free(). */
static double *sum_by_part(const datum *levels, const double *values, summand kind)
{
    long double *sums = allocate(levels->part_count, sizeof *sums);
    for (int64_t node = 0; node < levels->node_count; node++)
        if (levels->owned[node])
            sums[levels->node_parts[node]] += kind == ABSOLUTE ? fabs(values[node])
                                              : kind == WEIGHTED
                                                  ? levels->weights[node] * values[node]
                                                  : values[node];
    double *totals = allocate(levels->part_count, sizeof *totals);
    for (int64_t part = 0; part < levels->part_count; part++)
        totals[part] = (double)sums[part];
    free(sums);
    ranks_reduce(ELSTAR_REDUCE_SUM, levels->part_count, totals);
    return totals;
}

/* Those sums over the sums of the weights, and 0 on the parts that are not loose. */
static double *mean_by_part(const datum *levels, const double *values, summand kind)
{
    double *means = sum_by_part(levels, values, kind);
    double *weights = sum_by_part(levels, levels->weights, PLAIN);
    for (int64_t part = 0; part < levels->part_count; part++)
        means[part] = levels->parts[part].is_loose ? means[part] / weights[part] : 0;
    free(weights);
    return means;
}

/* Makes the load sum to 0 on the loose parts. */
static void balance(datum *levels, double *b)
{
    double *means = mean_by_part(levels, b, PLAIN);
    for (int64_t node = 0; node < levels->node_count; node++)
        b[node] -= means[levels->node_parts[node]] * levels->weights[node];
    for (int64_t part = 0; part < levels->part_count; part++)
        levels->parts[part].value += levels->parts[part].reacts ? means[part] : 0;
    free(means);
}

static void remove_from_load(datum *levels, elstar_vector *vector)
{
    double *b = nodes_read(vector);
    double *before = sum_by_part(levels, b, ABSOLUTE);
    for (int64_t node = 0; node < levels->node_count; node++) {
        const level *own = &levels->parts[levels->node_parts[node]];
        b[node] -= own->reacts ? own->value * levels->weights[node] : 0;
    }
    balance(levels, b);
    double *after = sum_by_part(levels, b, ABSOLUTE);
    for (int64_t node = 0; node < levels->node_count; node++) {
        const int64_t part = levels->node_parts[node];
        if (after[part] <= noise * before[part] && levels->weights[node] != 0)
            b[node] = 0;
    }
    /* The first pass's rounding may be large beside what is left. */
    balance(levels, b);
    check(elstar_vector_write(vector, levels->node_count, b));
    free(after);
    free(before);
    free(b);
}

/* Returns whether any part needs a constant. */
static bool choose_levels(datum *levels, budget *budgets, const dirichlet *fixed)
{
    bool any = false;
    for (int64_t part = 0; part < levels->part_count; part++) {
        level *own = &levels->parts[part];
        own->reacts = budgets[part][SURVEY_REACTION] > 0;
        if (budgets[part][SURVEY_REACTION] > weak * budgets[part][SURVEY_DIFFUSION])
            continue;
        own->is_loose = !dirichlet_holds_part(fixed, part);
        if (!own->is_loose)
            own->value = fmin(fmax(fixed->lowest[part], 0), fixed->highest[part]);
        any = any || own->is_loose || own->value != 0;
    }
    return any;
}

static void find_weights(datum *levels, const model *discrete, const dirichlet *fixed)
{
    levels->owned = nodes_owned(discrete->on->precise);
    levels->weights = survey_weights(discrete);
    for (int64_t node = 0; node < levels->node_count; node++) {
        const bool reacts = levels->parts[levels->node_parts[node]].reacts;
        const double *own = &levels->weights[node * WEIGHTS];
        levels->weights[node] =
            fixed->held[node] ? 0 : own[reacts ? WEIGHT_OF_REACTION : WEIGHT_OF_MEASURE];
    }
}

datum *datum_remove(const model *discrete, const survey *data, elstar_vector *load,
                    dirichlet *fixed)
{
    const study *on = discrete->on;
    datum *levels = allocate(1, sizeof *levels);
    *levels = (datum){.node_count = on->space_info.node_count,
                      .part_count = on->mesh_info.part_count,
                      .parts = allocate(on->mesh_info.part_count, sizeof(level))};
    if (!choose_levels(levels, data->parts, fixed)) {
        datum_destroy(levels);
        return NULL;
    }
    levels->node_parts = nodes_parts(on->precise, on->mesh);
    double *values = nodes_read(fixed->values);
    for (int64_t node = 0; node < levels->node_count; node++)
        values[node] -= fixed->held[node] ? levels->parts[levels->node_parts[node]].value : 0;
    check(elstar_vector_write(fixed->values, levels->node_count, values));
    free(values);
    for (int64_t part = 0; part < levels->part_count && !levels->weights; part++)
        if (levels->parts[part].is_loose || levels->parts[part].reacts)
            find_weights(levels, discrete, fixed);
    if (levels->weights)
        remove_from_load(levels, load);
    return levels;
}

void datum_restore(const datum *levels, elstar_vector *rest, elstar_vector *whole)
{
    double *u = nodes_read(rest);
    double *means = levels->weights ? mean_by_part(levels, u, WEIGHTED) : NULL;
    for (int64_t node = 0; means && node < levels->node_count; node++)
        u[node] -= means[levels->node_parts[node]];
    check(elstar_vector_write(rest, levels->node_count, u));
    for (int64_t node = 0; node < levels->node_count; node++)
        u[node] += levels->parts[levels->node_parts[node]].value;
    check(elstar_vector_write(whole, levels->node_count, u));
    free(means);
    free(u);
}

bool datum_has_loose_parts(const datum *levels)
{
    for (int64_t part = 0; levels && part < levels->part_count; part++)
        if (levels->parts[part].is_loose)
            return true;
    return false;
}

void datum_destroy(datum *levels)
{
    if (!levels)
        return;
    free(levels->weights);
    free(levels->owned);
    free(levels->node_parts);
    free(levels->parts);
    free(levels);
}
