/* Setting a correlation, checked on the subjects that come out. */
#include "pkcov/numeric/stats.h"
#include "support/command.h"

enum {
    SUBJECTS = 20000
};

static double *logs_of(Csv csv, const char *name)
{
    double *values = POOL_NEW(test_pool, double, SUBJECTS);
    for (size_t i = 0; i < SUBJECTS; i++)
        values[i] = log(csv_number(csv, i, name));
    return values;
}

static double log_correlation(Csv csv, const char *a, const char *b)
{
    return stats_correlation(logs_of(csv, a), logs_of(csv, b), SUBJECTS);
}

static Csv generated(const char *arguments)
{
    return csv_read(pkcov("generate hypertension --subjects %d %s", SUBJECTS, arguments));
}

/*
 * Sampling leaves an error of 0.007, and CD and seq miss the source's own correlations by up to
 * 0.03. MVND weakens the link with sex, so it misses CRCL's in the source too, and can only say so.
 */
TEST(every_method_reaches_a_correlation_also_of_a_derived_column)
{
    const char *const methods[] = {"bs", "mvnd", "cd", "seq"};
    const struct {
        const char *a, *b;
        double r;
    } wishes[] = {{"AGE", "WT", -0.4}, {"WT", "CRCL", 0.3}, {"CRCL", "AGE", -0.7}};
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        for (size_t i = 0; i < COUNT_OF(wishes); i++) {
            Outcome outcome = run_shell(
                "pkcov generate hypertension --subjects %d --method %s --correlation %s:%s=%g",
                SUBJECTS, methods[m], wishes[i].a, wishes[i].b, wishes[i].r);
            double r = log_correlation(csv_read(outcome.out), wishes[i].a, wishes[i].b);
            assert_contains(outcome.err, pool_printf(test_pool, "correlate at %.2f.", r));
            if (i == 0 || strcmp(methods[m], "mvnd") != 0)
                assert_near(r, wishes[i].r, m ? 0.05 : 0.02);
        }
    }
}

TEST(distributions_and_the_other_correlations_stay)
{
    Csv before = generated("--method bs"),
        after = generated("--method bs --correlation AGE:WT=0.7");
    Moments old = stats_moments(logs_of(before, "WT"), SUBJECTS);
    Moments new = stats_moments(logs_of(after, "WT"), SUBJECTS);
    assert_near(new.min, old.min, 0);
    assert_near(new.max, old.max, 0);
    assert_near(new.sd, old.sd, 0.005);
    assert_near(log_correlation(after, "WT", "SCR"), log_correlation(before, "WT", "SCR"), 0.03);
    assert_near(log_correlation(after, "AGE", "SCR"), log_correlation(before, "AGE", "SCR"), 0);
}

TEST(a_note_says_what_was_moved_and_a_later_wish_replaces_an_earlier)
{
    Outcome outcome = run_shell("pkcov compare hypertension --replicates 2 --correlation "
                                "CRCL:AGE=-0.1 --correlation AGE:CRCL=-0.6");
    assert_contains(outcome.err, "were exchanged between the real subjects");
    assert_contains(outcome.err, "correlate at -0.60, not -0.34");
    assert_lacks(outcome.err, "-0.10");
}

/* The share that tells them apart depends on the correlation alone, if the covariates are normal.
 */
TEST(a_loaded_pair_takes_the_correlation_that_is_asked_for)
{
    const char *const design =
        "--at-subjects 40 --at-correlation 0.2 --table scenario --format csv";
    Csv loaded = csv_read(pkcov("select --data adults --pair WT,HT %s", design));
    Csv normal = csv_read(pkcov("select %s", design));
    assert_near(csv_number(loaded, 0, "discrimination"), csv_number(normal, 0, "discrimination"),
                0.01);
    assert_contains(pkcov("advise adults --pair WT,HT --correlation 0.9"), "correlate at 0.90");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_reaches_a_correlation_also_of_a_derived_column),
        cmocka_unit_test(distributions_and_the_other_correlations_stay),
        cmocka_unit_test(a_note_says_what_was_moved_and_a_later_wish_replaces_an_earlier),
        cmocka_unit_test(a_loaded_pair_takes_the_correlation_that_is_asked_for),
    };
    return RUN_TESTS(tests);
}
