/* The split-form family's terms by themselves, on fluxes that are stored. */
#ifndef ELSTAR_CODELETS_STORED_H
#define ELSTAR_CODELETS_STORED_H

#include "codelets/builtin.h"
#include "codelets/split_form/stored_kernel.h"

/* One batch. The members are those of stored_arguments, and what a term does without is NULL. */
struct stored_step {
    enum stored_term term;
    struct cell_extents shape;
    elstar_precision precision;
    int variables;
    bool add;
    double inverse_weight;
    const struct buffer *matrix, *fluxes, *metrics, *inverse_jacobian, *result;
};

void stored_add_term(struct commands *commands, const struct stored_step *step);

extern const cpu_kernel stored_divergence_cpu[2], stored_mapped_divergence_cpu[2];
extern const cpu_kernel stored_surface_cpu[2];

#endif
