/* Points in cells: their packets, their places, and restrictions to them. */
#include "element/points.h"

#include <inttypes.h>

static void points_clear(void *self)
{
    elstar_points *points = self;
    object_release(points->places);
    object_release(points->place_restriction);
    object_release(points->packets);
    object_release(points->cells);
    free(points->members);
}

/* Each size is a kernel of its own, so there are few: powers of two, or equal parts of the count
 * that every cell has. A packet's gather and scatter cost about as much as a few points. On a GPU
 * a larger packet would leave too few threads for the sums over its points. */
static int choose_packet_size(int64_t cell_count, const int64_t *counts)
{
    enum { LARGEST = 32, OVERHEAD = 4 };
    int64_t common = 0;
    for (int64_t cell = 0; cell < cell_count; cell++)
        if (counts[cell] > 0)
            common = common == 0 || common == counts[cell] ? counts[cell] : -1;
    if (common > 0)
        return (int)divide_up(common, divide_up(common, LARGEST));
    int best = 1;
    int64_t least = INT64_MAX;
    for (int size = 1; size <= LARGEST; size *= 2) {
        int64_t cost = 0;
        for (int64_t cell = 0; cell < cell_count; cell++)
            cost += divide_up(counts[cell], size) * (size + OVERHEAD);
        if (cost < least) {
            least = cost;
            best = size;
        }
    }
    return best;
}

static elstar_status make_packets(elstar_points *self, const int64_t *cells)
{
    const int64_t cell_count = self->cells->cell_count;
    SCOPED int64_t *counts = NULL, *next = NULL, *parents = NULL;
    TRY(ALLOCATE(counts, cell_count));
    TRY(ALLOCATE(next, cell_count));
    for (int64_t p = 0; p < self->count; p++) {
        REQUIRE(cells[p] >= 0 && cells[p] < cell_count,
                "points: point %" PRId64 " is in cell %" PRId64
                ", which is out of range; there are %" PRId64 " cells",
                p, cells[p], cell_count);
        counts[cells[p]]++;
    }
    const int size = self->per_packet = choose_packet_size(cell_count, counts);
    int64_t packet_count = 0;
    for (int64_t cell = 0; cell < cell_count; cell++) {
        next[cell] = packet_count * size;
        packet_count += divide_up(counts[cell], size);
    }
    TRY(ALLOCATE(parents, packet_count));
    TRY(ALLOCATE(self->members, packet_count * size));
    for (int64_t p = 0; p < self->count; p++) {
        parents[next[cells[p]] / size] = cells[p];
        self->members[next[cells[p]]++] = p;
    }
    for (int64_t cell = 0; cell < cell_count; cell++)
        for (int64_t i = next[cell]; i % size != 0; i++)
            self->members[i] = self->members[i - 1];
    return elstar_partition_create_subset(self->cells, packet_count, parents, &self->packets);
}

elstar_status elstar_points_move(elstar_points *points, const double *coordinates)
{
    const double reach = 1.001; /* a search for a point's cell has a tolerance */
    REQUIRE_GIVEN(points);
    REQUIRE(coordinates || points->count == 0, "points: coordinates is NULL");
    const int dimension = points->dimension, size = points->per_packet;
    for (int64_t i = 0; i < points->count * dimension; i++)
        REQUIRE(fabs(coordinates[i]) <= reach,
                "points: point %" PRId64
                " has the coordinate %g, which is outside the reference cell's -1 to 1",
                i / dimension, coordinates[i]);
    const int64_t length = points->places->layout->length;
    SCOPED double *places = NULL;
    TRY(ALLOCATE(places, length));
    for (int64_t packet = 0; packet < points->packets->cell_count; packet++) {
        const int64_t *members = points->members + packet * size;
        double *own = places + packet * (dimension + 1) * size;
        for (int i = 0; i < size; i++) {
            for (int axis = 0; axis < dimension; axis++)
                own[axis * size + i] = coordinates[members[i] * dimension + axis];
            own[dimension * size + i] = i == 0 || members[i] != members[i - 1];
        }
    }
    return elstar_vector_write(points->places, length, places);
}

elstar_status elstar_points_create(elstar_partition *cells, const elstar_points_options *options,
                                   elstar_points **points)
{
    REQUIRE_GIVEN(cells);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(points);
    elstar_points_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.dimension >= 1 && given.dimension <= 3,
            "points: their dimension is 1, 2 or 3, not %d", given.dimension);
    REQUIRE(given.count >= 0, "points: there cannot be %" PRId64, given.count);
    REQUIRE(given.cells || given.count == 0, "points: cells is NULL");
    SCOPED_OBJECT elstar_points *self = NULL;
    TRY(OBJECT_CREATE(self, points_clear));
    self->cells = object_retain(cells);
    self->dimension = given.dimension;
    self->precision = given.precision;
    self->count = given.count;
    TRY(make_packets(self, given.cells));
    TRY(elstar_restriction_create_strided(
        self->packets,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = self->per_packet,
                       .components = self->dimension + 1, .precision = self->precision),
        &self->place_restriction));
    TRY(vector_new(self->place_restriction->layout, &self->places));
    TRY(elstar_points_move(self, given.coordinates));
    *points = TAKE(self);
    return ELSTAR_OK;
}

void elstar_points_destroy(elstar_points *points)
{
    object_release(points);
}

elstar_status elstar_restriction_create_at_points(elstar_points *points, int components,
                                                  elstar_restriction **restriction)
{
    REQUIRE_GIVEN(points);
    REQUIRE_GIVEN(restriction);
    REQUIRE(components > 0, "restriction: it cannot have %d components at each point", components);
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY(elstar_layout_create(
        points->packets,
        ELSTAR_OPTIONS(elstar_layout_options, .node_count = points->count, .components = components,
                       .precision = points->precision, .nodes = points->members,
                       .nodes_per_cell = points->per_packet, .keep_numbering = true),
        &layout));
    return elstar_restriction_create(layout,
                                     ELSTAR_OPTIONS(elstar_restriction_options,
                                                    .nodes = points->members,
                                                    .nodes_per_element = points->per_packet),
                                     restriction);
}
