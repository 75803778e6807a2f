/* The basis family's commands. */
#include "codelets/basis/basis.h"

#define FILE_NAME "codelets/basis/basis_cuda.cu"

struct builtin basis_contraction(const struct tensor_basis *tensor, elstar_precision precision)
{
    enum { SHARED_BYTES_OF_ANY_CARD = 48 << 10 };
    const int side = MAX(tensor->nodes, tensor->points), scalar = (int)scalar_bytes(precision);
    const int lines = integer_power(side, tensor->dimension - 1);
    const int cube = tensor->dimension > 1 ? (side | 1) * lines : side;
    const int groups = MAX(1, 128 / lines);
    const int matrices = BASIS_MATRIX_COUNT * tensor->nodes * tensor->points;
    const bool by_planes = (matrices + groups * cube) * scalar > SHARED_BYTES_OF_ANY_CARD;
    const int scalars = matrices + (by_planes ? 2 * (side | 1) * side : groups * cube);
    struct builtin kernel = {.cpu = basis_contract_cpu,
                             .file = FILE_NAME,
                             .name = "basis_contract",
                             .launch = {.threads = groups * lines,
                                        .items_per_block = groups,
                                        .shared_bytes = scalars * scalar}};
    snprintf(kernel.definitions, sizeof kernel.definitions,
             "#define DIMENSION %d\n#define NODES %d\n#define POINTS %d\n#define GROUPS %d\n"
             "#define BY_PLANES %d\n",
             tensor->dimension, tensor->nodes, tensor->points, groups, by_planes);
    return kernel;
}

/* What a command does, for any kind of basis. */
struct job {
    elstar_mode mode;
    bool transposed, add;
    int first, count; /* of the components */
    int trial_row;    /* for a diagonal, or -1 */
};

static struct cost cost_of(const struct basis_step *step, struct job job, double values,
                           double flops_per_value)
{
    const double all = (double)step->elements.count * job.count *
                       MAX(1, step->basis->sizes.rows[job.mode]) * values;
    return (struct cost){2 * all * (double)scalar_bytes(step->elements.precision),
                         all * flops_per_value};
}

static void bind_arrays(struct commands *commands, const struct basis_step *step, struct job job,
                        size_t at_nodes, size_t at_points)
{
    bind_span(commands, at_nodes, step->at_nodes, step->elements.precision,
              !job.transposed ? ACCESS_READ
              : job.add       ? ACCESS_UPDATE
                              : ACCESS_WRITE);
    bind_span(commands, at_points, step->at_points, step->elements.precision,
              job.transposed ? ACCESS_READ : ACCESS_WRITE);
}

static struct basis_arguments tensor_arguments(const struct basis_step *step, struct job job)
{
    const struct tensor_basis *tensor = step->basis->tensor;
    const int terms = job.mode == ELSTAR_GRADIENT ? tensor->dimension : 1;
    struct basis_arguments a = {.count = step->elements.count,
                                .lanes = step->elements.lanes,
                                .dimension = tensor->dimension,
                                .nodes = tensor->nodes,
                                .points = tensor->points,
                                .components = job.count,
                                .terms = terms,
                                .node_arrays = step->components,
                                .first_array = job.first,
                                .point_arrays = terms * step->components,
                                .transposed = job.transposed,
                                .add = job.add};
    for (int t = 0; t < terms; t++)
        for (int axis = 0; axis < a.dimension; axis++) /* by the number of derivatives along it */
            a.matrices[t][axis] =
                (job.mode == ELSTAR_GRADIENT && axis == t) +
                (job.trial_row < 0 ? BASIS_VALUES
                                   : BASIS_VALUES_SQUARED + (axis == job.trial_row - 1));
    return a;
}

static void add_tensor(struct commands *commands, const struct basis_step *step, struct job job)
{
    const elstar_precision precision = step->elements.precision;
    const struct basis_arguments a = tensor_arguments(step, job);
    const struct builtin contraction = basis_contraction(step->basis->tensor, precision);
    const bool weighs = job.mode == ELSTAR_WEIGHT;
    const int side = MAX(a.nodes, a.points), cube = integer_power(side, a.dimension);
    builtin_add(commands, weighs ? BUILTIN(basis_weigh) : &contraction, precision,
                (int64_t)a.count * (weighs ? step->basis->sizes.points : a.components),
                cost_of(step, job, cube, 8.0 * side * a.dimension), &a, sizeof a);
    commands_bind(commands, PLACE(a, table), &step->basis->table, 0, ACCESS_READ);
    bind_arrays(commands, step, job, PLACE(a, at_nodes), PLACE(a, at_points));
    commands_bind_scratch(commands, PLACE(a, scratch),
                          2 * sizeof(double) * (size_t)(cube * a.lanes));
}

static void add_scattered(struct commands *commands, const struct basis_step *step, struct job job)
{
    const elstar_precision precision = step->elements.precision;
    const int nodes = step->basis->sizes.nodes;
    struct scattered_arguments s = {.basis = tensor_arguments(step, job)};
    s.basis.points = step->places.points;
    builtin_add(commands, job.transposed ? BUILTIN(scattered_transpose) : BUILTIN(scattered_apply),
                precision,
                (int64_t)s.basis.count * (job.transposed ? nodes / s.basis.nodes : s.basis.points),
                cost_of(step, job, s.basis.points, 8.0 * nodes), &s, sizeof s);
    commands_bind(commands, PLACE(s, basis.table), &step->basis->table,
                  basis_coefficients_at(step->basis), ACCESS_READ);
    bind_span(commands, PLACE(s, places), step->places.span, precision, ACCESS_READ);
    bind_arrays(commands, step, job, PLACE(s, basis.at_nodes), PLACE(s, basis.at_points));
}

static void add_dense(struct commands *commands, const struct basis_step *step, struct job job)
{
    const struct loaded_basis *basis = step->basis;
    const bool weighs = job.mode == ELSTAR_WEIGHT;
    const struct dense_arguments a = {.count = step->elements.count,
                                      .lanes = step->elements.lanes,
                                      .nodes = basis->sizes.nodes,
                                      .points = basis->sizes.points,
                                      .padded_points = dense_padded_points(basis->sizes.points),
                                      .components = job.count,
                                      .terms = basis->sizes.rows[job.mode],
                                      .node_arrays = step->components,
                                      .first_array = job.first,
                                      .first_row = basis_first_row(&basis->sizes, (int)job.mode),
                                      .trial_row = job.trial_row,
                                      .add = job.add};
    builtin_add(commands,
                weighs           ? BUILTIN(dense_weigh)
                : job.transposed ? BUILTIN(dense_transpose)
                                 : BUILTIN(dense_apply),
                step->elements.precision, (int64_t)a.count * (job.transposed ? a.nodes : a.points),
                cost_of(step, job, a.points, 8.0 * a.nodes), &a, sizeof a);
    commands_bind(commands, PLACE(a, by_points), &basis->dense[ELSTAR_DOUBLE],
                  weighs ? basis_weights_at(basis) : 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, by_nodes), &basis->dense[ELSTAR_DOUBLE],
                  basis_by_nodes_at(basis), ACCESS_READ);
    bind_arrays(commands, step, job, PLACE(a, at_nodes), PLACE(a, at_points));
}

static void add_job(struct commands *commands, const struct basis_step *step, struct job job)
{
    if (step->places.points > 0)
        add_scattered(commands, step, job);
    else if (step->basis->tensor)
        add_tensor(commands, step, job);
    else
        add_dense(commands, step, job);
}

void basis_add_apply(struct commands *commands, const struct basis_step *step, elstar_mode mode)
{
    add_job(commands, step, (struct job){mode, false, false, 0, step->components, -1});
}

void basis_add_transpose(struct commands *commands, const struct basis_step *step, elstar_mode mode,
                         bool add)
{
    add_job(commands, step, (struct job){mode, true, add, 0, step->components, -1});
}

void basis_add_diagonal(struct commands *commands, const struct basis_step *step,
                        elstar_mode test_mode, int first, int count, int trial_row)
{
    add_job(commands, step, (struct job){test_mode, true, true, first, count, trial_row});
}

void basis_add_drop(struct commands *commands, struct elements elements, struct places places,
                    int arrays, struct span at_points)
{
    const struct scattered_arguments s = {.basis = {.count = elements.count,
                                                    .lanes = elements.lanes,
                                                    .dimension = places.dimension,
                                                    .points = places.points,
                                                    .point_arrays = arrays}};
    const int64_t items = (int64_t)elements.count * places.points;
    builtin_add(commands, BUILTIN(scattered_drop), elements.precision, items,
                (struct cost){.bytes = 8.0 * (double)items}, &s, sizeof s);
    bind_span(commands, PLACE(s, places), places.span, elements.precision, ACCESS_READ);
    bind_span(commands, PLACE(s, basis.at_points), at_points, elements.precision, ACCESS_UPDATE);
}
