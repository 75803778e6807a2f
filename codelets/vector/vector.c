/* The vector family's commands. */
#include "codelets/vector/vector.h"

#define ENTRIES_FILE "codelets/vector/vector_cuda.cu"
#define SUMS_FILE "codelets/vector/sums_cuda.cu"
#define CG_FILE "codelets/vector/cg_cuda.cu"

_Static_assert((int)VECTOR_THREADS == BUILTIN_THREADS, "the kernels are launched as built-in ones");
enum { ENTRIES_PER_BLOCK = VECTOR_PER_THREAD * VECTOR_THREADS };

#define STREAMING(path, kernel)                                                                    \
    {                                                                                              \
        .cpu = kernel##_cpu, .file = (path), .name = #kernel,                                      \
        .launch.most_merged = ELSTAR_MOST_MERGED, .launch.items_per_block = ENTRIES_PER_BLOCK      \
    }
#define REDUCING(path, kernel)                                                                     \
    {                                                                                              \
        .cpu = kernel##_cpu, .file = (path), .name = #kernel,                                      \
        .launch.most_merged = ELSTAR_MOST_MERGED, .launch.items_per_block = ENTRIES_PER_BLOCK,     \
        .launch.most_blocks = VECTOR_MOST_BLOCKS                                                   \
    }

#define IN_ONE_WARP(path, kernel)                                                                  \
    {                                                                                              \
        .cpu = kernel##_cpu, .file = (path), .name = #kernel, .launch.threads = WARP               \
    }

_Static_assert((int)PART_WORDS == WARP, "a thread joins each word");
_Static_assert(ELSTAR_MOST_MERGED * sizeof(struct reduction_scratch) <= CUDA_SCRATCH_BYTES,
               "each merged reduction has its own scratch memory");

static struct cost streams(int count, int64_t entries, elstar_precision precision)
{
    return (struct cost){.bytes = count * (double)entries * (double)scalar_bytes(precision)};
}

void vector_add_update(struct commands *commands, struct vector_update update)
{
    static const struct builtin kernel = STREAMING(ENTRIES_FILE, vector_update);
    if (update.count <= 0)
        return;
    const struct vector_update_arguments u = {.count = update.count,
                                              .alpha = update.alpha,
                                              .beta = update.beta,
                                              .operation = (int32_t)update.operation};
    builtin_add(commands, &kernel, update.precision, u.count,
                streams(1 + !!update.a.buffer + !!update.b.buffer, u.count, update.precision), &u,
                sizeof u);
    bind_span(commands, PLACE(u, a), update.a, update.precision, ACCESS_READ);
    bind_span(commands, PLACE(u, b), update.b, update.precision, ACCESS_READ);
    for (int i = 0; i < 2; i++) {
        commands_bind(commands, PLACE(u, ratios[i].numerator), update.ratios[i][0], 0, ACCESS_READ);
        commands_bind(commands, PLACE(u, ratios[i].denominator), update.ratios[i][1], 0,
                      ACCESS_READ);
    }
    const bool sets = update.operation < VECTOR_ROW_SIZES &&
                      u.count * (int64_t)scalar_bytes(update.precision) == update.y.buffer->bytes;
    bind_span(commands, PLACE(u, y), update.y, update.precision,
              sets ? ACCESS_WRITE : ACCESS_UPDATE);
}

void vector_add_cast(struct commands *commands, const struct buffer *x, const struct buffer *y,
                     int64_t count, elstar_precision precision)
{
    static const struct builtin kernel = STREAMING(ENTRIES_FILE, vector_cast);
    const struct vector_cast_arguments c = {.count = count};
    if (count <= 0)
        return;
    builtin_add(commands, &kernel, precision, count, streams(3, count, ELSTAR_SINGLE), &c,
                sizeof c);
    commands_bind(commands, PLACE(c, x), x, 0, ACCESS_READ);
    commands_bind(commands, PLACE(c, y), y, 0, ACCESS_WRITE);
}

void chebyshev_add_step(struct commands *commands, struct chebyshev_batch batch)
{
    static const struct builtin kernel = STREAMING(ENTRIES_FILE, chebyshev_step);
    const struct chebyshev_arguments a = {.count = batch.count,
                                          .momentum = batch.momentum,
                                          .step = batch.step,
                                          .iterates = !!batch.x + !!batch.previous};
    if (a.count <= 0)
        return;
    builtin_add(commands, &kernel, batch.precision, a.count,
                streams(3 + !!batch.q + a.iterates, a.count, batch.precision), &a, sizeof a);
    commands_bind(commands, PLACE(a, x), batch.x, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, previous), batch.previous, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, q), batch.q, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, b), batch.b, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, inverse_diagonal), batch.inverse_diagonal, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, y), batch.y, 0, ACCESS_WRITE);
}

void vector_add_reduction(struct commands *commands, enum vector_reduction reduction, double scale,
                          elstar_precision precision, struct span a, const struct buffer *b,
                          int64_t count, struct span result)
{
    static const struct builtin kernel = REDUCING(SUMS_FILE, vector_reduce);
    const struct vector_reduce_arguments r = {
        .count = count, .scale = scale, .reduction = (int32_t)reduction};
    builtin_add(commands, &kernel, precision, count, streams(1 + !!b, count, precision), &r,
                sizeof r);
    bind_span(commands, PLACE(r, a), a, precision, ACCESS_READ);
    commands_bind(commands, PLACE(r, b), b, 0, ACCESS_READ);
    bind_span(commands, PLACE(r, result), result, ELSTAR_DOUBLE, ACCESS_WRITE);
    commands_bind_scratch(commands, PLACE(r, scratch), 0);
}

void terms_bind(struct commands *commands, size_t place, struct terms terms)
{
    const struct reduction_terms t = {0};
    for (int i = 0; i < terms.count; i++)
        commands_bind(commands, place + PLACE(t, parts[i]), terms.parts[i], 0, ACCESS_READ);
}

void number_add_join(struct commands *commands, struct terms terms, const struct span *results)
{
    static const struct builtin kernel = IN_ONE_WARP(SUMS_FILE, number_join);
    for (int first = 0; first == 0 || first < terms.count; first += MOST_TERMS) {
        struct terms some = terms;
        some.parts += first;
        some.count = MIN(terms.count - first, MOST_TERMS);
        const struct number_join_arguments a = {
            .terms = terms_unbound(some), .words = terms.words, .continued = first > 0};
        builtin_add(commands, &kernel, terms.precision, 1, (struct cost){0}, &a, sizeof a);
        terms_bind(commands, PLACE(a, terms), some);
        for (int word = 0; word < terms.words; word++)
            bind_span(commands, PLACE(a, results[word]), results[word], ELSTAR_DOUBLE,
                      ACCESS_WRITE);
    }
}

void number_add_computation(struct commands *commands, enum number_operation operation,
                            double value, const struct buffer *a, const struct buffer *b,
                            const struct buffer *result)
{
    static const struct builtin kernel = IN_ONE_WARP(SUMS_FILE, number_compute);
    const struct number_compute_arguments n = {.value = value, .operation = (int32_t)operation};
    builtin_add(commands, &kernel, ELSTAR_DOUBLE, 1, (struct cost){0}, &n, sizeof n);
    commands_bind(commands, PLACE(n, a), a, 0, ACCESS_READ);
    commands_bind(commands, PLACE(n, b), b, 0, ACCESS_READ);
    commands_bind(commands, PLACE(n, result), result, 0, ACCESS_WRITE);
}

void cg_add_residual(struct commands *commands, const struct cg_batch *batch, bool first)
{
    static const struct builtin kernel = REDUCING(CG_FILE, cg_residual);
    const struct cg_arguments a = {.count = batch->count, .owned = batch->owned, .first = first};
    builtin_add(commands, &kernel, batch->precision, a.count,
                streams(3 + !!batch->inverse_diagonal, a.count, batch->precision), &a, sizeof a);
    commands_bind(commands, PLACE(a, state), first ? NULL : batch->state, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, q), batch->q, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, inverse_diagonal), batch->inverse_diagonal, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, r), batch->r, 0, ACCESS_UPDATE);
    commands_bind(commands, PLACE(a, sums), batch->sums, 0, ACCESS_WRITE);
    commands_bind_scratch(commands, PLACE(a, scratch), 0);
}

void cg_add_direction(struct commands *commands, const struct cg_batch *batch)
{
    static const struct builtin kernel = STREAMING(CG_FILE, cg_direction);
    const struct cg_arguments a = {.count = batch->count};
    builtin_add(commands, &kernel, batch->precision, a.count,
                streams(5 + !!batch->inverse_diagonal, a.count, batch->precision), &a, sizeof a);
    commands_bind(commands, PLACE(a, state), batch->state, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, r), batch->z, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, inverse_diagonal), batch->inverse_diagonal, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, x), batch->x, 0, ACCESS_UPDATE);
    commands_bind(commands, PLACE(a, p), batch->p, 0, ACCESS_UPDATE);
}

void cg_add_advance(struct commands *commands, enum cg_stage stage, struct cg_settings settings,
                    struct terms terms, const struct buffer *state, const struct buffer *report)
{
    static const struct builtin kernel = IN_ONE_WARP(CG_FILE, cg_advance);
    const struct cg_advance_arguments a = {.terms = terms_unbound(terms),
                                           .settings = settings,
                                           .words = terms.words,
                                           .stage = (int32_t)stage};
    builtin_add(commands, &kernel, terms.precision, 1, (struct cost){0}, &a, sizeof a);
    terms_bind(commands, PLACE(a, terms), terms);
    commands_bind(commands, PLACE(a, state), state, 0, ACCESS_UPDATE);
    commands_bind(commands, PLACE(a, report), report, 0, ACCESS_WRITE);
}
