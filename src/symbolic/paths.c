/* Splits and joins the paths of a run, and keeps its limits and requirements. */
#include <string.h>

#include "base/text.h"
#include "symbolic/tracer.h"

elstar_status tracer_spend(struct tracer *self, int64_t steps)
{
    self->steps += steps;
    if (self->steps <= MOST_STEPS && self->graph->status == ELSTAR_OK)
        return ELSTAR_OK;
    self->ran_away = self->graph->status != ELSTAR_ERROR_MEMORY;
    TRY(graph_status(self->graph));
    return REFUSE("the function takes more than %d steps, and so cannot be differentiated",
                  MOST_STEPS);
}

elstar_status tracer_enter(struct tracer *self, const struct syntax *node, struct site *outer)
{
    *outer = self->site;
    self->site = node->site;
    DEMAND(++self->depth <= MOST_DEPTH,
           "calls and expressions are nested more than %d deep: a recursion without end, or with "
           "an end that depends on the data, cannot be differentiated",
           MOST_DEPTH);
    return tracer_spend(self, 1);
}

elstar_status tracer_leave(struct tracer *self, struct site outer, elstar_status status)
{
    self->depth--;
    self->site = outer;
    return status;
}

/* The condition of the present path since `join` was opened, or for NULL since the start. */
static expr reach_since(const struct tracer *self, const struct join *join)
{
    expr reach = self->join->reach;
    for (const struct join *inner = self->join; inner != join && inner->outer; inner = inner->outer)
        if (inner->outer->reach != EXPR_ONE)
            reach = expr_and(self->graph, inner->outer->reach, reach);
    return reach;
}

elstar_status tracer_require(struct tracer *self, expr broken, const char *message)
{
    struct script_run *run = self->run;
    if (broken != EXPR_ZERO)
        broken = expr_and(self->graph, reach_since(self, NULL), broken);
    if (broken == EXPR_ZERO || table_has(&self->required, broken, (intptr_t)message))
        return ELSTAR_OK;
    TRY(table_add(&self->required, broken, (intptr_t)message));
    TRY(RESERVE(run->requirements, self->requirement_capacity, run->requirement_count + 1));
    run->requirements[run->requirement_count++] = (struct requirement){broken, message};
    return ELSTAR_OK;
}

elstar_status tracer_check(struct tracer *self, expr broken, const char *format, const char *name)
{
    char cause[256];
    SCOPED char *message = NULL;
    struct word *kept = NULL;
    if (broken == EXPR_ZERO)
        return ELSTAR_OK;
    TRY(tracer_spend(self, 10));
    snprintf(cause, sizeof cause, format, name);
    TRY(text_format(&message, "%.500s:%d: %s", self->site.file, self->site.line, cause));
    TRY(words_find(&self->unit->words, message, strlen(message), &kept));
    return tracer_require(self, broken, kept->text);
}

elstar_status target_keep(struct tracer *self, struct target target, int32_t *index)
{
    TRY(tracer_spend(self, 2));
    TRY(RESERVE(self->pool, self->pool_capacity, self->pool_count + 1));
    *index = (int32_t)self->pool_count;
    self->pool[self->pool_count++] = target;
    return ELSTAR_OK;
}

static bool are_one_target(const struct target *a, const struct target *b)
{
    return a->serial == b->serial && a->address == b->address && a->low == b->low &&
           a->high == b->high && a->row_end == b->row_end;
}

elstar_status target_condense(struct tracer *self, int32_t *list)
{
    graph *g = self->graph;
    SCOPED_TABLE table by_address = {0};
    const int32_t first = (int32_t)self->pool_count;
    expr rest = EXPR_ONE;
    for (int32_t at = *list, index = 0; at; at = self->pool[at].next) {
        struct target target = self->pool[at];
        const expr taken = expr_and(g, rest, target.condition);
        const table_entry *same = table_find(&by_address, target.address);
        rest = expr_and(g, rest, expr_not(g, target.condition));
        TRY(tracer_spend(self, 1));
        while (same && !are_one_target(&self->pool[same->value], &target))
            same = table_next(&by_address, same);
        if (same) {
            expr *condition = &self->pool[same->value].condition;
            *condition = expr_or(g, *condition, taken);
            continue;
        }
        target.condition = taken;
        target.next = (int32_t)self->pool_count + 1;
        TRY(target_keep(self, target, &index));
        TRY(table_add(&by_address, target.address, index));
    }
    self->pool[self->pool_count - 1].condition = EXPR_ONE;
    self->pool[self->pool_count - 1].next = 0;
    self->pool[first].credit = (int)self->pool_count - first;
    *list = first;
    return ELSTAR_OK;
}

/* Copies the list `a` under the condition, in front of the list `b`. Without condensing, each
 * "if (c) p++" would double a list; with it every time, a long chain of cases would be quadratic.
 */
static elstar_status select_targets(struct tracer *self, expr condition, int32_t a, int32_t b,
                                    int32_t *result)
{
    if (b == 0)
        TRY(target_keep(self, NULL_TARGET, &b));
    *result = (int32_t)self->pool_count;
    do {
        struct target target = self->pool[a];
        int32_t index = 0;
        a = target.next;
        target.condition = expr_and(self->graph, condition, target.condition);
        target.next = a ? (int32_t)self->pool_count + 1 : b;
        TRY(target_keep(self, target, &index));
    } while (a);
    self->pool[*result].credit = self->pool[b].credit - ((int)self->pool_count - *result);
    return self->pool[*result].credit < 0 ? target_condense(self, result) : ELSTAR_OK;
}

elstar_status state_select(struct tracer *self, expr condition, struct state a, struct state b,
                           struct state *result)
{
    *result = condition == EXPR_ZERO ? b : a;
    if (condition == EXPR_ZERO || condition == EXPR_ONE)
        return ELSTAR_OK;
    result->unset = expr_select(self->graph, condition, a.unset, b.unset);
    if (a.unset == EXPR_ONE || b.unset == EXPR_ONE || a.content == b.content)
        result->content = a.unset == EXPR_ONE ? b.content : a.content;
    else if (a.kind == KIND_POINTER)
        return select_targets(self, condition, a.content, b.content, &result->content);
    else
        result->content = expr_select(self->graph, condition, a.content, b.content);
    return ELSTAR_OK;
}

static elstar_status add_change(struct changes *changes, struct change change)
{
    TRY(RESERVE(changes->items, changes->capacity, changes->count + 1));
    changes->items[changes->count++] = change;
    return ELSTAR_OK;
}

/* A cell enters the journal once for each open join. */
elstar_status cell_set(struct tracer *self, int address, struct state state)
{
    struct cell *cell = &self->cells[address];
    if (address < self->join->top && cell->logged <= self->join->start) {
        TRY(add_change(&self->journal, (struct change){address, cell->logged, cell->state}));
        cell->logged = (int)self->journal.count;
    }
    cell->state = state;
    return ELSTAR_OK;
}

static void undo(struct tracer *self, const struct join *join)
{
    while (self->journal.count > join->start) {
        const struct change *change = &self->journal.items[--self->journal.count];
        self->cells[change->address].state = change->state;
        self->cells[change->address].logged = change->mark;
    }
}

void join_clear(struct join *join)
{
    free(join->changes.items);
}

void join_open(struct tracer *self, struct join *join)
{
    *join = (struct join){.outer = self->join,
                          .top = self->top,
                          .start = (int)self->journal.count,
                          .reach = EXPR_ONE};
    self->join = join;
}

elstar_status join_arrive(struct tracer *self, struct join *join)
{
    const expr reach = reach_since(self, join);
    self->join->reach = EXPR_ZERO;
    if (reach == EXPR_ZERO)
        return ELSTAR_OK;
    join->arrivals++;
    join->arrived = expr_or(self->graph, join->arrived, reach);
    for (struct join *inner = self->join; inner && inner != join; inner = inner->outer)
        inner->was_left = true;
    TRY(tracer_spend(self, self->journal.count - join->start));
    for (int i = join->start; i < self->journal.count; i++) {
        const int address = self->journal.items[i].address;
        const struct cell *cell = &self->cells[address];
        if (address < join->top && cell->logged == i + 1)
            TRY(add_change(&join->changes, (struct change){address, reach, cell->state}));
    }
    return ELSTAR_OK;
}

/* The paths exclude each other, so each change is one select, however many paths there are. Where
 * all of them change a cell, the last needs none. */
elstar_status join_close(struct tracer *self, struct join *join)
{
    TRY(join_arrive(self, join));
    undo(self, join);
    self->join = join->outer;
    if (join->was_left || join->arrivals == 0)
        self->join->reach = expr_and(self->graph, self->join->reach, join->arrived);
    for (int64_t i = 0; i < join->changes.count; i++)
        self->cells[join->changes.items[i].address].writers++;
    for (int64_t i = join->changes.count - 1; i >= 0; i--) {
        struct change change = join->changes.items[i];
        struct cell *cell = &self->cells[change.address];
        if (cell->writers != join->arrivals)
            TRY(state_select(self, change.mark, change.state, cell->state, &change.state));
        cell->writers = 0;
        TRY(cell_set(self, change.address, change.state));
    }
    return ELSTAR_OK;
}

void fork_open(struct tracer *self, struct join *fork, expr condition)
{
    join_open(self, fork);
    fork->reach = condition;
}

elstar_status fork_close(struct tracer *self, struct join *fork, expr condition, struct join *end)
{
    TRY(join_arrive(self, end));
    undo(self, fork);
    self->join = fork->outer;
    self->join->reach = expr_and(self->graph, self->join->reach, expr_not(self->graph, condition));
    return ELSTAR_OK;
}

elstar_status fork_admit(struct tracer *self, struct join *fork, expr condition)
{
    if (fork->reach == EXPR_ZERO)
        undo(self, fork);
    TRY(tracer_spend(self, self->journal.count - fork->start));
    for (int i = fork->start; i < self->journal.count; i++) {
        const struct change *old = &self->journal.items[i];
        struct state *state = &self->cells[old->address].state;
        TRY(state_select(self, condition, old->state, *state, state));
    }
    fork->reach = expr_or(self->graph, fork->reach, condition);
    return ELSTAR_OK;
}
