/* Puts a qfunction's source together from embedded headers, constants and the user's expressions.
 */
#ifndef EXAMPLES_SOURCE_H
#define EXAMPLES_SOURCE_H

#include "common/expression.h"

#include <elstar.h>

typedef struct source source;

/** A source that holds DIMENSION and common/geometry.h. */
source *source_begin(int dimension);

void source_define(source *code, const char *name, int value);

/** Adds `elstar_scalar name(const void *context, point at)`. The value of a constant expression
 * goes into the context, so that all constants share one kernel. */
void source_add_expression(source *code, const char *name, const expression *formula);

/** Adds the text of a header. Compilers will report its lines under `path`. */
void source_add_header(source *code, const char *path, const char *text);

/** Ends the source, and gives an operator, still without fields, of the qfunction `name` in it. */
elstar_operator *source_finish(source *code, elstar_runtime *runtime, const char *name);

#endif
