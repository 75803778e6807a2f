/* Makes a mesh from the elements of a Gmsh file that have the highest dimension. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "io/gmsh_file.h"
#include "mesh/conversion.h"
#include "mesh/topology.h"

typedef struct cell_choice {
    const gmsh_element *first;
    mesh_sizes sizes; /* with the nodes that cells lack, if they have some on their edges only */
    int64_t *cells;   /* [element]: the cell that it is, or -1 */
} cell_choice;

/* The fewest axes, from x on, outside of which the cells' coordinates are constant. */
static int count_axes(const gmsh_file *file, int dimension)
{
    double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_element *element = &file->elements[e];
        const int count =
            element->type->shape->dimension == dimension ? element->type->node_count : 0;
        for (int n = 0; n < count; n++)
            for (int axis = 0; axis < 3; axis++) {
                const double x = file->nodes[file->element_nodes[element->first + n]].point[axis];
                lower[axis] = MIN(x, lower[axis]);
                upper[axis] = MAX(x, upper[axis]);
            }
    }
    const double size = upper[0] - lower[0] + upper[1] - lower[1] + upper[2] - lower[2];
    int axes = 3;
    while (axes > MAX(dimension, 1) && !(upper[axes - 1] - lower[axes - 1] > 1e-10 * size))
        axes--;
    return axes;
}

/* The surface of a solid is a domain in its own right, but its outline hardly ever is. */
static elstar_status check_dimension(const gmsh_file *file, const gmsh_element *first, int axes)
{
    static const char *const groups[4] = {NULL, "Curve", "Surface", "Volume"};
    const int dimension = first->type->shape->dimension,
              model = MIN(MAX(file->model_dimension, 1), 3);
    if (dimension < MIN(model, 2))
        return FAIL_AT(&file->input, first->place,
                       "only %s were saved; Gmsh saves only what is in a physical group, so add a "
                       "Physical %s, and mesh with gmsh -%d%s",
                       dimension > 0 ? "lines" : "points", groups[model], model,
                       dimension > 0 ? "; if they are the domain, delete what they bound" : "");
    /* Without a model to say so, this is far more often a boundary than a curve. */
    if (dimension == 1 && axes > 1 && file->model_dimension == 0)
        return FAIL_AT(&file->input, first->place,
                       "only lines were saved; if they bound the domain, add a Physical Surface, "
                       "and mesh with gmsh -2; if they are the domain, save it in format 4.1");
    return ELSTAR_OK;
}

/* Format 2.2 repeats an element for each of its groups. */
static const gmsh_element *find_original(const gmsh_file *file, const table *by_first_node,
                                         const gmsh_element *element)
{
    const mesh_index *nodes = &file->element_nodes[element->first];
    for (const table_entry *entry = table_find(by_first_node, nodes[0]); entry;
         entry = table_next(by_first_node, entry)) {
        const gmsh_element *other = &file->elements[entry->value];
        if (other->type == element->type &&
            memcmp(&file->element_nodes[other->first], nodes,
                   (size_t)element->type->node_count * sizeof *nodes) == 0)
            return other;
    }
    return NULL;
}

static elstar_status choose_cells(const gmsh_file *file, cell_choice *choice)
{
    choice->first = file->elements;
    for (int64_t e = 0; e < file->element_count; e++)
        if (file->elements[e].type->shape->dimension > choice->first->type->shape->dimension)
            choice->first = &file->elements[e];
    const int dimension = choice->first->type->shape->dimension;
    mesh_sizes *sizes = &choice->sizes;
    *sizes = (mesh_sizes){.dimension = dimension,
                          .axes = dimension == 3 ? 3 : count_axes(file, dimension),
                          .order = choice->first->type->order,
                          .node_count = file->node_tags.count};
    memcpy(sizes->place, file->nodes[file->element_nodes[choice->first->first]].point,
           sizeof sizes->place);
    TRY(check_dimension(file, choice->first, sizes->axes));

    int64_t cell_count = 0;
    SCOPED_TABLE table by_first_node = {0};
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_element *element = &file->elements[e];
        choice->cells[e] = -1;
        if (element->type->shape->dimension != dimension)
            continue;
        if (element->type->order != sizes->order)
            return FAIL_AT(&file->input, element->place,
                           "cell %" PRId64 " has order %d, but cell %" PRId64
                           " has order %d; in Gmsh, set one Mesh.ElementOrder for all",
                           element->tag, element->type->order, choice->first->tag, sizes->order);
        const gmsh_element *original = find_original(file, &by_first_node, element);
        if (original) {
            choice->cells[e] = choice->cells[original - file->elements];
            continue;
        }
        TRY(table_add(&by_first_node, file->element_nodes[element->first], e));
        const cell_shape *shape = element->type->shape;
        choice->cells[e] = cell_count++;
        sizes->cell_counts[shape->family]++;
        sizes->node_count += cell_node_count(shape, sizes->order) - element->type->node_count;
    }
    return ELSTAR_OK;
}

static elstar_status copy_cells(const gmsh_file *file, const cell_choice *choice, elstar_mesh *mesh)
{
    int64_t node_count = 0;
    for (; node_count < file->node_tags.count; node_count++)
        for (int axis = 0; axis < mesh->axes; axis++)
            mesh->coordinates[node_count * mesh->axes + axis] = file->nodes[node_count].point[axis];

    SCOPED_CONVERSIONS conversions all = {.node_order = ELSTAR_ORDER_GMSH};
    for (int64_t e = 0, cell = 0; e < file->element_count; e++) {
        if (choice->cells[e] != cell)
            continue;
        const gmsh_element *element = &file->elements[e];
        const cell_shape *shape = element->type->shape;
        const conversion *how = NULL;
        TRY(conversions_find(&all, shape, mesh->order, element->type->edges_only, &how));
        mesh_index *nodes = mesh_begin_cell(mesh, cell, shape);
        for (int n = 0; n < element->type->node_count; n++)
            nodes[how->places[n]] = file->element_nodes[element->first + n];
        conversion_complete(how, mesh, cell++, &node_count);
    }
    return ELSTAR_OK;
}

/* Completes the message of a failed step with the file's own tags. */
static elstar_status blame(const gmsh_file *file, const cell_choice *choice, mesh_culprit culprit,
                           const char *remedy, elstar_status status)
{
    for (int64_t e = 0; culprit.cell >= 0 && e < file->element_count; e++)
        if (choice->cells[e] == culprit.cell)
            return FAIL_AT(&file->input, file->elements[e].place, "cell %" PRId64 " %s%s",
                           file->elements[e].tag, elstar_error_message(), remedy);
    if (culprit.pair >= 0) {
        const int64_t *pair = &file->pairs[2 * culprit.pair];
        return FAIL_AT(&file->input, file->periodic_place, "nodes %" PRId64 " and %" PRId64 " %s%s",
                       file->node_tags.entries[pair[0]].key, file->node_tags.entries[pair[1]].key,
                       elstar_error_message(), remedy);
    }
    return FAIL(status, "%s: %s", file->input.path, elstar_error_message());
}

static elstar_status join_cells(const gmsh_file *file, const cell_choice *choice, bool slits,
                                elstar_mesh *mesh)
{
    mesh_culprit culprit = NO_CULPRIT;
    elstar_status status = topology_create(mesh, &mesh->topology, &culprit);
    if (status != ELSTAR_OK)
        return blame(file, choice, culprit, "", status);
    SCOPED int64_t *sides = NULL;
    TRY(ALLOCATE(sides, file->element_count));
    TRY(gmsh_find_sides(file, mesh, sides));
    status = gmsh_join_periodic(file, sides, mesh, &culprit);
    if (status != ELSTAR_OK)
        return blame(
            file, choice, culprit,
            "; save both periodic sides, meshed alike, or if $Periodic only served to copy "
            "a mesh, read the mesh without periodicity (--no-periodic, or the option "
            "`ignore_periodic`)",
            status);
    status = slits ? ELSTAR_OK : mesh_check_contacts(mesh, &culprit);
    if (status != ELSTAR_OK)
        return blame(
            file, choice, culprit,
            "; to join the parts in Gmsh, put `Coherence;` or BooleanFragments after them, "
            "and mesh again; " MESH_SLITS_ADVICE,
            status);
    return gmsh_add_groups(file, choice->cells, sides, mesh);
}

static elstar_status build_mesh(const gmsh_file *file, bool slits, elstar_mesh **result)
{
    SCOPED int64_t *cells = NULL;
    TRY(ALLOCATE(cells, file->element_count));
    cell_choice choice = {.cells = cells};
    TRY(choose_cells(file, &choice));
    SCOPED_OBJECT elstar_mesh *mesh = NULL;
    TRY(mesh_allocate(&choice.sizes, &mesh));
    TRY(copy_cells(file, &choice, mesh));

    mesh_culprit culprit = NO_CULPRIT;
    const elstar_status status = mesh_orient(mesh, &culprit);
    if (status != ELSTAR_OK)
        return blame(file, &choice, culprit,
                     mesh->order > 1 ? "; in Gmsh, try Mesh.HighOrderOptimize = 2"
                                     : "; mend the geometry there, or use smaller cells",
                     status);
    TRY(join_cells(file, &choice, slits, mesh));
    *result = TAKE(mesh);
    return ELSTAR_OK;
}

elstar_status elstar_mesh_read_gmsh(const char *path, const elstar_gmsh_options *options,
                                    elstar_mesh **mesh)
{
    REQUIRE_GIVEN(mesh);
    *mesh = NULL;
    REQUIRE_GIVEN(path);
    elstar_gmsh_options given;
    TRY(OPTIONS_READ(given, options));
    SCOPED char *data = NULL;
    size_t bytes = 0;
    TRY(file_read(path, &data, &bytes));

    __attribute__((cleanup(gmsh_file_clear)))
    gmsh_file file = {.input = {.path = path, .data = data, .bytes = (int64_t)bytes},
                      .ignore_periodic = given.ignore_periodic};
    const locale_t previous = locale_enter_c();
    const elstar_status status = gmsh_file_parse(&file);
    locale_leave(previous);
    return status == ELSTAR_OK ? build_mesh(&file, given.slits, mesh) : status;
}
