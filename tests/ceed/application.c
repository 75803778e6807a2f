/* Applying libCEED's operators, and handing them back. */
#include <ceed/backend.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/child.h"
#include "problem.h"

static void general_resources_stay_libceeds(void **state)
{
    (void)state;
    const char *resource = NULL, *message = NULL;
    elstar_runtime *runtime = NULL;
    Ceed ceed = start("/cpu/self");
    CeedGetResource(ceed, &resource);
    assert_null(strstr(resource, "elstar"));
    CeedSetErrorHandler(ceed, CeedErrorStore);
    assert_int_not_equal(elstar_ceed_runtime(ceed, &runtime), 0);
    CeedGetErrorMessage(ceed, &message);
    assert_contains(message, "use /cpu/self/elstar or /gpu/cuda/elstar");
}

static const char *delegate_for(const char *chosen)
{
    const char *resource = NULL;
    Ceed delegate = NULL;
    test_setenv("ELSTAR_CEED_CPU_DELEGATE", chosen);
    CeedGetDelegate(start("/cpu/self/elstar"), &delegate);
#if HAS_POINTS_AND_DEFINITIONS
    KEEP(Ceed, delegate);
#endif
    CeedGetResource(delegate, &resource);
    return resource;
}

static void the_cpu_delegate_can_be_chosen(void **state)
{
    (void)state;
    const char *best = NULL;
    CeedGetResource(start("/cpu/self"), &best);
    assert_string_equal(delegate_for(""), best);
    assert_string_equal(delegate_for("/cpu/self/ref/blocked"), "/cpu/self/ref/blocked");
}

/* For another process, since libCEED aborts on an error in CeedInit(). */
static void initialise(void *unused)
{
    (void)unused;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    _exit(CeedInit("/cpu/self/elstar", &(Ceed){NULL}));
}

static void a_cpu_delegate_must_be_one_of_libceeds(void **state)
{
    (void)state;
    const char *const wrong[] = {"/cpu/self/elstar", "/cpu/self/e", "/gpu/cuda/elstar"};
    for (int i = 0; i < COUNT(wrong); i++) {
        test_setenv("ELSTAR_CEED_CPU_DELEGATE", wrong[i]);
        child *started = child_start(initialise, NULL);
        assert_int_not_equal(child_wait(started), 0);
        assert_contains(test_read_file(started->output_path, NULL),
                        test_format("ELSTAR_CEED_CPU_DELEGATE is %s, ", wrong[i]));
    }
}

static CeedVector set_then_add(struct problem *p)
{
    CeedOperator op = volume_term(p, "couple", NULL);
    apply(p, op);
    CeedVectorScale(p->x, -3);
    apply_add(p, op);
    CeedQFunctionSetContextWritable(p->qfunction, p->numbering != INTERLACED);
    return apply_add(p, op);
}

static void applications_agree_with_libceed(void **state)
{
    const enum numbering numbering = *(enum numbering *)*state;
    capture_reports();
    assert_agrees(SMALL, numbering, set_then_add);
    assert_agrees(LARGE, numbering, set_then_add);
    if (numbering == COMBINED || numbering == COMBINED_UNSIGNED)
        assert_contains(read_reports(), "tridiagonal");
    else
        assert_string_equal(read_reports(), "");
}

static CeedVector apply_to_longer(struct problem *p)
{
    p->x = random_vector(p->ceed, p->length + 5);
    p->y = random_vector(p->ceed, p->length + 3);
    return apply(p, volume_term(p, "couple", NULL));
}

static void vectors_may_be_longer_than_needed(void **state)
{
    (void)state;
    assert_agrees(SMALL, INTERLACED, apply_to_longer);
}

static double sum_of(CeedVector vector)
{
    const double *values = values_of(vector);
    double sum = 0;
    for (int64_t i = length_of(vector) - 1; i >= 0; i--)
        sum += values[i];
    return sum;
}

static void active_and_passive_outputs_integrate_the_area(void **state)
{
    (void)state;
    struct problem p = make_problem(LARGE, BLOCKED);
    p.y = random_vector(p.ceed, length_of(p.data));
    CeedOperator op = setup_term(&p, p.data, &p.x);
    assert_close(sum_of(apply(&p, op)), 6, 1e-11);
    assert_close(sum_of(p.data), 6, 1e-11);
    assert_close(sum_of(apply_add(&p, op)), 12, 1e-11);
    assert_close(sum_of(p.data), 12, 1e-11);
    assert_close(sum_of(apply(&p, composite(p.ceed, 2, (CeedOperator[]){op, op}))), 12, 1e-11);
    assert_close(sum_of(p.data), 12, 1e-11);
}

static void jit_definitions_reach_the_kernel(void **state)
{
    (void)state;
#if HAS_POINTS_AND_DEFINITIONS
    struct problem p = make_problem(SMALL, BLOCKED);
    CeedAddJitDefine(p.ceed, "SHIFT=2");
    p.y = random_vector(p.ceed, length_of(p.data));
    CeedOperator op = setup_term(&p, p.data, &p.x);
    assert_close(sum_of(apply(&p, op)), 6 + 2.0 * (double)length_of(p.data), 1e-12);
#else
    test_skip("this libCEED has no JIT definitions");
#endif
}

static CeedVector apply_composite(struct problem *p)
{
    const CeedOperator members[] = {boundary_term(p, p->side), volume_term(p, "couple", NULL),
                                    boundary_term(p, 0), boundary_term(p, 2)};
    CeedOperator op = composite(p->ceed, COUNT(members), members);
    apply(p, op);
    apply_add(p, members[0]);
    return apply_add(p, op);
}

static void composites_agree_with_libceed(void **state)
{
    (void)state;
    assert_agrees(SMALL, PADDED, apply_composite);
    assert_agrees(LARGE, INTERLACED, apply_composite);
    assert_agrees(SMALL, COMBINED, apply_composite);
}

static void empty_operators_give_zero(void **state)
{
    (void)state;
    struct problem p = make_problem(SMALL, INTERLACED);
    assert_all_close(p.length, values_of(apply(&p, boundary_term(&p, 0))), NEW(double, p.length),
                     0);
    p.y = random_vector(p.ceed, p.length);
    assert_all_close(p.length, values_of(apply(&p, composite(p.ceed, 0, NULL))),
                     NEW(double, p.length), 0);
}

static CeedVector apply_composite_in_pairs(struct problem *p)
{
    p->in_pairs = true;
    return apply_composite(p);
}

static void a_member_that_is_declined_is_handed_back_and_reported_once(void **state)
{
    (void)state;
    test_setenv("ELSTAR_CEED_STRICT", "0");
    capture_reports();
    assert_agrees(SMALL, INTERLACED, apply_composite_in_pairs);
    const char *reports = read_reports();
    assert_contains(reports, "couple is handed back to libCEED: its qfunction takes points");
    assert_ptr_equal(strchr(reports, '\n'), strrchr(reports, '\n'));
}

static void assert_refused(struct problem *p, CeedOperator op, const char *words)
{
    const char *message = NULL;
    CeedSetErrorHandler(p->ceed, CeedErrorStore);
    assert_int_not_equal(CeedOperatorApply(op, p->x, p->y, CEED_REQUEST_IMMEDIATE), 0);
    CeedGetErrorMessage(p->ceed, &message);
    assert_contains(message, words);
}

static void the_strict_setting_makes_that_an_error(void **state)
{
    (void)state;
    struct problem p = make_problem(SMALL, INTERLACED);
    p.in_pairs = true;
    assert_refused(&p, volume_term(&p, "couple", NULL), "ELSTAR_CEED_STRICT is set: its qfunction");
}

static void an_operator_works_again_after_an_error(void **state)
{
    (void)state;
    struct problem p = make_problem(SMALL, INTERLACED);
    CeedOperator op = volume_term(&p, "couple", NULL);
    const double *expected = values_of(apply(&p, op));
    CeedVector y = p.y;
    p.y = random_vector(p.ceed, p.length - 1);
    assert_refused(&p, op, "needs a vector of length 98, and was given one of 97");
    p.y = CEED_VECTOR_NONE;
    assert_refused(&p, op, "was given none");
    p.y = y;
    p.context->scale = -1;
    assert_refused(&p, op, "couple returned 7");
    p.context->scale = 0.5;
    assert_all_close(p.length, values_of(apply(&p, op)), expected, 1e-14);
}

static void an_offset_outside_the_vector_is_an_error(void **state)
{
    (void)state;
    struct problem p = make_problem(SMALL, INTERLACED);
    assert_refused(&p, boundary_term(&p, SMALL + 1), "node 1 of element 3 has the offset 98");
}

static CeedVector apply_with_lost_source(struct problem *p)
{
    return apply(p, volume_term(p, "couple", "no/such/header.h:couple"));
}

static void without_a_source_the_compiled_function_runs(void **state)
{
    (void)state;
    capture_reports();
    assert_agrees(LARGE, INTERLACED, apply_with_lost_source);
    assert_contains(read_reports(),
                    "runs staged, which is slower: its qfunction's source file was not");
}

static CeedOperator with_broken_source(struct problem *p)
{
    static const char text[] = "#error only for the host\n";
    const char *path = test_format("%s/broken.h", test_directory());
    test_write_file(path, text, strlen(text));
    return volume_term(p, "couple", test_format("%s:couple", path));
}

static CeedVector apply_with_broken_source(struct problem *p)
{
    return apply(p, with_broken_source(p));
}

/* As with libCEED's own backends, only a GPU cannot do without it. */
static void a_source_that_does_not_compile_is_reported(void **state)
{
    (void)state;
    if (is_on_gpu()) {
        struct problem p = make_problem(SMALL, INTERLACED);
        assert_refused(&p, with_broken_source(&p), "broken.h");
        return;
    }
    capture_reports();
    assert_agrees(SMALL, INTERLACED, apply_with_broken_source);
    assert_contains(read_reports(), "broken.h:1");
}

static CeedVector apply_through_twin_headers(struct problem *p)
{
    static const char twin[] = "#pragma once\n#include \"part.h\"\n";
    const char *directory = test_directory();
    const char *const files[][2] = {
        {"all.h", twin},
        {"part.h", "#include \"inner/all.h\"\n"},
        {"inner/all.h", twin},
        {"inner/part.h",
         test_format("#include \"%s\"\n", test_source_path("tests/ceed/qfunctions.h"))}};
    assert_int_equal(mkdir(test_format("%s/inner", directory), 0700), 0);
    for (int i = 0; i < COUNT(files); i++)
        test_write_file(test_format("%s/%s", directory, files[i][0]), files[i][1],
                        strlen(files[i][1]));
    return apply(p, volume_term(p, "couple", test_format("%s/all.h:couple", directory)));
}

static void headers_with_the_same_text_are_told_apart(void **state)
{
    (void)state;
    capture_reports();
    assert_agrees(SMALL, INTERLACED, apply_through_twin_headers);
    assert_string_equal(read_reports(), "");
}

void add_application_cases(void)
{
    static const char *const names[] = {"interlaced", "blocked",           "padded",
                                        "signed",     "unsigned",          "swapped",
                                        "combined",   "combined_unsigned", "combined_unoriented",
                                        "strided"};
    CASE(general_resources_stay_libceeds);
    CASE(the_cpu_delegate_can_be_chosen);
    CASE(a_cpu_delegate_must_be_one_of_libceeds);
    for (enum numbering numbering = INTERLACED; numbering <= STRIDED; numbering++)
        add_case(applications_agree_with_libceed, numbering,
                 test_format("applications_agree_with_libceed/%s", names[numbering]));
    CASE(vectors_may_be_longer_than_needed);
    CASE(active_and_passive_outputs_integrate_the_area);
    CASE(jit_definitions_reach_the_kernel);
    CASE(composites_agree_with_libceed);
    CASE(empty_operators_give_zero);
    CASE(a_member_that_is_declined_is_handed_back_and_reported_once);
    CASE(the_strict_setting_makes_that_an_error);
    CASE(an_operator_works_again_after_an_error);
    CASE(an_offset_outside_the_vector_is_an_error);
    CASE(without_a_source_the_compiled_function_runs);
    CASE(a_source_that_does_not_compile_is_reported);
    CASE(headers_with_the_same_text_are_told_apart);
}
