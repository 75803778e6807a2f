/* Multigrid on the caller's own levels. */
#include "solver/multigrid.h"
#include "solver/transfer.h"

struct given_levels {
    struct recipe recipe;
    int count, smoother_degree, coarse_degree;
    struct given_level {
        elstar_map *map;
        elstar_transfer *transfer; /* from the next level, or NULL */
    } * levels;
    elstar_map *coarse_solver; /* NULL for Chebyshev's iteration */
};

static void given_levels_clear(void *self)
{
    struct given_levels *given = self;
    for (int l = 0; l < given->count; l++) {
        object_release(given->levels[l].map);
        object_release(given->levels[l].transfer);
    }
    free(given->levels);
    object_release(given->coarse_solver);
}

static elstar_status name_level(int l, elstar_status status)
{
    return status == ELSTAR_OK ? status
                               : FAIL(status, "multigrid, level %d: %s", l, elstar_error_message());
}

/* The coarse degree that costs about twice as much as the rest of the cycle. Beyond it, more
 * iterations are cheaper: they also deal with a slender body's few small eigenvalues at once. */
static double affordable_degree(const struct level *finest, const struct level *coarse)
{
    enum { ALWAYS_AFFORDABLE = 100, APPLICATIONS_FOR_TRANSFERS = 3 };
    const double coarse_entry_cost = 6; /* an entry of degree 1 takes as long as so many others */
    double work = 0;
    for (const struct level *level = finest; level < coarse; level++)
        work += (double)layout_total_length(level->layout) *
                (2 * level->chebyshev->degree + APPLICATIONS_FOR_TRANSFERS);
    return fmax(ALWAYS_AFFORDABLE, 2 * work / coarse_entry_cost /
                                       fmax(1, (double)layout_total_length(coarse->layout)));
}

static elstar_status add_level(const struct given_levels *given, int l, elstar_multigrid *multigrid)
{
    elstar_map *map = given->levels[l].map;
    struct level *level = NULL;
    TRY(multigrid_add_level(multigrid, map->layout, &level));
    level->transfer = object_retain(given->levels[l].transfer);
    if (level->transfer)
        return elstar_chebyshev_create(
            ELSTAR_OPTIONS(elstar_chebyshev_options, .map = map, .degree = given->smoother_degree),
            &level->chebyshev);
    level->solver = object_retain(given->coarse_solver);
    return level->solver
               ? ELSTAR_OK
               : chebyshev_create_solver(map, given->coarse_degree,
                                         affordable_degree(level - l, level), &level->chebyshev);
}

static elstar_status build(struct recipe *recipe, elstar_multigrid *multigrid)
{
    const struct given_levels *given = (const struct given_levels *)recipe;
    for (int l = 0; l < given->count; l++)
        TRY(name_level(l, add_level(given, l, multigrid)));
    return ELSTAR_OK;
}

static elstar_status find_map(const elstar_multigrid_options *given, int l, elstar_map **map)
{
    REQUIRE(given->maps ? given->maps[l] != NULL : given->operators[l] != NULL,
            "its operator is NULL");
    if (!given->maps)
        return elstar_map_from_operator(given->operators[l], map);
    *map = object_retain(given->maps[l]);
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

static elstar_status find_coarse_solver(const elstar_multigrid_options *given,
                                        elstar_layout *layout, elstar_map **solver)
{
    if (given->coarse_solve)
        return map_from_callback(&(elstar_callback_options){.layout = layout,
                                                            .apply = given->coarse_solve,
                                                            .data = given->data},
                                 "multigrid: the caller's coarse solver", solver);
    REQUIRE(!given->coarse_solver || (given->coarse_solver->layout->runtime == layout->runtime &&
                                      given->coarse_solver->layout->length == layout->length),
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
    SCOPED_OBJECT struct given_levels *self = NULL;
    TRY(OBJECT_CREATE(self, given_levels_clear));
    TRY(ALLOCATE(self->levels, given.level_count));
    self->recipe.build = build;
    self->count = given.level_count;
    self->smoother_degree = given.smoother_degree;
    self->coarse_degree = given.coarse_degree;
    struct given_level *levels = self->levels;
    for (int l = 0; l < self->count; l++)
        TRY(name_level(l, find_map(&given, l, &levels[l].map)));
    for (int l = 0; l + 1 < self->count; l++) {
        TRY(name_level(l, check_transfer(given.transfers[l], levels[l].map->layout,
                                         levels[l + 1].map->layout)));
        levels[l].transfer = object_retain(given.transfers[l]);
    }
    TRY(find_coarse_solver(&given, levels[self->count - 1].map->layout, &self->coarse_solver));
    return multigrid_create(&self->recipe, multigrid);
}
