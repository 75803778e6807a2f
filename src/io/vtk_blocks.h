/* An array in the appended section of a VTK file, in blocks that all threads and ranks make. */
#ifndef ELSTAR_IO_VTK_BLOCKS_H
#define ELSTAR_IO_VTK_BLOCKS_H

#include "comm/team_file.h"

/* Makes `count` of this rank's items, from its number `first` on. Threads call it side by side. */
typedef elstar_status (*vtk_fill)(const void *data, int64_t first, int64_t count, void *items);

/* The items of all ranks, one rank after the other. */
struct vtk_items {
    const int64_t *starts; /* [rank], and the total */
    int64_t item_bytes;
    vtk_fill fill;
    const void *data;
};

/* For all ranks together. Writes the array at `*place`, and moves that past it. The bytes do not
 * depend on the number of threads. */
elstar_status vtk_blocks_write(const struct team_file *file, const struct vtk_items *items,
                               int64_t *place);

#endif
