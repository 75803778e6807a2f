/* The geometry of cells from their nodes' coordinates: one task for each batch, and a check. */
#include <inttypes.h>

#include "codelets/geometry/geometry.h"
#include "element/cell_array.h"

enum { COORDINATES = GEOMETRY_RESULTS, OPERANDS };

struct call {
    struct tensor_cells cells;
    struct operand {
        elstar_vector *given;
        struct cell_array array;
        elstar_layout *layout;
        elstar_vector *native;
    } operands[OPERANDS];
    struct buffer table;
    struct buffer *folded; /* [batch] */
    struct history history;
};

static void call_clear(struct call *call)
{
    for (int i = 0; i < OPERANDS; i++) {
        object_release(call->operands[i].native);
        object_release(call->operands[i].array.converted);
    }
    buffer_free(&call->table);
    buffers_free(call->folded, call->cells.partition->batch_count);
    history_clear(&call->history);
}

static struct call call_of(const elstar_geometry_options *given, elstar_vector *coordinates)
{
    const int d = given->dimension;
#define OPERAND(vector, ...)                                                                       \
    {                                                                                              \
        .given = given->vector, .array = {.name = #vector, __VA_ARGS__ }                           \
    }
    return (struct call){
        .cells = {"geometry", given->cells, coordinates->layout->precision, d, given->degree + 1},
        .operands = {[GEOMETRY_DERIVATIVES] = OPERAND(derivatives, .components = d * d),
                     [GEOMETRY_JACOBIAN] = OPERAND(jacobian, .components = 1),
                     [GEOMETRY_INVERSE_JACOBIAN] = OPERAND(inverse_jacobian, .components = 1),
                     [GEOMETRY_COFACTORS] = OPERAND(cofactors, .components = d * d),
                     [GEOMETRY_FACTORS] = OPERAND(factors, .components = d * (d + 1) / 2),
                     [GEOMETRY_MASS] = OPERAND(mass, .components = 1),
                     [GEOMETRY_METRICS] = OPERAND(metrics, .components = d * d),
                     [GEOMETRY_NORMALS] =
                         OPERAND(normals, .components = 2 * d * d, .on_sides = true),
                     [GEOMETRY_AREAS] = OPERAND(areas, .components = 2 * d, .on_sides = true),
                     [COORDINATES] = {.given = coordinates,
                                      .array = {.name = "coordinates", .components = d}}}};
#undef OPERAND
}

static elstar_status check_operands(struct call *call)
{
    struct operand *operands = call->operands;
    for (int i = OPERANDS - 1; i >= 0; i--) {
        if (!operands[i].given)
            continue;
        for (int j = i + 1; j < OPERANDS; j++)
            REQUIRE(operands[i].given != operands[j].given,
                    "geometry: the same vector is both `%s` and `%s`", operands[i].array.name,
                    operands[j].array.name);
        TRY(cell_array_layout(&call->cells, &operands[i].array, operands[i].given,
                              &operands[i].layout));
    }
    return ELSTAR_OK;
}

static int host_node(const struct call *call, int batch)
{
    return layout_host_node(call->operands[COORDINATES].layout, batch);
}

static elstar_status upload_table(struct call *call)
{
    const int n = call->cells.n;
    double table[ELSTAR_MAX_NODES * (ELSTAR_MAX_NODES + 1)];
    TRY(lobatto_derivatives(n, table, table + n * n));
    return buffer_upload(&call->table, host_node(call, 0), table, n * (n + 1), sizeof *table);
}

static elstar_status submit_batch(struct submission *submission, struct call *call, int b)
{
    struct geometry_step step = {.shape = tensor_cells_shape(&call->cells, b),
                                 .precision = call->cells.precision,
                                 .table = &call->table,
                                 .coordinates = &call->operands[COORDINATES].native->buffers[b],
                                 .folded = &call->folded[b]};
    if (step.shape.count == 0)
        return ELSTAR_OK;
    for (int i = 0; i < GEOMETRY_RESULTS; i++)
        step.results[i] = call->operands[i].native ? &call->operands[i].native->buffers[b] : NULL;
    SCOPED int32_t *zeros = NULL;
    TRY(ALLOCATE(zeros, step.shape.count));
    TRY(buffer_upload(&call->folded[b], host_node(call, b), zeros, step.shape.count,
                      sizeof *zeros));

    struct buffer temporary __attribute__((cleanup(buffer_free))) = {0};
    struct commands commands =
        commands_begin(submission, partition_site(call->cells.partition, b),
                       (struct label){FAMILY_GEOMETRY, "geometry", b, URGENCY_NORMAL});
    geometry_add(&commands, &step, &temporary);
    return commands_submit(&commands);
}

static elstar_status submit(struct call *call)
{
    const elstar_partition *partition = call->cells.partition;
    struct operand *coordinates = &call->operands[COORDINATES];
    TRY(ALLOCATE(call->folded, partition->batch_count));
    SUBMISSION(submission, partition->runtime);
    TRY(upload_table(call));
    TRY(vector_for_reading(&submission, coordinates->given, coordinates->layout,
                           &coordinates->native));
    for (struct operand *result = call->operands; result < coordinates; result++)
        if (result->given)
            TRY(vector_for_writing(&submission, result->given, result->layout, false,
                                   &result->native));
    for (int b = 0; b < partition->batch_count; b++)
        TRY(submit_batch(&submission, call, b));
    for (struct operand *result = call->operands; result < coordinates; result++)
        if (result->given)
            TRY(vector_finish_writing(&submission, result->given, result->native));
    return history_merge(&call->history, &submission.history);
}

/* Names the lowest cell, so that the message does not depend on batches or devices. */
static elstar_status check_jacobians(const struct call *call)
{
    const elstar_partition *partition = call->cells.partition;
    int64_t lowest = INT64_MAX, count = 0;
    for (int b = 0; b < partition->batch_count; b++) {
        const struct batch *batch = &partition->batches[b];
        void *contents = NULL;
        if (batch->count == 0)
            continue;
        TRY(buffer_open(&call->folded[b], ACCESS_READ, host_node(call, b), &contents));
        const int32_t *folded = contents;
        for (int32_t i = 0; i < batch->count; i++)
            if (folded[i]) {
                lowest = MIN(lowest,
                             partition_cell_number(partition, partition->cells[batch->first + i]));
                count++;
            }
        buffer_close(&call->folded[b], host_node(call, b));
    }
    elstar_team *team = partition->runtime->team;
    TRY_TOGETHER(team, history_check(&call->history));
    team_reduce_integers(team, ELSTAR_REDUCE_MIN, 1, &lowest);
    count = team_sum(team, count);
    if (count > 0)
        return FAIL(ELSTAR_ERROR_MESH,
                    "geometry: cell %" PRId64 " is folded, flat or inside out: at a node of degree "
                    "%d, its Jacobian is not a positive number (%" PRId64 " of %" PRId64
                    " cells); check its coordinates and their order, or refine the mesh",
                    lowest, call->cells.n - 1, count, team_sum(team, partition->cell_count));
    return ELSTAR_OK;
}

elstar_status elstar_geometry_compute(const elstar_geometry_options *options,
                                      elstar_vector *coordinates)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(coordinates);
    elstar_geometry_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.cells, "geometry: `cells` is NULL; give the partition of the coordinates' cells");
    REQUIRE(given.dimension == 2 || given.dimension == 3,
            "geometry: its dimension is 2 or 3, not %d", given.dimension);
    REQUIRE(given.degree >= 1 && given.degree < ELSTAR_MAX_NODES,
            "geometry: its degree is 1 to %d, not %d", ELSTAR_MAX_NODES - 1, given.degree);
    struct call call __attribute__((cleanup(call_clear))) = call_of(&given, coordinates);
    TRY(check_operands(&call));
    TRY(submit(&call));
    return check_jacobians(&call);
}
