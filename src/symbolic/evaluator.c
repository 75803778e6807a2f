/* Evaluates expressions on the host. */
#include "symbolic/listing.h"

struct evaluator {
    object object;
    int root_count;
    struct listing listing;
};

static void clear_evaluator(void *data)
{
    listing_clear(&((evaluator *)data)->listing);
}

elstar_status evaluator_create(const graph *source, int count, const expr *roots, evaluator **self)
{
    SCOPED_OBJECT evaluator *made = NULL;
    TRY(OBJECT_CREATE(made, clear_evaluator));
    made->root_count = count;
    TRY(listing_make(source, count, roots, &made->listing));
    *self = TAKE(made);
    return ELSTAR_OK;
}

int64_t evaluator_scratch_length(const evaluator *self)
{
    return self->listing.count;
}

void evaluator_run(const evaluator *self, const double *variables, double *scratch, double *results)
{
    for (int64_t i = 0; i < self->listing.count; i++) {
        const struct listing_line *line = &self->listing.lines[i];
        const int *at = line->operands;
        if (line->operation == OP_CONSTANT)
            scratch[i] = line->value;
        else if (line->operation == OP_VARIABLE)
            scratch[i] = variables[(int)line->value];
        else
            scratch[i] =
                operation_compute(line->operation, scratch[at[0]], scratch[at[1]], scratch[at[2]]);
    }
    for (int i = 0; i < self->root_count; i++)
        results[i] = scratch[self->listing.roots[i]];
}
