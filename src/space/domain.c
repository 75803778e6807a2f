/* A mesh cut into batches, and sets of its cells or sides. */
#include "batch/order.h"
#include "element/restriction.h"
#include "exec/runtime.h"
#include "space/space.h"

static void element_set_clear(void *self)
{
    element_set *elements = self;
    for (int precision = 0; precision < PRECISION_COUNT; precision++) {
        elstar_restriction_destroy(elements->coordinate_restrictions[precision]);
        elstar_restriction_destroy(elements->jacobian_restrictions[precision]);
        elstar_vector_destroy(elements->jacobians[precision]);
    }
    elstar_partition_destroy(elements->partition);
    free(elements->members);
    free(elements->groups);
}

static void domain_clear(void *self)
{
    domain *cleared = self;
    for (int precision = 0; precision < PRECISION_COUNT; precision++)
        elstar_vector_destroy(cleared->coordinates[precision]);
    for (int family = 0; family < SHAPE_COUNT; family++)
        object_release(cleared->cells[family]);
    elstar_partition_destroy(cleared->partition);
    object_release(cleared->mesh);
    object_release(cleared->runtime);
    pthread_mutex_destroy(&cleared->lock);
}

static elstar_status create_partition(domain *self, int batch_count, int64_t bytes_per_cell)
{
    const elstar_mesh *mesh = self->mesh;
    SCOPED_OBJECT numbering *linear = NULL;
    SCOPED int64_t *vertices = NULL, *global_vertices = NULL, *numbers = NULL;
    SCOPED double *centroids = NULL;
    TRY(numbering_create(mesh->topology, 1, &linear));
    TRY(ALLOCATE_UNSET(vertices, mesh->cell_count * linear->nodes_per_cell));
    numbering_list(linear, vertices);
    TRY(numbering_global_nodes(linear, &global_vertices));
    TRY(mesh_centroids(mesh, &centroids));
    if (mesh->labels)
        TRY(ALLOCATE(numbers, mesh->cell_count));
    for (int64_t cell = 0; numbers && cell < mesh->cell_count; cell++)
        numbers[cell] = mesh->labels[cell].number;
    const elstar_partition_options options = {.size = sizeof options,
                                              .cell_count = mesh->cell_count,
                                              .nodes = vertices,
                                              .nodes_per_cell = linear->nodes_per_cell,
                                              .global_nodes = global_vertices,
                                              .global_cells = numbers,
                                              .centroids = centroids,
                                              .dimension = mesh->axes,
                                              .batch_count = batch_count,
                                              .bytes_per_cell = bytes_per_cell};
    return elstar_partition_create(self->runtime, &options, &self->partition);
}

static int64_t parent_cell(const element_set *elements, int64_t element)
{
    if (!elements->members)
        return element;
    return elements->of_sides ? side_cell(elements->members[element]) : elements->members[element];
}

static const cell_shape *member_shape(const elstar_mesh *mesh, bool of_sides, int64_t member)
{
    return of_sides ? mesh_side(mesh, member)->shape : mesh_shape(mesh, member);
}

/* Takes the `own_count` members that have this shape, and their `groups` unless that is NULL. */
static elstar_status create_subset(const domain *self, bool of_sides, const cell_shape *shape,
                                   int64_t own_count, const int64_t *members, const int *groups,
                                   element_set **result)
{
    TRY(OBJECT_CREATE(*result, element_set_clear));
    element_set *elements = *result;
    elements->shape = shape;
    elements->of_sides = of_sides;
    elements->total_count = team_sum(self->mesh->team, own_count);
    SCOPED int64_t *parents = NULL;
    TRY(ALLOCATE_UNSET(elements->members, own_count));
    TRY(ALLOCATE_UNSET(parents, own_count));
    if (groups)
        TRY(ALLOCATE(elements->groups, own_count));
    for (int64_t i = 0; elements->count < own_count; i++)
        if (member_shape(self->mesh, of_sides, members[i]) == shape) {
            elements->members[elements->count] = members[i];
            if (groups)
                elements->groups[elements->count] = groups[i];
            parents[elements->count] = parent_cell(elements, elements->count);
            elements->count++;
        }
    return elstar_partition_create_subset(self->partition, own_count, parents,
                                          &elements->partition);
}

typedef struct member_list {
    int64_t count, member_capacity, group_capacity;
    int64_t *members, *groups;
    bool *taken; /* by mesh_member_key() */
} member_list;

static void member_list_clear(member_list *list)
{
    free(list->members);
    free(list->groups);
    free(list->taken);
}

/* Takes what is not yet taken of one of the options' `groups`, or after those of an excluded one.
 */
static elstar_status take_group(const elstar_mesh *mesh, const elstar_region_options *options,
                                int g, member_list *list)
{
    const int excluded = g - options->group_count;
    REQUIRE(excluded < 0 || (options->excluded && options->excluded[excluded]),
            "`excluded_count` is %d, but name %d in `excluded` is NULL", options->excluded_count,
            excluded);
    const elstar_region_options one = {.boundary = options->boundary,
                                       .group = excluded < 0 ? options->groups[g]
                                                             : options->excluded[excluded]};
    if (excluded >= 0 && mesh_group_is_below_sides(mesh, one.boundary, one.group))
        return ELSTAR_OK;
    SCOPED int64_t *members = NULL;
    int64_t count = 0;
    TRY(mesh_select(mesh, &one, &count, &members));
    TRY(RESERVE(list->members, list->member_capacity, list->count + count + 1));
    TRY(RESERVE(list->groups, list->group_capacity, list->count + count + 1));
    for (int64_t i = 0; i < count; i++) {
        bool *taken = &list->taken[mesh_member_key(mesh, options->boundary, members[i])];
        if (!*taken && excluded < 0) {
            list->members[list->count] = members[i];
            list->groups[list->count++] = g;
        }
        *taken = *taken || excluded >= 0 || !options->repeated;
    }
    return ELSTAR_OK;
}

/* As mesh_select(), for the options' `groups`, with the index of the group of each member. The
 * caller frees both arrays, also on failure. */
static elstar_status select_groups(const elstar_mesh *mesh, const elstar_region_options *options,
                                   int64_t *count, int64_t **members, int **groups)
{
    __attribute__((cleanup(member_list_clear))) member_list list = {0};
    TRY(ALLOCATE(list.taken, mesh_member_key_count(mesh, options->boundary)));
    for (int g = options->group_count + options->excluded_count - 1; g >= 0; g--)
        TRY(take_group(mesh, options, g, &list));
    /* The groups came from the last to the first, which is undone for a member of several. */
    for (int64_t i = 0, j = list.count - 1; options->repeated && i < j; i++, j--) {
        const int64_t member = list.members[i], group = list.groups[i];
        list.members[i] = list.members[j];
        list.groups[i] = list.groups[j];
        list.members[j] = member;
        list.groups[j] = group;
    }
    TRY(sort_by_key(list.count, (uint64_t *)list.members, list.groups));
    TRY(ALLOCATE_UNSET(*groups, list.count));
    for (*count = 0; *count < list.count; ++*count)
        (*groups)[*count] = (int)list.groups[*count];
    *members = TAKE(list.members);
    return ELSTAR_OK;
}

static elstar_status select_by_shape(const domain *self, const elstar_region_options *options,
                                     element_set *result[SHAPE_COUNT])
{
    const elstar_mesh *mesh = self->mesh;
    const bool of_sides = options->boundary;
    SCOPED int64_t *members = NULL;
    int64_t stored = 0, counts[SHAPE_COUNT] = {0}, totals[SHAPE_COUNT] = {0};
    SCOPED int *groups = NULL;
    TRY(options->group_count > 0 ? select_groups(mesh, options, &stored, &members, &groups)
                                 : mesh_select(mesh, options, &stored, &members));
    for (int64_t i = 0, count = 0; i < stored; i++)
        if ((of_sides ? side_cell(members[i]) : members[i]) < mesh->cell_count) {
            const elstar_shape family = member_shape(mesh, of_sides, members[i])->family;
            totals[family] = ++counts[family];
            if (groups)
                groups[count] = groups[i];
            members[count++] = members[i];
        }
    team_reduce_integers(mesh->team, ELSTAR_REDUCE_SUM, SHAPE_COUNT, totals);
    bool empty = true;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (totals[family] > 0) {
            empty = false;
            TRY(create_subset(self, of_sides,
                              cell_shape_of((elstar_shape)family, mesh->dimension - of_sides),
                              counts[family], members, groups, &result[family]));
        }
    const cell_shape *any = mesh->blocks[mesh->family].shape;
    any = of_sides ? any->sides[0].shape : any;
    return empty ? create_subset(self, of_sides, any, 0, members, NULL, &result[any->family])
                 : ELSTAR_OK;
}

elstar_status domain_create(elstar_runtime *runtime, elstar_mesh *mesh, int batch_count,
                            int64_t bytes_per_cell, domain **result)
{
    REQUIRE(mesh->team == runtime->team,
            "the mesh and the runtime have different teams; give the runtime's to "
            "elstar_mesh_distribute() or elstar_mesh_create_box()");
    SCOPED_OBJECT domain *self = NULL;
    TRY(OBJECT_CREATE(self, domain_clear));
    pthread_mutex_init(&self->lock, NULL);
    self->runtime = object_retain(runtime);
    self->mesh = object_retain(mesh);
    TRY(create_partition(self, batch_count, bytes_per_cell));
    if (mesh->families) {
        TRY(select_by_shape(self, &(elstar_region_options){0}, self->cells));
    } else {
        element_set **all = &self->cells[mesh->family];
        TRY(OBJECT_CREATE(*all, element_set_clear));
        (*all)->shape = mesh->blocks[mesh->family].shape;
        (*all)->total_count = mesh->total_cell_count;
        (*all)->count = mesh->cell_count;
        (*all)->partition = object_retain(self->partition);
    }
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status domain_select(domain *self, const elstar_region_options *options,
                            element_set *result[SHAPE_COUNT])
{
    if (options->boundary || options->group || options->group_count > 0 ||
        options->excluded_count > 0)
        return select_by_shape(self, options, result);
    for (int family = 0; family < SHAPE_COUNT; family++)
        result[family] = object_retain(self->cells[family]);
    return ELSTAR_OK;
}

elstar_status domain_select_cells_of(const domain *self, const element_set *sides,
                                     elstar_shape family, int number, element_set **result)
{
    SCOPED int64_t *cells = NULL;
    SCOPED int *groups = NULL;
    TRY(ALLOCATE(cells, sides->count));
    if (sides->groups)
        TRY(ALLOCATE(groups, sides->count));
    int64_t count = 0;
    for (int64_t i = 0; i < sides->count; i++) {
        cells[count] = side_cell(sides->members[i]);
        if (groups)
            groups[count] = sides->groups[i];
        count += side_number(sides->members[i]) == number &&
                 mesh_family(self->mesh, cells[count]) == family;
    }
    *result = NULL;
    if (team_sum(self->mesh->team, count) == 0)
        return ELSTAR_OK;
    TRY(create_subset(self, false, self->mesh->blocks[family].shape, count, cells, groups, result));
    (*result)->seen_from = number + 1;
    return ELSTAR_OK;
}

void element_nodes_clear(element_nodes *self)
{
    side_lattices_clear(&self->sides);
}

elstar_status element_nodes_begin(element_nodes *self, const elstar_mesh *mesh,
                                  const element_set *elements, const numbering *numbers)
{
    const int degree = numbers ? numbers->degree : mesh->order;
    *self = (element_nodes){.mesh = mesh,
                            .elements = elements,
                            .numbers = numbers,
                            .count = cell_node_count(elements->shape, degree)};
    return elements->of_sides ? side_lattices_fill(&self->sides, mesh, degree) : ELSTAR_OK;
}

/* Which of its cell's nodes an element has, or NULL for all. */
static const int *nodes_in_cell(const element_nodes *self, int64_t element)
{
    if (!self->elements->of_sides)
        return NULL;
    const int64_t side = self->elements->members[element];
    return self->sides.nodes[mesh_family(self->mesh, side_cell(side))][side_number(side)];
}

void element_nodes_list(const void *lister, int64_t element, int64_t *nodes)
{
    const element_nodes *self = lister;
    const int64_t cell = parent_cell(self->elements, element);
    const int *on_side = nodes_in_cell(self, element);
    if (!self->numbers)
        for (int n = 0; n < self->count; n++)
            nodes[n] =
                self->mesh->nodes[cell * self->mesh->nodes_per_cell + (on_side ? on_side[n] : n)];
    else if (on_side)
        for (int n = 0; n < self->count; n++)
            nodes[n] = numbering_node(self->numbers, cell, on_side[n]);
    else
        numbering_list_cell(self->numbers, cell, nodes);
}

/* The periodic images of the elements' nodes, as [element][node]. */
static elstar_status list_images(const element_nodes *self, const space_turns *turns,
                                 mesh_index **images)
{
    TRY(ALLOCATE(*images, self->elements->count * self->count));
    for (int64_t element = 0; element < self->elements->count; element++) {
        const int64_t cell = parent_cell(self->elements, element);
        const node_place *places = self->numbers->places[mesh_family(self->mesh, cell)];
        const int *on_side = nodes_in_cell(self, element);
        for (int n = 0; n < self->count; n++)
            (*images)[element * self->count + n] =
                turns_node_image(turns, self->numbers, cell, &places[on_side ? on_side[n] : n]);
    }
    return ELSTAR_OK;
}

/* Gives the restriction a matrix for each image that it sees with another frame than the identity,
 * and replaces `images` by their numbers. */
static elstar_status set_turns(const space_turns *turns, int64_t count, mesh_index *images,
                               elstar_restriction *restriction)
{
    enum { UNSEEN = 0, IDENTITY = -1 };
    SCOPED mesh_index *numbers = NULL; /* [image] */
    SCOPED mat3 *matrices = NULL;
    TRY(ALLOCATE(numbers, turns->image_count));
    TRY(ALLOCATE(matrices, turns->image_count));
    mesh_index matrix_count = 1;
    for (int64_t i = 0; i < count; i++) {
        mesh_index *number = &numbers[images[i]];
        if (*number == UNSEEN) {
            const mat3 frame = turns_frame(turns, images[i]);
            *number = mat3_is_identity(&frame) ? IDENTITY : matrix_count++;
            matrices[MAX(*number, 0)] = frame;
        }
        images[i] = MAX(*number, 0);
    }
    _Static_assert(sizeof(mat3) == TURN_SCALARS * sizeof(double), "a mat3 is a turn's matrix");
    return restriction_set_turns(restriction, images, matrix_count, (const double *)matrices);
}

static elstar_status restrict_turned(const element_nodes *lister, elstar_layout *layout,
                                     elstar_restriction_options options,
                                     const struct node_lists *lists, const space_turns *turns,
                                     const elstar_restriction *like,
                                     elstar_restriction **restriction)
{
    SCOPED mesh_index *images = NULL;
    SCOPED_OBJECT elstar_restriction *made = NULL;
    options.elements = lister->elements->members ? lister->elements->partition : NULL;
    TRY(restriction_create_of_nodes(layout, &options, lists, like, &made));
    if (turns) {
        TRY(list_images(lister, turns, &images));
        TRY(set_turns(turns, lister->elements->count * lister->count, images, made));
    }
    *restriction = TAKE(made);
    return ELSTAR_OK;
}

elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, const space_turns *turns,
                              const elstar_restriction *like, elstar_restriction **restriction)
{
    SCOPED_ELEMENT_NODES element_nodes lister = {0};
    TRY(element_nodes_begin(&lister, self->mesh, elements, nodes));
    /* Only periodicity can join a cell to itself, but a cell may give several of its inner nodes
     * one node of the geometry. */
    const struct node_lists lists = {.per_element = lister.count,
                                     .function = element_nodes_list,
                                     .data = &lister,
                                     .distinct =
                                         nodes ? !self->mesh->periodic : self->mesh->order == 1};
    return restrict_turned(&lister, layout,
                           (elstar_restriction_options){.constrained = constrained}, &lists, turns,
                           like, restriction);
}

typedef struct embedded_nodes {
    const element_nodes *lister;
    const elstar_space *space;
    int64_t offset;
} embedded_nodes;

static void list_embedded(const void *data, int64_t element, int64_t *nodes)
{
    const embedded_nodes *self = data;
    element_nodes_list(self->lister, element, nodes);
    for (int n = 0; n < self->lister->count; n++)
        nodes[n] = self->offset + space_entry(self->space, nodes[n], 0);
}

elstar_status domain_restrict_within(const element_set *elements, const elstar_space *space,
                                     elstar_layout *layout, int64_t offset,
                                     const uint8_t *constrained, elstar_restriction **restriction)
{
    const elstar_mesh *mesh = space->domain->mesh;
    SCOPED_ELEMENT_NODES element_nodes lister = {0};
    TRY(element_nodes_begin(&lister, mesh, elements, space->numbering));
    const struct node_lists lists = {.per_element = lister.count,
                                     .function = list_embedded,
                                     .data = &(embedded_nodes){&lister, space, offset},
                                     .distinct = !mesh->periodic};
    const elstar_restriction_options options = {
        .components = space->components,
        .component_stride = space->components > 1 ? MAX(1, space_entry(space, 0, 1)) : 0,
        .constrained = constrained};
    return restrict_turned(&lister, layout, options, &lists, space->turns, NULL, restriction);
}
