/* Turns an operator's fields into a plan. */
#include "operator/operator.h"

/* What all fields of an operator must agree on. Zero is "not known". */
struct extent {
    elstar_partition *elements;
    elstar_precision precision;
    int points_per_element;
};

struct planner {
    struct term *term;
    elstar_operator **call_owners; /* [call] */
    struct extent extent;
};

void term_free(struct term *term)
{
    if (!term)
        return;
    for (int b = 0; term->workspaces && b < term->elements->batch_count; b++)
        workspace_free(term, &term->workspaces[b]);
    free(term->workspaces);
    free(term->staged);
    free(term->gpu_plan.fields);
    free(term->reason);
    free(term->fields);
    free(term->qfunctions);
    plan_clear(&term->plan);
    free(term);
}

static void term_free_at(struct term **term)
{
    term_free(*term);
}

static elstar_status survey_field(const elstar_field *field, struct extent *extent)
{
    const elstar_restriction *restriction = field->restriction;
    if (restriction) {
        REQUIRE(!extent->elements || extent->elements == restriction->elements,
                "its restriction is on other elements than the operator's other fields; they must "
                "share one partition or subset, as spaces do that are made `like` each other");
        REQUIRE(!extent->elements || extent->precision == restriction->layout->precision,
                "its precision is not that of the operator's other fields");
        extent->elements = restriction->elements;
        extent->precision = restriction->layout->precision;
    }
    const struct tensor_basis *tensor = field->basis ? &field->basis->loaded.tensor : NULL;
    const int points = tensor        ? integer_power(tensor->points, tensor->dimension)
                       : restriction ? restriction->nodes
                                     : extent->points_per_element;
    REQUIRE(!extent->points_per_element || points == extent->points_per_element,
            "it has %d points per element, but the operator's other fields have %d points", points,
            extent->points_per_element);
    extent->points_per_element = points;
    return ELSTAR_OK;
}

/* Goes through the operator and all that it derives from. `fields` counts them. */
static elstar_status survey(const elstar_operator *op, struct extent *extent, int64_t *fields)
{
    enum { MOST_FIELDS = 64 * ELSTAR_MAX_FIELDS };
    const int64_t count = op->inputs.count + op->outputs.count;
    *fields += count;
    REQUIRE(op->outputs.count > 0, "operator %s: it has no output", operator_name(op));
    REQUIRE(*fields <= MOST_FIELDS, "operator %s: its set-up operators nest too deeply",
            operator_name(op));
    for (int64_t i = 0; i < count; i++) {
        const bool is_input = i < op->inputs.count;
        const int64_t number = is_input ? i : i - op->inputs.count;
        const elstar_field *field = &(is_input ? op->inputs : op->outputs).items[number];
        if (field->derived)
            TRY(survey(field->derived, extent, fields));
        else if (survey_field(field, extent) != ELSTAR_OK)
            return FAIL(ELSTAR_ERROR_ARGUMENT, "operator %s, %s %d: %s", operator_name(op),
                        is_input ? "input" : "output", (int)number, elstar_error_message());
    }
    return ELSTAR_OK;
}

/* Gives a set-up operator's outputs the vectors that they are stored in. */
static elstar_status make_storage(elstar_operator *setup, struct extent extent)
{
    for (int64_t i = 0; i < setup->outputs.count; i++) {
        elstar_field *output = &setup->outputs.items[i];
        if (!output->restriction)
            TRY(elstar_restriction_create_strided(
                extent.elements,
                ELSTAR_OPTIONS(elstar_strided_options,
                               .nodes_per_element = extent.points_per_element,
                               .components = output->components, .precision = extent.precision),
                &output->restriction));
        if (!output->vector)
            TRY(vector_new(output->restriction->layout, &output->vector));
    }
    return ELSTAR_OK;
}

static int add_slot(struct plan *plan, int size)
{
    plan->slot_sizes[plan->slot_count] = size;
    return plan->slot_count++;
}

static enum field_kind kind_of(const struct bound_field *bound)
{
    if (!bound->restriction)
        return FIELD_WEIGHT;
    return bound->restriction->table == TABLE_NONE && !bound->basis ? FIELD_POINTS : FIELD_TENSOR;
}

/* Inputs with the same data share a slot, and so a gather and a basis. Outputs share a field only
 * as its value and its gradient. `first` is the first field to look at. */
static elstar_status add_field(struct planner *planner, struct bound_field bound, elstar_mode mode,
                               int first, bool is_sink, int *slot)
{
    struct plan *plan = &planner->term->plan;
    const struct tensor_basis *tensor = bound.basis ? &bound.basis->tensor : NULL;
    if (tensor) {
        REQUIRE(!plan->dimension || plan->dimension == tensor->dimension,
                "operator: its bases have the dimensions %d and %d", plan->dimension,
                tensor->dimension);
        plan->dimension = tensor->dimension;
        plan->points = tensor->points;
    }
    int f = first;
    for (; f < plan->field_count; f++) {
        const struct bound_field *other = &planner->term->fields[f];
        const int taken =
            mode == ELSTAR_GRADIENT ? plan->fields[f].gradient_slot : plan->fields[f].value_slot;
        if (other->restriction == bound.restriction && other->basis == bound.basis &&
            other->vector == bound.vector && (!is_sink || taken == NO_SLOT))
            break;
    }
    struct plan_field *field = &plan->fields[f];
    if (f == plan->field_count) {
        planner->term->fields[plan->field_count++] = bound;
        *field =
            (struct plan_field){.kind = kind_of(&bound),
                                .table = bound.restriction ? bound.restriction->table : TABLE_NONE,
                                .components = bound.restriction ? bound.restriction->components : 1,
                                .basis = tensor,
                                .value_slot = NO_SLOT,
                                .gradient_slot = NO_SLOT,
                                .table_source = -1};
    }
    int *own = mode == ELSTAR_GRADIENT ? &field->gradient_slot : &field->value_slot;
    if (*own == NO_SLOT)
        *own = add_slot(plan, field->components * (mode == ELSTAR_GRADIENT ? plan->dimension : 1));
    *slot = *own;
    return ELSTAR_OK;
}

static struct bound_field bind(const elstar_field *field)
{
    return (struct bound_field){field->restriction, field->basis ? &field->basis->loaded : NULL,
                                field->vector, NULL};
}

static elstar_status add_call(struct planner *planner, elstar_operator *op, bool is_last,
                              int *number);

static elstar_status add_input(struct planner *planner, const elstar_field *field, int *slot)
{
    elstar_operator *setup = field->derived;
    if (!setup)
        return add_field(planner, bind(field), field->mode, 0, false, slot);
    if (field->recomputed) {
        int number = 0;
        TRY(add_call(planner, setup, false, &number));
        const struct plan_call *call = &planner->term->plan.calls[number];
        *slot = call->slots[call->input_count + field->derived_output];
        return ELSTAR_OK;
    }
    TRY(make_storage(setup, planner->extent));
    struct bound_field stored = bind(&setup->outputs.items[field->derived_output]);
    stored.setup = setup;
    return add_field(planner, stored, ELSTAR_NONE, 0, false, slot);
}

/* After the calls that it needs, and only once. The last call's outputs are the sinks. */
static elstar_status add_call(struct planner *planner, elstar_operator *op, bool is_last,
                              int *number)
{
    struct plan *plan = &planner->term->plan;
    for (*number = 0; *number < plan->call_count; ++*number)
        if (planner->call_owners[*number] == op)
            return ELSTAR_OK;
    const int inputs = (int)op->inputs.count, outputs = (int)op->outputs.count;
    SCOPED int *slots = NULL;
    TRY(ALLOCATE(slots, inputs + outputs));
    for (int i = 0; i < inputs; i++)
        TRY(add_input(planner, &op->inputs.items[i], &slots[i]));
    plan->source_count = plan->field_count;
    for (int i = 0; i < outputs; i++) {
        const elstar_field *field = &op->outputs.items[i];
        if (!is_last) {
            slots[inputs + i] = add_slot(plan, field->components);
            continue;
        }
        REQUIRE(field->restriction,
                "operator %s: it is a set-up operator, and runs only for a derived field",
                operator_name(op));
        TRY(add_field(planner, bind(field), field->mode, plan->source_count, true,
                      &slots[inputs + i]));
    }
    *number = plan->call_count++;
    planner->call_owners[*number] = op;
    planner->term->qfunctions[*number] = op->qfunction;
    plan->calls[*number] = (struct plan_call){op->qfunction->name, op->qfunction->source, inputs,
                                              outputs, TAKE(slots)};
    return ELSTAR_OK;
}

static void find_constant_fields(struct plan *plan)
{
    for (int f = 0; f < plan->source_count; f++) {
        struct plan_field *field = &plan->fields[f];
        bool constant = field->kind == FIELD_TENSOR && field->table == TABLE_NONE &&
                        field->gradient_slot == NO_SLOT && field->basis && field->basis->nodes == 1;
        for (int q = 0; constant && q < plan->points; q++)
            constant = field->basis->values[q] == 1;
        if (constant)
            field->kind = FIELD_CONSTANT;
    }
}

static void find_shared_tables(struct term *term)
{
    struct plan *plan = &term->plan;
    for (int sink = plan->source_count; sink < plan->field_count; sink++)
        for (int source = 0; source < plan->source_count; source++)
            if (term->fields[source].restriction == term->fields[sink].restriction)
                plan->fields[sink].table_source = source;
}

/* Without a basis any arrangement of the points will do. */
static void arrange_points(struct plan *plan)
{
    for (int dimension = 3; !plan->dimension && dimension > 0; dimension--)
        for (int points = 1; points <= ELSTAR_MAX_POINTS; points++)
            if (integer_power(points, dimension) == plan->points_per_element) {
                plan->dimension = dimension;
                plan->points = points;
            }
}

elstar_status term_create(elstar_operator *op)
{
    struct term *term __attribute__((cleanup(term_free_at))) = NULL;
    SCOPED elstar_operator **call_owners = NULL;
    struct extent extent = {0};
    int64_t most = 0; /* bounds the plan's fields, slots and calls alike */
    TRY(survey(op, &extent, &most));
    REQUIRE(extent.elements, "operator %s: no field has a restriction, so it has no elements",
            operator_name(op));
    TRY(ALLOCATE(term, 1));
    TRY(ALLOCATE(call_owners, most));
    TRY(ALLOCATE(term->fields, most));
    TRY(ALLOCATE(term->qfunctions, most));
    TRY(ALLOCATE(term->plan.fields, most));
    TRY(ALLOCATE(term->plan.calls, most));
    TRY(ALLOCATE(term->plan.slot_sizes, most));
    term->elements = extent.elements;
    term->generation = -1;
    term->plan.precision = extent.precision;
    term->plan.points_per_element = extent.points_per_element;
    int last = 0;
    TRY(add_call(&(struct planner){term, call_owners, extent}, op, true, &last));
    arrange_points(&term->plan);
    find_shared_tables(term);
    find_constant_fields(&term->plan);
    TRY(ALLOCATE(term->staged, term->plan.call_count));
    TRY(ALLOCATE(term->workspaces, term->elements->batch_count));
    op->frozen = true;
    op->term = TAKE(term);
    return ELSTAR_OK;
}
