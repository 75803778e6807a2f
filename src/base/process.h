/* Runs other programs, without a shell. */
#ifndef ELSTAR_BASE_PROCESS_H
#define ELSTAR_BASE_PROCESS_H

#include "base/error.h"

/* `arguments` begins with the program's path and ends with NULL. The caller frees `*output`, which
 * is what the program printed on both streams. A program that fails for a limit on memory is
 * ELSTAR_ERROR_MEMORY. */
elstar_status process_run(const char *const *arguments, bool *succeeded, char **output);

#endif
