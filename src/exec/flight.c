/* What a runtime has submitted and its devices have not finished. */
#include "exec/flight.h"

#include "machine/idle.h"

/* A caller that reaches MOST_BYTES waits for half to finish, so it is not woken for each task. */
enum { MOST_BYTES = 8 << 20, RESUMING_BYTES = MOST_BYTES / 2 };

void flight_init(struct flight *flight)
{
    pthread_mutex_init(&flight->lock, NULL);
    pthread_cond_init(&flight->fell, NULL);
}

void flight_clear(struct flight *flight)
{
    pthread_cond_destroy(&flight->fell);
    pthread_mutex_destroy(&flight->lock);
}

void flight_add(struct flight *flight, int64_t bytes)
{
    if (atomic_fetch_add(&flight->bytes, bytes) == 0)
        engine_hold();
}

void flight_remove(struct flight *flight, int64_t bytes)
{
    pthread_mutex_lock(&flight->lock);
    const int64_t before = atomic_fetch_sub(&flight->bytes, bytes), after = before - bytes;
    if (after == 0)
        engine_unhold();
    if (after == 0 || (before > RESUMING_BYTES && after <= RESUMING_BYTES))
        pthread_cond_broadcast(&flight->fell);
    pthread_mutex_unlock(&flight->lock);
}

void flight_add_send(struct flight *flight)
{
    engine_hold();
    pthread_mutex_lock(&flight->lock);
    flight->sends++;
    pthread_mutex_unlock(&flight->lock);
}

void flight_remove_send(struct flight *flight)
{
    engine_unhold();
    pthread_mutex_lock(&flight->lock);
    if (--flight->sends == 0)
        pthread_cond_broadcast(&flight->fell);
    pthread_mutex_unlock(&flight->lock);
}

bool flight_is_full(const struct flight *flight)
{
    return flight->bytes >= MOST_BYTES;
}

void flight_wait_for_room(struct flight *flight)
{
    pthread_mutex_lock(&flight->lock);
    while (flight->bytes > RESUMING_BYTES)
        pthread_cond_wait(&flight->fell, &flight->lock);
    pthread_mutex_unlock(&flight->lock);
}

void flight_wait_for_all(struct flight *flight)
{
    pthread_mutex_lock(&flight->lock);
    while (flight->bytes > 0 || flight->sends > 0)
        pthread_cond_wait(&flight->fell, &flight->lock);
    pthread_mutex_unlock(&flight->lock);
}
