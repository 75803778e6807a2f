/* Makes a qfunction's source from embedded headers, constants and the user's expressions. */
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

/** Add `elstar_scalar name(const void *context)`, and the same with an `int index` below `count`.
 * The values go into the context, so that changing them compiles nothing. */
void source_add_number(source *code, const char *name, double value);
void source_add_table(source *code, const char *name, int count, const double *values);

/** Adds the text of a header. Compilers will report its lines under `path`. */
void source_add_header(source *code, const char *path, const char *text);

/** The qfunction `name` in the source so far, with its context. */
elstar_qfunction *source_qfunction(source *code, elstar_runtime *runtime, const char *name);
void source_destroy(source *code);

/** An operator, still without fields, of the qfunction `name`. It destroys the source. */
elstar_operator *source_finish(source *code, elstar_runtime *runtime, const char *name);

#endif
