/* The V-cycle. */
#include "solver/multigrid.h"

#include "solver/transfer.h"

static void multigrid_clear(void *self)
{
    elstar_multigrid *multigrid = self;
    for (int64_t l = 0; l < multigrid->cycle.count; l++) {
        const struct level *level = &multigrid->cycle.levels[l];
        object_release(level->b);
        object_release(level->x);
        object_release(level->up);
        object_release(level->down);
        object_release(level->transfer);
        object_release(level->solver);
        object_release(level->chebyshev);
        object_release(level->layout);
    }
    free(multigrid->cycle.levels);
    object_release(multigrid->recipe);
    pthread_mutex_destroy(&multigrid->lock);
}

/* ---- Set-up ---- */

elstar_status multigrid_add_level(elstar_multigrid *multigrid, elstar_layout *layout,
                                  struct level **level)
{
    struct cycle *cycle = &multigrid->cycle;
    TRY(RESERVE(cycle->levels, cycle->capacity, cycle->count + 1));
    *level = &cycle->levels[cycle->count++];
    **level = (struct level){.layout = object_retain(layout)};
    if (cycle->count == 1)
        return ELSTAR_OK;
    if (!(*level)[-1].next_is_refined)
        TRY(elstar_vector_create(layout, &(*level)->b));
    return elstar_vector_create(layout, &(*level)->x);
}

static void summarize(struct cycle *cycle)
{
    const struct level *finest = cycle->levels;
    bool calls_back = false;
    for (int64_t l = cycle->count - 1; l >= 0; l--) {
        struct level *level = &cycle->levels[l];
        calls_back = calls_back || (level->solver && level->solver->calls_back) ||
                     (level->chebyshev && level->chebyshev->map->calls_back);
        level->calls_back = calls_back;
    }
    cycle->info.level_count = (int)cycle->count;
    cycle->info.precision = finest->layout->precision;
    cycle->info.smoother_degree = finest->chebyshev ? finest->chebyshev->degree : 0;
    cycle->info.smoother = finest->chebyshev && finest->chebyshev->relaxation.inner
                               ? ELSTAR_SMOOTHER_SCHWARZ
                               : ELSTAR_SMOOTHER_JACOBI;
}

elstar_status multigrid_create(struct recipe *recipe, elstar_multigrid **multigrid)
{
    SCOPED_OBJECT elstar_multigrid *self = NULL;
    TRY(OBJECT_CREATE(self, multigrid_clear));
    pthread_mutex_init(&self->lock, NULL);
    self->recipe = object_retain(recipe);
    TRY(recipe->build(recipe, self));
    summarize(&self->cycle);
    *multigrid = TAKE(self);
    return ELSTAR_OK;
}

void multigrid_raise_degrees(elstar_multigrid *multigrid, int factor)
{
    for (int64_t l = 0; l < multigrid->cycle.count; l++) {
        elstar_chebyshev *smoother = multigrid->cycle.levels[l].chebyshev;
        if (smoother) {
            smoother->lower *= pow((smoother->degree + 1.0) / (factor * smoother->degree + 1), 2);
            smoother->degree *= factor;
        }
    }
    summarize(&multigrid->cycle);
}

void multigrid_raise_bounds(elstar_multigrid *multigrid, double factor)
{
    for (int64_t l = 0; l < multigrid->cycle.count; l++)
        if (multigrid->cycle.levels[l].chebyshev)
            multigrid->cycle.levels[l].chebyshev->upper *= factor;
}

elstar_status elstar_multigrid_renew(elstar_multigrid *multigrid)
{
    REQUIRE_GIVEN(multigrid);
    SCOPED_OBJECT elstar_multigrid *fresh = NULL;
    TRY(multigrid_create(multigrid->recipe, &fresh));
    const struct cycle old = multigrid->cycle;
    multigrid->cycle = fresh->cycle;
    fresh->cycle = old;
    return ELSTAR_OK;
}

void elstar_multigrid_destroy(elstar_multigrid *multigrid)
{
    object_release(multigrid);
}

elstar_status elstar_multigrid_describe(const elstar_multigrid *multigrid,
                                        elstar_multigrid_info *info)
{
    REQUIRE_GIVEN(multigrid);
    return INFO_WRITE(multigrid->cycle.info, info);
}

elstar_status elstar_multigrid_describe_level(const elstar_multigrid *multigrid, int level,
                                              elstar_chebyshev_info *info)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE(level >= 0 && level < multigrid->cycle.count,
            "multigrid: level %d is out of range; there are %d", level,
            (int)multigrid->cycle.count);
    const elstar_chebyshev *chebyshev = multigrid->cycle.levels[level].chebyshev;
    const elstar_chebyshev_info none = {0};
    return chebyshev ? elstar_chebyshev_describe(chebyshev, info) : INFO_WRITE(none, info);
}

/* ---- The cycle ---- */

static elstar_status cycle(const struct level *level, elstar_vector *b, elstar_vector *x);

/* Finds a GPU that could take all operators from this level on, or gives 0. Sparse levels run on
 * any. */
static elstar_status find_single_gpu(const struct level *level, device_set *gpu)
{
    elstar_operator *op = level->chebyshev ? map_operator(level->chebyshev->map) : NULL;
    device_set below = ~(device_set)0;
    if (level->transfer)
        TRY(find_single_gpu(level + 1, &below));
    if (op)
        TRY(operator_prepare(op));
    *gpu = op ? operator_single_gpu(op) & below : 0;
    return ELSTAR_OK;
}

/* The small levels would spend their time waiting for other GPUs. One GPU then takes all of them,
 * which costs a transfer before and one after. */
static elstar_status cycle_where_fastest(const struct level *level)
{
    elstar_runtime *runtime = level->layout->runtime;
    SEQUENCE(sequence, runtime, !level->calls_back);
    if (!level->calls_back && !runtime->confined)
        TRY(find_single_gpu(level, &runtime->confined));
    return cycle(level, level->b, level->x);
}

/* x (+)= the next level's answer to the residual r. */
static elstar_status correct(const struct level *level, elstar_vector *r, bool add,
                             elstar_vector *x)
{
    const struct level *next = level + 1;
    if (level->next_is_refined) {
        TRY(cycle(next, r, next->x));
        return elstar_vector_axpby(1, next->x, 1, x);
    }
    TRY(level->transfer ? elstar_operator_apply(level->transfer->down, r, next->b)
                        : tiles_apply(level->down, r, false, next->b));
    TRY(cycle_where_fastest(next));
    return level->transfer ? elstar_operator_apply_add(level->transfer->up, next->x, x)
                           : tiles_apply(level->up, next->x, add, x);
}

/* b and x lie in the level's layout. */
static elstar_status cycle(const struct level *level, elstar_vector *b, elstar_vector *x)
{
    elstar_chebyshev *smoother = level->chebyshev;
    if (level->solver)
        return elstar_map_apply(level->solver, b, x);
    if (!smoother)
        return correct(level, b, false, x);
    TRY(elstar_chebyshev_apply(smoother, b, x));
    if (!level->transfer && !level->up && !level->next_is_refined)
        return ELSTAR_OK;
    TRY(elstar_map_apply(smoother->map, x, smoother->q));
    TRY(elstar_vector_axpby(1, b, -1, smoother->q));
    TRY(correct(level, smoother->q, true, x));
    return elstar_chebyshev_smooth(smoother, b, x);
}

elstar_status elstar_multigrid_apply(elstar_multigrid *multigrid, elstar_vector *b,
                                     elstar_vector *x)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    REQUIRE(b != x, "multigrid: b and x are the same vector");
    elstar_layout *layout = multigrid->cycle.levels->layout;
    SCOPED_OBJECT elstar_vector *native_b = NULL, *native_x = NULL;
    TAKE_TURN(layout->runtime, multigrid->cycle.levels->calls_back, &multigrid->lock);
    TRY(vector_take(b, layout, ACCESS_READ, &native_b));
    TRY(vector_take(x, layout, ACCESS_WRITE, &native_x));
    TRY(cycle(multigrid->cycle.levels, native_b, native_x));
    return vector_put_back(x, native_x);
}

static elstar_status apply_as_map(elstar_map *map, elstar_vector *b, elstar_vector *x)
{
    return elstar_multigrid_apply(map->source, b, x);
}

elstar_status elstar_map_from_multigrid(elstar_multigrid *multigrid, elstar_map **map)
{
    static const struct map_kind kind = {.apply = apply_as_map};
    REQUIRE_GIVEN(multigrid);
    REQUIRE_GIVEN(map);
    TRY(map_create(&kind, multigrid->cycle.levels->layout, multigrid, "multigrid", map));
    (*map)->calls_back = multigrid->cycle.levels->calls_back;
    return ELSTAR_OK;
}
