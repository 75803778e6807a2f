/* A libCEED qfunction and its context, as Elstar's. */
#ifndef ELSTAR_CEED_QFUNCTION_H
#define ELSTAR_CEED_QFUNCTION_H

#include "plugin.h"

struct qfunction {
    CeedQFunction original;
    elstar_qfunction *made;
    char *no_source; /* why it has none, or NULL */
    /* Of the context. The kernels are compiled for both. */
    size_t bytes;
    bool watched;
    char *sent; /* the context that Elstar has */
};

int qfunction_create(const struct plugin *plugin, CeedQFunction original, struct qfunction *self);
void qfunction_clear(struct qfunction *self);

/* Whether the context still has the size and the mark that the kernels were made for. */
int qfunction_fits(const struct qfunction *self, bool *fits);

/* Gives Elstar the context's present values. */
int qfunction_refresh(struct qfunction *self);

#endif
