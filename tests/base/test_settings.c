#include "support/check.h"

#include "pkcov/study/export.h"

static const char *step(Setting setting, const char *text, int direction)
{
    return turned(&setting, text, direction);
}

TEST(arrows_land_on_round_values_and_stay_in_range)
{
    Setting linear = {.type = SETTING_REAL, .min = -1, .max = 1, .step = 0.05};
    Setting ladder = {.type = SETTING_COUNT, .min = 1, .max = 1000};
    Setting listed = {
        .type = SETTING_CHOICE, .initial = "a", .choices = (const char *const[]){"a", "b", NULL}};
    assert_string_equal(step(linear, "0.55", 1), "0.6");
    assert_string_equal(step(linear, "0.57", -1), "0.55");
    assert_string_equal(step(linear, "1", 1), "1");
    assert_string_equal(step(ladder, "939", -1), "500");
    assert_string_equal(step(ladder, "100", -1), "50");
    assert_string_equal(step(ladder, "20", 1), "50");
    assert_string_equal(step(listed, "b", 1), "a");
}

TEST(a_list_continues_in_even_steps)
{
    Setting setting = {.type = SETTING_REALS, .max = 1};
    Reals list;
    Error error;
    assert_true(setting_parse(test_pool, &setting, "0, 0.1, ..., 1", &list, &error));
    assert_int_equal(list.count, 11);
    assert_near(list.items[3], 0.3, 0);
    assert_false(setting_parse(test_pool, &setting, "0,0.3,...,1", &list, &error));
    assert_false(setting_parse(test_pool, &setting, "0,0,...,1", &list, &error));
    assert_false(setting_parse(test_pool, &setting, "0,1e-9,...,1", &list, &error));
    assert_contains(error.message, "at most 101");
}

static void check_setting(const SettingGroup *groups, const Setting *setting)
{
    Options *options = options_new(test_pool);
    const char *value = options_get(options, setting);
    /* The workbench has two lines of 78 for the name and the help. */
    Texts lines =
        text_wrap(test_pool,
                  pool_printf(test_pool, "%s: %s", setting->label ? setting->label : setting->name,
                              setting->help),
                  78);
    if (settings_find(groups, setting->name, NULL) != setting || !setting->help || lines.count > 3)
        fail_msg("--%s has a twin, or no help, or too much", setting->name);
    for (int i = 0; i < 60; i++) {
        Error error;
        if (!options_set(options, setting, value, &error))
            fail_msg("--%s: %s", setting->name, error.message);
        value = step(*setting, value, i < 20 ? 1 : -1);
    }
}

TEST(every_setting_has_its_own_name_a_help_and_valid_steps)
{
    for (size_t i = 0; study_at(i); i++) {
        const SettingGroup *groups = command_groups(test_pool, study_at(i));
        for (const SettingGroup *group = groups; group->settings; group++) {
            for (const Setting *setting = group->settings; setting->name; setting++)
                check_setting(groups, setting);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrows_land_on_round_values_and_stay_in_range),
        cmocka_unit_test(a_list_continues_in_even_steps),
        cmocka_unit_test(every_setting_has_its_own_name_a_help_and_valid_steps),
    };
    return RUN_TESTS(tests);
}
