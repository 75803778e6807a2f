/* Finds supports that contradict each other. */
#include "elasticity/supports.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

/* A node as one of the rollers' sides sees it. */
typedef struct contact {
    double displacement[MOST_AXES];
    int64_t node;
} contact;

typedef struct survey {
    const conditions *supports;
    int axes;
    double *entries; /* [node][component] */
    double rounding; /* of those */
    int *latest;     /* [node][axis]: 1 + the index of the last support that sets it, or 0 */
    /* Of the rollers that are being checked. */
    int rollers;
    bool are_suspect;
    int64_t count, capacity;
    contact *contacts; /* in the order of the visits */
} survey;

static void note_support(void *data, const elstar_node_view *view)
{
    const survey *self = data;
    const int component = self->supports->items[view->group].component;
    for (int axis = 0; axis < self->axes; axis++)
        if (component == axis || component == ELSTAR_ALL_COMPONENTS)
            self->latest[view->node * self->axes + axis] = view->group + 1;
}

/* An oblique normal comes from a fit to the mesh, so a slide along the true side misses it a bit.
 */
static bool leaves_side(const survey *self, const double *displacement, const double *normal)
{
    const double error_of_fit = 1e-3;
    double across = 0, length = 0, alignment = 0;
    for (int axis = 0; axis < self->axes; axis++) {
        across += displacement[axis] * normal[axis];
        length = hypot(length, displacement[axis]);
        alignment = fmax(alignment, fabs(normal[axis]));
    }
    return fabs(across) > self->rounding + (alignment < 1 ? error_of_fit * length : 0);
}

/* A support that is earlier than the rollers and keeps one of the view's normals from holding, or
 * NULL. */
static const condition *find_opponent(const survey *self, const contact *at,
                                      const elstar_node_view *view)
{
    for (int k = 0; k < view->normal_count; k++)
        for (int axis = 0; axis < self->axes; axis++) {
            const int other = self->latest[at->node * self->axes + axis] - 1;
            if (other >= 0 && other < self->rollers && fabs(view->normals[k][axis]) > 1e-8 &&
                leaves_side(self, at->displacement, view->normals[k]))
                return &self->supports->items[other];
        }
    return NULL;
}

static void note_contact(void *data, const elstar_node_view *view)
{
    survey *self = data;
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        self->contacts = reallocate(self->contacts, self->capacity, sizeof *self->contacts);
    }
    contact *at = &self->contacts[self->count++];
    *at = (contact){.node = view->node};
    for (int axis = 0; axis < self->axes; axis++)
        for (int c = 0; c < self->axes; c++)
            at->displacement[axis] +=
                view->frame[axis][c] * self->entries[view->node * self->axes + c];
    self->are_suspect = self->are_suspect || find_opponent(self, at, view);
}

static void check_contact(void *data, const elstar_node_view *view)
{
    survey *self = data;
    const condition *other = find_opponent(self, &self->contacts[self->count++], view);
    if (other)
        fail("--fix %s=normal contradicts the earlier %s of %s, which takes the point %s off the "
             "rollers; leave one out, or give the rollers first so that they yield",
             self->supports->items[self->rollers].group, other->flag, other->group,
             format_point(self->axes, view->place));
}

/* At a corner, the body's space also has the normals of other rollers. So a contradiction counts
 * only if a space with these rollers alone confirms it. */
static void check_rollers(survey *self, const study *on)
{
    const char *group = self->supports->items[self->rollers].group;
    self->count = 0;
    self->are_suspect = false;
    check(elstar_space_visit_nodes(on->precise, true, 1, &group, note_contact, self));
    if (!ranks_any(self->are_suspect))
        return;
    elstar_space *alone = NULL;
    check(elstar_space_create(on->runtime, on->mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = on->space_info.degree,
                                             .kind = ELSTAR_VECTOR, .like = on->precise),
                              &alone));
    check(elstar_space_constrain(alone, group, ELSTAR_NORMAL_COMPONENT));
    self->count = 0;
    check(elstar_space_visit_nodes(alone, true, 1, &group, check_contact, self));
    elstar_space_destroy(alone);
}

void supports_require_agreement(const body *solid, elstar_vector *given)
{
    const study *on = solid->on;
    const conditions *supports = &solid->posed->supports;
    if (!problem_has_rollers(solid->posed))
        return;
    double largest = 0;
    check(elstar_vector_norm(given, ELSTAR_NORM_MAX, &largest));
    survey self = {.supports = supports,
                   .axes = on->mesh_info.dimension,
                   .entries = nodes_read(given),
                   .rounding = 1e-10 * largest,
                   .latest = allocate(on->space_info.length, sizeof(int))};
    const char **groups = conditions_groups(supports);
    check(
        elstar_space_visit_nodes(on->precise, true, supports->count, groups, note_support, &self));
    for (; self.rollers < supports->count; self.rollers++)
        if (supports->items[self.rollers].component == ELSTAR_NORMAL_COMPONENT)
            check_rollers(&self, on);
    free(self.contacts);
    free((void *)groups);
    free(self.latest);
    free(self.entries);
}
