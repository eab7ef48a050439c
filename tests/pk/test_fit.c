/* pkcov fit as people use it: records, refusals, honesty and saved models. */
#include "support/command.h"

static double estimate(Csv csv, const char *name)
{
    return csv_number(csv, csv_row(csv, "parameter=%s", name), "estimate");
}

static double ofv_of(const char *arguments)
{
    return estimate(csv_read(pkcov("fit %s --format csv", arguments)), "OFV");
}

/* The individual prediction of each observation in `records`, at CL 1, V 10 and no variability. */
static Csv predictions(const char *records, const char *options)
{
    return csv_read(pkcov("fit %s --iiv none --error additive --value CL=1,V=10,sd_additive=1 "
                          "--evaluate --table predictions --format csv %s",
                          scratch_file("records.csv", records), options));
}

static const char *refusal(const char *records, const char *options)
{
    return pkcov_fails(1, "fit %s %s", scratch_file("faulty.csv", records), options);
}

TEST(rows_act_in_file_order)
{
    Csv csv = predictions("ID,TIME,AMT,DV\n1,0,100,.\n1,10,.,0\n1,10,100,.\n1,10,.,9\n", "");
    assert_int_equal(csv.count, 2);
    assert_near(csv_number(csv, 0, "IPRED"), 10 * exp(-1), 1e-8);
    assert_near(csv_number(csv, 1, "IPRED"), 10 * exp(-1) + 10, 1e-8);
}

TEST(mdv_and_evid_decide_what_is_observed_and_a_reset_restarts_time)
{
    Csv csv = predictions("ID,TIME,AMT,DV,EVID,MDV\n1,0,100,0,1,1\n1,1,0,5,0,1\n1,2,0,5,2,0\n"
                          "1,20,0,5,0,0\n1,0,50,0,4,1\n1,10,0,5,0,0\n",
                          "");
    assert_int_equal(csv.count, 2);
    assert_near(csv_number(csv, 0, "IPRED"), 10 * exp(-2), 1e-8);
    assert_near(csv_number(csv, 1, "IPRED"), 5 * exp(-1), 1e-8);
}

TEST(other_names_clock_times_and_durations_are_understood)
{
    double expected = 50 * (1 - exp(-0.2)) * exp(-0.15);
    Csv named = predictions("id,Time,Dose,Tinf,Conc\n1,08:00,100,2,.\n1,11:30,.,.,7\n", "");
    Csv mapped = predictions("ID,WHEN,GIVEN,RATE,LEVEL\n1,0,100,50,.\n1,3.5,.,.,7\n",
                             "--map TIME=WHEN,AMT=GIVEN --map dv=level");
    assert_near(csv_number(named, 0, "IPRED"), expected, 1e-8);
    assert_near(csv_number(mapped, 0, "IPRED"), expected, 1e-8);
}

TEST(a_missing_covariate_gives_the_factor_one_and_a_gap_is_filled)
{
    const char *records = "ID,TIME,AMT,DV,WT\n1,0,100,.,.\n1,0,.,1,.\n2,0,100,.,140\n2,0,.,1,.\n"
                          "3,0,100,.,35\n3,0,.,1,35\n";
    Csv csv = predictions(records, "--effect V:WT:power:70=1");
    assert_near(csv_number(csv, 0, "IPRED"), 10, 1e-8);
    assert_near(csv_number(csv, 1, "IPRED"), 5, 1e-8);
    assert_near(csv_number(csv, 2, "IPRED"), 20, 1e-8);
    Outcome outcome = run_shell("pkcov fit %s --iiv none --fix CL=1,V=10 --error additive "
                                "--effect V:WT:power:70=1",
                                scratch_path("records.csv"));
    assert_contains(outcome.err, "who get the factor 1: 1");
}

TEST(faulty_and_unsupported_records_are_named_by_line)
{
    static const char *const cases[][3] = {
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,5,.,3\n1,4,.,2\n", "", "line 4: the time runs backwards"},
        {"ID,TIME,AMT,DV\n1,0,-100,.\n1,5,.,3\n", "", "line 2: the dose is negative"},
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,.,.,3\n", "", "line 3: the time is missing"},
        {"ID,TIME,AMT,RATE,DV\n1,0,100,-2,.\n1,5,.,.,3\n", "",
         "line 2: RATE is -2, which asks for a modelled"},
        {"ID,TIME,AMT,ADDL,DV\n1,0,100,3,.\n1,5,.,.,3\n", "",
         "line 2: ADDL needs a dosing interval"},
        {"ID,TIME,AMT,ADDL,II,DV\n1,0,100,1e9,1,.\n1,5,.,.,.,3\n", "",
         "line 2: ADDL brings the doses"},
        {"ID,TIME,AMT,EVID,DV\n1,0,100,7,.\n1,5,.,0,3\n", "", "line 2: EVID is 7"},
        {"ID,TIME,AMT,EVID,DV\n1,0,100,0,2\n1,1,.,0,2\n", "", "line 2: AMT is 100, but EVID 0"},
        {"ID,TIME,AMT,DV,CENS\n1,0,100,.,0\n1,5,.,3,1\n", "",
         "line 3: CENS marks a censored value"},
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,5,.,3\n1,6,.,2\n1,9,.,BLQ\n", "",
         "fit censored values by M3"},
        {"ID,TIME,AMT,DV,DVID\n1,0,100,.,.\n1,5,.,3,1\n1,5,.,80,2\n", "",
         "line 4: DVID shows several endpoints"},
        {"ID,TIME,AMT,DV,CMT\n1,0,100,.,1\n1,5,.,3,2\n1,5,.,80,3\n", "",
         "line 4: CMT shows several endpoints"},
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,5,.,3\n1,9,.,0\n", "--error log",
         "line 4: the concentration is 0"},
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,0,.,3\n", "--error proportional --absorption first-order",
         "line 3: the concentration is 3, but no drug has arrived yet"},
        {"ID,TIME,AMT,SS,II,DV\n1,0,100,1,12,.\n1,5,.,.,.,3\n", "--lag --fix LAG=13",
         "longer than the steady-state"},
        {"ID,TIME,AMT,DV\n1,0,100,.\n1,5,.,3\n", "", "1 observations cannot determine"},
        {"ID,TIME,AMT,DV\n1,5,.,3\n1,6,0,3\n", "", "there are no doses"},
        {"ID,TIME,AMT,DV,WT\n1,0,100,.,50\n1,5,.,3,50\n", "--effect CL:WT:linear:70=0.1",
         "takes CL to zero or below"},
        {"ID,WT\n1,70\n2,80\n", "", "has no PK records"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal(cases[i][0], cases[i][1]), cases[i][2]);
}

TEST(a_malformed_model_is_a_usage_error)
{
    assert_contains(pkcov_fails(2, "fit warfarin --iiv CL,Q"), "that needs --compartments 2");
    assert_contains(pkcov_fails(2, "fit warfarin --iiv CL,V --block CL,KA"), "parameters in --iiv");
    assert_contains(pkcov_fails(2, "fit warfarin --effect CL:WT:cubic"), "'cubic' is not a form");
    assert_contains(pkcov_fails(2, "fit warfarin --effect CL:WT --effect CL:WT:power"),
                    "keep one form");
    assert_contains(pkcov_fails(1, "fit warfarin --figure etas --against WEIGHT"), "--against");
    assert_contains(pkcov_fails(2, "fit warfarin --compartments 1 --fix V2=3"),
                    "this model has no V2");
    assert_contains(pkcov_fails(1, "fit warfarin --effect CL:SEX:power"),
                    "use the form categorical");
}

TEST(every_bundled_set_opens_with_a_model_that_converges)
{
    static const char *const sets[] = {"phenobarbital", "warfarin", "theophylline", "mavoglurant"};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        Csv csv = csv_read(pkcov("fit %s --format csv", sets[i]));
        assert_string_equal(csv_text(csv, csv_row(csv, "parameter=OFV"), "remark"), "converged");
    }
    /* As plain files they have no model of their own, and the route comes from the data. */
    assert_contains(pkcov("fit %s", source_path("share/data/warfarin.csv")), "omega2_KA");
    assert_lacks(pkcov("fit %s", source_path("share/data/phenobarbital.csv")), "KA");
}

TEST(a_fit_that_the_data_cannot_support_is_not_called_good)
{
    Outcome outcome = run_shell("pkcov fit theophylline --compartments 3 --iiv CL,V,Q,V2,Q3,V3,KA");
    assert_int_equal(outcome.status, 0);
    assert_lacks(outcome.out, ", converged");
    assert_contains(outcome.err, "boundary");
    assert_contains(pkcov_fails(1, "fit warfarin --lag --error proportional"), "has no best fit");
}

TEST(poor_start_values_do_not_lead_to_a_poor_fit)
{
    static const char *const starts[] = {"CL=1e-9,V=1e9,KA=1e9", "sd_additive=0,omega2_CL=0",
                                         "omega_CL_V=5"};
    double best = ofv_of("warfarin --block CL,V");
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        assert_near(ofv_of(pool_printf(test_pool, "warfarin --block CL,V --value %s", starts[i])),
                    best, 0.01);
    Outcome flipped = run_shell("pkcov fit warfarin --value KA=0.017");
    assert_contains(flipped.err, "absorption is slower");
}

TEST(the_log_errors_criteria_are_on_the_scale_of_the_data)
{
    Csv logged = csv_read(pkcov("fit phenobarbital --error log --format csv"));
    Csv data = csv_read(pkcov("fit phenobarbital --table predictions --format csv"));
    double deviance = estimate(logged, "OFV");
    for (size_t row = 0; row < data.count; row++)
        deviance += 2 * log(csv_number(data, row, "DV"));
    assert_near(estimate(logged, "AIC"), deviance + 2 * 5, 1e-5);
    assert_near(estimate(logged, "BIC"), deviance + 5 * log(155), 1e-5);
}

TEST(a_saved_model_opens_again_whole)
{
    const char *options = "phenobarbital --derive 'LOW=APGR<5' --block CL,V --effect CL:WT:hockey "
                          "--effect V:WT:power=1 --effect V:LOW --fix sd_proportional=0.12";
    const char *path = scratch_path("model.ini");
    pkcov("fit %s --table model -o %s", options, path);
    assert_contains(read_file(path), "format = 2");
    Csv first = csv_read(pkcov("fit %s --format csv", options));
    Csv again = csv_read(pkcov("run %s --format csv", path));
    assert_int_equal(again.count, first.count);
    for (size_t row = 0; row < first.count; row++) {
        double value = csv_number(first, row, "estimate");
        assert_near(csv_number(again, row, "estimate"), value, 0.01 * fabs(value));
    }
    assert_near(ofv_of(pool_printf(test_pool, "phenobarbital --model %s --evaluate", path)),
                estimate(first, "OFV"), 1e-5);
    /* On other subjects it keeps its references, so the parts add up to the whole. */
    assert_near(ofv_of(pool_printf(test_pool,
                                   "phenobarbital --model %s --evaluate --where 'ID<=30'", path)) +
                    ofv_of(pool_printf(
                        test_pool, "phenobarbital --model %s --evaluate --where 'ID>30'", path)),
                estimate(first, "OFV"), 1e-5);
}

/* As release 0.1 wrote it; every later release must read it. */
TEST(a_model_file_of_format_1_opens)
{
    const char *path = scratch_file(
        "first.ini",
        "[pkcov]\nformat = 1\nversion = 0.1.0\ncommand = fit\n[data]\ndata = phenobarbital\n"
        "derive = LOW=APGR<5\n[fit]\ncompartments = 1\nabsorption = none\nlag = no\n"
        "error = proportional\niiv = CL,V\neffect = CL:WT:power:1=1\neffect = V:WT:power:1=1\n"
        "effect = V:LOW:categorical:0\nvalue = CL=0.00469555\nvalue = V=0.984258\n"
        "value = V:LOW=1=0.15892\nvalue = omega2_CL=0.0293508\nvalue = omega2_V=0.027906\n"
        "value = sd_proportional=0.1150695\n");
    assert_near(estimate(csv_read(pkcov("run %s --evaluate --format csv", path)), "OFV"),
                586.276056, 1e-4);
}

TEST(threads_do_not_change_a_fit_or_its_predictive_check)
{
    for (int i = 0; i < 2; i++) {
        const char *table = i ? "percentiles" : "estimates";
        assert_string_equal(
            pkcov("fit mavoglurant --format csv --simulations 20 --threads 1 --table %s", table),
            pkcov("fit mavoglurant --format csv --simulations 20 --threads 3 --table %s", table));
    }
}

TEST(the_predictive_check_tells_a_good_model_from_a_bad_one)
{
    size_t inside[2] = {0}, count = 0;
    for (int compartments = 1; compartments <= 2; compartments++) {
        Csv csv =
            csv_read(pkcov("fit %s --where SD==1 --error proportional --compartments %d --table "
                           "percentiles --simulations 100 --format csv",
                           source_path("tests/pk/data/bolus_2cpt.csv"), compartments));
        count = csv.count;
        for (size_t row = 0; row < csv.count; row++)
            inside[compartments - 1] +=
                csv_number(csv, row, "low") <= csv_number(csv, row, "observed") &&
                csv_number(csv, row, "observed") <= csv_number(csv, row, "high");
    }
    assert_true(inside[1] >= count * 8 / 10);
    assert_true(inside[0] <= count * 6 / 10);
}

TEST(the_forest_gives_each_effect_as_a_ratio)
{
    const char *model = "warfarin --effect CL:WT:power --effect V:SEX --format csv";
    Csv fit = csv_read(pkcov("fit %s", model));
    Csv forest = csv_read(pkcov("fit %s --table effects", model));
    size_t heavy = csv_row(forest, "quantity=CL,percentile=95%%");
    size_t power = csv_row(fit, "parameter=CL:WT:power");
    double size = log(csv_number(forest, heavy, "at") / csv_number(forest, heavy, "reference"));
    double exponent = csv_number(fit, power, "estimate");
    /* The weights are shown to three digits. */
    assert_near(csv_number(forest, heavy, "ratio"), exp(size * exponent), 2e-3);
    assert_near(csv_number(forest, heavy, "high"),
                exp(size * (exponent + 1.645 * csv_number(fit, power, "se"))), 3e-3);
    assert_near(csv_number(forest, csv_row(forest, "quantity=AUC,percentile=95%%"), "ratio"),
                1 / csv_number(forest, heavy, "ratio"), 1e-8);
    double volume = csv_number(forest, csv_row(forest, "quantity=V,at=F"), "ratio");
    double peak = csv_number(forest, csv_row(forest, "quantity=Cmax,at=F"), "ratio");
    assert_true(volume < 1 && peak > 1 && peak < 1 / volume);
}

TEST(too_few_subjects_for_the_sandwich_get_the_hessians_errors)
{
    const char *fit = "fit warfarin --where ID==1 --iiv none --error additive --format csv";
    Csv csv = csv_read(pkcov("%s", fit));
    /* The standard error of an SD from n normal residuals is SD / sqrt(2 n). */
    assert_near(csv_number(csv, csv_row(csv, "parameter=sd_additive"), "se"),
                estimate(csv, "sd_additive") / sqrt(2 * 11), 1e-3);
    assert_contains(run_shell("pkcov %s", fit).err, "from the Hessian alone");
}

TEST(a_larger_model_never_ends_above_one_within_it)
{
    /* This one has two optima, with more or less of the additive error. A search finds the lower.
     */
    Csv steps = csv_read(
        pkcov("search phenobarbital --error combined --candidates V:WT:power --format csv"));
    assert_near(ofv_of("phenobarbital --error combined --effect V:WT:power"),
                csv_number(steps, 0, "ofv"), 0.01);
    const char *theophylline = "theophylline --compartments";
    assert_true(ofv_of(pool_printf(test_pool, "%s 3", theophylline)) <
                ofv_of(pool_printf(test_pool, "%s 2", theophylline)) + 0.01);
    const char *oral = pool_printf(
        test_pool, "%s --where 'SD==1 & ID<25' --compartments 2 --error log --covariance none",
        source_path("tests/pk/data/oral_1cpt.csv"));
    assert_true(ofv_of(pool_printf(test_pool, "%s --lag", oral)) < ofv_of(oral) + 0.01);
}

TEST(a_far_reference_changes_neither_the_fit_nor_its_status)
{
    Csv csv = csv_read(pkcov("fit warfarin --effect V:WT:power:0.001 --format csv"));
    assert_near(estimate(csv, "OFV"), ofv_of("warfarin --effect V:WT:power"), 0.01);
    assert_string_equal(csv_text(csv, csv_row(csv, "parameter=OFV"), "remark"), "converged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_act_in_file_order),
        cmocka_unit_test(mdv_and_evid_decide_what_is_observed_and_a_reset_restarts_time),
        cmocka_unit_test(other_names_clock_times_and_durations_are_understood),
        cmocka_unit_test(a_missing_covariate_gives_the_factor_one_and_a_gap_is_filled),
        cmocka_unit_test(faulty_and_unsupported_records_are_named_by_line),
        cmocka_unit_test(a_malformed_model_is_a_usage_error),
        cmocka_unit_test(every_bundled_set_opens_with_a_model_that_converges),
        cmocka_unit_test(a_fit_that_the_data_cannot_support_is_not_called_good),
        cmocka_unit_test(poor_start_values_do_not_lead_to_a_poor_fit),
        cmocka_unit_test(the_log_errors_criteria_are_on_the_scale_of_the_data),
        cmocka_unit_test(a_saved_model_opens_again_whole),
        cmocka_unit_test(a_model_file_of_format_1_opens),
        cmocka_unit_test(threads_do_not_change_a_fit_or_its_predictive_check),
        cmocka_unit_test(the_predictive_check_tells_a_good_model_from_a_bad_one),
        cmocka_unit_test(the_forest_gives_each_effect_as_a_ratio),
        cmocka_unit_test(too_few_subjects_for_the_sandwich_get_the_hessians_errors),
        cmocka_unit_test(a_larger_model_never_ends_above_one_within_it),
        cmocka_unit_test(a_far_reference_changes_neither_the_fit_nor_its_status),
    };
    return RUN_TESTS(tests);
}
