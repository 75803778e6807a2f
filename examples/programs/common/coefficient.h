/* How the user's expressions reach a term's qfunction. One that holds on the whole term is compiled
 * into it. Otherwise its values are an input: one for each element if all are constants, or else
 * one for each point. In single precision all that vary are inputs, evaluated in double precision,
 * since a position or a product on the way may be beyond a float where the result is not. */
#ifndef EXAMPLES_COEFFICIENT_H
#define EXAMPLES_COEFFICIENT_H

#include "common/source.h"
#include "common/terms.h"

typedef struct coefficient {
    const char *name;         /**< the qfunction gets its value as name(context, at) */
    const expression *common; /**< for all conditions; or NULL for their own values[value] */
    int value;
    double scale; /**< a factor for it, or 0 for none */
} coefficient;

bool coefficient_is_zero(const term *part, const coefficient *which);

/** Whether it varies inside elements, and whether the qfunction needs the position for that. */
bool coefficient_varies(const term *part, const coefficient *which);
bool coefficient_needs_position(const term *part, const coefficient *which);

/** Defines the coefficients in a source whose qfunction has `input_count` inputs of its own. */
void coefficients_define(const term *part, int count, const coefficient *all, int input_count,
                         source *code);

/** Adds what inputs they need to that qfunction's operator, after its own. */
void coefficients_add_inputs(const term *part, int count, const coefficient *all,
                             elstar_operator *op);

/** Ends the program, saying where the expression is `fault`, if a value is not allowed. It takes a
 * pass on the host, which all ranks begin together. */
void coefficient_require(const term *part, const coefficient *which, bool (*is_allowed)(double),
                         const char *fault);

#endif
