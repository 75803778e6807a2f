/* Finds the places where an expression may change abruptly along one variable.
 *
 * A narrow feature of a formula lies where a comparison flips, where a rounded number jumps, at a
 * pole, or where the argument of a function such as exp() passes through its own scale. A switch is
 * an expression with whole values that changes at such a place. Unlike the feature, it mostly stays
 * changed, so bisection finds the place from values far away. */
#include "symbolic/listing.h"

struct traits {
    bool is_chosen;   /* it has no variables but the chosen ones */
    bool moves;       /* it depends on the running variable */
    bool is_inner;    /* a comparison, a division or a function may magnify its small values */
    bool is_argument; /* of a function whose scale is 1, alone or with what is not chosen */
};

static void find_dependence(const struct listing *listing, const bool *chosen, expr running,
                            struct traits *traits)
{
    for (int64_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];
        traits[i].is_chosen = line->operation != OP_VARIABLE || chosen[(int)line->value];
        traits[i].moves = line->node == running;
        for (int k = 0; k < operation_infos[line->operation].arity; k++) {
            traits[i].is_chosen &= traits[line->operands[k]].is_chosen;
            traits[i].moves |= traits[line->operands[k]].moves;
        }
    }
}

/* A sine or a cosine is no steeper at one argument than at the others. */
static void find_uses(const struct listing *listing, struct traits *traits)
{
    for (int64_t i = listing->count - 1; i >= 0; i--) {
        const struct listing_line *line = &listing->lines[i];
        const enum operation operation = line->operation;
        const bool is_wave = operation == OP_SIN || operation == OP_COS;
        const bool has_scale = operation >= OP_EXP && operation <= OP_POW && !is_wave;
        for (int k = 0; k < operation_infos[operation].arity; k++) {
            struct traits *operand = &traits[line->operands[k]];
            operand->is_inner |= traits[i].is_inner || (operation >= OP_LESS && !is_wave) ||
                                 (operation == OP_DIVIDE && k == 1);
            operand->is_argument |= has_scale || (traits[i].is_argument && !traits[i].is_chosen);
        }
    }
}

static expr is_smaller(graph *self, expr a, expr b)
{
    return expr_less(self, expr_absolute(self, a), expr_absolute(self, b));
}

/* That of line i's own operation, or EXPR_ZERO. */
static expr switch_of(graph *self, const struct listing *listing, const struct traits *traits,
                      int64_t i)
{
    const struct listing_line *line = &listing->lines[i];
    const enum operation operation = line->operation;
    const expr a = listing->lines[line->operands[0]].node;
    const expr b = listing->lines[line->operands[1]].node;
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
        return traits[i].is_inner ? is_smaller(self, a, b) : EXPR_ZERO;
    case OP_LESS:
    case OP_AT_MOST:
        return line->node;
    case OP_COPYSIGN:
        return expr_less(self, b, EXPR_ZERO);
    case OP_DIVIDE:
        return traits[line->operands[1]].moves ? expr_less(self, b, EXPR_ZERO) : EXPR_ZERO;
    case OP_TAN:
        return expr_less(self, expr_unary(self, OP_COS, a), EXPR_ZERO);
    case OP_FMOD:
    case OP_REMAINDER:
        return expr_unary(self, OP_RINT, expr_divide(self, expr_subtract(self, a, line->node), b));
    default:
        return operation >= OP_FLOOR && operation <= OP_RINT ? line->node : EXPR_ZERO;
    }
}

elstar_status graph_find_switches(graph *self, int count, const expr *roots, const bool *chosen,
                                  expr running, int *switch_count, expr **switches)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED struct traits *traits = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(traits, listing.count));
    TRY(ALLOCATE(*switches, 2 * listing.count));
    find_dependence(&listing, chosen, running, traits);
    find_uses(&listing, traits);
    *switch_count = 0;
    for (int64_t i = 0; i < listing.count; i++) {
        const struct listing_line *line = &listing.lines[i];
        if (!traits[i].is_chosen || !traits[i].moves)
            continue;
        const expr own = switch_of(self, &listing, traits, i);
        if (own != EXPR_ZERO)
            (*switches)[(*switch_count)++] = own;
        if (traits[i].is_argument)
            (*switches)[(*switch_count)++] = is_smaller(self, line->node, EXPR_ONE);
    }
    return graph_status(self);
}
