AM_CPPFLAGS = -DPKCOV_SHARE='"$(pkgdatadir)"' -I$(srcdir)/include -I$(srcdir)/src \
	-I$(srcdir)/tests $(BLAS_CFLAGS) $(GSL_CFLAGS) $(NCURSES_CFLAGS) $(INIH_CFLAGS) $(CAIRO_CFLAGS) \
	$(XLSX_CFLAGS) $(TEST_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -fno-trapping-math -fopenmp-simd -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings \
	-Wno-missing-field-initializers -Wno-pass-failed
AM_LDFLAGS = $(AS_NEEDED)
AM_DEFAULT_SOURCE_EXT = .c
ARFLAGS = cr

CORE_LIBS = libpkcov.a $(BLAS_LIBS) $(GSL_LIBS) $(NCURSES_LIBS) $(INIH_LIBS) \
	$(XLSX_LIBS) -lm

bin_PROGRAMS = pkcov
pkcov_SOURCES = src/cli/main.c
pkcov_LDADD = $(CORE_LIBS)

noinst_LIBRARIES = libpkcov.a

# Each test is a program, run from the build folder.
check_LIBRARIES = libsupport.a
LDADD = libsupport.a $(CORE_LIBS) $(TEST_LIBS)
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export PKCOV_SOURCE='$(abs_srcdir)' \
	LSAN_OPTIONS='print_suppressions=0:suppressions=$(abs_srcdir)/tests/sanitizers/leak.supp' \
	TSAN_OPTIONS='halt_on_error=1:suppressions=$(abs_srcdir)/tests/sanitizers/thread.supp';

EXTRA_DIST = CHANGELOG.md README.md docs scripts tests/sanitizers
CLEANFILES = $(EXTRA_PROGRAMS)

include src/sources.am
include tests/tests.am
include share/share.am

# The manual's option list and the Bash completion come from the settings tables.
noinst_PROGRAMS = pkcov-manual
pkcov_manual_SOURCES = src/cli/manual.c
pkcov_manual_LDADD = $(CORE_LIBS)
FILL_IN = sed -e '/@GENERATED[@]/{r $@.part' -e d -e '}' -e 's|@PKGDATADIR[@]|$(pkgdatadir)|'

pkcov.1: man/pkcov.1.in pkcov-manual$(EXEEXT) Makefile
	$(AM_V_GEN)./pkcov-manual manual > $@.part && $(FILL_IN) $(srcdir)/man/pkcov.1.in > $@ && rm $@.part

completion/pkcov: share/pkcov.bash.in pkcov-manual$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./pkcov-manual completion > $@.part && \
	$(FILL_IN) $(srcdir)/share/pkcov.bash.in > $@ && rm $@.part

man_MANS = pkcov.1
dist_man_MANS = man/pkcov-scenario.5
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/pkcov
EXTRA_DIST += man/pkcov.1.in share/pkcov.bash.in
CLEANFILES += pkcov.1 completion/pkcov

uninstall-hook:
	-find '$(DESTDIR)$(pkgdatadir)' -depth -type d -empty -delete

# PARTS="selection views" runs some.
PARTS = data generation selection pk ode scale views
.PHONY: bench
bench: all tests/bench/views
	for part in $(PARTS); do \
	    PKCOV_SOURCE='$(abs_srcdir)' bash '$(abs_srcdir)'/tests/bench/$$part.sh || exit; done
