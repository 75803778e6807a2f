/* Operators on a square of quadratic cells, made through libCEED's interface alone. All objects
 * end with the case. Unless a case sets a handler, libCEED aborts on any error. */
#ifndef ELSTAR_TESTS_CEED_PROBLEM_H
#define ELSTAR_TESTS_CEED_PROBLEM_H

#include <elstar/ceed.h>

#include "context.h"
#include "support/test.h"

#ifdef HAVE_CEEDGETJITDEFINES
#define HAS_POINTS_AND_DEFINITIONS 1
#else
#define HAS_POINTS_AND_DEFINITIONS 0
#endif

enum { NODES = 3, POINTS = 4, COMPONENTS = 2 };

/* The larger has several batches on a machine with several cores. */
enum { SMALL = 3, LARGE = 120 };

enum numbering {
    INTERLACED,
    BLOCKED,
    PADDED,
    SIGNED,
    UNSIGNED,
    SWAPPED,
    COMBINED,
    COMBINED_UNSIGNED,
    COMBINED_UNORIENTED,
    STRIDED
};

struct problem {
    Ceed ceed;
    int side, cells; /* the cells along a side, and all */
    enum numbering numbering;
    int length;
    CeedElemRestriction restriction;
    CeedBasis basis;
    CeedVector x, y, data;
    CeedElemRestriction data_restriction;
    struct context *context; /* lent to libCEED */
    bool in_pairs;           /* volume_term() takes points two at a time, which Elstar declines */
    CeedQFunction qfunction; /* the latest that volume_term() made */
};

#define KEEP(type, object) keep((void (*)(void))type##Destroy, object)
void keep(void (*destroy)(void), void *object);

/* Strict, unless the case has set the variable. */
Ceed start(const char *resource);

/* Cases are added once for each of Elstar's resources. `*state` points to the numbering. */
void add_case(CMUnitTestFunction function, enum numbering numbering, const char *name);
#define CASE(function) add_case(function, INTERLACED, #function)
bool is_on_gpu(void);

/* On the case's resource. */
struct problem make_problem(int side, enum numbering numbering);

/* Runs `use` on Elstar and on libCEED's reference backend, and compares the vectors it returns. */
void assert_agrees(int side, enum numbering numbering, CeedVector (*use)(struct problem *));

CeedVector random_vector(Ceed ceed, int64_t length);
double *values_of(CeedVector vector);
int64_t length_of(CeedVector vector);

/* `name` is in qfunctions.h. With a `source`, that is where libCEED is told it is. */
CeedQFunction make_qfunction(Ceed ceed, const char *name, const char *source);
CeedOperator volume_term(struct problem *problem, const char *name, const char *source);
CeedOperator boundary_term(const struct problem *problem, int element_count);

/* Its active input is the coordinates, which `*x` receives. */
CeedOperator setup_term(const struct problem *problem, CeedVector passive_output, CeedVector *x);

CeedOperator composite(Ceed ceed, int count, const CeedOperator *members);

/* y = A x, or y += A x, and returns y. */
CeedVector apply(const struct problem *problem, CeedOperator op);
CeedVector apply_add(const struct problem *problem, CeedOperator op);

/* The assembled matrix times x. `between` is called after the pattern is taken. */
CeedVector multiply_assembled(struct problem *problem, CeedOperator op,
                              void (*between)(struct problem *));

elstar_statistics statistics_of(Ceed ceed);

/* From now until it is read, standard error goes to a file. */
void capture_reports(void);
const char *read_reports(void);

void add_application_cases(void);
void add_assembly_cases(void);
void add_data_cases(void);

#endif
