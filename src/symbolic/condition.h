/* Evaluates the condition of an #if. */
#ifndef ELSTAR_SYMBOLIC_CONDITION_H
#define ELSTAR_SYMBOLIC_CONDITION_H

#include "symbolic/expander.h"

elstar_status condition_holds(struct expander *expander, struct site site,
                              const struct lexemes *line, bool *holds);

#endif
