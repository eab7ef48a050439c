/* Planned trials and best doses, against nlme and against closed forms. */
#include "support/command.h"

#include <gsl/gsl_cdf.h>

static Csv design(const char *arguments)
{
    return csv_read(
        pkcov("design %s --method bs --error log --effect CL:X1:exponential:0=0.15 --value "
              "CL=1,V=10,omega2_CL=0.09,omega2_V=0.04,sd_log=0.1 --dose 100 --format csv %s",
              source_path("tests/pk/data/steady.csv"), arguments));
}

static void assert_share(double found, double trials, const char *effect)
{
    Csv csv = csv_read(read_file(source_path("tests/pk/methods.csv")));
    double share = csv_number(csv, csv_row(csv, "key=shown-%s", effect), "value"),
           theirs = csv_number(csv, csv_row(csv, "key=trials-%s", effect), "value");
    assert_near(found, share, 3 * sqrt(share * (1 - share) * (1 / trials + 1 / theirs)));
}

TEST(power_and_false_positives_are_those_of_trials_fitted_by_nlme)
{
    Csv csv = design("--test CL:X1 --infusion 0 --subjects 25 --samples 1,4,12 --replicates 500");
    assert_share(csv_number(csv, 0, "power"), 500, "0.15");
    assert_share(csv_number(csv, 0, "false_positive"), 500, "0");
    assert_share(csv_number(csv, 0, "approximate"), 500, "0.15");
}

TEST(trials_do_not_depend_on_the_threads)
{
    const char *plan = "--subjects 10,12 --samples 1,12 --replicates 10 --threads";
    assert_near(csv_number(design(pool_printf(test_pool, "%s 1", plan)), 1, "effect_se"),
                csv_number(design(pool_printf(test_pool, "%s 3", plan)), 1, "effect_se"), 0);
}

/* Under a constant infusion each sample is of CL alone. Wang et al. (2012) have 7 for an SD of 0.3.
 */
TEST(a_groups_precision_is_that_of_its_mean)
{
    Csv csv = design("--fix V=10 --iiv CL --interval 24 --infusion 24 --samples 1,2,3,4 --by X1 "
                     "--cuts 0 --table precision");
    for (size_t row = 0; row < csv.count; row++) {
        assert_near(csv_number(csv, row, "sd"), sqrt(0.09 + 0.01 / 4), 1e-3);
        assert_near(csv_number(csv, row, "subjects"), 7, 0);
    }
    assert_string_equal(csv_text(csv, 2, "group"), "X1 >= 0");
}

static const char *coded_run(void)
{
    return scratch_file(
        "run.mod",
        pool_printf(
            test_pool,
            "$PROB\n$INPUT ID TIME AMT RATE SS II DV X1\n$DATA %s IGNORE=@\n$SUB ADVAN1 "
            "TRANS2\n$PK\n"
            "CL=THETA(1)*THETA(3)**X1*EXP(ETA(1))\nV=THETA(2)*EXP(ETA(2))\nS1=V\n$ERROR\nY=LOG(F)+"
            "EPS(1)\n"
            "$THETA (0,1) (0,10) (0,1.161834)\n$OMEGA 0.09 0.04\n$SIGMA 0.01\n$EST METH=1 INTER\n",
            source_path("tests/pk/data/steady.csv")));
}

TEST(a_runs_own_theta_is_tested_as_the_same_effect_would_be)
{
    const char *run = coded_run();
    const char *plan = "--test CL:X1 --infusion 0 --subjects 25 --samples 1,4,12 --replicates 20";
    Csv coded =
        csv_read(pkcov("design %s --evaluate --method bs --dose 100 --format csv %s", run, plan));
    assert_near(csv_number(coded, 0, "power"), csv_number(design(plan), 0, "power"), 0.051);
    assert_near(csv_number(coded, 0, "approximate"), csv_number(design(plan), 0, "approximate"),
                0.06);
    Csv named = csv_read(pkcov(
        "design %s --evaluate --method bs --dose 100 --format csv %s --test THETA3", run, plan));
    assert_near(csv_number(named, 0, "approximate"), csv_number(coded, 0, "approximate"), 0);
}

TEST(a_relation_in_a_runs_code_is_guarded_as_an_effect_is)
{
    const char *far = scratch_file("far.csv", "X1\n20.5\n21.5\n22.5\n23.5\n"), *run = coded_run();
    assert_contains(pkcov_fails(1, "exposure %s --study %s --evaluate --method bs", far, run),
                    "THETA3 was estimated on X1");
    Csv csv = csv_read(pkcov(
        "exposure %s --study %s --method bs --value THETA3=1 --dose 100 --by none --format csv",
        far, run));
    assert_near(csv_number(csv, 0, "median"), 100, 4);
    assert_contains(pkcov_fails(2, "fit %s --effect CL:X1:linear", run), "already has X1 on CL");
}

TEST(no_band_parts_subjects_who_need_the_same_dose)
{
    Csv csv = csv_read(pkcov("exposure adults --value CL=5,V=50,omega2_CL=0.09 --by WT --bands 4 "
                             "--low 15 --high 30 --table best --format csv"));
    assert_true(csv.count <= 2);
    assert_near(csv_number(csv, csv.count - 1, "dose") / (5 * sqrt(15.0 * 30)), 1, 0.05);
}

/* Warfarin was given as 1.5 mg/kg. */
TEST(a_dose_per_kg_starts_at_the_studys_in_any_population)
{
    Csv csv =
        csv_read(pkcov("exposure children --study warfarin --effect CL:WT:power=0.75 --per WT "
                       "--subjects 5 --table subjects --format csv"));
    assert_near(csv_number(csv, 0, "dose") / csv_number(csv, 0, "WT"), 1.5, 0.02);
}

TEST(what_a_trial_cannot_answer_is_refused)
{
    assert_contains(pkcov_fails(1, "design warfarin --test CL:AGE"), "--effect");
    assert_contains(pkcov_fails(1, "design adults --effect CL:WT:power=1 --value CL=1,V=9"),
                    "residual error");
}

/* Three weights, so that each group has one typical CL. */
static Csv best(const char *arguments)
{
    const char *people = scratch_file("people.csv", "WT\n10.5\n10.5\n35\n35\n70\n70\n");
    return csv_read(
        pkcov("exposure %s --method bs --subjects 12000 --effect CL:WT:power:70=0.75 --value "
              "CL=5,V=50,omega2_CL=0.09 --interval 24 --by WT --table best --format csv %s",
              people, arguments));
}

static double clearance(size_t row)
{
    return 5 * pow((double[]){10.5, 35, 70}[row - 1] / 70, 0.75);
}

static double share_within(double dose, size_t row)
{
    return gsl_cdf_gaussian_P(log(30 * clearance(row) / dose), 0.3) -
           gsl_cdf_gaussian_P(log(15 * clearance(row) / dose), 0.3);
}

/* With 4,000 in a group, a mode errs by about 1% and a share by 0.007. */
TEST(the_best_dose_puts_the_median_auc_at_the_middle_of_the_window)
{
    Csv csv = best("--cuts 20,50 --low 15 --high 30"), open = best("--cuts 20,50 --low 15");
    Csv scaled = best("--cuts 20,50 --low 15 --high 30 --per WT");
    for (size_t row = 1; row <= 3; row++) {
        double dose = sqrt(15.0 * 30) * clearance(row);
        assert_near(csv_number(csv, row, "dose") / dose, 1, 0.03);
        assert_near(csv_number(csv, row, "within"), share_within(dose, row), 0.025);
        assert_near(csv_number(open, row, "dose") / (15 * clearance(row) * exp(1.2816 * 0.3)), 1,
                    0.03);
    }
    assert_near(csv_number(scaled, 3, "dose") * 70 / csv_number(csv, 3, "dose"), 1, 0.005);
}

TEST(strengths_allow_only_their_sums_and_bands_part_what_differs)
{
    Csv csv = best("--bands 3 --low 15 --high 30 --strengths 25,40");
    const double sums[] = {25, 65, 105};
    assert_int_equal(csv.count, 4);
    for (size_t row = 1; row <= 3; row++) {
        assert_near(csv_number(csv, row, "dose"), sums[row - 1], 0);
        assert_near(csv_number(csv, row, "within"), share_within(sums[row - 1], row), 0.025);
    }
}

TEST(matching_a_group_scales_its_dose_by_the_clearance)
{
    Csv csv = best("--cuts 20,50 --dose 100 --match 'WT > 50'");
    for (size_t row = 1; row <= 3; row++) {
        assert_near(csv_number(csv, row, "dose") / (100 * clearance(row) / 5), 1, 0.04);
        assert_near(csv_number(csv, row, "within"), 0.9, 0.025);
    }
}

/* Under a constant infusion the level is KM R / (VMAX - R). */
TEST(a_saturable_drugs_dose_is_not_proportional_to_its_target)
{
    Csv csv = csv_read(pkcov(
        "exposure adults --subjects 5 --elimination michaelis-menten --value VMAX=10,KM=4,V=10 "
        "--dose 48 --interval 24 --infusion 24 --metric trough --low 12 --table best --format "
        "csv"));
    assert_near(csv_number(csv, 0, "dose"), 24 * 10 * 12.0 / (4 + 12), 1);
}

static double spread_of_auc(const char *arguments)
{
    Csv csv = csv_read(
        pkcov("exposure theophylline --by none --subjects 40000 --format csv %s", arguments));
    return log(csv_number(csv, 0, "p95") / csv_number(csv, 0, "p5")) / (2 * 1.6449);
}

/* The variance's own uncertainty adds a little more than that of the typical value. */
TEST(uncertainty_adds_the_estimates_variance_to_that_between_subjects)
{
    Csv fit = csv_read(pkcov("fit theophylline --format csv"));
    size_t row = csv_row(fit, "parameter=CL");
    double own = pow(csv_number(fit, row, "se") / csv_number(fit, row, "estimate"), 2);
    double added = pow(spread_of_auc("--uncertainty"), 2) - pow(spread_of_auc(""), 2);
    assert_true(added > own && added < 3.5 * own);
}

TEST(the_table_of_subjects_has_the_covariates_behind_each_exposure)
{
    Csv csv = csv_read(
        pkcov("exposure adults --subjects 1500 --effect CL:WT:power:70=1 --value CL=5,V=50 "
              "--dose 100 --table subjects --format csv"));
    for (size_t row = 0; row < csv.count; row += 100)
        assert_near(csv_number(csv, row, "auc"), 100 / (5 * csv_number(csv, row, "WT") / 70), 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(power_and_false_positives_are_those_of_trials_fitted_by_nlme),
        cmocka_unit_test(trials_do_not_depend_on_the_threads),
        cmocka_unit_test(a_groups_precision_is_that_of_its_mean),
        cmocka_unit_test(a_runs_own_theta_is_tested_as_the_same_effect_would_be),
        cmocka_unit_test(a_relation_in_a_runs_code_is_guarded_as_an_effect_is),
        cmocka_unit_test(no_band_parts_subjects_who_need_the_same_dose),
        cmocka_unit_test(a_dose_per_kg_starts_at_the_studys_in_any_population),
        cmocka_unit_test(what_a_trial_cannot_answer_is_refused),
        cmocka_unit_test(the_best_dose_puts_the_median_auc_at_the_middle_of_the_window),
        cmocka_unit_test(strengths_allow_only_their_sums_and_bands_part_what_differs),
        cmocka_unit_test(matching_a_group_scales_its_dose_by_the_clearance),
        cmocka_unit_test(a_saturable_drugs_dose_is_not_proportional_to_its_target),
        cmocka_unit_test(uncertainty_adds_the_estimates_variance_to_that_between_subjects),
        cmocka_unit_test(the_table_of_subjects_has_the_covariates_behind_each_exposure),
    };
    return RUN_TESTS(tests);
}
