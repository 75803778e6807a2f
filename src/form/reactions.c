/* What supports supply: the residual in the entries that they hold.
 *
 * Where several hold an entry, each first gets what the cells' own flux carries through its sides
 * there, and they share the rest equally. So the sum is the residual's, and each part is right
 * wherever the solution is. The images of a periodic node that turns share its entries likewise,
 * since each has its force in another direction. */
#include <string.h>

#include "form/supplies.h"

/* A group that has a node, once for each frame in which it sees that. */
struct meeting {
    int64_t node;
    int group;
    mat3 frame;
};

struct supports {
    struct equations *equations;
    const elstar_space *space;
    int unknown, count;
    const char *const *groups;
    bool *holds;    /* [group][component], in space */
    double *bounds; /* [group][lowest and negated highest][axis] */
    table by_node;  /* to `meetings` */
    int64_t capacity;
    struct meeting *meetings;
    table fixes;   /* the unknown's, by mesh_key_of_group() */
    int *of_sides; /* the groups that have sides */
    double *values;
    elstar_status status;
};

static void supports_clear(struct supports *self)
{
    free(self->holds);
    free(self->of_sides);
    free(self->bounds);
    table_clear(&self->by_node);
    free(self->meetings);
    table_clear(&self->fixes);
}

/* ---- Who holds what ---- */

static bool has_met(const struct supports *self, const elstar_node_view *view)
{
    for (const table_entry *entry = table_find(&self->by_node, view->node);
         entry && self->meetings[entry->value].group == view->group;
         entry = table_next(&self->by_node, entry)) {
        double distance = 0;
        for (int i = 0; i < 9; i++)
            distance += fabs(self->meetings[entry->value].frame.rows[i / 3].x[i % 3] -
                             view->frame[i / 3][i % 3]);
        if (distance < 1e-6)
            return true;
    }
    return false;
}

static elstar_status meet(struct supports *self, const elstar_node_view *view)
{
    for (int a = 0; a < 3; a++) {
        double *bounds = &self->bounds[view->group * 6 + a];
        bounds[0] = MIN(bounds[0], view->place[a]);
        bounds[3] = MIN(bounds[3], -view->place[a]);
    }
    if (has_met(self, view))
        return ELSTAR_OK;
    TRY(RESERVE(self->meetings, self->capacity, self->by_node.count + 1));
    struct meeting *added = &self->meetings[self->by_node.count];
    *added = (struct meeting){.node = view->node, .group = view->group};
    memcpy(&added->frame, view->frame, sizeof added->frame);
    return table_add(&self->by_node, view->node, self->by_node.count);
}

static void visit_node(void *data, const elstar_node_view *view)
{
    struct supports *self = data;
    if (self->status == ELSTAR_OK)
        self->status = meet(self, view);
}

/* The axis across a group that is flat along all others, or -1. */
static int flat_axis(const struct supports *self, int group)
{
    const double *bounds = &self->bounds[group * 6];
    const int axes = self->space->domain->mesh->axes;
    double extent = 0;
    for (int a = 0; a < axes; a++)
        extent = MAX(extent, -bounds[3 + a] - bounds[a]);
    for (int a = 0; a < axes; a++)
        if (-bounds[3 + a] - bounds[a] <= 1e-9 * extent)
            return a;
    return -1;
}

/* Adds what the conditions on `name` hold to a group, and returns whether there are any. */
static bool add_holds(struct supports *self, int group, const char *name)
{
    const int components = self->space->components;
    bool *holds = &self->holds[group * components], is_named = false;
    const int64_t key = mesh_key_of_group(self->space->domain->mesh, true, name);
    for (const table_entry *entry = table_find(&self->fixes, key); entry;
         entry = table_next(&self->fixes, entry)) {
        const struct fix *fix = &self->equations->form->fixes[entry->value];
        is_named = true;
        const int held =
            fix->component == ELSTAR_NORMAL_COMPONENT ? flat_axis(self, group) : fix->component;
        for (int c = 0; c < components; c++)
            holds[c] = holds[c] || held < 0 || held == c;
    }
    return is_named;
}

/* A group that no condition names holds whatever is constrained on it. */
static void find_holds(struct supports *self, int group)
{
    const int components = self->space->components;
    const bool is_named = add_holds(self, group, self->groups[group]);
    add_holds(self, group, NULL);
    for (int c = 0; !is_named && c < components; c++)
        self->holds[group * components + c] = true;
}

static elstar_status find_meetings(struct supports *self)
{
    const elstar_form *form = self->equations->form;
    for (int64_t f = 0; f < form->fix_count; f++)
        if (form->fixes[f].unknown == self->unknown)
            TRY(table_add(&self->fixes,
                          mesh_key_of_group(form_mesh(form), true, form->fixes[f].group), f));
    TRY(ALLOCATE(self->holds, (int64_t)self->count * self->space->components));
    TRY(ALLOCATE(self->bounds, (int64_t)self->count * 6));
    for (int64_t i = 0; i < (int64_t)self->count * 6; i++)
        self->bounds[i] = INFINITY;
    TRY(elstar_space_visit_nodes(self->space, true, self->count, self->groups, visit_node, self));
    return self->status;
}

static bool meeting_holds(const struct supports *self, const struct meeting *meeting, int component)
{
    return self->holds[meeting->group * self->space->components + component];
}

static int count_holders(const struct supports *self, int64_t node, int component)
{
    int count = 0;
    for (const table_entry *entry = table_find(&self->by_node, node); entry;
         entry = table_next(&self->by_node, entry))
        count += meeting_holds(self, &self->meetings[entry->value], component);
    return count;
}

/* ---- The residual ---- */

/* A constrained entry counts along each axis that its direction has. */
static double supply_at(const struct supports *self, const struct meeting *meeting, int component,
                        const double *residual)
{
    const elstar_space *space = self->space;
    double sum = 0;
    for (int c = space->turns ? 0 : component;
         c < (space->turns ? space->components : component + 1); c++)
        if (space_is_constrained(space, meeting->node, c))
            sum += (space->turns ? meeting->frame.rows[component].x[c] : 1) *
                   residual[space_entry(space, meeting->node, c)];
    return sum;
}

/* Returns whether any entry is shared. */
static bool share_residual(struct supports *self, const double *residual)
{
    const int components = self->space->components;
    bool is_shared = false;
    for (const struct meeting *own = self->meetings; own < self->meetings + self->by_node.count;
         own++)
        for (int c = 0; c < components; c++) {
            const int holders = meeting_holds(self, own, c) ? count_holders(self, own->node, c) : 0;
            if (holders > 0)
                self->values[own->group * components + c] +=
                    supply_at(self, own, c, residual) / holders;
            is_shared = is_shared || holders > 1;
        }
    return is_shared;
}

/* ---- The cells' own fluxes ---- */

/* Moves what a group's side carries at a node from the common pool to that group. */
static void credit(void *data, const struct side_supply *supply)
{
    struct supports *self = data;
    const int group = self->of_sides[supply->cells->groups[supply->element]],
              component = supply->component;
    const int64_t node = supply->node;
    const double flux = supply->value;
    const int components = self->space->components;
    const int holders = count_holders(self, node, component);
    if (holders < 2 || !self->holds[group * components + component] ||
        (!self->space->turns && !space_is_constrained(self->space, node, component)))
        return;
    self->values[group * components + component] += flux;
    const mat3 frame = turns_frame(self->space->turns, supply->image);
    for (const table_entry *entry = table_find(&self->by_node, node); entry;
         entry = table_next(&self->by_node, entry)) {
        const struct meeting *other = &self->meetings[entry->value];
        for (int c = 0; c < components; c++) {
            const double along = self->space->turns
                                     ? vec3_dot(other->frame.rows[c], frame.rows[component])
                                     : c == component;
            if (along != 0 && meeting_holds(self, other, c))
                self->values[other->group * components + c] -=
                    along * flux / count_holders(self, node, c);
        }
    }
}

/* Groups of curves and points have no sides. */
static elstar_status credit_fluxes(struct supports *self)
{
    const elstar_form *form = self->equations->form;
    SCOPED const char **groups = NULL;
    TRY(ALLOCATE(groups, self->count));
    TRY(ALLOCATE(self->of_sides, self->count));
    elstar_term where = {
        .function = "reactions", .boundary = true, .groups = groups, .repeated = true};
    for (int g = 0; g < self->count; g++) {
        SCOPED int64_t *members = NULL;
        int64_t count = 0;
        int codimension = OF_SIDES;
        TRY(mesh_list_group(form_mesh(form), &codimension, self->groups[g], &count, &members));
        groups[where.group_count] = self->groups[g];
        self->of_sides[where.group_count] = g;
        where.group_count += codimension == OF_SIDES;
    }
    return supplies_visit_sides(self->equations, self->unknown, &where, credit, self);
}

elstar_status elstar_form_reactions(elstar_form *form, elstar_vector *u, const char *unknown,
                                    int group_count, const char *const *groups, double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE(group_count == 0 || (group_count > 0 && groups && values),
            "%s: `group_count` is %d, which needs so many `groups` and their `values`", __func__,
            group_count);
    __attribute__((cleanup(supports_clear))) struct supports self = {
        .count = group_count, .groups = groups, .values = values};
    elstar_team *team = form_team(form);
    TRY(form_find_unknown(form, unknown, &self.unknown));
    TRY(equations_of(form, &self.equations));
    self.space = form->fields[self.unknown].space;
    const int64_t total = (int64_t)group_count * self.space->components;
    for (int64_t i = 0; i < total; i++)
        values[i] = 0;
    TRY_TOGETHER(team, find_meetings(&self));
    team_reduce(team, ELSTAR_REDUCE_MIN, (int64_t)group_count * 6, self.bounds);
    for (int g = 0; g < group_count; g++)
        find_holds(&self, g);
    SCOPED double *residual = NULL;
    TRY_TOGETHER(team, ALLOCATE_UNSET(residual, self.space->layout->length));
    TRY(supplies_read(self.equations, self.unknown, u, residual));
    if (team_sum(team, share_residual(&self, residual)) > 0)
        TRY(credit_fluxes(&self));
    team_reduce(team, ELSTAR_REDUCE_SUM, total, values);
    return ELSTAR_OK;
}
