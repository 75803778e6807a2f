/* What the peer runs beside libCEED, on the host or on a GPU: waiting, and CG's vector work. */
#ifndef BENCH_PEER_ENGINE_H
#define BENCH_PEER_ENGINE_H

#include <ceed.h>

/** CG solves A x = b, with the residual r, the direction p, and q = A p. */
typedef struct peer_system {
    Ceed ceed;
    CeedOperator op;
    CeedSize length;
    CeedVector b, x, r, p, q;
} peer_system;

typedef struct engine {
    void (*wait)(void);
    /** Runs CG from zero, and returns the relative residual. */
    double (*iterate)(const peer_system *system, int iterations);
} engine;

extern const engine host_engine;
extern const engine cublas_engine;

/** The qfunction of that name in the benchmark's headers, compiled for the host. */
CeedQFunctionUser host_qfunction(const char *name);

/** Ends the program with libCEED's message unless the code is 0. */
void check_ceed(Ceed ceed, int code);

/** A vector's values, wherever the caller may read and write them until it gives them back. */
double *peer_take(const peer_system *system, CeedVector vector, CeedMemType where);
void peer_give_back(const peer_system *system, CeedVector vector, double *values);

/** q = A p */
void peer_apply_direction(const peer_system *system);

#endif
