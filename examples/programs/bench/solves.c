/* Checks and times whole solves, from the making of the preconditioner to the answer. */
#include "bench/solves.h"

#include "common/nodes.h"
#include "common/program.h"

#include <stdlib.h>

static const double tolerance = 1e-8;

/* Conjugate gradients stop by their recurrence, which rounding takes a little off the residual. */
static const double allowed_drift = 1.1;

static solver_result solve(workload *work, bool recorded)
{
    const solver_flags chosen = {.tolerance = tolerance,
                                 .preconditioner = work->spec.preconditioner};
    run_flags run = *work->run;
    if (!recorded)
        run.trace_path = run.dag_path = NULL;
    check(elstar_vector_fill(work->x, 0));
    return solver_run(&chosen, &run, work->runtime,
                      solver_create(&chosen, &run, work->op, work->space), work->b, work->x);
}

static double true_residual(const workload *work)
{
    double left = 0;
    double given = 0;
    elstar_vector *residual = nodes_create_vector(work->space);
    check(elstar_operator_apply(work->op, work->x, residual));
    check(elstar_vector_axpby(1, work->b, -1, residual));
    check(elstar_vector_norm(residual, ELSTAR_NORM_2, &left));
    check(elstar_vector_norm(work->b, ELSTAR_NORM_2, &given));
    elstar_vector_destroy(residual);
    return left / given;
}

solve_figures solves_begin(workload *work)
{
    const double began = seconds_now();
    solve_figures figures = {.first = solve(work, false)};
    figures.setup_seconds = ranks_max(figures.first.began - began);
    figures.true_residual = true_residual(work);
    if (!(figures.true_residual <= allowed_drift * tolerance))
        fail("%s at degree %d is wrong: its solution leaves a relative residual of %.3g",
             work->spec.problem->name, work->spec.degree, figures.true_residual);
    check(elstar_vector_dot(work->b, work->x, &figures.energy));
    return figures;
}

/* The mean of as many solves as fill the time together with their set-up, and of at least one. */
static double time_round(workload *work, double seconds)
{
    const double began = seconds_now();
    double sum = 0;
    int count = 0;
    do {
        sum += solve(work, false).seconds;
        count++;
    } while (seconds_since(began) < seconds);
    return sum / count;
}

figure solves_time(workload *work, schedule plan)
{
    double *seconds = allocate(plan.rounds, sizeof *seconds);
    for (int round = 0; round < plan.rounds; round++)
        seconds[round] = time_round(work, plan.seconds);
    const figure result = figure_of_rounds(plan.rounds, seconds);
    free(seconds);
    return result;
}

void solves_record(workload *work)
{
    if (!work->run->trace_path && !work->run->dag_path)
        return;
    solve(work, true);
    run_write_record(work->run, work->runtime);
}
