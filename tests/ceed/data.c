/* Contexts and passive vectors, as they change between applications. The operator is linear in
 * both its scale and its data. */
#include <ceed/backend.h>

#include "problem.h"

static void assert_multiple(const struct problem *p, CeedOperator op, double factor,
                            const double *original)
{
    double *expected = NEW(double, p->length);
    for (int i = 0; i < p->length; i++)
        expected[i] = factor * original[i];
    assert_all_close(p->length, values_of(apply(p, op)), expected, 1e-13);
}

static void a_writable_context_that_is_only_read_runs_fused(void **state)
{
    (void)state;
    struct problem p = make_problem(LARGE, INTERLACED);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *first = values_of(apply(&p, op));
    const elstar_statistics before = statistics_of(p.ceed);
    p.context->scale *= 3;
    assert_multiple(&p, op, 3, first);
    const elstar_statistics after = statistics_of(p.ceed);
    assert_true(after.fused_tasks > before.fused_tasks);
    assert_int_equal(after.qfunction_tasks, 0);
    assert_int_equal(after.compilations, before.compilations);
}

/* The qfunction begins to write in the second application, which adds. */
static CeedVector count_points(struct problem *p, const char *source)
{
    CeedOperator op = volume_term(p, "count", source);
    apply(p, op);
    p->context->scale = 2;
    apply_add(p, op);
    apply_add(p, op);
    assert_int_equal(p->context->points_seen, 2 * length_of(p->data));
    return p->y;
}

static CeedVector count_in_a_kernel(struct problem *p)
{
    return count_points(p, NULL);
}

static CeedVector count_in_the_program(struct problem *p)
{
    return count_points(p, "");
}

static void a_context_that_is_written_gets_every_write_once(void **state)
{
    (void)state;
    test_setenv("ELSTAR_CEED_STRICT", "0");
    capture_reports();
    /* libCEED's blocked backends would also count the elements that fill their last block. */
    assert_agrees(LARGE, INTERLACED, count_in_a_kernel);
    assert_agrees(4, INTERLACED, count_in_the_program);
    assert_contains(read_reports(), "count is handed back to libCEED: its qfunction writes to its");
}

/* For the latest qfunction, with twice the scale. */
static void enlarge_context(const struct problem *p)
{
    enum { ITEMS = 500 };
    CeedQFunctionContext context = NULL;
    struct context *large = NEW(struct context, ITEMS);
    large->scale = 2 * p->context->scale;
    CeedQFunctionContextCreate(p->ceed, &context);
    CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, ITEMS * sizeof *large,
                                large);
    CeedQFunctionSetContext(p->qfunction, context);
    CeedQFunctionContextDestroy(&context);
}

static void a_large_context_runs_fused_once_it_is_marked_read_only(void **state)
{
    (void)state;
    test_setenv("ELSTAR_CEED_STRICT", is_on_gpu() ? "0" : "1");
    struct problem p = make_problem(SMALL, INTERLACED);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *first = values_of(apply(&p, op));
    enlarge_context(&p);
    capture_reports();
    assert_multiple(&p, op, 2, first);
    assert_contains(read_reports(), "CeedQFunctionSetContextWritable(qfunction, false)");
    if (is_on_gpu()) { /* where it was handed back, which is for good */
        op = volume_term(&p, "couple", NULL);
        enlarge_context(&p);
    }
    const int64_t fused = statistics_of(p.ceed).fused_tasks;
    CeedQFunctionSetContextWritable(p.qfunction, false);
    assert_multiple(&p, op, 2, first);
    assert_true(statistics_of(p.ceed).fused_tasks > fused);
}

/* A small problem uses x and y in place, unless it is spread over several GPUs. */
static void unchanged_data_are_not_copied_again(void **state)
{
    (void)state;
    const int each = is_on_gpu() && test_runtime_info(test_runtime(NULL)).cuda_workers > 1 ? 2 : 0;
    struct problem p = make_problem(SMALL, INTERLACED);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *first = values_of(apply(&p, op));
    const int64_t before = statistics_of(p.ceed).conversions;
    assert_multiple(&p, op, 1, first);
    assert_int_equal(statistics_of(p.ceed).conversions, before + each);
    CeedVectorScale(p.data, 5);
    assert_multiple(&p, op, 5, first);
    assert_multiple(&p, op, 5, first);
    assert_int_equal(statistics_of(p.ceed).conversions, before + 3 * each + 1);
}

static void writes_through_a_lent_pointer_are_seen(void **state)
{
    (void)state;
    struct problem p = make_problem(LARGE, INTERLACED);
    double *lent = values_of(p.data);
    CeedVectorSetArray(p.data, CEED_MEM_HOST, CEED_USE_POINTER, lent);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *first = values_of(apply(&p, op));
    for (int64_t i = length_of(p.data) - 1; i >= 0; i--)
        lent[i] *= -2;
    assert_multiple(&p, op, -2, first);
}

/* As libCEED's CUDA vectors do it: without advancing the state counter. */
static int scale_unseen(CeedVector vector, double factor)
{
    const double *values = NULL;
    CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values);
    for (int64_t i = length_of(vector) - 1; i >= 0; i--)
        ((double *)values)[i] *= factor;
    return CeedVectorRestoreArrayRead(vector, &values);
}

static void a_backends_own_scaling_is_seen(void **state)
{
    (void)state;
    struct problem p = make_problem(SMALL, INTERLACED);
    if (!is_on_gpu())
        CeedSetBackendFunction(p.ceed, "Vector", p.data, "Scale",
                               (int (*)(void))(void (*)(void))scale_unseen);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *first = values_of(apply(&p, op));
    CeedVectorScale(p.data, 4);
    assert_multiple(&p, op, 4, first);
}

void add_data_cases(void)
{
    CASE(a_writable_context_that_is_only_read_runs_fused);
    CASE(a_large_context_runs_fused_once_it_is_marked_read_only);
    CASE(unchanged_data_are_not_copied_again);
    CASE(a_backends_own_scaling_is_seen);
    /* On a GPU, libCEED's threads race for the counter, and its vectors miss the host's writes. */
    if (!is_on_gpu()) {
        CASE(a_context_that_is_written_gets_every_write_once);
        CASE(writes_through_a_lent_pointer_are_seen);
    }
}
