/* Times applications and CG iterations, in rounds that alternate between the contestants. */
#include "bench/timing.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { SETTLING_NANOSECONDS = 50000000, FEWEST_ITERATIONS = 4, MOST_PAIRS = 16 };

typedef struct record {
    int64_t applications;                      /**< in one measurement */
    int iterations;                            /**< beyond the base, or 0 */
    double *apply, *base_solves, *long_solves; /**< [round] */
} record;

void timing_let_settle(void)
{
    nanosleep(&(struct timespec){.tv_nsec = SETTLING_NANOSECONDS}, NULL);
}

static double time_applications(const contestant *one, int64_t count)
{
    const double began = seconds_now();
    one->apply(one->state, count);
    return seconds_since(began) / (double)count;
}

static double time_solve(const contestant *one, int iterations)
{
    const double began = seconds_now();
    one->iterate(one->state, iterations);
    return seconds_since(began);
}

/* The longer and longer streams also warm up the caches and the scheduler's models. */
static record calibrate(const contestant *one, schedule plan)
{
    double each = time_applications(one, 1);
    for (int64_t count = 2; each * (double)count < plan.seconds; count *= 2)
        each = time_applications(one, count);
    const double fitting = ceil(plan.seconds / each);
    const int most = one->iterate ? plan.most_iterations : 0;
    return (record){.applications = (int64_t)fitting,
                    .iterations = (int)fmin(fmax(fitting, FEWEST_ITERATIONS), most),
                    .apply = allocate(plan.rounds, sizeof(double)),
                    .base_solves = allocate(plan.rounds, sizeof(double)),
                    .long_solves = allocate(plan.rounds, sizeof(double))};
}

static void run_round(const contestant *one, schedule plan, int round, const record *kept)
{
    /* Waking up counts only where applications are short. */
    if (kept->applications > 1)
        one->apply(one->state, 1);
    kept->apply[round] = time_applications(one, kept->applications);
    if (kept->iterations == 0)
        return;
    const double began = seconds_now();
    double base[MOST_PAIRS], longer[MOST_PAIRS];
    int pairs = 0;
    do {
        base[pairs] = time_solve(one, BASE_ITERATIONS);
        longer[pairs] = time_solve(one, BASE_ITERATIONS + kept->iterations);
    } while (++pairs < MOST_PAIRS && seconds_since(began) < plan.seconds);
    kept->base_solves[round] = figure_of_rounds(pairs, base).value;
    kept->long_solves[round] = figure_of_rounds(pairs, longer).value;
}

/* An iteration holds an application, so a difference that is shorter than one is noise.
 * The whole longer solve then gives a time that errs on the slow side. */
double timing_of_iteration(double base_seconds, double long_seconds, int more, double apply_seconds)
{
    const double difference = (long_seconds - base_seconds) / more;
    const double whole = long_seconds / (BASE_ITERATIONS + more);
    if (difference >= apply_seconds)
        return difference;
    return whole >= apply_seconds ? whole : NAN;
}

/* It frees the record. */
static timing summarize(const record *kept, int rounds)
{
    timing result = {figure_of_rounds(rounds, kept->apply), figure_exact(NAN)};
    if (kept->iterations > 0) {
        for (int round = 0; round < rounds; round++)
            kept->long_solves[round] =
                timing_of_iteration(kept->base_solves[round], kept->long_solves[round],
                                    kept->iterations, result.apply_seconds.value);
        result.iteration_seconds = figure_of_rounds(rounds, kept->long_solves);
    }
    free(kept->apply);
    free(kept->base_solves);
    free(kept->long_solves);
    return result;
}

void timing_compare(int count, const contestant *contestants, schedule plan, timing *results)
{
    record *records = allocate(count, sizeof *records);
    for (int round = 0; round < plan.rounds; round++) {
        for (int i = 0; i < count; i++) {
            if (round == 0)
                records[i] = calibrate(&contestants[i], plan);
            run_round(&contestants[i], plan, round, &records[i]);
            if (contestants[i].spins && count > 1)
                timing_let_settle();
        }
    }
    for (int i = 0; i < count; i++)
        results[i] = summarize(&records[i], plan.rounds);
    free(records);
}

figure timing_of_apply(contestant one, schedule plan)
{
    timing result;
    plan.most_iterations = 0;
    timing_compare(1, &one, plan, &result);
    return result.apply_seconds;
}
