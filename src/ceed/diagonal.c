/* The diagonal, and the blocks that couple the components of each node. */
#include "operator.h"

struct request {
    CeedVector result;
    bool blocks;
};

struct columns {
    int count;
    elstar_vector **items;
    elstar_mirror *mirror;
    elstar_layout *plain;
};

static void columns_clear(struct columns *columns)
{
    for (int c = 0; columns->items && c < columns->count; c++)
        elstar_vector_destroy(columns->items[c]);
    free(columns->items);
    elstar_mirror_destroy(columns->mirror);
    elstar_layout_destroy(columns->plain);
}

static int check_components(const struct translation *self)
{
    for (int u = 0; u < self->use_count; u++) {
        CeedInt components = 0;
        CeedRestrictionType type = CEED_RESTRICTION_STANDARD;
        TRY(CeedElemRestrictionGetNumComponents(self->uses[u].original, &components));
        TRY(CeedElemRestrictionGetType(self->uses[u].original, &type));
        DECLINE_UNLESS(self->uses[u].store != self->y ||
                           (components == self->stores[self->y].components &&
                            type != CEED_RESTRICTION_STRIDED),
                       "point blocks need offsets, and components that are interlaced or blocked "
                       "over the whole vector");
    }
    return 0;
}

/* libCEED's blocks are [node][row][column]. */
static int add_blocks(struct translation *self, CeedVector result)
{
    const struct store *store = &self->stores[self->y];
    const int64_t size = store->components;
    struct columns columns __attribute__((cleanup(columns_clear))) = {.count = store->components};
    SCOPED_LOAN struct loan loan = {0};
    SCOPED int64_t *places = NULL;
    elstar_layout_info info = {.size = sizeof info};
    TRY(check_components(self));
    TRY_ELSTAR(elstar_layout_describe(store->layout, &info));
    TRY_ALLOCATE(columns.items, size);
    TRY_ALLOCATE(places, info.length);
    for (int c = 0; c < size; c++) {
        TRY_ELSTAR(elstar_vector_create(store->layout, &columns.items[c]));
        TRY_ELSTAR(elstar_operator_block_diagonal(self->made, c, columns.items[c]));
    }
    for (int c = 0; c < size; c++)
        TRY_ELSTAR(elstar_vector_wait(columns.items[c]));
    TRY_ELSTAR(elstar_layout_create_plain(self->plugin->runtime, info.length * size, ELSTAR_DOUBLE,
                                          &columns.plain));
    TRY(loan_begin(self->plugin, result, UPDATE, columns.plain, &loan));
    const int64_t nodes = info.length / size;
    for (int c = 0; c < size; c++) {
        for (int64_t i = 0; i < info.length; i++)
            places[i] =
                (store->ordering == ELSTAR_BLOCKED ? i % nodes * size + i / nodes : i) * size + c;
        elstar_mirror_destroy(columns.mirror);
        columns.mirror = NULL;
        TRY_ELSTAR(elstar_mirror_create(
            self->plugin->runtime,
            ELSTAR_OPTIONS(elstar_mirror_options, .count = info.length, .indices64 = places),
            &columns.mirror));
        TRY_ELSTAR(elstar_mirror_scatter(columns.mirror, 1, columns.items[c], 0, loan.vector));
    }
    return loan_end(&loan);
}

static int on_elstar(struct operator_data *self, const void *arguments)
{
    const struct request *request = arguments;
    struct translation *translation = self->translation;
    elstar_vector *diagonal = NULL;
    if (!translation->made)
        return 0;
    DECLINE_UNLESS(translation->y != NO_STORE, "it has no active output");
    if (request->blocks)
        return add_blocks(translation, request->result);
    TRY(translation_work(translation, &diagonal));
    TRY_ELSTAR(elstar_operator_diagonal(translation->made, diagonal));
    TRY_ELSTAR(elstar_vector_wait(diagonal));
    return loan_deliver(self->plugin, diagonal, true, false, request->result);
}

static int add_to(CeedOperator op, const struct request *request)
{
    return request->blocks
               ? CeedOperatorLinearAssembleAddPointBlockDiagonal(op, request->result,
                                                                 CEED_REQUEST_IMMEDIATE)
               : CeedOperatorLinearAssembleAddDiagonal(op, request->result, CEED_REQUEST_IMMEDIATE);
}

static int on_members(const struct members *members, const void *arguments)
{
    for (CeedInt m = 0; m < members->count; m++)
        TRY(add_to(members->items[m], arguments));
    return 0;
}

static int on_libceed(struct operator_data *self, CeedOperator fallback, const void *arguments)
{
    (void)self;
    return add_to(fallback, arguments);
}

static const struct call call = {on_elstar, on_members, on_libceed};

int operator_add_diagonal(CeedOperator op, CeedVector result, CeedRequest *request)
{
    (void)request;
    return operator_call(op, &call, &(struct request){result, false});
}

int operator_add_blocks(CeedOperator op, CeedVector result, CeedRequest *request)
{
    (void)request;
    return operator_call(op, &call, &(struct request){result, true});
}
