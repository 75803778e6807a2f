/* QFunctions: a source, a function or both, and a context. */
#ifndef ELSTAR_ELEMENT_QFUNCTION_H
#define ELSTAR_ELEMENT_QFUNCTION_H

#include "codelets/qfunction/qfunction.h"

struct elstar_qfunction {
    object base;
    elstar_runtime *runtime;
    char *name;
    char *source; /* bundled with its headers, or NULL */
    elstar_qfunction_pointer function;
    struct buffer context; /* replaced, never written, so that submitted tasks keep theirs */
    int64_t version;       /* rises with every context */
};

#endif
