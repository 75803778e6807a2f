/* A k-d tree. */
#include "mesh/point_tree.h"

enum { LEAF_POINTS = 8, MOST_DEPTH = 64 };

/* A branch, with its points. */
typedef struct branch {
    int64_t number, first, end;
} branch;

static bool is_leaf(branch self)
{
    return self.end - self.first <= LEAF_POINTS;
}

static branch half_of(branch self, bool upper)
{
    const int64_t middle = self.first + (self.end - self.first) / 2;
    return upper ? (branch){2 * self.number + 2, middle, self.end}
                 : (branch){2 * self.number + 1, self.first, middle};
}

void point_tree_clear(point_tree *self)
{
    free(self->points);
    free(self->boxes);
    free(self->parts);
    *self = (point_tree){0};
}

elstar_status point_tree_add_box(point_tree *self, bounding_box box, int64_t item, int64_t part)
{
    const vec3 extent = vec3_scale(0.5, vec3_subtract(box.upper, box.lower));
    TRY(RESERVE(self->points, self->capacity, self->count + 1));
    self->points[self->count++] = (tree_point){vec3_add(box.lower, 1, extent), item, extent, part};
    return ELSTAR_OK;
}

elstar_status point_tree_add(point_tree *self, vec3 place, int64_t item)
{
    return point_tree_add_box(self, (bounding_box){place, place}, item, 0);
}

static bounding_box box_of(const tree_point *point)
{
    return (bounding_box){vec3_subtract(point->place, point->extent),
                          vec3_add(point->place, 1, point->extent)};
}

static const bounding_box EMPTY_BOX = {{{INFINITY, INFINITY, INFINITY}},
                                       {{-INFINITY, -INFINITY, -INFINITY}}};

static void widen(bounding_box *box, vec3 point, double margin)
{
    for (int axis = 0; axis < 3; axis++) {
        box->lower.x[axis] = MIN(box->lower.x[axis], point.x[axis] - margin);
        box->upper.x[axis] = MAX(box->upper.x[axis], point.x[axis] + margin);
    }
}

/* Hoare's selection. Its pivots are scrambled, since meshes come in every kind of order. */
static void split_at_median(tree_point *points, branch whole, int axis)
{
    const int64_t middle = half_of(whole, true).first;
    uint64_t random = (uint64_t)whole.number;
    for (int64_t first = whole.first, last = whole.end - 1; first < last;) {
        random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        const double pivot =
            points[first + (int64_t)(random >> 16) % (last - first + 1)].place.x[axis];
        int64_t low = first, high = last;
        while (low <= high) {
            while (points[low].place.x[axis] < pivot)
                low++;
            while (points[high].place.x[axis] > pivot)
                high--;
            if (low > high)
                break;
            const tree_point held = points[low];
            points[low++] = points[high];
            points[high--] = held;
        }
        first = high < middle ? low : first;
        last = middle < low ? high : last;
    }
}

elstar_status point_tree_build(point_tree *self)
{
    int64_t leaves = 1;
    while (leaves * LEAF_POINTS < self->count)
        leaves *= 2;
    TRY(ALLOCATE(self->boxes, 2 * leaves));
    TRY(ALLOCATE(self->parts, 2 * leaves));
    branch pending[MOST_DEPTH] = {{0, 0, self->count}};
    for (int depth = 1; depth > 0;) {
        const branch next = pending[--depth];
        bounding_box box = EMPTY_BOX, places = EMPTY_BOX;
        int64_t part = next.end > next.first ? self->points[next.first].part : 0;
        for (int64_t i = next.first; i < next.end; i++) {
            const bounding_box own = box_of(&self->points[i]);
            widen(&box, own.lower, 0);
            widen(&box, own.upper, 0);
            widen(&places, self->points[i].place, 0);
            part = self->points[i].part == part ? part : 0;
        }
        self->boxes[next.number] = box;
        self->parts[next.number] = part;
        if (is_leaf(next))
            continue;
        const vec3 sides = vec3_subtract(places.upper, places.lower);
        int longest = 0;
        for (int axis = 1; axis < 3; axis++)
            longest = sides.x[axis] > sides.x[longest] ? axis : longest;
        split_at_median(self->points, next, longest);
        pending[depth++] = half_of(next, true);
        pending[depth++] = half_of(next, false);
    }
    return ELSTAR_OK;
}

hull hull_around(vec3 origin, int count, const vec3 *offsets, const vec3 directions[3],
                 double margin)
{
    hull self = {.box = EMPTY_BOX, .origin = origin};
    for (int i = 0; i < count; i++)
        widen(&self.box, vec3_add(origin, 1, offsets[i]), margin);
    for (int d = 0; d < 3; d++) {
        self.directions[d] = vec3_unit(directions[d]);
        self.lower[d] = INFINITY;
        self.upper[d] = -INFINITY;
        for (int i = 0; i < count; i++) {
            const double height = vec3_dot(self.directions[d], offsets[i]);
            self.lower[d] = MIN(self.lower[d], height - margin);
            self.upper[d] = MAX(self.upper[d], height + margin);
        }
    }
    return self;
}

bool hull_excludes(const hull *self, vec3 origin, int count, const vec3 *offsets)
{
    const hull other = hull_around(origin, count, offsets, self->directions, 0);
    for (int d = 0; d < 3; d++) {
        const double shift = vec3_dot(self->directions[d], vec3_subtract(origin, self->origin));
        if (other.lower[d] + shift > self->upper[d] || other.upper[d] + shift < self->lower[d])
            return true;
    }
    return false;
}

static bool may_meet(const hull *self, const bounding_box *box, int64_t part)
{
    if (part != 0 && part == self->skipped_part)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (box->lower.x[axis] > self->box.upper.x[axis] ||
            box->upper.x[axis] < self->box.lower.x[axis])
            return false;
    for (int d = 0; d < 3; d++) {
        double least = 0, most = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double along = self->directions[d].x[axis];
            const double a = along * (box->lower.x[axis] - self->origin.x[axis]);
            const double b = along * (box->upper.x[axis] - self->origin.x[axis]);
            least += MIN(a, b);
            most += MAX(a, b);
        }
        if (least > self->upper[d] || most < self->lower[d])
            return false;
    }
    return true;
}

const tree_point *point_tree_find(const point_tree *self, const hull *within, point_filter accept,
                                  void *data)
{
    branch pending[MOST_DEPTH];
    pending[0] = (branch){0, 0, self->count};
    for (int depth = 1; depth > 0;) {
        const branch next = pending[--depth];
        if (!may_meet(within, &self->boxes[next.number], self->parts[next.number]))
            continue;
        if (!is_leaf(next)) {
            pending[depth++] = half_of(next, true);
            pending[depth++] = half_of(next, false);
            continue;
        }
        for (int64_t i = next.first; i < next.end; i++) {
            const tree_point *point = &self->points[i];
            const bounding_box box = box_of(point);
            if (may_meet(within, &box, point->part) && accept(data, point))
                return point;
        }
    }
    return NULL;
}

static double distance_to_box(vec3 place, const bounding_box *box)
{
    vec3 gap;
    for (int axis = 0; axis < 3; axis++)
        gap.x[axis] =
            MAX(box->lower.x[axis] - place.x[axis], 0) + MAX(place.x[axis] - box->upper.x[axis], 0);
    return vec3_length(gap);
}

const tree_point *point_tree_nearest(const point_tree *self, vec3 place, double reach,
                                     point_filter accept, void *data)
{
    const tree_point *nearest = NULL;
    branch pending[MOST_DEPTH];
    pending[0] = (branch){0, 0, self->count};
    for (int depth = 1; depth > 0;) {
        const branch next = pending[--depth];
        if (!(distance_to_box(place, &self->boxes[next.number]) <= reach))
            continue;
        if (!is_leaf(next)) {
            const bool upper_first = distance_to_box(place, &self->boxes[2 * next.number + 2]) <
                                     distance_to_box(place, &self->boxes[2 * next.number + 1]);
            pending[depth++] = half_of(next, !upper_first);
            pending[depth++] = half_of(next, upper_first);
            continue;
        }
        for (int64_t i = next.first; i < next.end; i++) {
            const double distance = vec3_distance(place, self->points[i].place);
            if (distance <= reach && accept(data, &self->points[i])) {
                nearest = &self->points[i];
                reach = distance;
            }
        }
    }
    return nearest;
}
