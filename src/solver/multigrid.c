/* The V-cycle. With n levels it has 2n - 1 stages:
 *
 *     level 0    smooth, restrict                            prolong, smooth
 *     level 1          smooth, restrict              prolong, smooth
 *     level 2                          coarse solve
 *
 * They are one submission, or two with the caller's coarse solver between them. Consecutive stages
 * share one task where tasks would cost more than they gain. */
#include "solver/chebyshev.h"
#include "solver/joining.h"
#include "solver/transfer.h"

struct level {
    elstar_layout *layout;
    elstar_chebyshev *chebyshev; /* NULL for the caller's coarse solver */
    elstar_transfer *transfer;   /* from the next level, or NULL */
    elstar_vector *b, *x;        /* on the finest level the caller's, during a cycle only */
};

struct elstar_multigrid {
    object base;
    int level_count;
    struct level *levels;
    elstar_apply_callback coarse_solve;
    void *data;
};

static void release_vectors(struct level *level)
{
    object_release(TAKE(level->b));
    object_release(TAKE(level->x));
}

static void multigrid_clear(void *self)
{
    elstar_multigrid *multigrid = self;
    for (int l = 0; l < multigrid->level_count; l++) {
        struct level *level = &multigrid->levels[l];
        release_vectors(level);
        object_release(level->transfer);
        object_release(level->chebyshev);
        object_release(level->layout);
    }
    free(multigrid->levels);
}

/* ---- Set-up ---- */

static elstar_status find_layout(const elstar_multigrid_options *given, int l, struct level *level)
{
    elstar_operator *op = given->operators[l];
    REQUIRE(op, "its operator is NULL");
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare_square(op, "multigrid"));
    level->layout = object_retain(op->y_layout);
    return ELSTAR_OK;
}

static elstar_status check_transfer(const elstar_transfer *transfer, const elstar_layout *fine,
                                    const elstar_layout *coarse)
{
    REQUIRE(transfer, "its transfer is NULL");
    REQUIRE(transfer->fine->runtime == fine->runtime && coarse->runtime == fine->runtime,
            "its operator, its transfer and the next level are not of one runtime");
    REQUIRE(transfer->fine->length == fine->length && transfer->coarse->length == coarse->length,
            "its transfer goes from a length of %lld to %lld, but the operators need one from %lld "
            "to %lld; give the finest level first",
            (long long)transfer->coarse->length, (long long)transfer->fine->length,
            (long long)coarse->length, (long long)fine->length);
    return ELSTAR_OK;
}

/* The coarse degree that costs about twice as much as the rest of the cycle. Beyond it, more
 * iterations are cheaper: they also deal with a slender body's few small eigenvalues at once. */
static double affordable_degree(const struct level *finest, const struct level *coarse)
{
    enum { ALWAYS_AFFORDABLE = 100, APPLICATIONS_FOR_TRANSFERS = 3 };
    const double coarse_entry_cost = 6; /* an entry of degree 1 takes as long as so many others */
    double work = 0;
    for (const struct level *level = finest; level < coarse; level++)
        work += (double)layout_total_length(level->layout) *
                (2 * level->chebyshev->degree + APPLICATIONS_FOR_TRANSFERS);
    return fmax(ALWAYS_AFFORDABLE, 2 * work / coarse_entry_cost /
                                       fmax(1, (double)layout_total_length(coarse->layout)));
}

/* All levels have their layouts, and the finer ones are complete. */
static elstar_status create_level(const elstar_multigrid_options *given, int l, struct level *level)
{
    elstar_operator *op = given->operators[l];
    if (l > 0) {
        TRY(elstar_vector_create(level->layout, &level->b));
        TRY(elstar_vector_create(level->layout, &level->x));
    }
    if (l == given->level_count - 1)
        return given->coarse_solve ? ELSTAR_OK
                                   : chebyshev_create_solver(op, given->coarse_degree,
                                                             affordable_degree(level - l, level),
                                                             &level->chebyshev);
    TRY(check_transfer(given->transfers[l], level->layout, level[1].layout));
    level->transfer = object_retain(given->transfers[l]);
    return elstar_chebyshev_create(
        ELSTAR_OPTIONS(elstar_chebyshev_options, .op = op, .degree = given->smoother_degree),
        &level->chebyshev);
}

typedef elstar_status level_step(const elstar_multigrid_options *given, int l, struct level *level);

static elstar_status for_each_level(level_step *step, const elstar_multigrid_options *given,
                                    struct level *levels)
{
    for (int l = 0; l < given->level_count; l++) {
        const elstar_status status = step(given, l, &levels[l]);
        if (status != ELSTAR_OK)
            return FAIL(status, "multigrid, level %d: %s", l, elstar_error_message());
    }
    return ELSTAR_OK;
}

elstar_status elstar_multigrid_create(const elstar_multigrid_options *options,
                                      elstar_multigrid **multigrid)
{
    REQUIRE_GIVEN(multigrid);
    *multigrid = NULL;
    REQUIRE_GIVEN(options);
    elstar_multigrid_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.level_count > 0, "multigrid: it needs at least one level, not %d",
            given.level_count);
    REQUIRE(given.operators, "multigrid: operators is NULL");
    REQUIRE(given.transfers || given.level_count == 1, "multigrid: transfers is NULL");
    REQUIRE(!given.coarse_solve || !given.coarse_degree,
            "multigrid: give coarse_degree or coarse_solve, not both");
    SCOPED_OBJECT elstar_multigrid *self = NULL;
    TRY(OBJECT_CREATE(self, multigrid_clear));
    TRY(ALLOCATE(self->levels, given.level_count));
    self->level_count = given.level_count;
    self->coarse_solve = given.coarse_solve;
    self->data = given.data;
    TRY(for_each_level(find_layout, &given, self->levels));
    TRY(for_each_level(create_level, &given, self->levels));
    *multigrid = TAKE(self);
    return ELSTAR_OK;
}

void elstar_multigrid_destroy(elstar_multigrid *multigrid)
{
    object_release(multigrid);
}

elstar_status elstar_multigrid_describe_level(const elstar_multigrid *multigrid, int level,
                                              elstar_chebyshev_info *info)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE(level >= 0 && level < multigrid->level_count,
            "multigrid: level %d is out of range; there are %d", level, multigrid->level_count);
    const elstar_chebyshev *chebyshev = multigrid->levels[level].chebyshev;
    const elstar_chebyshev_info none = {0};
    return chebyshev ? elstar_chebyshev_describe(chebyshev, info) : INFO_WRITE(none, info);
}

/* ---- The cycle ---- */

static const struct application_request set = {.kind = APPLY_SET, .masked = true};
static const struct application_request add = {.kind = APPLY_ADD, .masked = true};

static elstar_status submit_descent(struct submission *submission, const struct level *level)
{
    elstar_vector *r = level->chebyshev->q;
    TRY(chebyshev_submit(submission, level->chebyshev, true, level->b, level->x));
    TRY(operator_submit(submission, level->chebyshev->op, set, level->x, r));
    TRY(vector_submit_update(submission, VECTOR_AXPBY, 1, level->b, -1, r, r));
    TRY(vector_written(submission, r));
    return operator_submit(submission, level->transfer->down, set, r, level[1].b);
}

static elstar_status submit_ascent(struct submission *submission, const struct level *level)
{
    TRY(operator_submit(submission, level->transfer->up, add, level[1].x, level->x));
    return chebyshev_submit(submission, level->chebyshev, false, level->b, level->x);
}

static const struct level *level_of(const elstar_multigrid *self, int stage)
{
    return &self->levels[MIN(stage, 2 * (self->level_count - 1) - stage)];
}

static elstar_status submit_stage(struct submission *submission, const elstar_multigrid *self,
                                  int stage)
{
    const struct level *level = level_of(self, stage);
    if (!level->transfer)
        return chebyshev_submit(submission, level->chebyshev, true, level->b, level->x);
    return stage < self->level_count ? submit_descent(submission, level)
                                     : submit_ascent(submission, level);
}

/* The partition on which a stage can share a task, or NULL. A vector that a transfer converts on
 * the fine side could lose its twin before that task is submitted. */
static const elstar_partition *joinable_on(const elstar_multigrid *self, int stage)
{
    const struct level *level = level_of(self, stage);
    const elstar_operator *op = level->chebyshev->op;
    const elstar_transfer *transfer = level->transfer;
    const bool transfer_joins =
        !transfer || (transfer->up->root == op->root && level[1].layout->partition &&
                      level[1].layout->partition->root == op->root &&
                      layout_matches(transfer->fine, level->layout) &&
                      operator_is_fused(transfer->up) && operator_is_fused(transfer->down));
    return transfer_joins && operator_gains_by_joining(op) ? op->root : NULL;
}

static elstar_status submit_stages(struct submission *submission, const elstar_multigrid *self,
                                   int stage, int end)
{
    while (stage < end) {
        const elstar_partition *root = joinable_on(self, stage);
        if (!root) {
            TRY(submit_stage(submission, self, stage++));
            continue;
        }
        struct task all =
            task_begin(submission, partition_home(root, 0),
                       (struct task_label){FAMILY_FUSED, "multigrid", 0, URGENCY_NORMAL});
        task_join(&all);
        for (; stage < end && all.status == ELSTAR_OK && joinable_on(self, stage) == root; stage++)
            task_try(&all, submit_stage(submission, self, stage));
        TRY(task_submit(&all));
    }
    return ELSTAR_OK;
}

/* This renews stored fields, in submissions of their own, so it comes before any joined task. */
static elstar_status prepare(const elstar_multigrid *self)
{
    for (const struct level *level = self->levels; level < self->levels + self->level_count;
         level++) {
        if (level->chebyshev)
            TRY(operator_prepare(level->chebyshev->op));
        if (level->transfer) {
            TRY(operator_prepare(level->transfer->up));
            TRY(operator_prepare(level->transfer->down));
        }
    }
    return ELSTAR_OK;
}

/* The first takes b and x, and the second gives x its values. */
enum half { FIRST_HALF = 1, SECOND_HALF = 2 };

/* One or both halves, in one submission. */
static elstar_status submit_cycle(elstar_multigrid *self, int halves, elstar_vector *b,
                                  elstar_vector *x)
{
    struct level *finest = self->levels;
    const int coarse_stage = self->level_count - 1;
    SUBMISSION(submission, finest->layout->runtime);
    TRY(prepare(self));
    TRY(history_merge(&submission.history, &b->history));
    if (halves & FIRST_HALF) {
        TRY(vector_for_reading(&submission, b, finest->layout, &finest->b));
        TRY(vector_for_writing(&submission, x, finest->layout, false, &finest->x));
    } else {
        TRY(history_merge(&submission.history, &finest->x->history));
    }
    TRY(submit_stages(&submission, self, halves & FIRST_HALF ? 0 : coarse_stage + 1,
                      halves & SECOND_HALF ? 2 * coarse_stage + 1 : coarse_stage));
    return halves & SECOND_HALF ? vector_finish_writing(&submission, x, finest->x) : ELSTAR_OK;
}

static elstar_status cycle(elstar_multigrid *self, elstar_vector *b, elstar_vector *x)
{
    if (!self->coarse_solve)
        return submit_cycle(self, FIRST_HALF | SECOND_HALF, b, x);
    const struct level *coarse = &self->levels[self->level_count - 1];
    TRY(submit_cycle(self, FIRST_HALF, b, x));
    TRY(error_guard_callback(self->coarse_solve, self->data, coarse->b, coarse->x,
                             "multigrid: the caller's coarse solver"));
    return submit_cycle(self, SECOND_HALF, b, x);
}

elstar_status elstar_multigrid_apply(elstar_multigrid *multigrid, elstar_vector *b,
                                     elstar_vector *x)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    REQUIRE(b != x, "multigrid: b and x are the same vector");
    const elstar_status status = cycle(multigrid, b, x);
    release_vectors(multigrid->levels);
    return status;
}
