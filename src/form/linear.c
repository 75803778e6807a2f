/* Solves with a Jacobian. A preconditioner serves for later states until it has become slow. */
#include "form/linear.h"

#include <string.h>

#include "form/constraints.h"
#include "form/models.h"
#include "form/unknowns.h"
#include "hierarchy/solver.h"
#include "solver/krylov.h"
#include "solver/lu.h"
#include "sparse/factor.h"

static void forget_preconditioner(struct linear *self)
{
    object_release(TAKE(self->solver));
    object_release(TAKE(self->blocks));
    object_release(TAKE(self->lu));
    self->is_made = false;
}

static void linear_clear(void *data)
{
    struct linear *self = data;
    forget_preconditioner(self);
    object_release(self->jacobian);
    object_release(self->weights);
}

elstar_status linear_create(struct equations *equations, enum derivative by, struct linear **self)
{
    SCOPED_OBJECT struct linear *made = NULL;
    TRY(OBJECT_CREATE(made, linear_clear));
    made->equations = equations;
    made->by = by;
    TRY(constraints_check(equations->form));
    TRY(unknowns_set_state(equations->form, STATE_OF_JACOBIAN, NULL, NULL));
    TRY(jacobian_is_symmetric(equations, by, &made->is_symmetric));
    TRY(jacobian_create(equations, by, &made->jacobian, &made->storage));
    *self = TAKE(made);
    return ELSTAR_OK;
}

elstar_status linear_set_state(struct linear *self, elstar_vector *u, elstar_vector *rate,
                               double shift)
{
    TRY(unknowns_set_state(self->equations->form, STATE_OF_JACOBIAN, u, rate));
    self->jacobian->factors[FACTOR_SHIFT] = shift;
    return form_operator_update(self->jacobian);
}

static bool are_same_multigrid(const elstar_hierarchy_options *a, const elstar_hierarchy_options *b)
{
    return a->smoother == b->smoother && a->smoother_degree == b->smoother_degree &&
           a->coarsening == b->coarsening && a->lowest_degree == b->lowest_degree &&
           a->direct == b->direct && a->precision == b->precision;
}

static void return_to_first_way(struct linear *self, elstar_method method)
{
    forget_preconditioner(self);
    self->way = self->is_symmetric && self->equations->form->unknown_count == 1 ? WAY_CG
                : method == ELSTAR_METHOD_DIRECT                                ? WAY_LU
                                                                                : WAY_BLOCKS;
}

elstar_status linear_set_options(struct linear *self, const elstar_solve_options *options)
{
    elstar_hierarchy_options multigrid;
    TRY(OPTIONS_READ(multigrid, options->multigrid));
    REQUIRE((unsigned)options->method <= ELSTAR_METHOD_DIRECT, "there is no method %d",
            (int)options->method);
    /* What a failed call has tried last says nothing about the next problem. */
    if (!self->options.size || self->has_failed || options->method != self->options.method ||
        !are_same_multigrid(&multigrid, &self->multigrid))
        return_to_first_way(self, options->method);
    self->has_failed = false;
    self->multigrid = multigrid;
    self->multigrid.size = sizeof multigrid;
    self->multigrid.portable_contexts = true;
    self->options = (elstar_solver_options){.size = sizeof self->options,
                                            .method = options->method,
                                            .multigrid = &self->multigrid,
                                            .max_iterations = options->max_iterations
                                                                  ? options->max_iterations
                                                                  : KRYLOV_DEFAULT_ITERATIONS,
                                            .monitor = options->monitor,
                                            .data = options->data};
    return ELSTAR_OK;
}

/* ---- Preconditioners ---- */

elstar_status linear_find_weights(struct linear *self, int exponent, elstar_vector *weights)
{
    const elstar_form *form = self->equations->form;
    double of_free[MOST_UNKNOWNS] = {0}, of_constrained[MOST_UNKNOWNS] = {0};
    SCOPED_OBJECT elstar_vector *others = NULL;
    TRY(model_find_scales(self->equations, self->by, self->jacobian, self->scales));
    for (int k = 0; k < form->unknown_count; k++) {
        of_free[k] = ldexp(1, -ilogb(self->scales[k]) / 2);
        of_constrained[k] = pow(of_free[k], exponent);
    }
    TRY(vector_new(form->layout, &others));
    TRY(unknowns_fill(form, of_free, weights));
    TRY(unknowns_fill(form, of_constrained, others));
    return operator_copy_constrained(self->jacobian->op, others, weights);
}

static elstar_status find_scales(struct linear *self)
{
    elstar_layout *layout = self->equations->form->layout;
    if (self->equations->form->unknown_count == 1)
        return self->way == WAY_BLOCKS
                   ? model_find_scales(self->equations, self->by, self->jacobian, self->scales)
                   : ELSTAR_OK;
    if (!self->weights)
        TRY(vector_new(layout, &self->weights));
    return linear_find_weights(self, 0, self->weights);
}

static elstar_status make_lu(struct linear *self)
{
    const double most_flops = 2e11; /* some tens of seconds on one core */
    object_release(TAKE(self->lu));
    return self->options.method == ELSTAR_METHOD_DIRECT
               ? elstar_map_from_lu(self->jacobian->op, &self->lu)
               : map_from_lu(self->jacobian->op, most_flops, &self->lu);
}

static elstar_status make(struct linear *self)
{
    self->is_made = false;
    TRY(find_scales(self));
    if (self->way == WAY_LU)
        TRY(make_lu(self));
    else if (self->way == WAY_BLOCKS)
        TRY(self->blocks ? blocks_renew(self->blocks)
                         : blocks_create(self->equations, self->by, self->jacobian, self->scales,
                                         &self->options, &self->blocks));
    else
        TRY(self->solver
                ? elstar_solver_renew(self->solver)
                : elstar_solver_create(self->jacobian->op, self->equations->form->fields[0].space,
                                       &self->options, &self->solver));
    self->is_made = true;
    self->version = form_operator_version(self->jacobian);
    self->pace = 0;
    return ELSTAR_OK;
}

static bool may_try_lu(const struct linear *self)
{
    return self->way != WAY_LU && !self->refuses_lu && factor_is_built() &&
           (self->options.method == ELSTAR_METHOD_AUTOMATIC ||
            self->options.method == ELSTAR_METHOD_DIRECT);
}

static elstar_status current_map(struct linear *self, elstar_map **map)
{
    if (self->way == WAY_BLOCKS)
        return map_from_blocks(self->blocks, map);
    *map = object_retain(self->way == WAY_LU ? self->lu : solver_preconditioner(self->solver));
    return ELSTAR_OK;
}

/* ---- Solves ---- */

struct attempt {
    elstar_vector *b, *x;
    double tolerance;
    int64_t iterations; /* of all attempts so far */
    const elstar_solver_options *options;
};

static void pass_on(void *data, int64_t iteration, double residual)
{
    const struct attempt *attempt = data;
    if (iteration > 0 || attempt->iterations == 0)
        attempt->options->monitor(attempt->options->data, attempt->iterations + iteration,
                                  residual);
}

static elstar_status solve_weighted(const struct linear *self, elstar_krylov_options options,
                                    const struct attempt *attempt, elstar_krylov_result *result)
{
    elstar_layout *layout = self->weights->layout;
    SCOPED_OBJECT elstar_vector *inverse = NULL, *b = NULL;
    SCOPED_OBJECT elstar_map *jacobian = NULL, *map = NULL, *preconditioner = NULL;
    TRY(vector_new(layout, &inverse));
    TRY(vector_new(layout, &b));
    TRY(elstar_vector_copy(self->weights, inverse));
    TRY(elstar_vector_invert(inverse));
    TRY(elstar_map_from_operator(self->jacobian->op, &jacobian));
    TRY(map_from_scaled(jacobian, self->weights, &map));
    TRY(map_from_scaled(options.preconditioner, inverse, &preconditioner));
    options.op = NULL;
    options.map = map;
    options.preconditioner = preconditioner;
    TRY(elstar_vector_multiply(self->weights, attempt->b, b));
    TRY(elstar_vector_multiply(inverse, attempt->x, attempt->x));
    const elstar_status status = elstar_gmres_solve(&options, b, attempt->x, result);
    TRY(elstar_vector_multiply(self->weights, attempt->x, attempt->x));
    return status;
}

static elstar_status iterate(struct linear *self, struct attempt *attempt, int64_t most)
{
    enum { RESTART = 100 };
    const elstar_solver_options limits = {
        .tolerance = attempt->tolerance,
        .max_iterations = MAX(1, MIN(most, self->options.max_iterations - attempt->iterations)),
        .monitor = self->options.monitor ? pass_on : NULL,
        .data = attempt};
    elstar_cg_result cg = {.size = sizeof cg};
    elstar_krylov_result gmres = {.size = sizeof gmres};
    elstar_status status = ELSTAR_OK;
    if (self->way == WAY_CG) {
        solver_set_limits(self->solver, &limits);
        status = elstar_solver_solve(self->solver, attempt->b, attempt->x, &cg);
    } else {
        SCOPED_OBJECT elstar_map *map = NULL;
        TRY(current_map(self, &map));
        const elstar_krylov_options options = {.size = sizeof options,
                                               .op = self->jacobian->op,
                                               .preconditioner = map,
                                               .restart = RESTART,
                                               .tolerance = limits.tolerance,
                                               .max_iterations = limits.max_iterations,
                                               .monitor = limits.monitor,
                                               .data = attempt};
        status = self->weights ? solve_weighted(self, options, attempt, &gmres)
                               : elstar_gmres_solve(&options, attempt->b, attempt->x, &gmres);
    }
    attempt->iterations += cg.iterations + gmres.iterations;
    self->residual = cg.residual + gmres.residual;
    return status;
}

static double digits_of(double tolerance)
{
    return MAX(1, -log10(tolerance));
}

/* Solves in the present way, with a preconditioner that is made for the present state. */
static elstar_status solve_afresh(struct linear *self, struct attempt *attempt)
{
    enum { PATIENCE_WITH_BLOCKS = 200 };
    if (!self->is_made || self->version != form_operator_version(self->jacobian))
        TRY(make(self));
    if (!(self->residual < 1))
        TRY(elstar_vector_fill(attempt->x, 0));
    const int64_t before = attempt->iterations;
    TRY(iterate(self, attempt,
                self->way == WAY_BLOCKS && may_try_lu(self) ? PATIENCE_WITH_BLOCKS : INT64_MAX));
    self->pace =
        MAX(self->pace, (double)(attempt->iterations - before) / digits_of(attempt->tolerance));
    return ELSTAR_OK;
}

/* Moves to a surer way, and returns whether there was one. Conjugate gradients that are only slow
 * get none, since their solver has tried its stronger preconditioners already. */
static bool move_on(struct linear *self, elstar_status failure)
{
    const bool takes_lu = may_try_lu(self) &&
                          (self->way == WAY_BLOCKS || self->options.method == ELSTAR_METHOD_DIRECT);
    if (self->way == WAY_CG ? failure != ELSTAR_ERROR_BREAKDOWN : !takes_lu)
        return false;
    forget_preconditioner(self);
    self->way = takes_lu ? WAY_LU : WAY_BLOCKS;
    return true;
}

static elstar_status solve_some_way(struct linear *self, struct attempt *attempt)
{
    char first_message[MESSAGE_BYTES / 4] = "";
    for (;;) {
        const elstar_status status = solve_afresh(self, attempt);
        if (status == ELSTAR_ERROR_MEMORY && self->way == WAY_LU && !self->is_made &&
            self->options.method == ELSTAR_METHOD_AUTOMATIC) {
            self->refuses_lu = true;
            self->way = WAY_BLOCKS;
            continue;
        }
        if (!linear_failure_is_numerical(status))
            return status;
        if (self->way == WAY_CG)
            snprintf(first_message, sizeof first_message, "%s", elstar_error_message());
        const bool was_cg = self->way == WAY_CG;
        if (attempt->iterations >= self->options.max_iterations || !move_on(self, status))
            return first_message[0] && !was_cg ? FAIL(status, "%s; and by another method: %s",
                                                      first_message, elstar_error_message())
                                               : status;
    }
}

elstar_status linear_solve(struct linear *self, elstar_vector *b, elstar_vector *x,
                           double tolerance, int64_t *iterations)
{
    enum { LEAST_PATIENCE = 8 };
    struct attempt attempt = {b, x, tolerance, 0, &self->options};
    elstar_status status = ELSTAR_ERROR_CONVERGENCE;
    self->residual = 0;
    if (self->is_made && self->version != form_operator_version(self->jacobian))
        status = iterate(self, &attempt,
                         (int64_t)MAX(LEAST_PATIENCE, 1.5 * self->pace * digits_of(tolerance)));
    if (linear_failure_is_numerical(status))
        status = solve_some_way(self, &attempt);
    *iterations += attempt.iterations;
    self->has_failed = linear_failure_is_numerical(status);
    return status;
}

elstar_status linear_preconditioner(struct linear *self, elstar_map **map)
{
    if (!self->is_made || self->version != form_operator_version(self->jacobian)) {
        elstar_status status = make(self);
        if (status == ELSTAR_ERROR_BREAKDOWN && self->way == WAY_CG && move_on(self, status))
            status = make(self);
        TRY(status);
    }
    return current_map(self, map);
}

const elstar_solver *linear_solver(const struct linear *self)
{
    return self->blocks ? blocks_solver(self->blocks) : self->solver;
}

elstar_method linear_method(const struct linear *self)
{
    elstar_solver_info info = {.size = sizeof info, .method = ELSTAR_METHOD_JACOBI};
    if (linear_solver(self))
        elstar_solver_describe(linear_solver(self), &info);
    return self->way == WAY_LU ? ELSTAR_METHOD_DIRECT : info.method;
}
