/* Reads and writes the cells of a run, through targets that may depend on the data. */
#include <math.h>

#include "symbolic/tracer.h"

/* Addresses stay within this of 0, so that their numbers are positive, and exact as floats. */
enum { FARTHEST = 4 * MOST_CELLS };

elstar_status place_create(struct tracer *self, const struct type *type, const char *name,
                           enum protection protection, const struct state *states,
                           struct value *place)
{
    const int start = self->top, count = type->cells;
    SCOPED struct state *blank = NULL;
    struct state single = {type->kind, 0, EXPR_ONE};
    DEMAND(count > 0, "%s has a type without a size", name);
    DEMAND(start + count <= MOST_CELLS, "the variables hold more than %d numbers", MOST_CELLS);
    TRY(tracer_spend(self, count));
    TRY(RESERVE(self->cells, self->cell_capacity, start + count));
    if (!states && type->kind > KIND_POINTER) {
        TRY(ALLOCATE_UNSET(blank, count));
        type_blank(type, EXPR_ONE, blank);
    }
    states = states ? states : blank ? blank : &single;
    self->serial++;
    for (int i = 0; i < count; i++)
        self->cells[self->top++] = (struct cell){states[i], protection, self->serial, .name = name};
    *place = (struct value){.type = type, .is_place = true, .is_const = protection == CONSTANT};
    place->target =
        (struct target){start, start, self->top, self->top, self->serial, .condition = EXPR_ONE};
    return ELSTAR_OK;
}

bool target_is_alive(const struct tracer *self, struct target target)
{
    return target.serial > 0 && target.low < self->top &&
           self->cells[target.low].serial == target.serial;
}

static elstar_status add_choice(struct tracer *self, struct target target)
{
    TRY(tracer_spend(self, self->choice_count > 0));
    TRY(RESERVE(self->choices, self->choice_capacity, self->choice_count + 1));
    self->choices[self->choice_count++] = target;
    return ELSTAR_OK;
}

/* Puts the list in the scratch array. */
static elstar_status unlink_choices(struct tracer *self, struct target target)
{
    self->choice_count = 0;
    for (;; target = self->pool[target.next]) {
        TRY(add_choice(self, target));
        if (!target.next)
            return ELSTAR_OK;
    }
}

/* Makes a list of the scratch array from `first` on. */
static elstar_status link_choices(struct tracer *self, int64_t first, struct target *target)
{
    int32_t next = 0;
    for (int64_t i = self->choice_count - 1;; i--) {
        *target = self->choices[i];
        target->next = next;
        if (i == first)
            return ELSTAR_OK;
        TRY(target_keep(self, *target, &next));
    }
}

static const char *name_at(const struct tracer *self, struct target target)
{
    return target_is_alive(self, target) ? self->cells[target.low].name : "an array";
}

static bool is_inside(struct target target, int count)
{
    return target.serial > 0 && target.address >= target.low &&
           target.address + count <= target.high;
}

/* Leaves in the scratch array the targets that have `count` cells. The others are an error if they
 * are certain, and else break a requirement. */
static elstar_status find_cells(struct tracer *self, struct target target, int count)
{
    expr outside = EXPR_ZERO;
    int64_t kept = 0;
    TRY(tracer_spend(self, count - 1));
    TRY(unlink_choices(self, target));
    for (int64_t i = self->choice_count - 1; i >= 0; i--) {
        const struct target choice = self->choices[i];
        DEMAND(choice.serial == 0 || target_is_alive(self, choice),
               "this points at a variable that no longer exists");
        if (outside != EXPR_ZERO || !is_inside(choice, count))
            outside = expr_select(self->graph, choice.condition,
                                  is_inside(choice, count) ? EXPR_ZERO : EXPR_ONE, outside);
    }
    for (int64_t i = 0; i < self->choice_count; i++)
        if (is_inside(self->choices[i], count))
            self->choices[kept++] = self->choices[i];
    self->choice_count = kept;
    if (kept > 0)
        return tracer_check(self, outside, "an index of %s is out of range",
                            name_at(self, self->choices[0]));
    DEMAND(target.serial > 0, "a null pointer is followed");
    self->ran_away = true;
    return REFUSE("this is out of the bounds of %s: it reaches its number %d, and there are %d",
                  name_at(self, target),
                  target.address - target.low + (target.address < target.low ? 0 : count - 1),
                  target.high - target.low);
}

elstar_status cells_read(struct tracer *self, struct target target, int count, struct state *states)
{
    TRY(find_cells(self, target, count));
    const int64_t last = self->choice_count - 1;
    TRY(tracer_spend(self, last * count));
    for (int k = 0; k < count; k++) {
        states[k] = self->cells[self->choices[last].address + k].state;
        for (int64_t i = last - 1; i >= 0; i--) {
            const struct cell *cell = &self->cells[self->choices[i].address + k];
            DEMAND(cell->state.kind == states[k].kind, "%s is read as another type", cell->name);
            TRY(state_select(self, self->choices[i].condition, cell->state, states[k], &states[k]));
        }
    }
    return ELSTAR_OK;
}

elstar_status cells_write(struct tracer *self, struct target target, int count,
                          const struct state *states)
{
    graph *g = self->graph;
    expr rest = EXPR_ONE;
    TRY(find_cells(self, target, count));
    TRY(tracer_spend(self, (self->choice_count - 1) * count));
    for (int64_t i = 0; i < self->choice_count; i++) {
        const struct target choice = self->choices[i];
        const expr taken = expr_and(g, rest, choice.condition);
        rest = expr_and(g, rest, expr_not(g, choice.condition));
        for (int k = 0; k < count; k++) {
            const struct cell *cell = &self->cells[choice.address + k];
            struct state state = states[k];
            DEMAND(cell->protection != CONSTANT, "%s is const, and cannot be written", cell->name);
            DEMAND(cell->protection != STATIC,
                   "%s is at file scope or static, and cannot be written: the function runs at "
                   "many points at once",
                   cell->name);
            DEMAND(cell->state.kind == state.kind, "%s is written as another type", cell->name);
            TRY(state_select(self, taken, state, cell->state, &state));
            TRY(cell_set(self, choice.address + k, state));
        }
    }
    return ELSTAR_OK;
}

/* Adds a choice for each value that the index may have, and one for all others. */
static elstar_status spread(struct tracer *self, struct target from, int item_cells, expr index,
                            int extent)
{
    graph *g = self->graph;
    const int first = extent >= 0 ? 0 : -((from.address - from.low) / item_cells);
    const int last = extent >= 0 ? extent - 1 : (from.high - from.address) / item_cells;
    for (int k = first; from.serial > 0 && k <= last; k++) {
        struct target to = from;
        to.address += k * item_cells;
        to.condition = expr_and(g, from.condition, expr_equal(g, index, expr_constant(g, k)));
        TRY(add_choice(self, to));
    }
    return add_choice(self, (struct target){.condition = from.condition});
}

static elstar_status move_choices(struct tracer *self, double cells)
{
    for (int64_t i = 0; i < self->choice_count; i++) {
        struct target *choice = &self->choices[i];
        DEMAND(fabs(choice->address + cells) < FARTHEST, "this is far out of the bounds of %s",
               name_at(self, *choice));
        choice->address += choice->serial > 0 ? (int)cells : 0;
    }
    return ELSTAR_OK;
}

elstar_status target_advance(struct tracer *self, struct target *target, int item_cells, expr index,
                             int extent)
{
    double known = 0;
    DEMAND(item_cells > 0, "this points at a type without a size");
    TRY(unlink_choices(self, *target));
    if (!expr_is_constant(self->graph, index, &known)) {
        const int64_t count = self->choice_count;
        for (int64_t i = 0; i < count; i++)
            TRY(spread(self, self->choices[i], item_cells, index, extent));
        TRY(link_choices(self, count, target));
        if (count == 1 || extent >= 0)
            return ELSTAR_OK;
        int32_t list = 0;
        TRY(target_keep(self, *target, &list));
        TRY(target_condense(self, &list));
        *target = self->pool[list];
        return ELSTAR_OK;
    }
    if (extent >= 0 && !(known >= 0 && known < extent)) {
        self->ran_away = true;
        return REFUSE("the index %.0f is out of the bounds of %s, whose extent is %d", known,
                      name_at(self, *target), extent);
    }
    TRY(move_choices(self, known * item_cells));
    return link_choices(self, 0, target);
}

elstar_status target_narrow(struct tracer *self, struct target *target, int offset, int cells,
                            bool confines)
{
    TRY(unlink_choices(self, *target));
    TRY(move_choices(self, offset));
    for (int64_t i = 0; i < self->choice_count; i++) {
        struct target *choice = &self->choices[i];
        choice->row_end = choice->address + cells;
        if (confines && is_inside(*choice, cells)) {
            choice->low = choice->address;
            choice->high = choice->row_end;
        }
    }
    return link_choices(self, 0, target);
}

elstar_status target_number(struct tracer *self, struct target target, expr *number)
{
    *number = EXPR_ZERO;
    TRY(unlink_choices(self, target));
    for (int64_t i = self->choice_count - 1; i >= 0; i--) {
        const struct target choice = self->choices[i];
        const expr own = expr_constant(self->graph, choice.serial ? FARTHEST + choice.address : 0);
        *number = expr_select(self->graph, choice.condition, own, *number);
    }
    return ELSTAR_OK;
}
