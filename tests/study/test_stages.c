/* A runner that remembers must give what a fresh one gives, whichever setting has changed. */
#include "pkcov/render/writer.h"
#include "pkcov/study/runner.h"
#include "support/command.h"

#include <stdlib.h>

/* For the settings that the arrow keys cannot turn. They suit the warfarin data. */
static const char *const typed_values[][2] = {
    {"against", "AGE"},
    {"at", "AGE=25,50"},
    {"axes", "WT,AGE"},
    {"block", "CL,V"},
    {"by", "SEX"},
    {"candidates", "V:WT,V:AGE"},
    {"categorical", "AGE"},
    {"column", "AGE"},
    {"columns", "WT,AGE"},
    {"competing", "WT,SEX"},
    {"continuous", "SEX"},
    {"correlation", "WT:AGE=0.5"},
    {"data", "theophylline"},
    {"data-file", "other.csv"},
    {"derive", "WT=2*WT"},
    {"dose", "50"},
    {"dose-if", "WT>70: 20"},
    {"effect", "CL:WT:power"},
    {"endpoint", "2"},
    {"exclude", "SEX"},
    {"extrapolate", "AGE"},
    {"find", "F"},
    {"fitted", "concentration=ng/mL"},
    {"fix", "KA=1"},
    {"given", "theophylline"},
    {"id", "none"},
    {"iiv", "CL"},
    {"iov", "CL"},
    {"map", "DV=WT"},
    {"match", "study"},
    {"missing", "WT=80"},
    {"model", "tests/cli/saved/model-2.ini"},
    {"names", "ID,TIME,AMT"},
    {"nonmem-data", "rows.csv"},
    {"occasion", "SEX"},
    {"overrule", "1=none"},
    {"pair", "AGE,WT"},
    {"parameter", "V"},
    {"per", "WT"},
    {"prior", "V:AGE=0.9"},
    {"published", "hypertension.ini"},
    {"quota", "SEX=F:0.5"},
    {"range", "AGE=30:50"},
    {"reference", "none"},
    {"replace", "F=W"},
    {"require", "WT>60"},
    {"restate", "AGE/sd=11"},
    {"samples", "1,2"},
    {"sheet", "2"},
    {"sort", "WT"},
    {"strata", "SEX"},
    {"stratify", "SEX"},
    {"study", "theophylline"},
    {"study-with", "where=WT>60"},
    {"test", "AGE>30"},
    {"train", "AGE<40"},
    {"truth", "CL=1"},
    {"unit", "DV=ng/mL"},
    {"value", "CL=0.3"},
    {"weights", "AGE"},
    {"where", "AGE>25"},
};

static const char *other_value(const Setting *setting, const char *now)
{
    for (size_t i = 0; setting->type >= SETTING_TEXT && i < COUNT_OF(typed_values); i++) {
        if (strcmp(typed_values[i][0], setting->name) == 0)
            return strchr(typed_values[i][1], '/') && setting->type == SETTING_PATH
                       ? source_path(typed_values[i][1])
                       : typed_values[i][1];
    }
    if (setting->type == SETTING_COUNTS || setting->type == SETTING_REALS)
        return pool_printf(test_pool, "%g", setting->type == SETTING_COUNTS ? 20 : 0.6);
    for (int direction = 1; direction >= -1; direction -= 2) {
        const char *next = turned(setting, now, direction);
        if (strcmp(next, now) != 0)
            return next;
    }
    fail_msg("give %s a value in typed_values", setting->name);
    return NULL;
}

static const char *everything_from(Runner *runner, const Study *study, const Options *options)
{
    Request request = {study, options};
    for (const Output *output = study->outputs; output->name; output++)
        texts_add(test_pool, &request.outputs, output->name);
    Error error;
    Result *result = runner_run(runner, &request, &error);
    if (!result)
        return pool_printf(test_pool, "error: %s", error.message);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; i < result->figure_count; i++)
        write_figure(stream, &result->figures[i], 80, false);
    fputs(texts_join(test_pool, result->notes, "\n"), stream);
    fclose(stream);
    result_free(result);
    pool_defer(test_pool, free, text);
    return text;
}

static void assert_fresh(const char *found, const char *expected, const Setting *setting,
                         const char *value)
{
    size_t same = 0, line = 0;
    for (; found[same] && found[same] == expected[same]; same++)
        line = found[same] == '\n' ? same + 1 : line;
    if (found[same] != expected[same])
        fail_msg("stale after %s = %s:\n%.200s\ninstead of\n%.200s", setting->name, value,
                 found + line, expected + line);
}

static void check_each_setting(const char *command, const char *base_settings)
{
    const Study *study = study_find(command, NULL);
    Options *base = options_new(test_pool);
    Texts words = text_split(test_pool, base_settings, " ");
    for (size_t i = 0; i < words.count; i += 2)
        assert_true(options_set(base, settings_find(study->groups, words.items[i], NULL),
                                words.items[i + 1], NULL));
    Runner *warm = runner_new(all_studies, wording_as_option, 2);
    const char *usual = everything_from(warm, study, base);
    assert_lacks(usual, "error: ");
    size_t changed = 0;
    for (const SettingGroup *group = study->groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            if (SANITIZED && (setting - group->settings) % 8 > 0)
                continue;
            Options *options = options_copy(test_pool, base);
            const char *value = other_value(setting, options_get(base, setting));
            assert_true(options_set(options, setting, value, NULL));
            Runner *fresh = runner_new(all_studies, wording_as_option, 2);
            const char *expected = everything_from(fresh, study, options);
            runner_free(fresh);
            assert_fresh(everything_from(warm, study, options), expected, setting, value);
            assert_fresh(everything_from(warm, study, base), usual, setting, value);
            changed += strcmp(expected, usual) != 0;
        }
    }
    assert_true(changed >= (SANITIZED ? 1 : 15));
    runner_free(warm);
}

TEST(the_data_are_never_stale)
{
    check_each_setting("describe", "data warfarin");
}

TEST(a_population_is_never_stale)
{
    check_each_setting("generate", "data warfarin method cd range WT=50:110 dose 100");
    check_each_setting("generate", "data warfarin range AGE=10:60 times 0,1");
    check_each_setting("generate", "data warfarin method mvnd");
    check_each_setting("compare", "data warfarin replicates 1 train AGE<45");
    check_each_setting("advise", "data warfarin replicates 100");
}

TEST(a_fit_is_never_stale)
{
    check_each_setting("fit", "data warfarin where ID<14 effect V:AGE simulations 20");
    check_each_setting("exposure", "data warfarin where ID<14 effect CL:WT:power=1 subjects 50");
    check_each_setting("design",
                       "data warfarin where ID<14 effect CL:WT:power=1 subjects 8 replicates 2");
}

TEST(a_run_is_never_stale)
{
    scratch_file(
        "rows.csv",
        pkcov(
            "fit warfarin --where 'ID<14' --effect CL:WT:power=1,V:AGE=0,V:SEX=0 --table nonmem"));
    const char *run = scratch_file(
        "run.mod", pkcov("fit warfarin --where 'ID<14' --effect CL:WT:power=1,V:AGE=0,V:SEX=0 "
                         "--table control --nonmem-data rows.csv"));
    check_each_setting("fit", pool_printf(test_pool, "data %s simulations 20", run));
    check_each_setting("exposure", pool_printf(test_pool, "data %s subjects 50", run));
}

TEST(a_search_is_never_stale)
{
    check_each_setting(
        "search",
        "data warfarin where ID<14 iiv V error additive bootstrap 2 replicates 2 decoys 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_data_are_never_stale), cmocka_unit_test(a_population_is_never_stale),
        cmocka_unit_test(a_fit_is_never_stale),     cmocka_unit_test(a_run_is_never_stale),
        cmocka_unit_test(a_search_is_never_stale),
    };
    return RUN_TESTS(tests);
}
