/* Every row is used, set aside with a reason, or refused. */
#include "faults/faults.h"
#include "pkcov/base/settings.h"

static size_t rows_with_fate(const char *arguments, const char *fate)
{
    Csv csv = csv_read(
        run_on_faults(FORMAT("fit %s --table records --format csv | cut -d, -f1,2", arguments))
            .out);
    return (size_t)csv_number(csv, csv_row(csv, "fate=%s", fate), "rows");
}

TEST(a_concentration_beside_a_dose_is_a_sample)
{
    assert_int_equal(rows_with_fate("sample_on_dose_row.csv", "sample"), 120);
    assert_recovers("fit sample_on_dose_row.csv", 4, 40);
    assert_int_equal(rows_with_fate(altered("clean.csv", "sed 's/,100,\\./,100,0/'"), "sample"),
                     168);
    assert_contains(notes_on("fit clean.csv"),
                    "192 rows: 24 doses, 168 samples, none set aside. One compartment, first-order "
                    "absorption, which fits better");
}

TEST(drug_without_a_dose_is_refused_and_blanks_are_set_aside)
{
    assert_refused("fit subject_without_dose.csv", "line 18: subject 3 has drug");
    assert_refused(FORMAT("fit %s", altered("clean.csv", "sed '10s/,100,/,.,/'")),
                   "subject 2 has drug");
    assert_recovers("fit placebo_zeros.csv", 5, 50);
    assert_int_equal(rows_with_fate("placebo_zeros.csv", "no-drug"), 60);
    assert_same_fit("fit placebo_zeros.csv", "fit placebo_zeros.csv --where 'ID %% 4 != 0'");
}

/* Noiseless curves of 100 mg by mouth, at CL 5, V 50 and KA 1, with the dose on every row. */
static const char *profiles(const char *heading, const char *extra, Reals doses, Reals times)
{
    Texts lines = {0};
    texts_printf(test_pool, &lines, "Subject,Time post dose (h),Plasma conc.,Dose%s", heading);
    for (int subject = 0; subject < 8; subject++) {
        for (const double *time = times.items; time < times.items + times.count; time++) {
            double sum = 0;
            for (const double *dose = doses.items; dose < doses.items + doses.count; dose++)
                sum += *dose < *time ? exp(0.1 * (*dose - *time)) - exp(*dose - *time) : 0;
            texts_printf(test_pool, &lines, "%d,%g,%.6g,100%s", subject, *time,
                         sum * 2 / 0.9 * (0.965 + 0.01 * subject), extra);
        }
    }
    return scratch_file("profiles.csv", texts_join(test_pool, lines, "\n"));
}

#define REALS(...) ((Reals){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})

TEST(doses_that_are_not_listed_show_in_the_curves)
{
    Reals earlier = REALS(-96, -84, -72, -60, -48, -36, -24, -12, 0),
          day = REALS(0, 0.5, 1, 2, 4, 8, 12);
    const char *steady = profiles(",Tau", ",12", earlier, day);
    assert_refused(FORMAT("fit %s", steady), "--derive 'SS=Tau>0'");
    assert_recovers(FORMAT("fit %s --derive 'SS=Tau>0' --iiv none", steady), 5, 50);
    assert_refused(FORMAT("fit %s", profiles("", "", earlier, day)), "earlier doses seem");
    assert_refused(
        FORMAT("fit %s", profiles("", "", REALS(0, 168), REALS(0.5, 2, 8, 24, 168.5, 170, 176))),
        "peaks again");
    assert_refused(FORMAT("fit %s", profiles("", "", REALS(0, 120, 132, 144),
                                             REALS(0.5, 2, 4, 10, 144, 145, 146, 152))),
                   "peaks again");
    assert_refused(FORMAT("fit %s", profiles(",Route", ",IV infusion", REALS(0), day)),
                   "for how long");
    assert_recovers(FORMAT("fit %s --iiv none", profiles("", "", REALS(0), day)), 5, 50);
}

TEST(a_code_among_the_concentrations_is_not_fitted)
{
    assert_refused(FORMAT("fit %s", altered("clean.csv", "awk -F, -v OFS=, 'NR==5{$4=999}1'")),
                   "--missing DV=999");
    assert_refused(
        FORMAT("fit %s", altered("clean.csv", "awk -F, -v OFS=, '$2>4&&$4<0.5{$4=-1}1'")),
        "--missing DV=-1");
    const char *zeros = altered("clean.csv", "awk -F, -v OFS=, '$2>4&&$4<0.5{$4=0}1'");
    assert_same_fit(FORMAT("fit %s", zeros), FORMAT("fit %s --missing DV=0", zeros));
}

TEST(doses_that_would_vanish_or_count_twice_are_refused)
{
    assert_refused("fit interval_alone.csv", "line 2: II is 12, but neither SS nor ADDL");
    assert_near(estimate_in(table_of("fit interval_alone.csv --derive SS=1"), "CL"), 4, 0.7);
    assert_refused("fit rows_twice.csv", "line 3: this dose repeats that of line 2");
    assert_refused(FORMAT("fit %s", altered("clean.csv", "awk -F, '1; $3==\".\"'")),
                   "this sample repeats");
    assert_refused(
        FORMAT("fit %s",
               scratch_file("r.csv",
                            "ID,TIME,AMT,II,ADDL,DV\n1,0,9,12,3,.\n1,24,9,.,.,.\n1,30,.,.,.,1\n")),
        "count twice");
    assert_refused("fit amount_without_dose.csv", "line 3: AMT is 100, but EVID 0");
    assert_refused("fit steady_without_rate.csv", "line 2: a steady state with no amount");
}

TEST(logarithms_are_not_fitted_as_concentrations)
{
    assert_refused("fit logged_dv.csv", "--dv-scale log");
    assert_refused("search logged_dv.csv", "--dv-scale log");
    assert_near(estimate_in(table_of("fit logged_dv.csv --dv-scale log"), "CL"), 3, 0.4);
    const char *positive = altered(
        "units.csv",
        "awk -F, -vOFS=, 'NR==1{$0=\"ID,TIME,AMT,DV,WT\"} NR>1&&$4>0&&$4!=\".\"{$4=log($4)}1'");
    assert_refused(FORMAT("fit %s", positive), "fits far better as the logarithm");
    assert_same_fit(FORMAT("fit %s --dv-scale log --unit AMT=mg,DV=ng/mL", positive),
                    "fit clean.csv --error log");
}

TEST(other_tools_layouts_give_the_same_fit)
{
    assert_recovers("fit crossover.csv", 5, 50);
    assert_same_fit(FORMAT("fit %s", altered("crossover.csv", "sed s/PERIOD/occ/")),
                    "fit crossover.csv");
    assert_refused(FORMAT("fit %s", altered("crossover.csv", "sed s/PERIOD/DAY/")),
                   "the time runs backwards");
    assert_same_fit("fit dose_on_every_row.csv", "fit clean.csv");
    assert_same_fit(
        FORMAT("fit %s", altered("dose_on_every_row.csv", "awk -F, '$5!=1' | cut -d, -f1-4")),
        "fit clean.csv");
    assert_recovers("fit dose_column.csv", 4, 40);
    assert_refused(
        FORMAT("fit %s", scratch_file("r.csv", "ID,TIME,AMT,DV\n1,0,9,0\n1,12,9,2\n1,24,9,3\n")),
        "--dosing each-row");
}

static double predicted(const char *path, const char *values, size_t row)
{
    return csv_number(table_of(FORMAT("fit %s --evaluate --iiv none --error additive --value "
                                      "CL=2,V=20,sd_additive=1%s --table predictions",
                                      path, values)),
                      row, "PRED");
}

TEST(other_tools_codes_give_the_closed_forms_predictions)
{
    double oral = 5 / 0.9 * (exp(-0.2) - exp(-2)), steady = 5 * exp(-0.2) / (1 - exp(-1.2));
    assert_near(predicted("evid101.csv", ",KA=1", 0), oral, 1e-8);
    assert_near(predicted("named_cmt.csv", ",KA=1", 0), oral, 1e-8);
    assert_near(predicted("zero_dose.csv", ",KA=1", 0), oral, 1e-8);
    assert_near(predicted("zero_dose.csv", ",KA=1", 1), 5 / 0.9 * (exp(-2.6) - exp(-26)), 1e-8);
    assert_near(predicted("addl_minus1.csv", "", 0), steady, 1e-8);
    assert_near(
        predicted(scratch_file("r.csv", "ID,TIME,AMT,SS,II,DV\n1,0,100,3,12,.\n1,2,.,.,.,5\n"), "",
                  0),
        steady, 1e-8);
    assert_near(
        predicted(scratch_file("r.csv", "ID,TIME,AMT,SS,II,DV\n1,0,100,1,12,2\n1,2,.,.,.,5\n"), "",
                  0),
        steady * exp(-1), 1e-8);
    assert_near(
        predicted(scratch_file("r.csv",
                               "ID,TIME,AMT,EVID,DV\n1,0,50,10101,.\n1,2,-50,10101,.\n1,3,0,0,4\n"),
                  "", 0),
        25 * (1 - exp(-0.2)) * exp(-0.1), 1e-8);
    assert_near(predicted(scratch_file("r.csv", "ID,TIME,AMT,CMT,DV\n1,0,100,1,.\n1,2,.,2,4\n"),
                          ",KA=1,F=0.5", 0),
                oral / 2, 1e-8);
}

TEST(no_output_replaces_its_input_or_belies_its_name)
{
    const char *path = altered("psa.csv", "cat");
    assert_int_equal(run_shell("pkcov generate - -o %s < %s", path, path).status, 1);
    assert_string_equal(read_file(path), read_file(source_path("tests/faults/data/psa.csv")));
    assert_contains(pkcov_fails(2, "fit warfarin -o %s", scratch_path("res.xlsx")), "plain text");
    assert_contains(pkcov_fails(2, "fit warfarin -o %s", scratch_path("res.PDF")), "--plot");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_concentration_beside_a_dose_is_a_sample),
        cmocka_unit_test(drug_without_a_dose_is_refused_and_blanks_are_set_aside),
        cmocka_unit_test(doses_that_are_not_listed_show_in_the_curves),
        cmocka_unit_test(a_code_among_the_concentrations_is_not_fitted),
        cmocka_unit_test(doses_that_would_vanish_or_count_twice_are_refused),
        cmocka_unit_test(logarithms_are_not_fitted_as_concentrations),
        cmocka_unit_test(other_tools_layouts_give_the_same_fit),
        cmocka_unit_test(other_tools_codes_give_the_closed_forms_predictions),
        cmocka_unit_test(no_output_replaces_its_input_or_belies_its_name),
    };
    return RUN_TESTS(tests);
}
