/* Makes StarPU tasks of works. */
#ifndef ELSTAR_EXEC_GROUP_H
#define ELSTAR_EXEC_GROUP_H

#include "exec/work.h"

/* Takes works off the front of the list, up to the serial `last`, and submits them as one task. It
 * takes at least one, and more only while their buffers leave room on the device. `finish` gets
 * them as a list when they have run. It cannot fail but through their outcomes. */
void group_submit(struct work **list, int64_t last, void (*finish)(void *first));

#endif
