/* Under a limit on memory, every run ends: with the answer, or with ELSTAR_ERROR_MEMORY. */
#include "faults/child.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 12, SPARE_VECTORS = 16, HANG_SECONDS = 120 };

typedef struct trial {
    int resource;
    elstar_graph graph;
    int mebibytes; /* beyond what the process has at its start */
    elstar_status status;
} trial;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const elstar_status status = (call);                                                       \
        if (status != ELSTAR_OK)                                                                   \
            return status;                                                                         \
    } while (0)

static const char *physics_path;

static elstar_status operator_of(elstar_runtime *runtime, const char *name, elstar_operator **op)
{
    elstar_qfunction *qfunction = NULL;
    TRY(elstar_qfunction_create(
        runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .path = physics_path),
        &qfunction));
    return elstar_operator_create(qfunction, op);
}

static elstar_status create_mass(elstar_runtime *runtime, elstar_space *space,
                                 elstar_operator **mass)
{
    elstar_region *cells = NULL;
    elstar_operator *setup = NULL;
    TRY(elstar_region_create(space, NULL, &cells));
    TRY(operator_of(runtime, "weigh", &setup));
    TRY(operator_of(runtime, "mass", mass));
    TRY(elstar_region_add_input(cells, setup, ELSTAR_POINT_POSITION, NULL, NULL));
    TRY(elstar_region_add_input(cells, setup, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    TRY(elstar_region_add_input(cells, setup, ELSTAR_POINT_WEIGHT, NULL, NULL));
    TRY(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = 1)));
    TRY(elstar_operator_add_input(*mass, ELSTAR_OPTIONS(elstar_field, .derived = setup)));
    TRY(elstar_region_add_input(cells, *mass, ELSTAR_SPACE_VALUE, NULL, NULL));
    return elstar_region_add_output(cells, *mass, ELSTAR_SPACE_VALUE, NULL, NULL);
}

/* The integral of the density 1 + x over the unit cube. The process ends afterwards, so nothing is
 * destroyed. */
static elstar_status integrate(elstar_graph graph, double *integral)
{
    const elstar_box_options box = {
        .size = sizeof box, .dimension = 3, .cells = {SIDE, SIDE, SIDE}};
    const elstar_space_options quartics = {.size = sizeof quartics, .degree = 4, .batch_count = 1};
    elstar_runtime *runtime = NULL;
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_operator *mass = NULL;
    elstar_vector *x = NULL, *y = NULL;
    elstar_space_info info = {.size = sizeof info};
    TRY(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .graph = graph), &runtime));
    TRY(elstar_mesh_create_box(&box, &mesh));
    TRY(elstar_space_create(runtime, mesh, &quartics, &space));
    TRY(elstar_space_describe(space, &info));
    TRY(create_mass(runtime, space, &mass));
    TRY(elstar_vector_create(info.layout, &x));
    TRY(elstar_vector_fill(x, 1));
    for (int i = 0; i < SPARE_VECTORS; i++)
        TRY(elstar_vector_create(info.layout, &y));
    TRY(elstar_operator_apply(mass, x, y));
    return elstar_vector_sum(y, integral);
}

static void set_limit(int resource, int mebibytes)
{
    const char *key = resource == RLIMIT_AS ? "VmSize:" : "VmData:";
    char line[256];
    rlim_t kibibytes = 0;
    /* Where there is a GPU's driver, it takes about 100 MiB, which the limits here leave out. */
    (void)dlopen("libcuda.so.1", RTLD_LAZY);
    FILE *status = fopen("/proc/self/status", "r");
    assert_that(status, "/proc/self/status cannot be read");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoull(line + strlen(key), NULL, 10);
    fclose(status);
    const rlim_t bytes = (kibibytes << 10) + ((rlim_t)mebibytes << 20);
    assert_int_equal(setrlimit(resource, &(struct rlimit){bytes, bytes}), 0);
}

static void integrate_under_limit(void *data)
{
    trial *own = data;
    double integral = 0;
    alarm(HANG_SECONDS);
    set_limit(own->resource, own->mebibytes);
    own->status = integrate(own->graph, &integral);
    assert_that(own->status == ELSTAR_OK || own->status == ELSTAR_ERROR_MEMORY, "with %d MiB: %s",
                own->mebibytes, elstar_error_message());
    if (own->status == ELSTAR_OK)
        assert_near(integral, 1.5, 1e-12);
}

static trial *begin_trials(const trial *given)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("AddressSanitizer does not run under a limit on memory");
#endif
    physics_path = test_source_path("tests/runtime/density.h");
    test_setenv("STARPU_NCPU", "2");
    trial *shared = child_shared(sizeof *shared);
    *shared = *given;
    return shared;
}

static bool succeeds_with(trial *shared, int mebibytes)
{
    shared->mebibytes = mebibytes;
    child_finish(child_start(integrate_under_limit, shared));
    return shared->status == ELSTAR_OK;
}

static void every_limit_ends_the_run(void **state)
{
    enum { AMPLE = 4096, MOST = 256 };
    trial *shared = begin_trials(*state);
    assert_true(succeeds_with(shared, AMPLE)); /* and compiles the kernels */
    int refusals = 0, mebibytes = 1;
    for (; mebibytes < MOST && !succeeds_with(shared, mebibytes);
         mebibytes += test_all_requested() ? 1 : 5)
        refusals++;
    printf("# %d runs were refused, and %d MiB were enough\n", refusals, mebibytes);
    assert_true(refusals > 4 && mebibytes < MOST);
}

static void ends_with_a_compiler(const char *script)
{
    trial *shared = begin_trials(&(trial){RLIMIT_AS, ELSTAR_GRAPH_FUSED});
    const char *compiler = test_format("%s/cc", test_directory());
    test_write_file(compiler, script, strlen(script));
    assert_int_equal(chmod(compiler, 0700), 0);
    test_setenv("ELSTAR_CC", compiler);
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    assert_false(succeeds_with(shared, 1024));
}

/* The compiler gets less than the process, whose own libraries would else decide the outcome. */
static void a_compiler_without_room_is_out_of_memory(void **state)
{
    (void)state;
    for (int mebibytes = 12; mebibytes <= 48; mebibytes += 12)
        ends_with_a_compiler(
            test_format("#!/bin/sh\nulimit -v %d\nexec cc \"$@\"\n", mebibytes << 10));
}

static void churn_under_limit(void *unused)
{
    enum { LENGTH = 1 << 19, ROUNDS = 128 };
    (void)unused;
    elstar_runtime *runtime = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *total = NULL, *term = NULL;
    double sum = 0;
    alarm(HANG_SECONDS);
    set_limit(RLIMIT_AS, 128);
    assert_ok(elstar_runtime_create(NULL, &runtime));
    assert_ok(elstar_layout_create_plain(runtime, LENGTH, ELSTAR_DOUBLE, &layout));
    assert_ok(elstar_vector_create(layout, &total));
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(elstar_vector_create(layout, &term));
        assert_ok(elstar_vector_fill(term, 1));
        assert_ok(elstar_vector_axpby(1, term, 1, total));
        elstar_vector_destroy(term);
    }
    assert_ok(elstar_vector_sum(total, &sum));
    assert_near(sum, (double)LENGTH * ROUNDS, 0);
}

/* Together they are four times the limit, and the caller is far ahead of the workers. */
static void destroyed_vectors_make_room_for_new_ones(void **state)
{
    (void)state;
    begin_trials(&(trial){0});
    child_finish(child_start(churn_under_limit, NULL));
}

static void fill_starpus_count(void *unused)
{
    enum { LENGTH = 3 << 17, FITTING = 5 };
    (void)unused;
    elstar_runtime *runtime = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *x[FITTING + 1] = {NULL};
    double sum = 0;
    alarm(HANG_SECONDS);
    assert_ok(elstar_runtime_create(NULL, &runtime));
    assert_ok(elstar_layout_create_plain(runtime, LENGTH, ELSTAR_DOUBLE, &layout));
    for (int i = 0; i < FITTING; i++)
        assert_ok(elstar_vector_create(layout, &x[i]));
    assert_fails(elstar_vector_create(layout, &x[FITTING]), ELSTAR_ERROR_MEMORY, "16 MiB");
    elstar_vector_destroy(x[0]);
    assert_ok(elstar_vector_create(layout, &x[FITTING]));
    assert_ok(elstar_vector_fill(x[FITTING], 1));
    assert_ok(elstar_vector_sum(x[FITTING], &sum));
    assert_near(sum, LENGTH, 0);
}

/* By default StarPU's count ends at nine tenths of the machine's memory. */
static void vectors_that_fit_only_one_by_one_are_refused(void **state)
{
    (void)state;
    test_setenv("STARPU_LIMIT_CPU_MEM", "16");
    child_finish(child_start(fill_starpus_count, NULL));
}

int main(void)
{
    static const trial space = {RLIMIT_AS, ELSTAR_GRAPH_FUSED};
    static const trial data = {RLIMIT_DATA, ELSTAR_GRAPH_STAGED};
    test_add(every_limit_ends_the_run, &space, sizeof space, "every_limit_ends_the_run/v/fused");
    test_add(every_limit_ends_the_run, &data, sizeof data, "every_limit_ends_the_run/d/staged");
    TEST(a_compiler_without_room_is_out_of_memory);
    TEST(destroyed_vectors_make_room_for_new_ones);
    TEST(vectors_that_fit_only_one_by_one_are_refused);
    return test_run();
}
