/* Times applications and CG iterations, in rounds that alternate between the contestants. */
#include "bench/timing.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { SETTLING_NANOSECONDS = 50000000, FEWEST_ITERATIONS = 4, MOST_PAIRS = 16 };

typedef struct samples {
    int count;
    double *values;
} samples;

typedef struct record {
    int64_t applications; /**< in one measurement */
    int iterations;       /**< beyond the base */
    samples apply, base_solves, long_solves;
} record;

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

double timing_median(int count, double *values)
{
    if (count == 0)
        return NAN;
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* It frees the samples. */
static double take_median(samples *taken)
{
    const double median = timing_median(taken->count, taken->values);
    free(taken->values);
    return median;
}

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

static void time_solve(const contestant *one, int iterations, samples *taken)
{
    const double began = seconds_now();
    one->iterate(one->state, iterations);
    taken->values[taken->count++] = seconds_since(began);
}

/* The longer and longer streams also warm up the caches and the scheduler's models. */
static record calibrate(const contestant *one, schedule plan)
{
    double each = time_applications(one, 1);
    for (int64_t count = 2; each * (double)count < plan.seconds; count *= 2)
        each = time_applications(one, count);
    const double fitting = ceil(plan.seconds / each);
    const int solves = plan.rounds * MOST_PAIRS;
    return (record){.applications = (int64_t)fitting,
                    .iterations = (int)fmin(fmax(fitting, FEWEST_ITERATIONS), plan.most_iterations),
                    .apply = {0, allocate(plan.rounds, sizeof(double))},
                    .base_solves = {0, allocate(solves, sizeof(double))},
                    .long_solves = {0, allocate(solves, sizeof(double))}};
}

static void run_round(const contestant *one, schedule plan, record *kept)
{
    /* Waking up counts only where applications are short. */
    if (kept->applications > 1)
        one->apply(one->state, 1);
    kept->apply.values[kept->apply.count++] = time_applications(one, kept->applications);
    if (!one->iterate || kept->iterations == 0)
        return;
    const double began = seconds_now();
    for (int pair = 0; pair == 0 || (pair < MOST_PAIRS && seconds_since(began) < plan.seconds);
         pair++) {
        time_solve(one, BASE_ITERATIONS, &kept->base_solves);
        time_solve(one, BASE_ITERATIONS + kept->iterations, &kept->long_solves);
    }
}

/* An iteration holds an application, so a difference that is far shorter than one is noise. The
 * whole longer solve then gives a time that errs on the slow side. */
static double iteration_seconds(record *kept, double apply_seconds)
{
    const double least_share = 0.75, longer = take_median(&kept->long_solves);
    const double each = (longer - take_median(&kept->base_solves)) / kept->iterations;
    return each >= least_share * apply_seconds ? each
                                               : longer / (BASE_ITERATIONS + kept->iterations);
}

void timing_compare(int count, const contestant *contestants, schedule plan, timing *results)
{
    record *records = allocate(count, sizeof *records);
    for (int round = 0; round < plan.rounds; round++) {
        for (int i = 0; i < count; i++) {
            if (round == 0)
                records[i] = calibrate(&contestants[i], plan);
            run_round(&contestants[i], plan, &records[i]);
            if (contestants[i].spins && count > 1)
                timing_let_settle();
        }
    }
    for (int i = 0; i < count; i++) {
        results[i].apply_seconds = take_median(&records[i].apply);
        results[i].iteration_seconds = iteration_seconds(&records[i], results[i].apply_seconds);
    }
    free(records);
}

double timing_of_apply(contestant one, schedule plan)
{
    timing result;
    plan.most_iterations = 0;
    timing_compare(1, &one, plan, &result);
    return result.apply_seconds;
}
