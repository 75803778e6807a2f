/* The split-form method, its time step and its limiter, node by node from their formulas. */
#include <string.h>

#include "dg/problem.h"

#define IN(...) ((const double *const[]){__VA_ARGS__})

/* Returns the first output only: a two-sided flux is always asked by its left node. */
static void evaluate(const problem *p, law_part part, const double *const *in, double *out)
{
    static const elstar_qfunction_pointer functions[PART_COUNT] = {
        law_volume_flux, law_surface_flux, law_prepare, law_boundary_flux,
        law_source,      law_wave_speed,   law_sensor,  law_positive};
    double second[MOST_VALUES];
    if (part == SURFACE_FLUX && p->law->lacks[SURFACE_FLUX])
        part = VOLUME_FLUX;
    functions[part]((void *)&p->contexts[part], 1, in, (double *const[]){out, second});
}

/* u followed by g. */
static void read_node(const problem *p, const double *u, int64_t node, double *values)
{
    const int variables = p->law->variables, fields = p->law->fields;
    for (int k = 0; k < variables; k++)
        values[k] = u[entry_of(p, variables, node, k)];
    for (int k = 0; k < fields; k++)
        values[variables + k] = p->fields[entry_of(p, fields, node, k)];
}

static void prepare_node(const problem *p, const double *u, int64_t node, double *q)
{
    double values[MOST_VALUES] = {0};
    read_node(p, u, node, p->law->lacks[PREPARE] ? q : values);
    if (!p->law->lacks[PREPARE])
        evaluate(p, PREPARE, IN(values, values + p->law->variables), q);
}

/* ---- Shock capturing ------------------------------------------------------------------------- */

static double ratio(double part, double whole)
{
    return whole == 0 ? 0 : part / whole;
}

double reference_roughness(const problem *p, const double *u, int64_t cell)
{
    const int degree = p->degree;
    double *modes = NEW(double, p->nodes_per_cell), q[MOST_VALUES] = {0};
    for (int node = 0; node < p->nodes_per_cell; node++) {
        prepare_node(p, u, cell * p->nodes_per_cell + node, q);
        evaluate(p, SENSOR, IN(q), &modes[node]);
    }
    for (int r = 0; r < p->dimension; r++) {
        const double *values = modes;
        modes = NEW(double, p->nodes_per_cell);
        for (int node = 0; node < p->nodes_per_cell; node++) {
            const int i = index_along(p, node, r), stride = stride_of(p, r);
            for (int m = 0; m <= degree; m++)
                modes[node] += p->to_modes[i][m] * values[node + (m - i) * stride];
        }
    }
    double shells[16] = {0}, total = 0, e = 0; /* by the largest index */
    for (int node = 0; node < p->nodes_per_cell; node++) {
        int largest = 0;
        for (int r = 0; r < p->dimension; r++)
            if (index_along(p, node, r) > largest)
                largest = index_along(p, node, r);
        shells[largest] += modes[node] * modes[node];
    }
    for (int k = 0; k <= degree; k++) {
        total += shells[k];
        if (k >= degree - 1 && k > 0)
            e = fmax(e, ratio(shells[k], total));
    }
    return e / (0.5 * pow(10, -1.8 * pow(degree + 1, 0.25)));
}

static bool lies_on(const problem *p, int64_t node, int side)
{
    return index_along(p, node, side / 2) == side % 2 * p->degree;
}

double *reference_blending(const problem *p, const double *u)
{
    double *own = NEW(double, p->cells->cell_count), *raised = NEW(double, p->cells->cell_count);
    if (p->law->lacks[SENSOR])
        return raised;
    for (int64_t cell = 0; cell < p->cells->cell_count; cell++) {
        const double alpha = 1 / (1 + exp(-log(9999) * (reference_roughness(p, u, cell) - 1)));
        raised[cell] = own[cell] = alpha < 0.001 ? 0 : fmin(alpha, 0.5);
    }
    for (int64_t node = 0; node < p->node_count; node++)
        for (int side = 0; side < 2 * p->dimension; side++) {
            const int64_t cell = node / p->nodes_per_cell, other = p->across[6 * node + side];
            if (lies_on(p, node, side) && other >= 0)
                raised[cell] = fmax(raised[cell], own[other / p->nodes_per_cell] / 2);
        }
    return raised;
}

/* ---- The rate -------------------------------------------------------------------------------- */

/* One node's sum along one direction. */
typedef struct line {
    const problem *p;
    const double *q; /* [node][values] */
    int values;
    int64_t node;
    int direction, i, stride;
    double *sums; /* [variable] */
} line;

static int64_t node_on(const line *l, int m)
{
    return l->node + (m - l->i) * l->stride;
}

static const double *metric_on(const line *l, int m)
{
    return l->p->metrics + 9 * node_on(l, m) + 3 * l->direction;
}

static void add_flux(const line *l, double factor, const double *flux)
{
    for (int k = 0; k < l->p->law->variables; k++)
        l->sums[k] += factor * flux[k];
}

static void add_two_point(const line *l, double factor, law_part part, int64_t other,
                          const double *direction)
{
    double flux[MOST_VALUES];
    evaluate(l->p, part, IN(l->q + l->values * l->node, l->q + l->values * other, direction), flux);
    add_flux(l, factor, flux);
}

static void add_volume(const line *l, double factor)
{
    const problem *p = l->p;
    for (int m = 0; m <= p->degree; m++) {
        double s = (double)(2 * p->derivative[l->i][m]), direction[3];
        if (m == l->i)
            s += ((m == 0) - (m == p->degree)) / p->weights[m];
        for (int axis = 0; axis < 3; axis++)
            direction[axis] = (metric_on(l, l->i)[axis] + metric_on(l, m)[axis]) / 2;
        add_two_point(l, factor * s, VOLUME_FLUX, node_on(l, m), direction);
    }
}

/* The normal above node j is the metric term at the lower end plus its integrated derivative. */
static void add_subcells(const line *l, double factor)
{
    const problem *p = l->p;
    for (int sign = -1; sign <= 1; sign += 2) {
        const int other = l->i + sign, below = sign < 0 ? other : l->i;
        if (other < 0 || other > p->degree)
            continue;
        long double normal[3] = {metric_on(l, 0)[0], metric_on(l, 0)[1], metric_on(l, 0)[2]};
        for (int m = 0; m <= p->degree; m++) {
            long double integral = 0;
            for (int j = 0; j <= below; j++)
                integral += p->weights[j] * p->derivative[j][m];
            for (int axis = 0; axis < 3; axis++)
                normal[axis] += integral * metric_on(l, m)[axis];
        }
        const double outward[3] = {sign * (double)normal[0], sign * (double)normal[1],
                                   sign * (double)normal[2]};
        add_two_point(l, factor / p->weights[l->i], SURFACE_FLUX, node_on(l, other), outward);
    }
}

static void add_surface(const line *l, double time)
{
    const problem *p = l->p;
    if (l->i > 0 && l->i < p->degree)
        return;
    const int64_t other = p->across[6 * l->node + 2 * l->direction + (l->i > 0)];
    double outward[3], flux[MOST_VALUES];
    for (int axis = 0; axis < 3; axis++)
        outward[axis] = (l->i > 0 ? 1 : -1) * metric_on(l, l->i)[axis];
    if (other >= 0) {
        add_two_point(l, 1 / p->weights[0], SURFACE_FLUX, other, outward);
        return;
    }
    const double number = p->cells->boundary_numbers[-1 - other];
    evaluate(p, BOUNDARY_FLUX,
             IN(l->q + l->values * l->node, outward, p->places + 3 * l->node, &time, &number),
             flux);
    add_flux(l, 1 / p->weights[0], flux);
}

double *reference_rate(const problem *p, const double *u, double time)
{
    const int variables = p->law->variables, values = p->contexts[0].sizes.values;
    const double *blending = reference_blending(p, u);
    double *q = NEW(double, (p->node_count * values)), *rate = NEW(double, p->length);
    for (int64_t node = 0; node < p->node_count; node++)
        prepare_node(p, u, node, q + values * node);
    for (int64_t node = 0; node < p->node_count; node++) {
        const double alpha = blending[node / p->nodes_per_cell];
        double sums[MOST_VALUES] = {0}, source[MOST_VALUES] = {0};
        for (int r = 0; r < p->dimension; r++) {
            const line l = {p, q, values, node, r, index_along(p, node, r), stride_of(p, r), sums};
            add_volume(&l, 1 - alpha);
            if (alpha > 0)
                add_subcells(&l, alpha);
            add_surface(&l, time);
        }
        if (!p->law->lacks[SOURCE])
            evaluate(p, SOURCE, IN(q + values * node, p->places + 3 * node, &time), source);
        for (int k = 0; k < variables; k++)
            rate[entry_of(p, variables, node, k)] = source[k] - sums[k] / p->jacobians[node];
    }
    return rate;
}

/* ---- Time steps ------------------------------------------------------------------------------ */

double reference_cfl_step(const problem *p, const double *u, double cfl)
{
    double largest = 0, q[MOST_VALUES] = {0};
    for (int64_t first = 0; first < p->node_count; first += p->nodes_per_cell) {
        double rates[3] = {0};
        for (int64_t node = first; node < first + p->nodes_per_cell; node++) {
            prepare_node(p, u, node, q);
            for (int r = 0; r < p->dimension; r++) {
                double speed = 0;
                evaluate(p, WAVE_SPEED, IN(q, p->metrics + 9 * node + 3 * r), &speed);
                rates[r] = fmax(rates[r], speed / p->jacobians[node]);
            }
        }
        largest = fmax(largest, rates[0] + rates[1] + rates[2]);
    }
    return 2 * cfl / ((p->degree + 1) * largest);
}

static double positive_value(const problem *p, const double *values, int which)
{
    double results[POSITIVE_COUNT];
    evaluate(p, POSITIVE, IN(values, values + p->law->variables), results);
    return results[which];
}

static double least_of(const problem *p, const double *u, int64_t first, int64_t count, int which)
{
    double least = INFINITY, values[MOST_VALUES] = {0};
    for (int64_t node = first; node < first + count; node++) {
        read_node(p, u, node, values);
        least = fmin(least, positive_value(p, values, which));
    }
    return least;
}

double reference_least(const problem *p, const double *u, int which)
{
    return least_of(p, u, 0, p->node_count, which);
}

/* A cell whose mean is itself below the floor becomes that mean. */
static void limit_cell(const problem *p, double *u, int64_t first, double floor)
{
    const int variables = p->law->variables, count = variables + p->law->fields;
    double mean[MOST_VALUES] = {0}, values[MOST_VALUES] = {0}, volume = 0;
    for (int64_t node = first; node < first + p->nodes_per_cell; node++)
        volume += reference_mass(p, node);
    for (int64_t node = first; node < first + p->nodes_per_cell; node++) {
        read_node(p, u, node, values);
        for (int k = 0; k < count; k++)
            mean[k] += reference_mass(p, node) / volume * values[k];
    }
    for (int which = 0; which < POSITIVE_COUNT; which++) {
        const double least = least_of(p, u, first, p->nodes_per_cell, which);
        const double at_mean = positive_value(p, mean, which);
        const double theta = at_mean > floor ? (at_mean - floor) / (at_mean - least) : 0;
        for (int64_t node = first; node < first + p->nodes_per_cell && least < floor; node++)
            for (int k = 0; k < variables; k++) {
                double *value = &u[entry_of(p, variables, node, k)];
                *value = mean[k] + theta * (*value - mean[k]);
            }
    }
}

/* Carpenter and Kennedy's five stages. */
static void take_step(const problem *p, double *u, double time, double step, double floor)
{
    static const double stages[5][3] = {
        {0, 1432997174477.0 / 9575080441755, 0},
        {-567301805773.0 / 1357537059087, 5161836677717.0 / 13612068292357,
         1432997174477.0 / 9575080441755},
        {-2404267990393.0 / 2016746695238, 1720146321549.0 / 2090206949498,
         2526269341429.0 / 6820363962896},
        {-3550918686646.0 / 2091501179385, 3134564353537.0 / 4481467310338,
         2006345519317.0 / 3224310063776},
        {-1275806237668.0 / 842570457699, 2277821191437.0 / 14882151754819,
         2802321613138.0 / 2924317926251}};
    double *k = NEW(double, p->length);
    for (int s = 0; s < COUNT(stages); s++) {
        const double *rate = reference_rate(p, u, time + stages[s][2] * step);
        for (int64_t i = 0; i < p->length; i++) {
            k[i] = stages[s][0] * k[i] + step * rate[i];
            u[i] += stages[s][1] * k[i];
        }
        for (int64_t first = 0; first < p->node_count && floor > 0; first += p->nodes_per_cell)
            limit_cell(p, u, first, floor);
    }
}

double *reference_advance(const problem *p, const elstar_advance_options *options, const double *u,
                          elstar_clock *clock)
{
    double *state = memcpy(NEW(double, p->length), u, (size_t)p->length * sizeof *u);
    const int64_t last = options->max_steps > 0 ? clock->steps + options->max_steps : INT64_MAX;
    const double reach = !p->law->lacks[SENSOR] || options->floor > 0 ? 1 : 3;
    const double cfl = options->cfl > 0 ? options->cfl : fmin(0.5, reach / p->degree);
    for (; clock->time < options->final_time && clock->steps < last; clock->steps++) {
        const double step = options->step > 0 ? options->step : reference_cfl_step(p, state, cfl);
        const double rest = options->final_time - clock->time;
        take_step(p, state, clock->time, fmin(step, rest), options->floor);
        clock->time = step < rest ? clock->time + step : options->final_time;
    }
    return state;
}
