/* Where a term may change abruptly along one of its variables, as the host finds that. */
#include "form/switches.h"

#include <float.h>
#include <string.h>

#include "base/hash.h"
#include "form/parameters.h"

void switches_clear(struct switches *self)
{
    object_release(self->evaluator);
    symbol_list_clear(&self->inputs);
    symbol_list_clear(&self->varying);
    free(self->variables);
    free(self->scratch);
    free(self->before);
    free(self->now);
    free(self->cases);
}

/* ---- The switches ---- */

static elstar_status add_parts(symbols *all, const struct physics *physics, const bool *is_chosen,
                               expr **roots, struct switches *self)
{
    SCOPED expr *parts = NULL;
    int64_t capacity = self->count;
    TRY(graph_find_parts(all->graph, physics->count, physics->values, is_chosen, &self->part_count,
                         &parts));
    TRY(RESERVE(*roots, capacity, self->count + self->part_count));
    memcpy(*roots + self->count, parts, (size_t)self->part_count * sizeof *parts);
    return ELSTAR_OK;
}

elstar_status switches_find(symbols *all, const struct physics *physics, struct symbol running,
                            bool with_place, struct switches *self)
{
    const expr variable = symbols_get(all, running);
    SCOPED bool *is_chosen = NULL;
    SCOPED expr *roots = NULL;
    TRY(symbols_status(all));
    TRY(ALLOCATE(is_chosen, all->count));
    for (int64_t v = 0; v < all->count; v++)
        is_chosen[v] = !symbol_varies(all->items[v]) || symbols_are_same(all->items[v], running) ||
                       (with_place && all->items[v].kind == SYMBOL_POSITION);
    TRY(graph_find_switches(all->graph, physics->count, physics->values, is_chosen, variable,
                            &self->count, &roots));
    if (running.kind == SYMBOL_FIELD && self->count > 0)
        TRY(add_parts(all, physics, is_chosen, &roots, self));
    const int total = self->count + self->part_count;
    TRY(symbols_list(all, total, roots, &self->inputs));
    TRY(evaluator_create(all->graph, total, roots, &self->evaluator));
    TRY(ALLOCATE(self->variables, all->count));
    TRY(ALLOCATE(self->scratch, evaluator_scratch_length(self->evaluator)));
    TRY(ALLOCATE(self->before, total));
    self->running = running;
    self->case_count = 1;
    return ALLOCATE(self->now, total);
}

static elstar_status add_cases(const elstar_form *form, const struct piece *piece, table *seen,
                               struct switches *self)
{
    const int width = self->varying.count;
    const size_t bytes = (size_t)width * sizeof(double);
    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, piece->elements->count * width));
    TRY(parameters_on_elements(form, piece, width, self->varying.items, values));
    for (int64_t e = 0; e < piece->elements->count; e++) {
        const struct hash hash = hash_bytes(HASH_START, &values[e * width], bytes);
        const int64_t key = (int64_t)hash_word(hash.low);
        if (table_has(seen, key, (int64_t)hash.high))
            continue;
        TRY(table_add(seen, key, (int64_t)hash.high));
        TRY(RESERVE(self->cases, self->case_capacity, (self->case_count + 1) * width));
        memcpy(&self->cases[self->case_count++ * width], &values[e * width], bytes);
    }
    return ELSTAR_OK;
}

elstar_status switches_find_cases(const elstar_form *form, const struct integral *integral,
                                  struct switches *self)
{
    SCOPED_TABLE table seen = {0};
    TRY(ALLOCATE(self->varying.items, self->inputs.count));
    for (int i = 0; i < self->inputs.count; i++)
        if (!symbol_varies(self->inputs.items[i].symbol) &&
            !symbol_is_uniform(form, self->inputs.items[i].symbol, integral->where->boundary))
            self->varying.items[self->varying.count++] = self->inputs.items[i];
    if (self->varying.count == 0)
        return ELSTAR_OK;
    self->case_count = 0;
    for (int p = 0; p < integral->pieces.count; p++)
        TRY(add_cases(form, &integral->pieces.items[p], &seen, self));
    return ELSTAR_OK;
}

/* ---- Their moments ---- */

void switches_take_case(const elstar_form *form, struct switches *self, int64_t number)
{
    for (int i = 0; i < self->inputs.count; i++)
        symbol_update(form, self->inputs.items[i].symbol,
                      &self->variables[self->inputs.items[i].variable]);
    for (int i = 0; i < self->varying.count; i++)
        self->variables[self->varying.items[i].variable] =
            self->cases[number * self->varying.count + i];
}

void switches_take_place(struct switches *self, const double *place)
{
    for (int i = 0; i < self->inputs.count; i++)
        if (self->inputs.items[i].symbol.kind == SYMBOL_POSITION)
            self->variables[self->inputs.items[i].variable] =
                place[self->inputs.items[i].symbol.index];
}

static void evaluate(struct switches *self, double at, double *values)
{
    for (int i = 0; i < self->inputs.count; i++)
        if (symbols_are_same(self->inputs.items[i].symbol, self->running))
            self->variables[self->inputs.items[i].variable] = at;
    evaluator_run(self->evaluator, self->variables, self->scratch, values);
}

void switches_evaluate(struct switches *self, double at)
{
    evaluate(self, at, self->now);
}

/* Whether any switch differs from `before`. A NaN counts as no change. */
static bool has_changed(struct switches *self, double at)
{
    switches_evaluate(self, at);
    for (int i = 0; i < self->count; i++)
        if (fabs(self->now[i] - self->before[i]) > 0)
            return true;
    return false;
}

/* Values that are closer than this cannot be told apart, in a search over `span`. */
static double resolution(double at, double span)
{
    return 2 * DBL_EPSILON * fmax(fabs(at), DBL_EPSILON * span);
}

/* Samples find the switches that change back again, as sin(t) > 0 does. */
elstar_status switches_find_moments(struct switches *self, double from, double to, int64_t searches,
                                    struct moments *moments)
{
    enum { MOST_SAMPLES = 4096, FEWEST_SAMPLES = 16 };
    const int64_t samples =
        MAX(FEWEST_SAMPLES, MIN(MOST_SAMPLES, 256 * (int64_t)MOST_SAMPLES / searches));
    double at = from;
    moments->count = 0;
    evaluate(self, at, self->before);
    for (int64_t k = 1; k <= samples; k++) {
        const double sample = k < samples ? from + (to - from) * ((double)k / (double)samples) : to;
        while (at < sample && has_changed(self, sample)) {
            double after = sample;
            while (after - at > fmax(resolution(after, to - from), DBL_MIN)) {
                const double middle = at + (after - at) / 2;
                *(has_changed(self, middle) ? &after : &at) = middle;
            }
            TRY(RESERVE(moments->items, moments->capacity, moments->count + 1));
            moments->items[moments->count++] = at;
            if (moments->count == MOST_MOMENTS)
                return ELSTAR_OK;
            at = after;
            evaluate(self, at, self->before);
        }
        at = sample;
    }
    return ELSTAR_OK;
}

int64_t moments_next(const struct moments *self, int64_t i, double span)
{
    enum { SAME_WITHIN = 16 };
    int64_t next = i;
    while (next < self->count &&
           self->items[next] - self->items[i] <= SAME_WITHIN * resolution(self->items[i], span))
        next++;
    return next;
}
