/* The MPI communicator that a team gives to StarPU-MPI. */
#ifndef ELSTAR_COMM_COMMUNICATOR_MPI_H
#define ELSTAR_COMM_COMMUNICATOR_MPI_H

#include <mpi.h>

#include "comm/communicator.h"

MPI_Comm communicator_for_tasks(const struct communicator *communicator);

#endif
