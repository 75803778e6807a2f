/* Turns an operator's fields into a plan. */
#include "operator/staged.h"

/* What all fields of an operator must agree on. Zero is "not known". */
struct extent {
    elstar_partition *elements;
    elstar_precision precision;
    int points_per_element;
    elstar_points *points;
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
    for (int i = 0; i < term->repeated_count; i++)
        object_release(term->repeated[i]);
    object_release(term->diagonal);
    free(term->repeated);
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

static elstar_status check_at_points(const elstar_field *field, const elstar_points *points)
{
    const elstar_restriction *restriction = field->restriction;
    if (field->basis && field->mode != ELSTAR_WEIGHT) {
        const struct tensor_basis *tensor = field->basis->loaded.tensor;
        REQUIRE(tensor && tensor->polynomial,
                "at points its basis must be a tensor product, of a rule or with abscissae");
        REQUIRE(tensor->dimension == points->dimension,
                "its basis has the dimension %d, and the points have %d", tensor->dimension,
                points->dimension);
        REQUIRE(restriction->elements == points->cells,
                "its restriction is not on the cells that the points are in");
    } else if (restriction) {
        REQUIRE(restriction->elements == points->packets,
                "without a basis, its restriction must come from "
                "elstar_restriction_create_at_points() with the operator's points");
    }
    REQUIRE(!restriction || restriction->layout->precision == points->precision,
            "its precision is not that of the points");
    return ELSTAR_OK;
}

static elstar_status survey_field(const elstar_field *field, struct extent *extent)
{
    const elstar_restriction *restriction = field->restriction;
    if (extent->points)
        return check_at_points(field, extent->points);
    if (restriction) {
        REQUIRE(!extent->elements || extent->elements == restriction->elements,
                "its restriction is on other elements than the operator's other fields; they must "
                "share one partition or subset, as spaces do that are made `like` each other");
        REQUIRE(!extent->elements || extent->precision == restriction->layout->precision,
                "its precision is not that of the operator's other fields");
        extent->elements = restriction->elements;
        extent->precision = restriction->layout->precision;
    }
    const int points = field->basis  ? field->basis->loaded.sizes.points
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
    REQUIRE(op->points == extent->points,
            "operator %s: a set-up operator needs the points of the operator that uses it, or none "
            "if that has none",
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

static elstar_status repeat_on_packets(struct term *term, elstar_restriction **restriction)
{
    int i = 0;
    while (i < term->repeated_count && term->repeated[i]->original != *restriction)
        i++;
    if (i == term->repeated_count) {
        TRY(restriction_repeat(*restriction, term->elements, &term->repeated[i]));
        term->repeated_count++;
    }
    *restriction = term->repeated[i];
    return ELSTAR_OK;
}

static struct plan_field new_field(const struct bound_field *bound)
{
    const elstar_restriction *restriction = bound->restriction;
    return (struct plan_field){.kind = restriction ? FIELD_TENSOR : FIELD_WEIGHT,
                               .table = restriction ? restriction->table : TABLE_NONE,
                               .oriented = restriction && restriction->oriented,
                               .components = restriction ? restriction->components : 1,
                               .sizes = bound->basis ? &bound->basis->sizes : NULL,
                               .basis = bound->basis ? bound->basis->tensor : NULL,
                               .derivative = ELSTAR_GRADIENT,
                               .value_slot = NO_SLOT,
                               .derivative_slot = NO_SLOT,
                               .table_source = -1};
}

/* Inputs with the same data share a slot, and so a gather and a basis. Outputs share a field only
 * as its value and its derivative. `first` is the first field to look at. */
static elstar_status add_field(struct planner *planner, struct bound_field bound, elstar_mode mode,
                               int first, bool is_sink, int *slot)
{
    struct plan *plan = &planner->term->plan;
    const bool derives =
        mode == ELSTAR_GRADIENT || mode == ELSTAR_DIVERGENCE || mode == ELSTAR_CURL;
    if (planner->extent.points && bound.basis && bound.restriction)
        TRY(repeat_on_packets(planner->term, &bound.restriction));
    int f = first;
    for (; f < plan->field_count; f++) {
        const struct bound_field *other = &planner->term->fields[f];
        const struct plan_field *field = &plan->fields[f];
        const int taken = derives ? field->derivative_slot : field->value_slot;
        const bool shares = !is_sink && (!derives || field->derivative == mode);
        if (other->restriction == bound.restriction && other->basis == bound.basis &&
            other->vector == bound.vector && (taken == NO_SLOT || shares))
            break;
    }
    struct plan_field *field = &plan->fields[f];
    if (f == plan->field_count) {
        planner->term->fields[plan->field_count++] = bound;
        *field = new_field(&bound);
    }
    if (derives)
        field->derivative = mode;
    int *own = derives ? &field->derivative_slot : &field->value_slot;
    if (*own == NO_SLOT)
        *own = add_slot(plan,
                        field->components * (field->sizes ? MAX(1, field->sizes->rows[mode]) : 1));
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

static bool is_constant(const struct plan_field *field, const struct loaded_basis *basis)
{
    if (!basis || field->table != TABLE_NONE || field->derivative_slot != NO_SLOT ||
        basis->sizes.nodes != 1 || basis->sizes.rows[ELSTAR_VALUE] != 1)
        return false;
    const struct tensor_basis *tensor = basis->tensor;
    for (int q = 0; q < (tensor ? tensor->points : basis->sizes.points); q++)
        if ((tensor ? tensor->values : basis->matrices)[q] != 1)
            return false;
    return true;
}

static void choose_kinds(struct term *term)
{
    static const enum field_kind through_basis[] = {[FORM_TENSOR] = FIELD_TENSOR,
                                                    [FORM_DENSE] = FIELD_DENSE,
                                                    [FORM_SCATTERED] = FIELD_SCATTERED};
    struct plan *plan = &term->plan;
    for (int f = 0; f < plan->field_count; f++) {
        struct plan_field *field = &plan->fields[f];
        if (field->kind == FIELD_WEIGHT)
            continue;
        if (f < plan->source_count && is_constant(field, term->fields[f].basis))
            field->kind = FIELD_CONSTANT;
        else if (field->sizes)
            field->kind = through_basis[plan->form];
        else if (field->table == TABLE_NONE)
            field->kind = FIELD_POINTS;
        else if (plan->form != FORM_TENSOR)
            field->kind = FIELD_LISTED;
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

static elstar_status choose_form(struct plan *plan, const elstar_points *points)
{
    bool dense = false;
    for (int f = 0; !points && f < plan->field_count; f++) {
        const struct tensor_basis *tensor = plan->fields[f].basis;
        dense = dense || (plan->fields[f].sizes && !tensor);
        if (!tensor)
            continue;
        REQUIRE(!plan->dimension || plan->dimension == tensor->dimension,
                "operator: its bases have the dimensions %d and %d", plan->dimension,
                tensor->dimension);
        plan->dimension = tensor->dimension;
        plan->points = tensor->points;
    }
    arrange_points(plan);
    if (points || dense || !plan->dimension) {
        plan->form = points ? FORM_SCATTERED : FORM_DENSE;
        plan->dimension = points ? points->dimension : 1;
        plan->points = dense_line_length(plan->points_per_element);
    }
    return ELSTAR_OK;
}

elstar_status term_create(elstar_operator *op)
{
    struct term *term __attribute__((cleanup(term_free_at))) = NULL;
    SCOPED elstar_operator **call_owners = NULL;
    elstar_points *points = op->points;
    struct extent extent = {0};
    if (points)
        extent = (struct extent){points->packets, points->precision, points->per_packet, points};
    int64_t most = 1; /* bounds the plan's fields, slots and calls alike */
    TRY(survey(op, &extent, &most));
    REQUIRE(extent.elements, "operator %s: no field has a restriction, so it has no elements",
            operator_name(op));
    TRY(ALLOCATE(term, 1));
    TRY(ALLOCATE(call_owners, most));
    TRY(ALLOCATE(term->fields, most));
    TRY(ALLOCATE(term->qfunctions, most));
    TRY(ALLOCATE(term->repeated, most));
    TRY(ALLOCATE(term->plan.fields, most));
    TRY(ALLOCATE(term->plan.calls, most));
    TRY(ALLOCATE(term->plan.slot_sizes, most));
    term->elements = extent.elements;
    term->generation = -1;
    term->plan.precision = extent.precision;
    term->plan.points_per_element = extent.points_per_element;
    struct planner planner = {term, call_owners, extent};
    int unused = 0;
    if (points)
        TRY(add_field(&planner,
                      (struct bound_field){.restriction = points->place_restriction,
                                           .vector = points->places},
                      ELSTAR_NONE, 0, false, &unused));
    TRY(add_call(&planner, op, true, &unused));
    TRY(choose_form(&term->plan, points));
    choose_kinds(term);
    find_shared_tables(term);
    TRY(ALLOCATE(term->staged, term->plan.call_count));
    TRY(ALLOCATE(term->workspaces, term->elements->batch_count));
    op->frozen = true;
    op->term = TAKE(term);
    return ELSTAR_OK;
}

elstar_status term_load_staged(struct term *term)
{
    for (int i = 0; i < term->plan.call_count; i++)
        TRY(qfunction_load(term->elements->runtime, &term->plan, &term->plan.calls[i],
                           term->qfunctions[i]->function, partition_reach(term->elements),
                           &term->staged[i]));
    return ELSTAR_OK;
}
