/* Kershaw's map, which shears and flattens the cells of a cube. */
#ifndef BENCH_KERSHAW_H
#define BENCH_KERSHAW_H

/** The map has so many layers along x. With a multiple of as many cells a side, each cell is
 * mapped exactly. */
enum { KERSHAW_LAYERS = 6 };

/** For elstar_box_options: takes the unit cube to the one that is centred on the origin. `epsilon`
 * points to a double above 0 and up to 1, at which the cells stay cubes. */
void kershaw_map(void *epsilon, double *point);

#endif
