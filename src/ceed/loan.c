/* Lends libCEED's arrays to Elstar, and tells when a vector has to be copied again. */
#include "loan.h"

#include <elstar/cuda.h>

int check_length(CeedVector vector, int64_t needed, CeedSize *length)
{
    FAIL_UNLESS(vector && vector != CEED_VECTOR_NONE && vector != CEED_VECTOR_ACTIVE,
                "it needs a vector of length %lld, and was given none", (long long)needed);
    TRY(CeedVectorGetLength(vector, length));
    FAIL_UNLESS(*length >= needed, "it needs a vector of length %lld, and was given one of %lld",
                (long long)needed, (long long)*length);
    return 0;
}

int loan_begin(const struct plugin *plugin, CeedVector original, enum access access,
               elstar_layout *layout, struct loan *loan)
{
    elstar_layout_info info = {.size = sizeof info};
    CeedSize length = 0;
    TRY_ELSTAR(elstar_layout_describe(layout, &info));
    TRY(check_length(original, info.length, &length));
    if (access == OVERWRITE && length > info.length) {
        TRY(CeedVectorSetValue(original, 0));
        access = UPDATE;
    }
    TRY(access == READ
            ? CeedVectorGetArrayRead(original, plugin->memory, (const double **)&loan->array)
        : access == UPDATE ? CeedVectorGetArray(original, plugin->memory, &loan->array)
                           : CeedVectorGetArrayWrite(original, plugin->memory, &loan->array));
    loan->original = original;
    loan->access = access;
    loan->length = info.length;
    /* libCEED's CUDA backends leave their work on the default stream. */
    return result_of(plugin->memory == CEED_MEM_HOST
                         ? elstar_vector_borrow(layout, loan->array, &loan->vector)
                         : elstar_vector_borrow_cuda(layout, loan->array, NULL, &loan->vector));
}

static int restore(struct loan *loan, elstar_status *status)
{
    struct loan ended = *loan;
    *loan = (struct loan){0};
    *status = ended.vector ? elstar_vector_give_back(ended.vector) : ELSTAR_OK;
    if (!ended.original)
        return 0;
    return ended.access == READ
               ? CeedVectorRestoreArrayRead(ended.original, (const double **)&ended.array)
               : CeedVectorRestoreArray(ended.original, &ended.array);
}

int loan_end(struct loan *loan)
{
    elstar_status status = ELSTAR_OK;
    TRY(restore(loan, &status));
    return result_of(status);
}

void loan_abandon(struct loan *loan)
{
    elstar_status ignored = ELSTAR_OK;
    restore(loan, &ignored);
}

int loan_fetch(const struct plugin *plugin, CeedVector from, bool once, elstar_vector *to)
{
    SCOPED_LOAN struct loan loan = {0};
    elstar_layout *layout = NULL;
    TRY_ELSTAR(elstar_vector_layout(to, &layout));
    TRY(loan_begin(plugin, from, READ, layout, &loan));
    TRY_ELSTAR(once && plugin->memory == CEED_MEM_HOST
                   ? elstar_vector_write(to, loan.length, loan.array)
                   : elstar_vector_copy(loan.vector, to));
    return loan_end(&loan);
}

int loan_deliver(const struct plugin *plugin, elstar_vector *from, bool add, bool once,
                 CeedVector to)
{
    SCOPED_LOAN struct loan loan = {0};
    elstar_layout *layout = NULL;
    TRY_ELSTAR(elstar_vector_layout(from, &layout));
    TRY(loan_begin(plugin, to, add ? UPDATE : OVERWRITE, layout, &loan));
    TRY_ELSTAR(add ? elstar_vector_axpby(1, from, 1, loan.vector)
               : once && plugin->memory == CEED_MEM_HOST
                   ? elstar_vector_read(from, loan.length, loan.array)
                   : elstar_vector_copy(from, loan.vector));
    return loan_end(&loan);
}

int stamp_take(const struct plugin *plugin, CeedVector vector, struct stamp old, struct stamp *now,
               bool *changed)
{
    /* The program can write to an array that it has lent, and libCEED does not learn of it. */
    bool on_host = false, on_device = false;
    TRY(CeedVectorHasBorrowedArrayOfType(vector, CEED_MEM_HOST, &on_host));
    if (plugin->memory == CEED_MEM_DEVICE)
        TRY(CeedVectorHasBorrowedArrayOfType(vector, CEED_MEM_DEVICE, &on_device));
    now->trusted = !on_host && !on_device;
    TRY(CeedVectorGetState(vector, &now->state));
    *changed = !old.trusted || !now->trusted || old.state != now->state;
    return now->trusted && !old.trusted ? count_all_changes(plugin->ceed, vector) : 0;
}
