/* Survey weights, the copula, and rules between numbers. The data are synthetic. */
#include "generate/subjects.h"

#include "pkcov/numeric/random.h"

/* A quarter of the rows are of group A, and stand for three quarters of the people. */
static const char *survey(double *mean)
{
    Random random;
    random_start(&random, 1, "survey", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,GROUP,X,Y,W");
    *mean = 0;
    for (int i = 0; i < 800; i++) {
        bool first = i % 4 == 0;
        double x = rint(100 * ((first ? 60 : 40) + 5 * random_normal(&random))) / 100;
        *mean += x * (first ? 9 : 1) / 2400;
        texts_printf(test_pool, &lines, "%d,%s,%.2f,%.2f,%d", i + 1, first ? "A" : "B", x,
                     200 + x + 5 * random_normal(&random), first ? 90 : 10);
    }
    texts_add(test_pool, &lines, "801,B,1000,1000,0");
    return scratch_file("survey.csv", texts_join(test_pool, lines, "\n"));
}

TEST(weights_act_in_every_method_summary_and_score)
{
    double mean;
    const char *path = survey(&mean);
    Csv csv = csv_read(pkcov("describe %s --weights W --table columns --format csv", path));
    assert_near(csv_number(csv, csv_row(csv, "column=X"), "mean"), mean, 1e-6);
    csv = csv_read(pkcov("describe %s --weights W --table levels --format csv", path));
    assert_near(csv_number(csv, 0, "percent"), 75, 1e-6);
    for (size_t m = 0; m < 2 * COUNT_OF(every_method); m++) {
        csv = csv_read(pkcov(
            "generate %s --weights W --method %s --subjects 10000 --table summary --format csv %s",
            path, every_method[m / 2], m % 2 ? "--strata GROUP" : ""));
        assert_near(csv_number(csv, csv_row(csv, "covariate=X"), "source mean"), mean, 1e-6);
        assert_near(csv_number(csv, csv_row(csv, "covariate=X"), "virtual mean"), mean, 0.6);
        assert_true(csv_number(csv, csv_row(csv, "covariate=X"), "virtual max") < 200);
        assert_near(csv_number(csv, csv_row(csv, "covariate=GROUP=A"), "virtual mean"), 75, 2);
    }
    csv = csv_read(
        pkcov("compare %s --weights W --methods bs --table statistics --format csv", path));
    for (size_t row = 0; row < csv.count; row++)
        assert_near(csv_number(csv, row, "rbias"), 0,
                    text_same(csv_text(csv, row, "statistic"), "range") ? 10 : 4);
    csv = csv_read(pkcov("compare %s --weights W --methods bs --table joint --format csv", path));
    assert_true(csv_number(csv, 0, "energy") < 0.1);
}

TEST(a_weight_that_is_none_is_refused)
{
    assert_contains(pkcov_fails(1, "generate %s --weights W",
                                scratch_file("w.csv", "ID,X,W\n1,5,2\n2,6,-1\n3,7,1\n")),
                    "line 3");
    assert_contains(pkcov_fails(1, "generate adults --weights WT"), "body weight");
}

/* A latent correlation of 0.7 behind a skewed number, a score with a heap at 0, and a flag. */
TEST(the_copula_keeps_margins_and_latent_correlations)
{
    Random random;
    random_start(&random, 1, "copula", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,X,HEAP,FLAG");
    for (int i = 0; i < 5000; i++) {
        double z = random_normal(&random), u = 0.7 * z + 0.714 * random_normal(&random),
               v = 0.7 * z + 0.714 * random_normal(&random);
        texts_printf(test_pool, &lines, "%d,%.3f,%.2f,%s", i + 1, 100 + exp(z), fmax(0, u),
                     v > 0 ? "yes" : "no");
    }
    const char *path = scratch_file("latent.csv", texts_join(test_pool, lines, "\n"));
    Csv csv = csv_read(pkcov("generate %s --method copula --subjects 20000", path));
    double zeros = 0, concordant[2] = {0};
    for (size_t i = 0; i < csv.count; i++) {
        bool high = csv_number(csv, i, "X") > 101, heaped = csv_number(csv, i, "HEAP") == 0;
        zeros += heaped / 20000.0;
        concordant[0] += (high != heaped) / 20000.0;
        concordant[1] += (high == text_same(csv_text(csv, i, "FLAG"), "yes")) / 20000.0;
        assert_true(csv_number(csv, i, "X") > 100);
    }
    assert_near(zeros, 0.5, 0.025);
    for (size_t k = 0; k < 2; k++) /* Sheppard's formula */
        assert_near(concordant[k], 0.5 + asin(0.7) / M_PI, 0.02);
    assert_contains(pkcov_fails(1, "generate hypertension --method copula --range AGE=80:90"),
                    "cannot extrapolate");
}

TEST(parts_stay_under_their_total_in_every_method)
{
    Random random;
    random_start(&random, 1, "parts", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,HDL,LDL,CHOL,DBIL,TBIL");
    for (int i = 0; i < 300; i++) {
        double hdl = exp(0.4 * random_normal(&random)), ldl = 2 * exp(0.4 * random_normal(&random)),
               total = exp(random_normal(&random));
        texts_printf(test_pool, &lines, "%d,%.2f,%.2f,%.2f,%.2f,%.2f", i + 1, hdl, ldl,
                     hdl + ldl + 0.02 + 0.5 * random_uniform(&random),
                     total * random_uniform(&random), total);
    }
    const char *path = scratch_file("parts.csv", texts_join(test_pool, lines, "\n"));
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(pkcov("generate %s --method %s --subjects 2000", path, every_method[m]));
        for (size_t i = 0; i < csv.count; i++) {
            assert_true(csv_number(csv, i, "DBIL") <= csv_number(csv, i, "TBIL"));
            assert_true(csv_number(csv, i, "HDL") + csv_number(csv, i, "LDL") <=
                        csv_number(csv, i, "CHOL") + 1e-9);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_act_in_every_method_summary_and_score),
        cmocka_unit_test(a_weight_that_is_none_is_refused),
        cmocka_unit_test(the_copula_keeps_margins_and_latent_correlations),
        cmocka_unit_test(parts_stay_under_their_total_in_every_method),
    };
    return RUN_TESTS(tests);
}
