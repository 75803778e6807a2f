/* Every public call, with null or empty arguments and without host memory. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults/tour.h"
#include "support/model.h"

enum { MOST_FUNCTIONS = 256, MOST_OBJECTS = 256, NEVER = -1 };

typedef enum fault {
    ARGUMENTS,       /* each marked argument of each call in turn */
    MEMORY_RUNS_OUT, /* in each call, after 0, 1, 2 ... allocations */
    ONE_ALLOCATION   /* a chosen one of the whole tour */
} fault;

static struct {
    fault kind;
    int chosen, failures, surprises;
    const char *path;
    const char *functions[MOST_FUNCTIONS];
    int function_count, object_count;
    struct {
        void (*destroy)(void *);
        void *object;
    } objects[MOST_OBJECTS];
} tour;

static struct {
    const char *function, *file, *spoilt;
    int line, number, chances; /* the last counts marks or allocations */
} attempt;

/* ---- The allocator, as the library sees it ----------------------------------------------------
 */

static _Thread_local bool inside_call;
static atomic_bool workers_lack_memory;

static bool allocation_fails(void)
{
    if (!inside_call || tour.kind == ARGUMENTS)
        return false;
    if (tour.kind == ONE_ALLOCATION ? tour.chosen-- != 0 : attempt.chances++ < attempt.number)
        return false;
    attempt.spoilt = "no memory";
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, fails, failure, parameters, arguments)                                    \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type fake_##name parameters __asm__("__wrap_" #name);                                          \
    type fake_##name parameters                                                                    \
    {                                                                                              \
        return (fails) ? (failure) : real_##name arguments;                                        \
    }

WRAP(void *, calloc, allocation_fails(), NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, allocation_fails(), NULL, (void *old, size_t bytes), (old, bytes))
WRAP(FILE *, open_memstream, allocation_fails(), NULL, (char **text, size_t *bytes), (text, bytes))
WRAP(int, vasprintf, allocation_fails(), -1, (char **text, const char *format, va_list values),
     (text, format, values))
WRAP(void *, aligned_alloc, workers_lack_memory, NULL, (size_t step, size_t bytes), (step, bytes))

/* So that small buffers stay on the host, as they do where there are GPUs. */
WRAP(bool, backing_is_pinned, true, true, (void *handle), (handle))

/* ---- Attempts -------------------------------------------------------------------------------- */

static bool was_called(const char *name, size_t length)
{
    for (int i = 0; i < tour.function_count; i++)
        if (strlen(tour.functions[i]) == length && strncmp(tour.functions[i], name, length) == 0)
            return true;
    return false;
}

void attempt_begin(const char *function, const char *file, int line)
{
    if (!was_called(function, strlen(function))) {
        assert_true(tour.function_count < MOST_FUNCTIONS);
        tour.functions[tour.function_count++] = function;
    }
    attempt.function = function, attempt.file = file, attempt.line = line;
    attempt.spoilt = NULL, attempt.chances = 0;
    /* So that an earlier message cannot pass for this call's. */
    assert_fails(elstar_runtime_wait(NULL), ELSTAR_ERROR_ARGUMENT, "elstar_runtime_wait");
    inside_call = true;
}

bool spoils(const char *how)
{
    if (tour.kind != ARGUMENTS || attempt.chances++ != attempt.number)
        return false;
    attempt.spoilt = how;
    return true;
}

static bool is_explained(elstar_status status, const char *message)
{
    if (tour.kind != ARGUMENTS)
        return status == ELSTAR_ERROR_MEMORY && strstr(message, "memory");
    const bool fresh = !strstr(message, "elstar_runtime_wait") ||
                       strcmp(attempt.function, "elstar_runtime_wait") == 0;
    const bool empty_path = status == ELSTAR_ERROR_FILE && strstr(attempt.spoilt, "is empty");
    return (status == ELSTAR_ERROR_ARGUMENT || empty_path) && fresh && *message &&
           !strstr(message, "(null)");
}

bool attempt_failed(elstar_status status)
{
    inside_call = false;
    const char *message = status == ELSTAR_OK ? "it succeeded" : elstar_error_message();
    if (status != ELSTAR_OK && !attempt.spoilt)
        test_fail_at(attempt.file, attempt.line, "%s failed without a fault, at attempt %d: %s",
                     attempt.function, attempt.number, message);
    /* A call may do without the memory that it asked for. */
    const bool carried_on = status == ELSTAR_OK && tour.kind != ARGUMENTS;
    if (attempt.spoilt && !carried_on && !is_explained(status, message)) {
        printf("# %s:%d: %s, with %s, gave status %d: %s\n", attempt.file, attempt.line,
               attempt.function, attempt.spoilt, (int)status, message);
        tour.surprises++;
    }
    tour.failures += status != ELSTAR_OK;
    attempt.number = status == ELSTAR_OK ? 0 : attempt.number + 1;
    return status != ELSTAR_OK;
}

void tour_keep(void (*destroy)(void *), void *object)
{
    destroy(NULL);
    assert_true(object && tour.object_count < MOST_OBJECTS);
    tour.objects[tour.object_count].destroy = destroy;
    tour.objects[tour.object_count++].object = object;
}

const char *tour_path(void)
{
    return tour.path;
}

/* Oldest first, which is the harder order. */
static void end_tour(void *unused)
{
    (void)unused;
    for (int i = 0; i < tour.object_count; i++)
        tour.objects[i].destroy(tour.objects[i].object);
    tour.object_count = 0;
}

static void begin_tour(fault kind, int chosen)
{
    test_runtime("cpu"); /* StarPU itself ends the process if it cannot start */
    memset(&attempt, 0, sizeof attempt);
    memset(&tour, 0, sizeof tour);
    tour.kind = kind;
    tour.chosen = chosen;
    tour.path = test_format("%s/file", test_directory());
    test_defer(end_tour, NULL);
}

/* Forms allocate so often that they meet a lack of memory in a case of their own. */
static void take_tour(fault kind, int chosen)
{
    begin_tour(kind, chosen);
    tour_lower_level();
    if (kind == ARGUMENTS)
        tour_forms(test_runtime("cpu"));
    end_tour(NULL);
    assert_int_equal(tour.surprises, 0);
}

/* ---- Cases ----------------------------------------------------------------------------------- */

static void assert_tour_covers(const char *header)
{
    static const char start[] = "\nelstar_status ";
    const char *at =
        test_read_file(test_source_path(test_format("include/elstar/%s.h", header)), NULL);
    assert_contains(at, start);
    while ((at = strstr(at, start))) {
        at += sizeof start - 1;
        const size_t length = strcspn(at, "(");
        const bool left_out = !HAS_CHOLMOD && (strncmp(at, "elstar_map_from_factor", length) == 0 ||
                                               strncmp(at, "elstar_map_from_lu", length) == 0);
        assert_that(was_called(at, length) || left_out, "the tour lacks %.*s()", (int)length, at);
    }
}

static void null_and_empty_arguments_are_refused_by_every_call(void **state)
{
    (void)state;
    static const char *const headers[] = {"runtime", "layout",  "vector",   "element",   "operator",
                                          "cg",      "dg",      "geometry", "multigrid", "mesh",
                                          "team",    "space",   "number",   "map",       "solver",
                                          "newton",  "stepper", "eigen",    "probe",     "form"};
    take_tour(ARGUMENTS, NEVER);
    printf("# %d functions refused %d calls\n", tour.function_count, tour.failures);
    for (int i = 0; i < COUNT(headers); i++)
        assert_tour_covers(headers[i]);
}

static void a_call_that_ran_out_of_memory_can_be_repeated(void **state)
{
    (void)state;
    take_tour(MEMORY_RUNS_OUT, NEVER);
    printf("# %d calls ran out of memory\n", tour.failures);
    assert_true(tour.failures > tour.function_count);
}

/* Repeating a call passes over allocations whose results were kept, and this does not. */
static void any_one_allocation_may_fail(void **state)
{
    (void)state;
    int chosen = 0, tours = 0, failures = 0;
    do {
        take_tour(ONE_ALLOCATION, chosen);
        chosen += test_all_requested() ? 1 : 1499;
        tours++;
        failures += tour.failures;
    } while (tour.chosen < 0);
    printf("# %d tours, in which %d calls failed\n", tours, failures);
    assert_true(failures > 0);
}

static void any_one_allocation_of_a_form_may_fail(void **state)
{
    (void)state;
    int chosen = 0, failures = 0;
    do {
        begin_tour(ONE_ALLOCATION, chosen);
        tour_forms(test_runtime("cpu"));
        end_tour(NULL);
        assert_int_equal(tour.surprises, 0);
        chosen += test_all_requested() ? 7 : 499;
        failures += tour.failures;
    } while (tour.chosen < 0);
    printf("# %d calls failed\n", failures);
    assert_true(failures > 0);
}

static void a_worker_without_memory_spoils_only_its_result(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){
        .runtime = test_new_runtime(ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu")),
        .dimension = 2,
        .batch_count = 3,
        .graph = ELSTAR_GRAPH_FUSED});
    const model *op = model_helmholtz(gather_nodes(cells, 3, 1), shape_gauss(cells, 3, 5));
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->output->layout);
    workers_lack_memory = true;
    const elstar_status submitted = elstar_operator_apply(op->op, x->vector, y->vector);
    const elstar_status finished = elstar_vector_wait(y->vector);
    workers_lack_memory = false;
    assert_fails(submitted ? submitted : finished, ELSTAR_ERROR_MEMORY, "out of host memory");
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
}

int main(void)
{
    /* Every attempt waits, which takes a time slice if spinning workers fill the cores. */
    setenv("STARPU_NCPU", "1", 1);
    TEST(null_and_empty_arguments_are_refused_by_every_call);
    TEST(a_call_that_ran_out_of_memory_can_be_repeated);
    TEST(any_one_allocation_may_fail);
    TEST(any_one_allocation_of_a_form_may_fail);
    TEST(a_worker_without_memory_spoils_only_its_result);
    return test_run();
}
