/* Checks that the constraints of a displacement leave no motion without strain.
 *
 * Such a motion is rigid on each body. A constrained entry gives an equation for the motions of one
 * body, and a node that two bodies or periodic images share gives equations between theirs. */
#include "base/parallel.h"
#include "mesh/placer.h"
#include "space/bodies.h"
#include "space/linkage.h"
#include "space/space.h"

enum tie { TIE_NONE, TIE_HINGE, TIE_PERIODIC };

/* A node as one cell sees it. */
typedef struct contact {
    int64_t node, body;
    mesh_index image;
    enum tie tie;
    vec3 place;
} contact;

typedef struct checker {
    const elstar_space *space;
    const elstar_mesh *mesh;
    int64_t *bodies;  /* [cell] */
    uint8_t *ties;    /* [entity] */
    bool *in_contact; /* [cell] */
    int64_t contact_count, contact_capacity;
    contact *contacts; /* at the nodes that are constrained or tied */
    /* [body][end][axis]: the box around its contacts, with the lower end negated. */
    double (*boxes)[2][3];
    linkage equations;
} checker;

static void checker_clear(checker *self)
{
    free(self->bodies);
    free(self->ties);
    free(self->in_contact);
    free(self->contacts);
    free(self->boxes);
    linkage_clear(&self->equations);
}

static elstar_status find_hinges(const checker *self)
{
    const elstar_mesh *mesh = self->mesh;
    const topology *shared = mesh->topology;
    SCOPED mesh_index *first_cells = NULL; /* [entity], plus 1 */
    TRY(ALLOCATE(first_cells, shared->entity_count));
    for (mesh_index cell = 0; cell < shared->cell_count; cell++)
        for (int slot = 0; slot < mesh_shape(mesh, cell)->slot_count; slot++) {
            const mesh_index entity = shared->entities[(int64_t)cell * shared->slot_count + slot];
            if (!first_cells[entity])
                first_cells[entity] = cell + 1;
            else if (self->bodies[first_cells[entity] - 1] != self->bodies[cell])
                self->ties[entity] = TIE_HINGE;
        }
    return ELSTAR_OK;
}

static elstar_status find_ties(checker *self)
{
    const elstar_mesh *mesh = self->mesh;
    const topology *shared = mesh->topology;
    TRY(ALLOCATE_IN_PARALLEL(self->ties, shared->entity_count));
    if (self->equations.body_count > 1)
        TRY(find_hinges(self));
    for (int64_t l = 0; l < mesh->link_count; l++) {
        const int64_t side = mesh->links[l].sides[0];
        const cell_side *own = mesh_side(mesh, side);
        for (int slot = 0; slot < own->shape->slot_count; slot++)
            self->ties[shared->entities[side_cell(side) * shared->slot_count + own->slots[slot]]] =
                TIE_PERIODIC;
    }
    return ELSTAR_OK;
}

/* Fills all but the place, and says whether the node is this rank's, and constrained or tied. */
static bool find_contact(const checker *self, int64_t cell, int node, contact *found)
{
    const numbering *nodes = self->space->numbering;
    const topology *shared = nodes->topology;
    const node_place *own = &nodes->places[mesh_family(self->mesh, cell)][node];
    *found = (contact){.node = numbering_node_at(nodes, cell, own),
                       .body = self->bodies[cell],
                       .image = turns_node_image(self->space->turns, nodes, cell, own),
                       .tie = self->ties[shared->entities[cell * shared->slot_count + own->slot]]};
    if (found->node >= nodes->node_count)
        return false;
    bool matters = found->tie != TIE_NONE;
    for (int axis = 0; axis < self->mesh->axes; axis++)
        matters = matters || space_is_constrained(self->space, found->node, axis);
    return matters;
}

static elstar_status mark_cells_in_contact(void *data, struct stretch cells)
{
    const checker *self = data;
    contact found;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const int count = self->space->numbering->node_counts[mesh_family(self->mesh, cell)];
        for (int n = 0; n < count && !self->in_contact[cell]; n++)
            self->in_contact[cell] = find_contact(self, cell, n, &found);
    }
    return ELSTAR_OK;
}

static elstar_status list_contacts(checker *self)
{
    const elstar_mesh *mesh = self->mesh;
    const numbering *nodes = self->space->numbering;
    SCOPED_NODE_PLACER node_placer placer = {0};
    TRY(node_placer_begin(&placer, mesh, self->space->node_rule, nodes->degree));
    TRY(ALLOCATE(self->in_contact, mesh_stored_count(mesh)));
    TRY(parallel_for(mesh_stored_count(mesh), divide_up(LIGHT_GRAIN, nodes->nodes_per_cell),
                     mark_cells_in_contact, self));
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        for (int n = 0; self->in_contact[cell] && n < nodes->node_counts[mesh_family(mesh, cell)];
             n++) {
            contact found;
            if (!find_contact(self, cell, n, &found))
                continue;
            node_placer_place(&placer, cell, n, found.place.x);
            TRY(RESERVE(self->contacts, self->contact_capacity, self->contact_count + 1));
            self->contacts[self->contact_count++] = found;
        }
    return ELSTAR_OK;
}

static elstar_status find_boxes(checker *self)
{
    const int64_t body_count = self->equations.body_count;
    TRY(ALLOCATE(self->boxes, body_count));
    for (int64_t body = 0; body < body_count; body++)
        for (int axis = 0; axis < 3; axis++)
            self->boxes[body][0][axis] = self->boxes[body][1][axis] = -INFINITY;
    for (int64_t i = 0; i < self->contact_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            double(*box)[3] = self->boxes[self->contacts[i].body];
            box[0][axis] = fmax(box[0][axis], -self->contacts[i].place.x[axis]);
            box[1][axis] = fmax(box[1][axis], self->contacts[i].place.x[axis]);
        }
    return ELSTAR_OK;
}

static elstar_status survey(checker *self)
{
    TRY(find_ties(self));
    TRY(list_contacts(self));
    return find_boxes(self);
}

/* The displacement at a contact, along a direction at the node's first image. The motions are the
 * translations, and then rotation k, which turns axis k towards the next. Those are about the
 * middle of the body's contacts, and move the farthest by about 1. */
static linkage_term displacement_along(const checker *self, const contact *at, vec3 direction)
{
    const int axes = self->mesh->axes;
    if (at->image)
        direction = mat3_apply(&self->space->turns->images[at->image].rotation, direction);
    vec3 arm;
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double lower = -self->boxes[at->body][0][axis];
        const double upper = self->boxes[at->body][1][axis];
        arm.x[axis] = at->place.x[axis] - (lower + upper) / 2;
        size = fmax(size, upper - lower);
    }
    linkage_term term = {.body = at->body};
    for (int axis = 0; axis < axes; axis++)
        term.factors[axis] = direction.x[axis];
    for (int k = 0; size > 0 && k < (axes == 3 ? 3 : 1); k++) {
        const int next = (k + 1) % axes;
        term.factors[axes + k] =
            (direction.x[next] * arm.x[k] - direction.x[k] * arm.x[next]) / size;
    }
    return term;
}

static elstar_status add_constraints(checker *self, const contact *at)
{
    for (int axis = 0; axis < self->mesh->axes; axis++) {
        if (!at->image && !space_is_constrained(self->space, at->node, axis))
            continue;
        const mat3 held =
            at->image ? turns_entity(self->space->turns, at->image)->held : MAT3_IDENTITY;
        const linkage_term term = displacement_along(self, at, held.rows[axis]);
        TRY(linkage_add(&self->equations, &term, NULL));
    }
    return ELSTAR_OK;
}

static elstar_status add_joint(checker *self, const contact *first, const contact *second)
{
    for (int axis = 0; axis < self->mesh->axes; axis++) {
        const linkage_term a = displacement_along(self, first, MAT3_IDENTITY.rows[axis]);
        const linkage_term b = displacement_along(self, second, MAT3_IDENTITY.rows[axis]);
        TRY(linkage_add(&self->equations, &a, &b));
    }
    return ELSTAR_OK;
}

/* Each contact is joined to the one before it at its node. The first takes the constraints. */
static elstar_status add_equations(checker *self)
{
    SCOPED_TABLE table latest = {0};
    for (int64_t i = 0; i < self->contact_count; i++) {
        const contact *at = &self->contacts[i];
        const table_entry *before = table_find(&latest, at->node);
        if (!before)
            TRY(add_constraints(self, at));
        else if (at->tie != TIE_NONE)
            TRY(add_joint(self, &self->contacts[before->value], at));
        TRY(table_add(&latest, at->node, i));
    }
    return ELSTAR_OK;
}

static vec3 cell_middle(const elstar_mesh *mesh, int64_t cell)
{
    const int count = mesh_shape(mesh, cell)->corner_count;
    vec3 sum = {{0}};
    for (int corner = 0; corner < count; corner++)
        sum = vec3_add(sum, 1, mesh_point(mesh, mesh_corner(mesh, cell, corner)));
    return vec3_scale(1.0 / count, sum);
}

/* Fails on the ranks that can name the place. */
static elstar_status refuse(const checker *self, int64_t body, int motion)
{
    const elstar_mesh *mesh = self->mesh;
    const contact *hinge = NULL;
    for (int64_t i = 0; !hinge && i < self->contact_count; i++)
        if (self->contacts[i].body == body && self->contacts[i].tie == TIE_HINGE)
            hinge = &self->contacts[i];
    const bool hinged = team_sum(mesh->team, hinge != NULL) > 0;
    int64_t cell = 0;
    while (cell < mesh_stored_count(mesh) && self->bodies[cell] != body)
        cell++;
    if (cell == mesh_stored_count(mesh) || (hinged && !hinge))
        return ELSTAR_OK;
    const point_text part = mesh_describe_point(mesh, cell_middle(mesh, cell));
    if (hinge)
        return FAIL(
            ELSTAR_ERROR_ARGUMENT,
            "the part at %s hangs on a hinge at %s and is free to move, so the mesh is a "
            "mechanism with no single solution; join the parts along a side, or support them",
            part.text, mesh_describe_point(mesh, hinge->place).text);
    const bool alone = self->equations.body_count == 1, slides = motion < mesh->axes;
    const bool along_axis = slides && !(self->space->rollers.sides && self->space->turns);
    return FAIL(ELSTAR_ERROR_ARGUMENT,
                "%s%s is free to %s%.*s, so there is no single solution; support it",
                alone ? "the body" : "the part at ", alone ? "" : part.text,
                along_axis ? "move along "
                : slides   ? "slide"
                           : "rotate",
                along_axis, &"xyz"[motion % mesh->axes]);
}

elstar_status elstar_space_check_supports(const elstar_space *space)
{
    REQUIRE_GIVEN(space);
    const elstar_mesh *mesh = space->domain->mesh;
    REQUIRE(space->kind == ELSTAR_VECTOR && space->numbering->topology == mesh->topology &&
                mesh->dimension > 1 && mesh->axes == mesh->dimension,
            "supports can be checked for a continuous ELSTAR_VECTOR in a plane or a solid");
    __attribute__((cleanup(checker_clear))) checker self = {
        .space = space, .mesh = mesh, .equations.motion_count = mesh->axes * (mesh->axes + 1) / 2};
    TRY(bodies_find(mesh, false, &self.bodies, &self.equations.body_count));
    TRY_TOGETHER(mesh->team, survey(&self));
    team_reduce(mesh->team, ELSTAR_REDUCE_MAX, self.equations.body_count * 2 * 3,
                (double *)self.boxes);
    TRY(linkage_share(&self.equations, mesh->team, add_equations(&self)));
    int64_t body = -1;
    int motion = 0;
    TRY_TOGETHER(mesh->team, linkage_find_free(&self.equations, &body, &motion));
    return body < 0 ? ELSTAR_OK : team_agree(mesh->team, refuse(&self, body, motion));
}
