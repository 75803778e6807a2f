# ELSTAR_FIND_CUDA: sets CUDA_CFLAGS, CUDA_LIBS, have_cuda and cuda_summary. Follows
# ELSTAR_FIND_STARPU. Kernels are compiled at run time, so it needs NVRTC and no nvcc.
AC_DEFUN([ELSTAR_FIND_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [use the CUDA toolkit, in DIR; by default it is used if StarPU has CUDA])])
have_cuda=no
AS_IF([test "$with_cuda" = no], [cuda_summary='no (--without-cuda)'],
    [test "$starpu_has_cuda" = no],
    [cuda_summary='no: this StarPU was built without it; tools/build-starpu builds one with it'],
    [AS_CASE([$with_cuda], [''|yes],
        [cuda_home=$CUDA_HOME
         AC_PATH_PROG([NVCC], [nvcc], [/usr/local/cuda/bin/nvcc])
         AS_IF([test -z "$cuda_home"], [cuda_home=`readlink -m "$NVCC" | sed 's,/bin/nvcc$,,'`])],
        [cuda_home=$with_cuda])
     elstar_saved_CPPFLAGS=$CPPFLAGS elstar_saved_LIBS=$LIBS
     AS_IF([test "$cuda_home" != /usr],
        [CUDA_CFLAGS="-isystem $cuda_home/include" CUDA_LIBS="-L$cuda_home/lib64"])
     CUDA_LIBS="$CUDA_LIBS -lnvrtc -lcudart"
     CPPFLAGS="$CPPFLAGS $CUDA_CFLAGS" LIBS="$CUDA_LIBS $LIBS"
     AC_MSG_CHECKING([for the CUDA runtime and NVRTC in $cuda_home])
     AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>]], [[int count; nvrtcGetNumSupportedArchs(&count); cudaFree(0);]])],
        [have_cuda=yes cuda_summary="yes ($cuda_home)"
         AS_IF([test "$cuda_home" != /usr], [CUDA_LIBS="$CUDA_LIBS -R$cuda_home/lib64"])],
        [CUDA_CFLAGS= CUDA_LIBS=
         cuda_summary="no: $cuda_home has no NVRTC 11.8 or later; install nvidia-cuda-toolkit or give --with-cuda=DIR"])
     AC_MSG_RESULT([$have_cuda])
     CPPFLAGS=$elstar_saved_CPPFLAGS LIBS=$elstar_saved_LIBS])
AS_IF([test "$have_cuda" = no && test -n "$with_cuda" && test "$with_cuda" != no],
    [AC_MSG_ERROR([CUDA was asked for, but the answer is $cuda_summary])])
AS_IF([test "$have_cuda" = yes], [AC_DEFINE([HAVE_CUDA], [1], [Kernels can run on NVIDIA GPUs.])])
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])
])
