/* Restrictions: their making, their commands, and their application by themselves. */
#include "element/restriction.h"

#include <inttypes.h>

#include "codelets/restriction/restriction.h"
#include "linalg/node_exchange.h"

static void restriction_clear(void *self)
{
    elstar_restriction *restriction = self;
    const int count = restriction->layout->batch_count;
    element_array_unregister(&restriction->element_array);
    buffers_free(restriction->tables, count);
    for (int b = 0; restriction->batches && b < count; b++) {
        free(restriction->batches[b].constrained);
        scatter_table_free(&restriction->batches[b].inverse);
    }
    free(restriction->batches);
    object_release(restriction->turns);
    object_release(restriction->original);
    object_release(restriction->element_layout);
    object_release(restriction->elements);
    object_release(restriction->layout);
}

static elstar_status restriction_new(elstar_layout *layout, elstar_partition *elements, int nodes,
                                     int components, elstar_restriction **restriction)
{
    TRY(OBJECT_CREATE(*restriction, restriction_clear));
    elstar_restriction *self = *restriction;
    self->layout = object_retain(layout);
    self->elements = object_retain(elements);
    self->nodes = nodes;
    self->components = components;
    TRY(layout_create_strided(elements,
                              &(elstar_strided_options){.nodes_per_element = nodes,
                                                        .components = components,
                                                        .precision = layout->precision},
                              &self->element_layout));
    TRY(ALLOCATE(self->tables, layout->batch_count));
    return ALLOCATE(self->batches, layout->batch_count);
}

static void register_tables(elstar_restriction *self)
{
    self->element_array = (struct element_array){.elements = self->elements,
                                                 .buffers = self->tables,
                                                 .precision = self->layout->precision,
                                                 .item_bytes = sizeof(uint32_t)};
    element_array_register(&self->element_array);
}

static elstar_status check_components(const elstar_layout *layout,
                                      const elstar_restriction_options *given, int components)
{
    if (given->component_stride)
        REQUIRE(
            layout->components == 1 && given->first_component == 0 && given->component_stride > 0 &&
                (given->component_stride <= layout->node_count || layout->node_count == 0),
            "restriction: a component_stride needs a layout of one component, and must be from 1 "
            "to its number of nodes");
    else
        REQUIRE(given->first_component >= 0 && components > 0 &&
                    components <= layout->components - given->first_component,
                "restriction: %d components from number %d on are out of range; the layout has %d",
                components, given->first_component, layout->components);
    return ELSTAR_OK;
}

elstar_status elstar_restriction_create(elstar_layout *layout,
                                        const elstar_restriction_options *options,
                                        elstar_restriction **restriction)
{
    REQUIRE_GIVEN(layout);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(restriction);
    elstar_restriction_options given;
    TRY(OPTIONS_READ(given, options));
    return restriction_create_of_nodes(
        layout, &given,
        &(struct node_lists){.per_element = given.nodes_per_element, .array = given.nodes}, NULL,
        restriction);
}

elstar_status restriction_create_of_nodes(elstar_layout *layout,
                                          const elstar_restriction_options *given,
                                          const struct node_lists *lists,
                                          const elstar_restriction *like,
                                          elstar_restriction **restriction)
{
    REQUIRE(layout->kind == LAYOUT_NODES,
            "restriction: its layout must have nodes and cells, from elstar_layout_create()");
    elstar_partition *elements = given->elements ? given->elements : layout->partition;
    REQUIRE(elements->root == layout->partition->root,
            "restriction: its elements are no subset of the layout's partition");
    REQUIRE(lists->array || lists->function || elements->cell_count == 0,
            "restriction: nodes is NULL");
    const int components =
        given->components ? given->components : layout->components - given->first_component;
    TRY(check_components(layout, given, components));
    REQUIRE(!given->negated || !given->tridiagonal,
            "restriction: it has both `negated` and `tridiagonal`; put the signs into the latter");
    SCOPED_OBJECT elstar_restriction *self = NULL;
    TRY(restriction_new(layout, elements, lists->per_element, components, &self));
    self->first_component = given->first_component;
    TRY(restriction_build_tables(self, given, lists, like));
    if (given->tridiagonal)
        TRY(restriction_set_tridiagonal(self, given->tridiagonal));
    register_tables(self);
    *restriction = TAKE(self);
    return ELSTAR_OK;
}

elstar_status restriction_repeat(elstar_restriction *original, elstar_partition *elements,
                                 elstar_restriction **repeated)
{
    SCOPED_OBJECT elstar_restriction *self = NULL;
    TRY(restriction_new(original->layout, elements, original->nodes, original->components, &self));
    self->original = object_retain(original);
    self->table = original->table == TABLE_NONE ? TABLE_PER_SCALAR : original->table;
    self->has_repeats = original->has_repeats;
    self->oriented = original->oriented;
    self->first_component = original->first_component;
    TRY(restriction_repeat_tables(self));
    if (original->turns)
        TRY(restriction_repeat_turns(self));
    register_tables(self);
    *repeated = TAKE(self);
    return ELSTAR_OK;
}

elstar_status elstar_restriction_create_strided(elstar_partition *elements,
                                                const elstar_strided_options *options,
                                                elstar_restriction **restriction)
{
    REQUIRE_GIVEN(elements);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(restriction);
    elstar_strided_options given;
    TRY(OPTIONS_READ(given, options));
    SCOPED_OBJECT elstar_layout *layout = NULL;
    SCOPED_OBJECT elstar_restriction *self = NULL;
    TRY(layout_create_strided(elements, &given, &layout));
    TRY(restriction_new(layout, elements, given.nodes_per_element, layout->components, &self));
    *restriction = TAKE(self);
    return ELSTAR_OK;
}

void elstar_restriction_destroy(elstar_restriction *restriction)
{
    object_release(restriction);
}

elstar_status elstar_restriction_layout(const elstar_restriction *restriction,
                                        elstar_layout **layout)
{
    REQUIRE_GIVEN(restriction);
    REQUIRE_GIVEN(layout);
    *layout = restriction->layout;
    return ELSTAR_OK;
}

static struct gather gather_of(const elstar_restriction *restriction, int batch, int32_t first,
                               struct elements elements, const struct buffer *result)
{
    const int entries = restriction_entries(restriction);
    return (struct gather){.elements = elements,
                           .first = first,
                           .table = &restriction->tables[batch],
                           .result = result,
                           .entries = entries,
                           .components = restriction->nodes * restriction->components / entries,
                           .component_stride = layout_inner_component_stride(restriction->layout)};
}

void restriction_add_apply(struct commands *commands, const elstar_restriction *restriction,
                           int batch, int32_t first, struct elements elements, bool masked,
                           const elstar_vector *x, const struct buffer *result)
{
    const int items = restriction->nodes * restriction->components;
    if (restriction->table == TABLE_NONE) {
        vector_add_update(commands,
                          (struct vector_update){.operation = VECTOR_SCALE,
                                                 .alpha = 1,
                                                 .a = {&x->buffers[batch], (int64_t)first * items},
                                                 .y = whole(result),
                                                 .count = (int64_t)elements.count * items,
                                                 .precision = elements.precision});
    } else if (elements.count > 0) {
        struct gather gather = gather_of(restriction, batch, first, elements, result);
        gather.vector = &x->buffers[batch];
        gather.masked = masked;
        restriction_add_gather(commands, gather);
        if (restriction->oriented)
            restriction_add_signs(commands, gather);
        restriction_add_turns(commands, restriction, batch, first, elements, false, whole(result));
    }
}

void restriction_add_orientation(struct commands *commands, const elstar_restriction *restriction,
                                 int batch, const struct buffer *elements)
{
    const struct elements all =
        partition_elements(restriction->elements, batch, restriction->layout->precision);
    restriction_add_turns(commands, restriction, batch, 0, all, true, whole(elements));
    if (restriction->oriented && all.count > 0)
        restriction_add_signs(commands, gather_of(restriction, batch, 0, all, elements));
}

elstar_status restriction_covers(elstar_restriction *restriction, int batch, bool *covers)
{
    const elstar_layout *layout = restriction->layout;
    const struct elements elements =
        partition_elements(restriction->elements, batch, layout->precision);
    struct restriction_batch *own = &restriction->batches[batch];
    *covers = restriction->table == TABLE_NONE;
    if (*covers || elements.count == 0)
        return ELSTAR_OK;
    if (own->inverse_lanes != elements.lanes) {
        SCOPED uint32_t *targets = NULL;
        TRY(restriction_expand(restriction, batch, ELSTAR_ENTRY_CONSTRAINED, &targets));
        TRY(scatter_table_invert(&own->inverse, layout_host_node(layout, batch), targets,
                                 restriction->element_layout->batches[batch].length,
                                 layout->batches[batch].length));
        own->inverse_lanes = elements.lanes;
    }
    *covers = !own->inverse.targets.handle;
    return ELSTAR_OK;
}

void restriction_add_transpose(struct commands *commands, elstar_restriction *restriction,
                               int batch, bool masked, const struct buffer *elements, bool add,
                               elstar_vector *y)
{
    const struct span source = whole(elements), vector = whole(&y->buffers[batch]);
    bool covers = false;
    if (!commands_try(commands, restriction_covers(restriction, batch, &covers)))
        return;
    if (restriction->table == TABLE_NONE)
        vector_add_update(commands,
                          (struct vector_update){.operation = add ? VECTOR_AXPBY : VECTOR_SCALE,
                                                 .alpha = 1,
                                                 .beta = 1,
                                                 .a = source,
                                                 .b = add ? vector : whole(NULL),
                                                 .y = vector,
                                                 .count = y->layout->batches[batch].length,
                                                 .precision = y->layout->precision});
    else
        mirror_add_scatter(commands, (struct scatter){.table = &restriction->batches[batch].inverse,
                                                      .sources = &source,
                                                      .source_count = 1,
                                                      .block = 1,
                                                      .vector = vector,
                                                      .alpha = 1,
                                                      .add = add || !covers,
                                                      .skip_constrained = masked,
                                                      .precision = y->layout->precision});
}

elstar_status elstar_restriction_apply(elstar_restriction *restriction, elstar_vector *x,
                                       elstar_vector *elements)
{
    REQUIRE_GIVEN(restriction);
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(elements);
    REQUIRE(x != elements, "restriction: the same vector is both read and written");
    elstar_layout *layout = restriction->layout;
    SCOPED_OBJECT elstar_vector *in = NULL, *out = NULL;
    SUBMISSION(submission, layout->runtime);
    TRY(vector_for_reading(&submission, x, layout, &in));
    TRY(vector_for_writing(&submission, elements, restriction->element_layout, false, &out));
    for (int b = 0; b < layout->batch_count; b++) {
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_RESTRICTION, "restriction", b, URGENCY_NORMAL});
        restriction_add_apply(&commands, restriction, b, 0,
                              partition_elements(restriction->elements, b, layout->precision), true,
                              in, &out->buffers[b]);
        TRY(commands_submit(&commands));
    }
    return vector_finish_writing(&submission, elements, out);
}

elstar_status elstar_restriction_apply_transpose(elstar_restriction *restriction,
                                                 elstar_vector *elements, elstar_vector *y)
{
    REQUIRE_GIVEN(restriction);
    REQUIRE_GIVEN(elements);
    REQUIRE_GIVEN(y);
    REQUIRE(y != elements, "restriction: the same vector is both read and written");
    elstar_layout *layout = restriction->layout;
    SCOPED_OBJECT elstar_vector *in = NULL, *out = NULL;
    SUBMISSION(submission, layout->runtime);
    TRY(vector_for_reading(&submission, elements, restriction->element_layout, &in));
    TRY(vector_for_writing(&submission, y, layout, false, &out));
    if (restriction->oriented || restriction->turns) {
        SCOPED_OBJECT elstar_vector *given = TAKE(in);
        TRY(vector_new(restriction->element_layout, &in));
        TRY(vector_submit_update(&submission, VECTOR_SCALE, 1, given, 0, NULL, in));
    }
    TRY(node_exchange_begin(out));
    for (int b = 0; b < layout->batch_count; b++) {
        bool covers = false;
        TRY(restriction_covers(restriction, b, &covers));
        struct commands commands = commands_begin(
            &submission, layout_site(layout, b),
            (struct label){FAMILY_RESTRICTION, "restriction transposed", b, URGENCY_HIGH});
        commands_overwrite(&commands, &out->buffers[b]);
        if (!covers)
            batch_add_zeros(&commands, out, b, 0);
        restriction_add_orientation(&commands, restriction, b, &in->buffers[b]);
        restriction_add_transpose(&commands, restriction, b, true, &in->buffers[b], false, out);
        TRY(commands_submit(&commands));
        TRY(node_exchange_gather(&submission, out, b));
    }
    TRY(node_exchange_scatter(&submission, out));
    return vector_finish_writing(&submission, y, out);
}
