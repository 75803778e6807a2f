/* The launch shape of a fused CUDA kernel that multiplies dense bases on tensor cores. */
#include "codelets/basis/dense_kernel.h"
#include "codelets/fused/fused_shape.h"
#include "exec/runtime.h"
#include "machine/cuda_target.h"

bool fused_can_tile(const struct plan *plan, const struct cuda_card *card)
{
    bool has_matrices = false;
    for (int f = 0; f < plan->field_count; f++)
        has_matrices = has_matrices || plan->fields[f].kind == FIELD_DENSE;
    return has_matrices && plan->precision == ELSTAR_DOUBLE &&
           cuda_target(card->architecture).architecture >= 80;
}

/* What a thread holds for each group of elements: its nodes, their sums, and two points. */
static int held_scalars(const struct plan *plan)
{
    int at_nodes = 0, at_point[2] = {0, 0};
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        const bool is_dense = field->kind == FIELD_DENSE;
        at_nodes += is_dense ? field->components * (int)divide_up(field->sizes->nodes, 4) : 0;
        at_point[f >= plan->source_count] +=
            field->components *
            (is_dense ? plan_value_rows(field) + plan_derivative_rows(field) : 1);
    }
    return at_nodes + 2 * MAX(at_point[0], at_point[1]);
}

struct fused_variant fused_tiled_variant(const struct plan *plan, const struct cuda_card *card)
{
    enum { MOST_SCALARS = 100 }; /* that the registers hold */
    /* The others have the instructions, but no more arithmetic behind them. */
    const bool is_fast =
        card->architecture == 80 || card->architecture == 90 || card->architecture == 100;
    return (struct fused_variant){.most_threads = WARP,
                                  .spare_registers = 40,
                                  .fetch = FETCH_BULK,
                                  .run = is_fast && fused_can_tile(plan, card)
                                             ? MIN(2, MOST_SCALARS / held_scalars(plan))
                                             : 0,
                                  .tiles = true};
}

/* A copy may begin one scalar early. Four elements' points then fill all banks. */
static int copy_stride(const struct plan *plan, int f)
{
    if (f >= plan->source_count || plan->fields[f].kind != FIELD_POINTS)
        return 0;
    const int scalars = plan->fields[f].components * plan->points_per_element + 2;
    return scalars + (12 - scalars % 8) % 8;
}

void fused_tiled_shape(const struct plan *plan, const struct cuda_card *card,
                       struct fused_variant variant, struct fused_shape *shape)
{
    shape->run = variant.run;
    shape->threads = variant.most_threads;
    shape->elements = shape->threads / WARP * shape->run * DENSE_TILE;
    int64_t copied = 0;
    for (int f = 0; f < plan->field_count; f++)
        copied += (int64_t)shape->elements * copy_stride(plan, f);
    const bool copies = variant.fetch == FETCH_BULK && shape->lanes == 1 && copied > 0 &&
                        cuda_target(card->architecture).has_bulk_copies &&
                        2 * copied * (int64_t)sizeof(double) < card->shared_bytes_per_block;
    shape->fetch = copies ? FETCH_BULK : variant.fetch ? FETCH_TO_CACHE : FETCH_AT_USE;
    for (int f = 0; copies && f < plan->field_count; f++) {
        shape->fields[f].place = shape->barrier_place;
        shape->fields[f].stride = copy_stride(plan, f);
        shape->barrier_place += shape->elements * shape->fields[f].stride;
        shape->bulk_copies += shape->fields[f].stride > 0 ? shape->elements : 0;
    }
    shape->shared_bytes = copies ? (shape->barrier_place + 2) * (int)sizeof(double) : 0;
    fused_choose_occupancy(plan, card, variant.spare_registers, shape->run * held_scalars(plan),
                           shape);
}
