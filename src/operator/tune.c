/* Finds the fastest variant of a fused CUDA kernel by trying some on the operator's own data. The
 * result is kept in the kernel cache, for that kernel, kind of card and order of size. */
#include "base/parallel.h"
#include "base/text.h"
#include "exec/work.h"
#include "jit/jit.h"
#include "machine/cuda_target.h"
#include "operator/stopwatch.h"

enum { MOST_TRIALS = 12 };

struct tuning {
    struct stopwatch watch;
    int device;
    struct fused_variant best;
    struct cuda_launch best_launch;
    double best_seconds;
    int count;
    struct fused_variant trials[MOST_TRIALS];
};

/* One that does not fit the card is passed over. */
static void propose(struct tuning *tuning, struct fused_variant variant)
{
    const elstar_operator *op = tuning->watch.op;
    struct fused_shape shape;
    if (fused_shape_choose(&op->term->gpu_plan, &runtime_device(op->runtime, tuning->device)->card,
                           1, variant, &shape) == ELSTAR_OK)
        tuning->trials[tuning->count++] = variant;
}

static elstar_status run_trials(struct tuning *tuning)
{
    const elstar_operator *op = tuning->watch.op;
    struct cuda_launch launches[MOST_TRIALS],
        *used = &op->term->fused[1].kernel.cuda[tuning->device];
    TRY(fused_load_variants(op->runtime, &op->term->gpu_plan, 1, tuning->device, tuning->count,
                            tuning->trials, launches));
    for (int i = 0; i < tuning->count; i++) {
        double seconds = 0;
        *used = launches[i];
        TRY(stopwatch_time(&tuning->watch, tuning->device, &seconds));
        if (tuning->best_seconds == 0 || seconds < tuning->best_seconds) {
            tuning->best = tuning->trials[i];
            tuning->best_launch = launches[i];
            tuning->best_seconds = seconds;
        }
    }
    *used = tuning->best_launch;
    tuning->count = 0;
    return ELSTAR_OK;
}

/* Without stored data, the arithmetic limits the speed. Where the lines are held then decides which
 * blocks fit, so the two are tried together. */
static void propose_blocks(struct tuning *tuning, struct fused_variant variant)
{
    static const int32_t sizes[] = {64, 128, 256, 96, 160, 192};
    static const enum fetch fetches[] = {FETCH_AT_USE, FETCH_BULK, FETCH_PADDED};
    const struct plan *plan = &tuning->watch.op->term->gpu_plan;
    if (fused_fetches(plan)) {
        for (int i = 0; i < (fused_wants_padding(plan) ? 9 : 6); i++) {
            variant.most_threads = sizes[i % 3];
            variant.fetch = (int32_t)fetches[i / 3];
            propose(tuning, variant);
        }
        return;
    }
    variant.fetch = FETCH_AT_USE;
    variant.spare_registers = 16;
    variant.keeps_tables = true;
    for (int i = 0; i < (plan->form == FORM_TENSOR ? 12 : 6); i++) {
        variant.most_threads = sizes[i % 6];
        variant.in_shared = i / 6;
        propose(tuning, variant);
    }
}

static void propose_registers(struct tuning *tuning, struct fused_variant variant)
{
    const enum plan_form form = tuning->watch.op->term->gpu_plan.form;
    variant.keeps_tables = true;
    for (variant.spare_registers = 16; variant.spare_registers <= 64; variant.spare_registers += 24)
        for (int way = 0; way < (form == FORM_TENSOR ? 2 : form == FORM_DENSE ? 3 : 1); way++) {
            variant.in_shared = form == FORM_TENSOR && way;
            variant.run = form == FORM_DENSE ? 2 << way : 1;
            propose(tuning, variant);
        }
}

static void propose_merging(struct tuning *tuning, struct fused_variant variant)
{
    variant.merges = true;
    for (variant.most_threads = 64; variant.most_threads <= 256; variant.most_threads *= 2)
        propose(tuning, variant);
}

static void propose_tiles(struct tuning *tuning, struct fused_variant variant)
{
    for (int i = 0; i < 12; i++) {
        variant.most_threads = WARP << i % 3;
        variant.run = 1 + i / 3 % 2;
        variant.fetch = i < 6 ? FETCH_BULK : FETCH_AT_USE;
        variant.spare_registers = i < 6 ? 40 : 88;
        propose(tuning, variant);
    }
}

/* First the block's size and how it fetches, then how it spends its registers, and last how it
 * adds its results, or for dense bases the tensor cores. */
static elstar_status search(elstar_operator *op, int device, struct fused_variant *best)
{
    const struct plan *plan = &op->term->gpu_plan;
    const struct cuda_card *card = &runtime_device(op->runtime, device)->card;
    struct stopwatch watch __attribute__((cleanup(stopwatch_clear))) = {0};
    TRY(stopwatch_create(op, &watch));
    struct tuning tuning = {.watch = watch,
                            .device = device,
                            .best = *best,
                            .best_launch = op->term->fused[1].kernel.cuda[device]};
    propose_blocks(&tuning, fused_plain_variant(plan));
    TRY(run_trials(&tuning));
    if (!tuning.best.tiles)
        propose_registers(&tuning, tuning.best);
    TRY(run_trials(&tuning));
    if (fused_can_merge(plan))
        propose_merging(&tuning, tuning.best);
    else if (fused_can_tile(plan, card))
        propose_tiles(&tuning, fused_tiled_variant(plan, card));
    TRY(run_trials(&tuning));
    *best = tuning.best;
    return ELSTAR_OK;
}

static int64_t cells_on(const elstar_partition *partition, int device)
{
    int64_t cells = 0;
    for (int b = 0; b < partition->batch_count; b++)
        cells += partition_home(partition, b) == device ? partition->batches[b].count : 0;
    return cells;
}

static double points_on(const struct term *term, int device)
{
    return (double)cells_on(term->elements, device) * term->plan.points_per_element;
}

static elstar_status write_plan(FILE *stream, void *data)
{
    const struct plan *plan = data;
    plan_write_prelude(stream, plan->precision);
    plan_write_fields(stream, plan);
    plan_write_qfunctions(stream, plan->calls, plan->call_count);
    return ELSTAR_OK;
}

/* The plan and the version stand for the kernel, whose source would take milliseconds to make. */
static elstar_status find_key(const elstar_operator *op, int device, struct hash *key)
{
    struct term *term = op->term;
    const struct cuda_card *card = &runtime_device(op->runtime, device)->card;
    SCOPED char *plan = NULL;
    TRY(text_collect(&plan, write_plan, &term->gpu_plan));
    const int size_class = (int)(log2(points_on(term, device)) / 3);
    const int architecture = cuda_target(card->architecture).architecture;
    *key = hash_text(hash_text(HASH_START, plan), PACKAGE_VERSION);
    *key = hash_text(hash_text(*key, card->name), cuda_version());
    *key = hash_bytes(*key, &size_class, sizeof size_class);
    *key = hash_bytes(*key, &architecture, sizeof architecture);
    return ELSTAR_OK;
}

/* Takes the cache's result, or else searches if it may. */
static elstar_status tune_on(elstar_operator *op, int device, bool may_search)
{
    struct term *term = op->term;
    struct fused_variant variant =
        fused_variant_default(&term->gpu_plan, &runtime_device(op->runtime, device)->card);
    struct hash key;
    TRY(find_key(op, device, &key));
    if (!jit_recall(op->runtime->jit, key, &variant, sizeof variant)) {
        if (!may_search)
            return ELSTAR_OK;
        TRY(operator_plan(op)); /* as a member of a sum, it has no targets yet */
        TRY(search(op, device, &variant));
        jit_remember(op->runtime->jit, key, &variant, sizeof variant);
    }
    struct cuda_launch launch;
    TRY(fused_load_variants(op->runtime, &term->gpu_plan, 1, device, 1, &variant, &launch));
    term->fused[1].kernel.cuda[device] = launch;
    term->tuning.untuned &= ~device_bit(device);
    return ELSTAR_OK;
}

static elstar_status tune_untuned(elstar_operator *op, bool may_search)
{
    const device_set untuned = op->term->tuning.untuned;
    FOR_EACH_DEVICE(d, untuned)
        TRY(tune_on(op, d, may_search));
    return ELSTAR_OK;
}

/* An operator without an active input is rarely applied twice, and trials would spoil a passive
 * output. */
static bool is_worth_tuning(const elstar_operator *op)
{
    const struct term *term = op->term;
    bool reads_x = false;
    for (int f = 0; f < term->plan.field_count; f++) {
        if (f >= term->plan.source_count && !field_is_active(&term->fields[f]))
            return false;
        reads_x = reads_x || (f < term->plan.source_count && field_is_active(&term->fields[f]));
    }
    return reads_x && !term->reason && !op->runtime->reproducible &&
           op->runtime->placement == ELSTAR_PLACEMENT_HOME;
}

static device_set gpus_to_tune(const elstar_operator *op, bool at_any_size)
{
    const double fewest_points = 0x1p21; /* below that, launching takes about as long as running */
    const elstar_partition *root = op->term->elements->root;
    device_set chosen = 0;
    FOR_EACH_DEVICE(d, op->runtime->machine.gpus)
        if (points_on(op->term, d) >= (at_any_size ? 1 : fewest_points) &&
            cells_on(root, d) <= homes_capacity(root, d) + 1)
            chosen |= device_bit(d);
    return chosen;
}

/* A search is mostly compilation, in three rounds. It is put off until it would add a quarter to
 * the time that the operator has taken, so a short run never pays for it. */
static double applications_that_repay(const elstar_operator *op, device_set gpus)
{
    const double compilation_seconds = 0.5, patience = 4;
    const double rounds = 3 * (double)divide_up(MOST_TRIALS, parallel_threads());
    const struct plan *plan = &op->term->plan;
    double longest = 0;
    FOR_EACH_DEVICE(d, gpus) {
        const double cells = (double)cells_on(op->term->elements, d);
        const struct work work = {.cost = {plan_bytes(plan) * cells, plan_flops(plan) * cells},
                                  .command_count = 1};
        longest = MAX(longest, work_predict_seconds(&work, runtime_device(op->runtime, d)));
    }
    return patience * rounds * compilation_seconds / longest;
}

/* Once for each arrangement of the batches. */
static elstar_status begin_tuning(elstar_operator *op)
{
    struct tuning_state *state = &op->term->tuning;
    *state = (struct tuning_state){.generation = op->term->elements->root->generation + 1};
    const char *setting = getenv("ELSTAR_TUNE"); /* 0 for never, 1 for at once and at any size */
    if (!is_worth_tuning(op) || (setting && strcmp(setting, "0") == 0))
        return ELSTAR_OK;
    const bool at_once = setting && *setting;
    state->untuned = gpus_to_tune(op, at_once);
    TRY(tune_untuned(op, at_once));
    if (state->untuned)
        state->enough_applications = applications_that_repay(op, state->untuned);
    return ELSTAR_OK;
}

/* Each rank decides for itself, since a search neither sends nor receives. For the same reason its
 * failure must not fail the call, which would part this rank from the others. */
elstar_status operator_tune(elstar_operator *op)
{
    struct tuning_state *state = &op->term->tuning;
    if (state->generation != op->term->elements->root->generation + 1)
        return begin_tuning(op);
    if (!state->untuned || (double)state->applications < state->enough_applications ||
        op->runtime->confined)
        return ELSTAR_OK;
    if (tune_untuned(op, true) != ELSTAR_OK)
        jit_warn_once(op->runtime->jit, "tuning", "operator %s could not be tuned: %s",
                      operator_name(op), elstar_error_message());
    state->untuned = 0;
    return ELSTAR_OK;
}

elstar_status operator_tune_now(elstar_operator *op)
{
    return tune_untuned(op, true);
}
