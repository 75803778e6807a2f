/* Flags that name groups, as the terms of an integral. Each of a few flags gets a term of its own.
 * Many flags share one, so that the time of set-up and of an application follows the mesh's size
 * and not their number. */
#ifndef EXAMPLES_TERMS_H
#define EXAMPLES_TERMS_H

#include "common/expression.h"
#include "common/quadrature.h"

enum { CONDITION_VALUES = 3 };

/** One flag with a group. */
typedef struct condition {
    const char *flag;
    char *group;                          /**< NULL for all cells, or the whole boundary */
    expression *values[CONDITION_VALUES]; /**< NULL where the flag has none */
} condition;

/** Where their groups overlap, the later one holds, unless they add up. */
typedef struct conditions {
    const char *flags; /**< their names, for messages */
    bool on_sides;
    int count;
    condition *items;
    bool add_up; /**< where groups overlap, all of them hold */
} conditions;

void conditions_destroy(conditions *given);

/** Their groups, for free(). */
const char **conditions_groups(const conditions *given);

/** Ends the program, with the flags' names and the library's message, unless all is well. */
void conditions_check(const conditions *given, elstar_status status);

/** On how many elements of all ranks each one holds, for free(). */
int64_t *conditions_count_elements(const conditions *given, elstar_space *space);

/** Where terms are integrated. It borrows all. */
typedef struct site {
    elstar_runtime *runtime;
    const elstar_mesh_info *mesh;
    elstar_space *space;
    elstar_space
        *precise; /**< `space` if that has double precision; else a space like it that has */
    quadrature rule;
} site;

/** The elements of one shape on which one condition holds, or any of them. */
typedef struct term {
    site where;
    const conditions *given;
    int first, count;         /**< its conditions, among those */
    int *holders;             /**< [element], the condition that holds there; NULL if it has one */
    elstar_region *region;    /**< of the site's `space` */
    elstar_region *precise;   /**< the same elements and points, of the site's `precise` */
    elstar_region *wholes[2]; /**< those of all shapes, in the one term that keeps them */
} term;

/** All zero is empty. */
typedef struct terms {
    int count;
    term *items;
} terms;

/** Appends those that have elements. Unless the conditions add up, only the first may be without a
 * group. */
void terms_add(terms *all, const site *where, const conditions *given);
void terms_destroy(terms *all);

elstar_region_info term_describe(const term *part);

#endif
