/* Integrals of the data around each vertex of the mesh. */
#include "poisson/survey.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

static elstar_space *create_space(const study *on, int degree, int components)
{
    elstar_space *space = NULL;
    check(elstar_space_create(on->runtime, on->mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = degree,
                                             .components = components, .like = on->space,
                                             .kind = ELSTAR_SCALARS),
                              &space));
    return space;
}

static void sum_by_part(const study *on, survey *data)
{
    const int64_t part_count = on->mesh_info.part_count;
    int64_t *parts = nodes_parts(data->space, on->mesh);
    bool *owned = nodes_owned(data->space);
    data->parts = allocate(part_count, sizeof *data->parts);
    for (int64_t vertex = 0; vertex < data->vertex_count; vertex++)
        for (int c = 0; owned[vertex] && c < SURVEY_COMPONENTS; c++)
            data->parts[parts[vertex]][c] += data->vertices[vertex][c];
    ranks_reduce(ELSTAR_REDUCE_SUM, part_count * SURVEY_COMPONENTS, *data->parts);
    for (int64_t part = 0; part < part_count; part++)
        for (int c = 0; c < SURVEY_COMPONENTS; c++)
            data->whole[c] += data->parts[part][c];
    free(owned);
    free(parts);
}

survey survey_take(const model *discrete, quadrature rule)
{
    survey data = {.space = create_space(discrete->on, 1, SURVEY_COMPONENTS)};
    data.vertex_count = nodes_describe(data.space).node_count;
    data.vertices =
        (budget *)model_moments(discrete, "survey_cell", "survey_side", rule, false, data.space);
    /* The measure around a vertex is about that of a cell. */
    for (int64_t v = 0; v < data.vertex_count; v++)
        data.vertices[v][SURVEY_DIFFUSION] *=
            4 / pow(data.vertices[v][SURVEY_MEASURE], 2.0 / discrete->on->mesh_info.dimension);
    sum_by_part(discrete->on, &data);
    if (data.whole[SURVEY_FAULTS] != 0) {
        free(model_moments(discrete, "survey_cell", "survey_side", rule, true, data.space));
        /* The host has rounded otherwise than the kernel, or the expression holds the normal. */
        fail("an expression is out of its range somewhere, or just at its edge, such as a "
             "conductivity of 0");
    }
    for (int c = 0; c < SURVEY_COMPONENTS; c++)
        if (!isfinite(data.whole[c]))
            fail("an integral of the data overflows; give the problem in other units");
    return data;
}

void survey_destroy(survey *data)
{
    free(data->parts);
    free(data->vertices);
    elstar_space_destroy(data->space);
}

double *survey_weights(const model *discrete)
{
    const study *on = discrete->on;
    elstar_space *space = create_space(on, on->space_info.degree, WEIGHTS);
    double *weights = model_moments(discrete, "weigh_cell", "weigh_side", on->rule, false, space);
    elstar_space_destroy(space);
    return weights;
}
