/* The calls that differ between libCEED 0.12, 0.13 and 1.0. No object that they return is a new
 * reference: it lives as long as the one that it was asked of. */
#ifndef ELSTAR_CEED_VERSION_H
#define ELSTAR_CEED_VERSION_H

#include <ceed.h>
#include <ceed/backend.h>

#include "result.h"

enum { MOST_FIELDS = 2 * CEED_FIELD_MAX };

int set_function(Ceed ceed, const char *type, void *object, const char *name,
                 void (*function)(void));
#define SET_FUNCTION(ceed, type, object, name, function)                                           \
    set_function(ceed, type, object, name, (void (*)(void))(function))

/* For plain operators, composite ones and those at points. */
int set_operator_creators(Ceed ceed, int (*create)(CeedOperator));

/* `delegate` makes all objects but operators, and `fallback` runs the operators handed back. */
int attach_resources(Ceed ceed, const char *delegate, const char *fallback);

/* The Ceed that the program made. */
Ceed root_of(Ceed ceed);
Ceed ceed_of(CeedOperator op);

/* These two are for an operator that is not composite. */
CeedQFunction qfunction_of(CeedOperator op);
const char *name_of(CeedOperator op);

/* An operator that is not composite is its own only member. */
struct members {
    CeedInt count;
    CeedOperator items[CEED_COMPOSITE_MAX];
    bool composite;
};

int members_of(CeedOperator op, struct members *members);

struct field {
    bool is_output;
    CeedEvalMode mode;
    CeedInt size;
    CeedElemRestriction restriction;
    CeedBasis basis;
    CeedVector vector;
};

/* Inputs first. */
struct fields {
    int count;
    struct field items[MOST_FIELDS];
};

int fields_of(CeedOperator op, struct fields *fields);

/* Both are NULL for an operator with a quadrature. */
int points_of(CeedOperator op, CeedElemRestriction *restriction, CeedVector *coordinates);

/* The one that the compiled-in function takes, which for Fortran wraps the program's. */
CeedQFunctionContext outer_context_of(CeedQFunction qfunction);

/* Between nodes, components and elements: of a strided restriction's vector, and of any
 * restriction's element vector. */
int strides_of(CeedElemRestriction restriction, CeedInt strides[3]);
int element_strides_of(CeedElemRestriction restriction, CeedInt strides[3]);

/* Declines, where libCEED would raise an error, if the file is not there. */
int locate_source(CeedQFunction qfunction, const char **path, const char **name);

/* Under the JIT source roots, or NULL. The caller frees it. */
int locate_header(CeedQFunction qfunction, const char *name, char **path);

/* The JIT definitions, as #define lines. */
int write_definitions(Ceed ceed, FILE *stream);

/* Makes every call that changes the vector advance its state counter. */
int count_all_changes(Ceed ceed, CeedVector vector);

#endif
