/* The solver that chooses its own method: it makes preconditioners, and watches the iterations. */
#include "hierarchy/solver.h"

#include <string.h>

#include "hierarchy/hierarchy.h"
#include "hierarchy/strategy.h"
#include "solver/cg.h"

struct elstar_solver {
    object base;
    elstar_solver_options given;
    struct strategy strategy; /* which holds a reference to the problem */
    struct choice choice;
    elstar_multigrid *multigrid; /* NULL for the other methods */
    elstar_map *preconditioner;
    int switches;
    bool is_fresh; /* it was made during this solve, so for the operator as it is now */
};

static void solver_clear(void *self)
{
    elstar_solver *solver = self;
    object_release(solver->preconditioner);
    object_release(solver->multigrid);
    object_release(solver->strategy.problem);
}

/* ---- Preconditioners ---- */

static elstar_status create_jacobi(elstar_operator *op, elstar_map **jacobi)
{
    SCOPED_OBJECT elstar_map *map = NULL;
    SCOPED_OBJECT elstar_vector *entries = NULL;
    TRY(elstar_map_from_operator(op, &map));
    TRY(map_inverse_diagonal(map, &entries));
    return elstar_map_from_diagonal(entries, jacobi);
}

/* After a failure the solver is as it was. */
static elstar_status make(elstar_solver *solver, struct choice choice)
{
    struct problem *problem = solver->strategy.problem;
    SCOPED_OBJECT elstar_multigrid *multigrid = NULL;
    SCOPED_OBJECT elstar_map *preconditioner = NULL;
    if (choice.method == ELSTAR_METHOD_MULTIGRID) {
        TRY(hierarchy_create(problem, &choice.multigrid, &multigrid));
        multigrid_raise_degrees(multigrid, choice.degree_factor);
        multigrid_raise_bounds(multigrid, choice.bound_factor);
        TRY(elstar_map_from_multigrid(multigrid, &preconditioner));
    } else {
        TRY(choice.method == ELSTAR_METHOD_DIRECT
                ? elstar_map_from_factor(problem->op, &preconditioner)
                : create_jacobi(problem->op, &preconditioner));
    }
    object_release(solver->preconditioner);
    object_release(solver->multigrid);
    solver->preconditioner = TAKE(preconditioner);
    solver->multigrid = TAKE(multigrid);
    solver->choice = choice;
    solver->is_fresh = true;
    return ELSTAR_OK;
}

/* A change of the smoothers alone needs no new set-up. Without the memory for another
 * preconditioner, the present one goes on. */
static elstar_status change(elstar_solver *solver, struct choice choice)
{
    const struct choice *now = &solver->choice;
    if (choice.method == now->method && choice.multigrid.direct == now->multigrid.direct &&
        choice.multigrid.coarsening == now->multigrid.coarsening &&
        choice.multigrid.precision == now->multigrid.precision) {
        multigrid_raise_degrees(solver->multigrid, choice.degree_factor / now->degree_factor);
        multigrid_raise_bounds(solver->multigrid, choice.bound_factor / now->bound_factor);
        solver->choice = choice;
    } else {
        const elstar_status status = make(solver, choice);
        if (status != ELSTAR_ERROR_MEMORY || solver->strategy.lacks_memory)
            TRY(status);
        solver->strategy.lacks_memory = solver->strategy.lacks_memory || status != ELSTAR_OK;
        if (status != ELSTAR_OK)
            return ELSTAR_OK;
    }
    solver->switches++;
    return ELSTAR_OK;
}

static elstar_status read_options(const elstar_solver_options *options, elstar_solver *solver)
{
    struct choice *asked = &solver->strategy.asked;
    TRY(sized_read(&solver->given, sizeof solver->given, options, "elstar_solver_create"));
    TRY(sized_read(&asked->multigrid, sizeof asked->multigrid, solver->given.multigrid,
                   "elstar_solver_create"));
    solver->given.multigrid = NULL;
    REQUIRE((unsigned)solver->given.method <= ELSTAR_METHOD_DIRECT, "solver: there is no method %d",
            (int)solver->given.method);
    REQUIRE(isfinite(solver->given.tolerance), "solver: the tolerance is %g",
            solver->given.tolerance);
    REQUIRE(solver->given.max_iterations >= 0, "solver: max_iterations is negative");
    asked->method = solver->given.method;
    asked->degree_factor = 1;
    asked->bound_factor = 1;
    return hierarchy_check_options(&asked->multigrid);
}

elstar_status elstar_solver_create(elstar_operator *op, elstar_space *space,
                                   const elstar_solver_options *options, elstar_solver **solver)
{
    REQUIRE_GIVEN(solver);
    *solver = NULL;
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(space);
    elstar_team *team = op->runtime->team;
    SCOPED_OBJECT elstar_solver *self = NULL;
    TRY_TOGETHER(team, OBJECT_CREATE(self, solver_clear));
    TRY(read_options(options, self));
    TRY_TOGETHER(team, problem_create(op, space, &self->strategy.problem));
    TRY(make(self, strategy_begin(&self->strategy)));
    *solver = TAKE(self);
    return ELSTAR_OK;
}

void elstar_solver_destroy(elstar_solver *solver)
{
    object_release(solver);
}

elstar_status elstar_solver_renew(elstar_solver *solver)
{
    REQUIRE_GIVEN(solver);
    return make(solver, solver->choice);
}

elstar_status elstar_solver_describe(const elstar_solver *solver, elstar_solver_info *info)
{
    REQUIRE_GIVEN(solver);
    const elstar_solver_info ours = {.method = solver->choice.method,
                                     .switches = solver->switches,
                                     .multigrid = solver->multigrid};
    return INFO_WRITE(ours, info);
}

void solver_set_limits(elstar_solver *solver, const elstar_solver_options *limits)
{
    solver->given.tolerance = limits->tolerance;
    solver->given.max_iterations = limits->max_iterations;
    solver->given.monitor = limits->monitor;
    solver->given.data = limits->data;
}

elstar_map *solver_preconditioner(const elstar_solver *solver)
{
    return solver->preconditioner;
}

/* ---- A solve ---- */

enum { FIRST_LOOK = 10, ITERATIONS_BETWEEN_LOOKS = 5 };

/* The iterations with one preconditioner. */
struct watch {
    elstar_solver *solver;
    int64_t earlier; /* iterations, with others */
    double latest[3];
    /* The least of the latest residuals, at the last two looks. A residual of conjugate gradients
     * may jump up and down from one iteration to the next. */
    struct mark {
        int64_t iterations;
        double residual;
    } marks[2];
    struct choice next;
    elstar_status status;
};

static bool gives_up(void *data, int64_t iterations, double residual, double goal)
{
    struct watch *watch = data;
    elstar_solver *solver = watch->solver;
    memmove(watch->latest + 1, watch->latest, sizeof watch->latest - sizeof *watch->latest);
    watch->latest[0] = residual;
    if (iterations < watch->marks[0].iterations + MAX(ITERATIONS_BETWEEN_LOOKS, iterations / 5))
        return false;
    const struct mark now = {iterations, MIN(residual, MIN(watch->latest[1], watch->latest[2]))};
    const struct mark before = watch->marks[watch->marks[1].iterations > 0];
    watch->marks[1] = watch->marks[0];
    watch->marks[0] = now;
    if (iterations < FIRST_LOOK)
        return false;
    const double rate =
        log(before.residual / now.residual) / (double)(iterations - before.iterations);
    const struct progress progress = {iterations,
                                      rate > 0 ? log(now.residual / goal) / rate : INFINITY};
    bool changed = false;
    watch->next = solver->choice;
    watch->status = strategy_strengthen(&solver->strategy, &solver->multigrid->cycle.info, progress,
                                        &watch->next, &changed);
    if (watch->status == ELSTAR_ERROR_MEMORY) {
        solver->strategy.lacks_memory = true;
        watch->status = ELSTAR_OK;
    }
    return changed || watch->status != ELSTAR_OK;
}

static void pass_on(void *data, int64_t iteration, double residual)
{
    const struct watch *watch = data;
    const elstar_solver_options *given = &watch->solver->given;
    if (iteration > 0 || watch->earlier == 0)
        given->monitor(given->data, watch->earlier + iteration, residual);
}

/* What a failed attempt has left in x is a fair start, unless it is not finite. */
static elstar_status clear_if_spoilt(elstar_vector *x)
{
    double norm = 0;
    TRY(elstar_vector_norm(x, ELSTAR_NORM_2, &norm));
    return isfinite(norm) ? ELSTAR_OK : elstar_vector_fill(x, 0);
}

/* Iterates with the present preconditioner. Unless the solve is `done`, it then takes another. */
static elstar_status attempt(elstar_solver *solver, int64_t most, elstar_vector *b,
                             elstar_vector *x, elstar_cg_result *total, bool *done)
{
    struct watch watch = {.solver = solver, .earlier = total->iterations, .next = solver->choice};
    const bool adapts = solver->multigrid && solver->given.tolerance >= 0;
    const elstar_cg_options options = {.op = solver->strategy.problem->op,
                                       .preconditioner = solver->preconditioner,
                                       .tolerance = solver->given.tolerance,
                                       .max_iterations = most - total->iterations,
                                       .monitor = solver->given.monitor ? pass_on : NULL,
                                       .data = &watch};
    elstar_cg_result result = {0};
    bool abandoned = false;
    const elstar_status status = cg_solve(
        &options, adapts ? &(struct patience){gives_up, &watch} : NULL, b, x, &result, &abandoned);
    total->size = MAX(total->size, result.size);
    total->iterations += result.iterations;
    total->residual = result.residual;
    TRY(watch.status);
    /* A cycle's levels follow the operator, and may have outgrown their smoothers' intervals. */
    if (status == ELSTAR_ERROR_BREAKDOWN && solver->multigrid && !solver->is_fresh &&
        total->iterations < most) {
        TRY(clear_if_spoilt(x));
        return make(solver, solver->choice);
    }
    const bool broke = status == ELSTAR_ERROR_BREAKDOWN || status == ELSTAR_ERROR_CONVERGENCE;
    if (broke && adapts && result.iterations > 0 && total->iterations < most &&
        strategy_retreat(&solver->multigrid->cycle.info, &watch.next)) {
        TRY(clear_if_spoilt(x));
        return change(solver, watch.next);
    }
    *done = !abandoned;
    /* The attempt's own message would count only its own iterations. */
    if (total->iterations >= most &&
        (abandoned || (status == ELSTAR_ERROR_CONVERGENCE && watch.earlier > 0)))
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "conjugate gradients did not converge in %lld iterations: the residual is "
                    "%.3g; allow more iterations or loosen the tolerance",
                    (long long)most, total->residual);
    if (status != ELSTAR_OK || !abandoned)
        return status;
    return change(solver, watch.next);
}

elstar_status elstar_solver_solve(elstar_solver *solver, elstar_vector *b, elstar_vector *x,
                                  elstar_cg_result *result)
{
    REQUIRE_GIVEN(solver);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    const int64_t most =
        solver->given.max_iterations ? solver->given.max_iterations : KRYLOV_DEFAULT_ITERATIONS;
    elstar_cg_result total = {0};
    elstar_status status = ELSTAR_OK;
    solver->is_fresh = false;
    for (bool done = false; !done && status == ELSTAR_OK;)
        status = attempt(solver, most, b, x, &total, &done);
    if (result && total.size > 0)
        TRY(INFO_WRITE(total, result));
    return status;
}
