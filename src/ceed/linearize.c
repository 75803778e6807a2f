/* CeedOperatorLinearAssembleQFunction(): the qfunction's matrix at each point. */
#include "operator.h"

/* The two are made if they are NULL. */
struct request {
    CeedVector *result;
    CeedElemRestriction *restriction;
};

static int count_components(CeedOperator op, CeedInt *components)
{
    struct fields fields;
    CeedInt sizes[2] = {0, 0};
    TRY(fields_of(op, &fields));
    for (int f = 0; f < fields.count; f++)
        if (fields.items[f].vector == CEED_VECTOR_ACTIVE)
            sizes[fields.items[f].is_output] += fields.items[f].size;
    *components = sizes[0] * sizes[1];
    FAIL_UNLESS(*components > 0, "assembling its qfunction needs an active input and output");
    return 0;
}

/* libCEED's own assembly takes the strides of the result to be those of its element vector. */
static int create_restriction(const struct operator_data *self, CeedElemRestriction *restriction)
{
    Ceed ceed = self->plugin->ceed;
    CeedElemRestriction places = NULL;
    CeedVector coordinates = NULL;
    CeedInt elements = 0, points = 0, components = 0;
    const CeedInt *offsets = NULL;
    TRY(count_components(self->op, &components));
    TRY(CeedOperatorGetNumElements(self->op, &elements));
    TRY(points_of(self->op, &places, &coordinates));
    if (!places) {
        TRY(CeedOperatorGetNumQuadraturePoints(self->op, &points));
        return CeedElemRestrictionCreateStrided(ceed, elements, points, components,
                                                (CeedSize)elements * points * components,
                                                CEED_STRIDES_BACKEND, restriction);
    }
    TRY(CeedElemRestrictionGetNumPoints(places, &points));
    TRY(CeedElemRestrictionGetOffsets(places, CEED_MEM_HOST, &offsets));
    const int result = CeedElemRestrictionCreateAtPoints(
        ceed, elements, points, components, (CeedSize)points * components, CEED_MEM_HOST,
        CEED_COPY_VALUES, offsets, restriction);
    TRY(CeedElemRestrictionRestoreOffsets(places, &offsets));
    return result;
}

static void restriction_destroy_at(elstar_restriction **restriction)
{
    elstar_restriction_destroy(*restriction);
}

static int fill(const struct plugin *plugin, const struct term *term, const struct request *request)
{
    elstar_restriction *restriction __attribute__((cleanup(restriction_destroy_at))) = NULL;
    struct indices indices __attribute__((cleanup(indices_clear))) = {0};
    SCOPED_LOAN struct loan loan = {0};
    elstar_layout *layout = NULL;
    TRY(indices_read(plugin, *request->restriction, &indices));
    TRY(restriction_create_alone(term, &indices, &restriction));
    TRY_ELSTAR(elstar_restriction_layout(restriction, &layout));
    TRY(loan_begin(plugin, *request->result, OVERWRITE, layout, &loan));
    TRY_ELSTAR(elstar_operator_linearize(term->made, restriction, loan.vector));
    return loan_end(&loan);
}

static int on_elstar(struct operator_data *self, const void *arguments)
{
    const struct request *request = arguments;
    if (!*request->restriction) {
        TRY(create_restriction(self, request->restriction));
        TRY(CeedElemRestrictionCreateVector(*request->restriction, request->result, NULL));
    }
    return self->translation->made ? fill(self->plugin, self->translation->terms, request)
                                   : CeedVectorSetValue(*request->result, 0);
}

static int on_libceed(struct operator_data *self, CeedOperator fallback, const void *arguments)
{
    const struct request *request = arguments;
    CeedVector values = NULL;
    CeedElemRestriction restriction = NULL;
    (void)self;
    if (!*request->restriction)
        return CeedOperatorLinearAssembleQFunction(fallback, request->result, request->restriction,
                                                   CEED_REQUEST_IMMEDIATE);
    TRY(CeedOperatorLinearAssembleQFunction(fallback, &values, &restriction,
                                            CEED_REQUEST_IMMEDIATE));
    const int result = CeedVectorCopy(values, *request->result);
    CeedVectorDestroy(&values);
    CeedElemRestrictionDestroy(&restriction);
    return result;
}

static const struct call call = {.on_elstar = on_elstar, .on_libceed = on_libceed};

int operator_linearize(CeedOperator op, CeedVector *result, CeedElemRestriction *restriction,
                       CeedRequest *request)
{
    (void)request;
    *result = NULL;
    *restriction = NULL;
    return operator_call(op, &call, &(struct request){result, restriction});
}

int operator_linearize_again(CeedOperator op, CeedVector result, CeedElemRestriction restriction,
                             CeedRequest *request)
{
    (void)request;
    return operator_call(op, &call, &(struct request){&result, &restriction});
}
