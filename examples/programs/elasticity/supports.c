/* The constraints of the displacement, and the values that they give it. */
#include "elasticity/supports.h"

#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/problem.h"

#include <math.h>
#include <stdlib.h>

void supports_constrain(const conditions *supports, elstar_space *space)
{
    const char **groups = allocate(supports->count, sizeof *groups);
    for (int axis = 0; axis < nodes_describe(space).components; axis++) {
        int count = 0;
        for (int i = 0; i < supports->count; i++)
            if (supports->items[i].values[axis])
                groups[count++] = supports->items[i].group;
        conditions_check(supports, elstar_space_constrain_groups(space, count, groups, axis));
    }
    free((void *)groups);
}

/* The directions in which a node's entries have their values so far. They are orthonormal, and not
 * the axes where a support holds a periodic image that is turned. */
typedef struct settled {
    int count;
    double directions[MOST_AXES][MOST_AXES];
} settled;

typedef struct setting {
    const conditions *supports;
    int axes;
    double *values;   /* [node][component] */
    int64_t *records; /* [node]: its place in `nodes` plus 1, or 0 */
    int64_t count, capacity;
    settled *nodes;
} setting;

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static settled *find_record(setting *self, int64_t node)
{
    if (!self->records[node]) {
        if (self->count == self->capacity) {
            self->capacity = 2 * self->capacity + 64;
            self->nodes = reallocate(self->nodes, self->capacity, sizeof *self->nodes);
        }
        self->nodes[self->count] = (settled){0};
        self->records[node] = ++self->count;
    }
    return &self->nodes[self->records[node] - 1];
}

/* Gives the displacement along an axis its value, by moving the entries only in a direction that is
 * not yet settled. If there is none, that displacement has a value already. */
static void settle(setting *self, const elstar_node_view *view, int axis, const expression *formula)
{
    const double negligible_angle = 1e-5;
    const int n = self->axes;
    settled *own = find_record(self, view->node);
    double rest[MOST_AXES] = {0}, *entries = &self->values[view->node * n];
    for (int c = 0; c < n; c++)
        rest[c] = view->constrained[c] ? view->frame[axis][c] : 0;
    for (int k = 0; k < own->count; k++) {
        const double along = dot(rest, own->directions[k], n);
        for (int c = 0; c < n; c++)
            rest[c] -= along * own->directions[k][c];
    }
    const double length = sqrt(dot(rest, rest, n));
    if (length <= negligible_angle || own->count == n)
        return;
    const double missing =
        nodes_evaluate(formula, n, view->place) - dot(view->frame[axis], entries, n);
    for (int c = 0; c < n; c++) {
        own->directions[own->count][c] = rest[c] / length;
        entries[c] += missing / length * own->directions[own->count][c];
    }
    own->count++;
}

static void visit_node(void *data, const elstar_node_view *view)
{
    setting *self = data;
    const condition *item = &self->supports->items[self->supports->count - 1 - view->group];
    for (int axis = 0; axis < self->axes; axis++)
        if (item->values[axis])
            settle(self, view, axis, item->values[axis]);
}

static bool are_still(const conditions *supports)
{
    for (int i = 0; i < supports->count; i++)
        for (int axis = 0; axis < MOST_AXES; axis++)
            if (supports->items[i].values[axis] &&
                !expression_is_zero(supports->items[i].values[axis]))
                return false;
    return true;
}

static bool is_settled_along(const setting *self, int64_t node, int axis)
{
    const settled *own = self->records[node] ? &self->nodes[self->records[node] - 1] : NULL;
    for (int k = 0; own && k < own->count; k++)
        if (own->directions[k][axis] != 0)
            return true;
    return false;
}

/* Subtracts and returns the value that is nearest to 0, unless they lie on both sides of it. */
static double remove_translation(const setting *self, int64_t node_count, int axis)
{
    double least = INFINITY, largest = -INFINITY;
    for (int64_t node = 0; node < node_count; node++)
        if (is_settled_along(self, node, axis)) {
            least = fmin(least, self->values[node * self->axes + axis]);
            largest = fmax(largest, self->values[node * self->axes + axis]);
        }
    least = -ranks_max(-least);
    largest = ranks_max(largest);
    const double common = least > largest ? 0 : fmin(fmax(0, least), largest);
    for (int64_t node = 0; node < node_count; node++)
        if (is_settled_along(self, node, axis))
            self->values[node * self->axes + axis] -= common;
    return common;
}

/* The flags go from last to first, so that the later one holds. */
elstar_vector *supports_values(const conditions *supports, const elstar_space *space,
                               double *translation)
{
    elstar_vector *given = nodes_create_vector(space);
    if (are_still(supports))
        return given;
    const elstar_space_info info = nodes_describe(space);
    const char **groups = allocate(supports->count, sizeof *groups);
    for (int i = 0; i < supports->count; i++)
        groups[i] = supports->items[supports->count - 1 - i].group;
    setting self = {.supports = supports,
                    .axes = info.components,
                    .values = allocate(info.length, sizeof(double)),
                    .records = allocate(info.node_count, sizeof(int64_t))};
    check(elstar_space_visit_nodes(space, true, supports->count, groups, visit_node, &self));
    for (int axis = 0; translation && axis < self.axes; axis++)
        translation[axis] = remove_translation(&self, info.node_count, axis);
    check(elstar_vector_write(given, info.length, self.values));
    free(self.nodes);
    free(self.records);
    free(self.values);
    free((void *)groups);
    return given;
}
