# ELSTAR_FIND_MPI: sets MPI_CFLAGS, MPI_LIBS and mpi_summary. Follows ELSTAR_FIND_STARPU. The MPI
# compiler is only asked for its flags, so that everything is built with CC.
AC_DEFUN([ELSTAR_FIND_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi], [require MPI; by default it is used if found])])
AC_ARG_VAR([MPICC], [the compiler of the MPI that StarPU was built with])
AC_ARG_VAR([MPIEXEC], [its launcher, for the tests])
have_mpi=no mpi_summary=no
AS_IF([test "$with_mpi" != no], [
    AC_PATH_PROG([MPICC], [mpicc])
    AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
    for mpi_word in `${MPICC:-false} -show 2>/dev/null`; do
        AS_CASE([$mpi_word],
            [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${mpi_word@%:@-I}"],
            [-L*|-l*|-Wl,*], [MPI_LIBS="$MPI_LIBS $mpi_word"])
    done
    MPI_LIBS="-L$starpu_libdir -lstarpumpi-`echo "$starpu_version" | cut -d. -f1,2` $MPI_LIBS"
    elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS $MPI_CFLAGS $CUDA_CFLAGS"
    LIBS="$MPI_LIBS -Wl,--allow-shlib-undefined $LIBS"
    AC_MSG_CHECKING([for MPI and StarPU-MPI])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <starpu_mpi.h>]],
            [[return starpu_mpi_init_comm(0, 0, 0, MPI_COMM_WORLD) + MPI_Finalize();]])],
        [have_mpi=yes mpi_summary="yes (${MPICC:-$CC})"],
        [AS_IF([test -z "$MPICC"],
            [mpi_summary='no: it needs the packages libopenmpi-dev and openmpi-bin, or MPICC=PATH'],
            [mpi_summary='no: this StarPU has no StarPU-MPI; run tools/build-starpu again'])])
    AC_MSG_RESULT([$have_mpi])
    CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS])
AS_IF([test "$have_mpi" = no], [MPI_CFLAGS= MPI_LIBS=
    AS_IF([test "$with_mpi" = yes], [AC_MSG_ERROR([MPI was asked for, but${mpi_summary@%:@no:}])])])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
])
