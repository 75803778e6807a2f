/* The times at which steps must end, so that they do not pass over a short pulse.
 *
 * Error control sees a term only at the times of its stages. So the host finds the moments at which
 * a switch of the terms changes. A lone moment is a jump, which error control does see. Moments
 * that lie within one step of each other may enclose a pulse, and become stops. So do all those of
 * a Dirichlet value, which may be poles: a constrained node has no error that would show them.
 *
 * A pulse that travels is looked for at a sample of places. One stop within it is enough: error
 * control then goes back to where it entered, and follows it from there. */
#include "form/pulses.h"

#include <string.h>

#include "base/hash.h"
#include "form/switches.h"

/* A sample has the outermost nodes along (-1, -1, -1) to (1, 1, 1), and then some random ones. */
enum { OUTERMOST_PLACES = 27, RANDOM_PLACES = 37, PLACES = OUTERMOST_PLACES + RANDOM_PLACES };

struct source {
    struct switches switches;
    bool travels, is_dirichlet;
    int64_t nodes_seen;
    double places[PLACES][3];
};

/* Any stop up to `slack` before its time will do for it. */
struct stop {
    double time, slack;
};

struct pulses {
    object counted;
    elstar_form *form;
    int64_t count;
    struct source *sources; /* two for each integral or Dirichlet value; the second may travel */
    struct moments moments; /* of one search */
    int64_t stop_count, stop_capacity;
    struct stop *stops; /* in falling order, so that the next is the last */
};

static void pulses_clear(void *data)
{
    struct pulses *self = data;
    for (int64_t i = 0; i < self->count; i++)
        switches_clear(&self->sources[i].switches);
    free(self->sources);
    free(self->moments.items);
    free(self->stops);
}

/* ---- What may have pulses ---- */

static void sample_place(void *data, const elstar_node_view *view)
{
    struct source *self = data;
    const int64_t seen = self->nodes_seen++;
    for (int i = 0; i < PLACES; i++) {
        double gain = 0;
        for (int axis = 0, rest = i; i < OUTERMOST_PLACES && axis < 3; axis++, rest /= 3)
            gain += (rest % 3 - 1) * (view->place[axis] - self->places[i][axis]);
        if (seen == 0 || gain > 0)
            memcpy(self->places[i], view->place, sizeof view->place);
    }
    const uint64_t drawn =
        seen < RANDOM_PLACES ? (uint64_t)seen : hash_word((uint64_t)seen) % (uint64_t)(seen + 1);
    if (drawn < RANDOM_PLACES)
        memcpy(self->places[OUTERMOST_PLACES + drawn], view->place, sizeof view->place);
}

static elstar_status add_sources(struct pulses *self, symbols *all, const struct physics *physics,
                                 const elstar_term *where)
{
    const struct symbol time = {.kind = SYMBOL_TIME};
    TRY(switches_find(all, physics, time, false, &self->sources[self->count++].switches));
    struct source *own = &self->sources[self->count++];
    TRY(switches_find(all, physics, time, true, &own->switches));
    for (int i = 0; i < own->switches.inputs.count; i++)
        own->travels |= own->switches.inputs.items[i].symbol.kind == SYMBOL_POSITION;
    if (own->travels)
        TRY(elstar_space_visit_nodes(
            self->form->fields[0].space, where->boundary, MAX(where->group_count, 1),
            where->group_count > 0 ? where->groups : &where->group, sample_place, own));
    if (own->nodes_seen == 0)
        own->switches.count = 0;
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
    TRY(add_sources(self, all, &value, &(elstar_term){.boundary = true, .group = fix->group}));
    self->sources[self->count - 2].is_dirichlet = true;
    return ELSTAR_OK;
}

elstar_status pulses_create(struct equations *equations, struct pulses **self)
{
    elstar_form *form = equations->form;
    SCOPED_OBJECT struct pulses *made = NULL;
    TRY(OBJECT_CREATE(made, pulses_clear));
    TRY(ALLOCATE(made->sources, 2 * (equations->count + form->fix_count)));
    made->form = form;
    for (const struct integral *own = equations->integrals;
         own < equations->integrals + equations->count; own++) {
        TRY(add_sources(made, equations->all, &own->physics, own->where));
        for (int64_t i = made->count - 2; i < made->count; i++)
            TRY(switches_find_cases(form, own, &made->sources[i].switches));
    }
    for (int64_t f = 0; f < form->fix_count; f++)
        if (form->fixes[f].expression)
            TRY(add_fix(made, &form->fixes[f]));
    *self = TAKE(made);
    return ELSTAR_OK;
}

/* ---- The stops ---- */

struct search {
    double start_time, final_time, longest_step;
};

static elstar_status add_stop(struct pulses *self, double time, double slack)
{
    TRY(RESERVE(self->stops, self->stop_capacity, self->stop_count + 1));
    self->stops[self->stop_count++] = (struct stop){time, slack};
    return ELSTAR_OK;
}

/* The first step does not look at its own start, so that counts as a moment too. A long step that
 * ended on a pulse's flank would overrate the solution's size, which errors are relative to. So one
 * more stop comes shortly before each pulse. */
static elstar_status add_stops(struct pulses *self, const struct search *search,
                               const struct source *own)
{
    enum { WIDTHS_AHEAD = 100 };
    const struct moments *moments = &self->moments;
    const double slack = own->travels ? 0.5 : 0;
    double previous = search->start_time;
    for (int64_t i = 0, next = 0; i < moments->count; i = next) {
        const double moment = moments->items[i];
        next = moments_next(moments, i, search->longest_step);
        const double width = next < moments->count ? moments->items[next] - moment : INFINITY;
        const double ahead = WIDTHS_AHEAD * width, nearest = fmin(width, moment - previous);
        if (moment - ahead > fmax(previous, self->form->time))
            TRY(add_stop(self, moment - ahead, slack * ahead));
        if (nearest < search->longest_step || own->is_dirichlet)
            TRY(add_stop(self, moment, slack * nearest));
        previous = moment;
    }
    return ELSTAR_OK;
}

static elstar_status search_source(struct pulses *self, const struct search *search,
                                   struct source *own)
{
    const int64_t places = own->travels ? PLACES : 1, count = own->switches.case_count * places;
    for (int64_t i = 0; own->switches.count > 0 && i < count; i++) {
        switches_take_case(self->form, &own->switches, i / places);
        switches_take_place(&own->switches, own->places[i % places]);
        TRY(switches_find_moments(&own->switches, self->form->time, search->final_time,
                                  count * places, &self->moments));
        if (self->moments.count == MOST_MOMENTS)
            return FAIL(ELSTAR_ERROR_CONVERGENCE,
                        "a term or a Dirichlet value switches more than %d times from t = %.9g "
                        "to %.9g, and the time steps would have to follow each; advance by "
                        "shorter intervals, or give a fixed time step",
                        MOST_MOMENTS, self->form->time, self->moments.items[MOST_MOMENTS - 1]);
        TRY(add_stops(self, search, own));
    }
    return ELSTAR_OK;
}

static int compare_falling(const void *left, const void *right)
{
    const double a = ((const struct stop *)left)->time, b = ((const struct stop *)right)->time;
    return (a < b) - (a > b);
}

elstar_status pulses_search(struct pulses *self, double start_time, double final_time,
                            double longest_step)
{
    self->stop_count = 0;
    for (int64_t i = 0; i < self->count; i++)
        TRY(search_source(self, &(struct search){start_time, final_time, longest_step},
                          &self->sources[i]));
    if (self->stop_count > 0)
        qsort(self->stops, (size_t)self->stop_count, sizeof *self->stops, compare_falling);
    return ELSTAR_OK;
}

double pulses_next_stop(struct pulses *self)
{
    const struct stop *stops = self->stops;
    double stop = self->stop_count > 0 ? stops[self->stop_count - 1].time : INFINITY;
    team_reduce(form_team(self->form), ELSTAR_REDUCE_MIN, 1, &stop);
    while (self->stop_count > 0 &&
           stops[self->stop_count - 1].time - stops[self->stop_count - 1].slack <= stop)
        self->stop_count--;
    return stop;
}
