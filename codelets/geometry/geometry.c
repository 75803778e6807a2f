/* The geometry family's steps. */
#include "codelets/geometry/geometry.h"

#define FILE_NAME "codelets/geometry/geometry_cuda.cu"

/* A step that reads `input`, takes so many derivatives at each node, and sets the results from
 * `first` to before `end`. */
struct pass {
    const struct builtin *kernel;
    const struct buffer *input;
    int derivatives, first, end;
};

static void add_pass(struct task *task, const struct geometry_step *step, struct pass pass,
                     const struct buffer *potential)
{
    const struct geometry_arguments a = {.shape = step->shape};
    const int64_t items = (int64_t)a.shape.count * a.shape.nodes;
    struct cost cost = {.bytes = (double)pass.input->bytes,
                        .flops = 3.0 * a.shape.n * pass.derivatives * (double)items};
    for (int i = pass.first; i < pass.end; i++)
        cost.bytes += step->results[i] ? (double)step->results[i]->bytes : 0;
    cost.bytes += pass.input == potential ? 0 : (double)potential->bytes;
    builtin_add_step(task, pass.kernel, step->precision, items, cost, &a, sizeof a);
    task_bind(task, PLACE(a, table), step->table, 0, ACCESS_READ);
    for (int i = pass.first; i < pass.end; i++)
        task_bind(task, PLACE(a, results[i]), step->results[i], 0, ACCESS_WRITE);
}

void geometry_add(struct task *task, const struct geometry_step *step, struct buffer *temporary)
{
    static const struct builtin map = {
        .cpu = geometry_map_cpu, .file = FILE_NAME, .name = "geometry_map"};
    static const struct builtin curl = {
        .cpu = geometry_curl_cpu, .file = FILE_NAME, .name = "geometry_curl"};
    const struct cell_shape shape = step->shape;
    const int d = shape.dimension;
    const bool with_curl =
        d == 3 && (step->results[GEOMETRY_METRICS] || step->results[GEOMETRY_NORMALS] ||
                   step->results[GEOMETRY_AREAS]);
    if (with_curl)
        task_try(task,
                 buffer_create(temporary, 9 * (int64_t)shape.count * shape.nodes, sizeof(double)));

    add_pass(task, step,
             (struct pass){&map, step->coordinates, d * d, 0,
                           with_curl ? GEOMETRY_METRICS : GEOMETRY_RESULTS},
             temporary);
    task_bind(task, offsetof(struct geometry_arguments, coordinates), step->coordinates, 0,
              ACCESS_READ);
    task_bind(task, offsetof(struct geometry_arguments, folded), step->folded, 0, ACCESS_UPDATE);
    if (!with_curl)
        return;
    task_bind(task, offsetof(struct geometry_arguments, potential), temporary, 0, ACCESS_WRITE);

    add_pass(task, step, (struct pass){&curl, temporary, 18, GEOMETRY_METRICS, GEOMETRY_RESULTS},
             temporary);
    task_bind(task, offsetof(struct geometry_arguments, potential), temporary, 0, ACCESS_READ);
}
