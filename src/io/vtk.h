/* VTK's XML format 2.2, with Lagrange cells and data in base64. */
#ifndef ELSTAR_IO_VTK_H
#define ELSTAR_IO_VTK_H

#include "mesh/numbering.h"

typedef struct vtk_array {
    const char *name;
    int components;
} vtk_array;

/* Stands for the coordinates, in place of an array's number. */
enum { VTK_POINTS = -1 };

/* Points are equally spaced in each cell, as VTK assumes. */
typedef struct vtk_grid {
    elstar_team *team; /* each of its ranks that has cells writes a piece */
    int dimension, axes, degree;
    const double *place; /* [3]: the coordinates beyond `axes`; NULL for zeros */
    int64_t cell_count;
    const numbering *points; /* NULL for tensor cells that each have their own, in turn */
    int array_count;
    const vtk_array *arrays;
    /* Fills samples[point][component]. */
    elstar_status (*sample)(const void *data, int array, double *samples);
    const void *data;
} vtk_grid;

elstar_status vtk_write(const char *path, const vtk_grid *grid);

#endif
