AM_CPPFLAGS = -D_GNU_SOURCE -DPKCOV_SHARE='"$(pkgdatadir)"' -I$(srcdir)/include -I$(srcdir)/src \
	-I$(srcdir)/tests $(BLAS_CFLAGS) $(GSL_CFLAGS) $(NCURSES_CFLAGS) $(INIH_CFLAGS) $(CAIRO_CFLAGS) \
	$(XLSX_CFLAGS) $(TEST_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings \
	-Wno-missing-field-initializers
AM_LDFLAGS = -Wl,--as-needed
AM_DEFAULT_SOURCE_EXT = .c
ARFLAGS = cr

CORE_LIBS = libpkcov.a $(BLAS_LIBS) $(GSL_LIBS) $(NCURSES_LIBS) $(INIH_LIBS) $(CAIRO_LIBS) \
	$(XLSX_LIBS) -lm

bin_PROGRAMS = pkcov
pkcov_SOURCES = src/cli/main.c
pkcov_LDADD = $(CORE_LIBS)

noinst_LIBRARIES = libpkcov.a
libpkcov_a_SOURCES =

# Each test is a program, run from the build folder.
check_LIBRARIES = libsupport.a
check_PROGRAMS =
LDADD = libsupport.a $(CORE_LIBS) $(TEST_LIBS)
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export PKCOV_SOURCE='$(abs_srcdir)';

EXTRA_PROGRAMS =
EXTRA_DIST = README.md docs scripts
CLEANFILES = $(EXTRA_PROGRAMS)

bundledir = $(pkgdatadir)/data
dist_bundle_DATA =

# Each part lists its own sources, tests and bundled files.
include src/core.am
include src/data.am
include src/generation.am
include src/selection.am
include src/pk.am
include src/figures.am
include src/workbench.am
