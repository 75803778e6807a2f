/* elstar-info --check: the same problems on each device, and on all together. */
#include "info/checkup.h"

#include "common/program.h"
#include "info/problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A result may differ from the CPU's by rounding, and from the exact one by discretisation. Each
 * bound is well above what a sound machine gives. */
static const struct {
    const char *name;
    double difference, error;
} bounds[PROBLEM_COUNT] = {[PROBLEM_OPERATOR] = {"operator", 1e-10, 1e-5},
                           [PROBLEM_SOLVE] = {"solve", 1e-7, 1e-7},
                           [PROBLEM_FLOW] = {"flow", 1e-10, 1e-2}};

/* One device, or all. It holds no pointers, so that it can go from rank to rank. */
typedef struct trial {
    int rank;
    char name[160], host[64], device[16], uuid[48], cpus[128];
    double differences[PROBLEM_COUNT], errors[PROBLEM_COUNT];
    double rate; /* unknowns in a second */
} trial;

struct checkup {
    int count;
    trial *trials; /* of the devices of all ranks */
    trial together;
    char reference[16]; /* the device of rank 0 that results are compared with */
};

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", (text) ? (text) : "")

static int own_rank(void)
{
    elstar_team_info team = {.size = sizeof team};
    check(elstar_team_describe(ranks_team(), &team));
    return team.rank;
}

/* Enough to outgrow the caches and to hide the cost of tasks. A cell takes about 8 KiB. */
static int64_t cells_to_time(const elstar_device_info *device)
{
    enum { OF_A_GPU = 48 * 48 * 48, OF_A_CORE = 2048, BYTES_TO_ALLOW = 32 << 10 };
    const int64_t wanted = device->cuda_ordinal < 0 ? OF_A_CORE * device->workers : OF_A_GPU;
    return (int64_t)fmax(1, fmin((double)wanted, (double)device->memory_bytes / BYTES_TO_ALLOW));
}

static void compare(const answer *found, const answer *expected, trial *result)
{
    for (int p = 0; p < PROBLEM_COUNT; p++) {
        result->differences[p] = (fabs(found[p].norm - expected[p].norm) +
                                  fabs(found[p].projection - expected[p].projection)) /
                                 expected[p].norm;
        result->errors[p] = found[p].error;
    }
}

static trial try_device(const elstar_device_info *device, int64_t cells, answer *answers)
{
    trial result = {.rank = own_rank()};
    gethostname(result.host, sizeof result.host - 1);
    SET_TEXT(result.device, device->name);
    SET_TEXT(result.uuid, device->uuid);
    SET_TEXT(result.cpus, device->cpus);
    snprintf(result.name, sizeof result.name, "%s of rank %d on %s", device->name, result.rank,
             result.host);
    const venue on = {.name = result.name, .devices = device->name};
    progress("checking %s", device->name);
    problems_solve(&on, answers);
    result.rate = problems_time(&on, cells > 0 ? cells : cells_to_time(device));
    return result;
}

/* For the results, every device gets an equal share. For the speed, those that help get theirs. */
static trial try_together(int count, const elstar_device_info *devices, int64_t cells,
                          const answer *expected)
{
    enum { MOST_CELLS = 1 << 19 }; /* a rank sets these up in some seconds */
    char *all = format_text("%s", ""), *helpful = format_text("%s", "");
    int64_t own_cells = 0;
    for (int d = 0; d < count; d++) {
        char *more = format_text("%s%s=1,", all, devices[d].name);
        free(all);
        all = more;
        if (devices[d].share == 0)
            continue;
        more = format_text("%s%s,", helpful, devices[d].name);
        free(helpful);
        helpful = more;
        own_cells += cells > 0 ? cells : cells_to_time(&devices[d]);
    }
    if (cells == 0 && own_cells > MOST_CELLS)
        own_cells = MOST_CELLS;
    trial result = {.name = "all devices together"};
    answer answers[PROBLEM_COUNT];
    progress("checking %s", result.name);
    problems_solve(&(venue){result.name, all, ranks_team()}, answers);
    compare(answers, expected, &result);
    for (int p = 0; p < PROBLEM_COUNT; p++) /* each rank has compared with its own CPU */
        result.differences[p] = ranks_max(result.differences[p]);
    result.rate =
        problems_time(&(venue){result.name, helpful, ranks_team()}, ranks_total(own_cells));
    free(helpful);
    free(all);
    return result;
}

/* Each byte is a sum to which one rank adds it. */
static void gather(const trial *own, int own_count, checkup *done)
{
    double *counts = allocate(ranks_count(), sizeof *counts);
    counts[own->rank] = own_count;
    ranks_reduce(ELSTAR_REDUCE_SUM, ranks_count(), counts);
    size_t first = 0;
    for (int r = 0; r < ranks_count(); r++) {
        first += r < own->rank ? (size_t)counts[r] * sizeof *own : 0;
        done->count += (int)counts[r];
    }
    const int64_t length = done->count * (int64_t)sizeof *own;
    double *bytes = allocate(length, sizeof *bytes);
    for (size_t i = 0; i < (size_t)own_count * sizeof *own; i++)
        bytes[first + i] = ((const unsigned char *)own)[i];
    ranks_reduce(ELSTAR_REDUCE_SUM, length, bytes);
    done->trials = allocate(done->count, sizeof *done->trials);
    for (int64_t i = 0; i < length; i++)
        ((unsigned char *)done->trials)[i] = (unsigned char)bytes[i];
    free(bytes);
    free(counts);
}

/* The first CPU, or on a rank without CPU workers the first GPU. */
static int find_reference(int count, const elstar_device_info *devices)
{
    for (int d = 0; d < count; d++)
        if (devices[d].cuda_ordinal < 0)
            return d;
    return 0;
}

checkup *checkup_run(int device_count, const elstar_device_info *devices, int64_t cells)
{
    checkup *done = allocate(1, sizeof *done);
    trial *own = allocate(device_count, sizeof *own);
    answer(*answers)[PROBLEM_COUNT] = allocate(device_count, sizeof *answers);
    const int reference = find_reference(device_count, devices);
    for (int d = 0; d < device_count; d++)
        own[d] = try_device(&devices[d], cells, answers[d]);
    for (int d = 0; d < device_count; d++)
        compare(answers[d], answers[reference], &own[d]);
    SET_TEXT(done->reference, devices[reference].name);
    gather(own, device_count, done);
    done->together =
        done->count == 1 ? *own : try_together(device_count, devices, cells, answers[reference]);
    progress_end();
    free(answers);
    free(own);
    return done;
}

/* NULL, or a sentence for free(). */
static char *fault_of(const trial *result)
{
    for (int p = 0; p < PROBLEM_COUNT; p++) {
        const bool differs = !(result->differences[p] <= bounds[p].difference);
        if (!(result->errors[p] <= bounds[p].error))
            return format_text("the %s on %s is off the exact result by %.1e, and %.0e is allowed",
                               bounds[p].name, result->name, result->errors[p], bounds[p].error);
        if (differs)
            return format_text("the %s on %s differs from the reference by %.1e, and %.0e is "
                               "allowed",
                               bounds[p].name, result->name, result->differences[p],
                               bounds[p].difference);
    }
    return NULL;
}

static char *first_fault(const checkup *done)
{
    char *fault = NULL;
    for (int i = 0; !fault && i <= done->count; i++)
        fault = fault_of(i < done->count ? &done->trials[i] : &done->together);
    return fault;
}

static void report_results(report *out, const trial *result, double reference_rate)
{
    for (int p = 0; p < PROBLEM_COUNT; p++)
        report_real(out, bounds[p].name, result->differences[p], 1);
    report_real(out, "dofs_per_second", result->rate, 3);
    report_real(out, "speedup", result->rate / reference_rate, 3);
}

void checkup_report(const checkup *done, report *out)
{
    double reference_rate = 0, best_rate = 0;
    for (const trial *one = done->trials; one < done->trials + done->count; one++) {
        if (one->rank == 0 && strcmp(one->device, done->reference) == 0)
            reference_rate = one->rate;
        best_rate = fmax(best_rate, one->rate);
    }
    report_text(out, "reference", done->reference);
    report_begin_array(out, "checks");
    for (const trial *one = done->trials; one < done->trials + done->count; one++) {
        report_begin_object(out, NULL);
        report_integer(out, "rank", one->rank);
        report_text(out, "host", one->host);
        report_text(out, "device", one->device);
        report_text(out, "uuid", *one->uuid ? one->uuid : NULL);
        report_text(out, "cpus", *one->cpus ? one->cpus : NULL);
        report_results(out, one, reference_rate);
        report_end(out);
    }
    report_end(out);
    report_begin_object(out, "together");
    report_results(out, &done->together, reference_rate);
    report_real(out, "speedup_over_best", done->together.rate / best_rate, 3);
    report_end(out);
    char *fault = first_fault(done);
    report_boolean(out, "passed", !fault);
    report_text(out, "cause", fault);
    free(fault);
}

void checkup_end(checkup *done)
{
    char *fault = first_fault(done);
    free(done->trials);
    free(done);
    fflush(stdout); /* before any rank can end the job */
    if (ranks_any(fault != NULL))
        fail("%s", fault);
}
