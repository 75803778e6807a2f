/* The making of spaces, and of their restrictions. */
#include "space/space.h"

#include "base/parallel.h"
#include "base/table.h"
#include "batch/layout.h"

static void space_clear(void *self)
{
    elstar_space *space = self;
    for (int family = 0; family < SHAPE_COUNT; family++)
        for (int masked = 0; masked < 2; masked++)
            elstar_restriction_destroy(space->restrictions[family][masked]);
    elstar_layout_destroy(space->layout);
    free(space->constrained);
    object_release(space->original);
    object_release(space->turns);
    rollers_clear(&space->rollers);
    object_release(space->numbering);
    object_release(space->domain);
}

/* The symmetric factors at the default quadrature, the indices, and a solver's vectors. Other
 * cells are taken for their share of a cube. */
static int64_t default_bytes_per_cell(const elstar_mesh *mesh, const elstar_space_options *options)
{
    enum { VECTORS = 8 };
    const int dimension = mesh->dimension;
    const int64_t factors =
        (int64_t)integer_power(options->degree + 2, dimension) * dimension * (dimension + 1) / 2;
    const int64_t entries =
        (int64_t)integer_power(options->degree, dimension) * options->components * VECTORS;
    const int64_t indices = integer_power(options->degree + 1, dimension);
    const int64_t per_cube =
        (factors + entries) * (options->precision == ELSTAR_SINGLE ? 4 : 8) + indices * 4;
    return (int64_t)((double)per_cube * mesh_cubes_per_cell(mesh));
}

static void list_cell(const void *numbers, int64_t cell, int64_t *nodes)
{
    numbering_list_padded(numbers, cell, nodes);
}

static elstar_status create_layout(elstar_space *space, bool keep_numbering)
{
    const numbering *numbers = space->numbering;
    SCOPED int64_t *global_nodes = NULL;
    TRY(numbering_global_nodes(numbers, &global_nodes));
    const struct node_lists lists = {
        .per_element = numbers->nodes_per_cell, .function = list_cell, .data = numbers};
    const elstar_layout_options options = {.size = sizeof options,
                                           .node_count = numbers->node_count,
                                           .components = space->components,
                                           .ordering = space->ordering,
                                           .precision = space->precision,
                                           .keep_numbering = keep_numbering,
                                           .global_nodes = global_nodes};
    TRY(layout_create_of_nodes(space->domain->partition, options, &lists, &space->layout));
    space->total_length = layout_total_length(space->layout);
    return ELSTAR_OK;
}

/* Checks the options, and fills in their defaults. */
static elstar_status complete_options(const elstar_mesh *mesh, elstar_space_options *given)
{
    REQUIRE(given->degree >= 1 && given->degree <= max_degree(mesh->family),
            "a space on %s has degree 1 to %d, not %d", mesh->blocks[mesh->family].shape->name,
            max_degree(mesh->family), given->degree);
    REQUIRE(given->components >= 0, "a space cannot have %d components", given->components);
    REQUIRE(given->precision == ELSTAR_DOUBLE || given->precision == ELSTAR_SINGLE,
            "precision %d is neither ELSTAR_DOUBLE nor ELSTAR_SINGLE", (int)given->precision);
    REQUIRE((unsigned)given->kind <= ELSTAR_VECTOR, "%d is no elstar_component_kind",
            (int)given->kind);
    REQUIRE(given->separate_count == 0 || (given->separate_count > 0 && given->separate),
            "`separate_count` is %d, which needs so many groups in `separate`",
            given->separate_count);
    given->node_rule = given->node_rule ? given->node_rule : ELSTAR_GAUSS_LOBATTO;
    REQUIRE(given->node_rule == ELSTAR_GAUSS_LOBATTO || given->node_rule == ELSTAR_UNIFORM,
            "a space's nodes are those of ELSTAR_GAUSS_LOBATTO or ELSTAR_UNIFORM, not of rule %d",
            (int)given->node_rule);
    if (given->components == 0)
        given->components = given->kind == ELSTAR_VECTOR ? mesh->axes : 1;
    REQUIRE(given->kind != ELSTAR_VECTOR || given->components == mesh->axes,
            "a vector on this mesh has %d components, not %d", mesh->axes, given->components);
    if (given->bytes_per_cell == 0)
        given->bytes_per_cell = default_bytes_per_cell(mesh, given);
    return ELSTAR_OK;
}

static elstar_status find_turns(const elstar_mesh *mesh, const elstar_space_options *given,
                                space_turns **turns)
{
    if (!mesh->turns || given->discontinuous)
        return ELSTAR_OK;
    REQUIRE(
        given->kind != ELSTAR_KIND_DEFAULT || given->components != mesh->axes,
        "the mesh's periodicity is a rotation, and the space has a component for each axis; set "
        "its `kind` to ELSTAR_VECTOR if they turn with it, or else to ELSTAR_SCALARS");
    if (given->kind != ELSTAR_VECTOR)
        return ELSTAR_OK;
    REQUIRE(given->separate_count == 0,
            "where periodicity is a rotation, a vector cannot jump between groups alone; make the "
            "space `discontinuous`");
    return turns_create(mesh, turns);
}

/* Cells are of one class if they are in the same groups. Those of one more get new classes. */
static elstar_status split_classes(const elstar_mesh *mesh, const char *group, mesh_index *classes,
                                   mesh_index *class_count)
{
    SCOPED int64_t *cells = NULL;
    SCOPED_TABLE table successors = {0};
    int64_t count = 0;
    TRY(mesh_select(mesh, &(elstar_region_options){.group = group}, &count, &cells));
    for (int64_t i = 0; i < count; i++) {
        mesh_index *own = &classes[cells[i]];
        if (!table_find(&successors, *own)) {
            REQUIRE(*class_count < MESH_INDEX_MAX, "the groups in `separate` overlap too often");
            TRY(table_add(&successors, *own, (*class_count)++));
        }
        *own = (mesh_index)table_find(&successors, *own)->value;
    }
    return ELSTAR_OK;
}

static elstar_status find_topology(const elstar_mesh *mesh, const elstar_space_options *given,
                                   topology **result)
{
    if (given->discontinuous)
        return topology_cut(mesh->topology, NULL, 1, result);
    if (given->separate_count == 0) {
        *result = object_retain(mesh->topology);
        return ELSTAR_OK;
    }
    SCOPED mesh_index *classes = NULL;
    TRY(ALLOCATE(classes, mesh_stored_count(mesh)));
    mesh_index class_count = 1;
    for (int g = 0; g < given->separate_count; g++)
        TRY(split_classes(mesh, given->separate[g], classes, &class_count));
    return topology_cut(mesh->topology, classes, mesh->topology->slot_count, result);
}

elstar_status elstar_space_create(elstar_runtime *runtime, elstar_mesh *mesh,
                                  const elstar_space_options *options, elstar_space **space)
{
    REQUIRE_GIVEN(space);
    *space = NULL;
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(mesh);
    REQUIRE_GIVEN(options);
    elstar_space_options given;
    TRY(OPTIONS_READ(given, options));
    TRY(complete_options(mesh, &given));
    REQUIRE(!given.like ||
                (given.like->domain->mesh == mesh && given.like->domain->runtime == runtime),
            "the space in `like` is on another mesh or runtime, so its batches cannot be shared");

    SCOPED_OBJECT elstar_space *self = NULL;
    SCOPED_OBJECT topology *entities = NULL;
    TRY(OBJECT_CREATE(self, space_clear));
    self->node_rule = given.node_rule;
    self->components = given.components;
    self->kind = given.kind;
    self->ordering = given.ordering;
    self->precision = given.precision;
    TRY(find_turns(mesh, &given, &self->turns));
    TRY(find_topology(mesh, &given, &entities));
    if (given.like)
        self->domain = object_retain(given.like->domain);
    else
        TRY(domain_create(runtime, mesh, given.batch_count, given.bytes_per_cell, &self->domain));
    TRY(numbering_create(entities, given.degree, &self->numbering));
    TRY(create_layout(self, given.keep_numbering));
    if (self->turns)
        TRY(space_constrain_axes(self));
    *space = TAKE(self);
    return ELSTAR_OK;
}

elstar_status space_recast(elstar_space *space, elstar_precision precision, elstar_space **copy)
{
    TRY(OBJECT_CREATE(*copy, space_clear));
    elstar_space *self = *copy;
    space->constraints_in_use = true;
    self->domain = object_retain(space->domain);
    self->numbering = object_retain(space->numbering);
    self->turns = object_retain(space->turns);
    self->node_rule = space->node_rule;
    self->components = space->components;
    self->kind = space->kind;
    self->ordering = space->ordering;
    self->precision = precision;
    self->total_length = space->total_length;
    TRY(layout_recast(space->layout, precision, &self->layout));
    self->original = object_retain(space);
    if (!space->constrained)
        return ELSTAR_OK;
    const int64_t length = space->numbering->node_count * space->components;
    TRY(ALLOCATE_UNSET(self->constrained, length));
    parallel_copy(self->constrained, space->constrained, length);
    return ELSTAR_OK;
}

typedef struct inheritance {
    const elstar_space *fine, *lower;
    const uint8_t *constrained; /* the former's */
    int family;
} inheritance;

/* An entity that has nodes at the lower degree has some at the higher. */
static elstar_status inherit_constraints(void *data, struct stretch elements)
{
    const inheritance *self = data;
    const elstar_space *fine = self->fine, *lower = self->lower;
    const int family = self->family;
    const element_set *cells = fine->domain->cells[family];
    const node_place *in_slot[MAX_SLOTS] = {NULL};
    for (int n = 0; n < fine->numbering->node_counts[family]; n++)
        in_slot[fine->numbering->places[family][n].slot] = &fine->numbering->places[family][n];
    for (int64_t element = elements.begin; element < elements.end; element++) {
        const int64_t cell = element_cell(cells, element);
        for (int n = 0; n < lower->numbering->node_counts[family]; n++) {
            const node_place *place = &lower->numbering->places[family][n];
            const int64_t from = numbering_node_at(fine->numbering, cell, in_slot[place->slot]);
            for (int c = 0; c < fine->components; c++)
                if (self->constrained[space_entry(fine, from, c)])
                    RELAXED_STORE(&lower->constrained[space_entry(
                                      lower, numbering_node_at(lower->numbering, cell, place), c)],
                                  1);
        }
    }
    return ELSTAR_OK;
}

elstar_status space_lower(elstar_space *space, int degree, elstar_precision precision,
                          elstar_space **lower)
{
    while (space->original) /* which has the rollers */
        space = space->original;
    const space_rollers *rollers = &space->rollers;
    const uint8_t *constrained = rollers->sides ? rollers->constrained : space->constrained;
    TRY(OBJECT_CREATE(*lower, space_clear));
    elstar_space *self = *lower;
    self->domain = object_retain(space->domain);
    self->turns = object_retain(rollers->sides ? rollers->turns : space->turns);
    self->node_rule = ELSTAR_GAUSS_LOBATTO;
    self->components = space->components;
    self->kind = space->kind;
    self->precision = precision;
    TRY(numbering_create(space->numbering->topology, degree, &self->numbering));
    TRY(create_layout(self, false));
    if (constrained)
        TRY(ALLOCATE(self->constrained, self->numbering->node_count * self->components));
    for (int family = 0; constrained && family < SHAPE_COUNT; family++)
        if (self->domain->cells[family])
            TRY(parallel_for(self->domain->cells[family]->count, CELL_GRAIN, inherit_constraints,
                             &(inheritance){space, self, constrained, family}));
    return rollers->sides && space->constrained ? rollers_lay_like(self, space) : ELSTAR_OK;
}

void elstar_space_destroy(elstar_space *space)
{
    object_release(space);
}

elstar_status elstar_space_describe(const elstar_space *space, elstar_space_info *info)
{
    REQUIRE_GIVEN(space);
    const elstar_space_info ours = {.degree = space->numbering->degree,
                                    .components = space->components,
                                    .nodes_per_cell = space->numbering->nodes_per_cell,
                                    .node_count = space->numbering->node_count,
                                    .length = space->numbering->node_count * space->components,
                                    .total_length = space->total_length,
                                    .total_constrained_count = space->total_constrained_count,
                                    .partition = space->domain->partition,
                                    .layout = space->layout,
                                    .kind = space->kind};
    return INFO_WRITE(ours, info);
}

/* A restriction to the same elements that the space or its original has already, or NULL. */
static const elstar_restriction *find_like(const elstar_space *space, const element_set *elements,
                                           elstar_restriction *const *kept)
{
    const elstar_shape family = elements->shape->family;
    if (!kept[0] && !kept[1] && space->original && elements == space->domain->cells[family])
        kept = space->original->restrictions[family];
    return kept[1] ? kept[1] : kept[0];
}

elstar_status space_restriction(elstar_space *space, const element_set *elements, bool active,
                                elstar_restriction *kept[2], elstar_restriction **restriction)
{
    const bool masked = active && space->constrained;
    if (!kept[masked])
        TRY(domain_restrict(space->domain, elements, space->numbering, space->layout,
                            masked ? space->constrained : NULL, space->turns,
                            find_like(space, elements, kept), &kept[masked]));
    if (active || space->turns)
        space->constraints_in_use = true;
    *restriction = kept[masked];
    return ELSTAR_OK;
}

elstar_status space_cell_restriction(elstar_space *space, int family,
                                     elstar_restriction **restriction)
{
    domain *shared = space->domain;
    pthread_mutex_lock(&shared->lock);
    const elstar_status status = space_restriction(space, shared->cells[family], true,
                                                   space->restrictions[family], restriction);
    pthread_mutex_unlock(&shared->lock);
    return status;
}
