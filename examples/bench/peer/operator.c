/* A bake-off problem's operator in libCEED. */
#include "bench/peer/operator.h"

#include "bench/peer/engine.h"
#include "common/nodes.h"
#include "common/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ELSTAR_EMBED(peer_geometry_header, "common/geometry.h");

typedef struct field {
    const char *name;
    int size; /**< values at a point */
    CeedEvalMode mode;
    CeedElemRestriction restriction;
    CeedBasis basis;
    CeedVector vector;
} field;

char *peer_write_source(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = format_text("%s/elstar-bench-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        fail("cannot write %s: %s", path, strerror(errno));
    fputs("typedef CeedScalar elstar_scalar;\n"
          "#define ELSTAR_QFUNCTION CEED_QFUNCTION\n"
          "#define DIMENSION 3\n",
          file);
    fputs(peer_geometry_header, file);
    fputs(workload_qfunctions(), file);
    if (fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return path;
}

/* A continuous field with interlaced components. Its name, size, mode and vector are left unset. */
static field nodal_field(Ceed ceed, const workload *work, int degree, int components,
                         int64_t node_count, const int64_t *cells)
{
    const int64_t per_cell = tensor_size(degree + 1, 3);
    const int64_t count = work->mesh_info.cell_count * per_cell;
    if (count * components > INT32_MAX)
        fail("this case is too large for libCEED's 32-bit indices");
    CeedInt *offsets = allocate(count, sizeof *offsets);
    for (int64_t i = 0; i < count; i++)
        offsets[i] = (CeedInt)(cells[i] * components);
    field made = {0};
    check_ceed(ceed, CeedElemRestrictionCreate(ceed, (CeedInt)work->mesh_info.cell_count,
                                               (CeedInt)per_cell, components, 1,
                                               node_count * components, CEED_MEM_HOST,
                                               CEED_COPY_VALUES, offsets, &made.restriction));
    free(offsets);
    const CeedQuadMode rule = work->quadrature == ELSTAR_GAUSS ? CEED_GAUSS : CEED_GAUSS_LOBATTO;
    check_ceed(ceed, CeedBasisCreateTensorH1Lagrange(ceed, 3, components, degree + 1, work->points,
                                                     rule, &made.basis));
    return made;
}

static field jacobian_field(Ceed ceed, const peer_input *input)
{
    const geometry_nodes *nodes = input->geometry;
    field made =
        nodal_field(ceed, input->work, input->work->mesh_info.order, 3, nodes->count, nodes->cells);
    made.name = "jacobian";
    made.size = 9;
    made.mode = CEED_EVAL_GRAD;
    check_ceed(ceed, CeedVectorCreate(ceed, 3 * nodes->count, &made.vector));
    check_ceed(
        ceed, CeedVectorSetArray(made.vector, CEED_MEM_HOST, CEED_COPY_VALUES, nodes->coordinates));
    return made;
}

static field active_field(Ceed ceed, const peer_input *input)
{
    const workload *work = input->work;
    const bake_off *problem = work->spec.problem;
    field made = nodal_field(ceed, work, work->spec.degree, problem->components,
                             work->space_info.node_count, input->cells);
    made.name = "u";
    made.size = problem->components * (problem->laplacian ? 3 : 1);
    made.mode = problem->laplacian ? CEED_EVAL_GRAD : CEED_EVAL_INTERP;
    made.vector = CEED_VECTOR_ACTIVE;
    return made;
}

static field factors_field(Ceed ceed, const workload *work)
{
    field made = {.name = "factors",
                  .size = work->spec.problem->laplacian ? 6 : 1,
                  .mode = CEED_EVAL_NONE,
                  .basis = CEED_BASIS_NONE};
    const int64_t points = tensor_size(work->points, 3);
    const int64_t length = work->mesh_info.cell_count * points * made.size;
    if (length > INT32_MAX)
        fail("this case is too large for libCEED's 32-bit indices");
    check_ceed(ceed, CeedElemRestrictionCreateStrided(ceed, (CeedInt)work->mesh_info.cell_count,
                                                      (CeedInt)points, made.size, length,
                                                      CEED_STRIDES_BACKEND, &made.restriction));
    check_ceed(ceed, CeedVectorCreate(ceed, length, &made.vector));
    return made;
}

static void destroy_field(Ceed ceed, field *made)
{
    check_ceed(ceed, CeedElemRestrictionDestroy(&made->restriction));
    check_ceed(ceed, CeedBasisDestroy(&made->basis));
    check_ceed(ceed, CeedVectorDestroy(&made->vector));
}

/* The output is active. It frees `name`. */
static CeedOperator assemble(Ceed ceed, const char *source_path, char *name, int input_count,
                             const field *inputs, const field *output)
{
    char *location = format_text("%s:%s", source_path, name);
    CeedQFunction qfunction = NULL;
    check_ceed(ceed,
               CeedQFunctionCreateInterior(ceed, 1, host_qfunction(name), location, &qfunction));
    free(location);
    free(name);
    for (const field *in = inputs; in < inputs + input_count; in++)
        check_ceed(ceed, CeedQFunctionAddInput(qfunction, in->name, in->size, in->mode));
    check_ceed(ceed, CeedQFunctionAddOutput(qfunction, "output", output->size, output->mode));

    CeedOperator op = NULL;
    check_ceed(ceed,
               CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op));
    for (const field *in = inputs; in < inputs + input_count; in++)
        check_ceed(ceed,
                   CeedOperatorSetField(op, in->name, in->restriction, in->basis, in->vector));
    check_ceed(ceed, CeedOperatorSetField(op, "output", output->restriction, output->basis,
                                          CEED_VECTOR_ACTIVE));
    check_ceed(ceed, CeedQFunctionDestroy(&qfunction));
    return op;
}

CeedOperator peer_operator_create(Ceed ceed, const char *source_path, const peer_input *input,
                                  bool recomputed)
{
    const bake_off *problem = input->work->spec.problem;
    const char *kind = problem->laplacian ? "laplace" : "mass";
    field jacobian = jacobian_field(ceed, input);
    field u = active_field(ceed, input);
    const field weight = {.name = "weight",
                          .size = 1,
                          .mode = CEED_EVAL_WEIGHT,
                          .restriction = CEED_ELEMRESTRICTION_NONE,
                          .basis = jacobian.basis,
                          .vector = CEED_VECTOR_NONE};
    CeedOperator op = NULL;
    if (recomputed) {
        op = assemble(ceed, source_path, format_text("%s_recomputed_%d", kind, problem->components),
                      3, (const field[]){jacobian, weight, u}, &u);
    } else {
        field factors = factors_field(ceed, input->work);
        field coordinates = jacobian;
        coordinates.vector = CEED_VECTOR_ACTIVE;
        CeedOperator setup = assemble(ceed, source_path, format_text("%s_factors", kind), 2,
                                      (const field[]){coordinates, weight}, &factors);
        check_ceed(ceed, CeedOperatorApply(setup, jacobian.vector, factors.vector,
                                           CEED_REQUEST_IMMEDIATE));
        check_ceed(ceed, CeedOperatorDestroy(&setup));
        op = assemble(ceed, source_path, format_text("%s_%d", kind, problem->components), 2,
                      (const field[]){factors, u}, &u);
        destroy_field(ceed, &factors);
    }
    destroy_field(ceed, &u);
    destroy_field(ceed, &jacobian);
    return op;
}
