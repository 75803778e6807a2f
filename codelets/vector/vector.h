/* The vector family: updates, reductions, and the commands of the solvers. */
#ifndef ELSTAR_CODELETS_VECTOR_H
#define ELSTAR_CODELETS_VECTOR_H

#include <math.h>

#include "codelets/builtin.h"
#include "codelets/vector/cg_kernel.h"

struct vector_update {
    enum vector_operation operation;
    double alpha, beta;
    /* Numbers that multiply and divide alpha, and then beta. Any may be NULL. */
    const struct buffer *ratios[2][2];
    struct span a, b, y;
    int64_t count;
    elstar_precision precision;
};

/* What it does not write of y's buffer is kept, unless the task overwrites that buffer. */
void vector_add_update(struct commands *commands, struct vector_update update);

/* Sets all of y, which has this precision, from x, which has the other. */
void vector_add_cast(struct commands *commands, const struct buffer *x, const struct buffer *y,
                     int64_t count, elstar_precision precision);

/* As chebyshev_arguments. Vectors that are 0 are NULL. */
struct chebyshev_batch {
    const struct buffer *y, *x, *previous, *q, *b, *inverse_diagonal;
    int64_t count;
    double momentum, step;
    elstar_precision precision;
};

void chebyshev_add_step(struct commands *commands, struct chebyshev_batch batch);

/* Sets the double `result.first`. */
void vector_add_reduction(struct commands *commands, enum vector_reduction reduction, double scale,
                          elstar_precision precision, struct span a, const struct buffer *b,
                          int64_t count, struct span result);

/* The parts of a reduction, each of `words` doubles. */
struct terms {
    const struct buffer *const *parts;
    int count, words;
    bool largest;
    elstar_precision precision; /* of the vectors, whose kernels are loaded anyway */
};

/* For the struct reduction_terms at `place`. There may be up to MOST_TERMS. */
static inline struct reduction_terms terms_unbound(struct terms terms)
{
    return (struct reduction_terms){.count = terms.count, .largest = terms.largest};
}

void terms_bind(struct commands *commands, size_t place, struct terms terms);

/* Joins any number of terms, into one span of doubles for each word. */
void number_add_join(struct commands *commands, struct terms terms, const struct span *results);

/* `a` and `b` may be NULL. */
void number_add_computation(struct commands *commands, enum number_operation operation,
                            double value, const struct buffer *a, const struct buffer *b,
                            const struct buffer *result);

/* One batch of the solver's vectors. `sums` is a part of a reduction. */
struct cg_batch {
    const struct buffer *state, *sums, *x, *r, *z, *p, *q, *inverse_diagonal;
    int64_t count, owned;
    elstar_precision precision;
};

void cg_add_residual(struct commands *commands, const struct cg_batch *batch, bool first);
void cg_add_direction(struct commands *commands, const struct cg_batch *batch);

/* As cg_advance_arguments. If `report` is not NULL, it gets a copy of the new state. */
void cg_add_advance(struct commands *commands, enum cg_stage stage, struct cg_settings settings,
                    struct terms terms, const struct buffer *state, const struct buffer *report);

extern const cpu_kernel vector_update_cpu[2], vector_cast_cpu[2], vector_reduce_cpu[2];
extern const cpu_kernel chebyshev_step_cpu[2], number_join_cpu[2], number_compute_cpu[2];
extern const cpu_kernel cg_residual_cpu[2], cg_direction_cpu[2], cg_advance_cpu[2];

#endif
