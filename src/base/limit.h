/* Limits on memory under which an allocation is refused: `ulimit -v`, `ulimit -d`, and Linux's
 * strict overcommit. StarPU and the C library end the process if a small allocation of theirs
 * fails, so under a limit Elstar fails first, while a margin is still free. */
#ifndef ELSTAR_BASE_LIMIT_H
#define ELSTAR_BASE_LIMIT_H

#include "base/error.h"

bool limit_is_set(void);

/* Whether so many bytes could be allocated now, and the margin besides. */
bool limit_has_room(int64_t bytes);

/* The same as a status. `purpose` completes "out of host memory for". */
elstar_status limit_require_room(int64_t bytes, const char *purpose);

/* The same, and without any limit it refuses more than the host has. That would be granted, and the
 * process ended once it is used. */
elstar_status limit_require_fit(double bytes, const char *purpose);

/* As limit_has_room(), cheaply, for an allocation that is about to be made: small ones are only
 * sampled. */
bool limit_allows(int64_t bytes);

/* Room for the stacks of so many new threads. */
elstar_status limit_require_threads(int count);

#endif
