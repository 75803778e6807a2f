/* A wire's communicator for StarPU-MPI. */
#ifndef ELSTAR_BASE_WIRE_MPI_H
#define ELSTAR_BASE_WIRE_MPI_H

#include <mpi.h>

#include "base/wire.h"

MPI_Comm wire_for_tasks(const struct wire *wire);

#endif
