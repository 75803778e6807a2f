/* Parts of a case that run in a process of their own, to be limited, killed or run side by side.
 * If they use StarPU, the parent must not have started it. */
#ifndef ELSTAR_TESTS_CHILD_H
#define ELSTAR_TESTS_CHILD_H

#include <sys/types.h>

#include "support/test.h"

typedef struct child {
    pid_t id; /* 0 once it has ended */
    const char *output_path;
} child;

/* Forks. A failed check ends the child with a signal. If the case ends first, it is killed. */
child *child_start(void (*work)(void *data), void *data);

/* Returns the status of waitpid(). */
int child_wait(child *started);

/* Checks that it succeeded, and returns what it printed. */
const char *child_finish(child *started);

/* Zeroed memory that later children share with the case. */
void *child_shared(size_t bytes) __attribute__((returns_nonnull));

/* The number of files in a folder, hidden ones too. */
int files_in(const char *folder);

#endif
