# ELSTAR_PROG_FORTRAN: sets FC and FCFLAGS. It comes before LT_INIT, for which FC=no means none.
AC_DEFUN([ELSTAR_PROG_FORTRAN], [
AC_ARG_WITH([fortran], [AS_HELP_STRING([--with-fortran],
    [require the Fortran module; by default it is built if a compiler is found])])
AS_CASE([$with_fortran], [''|yes], [], [no], [FC=no],
    [AC_MSG_ERROR([--with-fortran takes no value. Name the compiler in FC.])])
AC_PROG_FC
dnl A program must be linked with the sanitizers that its libraries have.
for elstar_word in $CFLAGS; do
    AS_CASE([$elstar_word], [-fsanitize=*], [FCFLAGS="$FCFLAGS $elstar_word"])
done
])

# ELSTAR_FIND_FORTRAN: sets fortran_summary, STRICT_FCFLAGS, and the MPI_FCFLAGS and MPI_FCLIBS of
# the example. The module itself needs no MPI. Follows ELSTAR_FIND_MPI.
AC_DEFUN([ELSTAR_FIND_FORTRAN], [
AC_ARG_VAR([MPIFC], [the Fortran compiler of the same MPI as MPICC, for an example])
have_fortran=no have_fortran_mpi=no
fortran_summary='no: the module needs a Fortran 2008 compiler, such as the package gfortran'
AC_LANG_PUSH([Fortran])
ac_ext=f90 elstar_saved_LIBS=$LIBS LIBS=
AS_IF([test "$with_fortran" = no], [fortran_summary=no], [test -n "$FC"], [
    AC_MSG_CHECKING([whether $FC compiles Fortran 2008])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
        use, intrinsic :: iso_c_binding
        character(:), allocatable :: text
        if (c_sizeof(c_null_ptr) == 0) error stop]])],
        [have_fortran=yes fortran_summary="$FC $FCFLAGS"])
    AC_MSG_RESULT([$have_fortran])])
AS_IF([test "$have_fortran$have_mpi" = yesyes], [
    AC_PATH_PROGS([MPIFC], [mpifort mpif90])
    for mpi_word in `${MPIFC:-false} -show 2>/dev/null`; do
        AS_CASE([$mpi_word],
            [-I*], [MPI_FCFLAGS="$MPI_FCFLAGS $mpi_word"],
            [-L*|-l*|-Wl,*], [MPI_FCLIBS="$MPI_FCLIBS $mpi_word"])
    done
    elstar_saved_FCFLAGS=$FCFLAGS FCFLAGS="$FCFLAGS $MPI_FCFLAGS" LIBS=$MPI_FCLIBS
    AC_MSG_CHECKING([for the module mpi_f08])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
        use mpi_f08
        call MPI_Finalize()]])], [have_fortran_mpi=yes])
    AC_MSG_RESULT([$have_fortran_mpi])
    FCFLAGS=$elstar_saved_FCFLAGS])
LIBS=$elstar_saved_LIBS
AC_LANG_POP([Fortran])
AS_IF([test "$have_fortran$have_fortran_mpi" = yesno],
    [fortran_summary="$fortran_summary, but not the example, which needs MPI's module mpi_f08"])
AS_IF([test "$with_fortran$have_fortran" = yesno],
    [AC_MSG_ERROR([Fortran was asked for, but${fortran_summary@%:@no:}])])
AS_IF([test "$enable_werror$ac_cv_fc_compiler_gnu" = yesyes],
    [STRICT_FCFLAGS='-std=f2008 -Wall -Wno-unused-dummy-argument -Wno-uninitialized -Werror'])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])
AM_CONDITIONAL([HAVE_FORTRAN_MPI], [test "$have_fortran_mpi" = yes])
AC_SUBST([STRICT_FCFLAGS])
AC_SUBST([MPI_FCFLAGS])
AC_SUBST([MPI_FCLIBS])
])
