/* A form's vectors. Several unknowns lie one after the other in a layout of single components. Each
 * batch has the same nodes there as in their own layouts, so copies between them stay in the batch.
 */
#include "form/unknowns.h"

#include <string.h>

#include "codelets/mirror/mirror.h"
#include "element/restriction.h"
#include "form/constraints.h"

struct product {
    object counted;
    int64_t offsets[MOST_UNKNOWNS + 1];
    uint8_t *constrained; /* [entry], or NULL */
    int64_t table_count;
    struct scatter_table *tables; /* [unknown][batch][inserting] */
    int64_t kept_count, kept_capacity;
    struct kept_restriction {
        int unknown;
        element_set *elements;
        elstar_restriction *restriction;
    } * kept;
};

static void forget_restrictions(struct product *product)
{
    for (int64_t i = 0; i < product->kept_count; i++) {
        object_release(product->kept[i].restriction);
        object_release(product->kept[i].elements);
    }
    product->kept_count = 0;
}

static void product_clear(void *self)
{
    struct product *product = self;
    for (int64_t i = 0; i < product->table_count; i++)
        scatter_table_free(&product->tables[i]);
    forget_restrictions(product);
    free(product->kept);
    free(product->tables);
    free(product->constrained);
}

/* ---- The layout ---- */

struct product_lister {
    const elstar_form *form;
    const struct product *product;
};

static void list_entries(const void *data, int64_t cell, int64_t *entries)
{
    const struct product_lister *self = data;
    for (int k = 0; k < self->form->unknown_count; k++) {
        const elstar_space *space = self->form->fields[k].space;
        const int count = space->numbering->nodes_per_cell, components = space->components;
        numbering_list_padded(space->numbering, cell, entries);
        for (int i = count * components - 1; i >= 0; i--)
            entries[i] = self->product->offsets[k] +
                         space_entry(space, entries[i / components], i % components);
        entries += count * components;
    }
}

static elstar_status describe_entries(const elstar_form *form, struct product *product,
                                      int64_t **global)
{
    const int64_t length = product->offsets[form->unknown_count];
    for (int k = 0; k < form->unknown_count; k++) {
        const elstar_space *space = form->fields[k].space;
        SCOPED int64_t *nodes = NULL;
        TRY(numbering_global_nodes(space->numbering, &nodes));
        if (nodes && !*global)
            TRY(ALLOCATE(*global, length));
        for (int64_t node = 0; nodes && node < space->numbering->node_count; node++)
            for (int c = 0; c < space->components; c++)
                (*global)[product->offsets[k] + space_entry(space, node, c)] =
                    nodes[node] < 0 ? -1
                                    : nodes[node] * slot_component(form->slot_count) +
                                          slot_component(form->fields[k].first_slot) + c;
        if (space->constrained && !product->constrained)
            TRY(ALLOCATE(product->constrained, length));
        if (space->constrained)
            memcpy(product->constrained + product->offsets[k], space->constrained,
                   (size_t)space->layout->length);
    }
    return ELSTAR_OK;
}

/* `places` has, for each of the form's entries that the batch holds, its place there. */
static elstar_status create_tables(const elstar_layout *part, int batch, const uint32_t *places,
                                   struct scatter_table tables[2])
{
    const int64_t length = part->batches[batch].length;
    SCOPED int64_t *entries = NULL;
    SCOPED uint32_t *in_whole = NULL, *in_part = NULL;
    if (length == 0)
        return ELSTAR_OK;
    TRY(ALLOCATE(entries, length));
    TRY(ALLOCATE(in_whole, length));
    TRY(ALLOCATE(in_part, length));
    layout_list_entries(part, batch, 0, length, entries);
    for (int64_t i = 0; i < length; i++) {
        in_whole[i] = places[entries[i]];
        in_part[i] = (uint32_t)i;
    }
    const int node = layout_host_node(part, batch);
    struct scatter_lists lists = {.positions = in_whole, .rows = length, .entries = length};
    TRY(scatter_table_upload(&tables[0], node, lists));
    lists.targets = in_whole;
    lists.positions = in_part;
    return scatter_table_upload(&tables[1], node, lists);
}

static elstar_status connect_batches(const elstar_form *form, const elstar_layout *layout,
                                     struct product *product)
{
    SCOPED uint32_t *places = NULL;
    TRY(ALLOCATE(places, layout->length));
    TRY(ALLOCATE(product->tables, 2 * (int64_t)form->unknown_count * layout->batch_count));
    product->table_count = 2 * (int64_t)form->unknown_count * layout->batch_count;
    for (int b = 0; b < layout->batch_count; b++) {
        SCOPED int64_t *entries = NULL;
        TRY(ALLOCATE(entries, layout->batches[b].length));
        layout_list_entries(layout, b, 0, layout->batches[b].length, entries);
        for (int64_t i = 0; i < layout->batches[b].length; i++)
            places[entries[i]] = (uint32_t)i;
        for (int64_t k = 0; k < form->unknown_count; k++)
            TRY(create_tables(form->fields[k].space->layout, b, places + product->offsets[k],
                              &product->tables[2 * (k * layout->batch_count + b)]));
    }
    return ELSTAR_OK;
}

static elstar_status create_product(elstar_form *form)
{
    SCOPED_OBJECT struct product *product = NULL;
    SCOPED_OBJECT elstar_layout *layout = NULL;
    SCOPED int64_t *global = NULL;
    TRY(OBJECT_CREATE(product, product_clear));
    struct node_lists lists = {.function = list_entries,
                               .data = &(struct product_lister){form, product}};
    for (int k = 0; k < form->unknown_count; k++) {
        elstar_space *space = form->fields[k].space;
        space->constraints_in_use = true;
        product->offsets[k + 1] = product->offsets[k] + space->layout->length;
        lists.per_element += space->numbering->nodes_per_cell * space->components;
    }
    TRY(describe_entries(form, product, &global));
    const elstar_layout_options options = {.size = sizeof options,
                                           .node_count = product->offsets[form->unknown_count],
                                           .components = 1,
                                           .precision = form_precision(form),
                                           .global_nodes = global};
    TRY(layout_create_of_nodes(form->domain->partition, options, &lists, &layout));
    TRY(connect_batches(form, layout, product));
    form->product = &TAKE(product)->counted;
    form->layout = TAKE(layout);
    return ELSTAR_OK;
}

elstar_status unknowns_prepare(elstar_form *form)
{
    if (form->layout)
        return ELSTAR_OK;
    for (int k = 0; k < form->unknown_count; k++)
        TRY(constraints_apply(form, k));
    if (form->unknown_count > 1)
        return create_product(form);
    form->layout = object_retain(form->fields[0].space->layout);
    return ELSTAR_OK;
}

elstar_status unknowns_restriction(elstar_form *form, int unknown, element_set *elements,
                                   elstar_restriction **restriction)
{
    struct product *product = (struct product *)form->product;
    int64_t i = 0;
    while (i < product->kept_count &&
           (product->kept[i].unknown != unknown || product->kept[i].elements != elements))
        i++;
    if (i == product->kept_count) {
        TRY(RESERVE(product->kept, product->kept_capacity, i + 1));
        TRY(domain_restrict_within(elements, form->fields[unknown].space, form->layout,
                                   product->offsets[unknown], product->constrained, restriction));
        product->kept[product->kept_count++] =
            (struct kept_restriction){unknown, object_retain(elements), *restriction};
    }
    *restriction = product->kept[i].restriction;
    return ELSTAR_OK;
}

void unknowns_forget_restrictions(const elstar_form *form)
{
    if (form->product)
        forget_restrictions((struct product *)form->product);
}

/* ---- Copies ---- */

elstar_status unknowns_check(const elstar_form *form, const elstar_vector *vector, const char *name)
{
    REQUIRE(!vector || vector->layout->length == form->layout->length,
            "the length of %s is %lld, but the form's vectors have %lld entries", name,
            (long long)vector->layout->length, (long long)form->layout->length);
    return ELSTAR_OK;
}

static elstar_status copy_between(const elstar_form *form, int unknown, bool inserting,
                                  elstar_vector *from, elstar_vector *to)
{
    const struct product *product = (const struct product *)form->product;
    if (!product)
        return from == to ? ELSTAR_OK : elstar_vector_copy(from, to);
    elstar_layout *whole = form->layout, *part = form->fields[unknown].space->layout;
    SCOPED_OBJECT elstar_vector *read = NULL, *written = NULL;
    SUBMISSION(submission, whole->runtime);
    TRY(vector_for_reading(&submission, from, inserting ? part : whole, &read));
    TRY(vector_for_writing(&submission, to, inserting ? whole : part, true, &written));
    for (int b = 0; b < whole->batch_count; b++) {
        if (part->batches[b].length == 0)
            continue;
        const struct span source = {&read->buffers[b], 0};
        struct commands commands = commands_begin(
            &submission, layout_site(whole, b),
            (struct label){FAMILY_MIRROR, inserting ? "insert" : "extract", b, URGENCY_NORMAL});
        mirror_add_scatter(
            &commands,
            (struct scatter){
                .table =
                    &product->tables[2 * ((int64_t)unknown * whole->batch_count + b) + inserting],
                .sources = &source,
                .source_count = 1,
                .block = 1,
                .vector = {&written->buffers[b], 0},
                .alpha = 1,
                .precision = whole->precision});
        TRY(commands_submit(&commands));
    }
    return vector_finish_writing(&submission, to, written);
}

elstar_status unknowns_extract(const elstar_form *form, int unknown, elstar_vector *whole,
                               elstar_vector *part)
{
    return whole ? copy_between(form, unknown, false, whole, part) : elstar_vector_fill(part, 0);
}

elstar_status unknowns_insert(const elstar_form *form, int unknown, elstar_vector *part,
                              elstar_vector *whole)
{
    return copy_between(form, unknown, true, part, whole);
}

elstar_status unknowns_fill(const elstar_form *form, const double *values, elstar_vector *whole)
{
    TRY(elstar_vector_fill(whole, values[0]));
    for (int k = 1; k < form->unknown_count; k++) {
        SCOPED_OBJECT elstar_vector *part = NULL;
        TRY(vector_new(form->fields[k].space->layout, &part));
        TRY(elstar_vector_fill(part, values[k]));
        TRY(unknowns_insert(form, k, part, whole));
    }
    return ELSTAR_OK;
}

elstar_status unknowns_set_state(elstar_form *form, enum state state, elstar_vector *u,
                                 elstar_vector *rate)
{
    TRY(unknowns_check(form, u, "u"));
    TRY(unknowns_check(form, rate, "the rate"));
    form->sources[state][ROLE_VALUE] = u;
    form->sources[state][ROLE_RATE] = rate;
    for (int k = 0; k < form->unknown_count; k++)
        for (int role = ROLE_VALUE; role <= ROLE_RATE; role++)
            if (form->fields[k].copies[state][role])
                TRY(unknowns_extract(form, k, form->sources[state][role],
                                     form->fields[k].copies[state][role]));
    return ELSTAR_OK;
}

elstar_status unknowns_copy(elstar_form *form, enum state state, int field, enum role role,
                            elstar_vector **copy)
{
    struct form_field *own = &form->fields[field];
    if (!own->known && !own->copies[state][role]) {
        SCOPED_OBJECT elstar_vector *made = NULL;
        TRY((form->product ? elstar_vector_create : vector_new)(own->space->layout, &made));
        TRY(unknowns_extract(form, field, form->sources[state][role], made));
        own->copies[state][role] = TAKE(made);
    }
    *copy = own->known ? own->known : own->copies[state][role];
    return ELSTAR_OK;
}

static elstar_status check_parts(elstar_form *form, const char *name, const elstar_vector *whole,
                                 const elstar_vector *part, int *unknown)
{
    TRY(form_find_unknown(form, name, unknown));
    TRY(unknowns_prepare(form));
    TRY(unknowns_check(form, whole, "the whole"));
    const struct form_field *field = &form->fields[*unknown];
    REQUIRE(part->layout->length == field->space->layout->length,
            "the length of the part is %lld, but %s has %lld entries",
            (long long)part->layout->length, field->name, (long long)field->space->layout->length);
    return ELSTAR_OK;
}

elstar_status elstar_form_extract(elstar_form *form, const char *unknown, elstar_vector *whole,
                                  elstar_vector *part)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(whole);
    REQUIRE_GIVEN(part);
    int index = 0;
    TRY(check_parts(form, unknown, whole, part, &index));
    return unknowns_extract(form, index, whole, part);
}

elstar_status elstar_form_insert(elstar_form *form, const char *unknown, elstar_vector *part,
                                 elstar_vector *whole)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(part);
    REQUIRE_GIVEN(whole);
    int index = 0;
    TRY(check_parts(form, unknown, whole, part, &index));
    return unknowns_insert(form, index, part, whole);
}

/* With one unknown it prepares nothing, so that conditions may still follow. */
elstar_status elstar_form_create_vector(elstar_form *form, elstar_vector **vector)
{
    REQUIRE_GIVEN(vector);
    *vector = NULL;
    REQUIRE_GIVEN(form);
    if (form->unknown_count > 1)
        TRY(unknowns_prepare(form));
    return elstar_vector_create(form->layout ? form->layout : form->fields[0].space->layout,
                                vector);
}
