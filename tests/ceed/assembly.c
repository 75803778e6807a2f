/* Assembly, and operators at points. */
#include <ceed/backend.h>
#include <string.h>

#include "problem.h"

static CeedOperator both_terms(struct problem *p)
{
    return composite(p->ceed, 2,
                     (CeedOperator[]){volume_term(p, "couple", NULL), boundary_term(p, p->side)});
}

static CeedVector diagonal(struct problem *p)
{
    CeedOperator op = both_terms(p);
    CeedOperatorLinearAssembleDiagonal(op, p->y, CEED_REQUEST_IMMEDIATE);
    p->context->scale = 3;
    CeedOperatorLinearAssembleAddDiagonal(op, p->y, CEED_REQUEST_IMMEDIATE);
    return p->y;
}

static CeedVector blocks(struct problem *p)
{
    CeedVector result = random_vector(p->ceed, p->length * COMPONENTS);
    CeedOperatorLinearAssembleAddPointBlockDiagonal(both_terms(p), result, CEED_REQUEST_IMMEDIATE);
    return result;
}

static void diagonals_and_blocks_agree_with_libceed(void **state)
{
    (void)state;
    assert_agrees(LARGE, INTERLACED, diagonal);
    assert_agrees(SMALL, PADDED, diagonal);
    assert_agrees(SMALL, INTERLACED, blocks);
    assert_agrees(LARGE, BLOCKED, blocks);
}

static CeedVector linearized(struct problem *p)
{
    CeedVector result = NULL;
    CeedElemRestriction restriction = NULL;
    CeedOperator op = volume_term(p, "couple", NULL);
    for (int turn = 0; turn < 2; turn++) {
        p->context->scale += 1;
        CeedOperatorLinearAssembleQFunctionBuildOrUpdate(op, &result, &restriction,
                                                         CEED_REQUEST_IMMEDIATE);
    }
    KEEP(CeedVector, result);
    KEEP(CeedElemRestriction, restriction);

    /* Each backend has its own strides, of the point, the component and the element. */
    CeedInt strides[3];
    CeedElemRestrictionGetELayout(restriction, (void *)strides);
    const int64_t length = length_of(result), points = POINTS * POINTS;
    const int64_t components = length / points / p->cells;
    const double *values = values_of(result);
    double *ordered = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        ordered[i] = values[i % points * strides[0] + i / points % components * strides[1] +
                            i / points / components * strides[2]];
    CeedVector copy = random_vector(p->ceed, length);
    CeedVectorSetArray(copy, CEED_MEM_HOST, CEED_COPY_VALUES, ordered);
    return copy;
}

static void assembled_qfunctions_agree_with_libceed(void **state)
{
    (void)state;
    assert_agrees(LARGE, INTERLACED, linearized);
}

static void assert_matrix_applies(struct problem *p, CeedOperator op,
                                  void (*between)(struct problem *))
{
    const double *product = values_of(multiply_assembled(p, op, between));
    assert_all_close(p->length, product, values_of(apply(p, op)), 1e-12);
}

static void the_matrix_does_what_the_operator_does(void **state)
{
    (void)state;
    struct problem p = make_problem(LARGE, SIGNED);
    assert_matrix_applies(&p, both_terms(&p), NULL);
    assert_true(statistics_of(p.ceed).basis_tasks > 0);
}

static CeedVector assembled_product(struct problem *p)
{
    return multiply_assembled(p, both_terms(p), NULL);
}

/* libCEED's own diagonal is only an estimate where nodes mix, so its applications give the truth.
 */
static CeedVector true_diagonal(struct problem *p)
{
    const char *resource = NULL;
    CeedOperator op = both_terms(p);
    CeedGetResource(p->ceed, &resource);
    if (strstr(resource, "elstar")) {
        CeedOperatorLinearAssembleDiagonal(op, p->y, CEED_REQUEST_IMMEDIATE);
        return p->y;
    }
    double *unit = NEW(double, p->length), *entries = NEW(double, p->length);
    for (int i = 0; i < p->length; i++) {
        unit[i] = 1;
        CeedVectorSetArray(p->x, CEED_MEM_HOST, CEED_COPY_VALUES, unit);
        entries[i] = values_of(apply(p, op))[i];
        unit[i] = 0;
    }
    CeedVectorSetArray(p->y, CEED_MEM_HOST, CEED_COPY_VALUES, entries);
    return p->y;
}

static void curl_oriented_matrices_agree_with_libceed(void **state)
{
    (void)state;
    struct problem p = make_problem(LARGE, COMBINED);
    assert_matrix_applies(&p, both_terms(&p), NULL);
    assert_agrees(SMALL, COMBINED, assembled_product);
    assert_agrees(SMALL, COMBINED, true_diagonal);
    assert_agrees(SMALL, COMBINED_UNSIGNED, true_diagonal);
}

static void begin_counting(struct problem *p)
{
    p->context->scale = 2;
}

static void a_pattern_stays_valid_when_its_operator_is_handed_back(void **state)
{
    (void)state;
    test_setenv("ELSTAR_CEED_STRICT", "0");
    struct problem p = make_problem(SMALL, INTERLACED);
    capture_reports();
    CeedOperator op = volume_term(&p, "count", NULL);
    assert_matrix_applies(&p, op, begin_counting);
    assert_contains(read_reports(), "writes to its context");

    /* On a new operator, since libCEED 0.12 assembles this one rightly only the first time. */
    p = make_problem(SMALL, INTERLACED);
    capture_reports();
    op = volume_term(&p, "count", NULL);
    assert_matrix_applies(&p, op, NULL);
    begin_counting(&p);
    apply(&p, op);
    assert_contains(read_reports(), "writes to its context");
    assert_matrix_applies(&p, op, NULL);

    p = make_problem(SMALL, INTERLACED);
    p.in_pairs = true;
    capture_reports();
    assert_matrix_applies(&p, both_terms(&p), NULL);
    assert_contains(read_reports(), "multiples of 2");
}

#if HAS_POINTS_AND_DEFINITIONS
static CeedElemRestriction at_points(const struct problem *p, const CeedInt *offsets, int count,
                                     int components)
{
    CeedElemRestriction made = NULL;
    CeedElemRestrictionCreateAtPoints(p->ceed, p->cells, count, components, count * components,
                                      CEED_MEM_HOST, CEED_COPY_VALUES, offsets, &made);
    KEEP(CeedElemRestriction, made);
    return made;
}

/* Cells have 1 to 4 points, in shuffled order, which move between the applications. */
static CeedVector apply_at_points(struct problem *p)
{
    CeedInt *offsets = NEW(CeedInt, 5 * p->cells + 1);
    offsets[0] = p->cells + 1;
    for (int cell = 0; cell < p->cells; cell++)
        offsets[cell + 1] = offsets[cell] + 1 + cell % 4;
    const int count = offsets[p->cells] - offsets[0];
    const int64_t *order = test_random_order(count);
    for (int i = 0; i < count; i++)
        offsets[offsets[0] + i] = (CeedInt)order[i];
    CeedVector places = random_vector(p->ceed, 2 * count);
    CeedOperator op = NULL;
    CeedOperatorCreateAtPoints(p->ceed, make_qfunction(p->ceed, "mass", NULL), NULL, NULL, &op);
    KEEP(CeedOperator, op);
    CeedOperatorSetField(op, "data", at_points(p, offsets, count, 1), CEED_BASIS_NONE,
                         random_vector(p->ceed, count));
    CeedOperatorSetField(op, "u", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(op, "v", p->restriction, p->basis, CEED_VECTOR_ACTIVE);
    CeedOperatorAtPointsSetPoints(op, at_points(p, offsets, count, 2), places);
    CeedOperator sum = composite(p->ceed, 2, (CeedOperator[]){boundary_term(p, p->side), op});
    apply(p, sum);
    CeedVectorScale(places, -0.5);
    apply_add(p, sum);
    CeedOperatorLinearAssembleAddDiagonal(op, p->y, CEED_REQUEST_IMMEDIATE);
    return p->y;
}
#endif

static void operators_at_points_agree_with_libceed(void **state)
{
    (void)state;
#if HAS_POINTS_AND_DEFINITIONS
    assert_agrees(SMALL, INTERLACED, apply_at_points);
    assert_agrees(LARGE, INTERLACED, apply_at_points);
#else
    test_skip("this libCEED has no operators at points");
#endif
}

void add_assembly_cases(void)
{
    CASE(diagonals_and_blocks_agree_with_libceed);
    CASE(assembled_qfunctions_agree_with_libceed);
    CASE(the_matrix_does_what_the_operator_does);
    CASE(curl_oriented_matrices_agree_with_libceed);
    CASE(a_pattern_stays_valid_when_its_operator_is_handed_back);
    CASE(operators_at_points_agree_with_libceed);
}
