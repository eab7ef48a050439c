/* pkcov exposure, against closed forms. */
#include "support/command.h"

#include <gsl/gsl_cdf.h>

static Csv exposure(const char *options)
{
    return csv_read(
        pkcov("exposure hypertension --dose 100 --interval 12 --format csv %s", options));
}

static double of_all(Csv csv, const char *metric, const char *column)
{
    return csv_number(csv, csv_row(csv, "group=all,metric=%s", metric), column);
}

TEST(a_typed_model_gives_the_textbook_values)
{
    double k = 0.1, ka = 1.2, decay = exp(-k * 12), depot_decay = exp(-ka * 12);
    Csv bolus = exposure("--value CL=5,V=50");
    assert_near(of_all(bolus, "auc", "median"), 20, 1e-8);
    assert_near(of_all(bolus, "cmax", "median"), 2 / (1 - decay), 1e-8);
    assert_near(of_all(bolus, "trough", "median"), 2 * decay / (1 - decay), 1e-8);

    Csv third = exposure("--value CL=5,V=50 --doses 3 --infusion 2");
    assert_near(of_all(third, "cmax", "median"),
                10 * (1 - exp(-2 * k)) * (1 + decay + decay * decay), 1e-8);

    double peak_time = log(ka * (1 - decay) / (k * (1 - depot_decay))) / (ka - k);
    Csv oral = exposure("--value CL=5,V=50,KA=1.2");
    assert_near(of_all(oral, "auc", "median"), 20, 1e-8);
    assert_near(of_all(oral, "cmax", "median"), 2 * exp(-k * peak_time) / (1 - decay), 1e-7);
}

TEST(the_share_in_the_window_follows_the_log_normal)
{
    Csv csv = exposure("--value CL=5,V=50,omega2_CL=0.09 --low 15 --high 30 --subjects 20000");
    double below = gsl_cdf_ugaussian_P(log(15.0 / 20) / 0.3);
    double above = gsl_cdf_ugaussian_Q(log(30.0 / 20) / 0.3);
    assert_near(of_all(csv, "auc", "below"), below, 4 * sqrt(0.25 / 20000));
    assert_near(of_all(csv, "auc", "within"), 1 - below - above, 4 * sqrt(0.25 / 20000));
}

TEST(a_dose_per_kg_cancels_clearance_per_kg)
{
    const char *model = "--value CL=7,V=50 --effect CL:WT:power:70=1";
    Csv flat = exposure(model);
    assert_true(of_all(flat, "auc", "p95") > 1.5 * of_all(flat, "auc", "p5"));
    Csv scaled = exposure(pool_printf(test_pool, "%s --per WT", model));
    assert_near(of_all(scaled, "auc", "p5"), 1000, 1e-6);
    assert_near(of_all(scaled, "auc", "p95"), 1000, 1e-6);
}

TEST(a_subgroup_gets_its_own_dose)
{
    Csv csv =
        exposure("--value CL=5,V=50 --dose-if 'AGE>64:50' --dose-if 'AGE>30:100' --by 'AGE>64'");
    assert_near(csv_number(csv, csv_row(csv, "group=AGE>64,metric=auc"), "mean"), 10, 1e-8);
    assert_near(csv_number(csv, csv_row(csv, "group=the others,metric=auc"), "mean"), 20, 1e-8);
    csv =
        exposure("--value CL=5,V=50 --dose-if 'AGE>64:50' --by 'ifelse(AGE>64,\"old\",\"adult\")'");
    assert_near(csv_number(csv, csv_row(csv, "group=old,metric=auc"), "mean"), 10, 1e-8);
}

TEST(a_saved_model_goes_to_another_population_that_has_its_covariates)
{
    const char *path = scratch_path("warfarin.ini");
    pkcov("fit warfarin --derive 'OLD=AGE>40' --effect CL:OLD --iiv none --table model -o %s",
          path);
    Csv fit = csv_read(pkcov("run %s --evaluate --format csv", path));
    double young = 100 / csv_number(fit, 0, "estimate");
    Csv csv = exposure(pool_printf(test_pool, "--model %s --by 'AGE>40'", path));
    assert_near(csv_number(csv, csv_row(csv, "group=the others,metric=auc"), "mean"), young, 1e-5);
    assert_near(csv_number(csv, csv_row(csv, "group=AGE>40,metric=auc"), "mean"),
                young / (1 + csv_number(fit, 3, "estimate")), 1e-5);

    pkcov("fit phenobarbital --effect V:APGR --table model -o %s", path);
    assert_contains(pkcov_fails(1, "exposure hypertension --model %s", path), "APGR");
}

TEST(the_generation_methods_are_compared_and_one_that_cannot_serve_is_named)
{
    const char *command =
        "pkcov exposure hypertension --value CL=5,V=50 --effect CL:CRCL:power:100=1 "
        "--table methods --format csv";
    Csv csv = csv_read(run_shell("%s", command).out);
    assert_int_equal(csv.count, 5);
    for (size_t row = 1; row < csv.count; row++) {
        assert_true(csv_number(csv, row, "median") != csv_number(csv, 0, "median"));
        assert_near(csv_number(csv, row, "median") / csv_number(csv, 0, "median"), 1, 0.1);
    }
    assert_contains(run_shell("%s --where 'AGE<55' --range AGE=56:65", command).err,
                    "BS is left out");
}

TEST(threads_do_not_change_the_result)
{
    const char *command =
        "exposure warfarin --effect CL:WT:power --subjects 3000 --table subjects --format csv";
    assert_string_equal(pkcov("%s --threads 1", command), pkcov("%s --threads 3", command));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_typed_model_gives_the_textbook_values),
        cmocka_unit_test(the_share_in_the_window_follows_the_log_normal),
        cmocka_unit_test(a_dose_per_kg_cancels_clearance_per_kg),
        cmocka_unit_test(a_subgroup_gets_its_own_dose),
        cmocka_unit_test(a_saved_model_goes_to_another_population_that_has_its_covariates),
        cmocka_unit_test(the_generation_methods_are_compared_and_one_that_cannot_serve_is_named),
        cmocka_unit_test(threads_do_not_change_the_result),
    };
    return RUN_TESTS(tests);
}
