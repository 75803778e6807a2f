/* Turns Gmsh's physical groups into groups of cells, sides, edges and vertices. */
#include "io/gmsh_file.h"
#include "mesh/outline.h"

static outline outline_of(const gmsh_file *file, const elstar_mesh *mesh, int64_t e)
{
    const gmsh_element *element = &file->elements[e];
    const cell_shape *shape = element->type->shape;
    outline result = {.count = shape->dimension < mesh->dimension ? shape->corner_count : 0};
    for (int c = 0; c < result.count; c++)
        result.corners[c] = file->element_nodes[element->first + c];
    return result;
}

elstar_status gmsh_find_sides(const gmsh_file *file, const elstar_mesh *mesh, int64_t *sides)
{
    SCOPED outline *outlines = NULL;
    TRY(ALLOCATE(outlines, file->element_count));
    for (int64_t e = 0; e < file->element_count; e++)
        outlines[e] = outline_of(file, mesh, e);
    return outlines_find_sides(mesh, file->element_count, outlines, sides);
}

/* Only for the elements that are in groups. */
static elstar_status find_slots(const gmsh_file *file, const elstar_mesh *mesh, table *slots)
{
    SCOPED outline *outlines = NULL;
    int64_t count = 0, capacity = 0;
    for (int64_t m = 0; m < file->membership_count; m++) {
        const int64_t e = file->memberships[m].element;
        if (file->elements[e].type->shape->dimension >= mesh->dimension - 1)
            continue;
        TRY(RESERVE(outlines, capacity, count + 1));
        outlines[count++] = outline_of(file, mesh, e);
    }
    return outlines_find_slots(mesh, count, outlines, slots);
}

static int compare_groups(const void *a, const void *b)
{
    const mesh_group *first = a, *second = b;
    if (first->number == second->number)
        return second->codimension - first->codimension;
    return first->number > second->number ? 1 : -1;
}

/* members[element] is its cell or side, or -1. Edges and vertices have `slots` in its place. */
static elstar_status add_groups(const gmsh_file *file, int codimension, const int64_t *members,
                                const table *slots, elstar_mesh *mesh)
{
    const int dimension = mesh->dimension - codimension;
    SCOPED_TABLE table names = {0}, groups = {0}; /* both by number */
    for (int64_t n = 0; n < file->name_count; n++)
        if (file->names[n].dimension == dimension)
            TRY(table_add(&names, file->names[n].group, n));
    for (int64_t m = 0; m < file->membership_count; m++) {
        const int64_t e = file->memberships[m].element;
        const int number = file->memberships[m].group;
        const outline corners = outline_of(file, mesh, e);
        if (file->elements[e].type->shape->dimension != dimension ||
            (members ? members[e] < 0 : !outline_has_slots(&corners, slots)))
            continue;
        const table_entry *known = table_find(&groups, number);
        mesh_group *group = known ? &mesh->groups[known->value] : NULL;
        if (!group) {
            const table_entry *name = table_find(&names, number);
            TRY(table_add(&groups, number, mesh->group_count));
            TRY(mesh_add_group(mesh, name ? file->names[name->value].text : NULL, number,
                               codimension, &group));
        }
        TRY(members ? mesh_group_add(group, members[e])
                    : outline_add_slots(&corners, slots, group));
    }
    return ELSTAR_OK;
}

elstar_status gmsh_add_groups(const gmsh_file *self, const int64_t *cells, const int64_t *sides,
                              elstar_mesh *mesh)
{
    SCOPED_TABLE table slots = {0};
    TRY(find_slots(self, mesh, &slots));
    TRY(add_groups(self, OF_CELLS, cells, NULL, mesh));
    TRY(add_groups(self, OF_SIDES, sides, NULL, mesh));
    for (int codimension = OF_SIDES + 1; slots.count > 0 && codimension <= mesh->dimension;
         codimension++)
        TRY(add_groups(self, codimension, NULL, &slots, mesh));
    if (mesh->groups)
        qsort(mesh->groups, (size_t)mesh->group_count, sizeof *mesh->groups, compare_groups);
    if (mesh->group_index)
        table_clear(mesh->group_index);
    for (int64_t g = 0; g < mesh->group_count; g++)
        TRY(mesh_index_group(mesh, g));
    return ELSTAR_OK;
}
