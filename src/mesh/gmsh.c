/* Makes a mesh from the elements of a Gmsh file that have the highest dimension. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "mesh/gmsh_file.h"

typedef struct cell_choice {
    const gmsh_element *first;
    int dimension, order;
    int64_t cell_count;
    int64_t missing_node_count; /* inside cells that have nodes on their edges only */
    int64_t *cells;             /* [element]: the cell that it is, or -1 */
} cell_choice;

static elstar_status refuse_shapes(const gmsh_file *file, int dimension)
{
    char names[64] = "";
    const gmsh_element *first = NULL;
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_shape *shape = file->elements[e].type->shape;
        if (shape->dimension != dimension || gmsh_shape_is_tensor(shape) ||
            strstr(names, shape->name))
            continue;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", first ? " and " : "", shape->name);
        first = first ? first : &file->elements[e];
    }
    if (!first)
        return ELSTAR_OK;
    return FAIL_AT(&file->input, first->place,
                   "the mesh has %s, from cell %" PRId64 " on, but Elstar takes only "
                   "quadrilaterals and hexahedra; in Gmsh, try Mesh.SubdivisionAlgorithm = %d",
                   names, first->tag, dimension - 1);
}

/* Whether the cells stay in a plane of constant z, or on a line of constant y and z. */
static bool is_flat(const gmsh_file *file, int dimension)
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
    double inside = 0, across = 0;
    for (int axis = 0; axis < 3; axis++)
        *(axis < dimension ? &inside : &across) += upper[axis] - lower[axis];
    return !(across > 1e-10 * inside);
}

static elstar_status check_dimension(const gmsh_file *file, const gmsh_element *first)
{
    static const char *const saved[3] = {"points", "lines", "surfaces"};
    static const char *const groups[4] = {NULL, "Curve", "Surface", "Volume"};
    const int dimension = first->type->shape->dimension;
    if (dimension == 3)
        return ELSTAR_OK;
    if (dimension == 0 || file->model_dimension > dimension)
        return FAIL_AT(&file->input, first->place,
                       "only %s were saved; Gmsh saves only what is in a physical group, so add a "
                       "Physical %s, and mesh with gmsh -%d",
                       saved[dimension], groups[MAX(file->model_dimension, 1)],
                       MAX(file->model_dimension, 1));
    if (is_flat(file, dimension))
        return ELSTAR_OK;
    return FAIL_AT(&file->input, first->place,
                   "only %s were saved, and %s is not supported; if they bound the domain, add a "
                   "Physical %s, and mesh with gmsh -%d",
                   saved[dimension],
                   dimension == 1 ? "a curve that is not parallel to the x axis"
                                  : "a surface in 3-D that is not parallel to the xy plane",
                   groups[dimension + 1], dimension + 1);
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
    choice->dimension = choice->first->type->shape->dimension;
    choice->order = choice->first->type->order;
    TRY(refuse_shapes(file, choice->dimension));
    TRY(check_dimension(file, choice->first));

    const int nodes_per_cell = integer_power(choice->order + 1, choice->dimension);
    SCOPED_TABLE table by_first_node = {0};
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_element *element = &file->elements[e];
        choice->cells[e] = -1;
        if (element->type->shape->dimension != choice->dimension)
            continue;
        if (element->type->order != choice->order)
            return FAIL_AT(&file->input, element->place,
                           "cell %" PRId64 " has order %d, but cell %" PRId64
                           " has order %d; in Gmsh, set one Mesh.ElementOrder for all",
                           element->tag, element->type->order, choice->first->tag, choice->order);
        const gmsh_element *original = find_original(file, &by_first_node, element);
        if (original) {
            choice->cells[e] = choice->cells[original - file->elements];
            continue;
        }
        TRY(table_add(&by_first_node, file->element_nodes[element->first], e));
        choice->cells[e] = choice->cell_count++;
        choice->missing_node_count += nodes_per_cell - element->type->node_count;
    }
    return ELSTAR_OK;
}

static elstar_status copy_cells(const gmsh_file *file, const cell_choice *choice, elstar_mesh *mesh)
{
    const int dimension = mesh->dimension;
    int64_t node_count = 0;
    for (; node_count < file->node_tags.count; node_count++)
        for (int axis = 0; axis < dimension; axis++)
            mesh->coordinates[node_count * dimension + axis] = file->nodes[node_count].point[axis];

    SCOPED int *places = NULL;
    SCOPED double *points = NULL;
    TRY(ALLOCATE(places, mesh->nodes_per_cell));
    TRY(ALLOCATE(points, (int64_t)mesh->nodes_per_cell * dimension));
    gmsh_node_places(dimension, mesh->order, places);
    for (int64_t e = 0, cell = 0; e < file->element_count; e++) {
        if (choice->cells[e] != cell)
            continue;
        const gmsh_element *element = &file->elements[e];
        mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
        for (int n = 0; n < element->type->node_count; n++)
            nodes[places[n]] = file->element_nodes[element->first + n];
        if (element->type->node_count < mesh->nodes_per_cell)
            mesh_cell_points(mesh, cell, points);
        for (int n = element->type->node_count; n < mesh->nodes_per_cell; n++) {
            gmsh_blend_edges(dimension, mesh->order, points, places[n],
                             &mesh->coordinates[node_count * dimension]);
            nodes[places[n]] = (mesh_index)node_count++;
        }
        cell++;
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
        return FAIL_AT(&file->input, file->periodic_place,
                       "nodes %" PRId64 " and %" PRId64 " %s; read the mesh without periodicity "
                       "if $Periodic only served to copy a mesh",
                       file->node_tags.entries[pair[0]].key, file->node_tags.entries[pair[1]].key,
                       elstar_error_message());
    }
    return FAIL(status, "%s: %s", file->input.path, elstar_error_message());
}

static elstar_status build_mesh(const gmsh_file *file, elstar_mesh **result)
{
    SCOPED int64_t *cells = NULL;
    TRY(ALLOCATE(cells, file->element_count));
    cell_choice choice = {.cells = cells};
    TRY(choose_cells(file, &choice));
    SCOPED_OBJECT elstar_mesh *mesh = NULL;
    TRY(mesh_allocate(choice.dimension, choice.order,
                      file->node_tags.count + choice.missing_node_count, choice.cell_count, &mesh));
    TRY(copy_cells(file, &choice, mesh));

    mesh_culprit culprit = NO_CULPRIT;
    elstar_status status = mesh_orient(mesh, &culprit);
    if (status != ELSTAR_OK)
        return blame(file, &choice, culprit,
                     mesh->order > 1 ? "; in Gmsh, try Mesh.HighOrderOptimize = 2"
                                     : "; mend the geometry there, or use smaller cells",
                     status);
    status = mesh_connect(mesh, file->pair_count, file->pairs, &culprit);
    if (status != ELSTAR_OK)
        return blame(file, &choice, culprit, "", status);
    TRY(gmsh_add_groups(file, cells, mesh));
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
    return status == ELSTAR_OK ? build_mesh(&file, mesh) : status;
}
