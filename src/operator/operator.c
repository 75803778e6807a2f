/* Operators: their making, and the checks that a field can pass by itself. */
#include "operator/operator.h"

static void fields_clear(struct field_list *fields)
{
    for (int64_t i = 0; i < fields->count; i++) {
        object_release(fields->items[i].vector);
        object_release(fields->items[i].restriction);
        object_release(fields->items[i].basis);
        object_release(fields->items[i].derived);
    }
    free(fields->items);
}

static void operator_clear(void *self)
{
    elstar_operator *op = self;
    object_release(op->matrix);
    object_release(op->origins);
    targets_free(op);
    term_free(op->term);
    fields_clear(&op->inputs);
    fields_clear(&op->outputs);
    for (int i = 0; !op->qfunction && i < op->member_count; i++)
        object_release(op->members[i]);
    free(op->members);
    object_release(op->points);
    object_release(op->qfunction);
    object_release(op->runtime);
}

elstar_status elstar_operator_create(elstar_qfunction *qfunction, elstar_operator **op)
{
    REQUIRE_GIVEN(qfunction);
    REQUIRE_GIVEN(op);
    SCOPED_OBJECT elstar_operator *self = NULL;
    TRY(OBJECT_CREATE(self, operator_clear));
    self->runtime = object_retain(qfunction->runtime);
    self->qfunction = object_retain(qfunction);
    TRY(ALLOCATE(self->members, 1));
    self->members[self->member_count++] = self;
    *op = TAKE(self);
    return ELSTAR_OK;
}

elstar_status elstar_operator_create_sum(elstar_runtime *runtime, int count,
                                         elstar_operator *const *terms, elstar_operator **op)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(op);
    REQUIRE(count >= 0, "operator sum: it cannot have %d terms", count);
    REQUIRE(terms || count == 0, "operator sum: terms is NULL");
    int64_t members = 0;
    for (int i = 0; i < count; i++) {
        REQUIRE(terms[i], "operator sum: term %d is NULL", i);
        REQUIRE(terms[i]->runtime == runtime, "operator sum: term %d is of another runtime", i);
        members += terms[i]->member_count;
    }
    REQUIRE(members <= INT16_MAX, "operator sum: it may have %d terms", INT16_MAX);
    SCOPED_OBJECT elstar_operator *self = NULL;
    TRY(OBJECT_CREATE(self, operator_clear));
    self->runtime = object_retain(runtime);
    TRY(ALLOCATE(self->members, members));
    for (int i = 0; i < count; i++)
        for (int m = 0; m < terms[i]->member_count; m++)
            self->members[self->member_count++] = object_retain(terms[i]->members[m]);
    *op = TAKE(self);
    return ELSTAR_OK;
}

void elstar_operator_destroy(elstar_operator *op)
{
    object_release(op);
}

static elstar_status check_derived(const elstar_operator *op, const elstar_field *field)
{
    const elstar_operator *setup = field->derived;
    REQUIRE(setup != op && setup->qfunction && setup->runtime == op->runtime,
            "it must be derived from another operator of the same runtime that is no sum");
    REQUIRE(!field->restriction && !field->vector && field->mode == ELSTAR_NONE,
            "it is derived, so it has no restriction, vector or mode");
    REQUIRE(field->derived_output >= 0 && field->derived_output < setup->outputs.count,
            "output %d of the set-up operator %s is out of range; it has %d", field->derived_output,
            operator_name(setup), (int)setup->outputs.count);
    for (int64_t i = 0; i < setup->inputs.count; i++)
        REQUIRE(!given_field_is_active(&setup->inputs.items[i]),
                "input %d of the set-up operator %s is active; give it a vector", (int)i,
                operator_name(setup));
    for (int64_t i = 0; i < setup->outputs.count; i++)
        REQUIRE(setup->outputs.items[i].components > 0,
                "output %d of the set-up operator %s must have only its number of components",
                (int)i, operator_name(setup));
    return ELSTAR_OK;
}

static elstar_status check_restricted(const elstar_operator *op, const elstar_field *field)
{
    const elstar_restriction *restriction = field->restriction;
    REQUIRE(restriction, "it needs a restriction");
    REQUIRE(restriction->layout->runtime == op->runtime, "its restriction is of another runtime");
    if (field->mode != ELSTAR_NONE) {
        const int nodes = field->basis->loaded.sizes.nodes;
        TRY(basis_check_mode(field->basis, field->mode));
        REQUIRE(nodes == restriction->nodes,
                "its basis has %d nodes, but its restriction has %d nodes per element", nodes,
                restriction->nodes);
    }
    REQUIRE(!field->vector || field->vector->layout->length == restriction->layout->length,
            "its vector's length is %lld, but its restriction needs a length of %lld",
            (long long)field->vector->layout->length, (long long)restriction->layout->length);
    return ELSTAR_OK;
}

static elstar_status check_field(const elstar_operator *op, const elstar_field *field,
                                 bool is_output)
{
    REQUIRE((unsigned)field->mode < MODE_COUNT, "there is no mode %d", (int)field->mode);
    REQUIRE(field->mode == ELSTAR_NONE || field->basis, "its mode needs a basis");
    REQUIRE(!field->basis || field->basis->runtime == op->runtime,
            "its basis is of another runtime");
    REQUIRE(!is_output || (!field->derived && field->mode != ELSTAR_WEIGHT),
            "only an input can be derived or the weight");
    if (field->derived)
        return check_derived(op, field);
    if (field->mode == ELSTAR_WEIGHT) {
        REQUIRE(!field->restriction && !field->vector,
                "the weight has no restriction and no vector");
        return ELSTAR_OK;
    }
    if (field->components == 0)
        return check_restricted(op, field);
    REQUIRE(is_output && field->components > 0 && !field->restriction && !field->vector &&
                field->mode == ELSTAR_NONE,
            "`components` is for the output of a set-up operator, which has nothing else");
    return ELSTAR_OK;
}

static elstar_status check_open(const elstar_operator *op)
{
    REQUIRE(!op->frozen, "operator %s: it is already in use, and cannot be changed",
            operator_name(op));
    return ELSTAR_OK;
}

static elstar_status add_field(elstar_operator *op, elstar_field field, bool is_output)
{
    struct field_list *list = is_output ? &op->outputs : &op->inputs;
    SUBMISSION(submission, op->runtime);
    TRY(check_open(op));
    REQUIRE(op->qfunction, "operator sum: it has no fields of its own; add them to its terms");
    REQUIRE(op->inputs.count + op->outputs.count < ELSTAR_MAX_FIELDS,
            "operator %s: it may have %d fields", operator_name(op), ELSTAR_MAX_FIELDS);
    if (check_field(op, &field, is_output) != ELSTAR_OK)
        return FAIL(ELSTAR_ERROR_ARGUMENT, "operator %s, %s %d: %s", operator_name(op),
                    is_output ? "output" : "input", (int)list->count, elstar_error_message());
    TRY(RESERVE(list->items, list->capacity, list->count + 1));
    field.basis = field.mode == ELSTAR_NONE ? NULL : object_retain(field.basis);
    object_retain(field.restriction);
    object_retain(field.vector);
    if (object_retain(field.derived))
        field.derived->frozen = true; /* which also rules out cycles */
    list->items[list->count++] = field;
    return ELSTAR_OK;
}

elstar_status elstar_operator_add_input(elstar_operator *op, const elstar_field *field)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(field);
    elstar_field given;
    TRY(OPTIONS_READ(given, field));
    return add_field(op, given, false);
}

elstar_status elstar_operator_add_output(elstar_operator *op, const elstar_field *field)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(field);
    elstar_field given;
    TRY(OPTIONS_READ(given, field));
    return add_field(op, given, true);
}

elstar_status elstar_operator_set_points(elstar_operator *op, elstar_points *points)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(points);
    TRY(check_open(op));
    REQUIRE(op->qfunction, "operator sum: it has no points of its own; give them to its terms");
    REQUIRE(points->cells->runtime == op->runtime, "operator %s: the points are of another runtime",
            operator_name(op));
    object_retain(points);
    object_release(op->points);
    op->points = points;
    return ELSTAR_OK;
}

elstar_status elstar_operator_set_graph(elstar_operator *op, elstar_graph graph)
{
    REQUIRE_GIVEN(op);
    REQUIRE((unsigned)graph <= ELSTAR_GRAPH_STAGED, "operator %s: there is no graph %d",
            operator_name(op), (int)graph);
    for (int m = 0; m < op->member_count; m++)
        REQUIRE(!op->members[m]->term, "operator %s: it is already in use, and cannot be changed",
                operator_name(op));
    for (int m = 0; m < op->member_count; m++)
        op->members[m]->graph = graph;
    return ELSTAR_OK;
}
