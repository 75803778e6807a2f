/* Keeps time steps from taking an unknown across a narrow peak of a term, such as a latent heat.
 *
 * Error control sees a term only at the values that the stages have. So the host finds the ranges
 * of each unknown, between two moments of its switches, in which a part of a term has a peak or a
 * dip. A kernel then looks for points that a step has taken across a whole range. */
#include "form/peaks.h"

#include "form/integrals.h"
#include "form/switches.h"
#include "form/unknowns.h"
#include "linalg/vector.h"

struct range {
    double lower, upper;
};

struct ranges {
    int64_t count, capacity;
    struct range *items;
};

/* One component of an unknown, in one integral. */
struct watched {
    const struct integral *integral;
    struct switches switches;
    double reach;        /* the ranges are those of values up to this magnitude */
    struct ranges peaks; /* of all ranks */
};

struct peaks {
    object counted;
    struct equations *equations;
    int64_t count, capacity;
    struct watched *items;
    struct moments moments; /* of one search */
    struct ranges found;    /* on this rank */
    elstar_vector *change;
};

static void peaks_clear(void *data)
{
    struct peaks *self = data;
    for (int64_t i = 0; i < self->count; i++) {
        switches_clear(&self->items[i].switches);
        free(self->items[i].peaks.items);
    }
    free(self->items);
    free(self->moments.items);
    free(self->found.items);
    object_release(self->change);
}

static elstar_status watch(struct peaks *self, const struct integral *integral, struct symbol value)
{
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    struct watched *own = &self->items[self->count++];
    *own = (struct watched){.integral = integral};
    TRY(switches_find(self->equations->all, &integral->physics, value, false, &own->switches));
    if (own->switches.count > 0)
        return switches_find_cases(self->equations->form, integral, &own->switches);
    switches_clear(&self->items[--self->count].switches);
    return ELSTAR_OK;
}

elstar_status peaks_create(struct equations *equations, struct peaks **self)
{
    const elstar_form *form = equations->form;
    SCOPED_OBJECT struct peaks *made = NULL;
    TRY(OBJECT_CREATE(made, peaks_clear));
    made->equations = equations;
    for (int64_t i = 0; !equations->is_linear && i < equations->count; i++)
        for (int slot = 0; slot < form->slot_count; slot += SLOTS_PER_COMPONENT)
            TRY(watch(made, &equations->integrals[i], form_slot_symbol(form, slot, ROLE_VALUE)));
    *self = TAKE(made);
    return ELSTAR_OK;
}

/* ---- The ranges ---- */

static double part_at(struct switches *switches, int part, double value)
{
    switches_evaluate(switches, value);
    return switches->now[switches->count + part];
}

/* A peak counts if its area, over the part's usual value, is a noticeable change of the unknown.
 * That leaves out the rounding of a kink, as in sqrt(u * u + 1e-12). */
static bool has_peak(struct switches *switches, int part, struct range range, double reach)
{
    enum { WIDTHS_AWAY = 4 };
    const double width = range.upper - range.lower, middle = range.lower + width / 2;
    const double inside = part_at(switches, part, middle);
    const double below = part_at(switches, part, middle - WIDTHS_AWAY * width);
    const double above = part_at(switches, part, middle + WIDTHS_AWAY * width);
    const double height = fmax(inside - fmax(below, above), fmin(below, above) - inside);
    const double usual = fmin(fabs(part_at(switches, part, middle - reach)),
                              fabs(part_at(switches, part, middle + reach)));
    return height > 0 && !(height * width <= 1e-5 * usual * reach);
}

static elstar_status ranges_add(struct ranges *self, struct range range)
{
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    self->items[self->count++] = range;
    return ELSTAR_OK;
}

static elstar_status search_case(struct peaks *self, struct switches *switches, double reach)
{
    const struct moments *moments = &self->moments;
    TRY(switches_find_moments(switches, -reach, reach, switches->case_count, &self->moments));
    for (int64_t i = 0, next = 0; (next = moments_next(moments, i, reach)) < moments->count;
         i = next) {
        const struct range range = {moments->items[i], moments->items[next]};
        bool is_peak = false;
        for (int part = 0; part < switches->part_count && !is_peak; part++)
            is_peak = has_peak(switches, part, range, reach);
        if (is_peak)
            TRY(ranges_add(&self->found, range));
    }
    return ELSTAR_OK;
}

static int compare_lower_ends(const void *left, const void *right)
{
    const double a = ((const struct range *)left)->lower, b = ((const struct range *)right)->lower;
    return (a > b) - (a < b);
}

static elstar_status search_rank(struct peaks *self, struct watched *own)
{
    self->found.count = 0;
    for (int64_t number = 0; number < own->switches.case_count; number++) {
        switches_take_case(self->equations->form, &own->switches, number);
        TRY(search_case(self, &own->switches, own->reach));
    }
    if (self->found.count > 0)
        qsort(self->found.items, (size_t)self->found.count, sizeof(struct range),
              compare_lower_ends);
    return ELSTAR_OK;
}

/* Of ranges with the same lower end, the narrowest serves for all. */
static elstar_status search(struct peaks *self, struct watched *own)
{
    elstar_team *team = form_team(self->equations->form);
    const struct ranges *found = &self->found;
    own->peaks.count = 0;
    TRY_TOGETHER(team, search_rank(self, own));
    for (int64_t i = 0;;) {
        struct range next = {i < found->count ? found->items[i].lower : INFINITY, INFINITY};
        team_reduce(team, ELSTAR_REDUCE_MIN, 1, &next.lower);
        if (isinf(next.lower))
            return ELSTAR_OK;
        for (; i < found->count && found->items[i].lower == next.lower; i++)
            next.upper = fmin(next.upper, found->items[i].upper);
        team_reduce(team, ELSTAR_REDUCE_MIN, 1, &next.upper);
        TRY_TOGETHER(team, ranges_add(&own->peaks, next));
    }
}

/* ---- The steps ---- */

/* The mean change of the points that have crossed the range, over its width; or 0. Kernels get the
 * step's change in place of the rate, and the range's ends as their two factors. */
static elstar_status measure_crossing(const struct peaks *self, const struct watched *own,
                                      struct range range, double *excess)
{
    symbols *all = self->equations->all;
    graph *g = all->graph;
    struct symbol field = own->switches.running;
    const expr after = symbols_get(all, field);
    field.role = ROLE_RATE;
    const expr change = symbols_get(all, field), before = expr_subtract(g, after, change);
    const expr lower = SYMBOL(all, .kind = SYMBOL_FACTOR, .index = 0);
    const expr upper = SYMBOL(all, .kind = SYMBOL_FACTOR, .index = 1);
    const expr rises = expr_and(g, expr_less(g, before, lower), expr_less(g, upper, after));
    const expr falls = expr_and(g, expr_less(g, after, lower), expr_less(g, upper, before));
    const expr crosses = expr_or(g, rises, falls);
    const expr roots[] = {expr_select(g, crosses, EXPR_ONE, EXPR_ZERO),
                          expr_select(g, crosses, expr_absolute(g, change), EXPR_ZERO)};
    const struct form_operator like = {.form = self->equations->form,
                                       .state = STATE_OF_RESULTS,
                                       .factors = {range.lower, range.upper}};
    double sums[2] = {0};
    TRY(integrals_add(&like, all, &own->integral->pieces, 2, roots, sums));
    *excess = sums[0] > 0 ? sums[1] / sums[0] / (range.upper - range.lower) : 0;
    return ELSTAR_OK;
}

static elstar_status largest_entry(elstar_form *form, int unknown, enum role role, double *largest)
{
    elstar_vector *copy = NULL;
    TRY(unknowns_copy(form, STATE_OF_RESULTS, unknown, role, &copy));
    return elstar_vector_norm(copy, ELSTAR_NORM_MAX, largest);
}

static elstar_status check_watched(struct peaks *self, struct watched *own, double *excess)
{
    const double between_nodes = 2; /* by how much a polynomial may exceed its nodal values */
    elstar_form *form = self->equations->form;
    double size = 0, change = 0;
    TRY(largest_entry(form, own->switches.running.owner, ROLE_VALUE, &size));
    TRY(largest_entry(form, own->switches.running.owner, ROLE_RATE, &change));
    if (size + change > own->reach / between_nodes) {
        own->reach = 2 * between_nodes * (size + change);
        TRY(search(self, own));
    }
    for (int64_t i = 0; i < own->peaks.count && *excess <= 1; i++)
        if (between_nodes * change > own->peaks.items[i].upper - own->peaks.items[i].lower)
            TRY(measure_crossing(self, own, own->peaks.items[i], excess));
    return ELSTAR_OK;
}

static elstar_status find_excess(void *data, elstar_vector *before, elstar_vector *after,
                                 double *excess)
{
    struct peaks *self = data;
    elstar_form *form = self->equations->form;
    if (!self->change)
        TRY(vector_new(form->layout, &self->change));
    TRY(vector_combine(VECTOR_AXPBY, 1, after, -1, before, self->change));
    TRY(unknowns_set_state(form, STATE_OF_RESULTS, after, self->change));
    *excess = 0;
    for (int64_t i = 0; i < self->count && *excess <= 1; i++)
        TRY(check_watched(self, &self->items[i], excess));
    return ELSTAR_OK;
}

struct stepper_guard peaks_guard(struct peaks *self)
{
    for (int64_t i = 0; i < self->count; i++)
        self->items[i].reach = 0;
    return (struct stepper_guard){self->count > 0 ? find_excess : NULL, self};
}
