/* The V-cycle. */
#include "solver/chebyshev.h"
#include "solver/transfer.h"

struct level {
    elstar_map *map;
    elstar_chebyshev *chebyshev; /* NULL for the caller's coarse solver */
    elstar_transfer *transfer;   /* from the next level, or NULL */
    elstar_vector *b, *x;        /* NULL on the finest level */
};

struct elstar_multigrid {
    object base;
    int level_count;
    struct level *levels;
    elstar_map *coarse_solver;
    bool calls_back;
    pthread_mutex_t lock; /* for TAKE_TURN() */
};

static void multigrid_clear(void *self)
{
    elstar_multigrid *multigrid = self;
    for (int l = 0; l < multigrid->level_count; l++) {
        struct level *level = &multigrid->levels[l];
        object_release(level->b);
        object_release(level->x);
        object_release(level->transfer);
        object_release(level->chebyshev);
        object_release(level->map);
    }
    free(multigrid->levels);
    object_release(multigrid->coarse_solver);
    pthread_mutex_destroy(&multigrid->lock);
}

/* ---- Set-up ---- */

static elstar_status find_map(const elstar_multigrid_options *given, int l, struct level *level)
{
    REQUIRE(given->maps ? given->maps[l] != NULL : given->operators[l] != NULL,
            "its operator is NULL");
    if (!given->maps)
        return elstar_map_from_operator(given->operators[l], &level->map);
    level->map = object_retain(given->maps[l]);
    return ELSTAR_OK;
}

static elstar_status check_transfer(const elstar_transfer *transfer, const elstar_layout *fine,
                                    const elstar_layout *coarse)
{
    REQUIRE(transfer, "its transfer is NULL");
    REQUIRE(transfer->fine->runtime == fine->runtime && coarse->runtime == fine->runtime,
            "its operator, its transfer and the next level are not of one runtime");
    REQUIRE(transfer->fine->length == fine->length && transfer->coarse->length == coarse->length,
            "its transfer goes from a length of %lld to %lld, but the operators need one from %lld "
            "to %lld; give the finest level first",
            (long long)transfer->coarse->length, (long long)transfer->fine->length,
            (long long)coarse->length, (long long)fine->length);
    return ELSTAR_OK;
}

/* The coarse degree that costs about twice as much as the rest of the cycle. Beyond it, more
 * iterations are cheaper: they also deal with a slender body's few small eigenvalues at once. */
static double affordable_degree(const struct level *finest, const struct level *coarse)
{
    enum { ALWAYS_AFFORDABLE = 100, APPLICATIONS_FOR_TRANSFERS = 3 };
    const double coarse_entry_cost = 6; /* an entry of degree 1 takes as long as so many others */
    double work = 0;
    for (const struct level *level = finest; level < coarse; level++)
        work += (double)layout_total_length(level->map->layout) *
                (2 * level->chebyshev->degree + APPLICATIONS_FOR_TRANSFERS);
    return fmax(ALWAYS_AFFORDABLE, 2 * work / coarse_entry_cost /
                                       fmax(1, (double)layout_total_length(coarse->map->layout)));
}

/* All levels have their maps, and the finer ones are complete. */
static elstar_status create_level(const elstar_multigrid_options *given, int l, struct level *level)
{
    if (l > 0) {
        TRY(elstar_vector_create(level->map->layout, &level->b));
        TRY(elstar_vector_create(level->map->layout, &level->x));
    }
    if (l == given->level_count - 1)
        return given->coarse_solve || given->coarse_solver
                   ? ELSTAR_OK
                   : chebyshev_create_solver(level->map, given->coarse_degree,
                                             affordable_degree(level - l, level),
                                             &level->chebyshev);
    TRY(check_transfer(given->transfers[l], level->map->layout, level[1].map->layout));
    level->transfer = object_retain(given->transfers[l]);
    return elstar_chebyshev_create(ELSTAR_OPTIONS(elstar_chebyshev_options, .map = level->map,
                                                  .degree = given->smoother_degree),
                                   &level->chebyshev);
}

typedef elstar_status level_step(const elstar_multigrid_options *given, int l, struct level *level);

static elstar_status for_each_level(level_step *step, const elstar_multigrid_options *given,
                                    struct level *levels)
{
    for (int l = 0; l < given->level_count; l++) {
        const elstar_status status = step(given, l, &levels[l]);
        if (status != ELSTAR_OK)
            return FAIL(status, "multigrid, level %d: %s", l, elstar_error_message());
    }
    return ELSTAR_OK;
}

static elstar_status find_coarse_solver(const elstar_multigrid_options *given,
                                        const struct level *level, elstar_map **solver)
{
    const elstar_layout *layout = level->map->layout;
    if (!given->coarse_solve && !given->coarse_solver)
        return elstar_map_from_chebyshev(level->chebyshev, solver);
    if (given->coarse_solve)
        return map_from_callback(&(elstar_callback_options){.layout = level->map->layout,
                                                            .apply = given->coarse_solve,
                                                            .data = given->data},
                                 "multigrid: the caller's coarse solver", solver);
    REQUIRE(given->coarse_solver->layout->runtime == layout->runtime &&
                given->coarse_solver->layout->length == layout->length,
            "multigrid: coarse_solver has another runtime or length than the last level");
    *solver = object_retain(given->coarse_solver);
    return ELSTAR_OK;
}

elstar_status elstar_multigrid_create(const elstar_multigrid_options *options,
                                      elstar_multigrid **multigrid)
{
    REQUIRE_GIVEN(multigrid);
    *multigrid = NULL;
    REQUIRE_GIVEN(options);
    elstar_multigrid_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.level_count > 0, "multigrid: it needs at least one level, not %d",
            given.level_count);
    REQUIRE(!given.operators != !given.maps, "multigrid: give one of operators and maps");
    REQUIRE(given.transfers || given.level_count == 1, "multigrid: transfers is NULL");
    REQUIRE(!!given.coarse_degree + !!given.coarse_solve + !!given.coarse_solver <= 1,
            "multigrid: give at most one of coarse_degree, coarse_solve and coarse_solver");
    SCOPED_OBJECT elstar_multigrid *self = NULL;
    TRY(OBJECT_CREATE(self, multigrid_clear));
    pthread_mutex_init(&self->lock, NULL);
    TRY(ALLOCATE(self->levels, given.level_count));
    self->level_count = given.level_count;
    TRY(for_each_level(find_map, &given, self->levels));
    TRY(for_each_level(create_level, &given, self->levels));
    TRY(find_coarse_solver(&given, &self->levels[given.level_count - 1], &self->coarse_solver));
    self->calls_back = self->coarse_solver->calls_back;
    for (int l = 0; l < given.level_count; l++)
        self->calls_back = self->calls_back || self->levels[l].map->calls_back;
    *multigrid = TAKE(self);
    return ELSTAR_OK;
}

void elstar_multigrid_destroy(elstar_multigrid *multigrid)
{
    object_release(multigrid);
}

elstar_status elstar_multigrid_describe_level(const elstar_multigrid *multigrid, int level,
                                              elstar_chebyshev_info *info)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE(level >= 0 && level < multigrid->level_count,
            "multigrid: level %d is out of range; there are %d", level, multigrid->level_count);
    const elstar_chebyshev *chebyshev = multigrid->levels[level].chebyshev;
    const elstar_chebyshev_info none = {0};
    return chebyshev ? elstar_chebyshev_describe(chebyshev, info) : INFO_WRITE(none, info);
}

/* ---- The cycle ---- */

/* b and x lie in the level's layout. */
static elstar_status cycle(const elstar_multigrid *self, const struct level *level,
                           elstar_vector *b, elstar_vector *x)
{
    if (!level->transfer)
        return elstar_map_apply(self->coarse_solver, b, x);
    const struct level *next = level + 1;
    elstar_vector *r = level->chebyshev->q;
    TRY(elstar_chebyshev_apply(level->chebyshev, b, x));
    TRY(elstar_map_apply(level->map, x, r));
    TRY(elstar_vector_axpby(1, b, -1, r));
    TRY(elstar_operator_apply(level->transfer->down, r, next->b));
    TRY(cycle(self, next, next->b, next->x));
    TRY(elstar_operator_apply_add(level->transfer->up, next->x, x));
    return elstar_chebyshev_smooth(level->chebyshev, b, x);
}

elstar_status elstar_multigrid_apply(elstar_multigrid *multigrid, elstar_vector *b,
                                     elstar_vector *x)
{
    REQUIRE_GIVEN(multigrid);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    REQUIRE(b != x, "multigrid: b and x are the same vector");
    elstar_layout *layout = multigrid->levels->map->layout;
    SCOPED_OBJECT elstar_vector *native_b = NULL, *native_x = NULL;
    TAKE_TURN(layout->runtime, multigrid->calls_back, &multigrid->lock);
    TRY(vector_take(b, layout, ACCESS_READ, &native_b));
    TRY(vector_take(x, layout, ACCESS_WRITE, &native_x));
    TRY(cycle(multigrid, multigrid->levels, native_b, native_x));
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
    TRY(map_create(&kind, multigrid->levels->map->layout, multigrid, "multigrid", map));
    (*map)->calls_back = multigrid->calls_back;
    return ELSTAR_OK;
}
