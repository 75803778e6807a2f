AC_PREREQ([2.69])
AC_INIT([Elstar], [0.2.0], [], [elstar])
AC_CONFIG_SRCDIR([include/elstar.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
dnl ELSTAR_EMBED needs the assembler to see the -I folders, and at link time it does not.
AS_CASE([" $CFLAGS "], [*' -fno-lto '*], [], [*' -flto'*], [CFLAGS="$CFLAGS -fno-lto"])
ELSTAR_PROG_FORTRAN
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config was not found. Install the package pkg-config.])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([sqrt], [m])

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0], [],
    [AC_MSG_ERROR([hwloc 2 was not found. Install the package libhwloc-dev.])])
ELSTAR_FIND_LAPACK
ELSTAR_FIND_CHOLMOD
ELSTAR_FIND_STARPU
ELSTAR_FIND_CUDA
ELSTAR_FIND_MPI
ELSTAR_FIND_LIBDEFLATE
ELSTAR_FIND_LIBCEED
ELSTAR_FIND_PETSC
ELSTAR_FIND_HYPRE
AC_ARG_VAR([DOXYGEN], [the program that writes the interface reference])
AC_PATH_PROG([DOXYGEN], [doxygen])
AM_CONDITIONAL([HAVE_DOXYGEN], [test -n "$DOXYGEN"])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
    [have_cmocka='no: make check needs the package libcmocka-dev'])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [for developers: warnings in the source are errors])])
AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS='-Wconversion -Werror'])
AC_SUBST([STRICT_CFLAGS])
ELSTAR_FIND_FORTRAN

AC_CONFIG_FILES([Makefile elstar.pc elstar-ceed.pc:src/ceed/elstar-ceed.pc.in])
AC_CONFIG_FILES([elstar-fortran.pc:bindings/fortran/elstar-fortran.pc.in])
AC_OUTPUT

cat <<END

Elstar $PACKAGE_VERSION
  prefix    $prefix
  compiler  $CC $CFLAGS
  StarPU    $starpu_version ($starpu_libdir)
  hwloc     `$PKG_CONFIG --modversion hwloc`
  CHOLMOD   $cholmod_summary
  CUDA      $cuda_summary
  MPI       $mpi_summary
  deflate   $libdeflate_summary
  Fortran   $fortran_summary
  libCEED   $libceed_summary
  PETSc     $petsc_summary
  hypre     $hypre_summary
  Doxygen   ${DOXYGEN:-no}
  tests     $have_cmocka

END
