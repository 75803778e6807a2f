/* Restrictions: for each batch, a table of where its elements' nodes are in the batch's vector. */
#ifndef ELSTAR_ELEMENT_RESTRICTION_H
#define ELSTAR_ELEMENT_RESTRICTION_H

#include "codelets/mirror/mirror.h"
#include "codelets/restriction/restriction_kernel.h"
#include "linalg/vector.h"
#include "plan/plan.h"

struct restriction_batch {
    int32_t rim_count;     /* the first elements, which include all that touch a shared node */
    int64_t sole_prefix;   /* the vector's first scalars, each of which one entry alone names */
    uint32_t *constrained; /* the batch's constrained scalars, ascending */
    int64_t constrained_count;
    struct scatter_table inverse; /* built on first use */
    int32_t inverse_lanes;
};

/* See restriction_turn_arguments. */
struct restriction_turns {
    object base;
    int batch_count;
    struct buffer *tables; /* [batch]; no buffer where nothing turns */
    struct buffer matrices;
    bool tridiagonal; /* the tables have rows, and there are no matrices */
};

struct elstar_restriction {
    object base;
    elstar_layout *layout;
    elstar_layout *element_layout; /* of its element vectors */
    elstar_partition *elements;
    int nodes, components; /* of one element */
    /* TABLE_NONE if strided. A table has one entry for all of a node's components where it can. */
    enum table_kind table;
    bool has_repeats;                /* some element has a node twice */
    bool oriented;                   /* some entries are ELSTAR_ENTRY_NEGATED */
    struct restriction_turns *turns; /* NULL if its elements see all nodes as they are stored */
    int first_component;
    /* If it was made by restriction_repeat(), the restriction that it repeats; else NULL. */
    elstar_restriction *original;
    int64_t generation;    /* of the homes for which the repeated tables were made */
    struct buffer *tables; /* [batch], element arrays */
    struct restriction_batch *batches;
    struct element_array element_array;
};

/* elstar_restriction_create(), with `lists` in place of the options' nodes. `like` may be NULL, or
 * one whose tables save work: it differs only in its constraints, and maybe by layout_recast(). */
elstar_status restriction_create_of_nodes(elstar_layout *layout,
                                          const elstar_restriction_options *given,
                                          const struct node_lists *lists,
                                          const elstar_restriction *like,
                                          elstar_restriction **restriction);
elstar_status restriction_build_tables(elstar_restriction *restriction,
                                       const elstar_restriction_options *given,
                                       const struct node_lists *lists,
                                       const elstar_restriction *like);

/* Gives each of `elements`, a subset of the original's, the nodes of its parent. */
elstar_status restriction_repeat(elstar_restriction *original, elstar_partition *elements,
                                 elstar_restriction **repeated);
elstar_status restriction_repeat_tables(elstar_restriction *repeated);

/* For each scalar of a batch's element array, the vector's scalar that it stands for, with those of
 * its flags that are among `flags`. The caller frees `*targets`. */
elstar_status restriction_expand(const elstar_restriction *restriction, int batch, uint32_t flags,
                                 uint32_t **targets);

/* Adds to each scalar of a batch's open vector the number of entries that name it. */
elstar_status restriction_count_entries(const elstar_restriction *restriction, int batch,
                                        void *counts);

/* Of one element in its table. */
static inline int restriction_entries(const elstar_restriction *restriction)
{
    return restriction->nodes *
           (restriction->table == TABLE_PER_SCALAR ? restriction->components : 1);
}

/* Gathers `elements`, which begin at `first`, into `result`. */
void restriction_add_apply(struct commands *commands, const elstar_restriction *restriction,
                           int batch, int32_t first, struct elements elements, bool masked,
                           const elstar_vector *x, const struct buffer *result);

/* Says whether the transpose sets every scalar of the batch, and so needs no zeros to add to. */
elstar_status restriction_covers(elstar_restriction *restriction, int batch, bool *covers);

/* Gives a batch's element array the signs and turns that the transpose needs, in place. */
void restriction_add_orientation(struct commands *commands, const elstar_restriction *restriction,
                                 int batch, const struct buffer *elements);

/* y (+)= Rᵀ elements, within the batch and without the signs and turns. */
void restriction_add_transpose(struct commands *commands, elstar_restriction *restriction,
                               int batch, bool masked, const struct buffer *elements, bool add,
                               elstar_vector *y);

/* ---- Turns, which fused kernels do not have -------------------------------------------------- */

/* A turn is a small matrix between the stored values and those that an element sees. It mixes
 * either a node's components, for vectors that follow a rotational periodicity, or neighbouring
 * nodes, for face functions. */

/* An element sees the components of a node multiplied by matrix numbers[element][node] of
 * matrices[matrix][TURN_SCALARS]. Matrix 0 stands for the identity. */
elstar_status restriction_set_turns(elstar_restriction *restriction, const int32_t *numbers,
                                    int64_t matrix_count, const double *matrices);

/* As in elstar_restriction_options. */
elstar_status restriction_set_tridiagonal(elstar_restriction *restriction, const int8_t *rows);

/* Gives each element of a repeated restriction the turns of its parent. */
elstar_status restriction_repeat_turns(elstar_restriction *repeated);

static inline bool restriction_mixes_nodes(const elstar_restriction *restriction)
{
    return restriction->turns && restriction->turns->tridiagonal;
}

static inline bool restriction_turns_batch(const elstar_restriction *restriction, int batch)
{
    return restriction->turns && restriction->turns->tables[batch].handle;
}

/* Turns an array of `elements`, which begin at `first`, in place. */
void restriction_add_turns(struct commands *commands, const elstar_restriction *restriction,
                           int batch, int32_t first, struct elements elements, bool transposed,
                           struct span array);

/* A batch's turns on the host. The arrays are NULL where it has no buffer. */
struct batch_turns {
    int32_t nodes;
    int32_t *table;
    double *matrices;
};

elstar_status batch_turns_read(const elstar_restriction *restriction, int batch,
                               struct batch_turns *turns);
void batch_turns_clear(struct batch_turns *turns);

struct weighted_item {
    int32_t item; /* component * nodes + node */
    double weight;
};

/* Lists what a 1 in an item of an element turns into, the item itself first. Returns how many. */
int batch_turns_spread(const struct batch_turns *turns, int32_t element, int32_t item,
                       struct weighted_item spread[TURN_WIDTH]);

#endif
