/* Inverts the map of a cell by Newton's method. The iterates stay in the cell or close to it, since
 * the map may fold further out. */
#include "mesh/cell_inverse.h"

#include <float.h>

enum { MOST_STEPS = 40 };

/* The error after a step of this length is about its square. */
static const double short_step = 1e-9;

static double height_above(const reference_cell *self, int side, vec3 reference)
{
    return vec3_dot(self->inward[side], reference) + self->offsets[side];
}

void reference_cell_fill(reference_cell *self, const cell_shape *shape)
{
    *self = (reference_cell){.shape = shape};
    for (int c = 0; c < shape->corner_count; c++)
        self->corners[c] = cell_corner_point(shape, c);
    self->middle = vec3_mean(shape->corner_count, self->corners);
    for (int s = 0; s < shape->side_count; s++) {
        const int *corners = shape->sides[s].corners;
        const vec3 first = self->corners[corners[0]];
        vec3 edges[3] = {vec3_subtract(self->middle, first)}, duals[3] = {{{0}}};
        for (int d = 1; d < shape->dimension; d++)
            edges[d] = vec3_subtract(self->corners[corners[d]], first);
        dual_basis(shape->dimension, edges, duals);
        double most = 0;
        for (int c = 0; c < shape->corner_count; c++)
            most = fmax(most, vec3_dot(duals[0], vec3_subtract(self->corners[c], first)));
        self->inward[s] = vec3_scale(1 / most, duals[0]);
        self->offsets[s] = -vec3_dot(self->inward[s], first);
    }
}

/* Negative inside, and NaN stays. */
static double overhang_of(const reference_cell *self, vec3 reference)
{
    double most = -INFINITY;
    for (int s = 0; s < self->shape->side_count; s++)
        most = MAX(most, -height_above(self, s, reference));
    return most;
}

/* Towards the cell, along the normal of each side that it is beyond. */
static vec3 pull_back(const reference_cell *self, vec3 reference)
{
    for (int sweep = 0; sweep < 2; sweep++)
        for (int s = 0; s < self->shape->side_count; s++) {
            const double height = height_above(self, s, reference);
            if (height < 0)
                reference =
                    vec3_add(reference, -height / vec3_dot(self->inward[s], self->inward[s]),
                             self->inward[s]);
        }
    return reference;
}

/* The map to first order about a reference point. */
typedef struct tangent_map {
    vec3 at, tangents[3];
    vec3 miss; /* from there to the point that is sought */
} tangent_map;

static tangent_map linearize(const cell_inverse *self, vec3 point, vec3 at)
{
    tangent_map map = {.at = at};
    map.miss = vec3_subtract(vec3_subtract(point, self->geometry->map.origin),
                             cell_function_apply(self->geometry, at, map.tangents));
    return map;
}

static vec3 along_tangents(const tangent_map *map, vec3 step)
{
    vec3 sum = {{0}};
    for (int d = 0; d < 3; d++)
        sum = vec3_add(sum, step.x[d], map->tangents[d]);
    return sum;
}

static vec3 miss_at(const tangent_map *map, vec3 reference)
{
    return vec3_subtract(map->miss, along_tangents(map, vec3_subtract(reference, map->at)));
}

static vec3 newton_target(const tangent_map *map, int dimension)
{
    vec3 gradients[3] = {{{0}}}, target = map->at;
    dual_basis(dimension, map->tangents, gradients);
    for (int d = 0; d < dimension; d++)
        target.x[d] += vec3_dot(gradients[d], map->miss);
    return target;
}

/* What the rounding of coordinates alone may leave between a point and the cell. */
static double noise_at(vec3 point)
{
    return 8 * DBL_EPSILON * vec3_length(point);
}

void cell_inverse_begin(cell_inverse *self)
{
    vec3 tangents[3] = {{{0}}};
    self->centre = cell_function_apply(self->geometry, self->cell->middle, tangents);
    dual_basis(self->cell->shape->dimension, tangents, self->gradients);
    self->guess_error = INFINITY;
}

/* `offset` is from the origin of the cell's map. */
static vec3 guess_at(const cell_inverse *self, vec3 offset)
{
    vec3 guess = self->cell->middle;
    for (int d = 0; d < self->cell->shape->dimension; d++)
        guess.x[d] += vec3_dot(self->gradients[d], vec3_subtract(offset, self->centre));
    return guess;
}

void cell_inverse_survey(cell_inverse *self)
{
    const double safety = 3; /* for what lies between the nodes */
    double most = 0;
    for (int n = 0; n < self->geometry->map.node_count; n++)
        most = fmax(most, vec3_distance(guess_at(self, self->geometry->map.offsets[n]),
                                        cell_function_node(self->geometry, n)));
    self->guess_error = safety * most + CELL_OVERHANG;
}

bool cell_inverse_contains(const cell_inverse *self, vec3 point, vec3 *reference)
{
    vec3 at = guess_at(self, vec3_subtract(point, self->geometry->map.origin));
    if (overhang_of(self->cell, at) > self->guess_error)
        return false;
    at = pull_back(self->cell, at);
    for (int i = 0; i < MOST_STEPS; i++) {
        const tangent_map map = linearize(self, point, at);
        const vec3 target = newton_target(&map, self->cell->shape->dimension);
        const double wanted = vec3_distance(target, at);
        at = pull_back(self->cell, target);
        const double moved = vec3_distance(at, map.at);
        if (moved > short_step && moved > 1e-2 * wanted)
            continue;
        *reference = target;
        if (wanted > short_step && wanted <= 4 * self->rounding) {
            const tangent_map outside = linearize(self, point, target);
            *reference = newton_target(&outside, self->cell->shape->dimension);
        }
        return vec3_length(map.miss) <= noise_at(point) ||
               (wanted <= 4 * self->rounding + short_step &&
                overhang_of(self->cell, target) <= self->rounding &&
                vec3_length(miss_at(&map, target)) <=
                    self->rounding * self->diameter + noise_at(point));
    }
    return false;
}

/* The best point on the line or in the plane of an entity. */
static vec3 best_along(const reference_cell *cell, const tangent_map *map,
                       const cell_entity *entity)
{
    const int dimension = entity->shape->dimension;
    vec3 best = cell->corners[entity->corners[0]], edges[3] = {{{0}}}, images[3] = {{{0}}};
    for (int d = 0; d < dimension; d++) {
        const int corner = entity->corners[entity->shape->direction_corners[d]];
        edges[d] = vec3_subtract(cell->corners[corner], best);
        images[d] = along_tangents(map, edges[d]);
    }
    vec3 duals[3] = {{{0}}};
    dual_basis(dimension, images, duals);
    const vec3 miss = miss_at(map, best);
    for (int d = 0; d < dimension; d++)
        best = vec3_add(best, vec3_dot(duals[d], miss), edges[d]);
    return best;
}

/* The best point of a convex cell is the best one along one of its entities. */
static vec3 best_in_cell(const reference_cell *cell, const tangent_map *map)
{
    const cell_shape *shape = cell->shape;
    vec3 best = newton_target(map, shape->dimension);
    if (overhang_of(cell, best) <= 0)
        return best;
    double least = INFINITY;
    for (int slot = 0; slot < shape->slot_count; slot++) {
        const vec3 own = best_along(cell, map, &shape->slots[slot]);
        const double distance = vec3_length(miss_at(map, own));
        if (distance < least && overhang_of(cell, own) <= 1e-14) {
            least = distance;
            best = own;
        }
    }
    return best;
}

/* Goes on from the nearest point. It fails for a point beyond the overhang. */
static bool extrapolate(const cell_inverse *self, vec3 point, tangent_map *map)
{
    for (int i = 0; i < MOST_STEPS; i++) {
        const vec3 target = newton_target(map, self->cell->shape->dimension);
        const double overhang = overhang_of(self->cell, target);
        const bool is_last = vec3_distance(target, map->at) <= short_step;
        if (!(overhang <= (is_last ? 1 : 2) * CELL_OVERHANG))
            return false;
        *map = linearize(self, point, target);
        if (is_last)
            return true;
    }
    return false;
}

double cell_inverse_approach(const cell_inverse *self, vec3 point, double slack, vec3 *reference)
{
    const vec3 guess = guess_at(self, vec3_subtract(point, self->geometry->map.origin));
    double reach = self->guess_error;
    for (int d = 0; d < 3; d++)
        reach += slack * vec3_length(self->gradients[d]);
    if (overhang_of(self->cell, guess) > 2 * reach)
        return INFINITY;
    tangent_map map = linearize(self, point, self->cell->middle);
    for (int i = 0; i < MOST_STEPS; i++) {
        const vec3 step = vec3_subtract(best_in_cell(self->cell, &map), map.at);
        /* Shorter steps end the cycles that a strongly bent cell can cause. */
        map = linearize(self, point, vec3_add(map.at, i < MOST_STEPS / 4 ? 1 : 0.5, step));
        if (vec3_length(step) <= short_step)
            break;
    }
    const double distance = vec3_length(map.miss);
    *reference = map.at;
    /* What is missed then lies off a surface or a curve. */
    if (extrapolate(self, point, &map) &&
        vec3_length(map.miss) <= slack + CELL_OVERHANG * self->diameter) {
        *reference = map.at;
        return distance;
    }
    return distance <= slack + noise_at(point) ? distance : INFINITY;
}
