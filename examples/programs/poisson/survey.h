/* The integrals that the load's qfunction takes of the data, as components of a tally. */
#ifndef POISSON_SURVEY_H
#define POISSON_SURVEY_H

enum {
    SURVEY_MEASURE,      /* of the cells */
    SURVEY_NET_SUPPLY,   /* of the source, and of the boundary's g */
    SURVEY_GROSS_SUPPLY, /* the same, of their absolute values */
    SURVEY_REACTION,     /* of c and α */
    SURVEY_DIFFUSION, /* of κ |∇ξ|², which is about the diagonal of the operator of degree 1 */
    SURVEY_FAULTS,    /* counts the points at which a value is not allowed */
    SURVEY_COMPONENTS
};

#endif
