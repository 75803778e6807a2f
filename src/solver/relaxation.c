/* Relaxations, as maps and as the scale of noise. */
#include "solver/relaxation.h"

void relaxation_clear(struct relaxation *relaxation)
{
    object_release(relaxation->weights);
    object_release(relaxation->inner);
    *relaxation = (struct relaxation){0};
}

struct applied {
    object base;
    struct relaxation relaxation;
    elstar_vector *weighted;
};

static void applied_clear(void *self)
{
    struct applied *applied = self;
    relaxation_clear(&applied->relaxation);
    object_release(applied->weighted);
}

static elstar_status apply(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    const struct applied *self = map->source;
    TRY(elstar_vector_multiply(self->relaxation.weights, x, self->weighted));
    TRY(elstar_operator_apply(self->relaxation.inner, self->weighted, y));
    return elstar_vector_multiply(self->relaxation.weights, y, y);
}

elstar_status map_from_relaxation(struct relaxation relaxation, elstar_map **map)
{
    static const struct map_kind kind = {.apply = apply};
    SCOPED_OBJECT struct applied *self = NULL;
    if (!relaxation.inner)
        return elstar_map_from_diagonal(relaxation.weights, map);
    TRY(OBJECT_CREATE(self, applied_clear));
    self->relaxation = (struct relaxation){.weights = object_retain(relaxation.weights),
                                           .inner = object_retain(relaxation.inner)};
    TRY(vector_new(relaxation.weights->layout, &self->weighted));
    return map_create(&kind, relaxation.weights->layout, self, "relaxation", map);
}

elstar_status make_scaled_noise(elstar_vector *inverse_diagonal, elstar_vector *x)
{
    SCOPED_OBJECT elstar_vector *roots = NULL;
    TRY(vector_new(x->layout, &roots));
    TRY(vector_combine(VECTOR_ROOT, 0, inverse_diagonal, 0, NULL, roots));
    TRY(vector_randomize(x, 0));
    return elstar_vector_multiply(roots, x, x);
}
