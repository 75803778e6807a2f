/* What flows out through groups of sides. It is found side by side, so the groups may overlap.
 *
 * A side has what the terms on it add to the residual. One that a Dirichlet condition holds also
 * has its cell's own flux, and at each node an equal share of what that leaves of the residual. */
#include "form/supplies.h"

struct side_flux {
    bool is_held;
    double outflow; /* that this rank has integrated */
};

struct balance {
    struct equations *equations;
    const elstar_space *space;
    int unknown;
    int support_count;
    const char **supports; /* the conditions' groups of sides */
    table by_side;         /* from mesh_member_key() to `sides` */
    int64_t capacity;
    struct side_flux *sides;
    double *rest;     /* [node]: this rank's part of the supply that no side has yet */
    int32_t *holders; /* [node]: the held sides, of all ranks */
    int32_t *inside;  /* [node]: those of one group, and 0 between groups */
    side_lattices lattices;
    int64_t *nodes; /* room for a side's */
};

static void balance_clear(struct balance *self)
{
    free((void *)self->supports);
    table_clear(&self->by_side);
    free(self->sides);
    free(self->rest);
    free(self->holders);
    free(self->inside);
    side_lattices_clear(&self->lattices);
    free(self->nodes);
}

static struct side_flux *find_side(const struct balance *self, int64_t side)
{
    const table_entry *entry =
        table_find(&self->by_side, mesh_member_key(self->space->domain->mesh, OF_SIDES, side));
    return entry ? &self->sides[entry->value] : NULL;
}

static elstar_status take_side(struct balance *self, int64_t side, struct side_flux **taken)
{
    *taken = find_side(self, side);
    if (*taken)
        return ELSTAR_OK;
    const int64_t index = self->by_side.count;
    TRY(RESERVE(self->sides, self->capacity, index + 1));
    *taken = &self->sides[index];
    **taken = (struct side_flux){0};
    return table_add(&self->by_side, mesh_member_key(self->space->domain->mesh, OF_SIDES, side),
                     index);
}

/* Fills `nodes` with those of a side that this rank has, and returns their number. */
static int list_nodes(const struct balance *self, int64_t side)
{
    const elstar_mesh *mesh = self->space->domain->mesh;
    const numbering *all = self->space->numbering;
    const int *lattice =
        self->lattices.nodes[mesh_family(mesh, side_cell(side))][side_number(side)];
    int count = 0;
    for (int i = cell_node_count(mesh_side(mesh, side)->shape, all->degree) - 1; i >= 0; i--) {
        self->nodes[count] = numbering_node(all, side_cell(side), lattice[i]);
        count += self->nodes[count] < all->node_count;
    }
    return count;
}

static int list_held_nodes(const struct balance *self, int64_t side)
{
    const struct side_flux *own = find_side(self, side);
    return own && own->is_held ? list_nodes(self, side) : 0;
}

/* The caller frees `*sides`, which is NULL for a group of curves or points. */
static elstar_status list_sides(const struct balance *self, const char *group, int64_t *count,
                                int64_t **sides)
{
    const elstar_mesh *mesh = self->space->domain->mesh;
    SCOPED int64_t *members = NULL;
    int codimension = OF_SIDES;
    TRY(mesh_list_group(mesh, &codimension, group, count, &members));
    *count = 0;
    return codimension != OF_SIDES
               ? ELSTAR_OK
               : mesh_select(mesh, &(elstar_region_options){.boundary = true, .group = group},
                             count, sides);
}

static elstar_status find_held_sides(struct balance *self)
{
    const elstar_form *form = self->equations->form;
    const numbering *nodes = self->space->numbering;
    TRY(ALLOCATE(self->supports, form->fix_count));
    TRY(ALLOCATE_UNSET(self->rest, nodes->node_count));
    TRY(ALLOCATE(self->holders, nodes->node_count));
    TRY(ALLOCATE(self->inside, nodes->node_count));
    TRY(side_lattices_fill(&self->lattices, form_mesh(form), nodes->degree));
    TRY(ALLOCATE(self->nodes, nodes->nodes_per_cell));
    for (const struct fix *fix = form->fixes; fix < form->fixes + form->fix_count; fix++) {
        SCOPED int64_t *sides = NULL;
        int64_t count = 0;
        if (fix->unknown == self->unknown)
            TRY(list_sides(self, fix->group, &count, &sides));
        if (sides)
            self->supports[self->support_count++] = fix->group;
        for (int64_t s = 0; sides && s < count; s++) {
            struct side_flux *own = NULL;
            TRY(take_side(self, sides[s], &own));
            for (int i = own->is_held ? 0 : list_nodes(self, sides[s]); i > 0; i--)
                self->holders[self->nodes[i - 1]]++;
            own->is_held = true;
        }
    }
    return ELSTAR_OK;
}

/* Whether a group has only some of the held sides at a node. */
static elstar_status find_cuts(struct balance *self, int group_count, const char *const *groups,
                               bool *is_cut)
{
    for (int g = 0; g < group_count; g++) {
        SCOPED int64_t *sides = NULL;
        int64_t count = 0;
        TRY(list_sides(self, groups[g], &count, &sides));
        for (int64_t s = 0; sides && !*is_cut && s < count; s++)
            for (int i = list_held_nodes(self, sides[s]); i > 0; i--)
                self->inside[self->nodes[i - 1]]++;
        for (int64_t s = 0; sides && !*is_cut && s < count; s++)
            for (int i = list_held_nodes(self, sides[s]); i > 0; i--) {
                int32_t *inside = &self->inside[self->nodes[i - 1]];
                *is_cut = *is_cut || (*inside > 0 && *inside < self->holders[self->nodes[i - 1]]);
                *inside = 0;
            }
    }
    return ELSTAR_OK;
}

static int64_t side_of(const element_set *elements, int64_t element)
{
    return elements->of_sides ? elements->members[element]
                              : side_code(elements->members[element], elements->seen_from - 1);
}

static void credit(void *data, const struct side_supply *supply)
{
    const struct balance *self = data;
    find_side(self, side_of(supply->cells, supply->element))->outflow -= supply->value;
    self->rest[supply->node] -= supply->value;
}

static elstar_status enter_outflows(struct balance *self, const element_set *sides,
                                    const double *outflows)
{
    for (int64_t e = 0; e < sides->count; e++) {
        struct side_flux *own = NULL;
        TRY(take_side(self, side_of(sides, e), &own));
        own->outflow += outflows[e];
    }
    return ELSTAR_OK;
}

static elstar_status add_terms(struct balance *self)
{
    const struct equations *all = self->equations;
    SCOPED_OBJECT struct form_operator *owner = NULL;
    TRY(form_operator_create(all->form, STATE_OF_RESULTS, &owner));
    for (const struct integral *own = all->integrals; own < all->integrals + all->count; own++) {
        const expr outflow =
            own->physics.values[form_slot(all->form, self->unknown, 0, NO_DERIVATIVE)];
        for (int p = 0; own->where->boundary && outflow != EXPR_ZERO && p < own->pieces.count;
             p++) {
            const struct piece *piece = &own->pieces.items[p];
            SCOPED double *outflows = NULL;
            TRY(kernel_integrate(
                &(struct kernel_request){owner, all->all, piece, "form_integral", NULL}, 1,
                &outflow, NULL, &outflows));
            TRY_TOGETHER(form_team(all->form), enter_outflows(self, piece->elements, outflows));
        }
    }
    return ELSTAR_OK;
}

struct lone_nodes {
    const struct balance *balance;
    double *value;
};

static void take_lone_node(void *data, const elstar_node_view *view)
{
    const struct lone_nodes *self = data;
    if (self->balance->holders[view->node] > 0 || !view->constrained[0])
        return;
    *self->value -= self->balance->rest[view->node];
    self->balance->rest[view->node] = 0;
}

static elstar_status sum_groups(struct balance *self, int group_count, const char *const *groups,
                                double *values)
{
    for (int g = 0; g < group_count; g++) {
        SCOPED int64_t *sides = NULL;
        int64_t count = 0;
        values[g] = 0;
        TRY(list_sides(self, groups[g], &count, &sides));
        if (!sides)
            TRY(elstar_space_visit_nodes(self->space, true, 1, &groups[g], take_lone_node,
                                         &(struct lone_nodes){self, &values[g]}));
        for (int64_t s = 0; sides && s < count; s++) {
            const struct side_flux *own = find_side(self, sides[s]);
            values[g] += own ? own->outflow : 0;
            for (int i = list_held_nodes(self, sides[s]); i > 0; i--)
                values[g] -= self->rest[self->nodes[i - 1]] / self->holders[self->nodes[i - 1]];
        }
    }
    return ELSTAR_OK;
}

elstar_status elstar_form_fluxes(elstar_form *form, elstar_vector *u, const char *unknown,
                                 int group_count, const char *const *groups, double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE(group_count == 0 || (group_count > 0 && groups && values),
            "%s: `group_count` is %d, which needs so many `groups` and their `values`", __func__,
            group_count);
    __attribute__((cleanup(balance_clear))) struct balance self = {0};
    elstar_team *team = form_team(form);
    TRY(form_find_unknown(form, unknown, &self.unknown));
    self.space = form->fields[self.unknown].space;
    REQUIRE(self.space->components == 1,
            "fluxes are those of a scalar, and %s has %d components; see elstar_form_reactions()",
            form->fields[self.unknown].name, self.space->components);
    TRY(equations_of(form, &self.equations));
    if (group_count == 0)
        return ELSTAR_OK;
    bool is_cut = false;
    TRY_TOGETHER(team, find_held_sides(&self));
    TRY_TOGETHER(team, find_cuts(&self, group_count, groups, &is_cut));
    TRY(supplies_read(self.equations, self.unknown, u, self.rest));
    const elstar_term held = {.function = "fluxes",
                              .boundary = true,
                              .groups = self.supports,
                              .group_count = self.support_count};
    if (team_sum(team, is_cut) > 0)
        TRY(supplies_visit_sides(self.equations, self.unknown, &held, credit, &self));
    TRY(add_terms(&self));
    TRY_TOGETHER(team, sum_groups(&self, group_count, groups, values));
    team_reduce(team, ELSTAR_REDUCE_SUM, group_count, values);
    return ELSTAR_OK;
}
