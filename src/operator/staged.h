/* The stages of a term as commands of their own, on one chunk of a batch at a time. */
#ifndef ELSTAR_OPERATOR_STAGED_H
#define ELSTAR_OPERATOR_STAGED_H

#include "operator/operator.h"

/* One term on one batch. */
struct term_batch {
    struct submission *submission;
    struct term *term;
    elstar_vector *const *vectors; /* [field], each in its restriction's layout */
    int batch;
    struct application_request request;
};

/* The scalars of one element at the nodes. */
static inline int64_t field_items(const struct plan *plan, int f)
{
    return (int64_t)plan->fields[f].components * plan_nodes_per_element(plan, &plan->fields[f]);
}

/* One that is `kept` for many applications may take more of a GPU's memory. */
elstar_status workspace_create(const struct term *term, int batch, bool kept,
                               struct workspace *workspace);
void workspace_free(const struct term *term, struct workspace *workspace);

/* Leaves each sink's element array in the workspace, for the transposed restriction. */
elstar_status staged_submit(const struct term_batch *on, const struct workspace *workspace);

struct chunk {
    const struct term_batch *on;
    const struct workspace *workspace;
    int32_t first;
    struct elements elements;
    struct span *slots;
};

typedef elstar_status (*chunk_function)(const struct chunk *chunk, void *data);

/* Calls `submit` for each chunk. By then the sources have been evaluated, and all calls but the
 * last submitted. With `probes` the active sources are left out, for `submit` to set to units. */
elstar_status chunks_submit(const struct term_batch *on, const struct workspace *workspace,
                            bool probes, chunk_function submit, void *data);

/* The same with probes, for all batches of a prepared term, each in a workspace of its own. */
elstar_status term_probe(struct submission *submission, struct term *term, chunk_function submit,
                         void *data);

/* Fails if the term reads a vector that the probes are to write. */
elstar_status term_check_unread(const struct term *term, const elstar_vector *written);

struct commands chunk_commands(const struct chunk *chunk, enum family family, const char *name);
struct span chunk_sink(const struct chunk *chunk, int field);
struct basis_step chunk_step(const struct chunk *chunk, int field, struct span at_nodes, int slot);

/* From a source's nodes to its slots. Without a basis the slot is moved to the nodes. */
void chunk_add_evaluation(struct commands *commands, const struct chunk *chunk, int source,
                          struct span at_nodes);

/* Clears the slots of the active sources, but for a 1 in one array of `slot`, or of none. */
void chunk_add_unit(struct commands *commands, const struct chunk *chunk, int slot, int array);

void chunk_add_call(struct commands *commands, const struct chunk *chunk, int call);

/* After the last call: clears what the sinks got at points that are padding. */
void chunk_add_drops(struct commands *commands, const struct chunk *chunk);

/* From a sink's slots to its nodes; returns where those are. */
struct span chunk_add_projection(struct commands *commands, const struct chunk *chunk, int sink);

#endif
