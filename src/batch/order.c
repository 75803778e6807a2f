/* Orders of cells in which neighbours stay close. */
#include "batch/order.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

elstar_status sort_by_key(int64_t count, uint64_t *keys, int64_t *values)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    SCOPED uint64_t *spare_keys = NULL;
    SCOPED int64_t *spare_values = NULL;
    TRY(ALLOCATE(spare_keys, count));
    TRY(ALLOCATE(spare_values, count));
    uint64_t used = 0;
    for (int64_t i = 0; i < count; i++)
        used |= keys[i];
    for (int shift = 0; shift < 64 && used >> shift; shift += BITS) {
        int64_t next[DIGITS + 1] = {0};
        for (int64_t i = 0; i < count; i++)
            next[(keys[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (int64_t i = 0; i < count; i++) {
            const int64_t place = next[(keys[i] >> shift) % DIGITS]++;
            spare_keys[place] = keys[i];
            spare_values[place] = values[i];
        }
        memcpy(keys, spare_keys, (size_t)count * sizeof *keys);
        memcpy(values, spare_values, (size_t)count * sizeof *values);
    }
    return ELSTAR_OK;
}

/* Hilbert's curve as a machine. In each box the curve enters at a corner and leaves along an axis;
 * those are the state. For the child box at a corner, it gives its rank and its own state. */
struct curve {
    struct {
        uint8_t rank, state;
    } steps[8 * 3][8];
};

static unsigned rotate_left(unsigned bits, int by, int width)
{
    by %= width;
    return (bits << by | bits >> (width - by)) & ((1U << width) - 1);
}

static unsigned gray(unsigned rank)
{
    return rank ^ rank >> 1;
}

static void make_curve(int dimension, struct curve *curve)
{
    for (unsigned entry = 0; entry < 1U << dimension; entry++)
        for (int axis = 0; axis < dimension; axis++)
            for (unsigned rank = 0; rank < 1U << dimension; rank++) {
                const unsigned corner = rotate_left(gray(rank), axis + 1, dimension) ^ entry;
                const unsigned child_entry = rank == 0 ? 0 : gray((rank - 1) & ~1U);
                const int child_axis = rank == 0 ? 0 : __builtin_ctz(~((rank - 1) | 1));
                const unsigned next_entry = entry ^ rotate_left(child_entry, axis + 1, dimension);
                const int next_axis = (axis + child_axis + 1) % dimension;
                curve->steps[entry * 3 + (unsigned)axis][corner].rank = (uint8_t)rank;
                curve->steps[entry * 3 + (unsigned)axis][corner].state =
                    (uint8_t)(next_entry * 3 + (unsigned)next_axis);
            }
}

elstar_status order_along_curve(int64_t count, int dimension, const double *centroids,
                                int64_t *cells)
{
    REQUIRE(dimension >= 1 && dimension <= 3,
            "partition: centroids have a dimension of 1 to 3, not %d", dimension);
    double lower[3] = {INFINITY, INFINITY, INFINITY}, extent = 0;
    for (int64_t cell = 0; cell < count; cell++)
        for (int axis = 0; axis < dimension; axis++) {
            const double x = centroids[cell * dimension + axis];
            REQUIRE(isfinite(x), "partition: the centroid of cell %" PRId64 " is %g", cell, x);
            lower[axis] = MIN(lower[axis], x);
        }
    for (int64_t cell = 0; cell < count; cell++)
        for (int axis = 0; axis < dimension; axis++)
            extent = MAX(extent, centroids[cell * dimension + axis] - lower[axis]);

    /* Levels beyond those of a uniform mesh separate the cells of a graded one. */
    const int levels = MIN(50 / dimension, (int)(log2((double)count + 1) / dimension) + 6);
    const double scale = extent > 0 && isfinite(extent) ? (ldexp(1, levels) - 1) / extent : 0;
    struct curve curve = {0};
    make_curve(dimension, &curve);
    SCOPED uint64_t *keys = NULL;
    TRY(ALLOCATE(keys, count));
    for (int64_t cell = 0; cell < count; cell++) {
        uint64_t place[3] = {0, 0, 0}, key = 0;
        for (int axis = 0; scale > 0 && axis < dimension; axis++)
            place[axis] = (uint64_t)((centroids[cell * dimension + axis] - lower[axis]) * scale);
        for (int level = levels - 1, state = 0; level >= 0; level--) {
            const uint64_t corner = (place[0] >> level & 1) | (place[1] >> level & 1) << 1 |
                                    (place[2] >> level & 1) << 2;
            key = key << dimension | curve.steps[state][corner].rank;
            state = curve.steps[state][corner].state;
        }
        keys[cell] = key;
        cells[cell] = cell;
    }
    return sort_by_key(count, keys, cells);
}

/* Breadth first, so that a cut through the order is a front through the mesh. */
elstar_status order_by_neighbours(int64_t count, int nodes_per_cell, const int64_t *nodes,
                                  int64_t node_count, int64_t *cells)
{
    SCOPED int64_t *latest = NULL, *earlier = NULL; /* each node's uses as a list, counted from 1 */
    SCOPED bool *placed = NULL;
    TRY(ALLOCATE(latest, node_count));
    TRY(ALLOCATE(earlier, count * nodes_per_cell));
    TRY(ALLOCATE(placed, count));
    for (int64_t use = count * nodes_per_cell - 1; use >= 0; use--) {
        earlier[use] = latest[nodes[use]];
        latest[nodes[use]] = use + 1;
    }
    for (int64_t done = 0, end = 0, seed = 0; done < count; done++) {
        while (done == end && placed[seed])
            seed++;
        if (done == end)
            placed[cells[end++] = seed] = true;
        for (int i = 0; i < nodes_per_cell; i++) {
            int64_t *list = &latest[nodes[cells[done] * nodes_per_cell + i]];
            for (; *list; *list = earlier[*list - 1])
                if (!placed[(*list - 1) / nodes_per_cell])
                    placed[cells[end++] = (*list - 1) / nodes_per_cell] = true;
        }
    }
    return ELSTAR_OK;
}
