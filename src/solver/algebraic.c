/* Algebraic multigrid. The host coarsens, and the devices run the cycle down to a small matrix,
 * whose whole inverse they apply. Or the host factors the first matrix, and solves with that. */
#include "solver/algebraic.h"

#include <string.h>

#include "solver/sparse_maps.h"
#include "sparse/coarsen.h"
#include "sparse/factor.h"
#include "sparse/inverse.h"

enum {
    MOST_INVERTED = 600,   /* rows of scalars */
    MOST_GATHERED = 20000, /* likewise; fewer take less time on one rank than the messages would */
    MOST_MODES = 16,
    DEFAULT_DEGREE = 3 /* of the smoothers */
};

/* The matrix of the multigrid's last level. */
struct descent {
    elstar_multigrid *multigrid;
    int degree;
    struct sparse_level host;
    struct row_places places;
};

static void descent_clear(struct descent *descent)
{
    sparse_level_clear(&descent->host);
    row_places_clear(&descent->places);
}

static struct level *last_level(const struct descent *descent)
{
    return &descent->multigrid->cycle.levels[descent->multigrid->cycle.count - 1];
}

static int64_t total_length(const struct sparse_level *level)
{
    return spread_total(&level->spread) * level->matrix.height;
}

static elstar_status take_matrix(struct summed *summed, double epsilon, struct descent *descent)
{
    elstar_layout *layout = summed->layout;
    struct level *level = NULL;
    TRY(multigrid_add_level(descent->multigrid, layout, &level));
    TRY(row_places_find(layout, summed->rows, spread_count(&summed->spread), &descent->places));
    return sparse_level_take(&summed->spread, &summed->matrix, epsilon, &descent->host);
}

static elstar_status begin_descent(struct summed *summed, struct descent *descent)
{
    TRY(take_matrix(summed, precision_epsilon(summed->layout->precision), descent));
    return sparse_level_check(&descent->host);
}

static elstar_status set_modes(const struct summed *summed, struct modes given,
                               struct sparse_level *level)
{
    const elstar_layout *layout = summed->layout;
    const int64_t block = layout_block(layout), first = given.have_translations ? 0 : block;
    const int64_t width = first + given.count;
    level->translations = (int)block;
    level->mode_count = (int)width;
    TRY(ALLOCATE(level->modes, spread_count(&level->spread) * block * width));
    for (int64_t node = 0; node < layout->length / block; node++)
        for (int c = 0; c < block; c++) {
            double *own = level->modes + (summed->rows[node] * block + c) * width;
            own[c] = 1;
            for (int m = 0; m < given.count; m++)
                own[first + m] =
                    given.values[m * layout->length + layout_entry_of(layout, node, c)];
        }
    for (int64_t i = 0; i < summed->constrained_count; i++) {
        int c = 0;
        const int64_t node = layout_node_of(layout, summed->constrained[i], &c);
        memset(level->modes + (summed->rows[node] * block + c) * width, 0,
               (size_t)width * sizeof(double));
    }
    return ELSTAR_OK;
}

static elstar_status link_levels(const struct descent *descent, const struct prolongation *p,
                                 const struct row_places *coarse)
{
    struct level *fine = last_level(descent), *added = NULL;
    elstar_multigrid_info *info = &descent->multigrid->cycle.info;
    TRY(tiles_create(&p->up, descent->host.spread.own_count, &descent->places, coarse, &fine->up));
    TRY(tiles_create(&p->down, p->down.row_count, coarse, &descent->places, &fine->down));
    info->sparse_bytes += tiles_bytes(fine->up) + tiles_bytes(fine->down);
    info->algebraic_count++;
    return multigrid_add_level(descent->multigrid, coarse->layout, &added);
}

/* Appends a level, and makes it the descent's. */
static elstar_status descend(struct descent *descent, const struct prolongation *p,
                             struct sparse_level *coarse, bool spreads_work)
{
    elstar_runtime *runtime = descent->places.layout->runtime;
    const struct sparse *matrix = &coarse->matrix;
    const double bytes = (double)sparse_entry_count(matrix) * matrix->height * matrix->width * 8;
    SCOPED_ROW_PLACES struct row_places places = {0};
    TRY(row_places_create(runtime, &coarse->spread, matrix->height, spreads_work ? bytes : 0,
                          &places));
    TRY_TOGETHER(runtime->team, link_levels(descent, p, &places));
    descent_clear(descent);
    descent->host = *coarse;
    descent->places = places;
    *coarse = (struct sparse_level){0};
    places = (struct row_places){0};
    return ELSTAR_OK;
}

static elstar_status gather(struct descent *descent)
{
    struct prolongation p __attribute__((cleanup(prolongation_clear))) = {0};
    SCOPED_SPARSE_LEVEL struct sparse_level coarse = {0};
    TRY(sparse_level_gather(&descent->host, &p, &coarse));
    return descend(descent, &p, &coarse, false);
}

static elstar_status invert(const struct descent *descent)
{
    SCOPED_SPARSE struct sparse inverse = {0};
    TRY_TOGETHER(descent->host.spread.team, sparse_level_invert(&descent->host, &inverse));
    return map_from_sparse(&inverse, &descent->places, &descent->multigrid->cycle.info.sparse_bytes,
                           &last_level(descent)->solver);
}

static bool is_gathered(const struct sparse_level *level)
{
    return level->spread.firsts[1] == spread_total(&level->spread);
}

static bool shrinks(const struct sparse_level *fine, const struct sparse_level *coarse)
{
    const double least_shrinkage = 0.8;
    return (double)spread_total(&coarse->spread) <=
           least_shrinkage * (double)spread_total(&fine->spread);
}

/* Aggregates end at a rank's border. Once the strong lines that cross it have one row on each side,
 * they can go on only on one rank. */
static elstar_status find_coarser(const struct sparse_level *fine, struct prolongation *p,
                                  struct sparse_level *coarse)
{
    TRY(sparse_level_coarsen(fine, MOST_GATHERED / fine->mode_count, p, coarse));
    if (shrinks(fine, coarse) || is_gathered(coarse))
        return ELSTAR_OK;
    prolongation_clear(p);
    sparse_level_clear(coarse);
    return sparse_level_coarsen(fine, INT64_MAX, p, coarse);
}

/* Gives the last level, which has this map, its smoother. Rows that are coupled to no others, or
 * that will not coarsen, need no level below that. */
static elstar_status coarsen(struct descent *descent, elstar_map *map, bool *has_next)
{
    struct prolongation p __attribute__((cleanup(prolongation_clear))) = {0};
    SCOPED_SPARSE_LEVEL struct sparse_level coarse = {0};
    SCOPED_OBJECT elstar_vector *weights = NULL;
    const struct sparse_level *fine = &descent->host;
    TRY(find_coarser(fine, &p, &coarse));
    *has_next = spread_total(&coarse.spread) > 0 && (shrinks(fine, &coarse) || !is_gathered(fine));
    TRY(map_inverse_diagonal(map, &weights));
    TRY(chebyshev_create_smoother(map, weights, (struct relaxation){.weights = weights},
                                  descent->degree, 0, &last_level(descent)->chebyshev));
    return *has_next ? descend(descent, &p, &coarse, true) : ELSTAR_OK;
}

elstar_status algebraic_add_levels(elstar_multigrid *multigrid, elstar_map *map,
                                   struct summed *summed, struct modes modes, int degree)
{
    elstar_team *team = map->layout->runtime->team;
    struct descent descent __attribute__((cleanup(descent_clear))) = {
        .multigrid = multigrid, .degree = degree ? degree : DEFAULT_DEGREE};
    bool has_next = true;
    TRY_TOGETHER(team, begin_descent(summed, &descent));
    TRY_TOGETHER(team, set_modes(summed, modes, &descent.host));
    TRY(total_length(&descent.host) <= MOST_INVERTED ? gather(&descent)
                                                     : coarsen(&descent, map, &has_next));
    while (has_next && total_length(&descent.host) > MOST_INVERTED) {
        SCOPED_OBJECT elstar_map *sparse = NULL;
        TRY(map_from_sparse(&descent.host.matrix, &descent.places,
                            &multigrid->cycle.info.sparse_bytes, &sparse));
        TRY(coarsen(&descent, sparse, &has_next));
    }
    return has_next ? invert(&descent) : ELSTAR_OK;
}

elstar_status algebraic_add_factor(elstar_multigrid *multigrid, struct summed *summed)
{
    struct descent descent __attribute__((cleanup(descent_clear))) = {.multigrid = multigrid};
    TRY_TOGETHER(summed->spread.team, begin_descent(summed, &descent));
    TRY(gather(&descent));
    multigrid->cycle.info.direct = true;
    return map_from_sparse_factor(&descent.host, descent.places.layout,
                                  &multigrid->cycle.info.sparse_bytes,
                                  &last_level(&descent)->solver);
}

elstar_status algebraic_add_lu(elstar_multigrid *multigrid, struct summed *summed,
                               double most_flops)
{
    struct descent descent __attribute__((cleanup(descent_clear))) = {.multigrid = multigrid};
    TRY_TOGETHER(summed->spread.team, take_matrix(summed, 0, &descent));
    TRY(gather(&descent));
    return map_from_sparse_lu(&descent.host.matrix, precision_epsilon(summed->layout->precision),
                              most_flops, descent.places.layout, &last_level(&descent)->solver);
}

/* ---- For any operator ---- */

struct algebraic {
    struct recipe recipe;
    elstar_operator *op;
    bool direct;
    struct modes modes;
};

static void algebraic_clear(void *self)
{
    struct algebraic *algebraic = self;
    object_release(algebraic->op);
    modes_clear(&algebraic->modes);
}

static elstar_status build(struct recipe *recipe, elstar_multigrid *multigrid)
{
    const struct algebraic *self = (const struct algebraic *)recipe;
    SCOPED_SUMMED struct summed summed = {0};
    SCOPED_OBJECT elstar_map *map = NULL;
    TRY(summed_create(self->op, &summed));
    if (self->direct)
        return algebraic_add_factor(multigrid, &summed);
    TRY(elstar_map_from_operator(self->op, &map));
    return algebraic_add_levels(multigrid, map, &summed, self->modes, 0);
}

static elstar_status algebraic_create(elstar_operator *op, const elstar_algebraic_options *given,
                                      struct algebraic **made)
{
    SCOPED_OBJECT elstar_map *map = NULL;
    TRY(elstar_map_from_operator(op, &map));
    REQUIRE(given->mode_count >= 0 && given->mode_count <= MOST_MODES,
            "algebraic multigrid takes 0 to %d modes, not %d", MOST_MODES, given->mode_count);
    const int64_t count = given->mode_count * map->layout->length;
    REQUIRE(given->modes || count == 0, "algebraic multigrid: modes is NULL");
    TRY(OBJECT_CREATE(*made, algebraic_clear));
    struct algebraic *self = *made;
    self->recipe.build = build;
    self->op = object_retain(op);
    self->modes.count = given->mode_count;
    TRY(ALLOCATE(self->modes.values, count));
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(isfinite(given->modes[i]), "algebraic multigrid: mode %d has the value %g",
                (int)(i / map->layout->length), given->modes[i]);
        self->modes.values[i] = given->modes[i];
    }
    return ELSTAR_OK;
}

elstar_status elstar_multigrid_create_algebraic(elstar_operator *op,
                                                const elstar_algebraic_options *options,
                                                elstar_multigrid **multigrid)
{
    REQUIRE_GIVEN(multigrid);
    *multigrid = NULL;
    REQUIRE_GIVEN(op);
    elstar_algebraic_options given;
    SCOPED_OBJECT struct algebraic *self = NULL;
    TRY(OPTIONS_READ(given, options));
    TRY_TOGETHER(op->runtime->team, algebraic_create(op, &given, &self));
    return multigrid_create(&self->recipe, multigrid);
}

elstar_status elstar_map_from_factor(elstar_operator *op, elstar_map **map)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(map);
    SCOPED_OBJECT struct algebraic *self = NULL;
    SCOPED_OBJECT elstar_multigrid *multigrid = NULL;
    TRY(factor_require());
    TRY_TOGETHER(op->runtime->team, algebraic_create(op, &(elstar_algebraic_options){0}, &self));
    self->direct = true;
    TRY(multigrid_create(&self->recipe, &multigrid));
    return elstar_map_from_multigrid(multigrid, map);
}
