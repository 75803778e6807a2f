/* Operators, which are a qfunction with its fields or a sum of such, and their plans. */
#ifndef ELSTAR_OPERATOR_OPERATOR_H
#define ELSTAR_OPERATOR_OPERATOR_H

#include "codelets/fused/fused.h"
#include "element/basis.h"
#include "element/points.h"
#include "element/qfunction.h"
#include "element/restriction.h"

/* What a field of a plan stands for. */
struct bound_field {
    elstar_restriction *restriction; /* NULL for the weight */
    struct loaded_basis *basis;
    elstar_vector *vector;  /* NULL if it is active */
    elstar_operator *setup; /* that stores `vector`, if it is derived */
};

/* One batch's arrays between the stages. Those of slots and sources hold `chunk` elements at a
 * time, and those of sinks the whole batch. */
struct workspace {
    int32_t chunk;
    struct buffer *slots, *fields;
};

/* Of a term's fused kernel. */
struct tuning_state {
    int64_t generation; /* of the partition, plus 1 */
    device_set untuned; /* the GPUs on which a search is still to come */
    int64_t applications;
    double enough_applications; /* to repay that search */
};

/* An operator that is no sum, planned. What it points to, its operator keeps alive. */
struct term {
    struct plan plan;
    struct bound_field *fields;
    elstar_qfunction **qfunctions; /* [call] */
    elstar_partition *elements;
    int repeated_count; /* at points: its own restrictions of the packets, for those of the cells */
    elstar_restriction **repeated;

    char *reason;       /* why it is staged, or NULL if it is fused */
    int64_t generation; /* of the homes that the kernels are loaded for */
    /* For batches at home on a CPU and on a GPU. In reproducible mode the GPU's has `gpu_plan`,
     * whose sinks are element arrays, so that they can be added up in a fixed order. */
    struct fused_kernel fused[2];
    struct plan gpu_plan;
    struct tuning_state tuning;
    struct qfunction_kernel *staged; /* [call] */
    struct workspace *workspaces;    /* [batch] */

    /* If not NULL, an operator whose term alone is planned, and adds this one's diagonal into y. */
    elstar_operator *diagonal;
    bool diagonal_is_considered;
    bool gives_diagonal; /* it is such a term itself */
};

/* A vector that an application writes. */
struct target {
    elstar_vector *vector; /* NULL for y */
    elstar_layout *layout;
    int sink_count;
    struct target_rows {
        struct buffer rows; /* constrained in any of its sinks, ascending */
        int64_t count, owned;
    } * batches;
};

struct field_list {
    elstar_field *items;
    int64_t count, capacity;
};

struct elstar_operator {
    object base;
    elstar_runtime *runtime;
    elstar_qfunction *qfunction; /* NULL for a sum */
    struct field_list inputs, outputs;
    elstar_points *points; /* may be NULL */
    elstar_graph graph;
    bool frozen;

    /* The operators that it sums; itself alone, without a reference, if it is no sum. */
    int member_count;
    elstar_operator **members;

    struct term *term;
    bool planned;
    elstar_partition *root;
    elstar_layout *x_layout, *y_layout; /* NULL without an active input or output */
    int target_count;
    struct target *targets;
    object *origins; /* of the fields that regions have made, in the terms of src/space/ */
    object *matrix;  /* its sparse matrix's blocks, once they are asked for */

    /* Of a set-up operator: its inputs' versions, summed, when its outputs were stored. */
    bool stored;
    int64_t stored_version;
};

static inline const char *operator_name(const elstar_operator *op)
{
    return op->qfunction ? op->qfunction->name : "sum";
}

static inline bool given_field_is_active(const elstar_field *field)
{
    return field->restriction && !field->vector;
}

static inline bool field_is_active(const struct bound_field *field)
{
    return field->restriction && !field->vector;
}

/* Of a prepared operator that has an active output. */
static inline const struct target *operator_y_target(const elstar_operator *op)
{
    const struct target *target = op->targets;
    while (target->vector)
        target++;
    return target;
}

elstar_status term_create(elstar_operator *op);
void term_free(struct term *term);

/* Loads the staged graph's kernels for the batches' homes. */
elstar_status term_load_staged(struct term *term);

/* Makes the terms and the targets of an operator that has members, once. */
elstar_status operator_plan(elstar_operator *op);
void targets_free(elstar_operator *op);

/* Plans the operator, loads the kernels, and renews stored fields. Call it during a submission. */
elstar_status operator_prepare(elstar_operator *op);

/* What an operator is wanted for, besides applications. */
enum purposes { FOR_DIAGONAL = 1, FOR_MATRIX = 2 };

/* As operator_prepare(), for several of one runtime, whose missing kernels are compiled side by
 * side. `purposes`, which may be NULL, has flags for each operator's further kernels. It needs no
 * open submission. */
elstar_status operators_prepare(int count, elstar_operator *const *ops, const unsigned *purposes);

/* Its first half, during a submission and for at least one operator. It plans and compiles, but
 * leaves a kernel's failure to be reported by the call that loads it. */
elstar_status operators_compile(int count, elstar_operator *const *ops, const unsigned *purposes);

/* Loads the kernels of a prepared operator's diagonal: fused where it can, and else staged. */
elstar_status operator_load_diagonal(elstar_operator *op);

/* As operator_prepare(), for an operator that must map a layout to itself. */
elstar_status operator_prepare_square(elstar_operator *op, const char *purpose);

/* That a vector is given exactly if there is an active layout, and has its length. */
elstar_status operator_check_active(const elstar_operator *op, const elstar_layout *layout,
                                    const elstar_vector *vector, const char *name,
                                    const char *role);

/* Copies the entries that its active output constrains, and leaves the others. */
elstar_status operator_copy_constrained(elstar_operator *op, elstar_vector *from,
                                        elstar_vector *to);

/* Gives an operator that is no sum, and has its kernels, the tuned ones that the cache names. For
 * the others it searches once the operator has been applied often enough. */
elstar_status operator_tune(elstar_operator *op);

/* After that: searches without waiting for more applications. */
elstar_status operator_tune_now(elstar_operator *op);

/* For a prepared operator on several GPUs: one that could apply it alone in less time than they
 * need with an exchange. Otherwise 0. */
device_set operator_single_gpu(const elstar_operator *op);

enum application_kind { APPLY_SET, APPLY_ADD, APPLY_DIAGONAL };

struct term_batch;

struct application_request {
    enum application_kind kind;
    bool masked;
    /* If not 0, only the element tasks of the batches at home on these, for timing. */
    device_set only;
    /* For APPLY_DIAGONAL: what takes the place of a term's stages; and this column of the point
     * blocks, without the identity's rows. */
    elstar_status (*submit_diagonal)(const struct term_batch *on,
                                     const struct workspace *workspace);
    bool blocks;
    int column;
    /* If not NULL, a reduction of one word, which is finished with x·y. For APPLY_SET, where x and
     * y have one layout. */
    struct reduction *product;
};

/* For a prepared operator. */
elstar_status operator_submit(struct submission *submission, elstar_operator *op,
                              struct application_request request, elstar_vector *x,
                              elstar_vector *y);

#endif
