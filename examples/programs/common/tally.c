/* Integrals over a mesh, gathered at its vertices. */
#include "common/tally.h"

#include "common/nodes.h"
#include "common/program.h"

#include <stdlib.h>

tally tally_create(elstar_runtime *runtime, elstar_mesh *mesh, elstar_space *like,
                   elstar_precision precision, int components)
{
    tally integrals = {.components = components};
    check(elstar_space_create(runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 1,
                                             .components = components, .precision = precision,
                                             .like = like, .kind = ELSTAR_SCALARS),
                              &integrals.space));
    elstar_space_info info = {.size = sizeof info};
    check(elstar_space_describe(integrals.space, &info));
    check(elstar_vector_create(info.layout, &integrals.vector));
    integrals.vertex_count = info.node_count;
    integrals.values = allocate(info.length, sizeof *integrals.values);
    integrals.owned = nodes_owned(integrals.space);
    return integrals;
}

void tally_destroy(tally *integrals)
{
    free(integrals->values);
    free(integrals->owned);
    elstar_vector_destroy(integrals->vector);
    elstar_space_destroy(integrals->space);
}

void tally_attach(const tally *integrals, elstar_region *region, elstar_operator *op)
{
    check(elstar_region_add_output(region, op, ELSTAR_SPACE_VALUE, integrals->space,
                                   integrals->vector));
}

void tally_read(tally *integrals)
{
    check(elstar_vector_read(integrals->vector, integrals->vertex_count * integrals->components,
                             integrals->values));
}

double tally_total(const tally *integrals, int component)
{
    long double sum = 0;
    for (int64_t vertex = 0; vertex < integrals->vertex_count; vertex++)
        if (integrals->owned[vertex])
            sum += integrals->values[vertex * integrals->components + component];
    return ranks_sum((double)sum);
}

int64_t tally_peak(const tally *integrals, int component)
{
    int64_t peak = -1;
    double largest = 0;
    for (int64_t vertex = 0; vertex < integrals->vertex_count; vertex++) {
        const double value = integrals->values[vertex * integrals->components + component];
        if (value > largest) {
            largest = value;
            peak = vertex;
        }
    }
    return peak;
}
