/* Runs pkcov in the folder of misleading inputs. */
#ifndef PKCOV_TESTS_FAULTS_H
#define PKCOV_TESTS_FAULTS_H

#include "support/command.h"

static inline Outcome run_on_faults(const char *arguments)
{
    return run_shell("cd %s && pkcov %s", source_path("tests/faults/data"), arguments);
}

static inline Csv table_of(const char *arguments)
{
    Outcome outcome = run_on_faults(pool_printf(test_pool, "%s --format csv", arguments));
    if (outcome.status != 0)
        fail_msg("pkcov %s: %s", arguments, outcome.err);
    return csv_read(outcome.out);
}

static inline const char *notes_on(const char *arguments)
{
    Outcome outcome = run_on_faults(arguments);
    assert_int_equal(outcome.status, 0);
    return outcome.err;
}

static inline void assert_refused(const char *arguments, const char *cause)
{
    Outcome outcome = run_on_faults(arguments);
    assert_contains(outcome.err, cause);
    assert_int_equal(outcome.status, 1);
}

static inline double estimate_in(Csv csv, const char *name)
{
    size_t row = 0;
    while (row < csv.count && strcmp(csv_text(csv, row, "parameter"), name) != 0)
        row++;
    assert_true(row < csv.count);
    return csv_number(csv, row, "estimate");
}

/* Of two dozen subjects with a CV of 30%, the mean is good to 6%; this is three times that. */
static inline void assert_recovers(const char *arguments, double clearance, double volume)
{
    Csv csv = table_of(arguments);
    assert_near(estimate_in(csv, "CL"), clearance, 0.18 * clearance);
    assert_near(estimate_in(csv, "V"), volume, 0.18 * volume);
}

/* The same records in another guise give the same fit, to the minimiser's tolerance. */
static inline void assert_same_fit(const char *arguments, const char *clean)
{
    Csv ours = table_of(arguments), theirs = table_of(clean);
    for (const char *const *name = (const char *const[]){"CL", "V", NULL}; *name; name++)
        assert_near(estimate_in(ours, *name) / estimate_in(theirs, *name), 1, 2e-3);
}

/* A copy of one of the inputs, passed through a shell command. */
static inline const char *altered(const char *name, const char *filter)
{
    const char *path = scratch_path(pool_printf(test_pool, "altered-%s", name));
    assert_int_equal(
        run_shell("(%s) < %s/%s > %s", filter, source_path("tests/faults/data"), name, path).status,
        0);
    return path;
}

#define FORMAT(...) pool_printf(test_pool, __VA_ARGS__)

#endif
