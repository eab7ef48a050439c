/* Every numeric setting at its bounds gives all the outputs, or a refusal. */
#include "support/command.h"

#include "pkcov/study/study.h"

#include <string.h>

/* Small enough to be quick; the setting under test comes later, and wins. */
static const struct {
    const char *study, *arguments;
} small_jobs[] = {
    {"describe", "volunteers"},
    {"generate", "volunteers --format text --subjects 20"},
    {"compare", "volunteers --replicates 3"},
    {"select", "--replicates 50 --subjects 12 --correlation 0.5"},
    {"advise", "volunteers --pair WT,BSA --replicates 50"},
    {"fit", "theophylline --simulations 20"},
    {"search", "phenobarbital --where 'ID < 16' --bootstrap 2 --replicates 2"},
    {"exposure", "volunteers --value CL=5,V=50,omega2_CL=0.1 --subjects 20 --low 10 --high 40"},
    {"design", "volunteers --value CL=5,V=50,omega2_CL=0.1,sd_proportional=0.2 --effect "
               "CL:WT:power=1 --subjects 8 --replicates 2"},
};

static const char *every_output(const Study *study)
{
    Texts names = {0};
    for (const Output *output = study->outputs; output->name; output++)
        texts_add(test_pool, &names, output->name);
    return texts_join(test_pool, names, ",");
}

static size_t answers, refusals;

static void try_value(const Study *study, const char *arguments, const Setting *setting,
                      double value)
{
    const char *command = pool_printf(test_pool, "pkcov %s %s --%s %.17g --figure %s", study->name,
                                      arguments, setting->name, value, every_output(study));
    Outcome outcome = run_shell("%s", command);
    bool refused = outcome.status <= 2 && strstr(outcome.err, "pkcov: ");
    *(refused ? &refusals : &answers) += 1;
    if (outcome.status != 0 && !refused)
        fail_msg("%s\nended with %d: %s", command, outcome.status, outcome.err);
    assert_no_nan(pool_printf(test_pool, "%s\n%s%s", command, outcome.out, outcome.err));
}

TEST(every_number_can_take_its_bounds)
{
    for (size_t i = 0; i < COUNT_OF(small_jobs); i++) {
        const Study *study = study_find(small_jobs[i].study, NULL);
        for (const SettingGroup *group = study->groups; group->settings; group++) {
            for (const Setting *setting = group->settings; setting->name; setting++) {
                bool is_real = setting->type == SETTING_REAL || setting->type == SETTING_REALS;
                bool is_count = setting->type == SETTING_COUNT || setting->type == SETTING_COUNTS;
                if (is_real || is_count)
                    try_value(study, small_jobs[i].arguments, setting, setting->min);
                /* The greatest counts are only slow. */
                if (is_real)
                    try_value(study, small_jobs[i].arguments, setting, setting->max);
            }
        }
    }
    assert_true(answers > 4 * refusals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_can_take_its_bounds),
    };
    return RUN_TESTS(tests);
}
