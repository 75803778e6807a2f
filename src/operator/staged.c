/* The staged graph: restriction, basis, qfunction and transposed basis as tasks of their own. */
#include "operator/staged.h"

#include "codelets/assembly/assembly.h"

struct commands chunk_commands(const struct chunk *chunk, enum family family, const char *name)
{
    const struct term_batch *on = chunk->on;
    return commands_begin(on->submission, partition_site(on->term->elements, on->batch),
                          (struct label){family, name, on->batch, URGENCY_NORMAL});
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

static struct places chunk_places(const struct chunk *chunk)
{
    const struct plan *plan = &chunk->on->term->plan;
    return plan->form == FORM_SCATTERED
               ? (struct places){chunk_source(chunk, 0), plan->dimension, plan->points_per_element}
               : (struct places){0};
}

struct basis_step chunk_step(const struct chunk *chunk, int field, struct span at_nodes, int slot)
{
    const struct term *term = chunk->on->term;
    return (struct basis_step){term->fields[field].basis,
                               chunk->elements,
                               term->plan.fields[field].components,
                               at_nodes,
                               chunk->slots[slot],
                               chunk_places(chunk)};
}

void chunk_add_evaluation(struct commands *commands, const struct chunk *chunk, int source,
                          struct span at_nodes)
{
    const struct plan *plan = &chunk->on->term->plan;
    const struct plan_field *field = &plan->fields[source];
    if (!field->sizes) {
        chunk->slots[field->value_slot] = at_nodes;
        return;
    }
    if (field->kind == FIELD_WEIGHT && plan->form == FORM_SCATTERED) {
        assembly_add_unit(commands, chunk->elements, 1, plan->points_per_element, 0,
                          chunk->slots[field->value_slot]);
    } else if (field->value_slot != NO_SLOT) {
        const struct basis_step step = chunk_step(chunk, source, at_nodes, field->value_slot);
        basis_add_apply(commands, &step,
                        field->kind == FIELD_WEIGHT ? ELSTAR_WEIGHT : ELSTAR_VALUE);
    }
    if (field->derivative_slot != NO_SLOT) {
        const struct basis_step step = chunk_step(chunk, source, at_nodes, field->derivative_slot);
        basis_add_apply(commands, &step, field->derivative);
    }
}

static elstar_status submit_sources(const struct chunk *chunk, bool active_too)
{
    const struct term_batch *on = chunk->on;
    const struct plan *plan = &on->term->plan;
    struct commands gather = chunk_commands(chunk, FAMILY_RESTRICTION, "restriction");
    struct commands evaluate = chunk_commands(chunk, FAMILY_BASIS, "basis");
    for (int f = 0; f < plan->source_count; f++) {
        const struct bound_field *bound = &on->term->fields[f];
        if (field_is_active(bound) && !active_too)
            continue;
        const struct span at_nodes = chunk_source(chunk, f);
        if (plan->fields[f].table != TABLE_NONE)
            restriction_add_apply(&gather, bound->restriction, on->batch, chunk->first,
                                  chunk->elements, on->request.masked, on->vectors[f],
                                  at_nodes.buffer);
        chunk_add_evaluation(&evaluate, chunk, f, at_nodes);
    }
    commands_try(&evaluate, commands_submit(&gather));
    return commands_submit(&evaluate);
}

void chunk_add_unit(struct commands *commands, const struct chunk *chunk, int slot, int array)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    for (int f = 0; f < plan->source_count; f++) {
        const int slots[] = {plan->fields[f].value_slot, plan->fields[f].derivative_slot};
        for (int i = 0; field_is_active(&term->fields[f]) && i < 2; i++) {
            if (slots[i] == NO_SLOT)
                continue;
            chunk->slots[slots[i]] = whole(&chunk->workspace->slots[slots[i]]);
            assembly_add_unit(commands, chunk->elements, plan->slot_sizes[slots[i]],
                              plan->points_per_element, slots[i] == slot ? array : -1,
                              chunk->slots[slots[i]]);
        }
    }
}

void chunk_add_drops(struct commands *commands, const struct chunk *chunk)
{
    const struct plan *plan = &chunk->on->term->plan;
    for (int f = plan->source_count; f < plan->field_count; f++) {
        const int slots[] = {plan->fields[f].value_slot, plan->fields[f].derivative_slot};
        for (int i = 0; plan_drops_padding(plan, &plan->fields[f]) && i < 2; i++)
            if (slots[i] != NO_SLOT)
                basis_add_drop(commands, chunk->elements, chunk_places(chunk),
                               plan->slot_sizes[slots[i]], chunk->slots[slots[i]]);
    }
}

void chunk_add_call(struct commands *commands, const struct chunk *chunk, int call)
{
    const struct term *term = chunk->on->term;
    qfunction_add(commands, &term->staged[call], &term->plan, &term->plan.calls[call],
                  &term->qfunctions[call]->context, chunk->elements, chunk->slots);
    if (call == term->plan.call_count - 1)
        chunk_add_drops(commands, chunk);
}

static elstar_status submit_call(const struct chunk *chunk, int call)
{
    struct commands commands = chunk_commands(chunk, FAMILY_QFUNCTION, "qfunction");
    chunk_add_call(&commands, chunk, call);
    return commands_submit(&commands);
}

struct span chunk_add_projection(struct commands *commands, const struct chunk *chunk, int sink)
{
    const struct plan_field *field = &chunk->on->term->plan.fields[sink];
    const struct span at_nodes = chunk_sink(chunk, sink);
    if (!field->sizes)
        return chunk->slots[field->value_slot];
    if (field->value_slot != NO_SLOT) {
        const struct basis_step step = chunk_step(chunk, sink, at_nodes, field->value_slot);
        basis_add_transpose(commands, &step, ELSTAR_VALUE, false);
    }
    if (field->derivative_slot != NO_SLOT) {
        const struct basis_step step = chunk_step(chunk, sink, at_nodes, field->derivative_slot);
        basis_add_transpose(commands, &step, field->derivative, field->value_slot != NO_SLOT);
    }
    return at_nodes;
}

elstar_status chunks_submit(const struct term_batch *on, const struct workspace *workspace,
                            bool probes, chunk_function submit, void *data)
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
        TRY(submit_sources(&chunk, !probes));
        for (int call = 0; call < plan->call_count - 1; call++)
            TRY(submit_call(&chunk, call));
        TRY(submit(&chunk, data));
    }
    return ELSTAR_OK;
}

static elstar_status finish_chunk(const struct chunk *chunk, void *unused)
{
    (void)unused;
    const struct plan *plan = &chunk->on->term->plan;
    for (int f = plan->source_count; f < plan->field_count; f++)
        if (!plan->fields[f].sizes)
            chunk->slots[plan->fields[f].value_slot] = chunk_sink(chunk, f);
    TRY(submit_call(chunk, plan->call_count - 1));
    struct commands project = chunk_commands(chunk, FAMILY_BASIS, "basis transposed");
    for (int f = plan->source_count; f < plan->field_count; f++)
        chunk_add_projection(&project, chunk, f);
    return commands_submit(&project);
}

elstar_status staged_submit(const struct term_batch *on, const struct workspace *workspace)
{
    return chunks_submit(on, workspace, false, finish_chunk, NULL);
}

elstar_status term_check_unread(const struct term *term, const elstar_vector *written)
{
    for (int f = 0; f < term->plan.source_count; f++)
        REQUIRE(term->fields[f].vector != written,
                "operator %s: the result is also one of its passive inputs",
                term->plan.calls[term->plan.call_count - 1].name);
    return ELSTAR_OK;
}

elstar_status term_probe(struct submission *submission, struct term *term, chunk_function submit,
                         void *data)
{
    SCOPED elstar_vector **vectors = NULL;
    TRY(term_load_staged(term));
    TRY(ALLOCATE(vectors, term->plan.source_count));
    elstar_status status = ELSTAR_OK;
    for (int f = 0; status == ELSTAR_OK && f < term->plan.source_count; f++)
        if (term->fields[f].vector)
            status = vector_for_reading(submission, term->fields[f].vector,
                                        term->fields[f].restriction->layout, &vectors[f]);
    for (int b = 0; status == ELSTAR_OK && b < term->elements->batch_count; b++) {
        const struct term_batch on = {submission, term, vectors, b, {.masked = true}};
        struct workspace workspace = {0};
        if (term->elements->batches[b].count == 0)
            continue;
        status = workspace_create(term, b, false, &workspace);
        if (status == ELSTAR_OK)
            status = chunks_submit(&on, &workspace, true, submit, data);
        workspace_free(term, &workspace);
    }
    for (int f = 0; f < term->plan.source_count; f++)
        object_release(vectors[f]);
    return status;
}
