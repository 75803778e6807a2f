/* An operator at falling degrees, each with the fewest points and digits that serve. */
#include "hierarchy/levels.h"

#include "linalg/sums.h"
#include "solver/relaxation.h"
#include "solver/transfer.h"

/* ---- What is kept ---- */

static void problem_clear(void *self)
{
    const struct problem *problem = self;
    for (int degree = 0; degree < ELSTAR_MAX_NODES; degree++)
        for (int precision = 0; precision < PRECISION_COUNT; precision++) {
            object_release(problem->transfers[degree][precision].transfer);
            object_release(problem->spaces[degree][precision]);
        }
    object_release(problem->op);
}

elstar_status problem_create(elstar_operator *op, elstar_space *space, struct problem **problem)
{
    REQUIRE(op->member_count > 0, "a sum without terms cannot be solved with");
    TRY(OBJECT_CREATE(*problem, problem_clear));
    struct problem *self = *problem;
    self->op = object_retain(op);
    self->space = self->spaces[space->numbering->degree][space->precision] = object_retain(space);
    SUBMISSION(submission, op->runtime);
    TRY(operator_plan(op));
    return operator_find_freedom(op, space, &self->freedom);
}

elstar_status problem_space(struct problem *problem, int degree, elstar_precision precision,
                            elstar_space **space)
{
    elstar_space **kept = &problem->spaces[degree][precision];
    if (!*kept) {
        SCOPED_OBJECT elstar_space *made = NULL;
        TRY_TOGETHER(problem->op->runtime->team,
                     degree == problem->space->numbering->degree
                         ? space_recast(problem->space, precision, &made)
                         : space_lower(problem->space, degree, precision, &made));
        *kept = TAKE(made);
    }
    *space = *kept;
    return ELSTAR_OK;
}

static elstar_status find_transfer(struct problem *problem, elstar_space *coarse,
                                   struct degree_level *fine)
{
    struct kept_transfer *kept =
        &problem->transfers[fine->space->numbering->degree][fine->space->precision];
    if (kept->coarse != coarse) {
        SCOPED_OBJECT elstar_transfer *made = NULL;
        TRY_TOGETHER(problem->op->runtime->team,
                     elstar_transfer_create_between(coarse, fine->space, &made));
        object_release(kept->transfer);
        *kept = (struct kept_transfer){coarse, TAKE(made)};
    }
    fine->transfer = kept->transfer;
    return ELSTAR_OK;
}

/* ---- The levels ---- */

static void forget_operator(struct degree_level *level)
{
    object_release(TAKE(level->inverse_diagonal));
    object_release(TAKE(level->map));
    object_release(TAKE(level->op));
}

void degree_levels_clear(struct degree_levels *levels)
{
    for (int l = 0; l < levels->count; l++)
        forget_operator(&levels->items[l]);
    *levels = (struct degree_levels){0};
}

/* At degree 1, the usual points are three times as many as are needed where nothing varies. */
static bool copy_is_faster(const struct problem *problem)
{
    const int64_t least_length = 20000; /* that repays another kernel */
    return problem->space->numbering->degree == 1 && problem->freedom.of_points &&
           !problem->freedom.varies && problem->space->total_length >= least_length;
}

static elstar_status set_operator(const struct problem *problem, enum point_choice points,
                                  struct degree_level *level)
{
    forget_operator(level);
    if (level->space == problem->space && !copy_is_faster(problem))
        level->op = object_retain(problem->op);
    return level->op
               ? ELSTAR_OK
               : team_agree(problem->op->runtime->team,
                            operator_rediscretize(problem->op, level->space, points, &level->op));
}

static elstar_status find_diagonal(struct degree_level *level)
{
    if (!level->map)
        TRY_TOGETHER(level->op->runtime->team, elstar_map_from_operator(level->op, &level->map));
    return level->inverse_diagonal ? ELSTAR_OK
                                   : map_inverse_diagonal(level->map, &level->inverse_diagonal);
}

/* ---- Checks ---- */

/* Finds the range of the positive entries, and leaves them inverted. A NaN among them gives NaNs.
 */
static elstar_status find_range(elstar_vector *values, double *least, double *largest)
{
    TRY(vector_measure(VECTOR_LARGEST_ENTRY, 1, values, NULL, largest));
    TRY(elstar_vector_invert(values));
    TRY(vector_measure(VECTOR_LARGEST_ENTRY, 1, values, NULL, least));
    *least = 1 / *least;
    return ELSTAR_OK;
}

/* Rounding in single precision costs a share of 1e-7 √κ of a correction, for a condition number κ.
 * The mesh alone leaves room for a contrast of a million. */
static elstar_status has_narrow_range(elstar_vector *diagonal, bool *narrow)
{
    const double widest = 1e6, farthest = 1e15;
    SCOPED_OBJECT elstar_vector *ones = NULL, *sizes = NULL;
    double least = 0, largest = 0;
    TRY(vector_new(diagonal->layout, &ones));
    TRY(elstar_vector_create(diagonal->layout, &sizes));
    TRY(elstar_vector_fill(ones, 1));
    TRY(vector_combine(VECTOR_ROW_SIZES, 0, diagonal, 0, ones, sizes));
    TRY(find_range(sizes, &least, &largest));
    *narrow = largest <= widest * least && largest <= farthest && least >= 1 / farthest;
    return ELSTAR_OK;
}

/* Whether a copy in single precision has the operator's diagonal, within what fewer points change.
 */
static elstar_status is_faithful(elstar_vector *diagonal, struct degree_level *copy, bool *faithful)
{
    const double tolerated = 2;
    SCOPED_OBJECT elstar_vector *ratios = NULL;
    double least = 0, largest = 0, counts[2] = {0};
    TRY(find_diagonal(copy));
    TRY(vector_new(diagonal->layout, &ratios));
    TRY(elstar_vector_multiply(diagonal, copy->inverse_diagonal, ratios));
    TRY(vector_measure(VECTOR_POSITIVE_COUNT, 1, diagonal, NULL, &counts[0]));
    elstar_status status = vector_measure(VECTOR_POSITIVE_COUNT, 1, ratios, NULL, &counts[1]);
    if (status == ELSTAR_OK)
        status = find_range(ratios, &least, &largest);
    *faithful = counts[0] == counts[1] && largest <= tolerated && least >= 1 / tolerated;
    return status == ELSTAR_ERROR_QFUNCTION ? ELSTAR_OK : status;
}

static elstar_status check_single(const struct problem *problem, elstar_vector *diagonal,
                                  struct degree_level *finest, bool *safe)
{
    TRY(is_faithful(diagonal, finest, safe));
    if (*safe || !problem->freedom.varies)
        return ELSTAR_OK;
    TRY(set_operator(problem, POINTS_SAME, finest));
    return is_faithful(diagonal, finest, safe);
}

static elstar_status find_energy(elstar_map *map, elstar_vector *x, double *energy)
{
    SCOPED_OBJECT elstar_vector *y = NULL;
    TRY(vector_new(map->layout, &y));
    TRY(elstar_map_apply(map, x, y));
    return elstar_vector_dot(x, y, energy);
}

/* Few points may miss a coefficient's jump or peak. The level is then too soft, and its corrections
 * overshoot by the contrast. They may also meet a coefficient's pole, which gives a NaN here. */
static elstar_status is_stiff_enough(const struct degree_level *fine, struct degree_level *coarse,
                                     bool *enough)
{
    const double tolerated = 1.25;
    SCOPED_OBJECT elstar_vector *x = NULL, *finer = NULL;
    double energies[2] = {0};
    TRY(find_diagonal(coarse));
    TRY(vector_new(coarse->map->layout, &x));
    TRY(vector_new(fine->map->layout, &finer));
    TRY(make_scaled_noise(coarse->inverse_diagonal, x));
    TRY(elstar_transfer_apply(fine->transfer, x, finer));
    TRY(find_energy(fine->map, finer, &energies[0]));
    TRY(find_energy(coarse->map, x, &energies[1]));
    *enough = energies[0] <= tolerated * energies[1] && isfinite(energies[1]);
    return ELSTAR_OK;
}

/* ---- Making them ---- */

/* The degree is halved from level to level. */
static elstar_status add_levels(struct problem *problem, int lowest, elstar_precision precision,
                                struct degree_levels *levels)
{
    for (int degree = problem->space->numbering->degree;; degree = MAX((degree + 1) / 2, lowest)) {
        struct degree_level *level = &levels->items[levels->count++];
        TRY(problem_space(problem, degree, degree > lowest ? precision : problem->space->precision,
                          &level->space));
        TRY(set_operator(problem, POINTS_FEWEST, level));
        if (level > levels->items)
            TRY(find_transfer(problem, level->space, level - 1));
        if (degree <= lowest)
            return ELSTAR_OK;
    }
}

static elstar_status compile(const struct degree_levels *levels)
{
    enum { MOST = 3 * MOST_DEGREES };
    elstar_operator *ops[MOST] = {NULL};
    unsigned purposes[MOST] = {0};
    int count = 0;
    for (const struct degree_level *level = levels->items; level < levels->items + levels->count;
         level++) {
        purposes[count] = FOR_DIAGONAL | (level->transfer ? 0 : FOR_MATRIX);
        ops[count++] = level->op;
        if (level->transfer) {
            ops[count++] = level->transfer->up;
            ops[count++] = level->transfer->down;
        }
    }
    return operators_prepare(count, ops, purposes);
}

static elstar_status try_single(struct problem *problem, int lowest, struct degree_levels *levels,
                                bool *safe)
{
    SCOPED_OBJECT elstar_vector *diagonal = NULL;
    TRY(vector_new(problem->space->layout, &diagonal));
    TRY(elstar_operator_diagonal(problem->op, diagonal));
    TRY(has_narrow_range(diagonal, safe));
    if (!*safe)
        return ELSTAR_OK;
    TRY(add_levels(problem, lowest, ELSTAR_SINGLE, levels));
    const elstar_status status = team_agree(problem->op->runtime->team, compile(levels));
    /* A qfunction that is written for doubles may not compile for floats. */
    *safe = status == ELSTAR_OK;
    if (*safe)
        return check_single(problem, diagonal, levels->items, safe);
    return status == ELSTAR_ERROR_COMPILE ? ELSTAR_OK : status;
}

elstar_status degree_levels_create(struct problem *problem, int lowest, bool single,
                                   struct degree_levels *levels)
{
    const elstar_space *space = problem->space;
    elstar_team *team = problem->op->runtime->team;
    struct degree_level *items = levels->items;
    bool made = false;
    if (single && space->precision != ELSTAR_SINGLE && lowest < space->numbering->degree)
        TRY(try_single(problem, lowest, levels, &made));
    if (!made) {
        degree_levels_clear(levels);
        TRY(add_levels(problem, lowest, space->precision, levels));
        TRY_TOGETHER(team, compile(levels));
    }
    for (int l = 0; l + 1 < levels->count; l++) {
        bool enough = true;
        TRY(find_diagonal(&items[l]));
        if (problem->freedom.varies && problem->freedom.of_points)
            TRY(is_stiff_enough(&items[l], &items[l + 1], &enough));
        if (!enough)
            TRY(set_operator(problem, POINTS_SAME, &items[l + 1]));
    }
    struct degree_level *last = &items[levels->count - 1];
    return last->map ? ELSTAR_OK : team_agree(team, elstar_map_from_operator(last->op, &last->map));
}
