/* What StarPU costs: times CG on one GPU, and then the very same launches bare on a stream. It
 * takes the flags of elstar-bench, and runs their first case. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/workload.h"
#include "common/program.h"
#include "exec/codelet.h"

const char program_name[] = "bare";

enum { ITERATIONS = 40, ROUNDS = 7, MOST_LAUNCHES = 1 << 16 };

static struct seen {
    struct cuda_launch launch;
    int64_t items;
    int count;
    void *arguments;
} seen[MOST_LAUNCHES];

static int seen_count;

static void observe(const struct cuda_launch *launch, int64_t items, int count,
                    const void *arguments, size_t bytes)
{
    if (seen_count == MOST_LAUNCHES)
        fail("there are too many launches; use one batch");
    seen[seen_count++] =
        (struct seen){*launch, items, count, memcpy(allocate(1, bytes), arguments, bytes)};
}

struct replay {
    workload *work;
    int64_t at_iteration;
    int launches; /* the latest so many */
    double seconds;
};

/* Called when the last iteration has ended, while the solver still has its vectors. */
static void replay(void *data, int64_t iteration, double residual)
{
    (void)residual;
    struct replay *wanted = data;
    if (iteration != wanted->at_iteration)
        return;
    check(elstar_runtime_wait(wanted->work->runtime));
    if (cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess)
        fail("there is no GPU");
    const double start = seconds_now();
    for (int i = seen_count - wanted->launches; i < seen_count; i++)
        check(cuda_launch(&seen[i].launch, seen[i].items, seen[i].count, seen[i].arguments,
                          cudaStreamPerThread));
    if (cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess)
        fail("a replayed kernel failed");
    wanted->seconds = seconds_now() - start;
}

static int record_solve(struct replay *wanted, int iterations, int launches)
{
    workload *work = wanted->work;
    *wanted = (struct replay){work, iterations, launches, 0};
    check(elstar_vector_fill(work->x, 0));
    check(elstar_runtime_wait(work->runtime));
    launch_observer = observe;
    check(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = work->op, .tolerance = -1,
                                         .max_iterations = iterations, .monitor = replay,
                                         .data = wanted),
                          work->b, work->x, NULL));
    check(elstar_runtime_wait(work->runtime));
    launch_observer = NULL;
    const int count = seen_count;
    while (seen_count > 0)
        free(seen[--seen_count].arguments);
    return count;
}

static double time_solve(workload *work, int iterations)
{
    const contestant own = workload_contestant(work);
    const double start = seconds_now();
    own.iterate(own.state, iterations);
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    options chosen;
    options_from_flags(argc, argv, &chosen);
    chosen.run.runtime.devices = "cuda0";
    elstar_runtime *runtime = run_start(&chosen.run);
    int count = 0;
    bench_case *cases = options_cases(&chosen, true, &count);
    elstar_mesh *mesh = workload_box(cases);
    workload work = workload_create(cases, &chosen.run, runtime, mesh);

    struct replay wanted = {.work = &work};
    const int base = record_solve(&wanted, BASE_ITERATIONS, 0);
    const int launches = record_solve(&wanted, BASE_ITERATIONS + ITERATIONS, 0) - base;
    const figure apply =
        timing_of_apply(workload_contestant(&work), (schedule){chosen.seconds, chosen.rounds, 0});
    double tasks[ROUNDS], bare[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double longer = time_solve(&work, BASE_ITERATIONS + ITERATIONS);
        tasks[round] = timing_of_iteration(time_solve(&work, BASE_ITERATIONS), longer, ITERATIONS,
                                           apply.value);
        record_solve(&wanted, BASE_ITERATIONS + ITERATIONS, launches);
        bare[round] = wanted.seconds / ITERATIONS;
    }
    const figure through = figure_of_rounds(ROUNDS, tasks), alone = figure_of_rounds(ROUNDS, bare);
    const figure speed = figure_ratio(alone, through);
    if (isnan(speed.value))
        fail("the times are only noise; use an idle machine");
    printf("An iteration of %d launches takes %.1f µs through StarPU and %.1f µs bare: %.3f ± "
           "%.0f%%\n",
           launches / ITERATIONS, 1e6 * through.value, 1e6 * alone.value, speed.value,
           100 * figure_spread(speed));

    workload_destroy(&work);
    elstar_mesh_destroy(mesh);
    free(cases);
    elstar_runtime_destroy(runtime);
    return finish_output();
}
