/* Makes a form from a program's physics and the user's expressions.
 *
 * A coefficient NAME becomes a parameter of that name, and the function
 *
 *     double NAME_at(const double *NAME, const double *at, int component)
 *
 * where `at` holds an expression's variables. Constants are the parameter's values, so they never
 * cause a compilation. Other formulas are compiled into the function, or evaluated on the host. */
#ifndef EXAMPLES_FORMULATION_H
#define EXAMPLES_FORMULATION_H

#include "common/conditions.h"

typedef enum range { ANY_VALUE = 0, NOT_NEGATIVE, POSITIVE } range;

typedef struct coefficient {
    const char *name;
    const conditions *given;
    /** Its components among each condition's values. A condition with fewer repeats its last. */
    int first, count;
    range allowed;
    double factor; /**< 0 leaves the coefficient out */
} coefficient;

typedef struct formulation_options {
    const char *path, *physics; /**< the header with the functions, and its text */
    const char *definitions;    /**< lines that come before it, or NULL */
    int axes, coefficient_count;
    const coefficient *coefficients;
    bool on_host; /**< all formulas of the place alone are evaluated there, in double precision */
    bool strict;  /**< a value on the host that is not allowed ends the program, with its place */
    bool frozen;  /**< formulas of t or u count as 1 */
    const conditions *supports; /**< or NULL */
    bool supports_grow;         /**< their values are multiplied by t */
    elstar_form_options form;   /**< but for its size and its source */
} formulation_options;

typedef struct formulation {
    elstar_form *form; /**< still without terms */
    const conditions *supports;
    int axes, binding_count;
    struct binding **bindings; /**< what the host's evaluations need, by coefficient */
} formulation;

formulation formulation_create(elstar_space *space, const formulation_options *options);
void formulation_destroy(formulation *self);

/** Adds a term on the conditions' groups, if there are any. */
void formulation_add_term(const formulation *self, const char *function, const conditions *where);

/** Sets the constrained entries of `u`, which is of `space`. It ends the program, with the place,
 * if a support's value is not finite. */
void formulation_impose(const formulation *self, const elstar_space *space, elstar_vector *u);

#endif
