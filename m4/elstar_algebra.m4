# ELSTAR_FIND_LAPACK: sets LAPACK_LIBS, unless the user has.
AC_DEFUN([ELSTAR_FIND_LAPACK], [
AC_ARG_VAR([LAPACK_LIBS], [linker flags for LAPACK, if -llapack and -lopenblas do not find it])
elstar_saved_LIBS=$LIBS
LIBS="$LAPACK_LIBS $LIBS"
AC_SEARCH_LIBS([dpstrf_], [lapack openblas], [],
    [AC_MSG_ERROR([LAPACK was not found. Install the package libopenblas-serial-dev or liblapack-dev, or set LAPACK_LIBS.])])
AS_CASE([$ac_cv_search_dpstrf_], [-l*], [LAPACK_LIBS="$LAPACK_LIBS $ac_cv_search_dpstrf_"])
LIBS=$elstar_saved_LIBS
])

# ELSTAR_FIND_CHOLMOD: sets CHOLMOD_CFLAGS and CHOLMOD_LIBS, for UMFPACK too, and cholmod_summary.
AC_DEFUN([ELSTAR_FIND_CHOLMOD], [
AC_ARG_WITH([cholmod],
    [AS_HELP_STRING([--with-cholmod@<:@=PREFIX@:>@],
        [require CHOLMOD and UMFPACK, the sparse direct solvers (GPL); by default they are used if they are found])])
AS_CASE([$with_cholmod],
    [''|yes|no], [CHOLMOD_CFLAGS='-isystem /usr/include/suitesparse' CHOLMOD_LIBS='-lumfpack -lcholmod'],
    [CHOLMOD_CFLAGS="-isystem $with_cholmod/include/suitesparse -isystem $with_cholmod/include"
     CHOLMOD_LIBS="-L$with_cholmod/lib -lumfpack -lcholmod"])
have_cholmod=no
AS_IF([test "$with_cholmod" != no], [
    elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $CHOLMOD_CFLAGS" LIBS="$CHOLMOD_LIBS $LIBS"
    AC_MSG_CHECKING([for CHOLMOD with its supernodal module, and UMFPACK])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cholmod.h>
#include <umfpack.h>]],
        [[umfpack_dl_defaults(NULL); return cholmod_l_super_lsolve(NULL, NULL, NULL, NULL);]])], [have_cholmod=yes])
    AC_MSG_RESULT([$have_cholmod])
    CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS])
AS_CASE([$have_cholmod:$with_cholmod],
    [yes:|yes:yes], [cholmod_summary=yes],
    [yes:*], [cholmod_summary="yes ($with_cholmod)" CHOLMOD_LIBS="$CHOLMOD_LIBS -R$with_cholmod/lib"],
    [no:|no:no], [CHOLMOD_CFLAGS= CHOLMOD_LIBS=
        cholmod_summary='no: the sparse direct solver needs the package libsuitesparse-dev'],
    [AC_MSG_ERROR([CHOLMOD or UMFPACK was not found. Install the package libsuitesparse-dev, or give --with-cholmod=PREFIX.])])
AM_CONDITIONAL([HAVE_CHOLMOD], [test "$have_cholmod" = yes])
AC_SUBST([CHOLMOD_CFLAGS])
AC_SUBST([CHOLMOD_LIBS])
])
