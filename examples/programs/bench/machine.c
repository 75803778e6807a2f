/* What the benchmark measures of the machine: its bandwidth. */
#include "bench/machine.h"

#include "common/program.h"
#include "common/run.h"

/* Vectors of 512 MiB, which no cache holds. Up to four ranks share one. */
enum { STREAM_CELLS = 16384, STREAM_POINTS = 512, STREAM_COMPONENTS = 8, MOST_SHARES = 4 };

typedef struct stream {
    elstar_vector *from, *to; /**< without `to`, it reads */
} stream;

static void run_stream(void *state, int64_t count)
{
    const stream *vectors = state;
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        check(vectors->to ? elstar_vector_copy(vectors->from, vectors->to)
                          : elstar_vector_sum(vectors->from, &sum));
    if (vectors->to)
        check(elstar_vector_wait(vectors->to));
}

figure machine_bandwidth(elstar_runtime *runtime, schedule plan)
{
    const bool copies = run_is_on_gpu(runtime);
    const int64_t cell_count =
        STREAM_CELLS / (ranks_count() < MOST_SHARES ? ranks_count() : MOST_SHARES);
    const int64_t bytes_per_cell =
        (copies ? 2 : 1) * (int64_t)sizeof(double) * STREAM_POINTS * STREAM_COMPONENTS;
    elstar_partition *cells = NULL;
    elstar_restriction *points = NULL;
    elstar_layout *layout = NULL;
    check(elstar_partition_create(runtime,
                                  ELSTAR_OPTIONS(elstar_partition_options, .cell_count = cell_count,
                                                 .bytes_per_cell = bytes_per_cell),
                                  &cells));
    check(elstar_restriction_create_strided(cells,
                                            ELSTAR_OPTIONS(elstar_strided_options,
                                                           .nodes_per_element = STREAM_POINTS,
                                                           .components = STREAM_COMPONENTS),
                                            &points));
    check(elstar_restriction_layout(points, &layout));
    stream vectors = {NULL, NULL};
    check(elstar_vector_create(layout, &vectors.from));
    check(elstar_vector_fill(vectors.from, 1));
    if (copies)
        check(elstar_vector_create(layout, &vectors.to));

    run_stream(&vectors, 1);
    const figure seconds =
        timing_of_apply((contestant){.state = &vectors, .apply = run_stream}, plan);
    elstar_vector_destroy(vectors.to);
    elstar_vector_destroy(vectors.from);
    elstar_restriction_destroy(points);
    elstar_partition_destroy(cells);
    return figure_ratio(figure_exact(ranks_sum((double)(bytes_per_cell * cell_count))), seconds);
}
