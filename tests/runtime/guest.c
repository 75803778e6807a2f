/* What Elstar leaves alone in a host program. Each case starts and stops StarPU. */
#include <dirent.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/fixtures.h"

enum { LAST_STANDARD_SIGNAL = 31, MOST_THREADS = 1024 };

/* What a host can see of its own settings. */
typedef struct settings {
    void (*handlers[LAST_STANDARD_SIGNAL + 1])(int);
    const char *locale, *environment;
    locale_t thread_locale;
    cpu_set_t affinity;
} settings;

static cpu_set_t affinity_of(pid_t thread)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    sched_getaffinity(thread, sizeof set, &set);
    return set;
}

/* hwloc and CUDA set variables of their own; those of StarPU would reach the host's children. */
static settings current_settings(void)
{
    settings now = {.locale = test_format("%s", setlocale(LC_ALL, NULL)),
                    .environment = "",
                    .thread_locale = uselocale((locale_t)0),
                    .affinity = affinity_of(0)};
    for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++) {
        struct sigaction action;
        assert_int_equal(sigaction(number, NULL, &action), 0);
        now.handlers[number] = action.sa_handler;
    }
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "STARPU_", strlen("STARPU_")) == 0)
            now.environment = test_format("%s %s", now.environment, *variable);
    return now;
}

static void assert_settings(const settings *before)
{
    const settings now = current_settings();
    for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++)
        assert_that(now.handlers[number] == before->handlers[number],
                    "the handler of signal %d has changed", number);
    assert_string_equal(now.locale, before->locale);
    assert_string_equal(now.environment, before->environment);
    assert_ptr_equal(now.thread_locale, before->thread_locale);
    assert_true(CPU_EQUAL(&now.affinity, &before->affinity));
}

static void on_signal(int number)
{
    _exit(128 + number);
}

static void restore_defaults(void *thread_locale)
{
    signal(SIGINT, SIG_DFL);
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(thread_locale);
    setlocale(LC_ALL, "C");
}

/* On a first run StarPU binds the calling thread to core after core, to measure the buses. */
static void signals_locale_and_affinity_stay(void **state)
{
    if (strcmp(*state, "first_run") == 0) {
        test_setenv("STARPU_PERF_MODEL_DIR", test_directory());
        test_setenv("STARPU_HOSTNAME", "first-run"); /* 1.4 looks in other folders too */
    }
    test_setenv("STARPU_WORKERS_NOBIND", NULL);
    locale_t own = newlocale(LC_ALL_MASK, "C.UTF-8", (locale_t)0);
    if (!own)
        test_skip("there is no locale C.UTF-8");
    test_defer(restore_defaults, own);
    setlocale(LC_ALL, "C.UTF-8");
    uselocale(own);
    signal(SIGINT, on_signal);
    const settings before = current_settings();

    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(NULL, &runtime));
    assert_settings(&before);
    assert_computes(runtime);
    elstar_runtime_destroy(runtime);
    assert_settings(&before);

    assert_applies(stored_operator(sole_runtime(NULL, ELSTAR_PLACEMENT_HOME), 8, 2));
    assert_settings(&before);
}

/* All but the calling one. */
static int list_threads(pid_t threads[MOST_THREADS])
{
    DIR *folder = opendir("/proc/self/task");
    assert_that(folder, "/proc/self/task cannot be read");
    int count = 0;
    for (const struct dirent *entry; count < MOST_THREADS && (entry = readdir(folder));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && thread != gettid())
            threads[count++] = thread;
    }
    closedir(folder);
    return count;
}

static void set_affinity(void *set)
{
    sched_setaffinity(0, sizeof(cpu_set_t), set);
}

/* The last core is the one that StarPU would not begin with. */
static void workers_stay_inside_the_affinity_mask(void **state)
{
    (void)state;
    cpu_set_t *whole = NEW(cpu_set_t, 1), narrow;
    *whole = affinity_of(0);
    if (CPU_COUNT(whole) < 2)
        test_skip("there is one core only");
    size_t last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, whole))
        last--;
    CPU_ZERO(&narrow);
    CPU_SET(last, &narrow);
    test_defer(set_affinity, whole);
    set_affinity(&narrow);
    test_setenv("STARPU_WORKERS_NOBIND", NULL);
    test_setenv("STARPU_NCPU", NULL);

    elstar_runtime *runtime = sole_runtime(NULL, ELSTAR_PLACEMENT_HOME);
    assert_computes(runtime);
    const elstar_runtime_info info = test_runtime_info(runtime);
    assert_int_equal(info.cores, 1);
    assert_in_range(info.cpu_workers, info.cuda_workers == 0, 1);
    pid_t threads[MOST_THREADS];
    const int count = list_threads(threads);
    assert_true(count >= info.cpu_workers + info.cuda_workers);
    for (int i = 0; i < count; i++) {
        const cpu_set_t allowed = affinity_of(threads[i]);
        assert_that(CPU_COUNT(&allowed) == 0 /* it has ended */ || CPU_EQUAL(&allowed, &narrow),
                    "thread %d of %d may run outside core %zu", i, count, last);
    }
}

/* hwloc is told of a machine on which a third CPU lies between two of this one's. */
static void workers_stay_inside_a_mask_with_a_gap(void **state)
{
    (void)state;
    cpu_set_t *whole = NEW(cpu_set_t, 1), pair;
    *whole = affinity_of(0);
    if (CPU_COUNT(whole) < 2)
        test_skip("there is one core only");
    size_t ends[2] = {0};
    CPU_ZERO(&pair);
    for (size_t cpu = 0, found = 0; found < 2; cpu++)
        if (CPU_ISSET(cpu, whole)) {
            CPU_SET(cpu, &pair);
            ends[found++] = cpu;
        }
    test_defer(set_affinity, whole);
    set_affinity(&pair);
    test_setenv("HWLOC_COMPONENTS", NULL); /* with which hwloc ignores the next */
    test_setenv("HWLOC_SYNTHETIC", test_format("pack:2 core:2 pu:1(indexes=%zu,%zu,%zu,%zu)",
                                               ends[0], ends[1] + 1, ends[1], ends[1] + 2));
    test_setenv("HWLOC_THISSYSTEM", "1");
    test_setenv("STARPU_HOSTNAME", "gap");
    test_setenv("STARPU_NCUDA", "0");
    test_setenv("STARPU_WORKERS_NOBIND", NULL);
    test_setenv("STARPU_NCPU", NULL);

    elstar_runtime *runtime = sole_runtime(NULL, ELSTAR_PLACEMENT_HOME);
    assert_computes(runtime);
    assert_int_equal(test_runtime_info(runtime).cpu_workers, 2);
    assert_string_equal(
        device_info(runtime, 0).cpus,
        test_format("%zu%c%zu", ends[0], ends[1] > ends[0] + 1 ? ',' : '-', ends[1]));
    pid_t threads[MOST_THREADS];
    int bound[2] = {0};
    for (int i = list_threads(threads); i-- > 0;) {
        const cpu_set_t allowed = affinity_of(threads[i]);
        for (int end = 0; end < 2; end++)
            bound[end] += CPU_COUNT(&allowed) == 1 && CPU_ISSET(ends[end], &allowed);
    }
    assert_true(bound[0] >= 1 && bound[1] >= 1);
}

static bool is_running(pid_t thread)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && name_end[2] != 'S';
}

/* A worker that spins is never asleep, however busy the machine. The deadline is a minute. */
static void assert_threads_fall_asleep(void)
{
    enum { LOOKS = 6000, PAUSE_MICROSECONDS = 10000, LOOKS_IN_A_ROW = 10 };
    for (int look = 0, quiet = 0; quiet < LOOKS_IN_A_ROW; look++) {
        pid_t threads[MOST_THREADS];
        const int count = list_threads(threads);
        int running = 0;
        assert_true(count > 0);
        for (int i = 0; i < count; i++)
            running += is_running(threads[i]);
        quiet = running == 0 ? quiet + 1 : 0;
        assert_that(look < LOOKS, "%d of %d threads are still running", running, count);
        usleep(PAUSE_MICROSECONDS);
    }
}

static void idle_workers_sleep_and_wake_for_work(void **state)
{
    elstar_runtime *runtime = sole_runtime(*state, ELSTAR_PLACEMENT_HOME);
    assert_threads_fall_asleep();
    const model *op = stored_operator(runtime, 8, 2);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    for (int round = 0; round < 2; round++) {
        assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
        assert_threads_fall_asleep();
        assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
        assert_threads_fall_asleep();
        assert_ok(elstar_vector_fill(y->vector, 0));
    }
    assert_threads_fall_asleep(); /* so that everything is destroyed while they sleep */
}

int main(void)
{
    /* First, since threads that CUDA has started outlive a runtime and keep their mask. */
    TEST(workers_stay_inside_the_affinity_mask);
    TEST(workers_stay_inside_a_mask_with_a_gap);
    TEST_WITH(signals_locale_and_affinity_stay, "later_run");
    TEST_WITH(signals_locale_and_affinity_stay, "first_run");
    TEST_ON_DEVICES(idle_workers_sleep_and_wake_for_work);
    return test_run();
}
