/* The same case in libCEED. peer/absent.c stands in for it in a build without libCEED. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "bench/workload.h"

typedef struct peer peer;

/** A peer copies what it needs of these. */
typedef struct peer_input {
    const workload *work;
    const int64_t *cells; /**< the nodes of the workload's space */
    const geometry_nodes *geometry;
    const double *b;
} peer_input;

/** Ends the program with status 2 unless the build has this resource. Call it before any thread
 * starts. */
void peer_require(const char *resource);

peer *peer_create(const char *resource, const peer_input *input, bool recomputed);
void peer_destroy(peer *other);

/** One that recomputes the geometry has no CG. */
contestant peer_contestant(peer *other);

/** A b, for free(). Call it before timing. */
double *peer_read_product(peer *other);

#endif
