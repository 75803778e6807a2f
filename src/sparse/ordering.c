/* Lets one thread at a time use METIS. */
#include "sparse/ordering.h"

#include <pthread.h>

#include "base/limit.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

elstar_status ordering_begin(int64_t entry_count)
{
    const int64_t bytes_per_entry = 64; /* METIS ends the process if it lacks them */
    TRY(limit_require_room(bytes_per_entry * entry_count, "a sparse ordering"));
    pthread_mutex_lock(&lock);
    return ELSTAR_OK;
}

void ordering_end(void)
{
    pthread_mutex_unlock(&lock);
}
