/* Buffers that travel between ranks, as part of the task graph. */
#ifndef ELSTAR_EXEC_MESSAGE_H
#define ELSTAR_EXEC_MESSAGE_H

#include "exec/buffer.h"
#include "exec/runtime.h"

/* Messages to one other rank, or from it. Both ends number them alike, so they may be delivered in
 * any order. */
struct route {
    int rank;
    int64_t tag; /* of the next */
};

/* A new number, which is the same on all ranks if they all ask at this point. */
int64_t channel_open(elstar_team *team);

/* Lanes, of which there are 2^16, tell a channel's routes to the same rank apart. */
struct route route_open(int64_t channel, int rank, int lane);

/* Submission waits while too much is in flight. So that two ranks cannot wait for each other, all
 * sends of an exchange must be submitted before any of its receives. */
elstar_status message_send(elstar_runtime *runtime, struct route *route,
                           const struct buffer *buffer);
void message_receive(elstar_runtime *runtime, struct route *route, const struct buffer *buffer);

#endif
