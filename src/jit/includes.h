/* Follows the includes of a bundle's files, and points each at the file that it means. Uses only
 * the C library. */
#ifndef ELSTAR_JIT_INCLUDES_H
#define ELSTAR_JIT_INCLUDES_H

#include "headers.h"

/* Renders header 0 and all that it may include, after what ELSTAR_CFLAGS defines and includes. */
void includes_follow(struct headers *headers);

#endif
