/* What a runtime has submitted and its devices have not finished. It is limited in bytes, which
 * bounds the memory of a caller that submits faster than the devices compute. */
#ifndef ELSTAR_EXEC_FLIGHT_H
#define ELSTAR_EXEC_FLIGHT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* About what StarPU keeps for a task, a transfer or a message. */
enum { REQUEST_BYTES = 2048 };

struct flight {
    pthread_mutex_t lock;
    pthread_cond_t fell;
    atomic_int_fast64_t bytes;
    int64_t sends;
};

void flight_init(struct flight *flight);
void flight_clear(struct flight *flight);

/* Add during a visit. The runtime may be gone as soon as the last bytes are removed. */
void flight_add(struct flight *flight, int64_t bytes);
void flight_remove(struct flight *flight, int64_t bytes);

/* Sends to other ranks are outside the limit: one may not end before the other rank has submitted a
 * receive, which it does only after all its own sends. */
void flight_add_send(struct flight *flight);
void flight_remove_send(struct flight *flight);

bool flight_is_full(const struct flight *flight);

/* StarPU must have all that was added, or these wait for ever. */
void flight_wait_for_room(struct flight *flight);
void flight_wait_for_all(struct flight *flight);

#endif
