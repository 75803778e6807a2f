/* The context of the tests' qfunctions. */
#pragma once

#include <coupling.h>

struct context {
    double scale;
    int64_t points_seen;
};
