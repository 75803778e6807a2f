/* Loads, converts, stores and combines the values of expressions. */
#include "symbolic/tracer.h"

elstar_status value_load(struct tracer *self, struct value *value)
{
    const struct type *type = value->type;
    struct state state = {0};
    if (!value->is_place || type->kind == KIND_STRUCT)
        return ELSTAR_OK;
    value->is_place = false;
    if (type->kind == KIND_ARRAY) {
        TRY(type_pointer(self, type->item, value->is_const, &value->type));
        return target_narrow(self, &value->target, 0, type->cells, false);
    }
    DEMAND(type->kind != KIND_VOID, "a pointer to void is followed");
    TRY(cells_read(self, value->target, 1, &state));
    const char *name = self->cells[self->choices[0].address].name;
    DEMAND(state.kind == type->kind, "%s is read as another type", name);
    DEMAND(state.unset != EXPR_ONE, "%s is read before it is set", name);
    TRY(tracer_check(self, state.unset, "%s is read before it is set", name));
    if (type->kind == KIND_POINTER)
        value->target = self->pool[state.content];
    else
        value->number = state.content;
    return ELSTAR_OK;
}

static elstar_status address_as_number(struct tracer *self, struct value *value)
{
    if (value->type->kind != KIND_POINTER)
        return ELSTAR_OK;
    value->type = &self->basic[KIND_I64];
    return target_number(self, value->target, &value->number);
}

elstar_status value_truth(struct tracer *self, const struct syntax *node, expr *truth)
{
    struct value value = {0};
    TRY(self->evaluate(self, node, &value));
    TRY(value_convert(self, &self->basic[KIND_BOOL], false, &value));
    *truth = value.number;
    return ELSTAR_OK;
}

static bool is_null(struct value value)
{
    return kind_is_integer(value.type->kind) && value.number == EXPR_ZERO;
}

elstar_status value_convert(struct tracer *self, const struct type *type, bool is_cast,
                            struct value *value)
{
    char given[128], needed[128];
    if (type->kind == KIND_BOOL)
        TRY(address_as_number(self, value));
    const struct type *from = value->type;
    if (kind_is_number(type->kind) && kind_is_number(from->kind))
        return number_convert(self, type->kind, value);
    if (type->kind == KIND_VOID || (type->kind == KIND_POINTER && is_null(*value))) {
        *value = (struct value){.type = type, .target = NULL_TARGET};
        return ELSTAR_OK;
    }
    const bool are_pointers = type->kind == KIND_POINTER && from->kind == KIND_POINTER;
    DEMAND(types_agree(type, from) || (are_pointers && (is_cast || type->item->kind == KIND_VOID ||
                                                        from->item->kind == KIND_VOID)),
           "this is of type %s, where %s is needed", type_describe(from, given, sizeof given),
           type_describe(type, needed, sizeof needed));
    value->type = type;
    return ELSTAR_OK;
}

elstar_status value_states(struct tracer *self, struct value value, struct state *states)
{
    if (value.is_place)
        return cells_read(self, value.target, value.type->cells, states);
    *states = (struct state){value.type->kind, value.number, EXPR_ZERO};
    return states->kind == KIND_POINTER ? target_keep(self, value.target, &states->content)
                                        : ELSTAR_OK;
}

elstar_status value_store(struct tracer *self, struct value place, struct value *value)
{
    const int count = place.type->cells;
    SCOPED struct state *many = NULL;
    struct state one = {0};
    DEMAND(place.is_place && place.type->kind != KIND_ARRAY && count > 0,
           "this cannot be assigned to");
    DEMAND(!place.is_const, "%s is const, and cannot be written",
           target_is_alive(self, place.target) ? self->cells[place.target.low].name : "this");
    TRY(value_convert(self, place.type, false, value));
    if (count > 1)
        TRY(ALLOCATE_UNSET(many, count));
    TRY(value_states(self, *value, many ? many : &one));
    return cells_write(self, place.target, count, many ? many : &one);
}

static elstar_status subtract_pointers(struct tracer *self, struct value *a, struct value b)
{
    const int cells = a->type->item->cells;
    DEMAND(types_agree(a->type, b.type) && cells > 0, "these pointers cannot be subtracted");
    TRY(address_as_number(self, a));
    TRY(address_as_number(self, &b));
    TRY(number_combine(self, '-', a, b));
    TRY(number_of_integer(self, KIND_INT, cells, &b));
    return number_combine(self, '/', a, b);
}

elstar_status value_combine(struct tracer *self, int code, struct value *a, struct value b)
{
    const bool left = a->type->kind == KIND_POINTER, right = b.type->kind == KIND_POINTER;
    if (!left && !right)
        return number_combine(self, code, a, b);
    if (code_compares(code) && (left || is_null(*a)) && (right || is_null(b))) {
        TRY(address_as_number(self, a));
        TRY(address_as_number(self, &b));
        return number_combine(self, code, a, b);
    }
    if (left && right && code == '-')
        return subtract_pointers(self, a, b);
    const struct value index = left ? b : *a;
    DEMAND((code == '+' || (code == '-' && left)) && kind_is_integer(index.type->kind),
           "this operator needs numbers, but one operand is an array or a pointer");
    *a = left ? *a : b;
    return target_advance(self, &a->target, a->type->item->cells,
                          code == '+' ? index.number : expr_negate(self->graph, index.number), -1);
}
