/* Lagrange cells with fields, and any stretch of the arrays that VTK has for them. */
#ifndef ELSTAR_IO_VTK_GRID_H
#define ELSTAR_IO_VTK_GRID_H

#include "mesh/numbering.h"

typedef struct vtk_array {
    const char *name;
    int components;
} vtk_array;

/* Stands for the coordinates, in place of an array's number. */
enum { VTK_POINTS = -1 };

/* A rank's own cells. Points are equally spaced in each, as VTK assumes. */
typedef struct vtk_grid {
    elstar_team *team;
    int dimension, axes, degree;
    const double *place; /* [3]: the coordinates beyond `axes`; NULL for zeros */
    int64_t cell_count;
    const numbering *points; /* NULL for tensor cells that each have their own, in turn */
    int array_count;
    const vtk_array *arrays;
    /* Makes this the array that is sampled. A rank without cells does not call it. */
    elstar_status (*select)(void *data, int array);
    /* Returns the cell's samples[node][component], which lie in `work`. That has room for three
     * times those of a tensor cell. Threads call it side by side. */
    const double *(*sample)(const void *data, int64_t cell, double *work);
    void *data;
} vtk_grid;

/* As the file has them. */
int vtk_components(const vtk_grid *grid, int array);

/* What a grid's first cells have: points, entries of the connectivity, and cells in the file. */
struct vtk_counts {
    int64_t points, entries, pieces, cells;
};

/* How a cell of one shape is written: as so many cells of the file, with so many nodes each. */
struct vtk_form {
    int piece_count, piece_nodes;
    uint8_t type;
};

/* Lets a stretch of an array be made without what comes before it. */
struct vtk_index {
    const vtk_grid *grid;
    int most_nodes; /* of a cell */
    int *orders;    /* [family][most_nodes]: the cell's own numbers, in the file's order */
    struct vtk_form forms[SHAPE_COUNT];
    int64_t cells_per_run, run_count;
    struct vtk_counts *before; /* [run], and those of all cells */
    struct vtk_counts earlier; /* of the ranks before this one in the file; the caller sets it */
    int array;                 /* that is selected */
};

void vtk_index_clear(struct vtk_index *self);
#define SCOPED_VTK_INDEX __attribute__((cleanup(vtk_index_clear)))

elstar_status vtk_index_create(const vtk_grid *grid, struct vtk_index *self);
elstar_status vtk_index_select(struct vtk_index *self, int array);

/* Each is a vtk_fill on an index. Items are the doubles of a point, an int64_t for an entry or a
 * cell's offset, and a byte for a cell's type. */
elstar_status vtk_fill_samples(const void *index, int64_t first, int64_t count, void *items);
elstar_status vtk_fill_connectivity(const void *index, int64_t first, int64_t count, void *items);
elstar_status vtk_fill_offsets(const void *index, int64_t first, int64_t count, void *items);
elstar_status vtk_fill_types(const void *index, int64_t first, int64_t count, void *items);

#endif
