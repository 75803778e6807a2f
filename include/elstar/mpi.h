/* For programs that use MPI themselves, with an Elstar that was built with the same MPI. */
#ifndef ELSTAR_MPI_H
#define ELSTAR_MPI_H

#include <elstar.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The ranks of a communicator, which is duplicated. Start MPI with MPI_THREAD_MULTIPLE, leave
 * StarPU-MPI to Elstar, and destroy the team's runtimes before MPI_Finalize(). */
elstar_status elstar_team_create_mpi(MPI_Comm communicator, elstar_team **team);

/** The same for a communicator as Fortran knows it: an integer, or the MPI_VAL of an MPI_Comm. */
elstar_status elstar_team_create_fortran(int communicator, elstar_team **team);

#ifdef __cplusplus
}
#endif

#endif
