/* elstar-info --check: the same problems on each device, and on all together. */
#ifndef EXAMPLES_INFO_CHECKUP_H
#define EXAMPLES_INFO_CHECKUP_H

#include "common/report.h"

#include <elstar.h>

typedef struct checkup checkup;

/** All ranks call it together. `cells` is for timing each device, or 0 for what suits it. */
checkup *checkup_run(int device_count, const elstar_device_info *devices, int64_t cells);

void checkup_report(const checkup *done, report *out);

/** Frees it, and ends the program with the cause if a result was wrong. */
void checkup_end(checkup *done);

#endif
