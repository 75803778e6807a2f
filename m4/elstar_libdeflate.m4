# ELSTAR_FIND_LIBDEFLATE: sets LIBDEFLATE_LIBS and libdeflate_summary, and defines HAVE_LIBDEFLATE.
# Older releases have no file for pkg-config, so it is looked for by CPPFLAGS and LDFLAGS.
AC_DEFUN([ELSTAR_FIND_LIBDEFLATE], [
AC_ARG_WITH([libdeflate],
    [AS_HELP_STRING([--with-libdeflate],
        [require libdeflate, which compresses .vtu files; by default it is used if it is found])])
AS_CASE([$with_libdeflate], [''|yes|no], [],
    [AC_MSG_ERROR([--with-libdeflate takes no folder. Give that in CPPFLAGS and LDFLAGS.])])
libdeflate_summary='no: .vtu files are not compressed without the package libdeflate-dev'
AS_IF([test "$with_libdeflate" != no],
    [AC_CHECK_HEADER([libdeflate.h], [AC_CHECK_LIB([deflate], [libdeflate_zlib_compress],
        [LIBDEFLATE_LIBS=-ldeflate libdeflate_summary=yes
         AC_DEFINE([HAVE_LIBDEFLATE], [1], [Whether libdeflate compresses .vtu files.])])])])
AS_IF([test "$with_libdeflate" = yes && test "$libdeflate_summary" != yes],
    [AC_MSG_ERROR([libdeflate was not found. Install the package libdeflate-dev.])])
AC_SUBST([LIBDEFLATE_LIBS])
])
