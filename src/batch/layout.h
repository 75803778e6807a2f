/* Layouts: which batches hold each entry of a vector, and where. */
#ifndef ELSTAR_BATCH_LAYOUT_H
#define ELSTAR_BATCH_LAYOUT_H

#include "base/index_list.h"
#include "batch/node_lists.h"
#include "batch/partition.h"

enum layout_kind {
    LAYOUT_NODES,   /* nodes that cells share */
    LAYOUT_STRIDED, /* an element array in each batch */
    LAYOUT_PLAIN    /* consecutive pieces of the caller's array */
};

struct layout_batch {
    int64_t length, owned; /* in scalars; the owned ones come first */
    int64_t foreign;       /* follow them: another rank's, of which no earlier batch has a copy */

    /* Of nodes, whose components are interlaced unless the layout is in the caller's order:
     *
     *     in one cell only | other private ones | shared and owned | foreign | copies
     *
     * each in the order in which the cells first touch them. */
    struct index_list nodes; /* the caller's numbers; not created if they are the same */
    int32_t node_count, first_shared;

    /* Of a plain piece. */
    int64_t first;
    int home;
};

enum { CONVERSIONS_KEPT = 4 };

struct elstar_layout {
    object base;
    elstar_runtime *runtime;
    elstar_partition *partition; /* NULL if plain */
    enum layout_kind kind;
    elstar_precision precision;
    int64_t serial, length;
    bool in_callers_order; /* one batch, which is the caller's array */
    int batch_count;
    struct layout_batch *batches;

    int64_t node_count; /* if strided, of one element */
    int components;
    /* In the caller's numbering. */
    int64_t node_stride, component_stride, element_stride;

    elstar_layout *original; /* of another precision, whose lists of nodes it uses; or NULL */
    struct sharing *sharing; /* of nodes, with a team; else NULL */

    /* Built on first use. */
    object *exchange;
    object *conversions[CONVERSIONS_KEPT]; /* from other layouts, the latest first */
    elstar_layout *for_host_arrays, *for_device_arrays;
};

/* With its batches zeroed. */
elstar_status layout_new(elstar_runtime *runtime, elstar_partition *partition,
                         enum layout_kind kind, elstar_precision precision, int batch_count,
                         elstar_layout **layout);

/* elstar_layout_create(), with `lists` in place of the options' nodes. A function is trusted to
 * keep within the range. */
elstar_status layout_create_of_nodes(elstar_partition *partition, elstar_layout_options given,
                                     const struct node_lists *lists, elstar_layout **layout);

/* The same layout of nodes, in a precision of its own. */
elstar_status layout_recast(elstar_layout *original, elstar_precision precision,
                            elstar_layout **layout);

elstar_status layout_create_strided(elstar_partition *elements, const elstar_strided_options *given,
                                    elstar_layout **layout);

/* In pieces of about equal length, dealt out to the workers of `homes`. */
elstar_status layout_create_pieces(elstar_runtime *runtime, int64_t length,
                                   elstar_precision precision, int count, device_set homes,
                                   elstar_layout **layout);

/* A batch's first scalars. Over a rank's batches they hold each of its entries once. */
static inline int64_t layout_distinct(const elstar_layout *layout, int batch)
{
    return layout->batches[batch].owned + layout->batches[batch].foreign;
}

/* The entries of all ranks, which call it together. */
int64_t layout_total_length(const elstar_layout *layout);

int layout_home(const elstar_layout *layout, int batch);
struct site layout_site(const elstar_layout *layout, int batch);
int layout_host_node(const elstar_layout *layout, int batch);
int64_t layout_generation(const elstar_layout *layout);

/* Whether vectors of both lie alike in memory. */
bool layout_matches(const elstar_layout *a, const elstar_layout *b);

/* The caller's index of a batch's scalar. */
int64_t layout_entry(const elstar_layout *layout, int batch, int64_t i);

/* The same for scalars `begin` to `end` - 1, at a fraction of the cost. */
void layout_list_entries(const elstar_layout *layout, int batch, int64_t begin, int64_t end,
                         int64_t *entries);

/* A batch's scalar that has the node of scalar `i` and this component. */
int64_t layout_partner(const elstar_layout *layout, int batch, int64_t i, int component);

/* Between nodes and between components, in a batch of nodes. */
static inline int64_t layout_inner_node_stride(const elstar_layout *layout)
{
    return layout->in_callers_order ? layout->node_stride : layout->components;
}

static inline int64_t layout_inner_component_stride(const elstar_layout *layout)
{
    return layout->in_callers_order ? layout->component_stride : 1;
}

#endif
