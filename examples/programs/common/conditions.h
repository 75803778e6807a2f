/* Flags that name groups of the mesh, with their expressions. */
#ifndef EXAMPLES_CONDITIONS_H
#define EXAMPLES_CONDITIONS_H

#include "common/expression.h"
#include "common/flags.h"

#include <elstar.h>

enum { MOST_AXES = 3 };

/** One flag with a group. */
typedef struct condition {
    const char *flag;
    char *group; /**< NULL for all cells, or the whole boundary */
    int count;
    expression *values[MOST_AXES];
    int component; /**< that a support holds, as for elstar_form_fix() */
} condition;

/** Where their groups overlap, the later one holds, unless they add up. */
typedef struct conditions {
    const char *flags; /**< their names, for messages */
    bool on_sides, add_up;
    bool is_default; /**< the first is for all cells, and no flag gave it */
    int count;
    condition *items;
} conditions;

/** Conditions on cells, of which the first, and only that, is for all cells. */
conditions conditions_with_default(const char *flag, const char *text);
void conditions_destroy(conditions *given);

/** Adds one without values, which takes over `group`. It may replace the one for all cells. */
condition *conditions_add(conditions *given, const char *flag, char *group);

/** Takes the current flag's [GROUP=]EXPR, or up to `most` of those between commas. */
condition *conditions_take(conditions *given, flags *line, int most, unsigned variables);

/** The set of the variables that their expressions use. */
unsigned conditions_variables(const conditions *given);

/** Whether `count` values from `first` on are 0 in all of them. */
bool conditions_are_zero(const conditions *given, int first, int count);

/** Their groups, for free(). */
const char **conditions_groups(const conditions *given);

/** Ends the program, with the flags' names and the library's message, unless all is well. */
void conditions_check(const conditions *given, elstar_status status);

/** On how many elements of all ranks each one holds, for free(). */
int64_t *conditions_count_elements(const conditions *given, elstar_space *space);

/** For each, the index of the first that names the same group, by name or number, for free(). */
int *conditions_firsts(const conditions *given, const elstar_mesh *mesh);

/** For conditions that add up: replaces those on the same group by their sum. */
void conditions_merge(conditions *given, const elstar_mesh *mesh);

#endif
