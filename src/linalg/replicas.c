/* A small struct of which several devices keep a copy each. */
#include "linalg/replicas.h"

struct placement placement_at(struct site site)
{
    struct placement placement = {.devices = device_bit(site.home), .lead = site.home};
    placement.sites[site.home] = site;
    return placement;
}

struct placement placement_of(const elstar_layout *layout, bool only_lead)
{
    struct placement placement = {0};
    int64_t longest = 0;
    for (int b = 0; b < layout->batch_count; b++) {
        const struct site site = layout_site(layout, b);
        if (layout->batches[b].length == 0)
            continue;
        placement.sites[site.home] = site;
        placement.devices |= device_bit(site.home);
        placement.lead = layout->batches[b].length > longest ? site.home : placement.lead;
        longest = MAX(longest, layout->batches[b].length);
    }
    if (longest == 0)
        return placement_at(runtime_lead_site(layout->runtime));
    /* With free placement, nobody knows where a batch will run. */
    if (only_lead || layout->runtime->placement == ELSTAR_PLACEMENT_FREE)
        placement.devices = device_bit(placement.lead);
    return placement;
}

elstar_status replicas_create(struct replicas *replicas, struct placement placement,
                              const elstar_runtime *runtime, const void *contents, size_t bytes)
{
    replicas->placement = placement;
    FOR_EACH_DEVICE(d, placement.devices)
        TRY(buffer_upload(&replicas->buffers[d], runtime_device(runtime, d)->host_node, contents, 1,
                          bytes));
    return ELSTAR_OK;
}

void replicas_clear(struct replicas *replicas)
{
    for (int d = 0; d < MAX_DEVICES; d++)
        buffer_free(&replicas->buffers[d]);
}

elstar_status replicas_reserve(struct replicas *replicas, device_set devices, size_t bytes)
{
    FOR_EACH_DEVICE(d, devices)
        if (!replicas->buffers[d].handle)
            TRY(buffer_create(&replicas->buffers[d], 1, bytes));
    return ELSTAR_OK;
}

elstar_status replicas_read(const struct replicas *replicas, const elstar_runtime *runtime,
                            void *contents)
{
    const int lead = replicas->placement.lead;
    return buffer_download(&replicas->buffers[lead], runtime_device(runtime, lead)->host_node,
                           contents);
}
