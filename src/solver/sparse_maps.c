/* Linear maps of a host's sparse matrix. */
#include "solver/sparse_maps.h"

#include "sparse/factor.h"
#include "sparse/tiles.h"

/* ---- The product ---- */

struct product {
    object base;
    struct tiles *tiles;
    elstar_vector *diagonal;
};

static void product_clear(void *self)
{
    const struct product *product = self;
    object_release(product->tiles);
    object_release(product->diagonal);
}

static elstar_status multiply(elstar_map *map, elstar_vector *x, elstar_vector *y)
{
    return tiles_apply(((const struct product *)map->source)->tiles, x, false, y);
}

static elstar_status copy_diagonal(elstar_map *map, elstar_vector *diagonal)
{
    return elstar_vector_copy(((const struct product *)map->source)->diagonal, diagonal);
}

static elstar_status begin_product(const struct sparse *matrix, const struct row_places *places,
                                   struct product **product, double **diagonal)
{
    TRY(OBJECT_CREATE(*product, product_clear));
    TRY(sparse_diagonal(matrix, diagonal));
    return tiles_create(matrix, matrix->row_count, places, places, &(*product)->tiles);
}

elstar_status map_from_sparse(const struct sparse *matrix, const struct row_places *places,
                              int64_t *bytes, elstar_map **map)
{
    static const struct map_kind kind = {multiply, copy_diagonal};
    SCOPED_OBJECT struct product *self = NULL;
    SCOPED double *diagonal = NULL;
    TRY_TOGETHER(places->layout->runtime->team, begin_product(matrix, places, &self, &diagonal));
    TRY(row_places_write(places, matrix->row_count, diagonal, &self->diagonal));
    *bytes += tiles_bytes(self->tiles);
    return map_create(&kind, places->layout, self, "a sparse matrix", map);
}

/* ---- The factors ---- */

struct direct {
    object base;
    struct factor *factor; /* either of these two */
    struct lu *lu;
    double *values; /* of this rank's vector */
};

static void direct_clear(void *self)
{
    const struct direct *direct = self;
    object_release(direct->factor);
    object_release(direct->lu);
    free(direct->values);
}

static elstar_status solve_here(const struct direct *direct, elstar_vector *b)
{
    TRY(elstar_vector_read(b, b->layout->length, direct->values));
    return direct->lu ? lu_solve(direct->lu, direct->values)
                      : factor_solve(direct->factor, direct->values);
}

/* The other ranks have no rows. Writing gives them the first one's values. */
static elstar_status solve(elstar_map *map, elstar_vector *b, elstar_vector *x)
{
    const struct direct *direct = map->source;
    TRY_TOGETHER(map->layout->runtime->team, solve_here(direct, b));
    return elstar_vector_write(x, x->layout->length, direct->values);
}

static elstar_status direct_create(elstar_layout *layout, struct direct **direct)
{
    TRY(OBJECT_CREATE(*direct, direct_clear));
    return ALLOCATE((*direct)->values, layout->length);
}

static elstar_status map_from_direct(struct direct *direct, elstar_layout *layout, elstar_map **map)
{
    static const struct map_kind kind = {.apply = solve};
    TRY(map_create(&kind, layout, direct, "a sparse factor", map));
    (*map)->calls_back = true; /* as it waits */
    return ELSTAR_OK;
}

elstar_status map_from_sparse_factor(const struct sparse_level *level, elstar_layout *layout,
                                     int64_t *bytes, elstar_map **map)
{
    elstar_team *team = layout->runtime->team;
    SCOPED_OBJECT struct direct *self = NULL;
    TRY_TOGETHER(team, direct_create(layout, &self));
    TRY_TOGETHER(team, factor_create(&level->matrix, level->noise, &self->factor));
    *bytes += factor_bytes(self->factor);
    return map_from_direct(self, layout, map);
}

elstar_status map_from_sparse_lu(const struct sparse *matrix, double epsilon, double most_flops,
                                 elstar_layout *layout, elstar_map **map)
{
    elstar_team *team = layout->runtime->team;
    SCOPED_OBJECT struct direct *self = NULL;
    TRY_TOGETHER(team, direct_create(layout, &self));
    TRY_TOGETHER(team, lu_create(matrix, epsilon, most_flops, &self->lu));
    return map_from_direct(self, layout, map);
}
