/* The way from the data to the solution. */
#include "poisson/solution.h"

#include "common/nodes.h"
#include "common/program.h"
#include "poisson/datum.h"
#include "poisson/hinges.h"
#include "poisson/operator.h"

/* The problem in the solver's units. */
typedef struct equations {
    scaled_model scaled;
    datum *levels;
    elstar_vector *b;               /* in the solver's precision */
    elstar_vector *boundary_values; /* in double precision */
} equations;

static equations set_up(const model *discrete, floating *parts)
{
    dirichlet fixed = dirichlet_create(discrete);
    load given = load_create(discrete, &discrete->all);
    hinges_check(discrete, &given, &fixed);
    *parts = floating_find(discrete, &given, &fixed);
    equations made = {.levels = datum_remove(discrete, &given, &fixed)};
    const units unit = units_choose(discrete, &given, &fixed);
    made.scaled = (scaled_model){discrete, unit};

    nodes_scale(given.b, 1 / (unit.stiffness * unit.solution));
    made.b = nodes_copy_to(discrete->space, given.b);
    made.boundary_values = dirichlet_vector(discrete, &fixed);
    nodes_scale(made.boundary_values, 1 / unit.solution);
    load_destroy(&given);
    dirichlet_destroy(&fixed);
    return made;
}

/* Returns the solution less the boundary values, in the solver's units and precision. `later` is
 * compiled beside the operator. */
static elstar_vector *solve(const equations *made, elstar_operator *later, solution *found)
{
    const model *discrete = made->scaled.discrete;
    const problem *posed = discrete->posed;
    elstar_operator *op = operator_create(&made->scaled);
    check(elstar_operator_prepare_many(2, (elstar_operator *[]){op, later}));
    found->graph = run_prepare(&posed->run, op);
    elstar_vector *x = nodes_copy_to(discrete->space, made->boundary_values);
    solver_lift(op, x, made->b);
    check(elstar_vector_fill(x, 0));
    found->solver =
        solver_run(&posed->solver, &posed->run, discrete->runtime, op, discrete->space, made->b, x);
    elstar_operator_destroy(op);
    return x;
}

solution solution_find(const model *discrete)
{
    solution found = {0};
    progress("integrating the load");
    const equations made = set_up(discrete, &found.parts);
    progress("preparing the operator");
    elstar_vector *rest = made.boundary_values;
    found.u = made.levels ? nodes_create_vector(discrete->precise) : rest;
    norm_operators integrator = norms_begin(discrete, found.u, rest);
    elstar_vector *x = solve(&made, integrator.sum, &found);
    elstar_vector_destroy(made.b);

    check(elstar_vector_axpby(made.scaled.unit.solution, x, made.scaled.unit.solution, rest));
    elstar_vector_destroy(x);
    if (made.levels) {
        datum_center(made.levels, rest);
        datum_restore(made.levels, rest, found.u);
        elstar_vector_destroy(rest);
    }
    datum_destroy(made.levels);
    progress("integrating the solution");
    found.integrals = norms_integrate(discrete, &integrator);
    return found;
}

void solution_destroy(solution *found)
{
    elstar_vector_destroy(found->u);
    floating_destroy(&found->parts);
}
