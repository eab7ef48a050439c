/* Subjects, baselines, missing codes, roles and times. */
#include "pkcov/numeric/random.h"
#include "table/core/numeral.h"
#include "table/datasets.h"
#include "table/infer/dates.h"

#include <stdlib.h>

static Role role_of(const Dataset *dataset, const char *name)
{
    return column_of(dataset->subjects, name)->role;
}

TEST(text_is_a_category_and_a_constant_is_carried)
{
    const Dataset *dataset = LOAD("ID,SEX,WT\n1,M,80\n2,F,60\n3,F,65\n");
    assert_int_equal(role_of(dataset, "SEX"), ROLE_CATEGORICAL);
    assert_int_equal(role_of(dataset, "WT"), ROLE_CONTINUOUS);
    assert_string_equal(texts_join(test_pool, column_of(dataset->subjects, "SEX")->levels, ","),
                        "F,M");
    assert_string_equal(covariates_of(LOAD("ID,SEX,WT\n1,M,80\n2,M,60\n")), "SEX,WT");
}

TEST(collinear_columns_and_holes_are_kept)
{
    assert_string_equal(covariates_of(LOAD("x,y,z\na,A,8\nb,A,.\na,B,8\nb,B,9\n")), "x,y,z");
}

TEST(category_codes_are_preserved)
{
    const Dataset *dataset = LOAD("ID,STUD\n1,101\n2,205\n3,205\n4,205\n5,307\n");
    const Column *study = column_of(dataset->subjects, "STUD");
    assert_int_equal(study->levels.count, 3);
    assert_near(study->values[4], 2, 0);
    assert_near(column_number(study, 4), 307, 0);
    assert_baselines(dataset, "STUD", "101 205 205 205 307");
}

TEST(a_baseline_may_come_from_a_later_row)
{
    const Dataset *dataset = LOAD("ID,WT\n1,-99\n1,70\n2,80\n");
    assert_baselines(dataset, "WT", "70 80");
    assert_contains(notes_of(dataset), "later row, as the first has none: WT (1)");
    assert_contains(notes_of(dataset), "-99");
}

TEST(the_missing_code_is_configurable_and_change_is_reported)
{
    const Dataset *dataset =
        LOAD("ID,WT\n1,60\n1,62\n1,64\n2,90\n3,-1\n", .read.missing = NAMES("-1"));
    assert_baselines(dataset, "WT", "60 90 NA");
    assert_true(column_of(dataset->subjects, "WT")->varies);
    assert_contains(notes_of(dataset), "(a baseline is the first value; a fit uses all): WT");
    assert_baselines(LOAD("ID,X,R\n1,-99,NA\n2,5,EU\n", .read.missing = NAMES("none")), "X",
                     "-99 5");
    assert_baselines(LOAD("ID,R\n1,NA\n2,EU\n3,NA\n", .read.missing = NAMES("none"),
                          .refine.where = "R == 'NA'"),
                     "ID", "1 3");
}

TEST(minus_99_among_its_like_is_a_value)
{
    const char *text = "ID,CHG\n1,-99\n2,-120\n3,40\n";
    assert_baselines(LOAD(text), "CHG", "-99 -120 40");
    assert_contains(notes_of(LOAD(text)), "{{missing -99}}");
    assert_baselines(LOAD(text, .read.missing = NAMES("-99")), "CHG", "NA -120 40");
    assert_baselines(LOAD("ID,Z\n1,-99\n2,-2.5\n3,-999\n4,1\n5,0\n"), "Z", "NA -2.5 NA 1 0");
}

TEST(table_layout_is_not_assumed)
{
    const Dataset *dataset = LOAD("ID WT\n1.000 70.000\nID WT\n2.000 80.000\n");
    assert_baselines(dataset, "WT", "70 80");
    assert_int_equal(role_of(dataset, "WT"), ROLE_CONTINUOUS);
}

TEST(a_weight_of_zero_is_missing_in_table_output_and_questioned_elsewhere)
{
    assert_baselines(LOAD("TABLE NO.  1\n ID WT\n 1 0\n 1 70\n 2 0\n 3 80\n"), "WT", "70 NA 80");
    assert_contains(notes_of(LOAD("ID,WT\n1,0\n2,70\n")), "WT: 0 is not a credible value");
}

TEST(names_can_be_pasted_from_input)
{
    const Dataset *dataset = LOAD(".,1,7,0,5,70,3\n.,2,7,0,6,80,4\n",
                                  .read.names = NAMES("C ID DROP TIME CONC=DV WT SITE=DROP"));
    assert_string_equal(covariates_of(dataset), "WT");
    assert_records(dataset, "DV", "5 6");
    assert_records(dataset, "SITE", "3 4");
}

TEST(five_digit_identifiers_are_suspect)
{
    assert_contains(notes_of(LOAD("ID WT\n1.0000E+05 6.0000E+01\n1.0000E+05 9.0000E+01\n")),
                    "merged");
    assert_contains(notes_of(LOAD("ID,WT\n1.0000E+05,60\n1.0000E+05,90\n")), "merged");
    assert_contains(notes_of(LOAD("ID,WT\n1.23457E+11,60\n1.23457E+11,90\n")), "merged");
    assert_lacks(notes_of(LOAD("ID WT\n1.0000E+03 6.0000E+01\n")), "merged");
    assert_lacks(notes_of(LOAD("ID,WT\n100001,60\n100002,90\n")), "merged");
}

TEST(identifiers_keep_their_spelling)
{
    assert_baselines(LOAD("ID,WT\n007,60\n010,70\n", .refine.where = "ID == 7"), "ID", "007");
    assert_baselines(LOAD("ID,WT\n12345678901234567,60\n12345678901234568,70\n"), "WT", "60 70");
    assert_baselines(LOAD("ID,WT\n1.1,60\n1.10,70\n"), "WT", "60 70");
    assert_baselines(LOAD("ID,WT\n1E2,60\n100,70\n"), "WT", "60");
}

TEST(the_subject_column_is_found_or_asked_for)
{
    assert_string_equal(LOAD("STUDYID,SUBJID,USUBJID,WT\nA,1,A-1,60\nB,1,B-1,70\n")->id->name,
                        "USUBJID");
    assert_string_equal(LOAD("Subject ID,WT\n1,60\n")->id->name, "Subject ID");
    assert_string_equal(LOAD("ID,Subject,TIME\n1,1,0\n2,1,1\n3,2,0\n")->id->name, "Subject");
    const char *visits = "NR,WT\n7,60\n7,60\n7,61\n8,70\n8,70\n9,80\n9,80\n";
    assert_contains(REFUSAL(visits), "{{id NR}}");
    assert_baselines(LOAD(visits, .read.id = "nr"), "WT", "60 70 80");
    assert_int_equal(LOAD(visits, .read.id = "none")->subjects->rows, 7);
    assert_contains(REFUSAL("NR,TIME,DV\n1,0,5\n2,0,6\n"), "{{id NR}}");
    assert_contains(
        REFUSAL("K,WT,HT\n1,60.1,160\n2,70.2,170\n3,80,180\n1,60.1,160\n2,70.2,170\n3,80,180\n"),
        "{{id K}}");
    assert_contains(notes_of(LOAD("SEX,WT\nF,60\nF,62\nM,70\nM,75\n")),
                    "each row counts as a subject");
    assert_contains(notes_of(LOAD("ID\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\nX9\n")),
                    "line 12: 'X9' counts");
    assert_contains(REFUSAL("ID,WT\n1,60\n,61\n"), "line 3 has no ID");
    assert_contains(REFUSAL("ID,WT\n1,60\n", .read.id = "IDD"), "nearest is 'ID'");
}

TEST(records_are_grouped_in_file_order)
{
    const Dataset *dataset = LOAD("ID,TIME\nb,0\na,5\nb,3\na,1\nb,2\n");
    assert_records(dataset, "TIME", "0 3 2 5 1");
    assert_int_equal(dataset->first_records[1], 3);
    assert_int_equal(dataset_line(dataset, 3), 3);
    assert_baselines(LOAD("STUDY,ID,WT\n1,1,60\n1,2,70\n2,1,80\n2,2,90\n"), "WT", "60 70 80 90");
    assert_baselines(LOAD("REP,ID,WT\n1,1,60\n1,2,70\n2,1,80\n2,2,90\n1,1,61\n"), "WT",
                     "60 70 80 90");
}

TEST(where_filters_records_and_their_levels)
{
    const Dataset *dataset =
        LOAD("ID,TIME,SEX,WT\n1,0,F,60\n1,1,F,61\n2,0,X,70\n3,0,M,.\n3,1,M,80\n",
             .refine.derive = LINES("MAN=SEX=='M'"), .refine.where = "TIME > 0");
    assert_baselines(dataset, "WT", "61 80");
    assert_int_equal(dataset_line(dataset, 1), 6);
    assert_int_equal(column_of(dataset->subjects, "SEX")->levels.count, 2);
    Table *copy = table_take(test_pool, dataset->subjects, (size_t[]){1, 0}, 2);
    table_derive(copy);
    assert_string_equal(values_of(copy, "MAN"), "1 0");
    assert_contains(REFUSAL("ID,WT\n1,60\n", .refine.where = "WT > 99"), "none of the 1 rows");
}

TEST(events_identifiers_and_free_text_are_not_covariates)
{
    const char *text = "ROW,ID,TIME,AMT,DV,DOSE,WT,SEEN,COMMENT,RARE\n"
                       "1,1,0,5,.,5,60,2024-01-05,fine,1\n2,2,0,5,.,5,70,2024-01-06,ill,.\n"
                       "3,3,0,5,.,5,80,2024-01-06,ill,.\n";
    assert_string_equal(covariates_of(LOAD(text)), "WT");
    assert_contains(notes_of(LOAD(text)), "over half missing");
    assert_string_equal(covariates_of(LOAD(text, .refine.columns = NAMES("rare,dose"))),
                        "DOSE,RARE");
    assert_string_equal(covariates_of(LOAD("ID,DOSE,WT\n1,5,60\n")), "DOSE,WT");
    assert_string_equal(covariates_of(LOAD("ID,A,B\n1,5,6\n", .refine.exclude = NAMES("a"))), "B");
    assert_contains(REFUSAL(text, .refine.columns = NAMES("WTT")), "nearest is 'WT'");

    Texts visits = LINES("ID,N1,WEEK,WT");
    for (int row = 0; row < 16; row++)
        texts_printf(test_pool, &visits, "%d,%d,%d,%d", row / 2, 5 + 2 * row, row % 2,
                     60 + row / 2);
    assert_string_equal(covariates_of(LOAD(texts_join(test_pool, visits, "\n"))), "WT");
}

TEST(roles_can_be_overridden)
{
    const char *text = "ID,SCORE,WT\n1,1,60\n2,2,60\n3,1,70\n4,2,80\n";
    assert_int_equal(role_of(LOAD(text), "SCORE"), ROLE_CATEGORICAL);
    assert_int_equal(role_of(LOAD(text, .read.continuous = NAMES("score")), "SCORE"),
                     ROLE_CONTINUOUS);
    assert_int_equal(role_of(LOAD(text, .read.categorical = NAMES("WT")), "WT"), ROLE_CATEGORICAL);
    assert_contains(REFUSAL("ID,SEX\n1,F\n", .read.continuous = NAMES("SEX")), "'F' at line 2");
    Texts lines = {0};
    for (int i = 0; i <= MAX_LEVELS + 1; i++)
        texts_printf(test_pool, &lines, i ? "%d.5" : "X", i);
    assert_contains(REFUSAL(texts_join(test_pool, lines, "\n"), .read.categorical = NAMES("X")),
                    "1000");
}

TEST(a_stray_word_is_located_and_has_remedies)
{
    const char *text = "ID,LAB\n1,7\n2,<5\n3,9.5\n";
    const Dataset *dataset = LOAD(text);
    assert_int_equal(role_of(dataset, "LAB"), ROLE_CONTINUOUS);
    assert_contains(notes_of(dataset), "line 3, column LAB: '<5' is not a number");
    assert_contains(notes_of(dataset), "{{missing <5}}");
    assert_contains(notes_of(LOAD("ID,WT\n1,70\n2,ND\n3,NR\n")), "{{missing ND,NR}}");
    assert_contains(REFUSAL(text, .refine.where = "LAB > 1"), "line 3");
    assert_null(column_of(LOAD(text, .read.missing = NAMES("<5"))->subjects, "LAB")->fault);
    assert_baselines(LOAD(text, .read.replace = LINES("<5=2.5")), "LAB", "7 2.5 9.5");
    assert_baselines(LOAD(text, .read.categorical = NAMES("LAB")), "LAB", "7 <5 9.5");
    assert_non_null(column_of(LOAD("ID,LAB\n1,n.d.\n2,n.d.\n3,9.5\n")->subjects, "LAB")->fault);
    assert_non_null(column_of(LOAD("ID,WT\n1,70 kg\n2,150 lb\n")->subjects, "WT")->fault);
    assert_baselines(LOAD("ID,BAND\n1,<65\n2,65-80\n3,>80\n"), "BAND", "<65 65-80 >80");
}

TEST(letter_case_makes_no_new_level_except_in_genotypes)
{
    assert_baselines(LOAD("ID,SEX\n1,Male\n2,male\n3,Male\n"), "SEX", "Male Male Male");
    assert_baselines(LOAD("ID,G\n1,AA\n2,Aa\n3,aa\n"), "G", "AA Aa aa");
}

TEST(clock_times_and_dates_become_hours)
{
    assert_records(LOAD("ID,TIME\n1,8:00\n1,9:30\n2,23:15:00\n2,25:15\n"), "TIME", "0 1.5 0 2");
    assert_records(LOAD("ID,DATE,TIME\n1,2/28/20,8:00\n1,3/1/20,9:00\n"), "TIME", "0 49");
    assert_records(LOAD("ID,DAT1,TIME\n1,1-2-2021,8:00\n1,2-2-2021,7:00\n"), "TIME", "0 23");
    assert_records(LOAD("ID,DAT2,TIME\n1,99/12/31,23:00\n1,00/1/1,1:00\n"), "TIME", "0 2");
    assert_records(LOAD("ID,DAT3,TIME\n1,21/31/1,8\n1,21/1/2,8.5\n"), "TIME", "0 24.5");
    assert_records(LOAD("ID,DATE,TIME\n1,1,8\n1,3,6\n"), "TIME", "0 46");
    assert_records(LOAD("ID,DATE,TIME\n1,10/1,8:00\n1,10/2,8:00 PM\n"), "TIME", "0 36");
    assert_records(LOAD("ID;Date;Time\n1;01.02.2021;08:00\n1;02.02.2021;08:00\n"), "TIME", "0 24");
    assert_records(LOAD("ID,DATE,TIME\n1,31/01/2021,8:00\n1,01/02/2021,8:00\n"), "TIME", "0 24");
    assert_records(LOAD("ID,DATE,TIME\n1,31JAN2021,8:00\n1,2021-02-01,8:00\n"), "TIME", "0 24");
    assert_records(LOAD("ID,DATE,TIME\n1,20210131,8:00\n1,20210201,8:00\n"), "TIME", "0 24");
    assert_records(LOAD("ID,TIME\n1,2021-01-31T23:00\n1,2021-02-01 00:20:00\n"), "TIME",
                   "0 1.333333333");
    assert_records(LOAD("ID,TIME,AMT\n1,0,2-1\n1,1,1D2\n"), "AMT", "0.2 100");
}

TEST(elapsed_times_ignore_the_date_and_bad_dates_are_faults)
{
    assert_records(LOAD("ID,DATE,TIME\n1,2021-01-01,0\n1,2021-01-02,24\n"), "TIME", "0 24");
    assert_records(LOAD("ID,DATE,TIME\n1,2021-01-01,1\n1,2021-01-03,48\n"), "TIME", "1 48");
    const Dataset *dataset = LOAD("ID,DAT1,TIME\n1,1/2/21,8:00\n1,30/2/21,8:00\n");
    assert_contains(column_of(dataset->records, "TIME")->fault, "line 3, column DAT1");
}

TEST(numbers_are_rounded_as_strtod_does)
{
    Random random;
    random_start(&random, 1, "numerals", 0);
    for (size_t i = 0; i < 20000; i++) {
        char text[64];
        double value = random_normal(&random) * pow(10, (double)random_below(&random, 80) - 40);
        snprintf(text, sizeof text, "%.*g", 1 + (int)random_below(&random, 18), value);
        assert_true(numeral_parse_loosely(text, '.', &value));
        assert_near(value, strtod(text, NULL), 0);
    }
    static const char *const words[] = {"0x10",  "inf", "1e999", "-",
                                        "1.2.3", "1e",  "18-65", "1,23"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_false(numeral_parse_loosely(words[i], '.', &(double){0}));
}

TEST(dates_survive_being_written_and_read)
{
    Random random;
    random_start(&random, 1, "dates", 0);
    for (size_t i = 0; i < 2000; i++) {
        char text[DATE_SIZE];
        double seconds = (double)random_bits(&random) - 2e9;
        double value = NAN;
        assert_true(date_format(text, seconds) && date_parse(text, "dmy", &value));
        assert_near(value * SECONDS_PER_DAY, seconds, 1e-3);
        seconds = (double)random_below(&random, 1000000);
        assert_true(clock_format(text, seconds) && clock_parse(text, &value));
        assert_near(value * 3600, seconds, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_a_category_and_a_constant_is_carried),
        cmocka_unit_test(collinear_columns_and_holes_are_kept),
        cmocka_unit_test(category_codes_are_preserved),
        cmocka_unit_test(a_baseline_may_come_from_a_later_row),
        cmocka_unit_test(the_missing_code_is_configurable_and_change_is_reported),
        cmocka_unit_test(minus_99_among_its_like_is_a_value),
        cmocka_unit_test(table_layout_is_not_assumed),
        cmocka_unit_test(a_weight_of_zero_is_missing_in_table_output_and_questioned_elsewhere),
        cmocka_unit_test(names_can_be_pasted_from_input),
        cmocka_unit_test(five_digit_identifiers_are_suspect),
        cmocka_unit_test(identifiers_keep_their_spelling),
        cmocka_unit_test(the_subject_column_is_found_or_asked_for),
        cmocka_unit_test(records_are_grouped_in_file_order),
        cmocka_unit_test(where_filters_records_and_their_levels),
        cmocka_unit_test(events_identifiers_and_free_text_are_not_covariates),
        cmocka_unit_test(roles_can_be_overridden),
        cmocka_unit_test(a_stray_word_is_located_and_has_remedies),
        cmocka_unit_test(letter_case_makes_no_new_level_except_in_genotypes),
        cmocka_unit_test(clock_times_and_dates_become_hours),
        cmocka_unit_test(elapsed_times_ignore_the_date_and_bad_dates_are_faults),
        cmocka_unit_test(numbers_are_rounded_as_strtod_does),
        cmocka_unit_test(dates_survive_being_written_and_read),
    };
    return RUN_TESTS(tests);
}
