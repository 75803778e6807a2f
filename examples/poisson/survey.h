/* The integrals that the load's qfunction takes of the data, as components of a tally. */
#ifndef POISSON_SURVEY_H
#define POISSON_SURVEY_H

enum {
    SURVEY_NET_SUPPLY,   /* of the source, and of the boundary's g */
    SURVEY_GROSS_SUPPLY, /* the same, of their absolute values */
    SURVEY_REACTION,     /* of c and α */
    /* These count the points at which a value is not allowed. */
    SURVEY_BAD_CONDUCTIVITY,
    SURVEY_BAD_REACTION,
    SURVEY_BAD_SUPPLY,
    SURVEY_COMPONENTS
};

#endif
