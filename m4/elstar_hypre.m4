# ELSTAR_FIND_HYPRE: sets HYPRE_CFLAGS, HYPRE_LIBS and hypre_summary, for benchmarks/algebraic only.
# Follows ELSTAR_FIND_MPI. hypre has no file for pkg-config, and Debian gives its headers a folder.
AC_DEFUN([ELSTAR_FIND_HYPRE], [
AC_ARG_WITH([hypre],
    [AS_HELP_STRING([--with-hypre@<:@=PREFIX@:>@],
        [require hypre, for a benchmark; by default it is used if found])])
have_hypre=no hypre_summary=no
AS_IF([test "$with_hypre" != no], [
    AS_CASE([$with_hypre],
        [''|yes], [HYPRE_CFLAGS='-isystem /usr/include/hypre' hypre_search= hypre_rpath=],
        [HYPRE_CFLAGS="-isystem $with_hypre/include"
         hypre_search=-L$with_hypre/lib hypre_rpath=-R$with_hypre/lib])
    elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $HYPRE_CFLAGS $MPI_CFLAGS"
    LIBS="$hypre_search -lHYPRE $MPI_LIBS -Wl,--allow-shlib-undefined $LIBS"
    AC_MSG_CHECKING([for hypre with MPI, on the host and in double precision])
    AS_IF([test "$have_mpi" = yes], [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <HYPRE_parcsr_ls.h>
#if defined HYPRE_SEQUENTIAL || defined HYPRE_USING_GPU
#error
#endif
_Static_assert(_Generic((HYPRE_Complex)0, double: 1), "");]],
            [[HYPRE_Solver cycle; return HYPRE_Init() + HYPRE_BoomerAMGCreate(&cycle);]])],
        [have_hypre=yes])])
    AC_MSG_RESULT([$have_hypre])
    CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS
    hypre_summary='no: benchmarks/algebraic needs MPI and the package libhypre-dev'])
AS_IF([test "$have_hypre" = yes],
    [hypre_summary=yes HYPRE_LIBS="$hypre_search -lHYPRE $hypre_rpath"],
    [HYPRE_CFLAGS=
     AS_IF([test -n "$with_hypre" && test "$with_hypre" != no],
        [AC_MSG_ERROR([hypre with MPI, on the host and in double precision, was not found.
Build Elstar with MPI, and install the package libhypre-dev or give --with-hypre=PREFIX.])])])
AM_CONDITIONAL([HAVE_HYPRE], [test "$have_hypre" = yes])
AC_SUBST([HYPRE_CFLAGS])
AC_SUBST([HYPRE_LIBS])
])
