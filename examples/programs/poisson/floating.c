/* The parts of a mesh on which nothing fixes the solution's constant. */
#include "poisson/floating.h"

#include "common/nodes.h"
#include "common/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Imbalances, as fractions of the gross supply: what rounding explains; what a mesh explains that
 * only approximates a curved domain, or a surface by flat facets; what nothing explains, however
 * rough the data; and what is not worth a message. */
static const double rounding[] = {[ELSTAR_DOUBLE] = 1e-11, [ELSTAR_SINGLE] = 1e-5};
static const double curved_domain = 1e-4, faceted_surface = 0.05;
static const double never = 0.25;
static const double negligible = 1e-9;

/* How far the quadrature's error may exceed the difference between two rules. */
static const double error_over_difference = 3;

static survey survey_again(const model *discrete, int more_points)
{
    const int points = discrete->on->rule.points;
    return survey_take(discrete, quadrature_of_points(points + more_points <= ELSTAR_MAX_POINTS
                                                          ? points + more_points
                                                          : points - more_points));
}

/* `net` and `gross` may be those of another quadrature than the part's own. */
static bool balances(const model *discrete, const floating_part *part, double net, double gross)
{
    const elstar_mesh_info *mesh = &discrete->on->mesh_info;
    const bool faceted = mesh->order == 1 && mesh->axes > mesh->dimension;
    const double fraction =
        rounding[discrete->posed->common.run.precision] + (faceted        ? faceted_surface
                                                           : mesh->affine ? 0
                                                                          : curved_domain);
    const double explained = fraction * gross + error_over_difference * fabs(net - part->imbalance);
    return fabs(net) <= fmin(explained, never * gross);
}

/* Words that name the part if the mesh has several, for free(). */
static char *name_part(const model *discrete, const floating_part *part)
{
    char *place = format_point(discrete->on->mesh_info.axes, part->point);
    char *words = discrete->on->mesh_info.part_count > 1
                      ? format_text(" on the part of the mesh at %s", place)
                      : format_text("%s", "");
    free(place);
    return words;
}

/* Data that balance exactly seldom do so under a quadrature. Other rules show whether the imbalance
 * is the data's own. There are two, since one may err like the first on rough data. */
static void require_balance(const model *discrete, const floating *found)
{
    static const int more_points[] = {0, 1, 4};
    bool *settled = allocate(found->count, sizeof *settled);
    const floating_part *unsettled = found->parts;
    for (int rule = 0; rule < COUNT(more_points) && unsettled; rule++) {
        survey again = rule > 0 ? survey_again(discrete, more_points[rule]) : (survey){0};
        budget *others = again.parts;
        unsettled = NULL;
        for (int64_t i = found->count - 1; i >= 0; i--) {
            const floating_part *part = &found->parts[i];
            const double net = others ? others[part->number][SURVEY_NET_SUPPLY] : part->imbalance;
            const double gross = others ? others[part->number][SURVEY_GROSS_SUPPLY] : part->gross;
            settled[i] = settled[i] || balances(discrete, part, net, gross);
            unsettled = settled[i] ? unsettled : part;
        }
        survey_destroy(&again);
    }
    free(settled);
    if (unsettled)
        fail("the problem has no solution: nothing fixes the constant%s, so the source and the "
             "boundary fluxes must sum to 0, but they sum to %.6g; balance them, or add "
             "--dirichlet, --robin or --reaction",
             name_part(discrete, unsettled), unsettled->imbalance);
}

static double relative_imbalance(const floating_part *part)
{
    return part->gross > 0 ? fabs(part->imbalance) / part->gross : 0;
}

static void warn_of_removals(const model *discrete, const floating *found)
{
    int64_t count = 0;
    for (int64_t i = 0; i < found->count; i++) {
        const floating_part *part = &found->parts[i];
        if (relative_imbalance(part) <= negligible || ++count > MOST_LIKE_WARNINGS)
            continue;
        char *where = name_part(discrete, part);
        warning("nothing fixes the constant%s, and the source and the boundary fluxes sum to %.3g "
                "instead of 0, which is %.2g%% of their size; a uniform %.3g is removed from the "
                "source",
                where, part->imbalance, 100 * relative_imbalance(part),
                part->imbalance / part->measure);
        free(where);
    }
    if (count > MOST_LIKE_WARNINGS)
        warning("the same holds on %" PRId64 " more parts; see floating_parts",
                count - MOST_LIKE_WARNINGS);
}

floating floating_find(const model *discrete, const survey *data, const dirichlet *fixed)
{
    const int64_t part_count = discrete->on->mesh_info.part_count;
    floating found = {.axes = discrete->on->mesh_info.axes,
                      .parts = allocate(part_count, sizeof *found.parts)};
    budget *budgets = data->parts;
    for (int64_t part = 0; part < part_count; part++)
        if (budgets[part][SURVEY_REACTION] == 0 && !dirichlet_holds_part(fixed, part))
            found.parts[found.count++] =
                (floating_part){.number = part,
                                .imbalance = budgets[part][SURVEY_NET_SUPPLY],
                                .gross = budgets[part][SURVEY_GROSS_SUPPLY],
                                .measure = budgets[part][SURVEY_MEASURE]};
    if (found.count == 0)
        return found;

    int64_t *parts = nodes_parts(data->space, discrete->on->mesh);
    double *corners = nodes_least(data->space, &discrete->on->mesh_info, part_count, parts);
    free(parts);
    for (int64_t i = 0; i < found.count; i++)
        for (int axis = 0; axis < found.axes; axis++)
            found.parts[i].point[axis] = corners[found.parts[i].number * found.axes + axis];
    free(corners);
    require_balance(discrete, &found);
    warn_of_removals(discrete, &found);
    return found;
}

void floating_destroy(floating *found)
{
    free(found->parts);
}

void floating_report(const floating *found, report *out)
{
    if (found->count == 0)
        return;
    report_begin_array(out, "floating_parts");
    for (int64_t i = 0; i < found->count; i++) {
        const floating_part *part = &found->parts[i];
        report_begin_object(out, NULL);
        report_real(out, "removed_source", part->imbalance / part->measure, 4);
        report_real(out, "imbalance", part->imbalance, 4);
        report_real(out, "relative_imbalance", relative_imbalance(part), 3);
        report_reals(out, "point", found->axes, part->point, 6);
        report_end(out);
    }
    report_end(out);
}
