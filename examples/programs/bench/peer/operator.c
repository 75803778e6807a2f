/* A bake-off problem's operator in libCEED. */
#include "bench/peer/operator.h"

#include "bench/peer/engine.h"
#include "bench/peer/tabulate.h"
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
          "#define INDEPENDENT_POINTS CeedPragmaSIMD\n"
          "#define DIMENSION 3\n",
          file);
    fputs(peer_geometry_header, file);
    for (const char *const *header = workload_headers; *header; header++)
        fputs(*header, file);
    if (fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return path;
}

static CeedBasis create_basis(Ceed ceed, const workload *work, int degree, int components)
{
    CeedBasis basis = NULL;
    if (work->spec.elements != TETRAHEDRA) {
        const CeedQuadMode rule =
            work->quadrature == ELSTAR_GAUSS ? CEED_GAUSS : CEED_GAUSS_LOBATTO;
        /* At points, libCEED's work grows with the quadrature that it does not use. */
        const int points = work->spec.elements == AT_POINTS ? degree + 1 : work->points;
        check_ceed(ceed, CeedBasisCreateTensorH1Lagrange(ceed, 3, components, degree + 1, points,
                                                         rule, &basis));
        return basis;
    }
    const tabulation table = tabulate_tetrahedron(work, degree);
    double *unused_places = allocate(3 * (int64_t)work->points_per_cell, sizeof *unused_places);
    check_ceed(ceed, CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, components, table.nodes,
                                       work->points_per_cell, table.values, table.gradients,
                                       unused_places, table.weights, &basis));
    free(unused_places);
    free(table.weights);
    free(table.gradients);
    free(table.values);
    return basis;
}

/* A continuous field with interlaced components. Its name, size, mode and vector are left unset. */
static field nodal_field(Ceed ceed, const workload *work, int degree, int components,
                         int64_t node_count, const int64_t *cells)
{
    field made = {.basis = create_basis(ceed, work, degree, components)};
    CeedInt per_cell = 0;
    check_ceed(ceed, CeedBasisGetNumNodes(made.basis, &per_cell));
    const int64_t count = work->mesh_info.cell_count * per_cell;
    if (count * components > INT32_MAX)
        fail("this case is too large for libCEED's 32-bit indices");
    CeedInt *offsets = allocate(count, sizeof *offsets);
    for (int64_t i = 0; i < count; i++)
        offsets[i] = (CeedInt)(cells[i] * components);
    check_ceed(ceed,
               CeedElemRestrictionCreate(ceed, (CeedInt)work->mesh_info.cell_count, per_cell,
                                         components, 1, node_count * components, CEED_MEM_HOST,
                                         CEED_COPY_VALUES, offsets, &made.restriction));
    free(offsets);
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
    made.size = problem->components * (problem->physics->gradient ? 3 : 1);
    made.mode = problem->physics->gradient ? CEED_EVAL_GRAD : CEED_EVAL_INTERP;
    made.vector = CEED_VECTOR_ACTIVE;
    return made;
}

/* It borrows the restriction and the basis of u, and has no vector unless the case is deformed. */
static field displacement_field(Ceed ceed, const workload *work, field u)
{
    u.name = "displacement";
    u.vector = NULL;
    if (!work->displacement)
        return u;
    double *values = nodes_read(work->displacement);
    check_ceed(ceed, CeedVectorCreate(ceed, work->space_info.length, &u.vector));
    check_ceed(ceed, CeedVectorSetArray(u.vector, CEED_MEM_HOST, CEED_COPY_VALUES, values));
    free(values);
    return u;
}

#ifdef HAVE_CEEDGETJITDEFINES
static CeedElemRestriction restrict_to_points(Ceed ceed, const workload *work, int components)
{
    const CeedInt cells = (CeedInt)work->mesh_info.cell_count;
    const CeedInt count = cells * work->points_per_cell;
    CeedInt *offsets = allocate((int64_t)cells + 1 + count, sizeof *offsets);
    for (CeedInt cell = 0; cell <= cells; cell++)
        offsets[cell] = cells + 1 + cell * work->points_per_cell;
    for (CeedInt point = 0; point < count; point++)
        offsets[cells + 1 + point] = point;
    CeedElemRestriction restriction = NULL;
    check_ceed(ceed, CeedElemRestrictionCreateAtPoints(ceed, cells, count, components,
                                                       (CeedSize)count * components, CEED_MEM_HOST,
                                                       CEED_COPY_VALUES, offsets, &restriction));
    free(offsets);
    return restriction;
}

static CeedOperator create_at_points(Ceed ceed, CeedQFunction qfunction, const field *places)
{
    CeedOperator op = NULL;
    check_ceed(ceed, CeedOperatorCreateAtPoints(ceed, qfunction, CEED_QFUNCTION_NONE,
                                                CEED_QFUNCTION_NONE, &op));
    check_ceed(ceed, CeedOperatorAtPointsSetPoints(op, places->restriction, places->vector));
    return op;
}
#else
#define restrict_to_points(...) (fail("a peer at points needs a libCEED after 0.12"), NULL)
#define create_at_points(...) NULL
#endif

/* Data at the points. It takes `values`, if there are any, and frees them. */
static field point_field(Ceed ceed, const workload *work, const char *name, int size,
                         double *values)
{
    field made = {.name = name, .size = size, .mode = CEED_EVAL_NONE, .basis = CEED_BASIS_NONE};
    const int64_t length = work->mesh_info.cell_count * work->points_per_cell * size;
    if (length > INT32_MAX)
        fail("this case is too large for libCEED's 32-bit indices");
    if (work->spec.elements == AT_POINTS)
        made.restriction = restrict_to_points(ceed, work, size);
    else
        check_ceed(ceed, CeedElemRestrictionCreateStrided(ceed, (CeedInt)work->mesh_info.cell_count,
                                                          work->points_per_cell, size, length,
                                                          CEED_STRIDES_BACKEND, &made.restriction));
    check_ceed(ceed, CeedVectorCreate(ceed, length, &made.vector));
    if (values)
        check_ceed(ceed, CeedVectorSetArray(made.vector, CEED_MEM_HOST, CEED_COPY_VALUES, values));
    free(values);
    return made;
}

static void destroy_field(Ceed ceed, field *made)
{
    check_ceed(ceed, CeedElemRestrictionDestroy(&made->restriction));
    check_ceed(ceed, CeedBasisDestroy(&made->basis));
    check_ceed(ceed, CeedVectorDestroy(&made->vector));
}

/* The output is active, and `places` has no vector unless it is at points. It frees `name`. */
static CeedOperator assemble(Ceed ceed, const char *source_path, const field *places, char *name,
                             int input_count, const field *inputs, const field *output)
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
    if (places->vector)
        op = create_at_points(ceed, qfunction, places);
    else
        check_ceed(ceed, CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE,
                                            CEED_QFUNCTION_NONE, &op));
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
    const char *kind = problem->physics->name;
    field jacobian = jacobian_field(ceed, input);
    field u = active_field(ceed, input);
    field state = displacement_field(ceed, input->work, u);
    const int state_count = state.vector != NULL;
    field weight = {.name = "weight",
                    .size = 1,
                    .mode = CEED_EVAL_WEIGHT,
                    .restriction = CEED_ELEMRESTRICTION_NONE,
                    .basis = jacobian.basis,
                    .vector = CEED_VECTOR_NONE};
    field places = {0};
    if (input->work->spec.elements == AT_POINTS) {
        places =
            point_field(ceed, input->work, "places", 3, workload_point_coordinates(input->work));
        weight = point_field(ceed, input->work, "weight", 1, workload_point_weights(input->work));
    }
    CeedOperator op = NULL;
    if (recomputed) {
        op = assemble(ceed, source_path, &places,
                      format_text("%s_recomputed_%d", kind, problem->components), 3 + state_count,
                      (const field[]){jacobian, weight, u, state}, &u);
    } else {
        field factors =
            point_field(ceed, input->work, "factors", problem->physics->factor_count, NULL);
        field coordinates = jacobian;
        coordinates.vector = CEED_VECTOR_ACTIVE;
        CeedOperator setup =
            assemble(ceed, source_path, &places, format_text("%s_factors", kind), 2 + state_count,
                     (const field[]){coordinates, weight, state}, &factors);
        check_ceed(ceed, CeedOperatorApply(setup, jacobian.vector, factors.vector,
                                           CEED_REQUEST_IMMEDIATE));
        check_ceed(ceed, CeedOperatorDestroy(&setup));
        op = assemble(ceed, source_path, &places, format_text("%s_%d", kind, problem->components),
                      2, (const field[]){factors, u}, &u);
        destroy_field(ceed, &factors);
    }
    if (places.vector) {
        destroy_field(ceed, &weight);
        destroy_field(ceed, &places);
    }
    check_ceed(ceed, CeedVectorDestroy(&state.vector));
    destroy_field(ceed, &u);
    destroy_field(ceed, &jacobian);
    return op;
}
