/* The flags that choose a mesh. */
#ifndef EXAMPLES_MESH_FLAGS_H
#define EXAMPLES_MESH_FLAGS_H

#include "common/flags.h"

#include <elstar.h>

enum { MAX_REFINEMENTS = 30, MAX_PERIODIC_PAIRS = 256 };

/** All zero before the first flag. */
typedef struct mesh_flags {
    const char *path;
    bool no_periodic, slits;
    int pair_count;
    const char *pairs[MAX_PERIODIC_PAIRS]; /**< as --periodic-pair gave them */
    int refinements;
    elstar_box_options box; /**< its dimension is 0 without --box */
    const char *shape;      /**< as --shape gave it */
    int shape_dimension;
    int domain_count; /**< the intervals that --domain gave */
} mesh_flags;

extern const char mesh_flags_help[];

/** Takes the current flag, if it is one of these. */
bool mesh_flags_take(mesh_flags *chosen, flags *line);

/** Ends the program unless the flags name exactly one mesh. */
void mesh_flags_check(const mesh_flags *chosen);

/** This rank's share. It checks the flags, and also ends the program if the mesh cannot be read.
 * From then on, expressions have the mesh's place. */
elstar_mesh *mesh_flags_load(const mesh_flags *chosen);

#endif
