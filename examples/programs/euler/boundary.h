/* The kind of a part of the boundary, with its values, as --boundary states it. */
#ifndef EULER_BOUNDARY_H
#define EULER_BOUNDARY_H

#include "common/expression.h"
#include "euler/names.h"

typedef struct boundary {
    boundary_kind kind;
    expression *values[GIVEN_VALUES]; /**< NULL where none was given, which stands for 0 */
    int axes;                         /**< of the velocity that was given, or 0 */
} boundary;

extern const char *const boundary_kind_names[];

/** Reads [GROUP=]KIND[:VALUES], and ends the program if that is wrong. `*group` is for free(), and
 * NULL without a group. */
boundary boundary_parse(const char *text, char **group);
void boundary_destroy(boundary *side);

/** Those that any of its values uses, as by expression_variables(). */
unsigned boundary_variables(const boundary *side);

#endif
