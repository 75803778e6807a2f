/* Where the rows of a host's sparse matrix are in the vectors of a layout. */
#include "sparse/places.h"

#include "batch/sharing.h"
#include "linalg/node_exchange.h"

void row_places_clear(struct row_places *places)
{
    object_release(places->layout);
    free(places->items);
    *places = (struct row_places){0};
}

elstar_status row_places_find(elstar_layout *layout, const int32_t *rows, int32_t count,
                              struct row_places *places)
{
    const int64_t step = layout_block(layout) > 1 ? layout_inner_node_stride(layout) : 1;
    *places = (struct row_places){.layout = object_retain(layout), .count = count};
    TRY(ALLOCATE(places->items, count));
    for (int32_t row = 0; row < count; row++)
        places->items[row].batch = -1;
    for (int b = 0; b < layout->batch_count; b++)
        for (int64_t i = 0; i < layout_distinct(layout, b) / layout_block(layout); i++) {
            int component = 0;
            const int64_t node =
                layout_node_of(layout, layout_entry(layout, b, i * step), &component);
            places->items[rows ? rows[node] : node] = (struct row_place){b, (uint32_t)(i * step)};
        }
    return ELSTAR_OK;
}

/* A GPU takes a whole level, since an exchange would cost more than the product. */
static int count_batches(const elstar_runtime *runtime, double bytes)
{
    const double bytes_of_batch = 2 << 20;
    const struct machine *machine = &runtime->machine;
    if (machine->usable & machine->gpus)
        return 1;
    return (int)MAX(1,
                    MIN(bytes / bytes_of_batch, machine_count_workers(machine, machine->usable)));
}

static elstar_status list_rows(const struct spread *spread, int64_t **rows, int64_t **numbers)
{
    TRY(ALLOCATE(*rows, spread_count(spread)));
    TRY(ALLOCATE(*numbers, spread_count(spread)));
    for (int32_t row = 0; row < spread_count(spread); row++) {
        (*rows)[row] = row;
        (*numbers)[row] = spread_number(spread, row);
    }
    return ELSTAR_OK;
}

elstar_status row_places_create(elstar_runtime *runtime, const struct spread *spread, int block,
                                double bytes, struct row_places *places)
{
    const int32_t count = spread_count(spread);
    SCOPED int64_t *rows = NULL, *numbers = NULL;
    SCOPED_OBJECT elstar_partition *partition = NULL;
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY_TOGETHER(runtime->team, list_rows(spread, &rows, &numbers));
    TRY(elstar_partition_create(
        runtime,
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = count,
                       .batch_count = count_batches(runtime, bytes),
                       .bytes_per_cell = 1 + (int64_t)bytes / MAX(count, 1)),
        &partition));
    TRY(elstar_layout_create(partition,
                             ELSTAR_OPTIONS(elstar_layout_options, .node_count = count,
                                            .components = block, .nodes = rows, .nodes_per_cell = 1,
                                            .global_nodes = numbers),
                             &layout));
    return team_agree(runtime->team, row_places_find(layout, NULL, count, places));
}

/* ---- The nodes of a layout as rows ---- */

/* Gives numbers[node] from 1 to the nodes that this rank owns, and leaves the others 0. */
static int64_t number_own_nodes(const elstar_layout *layout, int64_t *numbers)
{
    int64_t count = 0;
    int component = 0;
    for (int b = 0; b < layout->batch_count; b++)
        for (int64_t i = 0; i < layout->batches[b].owned; i++)
            numbers[layout_node_of(layout, layout_entry(layout, b, i), &component)] = 1;
    for (int64_t node = 0; node < layout->length / layout_block(layout); node++)
        numbers[node] = numbers[node] ? ++count : 0;
    return count;
}

static elstar_status write_numbers(const elstar_layout *layout, const int64_t *numbers,
                                   struct payloads *payloads)
{
    const struct messages *out = &layout->sharing->out;
    TRY(payloads_create(layout->runtime->team, payloads));
    for (const struct message *message = out->items; message < out->items + out->count; message++)
        for (int64_t i = 0; i < message->count; i++)
            TRY(PAYLOAD_ADD_WORDS(&payloads->of_rank[message->route.rank],
                                  numbers[index_list_get(&layout->batches[message->batch].nodes,
                                                         message->items[i])]));
    return ELSTAR_OK;
}

/* The numbers travel in the order of the layout's own messages. */
static elstar_status learn_foreign_numbers(const elstar_layout *layout, int64_t *numbers)
{
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY(team_exchange(layout->runtime->team, write_numbers(layout, numbers, &payloads), &payloads));
    const struct messages *in = &layout->sharing->in;
    for (int64_t m = 0, next = 0; m < in->count; m++) {
        const struct message *message = &in->items[m];
        next = m > 0 && message[-1].route.rank == message->route.rank ? next : 0;
        for (int64_t i = 0; i < message->count; i++, next++)
            numbers[message->items[i]] =
                MAX(numbers[message->items[i]], payloads.of_rank[message->route.rank].words[next]);
    }
    return ELSTAR_OK;
}

static elstar_status find_rows(struct spread *spread, int64_t count, const int64_t *numbers,
                               int32_t **rows)
{
    TRY(ALLOCATE(*rows, count));
    for (int64_t node = 0; node < count; node++)
        TRY(spread_find(spread, numbers[node] - 1, &(*rows)[node]));
    return ELSTAR_OK;
}

elstar_status layout_spread(const elstar_layout *layout, struct spread *spread, int32_t **rows)
{
    elstar_team *team = layout->runtime->team;
    const int64_t count = layout->length / layout_block(layout);
    SCOPED int64_t *numbers = NULL;
    int64_t first = 0;
    TRY_TOGETHER(team, ALLOCATE(numbers, count));
    TRY(spread_create(team, number_own_nodes(layout, numbers), 0, spread, &first));
    for (int64_t node = 0; node < count; node++)
        numbers[node] += numbers[node] ? first : 0;
    if (layout->sharing)
        TRY(learn_foreign_numbers(layout, numbers));
    return team_agree(team, find_rows(spread, count, numbers, rows));
}

/* ---- Values ---- */

static elstar_status write_batch(const struct row_places *places, int32_t count,
                                 const double *values, int b, const elstar_vector *vector)
{
    const elstar_layout *layout = places->layout;
    const int block = layout_block(layout), node = layout_host_node(layout, b);
    const bool single = layout->precision == ELSTAR_SINGLE;
    void *contents = NULL;
    if (layout->batches[b].length == 0)
        return ELSTAR_OK;
    TRY(buffer_open(&vector->buffers[b], ACCESS_WRITE, node, &contents));
    for (int64_t i = 0; i < layout->batches[b].length; i++)
        elstar_store(contents, i, 0, single);
    for (int64_t row = 0; row < MIN(count, places->count); row++)
        for (int c = 0; places->items[row].batch == b && c < block; c++)
            elstar_store(contents,
                         places->items[row].first + c * layout_inner_component_stride(layout),
                         values[row * block + c], single);
    buffer_close(&vector->buffers[b], node);
    return ELSTAR_OK;
}

elstar_status row_places_write(const struct row_places *places, int32_t count, const double *values,
                               elstar_vector **vector)
{
    elstar_layout *layout = places->layout;
    elstar_status status = vector_new(layout, vector);
    for (int b = 0; b < layout->batch_count && status == ELSTAR_OK; b++)
        status = write_batch(places, count, values, b, *vector);
    TRY_TOGETHER(layout->runtime->team, status);
    SUBMISSION(submission, layout->runtime);
    TRY(node_exchange_submit(&submission, *vector));
    return vector_written(&submission, *vector);
}
