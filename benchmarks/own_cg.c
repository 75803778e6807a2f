/* Times the CG that examples/embedding writes on public calls against the built-in one. It takes
 * the flags of elstar-bench, and runs their first case. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/workload.h"
#include "common/program.h"
#include "embedding/own_cg.h"

const char program_name[] = "own_cg";

enum { MOST_ITERATIONS = 160 };

static double iterate(void *state, int iterations)
{
    const workload *work = state;
    elstar_map *a = NULL;
    check(elstar_map_from_operator(work->op, &a));
    check(own_cg(work->runtime, a, work->b, 0, iterations, work->x));
    check(elstar_runtime_wait(work->runtime));
    elstar_map_destroy(a);
    return NAN;
}

static double norm_after_solve(const contestant *one, const workload *work)
{
    double norm = 0;
    one->iterate(one->state, 2 * BASE_ITERATIONS);
    check(elstar_vector_norm(work->x, ELSTAR_NORM_2, &norm));
    return norm;
}

int main(int argc, char **argv)
{
    options chosen;
    options_from_flags(argc, argv, &chosen);
    elstar_runtime *runtime = run_start(&chosen.run);
    int count = 0;
    bench_case *cases = options_cases(&chosen, run_is_on_gpu(runtime), &count);
    elstar_mesh *mesh = workload_box(cases);
    workload work = workload_create(cases, &chosen.run, runtime, mesh);

    contestant both[] = {workload_contestant(&work), workload_contestant(&work)};
    both[1].iterate = iterate;
    const double ratio = norm_after_solve(&both[1], &work) / norm_after_solve(&both[0], &work);
    if (!(fabs(ratio - 1) < 1e-4))
        fail("the two solutions differ: the ratio of their norms is %g", ratio);
    timing times[2];
    timing_compare(2, both, (schedule){chosen.seconds, chosen.rounds, MOST_ITERATIONS}, times);
    const figure speed = figure_ratio(times[0].iteration_seconds, times[1].iteration_seconds);
    if (isnan(speed.value))
        fail("the times are only noise; give more --seconds, or use an idle machine");
    printf("An iteration takes %.1f µs built in and %.1f µs on public calls: %.3f ± %.0f%%\n",
           1e6 * times[0].iteration_seconds.value, 1e6 * times[1].iteration_seconds.value,
           speed.value, 100 * figure_spread(speed));

    workload_destroy(&work);
    elstar_mesh_destroy(mesh);
    free(cases);
    elstar_runtime_destroy(runtime);
    return finish_output();
}
