/* The nodes of each element: the caller's array, or a function that works them out. A space lists
 * them on demand, since the array would be the largest of all set-up. */
#ifndef ELSTAR_BATCH_NODE_LISTS_H
#define ELSTAR_BATCH_NODE_LISTS_H

#include "base/error.h"

struct node_lists {
    int per_element;
    const int64_t *array; /* [element][node], unless there is a function */
    /* Fills nodes[per_element]. Several threads call it at once. */
    void (*function)(const void *data, int64_t element, int64_t *nodes);
    const void *data;
    bool distinct; /* it is known that no element has a node twice */
};

/* The result may be `room`, which holds one element's nodes. */
static inline const int64_t *node_lists_get(const struct node_lists *lists, int64_t element,
                                            int64_t *room)
{
    if (!lists->function)
        return lists->array + element * lists->per_element;
    lists->function(lists->data, element, room);
    return room;
}

#endif
