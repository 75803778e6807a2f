/* A mesh cut into batches, and sets of its cells or sides. */
#include "space/domain.h"

#include "batch/order.h"
#include "exec/runtime.h"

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
            parents[elements->count] = element_cell(elements, elements->count);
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

/* Takes the members of group `g` that are still free. Past the options' `groups`, `g` counts their
 * `excluded`, whose members are only marked as taken. */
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
