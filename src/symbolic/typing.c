/* Finds the type of an expression that is not evaluated: for sizeof, and for the branches of ?:.
 * What is wrong with it is mostly left for its evaluation to say. */
#include <string.h>

#include "symbolic/tracer.h"

const struct symbol *callee_of(const struct syntax *call)
{
    struct builtin builtin;
    const struct symbol *symbol = call->symbol;
    /* A function may be defined after its use, but a later one does not replace a built-in one. */
    if (!(symbol && symbol->is_defined) && call->word->symbol &&
        !builtin_find(call->word->text, &builtin))
        symbol = call->word->symbol;
    return symbol && symbol->role == SYMBOL_FUNCTION && symbol->is_defined ? symbol : NULL;
}

static elstar_status type_of_loaded(struct tracer *self, const struct syntax *node,
                                    struct value *value)
{
    TRY(type_of(self, node, value));
    const struct type *type = value->type;
    return type->kind == KIND_ARRAY ? type_pointer(self, type->item, value->is_const, &value->type)
                                    : ELSTAR_OK;
}

static const struct type *common_type(const struct tracer *self, const struct type *a,
                                      const struct type *b)
{
    if (kind_is_number(a->kind) && kind_is_number(b->kind))
        return &self->basic[kind_common(a->kind, b->kind)];
    if (a->kind == KIND_POINTER && b->kind == KIND_POINTER)
        return a->item->kind == KIND_VOID || (b->to_const && b->item->kind != KIND_VOID) ? b : a;
    return kind_is_number(a->kind) ? b : a;
}

static const struct type *combined_type(const struct tracer *self, int code, const struct type *a,
                                        const struct type *b)
{
    const struct type *integer = &self->basic[KIND_INT];
    if (code == ',')
        return b;
    if (code_compares(code) || code == CODE_AND || code == CODE_OR)
        return integer;
    if (a->kind == KIND_POINTER && b->kind == KIND_POINTER)
        return &self->basic[KIND_I64];
    return common_type(self, a, code == CODE_LEFT || code == CODE_RIGHT ? integer : b);
}

static elstar_status type_of_list(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    const bool is_chain = node->kind == SYNTAX_CHAIN;
    TRY(type_of_loaded(self, is_chain ? node->a : node->a->b, value));
    for (const struct syntax *part = is_chain ? node->b : node->a->next; part; part = part->next) {
        struct value other = {0};
        TRY(type_of_loaded(self, is_chain ? part->a : part->b, &other));
        value->type = is_chain ? combined_type(self, part->code, value->type, other.type)
                               : common_type(self, value->type, other.type);
    }
    return ELSTAR_OK;
}

static elstar_status type_of_item(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    TRY(type_of_loaded(self, node->a, value));
    if (value->type->kind != KIND_POINTER && node->b)
        TRY(type_of_loaded(self, node->b, value));
    DEMAND(value->type->kind == KIND_POINTER, "this is not an array or a pointer");
    *value = (struct value){.type = value->type->item, .is_const = value->type->to_const};
    return ELSTAR_OK;
}

static elstar_status type_of_call(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    const struct symbol *function = callee_of(node);
    struct builtin builtin;
    if (function)
        return type_of_result(self, function, value);
    value->type =
        &self->basic[builtin_find(node->word->text, &builtin) ? builtin.result : KIND_DOUBLE];
    return ELSTAR_OK;
}

elstar_status type_of_result(struct tracer *self, const struct symbol *function,
                             struct value *value)
{
    /* An extent in it could name a parameter, of which there is no frame yet. */
    for (const struct spec *spec = function->spec->item; spec; spec = spec->item)
        DEMAND(spec->form != SPEC_ARRAY, "the type that %s returns needs a typedef",
               function->word->text);
    return type_resolve(self, function->spec->item, value);
}

static elstar_status type_of_node(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    int index = 0;
    *value = number_value(self, KIND_U64, EXPR_ZERO);
    switch (node->kind) {
    case SYNTAX_NUMBER:
        value->type = &self->basic[node->literal.kind];
        return ELSTAR_OK;
    case SYNTAX_STRING:
        return type_array(self, &self->basic[KIND_I8], (int64_t)strlen(node->text) + 1,
                          &value->type);
    case SYNTAX_NAME:
        *value = *slot_of(self, node->symbol);
        DEMAND(value->type, "%s is used before its declaration has run", node->symbol->word->text);
        return ELSTAR_OK;
    case SYNTAX_CALL:
        return type_of_call(self, node, value);
    case SYNTAX_INDEX:
    case SYNTAX_DEREFERENCE:
        return type_of_item(self, node, value);
    case SYNTAX_MEMBER:
        TRY(type_of(self, node->a, value));
        TRY(type_member(self, value->type, node->word, &index));
        value->is_const |= value->type->members[index].is_const;
        value->type = value->type->members[index].type;
        return ELSTAR_OK;
    case SYNTAX_ADDRESS:
        TRY(type_of(self, node->a, value));
        return type_pointer(self, value->type, value->is_const, &value->type);
    case SYNTAX_UNARY:
        TRY(type_of_loaded(self, node->a, value));
        value->type = combined_type(self, node->code == '!' ? CODE_EQUAL : '+', value->type,
                                    &self->basic[KIND_INT]);
        return ELSTAR_OK;
    case SYNTAX_ASSIGN:
    case SYNTAX_POSTFIX:
        return type_of(self, node->a, value);
    case SYNTAX_CHAIN:
    case SYNTAX_CHOICE:
        return type_of_list(self, node, value);
    case SYNTAX_CAST:
    case SYNTAX_LITERAL:
        return type_resolve(self, node->spec, value);
    default:
        return ELSTAR_OK;
    }
}

elstar_status type_of(struct tracer *self, const struct syntax *node, struct value *value)
{
    struct site outer;
    TRY(tracer_enter(self, node, &outer));
    return tracer_leave(self, outer, type_of_node(self, node, value));
}
