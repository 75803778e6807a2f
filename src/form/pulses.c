/* The times at which steps must end, so that they do not pass over a short pulse.
 *
 * Error control sees a term only at the times of its stages. So the host finds the moments at which
 * a switch of the terms changes; see symbolic/switches.c. A lone moment is a jump, which error
 * control does see. Moments that lie within one step of each other may enclose a pulse, and become
 * stops. */
#include "form/pulses.h"

#include <float.h>
#include <string.h>

#include "base/hash.h"
#include "form/parameters.h"

/* The switches of one integral, or of one Dirichlet value. */
struct switches {
    int count;
    evaluator *evaluator;
    struct symbol_list inputs;
    double *variables, *scratch;
    double *before, *now; /* [switch], at two times */
    /* The inputs that vary by group, and cases[case][input]: each set of their values that some
     * element has. Without such inputs there is one case. */
    struct symbol_list varying;
    int64_t case_count, case_capacity;
    double *cases;
};

struct times {
    int64_t count, capacity;
    double *items;
};

struct pulses {
    object counted;
    elstar_form *form;
    int64_t count;
    struct switches *items;
    struct times moments; /* of one case, in rising order */
    struct times stops;   /* in falling order, so that the next is the last */
};

static void pulses_clear(void *data)
{
    struct pulses *self = data;
    for (struct switches *own = self->items; own < self->items + self->count; own++) {
        object_release(own->evaluator);
        symbol_list_clear(&own->inputs);
        symbol_list_clear(&own->varying);
        free(own->variables);
        free(own->scratch);
        free(own->before);
        free(own->now);
        free(own->cases);
    }
    free(self->items);
    free(self->moments.items);
    free(self->stops.items);
}

/* ---- The switches ---- */

static elstar_status find_switches(symbols *all, const struct physics *physics,
                                   struct switches *self)
{
    const expr time = SYMBOL(all, .kind = SYMBOL_TIME);
    SCOPED bool *is_chosen = NULL;
    SCOPED expr *roots = NULL;
    TRY(symbols_status(all));
    TRY(ALLOCATE(is_chosen, all->count));
    for (int64_t v = 0; v < all->count; v++)
        is_chosen[v] = !symbol_varies(all->items[v]);
    TRY(graph_find_switches(all->graph, physics->count, physics->values, is_chosen, time,
                            &self->count, &roots));
    TRY(symbols_list(all, self->count, roots, &self->inputs));
    TRY(evaluator_create(all->graph, self->count, roots, &self->evaluator));
    TRY(ALLOCATE(self->variables, all->count));
    TRY(ALLOCATE(self->scratch, evaluator_scratch_length(self->evaluator)));
    TRY(ALLOCATE(self->before, self->count));
    self->case_count = 1;
    return ALLOCATE(self->now, self->count);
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

static elstar_status find_cases(const elstar_form *form, const struct integral *integral,
                                struct switches *self)
{
    SCOPED_TABLE table seen = {0};
    TRY(ALLOCATE(self->varying.items, self->inputs.count));
    for (int i = 0; i < self->inputs.count; i++)
        if (!symbol_is_uniform(form, self->inputs.items[i].symbol, integral->where->boundary))
            self->varying.items[self->varying.count++] = self->inputs.items[i];
    if (self->varying.count == 0)
        return ELSTAR_OK;
    self->case_count = 0;
    for (int p = 0; p < integral->pieces.count; p++)
        TRY(add_cases(form, &integral->pieces.items[p], &seen, self));
    return ELSTAR_OK;
}

static elstar_status add_fix(struct pulses *self, const struct fix *fix)
{
    elstar_form *form = self->form;
    SCOPED_OBJECT symbols *all = NULL;
    SCOPED_PHYSICS struct physics value = {0};
    TRY(symbols_create(&all));
    TRY(physics_of_quantity(form, all,
                            &(elstar_term){.expression = fix->expression, .boundary = true},
                            fix_value_count(form, fix), true, &value));
    return find_switches(all, &value, &self->items[self->count++]);
}

elstar_status pulses_create(struct equations *equations, struct pulses **self)
{
    elstar_form *form = equations->form;
    SCOPED_OBJECT struct pulses *made = NULL;
    TRY(OBJECT_CREATE(made, pulses_clear));
    TRY(ALLOCATE(made->items, equations->count + form->fix_count));
    made->form = form;
    for (int64_t i = 0; i < equations->count; i++) {
        struct switches *own = &made->items[made->count++];
        TRY(find_switches(equations->all, &equations->integrals[i].physics, own));
        TRY(find_cases(form, &equations->integrals[i], own));
    }
    for (int64_t f = 0; f < form->fix_count; f++)
        if (form->fixes[f].expression)
            TRY(add_fix(made, &form->fixes[f]));
    *self = TAKE(made);
    return ELSTAR_OK;
}

/* ---- Their moments ---- */

static elstar_status times_add(struct times *self, double time)
{
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    self->items[self->count++] = time;
    return ELSTAR_OK;
}

static void take_case(const elstar_form *form, struct switches *self, int64_t number)
{
    for (int i = 0; i < self->inputs.count; i++)
        symbol_update(form, self->inputs.items[i].symbol,
                      &self->variables[self->inputs.items[i].variable]);
    for (int i = 0; i < self->varying.count; i++)
        self->variables[self->varying.items[i].variable] =
            self->cases[number * self->varying.count + i];
}

static void evaluate(struct switches *self, double time, double *values)
{
    for (int i = 0; i < self->inputs.count; i++)
        if (self->inputs.items[i].symbol.kind == SYMBOL_TIME)
            self->variables[self->inputs.items[i].variable] = time;
    evaluator_run(self->evaluator, self->variables, self->scratch, values);
}

/* Whether any switch differs from `before`. A NaN counts as no change. */
static bool has_changed(struct switches *self, double time)
{
    evaluate(self, time, self->now);
    for (int i = 0; i < self->count; i++)
        if (fabs(self->now[i] - self->before[i]) > 0)
            return true;
    return false;
}

/* Times that are closer than this cannot be told apart, in a search over `span`. */
static double resolution(double time, double span)
{
    return 2 * DBL_EPSILON * fmax(fabs(time), DBL_EPSILON * span);
}

/* A moment is the last time before a change. Samples find the switches that change back again, as
 * sin(t) > 0 does. */
static elstar_status find_moments(struct switches *self, double from, double to,
                                  struct times *moments)
{
    enum { MOST_MOMENTS = 100000, MOST_SAMPLES = 4096, FEWEST_SAMPLES = 16 };
    const int64_t samples =
        MAX(FEWEST_SAMPLES, MIN(MOST_SAMPLES, 256 * (int64_t)MOST_SAMPLES / self->case_count));
    double time = from;
    moments->count = 0;
    evaluate(self, time, self->before);
    for (int64_t k = 1; k <= samples; k++) {
        const double sample = k < samples ? from + (to - from) * ((double)k / (double)samples) : to;
        while (time < sample && has_changed(self, sample)) {
            double after = sample;
            while (after - time > fmax(resolution(after, to - from), DBL_MIN)) {
                const double middle = time + (after - time) / 2;
                *(has_changed(self, middle) ? &after : &time) = middle;
            }
            if (moments->count == MOST_MOMENTS)
                return FAIL(ELSTAR_ERROR_CONVERGENCE,
                            "a term or a Dirichlet value switches more than %d times from t = %.9g "
                            "to %.9g, and the time steps would have to follow each; advance by "
                            "shorter intervals, or give a fixed time step",
                            MOST_MOMENTS, from, time);
            TRY(times_add(moments, time));
            time = after;
            evaluate(self, time, self->before);
        }
        time = sample;
    }
    return ELSTAR_OK;
}

/* The first step does not look at its own start, so that counts as a moment too. A long step that
 * ended on a pulse's flank would overrate the solution's size, which errors are relative to. So one
 * more stop comes shortly before each pulse. */
static elstar_status add_stops(struct pulses *self, double start_time, double longest_step)
{
    enum { WIDTHS_AHEAD = 100, SAME_WITHIN = 16 };
    const struct times *moments = &self->moments;
    double previous = start_time;
    for (int64_t i = 0, next = 0; i < moments->count; i = next) {
        const double moment = moments->items[i];
        while (next < moments->count &&
               moments->items[next] - moment <= SAME_WITHIN * resolution(moment, longest_step))
            next++;
        const double width = next < moments->count ? moments->items[next] - moment : INFINITY;
        if (moment - WIDTHS_AHEAD * width > fmax(previous, self->form->time))
            TRY(times_add(&self->stops, moment - WIDTHS_AHEAD * width));
        if (width < longest_step || moment - previous < longest_step)
            TRY(times_add(&self->stops, moment));
        previous = moment;
    }
    return ELSTAR_OK;
}

static int compare_falling(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

elstar_status pulses_search(struct pulses *self, double start_time, double final_time,
                            double longest_step)
{
    self->stops.count = 0;
    for (struct switches *own = self->items; own < self->items + self->count; own++)
        for (int64_t number = 0; own->count > 0 && number < own->case_count; number++) {
            take_case(self->form, own, number);
            TRY(find_moments(own, self->form->time, final_time, &self->moments));
            TRY(add_stops(self, start_time, longest_step));
        }
    if (self->stops.count > 0)
        qsort(self->stops.items, (size_t)self->stops.count, sizeof(double), compare_falling);
    return ELSTAR_OK;
}

double pulses_next_stop(struct pulses *self)
{
    struct times *stops = &self->stops;
    double stop = stops->count > 0 ? stops->items[stops->count - 1] : INFINITY;
    team_reduce(form_team(self->form), ELSTAR_REDUCE_MIN, 1, &stop);
    while (stops->count > 0 && stops->items[stops->count - 1] <= stop)
        stops->count--;
    return stop;
}
