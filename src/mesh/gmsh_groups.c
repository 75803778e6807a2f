/* Turns Gmsh's physical groups into groups of cells and of their sides. */
#include "mesh/gmsh_file.h"

/* How a side element with these corners, in Gmsh's order, lies on a cell's side. */
typedef enum fit { FIT_NONE, FIT_INWARD, FIT_OUTWARD } fit;

/* `outward` has the side's corners in a frame that gives the outward normal. */
static fit fit_side(int corner_count, const mesh_index *corners, const mesh_index *outward)
{
    for (int orientation = 0; orientation < (corner_count == 4 ? ORIENTATION_COUNT : corner_count);
         orientation++) {
        bool same = true;
        for (int c = 0; same && c < corner_count; c++) /* Gmsh goes round: 0, 1, 3, 2 */
            same = corners[c] == outward[orientation_apply(orientation, 2, c ^ c >> 1)];
        if (same)
            return orientation_mirrors(orientation) ? FIT_INWARD : FIT_OUTWARD;
    }
    return FIT_NONE;
}

static mesh_index least_node(int count, const mesh_index *nodes)
{
    mesh_index least = nodes[0];
    for (int i = 1; i < count; i++)
        least = MIN(least, nodes[i]);
    return least;
}

/* Sets sides[element] for the elements that are a side of a cell. Between two cells it is the side
 * that the element's normal points out of, so that an interior surface keeps its orientation. */
static elstar_status find_sides(const gmsh_file *file, const elstar_mesh *mesh, int64_t *sides)
{
    const int dimension = mesh->dimension, corner_count = 1 << (dimension - 1);
    SCOPED_TABLE table elements = {0}; /* by their least corner */
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_element *element = &file->elements[e];
        const gmsh_shape *shape = element->type->shape;
        sides[e] = -1;
        if (shape->dimension == dimension - 1 && gmsh_shape_is_tensor(shape))
            TRY(table_add(&elements, least_node(corner_count, &file->element_nodes[element->first]),
                          e));
    }
    int corners[MAX_SIDES][MAX_SIDE_CORNERS] = {{0}};
    for (int side = 0; side < 2 * dimension; side++)
        for (int c = 0; c < corner_count; c++)
            corners[side][c] = cell_outward_side_node(dimension, 2, side, c);

    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (int side = 0; side < 2 * dimension; side++) {
            mesh_index outward[MAX_SIDE_CORNERS] = {0};
            for (int c = 0; c < corner_count; c++)
                outward[c] = mesh_corner(mesh, cell, corners[side][c]);
            for (const table_entry *entry =
                     table_find(&elements, least_node(corner_count, outward));
                 entry; entry = table_next(&elements, entry)) {
                const int64_t first = file->elements[entry->value].first;
                const fit how = fit_side(corner_count, &file->element_nodes[first], outward);
                if ((how != FIT_NONE && sides[entry->value] < 0) ||
                    (how == FIT_OUTWARD && (dimension > 1 || side == 1)))
                    sides[entry->value] = side_code(cell, side);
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

elstar_status gmsh_add_groups(const gmsh_file *self, const int64_t *cells, elstar_mesh *mesh)
{
    SCOPED int64_t *sides = NULL;
    TRY(ALLOCATE(sides, self->element_count));
    TRY(find_sides(self, mesh, sides));
    TRY(add_groups(self, true, sides, mesh));
    TRY(add_groups(self, false, cells, mesh));
    if (mesh->groups)
        qsort(mesh->groups, (size_t)mesh->group_count, sizeof *mesh->groups, compare_groups);
    return ELSTAR_OK;
}
