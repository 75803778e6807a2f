/* CeedOperatorApply() and CeedOperatorApplyAdd(). */
#include "operator.h"

struct application {
    CeedVector x, y;
    bool add;
};

static bool is_given(CeedVector vector)
{
    return vector && vector != CEED_VECTOR_NONE && vector != CEED_VECTOR_ACTIVE;
}

static int zero_passive_outputs(CeedOperator op, bool of_empty_members_only)
{
    struct members members;
    struct fields fields;
    bool empty = true;
    TRY(members_of(op, &members));
    for (CeedInt m = 0; members.composite && m < members.count; m++)
        TRY(zero_passive_outputs(members.items[m], of_empty_members_only));
    if (!members.composite && of_empty_members_only)
        TRY(is_empty(op, &empty));
    if (members.composite || !empty)
        return 0;
    TRY(fields_of(op, &fields));
    for (int f = 0; f < fields.count; f++)
        if (fields.items[f].is_output && is_given(fields.items[f].vector))
            TRY(CeedVectorSetValue(fields.items[f].vector, 0));
    return 0;
}

/* libCEED reads and writes in an order, on which a program may rely. Elstar has none. */
static int check_distinct(const struct translation *self, const struct application *a)
{
    CeedVector x = self->x == NO_STORE ? NULL : a->x;
    bool distinct = !is_given(a->y) || a->y != x;
    for (const struct store *s = self->stores; s < self->stores + self->store_count; s++) {
        if (!s->copy)
            continue;
        distinct = distinct && s->vector != a->y && (!s->is_output || s->vector != x);
        for (const struct store *other = self->stores; other < s; other++)
            distinct = distinct && (other->vector != s->vector || other->is_output == s->is_output);
    }
    DECLINE_UNLESS(distinct, "one of its output vectors is also another of its vectors");
    return 0;
}

static bool is_passive_output(const struct store *store)
{
    return store->copy && store->is_output;
}

/* y is one of Elstar's vectors, or borrowed, or NULL. */
static int submit(struct translation *self, bool add, elstar_vector *x, elstar_vector *y)
{
    const struct store *end = self->stores + self->store_count;
    for (const struct store *store = self->stores; add && store < end; store++)
        if (is_passive_output(store))
            TRY_ELSTAR(elstar_vector_fill(store->copy, 0));
    TRY_ELSTAR(add ? elstar_operator_apply_add(self->made, x, y)
                   : elstar_operator_apply(self->made, x, y));
    for (const struct store *store = self->stores; store < end; store++)
        if (is_passive_output(store))
            TRY_ELSTAR(elstar_vector_wait(store->copy));
    return 0;
}

static int run_on_loan(struct translation *self, const struct application *a, elstar_vector *x)
{
    SCOPED_LOAN struct loan y = {0};
    if (self->y != NO_STORE)
        TRY(loan_begin(self->plugin, a->y, a->add ? UPDATE : OVERWRITE,
                       self->stores[self->y].layout, &y));
    TRY(submit(self, a->add, x, y.vector));
    return loan_end(&y);
}

static int run_aside(struct translation *self, const struct application *a, bool once,
                     elstar_vector *x)
{
    elstar_vector *y = NULL;
    TRY(translation_work(self, &y));
    TRY(submit(self, false, x, y));
    TRY_ELSTAR(elstar_vector_wait(y));
    TRY(loan_deliver(self->plugin, y, a->add, once, a->y));
    if (once) {
        elstar_vector_destroy(self->work);
        self->work = NULL;
    }
    return 0;
}

/* A result is not added until it is known that no context was written, since libCEED would then
 * have to start from the old values. Data at points are mostly set up once. */
static int run(struct translation *self, const struct application *a)
{
    SCOPED_LOAN struct loan x = {0};
    const bool has_y = self->y != NO_STORE;
    const bool once =
        has_y && self->stores[self->y].is_point_data && self->stores[self->y].copy_count++ == 0;
    if (self->x != NO_STORE)
        TRY(loan_begin(self->plugin, a->x, READ, self->stores[self->x].layout, &x));
    TRY(once || (has_y && a->add && self->watched) ? run_aside(self, a, once, x.vector)
                                                   : run_on_loan(self, a, x.vector));
    TRY(loan_end(&x));
    for (struct store *store = self->stores; store < self->stores + self->store_count; store++)
        if (is_passive_output(store))
            TRY(loan_deliver(self->plugin, store->copy, a->add, store->copy_count++ == 0,
                             store->vector));
    return 0;
}

static int on_elstar(struct operator_data *self, const void *arguments)
{
    const struct application *a = arguments;
    struct translation *translation = self->translation;
    TRY(check_distinct(translation, a));
    if (!a->add) {
        TRY(zero_passive_outputs(self->op, true));
        if (translation->y == NO_STORE && is_given(a->y))
            TRY(CeedVectorSetValue(a->y, 0));
    }
    return translation->made ? run(translation, a) : 0;
}

static int on_members(const struct members *members, const void *arguments)
{
    const struct application *a = arguments;
    if (!a->add && is_given(a->y))
        TRY(CeedVectorSetValue(a->y, 0));
    for (CeedInt m = 0; !a->add && m < members->count; m++)
        TRY(zero_passive_outputs(members->items[m], false));
    for (CeedInt m = 0; m < members->count; m++)
        TRY(CeedOperatorApplyAdd(members->items[m], a->x, a->y, CEED_REQUEST_IMMEDIATE));
    return 0;
}

static int on_libceed(struct operator_data *self, CeedOperator fallback, const void *arguments)
{
    const struct application *a = arguments;
    (void)self;
    return a->add ? CeedOperatorApplyAdd(fallback, a->x, a->y, CEED_REQUEST_IMMEDIATE)
                  : CeedOperatorApply(fallback, a->x, a->y, CEED_REQUEST_IMMEDIATE);
}

static const struct call call = {on_elstar, on_members, on_libceed};

int operator_apply(CeedOperator op, CeedVector x, CeedVector y, CeedRequest *request)
{
    (void)request;
    return operator_call(op, &call, &(struct application){x, y, false});
}

int operator_apply_add(CeedOperator op, CeedVector x, CeedVector y, CeedRequest *request)
{
    (void)request;
    return operator_call(op, &call, &(struct application){x, y, true});
}
