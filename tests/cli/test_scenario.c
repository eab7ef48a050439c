#include "support/command.h"

#include "pkcov/numeric/random.h"
#include "pkcov/study/export.h"

#include <stdlib.h>

static const char *refusal(const char *contents)
{
    return pkcov_fails(1, "run %s", scratch_file("bad.ini", contents));
}

TEST(a_scenario_gives_what_the_options_give)
{
    const char *expected =
        pkcov("select --subjects 20,40 --correlation 0.6 --replicates 500 --seed 3 --format csv");
    const char *path = scratch_file(
        "a.ini", "A title\r\n[Select]\r\n  Subjects = 20, 40 ; "
                 "two\r\ncorrelation=0.6\r\nreplicates: 500\r\nSEED = 3\r\nformat = CSV\r\n");
    assert_string_equal(pkcov("run %s", path), expected);
    assert_string_equal(
        pkcov("run --seed 4 %s", path),
        pkcov("select --subjects 20,40 --correlation 0.6 --replicates 500 --seed 4 --format csv"));
}

TEST(each_section_runs_with_its_own_settings)
{
    const char *path =
        scratch_file("two.ini", "[data]\ndata = volunteers\n[generate]\nsubjects = 3\nseed = "
                                "2\n[describe]\n[compare]\nreplicates = 2\n");
    const char *expected = run_shell("pkcov generate volunteers --subjects 3 --seed 2; pkcov "
                                     "describe volunteers; pkcov compare volunteers --replicates 2")
                               .out;
    assert_string_equal(pkcov("run %s", path), expected);
    assert_contains(pkcov_fails(2, "run %s -o x.csv", path), "several commands");
}

TEST(the_workbench_opens_a_command_with_the_settings_that_run_gives_it)
{
    const char *path =
        scratch_file("shared.ini", "[advise]\nsubjects = 40\n[select]\neffect = 0.5\n");
    ScenarioFile file;
    assert_true(scenario_load(test_pool, path, &file, NULL));
    assert_string_equal(texts_join(test_pool, scenario_command(test_pool, &file.whole), " "),
                        "pkcov advise hypertension --subjects 40");
}

TEST(faults_name_the_line_and_the_nearest_choice)
{
    assert_contains(refusal("[pkcov]\ncommand = advise\n[select]\n"),
                    "its settings are under [select]");
    assert_contains(refusal("[select]\nsubjects = 4\n"), "bad.ini, [select]: with 4 subjects");
    assert_contains(refusal("[select]\n\nsubjets = 12\n"),
                    "line 3: there is no setting 'subjets'; did you mean 'subjects'?");
    assert_contains(
        refusal("[generate]\nmethod = mvdn\n"),
        "line 2: method: 'mvdn' is not one of bs, mvnd, cd, seq, copula; did you mean 'mvnd'?");
    assert_contains(refusal("[selekt]\n"),
                    "line 1: there is no section [selekt]; did you mean [select]?");
    assert_contains(refusal("[select]\nomega = 0,05\n"), "with a decimal point");
    assert_contains(refusal("[select]\nseed = 1\nseed = 2\n"), "line 3: seed: it is given twice");
    assert_contains(refusal("[select]\nnovelty = 1\n[pkcov]\nformat = 3\n"),
                    "line 4: this pkcov reads scenario formats up to 2");
    assert_contains(refusal(""), "names no command");
}

TEST(a_saved_scenario_moves_with_its_data_and_notices_a_change)
{
    const char *folder = scratch_path("study");
    Outcome first =
        run_shell("mkdir -p %s/sub && cd %s && cp %s 'my data.csv' && pkcov generate 'my data.csv' "
                  "--derive 'BMI = WT/(HT/100)^2' "
                  "--derive 'BIG=BMI>25' --where 'SEX == \"F\"' --seed 7 --save sub/s.ini",
                  folder, folder, source_path("share/data/volunteers.csv"));
    assert_int_equal(first.status, 0);
    Outcome again =
        run_shell("mv %s %s-moved && cd / && pkcov run %s-moved/sub/s.ini", folder, folder, folder);
    assert_string_equal(again.out, first.out);
    assert_lacks(again.err, "differ");
    assert_contains(
        run_shell("cd %s-moved && sed -i '$d' 'my data.csv' && pkcov run sub/s.ini", folder).err,
        "The data differ");
}

static bool holds_entry(const IniSection *section, const IniEntry *wanted)
{
    for (size_t i = 0; section && i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        if (text_same(entry->key, wanted->key) && strcmp(entry->value, wanted->value) == 0)
            return true;
    }
    return false;
}

/* The files in tests/cli/saved are never rewritten: every release must open them whole. */
TEST(a_scenario_of_format_1_loses_no_setting)
{
    const char *path = source_path("tests/cli/saved/workbench-1.ini");
    const char *copy = scratch_path("copy.ini");
    ScenarioFile file;
    Ini before, after;
    assert_true(scenario_load(test_pool, path, &file, NULL));
    FILE *stream = fopen(copy, "w");
    scenario_write(stream, copy, &file.whole, (Texts){0});
    fclose(stream);
    assert_true(ini_read(test_pool, path, &before, NULL));
    assert_true(ini_read(test_pool, copy, &after, NULL));
    for (const IniSection *section = before.sections + 1; section < before.sections + before.count;
         section++) {
        for (size_t i = 0; i < section->count; i++) {
            if (!holds_entry(ini_section(&after, section->name), &section->entries[i]))
                fail_msg("line %d is lost", section->entries[i].line);
        }
    }
    assert_string_equal(pkcov("run %s", path), pkcov("select --at-subjects 25 --at-correlation 0.7 "
                                                     "--replicates 20000 --seed 7 --table sizes"));
}

/* NONMEM's OFV for this model is 423.3273. */
TEST(a_model_of_format_1_keeps_its_values)
{
    Csv csv = csv_read(pkcov("run %s --evaluate --format csv | cut -d, -f1,2",
                             source_path("tests/cli/saved/model-1.ini")));
    assert_near(csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate"), 423.3273, 0.001);
}

TEST(a_model_of_format_2_keeps_its_values_and_its_study)
{
    const char *path = source_path("tests/cli/saved/model-2.ini");
    Csv csv = csv_read(pkcov("run %s --evaluate --format csv | cut -d, -f1,2", path));
    assert_near(csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate"), 417.721, 0.001);
    assert_contains(pkcov("exposure adults --model %s 2>&1", path), "108 mg every 24 h");
    assert_contains(pkcov_fails(1, "exposure children --model %s", path), "WT from 40 to 102");
}

static Options *random_options(Random *random)
{
    static const char *const texts[] = {"a b", "x ;y", "\"q\"", "#ID", "A == 'é'", "#\"", "=[1]"};
    Options *options = options_new(test_pool);
    for (size_t i = 0; study_at(i); i++) {
        for (const SettingGroup *group = study_at(i)->groups; group->settings; group++) {
            for (const Setting *setting = group->settings; setting->name; setting++) {
                const char *value = texts[random_below(random, COUNT_OF(texts))];
                if (setting->stops || setting->type <= SETTING_CHOICES)
                    value = turned(setting, options_get(options, setting), 1);
                if (random_below(random, 2))
                    options_add(options, setting, value, NULL);
            }
        }
    }
    return options;
}

TEST(every_setting_survives_saving_and_loading)
{
    for (size_t trial = 0; trial < 30; trial++) {
        Random random;
        random_start(&random, 1, "scenario", trial);
        Scenario saved = {study_at(trial % 5), random_options(&random), "select"};
        const char *path = scratch_path("round.ini");
        FILE *stream = fopen(path, "w");
        scenario_write(stream, path, &saved, (Texts){0});
        fclose(stream);
        ScenarioFile file;
        Error error;
        if (!scenario_load(test_pool, path, &file, &error))
            fail_msg("%s", error.message);
        assert_ptr_equal(file.whole.study, saved.study);
        for (size_t i = 0; study_at(i); i++)
            assert_string_equal(
                texts_join(
                    test_pool,
                    scenario_command(test_pool, &(Scenario){study_at(i), file.whole.options}), " "),
                texts_join(test_pool,
                           scenario_command(test_pool, &(Scenario){study_at(i), saved.options}),
                           " "));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scenario_gives_what_the_options_give),
        cmocka_unit_test(each_section_runs_with_its_own_settings),
        cmocka_unit_test(the_workbench_opens_a_command_with_the_settings_that_run_gives_it),
        cmocka_unit_test(faults_name_the_line_and_the_nearest_choice),
        cmocka_unit_test(a_saved_scenario_moves_with_its_data_and_notices_a_change),
        cmocka_unit_test(a_scenario_of_format_1_loses_no_setting),
        cmocka_unit_test(a_model_of_format_1_keeps_its_values),
        cmocka_unit_test(a_model_of_format_2_keeps_its_values_and_its_study),
        cmocka_unit_test(every_setting_survives_saving_and_loading),
    };
    return RUN_TESTS(tests);
}
