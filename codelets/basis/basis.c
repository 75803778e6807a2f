/* The basis family's steps. */
#include "codelets/basis/basis.h"

#define FILE_NAME "codelets/basis/basis_cuda.cu"

elstar_status basis_upload(struct loaded_basis *basis, int host_node)
{
    const struct tensor_basis *tensor = &basis->tensor;
    const int size = tensor->nodes * tensor->points;
    double table[(BASIS_MATRIX_COUNT * ELSTAR_MAX_NODES + 1) * ELSTAR_MAX_POINTS];
    for (int i = 0; i < size; i++) {
        const double value = tensor->values[i], derivative = tensor->derivatives[i];
        table[BASIS_VALUES * size + i] = value;
        table[BASIS_DERIVATIVES * size + i] = derivative;
        table[BASIS_VALUES_SQUARED * size + i] = value * value;
        table[BASIS_VALUES_BY_DERIVATIVES * size + i] = value * derivative;
        table[BASIS_DERIVATIVES_SQUARED * size + i] = derivative * derivative;
    }
    for (int q = 0; q < tensor->points; q++)
        table[BASIS_MATRIX_COUNT * size + q] = tensor->weights[q];
    return buffer_upload(&basis->table, host_node, table,
                         BASIS_MATRIX_COUNT * size + tensor->points, sizeof *table);
}

struct builtin basis_contraction(const struct tensor_basis *tensor, elstar_precision precision)
{
    const int side = MAX(tensor->nodes, tensor->points);
    const int lines = integer_power(side, tensor->dimension - 1);
    const int cube = tensor->dimension > 1 ? (side | 1) * lines : side;
    const int groups = MAX(1, 128 / lines);
    const int scalars = BASIS_MATRIX_COUNT * tensor->nodes * tensor->points + groups * cube;
    struct builtin kernel = {.cpu = basis_contract_cpu,
                             .file = FILE_NAME,
                             .name = "basis_contract",
                             .launch = {.threads = groups * lines,
                                        .items_per_block = groups,
                                        .shared_bytes = scalars * (int)scalar_bytes(precision)}};
    snprintf(kernel.definitions, sizeof kernel.definitions,
             "#define DIMENSION %d\n#define NODES %d\n#define POINTS %d\n#define GROUPS %d\n",
             tensor->dimension, tensor->nodes, tensor->points, groups);
    return kernel;
}

static struct basis_arguments arguments_for(const struct basis_step *step, elstar_mode mode)
{
    const struct tensor_basis *tensor = &step->basis->tensor;
    const int terms = mode == ELSTAR_GRADIENT ? tensor->dimension : 1;
    struct basis_arguments a = {.count = step->elements.count,
                                .lanes = step->elements.lanes,
                                .dimension = tensor->dimension,
                                .nodes = tensor->nodes,
                                .points = tensor->points,
                                .components = step->components,
                                .terms = terms,
                                .term_stride = step->components,
                                .node_arrays = step->components,
                                .point_arrays = terms * step->components};
    for (int t = 0; mode == ELSTAR_GRADIENT && t < terms; t++)
        a.matrices[t][t] = BASIS_DERIVATIVES;
    return a;
}

static void add_step(struct task *task, const struct basis_step *step, const struct builtin *kernel,
                     int64_t items, const struct basis_arguments *a)
{
    const elstar_precision precision = step->elements.precision;
    const int side = MAX(a->nodes, a->points), cube = integer_power(side, a->dimension);
    const double values = (double)a->count * a->components * a->terms * cube;
    const struct cost cost = {2 * values * (double)scalar_bytes(precision),
                              8 * values * side * a->dimension};
    builtin_add_step(task, kernel, precision, items, cost, a, sizeof *a);
    task_bind(task, PLACE(*a, table), &step->basis->table, 0, ACCESS_READ);
    bind_span(task, PLACE(*a, at_nodes), step->at_nodes, precision,
              !a->transposed ? ACCESS_READ
              : a->add       ? ACCESS_UPDATE
                             : ACCESS_WRITE);
    bind_span(task, PLACE(*a, at_points), step->at_points, precision,
              a->transposed ? ACCESS_READ : ACCESS_WRITE);
    task_bind_scratch(task, PLACE(*a, scratch), 2 * sizeof(double) * (size_t)(cube * a->lanes));
}

static void add_contraction(struct task *task, const struct basis_step *step,
                            const struct basis_arguments *a)
{
    const struct builtin kernel = basis_contraction(&step->basis->tensor, step->elements.precision);
    add_step(task, step, &kernel, (int64_t)a->count * a->components, a);
}

void basis_add_apply(struct task *task, const struct basis_step *step, elstar_mode mode)
{
    static const struct builtin weigh = {
        .cpu = basis_weigh_cpu, .file = FILE_NAME, .name = "basis_weigh"};
    const struct basis_arguments a = arguments_for(step, mode);
    if (mode == ELSTAR_WEIGHT)
        add_step(task, step, &weigh, (int64_t)a.count * basis_power(a.points, a.dimension), &a);
    else
        add_contraction(task, step, &a);
}

void basis_add_transpose(struct task *task, const struct basis_step *step, elstar_mode mode,
                         bool add)
{
    struct basis_arguments a = arguments_for(step, mode);
    a.transposed = true;
    a.add = add;
    add_contraction(task, step, &a);
}

void basis_add_diagonal(struct task *task, const struct basis_step *step, elstar_mode test_mode,
                        int component, int trial_direction)
{
    struct basis_arguments a = arguments_for(step, test_mode);
    for (int t = 0; t < a.terms; t++)
        for (int axis = 0; axis < a.dimension; axis++) /* by the number of derivatives along it */
            a.matrices[t][axis] += BASIS_VALUES_SQUARED + (axis == trial_direction);
    a.components = 1;
    a.first_node_array = a.first_point_array = component;
    a.transposed = a.add = true;
    add_contraction(task, step, &a);
}

void basis_add_pairs(struct task *task, elstar_precision precision, struct basis_pairs_arguments a,
                     const struct basis_pairs *pairs, int32_t first_element,
                     const struct loaded_basis *test, const struct loaded_basis *trial,
                     struct span response, struct span diagonal)
{
    static const struct builtin kernel = {
        .cpu = basis_pairs_cpu, .file = FILE_NAME, .name = "basis_pairs"};
    const struct cost cost = {.flops = (double)pairs->rows.bytes * a.points_per_element};
    builtin_add_step(task, &kernel, precision, a.count, cost, &a, sizeof a);
    task_bind(task, PLACE(a, starts), &pairs->starts, first_element * (int64_t)sizeof(uint32_t),
              ACCESS_READ);
    task_bind(task, PLACE(a, rows), &pairs->rows, 0, ACCESS_READ);
    task_bind(task, PLACE(a, columns), &pairs->columns, 0, ACCESS_READ);
    task_bind(task, PLACE(a, test.table), test ? &test->table : NULL, 0, ACCESS_READ);
    task_bind(task, PLACE(a, trial.table), trial ? &trial->table : NULL, 0, ACCESS_READ);
    bind_span(task, PLACE(a, response), response, precision, ACCESS_READ);
    bind_span(task, PLACE(a, diagonal), diagonal, precision, ACCESS_UPDATE);
}

void basis_add_unit(struct task *task, struct elements elements, int points, int arrays, int chosen,
                    const struct buffer *at_points)
{
    static const struct builtin kernel = {
        .cpu = basis_unit_cpu, .file = FILE_NAME, .name = "basis_unit"};
    const struct basis_unit_arguments a = {.count = elements.count,
                                           .lanes = elements.lanes,
                                           .points = points,
                                           .arrays = arrays,
                                           .chosen = chosen};
    builtin_add_step(task, &kernel, elements.precision, (int64_t)a.count * points,
                     (struct cost){.bytes = (double)at_points->bytes}, &a, sizeof a);
    task_bind(task, PLACE(a, at_points), at_points, 0, ACCESS_WRITE);
}
