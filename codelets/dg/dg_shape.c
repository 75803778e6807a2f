/* Chooses how the fused split-form kernels are launched on a card. */
#include "codelets/dg/dg.h"

/* The size of dg_work in dg_cuda_stage.cuh, for each cell. */
static int64_t work_bytes_per_cell(const struct dg_plan *plan)
{
    const int n = plan->nodes, nodes = integer_power(n, plan->dimension);
    const int64_t padded = nodes + (n % 2 == 0) * (nodes / n + nodes / (n * n));
    const int64_t on_sides = 2 * plan->dimension * nodes / n;
    return (padded * (plan->prepared + plan->variables) + on_sides * plan->variables + 1) *
           (int64_t)scalar_bytes(plan->precision);
}

int dg_viscous_items(const struct dg_plan *plan)
{
    return integer_power(plan->nodes, plan->dimension - 1) * (plan->nodes + 2 * plan->dimension);
}

/* The size of dg_gradient_work in dg_gradient.h. */
static int64_t gradient_bytes_per_cell(const struct dg_plan *plan)
{
    const int64_t row = integer_power(plan->nodes, plan->dimension) + 1;
    const int64_t with_sides = dg_viscous_items(plan) + 1;
    return (with_sides * plan->gradients + row * plan->dimension * plan->variables) *
           (int64_t)scalar_bytes(plan->precision);
}

/* Small blocks wait least at their barriers. */
enum { SMALL_BLOCK = 128 };

struct block_needs {
    int64_t bytes_per_cell, other_bytes;
    int items, per_warp; /* of a cell, and those that a warp takes at a time */
    int registers;       /* of a thread */
    int threads;         /* that a block may always have */
};

static struct dg_blocks choose_blocks(const struct cuda_card *card, struct block_needs needs)
{
    const int most_threads = REGISTERS_PER_MULTIPROCESSOR / needs.registers / WARP * WARP;
    struct dg_blocks blocks = {
        .cells = (int)MAX(1, MIN(SMALL_BLOCK / WARP * needs.per_warp / needs.items,
                                 card->shared_bytes_per_block / 4 / needs.bytes_per_cell))};
    blocks.work_bytes = blocks.cells * needs.bytes_per_cell + needs.other_bytes;
    blocks.spilled = blocks.work_bytes <= card->shared_bytes_per_block ? 0 : card->multiprocessors;
    const int room = (int)MAX(1, card->shared_bytes_per_multiprocessor /
                                     (blocks.work_bytes + BLOCK_RESERVED_BYTES));
    /* As few passes over the items as the registers allow, with the warps that those need. */
    const int64_t warps = divide_up((int64_t)blocks.cells * needs.items, needs.per_warp);
    const int64_t passes = divide_up(warps, MAX(needs.threads, most_threads / room) / WARP);
    blocks.threads = WARP * (int)divide_up(warps, passes);
    blocks.resident = MAX(1, MIN(room, most_threads / blocks.threads));
    return blocks;
}

/* Two nodes halve the shuffles, and give a thread two fluxes to work on at a time. Shorter lines
 * gain nothing by that, and longer ones leave too few threads. */
static int nodes_per_thread(const struct dg_plan *plan)
{
    enum { MOST_BYTES = 128 };
    const int held =
        (plan->prepared + plan->dimension + plan->variables) * (int)scalar_bytes(plan->precision);
    return plan->dimension == 3 && (plan->nodes == 6 || plan->nodes == 8) && held <= MOST_BYTES ? 2
                                                                                                : 1;
}

struct dg_shape dg_shape_choose(const struct dg_plan *plan, const struct cuda_card *card, int lanes)
{
    /* Fluxes need about so many registers, in a thread with one node and with two. */
    enum { REGISTERS_FOR_ONE = 96, REGISTERS_FOR_TWO = 128 };
    enum { SENSOR_BYTES = 32 << 10, MOST_TEAMS = 8 };
    const int n = plan->nodes, nodes = integer_power(n, plan->dimension),
              own = nodes_per_thread(plan);
    const struct block_needs stage = {.bytes_per_cell = work_bytes_per_cell(plan),
                                      .other_bytes =
                                          (int64_t)n * n * (int64_t)scalar_bytes(plan->precision),
                                      .items = nodes / n,
                                      .per_warp = WARP * own / n,
                                      .registers = own == 2 ? REGISTERS_FOR_TWO : REGISTERS_FOR_ONE,
                                      .threads = own * SMALL_BLOCK};
    struct dg_shape shape = {
        .lanes = lanes,
        .stage = choose_blocks(card, stage),
        .nodes_per_thread = own,
        .teams = MAX(1, MIN(MOST_TEAMS, SENSOR_BYTES / nodes / (int)sizeof(double)))};
    if (plan->gradients > 0)
        shape.gradient = choose_blocks(
            card, (struct block_needs){.bytes_per_cell = gradient_bytes_per_cell(plan),
                                       .items = nodes,
                                       .per_warp = WARP,
                                       .registers = REGISTERS_FOR_ONE,
                                       .threads = SMALL_BLOCK});
    return shape;
}

struct cuda_launch dg_shape_launch(const struct dg_plan *plan, const struct dg_shape *shape,
                                   enum dg_job job)
{
    const int per_team =
        integer_power(plan->nodes, plan->dimension) * (int)scalar_bytes(plan->precision);
    if (job != DG_JOB_STAGE && job != DG_JOB_GRADIENT)
        return (struct cuda_launch){.threads = shape->teams * WARP,
                                    .items_per_block = shape->teams,
                                    .shared_bytes =
                                        job == DG_JOB_SENSE ? shape->teams * per_team : 0};
    const struct dg_blocks *blocks = job == DG_JOB_STAGE ? &shape->stage : &shape->gradient;
    return (struct cuda_launch){.threads = blocks->threads,
                                .items_per_block = blocks->cells,
                                .shared_bytes = blocks->spilled ? 0 : (int32_t)blocks->work_bytes,
                                .most_blocks = blocks->spilled};
}
