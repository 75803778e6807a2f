/* Runs the built programs as a user would, and reads what they print. */
#ifndef ELSTAR_TESTS_PROGRAMS_H
#define ELSTAR_TESTS_PROGRAMS_H

#include "support/test.h"

/* It ends with the case. */
typedef struct outcome {
    int status;
    const char *output, *errors;
} outcome;

/* `program` is under examples/ in the build tree. The shell splits the arguments. */
outcome run(const char *program, const char *format, ...) PRINTF_LIKE(2);

/* For the rest of the case, programs run on so many ranks. It skips the case without MPI. */
void use_ranks(int count);

/* Every value of a JSON object, under paths such as "workers.cpu" and "cases.0.dofs". */
typedef struct json json;

/* Fails the case unless the program succeeded and printed one JSON object and nothing else. */
const json *json_of(outcome finished);
const json *json_parse(const char *text);

bool json_has(const json *object, const char *path);

/* These fail the case unless the path holds that type. Strings keep their escapes. */
double json_number(const json *object, const char *path);
const char *json_string(const json *object, const char *path);

/* The numbers under these paths, which spaces separate, agree to a relative tolerance. */
void assert_agree(const json *actual, const json *expected, const char *paths, double tolerance);

/* The sum over keys such as "fluxes.%s", for the names, which spaces separate. */
double json_sum(const json *object, const char *pattern, const char *names);

/* The flag for a mesh of tests/cases, by its name without the suffix. */
const char *case_mesh(const char *name);

int count_of(const char *text, const char *words);

#define poisson(...) json_of(run("elstar-poisson", "--json " __VA_ARGS__))
#define euler(...) json_of(run("elstar-euler", "--json " __VA_ARGS__))

/* The flag for "cpu" or "cuda". It skips the case if there is no such device. */
const char *devices_flag(const char *devices);

/* The path of a mesh from another project, under $ELSTAR_SHARED/meshes, or else under
 * ../shared/meshes beside the source tree. It skips the case if that is not there. */
const char *shared_mesh(const char *name);

/* The program ended with this status, printed no results, and has these words in its message. */
void assert_refused(outcome finished, int status, const char *words);

/* A Gmsh file in a new folder: the squares [0, 1]² and [1 + gap, 2 + gap] x [0, 1], one cell each,
 * which share a side if there is no gap. Its groups are "west" and "east" for the cells, and
 * "left side" and "right side" (7) for the outer ends. */
const char *write_two_squares(int gap);

#endif
