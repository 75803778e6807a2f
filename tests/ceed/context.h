/* The context of the tests' qfunctions. */
#pragma once

#include <coupling.h>

struct context {
    double scale;
    long long points_seen;
};
