/* Boxes of equal cells, optionally periodic and mapped. A rank makes only the cells around its own.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "mesh/room.h"
#include "mesh/split_relations.h"
#include "mesh/subdomain.h"

/* The cells that are made along one direction, of `total`. They are two runs where they wrap round:
 * those below `wrapped`, and then those from `first` on. */
typedef struct row {
    int64_t total, wrapped, first;
    int64_t cells, nodes;
} row;

/* Directions beyond the dimension have one cell and one node. */
typedef struct grid {
    row rows[3];
} grid;

static int64_t row_cell(const row *self, int64_t i)
{
    return i < self->wrapped ? i : self->first + i - self->wrapped;
}

static int64_t row_first_node(const row *self, int order, int64_t i)
{
    return i * order + (self->wrapped > 0 && i >= self->wrapped);
}

/* Cells from `first` to `end` in each direction, and the ranks that share them. */
typedef struct territory {
    int64_t first[3], end[3];
    int first_rank, end_rank;
} territory;

/* Halves the ranks, and the longest direction in proportion, down to the one rank that has `cell`,
 * or with NULL to `rank`. */
static territory find_territory(const grid *sizes, int rank_count, const int64_t *cell, int rank)
{
    territory self = {.end = {sizes->rows[0].total, sizes->rows[1].total, sizes->rows[2].total},
                      .end_rank = rank_count};
    while (self.end_rank - self.first_rank > 1) {
        int d = 0;
        for (int other = 1; other < 3; other++)
            d = self.end[other] - self.first[other] >= self.end[d] - self.first[d] ? other : d;
        const int ranks = self.end_rank - self.first_rank, middle = self.first_rank + ranks / 2;
        const int64_t cut = self.first[d] + llround((double)(self.end[d] - self.first[d]) *
                                                    (middle - self.first_rank) / ranks);
        const bool upper = cell ? cell[d] >= cut : rank >= middle;
        *(upper ? &self.first[d] : &self.end[d]) = cut;
        *(upper ? &self.first_rank : &self.end_rank) = middle;
    }
    return self;
}

/* Cells `first` to `end`, with their neighbours. */
static void fill_row(row *self, int64_t first, int64_t end, bool periodic, int order)
{
    const int64_t total = self->total, count = end - first + 2;
    if (!periodic || count >= total) {
        self->first = periodic ? 0 : MAX(first - 1, 0);
        self->cells = (periodic ? total : MIN(end + 1, total)) - self->first;
    } else {
        self->first = (first - 1 + total) % total;
        self->cells = count;
        self->wrapped = MAX(self->first + count - total, 0);
    }
    self->nodes = row_first_node(self, order, self->cells - 1) + order + 1;
}

static elstar_status check_box(elstar_box_options *box, grid *sizes)
{
    double cell_count = 1;
    for (int d = 0; d < 3; d++)
        sizes->rows[d] = (row){.total = 1, .cells = 1, .nodes = 1};
    for (int d = 0; d < box->dimension; d++) {
        const char axis = "xyz"[d];
        if (box->lower[d] == 0 && box->upper[d] == 0)
            box->upper[d] = 1;
        REQUIRE(box->cells[d] >= 1, "a box needs at least one cell along %c, not %" PRId64, axis,
                box->cells[d]);
        REQUIRE(box->lower[d] < box->upper[d] && isfinite(box->upper[d] - box->lower[d]),
                "a box cannot reach from %g to %g along %c; give finite bounds, the lower first",
                box->lower[d], box->upper[d], axis);
        cell_count *= (double)box->cells[d];
        sizes->rows[d].total = box->cells[d];
    }
    const double most = MESH_MOST_CELLS / 8; /* leaves room for the pieces of cubes */
    REQUIRE(cell_count <= most,
            "the box is too large: it may have %.0f cells, and %d nodes on each rank", most,
            MESH_INDEX_MAX);
    return ELSTAR_OK;
}

static elstar_status size_grid(const elstar_box_options *box, grid *sizes)
{
    const territory own = find_territory(sizes, team_size(box->team), NULL, team_rank(box->team));
    double node_count = 1;
    for (int d = 0; d < box->dimension; d++) {
        fill_row(&sizes->rows[d], own.first[d], own.end[d], box->periodic[d], box->order);
        node_count *= (double)sizes->rows[d].nodes;
    }
    REQUIRE(node_count <= MESH_INDEX_MAX,
            "the box is too large: a mesh has at most %d nodes on each rank", MESH_INDEX_MAX);
    return ELSTAR_OK;
}

/* One division, last, so that what can be represented comes out exactly. */
static double tick(double lower, double upper, int64_t i, int64_t last)
{
    if (i == 0 || i == last)
        return i == 0 ? lower : upper;
    return (double)(((long double)(last - i) * lower + (long double)i * upper) / (long double)last);
}

static elstar_status place_nodes(elstar_mesh *mesh, const elstar_box_options *box,
                                 const grid *sizes)
{
    const int axes = mesh->axes, order = mesh->order;
    int64_t stride = 1;
    for (int d = 0; d < mesh->dimension; stride *= sizes->rows[d++].nodes) {
        const row *own = &sizes->rows[d];
        SCOPED double *ticks = NULL;
        TRY(ALLOCATE(ticks, own->nodes));
        for (int64_t i = 0; i < own->cells; i++)
            for (int n = 0; n <= order; n++)
                ticks[row_first_node(own, order, i) + n] = tick(
                    box->lower[d], box->upper[d], row_cell(own, i) * order + n, own->total * order);
        for (int64_t node = 0; node < mesh->node_count;)
            for (int64_t i = 0; i < own->nodes; i++)
                for (const int64_t end = node + stride; node < end; node++)
                    mesh->coordinates[node * axes + d] = ticks[i];
    }
    return ELSTAR_OK;
}

static void map_nodes(elstar_mesh *mesh, const elstar_box_options *box)
{
    const int axes = mesh->axes;
    for (int64_t node = 0; box->map && node < mesh->node_count; node++) {
        double point[3] = {0}, *stored = &mesh->coordinates[node * axes];
        for (int axis = 0; axis < axes; axis++)
            point[axis] = stored[axis];
        box->map(box->data, point);
        for (int axis = 0; axis < axes; axis++)
            stored[axis] = point[axis];
    }
}

static int64_t grid_node(const grid *sizes, int64_t i, int64_t j, int64_t k)
{
    return i + sizes->rows[0].nodes * (j + sizes->rows[1].nodes * k);
}

static void connect_cells(elstar_mesh *mesh, const grid *sizes)
{
    const int order = mesh->order, width = order + 1;
    const row *rows = sizes->rows;
    const mesh_index *first_cell = mesh->nodes;
    for (int n = 0; n < mesh->nodes_per_cell; n++)
        mesh->nodes[n] =
            (mesh_index)grid_node(sizes, n % width, n / width % width, n / width / width);
    mesh_index *next = mesh->nodes;
    for (int64_t k = 0; k < rows[2].cells; k++)
        for (int64_t j = 0; j < rows[1].cells; j++)
            for (int64_t i = 0; i < rows[0].cells; i++) {
                const int64_t first = grid_node(sizes, row_first_node(&rows[0], order, i),
                                                row_first_node(&rows[1], order, j),
                                                row_first_node(&rows[2], order, k));
                for (int n = 0; n < mesh->nodes_per_cell; n++)
                    *next++ = (mesh_index)(first + first_cell[n]);
            }
}

static void label_cells(elstar_mesh *mesh, const grid *sizes, int rank_count)
{
    const row *rows = sizes->rows;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const int64_t at[3] = {row_cell(&rows[0], cell % rows[0].cells),
                               row_cell(&rows[1], cell / rows[0].cells % rows[1].cells),
                               row_cell(&rows[2], cell / rows[0].cells / rows[1].cells)};
        mesh->labels[cell] =
            (cell_label){.number = at[0] + rows[0].total * (at[1] + rows[1].total * at[2]),
                         .rank = find_territory(sizes, rank_count, at, 0).first_rank};
    }
}

static elstar_status add_side(elstar_mesh *mesh, const grid *sizes, int side, bool periodic)
{
    static const char *const names[MAX_SIDES] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    int64_t stride = 1;
    for (int d = 0; d < side / 2; d++)
        stride *= sizes->rows[d].cells;
    const row *own = &sizes->rows[side / 2];
    const int64_t block = stride * own->cells, across = block - stride;
    const bool has_end[2] = {row_cell(own, 0) == 0,
                             row_cell(own, own->cells - 1) == own->total - 1};

    mesh_group *group = NULL;
    TRY(mesh_add_group(mesh, names[side], side + 1, OF_SIDES, &group));
    if (!has_end[side % 2])
        return ELSTAR_OK;
    for (int64_t first = side % 2 * across; first < mesh->cell_count; first += block)
        for (int64_t cell = first; cell < first + stride; cell++) {
            TRY(mesh_group_add(group, side_code(cell, side)));
            if (periodic && side % 2 == 0 && has_end[1])
                TRY(mesh_add_link(mesh,
                                  (mesh_link){.sides = {side_code(cell, side),
                                                        side_code(cell + across, side + 1)}}));
        }
    return ELSTAR_OK;
}

/* Pyramids also have nodes in the middles of the little cubes between a cube's own. */
static void add_middles(const elstar_mesh *cubes, elstar_mesh *mesh)
{
    const int order = cubes->order, width = order + 1, diagonal = 1 + width + width * width;
    double *next = &mesh->coordinates[3 * cubes->node_count];
    for (int64_t cube = 0; cube < cubes->cell_count; cube++)
        for (int i = 0; i < order * order * order; i++) {
            const int first = i % order + width * (i / order % order + width * (i / order / order));
            const mesh_index *ends = &cubes->nodes[cube * cubes->nodes_per_cell + first];
            for (int64_t axis = 0; axis < 3; axis++)
                *next++ = cubes->coordinates[3 * (int64_t)ends[0] + axis] / 2 +
                          cubes->coordinates[3 * (int64_t)ends[diagonal] + axis] / 2;
        }
}

/* The cube's node that is this one of a piece, or -1 less the number of such a middle. */
static int find_in_cube(const cell_split *split, int order, int piece, int node)
{
    int at[3];
    split_node_place(split, piece, order, node, at);
    const bool is_middle = at[0] % split->degree != 0;
    for (int d = 0; d < 3; d++)
        at[d] /= split->degree;
    return is_middle ? -1 - cell_node(split->whole, order - 1, at)
                     : cell_node(split->whole, order, at);
}

/* Replaces `*mesh` by one whose cells are pieces of its cubes. */
static elstar_status cut_cubes(mesh_sizes sizes, const cell_shape *shape, elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *cubes = TAKE(*mesh);
    SCOPED_MESH_SPLIT mesh_split pieces = {.coarse = cubes,
                                           .of_shapes[ELSTAR_TENSOR] = cell_split_cube(shape)};
    const cell_split *split = &pieces.of_shapes[ELSTAR_TENSOR];
    TRY(mesh_split_count(&pieces));
    const int64_t middles = shape->kind == CELL_PYRAMID ? integer_power(cubes->order, 3) : 0;
    sizes.cell_counts[ELSTAR_TENSOR] = 0;
    sizes.cell_counts[shape->family] = cubes->total_cell_count * split->count;
    sizes.stored_count *= split->count;
    sizes.node_count += middles * cubes->cell_count;
    TRY(mesh_allocate(&sizes, mesh));
    memcpy((*mesh)->coordinates, cubes->coordinates,
           (size_t)(cubes->node_count * cubes->axes) * sizeof *cubes->coordinates);
    if (middles > 0)
        add_middles(cubes, *mesh);

    const int per_piece = (*mesh)->nodes_per_cell, per_cube = split->count * per_piece;
    SCOPED int *places = NULL;
    TRY(ALLOCATE(places, per_cube));
    for (int i = 0; i < per_cube; i++)
        places[i] = find_in_cube(split, cubes->order, i / per_piece, i % per_piece);
    for (int64_t cube = 0; cube < cubes->cell_count; cube++)
        for (int i = 0; i < per_cube; i++)
            (*mesh)->nodes[cube * per_cube + i] =
                places[i] >= 0 ? cubes->nodes[cube * cubes->nodes_per_cell + places[i]]
                               : (mesh_index)(cubes->node_count + cube * middles - 1 - places[i]);
    return split_relations(&pieces, *mesh);
}

static elstar_status plan_share(elstar_box_options *box, grid *sizes, mesh_sizes *cubes)
{
    *cubes = (mesh_sizes){.dimension = box->dimension,
                          .axes = box->axes ? box->axes : box->dimension,
                          .order = box->order,
                          .is_share = box->team != NULL};
    TRY(mesh_check_sizes(cubes, box->shape));
    TRY(check_box(box, sizes));
    TRY(size_grid(box, sizes));
    const row *rows = sizes->rows;
    cubes->node_count = rows[0].nodes * rows[1].nodes * rows[2].nodes;
    cubes->stored_count = rows[0].cells * rows[1].cells * rows[2].cells;
    cubes->cell_counts[ELSTAR_TENSOR] = rows[0].total * rows[1].total * rows[2].total;
    return ELSTAR_OK;
}

static elstar_status check_fit(const elstar_box_options *box, const mesh_sizes *cubes)
{
    const cell_shape *shape = cell_shape_of(box->shape, box->dimension);
    double cells[SHAPE_COUNT] = {0};
    cells[shape->family] = (double)cubes->stored_count *
                           (shape->family == ELSTAR_TENSOR ? 1 : cell_split_cube(shape).count);
    const elstar_status status =
        mesh_check_room(box->team, mesh_estimate_needs(cubes, cells).bytes);
    return status == ELSTAR_OK
               ? ELSTAR_OK
               : FAIL(status, "the box %s; give it fewer cells", elstar_error_message());
}

static elstar_status make_share(const elstar_box_options *box, const grid *sizes, mesh_sizes cubes,
                                elstar_mesh **mesh)
{
    TRY(mesh_allocate(&cubes, mesh));
    TRY(place_nodes(*mesh, box, sizes));
    connect_cells(*mesh, sizes);
    if (box->team)
        label_cells(*mesh, sizes, box->team->size);
    for (int side = 0; side < 2 * box->dimension; side++)
        TRY(add_side(*mesh, sizes, side, box->periodic[side / 2]));
    const cell_shape *shape = cell_shape_of(box->shape, box->dimension);
    if (shape->family != ELSTAR_TENSOR)
        TRY(cut_cubes(cubes, shape, mesh));
    map_nodes(*mesh, box);
    TRY(mesh_finish(*mesh, 0, NULL, true));
    return box->team ? subdomain_trim(box->team, mesh) : ELSTAR_OK;
}

elstar_status elstar_mesh_create_box(const elstar_box_options *options, elstar_mesh **mesh)
{
    REQUIRE_GIVEN(mesh);
    *mesh = NULL;
    REQUIRE_GIVEN(options);
    elstar_box_options box;
    TRY(OPTIONS_READ(box, options));
    box.order = box.order ? box.order : 1;
    box.team = team_if_several(box.team);
    grid sizes;
    mesh_sizes cubes;
    TRY_TOGETHER(box.team, plan_share(&box, &sizes, &cubes));
    TRY(check_fit(&box, &cubes));
    SCOPED_OBJECT elstar_mesh *self = NULL;
    const elstar_status status = make_share(&box, &sizes, cubes, &self);
    TRY(box.team ? subdomain_join(box.team, status, self) : status);
    *mesh = TAKE(self);
    return ELSTAR_OK;
}
