# ELSTAR_FIND_PETSC: sets PETSC_CFLAGS, PETSC_LIBS and petsc_summary, for examples/petsc only.
# Unless it was asked for, a PETSc that the example cannot use is passed over.
AC_DEFUN([ELSTAR_FIND_PETSC], [
AC_ARG_WITH([petsc],
    [AS_HELP_STRING([--with-petsc@<:@=PREFIX@:>@],
        [require PETSc, for two examples; by default it is used if pkg-config finds it])])
AS_CASE([$with_petsc], [''|yes|no], [petsc_module=PETSc],
    [petsc_module=$with_petsc/lib/pkgconfig/PETSc.pc])
have_petsc=no petsc_summary=no
AS_IF([test "$with_petsc" != no && $PKG_CONFIG --exists "$petsc_module"], [
    dnl Its own flags leave out those of MPI, which come with the compiler that it names.
    petsc_compiler=`$PKG_CONFIG --variable=ccompiler "$petsc_module"`
    for petsc_word in `$PKG_CONFIG --cflags --libs "$petsc_module"; ${petsc_compiler:-false} -show 2>/dev/null`; do
        AS_CASE([$petsc_word],
            [-I*], [PETSC_CFLAGS="$PETSC_CFLAGS -isystem ${petsc_word@%:@-I}"],
            [-L*|-l*|-Wl,*], [PETSC_LIBS="$PETSC_LIBS $petsc_word"])
    done
    elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $PETSC_CFLAGS" LIBS="$PETSC_LIBS $LIBS"
    AC_MSG_CHECKING([for PETSc with real numbers in double precision])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <petscksp.h>
_Static_assert(PETSC_VERSION_GE(3, 18, 0) && _Generic((PetscScalar)0, double: 1), "");]],
            [[KSP ksp; return KSPCreate(PETSC_COMM_SELF, &ksp);]])],
        [have_petsc=yes petsc_summary="yes (`$PKG_CONFIG --modversion "$petsc_module"`)"
         petsc_libdir=`$PKG_CONFIG --variable=libdir "$petsc_module"`
         PETSC_LIBS="$PETSC_LIBS -R$petsc_libdir"],
        [PETSC_CFLAGS= PETSC_LIBS=
         petsc_summary='no: the example needs 3.18 or later, with real numbers in double precision'])
    AC_MSG_RESULT([$have_petsc])
    CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS])
AS_IF([test "$have_petsc" = no && test -n "$with_petsc" && test "$with_petsc" != no],
    [AC_MSG_ERROR([PETSc 3.18 or later, with real numbers in double precision, was not found.
Install the package libpetsc-real-dev, or give --with-petsc=PREFIX.])])
AM_CONDITIONAL([HAVE_PETSC], [test "$have_petsc" = yes])
AC_SUBST([PETSC_CFLAGS])
AC_SUBST([PETSC_LIBS])
])
