/* Boxes of cells whose corners the tests know. */
#include "dg/problem.h"

static const double ORIGIN[3] = {-0.75, 0.25, -0.5}, WIDTHS[3] = {0.5, 0.75, 0.625};

void lattice_bend(void *cells, double *point)
{
    const lattice *box = cells;
    double angles[3] = {0};
    for (int axis = 0; axis < box->dimension; axis++)
        angles[axis] = 2 * M_PI * (point[axis] - box->lower[axis]) / box->length[axis];
    for (int axis = 0; axis < box->dimension; axis++)
        point[axis] += 0.02 * (sin(angles[(axis + 1) % 3] + 1) * cos(angles[(axis + 2) % 3] + 2) +
                               sin(angles[0] + angles[1] + angles[2] + axis) / 2);
}

/* Where a corner of a rotated cell lies, as a bit for each axis. */
static int turned_corner(int dimension, int turn, int corner)
{
    static const int orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0},
                                     {0, 2, 1}, {2, 0, 1}, {2, 1, 0}};
    const int choices = 1 << (dimension - 1), order = turn / choices;
    /* Every second order mirrors the cell, and so does each flip; the last flip evens that out. */
    int flips = turn % choices, place = 0;
    flips |= (__builtin_parity((unsigned)flips) ^ order % 2) << (dimension - 1);
    for (int axis = 0; axis < dimension; axis++)
        place |= (corner >> orders[order][axis] & 1) << axis;
    return place ^ flips;
}

static int vertex_stride(const lattice *box, int axis)
{
    return axis == 0 ? 1 : (box->extent[axis - 1] + 1) * vertex_stride(box, axis - 1);
}

static int vertex_index(const lattice *box, int64_t vertex, int axis)
{
    return (int)vertex / vertex_stride(box, axis) % (box->extent[axis] + 1);
}

/* [cell][corner] */
static int64_t *list_vertices(const lattice *box)
{
    const int corners = 1 << box->dimension;
    const bool random = box->turned && !box->turns;
    const int64_t *order = random ? test_random_order(box->cell_count) : NULL;
    int64_t *vertices = NEW(int64_t, box->cell_count * corners);
    for (int64_t cell = 0; cell < box->cell_count; cell++) {
        int turn = box->turns ? box->turns[cell] : 0;
        if (random)
            turn = (int)test_random_below(rotation_count(box->dimension));
        for (int corner = 0; corner < corners; corner++) {
            const int place = turned_corner(box->dimension, turn, corner);
            int64_t rest = random ? order[cell] : cell;
            for (int axis = 0; axis < box->dimension; rest /= box->extent[axis++])
                vertices[cell * corners + corner] +=
                    (rest % box->extent[axis] + (place >> axis & 1)) * vertex_stride(box, axis);
        }
    }
    return vertices;
}

/* The sides of cells on one side of the box, with the name and number that a box gives them. */
static const elstar_mesh_group *group_on(const lattice *box, const int64_t *vertices, int outer)
{
    const int corners = 1 << box->dimension, end = outer % 2 * box->extent[outer / 2];
    int64_t *cells = NEW(int64_t, box->cell_count), count = 0;
    int *sides = NEW(int, box->cell_count);
    for (int64_t cell = 0; cell < box->cell_count; cell++)
        for (int side = 0; side < 2 * box->dimension; side++) {
            bool lies_on = true;
            for (int corner = 0; corner < corners; corner++)
                if ((corner >> side / 2 & 1) == side % 2)
                    lies_on &=
                        vertex_index(box, vertices[cell * corners + corner], outer / 2) == end;
            if (lies_on) {
                cells[count] = cell;
                sides[count++] = side;
            }
        }
    elstar_mesh_group *group = NEW(elstar_mesh_group, 1);
    *group =
        (elstar_mesh_group){.size = sizeof *group,
                            .name = test_format("%c%s", 'x' + outer / 2, outer % 2 ? "max" : "min"),
                            .number = outer + 1,
                            .count = count,
                            .cells = cells,
                            .sides = sides};
    return group;
}

static elstar_mesh *turned_mesh(const lattice *box, const double *places, const int64_t *vertices)
{
    const int64_t vertex_count = vertex_stride(box, box->dimension);
    const elstar_mesh_group *groups[6];
    for (int outer = 0; outer < 2 * box->dimension; outer++)
        groups[outer] = group_on(box, vertices, outer);
    int64_t *pairs = NEW(int64_t, 6 * vertex_count), count = 0;
    for (int axis = 0; axis < box->dimension; axis++)
        for (int64_t vertex = 0; vertex < vertex_count && box->periodic[axis]; vertex++)
            if (vertex_index(box, vertex, axis) == 0) {
                pairs[2 * count] = vertex;
                pairs[2 * count++ + 1] = vertex + box->extent[axis] * vertex_stride(box, axis);
            }
    return MESH(.dimension = box->dimension, .node_count = vertex_count, .coordinates = places,
                .cell_count = box->cell_count, .cells = vertices, .group_count = 2 * box->dimension,
                .groups = groups, .periodic_count = count, .periodic = pairs);
}

static elstar_mesh *box_mesh(const lattice *box)
{
    elstar_box_options options = {.size = sizeof options, .dimension = box->dimension};
    for (int axis = 0; axis < box->dimension; axis++) {
        options.cells[axis] = box->extent[axis];
        options.lower[axis] = box->lower[axis];
        options.upper[axis] = box->lower[axis] + box->length[axis];
        options.periodic[axis] = box->periodic[axis];
    }
    return make_box(&options);
}

/* By name and by number, xmin twice, and some not at all. */
static void name_boundaries(lattice *box)
{
    static const struct {
        const char *name;
        int side;
    } named[] = {{"ymax", 3}, {"xmin", 0}, {"2", 1}, {"1", 0}};
    for (int side = 0; side < 6; side++)
        box->boundary_numbers[side] = -1;
    for (int i = 0; i < COUNT(named); i++)
        if (!box->periodic[named[i].side / 2]) {
            box->boundary_numbers[named[i].side] = box->boundary_count;
            box->boundaries[box->boundary_count++] = named[i].name;
        }
}

const lattice *lattice_create(lattice options)
{
    static const int default_extents[2][3] = {{7, 5}, {5, 3, 3}};
    const int dimension = options.dimension;
    lattice *box = NEW(lattice, 1);
    *box = options;
    box->turned |= options.turns != NULL;
    box->cell_count = 1;
    assert_that(dimension == 2 || dimension == 3, "a lattice has 2 or 3 dimensions");
    for (int axis = 0; axis < dimension; axis++) {
        if (options.extent[0] == 0)
            box->extent[axis] = default_extents[dimension - 2][axis];
        box->cell_count *= box->extent[axis];
        box->lower[axis] = ORIGIN[axis];
        box->length[axis] = WIDTHS[axis] * box->extent[axis];
    }

    const int64_t vertex_count = vertex_stride(box, dimension);
    double *places = NEW(double, (vertex_count * dimension));
    int inner = 0;
    for (int axis = 0; axis < dimension; axis++) {
        inner += vertex_stride(box, axis);
        for (int64_t vertex = 0; vertex < vertex_count; vertex++)
            places[vertex * dimension + axis] =
                ORIGIN[axis] + WIDTHS[axis] * vertex_index(box, vertex, axis);
    }
    places[inner * dimension] += box->nudge;

    const int64_t *vertices = list_vertices(box), corner_count = box->cell_count << dimension;
    double *corners = NEW(double, 3 * corner_count);
    for (int64_t corner = 0; corner < corner_count; corner++)
        for (int axis = 0; axis < dimension; axis++)
            corners[3 * corner + axis] = places[vertices[corner] * dimension + axis];
    box->corners = corners;
    box->mesh = box->turned ? turned_mesh(box, places, vertices) : box_mesh(box);
    name_boundaries(box);
    return box;
}
