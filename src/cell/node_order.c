/* The orders in which file formats list the nodes of a cell.
 *
 * A format lists the nodes inside each entity in turn. Here a word stands for an entity, with the
 * cell's corners in the order of the format's frame for it. */
#include "cell/node_order.h"

#include <string.h>

typedef struct convention {
    const char *words;
    /* The inside of a face or a cell is listed as a smaller one of its shape, not row by row. */
    bool nested;
    bool columns; /* but that of a prism as such a line over each node of such a triangle */
} convention;

static const convention GMSH[CELL_KINDS] = {
    [CELL_LINE] = {.words = "0 1 01"},
    [CELL_TRIANGLE] = {.words = "0 1 2 01 12 20 012", .nested = true},
    [CELL_QUADRILATERAL] = {.words = "0 1 3 2 01 13 32 20 0123", .nested = true},
    [CELL_TETRAHEDRON] = {.words = "0 1 2 3 01 12 20 30 32 31 021 013 032 312 0123",
                          .nested = true},
    [CELL_PRISM] = {.words = "0 1 2 3 4 5 01 02 03 12 14 25 34 35 45 021 345 0134 0325 1245 012345",
                    .nested = true,
                    .columns = true},
    [CELL_PYRAMID] = {.words = "0 1 3 2 4 01 02 04 13 14 32 34 24 014 204 134 324 0213 01234",
                      .nested = true},
    [CELL_HEXAHEDRON] = {.words = "0 1 3 2 4 5 7 6 01 02 04 13 15 32 37 26 45 46 57 76 "
                                  "0213 0145 0426 1357 3276 4567 01234567",
                         .nested = true}};

static const convention VTK[CELL_KINDS] = {
    [CELL_LINE] = {.words = "0 1 01"},
    [CELL_TRIANGLE] = {.words = "0 1 2 01 12 20 012", .nested = true},
    [CELL_QUADRILATERAL] = {.words = "0 1 3 2 01 13 23 02 0123"},
    [CELL_TETRAHEDRON] = {.words = "0 1 2 3 01 12 20 03 13 23 013 231 032 021 0123",
                          .nested = true},
    [CELL_PRISM] = {.words =
                        "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 012 345 0134 1245 2053 012345"},
    /* Up to degree 2. */
    [CELL_PYRAMID] = {.words = "0 1 3 2 4 01 13 32 20 04 14 34 24 0123"},
    [CELL_HEXAHEDRON] = {.words = "0 1 3 2 4 5 7 6 01 13 23 02 45 57 67 46 04 15 37 26 "
                                  "0246 1357 0145 2367 0123 4567 01234567"}};

/* A lattice within the cell's: its first node, and the step along each of its directions. */
typedef struct lattice {
    const cell_shape *shape;
    int degrees[3]; /* by factor */
    int origin[3], steps[3][3];
} lattice;

typedef struct lister {
    const convention *format;
    const cell_shape *shape;
    int degree;
    int *next;
} lister;

static void add_steps(const lattice *grid, const int counts[3], int at[3])
{
    for (int d = 0; d < 3; d++)
        for (int axis = 0; axis < 3; axis++)
            at[axis] += counts[d] * grid->steps[d][axis];
}

/* The lattice of the nodes inside the entity with these corners. */
static lattice inside_entity(const lattice *grid, const char *word, size_t length)
{
    unsigned mask = 0;
    for (size_t c = 0; c < length; c++)
        mask |= 1U << (word[c] - '0');
    lattice part = {.shape = grid->shape->slots[cell_find_slot(grid->shape, mask)].shape};
    int corner[3] = {0}, first[3] = {0};
    cell_node_place(grid->shape, 1, word[0] - '0', corner);
    add_steps(grid, corner, first);
    for (int d = 0; d < part.shape->dimension; d++) {
        cell_node_place(grid->shape, 1, word[part.shape->direction_corners[d]] - '0', corner);
        add_steps(grid, corner, part.steps[d]);
        for (int axis = 0; axis < 3; axis++)
            part.steps[d][axis] -= first[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        part.origin[axis] = grid->origin[axis] + grid->degrees[0] * first[axis];
    add_steps(&part, (const int[3]){1, 1, 1}, part.origin);
    for (int f = 0; f < part.shape->factor_count; f++)
        part.degrees[f] = cell_inner_degree(part.shape, f, grid->degrees[0]);
    return part;
}

/* A pyramid has at most one node here. */
static void list_rows(lister *self, const lattice *grid)
{
    int sizes[3] = {1, 1, 1};
    const int factor_count = MIN(grid->shape->factor_count, 3);
    for (int f = 0; f < factor_count; f++)
        sizes[f] = simplex_node_count(grid->shape->factors[f], grid->degrees[f]);
    for (int node = 0; node < sizes[0] * sizes[1] * sizes[2]; node++) {
        int own[3] = {0}, at[3] = {grid->origin[0], grid->origin[1], grid->origin[2]};
        for (int f = 0, d = 0, rest = node; f < factor_count; rest /= sizes[f++]) {
            int barycentric[4] = {0};
            simplex_node_place(grid->shape->factors[f], grid->degrees[f], rest % sizes[f],
                               barycentric);
            for (int c = 1; c <= grid->shape->factors[f]; c++)
                own[d++] = barycentric[c];
        }
        add_steps(grid, own, at);
        *self->next++ = cell_node(self->shape, self->degree, at);
    }
}

static void list_lattice(lister *self, const lattice *grid);

/* The triangle is listed at the end of the room, from where the lines overtake none of it. */
/* NOLINTNEXTLINE(misc-no-recursion): the degree falls at each level */
static void list_columns(lister *self, const lattice *grid)
{
    lattice base = *grid;
    base.shape = cell_shape_of_kind(CELL_TRIANGLE);
    const int count = simplex_node_count(2, grid->degrees[0]);
    lister feet = *self;
    const int *foot = feet.next += count * grid->degrees[1];
    list_lattice(&feet, &base);
    for (int i = 0; i < count; i++) {
        lattice column = {cell_shape_of_kind(CELL_LINE), {grid->degrees[1]}, {0}, {{0, 0, 1}}};
        cell_node_place(self->shape, self->degree, foot[i], column.origin);
        list_lattice(self, &column);
    }
}

/* All factors of `grid` have the same degree. */
/* NOLINTNEXTLINE(misc-no-recursion): the degree falls at each level */
static void list_lattice(lister *self, const lattice *grid)
{
    if (grid->degrees[0] <= 0) {
        list_rows(self, grid);
        return;
    }
    const convention *own = &self->format[grid->shape->kind];
    for (const char *word = own->words; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const lattice part = inside_entity(grid, word, length);
        if (!own->nested || part.shape->dimension < 2)
            list_rows(self, &part);
        else if (own->columns && part.shape == grid->shape)
            list_columns(self, &part);
        else
            list_lattice(self, &part);
        word += length;
    }
}

static void list_cell(lister self)
{
    list_lattice(&self, &(lattice){.shape = self.shape,
                                   .degrees = {self.degree, self.degree, self.degree},
                                   .steps = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
}

void node_order_of_gmsh(const cell_shape *shape, int degree, int *nodes)
{
    list_cell((lister){GMSH, shape, degree, nodes});
}

void node_order_of_vtk(const cell_shape *shape, int degree, int *nodes)
{
    list_cell((lister){VTK, shape, degree, nodes});
}

void node_order_of_old_vtk(const cell_shape *shape, int degree, int *nodes)
{
    node_order_of_vtk(shape, degree, nodes);
    const int per_edge = degree - 1, first = 8 + 10 * per_edge;
    for (int n = first; shape->kind == CELL_HEXAHEDRON && n < first + per_edge; n++) {
        const int node = nodes[n];
        nodes[n] = nodes[n + per_edge];
        nodes[n + per_edge] = node;
    }
}
