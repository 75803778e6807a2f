/* Relaxations, as maps and as the scale of noise. */
#include "solver/relaxation.h"

void relaxation_clear(struct relaxation *relaxation)
{
    object_release(relaxation->weights);
    object_release(relaxation->inner);
    *relaxation = (struct relaxation){0};
}

elstar_status map_from_relaxation(struct relaxation relaxation, elstar_map **map)
{
    SCOPED_OBJECT elstar_map *inner = NULL;
    if (!relaxation.inner)
        return elstar_map_from_diagonal(relaxation.weights, map);
    TRY(elstar_map_from_operator(relaxation.inner, &inner));
    return map_from_scaled(inner, relaxation.weights, map);
}

elstar_status make_scaled_noise(elstar_vector *inverse_diagonal, elstar_vector *x)
{
    SCOPED_OBJECT elstar_vector *roots = NULL;
    TRY(vector_new(x->layout, &roots));
    TRY(vector_combine(VECTOR_ROOT, 0, inverse_diagonal, 0, NULL, roots));
    TRY(vector_randomize(x, 0));
    return elstar_vector_multiply(roots, x, x);
}
