/* What a linear map shows of itself when it is applied to random vectors. */
#include "solver/probe.h"

#include "linalg/sums.h"

/* A row's terms can cancel for one vector, which would spoil the harmonic mean, but hardly for two.
 */
enum { ROW_PROBES = 2 };

elstar_status probe_rows(elstar_map *map, elstar_vector *v, elstar_vector *w, elstar_vector *sizes,
                         struct row_sizes *found)
{
    double inverses = 0, count = 0, largest = 0;
    TRY(elstar_vector_fill(sizes, 0));
    for (int seed = 0; seed < ROW_PROBES; seed++) {
        TRY(vector_randomize(v, seed));
        TRY(elstar_map_apply(map, v, w));
        TRY(vector_combine(VECTOR_ROW_SIZES, 0, w, 0, v, sizes));
    }
    TRY(vector_measure(VECTOR_SUM_OF_INVERSES, 1, sizes, NULL, &inverses));
    TRY(vector_measure(VECTOR_POSITIVE_COUNT, 1, sizes, NULL, &count));
    TRY(vector_measure(VECTOR_LARGEST_ENTRY, 1, sizes, NULL, &largest));
    *found = count == 0 ? (struct row_sizes){1, 1} : (struct row_sizes){count / inverses, largest};
    return ELSTAR_OK;
}

/* Noise that is zero in the identity's rows, beside which the others could be negligible. */
static elstar_status draw(elstar_vector *sizes, int seed, elstar_vector *zeros, elstar_vector *v)
{
    TRY(vector_randomize(v, seed));
    TRY(elstar_vector_fill(zeros, 0));
    return vector_combine(VECTOR_IDENTITY_ROWS, 0, zeros, 0, sizes, v);
}

elstar_status probe_symmetry(elstar_map *map, bool *symmetric)
{
    const double tolerated = 1e-3;
    elstar_layout *layout = map->layout;
    SCOPED_OBJECT elstar_vector *u = NULL, *v = NULL, *image = NULL, *sizes = NULL;
    struct row_sizes rows = {0};
    double products[2] = {0}, norm = 0;
    TRY(vector_new(layout, &u));
    TRY(vector_new(layout, &v));
    TRY(vector_new(layout, &sizes));
    TRY(elstar_vector_create(layout, &image));
    TRY(probe_rows(map, u, image, sizes, &rows));
    TRY(draw(sizes, ROW_PROBES, image, u));
    TRY(draw(sizes, ROW_PROBES + 1, image, v));
    for (int i = 0; i < 2; i++) {
        TRY(elstar_map_apply(map, i ? u : v, image));
        TRY(elstar_vector_dot(i ? v : u, image, &products[i]));
    }
    TRY(elstar_vector_norm(image, ELSTAR_NORM_2, &norm));
    *symmetric = !(fabs(products[0] - products[1]) > tolerated * norm);
    return ELSTAR_OK;
}
