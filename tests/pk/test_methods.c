/* FREM, the lasso, GAM and Wald's method. tests/reference/covariates.R reproduces methods.csv. */
#include "support/command.h"

#define STEADY "%s --error log --iiv CL --fix V=10 --forms exponential --format csv"

static Csv steady(const char *arguments)
{
    return csv_read(
        pkcov("search " STEADY " %s", source_path("tests/pk/data/steady.csv"), arguments));
}

static double from_r(const char *method, const char *key)
{
    Csv csv = csv_read(read_file(source_path("tests/pk/methods.csv")));
    return csv_number(csv, csv_row(csv, "method=%s,key=%s", method, key), "value");
}

static const char *const covariates[] = {"X1", "X2", "X3", "X4", "X5"};

/* A fit stops within about a thousandth of a standard error, which is 0.05 here at most. */
static const double close = 1e-4;

TEST(frem_is_the_regression_on_all_covariates)
{
    Csv csv = steady("--method frem --table relations");
    for (size_t i = 0; i < COUNT_OF(covariates); i++) {
        double value = from_r("frem", covariates[i]), se = from_r("frem-se", covariates[i]);
        assert_near(csv_number(csv, i, "coefficient"), value, close);
        assert_near(csv_number(csv, i, "se"), se, 0.002 * se);
        assert_near(csv_number(csv, i, "chosen"), fabs(value) > 1.96 * se, 0);
    }
}

/* The base model of Pharmpy's FREM run. NONMEM's omega gives these by conditioning. */
TEST(frem_has_the_coefficients_of_nonmems_joint_model)
{
    const double expected[] = {0.08215, -0.02718, -0.02642, 0.03185};
    Csv csv = csv_read(pkcov(
        "search phenobarbital --error proportional --derive 'KG=WT' --derive "
        "'LOW=ifelse(APGR<5,1,0)' "
        "--effect CL:KG:power=1 --effect V:KG:power=1 --effect V:LOW:categorical --method frem "
        "--candidates CL:WT:exponential,V:WT:exponential,CL:APGR:exponential,V:APGR:exponential "
        "--table relations --format csv"));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(csv_number(csv, i, "coefficient"), expected[i], 2e-4);
}

TEST(frem_lets_a_correlated_covariate_stand_in_for_a_missing_one)
{
    const char *gaps = "--derive 'X6=ifelse(ID<=20,NA,X1+0.05*X5)' --method frem --table variances";
    Csv csv =
        steady(pool_printf(test_pool, "%s --candidates CL:X1:exponential,CL:X6:exponential", gaps));
    assert_near(csv_number(csv, csv_row(csv, "given=X6"), "explained"),
                csv_number(csv, csv_row(csv, "given=X1"), "explained"), 0.02);
}

TEST(the_lasso_has_glmnets_path_and_choice)
{
    Csv path = steady("--table bounds"), chosen = steady("--method lasso --table relations");
    for (size_t i = 0; i < COUNT_OF(covariates); i++) {
        const char *name = pool_printf(test_pool, "CL:%s:exponential", covariates[i]);
        for (size_t k = 5; k <= 25; k += 10)
            assert_near(csv_number(path, k, name),
                        from_r(pool_printf(test_pool, "lasso-%zu", k), covariates[i]), close);
        assert_near(csv_number(chosen, i, "coefficient"), from_r("lasso", covariates[i]), close);
    }
}

/* The etas are the subjects' means, all shrunk alike, so the ratios to the errors are R's. */
TEST(gam_takes_the_steps_of_rs)
{
    Csv csv = steady("--method gam --table relations");
    for (size_t i = 0; i < COUNT_OF(covariates); i++) {
        assert_near(csv_number(csv, i, "chosen"), from_r("gam", covariates[i]), 0);
        assert_near(csv_number(csv, i, "coefficient") / csv_number(csv, i, "se"),
                    from_r("gam-t", covariates[i]), 1e-3);
    }
}

TEST(wald_finds_the_best_of_all_submodels)
{
    Csv found = steady("--table submodels");
    Csv all = csv_read(read_file(source_path("tests/pk/methods.csv")));
    size_t first = csv_row(all, "method=wald");
    assert_string_equal(csv_text(found, csv_row(found, "chosen=1"), "relations"),
                        csv_text(all, first, "key"));
    for (size_t k = first; k < first + 5; k++) {
        size_t row = csv_row(found, "relations=%s", csv_text(all, k, "key"));
        assert_near(csv_number(found, row, "sbc") - csv_number(found, 0, "sbc"),
                    csv_number(all, k, "value"), 1e-3);
    }
}

TEST(the_comparison_holds_what_each_method_chooses_alone)
{
    static const char *const methods[] = {"scm", "pacs", "ffem", "frem", "lasso", "gam", "wald"};
    Csv all = csv_read(pkcov("search phenobarbital --table methods --format csv"));
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        Csv own = csv_read(
            pkcov("search phenobarbital --method %s --table relations --format csv", methods[m]));
        assert_near(csv_number(own, csv_row(own, "relation=V:WT:linear"), "chosen"), 1, 0);
        for (size_t i = 0; i < own.count; i++) {
            if (csv_number(own, i, "chosen") == 1)
                assert_near(csv_number(all, i, methods[m]), csv_number(own, i, "coefficient"),
                            1e-3);
            else
                assert_string_equal(csv_text(all, i, methods[m]), "");
        }
    }
}

TEST(no_method_gives_a_parameter_two_competitors)
{
    Csv csv = steady("--method lasso --competing X1,X2 --table relations");
    assert_near(csv_number(csv, 0, "chosen"), 1, 0);
    assert_near(csv_number(csv, 1, "chosen"), 0, 0);
}

static double told_apart(const char *arguments)
{
    Csv csv = steady(pool_printf(
        test_pool,
        "--candidates CL:X1:exponential,CL:X2:exponential --replicates 30 --table advice %s",
        arguments));
    assert_true(isfinite(csv_number(csv, csv_row(csv, "method=lasso"), "loss")));
    return csv_number(csv, 0, "discrimination");
}

TEST(a_real_studys_rivals_are_harder_to_tell_apart_when_few_or_alike)
{
    assert_true(told_apart("--correlation 0") > 0.95);
    assert_true(told_apart("--correlation 0.99") < 0.85);
    assert_true(told_apart("--subjects 8") < 0.85);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frem_is_the_regression_on_all_covariates),
        cmocka_unit_test(frem_has_the_coefficients_of_nonmems_joint_model),
        cmocka_unit_test(frem_lets_a_correlated_covariate_stand_in_for_a_missing_one),
        cmocka_unit_test(the_lasso_has_glmnets_path_and_choice),
        cmocka_unit_test(gam_takes_the_steps_of_rs),
        cmocka_unit_test(wald_finds_the_best_of_all_submodels),
        cmocka_unit_test(the_comparison_holds_what_each_method_chooses_alone),
        cmocka_unit_test(no_method_gives_a_parameter_two_competitors),
        cmocka_unit_test(a_real_studys_rivals_are_harder_to_tell_apart_when_few_or_alike),
    };
    return RUN_TESTS(tests);
}
