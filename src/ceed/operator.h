/* What the backend keeps for each CeedOperator, and who does a call on it. */
#ifndef ELSTAR_CEED_OPERATOR_H
#define ELSTAR_CEED_OPERATOR_H

#include "translation.h"

struct operator_data {
    CeedOperator op;
    struct plugin *plugin;
    bool composite;
    struct translation *translation;
    char *refusal;  /* why libCEED does everything from now on, or NULL */
    char *reported; /* the latest reason that the user was given */
    bool own_order; /* the program has matrix entries in Elstar's order */
};

int operator_create(CeedOperator op);

/* One of libCEED's calls. */
struct call {
    /* The translation is up to date, and has no terms only if the operator is empty. It must leave
     * what the call adds to as it was if it declines. */
    int (*on_elstar)(struct operator_data *self, const void *arguments);
    /* For a composite that is not one Elstar operator, or NULL to hand it back whole. */
    int (*on_members)(const struct members *members, const void *arguments);
    /* `fallback` is the same operator on one of libCEED's backends. */
    int (*on_libceed)(struct operator_data *self, CeedOperator fallback, const void *arguments);
};

int operator_call(CeedOperator op, const struct call *call, const void *arguments);

/* The backend's functions, as libCEED calls them. */
int operator_apply(CeedOperator op, CeedVector x, CeedVector y, CeedRequest *request);
int operator_apply_add(CeedOperator op, CeedVector x, CeedVector y, CeedRequest *request);
int operator_add_diagonal(CeedOperator op, CeedVector result, CeedRequest *request);
int operator_add_blocks(CeedOperator op, CeedVector result, CeedRequest *request);
int operator_linearize(CeedOperator op, CeedVector *result, CeedElemRestriction *restriction,
                       CeedRequest *request);
int operator_linearize_again(CeedOperator op, CeedVector result, CeedElemRestriction restriction,
                             CeedRequest *request);
int operator_matrix_pattern(CeedOperator op, CeedSize *count, CeedInt **rows, CeedInt **columns);
int operator_matrix_values(CeedOperator op, CeedVector values);

#endif
