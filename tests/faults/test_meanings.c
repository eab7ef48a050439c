/* A column means what its name and its values say together, or the fit is refused. */
#include "faults/faults.h"

static const char *role_in(const char *arguments, const char *column)
{
    Csv csv = table_of(FORMAT("describe %s --table columns", arguments));
    return csv_text(csv, csv_row(csv, "column=%s", column), "role");
}

TEST(a_covariate_with_an_infusions_name_is_no_infusion)
{
    assert_refused("fit disease_duration.csv", "--map DUR=none for a covariate");
    assert_same_fit("fit disease_duration.csv --map DUR=none", "fit clean.csv");
    assert_string_equal(role_in("disease_duration.csv", "DURATION"), "continuous");
    assert_refused(FORMAT("fit %s", altered("disease_duration.csv", "sed s/DURATION/Rate/")),
                   "--map RATE=none");
    assert_same_fit(
        FORMAT("fit %s", altered("disease_duration.csv", "sed 's/DURATION/DURATION (years)/'")),
        "fit clean.csv");
    /* A baseline that is written once stands on the dose's row, and only the curves tell. */
    assert_refused(FORMAT("fit %s", altered("disease_duration.csv",
                                            "awk -F, -vOFS=, 'NR>1{$6=$2?\".\":$6+20}1'")),
                   "falls while the infusion");
    assert_same_fit(FORMAT("fit %s", altered("disease_duration.csv", "sed s/DURATION/TAU/")),
                    "fit clean.csv");
}

TEST(a_name_alone_takes_nothing_from_the_covariates)
{
    for (const char *const *name = (const char *const[]){"CP", "Y", "TYPE", "HR", NULL}; *name;
         name++) {
        const char *path = altered("clean.csv", FORMAT("sed s/SEX/%s/", *name));
        csv_row(table_of(FORMAT("search %s", path)), "relation=CL:%s:categorical", *name);
    }
    assert_same_fit(FORMAT("fit %s", altered("clean.csv", "sed s/DV/CP/")), "fit clean.csv");
}

TEST(every_command_takes_a_column_for_the_same_thing)
{
    const char *path = altered("psa.csv", "awk -F, -vOFS=, '{$5=NR>1?20+NR%31:\"AGENT_DOSE\"}1'");
    assert_int_equal(table_of(FORMAT("generate %s --range AGENT_DOSE=15:50", path)).count, 60);
    assert_refused(FORMAT("generate %s --range Age_yrs=2:10 --method cd",
                          altered("psa.csv", "sed s/AGE/Age_yrs/")),
                   "Children are not small adults");
    assert_same_fit(FORMAT("fit %s", altered("clean.csv", "sed s/TIME/Time_h/")), "fit clean.csv");
}

TEST(several_analytes_are_refused_whatever_their_column_is_called)
{
    assert_refused("fit two_analytes.csv", "line 4: PARAMCD shows several endpoints");
    assert_refused(
        FORMAT("fit %s", altered("two_analytes.csv", "sed 's/PARAMCD/Z9/;s/PARENT/7/;s/METAB/8/'")),
        "Z9 shows several endpoints");
    assert_same_fit("fit two_analytes.csv --where 'AMT > 0 | PARAMCD == \"PARENT\"'",
                    "fit clean.csv");
}

TEST(a_route_is_used_or_asked_for)
{
    assert_recovers("fit two_routes.csv", 4, 40);
    assert_near(estimate_in(table_of("fit two_routes.csv"), "KA"), 0.6, 0.1);
    Csv both = table_of("fit oral_and_iv.csv --error proportional");
    assert_near(estimate_in(both, "CL"), 5, 0.6);
    assert_near(estimate_in(both, "F"), 0.4, 0.06);

    const char *coded =
        altered("oral_and_iv.csv", "awk -F, -vOFS=, 'NR==1{$4=\"ADM\"} $6==1{r=$4} NR>1{$4=r}1'");
    assert_refused(FORMAT("fit %s", coded), "ADM shows several routes");
    assert_same_fit(FORMAT("fit %s --derive 'ROUTE=ifelse(ADM == 2, \"iv\", \"oral\")'", coded),
                    "fit oral_and_iv.csv");
    const char *worded =
        altered("oral_and_iv.csv", "awk -F, -vOFS=, 'NR==1{$4=\"ARM\"} $6==1{r=$4} "
                                   "NR>1{$4=r==2?\"100 mg i.v.\":\"100 mg PO\"}1'");
    assert_same_fit(FORMAT("fit %s", worded), "fit oral_and_iv.csv");
    const char *hidden =
        altered("oral_and_iv.csv", "awk -F, -vOFS=, 'NR==1{$4=\"G\"} $6==1{r=$4} NR>1{$4=r}1'");
    assert_refused(FORMAT("fit %s", hidden), "as with two routes");
}

TEST(censored_values_are_not_fitted_as_measurements)
{
    assert_refused("fit censored_flag.csv", "line 9: BLOQ marks a censored value");
    assert_refused(FORMAT("fit %s", altered("censored_flag.csv", "sed s/BLOQ/is_blq/")),
                   "is_blq marks");
    assert_refused(
        FORMAT("fit %s", altered("censored_flag.csv", "sed 's/BLOQ/NOTE/;s/,1$/,<LLOQ/;s/,0$/,/'")),
        "NOTE marks");
    assert_refused(FORMAT("fit %s", altered("censored_flag.csv", "cut -d, -f1-5")),
                   "share the lowest concentration");
    assert_recovers("fit censored_flag.csv --where 'BLOQ == 0'", 5, 50);
}

TEST(stated_units_are_converted_and_shown)
{
    Csv csv = table_of("fit units.csv");
    assert_same_fit("fit units.csv", "fit clean.csv");
    assert_string_equal(csv_text(csv, csv_row(csv, "parameter=CL"), "unit"), "L/h");
    assert_string_equal(csv_text(csv, csv_row(csv, "parameter=sd_additive"), "unit"), "ng/mL");
    assert_same_fit(
        FORMAT("fit %s", altered("units.csv", "sed '1s/.*/ID,TIME,AMT_mg,DV.ng.ml.,WT/'")),
        "fit clean.csv");
    assert_same_fit(
        FORMAT("fit %s", altered("units.csv",
                                 "sed '1s/.*/ID,TIME,AMT,DV,WT,AMTU,DV_UNIT/;2,$s|$|,mg,ug/L|'")),
        "fit clean.csv");
    assert_same_fit(
        FORMAT("fit %s --unit AMT=mg,DV=ng/mL", altered("units.csv", "sed '1s/ ([^)]*)//g'")),
        "fit clean.csv");
    assert_same_fit(
        FORMAT("fit %s",
               altered("sample_on_dose_row.csv",
                       "sed '1s/TIME/TIME (h)/;1s/TINF/TINF (min)/;s/,500,1,/,500,60,/'")),
        "fit sample_on_dose_row.csv");
    Csv molar = table_of(FORMAT("fit %s", altered("units.csv", "sed 's|ng/mL|nmol/L|'")));
    assert_string_equal(csv_text(molar, csv_row(molar, "parameter=V"), "unit"), "mg/(nmol/L)");
    assert_refused(
        FORMAT("fit %s", altered("clean.csv", "sed '1s/$/,DVU/;2,99s|$|,mg/L|;100,$s|$|,ng/mL|'")),
        "ng/mL here and in mg/L above");
}

TEST(a_surveys_design_is_no_covariate)
{
    Csv csv = table_of("generate survey.csv");
    assert_string_equal(texts_join(test_pool, csv.header, ","),
                        "ID,RIDAGEYR,RIAGENDR,BMXWT,PSA,SMOKE,BIRTHYR");
    const char *renamed =
        altered("survey.csv", "sed 's/WTMEC2YR/final_wgt/;s/SDMVPSU/psu/;s/SDMVSTRA/stratum/'");
    assert_int_equal(table_of(FORMAT("generate %s", renamed)).header.count, csv.header.count);
}

TEST(an_impossible_value_is_refused_with_the_way_to_declare_it_missing)
{
    assert_refused("search weight_999.csv", "line 58, column WT: 999");
    Csv steps = table_of("search weight_999.csv --missing WT=999");
    assert_int_equal(csv_number(steps, csv_row(steps, "step=1,relation=V:WT:linear"), "chosen"), 1);
    assert_refused("generate age_999.csv", "--missing AGE=999");
    assert_refused("generate age_999.csv --missing AGE=999", "--missing WT=999");
    assert_refused(FORMAT("generate %s", altered("age_999.csv", "sed s/999/-1/")),
                   "--missing AGE=-1");
    assert_refused(
        FORMAT("generate %s", altered("age_999.csv", "sed 's/999/70/;s/,0$/,170/;4s/185$/1.85/'")),
        "--missing HT=1.85");
    assert_refused(FORMAT("generate %s", altered("psa.csv", "sed '2s/1.10$/9999/'")),
                   "--missing PSA=9999");
    /* In months, large ages do not stand apart. */
    assert_int_equal(table_of("generate children --derive AGE=AGE*12 --subjects 5").count, 5);
}

TEST(strangers_with_one_id_are_not_merged)
{
    assert_refused("generate ids_restart.csv", "--id COHORT,ID");
    assert_int_equal(table_of("generate ids_restart.csv --id COHORT,ID").count, 30);
    const char *visits = scratch_file(
        "visits.csv", "ID,WT\n1,50\n2,90\n3,60\n4,80\n5,70\n1,51\n2,91\n3,59\n4,80\n5,72\n");
    assert_int_equal(table_of(FORMAT("generate %s", visits)).count, 5);
}

static const char *cell_of(const char *arguments, size_t row, const char *column)
{
    return csv_text(table_of(FORMAT("describe %s --table rows", arguments)), row, column);
}

TEST(dates_and_times_are_read_in_every_format)
{
    assert_string_equal(cell_of("sas_date.xpt", 0, "RANDDT"), "2020-04-02");
    assert_string_equal(role_in("sas_date.xpt", "RANDDT"), "text");
    assert_string_equal(cell_of("sas_time.xpt", 2, "TIME"), "25");
    assert_string_equal(cell_of("year_50.csv", 3, "TIME"), "24");
    assert_string_equal(cell_of("date_and_hours.csv", 4, "TIME"), "84");
    assert_string_equal(cell_of(scratch_file("t.csv", "ID,TIME\n1,-0:30\n1,1:00\n"), 1, "TIME"),
                        "1.5");
    assert_string_equal(
        cell_of(scratch_file("t.csv", "ID,DATE,TIME\n1,01/03/21,8:00\n1,02/03/21,8:00\n"), 1,
                "TIME"),
        "24");
    const char *either =
        scratch_file("t.csv", "ID,DATE,TIME,AMT,DV\n1,3/1/20,0,100,.\n1,3/2/20,20,.,4\n");
    assert_refused(FORMAT("fit %s", either), "not clear whether TIME has run on");
    assert_string_equal(cell_of(FORMAT("%s --map DATE=DATE", either), 1, "TIME"), "44");
    assert_string_equal(cell_of(FORMAT("%s --map DATE=none", either), 1, "TIME"), "20");
}

TEST(words_are_read_whole)
{
    assert_contains(run_on_faults("generate region_na.csv").out, ",\"NA\"\n");
    assert_lacks(notes_on("generate region_na.csv"), "Filled");
    assert_lacks(notes_on(FORMAT("generate %s", altered("region_na.csv", "tr -d '\"'"))), "Filled");
    assert_contains(
        notes_on(FORMAT("generate %s", altered("region_na.csv", "sed '3,50s/\"NA\"/NA/'"))),
        "Filled");
    assert_lacks(run_on_faults("describe accents.csv --table rows").out, "e\xcc\x81");
    assert_string_equal(cell_of("string_labels.sav", 0, "G"), "alpha");
    assert_string_equal(cell_of("escapes.xlsx", 1, "SEX"), "M");
    assert_string_equal(cell_of("strings_elsewhere.xlsx", 0, "WT"), "61");
    assert_string_equal(cell_of("error_cell.xlsx", 0, "WT"), "NA");
    assert_int_equal(table_of("generate error_cell.xlsx").count, 12);
    assert_string_equal(cell_of("windows_1258.csv --encoding windows-1258", 2, "SEX"), "M");
    Csv match = table_of("generate table_1252.ini --encoding windows-1252 --table match");
    assert_near(csv_number(match, csv_row(match, "statistic=max"), "virtual"), 140, 0);
    assert_refused("generate table_1252.ini", "line 2: it is not UTF-8");
    assert_refused("fit second_sheet.xlsx", "--sheet picks another of: Read me, Sheet 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_covariate_with_an_infusions_name_is_no_infusion),
        cmocka_unit_test(a_name_alone_takes_nothing_from_the_covariates),
        cmocka_unit_test(every_command_takes_a_column_for_the_same_thing),
        cmocka_unit_test(several_analytes_are_refused_whatever_their_column_is_called),
        cmocka_unit_test(a_route_is_used_or_asked_for),
        cmocka_unit_test(censored_values_are_not_fitted_as_measurements),
        cmocka_unit_test(stated_units_are_converted_and_shown),
        cmocka_unit_test(a_surveys_design_is_no_covariate),
        cmocka_unit_test(an_impossible_value_is_refused_with_the_way_to_declare_it_missing),
        cmocka_unit_test(strangers_with_one_id_are_not_merged),
        cmocka_unit_test(dates_and_times_are_read_in_every_format),
        cmocka_unit_test(words_are_read_whole),
    };
    return RUN_TESTS(tests);
}
