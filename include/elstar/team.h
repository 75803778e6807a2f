/* Teams: the processes, or ranks, that share a problem over MPI. <elstar.h> includes this header
 * and states the rules that hold for it. These hold too for whatever is made with a team:
 *
 * - All ranks make the same calls in the same order, from one thread at a time. Only a call that
 *   describes something, or that waits for or reads a vector, may be made by some ranks alone.
 * - Cells, nodes, lengths and arrays are the rank's own, and a rank may have none. Counts that are
 *   called `total`, sums, norms, solutions and files are those of all ranks.
 * - A failure that comes from a mesh, a file or a solver is returned on all ranks. So is that of a
 *   qfunction, by sums, norms and solvers; waiting for or reading a vector reports the rank's own.
 *   Any other may strike one alone, while the rest wait for it: call elstar_team_abort(). */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_TEAM_H)
#define ELSTAR_TEAM_H

#ifdef __cplusplus
extern "C" {
#endif

/** All ranks of the job. Under mpirun or srun it starts MPI, unless the program has, and then also
 * ends MPI at the program's exit. Otherwise the team is this process alone. <elstar/mpi.h> makes a
 * team of any communicator. */
elstar_status elstar_team_create(elstar_team **team);
void elstar_team_destroy(elstar_team *team);

typedef struct elstar_team_info {
    size_t size;
    int rank, rank_count;
    const char *mpi_version; /**< the MPI library's own text, or NULL in a build without */
} elstar_team_info;

elstar_status elstar_team_describe(const elstar_team *team, elstar_team_info *info);

typedef enum elstar_reduction {
    ELSTAR_REDUCE_SUM = 0,
    ELSTAR_REDUCE_MIN,
    ELSTAR_REDUCE_MAX
} elstar_reduction;

/** Replaces each value by that of all ranks together. A NaN on any rank gives a NaN. */
elstar_status elstar_team_reduce(elstar_team *team, elstar_reduction reduction, int64_t count,
                                 double *values);

/** Ends all ranks with this exit status, and does not return. Any number of ranks may call it, at
 * any time. The text of one of them goes to standard error. Without a team it ends this process. */
void elstar_team_abort(elstar_team *team, int exit_status, const char *text);

#ifdef __cplusplus
}
#endif

#endif
