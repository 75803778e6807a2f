/* Problems that are larger than a device's memory, and tasks that are. */
#include <starpu_config.h>
#include <stdio.h>
#include <string.h>

#include "runtime/fixtures.h"

/* StarPU takes a GPU's memory in pieces of 32 MiB, so the limit must be several of those. A cell
 * has 216 stored values, 64 entries of each of two vectors, and 125 indices: twice the limit in
 * all. */
enum { LIMIT_MIB = 160, SIDE = 48, CELLS = SIDE * SIDE * SIDE, BYTES_PER_CELL = 4096 };
enum { NODES = 5, NODES_PER_CELL = NODES * NODES * NODES };

typedef struct trial {
    const char *devices;
    elstar_placement placement;
} trial;

static elstar_runtime *limited_runtime(const char *devices, elstar_placement placement)
{
    test_setenv(strstr(devices, "cuda") ? "STARPU_LIMIT_CUDA_MEM" : "STARPU_LIMIT_CPU_MEM",
                test_format("%d", LIMIT_MIB));
    return sole_runtime(devices, placement);
}

static elstar_space *create_space(elstar_runtime *runtime, int batch_count, elstar_space_info *info)
{
    elstar_mesh *mesh = NULL;
    elstar_space *made = NULL;
    assert_ok(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 3, .cells = {SIDE, SIDE, SIDE}), &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    assert_ok(elstar_space_create(runtime, mesh,
                                  ELSTAR_OPTIONS(elstar_space_options, .degree = NODES - 1,
                                                 .batch_count = batch_count,
                                                 .bytes_per_cell = BYTES_PER_CELL),
                                  &made));
    DEFER(elstar_space_destroy, made);
    *info = (elstar_space_info){.size = sizeof *info};
    assert_ok(elstar_space_describe(made, info));
    return made;
}

static elstar_operator *operator_of(elstar_runtime *runtime, const char *name)
{
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    assert_ok(
        elstar_qfunction_create(runtime,
                                ELSTAR_OPTIONS(elstar_qfunction_options, .name = name,
                                               .path = test_source_path("tests/runtime/density.h")),
                                &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    assert_ok(elstar_operator_create(qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    return op;
}

static elstar_operator *create_mass(elstar_runtime *runtime, elstar_space *on)
{
    elstar_region *cells = NULL;
    assert_ok(elstar_region_create(on, NULL, &cells));
    DEFER(elstar_region_destroy, cells);
    elstar_operator *setup = operator_of(runtime, "weigh"), *mass = operator_of(runtime, "mass");
    assert_ok(elstar_region_add_input(cells, setup, ELSTAR_POINT_POSITION, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, setup, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, setup, ELSTAR_POINT_WEIGHT, NULL, NULL));
    assert_ok(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = 1)));
    assert_ok(elstar_operator_add_input(mass, ELSTAR_OPTIONS(elstar_field, .derived = setup)));
    assert_ok(elstar_region_add_input(cells, mass, ELSTAR_SPACE_VALUE, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, mass, ELSTAR_SPACE_VALUE, NULL, NULL));
    return mass;
}

/* Sets x to a quadratic and returns M x. The Gauss-Lobatto rule on the nodes integrates its
 * product with the density and a basis function exactly, so each entry has a single term. */
static double *write_quadratic(const elstar_space *on, const data *x)
{
    static const double weights[NODES] = {1.0 / 10, 49.0 / 90, 32.0 / 45, 49.0 / 90, 1.0 / 10};
    double *points = NEW(double, 3 * x->length), *product = NEW(double, x->length);
    int64_t *nodes = NEW(int64_t, (int64_t)CELLS * NODES_PER_CELL);
    assert_ok(elstar_space_coordinates(on, points));
    assert_ok(elstar_space_cell_nodes(on, nodes));
    for (int64_t i = 0; i < (int64_t)CELLS * NODES_PER_CELL; i++)
        product[nodes[i]] += weights[i % NODES] * weights[i / NODES % NODES] *
                             weights[i / NODES / NODES % NODES] / (8.0 * CELLS);
    for (int64_t i = 0; i < x->length; i++) {
        const double *p = points + 3 * i;
        x->values[i] = 1 + p[0] * p[1] + 2 * p[2] * p[2];
        product[i] *= (1 + p[0]) * x->values[i];
    }
    assert_ok(elstar_vector_write(x->vector, x->length, x->values));
    return product;
}

static void twice_the_gpus_memory_gives_the_right_answer(void **state)
{
    const trial *t = *state;
    elstar_runtime *runtime = limited_runtime(t->devices, t->placement);
    elstar_space_info info;
    elstar_space *on = create_space(runtime, 0, &info);
    elstar_operator *mass = create_mass(runtime, on);
    const data *x = data_of_nans(info.layout), *y = data_of_nans(info.layout);
    const double *expected = write_quadratic(on, x);
    assert_ok(elstar_operator_apply(mass, x->vector, y->vector));
    assert_vector(y->vector, expected, 1e-12);

    assert_ok(elstar_vector_fill(y->vector, 0));
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t before = test_statistics(runtime).bytes_moved;
    assert_ok(elstar_operator_apply_add(mass, x->vector, y->vector));
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t mebibytes = (test_statistics(runtime).bytes_moved - before) >> 20;
    assert_vector(y->vector, expected, 1e-12);

    elstar_partition_info partition = {.size = sizeof partition};
    assert_ok(elstar_partition_describe(info.partition, &partition));
    const int on_gpu = share_of_gpus(runtime, info.partition).batches;
    printf("# %d of %d batches on the GPU; an application moved %d MiB\n", on_gpu,
           partition.batch_count, (int)mebibytes);
    if (!strstr(t->devices, "cpu")) { /* what had no room must have come back */
        assert_true(mebibytes > LIMIT_MIB / 2);
    } else if (t->placement == ELSTAR_PLACEMENT_HOME) { /* the cores took it instead */
        assert_in_range(on_gpu, 1, partition.batch_count - 1);
        assert_true(mebibytes < LIMIT_MIB / 8);
    }
}

/* The cores set the pace, so each cell that the GPU takes counts. */
static void the_gpu_is_filled_but_for_starpus_chunks(void **state)
{
    const bool asks_for_chunks = strcmp(*state, "cuda/chunks") == 0;
    const bool has_chunks =
        asks_for_chunks ||
        STARPU_MAJOR_VERSION * 10000 + STARPU_MINOR_VERSION * 100 + STARPU_RELEASE_VERSION < 10407;
    if (asks_for_chunks)
        test_setenv("STARPU_SUBALLOCATOR", "1");
    elstar_runtime *runtime = limited_runtime("cuda0=100,cpu=1", ELSTAR_PLACEMENT_HOME);
    elstar_space_info info;
    create_space(runtime, 0, &info);
    const int64_t bytes = share_of_gpus(runtime, info.partition).cells * BYTES_PER_CELL;
    const int64_t percent = 100 * (bytes >> 20) / LIMIT_MIB;
    assert_in_range(percent, has_chunks ? 65 : 90, has_chunks ? 75 : 95);
}

static void a_vector_that_cannot_fit_is_an_error(void **state)
{
    elstar_runtime *runtime = limited_runtime(*state, ELSTAR_PLACEMENT_HOME);
    elstar_layout *layout = plain_layout(runtime, (int64_t)LIMIT_MIB << 18, ELSTAR_DOUBLE);
    elstar_vector *x = NULL;
    assert_fails(elstar_vector_create(layout, &x), ELSTAR_ERROR_MEMORY, "320 MiB",
                 strcmp(*state, "cpu") == 0 ? "160 MiB" : *state);
    assert_computes(runtime);
}

static void a_borrowed_array_that_cannot_fit_is_an_error(void **state)
{
    const int64_t length = (int64_t)LIMIT_MIB << 18;
    elstar_runtime *runtime = limited_runtime(*state, ELSTAR_PLACEMENT_HOME);
    elstar_vector *x = NULL;
    assert_ok(elstar_vector_borrow(plain_layout(runtime, length, ELSTAR_DOUBLE),
                                   NEW(double, length), &x));
    DEFER(elstar_vector_destroy, x);
    assert_fails(elstar_vector_fill(x, 1), ELSTAR_ERROR_MEMORY, "320 MiB", *state);
    assert_computes(runtime);
}

/* Each vector fits, and the stored field does not. */
static void an_operator_that_cannot_fit_is_an_error(void **state)
{
    elstar_runtime *runtime = limited_runtime(*state, ELSTAR_PLACEMENT_HOME);
    elstar_space_info info;
    elstar_operator *mass = create_mass(runtime, create_space(runtime, 1, &info));
    assert_fails(elstar_operator_prepare(mass, NULL, NULL), ELSTAR_ERROR_MEMORY,
                 strcmp(*state, "cpu") == 0 ? "160 MiB" : "more batches");
    assert_computes(runtime);
}

int main(void)
{
    static const trial trials[] = {{"cuda0,cpu", ELSTAR_PLACEMENT_HOME},
                                   {"cuda0,cpu", ELSTAR_PLACEMENT_FREE},
                                   {"cuda0", ELSTAR_PLACEMENT_HOME},
                                   {"cuda0", ELSTAR_PLACEMENT_FREE}};
    TEST_ON_DEVICES(a_vector_that_cannot_fit_is_an_error);
    TEST_WITH(a_borrowed_array_that_cannot_fit_is_an_error, "cuda");
    TEST_ON_DEVICES(an_operator_that_cannot_fit_is_an_error);
    TEST_WITH(the_gpu_is_filled_but_for_starpus_chunks, "cuda");
    TEST_WITH(the_gpu_is_filled_but_for_starpus_chunks, "cuda/chunks");
    for (int i = 0; i < COUNT(trials); i++)
        test_add(twice_the_gpus_memory_gives_the_right_answer, &trials[i], sizeof trials[i],
                 "twice_the_gpus_memory_gives_the_right_answer/%s/%s",
                 trials[i].placement == ELSTAR_PLACEMENT_FREE ? "free" : "home", trials[i].devices);
    return test_run();
}
