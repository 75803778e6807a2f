/* A wire's communicator for StarPU-MPI. */
#ifndef ELSTAR_COMM_COMMUNICATOR_MPI_H
#define ELSTAR_COMM_COMMUNICATOR_MPI_H

#include <mpi.h>

#include "comm/communicator.h"

MPI_Comm wire_for_tasks(const struct wire *wire);

#endif
