/* The restriction family's commands. */
#include "codelets/restriction/restriction.h"

#define FILE_NAME "codelets/restriction/restriction_cuda.cu"

static void add_pass(struct commands *commands, const struct builtin *kernel, struct gather gather,
                     enum access to_result)
{
    const struct restriction_gather_arguments a = {
        .component_stride = gather.component_stride,
        .count = gather.elements.count,
        .lanes = gather.elements.lanes,
        .entries = gather.entries,
        .components = gather.components,
        .masked = gather.masked ? ELSTAR_ENTRY_CONSTRAINED : 0};
    const int64_t items = (int64_t)a.count * a.entries;
    const double per_item = 4 + 2 * a.components * (double)scalar_bytes(gather.elements.precision);
    builtin_add(commands, kernel, gather.elements.precision, items,
                (struct cost){.bytes = per_item * (double)items}, &a, sizeof a);
    commands_bind(commands, PLACE(a, table), gather.table,
                  (int64_t)gather.first * a.entries * (int64_t)sizeof(uint32_t), ACCESS_READ);
    commands_bind(commands, PLACE(a, vector), gather.vector, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, elements), gather.result, 0, to_result);
}

void restriction_add_gather(struct commands *commands, struct gather gather)
{
    add_pass(commands, BUILTIN(restriction_gather), gather, ACCESS_WRITE);
}

void restriction_add_signs(struct commands *commands, struct gather gather)
{
    gather.vector = NULL;
    add_pass(commands, BUILTIN(restriction_orient), gather, ACCESS_UPDATE);
}

void restriction_add_turn(struct commands *commands, struct turn turn)
{
    const struct restriction_turn_arguments a = {.count = turn.elements.count,
                                                 .lanes = turn.elements.lanes,
                                                 .nodes = turn.nodes,
                                                 .components = turn.components,
                                                 .transposed = turn.transposed};
    const int64_t items = (int64_t)a.count * a.nodes;
    const double per_node = 4 + 2 * a.components * (double)scalar_bytes(turn.elements.precision);
    if (turn.matrices)
        builtin_add(commands, BUILTIN(restriction_turn), turn.elements.precision, items,
                    (struct cost){.bytes = 8 * (double)items}, &a, sizeof a);
    else
        builtin_add(commands, BUILTIN(restriction_mix), turn.elements.precision,
                    (int64_t)a.count * a.components,
                    (struct cost){.bytes = per_node * (double)items}, &a, sizeof a);
    commands_bind(commands, PLACE(a, table), turn.table,
                  (int64_t)turn.first * a.nodes * (int64_t)sizeof(int32_t), ACCESS_READ);
    commands_bind(commands, PLACE(a, matrices), turn.matrices, 0, ACCESS_READ);
    bind_span(commands, PLACE(a, elements), turn.array, turn.elements.precision, ACCESS_UPDATE);
}

void restriction_add_rows(struct commands *commands, elstar_precision precision,
                          const struct buffer *rows, int64_t count, const struct buffer *x,
                          double value, bool add, const struct buffer *y)
{
    const struct restriction_rows_arguments a = {
        .value = value, .count = (int32_t)count, .add = add};
    if (a.count == 0)
        return;
    builtin_add(commands, MERGING_BUILTIN(restriction_rows), precision, a.count,
                (struct cost){.bytes = 64.0 * a.count}, &a, sizeof a);
    commands_bind(commands, PLACE(a, rows), rows, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, x), x, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, y), y, 0, ACCESS_UPDATE);
}
