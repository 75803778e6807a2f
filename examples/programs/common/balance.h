/* Fluxes and reactions that stay right where some parts are far stiffer than others.
 *
 * They come from the residual. In a stiff part, even a solution that is right to its last digit
 * leaves one that may outweigh all that passes through the soft parts. A further solve finds the
 * correction that would remove it, which is too small to add to the solution, and the supports get
 * the correction's share. */
#ifndef EXAMPLES_BALANCE_H
#define EXAMPLES_BALANCE_H

#include "common/study.h"

/** Up to this ratio of stiffnesses, the residual is not worth a look. */
enum { MILD_CONTRAST = 100 };

typedef struct balance_request {
    /** elstar_form_fluxes() or elstar_form_reactions(), with its arguments. */
    elstar_status (*find)(elstar_form *form, elstar_vector *u, const char *unknown, int group_count,
                          const char *const *groups, double *values);
    int group_count;
    const char *const *groups;
    double *values;
} balance_request;

/** `scaled` is as for study_solve_linear(). Without it, nothing is corrected. */
void balance_find(const study *on, elstar_form *physics, elstar_vector *u, elstar_form *scaled,
                  const balance_request *request);

#endif
