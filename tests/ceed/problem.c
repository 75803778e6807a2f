/* Makes the tests' libCEED objects. */
#include "problem.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "qfunctions.h"

#ifndef HAVE_CEEDOPERATORCREATECOMPOSITE
#define CeedOperatorCreateComposite CeedCompositeOperatorCreate
#define CeedOperatorCompositeAddSub CeedCompositeOperatorAddSub
#endif

enum { PER_CELL = NODES * NODES, POINTS_PER_CELL = POINTS * POINTS };

struct kept {
    int (*destroy)(void *);
    void *object;
};

static void release(void *pointer)
{
    struct kept *kept = pointer;
    assert_int_equal(kept->destroy(&kept->object), 0);
}

void keep(void (*destroy)(void), void *object)
{
    struct kept *kept = NEW(struct kept, 1);
    *kept = (struct kept){(int (*)(void *))destroy, object};
    test_defer(release, kept);
}

Ceed start(const char *resource)
{
    Ceed ceed = NULL;
    test_runtime("cpu"); /* so that StarPU starts only once */
    if (!getenv("ELSTAR_CEED_STRICT"))
        test_setenv("ELSTAR_CEED_STRICT", "1");
#ifdef __x86_64__
    /* The AVX backend in libCEED's wheel has instructions of AVX-512. */
    if (!__builtin_cpu_supports("avx512vl") && !getenv("ELSTAR_CEED_CPU_DELEGATE"))
        test_setenv("ELSTAR_CEED_CPU_DELEGATE", "/cpu/self/opt/blocked");
#endif
    assert_int_equal(CeedInit(resource, &ceed), 0);
    KEEP(Ceed, ceed);
    CeedAddJitSourceRoot(ceed, test_source_path("tests/ceed/root/"));
    return ceed;
}

CeedVector random_vector(Ceed ceed, int64_t length)
{
    CeedVector vector = NULL;
    CeedVectorCreate(ceed, length, &vector);
    KEEP(CeedVector, vector);
    CeedVectorSetArray(vector, CEED_MEM_HOST, CEED_COPY_VALUES, test_random_array(length));
    return vector;
}

int64_t length_of(CeedVector vector)
{
    CeedSize length = 0;
    CeedVectorGetLength(vector, &length);
    return length;
}

double *values_of(CeedVector vector)
{
    const double *values = NULL;
    double *copy = NEW(double, length_of(vector));
    CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values);
    memcpy(copy, values, (size_t)length_of(vector) * sizeof *copy);
    CeedVectorRestoreArrayRead(vector, &values);
    return copy;
}

static int nodes_per_side(const struct problem *problem)
{
    return problem->side * (NODES - 1) + 1;
}

static int node_count(const struct problem *problem)
{
    return nodes_per_side(problem) * nodes_per_side(problem);
}

/* Padded, a vector has three entries for each node, of which the first is not used. */
static int offset_of(const struct problem *problem, int node)
{
    return problem->numbering == BLOCKED  ? node
           : problem->numbering == PADDED ? 3 * node + 1
                                          : COMPONENTS * node;
}

static int component_stride(const struct problem *problem)
{
    return problem->numbering == BLOCKED ? node_count(problem) : 1;
}

static CeedInt *cell_offsets(const struct problem *problem)
{
    CeedInt *offsets = NEW(CeedInt, problem->cells * PER_CELL);
    for (int cell = 0; cell < problem->cells; cell++)
        for (int n = 0; n < PER_CELL; n++) {
            const int i = cell % problem->side * (NODES - 1) + n % NODES;
            const int j = cell / problem->side * (NODES - 1) + n / NODES;
            offsets[cell * PER_CELL + n] = offset_of(problem, i + j * nodes_per_side(problem));
        }
    return offsets;
}

/* Each cell exchanges its first two nodes, or has any small whole numbers. */
static CeedInt8 *tridiagonals(const struct problem *problem)
{
    CeedInt8 *rows = NEW(CeedInt8, 3 * problem->cells * PER_CELL);
    for (int i = 0; i < problem->cells * PER_CELL; i++) {
        const int n = i % PER_CELL;
        rows[3 * i + (n == 0 ? 2 : n == 1 ? 0 : 1)] = test_random() < 0 ? -1 : 1;
        for (int k = 0; k < 3 && problem->numbering != SWAPPED; k++)
            rows[3 * i + k] = (CeedInt8)(test_random_below(5) - 2);
    }
    return rows;
}

static CeedElemRestriction make_restriction(const struct problem *p)
{
    CeedElemRestriction made = NULL, copy = NULL;
    bool *signs = NEW(bool, p->cells *PER_CELL);
    for (int i = 0; i < p->cells * PER_CELL; i++)
        signs[i] = test_random() < 0;
    if (p->numbering == STRIDED)
        CeedElemRestrictionCreateStrided(p->ceed, p->cells, PER_CELL, COMPONENTS, p->length,
                                         (CeedInt[]){COMPONENTS, 1, COMPONENTS * PER_CELL + 1},
                                         &made);
    else if (p->numbering >= SWAPPED && p->numbering <= COMBINED_UNORIENTED)
        CeedElemRestrictionCreateCurlOriented(p->ceed, p->cells, PER_CELL, COMPONENTS, 1, p->length,
                                              CEED_MEM_HOST, CEED_COPY_VALUES, cell_offsets(p),
                                              tridiagonals(p), &made);
    else if (p->numbering == SIGNED || p->numbering == UNSIGNED)
        CeedElemRestrictionCreateOriented(p->ceed, p->cells, PER_CELL, COMPONENTS, 1, p->length,
                                          CEED_MEM_HOST, CEED_COPY_VALUES, cell_offsets(p), signs,
                                          &made);
    else
        CeedElemRestrictionCreate(p->ceed, p->cells, PER_CELL, COMPONENTS, component_stride(p),
                                  p->length, CEED_MEM_HOST, CEED_COPY_VALUES, cell_offsets(p),
                                  &made);
    KEEP(CeedElemRestriction, made);
    if (p->numbering == UNSIGNED || p->numbering == COMBINED_UNSIGNED)
        CeedElemRestrictionCreateUnsignedCopy(made, &copy);
    else if (p->numbering == COMBINED_UNORIENTED)
        CeedElemRestrictionCreateUnorientedCopy(made, &copy);
    else
        return made;
    KEEP(CeedElemRestriction, copy);
    return copy;
}

static CeedElemRestriction point_data(Ceed ceed, int elements, int points)
{
    CeedElemRestriction made = NULL;
    CeedElemRestrictionCreateStrided(ceed, elements, points, 1, (CeedSize)elements * points,
                                     CEED_STRIDES_BACKEND, &made);
    KEEP(CeedElemRestriction, made);
    return made;
}

static CeedBasis make_basis(Ceed ceed, int dimension)
{
    CeedBasis basis = NULL;
    CeedBasisCreateTensorH1Lagrange(ceed, dimension, COMPONENTS, NODES, POINTS, CEED_GAUSS, &basis);
    KEEP(CeedBasis, basis);
    return basis;
}

/* The same random values on every resource. */
static struct problem problem_on(const char *resource, int side, enum numbering numbering)
{
    struct problem p = {start(resource), side, side * side, numbering};
    test_random_restart();
    p.length = numbering == STRIDED ? p.cells * (COMPONENTS * PER_CELL + 1)
                                    : node_count(&p) * (numbering == PADDED ? 3 : COMPONENTS);
    p.restriction = make_restriction(&p);
    p.basis = make_basis(p.ceed, 2);
    p.x = random_vector(p.ceed, p.length);
    p.y = random_vector(p.ceed, p.length);
    p.data = random_vector(p.ceed, p.cells * POINTS_PER_CELL);
    p.data_restriction = point_data(p.ceed, p.cells, POINTS_PER_CELL);
    p.context = NEW(struct context, 1);
    p.context->scale = 0.5;
    return p;
}

/* Those of the cases that are being added, and then those of the one that runs. */
static const char *devices;

bool is_on_gpu(void)
{
    return strcmp(devices, "cuda") == 0;
}

struct problem make_problem(int side, enum numbering numbering)
{
    return problem_on(is_on_gpu() ? "/gpu/cuda/elstar" : "/cpu/self/elstar", side, numbering);
}

void assert_agrees(int side, enum numbering numbering, CeedVector (*use)(struct problem *))
{
    struct problem theirs = problem_on("/cpu/self/ref/serial", side, numbering);
    CeedVector expected = use(&theirs);
    struct problem ours = make_problem(side, numbering);
    CeedVector actual = use(&ours);
    assert_int_equal(length_of(actual), length_of(expected));
    assert_all_close(length_of(actual), values_of(actual), values_of(expected), 1e-12);
}

static CeedQFunction qfunction_of_length(Ceed ceed, const char *name, const char *source,
                                         int length)
{
    const CeedQFunctionUser functions[] = {measure, couple, count, mass};
    const char *const places[] = {measure_loc, couple_loc, count_loc, mass_loc};
    CeedQFunction made = NULL;
    for (int i = 0; i < COUNT(functions); i++)
        if (strcmp(strrchr(places[i], ':') + 1, name) == 0)
            CeedQFunctionCreateInterior(
                ceed, length, functions[i],
                source ? source
                       : test_format("%s:%s", test_source_path("tests/ceed/qfunctions.h"), name),
                &made);
    KEEP(CeedQFunction, made);
    if (strcmp(name, "measure") != 0) {
        CeedQFunctionAddInput(made, "data", 1, CEED_EVAL_NONE);
        CeedQFunctionAddInput(made, "u", COMPONENTS, CEED_EVAL_INTERP);
        CeedQFunctionAddOutput(made, "v", COMPONENTS, CEED_EVAL_INTERP);
    }
    return made;
}

CeedQFunction make_qfunction(Ceed ceed, const char *name, const char *source)
{
    return qfunction_of_length(ceed, name, source, 1);
}

static CeedOperator make_operator(Ceed ceed, CeedQFunction qfunction)
{
    CeedOperator op = NULL;
    CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op);
    KEEP(CeedOperator, op);
    return op;
}

CeedOperator volume_term(struct problem *p, const char *name, const char *source)
{
    CeedQFunctionContext context = NULL;
    p->qfunction = qfunction_of_length(p->ceed, name, source, p->in_pairs ? 2 : 1);
    CeedQFunctionAddInput(p->qfunction, "du", 2 * COMPONENTS, CEED_EVAL_GRAD);
    CeedQFunctionContextCreate(p->ceed, &context);
    CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_USE_POINTER, sizeof *p->context,
                                p->context);
    CeedQFunctionSetContext(p->qfunction, context);
    CeedQFunctionContextDestroy(&context);
    CeedOperator op = make_operator(p->ceed, p->qfunction);
    CeedOperatorSetField(op, "data", p->data_restriction, CEED_BASIS_NONE, p->data);
    CeedOperatorSetField(op, "u", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "du", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "v", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    return op;
}

CeedOperator boundary_term(const struct problem *p, int element_count)
{
    CeedElemRestriction edges = NULL;
    CeedInt *offsets = NEW(CeedInt, element_count * NODES);
    for (int i = 0; i < element_count * NODES; i++)
        offsets[i] = offset_of(p, (i / NODES * (NODES - 1) + i % NODES) * nodes_per_side(p));
    CeedElemRestrictionCreate(p->ceed, element_count, NODES, COMPONENTS, component_stride(p),
                              p->length, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &edges);
    KEEP(CeedElemRestriction, edges);
    CeedBasis basis = make_basis(p->ceed, 1);
    CeedOperator op = make_operator(p->ceed, make_qfunction(p->ceed, "mass", NULL));
    CeedOperatorSetField(op, "data", point_data(p->ceed, element_count, POINTS), CEED_BASIS_NONE,
                         random_vector(p->ceed, element_count * POINTS));
    CeedOperatorSetField(op, "u", edges, basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "v", edges, basis, CEED_VECTOR_ACTIVE);
    return op;
}

/* The unit square, stretched to (s + s², 3 t), which has an area of 6. */
CeedOperator setup_term(const struct problem *p, CeedVector passive_output, CeedVector *x)
{
    double *places = NEW(double, p->length);
    const int side = nodes_per_side(p);
    for (int node = 0; node < node_count(p); node++) {
        const int row = node / side;
        const double s = (double)(node % side) / (side - 1), t = (double)row / (side - 1);
        places[offset_of(p, node)] = s + s * s;
        places[offset_of(p, node) + component_stride(p)] = 3 * t;
    }
    *x = random_vector(p->ceed, p->length);
    CeedVectorSetArray(*x, CEED_MEM_HOST, CEED_COPY_VALUES, places);
    CeedQFunction qfunction = make_qfunction(p->ceed, "measure", NULL);
    CeedQFunctionAddInput(qfunction, "weight", 1, CEED_EVAL_WEIGHT);
    CeedQFunctionAddInput(qfunction, "dx", 4, CEED_EVAL_GRAD);
    CeedQFunctionAddOutput(qfunction, "active", 1, CEED_EVAL_NONE);
    CeedQFunctionAddOutput(qfunction, "passive", 1, CEED_EVAL_NONE);
    CeedOperator op = make_operator(p->ceed, qfunction);
    CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, p->basis, CEED_VECTOR_NONE);
    CeedOperatorSetField(op, "dx", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "active", p->data_restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "passive", p->data_restriction, CEED_BASIS_NONE, passive_output);
    return op;
}

CeedOperator composite(Ceed ceed, int member_count, const CeedOperator *members)
{
    CeedOperator op = NULL;
    CeedOperatorCreateComposite(ceed, &op);
    KEEP(CeedOperator, op);
    for (int m = 0; m < member_count; m++)
        CeedOperatorCompositeAddSub(op, members[m]);
    return op;
}

CeedVector apply(const struct problem *p, CeedOperator op)
{
    assert_int_equal(CeedOperatorApply(op, p->x, p->y, CEED_REQUEST_IMMEDIATE), 0);
    return p->y;
}

CeedVector apply_add(const struct problem *p, CeedOperator op)
{
    assert_int_equal(CeedOperatorApplyAdd(op, p->x, p->y, CEED_REQUEST_IMMEDIATE), 0);
    return p->y;
}

CeedVector multiply_assembled(struct problem *p, CeedOperator op, void (*between)(struct problem *))
{
    CeedSize entry_count = 0;
    CeedInt *rows = NULL, *columns = NULL;
    CeedOperatorLinearAssembleSymbolic(op, &entry_count, &rows, &columns);
    test_defer(free, rows);
    test_defer(free, columns);
    if (between)
        between(p);
    CeedVector matrix = random_vector(p->ceed, entry_count);
    CeedOperatorLinearAssemble(op, matrix);
    const double *entries = values_of(matrix), *x = values_of(p->x);
    double *y = NEW(double, p->length);
    for (CeedSize i = 0; i < entry_count; i++)
        y[rows[i]] += entries[i] * x[columns[i]];
    CeedVectorSetArray(p->y, CEED_MEM_HOST, CEED_COPY_VALUES, y);
    return p->y;
}

elstar_statistics statistics_of(Ceed ceed)
{
    elstar_runtime *runtime = NULL;
    assert_int_equal(elstar_ceed_runtime(ceed, &runtime), 0);
    return test_statistics(runtime);
}

static const char *report_path;
static int standard_error = -1;

static void end_capture(void *unused)
{
    (void)unused;
    if (standard_error < 0)
        return;
    dup2(standard_error, STDERR_FILENO);
    close(standard_error);
    standard_error = -1;
}

void capture_reports(void)
{
    report_path = test_format("%s/reports", test_directory());
    const int file = open(report_path, O_WRONLY | O_CREAT, 0600);
    assert_true(file >= 0);
    standard_error = dup(STDERR_FILENO);
    test_defer(end_capture, NULL);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *read_reports(void)
{
    end_capture(NULL);
    return test_read_file(report_path, NULL);
}

struct variant {
    CMUnitTestFunction function;
    enum numbering numbering;
    const char *devices;
};

static void run_variant(void **state)
{
    struct variant *variant = *state;
    devices = variant->devices;
    test_runtime(devices);
    /* libCEED's CUDA backends link cuBLAS, and nothing else here does. */
    if (is_on_gpu() && !dlsym(RTLD_DEFAULT, "cublasCreate_v2"))
        test_skip("libCEED was built without CUDA");
    variant->function(&(void *){&variant->numbering});
}

void add_case(CMUnitTestFunction function, enum numbering numbering, const char *name)
{
    const struct variant variant = {function, numbering, devices};
    test_add(run_variant, &variant, sizeof variant, "%s/%s", name, devices);
}

int main(void)
{
    for (int gpu = 0; gpu < 2; gpu++) {
        devices = gpu ? "cuda" : "cpu";
        add_application_cases();
        add_data_cases();
        add_assembly_cases();
    }
    return test_run();
}
