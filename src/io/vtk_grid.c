/* Lagrange cells with fields, and any stretch of the arrays that VTK has for them.
 *
 * Points are numbered in the order in which cells first touch them. So a stretch of points comes
 * from a stretch of cells, and each point takes its values from the first cell that has it.
 *
 * VTK has a number for Lagrange pyramids, but no such cell. So above degree 1, a pyramid is written
 * as two Lagrange tetrahedra on the same points. */
#include "io/vtk_grid.h"

#include "base/parallel.h"
#include "cell/node_order.h"
#include "cell/split.h"

enum { NODES_PER_RUN = 1 << 10, RUNS_PER_STRETCH = 1 << 8 };

static const uint8_t VTK_CELL_TYPES[CELL_KINDS] = {
    [CELL_LINE] = 68,        [CELL_TRIANGLE] = 69,   [CELL_QUADRILATERAL] = 70,
    [CELL_TETRAHEDRON] = 71, [CELL_HEXAHEDRON] = 72, [CELL_PRISM] = 73,
    [CELL_PYRAMID] = 14};

static int own_components(const vtk_grid *grid, int array)
{
    return array == VTK_POINTS ? grid->axes : grid->arrays[array].components;
}

/* ParaView takes only three components for a vector. */
int vtk_components(const vtk_grid *grid, int array)
{
    const int own = own_components(grid, array);
    return array == VTK_POINTS || (own == 2 && grid->axes == 2) ? 3 : own;
}

static elstar_shape family_of(const vtk_grid *grid, int64_t cell)
{
    return grid->points ? mesh_family(grid->points->topology->mesh, cell) : ELSTAR_TENSOR;
}

static int node_count(const struct vtk_index *self, int64_t cell)
{
    const numbering *points = self->grid->points;
    return points ? points->node_counts[family_of(self->grid, cell)] : self->most_nodes;
}

static const struct vtk_form *form_of(const struct vtk_index *self, int64_t cell)
{
    return &self->forms[family_of(self->grid, cell)];
}

/* Fills points[node], and returns one more than the largest. */
static int64_t list_points(const struct vtk_index *self, int64_t cell, int64_t *restrict points)
{
    const numbering *shared = self->grid->points;
    const node_place *places = shared ? shared->places[family_of(self->grid, cell)] : NULL;
    int64_t end = 0;
    for (int n = 0, count = node_count(self, cell); n < count; n++) {
        points[n] = shared ? numbering_node_at(shared, cell, &places[n]) : cell * count + n;
        end = MAX(end, points[n] + 1);
    }
    return end;
}

/* Leaves what each run has by itself in the place of the next. */
static elstar_status count_runs(void *data, struct stretch runs)
{
    struct vtk_index *self = data;
    SCOPED int64_t *points = NULL;
    TRY(ALLOCATE(points, self->most_nodes));
    for (int64_t run = runs.begin; run < runs.end; run++) {
        struct vtk_counts *own = &self->before[run + 1];
        own->cells = MIN((run + 1) * self->cells_per_run, self->grid->cell_count);
        for (int64_t cell = run * self->cells_per_run; cell < own->cells; cell++) {
            const int64_t end = list_points(self, cell, points);
            own->points = MAX(own->points, end);
            const struct vtk_form *form = form_of(self, cell);
            own->pieces += form->piece_count;
            own->entries += (int64_t)form->piece_count * form->piece_nodes;
        }
    }
    return ELSTAR_OK;
}

void vtk_index_clear(struct vtk_index *self)
{
    free(self->orders);
    free(self->before);
}

/* Also fills order[], with one piece's nodes after the other's. */
static struct vtk_form find_form(const cell_shape *shape, int degree, int *order)
{
    if (shape->kind != CELL_PYRAMID || degree == 1) {
        node_order_of_old_vtk(shape, degree, order);
        return (struct vtk_form){1, cell_node_count(shape, degree), VTK_CELL_TYPES[shape->kind]};
    }
    const cell_split split = cell_split_pyramid();
    const int count = cell_node_count(split.shapes[0], degree);
    for (int piece = 0; piece < split.count; piece++, order += count) {
        node_order_of_old_vtk(split.shapes[piece], degree, order);
        for (int n = 0; n < count; n++) {
            int at[3];
            split_node_place(&split, piece, degree, order[n], at);
            order[n] = cell_node(shape, degree, at);
        }
    }
    return (struct vtk_form){split.count, count, VTK_CELL_TYPES[CELL_TETRAHEDRON]};
}

elstar_status vtk_index_create(const vtk_grid *grid, struct vtk_index *self)
{
    const int most = integer_power(grid->degree + 1, grid->dimension);
    *self = (struct vtk_index){
        .grid = grid, .most_nodes = most, .cells_per_run = divide_up(NODES_PER_RUN, most)};
    TRY(ALLOCATE(self->orders, SHAPE_COUNT * most));
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = cell_shape_of((elstar_shape)family, grid->dimension);
        if (shape)
            self->forms[family] = find_form(shape, grid->degree, &self->orders[family * most]);
    }
    self->run_count = divide_up(grid->cell_count, self->cells_per_run);
    TRY(ALLOCATE(self->before, self->run_count + 1));
    TRY(parallel_for(self->run_count, RUNS_PER_STRETCH, count_runs, self));
    for (struct vtk_counts *run = self->before; run < self->before + self->run_count; run++) {
        run[1].points = MAX(run[1].points, run->points);
        run[1].entries += run->entries;
        run[1].pieces += run->pieces;
    }
    return ELSTAR_OK;
}

elstar_status vtk_index_select(struct vtk_index *self, int array)
{
    self->array = array;
    return self->grid->cell_count > 0 ? self->grid->select(self->grid->data, array) : ELSTAR_OK;
}

/* What comes before the last run that begins within these limits. */
static struct vtk_counts find_run(const struct vtk_index *self, int64_t points, int64_t entries,
                                  int64_t pieces)
{
    int64_t low = 0, high = self->run_count;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        const struct vtk_counts *own = &self->before[middle];
        if (own->points <= points && own->entries <= entries && own->pieces <= pieces)
            low = middle;
        else
            high = middle;
    }
    return self->before[low];
}

elstar_status vtk_fill_samples(const void *index, int64_t first, int64_t count, void *items)
{
    const struct vtk_index *self = index;
    const vtk_grid *grid = self->grid;
    const int own = own_components(grid, self->array), padded = vtk_components(grid, self->array);
    const double *padding = self->array == VTK_POINTS ? grid->place : NULL;
    SCOPED int64_t *points = NULL;
    SCOPED double *work = NULL;
    TRY(ALLOCATE(points, self->most_nodes));
    TRY(ALLOCATE(work, 3 * (int64_t)self->most_nodes * own));
    int64_t made = first;
    for (int64_t cell = find_run(self, first, INT64_MAX, INT64_MAX).cells; made < first + count;
         cell++) {
        const int64_t end = list_points(self, cell, points);
        if (end <= made)
            continue;
        const double *samples = grid->sample(grid->data, cell, work);
        for (int64_t n = 0, nodes = node_count(self, cell); n < nodes; n++) {
            if (points[n] < made || points[n] >= first + count)
                continue;
            double *item = (double *)items + (points[n] - first) * padded;
            for (int c = 0; c < padded; c++)
                item[c] = c < own ? samples[n * own + c] : padding ? padding[c] : 0;
        }
        made = end;
    }
    return ELSTAR_OK;
}

elstar_status vtk_fill_connectivity(const void *index, int64_t first, int64_t count, void *items)
{
    const struct vtk_index *self = index;
    SCOPED int64_t *points = NULL;
    TRY(ALLOCATE(points, self->most_nodes));
    const struct vtk_counts run = find_run(self, INT64_MAX, first, INT64_MAX);
    for (int64_t cell = run.cells, item = run.entries - first; item < count; cell++) {
        const int *order = &self->orders[(int)family_of(self->grid, cell) * self->most_nodes];
        list_points(self, cell, points);
        const struct vtk_form *form = form_of(self, cell);
        for (int n = 0; n < form->piece_count * form->piece_nodes; n++, item++)
            if (item >= 0 && item < count)
                ((int64_t *)items)[item] = self->earlier.points + points[order[n]];
    }
    return ELSTAR_OK;
}

elstar_status vtk_fill_offsets(const void *index, int64_t first, int64_t count, void *items)
{
    const struct vtk_index *self = index;
    const struct vtk_counts run = find_run(self, INT64_MAX, INT64_MAX, first);
    int64_t end = self->earlier.entries + run.entries;
    for (int64_t cell = run.cells, item = run.pieces - first; item < count; cell++)
        for (int piece = 0; piece < form_of(self, cell)->piece_count; piece++, item++) {
            end += form_of(self, cell)->piece_nodes;
            if (item >= 0 && item < count)
                ((int64_t *)items)[item] = end;
        }
    return ELSTAR_OK;
}

elstar_status vtk_fill_types(const void *index, int64_t first, int64_t count, void *items)
{
    const struct vtk_index *self = index;
    const struct vtk_counts run = find_run(self, INT64_MAX, INT64_MAX, first);
    for (int64_t cell = run.cells, item = run.pieces - first; item < count; cell++)
        for (int piece = 0; piece < form_of(self, cell)->piece_count; piece++, item++)
            if (item >= 0 && item < count)
                ((uint8_t *)items)[item] = form_of(self, cell)->type;
    return ELSTAR_OK;
}
