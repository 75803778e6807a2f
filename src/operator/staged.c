/* The staged graph: restriction, basis, qfunction and the transposed basis as tasks of their own.
 */
#include "operator/operator.h"

static int64_t field_items(const struct plan *plan, int f)
{
    return (int64_t)plan->fields[f].components * plan_nodes_per_element(plan, &plan->fields[f]);
}

elstar_status workspace_create(const struct term *term, int batch, double bytes,
                               struct workspace *workspace)
{
    const struct plan *plan = &term->plan;
    const int32_t count = term->elements->batches[batch].count;
    const size_t scalar = scalar_bytes(plan->precision);
    double scalars = 1;
    for (int s = 0; s < plan->slot_count; s++)
        scalars += (double)plan->slot_sizes[s] * plan->points_per_element;
    for (int f = 0; f < plan->source_count; f++)
        scalars += plan->fields[f].table == TABLE_NONE ? 0 : (double)field_items(plan, f);
    const int64_t groups = MAX(1, (int64_t)(bytes / scalars / (double)scalar / MOST_LANES));
    struct workspace made = {.chunk = (int32_t)MIN(count, groups * MOST_LANES)};

    /* One that is never written takes no memory. */
    elstar_status status = ALLOCATE(made.slots, plan->slot_count);
    if (status == ELSTAR_OK)
        status = ALLOCATE(made.fields, plan->field_count);
    for (int s = 0; status == ELSTAR_OK && s < plan->slot_count; s++)
        status = buffer_create(&made.slots[s],
                               (int64_t)made.chunk * plan->slot_sizes[s] * plan->points_per_element,
                               scalar);
    for (int f = 0; status == ELSTAR_OK && f < plan->field_count; f++)
        status = buffer_create(&made.fields[f],
                               (f < plan->source_count ? made.chunk : count) * field_items(plan, f),
                               scalar);
    if (status == ELSTAR_OK)
        *workspace = made;
    else
        workspace_free(term, &made);
    return status;
}

void workspace_free(const struct term *term, struct workspace *workspace)
{
    buffers_free(TAKE(workspace->slots), term->plan.slot_count);
    buffers_free(TAKE(workspace->fields), term->plan.field_count);
}

struct task chunk_task(const struct chunk *chunk, enum family family, const char *name)
{
    const struct term_batch *on = chunk->on;
    return task_begin(on->submission, partition_home(on->term->elements, on->batch),
                      (struct task_label){family, name, on->batch, URGENCY_NORMAL});
}

struct span chunk_sink(const struct chunk *chunk, int field)
{
    return (struct span){&chunk->workspace->fields[field],
                         chunk->first * field_items(&chunk->on->term->plan, field)};
}

/* A strided source is an element array already, and is read where it is. */
static struct span chunk_source(const struct chunk *chunk, int field)
{
    const struct term_batch *on = chunk->on;
    if (!on->term->fields[field].restriction)
        return whole(NULL);
    if (on->term->plan.fields[field].table != TABLE_NONE)
        return whole(&chunk->workspace->fields[field]);
    return (struct span){&on->vectors[field]->buffers[on->batch],
                         chunk->first * field_items(&on->term->plan, field)};
}

elstar_status chunk_submit_sources(const struct chunk *chunk, bool active_too)
{
    const struct term_batch *on = chunk->on;
    const struct plan *plan = &on->term->plan;
    struct task gather = chunk_task(chunk, FAMILY_RESTRICTION, "restriction");
    struct task evaluate = chunk_task(chunk, FAMILY_BASIS, "basis");
    for (int f = 0; f < plan->source_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        const struct bound_field *bound = &on->term->fields[f];
        if (field_is_active(bound) && !active_too)
            continue;
        struct basis_step step = {bound->basis, chunk->elements, field->components,
                                  chunk_source(chunk, f), whole(NULL)};
        if (field->table != TABLE_NONE)
            restriction_add_apply(&gather, bound->restriction, on->batch, chunk->first,
                                  chunk->elements, on->masked, on->vectors[f],
                                  step.at_nodes.buffer);
        if (!bound->basis) {
            chunk->slots[field->value_slot] = step.at_nodes;
            continue;
        }
        if (field->value_slot != NO_SLOT) {
            step.at_points = chunk->slots[field->value_slot];
            basis_add_apply(&evaluate, &step,
                            field->kind == FIELD_WEIGHT ? ELSTAR_WEIGHT : ELSTAR_VALUE);
        }
        if (field->gradient_slot != NO_SLOT) {
            step.at_points = chunk->slots[field->gradient_slot];
            basis_add_apply(&evaluate, &step, ELSTAR_GRADIENT);
        }
    }
    task_try(&evaluate, task_submit(&gather));
    return task_submit(&evaluate);
}

void chunk_add_call(struct task *task, const struct chunk *chunk, int call)
{
    const struct term *term = chunk->on->term;
    qfunction_add(task, &term->staged[call], &term->plan, &term->plan.calls[call],
                  &term->qfunctions[call]->context, chunk->elements, chunk->slots);
}

elstar_status chunk_submit_calls(const struct chunk *chunk, int count)
{
    for (int call = 0; call < count; call++) {
        struct task task = chunk_task(chunk, FAMILY_QFUNCTION, "qfunction");
        chunk_add_call(&task, chunk, call);
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
}

elstar_status chunks_submit(const struct term_batch *on, const struct workspace *workspace,
                            elstar_status (*submit)(const struct chunk *chunk, void *data),
                            void *data)
{
    const struct plan *plan = &on->term->plan;
    const struct elements all = partition_elements(on->term->elements, on->batch, plan->precision);
    SCOPED struct span *slots = NULL;
    TRY(ALLOCATE(slots, plan->slot_count));
    for (int64_t first = 0; first < all.count; first += workspace->chunk) {
        struct chunk chunk = {on, workspace, (int32_t)first, all, slots};
        chunk.elements.count = (int32_t)MIN(workspace->chunk, all.count - first);
        for (int s = 0; s < plan->slot_count; s++)
            slots[s] = whole(&workspace->slots[s]);
        TRY(submit(&chunk, data));
    }
    return ELSTAR_OK;
}

static elstar_status submit_chunk(const struct chunk *chunk, void *unused)
{
    (void)unused;
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    for (int f = plan->source_count; f < plan->field_count; f++)
        if (!term->fields[f].basis)
            chunk->slots[plan->fields[f].value_slot] = chunk_sink(chunk, f);
    TRY(chunk_submit_sources(chunk, true));
    TRY(chunk_submit_calls(chunk, plan->call_count));

    struct task project = chunk_task(chunk, FAMILY_BASIS, "basis transposed");
    for (int f = plan->source_count; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        struct basis_step step = {term->fields[f].basis, chunk->elements, field->components,
                                  chunk_sink(chunk, f), whole(NULL)};
        if (step.basis && field->value_slot != NO_SLOT) {
            step.at_points = chunk->slots[field->value_slot];
            basis_add_transpose(&project, &step, ELSTAR_VALUE, false);
        }
        if (field->gradient_slot != NO_SLOT) {
            step.at_points = chunk->slots[field->gradient_slot];
            basis_add_transpose(&project, &step, ELSTAR_GRADIENT, field->value_slot != NO_SLOT);
        }
    }
    return task_submit(&project);
}

elstar_status staged_submit(const struct term_batch *on, const struct workspace *workspace)
{
    return chunks_submit(on, workspace, submit_chunk, NULL);
}
