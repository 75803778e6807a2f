/* Fluxes and reactions that stay right where some parts are far stiffer than others. */
#include "common/balance.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

/* The residual that needs no correction, beside the sum of the results' sizes. */
static const double negligible[] = {[ELSTAR_DOUBLE] = 1e-6, [ELSTAR_SINGLE] = 1e-3};

/* It is 0 at constrained entries, whatever values u has there. */
static elstar_vector *free_residual(const study *on, elstar_form *physics, elstar_vector *u)
{
    elstar_vector *r = nodes_create_vector(on->precise), *gaps = nodes_copy_to(on->precise, u);
    check(elstar_form_residual(physics, u, NULL, r));
    check(elstar_form_impose(physics, gaps));
    check(elstar_vector_axpby(-1, u, 1, gaps));
    check(elstar_vector_axpby(1, gaps, 1, r));
    elstar_vector_destroy(gaps);
    return r;
}

static bool solve(const study *on, elstar_form *scaled, elstar_vector *b, elstar_vector *x)
{
    elstar_hierarchy_options multigrid;
    const elstar_solve_options given = solver_options(&on->chosen->solver, &multigrid);
    elstar_operator *op = NULL;
    elstar_solver *solver = NULL;
    check(elstar_form_jacobian(scaled, NULL, NULL, 0, &op));
    check(elstar_solver_create(
        op, on->space,
        ELSTAR_OPTIONS(elstar_solver_options, .method = given.method, .multigrid = given.multigrid,
                       .max_iterations = 2 * on->solver.iterations + 100, .monitor = given.monitor,
                       .tolerance = on->space == on->precise ? 1e-10 : 1e-5),
        &solver));
    const bool solved = elstar_solver_solve(solver, b, x, NULL) == ELSTAR_OK;
    elstar_solver_destroy(solver);
    elstar_operator_destroy(op);
    return solved;
}

void balance_find(const study *on, elstar_form *physics, elstar_vector *u, elstar_form *scaled,
                  const balance_request *request)
{
    check(request->find(physics, u, "u", request->group_count, request->groups, request->values));
    if (!scaled || request->group_count == 0)
        return;
    const int count = request->group_count * on->space_info.components;
    double gross = 0, defect = 0;
    for (int i = 0; i < count; i++)
        gross += fabs(request->values[i]);
    elstar_vector *r = free_residual(on, physics, u);
    check(elstar_vector_norm(r, ELSTAR_NORM_1, &defect));
    if (isnormal(defect) && defect > negligible[on->chosen->run.precision] * gross) {
        progress("correcting the balance");
        nodes_scale(r, -1 / defect);
        elstar_vector *b = nodes_copy_to(on->space, r), *x = nodes_create_vector(on->space);
        double *shares = allocate(count, sizeof *shares);
        if (solve(on, scaled, b, x))
            check(request->find(scaled, x, "u", request->group_count, request->groups, shares));
        else
            warning("a flux or a reaction of the stiffest parts may be off by up to %.1e", defect);
        for (int i = 0; i < count; i++)
            request->values[i] += defect * shares[i];
        free(shares);
        elstar_vector_destroy(x);
        elstar_vector_destroy(b);
    }
    elstar_vector_destroy(r);
}
