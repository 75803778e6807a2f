/* The kernel cache under processes that race, die or fail, and in places that are odd or unsafe.
 * The linker puts stand-ins in place of NVRTC and the driver, so no GPU is needed. */
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exec/runtime.h"
#include "faults/child.h"
#include "jit/jit.h"

enum { PROCESSES = 8, KERNELS = 3 };

typedef struct tally {
    atomic_int ready, compilations, nvrtc_calls;
    atomic_bool stall; /* NVRTC's call for the last kernel does not return, once */
    int process_count;
    bool cuda, broken;
} tally;

static tally *all;

/* ---- NVRTC and the driver: an image is its source, and a module is the number in that ---------
 */

const char *fake_version(void) __asm__("__wrap_cuda_version");
elstar_status fake_compile(const char *source, int architecture, char **image,
                           size_t *bytes) __asm__("__wrap_cuda_compile");
elstar_status fake_load(int ordinal, const char *image, void **module) __asm__("__wrap_cuda_load");
elstar_status fake_find(int ordinal, void *module, const char *name,
                        struct cuda_launch *launch) __asm__("__wrap_cuda_find");

const char *fake_version(void)
{
    return "0.0";
}

elstar_status fake_compile(const char *source, int architecture, char **image, size_t *bytes)
{
    (void)architecture;
    const bool stalls = source[0] == '0' + KERNELS - 1 && atomic_exchange(&all->stall, false);
    all->nvrtc_calls++;
    if (stalls)
        pause();
    usleep(100000); /* time for the other processes to miss the entry too */
    if (all->broken)
        return FAIL(ELSTAR_ERROR_COMPILE, "a mistake");
    *image = strdup(source);
    *bytes = strlen(source) + 1;
    return ELSTAR_OK;
}

static int numbers[KERNELS];

elstar_status fake_load(int ordinal, const char *image, void **module)
{
    (void)ordinal;
    *module = &numbers[image[0] - '0'];
    return ELSTAR_OK;
}

elstar_status fake_find(int ordinal, void *module, const char *name, struct cuda_launch *launch)
{
    (void)ordinal, (void)name;
    launch->function = module;
    return ELSTAR_OK;
}

/* ---- A process that needs the kernels -------------------------------------------------------- */

static elstar_status load_for_cuda(elstar_runtime *runtime)
{
    struct cuda_launch launches[KERNELS] = {0};
    TRY(jit_cuda(runtime->jit, 0, KERNELS, (const char *const[]){"0", "1", "2"}, "kernel",
                 launches));
    for (int k = 0; k < KERNELS; k++)
        assert_ptr_equal(launches[k].function, &numbers[k]);
    return ELSTAR_OK;
}

static elstar_status load_for_cpu(elstar_runtime *runtime)
{
    for (int k = 0; k < KERNELS; k++) {
        void *number = NULL;
        TRY(jit_cpu(runtime->jit,
                    test_format("int number = %d%s;", k, all->broken ? " + mistake" : ""), "number",
                    &number));
        assert_int_equal(*(int *)number, k);
    }
    return ELSTAR_OK;
}

static void load_kernels(void *unused)
{
    (void)unused;
    setenv("STARPU_NCPU", "1", 1);
    elstar_runtime *runtime = test_runtime(NULL);
    for (all->ready++; all->ready < all->process_count;)
        usleep(1000);
    VISIT_ENGINE;
    const elstar_status status = all->cuda ? load_for_cuda(runtime) : load_for_cpu(runtime);
    if (all->broken)
        assert_fails(status, ELSTAR_ERROR_COMPILE, "mistake");
    else
        assert_ok(status);
    all->compilations += (int)test_statistics(runtime).compilations;
}

/* ---- Cases ----------------------------------------------------------------------------------- */

static const char *begin(const char *kind)
{
    all = child_shared(sizeof *all);
    all->cuda = strcmp(kind, "nvrtc") == 0;
    const char *cache = test_format("%s/kernels", test_directory());
    test_setenv("ELSTAR_CACHE_DIR", cache);
    return cache;
}

/* Returns what the first printed. */
static const char *run(int process_count)
{
    child *children[PROCESSES];
    all->process_count = process_count;
    all->ready = all->compilations = 0;
    for (int i = 0; i < process_count; i++)
        children[i] = child_start(load_kernels, NULL);
    for (int i = 1; i < process_count; i++)
        child_finish(children[i]);
    return child_finish(children[0]);
}

static void eight_processes_compile_each_kernel_once(void **state)
{
    const char *cache = begin(*state);
    assert_null(strstr(run(PROCESSES), "elstar: "));
    assert_int_equal(all->compilations, KERNELS);
    assert_int_equal(all->nvrtc_calls, all->cuda ? KERNELS : 0);
    assert_int_equal(files_in(cache), KERNELS);
}

static void each_process_hears_of_a_mistake(void **state)
{
    const char *cache = begin(*state);
    all->broken = true;
    run(3);
    assert_int_equal(files_in(cache), 0);
}

/* Its failure stays with a kernel, whichever thread met it, and is not met twice. */
static void gather_kernels(void *unused)
{
    (void)unused;
    elstar_runtime *runtime = test_runtime("cpu");
    const char *const sources[] = {"int number = 0;", "int number = mistake;", "int number = 2;",
                                   "int number = 0;"};
    void *number = NULL;
    VISIT_ENGINE;
    jit_gather(runtime->jit);
    for (int k = 0; k < COUNT(sources); k++) {
        assert_ok(jit_cpu(runtime->jit, sources[k], "number", &number));
        assert_null(number);
    }
    assert_int_equal(test_statistics(runtime).compilations, 0);
    jit_compile_gathered(runtime->jit);
    assert_int_equal(test_statistics(runtime).compilations, 3);
    assert_ok(jit_cpu(runtime->jit, sources[2], "number", &number));
    assert_int_equal(*(int *)number, 2);
    assert_fails(jit_cpu(runtime->jit, sources[1], "number", &number), ELSTAR_ERROR_COMPILE,
                 "mistake");
    assert_int_equal(test_statistics(runtime).compilations, 3);
}

static void gathered_kernels_are_compiled_together_and_fail_alone(void **state)
{
    (void)state;
    begin("cc");
    child_finish(child_start(gather_kernels, NULL));
}

static void a_holder_that_gets_a_signal_is_passed_over(void **state)
{
    const int signal = strcmp(*state, "stop") == 0 ? SIGSTOP : SIGKILL;
    begin("nvrtc");
    all->stall = true;
    const child *holder = child_start(load_kernels, NULL);
    while (all->nvrtc_calls < KERNELS)
        usleep(1000);
    child *waiter = child_start(load_kernels, NULL);
    while (all->ready < 2)
        usleep(1000);
    usleep(100000);
    assert_int_equal(all->nvrtc_calls, KERNELS);
    assert_int_equal(kill(holder->id, signal), 0);
    child_finish(waiter);
    run(1);
    assert_int_equal(all->compilations, 0);
}

static void entries_are_private_whatever_the_umask(void **state)
{
    (void)state;
    const char *cache = begin("nvrtc");
    const mode_t before = umask(0);
    run(1);
    umask(before);
    glob_t *paths = NEW(glob_t, 1);
    assert_int_equal(glob(test_format("%s{,/*}", cache), GLOB_BRACE, NULL, paths), 0);
    DEFER(globfree, paths);
    assert_int_equal(paths->gl_pathc, 1 + KERNELS);
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(paths->gl_pathv[i], &status), 0);
        assert_int_equal(status.st_mode & 077, 0);
    }

    assert_int_equal(chmod(paths->gl_pathv[1], 0620), 0);
    assert_true(unlink(paths->gl_pathv[2]) == 0 && mkfifo(paths->gl_pathv[2], 0600) == 0);
    run(1);
    assert_int_equal(all->compilations, 2);
    run(1);
    assert_int_equal(all->compilations, 0);
}

static void without_a_home_kernels_are_compiled_and_that_is_said(void **state)
{
    const bool unset = strcmp(*state, "unset") == 0;
    const char *file = begin("cc");
    test_write_file(file, "", 0); /* stops root too */
    test_setenv("STARPU_HOME", test_format("%s", getenv("STARPU_HOME") ? getenv("STARPU_HOME")
                                                                       : test_directory()));
    test_setenv("ELSTAR_CACHE_DIR", NULL);
    test_setenv("XDG_CACHE_HOME", NULL);
    test_setenv("HOME", unset ? NULL : test_format("%s/home", file));
    assert_contains(run(1), "kernels will not be kept");
    assert_int_equal(all->compilations, KERNELS);
}

static void paths_may_hold_what_a_shell_would_read(void **state)
{
    (void)state;
    begin("cc");
    const char *folder = test_format("%s/it's \"a\" $(b) `c`; d\\ *\n", test_directory());
    const char *compiler = test_format("%s/c c", folder);
    static const char script[] = "#!/bin/sh\nexec cc \"$@\"\n";
    assert_int_equal(mkdir(folder, 0700), 0);
    test_write_file(compiler, script, sizeof script - 1);
    assert_int_equal(chmod(compiler, 0700), 0);
    test_setenv("ELSTAR_CC", compiler);
    test_setenv("ELSTAR_CACHE_DIR", folder);
    test_setenv("TMPDIR", folder);
    test_setenv("ELSTAR_CFLAGS", "-DUNUSED=';exit");
    run(1);
    assert_int_equal(all->compilations, KERNELS);
    run(1);
    assert_int_equal(all->compilations, 0);
}

/* StarPU rewrites its bus files whenever it has another number of cores than the last time. */
static void start_and_stop(void *on_one_core)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (on_one_core)
        assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    for (int round = 0; round < 12; round++) {
        elstar_runtime *runtime = NULL;
        assert_ok(elstar_runtime_create(NULL, &runtime));
        elstar_runtime_destroy(runtime);
    }
}

static void processes_with_other_cores_start_side_by_side(void **state)
{
    (void)state;
    test_setenv("STARPU_PERF_MODEL_DIR", test_directory());
    test_setenv("CUDA_VISIBLE_DEVICES", "");
    child *children[8];
    for (int i = 0; i < COUNT(children); i++)
        children[i] = child_start(start_and_stop, i % 2 ? children : NULL);
    for (int i = 0; i < COUNT(children); i++)
        child_finish(children[i]);
}

int main(void)
{
    TEST_WITH(eight_processes_compile_each_kernel_once, "cc");
    TEST_WITH(eight_processes_compile_each_kernel_once, "nvrtc");
    TEST(processes_with_other_cores_start_side_by_side);
    TEST_WITH(each_process_hears_of_a_mistake, "cc");
    TEST_WITH(each_process_hears_of_a_mistake, "nvrtc");
    TEST(gathered_kernels_are_compiled_together_and_fail_alone);
    TEST_WITH(a_holder_that_gets_a_signal_is_passed_over, "kill");
    if (test_all_requested())
        TEST_WITH(a_holder_that_gets_a_signal_is_passed_over, "stop");
    TEST(entries_are_private_whatever_the_umask);
    TEST_WITH(without_a_home_kernels_are_compiled_and_that_is_said, "unset");
    TEST_WITH(without_a_home_kernels_are_compiled_and_that_is_said, "unwritable");
    TEST(paths_may_hold_what_a_shell_would_read);
    return test_run();
}
