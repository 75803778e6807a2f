/* A small struct of which several devices keep a copy each. All run the same commands on theirs, so
 * that none has to wait for another's. */
#ifndef ELSTAR_LINALG_REPLICAS_H
#define ELSTAR_LINALG_REPLICAS_H

#include "batch/layout.h"

struct placement {
    device_set devices;
    int lead; /* the one of them whose copy the host and other devices read */
    struct site sites[MAX_DEVICES];
};

struct placement placement_at(struct site site);

/* The homes of the layout's batches, or with `only_lead` that of the longest. */
struct placement placement_of(const elstar_layout *layout, bool only_lead);

struct replicas {
    struct placement placement; /* of the copies that count */
    struct buffer buffers[MAX_DEVICES];
};

elstar_status replicas_create(struct replicas *replicas, struct placement placement,
                              const elstar_runtime *runtime, const void *contents, size_t bytes);
void replicas_clear(struct replicas *replicas);

/* Makes the buffers that these devices lack. Write them before the placement names them. */
elstar_status replicas_reserve(struct replicas *replicas, device_set devices, size_t bytes);

/* It waits. */
elstar_status replicas_read(const struct replicas *replicas, const elstar_runtime *runtime,
                            void *contents);

/* The copy for a command at that site to read. */
static inline const struct buffer *replicas_for(const struct replicas *replicas, struct site site)
{
    const struct placement *at = &replicas->placement;
    return &replicas->buffers[device_set_has(at->devices, site.home) ? site.home : at->lead];
}

#endif
