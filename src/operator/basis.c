/* Tensor bases: their making, and their application by themselves. */
#include "operator/basis.h"

#include <float.h>
#include <inttypes.h>

#include "base/lagrange.h"
#include "batch/vector.h"

static void basis_clear(void *self)
{
    elstar_basis *basis = self;
    buffer_free(&basis->loaded.table);
    object_release(basis->runtime);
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

static elstar_status copy_finite(double *to, const double *from, int count, const char *name)
{
    REQUIRE(from, "basis: give values, derivatives and weights together; %s is NULL", name);
    for (int i = 0; i < count; i++) {
        REQUIRE(isfinite(from[i]), "basis: %s[%d] is %g", name, i, from[i]);
        to[i] = from[i];
    }
    return ELSTAR_OK;
}

static elstar_status fill_matrices(struct tensor_basis *tensor, const elstar_basis_options *given)
{
    const int size = tensor->nodes * tensor->points;
    if (given->values || given->derivatives || given->weights) {
        TRY(copy_finite(tensor->values, given->values, size, "values"));
        TRY(copy_finite(tensor->derivatives, given->derivatives, size, "derivatives"));
        return copy_finite(tensor->weights, given->weights, tensor->points, "weights");
    }
    double nodes[ELSTAR_MAX_NODES], points[ELSTAR_MAX_POINTS];
    TRY(elstar_rule_evaluate(given->node_rule ? given->node_rule : ELSTAR_GAUSS_LOBATTO,
                             tensor->nodes, nodes, NULL));
    TRY(elstar_rule_evaluate(given->quadrature ? given->quadrature : ELSTAR_GAUSS, tensor->points,
                             points, tensor->weights));
    lagrange_evaluate(tensor->nodes, nodes, tensor->points, points, tensor->values,
                      tensor->derivatives);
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
    REQUIRE(given.dimension >= 1 && given.dimension <= 3,
            "basis: its dimension is 1, 2 or 3, not %d", given.dimension);
    REQUIRE(given.nodes >= 1 && given.nodes <= ELSTAR_MAX_NODES,
            "basis: it has 1 to %d nodes per direction, not %d", ELSTAR_MAX_NODES, given.nodes);
    REQUIRE(given.points >= 1 && given.points <= ELSTAR_MAX_POINTS,
            "basis: it has 1 to %d points per direction, not %d", ELSTAR_MAX_POINTS, given.points);
    SCOPED_OBJECT elstar_basis *self = NULL;
    TRY(OBJECT_CREATE(self, basis_clear));
    self->runtime = object_retain(runtime);
    struct tensor_basis *tensor = &self->loaded.tensor;
    tensor->dimension = given.dimension;
    tensor->nodes = given.nodes;
    tensor->points = given.points;
    TRY(fill_matrices(tensor, &given));
    classify(tensor);
    TRY(basis_upload(&self->loaded, runtime_device(runtime, 0)->host_node));
    *basis = TAKE(self);
    return ELSTAR_OK;
}

void elstar_basis_destroy(elstar_basis *basis)
{
    object_release(basis);
}

static elstar_status check_vector(const elstar_vector *vector, const elstar_layout *other,
                                  int nodes, int components, const char *name)
{
    const elstar_layout *layout = vector->layout;
    REQUIRE(
        layout->kind == LAYOUT_STRIDED && layout->partition == other->partition &&
            layout->precision == other->precision,
        "basis: its vectors must be of strided restrictions with the same elements and precision");
    REQUIRE(layout->node_count == nodes && layout->components == components,
            "basis: the vector at the %s has %" PRId64
            " %s and %d components, but %d and %d are needed",
            name, layout->node_count, name, layout->components, nodes, components);
    return ELSTAR_OK;
}

static elstar_status apply(elstar_basis *basis, elstar_mode mode, bool transposed,
                           elstar_vector *at_nodes, elstar_vector *at_points)
{
    const struct tensor_basis *tensor = &basis->loaded.tensor;
    const elstar_layout *layout = at_points->layout;
    const int components = at_nodes ? at_nodes->layout->components : 1;
    REQUIRE(mode == ELSTAR_VALUE || mode == ELSTAR_GRADIENT ||
                (mode == ELSTAR_WEIGHT && !transposed),
            "basis: its modes are the value, the gradient and the weight, which has no transpose");
    REQUIRE((mode == ELSTAR_WEIGHT) == !at_nodes,
            "basis: at_nodes is NULL for weights, and only then");
    REQUIRE(at_nodes != at_points, "basis: the same vector is both read and written");
    if (at_nodes)
        TRY(check_vector(at_nodes, layout, integer_power(tensor->nodes, tensor->dimension),
                         components, "nodes"));
    TRY(check_vector(at_points, layout, integer_power(tensor->points, tensor->dimension),
                     components * (mode == ELSTAR_GRADIENT ? tensor->dimension : 1), "points"));

    elstar_vector *read = transposed ? at_points : at_nodes,
                  *written = transposed ? at_nodes : at_points;
    SCOPED_OBJECT elstar_vector *in = NULL, *out = NULL;
    SUBMISSION(submission, basis->runtime);
    if (read)
        TRY(vector_for_reading(&submission, read, read->layout, &in));
    TRY(vector_for_writing(&submission, written, written->layout, false, &out));
    for (int b = 0; b < layout->batch_count; b++) {
        const struct basis_step step = {
            &basis->loaded, partition_elements(layout->partition, b, layout->precision), components,
            whole(at_nodes ? &at_nodes->buffers[b] : NULL), whole(&at_points->buffers[b])};
        if (step.elements.count == 0)
            continue;
        struct task task =
            task_begin(&submission, layout_home(layout, b),
                       (struct task_label){FAMILY_BASIS, transposed ? "basis transposed" : "basis",
                                           b, URGENCY_NORMAL});
        if (transposed)
            basis_add_transpose(&task, &step, mode, false);
        else
            basis_add_apply(&task, &step, mode);
        TRY(task_submit(&task));
    }
    return vector_finish_writing(&submission, written, out);
}

elstar_status elstar_basis_apply(elstar_basis *basis, elstar_mode mode, elstar_vector *at_nodes,
                                 elstar_vector *at_points)
{
    REQUIRE_GIVEN(basis);
    REQUIRE_GIVEN(at_points);
    return apply(basis, mode, false, at_nodes, at_points);
}

elstar_status elstar_basis_apply_transpose(elstar_basis *basis, elstar_mode mode,
                                           elstar_vector *at_points, elstar_vector *at_nodes)
{
    REQUIRE_GIVEN(basis);
    REQUIRE_GIVEN(at_points);
    return apply(basis, mode, true, at_nodes, at_points);
}
