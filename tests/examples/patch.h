/* Gmsh files of curved quadrilaterals, for flows that a box cannot hold. */
#ifndef ELSTAR_TESTS_PATCH_H
#define ELSTAR_TESTS_PATCH_H

#include <stdbool.h>

typedef struct patch {
    int cells[2];
    /* Each cell becomes two triangles of three quadrilaterals, so that 3 to 6 meet at a vertex. */
    bool is_unstructured;
    void (*map)(double point[2]); /* from the unit square, in place */
} patch;

/* The path of a new file with cubic cells. Its groups are "left", "right", "bottom" and "top". */
const char *patch_write(patch given);

#endif
