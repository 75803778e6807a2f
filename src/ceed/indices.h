/* What a libCEED restriction gathers, in plain arrays. */
#ifndef ELSTAR_CEED_INDICES_H
#define ELSTAR_CEED_INDICES_H

#include "plugin.h"

struct indices {
    CeedRestrictionType type;
    CeedSize length; /* of the vector */
    CeedInt element_count, nodes, components;
    CeedInt strides[3];  /* between nodes, components and elements; unless strided, only [1] */
    CeedInt *entries;    /* [element][node], of component 0; NULL if strided or at points */
    uint8_t *negated;    /* the same, or NULL */
    int8_t *tridiagonal; /* [element][node][3], or NULL */
    CeedInt point_count;
    int64_t *cells; /* at points: [point] */
};

int indices_read(const struct plugin *plugin, CeedElemRestriction restriction,
                 struct indices *self);
void indices_clear(struct indices *self);

/* Whether it is strided, and has each entry of its vector once. */
bool indices_are_dense(const struct indices *self);

static inline int64_t indices_entry(const struct indices *self, int64_t element, int node)
{
    return self->entries ? self->entries[element * self->nodes + node]
                         : element * self->strides[2] + (int64_t)node * self->strides[0];
}

#endif
