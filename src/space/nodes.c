/* The nodes of a space: which are on a group, their constraints, their places and their values. */
#include <string.h>

#include "base/parallel.h"
#include "batch/layout.h"
#include "mesh/placer.h"
#include "space/space.h"

/* A node as a cell sees it. */
typedef struct seen_node {
    int group; /* the index of the one that has it */
    int64_t cell, node;
    int in_cell;
    mesh_index image;
} seen_node;

typedef struct walk {
    const elstar_space *space;
    bool of_sides;
    elstar_status (*step)(void *data, const seen_node *seen);
    void *data;
} walk;

static elstar_status step_on(const walk *self, int group, int64_t cell, int in_cell)
{
    const numbering *nodes = self->space->numbering;
    const node_place *place = &nodes->places[mesh_family(self->space->domain->mesh, cell)][in_cell];
    const seen_node seen = {group, cell, numbering_node_at(nodes, cell, place), in_cell,
                            turns_node_image(self->space->turns, nodes, cell, place)};
    return seen.node < nodes->node_count ? self->step(self->data, &seen) : ELSTAR_OK;
}

static elstar_status walk_member(const walk *self, const side_lattices *lattices, int group,
                                 int codimension, int64_t member)
{
    const elstar_mesh *mesh = self->space->domain->mesh;
    const numbering *nodes = self->space->numbering;
    const int64_t cell = member / member_stride(codimension);
    const int number = (int)(member % member_stride(codimension));
    const cell_shape *shape = mesh_shape(mesh, cell);
    if (codimension == OF_SIDES) {
        const int count = cell_node_count(shape->sides[number].shape, nodes->degree);
        for (int n = 0; n < count; n++)
            TRY(step_on(self, group, cell, lattices->nodes[shape->family][number][n]));
        return ELSTAR_OK;
    }
    const unsigned corners =
        shape->slots[codimension == OF_CELLS ? shape->interior_slot : number].mask;
    for (int n = 0; n < nodes->node_counts[shape->family]; n++)
        if (!(shape->slots[nodes->places[shape->family][n].slot].mask & ~corners))
            TRY(step_on(self, group, cell, n));
    return ELSTAR_OK;
}

/* Takes a step for each node of each member of each group, in turn. The ghosts count too, since a
 * node may be on a ghost's side alone. Without a step it only checks the names. */
static elstar_status walk_groups(const walk *self, int group_count, const char *const *groups)
{
    REQUIRE(group_count == 0 || (group_count > 0 && groups),
            "`group_count` is %d, which needs so many `groups`", group_count);
    const elstar_mesh *mesh = self->space->domain->mesh;
    SCOPED_SIDE_LATTICES side_lattices lattices = {0};
    TRY(side_lattices_fill(&lattices, mesh, self->space->numbering->degree));
    for (int g = 0; g < group_count; g++) {
        SCOPED int64_t *members = NULL;
        int64_t count = 0;
        int codimension = self->of_sides ? OF_SIDES : OF_CELLS;
        TRY(mesh_list_group(mesh, &codimension, groups[g], &count, &members));
        for (int64_t i = 0; self->step && i < count; i++)
            TRY(walk_member(self, &lattices, g, codimension, members[i]));
    }
    return ELSTAR_OK;
}

static elstar_status walk_all_cells(const elstar_space *space,
                                    elstar_status (*step)(void *data, const seen_node *seen),
                                    void *data)
{
    return walk_groups(&(walk){space, false, step, data}, 1, (const char *[]){NULL});
}

/* On this rank. */
static bool is_empty(const elstar_space *space)
{
    return space->numbering->node_count == 0;
}

/* ---- Groups ---- */

static elstar_status mark_node(void *marks, const seen_node *seen)
{
    ((uint8_t *)marks)[seen->node] = 1;
    return ELSTAR_OK;
}

elstar_status elstar_space_mark_boundary(const elstar_space *space, const char *group,
                                         uint8_t *marks)
{
    REQUIRE_GIVEN(space);
    REQUIRE(marks || is_empty(space), "%s: marks is NULL", __func__);
    return walk_groups(&(walk){space, true, mark_node, marks}, 1, &group);
}

static elstar_status label_node(void *indices, const seen_node *seen)
{
    ((int *)indices)[seen->node] = seen->group;
    return ELSTAR_OK;
}

static elstar_status label_none(void *indices, struct stretch nodes)
{
    for (int64_t node = nodes.begin; node < nodes.end; node++)
        ((int *)indices)[node] = -1;
    return ELSTAR_OK;
}

elstar_status elstar_space_node_groups(const elstar_space *space, int group_count,
                                       const char *const *groups, int *indices)
{
    REQUIRE_GIVEN(space);
    REQUIRE(indices || is_empty(space), "%s: indices is NULL", __func__);
    TRY(parallel_for(space->numbering->node_count, (int64_t)4 * LIGHT_GRAIN, label_none, indices));
    return walk_groups(&(walk){space, true, label_node, indices}, group_count, groups);
}

/* ---- Constraints ---- */

typedef struct holding {
    elstar_space *space;
    int first, end; /* components */
} holding;

static elstar_status hold_node(void *data, const seen_node *seen)
{
    const holding *self = data;
    elstar_space *space = self->space;
    for (int c = self->first; c < self->end; c++)
        if (seen->image)
            turns_hold(space->turns, seen->image, c);
        else
            space->constrained[space_entry(space, seen->node, c)] = 1;
    const unsigned mask = seen->image ? turns_mask(space->turns, seen->image) : 0;
    for (int c = 0; seen->image && c < space->components; c++)
        space->constrained[space_entry(space, seen->node, c)] = mask >> c & 1;
    return ELSTAR_OK;
}

typedef struct counting {
    const uint8_t *constrained;
    int64_t count;
} counting;

static elstar_status count_stretch(void *data, struct stretch entries)
{
    counting *self = data;
    int64_t count = 0;
    for (int64_t i = entries.begin; i < entries.end; i++)
        count += self->constrained[i];
    RELAXED_ADD(&self->count, count);
    return ELSTAR_OK;
}

static int64_t count_owned_constraints(const elstar_space *space)
{
    const elstar_layout *layout = space->layout;
    counting all = {.constrained = space->constrained};
    parallel_for(layout->length, (int64_t)4 * LIGHT_GRAIN, count_stretch, &all);
    for (int b = 0; b < layout->batch_count; b++)
        for (int64_t i = layout->batches[b].owned; i < layout_distinct(layout, b); i++)
            all.count -= space->constrained[layout_entry(layout, b, i)];
    return all.count;
}

static void count_constraints(elstar_space *space)
{
    space->total_constrained_count = team_sum(
        space->domain->mesh->team, space->constrained ? count_owned_constraints(space) : 0);
    if (space->total_constrained_count == 0)
        free(TAKE(space->constrained));
}

static elstar_status hold_groups(holding held, bool of_sides, int group_count,
                                 const char *const *groups)
{
    elstar_space *space = held.space;
    if (!space->constrained)
        TRY(ALLOCATE_IN_PARALLEL(space->constrained,
                                 space->numbering->node_count * space->components));
    return walk_groups(&(walk){space, of_sides, hold_node, &held}, group_count, groups);
}

static elstar_status constrain(holding held, bool of_sides, int group_count,
                               const char *const *groups)
{
    elstar_space *space = held.space;
    rollers_swap(space);
    elstar_status status =
        team_agree(space->domain->mesh->team, hold_groups(held, of_sides, group_count, groups));
    rollers_swap(space);
    if (status == ELSTAR_OK && space->rollers.sides)
        status = rollers_lay(space, space->rollers.sides);
    count_constraints(space);
    return status;
}

static elstar_status constrain_normals(elstar_space *space, int group_count,
                                       const char *const *groups)
{
    SCOPED_OBJECT smooth_sides *sides = NULL;
    if (group_count == 0)
        return ELSTAR_OK;
    TRY(smooth_sides_create(space->domain->mesh, space->rollers.sides, group_count, groups,
                            &sides));
    TRY(rollers_lay(space, sides));
    count_constraints(space);
    return ELSTAR_OK;
}

elstar_status space_constrain_axes(elstar_space *space)
{
    return constrain((holding){space, 0, 0}, false, 1, (const char *[]){NULL});
}

elstar_status elstar_space_constrain(elstar_space *space, const char *group, int component)
{
    REQUIRE_GIVEN(space);
    return elstar_space_constrain_groups(space, 1, &group, component);
}

elstar_status elstar_space_constrain_groups(elstar_space *space, int group_count,
                                            const char *const *groups, int component)
{
    REQUIRE_GIVEN(space);
    const bool all = component == ELSTAR_ALL_COMPONENTS;
    const bool normal = component == ELSTAR_NORMAL_COMPONENT;
    REQUIRE(!normal || space->kind == ELSTAR_VECTOR,
            "only a vector has a normal component; set the space's `kind` to ELSTAR_VECTOR");
    REQUIRE(all || normal || (component >= 0 && component < space->components),
            "component %d cannot be constrained: the space has components 0 to %d", component,
            space->components - 1);
    REQUIRE(!space->constraints_in_use,
            "the space is already %s field of an operator; constrain it before asking a region "
            "for its fields",
            space->turns ? "a" : "an active");
    /* A wrong name must leave the space as it was. */
    TRY(walk_groups(&(walk){space, true, NULL, NULL}, group_count, groups));
    if (normal)
        return constrain_normals(space, group_count, groups);
    return constrain((holding){space, all ? 0 : component, all ? space->components : component + 1},
                     true, group_count, groups);
}

/* ---- Places ---- */

typedef struct placing {
    const elstar_space *space;
    node_placer placer;
    double *coordinates;
    elstar_node_visitor visit;
    void *data;
} placing;

static void placing_clear(placing *self)
{
    node_placer_clear(&self->placer);
}

static elstar_status placing_begin(placing *self)
{
    const elstar_space *space = self->space;
    return node_placer_begin(&self->placer, space->domain->mesh, space->node_rule,
                             space->numbering->degree);
}

static elstar_status place_first_image(void *data, const seen_node *seen)
{
    placing *self = data;
    if (seen->image && turns_entity(self->space->turns, seen->image)->first_image == seen->image)
        node_placer_place(&self->placer, seen->cell, seen->in_cell,
                          &self->coordinates[seen->node * self->space->domain->mesh->axes]);
    return ELSTAR_OK;
}

elstar_status elstar_space_coordinates(const elstar_space *space, double *coordinates)
{
    REQUIRE_GIVEN(space);
    REQUIRE(coordinates || is_empty(space), "%s: coordinates is NULL", __func__);
    TRY(numbering_coordinates(space->numbering, space->domain->mesh, space->node_rule,
                              coordinates));
    if (!space->turns)
        return ELSTAR_OK;
    __attribute__((cleanup(placing_clear)))
    placing self = {.space = space, .coordinates = coordinates};
    TRY(placing_begin(&self));
    return walk_all_cells(space, place_first_image, &self);
}

static elstar_status show_node(void *data, const seen_node *seen)
{
    placing *self = data;
    elstar_node_view view = {.size = sizeof view, .node = seen->node, .group = seen->group};
    memcpy(view.place, self->space->domain->mesh->place, sizeof view.place);
    node_placer_place(&self->placer, seen->cell, seen->in_cell, view.place);
    const mat3 frame = turns_frame(self->space->turns, seen->image);
    for (int axis = 0; axis < 3; axis++)
        memcpy(view.frame[axis], frame.rows[axis].x, sizeof view.frame[axis]);
    for (int c = 0; c < MIN(self->space->components, 3); c++)
        view.constrained[c] = space_is_constrained(self->space, seen->node, c);
    const node_normals *normals = rollers_find(&self->space->rollers, seen->node);
    for (; normals && view.normal_count < normals->count; view.normal_count++) {
        vec3 normal = normals->items[view.normal_count];
        if (seen->image)
            normal = mat3_apply(&self->space->turns->images[seen->image].rotation, normal);
        memcpy(view.normals[view.normal_count], normal.x, sizeof normal.x);
    }
    self->visit(self->data, &view);
    return ELSTAR_OK;
}

elstar_status elstar_space_visit_nodes(const elstar_space *space, bool boundary, int group_count,
                                       const char *const *groups, elstar_node_visitor visit,
                                       void *data)
{
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(visit);
    __attribute__((cleanup(placing_clear)))
    placing self = {.space = space, .visit = visit, .data = data};
    TRY(placing_begin(&self));
    return walk_groups(&(walk){space, boundary, show_node, &self}, group_count, groups);
}

elstar_status elstar_space_cell_nodes(const elstar_space *space, int64_t *nodes)
{
    REQUIRE_GIVEN(space);
    REQUIRE(nodes || is_empty(space), "%s: nodes is NULL", __func__);
    numbering_list(space->numbering, nodes);
    return ELSTAR_OK;
}

/* ---- Values ---- */

void space_gather_cell(const elstar_space *space, const double *entries, int64_t cell, int first,
                       int width, double *at_nodes)
{
    const numbering *nodes = space->numbering;
    const elstar_shape family = mesh_family(space->domain->mesh, cell);
    const int count = MIN(width, space->components - first);
    for (int n = 0; n < nodes->node_counts[family]; n++, at_nodes += width) {
        const node_place *place = &nodes->places[family][n];
        const int64_t node = numbering_node_at(nodes, cell, place);
        for (int c = 0; c < width; c++)
            at_nodes[c] = c < count ? entries[space_entry(space, node, first + c)] : 0;
        const mesh_index image = turns_node_image(space->turns, nodes, cell, place);
        if (image) {
            const mat3 frame = turns_frame(space->turns, image);
            const vec3 seen = mat3_apply(&frame, point_in_array(at_nodes, count, 0));
            memcpy(at_nodes, seen.x, (size_t)count * sizeof *at_nodes);
        }
    }
}
