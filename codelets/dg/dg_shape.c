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

struct dg_shape dg_shape_choose(const struct dg_plan *plan, const struct cuda_card *card, int lanes)
{
    /* Small blocks wait least at their barriers. Fluxes need about so many registers. */
    enum { SMALL_BLOCK = 128, REGISTERS_PER_THREAD = 96 };
    enum { SENSOR_BYTES = 32 << 10, MOST_TEAMS = 8 };
    const int nodes = integer_power(plan->nodes, plan->dimension), lines = nodes / plan->nodes;
    const int lines_per_warp = WARP / plan->nodes;
    const int64_t per_cell = work_bytes_per_cell(plan);
    const int most_threads = REGISTERS_PER_MULTIPROCESSOR / REGISTERS_PER_THREAD / WARP * WARP;
    struct dg_shape shape = {
        .lanes = lanes,
        .cells = (int)MAX(1, MIN(SMALL_BLOCK / WARP * lines_per_warp / lines,
                                 card->shared_bytes_per_block / 4 / per_cell)),
        .teams = MAX(1, MIN(MOST_TEAMS, SENSOR_BYTES / nodes / (int)sizeof(double)))};
    shape.work_bytes = shape.cells * per_cell;
    const bool fits = shape.work_bytes <= card->shared_bytes_per_block;
    shape.spilled_blocks = fits ? 0 : card->multiprocessors;
    const int room = (int)MAX(1, card->shared_bytes_per_multiprocessor /
                                     (shape.work_bytes + BLOCK_RESERVED_BYTES));
    /* As few passes over the lines as the registers allow, with the warps that those need. */
    const int64_t warps = divide_up((int64_t)shape.cells * lines, lines_per_warp);
    const int64_t passes = divide_up(warps, MAX(SMALL_BLOCK, most_threads / room) / WARP);
    shape.threads = WARP * (int)divide_up(warps, passes);
    shape.resident_blocks = MAX(1, MIN(room, most_threads / shape.threads));
    return shape;
}

struct cuda_launch dg_shape_launch(const struct dg_plan *plan, const struct dg_shape *shape,
                                   enum dg_job job)
{
    const int per_team =
        integer_power(plan->nodes, plan->dimension) * (int)scalar_bytes(plan->precision);
    if (job != DG_JOB_STAGE)
        return (struct cuda_launch){.threads = shape->teams * WARP,
                                    .items_per_block = shape->teams,
                                    .shared_bytes =
                                        job == DG_JOB_SENSE ? shape->teams * per_team : 0};
    return (struct cuda_launch){.threads = shape->threads,
                                .items_per_block = shape->cells,
                                .shared_bytes =
                                    shape->spilled_blocks ? 0 : (int32_t)shape->work_bytes,
                                .most_blocks = shape->spilled_blocks};
}
