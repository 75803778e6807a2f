/* The geometry family's commands. */
#include "codelets/geometry/geometry.h"

#define FILE_NAME "codelets/geometry/geometry_cuda.cu"

/* The curl form goes through a batch in runs of cells whose potential takes about so much. That of
 * a whole batch would stay in StarPU's cache of freed buffers. */
enum { POTENTIAL_COMPONENTS = 9, POTENTIAL_BYTES = 4 << 20 };

/* Cells of a batch, from the start of a group of lanes on. */
struct run {
    struct commands *commands;
    const struct geometry_step *step;
    int32_t first, count;
};

static int64_t bytes_per_cell(const struct run *run, const struct buffer *array)
{
    return array ? array->bytes / run->step->shape.count : 0;
}

static void bind_cells(const struct run *run, size_t place, const struct buffer *array,
                       enum access access)
{
    commands_bind(run->commands, place, array, run->first * bytes_per_cell(run, array), access);
}

/* A command that takes so many derivatives at each node, and sets the results from `first` to
 * before `end`. */
static void add_pass(const struct run *run, const struct builtin *kernel, int derivatives,
                     int first, int end)
{
    const struct geometry_step *step = run->step;
    struct geometry_arguments a = {.shape = step->shape};
    a.shape.count = run->count;
    const int64_t items = (int64_t)run->count * a.shape.nodes;
    int64_t bytes = bytes_per_cell(run, step->coordinates);
    for (int i = first; i < end; i++)
        bytes += bytes_per_cell(run, step->results[i]);
    const struct cost cost = {.bytes = (double)(bytes * run->count),
                              .flops = 3.0 * a.shape.n * derivatives * (double)items};
    builtin_add(run->commands, kernel, step->precision, items, cost, &a, sizeof a);
    commands_bind(run->commands, PLACE(a, table), step->table, 0, ACCESS_READ);
    for (int i = first; i < end; i++)
        bind_cells(run, PLACE(a, results[i]), step->results[i], ACCESS_WRITE);
}

static void add_map(const struct run *run, int end)
{
    static const struct builtin map = {
        .cpu = geometry_map_cpu, .file = FILE_NAME, .name = "geometry_map"};
    const struct geometry_step *step = run->step;
    add_pass(run, &map, step->shape.dimension * step->shape.dimension, 0, end);
    bind_cells(run, offsetof(struct geometry_arguments, coordinates), step->coordinates,
               ACCESS_READ);
    bind_cells(run, offsetof(struct geometry_arguments, folded), step->folded, ACCESS_UPDATE);
}

static void add_map_and_curl(const struct run *run, const struct buffer *potential)
{
    static const struct builtin curl = {
        .cpu = geometry_curl_cpu, .file = FILE_NAME, .name = "geometry_curl"};
    const size_t place = offsetof(struct geometry_arguments, potential);
    add_map(run, GEOMETRY_METRICS);
    commands_bind(run->commands, place, potential, 0, ACCESS_WRITE);
    add_pass(run, &curl, 2 * POTENTIAL_COMPONENTS, GEOMETRY_METRICS, GEOMETRY_RESULTS);
    commands_bind(run->commands, place, potential, 0, ACCESS_READ);
}

void geometry_add(struct commands *commands, const struct geometry_step *step,
                  struct buffer *temporary)
{
    const struct cell_extents shape = step->shape;
    const bool with_curl =
        shape.dimension == 3 && (step->results[GEOMETRY_METRICS] ||
                                 step->results[GEOMETRY_NORMALS] || step->results[GEOMETRY_AREAS]);
    if (!with_curl) {
        add_map(&(struct run){commands, step, 0, shape.count}, GEOMETRY_RESULTS);
        return;
    }
    const int32_t per_cell = POTENTIAL_COMPONENTS * shape.nodes;
    const int32_t groups =
        MAX(1, POTENTIAL_BYTES / (int32_t)sizeof(double) / per_cell / shape.lanes);
    const int32_t length = MIN(shape.count, groups * shape.lanes);
    commands_try(commands, buffer_create(temporary, (int64_t)length * per_cell, sizeof(double)));
    for (int32_t first = 0; first < shape.count; first += length)
        add_map_and_curl(&(struct run){commands, step, first, MIN(length, shape.count - first)},
                         temporary);
}
