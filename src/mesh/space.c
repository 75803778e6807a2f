/* Continuous spaces and their Dirichlet constraints. */
#include "mesh/space.h"

#include "batch/layout.h"

static void space_clear(void *self)
{
    elstar_space *space = self;
    for (int family = 0; family < SHAPE_COUNT; family++)
        for (int masked = 0; masked < 2; masked++)
            elstar_restriction_destroy(space->restrictions[family][masked]);
    elstar_layout_destroy(space->layout);
    free(space->constrained);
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

static elstar_status create_layout(elstar_space *space, bool keep_numbering)
{
    const numbering *numbers = space->numbering;
    SCOPED int64_t *nodes = NULL, *global_nodes = NULL;
    TRY(numbering_global_nodes(numbers, &global_nodes));
    TRY(ALLOCATE(nodes, space->domain->mesh->cell_count * numbers->nodes_per_cell));
    numbering_list(numbers, nodes);
    const elstar_layout_options options = {.size = sizeof options,
                                           .node_count = numbers->node_count,
                                           .components = space->components,
                                           .ordering = space->ordering,
                                           .precision = space->precision,
                                           .nodes = nodes,
                                           .nodes_per_cell = numbers->nodes_per_cell,
                                           .keep_numbering = keep_numbering,
                                           .global_nodes = global_nodes};
    TRY(elstar_layout_create(space->domain->partition, &options, &space->layout));
    space->total_length = layout_total_length(space->layout);
    return ELSTAR_OK;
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
    REQUIRE(given.degree >= 1 && given.degree <= max_degree(mesh->family),
            "a space on %s has degree 1 to %d, not %d", mesh->blocks[mesh->family].shape->name,
            max_degree(mesh->family), given.degree);
    REQUIRE(given.components >= 0, "a space cannot have %d components", given.components);
    REQUIRE(given.precision == ELSTAR_DOUBLE || given.precision == ELSTAR_SINGLE,
            "precision %d is neither ELSTAR_DOUBLE nor ELSTAR_SINGLE", (int)given.precision);
    REQUIRE(!given.like ||
                (given.like->domain->mesh == mesh && given.like->domain->runtime == runtime),
            "the space in `like` is on another mesh or runtime, so its batches cannot be shared");
    given.components = MAX(given.components, 1);
    if (given.bytes_per_cell == 0)
        given.bytes_per_cell = default_bytes_per_cell(mesh, &given);

    SCOPED_OBJECT elstar_space *self = NULL;
    TRY(OBJECT_CREATE(self, space_clear));
    self->components = given.components;
    self->ordering = given.ordering;
    self->precision = given.precision;
    if (given.like)
        self->domain = object_retain(given.like->domain);
    else
        TRY(domain_create(runtime, mesh, given.batch_count, given.bytes_per_cell, &self->domain));
    TRY(numbering_create(mesh->topology, given.degree, &self->numbering));
    TRY(create_layout(self, given.keep_numbering));
    *space = TAKE(self);
    return ELSTAR_OK;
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
                                    .layout = space->layout};
    return INFO_WRITE(ours, info);
}

/* Sets indices[node] to `index` on a group's sides. A node may be on a ghost's side alone. */
static elstar_status label_nodes(const elstar_space *space, const side_lattices *lattices,
                                 const char *group, int index, int *indices)
{
    const elstar_mesh *mesh = space->domain->mesh;
    SCOPED int64_t *sides = NULL;
    int64_t side_count = 0;
    TRY(mesh_select(mesh, &(elstar_region_options){.boundary = true, .group = group}, &side_count,
                    &sides));
    for (int64_t s = 0; s < side_count; s++) {
        const int64_t cell = side_cell(sides[s]);
        const int *own = lattices->nodes[mesh_family(mesh, cell)][side_number(sides[s])];
        const int per_side =
            cell_node_count(mesh_side(mesh, sides[s])->shape, space->numbering->degree);
        for (int n = 0; n < per_side; n++) {
            const int64_t node = numbering_node(space->numbering, cell, own[n]);
            if (node < space->numbering->node_count)
                indices[node] = index;
        }
    }
    return ELSTAR_OK;
}

static elstar_status find_node_groups(const elstar_space *space, int group_count,
                                      const char *const *groups, int *indices)
{
    REQUIRE(group_count == 0 || (group_count > 0 && groups),
            "`group_count` is %d, which needs so many `groups`", group_count);
    SCOPED_SIDE_LATTICES side_lattices lattices = {0};
    TRY(side_lattices_fill(&lattices, space->domain->mesh, space->numbering->degree));
    for (int64_t node = 0; node < space->numbering->node_count; node++)
        indices[node] = -1;
    for (int g = 0; g < group_count; g++)
        TRY(label_nodes(space, &lattices, groups[g], g, indices));
    return ELSTAR_OK;
}

static int64_t count_owned_constraints(const elstar_space *space)
{
    const elstar_layout *layout = space->layout;
    int64_t count = 0;
    for (int b = 0; space->constrained && b < layout->batch_count; b++)
        for (int64_t i = 0; i < layout->batches[b].owned; i++)
            count += space->constrained[layout_entry(layout, b, i)];
    return count;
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
    REQUIRE(all || (component >= 0 && component < space->components),
            "component %d cannot be constrained: the space has components 0 to %d", component,
            space->components - 1);
    REQUIRE(!space->constraints_in_use, "the space is already an active field of an operator; "
                                        "constrain it before asking a region for its fields");
    const int64_t node_count = space->numbering->node_count;
    SCOPED int *indices = NULL;
    TRY(ALLOCATE(indices, node_count));
    TRY(find_node_groups(space, group_count, groups, indices));
    int64_t count = 0;
    for (int64_t node = 0; node < node_count; node++)
        count += indices[node] >= 0;
    elstar_team *team = space->domain->mesh->team;
    if (team_sum(team, count) > 0 && !space->constrained)
        TRY(ALLOCATE(space->constrained, node_count * space->components));
    const int first = all ? 0 : component, end = all ? space->components : component + 1;
    for (int64_t node = 0; node < node_count; node++)
        for (int c = first; indices[node] >= 0 && c < end; c++)
            space->constrained[space_entry(space, node, c)] = 1;
    space->total_constrained_count = team_sum(team, count_owned_constraints(space));
    return ELSTAR_OK;
}

/* On this rank. */
static bool is_empty(const elstar_space *space)
{
    return space->numbering->node_count == 0;
}

elstar_status elstar_space_mark_boundary(const elstar_space *space, const char *group,
                                         uint8_t *marks)
{
    REQUIRE_GIVEN(space);
    REQUIRE(marks || is_empty(space), "%s: marks is NULL", __func__);
    SCOPED int *indices = NULL;
    TRY(ALLOCATE(indices, space->numbering->node_count));
    TRY(find_node_groups(space, 1, &group, indices));
    for (int64_t node = 0; node < space->numbering->node_count; node++)
        if (indices[node] >= 0)
            marks[node] = 1;
    return ELSTAR_OK;
}

elstar_status elstar_space_node_groups(const elstar_space *space, int group_count,
                                       const char *const *groups, int *indices)
{
    REQUIRE_GIVEN(space);
    REQUIRE(indices || is_empty(space), "%s: indices is NULL", __func__);
    return find_node_groups(space, group_count, groups, indices);
}

elstar_status elstar_space_coordinates(const elstar_space *space, double *coordinates)
{
    REQUIRE_GIVEN(space);
    REQUIRE(coordinates || is_empty(space), "%s: coordinates is NULL", __func__);
    return numbering_coordinates(space->numbering, space->domain->mesh, ELSTAR_GAUSS_LOBATTO,
                                 coordinates);
}

elstar_status elstar_space_cell_nodes(const elstar_space *space, int64_t *nodes)
{
    REQUIRE_GIVEN(space);
    REQUIRE(nodes || is_empty(space), "%s: nodes is NULL", __func__);
    numbering_list(space->numbering, nodes);
    return ELSTAR_OK;
}

elstar_status space_restriction(elstar_space *space, const element_set *elements, bool active,
                                elstar_restriction *kept[2], elstar_restriction **restriction)
{
    const bool masked = active && space->constrained;
    if (!kept[masked])
        TRY(domain_restrict(space->domain, elements, space->numbering, space->layout,
                            masked ? space->constrained : NULL, &kept[masked]));
    if (active)
        space->constraints_in_use = true;
    *restriction = kept[masked];
    return ELSTAR_OK;
}
