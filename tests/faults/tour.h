/* A program that makes every public call, and checks its results. calls.c repeats each call, first
 * with a fault and then without, so the results show that a failed call has done no harm. */
#ifndef ELSTAR_TESTS_TOUR_H
#define ELSTAR_TESTS_TOUR_H

#include "support/test.h"

/* `restore` runs before each attempt, for a call that updates a vector. */
#define CALL_AFTER(restore, function, ...)                                                         \
    do {                                                                                           \
        restore;                                                                                   \
        attempt_begin(#function, __FILE__, __LINE__);                                              \
    } while (attempt_failed(function(__VA_ARGS__)))

#define CALL(function, ...) CALL_AFTER((void)0, function, __VA_ARGS__)

void attempt_begin(const char *function, const char *file, int line);
bool attempt_failed(elstar_status status);

/* These mark an argument or an option, and say which values of it must be refused. */
#define NEEDED(pointer) (spoils(#pointer " = NULL") ? NULL : (pointer))
#define TEXT(text) (spoils(#text " is empty") ? "" : NEEDED(text))
#define NOT_NEGATIVE(number) (spoils(#number " = -1") ? -1 : (number))
#define POSITIVE(number) (spoils(#number " = 0") ? 0 : NOT_NEGATIVE(number))
/* A struct: one without its size; also NULL; also one with nothing but its size. */
#define OPTIONAL(pointer) (spoils("a struct's size = 0") ? &(__typeof__(*(pointer))){0} : (pointer))
#define SIZED(pointer) (spoils("a struct = NULL") ? NULL : OPTIONAL(pointer))
#define OPTIONS(type, ...)                                                                         \
    (spoils(#type " is empty") ? &(type){.size = sizeof(type)}                                     \
                               : SIZED(ELSTAR_OPTIONS(type, __VA_ARGS__)))

bool spoils(const char *how);

/* Destroys an object when the tour ends, and NULL at once. */
#define KEEP(destroy, object) tour_keep((void (*)(void *))(destroy), object)
void tour_keep(void (*destroy)(void *), void *object);

/* A new vector, a qfunction of physics.h, and a path to write to. */
elstar_vector *tour_vector(elstar_layout *layout, double value);
elstar_qfunction *tour_qfunction(elstar_runtime *runtime, const char *name);
const char *tour_path(void);

#define assert_sum(vector, expected) assert_near(tour_sum(vector), expected, 1e-7)
double tour_sum(elstar_vector *vector);

#define FILL(vector, value) assert_ok(elstar_vector_fill(vector, value))

/* Destroys it when the tour ends. */
elstar_map *tour_keep_map(elstar_map *map);

void tour_numbers(elstar_runtime *runtime, elstar_layout *layout, int length);
void tour_maps(elstar_operator *op, int length, double total, double trace);
void tour_solvers(elstar_operator *op, elstar_space *space, elstar_layout *layout);
void tour_nonlinear(elstar_runtime *runtime);
void tour_forms(elstar_runtime *runtime);
void tour_lower_level(void);
void tour_upper_level(elstar_runtime *runtime);

#endif
