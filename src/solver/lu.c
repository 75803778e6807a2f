/* The inverse of any square operator, by a sparse LU factor. It is a multigrid of two levels, of
 * which the first only passes its vectors to the first rank and back. */
#include "solver/lu.h"

#include "assembly/matrix.h"
#include "base/limit.h"
#include "solver/algebraic.h"
#include "sparse/factor.h"

struct lu_recipe {
    struct recipe recipe;
    elstar_operator *op;
    double most_flops;
};

static void recipe_clear(void *self)
{
    object_release(((struct lu_recipe *)self)->op);
}

/* The costs of this rank's element matrices. */
enum { ENTRIES, FLOPS, COST_COUNT };

static elstar_status estimate_assembly(elstar_operator *op, double cost[COST_COUNT])
{
    const double flops_per_entry = 500; /* in the time of its share of a staged application */
    const struct matrix *matrix = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(matrix_of(op, &matrix));
    for (const struct block *b = matrix->blocks; b < matrix->blocks + matrix->block_count; b++) {
        const double entries = (double)column_length(b) * b->columns;
        cost[ENTRIES] += entries;
        cost[FLOPS] += entries * (flops_per_entry + b->columns);
    }
    return ELSTAR_OK;
}

static elstar_status check_assembly(elstar_operator *op, double most_flops)
{
    const double bytes_per_entry = 32; /* with the summed matrix and its copies */
    elstar_team *team = op->runtime->team;
    double cost[COST_COUNT] = {0};
    TRY_TOGETHER(team, estimate_assembly(op, cost));
    team_reduce(team, ELSTAR_REDUCE_SUM, COST_COUNT, cost);
    if (cost[FLOPS] > most_flops)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "assembling the matrix would take %.2g operations, and the limit is %.2g",
                    cost[FLOPS], most_flops);
    return team_agree(team, team_rank(team) == 0
                                ? limit_require_fit(bytes_per_entry * cost[ENTRIES],
                                                    "the matrix of a sparse factorisation")
                                : ELSTAR_OK);
}

static elstar_status build(struct recipe *recipe, elstar_multigrid *multigrid)
{
    const struct lu_recipe *self = (const struct lu_recipe *)recipe;
    SCOPED_SUMMED struct summed summed = {0};
    TRY(check_assembly(self->op, self->most_flops));
    TRY(summed_create(self->op, &summed));
    return algebraic_add_lu(multigrid, &summed, self->most_flops);
}

static elstar_status recipe_create(elstar_operator *op, double most_flops, struct lu_recipe **made)
{
    SCOPED_OBJECT elstar_map *map = NULL;
    TRY(elstar_map_from_operator(op, &map));
    TRY(OBJECT_CREATE(*made, recipe_clear));
    (*made)->recipe.build = build;
    (*made)->op = object_retain(op);
    (*made)->most_flops = most_flops;
    return ELSTAR_OK;
}

elstar_status map_from_lu(elstar_operator *op, double most_flops, elstar_map **map)
{
    SCOPED_OBJECT struct lu_recipe *self = NULL;
    SCOPED_OBJECT elstar_multigrid *multigrid = NULL;
    TRY(factor_require());
    TRY_TOGETHER(op->runtime->team, recipe_create(op, most_flops, &self));
    TRY(multigrid_create(&self->recipe, &multigrid));
    return elstar_map_from_multigrid(multigrid, map);
}

elstar_status elstar_map_from_lu(elstar_operator *op, elstar_map **map)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(map);
    return map_from_lu(op, INFINITY, map);
}
