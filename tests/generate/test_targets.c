#include "generate/subjects.h"

#include "pkcov/base/number.h"

#include <sys/resource.h>

TEST(elderly_patients_with_moderate_impairment_half_of_them_women)
{
    for (size_t m = 1; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(pkcov(
            "generate hypertension --method %s --subjects 500 --range AGE=65:85 --quota SEX=F:0.5 "
            "--require 'CRCL >= 30 & CRCL < 60'",
            every_method[m]));
        assert_int_equal(csv.count, 500);
        assert_int_equal(count_level(csv, "SEX", "F"), 250);
        assert_true(moments_of(csv, "AGE").min >= 65 && moments_of(csv, "AGE").max <= 85);
        for (size_t i = 0; i < csv.count; i++) {
            double clearance = (140 - csv_number(csv, i, "AGE")) * csv_number(csv, i, "WT") /
                               (72 * csv_number(csv, i, "SCR") / 88.4);
            clearance *= has_level(csv, i, "SEX", "F") ? 0.85 : 1;
            assert_near(csv_number(csv, i, "CRCL"), clearance, 1e-3);
            assert_true(clearance >= 30 && clearance < 60);
        }
    }
}

TEST(quotas_are_exact_over_several_blocks_and_evenly_spread)
{
    Csv csv = csv_read(pkcov("generate hypertension --method bs --subjects 2500 --quota "
                             "race=black:30%% --quota RACE=Asian:0.2 --quota 'AGE >= 60:0.4'"));
    assert_int_equal(count_level(csv, "RACE", "Black"), 750);
    assert_int_equal(count_level(csv, "RACE", "Asian"), 500);
    size_t older = 0;
    for (size_t i = 0; i < csv.count; i++)
        older += csv_number(csv, i, "AGE") >= 60;
    assert_int_equal(older, 1000);
    csv.count = 300;
    assert_near((double)count_level(csv, "RACE", "Asian"), 60, 4 * sqrt(300 * 0.2 * 0.8));
    assert_int_equal(
        csv_read(pkcov("generate volunteers --subjects 7 --quota SEX=F:0.5 --quota SEX=M:0.5"))
            .count,
        7);
}

TEST(given_subjects_keep_their_names_and_values_and_shape_the_rest)
{
    const char *given = scratch_file("given.csv", "id;age;sex\nP1;2,5;f\nP2;17;M\n");
    for (size_t m = 2; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(pkcov("generate children --given %s --method %s --replicates 50", given,
                                 every_method[m]));
        double heights[2] = {0};
        for (size_t i = 0; i < csv.count; i++) {
            assert_true(has_level(csv, i, "ID", i % 2 ? "P2" : "P1") &&
                        has_level(csv, i, "SEX", i % 2 ? "M" : "F"));
            assert_near(csv_number(csv, i, "AGE"), i % 2 ? 17 : 2.5, 0);
            heights[i % 2] += csv_number(csv, i, "HT") / 50;
        }
        assert_near(heights[0], 93, 8);
        assert_near(heights[1], 179, 8);
    }
}

TEST(given_numbers_name_the_subjects_for_nonmem_too)
{
    Csv csv = csv_read(pkcov("generate children --table nonmem --given %s",
                             scratch_file("given.csv", "ID,AGE\n701,3\n905,9\n")));
    assert_near(csv_number(csv, 1, "ID"), 905, 0);
}

/* The lightest of the source's 939 weighs 46.3 kg, and the oldest is 77. */
TEST(a_loose_limit_adds_only_the_natural_tail)
{
    Csv light = csv_read(pkcov("generate hypertension --range WT=0:60"));
    assert_true(moments_of(light, "WT").min > 30 && moments_of(light, "WT").mean > 54);
    Moments ages = moments_of(csv_read(pkcov("generate hypertension --range AGE=65:120")), "AGE");
    assert_true(ages.max > 77 && ages.max < 95);
}

TEST(a_source_that_was_cut_off_goes_on_beyond_the_cut)
{
    Csv csv = csv_read(pkcov("generate adults --where 'AGE < 55' --range AGE=45:64"));
    assert_near(moments_of(csv, "AGE").mean, 54.5, 1);
}

/* On the log scale MVND is a linear regression, so the conditional mean is known. */
TEST(mvnd_draws_conditional_on_what_is_given)
{
    Csv source = csv_read(read_file(source_path("share/data/volunteers.csv")));
    Csv csv = csv_read(
        pkcov("generate volunteers --columns WT,HT --method mvnd --subjects 4000 --given %s",
              scratch_file("given.csv", "HT\n190\n")));
    double *x = numbers_of(source, "HT"), *y = numbers_of(source, "WT"), mean = 0;
    for (size_t i = 0; i < source.count; i++) {
        x[i] = log(x[i]);
        y[i] = log(y[i]);
    }
    for (size_t i = 0; i < csv.count; i++)
        mean += log(csv_number(csv, i, "WT")) / 4000;
    Moments height = stats_moments(x, source.count), weight = stats_moments(y, source.count);
    double slope = stats_correlation(x, y, source.count) * weight.sd / height.sd;
    assert_near(mean, weight.mean + slope * (log(190) - height.mean), 4 * weight.sd / sqrt(4000));
}

TEST(two_ranges_keep_the_dependence_between_their_columns)
{
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(
            pkcov("generate children --subjects 500 --range AGE=4:12 --range WT=15: --method %s",
                  every_method[m]));
        assert_true(moments_of(csv, "WT").min >= 15 && moments_of(csv, "AGE").max <= 12);
        assert_true(correlation_of(csv, "AGE", "WT") > 0.4);
    }
}

TEST(bs_says_that_it_cannot_extrapolate)
{
    assert_contains(pkcov_fails(1, "generate hypertension --method bs --range AGE=80:90"),
                    "BS cannot extrapolate");
    assert_contains(run_shell("pkcov generate hypertension --method bs --range AGE=60:80").err,
                    "BS cannot extrapolate");
    assert_contains(pkcov_fails(1, "compare hypertension --methods bs --scenario B"),
                    "BS cannot extrapolate");
    Outcome all = run_shell("pkcov compare hypertension --scenario B --replicates 2 --format csv");
    assert_contains(all.err, "BS and copula cannot extrapolate");
    assert_lacks(all.out, "\nbs,");
    assert_lacks(all.out, "AGE,mean");
    assert_contains(all.out, "cd,AGE:WT,covariance");
}

TEST(scenarios_are_splits_that_anyone_can_type)
{
    assert_string_equal(pkcov("compare hypertension --scenario C --replicates 2 --format csv"),
                        pkcov("compare hypertension --train 'AGE < 55 & POP == \"patient\"' --test "
                              "'AGE >= 55' --extrapolate age --replicates 2 --format csv"));
    assert_contains(pkcov_fails(1, "compare volunteers --scenario C"), "scenario C does not suit");
    assert_contains(pkcov_fails(1, "compare volunteers --train 'AGE < 500'"), "leaves 0 subjects");
}

TEST(strata_keep_their_sizes_and_their_own_distributions)
{
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv =
            csv_read(pkcov("generate hypertension --strata POP --method %s", every_method[m]));
        assert_int_equal(count_level(csv, "POP", "healthy"), 233);
        double age = 0;
        for (size_t i = 0; i < csv.count; i++)
            age += has_level(csv, i, "POP", "healthy") * csv_number(csv, i, "AGE") / 233;
        assert_near(age, 31.6, 4 * 8.5 / sqrt(233));
    }
}

TEST(mvnd_counts_its_outliers_and_can_be_truncated)
{
    Outcome loose = run_shell("pkcov generate hypertension --method mvnd");
    assert_contains(loose.err, "subjects have a value outside the source's range");
    assert_true(moments_of(csv_read(loose.out), "AGE").max > 77);
    Moments ages =
        moments_of(csv_read(pkcov("generate hypertension --method mvnd --truncate")), "AGE");
    assert_true(ages.min >= 18 && ages.max <= 77);
}

static void write_three(FILE *file, Random *random)
{
    double shared = random_normal(random);
    for (int i = 0; i < 3; i++)
        fprintf(file, "%s%.3f", i ? "," : "", shared + (i ? random_normal(random) / 2 : 0));
}

/* With r(A,B) = r(A,C) = 0.894, r(B,C) lies within 0.8 +- 0.2. */
TEST(a_correlation_is_set_or_its_feasible_range_given)
{
    const char *source = make_source("A,B,C", 5000, write_three);
    assert_near(
        correlation_of(csv_read(pkcov("generate %s --method mvnd --correlation B:C=0.65", source)),
                       "B", "C"),
        0.65, 0.03);
    const char *range =
        strstr(pkcov_fails(1, "generate %s --method mvnd --correlation B:C=0", source),
               "feasible range of ");
    assert_non_null(range);
    Texts words = text_split(test_pool, range, " \n");
    double low = NAN, high = NAN;
    assert_true(number_parse(words.items[3], &low) && number_parse(words.items[5], &high));
    assert_near(low, 0.6, 0.02);
    assert_near(high, 1, 0.002);
    pkcov("generate %s --method mvnd --correlation B:C=0 --correlation A:B=0", source);
}

TEST(random_targets_are_met_however_they_are_spelt)
{
    static const char *const women[] = {"SEX=F",           "sex = f",      "SEX=\"F\"",
                                        "SEX='\\''F'\\''", "SEX == \"F\"", "SEX!=\"M\""};
    Random random;
    random_start(&random, 1, "targets", 0);
    for (size_t turn = 0; turn < 20; turn++) {
        size_t low = 20 + random_below(&random, 40), high = low + random_below(&random, 6);
        size_t percent = random_below(&random, 101);
        const char *gap = random_below(&random, 2) ? " " : "";
        const char *share = random_below(&random, 2)
                                ? pool_printf(test_pool, "%zu%%", percent)
                                : pool_printf(test_pool, "%g", (double)percent / 100);
        Csv csv = csv_read(pkcov("generate hypertension --method %s --subjects 200 --range "
                                 "'age%s=%s%zu%s:%s%zu' --quota '%s%s:%s%s'",
                                 every_method[turn % COUNT_OF(every_method)], gap, gap, low, gap,
                                 gap, high, women[turn % COUNT_OF(women)], gap, gap, share));
        assert_near(moments_of(csv, "AGE").min, (double)low, 0);
        assert_near(moments_of(csv, "AGE").max, (double)high, 0);
        assert_int_equal(count_level(csv, "SEX", "F"), 2 * percent);
    }
}

TEST(malformed_targets_say_what_is_wrong)
{
    const struct {
        int status;
        const char *arguments, *message;
    } cases[] = {
        {2, "--range AGE", "COL=LOW:HIGH"},
        {2, "--range AGE=70:60", "backwards"},
        {1, "--range AGEE=30:40", "nearest is 'AGE'"},
        {1, "--range SEX=1:2", "is a category"},
        {2, "--range AGE=30:40,WT=60:80", "repeat --range"},
        {2, "--quota SEX=F:0.5,M:0.5", "repeat --quota"},
        {1, "--require 'AGE >= 80'", "only --range goes beyond"},
        {2, "--quota SEX=F:1.5", "share from 0 to 1"},
        {1, "--quota SEX=X:0.5", "no level 'X'"},
        {2, "--quota SEX=F:0.7 --quota SEX=M:0.7", "over 1"},
        {2, "--correlation WT:WT=0.5", "two different columns"},
        {1, "--correlation WT:CRCL=-0.99", "feasible range"},
        {1, "--strata WT", "a number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            pkcov_fails(cases[i].status, "generate hypertension %s", cases[i].arguments),
            cases[i].message);
    assert_contains(pkcov_fails(1, "generate hypertension --given %s",
                                scratch_file("g.csv", "AGE,SEX\n40,F\n50,\n")),
                    "subject 2");
    assert_contains(
        pkcov_fails(1, "generate hypertension --given %s", scratch_file("g.csv", "AEG\n40\n")),
        "nearest is 'AGE'");
}

/* A sanitizer's own memory would swamp the measure. */
TEST(a_million_subjects_stream_in_little_memory)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    assert_string_equal(
        run_shell("pkcov generate hypertension --subjects 1000000 --threads 2 | wc -l").out,
        "1000001\n");
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    assert_true(usage.ru_maxrss < 100L * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elderly_patients_with_moderate_impairment_half_of_them_women),
        cmocka_unit_test(quotas_are_exact_over_several_blocks_and_evenly_spread),
        cmocka_unit_test(given_subjects_keep_their_names_and_values_and_shape_the_rest),
        cmocka_unit_test(given_numbers_name_the_subjects_for_nonmem_too),
        cmocka_unit_test(a_loose_limit_adds_only_the_natural_tail),
        cmocka_unit_test(a_source_that_was_cut_off_goes_on_beyond_the_cut),
        cmocka_unit_test(mvnd_draws_conditional_on_what_is_given),
        cmocka_unit_test(two_ranges_keep_the_dependence_between_their_columns),
        cmocka_unit_test(bs_says_that_it_cannot_extrapolate),
        cmocka_unit_test(scenarios_are_splits_that_anyone_can_type),
        cmocka_unit_test(strata_keep_their_sizes_and_their_own_distributions),
        cmocka_unit_test(mvnd_counts_its_outliers_and_can_be_truncated),
        cmocka_unit_test(a_correlation_is_set_or_its_feasible_range_given),
        cmocka_unit_test(random_targets_are_met_however_they_are_spelt),
        cmocka_unit_test(malformed_targets_say_what_is_wrong),
        cmocka_unit_test(a_million_subjects_stream_in_little_memory),
    };
    return RUN_TESTS(tests);
}
