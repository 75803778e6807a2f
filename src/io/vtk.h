/* VTK's XML files of unstructured grids, in a form that meshio reads too. */
#ifndef ELSTAR_IO_VTK_H
#define ELSTAR_IO_VTK_H

#include "io/vtk_grid.h"

/* For all ranks together. They write one file, or for a path NAME.pvtu each that has cells writes
 * NAME_partRANK.vtu, and the path gets the list of those. */
elstar_status vtk_write(const char *path, const vtk_grid *grid);

#endif
