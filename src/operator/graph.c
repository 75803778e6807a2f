/* The task graph of one application. For each batch:
 *
 *     [staged tasks]  ->  rim  ->  mirror gather  ->  core  ->  mirror scatter
 *
 * The rim task also clears the outputs and sets their constrained rows. When adding, a shared
 * node's old value stays in its owner alone, so the exchange counts it once. */
#include "codelets/restriction/restriction.h"
#include "linalg/node_exchange.h"
#include "linalg/sums.h"
#include "operator/staged.h"

struct application {
    struct submission *submission;
    elstar_operator *op;
    struct application_request request;
    elstar_vector *identity; /* x, if constrained rows are to copy it */
    elstar_vector **outputs; /* [target], each in the target's layout; NULL if it is not written */
    elstar_vector **vectors; /* [member][most_fields], each in its restriction's layout */
    struct fused_binding *bindings;
    struct workspace *workspaces; /* [member], for the diagonal of the batch at hand */
    int most_fields;
    bool has_fused_diagonal;
};

/* A term with a fused diagonal leaves the work to that. */
static struct term *term_of(const struct application *a, int m)
{
    struct term *term = a->op->members[m]->term;
    return a->request.kind == APPLY_DIAGONAL && !a->request.blocks && term->diagonal
               ? term->diagonal->term
               : term;
}

static void application_clear(struct application *a)
{
    for (int t = 0; a->outputs && t < a->op->target_count; t++)
        object_release(a->outputs[t]);
    for (int i = 0; a->vectors && i < a->op->member_count * a->most_fields; i++)
        object_release(a->vectors[i]);
    for (int m = 0; a->workspaces && m < a->op->member_count; m++)
        workspace_free(term_of(a, m), &a->workspaces[m]);
    free(a->outputs);
    free(a->vectors);
    free(a->bindings);
    free(a->workspaces);
}

static int target_of(const elstar_operator *op, const struct bound_field *sink)
{
    int t = 0;
    while (op->targets[t].vector != sink->vector)
        t++;
    return t;
}

static bool is_on_gpu(const struct application *a, int b)
{
    return device_set_has(a->op->runtime->machine.gpus, partition_home(a->op->root, b));
}

static bool is_fused(const struct application *a, const struct term *term)
{
    return a->request.kind == APPLY_DIAGONAL ? term->gives_diagonal : !term->reason;
}

/* Whether a sink goes through an element array and the transposed restriction. */
static bool is_collected(const struct application *a, const struct term *term, int f, int b)
{
    return !is_fused(a, term) ||
           (is_on_gpu(a, b) && term->gpu_plan.fields[f].table != term->plan.fields[f].table);
}

/* Whether a sink alone sets its target, and so need not add. */
static bool is_alone(const struct application *a, const struct bound_field *sink)
{
    return a->request.kind != APPLY_ADD && !a->has_fused_diagonal &&
           a->op->targets[target_of(a->op, sink)].sink_count == 1;
}

static elstar_status workspace_of(struct application *a, int m, int b, struct workspace **workspace)
{
    struct term *term = term_of(a, m);
    const bool kept = a->request.kind != APPLY_DIAGONAL;
    *workspace = kept ? &term->workspaces[b] : &a->workspaces[m];
    return (*workspace)->fields ? ELSTAR_OK : workspace_create(term, b, kept, *workspace);
}

static elstar_status submit_stages(struct application *a, int m, int b)
{
    struct term *term = term_of(a, m);
    struct workspace *workspace = NULL;
    if (is_fused(a, term) || term->elements->batches[b].count == 0)
        return ELSTAR_OK;
    workspace_free(term, &a->workspaces[m]);
    TRY(workspace_of(a, m, b, &workspace));
    const struct term_batch on = {a->submission, term, a->vectors + (ptrdiff_t)m * a->most_fields,
                                  b, a->request};
    return a->request.kind == APPLY_DIAGONAL ? a->request.submit_diagonal(&on, workspace)
                                             : staged_submit(&on, workspace);
}

/* The first scalar of a target that needs a zero to add to. */
static elstar_status find_first_zero(const struct application *a, int t, int b, int64_t *first)
{
    const struct layout_batch *batch = &a->op->targets[t].layout->batches[b];
    const elstar_runtime *runtime = a->op->runtime;
    *first = a->request.kind == APPLY_ADD ? batch->owned : 0;
    for (int m = 0; m < a->op->member_count; m++) {
        const struct term *term = term_of(a, m);
        for (int f = term->plan.source_count; f < term->plan.field_count; f++) {
            elstar_restriction *restriction = term->fields[f].restriction;
            bool covers = restriction->table == TABLE_NONE;
            if (target_of(a->op, &term->fields[f]) != t || !is_alone(a, &term->fields[f]))
                continue;
            if (is_collected(a, term, f, b))
                TRY(restriction_covers(restriction, b, &covers));
            else if (!(runtime_reach(runtime, partition_home(a->op->root, b)) &
                       runtime->machine.cpus))
                *first = restriction->batches[b].sole_prefix; /* the CPU kernel adds everywhere */
            *first = covers ? batch->length : *first;
        }
    }
    return ELSTAR_OK;
}

/* The elements that must be done before the exchange. */
static int32_t rim_count(const struct application *a, const struct term *term, int b, bool overlaps)
{
    int32_t count = overlaps ? 0 : term->elements->batches[b].count;
    for (int f = term->plan.source_count; f < term->plan.field_count; f++)
        count = is_collected(a, term, f, b)
                    ? term->elements->batches[b].count
                    : MAX(count, term->fields[f].restriction->batches[b].rim_count);
    return count;
}

static void add_fused(struct commands *commands, struct application *a, int m, int b, int32_t first,
                      int32_t end)
{
    const struct term *term = term_of(a, m);
    const struct plan *plan = is_on_gpu(a, b) ? &term->gpu_plan : &term->plan;
    if (!is_fused(a, term) || first >= end)
        return;
    for (int f = 0; f < plan->field_count; f++) {
        const struct bound_field *bound = &term->fields[f];
        const bool is_sink = f >= plan->source_count;
        struct workspace *workspace = NULL;
        a->bindings[f] = (struct fused_binding){0};
        if (is_sink && is_collected(a, term, f, b)) {
            if (!commands_try(commands, workspace_of(a, m, b, &workspace)))
                return;
            a->bindings[f] = (struct fused_binding){.data = &workspace->fields[f], .stores = true};
            commands_overwrite(commands, a->bindings[f].data);
        } else if (bound->restriction) {
            a->bindings[f] = (struct fused_binding){
                .data = &a->vectors[m * a->most_fields + f]->buffers[b],
                .table = &bound->restriction->tables[b],
                .component_stride = layout_inner_component_stride(bound->restriction->layout),
                .masked = a->request.masked,
                .stores = is_sink && is_alone(a, bound)};
        }
    }
    for (int f = 0; plan->form == FORM_DENSE && f < plan->field_count; f++)
        if (term->fields[f].basis)
            a->bindings[f].matrices = &term->fields[f].basis->dense[plan->precision];
    for (int i = 0; i < plan->call_count; i++)
        a->bindings[plan->field_count + i] =
            (struct fused_binding){.data = &term->qfunctions[i]->context};
    fused_add(commands, &term->fused[is_on_gpu(a, b)], plan,
              partition_elements(term->elements, b, plan->precision), first, end, a->bindings);
}

static void add_collection(struct commands *commands, struct application *a, int m, int b)
{
    const struct term *term = term_of(a, m);
    for (int f = term->plan.source_count; f < term->plan.field_count; f++) {
        elstar_vector *output = a->vectors[m * a->most_fields + f];
        struct workspace *workspace = NULL;
        if (!output || term->elements->batches[b].count == 0 || !is_collected(a, term, f, b) ||
            !commands_try(commands, workspace_of(a, m, b, &workspace)))
            continue;
        if (a->request.kind != APPLY_DIAGONAL) /* a diagonal's entries have their signs already */
            restriction_add_orientation(commands, term->fields[f].restriction, b,
                                        &workspace->fields[f]);
        restriction_add_transpose(commands, term->fields[f].restriction, b, a->request.masked,
                                  &workspace->fields[f], !is_alone(a, &term->fields[f]), output);
    }
}

static void add_start(struct commands *commands, const struct application *a, int t, int b)
{
    int64_t first = 0;
    if (a->request.kind != APPLY_ADD)
        commands_overwrite(commands, &a->outputs[t]->buffers[b]);
    if (commands_try(commands, find_first_zero(a, t, b, &first)))
        batch_add_zeros(commands, a->outputs[t], b, first);
}

/* Only the owner sets a row; the exchange gives it to the copies. */
static void add_constrained_rows(struct commands *commands, const struct application *a, int t,
                                 int b)
{
    const struct target *target = &a->op->targets[t];
    const elstar_vector *x = target->vector ? NULL : a->identity;
    const bool add = a->request.kind == APPLY_ADD;
    if (a->request.masked && (x || !add))
        restriction_add_rows(commands, target->layout->precision, &target->batches[b].rows,
                             target->batches[b].owned, x ? &x->buffers[b] : NULL,
                             a->request.kind == APPLY_DIAGONAL && !a->request.blocks, add,
                             &a->outputs[t]->buffers[b]);
}

/* The layout of y says best how small the batches are. */
static struct site site_of(const struct application *a, int b)
{
    const elstar_layout *layout = a->op->targets[0].layout;
    return layout->partition ? layout_site(layout, b) : partition_site(a->op->root, b);
}

static bool can_overlap(const struct application *a, int b)
{
    for (int t = 0; t < a->op->target_count; t++)
        if (a->outputs[t] && node_exchange_can_overlap(a->outputs[t], b))
            return true;
    return false;
}

static elstar_status submit_rim(struct application *a, int b)
{
    const elstar_operator *op = a->op;
    const bool overlaps = can_overlap(a, b);
    bool fused = false;
    for (int m = 0; m < op->member_count; m++) {
        fused = fused || is_fused(a, term_of(a, m));
        TRY(submit_stages(a, m, b));
    }

    const char *name = !fused ? "restriction transposed" : overlaps ? "rim" : "fused";
    struct commands rim = commands_begin(
        a->submission, site_of(a, b),
        (struct label){fused ? FAMILY_FUSED : FAMILY_RESTRICTION, name, b, URGENCY_HIGH});
    for (int t = 0; t < op->target_count; t++)
        if (a->outputs[t])
            add_start(&rim, a, t, b);
    for (int m = 0; m < op->member_count; m++) {
        add_fused(&rim, a, m, b, 0, rim_count(a, term_of(a, m), b, overlaps));
        add_collection(&rim, a, m, b);
    }
    for (int t = 0; t < op->target_count; t++)
        if (a->outputs[t])
            add_constrained_rows(&rim, a, t, b);
    return commands_submit(&rim);
}

static elstar_status submit_gathers(struct application *a, int b)
{
    for (int t = 0; t < a->op->target_count; t++)
        if (a->outputs[t] && !a->request.only)
            TRY(node_exchange_gather(a->submission, a->outputs[t], b));
    return ELSTAR_OK;
}

static elstar_status submit_core(struct application *a, int b)
{
    if (!can_overlap(a, b))
        return ELSTAR_OK;
    struct commands core = commands_begin(a->submission, site_of(a, b),
                                          (struct label){FAMILY_FUSED, "core", b, URGENCY_NORMAL});
    for (int m = 0; m < a->op->member_count; m++) {
        const struct term *term = term_of(a, m);
        add_fused(&core, a, m, b, rim_count(a, term, b, true), term->elements->batches[b].count);
    }
    return commands_submit(&core);
}

static elstar_status check_overlap(const struct application *a, const elstar_vector *read,
                                   const elstar_vector *y)
{
    for (int t = 0; t < a->op->target_count; t++)
        REQUIRE(read != (a->op->targets[t].vector ? a->op->targets[t].vector : y),
                "operator %s: the same vector is both read and written; apply it to a copy",
                operator_name(a->op));
    return ELSTAR_OK;
}

static elstar_status take_inputs(struct application *a, elstar_vector *x, const elstar_vector *y)
{
    for (int m = 0; m < a->op->member_count; m++) {
        const struct term *term = term_of(a, m);
        for (int f = 0; f < term->plan.source_count; f++) {
            const struct bound_field *bound = &term->fields[f];
            elstar_vector *given = field_is_active(bound) ? x : bound->vector;
            elstar_vector **native = &a->vectors[m * a->most_fields + f];
            if (!given)
                continue;
            TRY(check_overlap(a, given, y));
            TRY(vector_for_reading(a->submission, given, bound->restriction->layout, native));
            if (field_is_active(bound) && a->op->y_layout &&
                layout_matches((*native)->layout, a->op->y_layout))
                a->identity = *native;
        }
    }
    return ELSTAR_OK;
}

static elstar_status take_outputs(struct application *a, elstar_vector *y)
{
    const elstar_operator *op = a->op;
    for (int t = 0; t < op->target_count; t++) {
        elstar_vector *passive = op->targets[t].vector;
        REQUIRE(!passive || passive != y, "operator %s: y is also one of its passive outputs",
                operator_name(op));
        if (!passive || a->request.kind != APPLY_DIAGONAL)
            TRY(vector_for_writing(a->submission, passive ? passive : y, op->targets[t].layout,
                                   a->request.kind == APPLY_ADD, &a->outputs[t]));
    }
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = term_of(a, m);
        for (int f = term->plan.source_count; f < term->plan.field_count; f++)
            a->vectors[m * a->most_fields + f] =
                object_retain(a->outputs[target_of(op, &term->fields[f])]);
    }
    return ELSTAR_OK;
}

/* Batches that share tasks go through the parts side by side, so that a GPU can launch alike
 * kernels as one. The others go through them one after the other, while their data is at hand. */
static elstar_status submit_parts(struct application *a)
{
    static elstar_status (*const parts[])(struct application *, int) = {submit_rim, submit_gathers,
                                                                        submit_core};
    enum { PART_COUNT = sizeof parts / sizeof *parts };
    const elstar_partition *root = a->op->root;
    for (int round = 0; round < PART_COUNT; round++)
        for (int b = 0; b < root->batch_count; b++) {
            if (a->request.only && !device_set_has(a->request.only, partition_home(root, b)))
                continue;
            const bool side_by_side = site_of(a, b).grouped_seconds > 0;
            for (int part = 0; part < PART_COUNT; part++)
                if (round == (side_by_side ? part : 0))
                    TRY(parts[part](a, b));
        }
    return ELSTAR_OK;
}

/* All copies of a node of x are equal, so x·y is the sum of the batches' before the exchange. */
static elstar_status submit_product(const struct application *a)
{
    const elstar_vector *y = a->outputs[operator_y_target(a->op) - a->op->targets];
    return vector_reduce_terms(a->request.product,
                               &(struct vector_term){.kind = VECTOR_DOT, .x = a->identity, .y = y},
                               true);
}

/* All rims go before any scatter, so that shared nodes travel while the cores are computed. */
static elstar_status submit_batches(struct application *a)
{
    const elstar_operator *op = a->op;
    for (int t = 0; t < op->target_count; t++)
        if (a->outputs[t])
            TRY(node_exchange_begin(a->outputs[t]));
    TRY(submit_parts(a));
    if (a->request.product)
        TRY(submit_product(a));
    for (int t = 0; t < op->target_count && !a->request.only; t++)
        if (a->outputs[t])
            TRY(node_exchange_scatter(a->submission, a->outputs[t]));
    return ELSTAR_OK;
}

elstar_status operator_submit(struct submission *submission, elstar_operator *op,
                              struct application_request request, elstar_vector *x,
                              elstar_vector *y)
{
    struct application a __attribute__((cleanup(application_clear))) = {
        .submission = submission, .op = op, .request = request};
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = term_of(&a, m);
        a.most_fields = MAX(a.most_fields, term->plan.field_count + term->plan.call_count);
        a.has_fused_diagonal = a.has_fused_diagonal || term->gives_diagonal;
    }
    TRY(ALLOCATE(a.outputs, op->target_count));
    TRY(ALLOCATE(a.vectors, (int64_t)op->member_count * a.most_fields));
    TRY(ALLOCATE(a.bindings, a.most_fields));
    TRY(ALLOCATE(a.workspaces, op->member_count));
    TRY(take_inputs(&a, x, y));
    TRY(take_outputs(&a, y));
    for (int m = 0; m < op->member_count; m++) {
        struct term *term = term_of(&a, m);
        submission->staged = submission->staged || !is_fused(&a, term);
        term->tuning.applications += is_fused(&a, term);
    }
    elstar_status status = submit_batches(&a);
    submission->staged = false;
    if (status != ELSTAR_OK)
        outcome_fail(submission->outcome, status);
    for (int t = 0; t < op->target_count; t++) {
        elstar_vector *given = op->targets[t].vector ? op->targets[t].vector : y;
        if (a.outputs[t] && status == ELSTAR_OK)
            status = vector_finish_writing(submission, given, a.outputs[t]);
        else if (a.outputs[t])
            vector_written(submission, given); /* so that reading it reports the failure */
    }
    return status;
}
