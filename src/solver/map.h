/* Linear maps. */
#ifndef ELSTAR_SOLVER_MAP_H
#define ELSTAR_SOLVER_MAP_H

#include <float.h>

#include "operator/operator.h"

static inline double precision_epsilon(elstar_precision precision)
{
    return precision == ELSTAR_SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

struct map_kind {
    elstar_status (*apply)(elstar_map *map, elstar_vector *x, elstar_vector *y);
    elstar_status (*diagonal)(elstar_map *map, elstar_vector *diagonal); /* NULL if it is unknown */
};

struct elstar_map {
    object base;
    const struct map_kind *kind;
    elstar_layout *layout;
    void *source;    /* the object that it is made of */
    bool calls_back; /* somewhere it runs the caller's code, which may wait */
    char name[96];   /* for messages */
};

/* The map holds references to the layout and the source. */
elstar_status map_create(const struct map_kind *kind, elstar_layout *layout, void *source,
                         const char *name, elstar_map **map);

/* As elstar_map_from_callback(). A failure's message begins with the name. */
elstar_status map_from_callback(const elstar_callback_options *given, const char *name,
                                elstar_map **map);

/* S A S, where S is the diagonal with these scales. One thread at a time may apply it. */
elstar_status map_from_scaled(elstar_map *inner, elstar_vector *scales, elstar_map **map);

/* Makes a vector of the inverses of the diagonal's entries, with zeros where those are zero. */
elstar_status map_inverse_diagonal(elstar_map *map, elstar_vector **inverse);

/* The operator that it applies, if that is all it does and x and y lie alike; else NULL. */
elstar_operator *map_operator(const elstar_map *map);

/* The entries of a diagonal map; else NULL. */
elstar_vector *map_entries(const elstar_map *map);

static inline pthread_mutex_t *turn_begin(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    return lock;
}

static inline void turn_end(pthread_mutex_t *const *lock)
{
    if (*lock)
        pthread_mutex_unlock(*lock);
}

/* Keeps other threads from a solver's work vectors for the rest of the scope. A sequence does that
 * too, but the caller's functions must not run inside one, so they need the solver's own lock. */
#define TAKE_TURN(runtime, calls_back, lock)                                                       \
    pthread_mutex_t *const turn __attribute__((cleanup(turn_end))) =                               \
        (calls_back) ? turn_begin(lock) : NULL;                                                    \
    SEQUENCE(sequence, (runtime), !turn)

#endif
