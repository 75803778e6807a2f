/* libCEED's vectors, lent to Elstar. */
#ifndef ELSTAR_CEED_LOAN_H
#define ELSTAR_CEED_LOAN_H

#include "plugin.h"

enum access { READ, OVERWRITE, UPDATE };

struct loan {
    CeedVector original; /* NULL unless its array is out */
    enum access access;
    double *array;
    int64_t length; /* of the layout */
    elstar_vector *vector;
};

/* The vector may be longer than the layout. Overwriting it then zeroes the rest. */
int loan_begin(const struct plugin *plugin, CeedVector original, enum access access,
               elstar_layout *layout, struct loan *loan);

/* Waits for Elstar, and reports the failure of any task behind the values. */
int loan_end(struct loan *loan);

/* Marks a local loan that is ended on the way out after a failure. Initialise it. */
#define SCOPED_LOAN __attribute__((cleanup(loan_abandon)))
void loan_abandon(struct loan *loan);

/* to = from, and to = from or to += from. Tasks copy by tables that take longer to make than the
 * calling thread takes to copy, so say if this is likely to happen only `once`. */
int loan_fetch(const struct plugin *plugin, CeedVector from, bool once, elstar_vector *to);
int loan_deliver(const struct plugin *plugin, elstar_vector *from, bool add, bool once,
                 CeedVector to);

/* When a vector was last copied. */
struct stamp {
    bool trusted;
    uint64_t state;
};

/* Takes a stamp of the vector, and says if its values may differ from those at the `old` one. */
int stamp_take(const struct plugin *plugin, CeedVector vector, struct stamp old, struct stamp *now,
               bool *changed);

int check_length(CeedVector vector, int64_t needed, CeedSize *length);

#endif
