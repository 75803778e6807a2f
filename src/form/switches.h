/* Where a term may change abruptly along one of its variables, as the host finds that. */
#ifndef ELSTAR_FORM_SWITCHES_H
#define ELSTAR_FORM_SWITCHES_H

#include "form/equations.h"

/* The switches of an integral or a Dirichlet value; see symbolic/switches.c. */
struct switches {
    int count;
    int part_count; /* the largest expressions around them, whose values follow theirs */
    struct symbol running;
    evaluator *evaluator;
    struct symbol_list inputs;
    double *variables, *scratch;
    double *before, *now; /* the evaluator's results, at two values of the running symbol */
    /* The inputs that vary by group, and cases[case][input]: each set of their values that some
     * element has. Without such inputs there is one case. */
    struct symbol_list varying;
    int64_t case_count, case_capacity;
    double *cases;
};

void switches_clear(struct switches *self);

/* Takes what depends only on the running symbol, the time, parameters and, `with_place`, on the
 * position. There are parts only if the symbol is a field's. */
elstar_status switches_find(symbols *all, const struct physics *physics, struct symbol running,
                            bool with_place, struct switches *self);

/* On this rank's elements. */
elstar_status switches_find_cases(const elstar_form *form, const struct integral *integral,
                                  struct switches *self);

/* These three set the inputs, and the last fills `now`. */
void switches_take_case(const elstar_form *form, struct switches *self, int64_t number);
void switches_take_place(struct switches *self, const double *place);
void switches_evaluate(struct switches *self, double at);

/* Values of the running symbol, in rising order. Each is the last before a switch changes. */
struct moments {
    int64_t count, capacity;
    double *items;
};

enum { MOST_MOMENTS = 100000 };

/* It stops after MOST_MOMENTS. It takes fewer samples if it is one of many `searches`. */
elstar_status switches_find_moments(struct switches *self, double from, double to, int64_t searches,
                                    struct moments *moments);

/* The first moment after number i that can be told from it, in a search over `span`; or the count.
 */
int64_t moments_next(const struct moments *self, int64_t i, double span);

#endif
