/* Turns Gmsh's physical groups into groups of cells and of their sides. */
#include "io/gmsh_file.h"

/* How a side element with these corners, in Gmsh's order, lies on a cell's side. */
typedef enum fit { FIT_NONE, FIT_INWARD, FIT_OUTWARD } fit;

static fit fit_side(const elstar_mesh *mesh, int64_t code, const mesh_index *corners)
{
    const cell_side *side = mesh_side(mesh, code);
    int images[MAX_SIDE_CORNERS] = {-1, -1, -1, -1};
    for (int c = 0; c < side->shape->corner_count; c++) {
        const int own =
            side->shape->kind == CELL_QUADRILATERAL ? c ^ c >> 1 : c; /* Gmsh goes round */
        for (int image = 0; image < side->shape->corner_count; image++)
            images[own] = corners[c] == mesh_side_corner(mesh, code, image) ? image : images[own];
    }
    const int orientation = cell_find_orientation(side->shape, images);
    if (orientation < 0)
        return FIT_NONE;
    return orientation_mirrors(orientation) == side->faces_inward ? FIT_OUTWARD : FIT_INWARD;
}

static mesh_index least_node(int count, const mesh_index *nodes)
{
    mesh_index least = nodes[0];
    for (int i = 1; i < count; i++)
        least = MIN(least, nodes[i]);
    return least;
}

/* Between two cells an element is the side that its normal points out of, so that an interior
 * surface keeps its orientation. */
elstar_status gmsh_find_sides(const gmsh_file *file, const elstar_mesh *mesh, int64_t *sides)
{
    SCOPED_TABLE table elements = {0}; /* by their least corner */
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_element *element = &file->elements[e];
        const gmsh_shape *shape = element->type->shape;
        sides[e] = -1;
        if (shape->dimension == mesh->dimension - 1)
            TRY(table_add(&elements,
                          least_node(shape->corners, &file->element_nodes[element->first]), e));
    }
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (int number = 0; number < mesh_shape(mesh, cell)->side_count; number++) {
            const int64_t side = side_code(cell, number);
            const int count = mesh_side(mesh, side)->shape->corner_count;
            mesh_index corners[MAX_SIDE_CORNERS] = {0};
            for (int c = 0; c < count; c++)
                corners[c] = mesh_side_corner(mesh, side, c);
            for (const table_entry *entry = table_find(&elements, least_node(count, corners));
                 entry; entry = table_next(&elements, entry)) {
                const gmsh_element *element = &file->elements[entry->value];
                const fit how = element->type->shape->corners == count
                                    ? fit_side(mesh, side, &file->element_nodes[element->first])
                                    : FIT_NONE;
                if (how == FIT_OUTWARD || (how == FIT_INWARD && sides[entry->value] < 0))
                    sides[entry->value] = side;
            }
        }
    return ELSTAR_OK;
}

static int compare_groups(const void *a, const void *b)
{
    const int first = ((const mesh_group *)a)->number, second = ((const mesh_group *)b)->number;
    return (first > second) - (first < second);
}

/* members[element] is its cell or side, or -1. */
static elstar_status add_groups(const gmsh_file *file, bool of_sides, const int64_t *members,
                                elstar_mesh *mesh)
{
    SCOPED_TABLE table names = {0}, groups = {0}; /* both by number */
    for (int64_t n = 0; n < file->name_count; n++)
        if (file->names[n].dimension == mesh->dimension - of_sides)
            TRY(table_add(&names, file->names[n].group, n));
    for (int64_t m = 0; m < file->membership_count; m++) {
        const gmsh_membership *membership = &file->memberships[m];
        if (members[membership->element] < 0)
            continue;
        const table_entry *known = table_find(&groups, membership->group);
        mesh_group *group = known ? &mesh->groups[known->value] : NULL;
        if (!group) {
            const table_entry *name = table_find(&names, membership->group);
            TRY(table_add(&groups, membership->group, mesh->group_count));
            TRY(mesh_add_group(mesh, name ? file->names[name->value].text : NULL, membership->group,
                               of_sides, &group));
        }
        TRY(mesh_group_add(group, members[membership->element]));
    }
    return ELSTAR_OK;
}

elstar_status gmsh_add_groups(const gmsh_file *self, const int64_t *cells, const int64_t *sides,
                              elstar_mesh *mesh)
{
    TRY(add_groups(self, true, sides, mesh));
    TRY(add_groups(self, false, cells, mesh));
    if (mesh->groups)
        qsort(mesh->groups, (size_t)mesh->group_count, sizeof *mesh->groups, compare_groups);
    if (mesh->group_index)
        table_clear(mesh->group_index);
    for (int64_t g = 0; g < mesh->group_count; g++)
        TRY(mesh_index_group(mesh, g));
    return ELSTAR_OK;
}
