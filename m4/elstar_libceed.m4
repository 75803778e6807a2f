# ELSTAR_FIND_LIBCEED: sets LIBCEED_CFLAGS, LIBCEED_LIBS and libceed_summary, for libelstar-ceed
# and the peer of elstar-bench. Follows ELSTAR_FIND_CUDA. libelstar itself never uses libCEED.
AC_DEFUN([ELSTAR_FIND_LIBCEED], [
AC_ARG_WITH([libceed],
    [AS_HELP_STRING([--with-libceed=DIR], [build the backend for the libCEED in DIR, and give it to elstar-bench as a peer])])
have_libceed=no have_cublas=no libceed_summary=no
AS_CASE([$with_libceed], [''|no], [],
    [yes], [AC_MSG_ERROR([--with-libceed needs the folder in which libCEED is installed])],
    [libceed_home=`readlink -m "$with_libceed"`
     LIBCEED_CFLAGS="-isystem $libceed_home/include"
     dnl A libCEED with CUDA needs the driver's library, which a login node may not have.
     LIBCEED_LIBS="-L$libceed_home/lib -lceed -Wl,--allow-shlib-undefined"
     elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
     CPPFLAGS="$CPPFLAGS $LIBCEED_CFLAGS" LIBS="$LIBCEED_LIBS $LIBS"
     AC_MSG_CHECKING([for libCEED in $libceed_home])
     AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <ceed.h>
_Static_assert(sizeof(CeedScalar) == sizeof(double), "double precision");]],
            [[CeedBasis none = CEED_BASIS_NONE; return CeedBasisDestroy(&none);]])],
        [have_libceed=yes libceed_summary="yes ($libceed_home)"])
     AC_MSG_RESULT([$have_libceed])
     AS_IF([test "$have_libceed" = no],
        [AC_MSG_ERROR([$libceed_home has no libCEED 0.12 or later in double precision])])
     AC_DEFINE([HAVE_LIBCEED], [1], [elstar-bench has libCEED as a peer.])
     dnl Between releases, its version macro is true for any version.
     for elstar_function in CeedGetJitDefines CeedSetOperatorFallbackCeed CeedOperatorGetName \
         CeedOperatorCompositeGetNumSub CeedOperatorCreateComposite CeedVectorFilter; do
         AC_CHECK_FUNC([$elstar_function],
            [LIBCEED_CFLAGS="$LIBCEED_CFLAGS -D[]AS_TR_CPP([HAVE_$elstar_function])"])
     done
     LIBCEED_LIBS="$LIBCEED_LIBS -R$libceed_home/lib"

     AS_IF([test "$have_cuda" = yes],
        [CPPFLAGS="$elstar_saved_CPPFLAGS $CUDA_CFLAGS"
         LIBS="-L$cuda_home/lib64 -lcublas $elstar_saved_LIBS"
         AC_MSG_CHECKING([for cuBLAS])
         AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cublas_v2.h>]], [[cublasDestroy(0);]])],
            [have_cublas=yes libceed_summary="yes ($libceed_home), with cuBLAS"
             LIBCEED_CFLAGS="$LIBCEED_CFLAGS $CUDA_CFLAGS"
             LIBCEED_LIBS="$LIBCEED_LIBS $CUDA_LIBS -lcublas"
             AC_DEFINE([HAVE_CUBLAS], [1], [The peer of elstar-bench can run on NVIDIA GPUs.])])
         AC_MSG_RESULT([$have_cublas])])
     CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS])
AM_CONDITIONAL([HAVE_LIBCEED], [test "$have_libceed" = yes])
AM_CONDITIONAL([HAVE_CUBLAS], [test "$have_cublas" = yes])
AC_SUBST([libceed_home])
AC_SUBST([LIBCEED_CFLAGS])
AC_SUBST([LIBCEED_LIBS])
])
