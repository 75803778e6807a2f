/* The problems of elstar-info --check. A failure ends the program, and names the devices. */
#ifndef EXAMPLES_INFO_PROBLEMS_H
#define EXAMPLES_INFO_PROBLEMS_H

#include <elstar.h>

enum problem { PROBLEM_OPERATOR, PROBLEM_SOLVE, PROBLEM_FLOW, PROBLEM_COUNT };

/** What is kept of a result, whatever its numbering and whichever ranks have it. */
typedef struct answer {
    double norm, projection; /**< the latter on a rough function of the place */
    double error;            /**< against the exact result, relatively */
} answer;

/** Where problems run. With a team, all its ranks run them together. */
typedef struct venue {
    const char *name;    /**< for messages */
    const char *devices; /**< as in elstar_runtime_options */
    elstar_team *team;
} venue;

void problems_solve(const venue *on, answer answers[PROBLEM_COUNT]);

/** The unknowns that the operator is applied to in a second, with about so many cells in all. */
double problems_time(const venue *on, int64_t cells);

#endif
