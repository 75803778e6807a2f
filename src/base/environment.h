/* Settings that a library takes only from the environment. They are set while it starts.
 * setenv() and unsetenv() would free or shift the array that another thread is reading, so the
 * environment is replaced as a whole, by an array that is never freed. */
#ifndef ELSTAR_BASE_ENVIRONMENT_H
#define ELSTAR_BASE_ENVIRONMENT_H

#include "base/error.h"

enum { MOST_DEFAULTS = 4 };

struct defaults {
    int count;
    const char *added[MOST_DEFAULTS];
};

/* A variable that the user has set keeps its value. */
elstar_status defaults_add(struct defaults *defaults, const char *name, const char *value);
void defaults_remove(struct defaults *defaults);

#define SCOPED_DEFAULTS __attribute__((cleanup(defaults_remove)))

#endif
