/* Who starts and stops StarPU, and when. Each case begins and ends without it. */
#include <elstar/starpu.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/fixtures.h"

static elstar_runtime *create_runtime(void)
{
    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(NULL, &runtime));
    return runtime;
}

static void start_starpu_as_host(void)
{
    struct starpu_conf settings;
    test_setenv("STARPU_SCHED", NULL);
    test_setenv("STARPU_NCPU", NULL);
    starpu_conf_init(&settings);
    settings.nopencl = 0;
    settings.sched_policy_name = "eager";
    settings.ncpus = 1;
    assert_int_equal(starpu_init(&settings), 0);
}

static void runtimes_come_and_go(void **state)
{
    (void)state;
    for (int round = 0; round < 4; round++) {
        elstar_runtime *runtime = create_runtime();
        assert_true(starpu_is_initialized());
        if (round != 1) /* one goes without ever having had a task */
            assert_computes(runtime);
        elstar_runtime_destroy(runtime);
        assert_false(starpu_is_initialized());
    }
}

static void a_runtime_outlives_the_one_that_started_starpu(void **state)
{
    (void)state;
    elstar_runtime *first = create_runtime(), *second = create_runtime();
    assert_computes(first);
    assert_int_equal(test_statistics(second).vector_tasks, 0);
    assert_computes(second);
    elstar_runtime_destroy(first);
    assert_computes(second);
    elstar_runtime_destroy(second);
    assert_false(starpu_is_initialized());
}

static void a_vector_outlives_its_runtime(void **state)
{
    (void)state;
    elstar_runtime *runtime = create_runtime();
    elstar_layout *layout = NULL;
    elstar_vector *x = NULL;
    double sum = 0;
    assert_ok(elstar_layout_create_plain(runtime, 100, ELSTAR_DOUBLE, &layout));
    assert_ok(elstar_vector_create(layout, &x));
    elstar_runtime_destroy(runtime);
    elstar_layout_destroy(layout);
    assert_ok(elstar_vector_fill(x, 2));
    assert_ok(elstar_vector_sum(x, &sum));
    assert_near(sum, 200, 0);
    assert_ok(elstar_vector_fill(x, 3)); /* still in flight when StarPU is to stop */
    elstar_vector_destroy(x);
    assert_false(starpu_is_initialized());
}

/* Checks may not fail in another thread, so this leaves its result in `*total`. */
static void *sum_in_own_runtimes(void *total)
{
    for (int round = 0; round < 3; round++) {
        elstar_runtime *runtime = NULL;
        elstar_layout *layout = NULL;
        elstar_vector *x = NULL;
        double sum = 0;
        if (elstar_runtime_create(NULL, &runtime) == ELSTAR_OK &&
            elstar_layout_create_plain(runtime, 100, ELSTAR_DOUBLE, &layout) == ELSTAR_OK &&
            elstar_vector_create(layout, &x) == ELSTAR_OK &&
            elstar_vector_fill(x, 1) == ELSTAR_OK && elstar_vector_sum(x, &sum) == ELSTAR_OK)
            *(double *)total += sum;
        elstar_vector_destroy(x);
        elstar_layout_destroy(layout);
        elstar_runtime_destroy(runtime);
    }
    return NULL;
}

static void two_threads_create_and_destroy_runtimes(void **state)
{
    (void)state;
    double totals[2] = {0};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, sum_in_own_runtimes, &totals[1]), 0);
    sum_in_own_runtimes(&totals[0]);
    pthread_join(other, NULL);
    assert_all_close(2, totals, ((double[]){300, 300}), 0);
    assert_false(starpu_is_initialized());
}

static void the_hosts_starpu_keeps_its_settings_and_stays(void **state)
{
    (void)state;
    start_starpu_as_host();
    for (int round = 0; round < 2; round++) {
        elstar_runtime *runtime = create_runtime();
        assert_string_equal(test_runtime_info(runtime).scheduler, "eager");
        assert_int_equal(test_runtime_info(runtime).cpu_workers, 1);
        assert_computes(runtime);
        elstar_runtime_destroy(runtime);
        assert_true(starpu_is_initialized());
    }
    starpu_shutdown();
    assert_false(starpu_is_initialized());
}

static void the_host_may_shut_starpu_down_first(void **state)
{
    (void)state;
    start_starpu_as_host();
    elstar_runtime *runtime = create_runtime();
    starpu_shutdown();
    assert_computes(runtime);
    elstar_runtime_destroy(runtime);
    assert_false(starpu_is_initialized());
}

/* Slow, so that a task that did not wait for it would overtake it. */
static void square_slowly(void *buffers[], void *unused)
{
    double *values = (double *)STARPU_VECTOR_GET_PTR(buffers[0]);
    (void)unused;
    usleep(50000);
    for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
        values[i] *= values[i];
}

static void the_hosts_tasks_take_turns_with_elstars(void **state)
{
    static struct starpu_codelet square = {
        .cpu_funcs = {square_slowly}, .nbuffers = 1, .modes = {STARPU_RW}};
    (void)state;
    assert_int_equal(starpu_init(NULL), 0);
    elstar_runtime *runtime = sole_runtime(NULL, ELSTAR_PLACEMENT_HOME);
    starpu_shutdown();
    elstar_vector *x = data_of_nans(plain_layout(runtime, 100, ELSTAR_DOUBLE))->vector;
    assert_ok(elstar_vector_fill(x, 3));
    for (int round = 0; round < 2; round++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &square;
        assert_ok(elstar_vector_handle(x, 0, STARPU_RW, &task->handles[0]));
        assert_int_equal(starpu_task_submit(task), 0);
        assert_ok(elstar_vector_axpby(1, x, 1, x));
    }
    double sum = 0;
    assert_ok(elstar_vector_sum(x, &sum));
    assert_near(sum, 100 * 2 * 18 * 18, 0);

    double array[3] = {0};
    elstar_layout *layout = plain_layout(runtime, 3, ELSTAR_DOUBLE);
    elstar_vector *lent[2] = {NULL, NULL};
    starpu_data_handle_t handle = NULL;
    for (int i = 0; i < 2; i++)
        assert_ok(elstar_vector_borrow(layout, array, &lent[i]));
    assert_ok(elstar_vector_handle(lent[0], 0, STARPU_R, &handle));
    assert_fails(elstar_vector_handle(lent[0], 0, STARPU_RW, &handle), ELSTAR_ERROR_ARGUMENT,
                 "also lent");
    for (int i = 0; i < 2; i++)
        assert_ok(elstar_vector_give_back(lent[i]));
}

/* Elstar pauses a StarPU of its own, in which the host's tasks would wait for ever. */
static void handles_are_for_the_owner_of_starpu(void **state)
{
    (void)state;
    const data *x =
        data_random(plain_layout(sole_runtime(NULL, ELSTAR_PLACEMENT_HOME), 10, ELSTAR_DOUBLE));
    starpu_data_handle_t handle = NULL;
    assert_fails(elstar_vector_handle(x->vector, 0, STARPU_R, &handle), ELSTAR_ERROR_ARGUMENT,
                 "starpu_init()");
}

/* A file stands where a folder should be, which stops the superuser too. */
static void a_model_folder_that_cannot_be_made_is_an_error(void **state)
{
    const char *file = test_format("%s/file", test_directory());
    elstar_runtime *runtime = NULL;
    test_write_file(file, "", 0);
    test_setenv("STARPU_PERF_MODEL_DIR", NULL);
    test_setenv("XDG_CACHE_HOME", NULL);
    test_setenv(*state, file);
    assert_fails(elstar_runtime_create(NULL, &runtime), ELSTAR_ERROR_FILE, file,
                 "STARPU_PERF_MODEL_DIR");
    assert_false(starpu_is_initialized());
}

/* For LeakSanitizer: a StarPU that finds no workers keeps its copy of the scheduler's name. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:starpu_initialize";
}

static void having_no_workers_is_an_error(void **state)
{
    (void)state;
    elstar_runtime *runtime = NULL;
    test_setenv("STARPU_NCPU", "0");
    test_setenv("STARPU_NCUDA", "0");
    assert_fails(elstar_runtime_create(NULL, &runtime), ELSTAR_ERROR_RUNTIME, "STARPU_NCPU");
    test_setenv("STARPU_NCPU", "1");
    assert_computes(sole_runtime(NULL, ELSTAR_PLACEMENT_HOME));
}

int main(void)
{
    TEST_WITH(a_model_folder_that_cannot_be_made_is_an_error, "STARPU_PERF_MODEL_DIR");
    TEST_WITH(a_model_folder_that_cannot_be_made_is_an_error, "STARPU_HOME");
    TEST(runtimes_come_and_go);
    TEST(a_runtime_outlives_the_one_that_started_starpu);
    TEST(a_vector_outlives_its_runtime);
    TEST(two_threads_create_and_destroy_runtimes);
    TEST(the_hosts_starpu_keeps_its_settings_and_stays);
    TEST(the_host_may_shut_starpu_down_first);
    TEST(the_hosts_tasks_take_turns_with_elstars);
    TEST(handles_are_for_the_owner_of_starpu);
    TEST(having_no_workers_is_an_error);
    return test_run();
}
