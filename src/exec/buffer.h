/* Arrays that StarPU keeps and moves: one handle each. */
#ifndef ELSTAR_EXEC_BUFFER_H
#define ELSTAR_EXEC_BUFFER_H

#include <stdatomic.h>

#include "base/error.h"

/* Writers that are no known device. The second is one that the scheduler picks, or another rank. */
enum { WRITER_HOST = -1, WRITER_ELSEWHERE = -2 };

/* What the queue knows of a buffer, under its lock. */
struct usage {
    _Atomic(struct queue *) queue; /* NULL until a work uses the buffer */
    int64_t written, used;         /* the serials of the latest works to write and to use it */
    int writer;                    /* the device of the latest work to write it */
    uint32_t users;                /* a bit for that device, and for each that has read it since */
    bool urgent;                   /* whether that work had URGENCY_HIGH */
    bool exposed;                  /* a program has its handle */
    /* The latest task to use it, in how many works, and its place among that task's buffers. */
    int64_t group;
    int group_uses, place;
};

/* All zero is "no buffer". */
struct buffer {
    void *handle;
    struct usage *usage;
    int64_t bytes;
    int64_t serial; /* never reused, unlike the handle's address */
    bool borrowed;
    bool stays_on_host;
    int16_t lent_on; /* the memory node of a borrowed array */
};

enum access { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_UPDATE = ACCESS_READ | ACCESS_WRITE };

/* Memory comes with the first write, wherever that happens, but a buffer that cannot fit is refused
 * here. It ends at a multiple of 16 bytes, which a GPU's bulk copies need. */
elstar_status buffer_create(struct buffer *buffer, int64_t count, size_t item_bytes);

/* A GPU reaches so much across the bus in less time than a transfer takes to start. */
enum { BUFFER_SMALL_BYTES = 256 << 10 };

/* For a few values that one device writes and others read once. Where it can, StarPU keeps it in
 * pinned host memory, which GPUs reach across the bus in far less time than a transfer takes. */
elstar_status buffer_create_on_host(struct buffer *buffer, int64_t count, size_t item_bytes);

/* A buffer with these contents, put on a host memory node. */
elstar_status buffer_upload(struct buffer *buffer, int host_node, const void *items, int64_t count,
                            size_t item_bytes);

/* The caller's own array, on that memory node. */
elstar_status buffer_borrow(struct buffer *buffer, int node, void *array, int64_t count,
                            size_t item_bytes);

/* Takes effect after the tasks that use it. For a borrowed array, it waits for them. */
void buffer_free(struct buffer *buffer);

/* Frees each of an array of buffers, and then the array, which may be NULL. */
void buffers_free(struct buffer *buffers, int64_t count);

/* Waits for earlier tasks, and copies all its bytes. */
elstar_status buffer_download(const struct buffer *buffer, int host_node, void *items);

/* Wait for earlier tasks, and give the host the contents until it closes the buffer. */
elstar_status buffer_open(const struct buffer *buffer, enum access access, int host_node,
                          void **contents);
void buffer_close(const struct buffer *buffer, int host_node);

/* Waits for the tasks that write it, and moves nothing. */
void buffer_wait(const struct buffer *buffer);

/* Copies it to a memory node as soon as StarPU's tasks so far have written it. Without this, or
 * if it fails, StarPU copies only once a task that reads it there has all its other inputs. */
struct flight;
void buffer_prefetch(struct flight *flight, const struct buffer *buffer, int node);

int access_to_starpu(enum access access);

#endif
