/* Whether a cell comes close to a point, or to an edge of another cell. */
#include "mesh/cell_reach.h"

static vec3 clamp_to_cell(const cell_shape *shape, vec3 reference)
{
    if (shape->kind == CELL_PYRAMID) {
        const double z = fmin(fmax(reference.x[2], 0), 1);
        return (vec3){
            {fmin(fmax(reference.x[0], 0), 1 - z), fmin(fmax(reference.x[1], 0), 1 - z), z}};
    }
    for (int f = 0, first = 0; f < shape->factor_count; first += shape->factors[f++]) {
        double sum = 0;
        for (int d = first; d < first + shape->factors[f]; d++) {
            reference.x[d] = fmax(reference.x[d], 0);
            sum += reference.x[d];
        }
        for (int d = first; sum > 1 && d < first + shape->factors[f]; d++)
            reference.x[d] /= sum;
    }
    return reference;
}

static double depth_of(const cell_shape *shape, vec3 reference)
{
    double barycentric[MAX_BARYCENTRIC] = {0}, least = 1;
    for (int b = cell_barycentric(shape, reference, 1, barycentric); b-- > 0;)
        least = fmin(least, barycentric[b]);
    return least;
}

/* Newton's method, kept inside the cell, where the map has only one solution. */
bool cell_map_reaches(const cell_map *self, vec3 point, double reach, double *depth)
{
    enum { MOST_STEPS = 30 };
    const int dimension = self->shape->dimension;
    const vec3 target = vec3_subtract(point, self->origin);
    vec3 reference = cell_map_middle(self, self->shape->interior_slot);
    for (int i = 0; i < MOST_STEPS; i++) {
        vec3 tangents[3] = {{{0}}}, gradients[3] = {{{0}}}, step = {{0}};
        const vec3 residual = vec3_subtract(target, cell_map_apply(self, reference, tangents));
        if (vec3_length(residual) <= reach) {
            *depth = depth_of(self->shape, reference);
            return true;
        }
        dual_basis(dimension, tangents, gradients);
        for (int d = 0; d < dimension; d++)
            step.x[d] = vec3_dot(gradients[d], residual);
        const vec3 next = clamp_to_cell(self->shape, vec3_add(reference, 1, step));
        /* The point lies beyond a side, or off a surface. */
        if (vec3_distance(next, reference) <= 1e-3 * vec3_length(step) + 1e-13)
            break;
        reference = next;
    }
    return false;
}

typedef struct interval {
    double lower, upper;
} interval;

/* Narrows it to where value + step * slope is not negative. */
static void clip(interval *steps, double value, double slope)
{
    if (slope > 0)
        steps->lower = fmax(steps->lower, -value / slope);
    else if (slope < 0)
        steps->upper = fmin(steps->upper, -value / slope);
    else if (value < 0)
        steps->lower = INFINITY;
}

/* Narrows it to where start + step * along is within `margin` of the cell, if that were affine.
 * `start` is seen from the point of the cell at `reference`. */
static void clip_to_cell(const cell_shape *shape, vec3 reference, const vec3 gradients[3],
                         vec3 start, vec3 along, double margin, interval *steps)
{
    double barycentric[MAX_BARYCENTRIC] = {0};
    const int count = cell_barycentric(shape, reference, 1, barycentric);
    vec3 inward[MAX_BARYCENTRIC] = {{{0}}};
    for (int d = 0; d < shape->dimension; d++) {
        double rates[MAX_BARYCENTRIC] = {0};
        cell_barycentric(shape, (vec3){{d == 0, d == 1, d == 2}}, 0, rates);
        for (int b = 0; b < count; b++)
            inward[b] = vec3_add(inward[b], rates[b], gradients[d]);
    }
    for (int b = 0; b < count; b++)
        clip(steps, barycentric[b] + vec3_dot(inward[b], start) + margin * vec3_length(inward[b]),
             vec3_dot(inward[b], along));
    const vec3 normal = vec3_unit(vec3_cross(vec3_unit(gradients[0]), vec3_unit(gradients[1])));
    for (int sign = -1; shape->dimension == 2 && sign <= 1; sign += 2)
        clip(steps, margin + sign * vec3_dot(normal, start), sign * vec3_dot(normal, along));
}

/* Newton's method again. Each step goes to the middle of the edge's stretch inside the cell. */
bool cell_map_reaches_edge(const cell_map *self, const cell_map *other, int slot, double reach,
                           vec3 *place, double *depth)
{
    enum { MOST_STEPS = 12 };
    const int dimension = self->shape->dimension, *ends = other->shape->slots[slot].corners;
    const vec3 first = cell_corner_point(other->shape, ends[0]);
    const vec3 direction = vec3_subtract(cell_corner_point(other->shape, ends[1]), first);
    const vec3 shift = vec3_subtract(other->origin, self->origin);
    vec3 reference = cell_map_middle(self, self->shape->interior_slot);
    double fraction = 0.5;
    for (int i = 0; i < MOST_STEPS; i++) {
        vec3 tangents[3] = {{{0}}}, gradients[3] = {{{0}}}, along = {{0}}, next = reference;
        const vec3 offset = cell_map_apply(other, vec3_add(first, fraction, direction), tangents);
        for (int d = 0; d < dimension; d++)
            along = vec3_add(along, direction.x[d], tangents[d]);
        const vec3 residual =
            vec3_subtract(vec3_add(shift, 1, offset), cell_map_apply(self, reference, tangents));
        if (vec3_length(residual) <= reach) {
            *place = vec3_add(other->origin, 1, offset);
            *depth = depth_of(self->shape, reference);
            return true;
        }
        dual_basis(dimension, tangents, gradients);
        interval steps = {-fraction, 1 - fraction};
        clip_to_cell(self->shape, reference, gradients, residual, along, reach / 4, &steps);
        const double middle = steps.lower > steps.upper + 1 ? 0 : (steps.lower + steps.upper) / 2;
        const double step = fmin(fmax(middle, -fraction), 1 - fraction);
        for (int d = 0; d < dimension; d++)
            next.x[d] += vec3_dot(gradients[d], vec3_add(residual, step, along));
        next = clamp_to_cell(self->shape, next);
        if (fabs(step) + vec3_distance(next, reference) <= 1e-13)
            break;
        reference = next;
        fraction += step;
    }
    return false;
}
