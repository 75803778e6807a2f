# ELSTAR_FIND_STARPU: sets STARPU_CFLAGS, STARPU_LIBS, starpu_version and starpu_has_cuda.
AC_DEFUN([ELSTAR_FIND_STARPU], [
AC_ARG_WITH([starpu],
    [AS_HELP_STRING([--with-starpu=PREFIX], [use the StarPU installed there])])
AS_CASE([$with_starpu],
    [no], [AC_MSG_ERROR([Elstar cannot be built without StarPU])],
    [''|yes], [starpu_modules='starpu-1.4 starpu-1.3'],
    [starpu_modules=`ls -r "$with_starpu"/lib*/pkgconfig/starpu-1.[[34]].pc 2>/dev/null`])
AC_MSG_CHECKING([for StarPU 1.4 or 1.3])
starpu_version=no
for starpu_module in $starpu_modules; do
    AS_IF([$PKG_CONFIG --exists "$starpu_module"],
        [starpu_version=`$PKG_CONFIG --modversion "$starpu_module"`; break])
done
AC_MSG_RESULT([$starpu_version])
AS_IF([test "$starpu_version" = no], [AC_MSG_ERROR([StarPU 1.3 or 1.4 was not found.
Install the package libstarpu-dev, or run tools/build-starpu PREFIX and give --with-starpu=PREFIX.])])

dnl As system headers, so that their warnings are not taken for Elstar's.
STARPU_CFLAGS=`$PKG_CONFIG --cflags "$starpu_module" | sed -E 's/(^| )-I/\1-isystem /g'`
starpu_libdir=`$PKG_CONFIG --variable=libdir "$starpu_module"`
STARPU_LIBS="-L$starpu_libdir -lstarpu-`echo "$starpu_version" | cut -d. -f1,2`"
AS_CASE([$starpu_libdir], [/usr/lib*], [], [STARPU_LIBS="$STARPU_LIBS -R$starpu_libdir"])
AC_SUBST([STARPU_CFLAGS])
AC_SUBST([STARPU_LIBS])

elstar_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
AC_CHECK_DECL([STARPU_USE_CUDA], [starpu_has_cuda=yes], [starpu_has_cuda=no],
    [[#include <starpu_config.h>]])
CPPFLAGS=$elstar_saved_CPPFLAGS
])
