/* The making of bases. */
#include "element/basis.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/lagrange.h"
#include "batch/partition.h"

_Static_assert(SCATTERED_MOST_NODES == ELSTAR_MAX_NODES && (int)DENSE_WIDEST == MOST_LANES,
               "the kernels' arrays have room for every basis and every group of lanes");

static void basis_clear(void *self)
{
    elstar_basis *basis = self;
    basis_unload(&basis->loaded);
    object_release(basis->runtime);
}

static elstar_status basis_new(elstar_runtime *runtime, int dimension, elstar_basis **basis)
{
    REQUIRE(dimension >= 1 && dimension <= 3, "basis: its dimension is 1, 2 or 3, not %d",
            dimension);
    TRY(OBJECT_CREATE(*basis, basis_clear));
    (*basis)->runtime = object_retain(runtime);
    (*basis)->loaded.host_node = runtime_device(runtime, 0)->host_node;
    return ELSTAR_OK;
}

/* To rounding: using a symmetry that holds less well would change the caller's basis. */
static bool has_parity(const double *matrix, int size, double parity)
{
    double largest = 0, error = 0;
    for (int i = 0; i < size; i++) {
        largest = fmax(largest, fabs(matrix[i]));
        error = fmax(error, fabs(matrix[size - 1 - i] - parity * matrix[i]));
    }
    return error <= 16 * DBL_EPSILON * largest;
}

static void classify(struct tensor_basis *tensor)
{
    const int size = tensor->nodes * tensor->points;
    tensor->symmetric =
        has_parity(tensor->values, size, 1) && has_parity(tensor->derivatives, size, -1);
    tensor->linear = tensor->nodes == 2;
    for (int i = 0; tensor->linear && i < size; i += 2)
        tensor->linear = fabs(tensor->values[i] + tensor->values[i + 1] - 1) <= 2 * DBL_EPSILON &&
                         tensor->derivatives[i] == -tensor->derivatives[1] &&
                         tensor->derivatives[i + 1] == tensor->derivatives[1];
    tensor->collocated = tensor->nodes == tensor->points;
    for (int i = 0; i < size; i++)
        tensor->collocated =
            tensor->collocated && tensor->values[i] == (i % (tensor->nodes + 1) == 0);
}

static elstar_status copy_finite(double *to, const double *from, int64_t count, const char *name)
{
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(isfinite(from[i]), "basis: %s[%" PRId64 "] is %g", name, i, from[i]);
        to[i] = from[i];
    }
    return ELSTAR_OK;
}

/* From the functions' values and derivatives at `count` places, [place][node], by way of those at
 * the Chebyshev points. */
static void expand_in_chebyshev(struct tensor_basis *tensor, int count, const double *places,
                                const double *values, const double *derivatives)
{
    const int P = tensor->nodes;
    double largest = 0, asymmetry = 0;
    for (int m = 0; m < P; m++) {
        const double angle = M_PI * (m + 0.5) / P, x = cos(angle);
        double shapes[ELSTAR_MAX_POINTS];
        lagrange_evaluate(count, places, 1, &x, shapes, NULL);
        for (int row = 0; row < 2 * P; row++) {
            double value = 0;
            for (int q = 0; q < count; q++)
                value += shapes[q] * (row < P ? values : derivatives)[q * P + row % P];
            for (int k = 0; k < P; k++)
                tensor->coefficients[row * P + k] += (k ? 2 : 1) * value * cos(k * angle) / P;
        }
    }
    for (int i = 0; i < P * P; i++) {
        const double own = tensor->coefficients[i];
        const double mirrored = tensor->coefficients[(P - 1 - i / P) * P + i % P];
        largest = fmax(largest, fabs(own));
        asymmetry = fmax(asymmetry, fabs(i % P % 2 ? own + mirrored : own - mirrored));
    }
    tensor->polynomial = true;
    tensor->mirrored = asymmetry <= 64 * DBL_EPSILON * largest;
}

static elstar_status take_abscissae(struct tensor_basis *tensor, const double *abscissae)
{
    const int P = tensor->nodes, Q = tensor->points;
    REQUIRE(Q >= P,
            "basis: abscissae determine it only with as many points as nodes, not %d for %d", Q, P);
    expand_in_chebyshev(tensor, Q, abscissae, tensor->values, tensor->derivatives);
    for (int matrix = BASIS_VALUES; matrix <= BASIS_DERIVATIVES; matrix++)
        for (int i = 0; i < P * Q; i++) {
            const double given = (matrix == BASIS_VALUES ? tensor->values : tensor->derivatives)[i];
            const double found =
                scattered_shape(tensor->coefficients, P, matrix, i % P, abscissae[i / P]);
            REQUIRE(fabs(found - given) <= 1e-8 * (1 + fabs(given)),
                    "basis: function %d is no polynomial of a degree below %d at these abscissae, "
                    "which must be finite and distinct",
                    i % P, P);
        }
    return ELSTAR_OK;
}

static elstar_status take_matrices(struct tensor_basis *tensor, const elstar_basis_options *given)
{
    const int size = tensor->nodes * tensor->points;
    REQUIRE(given->values && given->derivatives && given->weights,
            "basis: give values, derivatives and weights together; %s is NULL",
            !given->values        ? "values"
            : !given->derivatives ? "derivatives"
                                  : "weights");
    TRY(copy_finite(tensor->values, given->values, size, "values"));
    TRY(copy_finite(tensor->derivatives, given->derivatives, size, "derivatives"));
    TRY(copy_finite(tensor->weights, given->weights, tensor->points, "weights"));
    return given->abscissae ? take_abscissae(tensor, given->abscissae) : ELSTAR_OK;
}

static elstar_status tabulate(struct tensor_basis *tensor, const elstar_basis_options *given)
{
    const int P = tensor->nodes;
    double nodes[ELSTAR_MAX_NODES], points[ELSTAR_MAX_POINTS];
    double values[ELSTAR_MAX_NODES * ELSTAR_MAX_NODES], slopes[ELSTAR_MAX_NODES * ELSTAR_MAX_NODES];
    TRY(elstar_rule_evaluate(given->node_rule ? given->node_rule : ELSTAR_GAUSS_LOBATTO, P, nodes,
                             NULL));
    TRY(elstar_rule_evaluate(given->quadrature ? given->quadrature : ELSTAR_GAUSS, tensor->points,
                             points, tensor->weights));
    lagrange_evaluate(P, nodes, tensor->points, points, tensor->values, tensor->derivatives);
    lagrange_evaluate(P, nodes, P, nodes, values, slopes);
    expand_in_chebyshev(tensor, P, nodes, values, slopes);
    return ELSTAR_OK;
}

elstar_status elstar_basis_create(elstar_runtime *runtime, const elstar_basis_options *options,
                                  elstar_basis **basis)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(basis);
    elstar_basis_options given;
    TRY(OPTIONS_READ(given, options));
    SCOPED_OBJECT elstar_basis *self = NULL;
    TRY(basis_new(runtime, given.dimension, &self));
    REQUIRE(given.nodes >= 1 && given.nodes <= ELSTAR_MAX_NODES,
            "basis: it has 1 to %d nodes per direction, not %d", ELSTAR_MAX_NODES, given.nodes);
    REQUIRE(given.points >= 1 && given.points <= ELSTAR_MAX_POINTS,
            "basis: it has 1 to %d points per direction, not %d", ELSTAR_MAX_POINTS, given.points);
    self->loaded.sizes =
        (struct basis_sizes){given.dimension,
                             integer_power(given.nodes, given.dimension),
                             integer_power(given.points, given.dimension),
                             {[ELSTAR_VALUE] = 1, [ELSTAR_GRADIENT] = given.dimension}};
    TRY(ALLOCATE(self->loaded.tensor, 1));
    struct tensor_basis *tensor = self->loaded.tensor;
    tensor->dimension = given.dimension;
    tensor->nodes = given.nodes;
    tensor->points = given.points;
    TRY(given.values || given.derivatives || given.weights || given.abscissae
            ? take_matrices(tensor, &given)
            : tabulate(tensor, &given));
    classify(tensor);
    TRY(basis_upload(&self->loaded));
    *basis = TAKE(self);
    return ELSTAR_OK;
}

static elstar_status take_dense(struct loaded_basis *loaded,
                                const elstar_dense_basis_options *given)
{
    const int value_size = given->value_size ? given->value_size : 1;
    const struct {
        const double *entries;
        const char *name;
        int rows;
    } modes[MODE_COUNT] = {
        [ELSTAR_VALUE] = {given->values, "values", value_size},
        [ELSTAR_GRADIENT] = {given->gradients, "gradients", given->dimension * value_size},
        [ELSTAR_DIVERGENCE] = {given->divergences, "divergences", 1},
        [ELSTAR_CURL] = {given->curls, "curls", given->dimension == 3 ? 3 : 1}};
    struct basis_sizes *sizes = &loaded->sizes;
    *sizes = (struct basis_sizes){given->dimension, given->nodes, given->points, {0}};
    for (int mode = 0; mode < MODE_COUNT; mode++)
        sizes->rows[mode] = modes[mode].entries ? modes[mode].rows : 0;
    const int64_t size = (int64_t)given->nodes * given->points;
    const int64_t weights = basis_first_row(sizes, MODE_COUNT) * size;
    TRY(ALLOCATE(loaded->matrices, weights + given->points));
    for (int mode = 0; mode < MODE_COUNT; mode++)
        TRY(copy_finite(loaded->matrices + basis_first_row(sizes, mode) * size, modes[mode].entries,
                        sizes->rows[mode] * size, modes[mode].name));
    return copy_finite(loaded->matrices + weights, given->weights, given->points, "weights");
}

elstar_status elstar_basis_create_dense(elstar_runtime *runtime,
                                        const elstar_dense_basis_options *options,
                                        elstar_basis **basis)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(basis);
    elstar_dense_basis_options given;
    TRY(OPTIONS_READ(given, options));
    SCOPED_OBJECT elstar_basis *self = NULL;
    TRY(basis_new(runtime, given.dimension, &self));
    REQUIRE(given.nodes >= 1 && given.nodes <= ELSTAR_MAX_DENSE_NODES,
            "basis: a dense one has 1 to %d nodes, not %d", ELSTAR_MAX_DENSE_NODES, given.nodes);
    REQUIRE(given.points >= 1 && given.points <= ELSTAR_MAX_DENSE_POINTS,
            "basis: a dense one has 1 to %d points, not %d", ELSTAR_MAX_DENSE_POINTS, given.points);
    REQUIRE(given.value_size >= 0 && given.value_size <= 3,
            "basis: its value_size is 1, 2 or 3, not %d", given.value_size);
    REQUIRE(given.weights, "basis: weights is NULL");
    REQUIRE(!given.curls || given.dimension > 1, "basis: there is no curl in one dimension");
    TRY(take_dense(&self->loaded, &given));
    TRY(basis_upload(&self->loaded));
    *basis = TAKE(self);
    return ELSTAR_OK;
}

void elstar_basis_destroy(elstar_basis *basis)
{
    object_release(basis);
}

elstar_status basis_check_mode(const elstar_basis *basis, elstar_mode mode)
{
    static const char *const matrices[MODE_COUNT] = {[ELSTAR_VALUE] = "values",
                                                     [ELSTAR_GRADIENT] = "gradients",
                                                     [ELSTAR_DIVERGENCE] = "divergences",
                                                     [ELSTAR_CURL] = "curls"};
    REQUIRE(mode > ELSTAR_NONE && mode < (elstar_mode)MODE_COUNT, "a basis has no mode %d",
            (int)mode);
    REQUIRE(mode == ELSTAR_WEIGHT || basis->loaded.sizes.rows[mode] > 0,
            "the basis has no %s; give them to elstar_basis_create_dense()", matrices[mode]);
    return ELSTAR_OK;
}
