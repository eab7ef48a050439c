AC_INIT([pkcov], [0.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

AC_DEFUN([PKCOV_MISSING], [AC_MSG_ERROR([$1 is missing; on Debian, install $2])])

# OpenBLAS comes first, or GSL's own slow BLAS would answer the calls.
PKG_CHECK_MODULES([BLAS], [openblas], [], [PKCOV_MISSING([OpenBLAS], [libopenblas-dev])])
PKG_CONFIG="$PKG_CONFIG --define-variable=GSL_CBLAS_LIB=-lopenblas"
PKG_CHECK_MODULES([GSL], [gsl], [], [PKCOV_MISSING([GSL], [libgsl-dev])])
PKG_CHECK_MODULES([NCURSES], [ncursesw], [], [PKCOV_MISSING([ncursesw], [libncurses-dev])])
PKG_CHECK_MODULES([INIH], [inih], [], [PKCOV_MISSING([inih], [libinih-dev])])
PKG_CHECK_MODULES([CAIRO], [pangocairo], [],
    [PKCOV_MISSING([Cairo with Pango], [libpango1.0-dev])])
AS_CASE([`uname`], [Darwin], [pangocairo=libpangocairo-1.0.0.dylib], [pangocairo=libpangocairo-1.0.so.0])
AC_DEFINE_UNQUOTED([PANGOCAIRO_LIBRARY], ["$pangocairo"])
PKG_CHECK_MODULES([XLSX], [libzip expat], [],
    [PKCOV_MISSING([libzip or Expat], [libzip-dev and libexpat1-dev])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([crc32_z], [z], [], [PKCOV_MISSING([zlib], [zlib1g-dev])])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_CHECK_HEADER([Random123/philox.h], [], [PKCOV_MISSING([Random123], [librandom123-dev])])
AC_SEARCH_LIBS([csv_parse], [csv], [], [PKCOV_MISSING([libcsv], [libcsv-dev])])
AC_SEARCH_LIBS([utf8proc_NFC], [utf8proc], [], [PKCOV_MISSING([utf8proc], [libutf8proc-dev])])
AC_SEARCH_LIBS([readstat_parser_init], [readstat], [],
    [PKCOV_MISSING([ReadStat], [libreadstat-dev])])
PKG_CHECK_MODULES([TEST], [cmocka vterm], [],
    [AC_MSG_WARN([make check needs libcmocka-dev and libvterm-dev])])

# What is beyond POSIX, and used through base/system.h if it is there.
AC_CHECK_FUNCS([sched_setaffinity memfd_create])
AC_DEFUN([PKCOV_CHECK_LINK], [
    AC_MSG_CHECKING([for $2])
    saved_LIBS=$LIBS saved_CFLAGS=$CFLAGS LIBS="$LIBS -lm" CFLAGS="$CFLAGS -Werror"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])], [AC_DEFINE([$1]) found=yes], [found=no])
    LIBS=$saved_LIBS CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$found])])
# ThreadSanitizer does not survive the choice at start-up, and clang's clones cannot be called from other files.
PKCOV_CHECK_LINK([HAVE_TARGET_CLONES], [functions in several widths of vector], [
    #include <stdlib.h>
    #if !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
    #error
    #endif
    __attribute__((target_clones("avx512f", "avx2", "default"))) static int zero(void) { return 0; }], [return zero();])
PKCOV_CHECK_LINK([HAVE_VECTOR_MATH], [vector forms of exp and log], [
    __attribute__((simd("notinbranch"))) double exp(double);
    void _ZGVdN4v_exp(void);], [_ZGVdN4v_exp();])
AS_CASE([`uname`], [Linux], [AC_SUBST([AS_NEEDED], [-Wl,--as-needed])])

# A program that is not installed finds the bundled files in share/ beside it.
AC_CONFIG_COMMANDS([share], [test -e share || $LN_S "$srcdir/share" share], [LN_S='$LN_S'])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
