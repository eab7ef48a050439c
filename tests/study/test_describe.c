/* The describe command, and the loader that all commands share. */
#include "pkcov/base/files.h"
#include "pkcov/study/runner.h"
#include "pkcov/study/studies.h"
#include "support/command.h"

#include <stdlib.h>
#include <unistd.h>

static double statistic(Csv csv, const char *column, const char *name)
{
    return csv_number(csv, csv_row(csv, "column=%s", column), name);
}

/* R: summary and sd of the first row of each subject in warfarin.csv. */
TEST(columns_summarise_one_baseline_per_subject)
{
    const char *text = pkcov("describe warfarin --format csv");
    assert_contains(text, "column,role,n,missing,mean,sd,median,min,max");
    Csv csv = csv_read(text);
    assert_near(statistic(csv, "WT", "n"), 32, 0);
    assert_near(statistic(csv, "WT", "mean"), 70.003125, 1e-8);
    assert_near(statistic(csv, "WT", "sd"), 12.67378509, 1e-8);
    assert_near(statistic(csv, "WT", "median"), 71.65, 1e-8);
    assert_string_equal(csv_text(csv, csv_row(csv, "column=DV"), "role"), "event");
}

TEST(the_median_is_over_subjects)
{
    const char *path = scratch_file("varying.csv", "ID,WT\n1,60\n1,62\n1,64\n2,90\n3,-1\n");
    Outcome outcome = run_shell("pkcov describe %s --missing -1 --format csv", path);
    assert_near(statistic(csv_read(outcome.out), "WT", "median"), 75, 0);
    assert_contains(outcome.err, "Varies within subjects");
}

TEST(the_reference_level_is_shown)
{
    const char *path = scratch_file("studies.csv", "STUD\n101\n205\n205\n205\n307\n");
    assert_contains(pkcov("describe %s --table levels --format csv", path), "STUD,205,205,3,60,1");
}

TEST(every_bundled_set_has_its_credit_and_every_figure)
{
    Texts files = folder_list(test_pool, source_path("share/data"));
    for (size_t i = 0; i < files.count; i++) {
        if (strcmp(path_extension(files.items[i]), "csv") != 0)
            continue;
        const char *name = text_split(test_pool, files.items[i], ".").items[0];
        const char *notes = pkcov("describe %s --figure notes", name);
        assert_contains(notes, strcmp(name, "hypertension") ? "GPL" : "SYNTHETIC");
    }
    for (const Output *output = describe_study.outputs; output->name; output++) {
        assert_lacks(pkcov("describe hypertension --figure %s", output->name), "nan");
        assert_lacks(run_shell("printf 'A,B\\n1,\\n' | pkcov describe - --figure %s || echo nan",
                               output->name)
                         .out,
                     "nan");
    }
}

TEST(the_cohort_opens_with_a_clearance_that_gives_way)
{
    Csv csv = csv_read(pkcov("describe hypertension --format csv"));
    assert_near(statistic(csv, "CRCL", "used"), 1, 0);
    assert_near(statistic(csv, "POP", "used"), 0, 0);
    assert_near(statistic(csv, "CRCL", "mean"), 124, 0.05 * 124);
    csv = csv_read(pkcov("describe hypertension --format csv --exclude WT"));
    assert_near(statistic(csv, "CRCL", "used"), 0, 0);
    csv = csv_read(pkcov("describe hypertension --format csv --derive 'CRCL=pmin(CRCL,150)'"));
    assert_near(statistic(csv, "CRCL", "max"), 150, 0);
    assert_lacks(pkcov("describe hypertension --format csv --derive SCR=SCR/88.4"), "CRCL");
}

/* R: cor(log(WT), log(BSA)) and cor(WT, BSA). */
TEST(correlations_agree_with_r)
{
    Csv csv = csv_read(pkcov("describe volunteers --table correlations --format csv"));
    assert_near(csv_number(csv, csv_row(csv, "pair=WT:BSA"), "correlation"), 0.96974935, 1e-7);
    csv = csv_read(pkcov("describe volunteers --table correlations --format csv --log-scale=no"));
    assert_near(csv_number(csv, csv_row(csv, "pair=WT:BSA"), "correlation"), 0.96884500, 1e-7);
}

TEST(rows_are_sorted_and_searched)
{
    const char *path =
        scratch_file("rows.csv", "ID,WT,SITE\n1,70,Lund\n2,,Oslo\n3,90,Lund\n4,80,Bern\n");
    assert_string_equal(pkcov("describe %s --table rows --format csv --sort wt --descending", path),
                        "line,ID,WT,SITE\n4,3,90,Lund\n5,4,80,Bern\n2,1,70,Lund\n3,2,NA,Oslo\n");
    assert_string_equal(pkcov("describe %s --table rows --format csv --find lun", path),
                        "line,ID,WT,SITE\n2,1,70,Lund\n4,3,90,Lund\n");
}

TEST(text_from_a_file_stays_text)
{
    const char *path = scratch_file("hostile.csv", "ID,\033[2JX\n1,=cmd()\n2,\033]0;x\a\n");
    assert_contains(pkcov("describe %s --table rows --format csv", path), "'=cmd()");
    assert_lacks(pkcov("describe %s", path), "\033");
    assert_lacks(pkcov_fails(1, "describe %s --columns X", path), "\033");
}

TEST(unreadable_data_get_a_clear_message)
{
    assert_contains(pkcov_fails(1, "describe nowhere.csv"), "No such file");
    assert_contains(pkcov_fails(1, "describe adult"), "adults");
    assert_contains(pkcov_fails(1, "describe /"), "directory");
    assert_contains(pkcov_fails(1, "describe %s", scratch_file("empty.csv", "")),
                    "empty.csv: it is empty");
    const char *path = scratch_file("stray.csv", "ID,WT,HT\n1,70,170\n2,n.d.,180\n3,80,175\n");
    assert_contains(pkcov_fails(1, "generate %s", path), "line 3, column WT");
    assert_contains(pkcov("generate %s --method bs --exclude WT", path), "ID,HT");
}

TEST(a_file_wins_over_a_bundled_set)
{
    scratch_file("adults", "ID,MINE\n1,2\n");
    assert_contains(run_shell("cd %s && pkcov describe adults", scratch_path("")).out, "MINE");
}

static const char *headline_of(Runner *runner, const char *data, const char *separator)
{
    Options *options = options_new(test_pool);
    Error error;
    options_set(options, settings_find(describe_study.groups, "data", NULL), data, NULL);
    options_set(options, settings_find(describe_study.groups, "separator", NULL), separator, NULL);
    Result *result =
        runner_run(runner, &(Request){.study = &describe_study, .options = options}, &error);
    const char *headline = pool_strdup(test_pool, result ? result->headline : error.message);
    result_free(result);
    return headline;
}

TEST(a_changed_file_is_read_again_and_a_pipe_only_once)
{
    Runner *runner = runner_new(all_studies, wording_as_option, 1);
    assert_contains(headline_of(runner, scratch_file("live.csv", "ID,WT\n1,60\n"), ""),
                    "1 subject,");
    assert_contains(headline_of(runner, scratch_file("live.csv", "ID,WT\n1,60\n2,70\n"), ""),
                    "2 subjects");

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const char *path = pool_printf(test_pool, "/dev/fd/%d", ends[0]);
    assert_int_equal(write(ends[1], "ID,WT\n1,60\n2,70\n", 16), 16);
    close(ends[1]);
    assert_contains(headline_of(runner, path, ""), "2 subjects");
    assert_contains(headline_of(runner, source_path("share/data/adults.csv"), ""),
                    "12588 subjects");
    assert_contains(headline_of(runner, path, "comma"), "2 subjects");
    close(ends[0]);
    runner_free(runner);
}

TEST(other_peoples_files_open_unedited)
{
    Texts lines = text_split(test_pool, read_file(outside_path("files/EXPECTED.tsv")), "\n");
    assert_true(lines.count > 1);
    for (size_t i = 1; i < lines.count; i++) {
        const char **fields = text_split(test_pool, lines.items[i], "\t").items;
        const char *command = pool_printf(test_pool, "describe %s/%s %s", outside_path("files"),
                                          fields[0], strcmp(fields[4], "V1") ? "" : "--id V1");
        Csv csv = csv_read(pkcov("%s --format csv", command));
        double mean = strtod(fields[7], NULL);
        assert_near(statistic(csv, fields[4] + (*fields[4] == '#'), "n"), strtod(fields[3], NULL),
                    0);
        assert_near(statistic(csv, fields[5], "n"), strtod(fields[6], NULL), 0);
        assert_near(statistic(csv, fields[5], "mean"), mean, 5e-6 * mean);
        assert_contains(pkcov("%s --figure notes", command),
                        pool_printf(test_pool, ": %s rows", fields[2]));
    }
    /* R: mean(haven::read_xpt(...)$BMXWT, na.rm = TRUE). */
    Csv csv = csv_read(pkcov("describe %s --format csv", outside_path("nhanes/BMX_J.xpt")));
    assert_near(statistic(csv, "BMXWT", "mean"), 65.13850816, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_summarise_one_baseline_per_subject),
        cmocka_unit_test(the_median_is_over_subjects),
        cmocka_unit_test(the_reference_level_is_shown),
        cmocka_unit_test(every_bundled_set_has_its_credit_and_every_figure),
        cmocka_unit_test(the_cohort_opens_with_a_clearance_that_gives_way),
        cmocka_unit_test(correlations_agree_with_r),
        cmocka_unit_test(rows_are_sorted_and_searched),
        cmocka_unit_test(text_from_a_file_stays_text),
        cmocka_unit_test(unreadable_data_get_a_clear_message),
        cmocka_unit_test(a_file_wins_over_a_bundled_set),
        cmocka_unit_test(a_changed_file_is_read_again_and_a_pipe_only_once),
        cmocka_unit_test(other_peoples_files_open_unedited),
    };
    return RUN_TESTS(tests);
}
