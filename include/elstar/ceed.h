/* For libCEED programs that want Elstar's statistics or traces. The backend needs no header. Link
 * with `pkg-config --libs elstar-ceed`. */
#ifndef ELSTAR_CEED_H
#define ELSTAR_CEED_H

#include <ceed.h>
#include <elstar.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The runtime of a Ceed on one of Elstar's resources. It lives as long as the Ceed and must not
 * be destroyed. Returns, and reports, errors as libCEED's own calls do. */
int elstar_ceed_runtime(Ceed ceed, elstar_runtime **runtime);

#ifdef __cplusplus
}
#endif

#endif
