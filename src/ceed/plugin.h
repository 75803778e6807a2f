/* What the backend keeps for each Ceed. */
#ifndef ELSTAR_CEED_PLUGIN_H
#define ELSTAR_CEED_PLUGIN_H

#include "version.h"

struct plugin {
    Ceed ceed;
    CeedMemType memory; /* in which libCEED's vectors are borrowed */
    bool strict;
    char devices[32];
    elstar_runtime *runtime; /* started by the first operator that needs it */
};

int plugin_start(struct plugin *plugin);

/* Turns a result into libCEED's, raising the error if it has not been yet. */
int plugin_raise(Ceed ceed, const char *operator_name, int result);

#endif
