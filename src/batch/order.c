/* Orders of cells in which neighbours stay close. */
#include "batch/order.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/parallel.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, SORT_GRAIN = 1 << 15 };

/* One pass of a radix sort, from the first arrays to the second. */
struct sorting {
    uint64_t *keys[2];
    int64_t *values[2];
    int shift;
    int64_t (*next)[DIGITS]; /* [stretch]: its keys with each digit; then where they go */
};

static elstar_status count_digits(void *data, struct stretch stretch)
{
    const struct sorting *sorting = data;
    int64_t *counts = sorting->next[stretch.begin / SORT_GRAIN];
    memset(counts, 0, sizeof *sorting->next);
    for (int64_t i = stretch.begin; i < stretch.end; i++)
        counts[(sorting->keys[0][i] >> sorting->shift) % DIGITS]++;
    return ELSTAR_OK;
}

static elstar_status move_by_digits(void *data, struct stretch stretch)
{
    const struct sorting sorting = *(const struct sorting *)data;
    int64_t *next = sorting.next[stretch.begin / SORT_GRAIN];
    for (int64_t i = stretch.begin; i < stretch.end; i++) {
        const int64_t place = next[(sorting.keys[0][i] >> sorting.shift) % DIGITS]++;
        sorting.keys[1][place] = sorting.keys[0][i];
        sorting.values[1][place] = sorting.values[0][i];
    }
    return ELSTAR_OK;
}

static void sort_by_digit(int64_t count, struct sorting *sorting)
{
    parallel_for(count, SORT_GRAIN, count_digits, sorting);
    const int64_t stretches = divide_up(count, SORT_GRAIN);
    for (int64_t digit = 0, place = 0; digit < DIGITS; digit++)
        for (int64_t s = 0; s < stretches; s++) {
            const int64_t own = sorting->next[s][digit];
            sorting->next[s][digit] = place;
            place += own;
        }
    parallel_for(count, SORT_GRAIN, move_by_digits, sorting);
}

elstar_status sort_by_key(int64_t count, uint64_t *keys, int64_t *values)
{
    uint64_t differing = 0;
    bool is_sorted = true;
    for (int64_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
        is_sorted &= keys[i - 1] <= keys[i];
    }
    if (is_sorted)
        return ELSTAR_OK;
    SCOPED uint64_t *spare_keys = NULL;
    SCOPED int64_t *spare_values = NULL;
    SCOPED int64_t(*next)[DIGITS] = NULL;
    TRY(ALLOCATE_UNSET(spare_keys, count));
    TRY(ALLOCATE_UNSET(spare_values, count));
    TRY(ALLOCATE_UNSET(next, divide_up(count, SORT_GRAIN)));
    struct sorting s = {{keys, spare_keys}, {values, spare_values}, 0, next};
    while (s.shift < 64 && differing >> s.shift) {
        sort_by_digit(count, &s);
        s = (struct sorting){
            {s.keys[1], s.keys[0]}, {s.values[1], s.values[0]}, s.shift + DIGIT_BITS, next};
    }
    if (s.keys[0] != keys) {
        parallel_copy(keys, spare_keys, count * (int64_t)sizeof *keys);
        parallel_copy(values, spare_values, count * (int64_t)sizeof *values);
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

struct placing {
    int dimension, levels;
    const double *centroids;
    double lower[3], scale;
    struct curve curve;
    uint64_t *keys;
    int64_t *cells;
};

static elstar_status place_on_curve(void *data, struct stretch cells)
{
    const struct placing *self = data;
    const int dimension = self->dimension;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const double *centroid = &self->centroids[cell * dimension];
        uint64_t place[3] = {0, 0, 0}, key = 0;
        for (int axis = 0; self->scale > 0 && axis < dimension; axis++)
            place[axis] = (uint64_t)((centroid[axis] - self->lower[axis]) * self->scale);
        for (int level = self->levels - 1, state = 0; level >= 0; level--) {
            const uint64_t corner = (place[0] >> level & 1) | (place[1] >> level & 1) << 1 |
                                    (place[2] >> level & 1) << 2;
            key = key << dimension | self->curve.steps[state][corner].rank;
            state = self->curve.steps[state][corner].state;
        }
        self->keys[cell] = key;
        self->cells[cell] = cell;
    }
    return ELSTAR_OK;
}

elstar_status order_along_curve(int64_t count, int dimension, const double *centroids,
                                int64_t *cells)
{
    REQUIRE(dimension >= 1 && dimension <= 3,
            "partition: centroids have a dimension of 1 to 3, not %d", dimension);
    double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t cell = 0; cell < count; cell++)
        for (int axis = 0; axis < dimension; axis++) {
            const double x = centroids[cell * dimension + axis];
            REQUIRE(isfinite(x), "partition: the centroid of cell %" PRId64 " is %g", cell, x);
            lower[axis] = MIN(lower[axis], x);
            upper[axis] = MAX(upper[axis], x);
        }
    double extent = 0;
    for (int axis = 0; axis < dimension; axis++)
        extent = MAX(extent, upper[axis] - lower[axis]);

    /* Levels beyond those of a uniform mesh separate the cells of a graded one. */
    const int levels = MIN(50 / dimension, (int)(log2((double)count + 1) / dimension) + 6);
    SCOPED uint64_t *keys = NULL;
    TRY(ALLOCATE_UNSET(keys, count));
    struct placing self = {.dimension = dimension,
                           .levels = levels,
                           .centroids = centroids,
                           .lower = {lower[0], lower[1], lower[2]},
                           .scale =
                               extent > 0 && isfinite(extent) ? (ldexp(1, levels) - 1) / extent : 0,
                           .keys = keys,
                           .cells = cells};
    make_curve(dimension, &self.curve);
    TRY(parallel_for(count, CELL_GRAIN, place_on_curve, &self));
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
