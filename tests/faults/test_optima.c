/* The fit is the best one and the sensible one, and a search agrees with it. */
#include "faults/faults.h"

#define VARYING_LAG "--lag --iiv CL,V,KA,LAG"

TEST(absorption_is_the_faster_unless_the_user_says_otherwise)
{
    Csv usual = table_of("fit theophylline");
    assert_near(estimate_in(usual, "V"), 32, 1);
    assert_near(estimate_in(usual, "KA"), 1.5, 0.1);
    for (const char *const *way =
             (const char *const[]){"--flip-flop", "--value KA=0.1", "--value V=2", NULL};
         *way; way++) {
        Csv twin = table_of(FORMAT("fit theophylline %s", *way));
        /* The rates swap, but for what the random effects make of them. */
        assert_near(estimate_in(twin, "KA") / (estimate_in(usual, "CL") / estimate_in(usual, "V")),
                    1, 0.1);
    }
    assert_true(estimate_in(table_of("fit theophylline --compartments 2"), "V") > 10);
}

TEST(an_unstated_route_is_found_by_fitting_both)
{
    assert_near(estimate_in(table_of("fit sparse_oral.csv"), "OFV"), -243, 1);
    assert_recovers("fit bolus_predose_zero.csv", 5, 50);
    assert_contains(notes_on("fit bolus_predose_zero.csv"),
                    "intravenous doses, as absorption fits no better");
}

TEST(a_lag_that_varies_reaches_its_best_optimum)
{
    assert_true(estimate_in(table_of("fit warfarin " VARYING_LAG), "OFV") < 222.6);
    const char *saved = scratch_path("lag.ini");
    notes_on(FORMAT("fit lag_variability.csv " VARYING_LAG " --table model -o %s", saved));
    double ofv = estimate_in(table_of("fit lag_variability.csv " VARYING_LAG), "OFV");
    assert_true(ofv < -943.9);
    assert_near(estimate_in(table_of(FORMAT("run %s --evaluate", saved)), "OFV"), ofv, 0.01);
}

TEST(an_addition_never_raises_the_ofv_and_noise_enters_at_the_nominal_rate)
{
    SKIP_IF_SANITIZED();
    Csv steps = table_of("search lag_search.csv " VARYING_LAG);
    for (size_t row = 0; row < steps.count; row++)
        assert_true(csv_number(steps, row, "dofv") > -0.01 ||
                    text_same(csv_text(steps, row, "direction"), "backward"));
    double significant = 0, kept = 0;
    for (int seed = 1; seed <= 3; seed++) {
        Csv decoys = table_of(
            FORMAT("search warfarin " VARYING_LAG " --decoys 10 --seed %d --table decoys", seed));
        significant += csv_number(decoys, 0, "significant");
        kept += csv_number(decoys, 0, "kept");
    }
    /* Of 120 decoys, at 5% and 1%: the binomial's 99th percentiles. */
    assert_true(significant <= 12 && kept <= 4);
}

TEST(one_model_has_one_ofv)
{
    SKIP_IF_SANITIZED();
    for (const char *const *model = (const char *const[]){"--compartments 2", VARYING_LAG, NULL};
         *model; model++) {
        Csv steps = table_of(FORMAT("search warfarin %s --steps 1", *model));
        for (size_t row = 0; row < steps.count; row++) {
            Csv fit = table_of(
                FORMAT("fit warfarin %s --effect %s", *model, csv_text(steps, row, "relation")));
            assert_near(csv_number(steps, row, "ofv"), estimate_in(fit, "OFV"), 0.05);
        }
    }
}

TEST(no_bound_caps_a_real_effect_and_no_candidate_is_skipped)
{
    Csv up = table_of(
        "search tenfold_category.csv --candidates CL:PHENO:categorical:PM --table effects");
    Csv down = table_of(
        "search tenfold_category.csv --candidates CL:PHENO:categorical:EM --table effects");
    assert_near(csv_number(up, 0, "ratio"), 10.9, 0.05);
    assert_near(csv_number(up, 0, "ratio") * csv_number(down, 0, "ratio"), 1, 1e-3);
    csv_row(table_of("search covariate_with_zeros.csv --forms power"),
            "relation=CL:PACK:exponential");
}

TEST(the_reference_skips_gaps_and_is_shown)
{
    Csv csv = table_of("fit median_with_gaps.csv --effect CL:WT --iiv none --error additive");
    assert_string_equal(csv_text(csv, csv_row(csv, "parameter=CL:WT:linear"), "remark"),
                        "reference 75");
}

TEST(the_predictive_check_censors_its_simulations_too)
{
    const char *model = "--evaluate --value "
                        "CL=4,V=40,KA=1.5,omega2_CL=0.09,omega2_V=0.04,omega2_KA=0.09,sd_"
                        "proportional=0.15 --error proportional --table percentiles";
    Csv csv = table_of(FORMAT("fit vpc_without_blq.csv %s", model));
    for (size_t row = csv.count - 3; row < csv.count; row++)
        assert_true(csv_number(csv, row, "low") <= csv_number(csv, row, "observed") &&
                    csv_number(csv, row, "observed") <= csv_number(csv, row, "high"));
    Csv naive = table_of(FORMAT("fit vpc_without_blq.csv --map CENS=none %s", model));
    assert_true(csv_number(naive, naive.count - 3, "observed") >
                csv_number(naive, naive.count - 3, "high"));
}

/* The listing of phenobarbital's final model, and its table. */
TEST(shrinkage_and_cwres_are_nonmems)
{
    const char *fit = "fit phenobarbital --derive 'LOW=APGR<5' --effect CL:WT:power:1=1 --effect "
                      "V:WT:power:1=1 --effect V:LOW";
    Csv csv = table_of(fit);
    /* NONMEM 7.4 divides by n - 1 and has 47.13%, which is 47.58% by the n of 7.5.1. */
    assert_contains(csv_text(csv, csv_row(csv, "parameter=omega2_CL"), "remark"), "shrinkage 48%");
    assert_near(csv_number(table_of(FORMAT("%s --table predictions", fit)), 0, "CWRES"), -0.40110,
                1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absorption_is_the_faster_unless_the_user_says_otherwise),
        cmocka_unit_test(an_unstated_route_is_found_by_fitting_both),
        cmocka_unit_test(a_lag_that_varies_reaches_its_best_optimum),
        cmocka_unit_test(an_addition_never_raises_the_ofv_and_noise_enters_at_the_nominal_rate),
        cmocka_unit_test(one_model_has_one_ofv),
        cmocka_unit_test(no_bound_caps_a_real_effect_and_no_candidate_is_skipped),
        cmocka_unit_test(the_reference_skips_gaps_and_is_shown),
        cmocka_unit_test(the_predictive_check_censors_its_simulations_too),
        cmocka_unit_test(shrinkage_and_cwres_are_nonmems),
    };
    return RUN_TESTS(tests);
}
