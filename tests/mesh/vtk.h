/* Reads .vtu files back, by decoding them, and with VTK and meshio. */
#ifndef ELSTAR_TESTS_MESH_VTK_H
#define ELSTAR_TESTS_MESH_VTK_H

#include "support/test.h"

/* Whether this build compresses its files. */
extern const bool vtu_is_compressed;

int64_t vtu_point_count(const char *path);

/* The array of this name, which must have `count` items of 8 bytes. */
const void *vtu_array(const char *path, const char *name, int64_t count);

/* A map of the unit cube, and a function of the place. check_vtu.py has the same two. */
void vtk_bend(void *data, double *x);
double vtk_height(const double *x, int dimension);

/* A Python script of the source tree accepts the file. Skips the case if there is no VTK. */
void assert_vtk_script_passes(const char *script, const char *path);

/* Both read the same cells and values from each .vtu and .pvtu file in the folder. Skips the case
 * if one of them is missing. */
void assert_meshio_agrees_with_vtk(const char *folder);

/* The file's first cell is the bent unit cube, with the height as the field "u" and the position as
 * "<x>". Skips the case if there is no VTK. */
void assert_vtk_finds_bent_cell(const char *path);

#endif
