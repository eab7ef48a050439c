/* Ages beyond the source, and subjects over time. */
#include "generate/subjects.h"

#include "pkcov/numeric/random.h"

/* The 5th, 50th and 95th centiles of the CDC's growth charts of 2000, for boys and men. */
static const struct {
    double age, weight[3], height[3];
} cdc[] = {{2, {10.6, 12.7, 15.2}, {80.7, 86.5, 92.2}},
           {5, {15.2, 18.4, 23.5}, {101.3, 108.9, 116.5}},
           {10, {24.9, 31.9, 45.9}, {127.8, 138.6, 149.6}},
           {20, {55.6, 70.6, 95.7}, {165.0, 176.8, 188.5}}};

static double on_chart(const double centiles[3], double score)
{
    return centiles[1] * pow(centiles[score < 0 ? 0 : 2] / centiles[1], fabs(score) / 1.645);
}

/* Synthetic men on the CDC's chart at 20, with a creatinine of `level` and a marker that it lacks.
 */
static const char *men(const char *header, double level)
{
    Random random;
    random_start(&random, 1, "men", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, header);
    for (int i = 0; i < 3000; i++) {
        double tall = random_normal(&random), heavy = 0.45 * tall + 0.893 * random_normal(&random);
        double creatinine = level * exp(0.15 * random_normal(&random));
        texts_printf(test_pool, &lines, "%d,%.1f,M,%.1f,%.1f,%.2f,%.2f", i + 1,
                     19 + 2 * random_uniform(&random), on_chart(cdc[3].weight, heavy),
                     on_chart(cdc[3].height, tall), creatinine, exp(tall));
    }
    return scratch_file("men.csv", texts_join(test_pool, lines, "\n"));
}

#define HEADER "ID,AGE,SEX,WT,HT,SCR,MARK"

static double *numbers(Csv csv, const char *column, size_t first, size_t stride)
{
    double *values = POOL_NEW(test_pool, double, csv.count);
    for (size_t i = 0; i < csv.count / stride; i++)
        values[i] = csv_number(csv, first + i * stride, column);
    return values;
}

static double centile(Csv csv, const char *column, double share)
{
    return stats_quantile(numbers(csv, column, 0, 1), csv.count, share);
}

/* The reference is not made from that chart, and its children are a generation heavier. */
TEST(children_from_adults_follow_the_adults_own_growth_chart)
{
    const char *source = men(HEADER, 0.9);
    for (size_t i = 0; i < 3; i++) {
        Csv csv = csv_read(pkcov("generate %s --range AGE=%g --subjects 5000", source, cdc[i].age));
        for (size_t k = 0; k < 3; k++) {
            assert_near(centile(csv, "HT", 0.05 + 0.45 * (double)k) / cdc[i].height[k], 1, 0.03);
            assert_near(centile(csv, "WT", 0.05 + 0.45 * (double)k) / cdc[i].weight[k], 1, 0.08);
        }
        assert_true(
            stats_correlation(numbers(csv, "WT", 0, 1), numbers(csv, "HT", 0, 1), csv.count) > 0.6);
    }
}

static double mean_distance(const char *train, const char *test, const char *arguments)
{
    Csv csv = csv_read(pkcov("compare children --train '%s' --test '%s' --extrapolate AGE "
                             "--replicates 2 --table joint --format csv %s",
                             train, test, arguments));
    return csv_number(csv, 0, "energy");
}

TEST(the_reference_foresees_puberty)
{
    const char *train = "AGE < 12", *test = "AGE >= 12 & AGE <= 18";
    double borrowed = mean_distance(train, test, "--methods seq");
    assert_true(10 * borrowed < mean_distance(train, test, "--methods cd"));
    assert_true(3 * borrowed < mean_distance(train, test, "--methods seq --reference none"));
}

TEST(within_the_source_the_reference_changes_nothing)
{
    assert_string_equal(pkcov("generate adults --range AGE=30:60 --subjects 50"),
                        pkcov("generate adults --range AGE=30:60 --subjects 50 --reference none"));
}

TEST(renal_impairment_is_kept_in_any_stated_unit)
{
    const char *target = "--range AGE=5 --subjects 2000";
    double healthy =
        centile(csv_read(pkcov("generate %s %s", men(HEADER, 0.9), target)), "SCR", 0.5);
    assert_near(healthy, 0.35, 0.04);
    assert_near(centile(csv_read(pkcov("generate %s %s", men(HEADER, 2.7), target)), "SCR", 0.5) /
                    healthy,
                3, 0.15);
    const char *molar = men(HEADER, 0.9 * 88.4);
    assert_near(
        centile(csv_read(pkcov("generate %s %s --unit SCR=umol/L", molar, target)), "SCR", 0.5) /
            healthy,
        88.4, 3);
    Outcome unstated = run_shell("pkcov generate %s %s", molar, target);
    assert_lacks(unstated.out, "SCR");
    assert_contains(unstated.err, "--unit SCR=umol/L");
    assert_lacks(pkcov("generate %s %s --unit SCR=mg/dL", molar, target), "SCR");
}

TEST(what_the_reference_lacks_is_left_out_or_refused)
{
    const char *source = men(HEADER, 0.9);
    assert_lacks(pkcov("generate %s --range AGE=2:6", source), "MARK");
    assert_contains(pkcov_fails(1, "generate %s --range AGE=2:6 --require 'MARK > 1'", source),
                    "MARK is needed");
    assert_contains(
        pkcov_fails(
            1,
            "exposure hypertension --range AGE=2:6 --value CL=5,V=50 --effect CL:CRCL:power:100=1"),
        "CRCL is needed");
    Csv origins =
        csv_read(pkcov("generate %s --range AGE=2:6 --table origins --format csv", source));
    assert_string_equal(csv_text(origins, csv_row(origins, "covariate=WT"), "trend"), "reference");
    assert_string_equal(csv_text(origins, csv_row(origins, "covariate=MARK"), "trend"), "left out");
}

TEST(given_weights_and_ranges_of_weight_suit_the_children)
{
    const char *source = men(HEADER, 0.9),
               *given = scratch_file("given.csv", "AGE,WT\n5,15.2\n5,23.5\n");
    Csv csv = csv_read(pkcov("generate %s --given %s --subjects 2000", source, given));
    double light = stats_moments(numbers(csv, "HT", 0, 2), 1000).mean,
           heavy = stats_moments(numbers(csv, "HT", 1, 2), 1000).mean;
    const char *sifted = "--range AGE=5 --subjects 1000 --range WT";
    assert_near(
        light, moments_of(csv_read(pkcov("generate %s %s=15:15.4", source, sifted)), "HT").mean, 1);
    assert_near(heavy,
                moments_of(csv_read(pkcov("generate %s %s=23:24", source, sifted)), "HT").mean, 1);
    assert_true(heavy > light + 8);
    csv = csv_read(pkcov("generate %s --range AGE=1:12 --range WT=10:20 --subjects 500", source));
    assert_true(centile(csv, "WT", 1) <= 20 && centile(csv, "AGE", 0.95) < 7);
}

TEST(coded_sexes_and_ages_in_months_give_the_same_children)
{
    const char *columns = "--range AGE=13:15 --subjects 4000 --require";
    Csv worded = csv_read(pkcov("generate adults %s 'SEX == \"F\"'", columns));
    const char *coded = scratch_file(
        "coded.csv",
        run_shell("sed 's/,F,/,0,/; s/,M,/,1,/' %s", source_path("share/data/adults.csv")).out);
    assert_near(centile(csv_read(pkcov("generate %s %s 'SEX == 0'", coded, columns)), "HT", 0.5),
                centile(worded, "HT", 0.5), 0.6);
    const char *all_male =
        scratch_file("male.csv", run_shell("sed 's/,M,/,1,/' %s", men(HEADER, 0.9)).out);
    assert_near(
        centile(csv_read(pkcov("generate %s --range AGE=8 --derive MALE=SEX==1 --map SEX=MALE",
                               all_male)),
                "HT", 0.5),
        centile(csv_read(pkcov("generate %s --range AGE=8", men(HEADER, 0.9))), "HT", 0.5), 0.5);
    const char *unstated = pool_printf(
        test_pool, "generate %s --derive AGE=12*AGE --range AGE=24:72", men(HEADER, 0.9));
    assert_contains(pkcov_fails(1, "%s", unstated), "--unit AGE=months");
    assert_lacks(pkcov("%s --unit AGE=months", unstated), "MARK");
    Csv months = csv_read(pkcov("generate %s --derive AGE=12*AGE --unit AGE=months --range "
                                "AGE=156:180 --subjects 4000 --require 'SEX == 0'",
                                coded));
    assert_near(centile(months, "HT", 0.5), centile(worded, "HT", 0.5), 0.6);
}

TEST(a_users_own_reference_has_subjects_or_centiles)
{
    const char *source = men(HEADER, 0.9);
    const char *chart = scratch_file(
        "chart.csv",
        "quantity,sex,age,p5,p50,p95\nMARK,,0,1,10,100\nMARK,,18,0.1,1,10\nMARK,,90,0.1,1,10\n");
    Csv csv =
        csv_read(pkcov("generate %s --range AGE=9 --reference %s --subjects 4000", source, chart));
    assert_near(centile(csv, "MARK", 0.5), 5.5, 0.4);
    csv = csv_read(pkcov("generate children --where 'AGE >= 18' --range AGE=7.5:8.5 --reference "
                         "children --subjects 4000"));
    Csv real = csv_read(
        pkcov("generate children --where 'AGE >= 7.5 & AGE <= 8.5' --method bs --subjects 4000"));
    assert_near(centile(csv, "HT", 0.5), centile(real, "HT", 0.5), 1.5);
    assert_near(centile(csv, "WT", 0.9), centile(real, "WT", 0.9), 1.5);
    assert_contains(pkcov_fails(1, "generate adults --reference %s",
                                scratch_file("bad.csv", "quantity,age,p5,p50,p95\nWT,1,9,8,12\n")),
                    "row 1");
}

/* From 2 to 8 months, the CDC's median boy goes from 5.3 to 8.8 kg, and its 5th centile from 4.25
 * to 7.3. */
TEST(infants_grow_along_their_centile_with_what_is_derived)
{
    const char *given = scratch_file("boys.csv", "AGE,SEX,WT\n0.167,M,5.3\n0.167,M,4.25\n");
    Csv csv =
        csv_read(pkcov("generate children --given %s --derive DOSE=10*WT --times 0.5,0", given));
    assert_int_equal(csv.count, 4);
    assert_near(csv_number(csv, 0, "WT"), 5.3, 0);
    assert_near(csv_number(csv, 1, "TIME"), 0.5, 0);
    assert_near(csv_number(csv, 1, "AGE"), 0.667, 1e-9);
    assert_near(csv_number(csv, 1, "WT"), 8.8, 0.35);
    assert_near(csv_number(csv, 3, "WT"), 7.3, 0.35);
    assert_near(csv_number(csv, 1, "DOSE"), 10 * csv_number(csv, 1, "WT"), 1e-6);
    assert_near(csv_number(csv, 1, "PMA"), 40 + 0.667 * 52.18, 0.06);
    assert_contains(pkcov_fails(1, "generate theophylline --times 0,1"), "--map AGE=");
}

/* With a half-life of weeks, the earlier doses count. The last day's area follows from daily steps.
 */
TEST(exposure_and_the_nonmem_table_follow_a_growing_infant)
{
    const char *given = scratch_file("boy.csv", "AGE,SEX,WT\n0.1,M,4.8\n");
    Texts days = {0};
    for (int day = 0; day < 100; day++)
        texts_printf(test_pool, &days, "%.8f", day / 365.25);
    Csv growth = csv_read(
        pkcov("generate children --given %s --times %s", given, texts_join(test_pool, days, ",")));
    double amount = 0, area = 0;
    for (size_t day = 0; day < growth.count; day++) {
        double weight = csv_number(growth, day, "WT"), clearance = 0.05 * pow(weight / 70, 0.75);
        amount += 2 * weight;
        double cleared = amount * -expm1(-24 * clearance / (50 * weight / 70));
        area = cleared / clearance;
        amount -= cleared;
    }
    Csv csv = csv_read(pkcov("exposure children --given %s --value CL=0.05,V=50 --effect "
                             "CL:WT:power:70=0.75,V:WT:power:70=1 "
                             "--dose 2 --per WT --interval 24 --doses 100 --by none --format csv",
                             given));
    assert_near(csv_number(csv, 0, "median") / area, 1, 0.01);

    csv = csv_read(
        pkcov("generate children --given %s --table nonmem --dose 2*WT --doses 100 --samples 2376",
              given));
    double doses = 0;
    for (size_t row = 0; row < csv.count; row++) {
        size_t day = (size_t)(csv_number(csv, row, "TIME") / 24);
        assert_near(csv_number(csv, row, "WT"), csv_number(growth, day, "WT"), 0.002);
        assert_near(csv_number(csv, row, "AMT"),
                    2 * csv_number(csv, row, "WT") * csv_number(csv, row, "EVID"), 1e-6);
        doses += csv_number(csv, row, "EVID") + csv_number(csv, row, "ADDL");
    }
    assert_near(doses, 100, 0);
}

/* Synthetic: a marker of mean 10 + k and SD 2 at visit k, which correlates at 0.8 to the power of
 * the lag. */
TEST(trajectories_keep_the_means_spreads_and_correlations_of_the_visits)
{
    Random random;
    random_start(&random, 1, "visits", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,week,ARM,MARK");
    for (int i = 0; i < 2000; i++) {
        double score = random_normal(&random);
        for (int k = 0; k < (i % 10 ? 3 : 2); k++) {
            texts_printf(test_pool, &lines, "%d,%d,%c,%.2f", i + 1, 12 * k + (k ? i % 5 - 2 : 0),
                         "AB"[i % 2], 10 + k + 2 * score);
            score = 0.8 * score + 0.6 * random_normal(&random);
        }
    }
    const char *path = scratch_file("visits.csv", texts_join(test_pool, lines, "\n"));
    static const char *const methods[] = {"bs", "cd", "seq", "copula"};
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        Csv csv = csv_read(
            pkcov("generate %s --times 0,12,24 --subjects 4000 --method %s", path, methods[m]));
        for (size_t k = 0; k < 3; k++) {
            Moments moments = stats_moments(numbers(csv, "MARK", k, 3), 4000);
            assert_near(moments.mean, 10.0 + (double)k, 0.2);
            assert_near(moments.sd, 2, 0.15);
            assert_near(
                stats_correlation(numbers(csv, "MARK", 0, 3), numbers(csv, "MARK", k, 3), 4000),
                pow(0.8, (double)k), 0.06);
        }
    }
    Csv scores = csv_read(pkcov(
        "compare %s --times 0,12,24 --methods seq --replicates 3 --table statistics --format csv",
        path));
    assert_near(csv_number(scores, csv_row(scores, "covariate=MARK:MARK@24"), "rbias"), 0, 8);
    assert_contains(pkcov_fails(1, "generate %s --times 0,12,24,36", path), "runs from 0 to 26");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_from_adults_follow_the_adults_own_growth_chart),
        cmocka_unit_test(the_reference_foresees_puberty),
        cmocka_unit_test(within_the_source_the_reference_changes_nothing),
        cmocka_unit_test(renal_impairment_is_kept_in_any_stated_unit),
        cmocka_unit_test(what_the_reference_lacks_is_left_out_or_refused),
        cmocka_unit_test(given_weights_and_ranges_of_weight_suit_the_children),
        cmocka_unit_test(coded_sexes_and_ages_in_months_give_the_same_children),
        cmocka_unit_test(a_users_own_reference_has_subjects_or_centiles),
        cmocka_unit_test(infants_grow_along_their_centile_with_what_is_derived),
        cmocka_unit_test(exposure_and_the_nonmem_table_follow_a_growing_infant),
        cmocka_unit_test(trajectories_keep_the_means_spreads_and_correlations_of_the_visits),
    };
    return RUN_TESTS(tests);
}
