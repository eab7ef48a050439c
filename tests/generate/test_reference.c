/*
 * reference.csv holds the mean and SD of each statistic over 300 runs of mice 3.19 and MASS.
 * tests/reference/generation.R reproduces it.
 */
#include "generate/subjects.h"

enum {
    REFERENCE_RUNS = 300,
    OUR_RUNS = 600,
};

/*
 * Means may differ by 4 standard errors, which some 110 comparisons would pass 99 times in 100, and
 * by 1.4 on the whole. An SD from 300 runs is good to 4% for a normal statistic and ours to 3%, so
 * 4 standard errors are 20%; ranges and medians are far from normal and get more.
 */
static void check_case(const char *name, const char *arguments, size_t expected_count)
{
    Csv reference = csv_read(read_file(source_path("tests/generate/reference.csv")));
    Csv ours = csv_read(
        pkcov("compare %s --methods cd,mvnd --replicates %d --format csv", arguments, OUR_RUNS));
    double squares = 0;
    for (size_t i = 0; i < ours.count; i++) {
        const char *statistic = csv_text(ours, i, "statistic");
        size_t row =
            csv_row(reference, "case=%s,method=%s,covariate=%s,statistic=%s", name,
                    csv_text(ours, i, "method"), csv_text(ours, i, "covariate"), statistic);
        double sd = csv_number(reference, row, "sd"), our_sd = csv_number(ours, i, "sd");
        double error = sqrt(sd * sd / REFERENCE_RUNS + our_sd * our_sd / OUR_RUNS) + 1e-9;
        double z = (csv_number(ours, i, "mean") - csv_number(reference, row, "mean")) / error;
        assert_near(z, 0, 4);
        assert_near(our_sd, sd, (list_holds("range,median", statistic) ? 0.6 : 0.22) * sd + 1e-3);
        squares += z * z;
    }
    assert_int_equal(ours.count, expected_count);
    assert_near(sqrt(squares / (double)ours.count), 1, 0.4);
}

static const char *cohort(void)
{
    return pool_printf(test_pool, "%s --columns AGE,WT,SCR,SEX,RACE",
                       outside_path("nhanes/cohort.csv"));
}

TEST(cd_and_mvnd_agree_with_r_on_the_volunteers)
{
    check_case("volunteers", "volunteers --columns AGE,SEX,WT,HT", 34);
}

TEST(cd_and_mvnd_agree_with_r_on_the_cohort)
{
    check_case("cohort", cohort(), 44);
}

TEST(cd_and_mvnd_agree_with_r_in_extrapolation)
{
    check_case("cohort-older",
               pool_printf(test_pool,
                           "%s --train 'AGE < 55' --test 'AGE >= 55 & AGE <= 77' --extrapolate AGE",
                           cohort()),
               36);
}

/* Of 9,390 subjects, so the standard errors are 0.06 and 0.04. */
TEST(the_extrapolated_ages_agree_with_r)
{
    Moments ages = moments_of(
        csv_read(
            pkcov("generate %s --where 'AGE < 55' --range AGE=55:77 --method cd --subjects 9390",
                  cohort())),
        "AGE");
    assert_near(ages.mean, 61.770, 0.24);
    assert_near(ages.sd, 5.439, 0.16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cd_and_mvnd_agree_with_r_on_the_volunteers),
        cmocka_unit_test(cd_and_mvnd_agree_with_r_on_the_cohort),
        cmocka_unit_test(cd_and_mvnd_agree_with_r_in_extrapolation),
        cmocka_unit_test(the_extrapolated_ages_agree_with_r),
    };
    return RUN_TESTS(tests);
}
