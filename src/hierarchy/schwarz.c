/* Additive Schwarz by fast diagonalisation.
 *
 * A cell counts as a box between neighbours like itself. Its matrix on its own nodes is then
 *
 *     c M⊗M⊗M + a_x M⊗M⊗K + a_y M⊗K⊗M + a_z K⊗M⊗M,
 *
 * where the 1-D matrices K and M have more at their ends. With K S = M S Λ and SᵀM S = 1, the
 * inverse is (S⊗S⊗S) (c + a_x λ_x + a_y λ_y + a_z λ_z)⁻¹ (S⊗S⊗S)ᵀ. All cells have the same S, so
 * that is an ordinary operator with Sᵀ as its basis. The divisor is a field too, whose basis is 1
 * and λ. */
#include "hierarchy/schwarz.h"

#include "base/lapack.h"
#include "base/limit.h"
#include "base/text.h"
#include "hierarchy/schwarz_qfunction.h"

ELSTAR_EMBED(source_of_schwarz, "hierarchy/schwarz_qfunction.h");

/* A whole neighbour would make it 2, but holding that one's other nodes is too stiff. */
static const double end_weight = 1.5;

enum { MOST_ENTRIES = ELSTAR_MAX_NODES * ELSTAR_MAX_NODES };

void schwarz_clear(struct schwarz *schwarz)
{
    object_release(schwarz->solve);
    object_release(schwarz->jacobi);
    *schwarz = (struct schwarz){0};
}

bool schwarz_suits(const elstar_space *space)
{
    const struct domain *shared = space->domain;
    return !space->turns && shared->mesh->family == ELSTAR_TENSOR;
}

/* The 1-D bases of an operator, as [point][node]. */
struct line_bases {
    double unknown[MOST_ENTRIES];
    double divisor[ELSTAR_MAX_NODES][2];
};

static elstar_status find_matrices(const elstar_space *space, double *stiffness, double *mass)
{
    const int n = space->numbering->degree + 1;
    SCOPED_OBJECT elstar_basis *basis = NULL;
    TRY(elstar_basis_create(space->domain->runtime,
                            ELSTAR_OPTIONS(elstar_basis_options, .dimension = 1, .nodes = n,
                                           .points = n, .node_rule = space->node_rule),
                            &basis));
    const struct tensor_basis *line = basis->loaded.tensor;
    for (int q = 0; q < n; q++)
        for (int k = 0; k < n * n; k++) {
            const int i = q * n + k / n, j = q * n + k % n;
            const double weight = line->weights[q] * (k == 0 || k == n * n - 1 ? end_weight : 1);
            stiffness[k] += weight * line->derivatives[i] * line->derivatives[j];
            mass[k] += weight * line->values[i] * line->values[j];
        }
    return ELSTAR_OK;
}

static elstar_status find_bases(const elstar_space *space, struct line_bases *solve,
                                struct line_bases *jacobi)
{
    const int n = space->numbering->degree + 1, kind = 1, work_length = MOST_ENTRIES;
    double mass[MOST_ENTRIES] = {0}, eigenvalues[ELSTAR_MAX_NODES], work[MOST_ENTRIES];
    int info = 0;
    TRY(find_matrices(space, solve->unknown, mass));
    for (int i = 0; i < n; i++) {
        jacobi->unknown[i * n + i] = 1;
        jacobi->divisor[i][0] = mass[i * n + i];
        jacobi->divisor[i][1] = solve->unknown[i * n + i];
    }
    TRY(limit_require_room(LAPACK_ROOM_BYTES, "LAPACK"));
    dsygv_(&kind, "V", "L", &n, solve->unknown, &n, mass, &n, eigenvalues, work, &work_length,
           &info, 1, 1);
    if (info != 0)
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "LAPACK's dsygv failed with the status %d", info);
    for (int i = 0; i < n; i++) {
        solve->divisor[i][0] = 1;
        solve->divisor[i][1] = eigenvalues[i];
    }
    return ELSTAR_OK;
}

/* Of the 2^d nodes, the first has the mass's coefficient, and its neighbours the directions'. */
static elstar_status create_divisor(const elstar_space *space, const struct cell_survey *survey,
                                    elstar_restriction **restriction, elstar_vector **vector)
{
    const element_set *cells = space->domain->cells[ELSTAR_TENSOR];
    const int nodes = integer_power(2, survey->dimension);
    const int64_t count = cells->count * space->components;
    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, count * nodes));
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k <= survey->dimension; k++)
            values[i * nodes + (1 << k) / 2] =
                survey->coefficients[i * (1 + survey->dimension) + k];
    TRY(elstar_restriction_create_strided(
        cells->partition,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = nodes,
                       .components = space->components, .precision = space->precision),
        restriction));
    TRY(vector_new((*restriction)->layout, vector));
    return elstar_vector_write(*vector, count * nodes, values);
}

static elstar_status create_qfunction(const elstar_space *space, elstar_qfunction **qfunction)
{
    SCOPED char *source = NULL;
    TRY(text_format(&source, "#define COMPONENTS %d\n%s", space->components, source_of_schwarz));
    TRY(elstar_qfunction_create(space->domain->runtime,
                                ELSTAR_OPTIONS(elstar_qfunction_options, .name = "schwarz_divide",
                                               .source = source, .function = schwarz_divide),
                                qfunction));
    return elstar_qfunction_set_context(*qfunction, &space->components, sizeof space->components);
}

static elstar_status create_basis(const elstar_space *space, int nodes, const double *values,
                                  elstar_basis **basis)
{
    static const double unused[MOST_ENTRIES];
    return elstar_basis_create(
        space->domain->runtime,
        ELSTAR_OPTIONS(elstar_basis_options, .dimension = space->domain->mesh->dimension,
                       .nodes = nodes, .points = space->numbering->degree + 1, .values = values,
                       .derivatives = unused, .weights = unused),
        basis);
}

static elstar_status create_operator(elstar_space *space, const struct line_bases *bases,
                                     elstar_field divisor, elstar_operator **op)
{
    SCOPED_OBJECT elstar_basis *of_unknown = NULL, *of_divisor = NULL;
    SCOPED_OBJECT elstar_qfunction *qfunction = NULL;
    TRY(create_basis(space, space->numbering->degree + 1, bases->unknown, &of_unknown));
    TRY(create_basis(space, 2, &bases->divisor[0][0], &of_divisor));
    elstar_field unknown = {.size = sizeof unknown, .mode = ELSTAR_VALUE, .basis = of_unknown};
    divisor.basis = of_divisor;
    TRY(space_cell_restriction(space, ELSTAR_TENSOR, &unknown.restriction));
    TRY(create_qfunction(space, &qfunction));
    TRY(elstar_operator_create(qfunction, op));
    TRY(elstar_operator_add_input(*op, &unknown));
    TRY(elstar_operator_add_input(*op, &divisor));
    return elstar_operator_add_output(*op, &unknown);
}

elstar_status schwarz_create(elstar_space *space, const struct cell_survey *survey,
                             struct schwarz *schwarz)
{
    struct line_bases solve = {0}, jacobi = {0};
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(find_bases(space, &solve, &jacobi));
    TRY(create_divisor(space, survey, &restriction, &vector));
    const elstar_field divisor = {
        .size = sizeof divisor, .mode = ELSTAR_VALUE, .restriction = restriction, .vector = vector};
    TRY(create_operator(space, &solve, divisor, &schwarz->solve));
    TRY(create_operator(space, &jacobi, divisor, &schwarz->jacobi));
    /* It runs once, which would not repay a fused kernel. */
    return elstar_operator_set_graph(schwarz->jacobi, ELSTAR_GRAPH_STAGED);
}

/* The weights W make W (Σ diag⁻¹) W the inverse of the true diagonal. Between like cells they are
 * the root of one over a node's multiplicity. At a jump they keep the softer cell from
 * overshooting. */
elstar_status schwarz_weigh(const struct schwarz *schwarz, elstar_vector *inverse_diagonal,
                            struct relaxation *relaxation)
{
    SCOPED_OBJECT elstar_vector *ones = NULL;
    relaxation->inner = object_retain(schwarz->solve);
    TRY(vector_new(inverse_diagonal->layout, &ones));
    TRY(vector_new(inverse_diagonal->layout, &relaxation->weights));
    elstar_vector *weights = relaxation->weights;
    TRY(elstar_vector_fill(ones, 1));
    TRY(elstar_operator_apply(schwarz->jacobi, ones, weights));
    TRY(elstar_vector_invert(weights));
    TRY(elstar_vector_multiply(inverse_diagonal, weights, weights));
    return vector_combine(VECTOR_ROOT, 0, weights, 0, NULL, weights);
}
