/* Gives each call on an operator to Elstar, or else hands it back to libCEED and says so. */
#include "operator.h"

#include <string.h>

static const char *label(const struct operator_data *self)
{
    return self->composite ? "of several members" : name_of(self->op);
}

/* Once for as long as the reason stays the same. */
static void report(struct operator_data *self, const char *event, const char *reason)
{
    if (self->reported && strcmp(self->reported, reason) == 0)
        return;
    fprintf(stderr, "elstar: libCEED operator %s %s: %s\n", label(self), event, reason);
    free(self->reported);
    self->reported = strdup(reason);
}

static int prepare(struct operator_data *self)
{
    bool fits = false;
    DECLINE_UNLESS(!self->refusal, "%s", self->refusal);
    if (self->translation)
        TRY(translation_fits(self->translation, &fits));
    if (fits)
        return translation_refresh(self->translation);
    translation_destroy(self->translation);
    self->translation = NULL;
    const int result = translation_create(self->plugin, self->op, &self->translation);
    if (result == DECLINED)
        self->refusal = strdup(result_reason());
    /* Elstar itself reports the other reasons. */
    if (result == 0 && self->translation->no_source)
        report(self, "runs staged, which is slower", self->translation->no_source);
    return result;
}

/* The fallback was made with the contexts that the qfunctions had then. */
static int find_fallback(const struct operator_data *self, CeedOperator *fallback)
{
    struct members ours, theirs;
    TRY(members_of(self->op, &ours));
    for (CeedInt m = 0; m < ours.count; m++)
        FAIL_UNLESS(ceed_of(ours.items[m]) == self->plugin->ceed,
                    "its matrix needs all its members on one Ceed");
    TRY(CeedOperatorGetFallback(self->op, fallback));
    TRY(members_of(*fallback, &theirs));
    for (CeedInt m = 0; m < ours.count; m++) {
        CeedQFunction qfunction = qfunction_of(theirs.items[m]);
        CeedQFunctionContext context = outer_context_of(qfunction_of(ours.items[m]));
        if (context != outer_context_of(qfunction))
            TRY(CeedQFunctionSetContext(qfunction, context));
    }
    return 0;
}

static int dispatch(struct operator_data *self, const struct call *call, const void *arguments)
{
    int result = prepare(self);
    if (result == 0)
        result = call->on_elstar(self, arguments);
    if (result == CONTEXT_WRITTEN)
        self->refusal = strdup(result_reason());
    else if (result != DECLINED)
        return result;
    if (self->refusal && !self->own_order) {
        translation_destroy(self->translation);
        self->translation = NULL;
    }
    if (self->composite && call->on_members) {
        struct members members;
        TRY(members_of(self->op, &members));
        return call->on_members(&members, arguments);
    }
    CeedCheck(!self->plugin->strict, self->plugin->ceed, CEED_ERROR_UNSUPPORTED,
              "Elstar: operator %s would be handed back to libCEED, and ELSTAR_CEED_STRICT is "
              "set: %s",
              label(self), result_reason());
    report(self, "is handed back to libCEED", result_reason());
    CeedOperator fallback = NULL;
    TRY(find_fallback(self, &fallback));
    return call->on_libceed(self, fallback, arguments);
}

int operator_call(CeedOperator op, const struct call *call, const void *arguments)
{
    struct operator_data *self = NULL;
    TRY(CeedOperatorGetData(op, &self));
    const int result = dispatch(self, call, arguments);
    return result == 0 ? 0 : plugin_raise(self->plugin->ceed, label(self), result);
}

static int destroy(CeedOperator op)
{
    struct operator_data *self = NULL;
    TRY(CeedOperatorGetData(op, &self));
    translation_destroy(self->translation);
    free(self->refusal);
    free(self->reported);
    free(self);
    return 0;
}

int operator_create(CeedOperator op)
{
    Ceed ceed = ceed_of(op);
    struct operator_data *self = calloc(1, sizeof *self);
    CeedCheck(self, ceed, CEED_ERROR_MAJOR, "Elstar: there is no memory");
    self->op = op;
    TRY(CeedOperatorSetData(op, self));
    TRY(CeedGetData(ceed, &self->plugin));
    TRY(CeedOperatorIsComposite(op, &self->composite));
#define OFFER(name, function) TRY(SET_FUNCTION(ceed, "Operator", op, name, function))
    OFFER("Destroy", destroy);
    OFFER(self->composite ? "ApplyComposite" : "Apply", operator_apply);
    OFFER(self->composite ? "ApplyAddComposite" : "ApplyAdd", operator_apply_add);
    OFFER("LinearAssembleAddDiagonal", operator_add_diagonal);
    OFFER("LinearAssembleAddPointBlockDiagonal", operator_add_blocks);
    OFFER("LinearAssembleSymbolic", operator_matrix_pattern);
    OFFER("LinearAssemble", operator_matrix_values);
    if (!self->composite) {
        OFFER("LinearAssembleQFunction", operator_linearize);
        OFFER("LinearAssembleQFunctionUpdate", operator_linearize_again);
    }
    return 0;
}
