/* Loops of the host's set-up, on several threads. */
#ifndef ELSTAR_BASE_PARALLEL_H
#define ELSTAR_BASE_PARALLEL_H

#include "base/memory.h"

enum { MOST_THREADS = 64 };

/* Grains for items that take a few nanoseconds each (nodes), and about a hundred (cells). */
enum { LIGHT_GRAIN = 1 << 16, CELL_GRAIN = 1 << 11 };

/* Items `begin` to `end` - 1. No two stretches that run at once have the same `thread`, which is
 * below MOST_THREADS, so it can number scratch memory. */
struct stretch {
    int64_t begin, end;
    int thread;
};

typedef elstar_status (*stretch_function)(void *data, struct stretch stretch);

/* The most threads that a loop would use now; see base/cores.h. */
int parallel_threads(void);

/* Runs `count` items in stretches of `grain`, whatever the number of threads. A stretch should take
 * at least 0.1 ms, which is about what waking the helper threads costs. A single stretch, or a loop
 * inside another, runs on the caller's thread. Loops of several callers share the helpers. The
 * failure returned is that of the first stretch, as in a serial loop. */
elstar_status parallel_for(int64_t count, int64_t grain, stretch_function function, void *data);

/* The first half of a loop whose stretches fill one list in order. `function` says how many items a
 * stretch will add. Its first is then at (*starts)[begin / grain]. The caller frees `*starts`. */
elstar_status parallel_count(int64_t count, int64_t grain,
                             int64_t (*function)(void *data, struct stretch stretch), void *data,
                             int64_t **starts, int64_t *total);

/* memcpy(), for arrays of any size. */
void parallel_copy(void *to, const void *from, int64_t bytes);

/* ALLOCATE(), for a large array that will be used all over: all threads zero it, and so share the
 * page faults. */
void *parallel_allocate(int64_t count, size_t item_bytes);
#define ALLOCATE_IN_PARALLEL(pointer, count)                                                       \
    (((pointer) = parallel_allocate((count), sizeof(__typeof__(*(pointer)))))                      \
         ? ELSTAR_OK                                                                               \
         : ELSTAR_ERROR_MEMORY)

/* Between loops the helpers sleep. This ends them, until a loop needs them again. */
void parallel_stop(void);

/* Around a measurement of the cores. It waits for the helpers to finish their loops, and they join
 * no others meanwhile. */
void parallel_pause(void);
void parallel_resume(void);

/* `observer`, unless it is NULL, is told when helpers begin to work and when none does any more. */
void parallel_observe(void (*observer)(bool working));

/* For what several stretches read and write. The end of a loop orders it for later ones. */
#define RELAXED_LOAD(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define RELAXED_STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define RELAXED_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)
#define RELAXED_OR(place, value) __atomic_fetch_or(place, value, __ATOMIC_RELAXED)

/* Stores `value` if `*place` is `*expected`. Else it is false, and `*expected` gets `*place`. */
#define RELAXED_REPLACE(place, expected, value)                                                    \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

#endif
