/* NVRTC compiles every kind of kernel. It needs no GPU, so this is all that CI can say of them. */
#include "dg/problem.h"

#include <stdio.h>
#include <string.h>

#include "cuda/bench_case.h"
#include "cuda/euler_law.h"
#include "dg/dg.h"
#include "machine/cuda_target.h"
#include "solver/transfer.h"
#include "support/builders.h"

/* The oldest and the newest that the manual names are the first and the last. */
static const struct cuda_card models[] = {
    {"P100", 60, 56, 48 << 10, 64 << 10, 2048},    {"V100", 70, 80, 96 << 10, 96 << 10, 2048},
    {"T4", 75, 40, 64 << 10, 64 << 10, 1024},      {"A100", 80, 108, 163 << 10, 164 << 10, 2048},
    {"H100", 90, 132, 227 << 10, 228 << 10, 2048}, {"B200", 100, 148, 227 << 10, 228 << 10, 2048},
    {"GB10", 121, 48, 99 << 10, 100 << 10, 1536}};

enum { P100 = 0, T4 = 2, H100 = 4 };

/* The cases take turns on these. ELSTAR_TEST_CARD names one model for both. */
static struct cuda_card cards[2];

static void choose_cards(void)
{
    const char *chosen = getenv("ELSTAR_TEST_CARD");
    cards[0] = models[H100];
    cards[1] = models[cuda_target(models[P100].architecture).architecture ? P100 : T4];
    for (int i = 0; chosen && i < COUNT(models); i++)
        if (strcmp(chosen, models[i].name) == 0)
            cards[0] = cards[1] = models[i];
    printf("# NVRTC %s compiles for the %s and the %s\n", cuda_version() ? cuda_version() : "none",
           cards[0].name, cards[1].name);
}

static void assert_compiles(char *source, const struct cuda_card *card)
{
    char *image = NULL;
    size_t bytes = 0;
    test_defer(free, source);
    assert_ok(cuda_compile(source, card->architecture, &image, &bytes));
    test_defer(free, image);
    assert_true(bytes > 4);
    const struct cuda_target target = cuda_target(card->architecture);
    if (!target.is_ptx) {
        assert_memory_equal(image, "\177ELF", 4);
        return;
    }
    assert_int_equal(strlen(image) + 1, bytes);
    assert_contains(image, test_format(".target sm_%d\n", target.architecture));
}

static void needs_nvrtc(void)
{
    if (!cuda_version())
        test_skip("this build has no CUDA");
}

static void assert_builtin_compiles(const struct builtin *builtin, elstar_precision precision)
{
    char *source = NULL;
    assert_ok(builtin_cuda_source(builtin, precision, &source));
    assert_compiles(source, &cards[precision]);
}

static void builtin_compiles(void **state)
{
    needs_nvrtc();
    const struct builtin builtin = {.file =
                                        test_format("codelets/%s_cuda.cu", (const char *)*state)};
    assert_builtin_compiles(&builtin, ELSTAR_DOUBLE);
    assert_builtin_compiles(&builtin, ELSTAR_SINGLE);
}

/* Nothing would report a wrong name, as these are compiled before anything needs them. */
static void the_common_files_exist(void **state)
{
    (void)state;
    for (const struct common_file *common = builtin_common_files; common->name; common++) {
        const struct kernel_file *file = kernel_sources;
        while (file->name && strcmp(file->name, common->name) != 0)
            file++;
        assert_that(file->name, "there is no %s", common->name);
    }
}

struct sizes {
    int dimension, nodes, points, components;
    elstar_precision precision;
    int card, lanes;
};

static const model *every_kind_of_field(const struct sizes *sizes)
{
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"),
                                           .dimension = sizes->dimension,
                                           .precision = sizes->precision});
    const space *nodes =
        space_create(cells, (space){.nodes = sizes->nodes, .components = sizes->components});
    const gather *u = gather_create(nodes, (gather){.constrained = constrain_entries(nodes)});
    const gather *x = gather_nodes(cells, 2, 2), *constant = gather_strided(cells, 1, 1, NULL);
    const gather *stored = gather_strided(cells, power(sizes->points, sizes->dimension), 2, NULL);
    const shape *basis = shape_gauss(cells, sizes->nodes, sizes->points);
    const model *setup = model_create(
        cells,
        FIELDS({ELSTAR_GRADIENT, x, shape_gauss(cells, 2, sizes->points), data_random(x->layout)},
               {ELSTAR_VALUE, constant, shape_gauss(cells, 1, sizes->points),
                data_random(constant->layout)},
               {.mode = ELSTAR_WEIGHT, .shape = basis}),
        FIELDS({.components = 2}));
    return model_create(cells,
                        FIELDS({ELSTAR_VALUE, u, basis}, {ELSTAR_GRADIENT, u, basis},
                               {.gather = stored, .passive = data_random(stored->layout)},
                               {.derived = setup, .recomputed = true}),
                        FIELDS({ELSTAR_GRADIENT, u, basis},
                               {.gather = stored, .passive = data_random(stored->layout)}));
}

static void operator_kernels_compile(void **state)
{
    needs_nvrtc();
    const struct sizes *sizes = *state;
    const struct cuda_card *card = &cards[sizes->card];
    elstar_operator *op = every_kind_of_field(sizes)->op;
    assert_ok(term_create(op));
    const struct plan *plan = &op->term->plan;
    struct fused_variant variant = fused_variant_default(plan, card);
    variant.fetch = sizes->dimension == 1 ? FETCH_PADDED : FETCH_BULK;
    variant.keeps_tables = variant.merges = true;
    struct fused_shape launch;
    char *source = NULL;
    assert_ok(fused_shape_choose(plan, card, sizes->lanes, variant, &launch));
    assert_true(launch.threads <= 1024 && launch.shared_bytes <= card->shared_bytes_per_block);
    assert_ok(fused_source(plan, &launch, &source));
    assert_compiles(source, card);
    assert_ok(qfunction_source(plan, &plan->calls[plan->call_count - 1], true, &source));
    assert_compiles(source, card);
    const struct builtin contraction = basis_contraction(plan->fields[0].basis, plan->precision);
    assert_builtin_compiles(&contraction, plan->precision);
}

static void assert_fused_kernel_compiles(const struct plan *plan)
{
    const struct cuda_card *card = &cards[plan->precision];
    struct fused_shape launch;
    char *source = NULL;
    assert_ok(fused_shape_choose(plan, card, 1, fused_variant_default(plan, card), &launch));
    assert_true(launch.shared_bytes <= card->shared_bytes_per_block);
    assert_ok(fused_source(plan, &launch, &source));
    assert_compiles(source, card);
}

static void other_forms_compile(void **state)
{
    needs_nvrtc();
    const setting *where = *state;
    elstar_operator *op = where->build(setting_grid(where, 1))->op;
    assert_ok(term_create(op));
    assert_fused_kernel_compiles(&op->term->plan);
}

static void transfers_compile(void **state)
{
    (void)state;
    needs_nvrtc();
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 3});
    const shape *basis =
        shape_create(cells, (shape){.nodes = 3, .points = 5, .quadrature = ELSTAR_GAUSS_LOBATTO});
    const elstar_transfer_piece *piece =
        ELSTAR_OPTIONS(elstar_transfer_piece, .coarse = gather_nodes(cells, 3, 1)->restriction,
                       .fine = gather_nodes(cells, 5, 1)->restriction, .basis = basis->basis);
    elstar_transfer *transfer = NULL;
    assert_ok(elstar_transfer_create(1, &piece, &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    assert_fused_kernel_compiles(&transfer->up->members[0]->term->plan);
    assert_fused_kernel_compiles(&transfer->down->members[0]->term->plan);
}

/* With those of the set-up operators whose results it stores. */
static void assert_kernels_of_compile(elstar_operator *op)
{
    const struct term *term = op->members[0]->term;
    assert_int_equal(op->member_count, 1);
    assert_fused_kernel_compiles(&term->plan);
    for (int f = 0; f < term->plan.field_count; f++)
        if (term->fields[f].setup)
            assert_kernels_of_compile(term->fields[f].setup);
}

struct benchmark {
    char *problem, *elements, *degree, *geometry, *precision;
};

static void a_benchmark_and_its_form_compile(void **state)
{
    needs_nvrtc();
    const struct benchmark *given = *state;
    bench_case_visit(test_runtime("cpu"),
                     (char *[]){"bench", "--cells", "2", "--problem", given->problem, "--elements",
                                given->elements, "--degree", given->degree, "--geometry",
                                given->geometry, "--precision", given->precision, NULL},
                     assert_kernels_of_compile);
}

#define TEST_FORM(builder, ...)                                                                    \
    test_add(other_forms_compile, &(setting){.devices = "cpu", .build = builder, __VA_ARGS__},     \
             sizeof(setting), "the_kernel_compiles_for_" #builder)

static void an_element_too_large_for_shared_memory_is_not_fused(void **state)
{
    (void)state;
    elstar_operator *op = every_kind_of_field(&(struct sizes){3, 13, 14, 3})->op;
    struct fused_shape launch;
    assert_ok(term_create(op));
    const struct plan *plan = &op->term->plan;
    assert_fails(
        fused_shape_choose(plan, &models[T4], 1, fused_variant_default(plan, &models[T4]), &launch),
        ELSTAR_ERROR_COMPILE, "shared memory", "T4");
}

/* All of an element's threads read the corners while some may already write their results. */
static void no_sink_lies_over_the_corners_of_a_trilinear_source(void **state)
{
    (void)state;
    elstar_operator *op = every_kind_of_field(&(struct sizes){3, 2, 4, 2})->op;
    assert_ok(term_create(op));
    const struct plan *plan = &op->term->plan;
    struct fused_shape launch;
    assert_ok(fused_shape_choose(plan, &models[H100], 1, fused_variant_default(plan, &models[H100]),
                                 &launch));
    const int sink = plan->source_count, sink_planes = 2 * 3 * 2; /* components, channels, nodes */
    int trilinear = 0;
    for (int f = 0; f < plan->source_count; f++)
        if (launch.fields[f].holding == HOLD_CORNERS) {
            trilinear++;
            assert_true(launch.fields[f].first_plane >=
                        launch.fields[sink].first_plane + sink_planes);
        }
    assert_int_equal(trilinear, 2);
}

struct method {
    const law_kind *law;
    int dimension, degree;
    elstar_precision precision;
    int card, lanes;
    bool spills;
};

static void assert_law_compiles(elstar_runtime *runtime, const elstar_law *given,
                                const struct method *method)
{
    const struct cuda_card *card = &cards[method->card];
    struct law *law = NEW(struct law, 1);
    law->plan = (struct dg_plan){.precision = method->precision,
                                 .dimension = method->dimension,
                                 .nodes = method->degree + 1};
    DEFER(law_clear, law);
    assert_ok(law_take(law, runtime, given));
    const struct dg_shape launch = dg_shape_choose(&law->plan, card, method->lanes);
    assert_true(launch.stage.threads <= 1024 && launch.gradient.threads <= 1024);
    assert_int_equal(launch.stage.spilled > 0, method->spills);
    char *source = NULL;
    assert_ok(dg_source(&law->plan, &launch, &source));
    assert_compiles(source, card);
    if (!given->viscous_flux || !test_all_requested())
        return;
    law->plan.only_outflow = true;
    assert_ok(dg_source(&law->plan, &launch, &source));
    assert_compiles(source, card);
}

static void dg_kernels_compile(void **state)
{
    needs_nvrtc();
    const struct method *method = *state;
    elstar_runtime *runtime = test_runtime("cpu");
    const scheme *given = scheme_describe(
        PROBLEM(LATTICE(.dimension = method->dimension), *method->law, .degree = 1), runtime);
    assert_law_compiles(runtime, &given->law, method);
}

static void the_law_of_elstar_euler_compiles(void **state)
{
    (void)state;
    needs_nvrtc();
    static const struct method methods[] = {{NULL, 3, 3, ELSTAR_DOUBLE, 0, 1, false},
                                            {NULL, 2, 3, ELSTAR_SINGLE, 1, 1, false},
                                            {NULL, 3, 7, ELSTAR_DOUBLE, 0, 1, false},
                                            {NULL, 1, 4, ELSTAR_DOUBLE, 1, 1, false},
                                            {NULL, 3, 15, ELSTAR_DOUBLE, 0, 8, true}};
    elstar_runtime *runtime = test_runtime("cpu");
    for (int i = 0; i < (test_all_requested() ? COUNT(methods) : 2); i++)
        assert_law_compiles(runtime, euler_law(runtime, methods[i].dimension, i > 0), &methods[i]);
}

static void a_card_newer_than_nvrtc_gets_ptx(void **state)
{
    (void)state;
    needs_nvrtc();
    test_setenv("ELSTAR_CUDA_ARCHITECTURE", "75");
    assert_true(cuda_target(90).is_ptx);
    assert_int_equal(cuda_target(90).architecture, 75);
    operator_kernels_compile((void *[]){&(struct sizes){1, 4, 6, 2}});
}

static void the_largest_contraction_compiles(void **state)
{
    (void)state;
    needs_nvrtc();
    const struct builtin contraction = basis_contraction(
        &(struct tensor_basis){3, ELSTAR_MAX_NODES, ELSTAR_MAX_POINTS}, ELSTAR_DOUBLE);
    assert_builtin_compiles(&contraction, ELSTAR_DOUBLE);
}

static void every_contraction_fits_the_smallest_card(void **state)
{
    (void)state;
    struct tensor_basis *basis = NEW(struct tensor_basis, 1);
    for (basis->dimension = 1; basis->dimension <= 3; basis->dimension++)
        for (basis->nodes = 1; basis->nodes <= ELSTAR_MAX_NODES; basis->nodes++)
            for (basis->points = 1; basis->points <= ELSTAR_MAX_POINTS; basis->points++)
                for (elstar_precision p = ELSTAR_DOUBLE; p <= ELSTAR_SINGLE; p++)
                    assert_in_range(basis_contraction(basis, p).launch.shared_bytes, 1,
                                    models[P100].shared_bytes_per_block);
}

static void a_fused_kernel_fits_its_card_or_is_refused(void **state)
{
    (void)state;
    for (int nodes = 2; nodes <= 11; nodes += 3) {
        elstar_operator *op = every_kind_of_field(&(struct sizes){3, nodes, nodes + 1, 1})->op;
        assert_ok(term_create(op));
        for (int i = 0; i < 2 * COUNT(models); i++) {
            const struct cuda_card *card = &models[i / 2];
            const struct fused_variant variant = {256, 16, i % 2 ? FETCH_PADDED : FETCH_BULK,
                                                  .in_shared = i % 2};
            struct fused_shape launch;
            if (fused_shape_choose(&op->term->plan, card, 1, variant, &launch) == ELSTAR_OK)
                assert_in_range(launch.shared_bytes, 1, card->shared_bytes_per_block);
            else
                assert_true(nodes >= 8 && strstr(elstar_error_message(), "shared memory"));
        }
    }
}

static void every_dg_kernel_fits_every_card(void **state)
{
    (void)state;
    struct dg_plan plan = {.dimension = 3};
    for (plan.variables = 1; plan.variables <= ELSTAR_MAX_VARIABLES; plan.variables++)
        for (plan.nodes = 2; plan.nodes <= 16; plan.nodes++)
            for (int i = 0; i < COUNT(models); i++) {
                plan.prepared = plan.gradients = plan.variables;
                const struct dg_shape launch = dg_shape_choose(&plan, &models[i], 1);
                for (enum dg_job job = 0; job < DG_JOB_COUNT; job++)
                    assert_in_range(dg_shape_launch(&plan, &launch, job).shared_bytes, 0,
                                    models[i].shared_bytes_per_block);
            }
}

static void an_error_names_the_users_line(void **state)
{
    (void)state;
    needs_nvrtc();
    elstar_qfunction *qfunction = NULL;
    assert_ok(elstar_qfunction_create(
        test_runtime("cpu"),
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "f", .source_name = "physics.h",
                       .source_line = 40, .source = "#include <math.h>\n\nint f = missing;\n"),
        &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    const struct plan plan = {.slot_count = 1, .slot_sizes = (int[]){1}};
    const struct plan_call call = {"f", qfunction->source, 0, 1, (int[]){0}};
    char *source = NULL, *image = NULL;
    size_t bytes = 0;
    assert_ok(qfunction_source(&plan, &call, true, &source));
    test_defer(free, source);
    assert_fails(cuda_compile(source, 90, &image, &bytes), ELSTAR_ERROR_COMPILE, "physics.h(42)",
                 "missing");
}

int main(void)
{
    static const struct sizes sizes[] = {{1, 4, 6, 2, ELSTAR_DOUBLE, 0, 1},
                                         {2, 6, 3, 1, ELSTAR_SINGLE, 1, 8},
                                         {3, 4, 5, 1, ELSTAR_DOUBLE, 0, 1},
                                         {3, 6, 7, 3, ELSTAR_DOUBLE, 1, 1}};
    static const struct method methods[] = {{&FULL_LAW, 3, 3, ELSTAR_DOUBLE, 0, 1, false},
                                            {&BARE_LAW, 2, 4, ELSTAR_SINGLE, 1, 8, false},
                                            {&SMOOTH_LAW, 3, 15, ELSTAR_DOUBLE, 0, 1, true}};
    static const struct benchmark benchmarks[] = {
        {"bp3", "hexahedra", "4", "stored", "double"},
        {"neo-hookean", "hexahedra", "2", "stored", "double"},
        {"neo-hookean", "tetrahedra", "1", "recomputed", "single"},
        {"elasticity", "tetrahedra", "2", "stored", "double"}};
    choose_cards();
    TEST_WITH(builtin_compiles, "qfunction/context");
    TEST_WITH(builtin_compiles, "assembly/assembly");
    TEST_WITH(builtin_compiles, "basis/basis");
    TEST_WITH(builtin_compiles, "geometry/geometry");
    TEST_WITH(builtin_compiles, "mirror/mirror");
    TEST_WITH(builtin_compiles, "restriction/restriction");
    TEST_WITH(builtin_compiles, "sparse/sparse");
    TEST_WITH(builtin_compiles, "vector/cg");
    TEST_WITH(builtin_compiles, "vector/sums");
    TEST_WITH(builtin_compiles, "vector/vector");
    TEST_WITH(builtin_compiles, "split_form/stored");
    TEST_WITH(builtin_compiles, "dg/dg_clock");
    TEST_WITH(builtin_compiles, "dg/dg_probe");
    for (int i = 0; i < COUNT(sizes); i++)
        test_add(operator_kernels_compile, &sizes[i], sizeof *sizes,
                 "operator_kernels_compile %d-D, %d nodes, %d points", sizes[i].dimension,
                 sizes[i].nodes, sizes[i].points);
    for (int i = 0; i < COUNT(methods); i++)
        test_add(dg_kernels_compile, &methods[i], sizeof *methods,
                 "dg_kernels_compile %s, %d-D, degree %d", methods[i].law->name,
                 methods[i].dimension, methods[i].degree);
    for (int i = 0; i < COUNT(benchmarks); i++)
        test_add(a_benchmark_and_its_form_compile, &benchmarks[i], sizeof *benchmarks,
                 "a_benchmark_and_its_form_compile %s on %s", benchmarks[i].problem,
                 benchmarks[i].elements);
    TEST_FORM(vector_elements, .dimension = 3, .precision = ELSTAR_SINGLE);
    TEST_FORM(tensor_beside_dense, .dimension = 2);
    TEST_FORM(oriented_tensor_field, .dimension = 2);
    TEST_FORM(helmholtz_at_points, .dimension = 3);
    TEST_FORM(points_to_nodes, .dimension = 1, .precision = ELSTAR_SINGLE);
    TEST(the_law_of_elstar_euler_compiles);
    TEST(the_common_files_exist);
    TEST(transfers_compile);
    TEST(the_largest_contraction_compiles);
    TEST(a_card_newer_than_nvrtc_gets_ptx);
    TEST(every_contraction_fits_the_smallest_card);
    TEST(a_fused_kernel_fits_its_card_or_is_refused);
    TEST(every_dg_kernel_fits_every_card);
    TEST(an_element_too_large_for_shared_memory_is_not_fused);
    TEST(no_sink_lies_over_the_corners_of_a_trilinear_source);
    TEST(an_error_names_the_users_line);
    return test_run();
}
