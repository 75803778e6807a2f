/* What an operator remembers of the fields that regions have made. */
#include "space/origin.h"

struct origins {
    object counted;
    int64_t count, capacity;
    struct origin *items;
};

static void origins_clear(void *self)
{
    const struct origins *origins = self;
    for (int64_t i = 0; i < origins->count; i++)
        object_release(origins->items[i].elements);
    free(origins->items);
}

elstar_status origin_add_field(elstar_operator *op, const elstar_field *field, struct origin origin)
{
    SUBMISSION(submission, op->runtime);
    struct origins *origins = (struct origins *)op->origins;
    if (!origins)
        TRY(OBJECT_CREATE(origins, origins_clear));
    op->origins = &origins->counted;
    TRY(RESERVE(origins->items, origins->capacity, origins->count + 1));
    origin.index = origin.is_output ? op->outputs.count : op->inputs.count;
    TRY(origin.is_output ? elstar_operator_add_output(op, field)
                         : elstar_operator_add_input(op, field));
    object_retain(origin.elements);
    origins->items[origins->count++] = origin;
    return ELSTAR_OK;
}

const struct origin *origin_of(const elstar_operator *op, bool is_output, int64_t index)
{
    const struct origins *origins = (const struct origins *)op->origins;
    for (int64_t i = 0; origins && i < origins->count; i++)
        if (origins->items[i].is_output == is_output && origins->items[i].index == index)
            return &origins->items[i];
    return NULL;
}
