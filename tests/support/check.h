/* cmocka, and what every test adds to it. */
#ifndef PKCOV_TESTS_CHECK_H
#define PKCOV_TESTS_CHECK_H

#include "pkcov/base/settings.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#ifdef __clang_analyzer__
/* The analyser cannot know that a failed assertion does not return. */
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_non_null(pointer) assert_true(pointer)
#endif

/* Lives until the last test has run. */
extern Pool *test_pool;

/* A test function, without cmocka's unused argument. */
/* The sanitizers slow a fit about twentyfold, so they see a sample of the long tests. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif
#define SKIP_IF_SANITIZED() (SANITIZED ? skip() : (void)0)

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, tests_begin, tests_end)
int tests_begin(void **state);
int tests_end(void **state);

/* cmocka's own comparison is single precision and passes NaN. */
#define assert_near(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* Fails if "nan" or "inf" stands where a number would. */
void assert_no_nan(const char *text);

/* A path in the source tree. */
const char *source_path(const char *relative);
/* A path in ../shared/data/outside, which is not distributed. Skips the test if it is absent. */
const char *outside_path(const char *relative);
/* A path in a folder that is removed after the last test. */
const char *scratch_path(const char *name);
/* Writes a scratch file and returns its path. */
const char *scratch_file(const char *name, const char *contents);
char *read_file(const char *path);

/* The value one arrow key from `text`. */
const char *turned(const Setting *setting, const char *text, int direction);

#endif
