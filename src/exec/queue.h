/* Groups commands into StarPU tasks.
 *
 * A dependent task leaves a GPU idle for as long as several launches take. So each device has a
 * list of works that StarPU has not been given yet, and all that lie between two points of
 * communication become one task. A list is handed over, from its front:
 *
 *   - when a call ends or a task finishes, if the device then has nothing to do;
 *   - as far as the host, a message or another device's work needs it;
 *   - before a work that waits for another device, so that the earlier ones do not wait with it;
 *   - when it is long.
 *
 * No work that StarPU has, or that is in another list, depends on a work in a list. So StarPU finds
 * the same dependencies as if each work had been a task when it was appended. */
#ifndef ELSTAR_EXEC_QUEUE_H
#define ELSTAR_EXEC_QUEUE_H

#include "exec/flight.h"
#include "exec/work.h"

struct device_queue {
    struct work *first, *last;
    int count, urgent_count;
    double seconds;
    /* The last works, which do not depend on each other. */
    int64_t first_independent;
    int independent_count;
    atomic_int tasks; /* that StarPU has from it */
};

struct queue {
    pthread_mutex_t lock;  /* for the lists and the buffers' usage */
    atomic_bool unchecked; /* a device may have become idle */
    atomic_int calls;      /* submissions that are open */
    int64_t serial;
    int device_count;
    struct device_queue devices[MAX_DEVICES];
    struct flight flight;
    struct spare_works spares;
};

elstar_status queue_create(struct queue **queue);

/* Nothing may be in flight. */
void queue_destroy(struct queue *queue);

/* Call all of the following during a visit. */

/* Around a submission, whose works are not handed over one by one to an idle device. */
void queue_begin_call(struct queue *queue);
void queue_end_call(struct queue *queue);

/* Takes the work. `device` is where it will run, or -1 if that is left to the scheduler. */
void queue_append(struct queue *queue, struct work *work, int device, double grouped_seconds);

/* Waits while too much is in flight. */
void queue_make_room(struct queue *queue);
void queue_wait(struct queue *queue);

/* Before StarPU is asked to do anything else with a buffer: it hands over the works that this must
 * follow. */
enum buffer_purpose {
    BUFFER_TO_READ,    /* by the host, which will wait, so all other works are handed over too */
    BUFFER_TO_SEND,    /* to another rank */
    BUFFER_TO_WRITE,   /* by the host, or to be freed */
    BUFFER_TO_RECEIVE, /* from another rank */
    BUFFER_TO_EXPOSE   /* to a program's own tasks, which may come at any later time */
};

void queue_yield_buffer(const struct buffer *buffer, enum buffer_purpose purpose);

#endif
