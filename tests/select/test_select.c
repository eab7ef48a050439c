#include "support/command.h"

#include <gsl/gsl_sf_psi.h>

static Csv table(const char *arguments)
{
    return csv_read(pkcov("%s --format csv", arguments));
}

static double iofv(Csv csv, const char *method, const char *prior)
{
    return csv_number(csv, csv_row(csv, "method=%s,prior=%s", method, prior), "iofv");
}

TEST(the_default_table_has_a_row_for_every_combination)
{
    const char *text = pkcov("select --format csv --replicates 50");
    assert_contains(text, "subjects,correlation,p_true,prior,method,iofv,se\n12,0.5,0,0.5,ffem,");
    assert_int_equal(csv_read(text).count, 3 * 3 * 11 * 7 * 7);
}

/* With k slopes, new subjects' squares grow by (n + 1) (n - 2) / (n (n - k - 2)), over a variance
 * that is estimated on n - k - 1 degrees of freedom. */
TEST(frem_loses_what_a_second_coefficient_costs_whatever_the_correlation)
{
    const double n = 25;
    double expected = 0;
    for (int k = 1; k <= 2; k++)
        expected += (k == 2 ? 1 : -1) *
                    (gsl_sf_psi((n - k - 1) / 2) + (n + 1) * (n - 2) / (n - k - 2) / (n - k - 3));
    Csv csv = csv_read(pkcov("select --format csv --replicates 40000 --subjects 25 --correlation "
                             "0.3,0.9 --p-true 1 --prior 0.5 --observations 1"));
    for (size_t i = 0; i < 2; i++) {
        const char *correlation = i ? "0.9" : "0.3";
        assert_near(
            csv_number(csv, csv_row(csv, "method=frem,correlation=%s", correlation), "iofv") -
                csv_number(csv, csv_row(csv, "method=ffem,correlation=%s", correlation), "iofv"),
            expected, 0.003);
    }
}

TEST(threads_never_change_a_byte_and_seeds_do)
{
    const char *const commands[] = {"select --replicates 2000",
                                    "advise volunteers --generator cd --replicates 5000"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *one = pkcov("%s --format csv --threads 1", commands[i]);
        assert_string_equal(one, pkcov("%s --format csv --threads 2", commands[i]));
        assert_string_equal(one, pkcov("%s --format csv --threads 7", commands[i]));
        assert_string_not_equal(one, pkcov("%s --format csv --seed 2", commands[i]));
    }
}

TEST(pacs_runs_from_sscm_to_ffem)
{
    const char *const designs[] = {"", "--significance 0.01", "--rival none", "--validation 1000"};
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        Csv csv = table(pool_printf(
            test_pool, "select --subjects 12 --correlation 0.7 --p-true 0.8 --prior 0.5,1 %s",
            designs[i]));
        assert_near(iofv(csv, "pacs", "0.5"), iofv(csv, "sscm", "0.5"), 0);
        assert_near(iofv(csv, "pacs", "1"), iofv(csv, "ffem", "1"), 0);
        assert_near(iofv(csv, "average", "1"), iofv(csv, "ffem", "1"), 1e-9);
        assert_true(fabs(iofv(csv, "sscm", "1") - iofv(csv, "ffem", "1")) > 0.005);
    }
}

TEST(the_strategy_follows_the_power)
{
    Csv csv = table("select --correlation 0.5 --p-true 0.8 --prior 0.9");
    const char *const expected[][2] = {{"12", "ffem"}, {"25", "pacs"}, {"100", "sscm"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(
            csv_text(csv, csv_row(csv, "subjects=%s,method=strategy", expected[i][0]), "iofv"),
            csv_text(csv, csv_row(csv, "subjects=%s,method=%s", expected[i][0], expected[i][1]),
                     "iofv"));
}

/* In a large study the likelihood-ratio test has its nominal size; a prior moves its threshold. */
TEST(a_covariate_without_effect_enters_at_the_rate_of_its_test)
{
    Csv csv = table("select --rival none --at-subjects 5000 --at-p-true 0 --at-prior 0.8 --table "
                    "picks --replicates 40000");
    assert_near(csv_number(csv, csv_row(csv, "method=sscm"), "none"), 95, 0.45);
    /* P(chi-square < 3.8415 - 2 ln 4) */
    assert_near(csv_number(csv, csv_row(csv, "method=pacs"), "none"), 69.88, 0.95);
    assert_near(csv_number(csv, csv_row(csv, "method=ffem"), "none"), 0, 0);
}

TEST(selection_biases_the_coefficient_and_a_fixed_choice_does_not)
{
    Csv csv = table("select --subjects 12 --correlation 0.9 --table picks --replicates 40000");
    size_t ffem = csv_row(csv, "method=ffem");
    assert_near(csv_number(csv, ffem, "if_true"), 1, 0.01);
    assert_near(csv_number(csv, ffem, "if_false"), 0.9, 0.01);
    assert_true(csv_number(csv, csv_row(csv, "method=sscm"), "bias") > 5);
}

TEST(extremes_give_a_right_answer_or_a_refusal)
{
    Csv same = table("select --correlation 1 --subjects 25 --table power");
    assert_near(csv_number(same, 0, "discrimination"), 0.5, 0);
    const char *const extremes[] = {
        "--correlation -1,1 --prior 0,1",
        "--omega 0 --effect 0",
        "--subjects 6,1000000",
        "--subjects 7 --observations 1",
        "--observations 1000 --sigma 0.0001 --omega 0 --effect 10 --covariate-variance 10",
        "--significance 1",
        "--replicates 2",
    };
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        Csv csv =
            table(pool_printf(test_pool, "select --replicates 200 --p-true 0.3 %s", extremes[i]));
        for (size_t row = 0; row < csv.count; row++)
            assert_true(isfinite(csv_number(csv, row, "iofv") + csv_number(csv, row, "se")));
    }
    assert_contains(pkcov_fails(1, "select --subjects 5"), "at least 6");
    assert_contains(pkcov_fails(1, "select --subjects 6 --observations 1"),
                    "7 with one observation");
    assert_contains(pkcov_fails(2, "select --correlation 1.5"), "from -1 to 1");
    assert_contains(pkcov_fails(1, "select --subjects 10,11,...,100 --correlation 0,0.01,...,1"),
                    "the limit is");
}

TEST(advice_recommends_the_lowest_iofv_and_follows_the_study_size)
{
    const char *const expected[][2] = {{"12", "ffem"}, {"1000", "pacs"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        Csv csv = table(pool_printf(test_pool,
                                    "advise volunteers --pair wt,bsa --prior 0.8 --subjects %s",
                                    expected[i][0]));
        size_t best = csv_row(csv, "recommended=1");
        assert_string_equal(csv_text(csv, best, "method"), expected[i][1]);
        for (size_t row = 0; row < csv.count; row++)
            assert_true(row == best ||
                        csv_number(csv, row, "iofv") >= csv_number(csv, best, "iofv"));
    }
}

TEST(the_size_that_advice_names_does_decide)
{
    const char *text = pkcov("advise volunteers --pair WT,BSA --figure verdict | tr '\\n' ' '");
    assert_contains(text, "WT or BSA? They correlate at 0.97");
    const char *size = strstr(text, "from about ");
    assert_non_null(size);
    size += strlen("from about ");
    Csv csv =
        table(pool_printf(test_pool, "advise volunteers --pair WT,BSA --seed 9 --subjects %.*s",
                          (int)strcspn(size, " "), size));
    assert_near(csv_number(csv, 0, "discrimination"), 0.8, 0.02);
}

TEST(select_on_loaded_covariates_is_advise)
{
    Csv advised = table("advise adults --pair WT,HT --subjects 30 --prior 0.7");
    Csv selected =
        table("select --data adults --pair WT,HT --subjects 30 --prior 0.7 --p-true 0.7");
    assert_near(iofv(selected, "pacs", "0.7"),
                csv_number(advised, csv_row(advised, "method=pacs"), "iofv"), 1e-8);
}

TEST(advice_is_the_same_whichever_is_named_first)
{
    assert_string_equal(pkcov("advise volunteers --pair WT,BSA --prior 0.25"),
                        pkcov("advise volunteers --pair BSA,WT --prior 0.75"));
}

TEST(only_the_pair_must_be_clean)
{
    const char *path = scratch_path("stray.csv");
    run_shell("sed '3s/^\\([^,]*\\),[^,]*/\\1,n.d./' %s > %s",
              source_path("share/data/volunteers.csv"), path);
    assert_string_equal(pkcov("advise %s --pair WT,HT", path),
                        pkcov("advise volunteers --pair WT,HT"));
    assert_contains(pkcov_fails(1, "advise %s --pair WT,AGE", path), "n.d.");
}

TEST(a_pair_that_cannot_serve_is_named)
{
    assert_contains(pkcov_fails(1, "advise volunteers --pair WT,BSA --where 'ID < 6'"), "too few");
    assert_contains(pkcov_fails(1, "advise volunteers --pair WT,BSAA"), "the nearest is 'BSA'");
    assert_contains(pkcov_fails(2, "advise volunteers --pair WT,wt"), "two different");
    assert_contains(pkcov_fails(1, "advise hypertension --pair WT,RACE"), "RACE has 5 levels");
    assert_contains(pkcov_fails(1, "advise volunteers --derive 'K=0*WT' --pair WT,K"),
                    "K does not vary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_table_has_a_row_for_every_combination),
        cmocka_unit_test(frem_loses_what_a_second_coefficient_costs_whatever_the_correlation),
        cmocka_unit_test(threads_never_change_a_byte_and_seeds_do),
        cmocka_unit_test(pacs_runs_from_sscm_to_ffem),
        cmocka_unit_test(the_strategy_follows_the_power),
        cmocka_unit_test(a_covariate_without_effect_enters_at_the_rate_of_its_test),
        cmocka_unit_test(selection_biases_the_coefficient_and_a_fixed_choice_does_not),
        cmocka_unit_test(extremes_give_a_right_answer_or_a_refusal),
        cmocka_unit_test(advice_recommends_the_lowest_iofv_and_follows_the_study_size),
        cmocka_unit_test(the_size_that_advice_names_does_decide),
        cmocka_unit_test(select_on_loaded_covariates_is_advise),
        cmocka_unit_test(advice_is_the_same_whichever_is_named_first),
        cmocka_unit_test(only_the_pair_must_be_clean),
        cmocka_unit_test(a_pair_that_cannot_serve_is_named),
    };
    return RUN_TESTS(tests);
}
