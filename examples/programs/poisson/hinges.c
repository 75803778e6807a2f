/* Bodies of the mesh that touch only at a vertex, or in 3-D along an edge. */
#include "poisson/hinges.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

/* What a body has at the nodes that are its alone: each is 0 or 1. */
enum { ANCHORED, SUPPLIED, FACTS };

typedef struct bodies {
    int64_t count;
    int64_t *of_nodes; /* -1 where several touch */
} bodies;

/* Returns facts[body][fact], for free(). */
static double *gather_facts(const model *discrete, const dirichlet *fixed, const bodies *all)
{
    double *facts = allocate(all->count * FACTS, sizeof *facts);
    double *weights = survey_weights(discrete);
    for (int64_t node = 0; node < discrete->on->space_info.node_count; node++) {
        const int64_t body = all->of_nodes[node];
        if (body >= 0 && (fixed->held[node] || weights[node * WEIGHTS + WEIGHT_OF_REACTION] != 0))
            facts[body * FACTS + ANCHORED] = 1;
        if (body >= 0 && weights[node * WEIGHTS + WEIGHT_OF_SUPPLY] != 0)
            facts[body * FACTS + SUPPLIED] = 1;
    }
    free(weights);
    ranks_reduce(ELSTAR_REDUCE_MAX, all->count * FACTS, facts);
    return facts;
}

/* Any rank that has nodes of a supplied body without an anchor ends the run. A body that touches no
 * other is left to floating.c. */
static void require_anchors(const study *on, const bodies *all, const double *facts)
{
    const int64_t part_count = on->mesh_info.part_count;
    int64_t *parts = nodes_parts(on->precise, on->mesh);
    double *hinged = allocate(part_count, sizeof *hinged);
    for (int64_t node = 0; node < on->space_info.node_count; node++)
        hinged[parts[node]] += all->of_nodes[node] < 0;
    ranks_reduce(ELSTAR_REDUCE_SUM, part_count, hinged);
    for (int64_t node = 0; node < on->space_info.node_count; node++) {
        const int64_t body = all->of_nodes[node];
        if (body >= 0 && hinged[parts[node]] > 0 && facts[body * FACTS + SUPPLIED] > 0 &&
            facts[body * FACTS + ANCHORED] == 0)
            fail("the problem has no single solution: the part at %s hangs on a hinge, a mere "
                 "vertex or edge, which conducts nothing; join it along a side, or give it "
                 "--dirichlet, --robin or --reaction",
                 nodes_place(on->precise, &on->mesh_info, node));
    }
    free(hinged);
    free(parts);
}

static void warn_of_contacts(const study *on, const dirichlet *fixed, const bodies *all)
{
    int64_t *sets = allocate(on->space_info.node_count, sizeof *sets);
    for (int64_t node = 0; node < on->space_info.node_count; node++)
        sets[node] = all->of_nodes[node] < 0 && !fixed->held[node] ? 0 : -1;
    double *contact = nodes_least(on->precise, &on->mesh_info, 1, sets);
    char *place = format_point(on->mesh_info.axes, contact);
    if (isfinite(contact[0]))
        warning(
            "parts of the mesh touch at a mere vertex or edge, at %s; any flux through it is due "
            "to the cells' size",
            place);
    free(place);
    free(contact);
    free(sets);
}

void hinges_check(const model *discrete, const dirichlet *fixed)
{
    bodies all = {0};
    check(elstar_space_node_bodies(discrete->on->precise, &all.count, NULL));
    if (all.count == discrete->on->mesh_info.part_count)
        return;
    all.of_nodes = allocate(discrete->on->space_info.node_count, sizeof *all.of_nodes);
    check(elstar_space_node_bodies(discrete->on->precise, &all.count, all.of_nodes));
    double *facts = gather_facts(discrete, fixed, &all);
    require_anchors(discrete->on, &all, facts);
    warn_of_contacts(discrete->on, fixed, &all);
    free(facts);
    free(all.of_nodes);
}
