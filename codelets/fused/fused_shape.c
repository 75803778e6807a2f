/* Chooses a fused CUDA kernel's variant and launch shape for a card, by a model. */
#include "codelets/fused/fused_shape.h"

#include <string.h>

#include "exec/runtime.h"
#include "machine/cuda_target.h"

static int bank_count(const struct plan *plan)
{
    return 4 * WARP / (int)scalar_bytes(plan->precision);
}

static int channels(const struct plan *plan, const struct plan_field *field)
{
    return field->derivative_slot == NO_SLOT ? 1 : plan->dimension;
}

static int lines_at_points(const struct plan *plan, const struct plan_field *field)
{
    return channels(plan, field) +
           (field->derivative_slot != NO_SLOT && field->value_slot != NO_SLOT);
}

static bool has_few_nodes(const struct plan *plan, int f)
{
    const int nodes = plan_nodes(plan, &plan->fields[f]);
    return f < plan->source_count && nodes <= 3 && nodes < plan->points;
}

/* Scalars that a thread would hold around the points. Sinks take over the sources' registers. */
static int held_scalars(const struct plan *plan, bool at_points_too)
{
    int at_nodes = 0, at_points[2] = {0, 0};
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        if (field->kind != FIELD_TENSOR)
            continue;
        if (has_few_nodes(plan, f))
            at_nodes += field->components * channels(plan, field) * plan_nodes(plan, field);
        else
            at_points[f >= plan->source_count] +=
                field->components * lines_at_points(plan, field) * plan->points;
    }
    return at_nodes + (at_points_too ? MAX(at_points[0], at_points[1]) : 0);
}

static int widest_line(const struct plan *plan)
{
    int widest = plan->points;
    for (int f = 0; f < plan->field_count; f++)
        if (plan->fields[f].kind == FIELD_TENSOR)
            widest = MAX(widest, plan_nodes(plan, &plan->fields[f]));
    return widest;
}

static enum holding holding_of(const struct plan *plan, int f, bool in_shared)
{
    if (!has_few_nodes(plan, f))
        return in_shared ? HOLD_IN_SHARED : HOLD_POINTS;
    return plan->dimension == 3 && plan->fields[f].basis->linear ? HOLD_CORNERS : HOLD_NODES;
}

/* Puts the fields of one holding on the stacks of the sources and of the sinks. */
static void stack_fields(const struct plan *plan, bool in_shared, enum holding holding,
                         int planes[2], struct fused_shape *shape)
{
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        if (field->kind != FIELD_TENSOR || holding_of(plan, f, in_shared) != holding)
            continue;
        const int arrays = holding == HOLD_IN_SHARED ? lines_at_points(plan, field)
                           : holding == HOLD_CORNERS ? 1
                                                     : channels(plan, field);
        int *used = &planes[f >= plan->source_count];
        shape->fields[f].holding = holding;
        shape->fields[f].first_plane = *used;
        shape->fields[f].depth =
            holding == HOLD_IN_SHARED ? widest_line(plan) : plan_nodes(plan, field);
        *used += field->components * arrays * shape->fields[f].depth;
    }
}

/* Returns the planes of one element. Fields held in shared memory come first and have one depth, so
 * that a sink's point only ever lies over the same point of a source. No sink lies over corners,
 * because every column's thread reads them. */
static int stack_planes(const struct plan *plan, bool in_shared, struct fused_shape *shape)
{
    int planes[2] = {0, 0};
    stack_fields(plan, in_shared, HOLD_IN_SHARED, planes, shape);
    stack_fields(plan, in_shared, HOLD_POINTS, planes, shape);
    stack_fields(plan, in_shared, HOLD_NODES, planes, shape);
    planes[0] = MAX(planes[0], planes[1]);
    stack_fields(plan, in_shared, HOLD_CORNERS, planes, shape);
    return planes[0];
}

/* Passes through shared memory's banks when each thread reads one scalar, with thread t at
 * t % inner * inner_stride + t / inner % outer * outer_stride in its element. */
static int bank_passes(const struct fused_shape *shape, int banks, int inner, int inner_stride,
                       int outer, int outer_stride)
{
    const int last_bank = banks - 1; /* their number is a power of two */
    int passes = 0, deepest = 0, t = 0;
    uint8_t in_bank[WARP];
    for (int e = 0; e < shape->elements; e++)
        for (int o = 0; o < outer; o++)
            for (int i = 0; i < inner; i++, t++) {
                if ((t & last_bank) == 0) {
                    memset(in_bank, 0, sizeof in_bank);
                    deepest = 0;
                }
                const int address = e * shape->element_stride + o * outer_stride + i * inner_stride;
                const int deeper = ++in_bank[address & last_bank] > deepest;
                deepest += deeper;
                passes += deeper;
            }
    return passes;
}

/* How the threads read the widest field along one direction, and how often. */
struct sweep {
    int count, inner, inner_stride, outer, outer_stride;
};

/* Or any cost that is not below `limit`, as soon as that is certain. */
static double conflict_cost(const struct fused_shape *shape, int banks,
                            const struct sweep sweeps[3], double growth, double limit)
{
    int fewest[3], passes = 0;
    for (int i = 0; i < 3; i++) {
        fewest[i] =
            (int)divide_up((int64_t)shape->elements * sweeps[i].inner * sweeps[i].outer, banks);
        passes += sweeps[i].count * fewest[i];
    }
    for (int i = 0; i < 3 && passes * (1 + growth / 2) < limit; i++)
        passes +=
            sweeps[i].count * (bank_passes(shape, banks, sweeps[i].inner, sweeps[i].inner_stride,
                                           sweeps[i].outer, sweeps[i].outer_stride) -
                               fewest[i]);
    return passes * (1 + growth / 2);
}

/* Tries paddings for the fewest bank conflicts of the widest field, over all three directions. */
static void pad_strides(const struct plan *plan, int planes, int limit, struct fused_shape *shape)
{
    const int bytes = (int)scalar_bytes(plan->precision), banks = bank_count(plan);
    const int Q = plan->points, QX = plan->dimension > 1 ? Q : 1, QY = plan->dimension > 2 ? Q : 1;
    const int width = plan->dimension > 1 ? widest_line(plan) : 1;
    int P = 1;
    for (int f = 0; f < plan->field_count; f++)
        P = MAX(P, plan->fields[f].kind == FIELD_TENSOR ? plan_nodes(plan, &plan->fields[f]) : 1);
    const int PX = plan->dimension > 1 ? P : 1;
    struct fused_shape trial = *shape;
    double best = INFINITY;
    for (trial.row_stride = width; trial.row_stride < width + 3; trial.row_stride++)
        for (int plane_pad = 0; plane_pad < banks; plane_pad++)
            for (int pad = 0; pad < (shape->elements > 1 ? banks : 1); pad++) {
                trial.plane_stride = trial.row_stride * QY + plane_pad;
                trial.element_stride = trial.plane_stride * planes + pad;
                trial.shared_bytes = trial.elements * trial.element_stride * bytes;
                if (isfinite(best) && trial.shared_bytes > limit)
                    continue;
                const struct sweep sweeps[] = {
                    {2 * PX + 3 * QX, QY, trial.row_stride, P, trial.plane_stride},
                    {3 * P, QX, 1, QY, trial.row_stride},
                    {2 * QY, PX, 1, P, trial.plane_stride}};
                const double growth = (double)trial.element_stride / MAX(1, width * QY * planes);
                const double cost = conflict_cost(&trial, banks, sweeps, growth, best);
                if (cost < best) {
                    best = cost;
                    *shape = trial;
                }
            }
}

/* The count that fills warps best among blocks of up to `most_threads`. */
static int choose_elements(int per_element, int most_threads, int most_elements)
{
    int best = 1;
    double best_filling = 0;
    for (int elements = 1; elements <= most_elements && elements * per_element <= most_threads;
         elements++) {
        const int threads = elements * per_element;
        const double filling = (double)threads / (double)(divide_up(threads, WARP) * WARP);
        if (filling >= best_filling - 0.03) {
            best = elements;
            best_filling = MAX(best_filling, filling);
        }
    }
    return best;
}

struct fused_variant fused_plain_variant(const struct plan *plan)
{
    if (plan->form != FORM_TENSOR)
        return (struct fused_variant){.most_threads = 128,
                                      .spare_registers = 40,
                                      .fetch = FETCH_TO_CACHE,
                                      .run = fused_flat_run(plan)};
    const int words = (int)scalar_bytes(plan->precision) / 4,
              held = words * held_scalars(plan, true);
    /* When each thread holds much, few are resident, and their own loads cannot keep the memory
     * busy. */
    return (struct fused_variant){.most_threads = 128,
                                  .spare_registers = 32,
                                  .fetch = held > 32 ? FETCH_BULK : FETCH_AT_USE,
                                  .in_shared = held > 128};
}

struct fused_variant fused_variant_default(const struct plan *plan, const struct cuda_card *card)
{
    const struct fused_variant tiled = fused_tiled_variant(plan, card);
    return tiled.run > 0 ? tiled : fused_plain_variant(plan);
}

/* The scalars of one element that copies would bring. */
static int stored_scalars(const struct plan *plan, int f)
{
    return f < plan->source_count && plan->fields[f].kind == FIELD_POINTS
               ? plan->fields[f].components * plan->points_per_element
               : 0;
}

bool fused_fetches(const struct plan *plan)
{
    bool any = false;
    for (int f = 0; f < plan->source_count; f++)
        any = any || stored_scalars(plan, f) > 0;
    return any;
}

bool fused_wants_padding(const struct plan *plan)
{
    return plan->form == FORM_TENSOR && fused_fetches(plan) &&
           integer_power(plan->points, plan->dimension - 1) < bank_count(plan);
}

bool fused_can_merge(const struct plan *plan)
{
    bool any = false;
    for (int f = plan->source_count; plan->form == FORM_TENSOR && f < plan->field_count; f++) {
        const struct plan_field *sink = &plan->fields[f];
        any = any || (sink->kind == FIELD_TENSOR && sink->table != TABLE_NONE &&
                      integer_power(plan_nodes(plan, sink), MIN(2, plan->dimension)) <= WARP / 2);
    }
    return any;
}

/* With padding, each element begins in the bank after the previous one's columns. */
static int copy_stride(const struct plan *plan, int f, enum fetch fetch)
{
    const int scalars = stored_scalars(plan, f), banks = bank_count(plan);
    if (fetch != FETCH_PADDED || scalars == 0)
        return scalars;
    const int columns = integer_power(plan->points, plan->dimension - 1);
    return scalars + (banks - (scalars - columns) % banks) % banks;
}

/* They follow the stacks, each with room to begin and end at a multiple of 16 bytes. */
static void place_copies(const struct plan *plan, struct fused_shape *shape)
{
    const int bytes = (int)scalar_bytes(plan->precision), unit = 16 / bytes;
    int64_t units = divide_up(shape->shared_bytes, 16);
    for (int f = 0; f < plan->source_count; f++)
        if (stored_scalars(plan, f) > 0) {
            shape->fields[f].copy_place = (int)units * unit;
            shape->fields[f].copy_stride = copy_stride(plan, f, shape->fetch);
            shape->bulk_copies++;
            units += divide_up((int64_t)shape->elements * shape->fields[f].copy_stride, unit) + 1;
        }
    shape->barrier_place = (int)units * unit;
    shape->shared_bytes = (int)(units + 1) * 16;
}

elstar_status fused_shape_choose(const struct plan *plan, const struct cuda_card *card, int lanes,
                                 struct fused_variant variant, struct fused_shape *shape)
{
    *shape = (struct fused_shape){
        .lanes = lanes, .keeps_tables = variant.keeps_tables, .merges = variant.merges};
    shape->tiles = variant.tiles && fused_can_tile(plan, card);
    if (shape->tiles) {
        fused_tiled_shape(plan, card, variant, shape);
        return ELSTAR_OK;
    }
    if (plan->form != FORM_TENSOR)
        return fused_flat_shape(plan, card, variant, shape);
    const int bytes = (int)scalar_bytes(plan->precision);
    const int side = widest_line(plan), per_element = integer_power(side, plan->dimension - 1);
    const int planes = stack_planes(plan, variant.in_shared, shape);
    const int plane = plan->dimension > 2 ? side * plan->points : per_element;
    int64_t element_bytes = MAX(1, (int64_t)planes * plane * bytes), stored_bytes = 0;
    TRY(fused_check_fit(element_bytes, card));
    for (int f = 0; f < plan->source_count; f++)
        stored_bytes += (int64_t)copy_stride(plan, f, variant.fetch) * bytes;
    const struct cuda_target target = cuda_target(card->architecture);
    const bool card_copies = (variant.fetch == FETCH_BULK && target.has_bulk_copies) ||
                             (variant.fetch == FETCH_PADDED && target.architecture >= 80);
    const bool copies = card_copies && lanes == 1 && stored_bytes > 0 &&
                        2 * (element_bytes + stored_bytes) < card->shared_bytes_per_block;
    shape->fetch = copies                              ? (enum fetch)variant.fetch
                   : variant.fetch && stored_bytes > 0 ? FETCH_TO_CACHE
                                                       : FETCH_AT_USE;
    element_bytes += copies ? stored_bytes : 0;

    shape->elements = choose_elements(per_element, variant.most_threads,
                                      (int)fused_most_elements(element_bytes, card));
    shape->threads = (int)divide_up((int64_t)shape->elements * per_element, WARP) * WARP;
    pad_strides(plan, planes, card->shared_bytes_per_block / (copies ? 2 : 1), shape);
    if (copies)
        place_copies(plan, shape);
    fused_choose_occupancy(plan, card, variant.spare_registers,
                           held_scalars(plan, !variant.in_shared) + side, shape);
    return ELSTAR_OK;
}

void fused_shape_write(FILE *stream, const struct plan *plan, const struct fused_shape *shape)
{
    const struct {
        const char *name;
        int value;
    } constants[] = {{"LANES", shape->lanes},
                     {"ELEMENTS", shape->elements},
                     {"THREADS", shape->threads},
                     {"RESIDENT_BLOCKS", shape->resident_blocks},
                     {"ROW_STRIDE", shape->row_stride},
                     {"PLANE_STRIDE", shape->plane_stride},
                     {"ELEMENT_STRIDE", shape->element_stride},
                     {"FETCH", (int)shape->fetch},
                     {"AHEAD", shape->ahead},
                     {"BULK_COPIES", shape->bulk_copies},
                     {"BARRIER_PLACE", shape->barrier_place},
                     {"MERGES", shape->merges},
                     {"RUN", shape->run},
                     {"TILES", shape->tiles}};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        fprintf(stream, "#define ELSTAR_%s %d\n", constants[i].name, constants[i].value);

    static const char *const lists[] = {"HOLDINGS",     "FIRST_PLANES", "DEPTHS", "COPY_PLACES",
                                        "COPY_STRIDES", "PLACES",       "STRIDES"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        fprintf(stream, "#define ELSTAR_%s ", lists[i]);
        for (int f = 0; f < plan->field_count; f++) {
            const int values[] = {(int)shape->fields[f].holding, shape->fields[f].first_plane,
                                  shape->fields[f].depth,        shape->fields[f].copy_place,
                                  shape->fields[f].copy_stride,  shape->fields[f].place,
                                  shape->fields[f].stride};
            fprintf(stream, "%d,", values[i]);
        }
        fputs("\n", stream);
    }
    fputs("#define ELSTAR_TABLES_OF_SINKS(READ, TAKE)", stream);
    for (int f = plan->source_count; f < plan->field_count; f++) {
        const struct plan_field *sink = &plan->fields[f];
        const bool takes =
            shape->keeps_tables && sink->table != TABLE_NONE && sink->table_source >= 0;
        fprintf(stream, " %s(%d, %d)", takes ? "TAKE" : "READ", f, takes ? sink->table_source : 0);
    }
    fputs("\n", stream);
}
