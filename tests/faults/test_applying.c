/* A model or a population is applied as it was meant. */
#include "faults/faults.h"

static double median_auc(const char *arguments, const char *group)
{
    Csv csv = table_of(FORMAT("exposure %s", arguments));
    return csv_number(csv, csv_row(csv, "group=%s,metric=auc", group), "median");
}

TEST(an_effect_adds_to_a_saved_model_or_replaces_its_like)
{
    const char *infants = "children --model allometry.ini --per WT --dose 0.1 --by 'AGE<2'";
    double auc = median_auc(infants, "AGE<2");
    assert_near(auc, 29, 3);
    assert_near(median_auc(FORMAT("%s --effect CL:AGE:linear=0", infants), "AGE<2") / auc, 1, 0.1);
    /* In proportion to weight about the saved 70 kg, a dose per kg gives everyone 7 / CL. */
    assert_near(median_auc(FORMAT("%s --effect CL:WT:power=1", infants), "all"), 7 / 0.1361, 2);
    Csv fit = table_of("fit warfarin --model allometry.ini --effect CL:AGE");
    assert_near(estimate_in(fit, "CL:WT:power"), 0.75, 0);
    assert_near(
        estimate_in(
            table_of("search warfarin --model allometry.ini --effect CL:AGE --table estimates"),
            "V:WT:power"),
        1, 0);
}

static const char *saved(const char *arguments)
{
    const char *path = scratch_path("saved.ini");
    notes_on(FORMAT("fit %s --table model -o %s", arguments, path));
    return path;
}

TEST(a_saved_model_keeps_its_conversions_and_units)
{
    const char *bare = altered("units.csv", "sed '1s/ ([^)]*)//g'");
    double ofv = estimate_in(table_of("fit clean.csv"), "OFV");
    const char *model = saved(FORMAT("%s --derive DV=DV/1000", bare));
    assert_near(estimate_in(table_of(FORMAT("fit %s --model %s --evaluate", bare, model)), "OFV"),
                ofv, 0.01);
    assert_near(
        estimate_in(table_of(FORMAT("fit - --model %s --evaluate < %s", model, bare)), "OFV"), ofv,
        0.01);
    assert_refused(FORMAT("fit clean.csv --model %s --evaluate", model),
                   "their units seem to differ");

    model = saved("clean.csv --unit TIME=h,AMT=mg,DV=mg/L --effect CL:WT:power=0 --unit WT=kg");
    assert_near(estimate_in(table_of(FORMAT("fit units.csv --model %s --evaluate", model)), "OFV"),
                ofv, 0.01);
    assert_refused(FORMAT("fit units.csv --unit WT=lb --model %s", model),
                   "WT is in lb here, but in kg");
    /* A conversion from pounds is not for a population that is in kg already. */
    model = saved("clean.csv --derive WT=WT/2.2 --effect CL:WT:power:70=1 --iiv none");
    double clearance = estimate_in(table_of(FORMAT("run %s --evaluate", model)), "CL");
    assert_near(median_auc(FORMAT("adults --model %s --dose 1 --per WT", model), "all"),
                70 / clearance, 1e-6);
    assert_near(median_auc(FORMAT("adults --model %s --dose 100 --range WT=70:70", model), "all"),
                100 / clearance, 1e-6);
}

TEST(a_new_effect_is_centred_on_the_study_of_the_model)
{
    const char *children = FORMAT("children --by none --model %s --effect", saved("warfarin"));
    assert_near(median_auc(FORMAT("%s CL:WT:power=0.75", children), "all"),
                median_auc(FORMAT("%s CL:WT:power:71.65=0.75", children), "all"), 1e-6);
    assert_refused(FORMAT("exposure %s CL:HT:power=1", children), "does not know the HT");
}

TEST(a_size_does_not_act_twice)
{
    assert_refused(
        FORMAT("exposure adults --per WT --model %s", saved("clean.csv --unit AMT=mg/kg")),
        "mg/kg already");
    const char *file = altered("clean.csv", "sed '1s/WT/\"Weight, total\"/'");
    const char *adults = FORMAT("adults --model %s",
                                saved(FORMAT("%s --effect 'CL:`Weight, total`:power=0.75'", file)));
    assert_refused(FORMAT("exposure %s", adults), "--derive '`Weight, total`=");
    adults = FORMAT("%s --derive '`Weight, total`=WT'", adults);
    assert_near(median_auc(adults, "all"), 18, 3);
    assert_contains(pkcov_fails(2, "exposure %s --effect CL:WT:power:70=0.75", adults),
                    "already acts on CL");
}

TEST(a_model_of_format_1_keeps_the_meaning_of_its_volumes)
{
    const char *model = scratch_file(
        "old.ini", FORMAT("[pkcov]\nformat = 1\ncommand = fit\n[data]\ndata = "
                          "%s\n[fit]\nabsorption = first-order\niiv = none\nerror = "
                          "additive\nvalue = CL=0.005,V=0.047,KA=1.2,sd_additive=200\n",
                          source_path("tests/faults/data/units.csv")));
    double ofv = estimate_in(table_of("fit units.csv --iiv none --error additive --evaluate "
                                      "--value CL=5,V=47,KA=1.2,sd_additive=200"),
                             "OFV");
    assert_near(estimate_in(table_of(FORMAT("run %s --evaluate", model)), "OFV"), ofv, 1e-6);
    assert_near(estimate_in(table_of(FORMAT("fit units.csv --model %s --evaluate", model)), "OFV"),
                ofv, 1e-6);
    assert_near(median_auc(FORMAT("adults --model %s --dose 100", model), "all"), 20000, 1e-3);
}

TEST(an_estimated_effect_is_not_carried_far_beyond_its_data)
{
    assert_refused("exposure children --model linear_weight.ini", "on WT from 40 to 102");
    assert_refused(FORMAT("exposure children --model %s", saved("warfarin --effect CL:WT:power")),
                   "--extrapolate");
    notes_on("exposure children --model linear_weight.ini --extrapolate");
    notes_on("exposure adults --model linear_weight.ini");
}

TEST(a_window_needs_a_basis)
{
    const char *headline =
        run_on_faults(FORMAT("exposure adults --model %s", saved("phenobarbital"))).out;
    assert_contains(headline, "3.5 mg every 12 h");
    Csv own = table_of("exposure warfarin --model allometry.ini"),
        other = table_of("exposure adults --model allometry.ini");
    assert_true(csv_number(own, 0, "within") > 0.7 && csv_number(other, 0, "within") > 0.5);
    assert_string_equal(csv_text(table_of("exposure adults --value CL=5,V=50"), 0, "within"), "");
}

TEST(doses_groups_and_values_are_what_was_typed)
{
    Csv capped = table_of(
        "exposure children --model allometry.ini --dose 'pmin(0.1*WT, 5)' --table subjects");
    double highest = 0;
    for (size_t row = 0; row < capped.count; row++)
        highest = fmax(highest, csv_number(capped, row, "dose"));
    assert_near(highest, 5, 0);
    assert_contains(
        notes_on(
            "exposure children --model allometry.ini --per WT --dose 0.1 --dose-if 'WT>=40: 5'"),
        "5 mg/kg if WT>=40, else 0.1 mg/kg");
    Csv groups = table_of("exposure hypertension --value CL=5,V=50 --by 'renal_category(CRCL)'");
    assert_string_equal(csv_text(groups, 3, "group"), "normal");
    assert_string_equal(csv_text(groups, 6, "group"), "mild");
    assert_near(median_auc("warfarin --dose 100 --value CL=0.3", "all"), 100 / 0.3, 15);
    Csv prompt = table_of("exposure adults --value CL=5,V=50,KA=1 --doses 1"),
        lagged = table_of("exposure adults --value CL=5,V=50,KA=1,LAG=2 --doses 1");
    assert_near(csv_number(lagged, 2, "median") / csv_number(prompt, 2, "median"), exp(0.2), 1e-6);
    assert_contains(pkcov_fails(2, "exposure warfarin --value CLL=0.3"), "no CLL");
}

TEST(a_typed_coefficient_acts_on_the_real_covariate)
{
    /* With 25 subjects, a signal of variance 0.045 beside noise of 0.09 is the paper's own. */
    Csv paper = table_of("advise volunteers --pair AGE,WT --prior 1 --table sizes");
    Csv data = table_of("describe volunteers --derive 'L=log(AGE)' --table summary");
    double sd = csv_number(data, csv_row(data, "name=L"), "SD");
    Csv typed =
        table_of(FORMAT("advise volunteers --pair AGE,WT --prior 1 --effect %.10g --table sizes",
                        sqrt(0.045) / sd));
    Csv simulated = table_of("advise volunteers --pair AGE,WT --prior 1 --effect 1 "
                             "--covariate-variance 0.045 --table sizes");
    for (size_t row = 0; row < 6; row++) {
        assert_near(csv_number(typed, row, "power"), csv_number(simulated, row, "power"), 1e-3);
        assert_near(csv_number(paper, row, "power"), csv_number(simulated, row, "power"), 1e-3);
    }
}

TEST(a_rare_level_keeps_its_share)
{
    for (const char *scenario = "BC"; *scenario; scenario++) {
        Csv csv = table_of(FORMAT("compare hypertension --scenario %c", *scenario));
        assert_true(csv_number(csv, csv_row(csv, "method=cd,covariate=RACE=American Indian"),
                               "mean") < 0.01);
    }
}

TEST(what_is_missing_in_a_whole_group_stays_missing)
{
    for (const char *const *method = (const char *const[]){"bs", "mvnd", "cd", "seq", NULL};
         *method; method++) {
        Csv adults = table_of(FORMAT("generate psa.csv --subjects 300 --method %s", *method));
        for (size_t row = 0; row < adults.count; row++)
            assert_int_equal(text_same(csv_text(adults, row, "PSA"), "NA"),
                             text_same(csv_text(adults, row, "SEX"), "F"));
        Csv children = table_of(FORMAT(
            "generate children --derive 'HT=ifelse(AGE < 2, NA, HT)' --subjects 300 --method %s",
            *method));
        for (size_t row = 0; row < children.count; row++) {
            double age = csv_number(children, row, "AGE");
            assert_true(fabs(age - 2) < 0.05 ||
                        text_same(csv_text(children, row, "HT"), "NA") == (age < 2));
        }
    }
    assert_int_equal(table_of("generate psa.csv --drop-incomplete").count, 60);
    Csv scores = table_of("compare psa.csv");
    assert_near(
        csv_number(scores, csv_row(scores, "method=bs,covariate=PSA,statistic=mean"), "rbias"), 0,
        10);
}

TEST(a_published_range_is_matched_at_any_size)
{
    for (int subjects = 50; subjects <= 50000; subjects *= 10) {
        Csv csv = table_of(FORMAT("generate wide_range.ini --subjects %d --table match", subjects));
        assert_near(csv_number(csv, csv_row(csv, "statistic=max"), "virtual"), 310, 0);
    }
}

TEST(an_export_means_the_same_to_the_next_program)
{
    const char *path = scratch_path("trial.csv");
    notes_on(FORMAT("generate adults --subjects 1 --table nonmem --dose 100 --doses 3 --interval "
                    "12 --samples 6,12,24,30 -o %s",
                    path));
    Csv csv = table_of(FORMAT("fit %s --derive DV=DV+TIME --evaluate --iiv none --error additive "
                              "--value CL=1,V=10,sd_additive=1 --table predictions",
                              path));
    assert_near(csv_number(csv, 1, "PRED"), 10 * exp(-1.2), 1e-8);
    assert_near(csv_number(csv, 3, "PRED"), 10 * (exp(-3) + exp(-1.8) + exp(-0.6)), 1e-8);
    const char *control = run_on_faults("generate reserved_labels.csv --table control").out;
    assert_contains(control, "$INPUT ID WT CL_2 K_2 KA_2 S1_2 F1_2 ETA1_2 XMU_1 XVID1_2 REPL__2");
    const char *genotypes = run_on_faults("generate genotypes.csv").out;
    assert_contains(genotypes, ",+/+,");
    assert_lacks(genotypes, "'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_effect_adds_to_a_saved_model_or_replaces_its_like),
        cmocka_unit_test(a_saved_model_keeps_its_conversions_and_units),
        cmocka_unit_test(a_new_effect_is_centred_on_the_study_of_the_model),
        cmocka_unit_test(a_size_does_not_act_twice),
        cmocka_unit_test(a_model_of_format_1_keeps_the_meaning_of_its_volumes),
        cmocka_unit_test(an_estimated_effect_is_not_carried_far_beyond_its_data),
        cmocka_unit_test(a_window_needs_a_basis),
        cmocka_unit_test(doses_groups_and_values_are_what_was_typed),
        cmocka_unit_test(a_typed_coefficient_acts_on_the_real_covariate),
        cmocka_unit_test(a_rare_level_keeps_its_share),
        cmocka_unit_test(what_is_missing_in_a_whole_group_stays_missing),
        cmocka_unit_test(a_published_range_is_matched_at_any_size),
        cmocka_unit_test(an_export_means_the_same_to_the_next_program),
    };
    return RUN_TESTS(tests);
}
