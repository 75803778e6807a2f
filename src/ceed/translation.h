/* A libCEED operator, or all members of a composite one, as one Elstar operator. */
#ifndef ELSTAR_CEED_TRANSLATION_H
#define ELSTAR_CEED_TRANSLATION_H

#include "indices.h"
#include "loan.h"
#include "qfunction.h"

/* A member that has elements. The cells of the partition are the elements of all terms in turn. */
struct term {
    CeedOperator original;
    struct fields fields;
    int uses[MOST_FIELDS]; /* [field], but for the weight */
    int64_t first_cell;
    CeedInt element_count;
    elstar_partition *elements; /* the partition itself if there is one term */
    struct qfunction qfunction;
    elstar_operator *made;
    /* At points. */
    CeedElemRestriction places;
    CeedVector coordinates;
    struct indices place_indices;
    struct stamp coordinates_stamp;
    elstar_points *points;
};

/* A vector and its layout. An active input and output of one length share a store, as a diagonal
 * needs. A passive input has one for each restriction, which can then lay it out as it likes. */
struct store {
    CeedVector vector; /* CEED_VECTOR_ACTIVE, or a passive one */
    bool is_output;
    elstar_layout *layout; /* kept alive by the restrictions */
    int components;        /* of the layout */
    elstar_ordering ordering;
    elstar_vector *copy; /* of a passive vector */
    struct stamp stamp;
    bool is_point_data; /* its only restriction makes the layout */
    int64_t copy_count; /* to or from libCEED */
};

/* A restriction of one term, on one store. */
struct use {
    int term, store;
    CeedElemRestriction original;
    struct indices indices; /* until it is made */
    elstar_restriction *made;
};

enum { NO_STORE = -1 };

struct translation {
    const struct plugin *plugin;
    int term_count, store_count, use_count;
    struct term *terms;
    struct store *stores;
    struct use *uses;
    int x, y; /* the stores of the active vectors */
    int64_t cell_count;
    elstar_partition *partition;
    elstar_operator *made; /* NULL without terms */
    elstar_vector *work;   /* in the layout of y, once it is needed */
    bool watched;          /* a qfunction may turn out to write to its context */
    const char *no_source; /* why a qfunction has none, or NULL */
};

int translation_create(struct plugin *plugin, CeedOperator op, struct translation **translation);
void translation_destroy(struct translation *self);

/* Whether the kernels still suit the contexts. */
int translation_fits(const struct translation *self, bool *fits);

/* Gives Elstar the contexts, points and passive inputs that have changed. */
int translation_refresh(struct translation *self);

int translation_work(struct translation *self, elstar_vector **vector);

/* Whether a member that is not composite has nothing to add. */
int is_empty(CeedOperator op, bool *empty);

/* Makes the partition, the points, the layouts and the restrictions. */
int layouts_create(struct translation *self);

/* For indices that are dense or at points, which need no layout. */
int restriction_create_alone(const struct term *term, const struct indices *indices,
                             elstar_restriction **restriction);

#endif
