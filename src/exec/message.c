/* Buffers that travel between ranks, as part of the task graph. */
#include "exec/message.h"

#include <starpu.h>

#include "comm/transport.h"
#include "exec/queue.h"
#include "trace/record.h"

/* A tag is a channel, a lane and a count. The first and the last wrap round, long after the
 * messages that had their old values have arrived. */
enum { COUNT_BITS = 16, LANE_BITS = 16, CHANNEL_BITS = 31 };

int64_t channel_open(elstar_team *team)
{
    return team->channels++ % ((int64_t)1 << CHANNEL_BITS);
}

struct route route_open(int64_t channel, int rank, int lane)
{
    return (struct route){rank, (channel << LANE_BITS | lane) << COUNT_BITS};
}

static void submit(elstar_runtime *runtime, bool sends, struct route *route,
                   const struct buffer *buffer, void (*done)(void *data), void *data)
{
    const int64_t tag = route->tag, count_mask = ((int64_t)1 << COUNT_BITS) - 1;
    route->tag = (tag & ~count_mask) | ((tag + 1) & count_mask);
    if (sends)
        flight_add_send(&runtime->queue->flight);
    else
        flight_add(&runtime->queue->flight, REQUEST_BYTES);
    transport_submit(runtime->team, sends, buffer->handle, route->rank, tag, done, data);
}

static void sent(void *flight)
{
    flight_remove_send(flight);
}

static void received(void *flight)
{
    flight_remove(flight, REQUEST_BYTES);
}

/* A send that is being recorded. It begins when its buffer is written, and ends when MPI no longer
 * needs it. StarPU may tell of the two in either order. */
struct timed_send {
    object base;
    elstar_runtime *runtime;
    starpu_data_handle_t handle;
    struct recorded_message message;
};

static void timed_send_clear(void *self)
{
    const struct timed_send *send = self;
    record_message(&send->message);
    flight_remove_send(&send->runtime->queue->flight);
}

static void note_start(void *data)
{
    SCOPED_OBJECT struct timed_send *send = data;
    send->message.start = record_moment(NULL);
    starpu_data_release_on_node(send->handle, STARPU_ACQUIRE_NO_NODE);
}

static void note_end(void *data)
{
    SCOPED_OBJECT struct timed_send *send = data;
    send->message.end = record_moment(NULL);
}

elstar_status message_send(elstar_runtime *runtime, struct route *route,
                           const struct buffer *buffer)
{
    record_add_bytes_moved(buffer->bytes);
    queue_yield_buffer(buffer, BUFFER_TO_SEND);
    if (!record_is_on()) {
        submit(runtime, true, route, buffer, sent, &runtime->queue->flight);
        return ELSTAR_OK;
    }
    struct timed_send *send = NULL;
    TRY(OBJECT_CREATE(send, timed_send_clear));
    send->runtime = runtime;
    send->handle = buffer->handle;
    send->message = (struct recorded_message){.rank = route->rank, .bytes = buffer->bytes};
    starpu_data_acquire_on_node_cb(send->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R, note_start,
                                   object_retain(send));
    submit(runtime, true, route, buffer, note_end, send);
    return ELSTAR_OK;
}

void message_receive(elstar_runtime *runtime, struct route *route, const struct buffer *buffer)
{
    queue_make_room(runtime->queue);
    queue_yield_buffer(buffer, BUFFER_TO_RECEIVE);
    submit(runtime, false, route, buffer, received, &runtime->queue->flight);
}
