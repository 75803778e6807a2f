/* Loops of the host's set-up, on several threads. */
#ifndef ELSTAR_BASE_PARALLEL_H
#define ELSTAR_BASE_PARALLEL_H

#include "base/error.h"

enum { MOST_THREADS = 64 };

/* Items `begin` to `end` - 1. No two stretches that run at once have the same `thread`, which is
 * below MOST_THREADS, so it can number scratch memory. */
struct stretch {
    int64_t begin, end;
    int thread;
};

typedef elstar_status (*stretch_function)(void *data, struct stretch stretch);

/* The most threads that a loop would use now. */
int parallel_threads(void);

/* Runs `count` items in stretches of `grain`, whatever the number of threads. A stretch should take
 * a millisecond or so, since each loop starts its own threads: none is left to spin beside StarPU's
 * workers, or to be missed after a fork. A single stretch, or a loop inside another, runs on the
 * caller's thread. The failure returned is that of the first stretch, as in a serial loop. */
elstar_status parallel_for(int64_t count, int64_t grain, stretch_function function, void *data);

#endif
