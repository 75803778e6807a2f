/* The geometry family: Jacobians, metric terms and geometric factors from nodal coordinates. */
#ifndef ELSTAR_CODELETS_GEOMETRY_H
#define ELSTAR_CODELETS_GEOMETRY_H

#include <float.h>
#include <math.h>

#include "codelets/builtin.h"
#include "codelets/geometry/geometry_kernel.h"

/* One batch. The buffers are those of geometry_arguments. */
struct geometry_step {
    struct cell_extents shape;
    elstar_precision precision;
    const struct buffer *table, *coordinates, *folded;
    const struct buffer *results[GEOMETRY_RESULTS];
};

/* The curl form's potential gets a buffer in `temporary`. Free it once the task is submitted. */
void geometry_add(struct commands *commands, const struct geometry_step *step,
                  struct buffer *temporary);

extern const cpu_kernel geometry_map_cpu[2], geometry_curl_cpu[2];

#endif
