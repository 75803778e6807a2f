/* Elstar: matrix-free, high-order element operators on CPUs and GPUs.
 *
 * This header includes the lower level, for codes with their own mesh: <elstar/runtime.h>,
 * <elstar/layout.h>, <elstar/vector.h>, <elstar/number.h>, <elstar/element.h>,
 * <elstar/operator.h>, <elstar/map.h>, <elstar/cg.h>, <elstar/krylov.h>, <elstar/newton.h>,
 * <elstar/stepper.h> and <elstar/eigen.h>. Above that come <elstar/geometry.h>, <elstar/mesh.h>,
 * <elstar/team.h>, <elstar/space.h>, <elstar/probe.h>, <elstar/multigrid.h> and <elstar/solver.h>,
 * and at the top <elstar/form.h> and <elstar/dg.h>. These rules hold for all:
 *
 * - Every call that can fail returns a status; elstar_error_message() then says why.
 * - Objects are counted, so they may be destroyed in any order, also with tasks in flight.
 *   Destroying NULL does nothing.
 * - Arrays and strings are copied, unless a call says that it borrows them.
 * - Calls submit work and return. Reading a result waits for that result only, and reports the
 *   failure of any task that the result depends on.
 * - Two threads may use different objects at once, also objects that share others.
 * - A struct whose first member is `size` may grow in later versions. Set `size` to its sizeof and
 *   what you do not need to zero, which selects the default. In C, ELSTAR_OPTIONS() does both. */
#ifndef ELSTAR_H
#define ELSTAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <elstar/qfunction.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A pointer to a struct with its `size` set: ELSTAR_OPTIONS(elstar_field, .mode = ...). */
#define ELSTAR_OPTIONS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum elstar_status {
    ELSTAR_OK = 0,
    ELSTAR_ERROR_ARGUMENT,    /**< a wrong argument, or objects that do not fit together */
    ELSTAR_ERROR_MEMORY,      /**< host or device memory is too small */
    ELSTAR_ERROR_FILE,        /**< a file cannot be read or written */
    ELSTAR_ERROR_MESH,        /**< a mesh is damaged, folded or of a kind that is not supported */
    ELSTAR_ERROR_COMPILE,     /**< a kernel could not be compiled or loaded */
    ELSTAR_ERROR_RUNTIME,     /**< StarPU or CUDA refused */
    ELSTAR_ERROR_QFUNCTION,   /**< a qfunction returned a value other than 0 */
    ELSTAR_ERROR_CONVERGENCE, /**< a solver cannot reach its tolerance */
    ELSTAR_ERROR_BREAKDOWN,   /**< a NaN, an unphysical state, or an indefinite operator */
    ELSTAR_ERROR_INTERRUPTED  /**< the flag of elstar_interrupt_when() was set */
} elstar_status;

/** The message of this thread's latest failed call. It is valid until the next one fails. */
const char *elstar_error_message(void);

/** While `*flag` is not 0, this thread's solvers and time steps end at their next check, with
 * ELSTAR_ERROR_INTERRUPTED. A signal handler or a monitor may set it, on any one rank. The flag is
 * borrowed until this is called again, with another or with NULL. */
void elstar_interrupt_when(const volatile int *flag);

/** The library's version, as "MAJOR.MINOR.PATCH". */
const char *elstar_version(void);

#ifdef __cplusplus
}
#endif

/* Each group needs only those above it. */
#include <elstar/runtime.h>

#include <elstar/layout.h>

#include <elstar/vector.h>

#include <elstar/number.h>

#include <elstar/element.h>

#include <elstar/operator.h>

#include <elstar/map.h>

#include <elstar/cg.h>

#include <elstar/krylov.h>

#include <elstar/eigen.h>
#include <elstar/newton.h>
#include <elstar/stepper.h>

#include <elstar/geometry.h>
#include <elstar/mesh.h>
#include <elstar/team.h>

#include <elstar/space.h>

#include <elstar/probe.h>

#include <elstar/multigrid.h>

#include <elstar/solver.h>

#include <elstar/form.h>

#include <elstar/dg.h>

#endif
