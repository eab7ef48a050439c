#include "cli/interactive.h"

#include "cli/arguments.h"
#include "cli/batch.h"
#include "pkcov/base/files.h"
#include "pkcov/lesson/handout.h"
#include "pkcov/lesson/progress.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "pkcov/tui/launch.h"

#include <string.h>

/* An operand that is neither a file nor a bundled set may be a mistyped command. */
static bool check_operand(Pool *pool, const char *operand, const Command *others, Error *error)
{
    Texts bundled = share_list(pool, "data", "csv");
    if (strcmp(operand, "-") == 0 || file_exists(operand) || texts_find(bundled, operand) >= 0)
        return true;
    if (strpbrk(operand, "./"))
        return FAIL(error, "cannot read %s: there is no such file", operand);
    Texts names = command_names(pool, others);
    texts_extend(pool, &names, bundled);
    return FAIL_USAGE(error, "'%s' is no command, file or bundled set; did you mean '%s'?", operand,
                      texts_nearest(names, operand));
}

static bool launch_with(Pool *pool, Launch *launch, const Options *given, Error *error)
{
    options_merge(launch->scenario.options, given);
    options_fill(pool, given, (const SettingGroup[]){{launch_settings, 0}, {0}}, &launch->settings);
    launch->settings.ascii |= !text_start();
    return workbench_launch(launch, error);
}

static bool take_operand(Pool *pool, const char *operand, Launch *launch, Error *error)
{
    ScenarioFile file;
    if (!text_same(path_extension(operand), "ini"))
        return options_set(launch->scenario.options, data_settings, operand, error);
    if (lesson_is_in(pool, operand)) {
        launch->lesson = operand;
        return true;
    }
    if (!scenario_load(pool, operand, &file, error))
        return false;
    launch->scenario = file.whole;
    return true;
}

/* Which options exist depends on the view, so it is found first. */
static const SettingGroup *groups_for(Pool *pool, Texts words, Error *error)
{
    static const SettingGroup own[] = {{launch_settings}, {data_settings}, {seed_settings}};
    const char *name = arguments_peek(words, "--view");
    LessonView view = {0};
    if (name && !view_for_lesson(name, &view, error))
        return NULL;
    SettingGroup *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        PUSH(pool, groups, count) = own[i];
    for (size_t i = 0; view.study && view.study->groups[i].settings; i++)
        PUSH(pool, groups, count) = view.study->groups[i];
    PUSH(pool, groups, count) = (SettingGroup){0};
    return groups;
}

/* Says so if a command would take the options that the workbench does not. */
static bool refuse_options(Pool *pool, Texts words, Error *error)
{
    Arguments arguments;
    for (size_t i = 0; study_at(i); i++) {
        if (arguments_parse(pool, words, study_at(i)->groups, &arguments, NULL))
            return FAIL_USAGE(error,
                              "these are options of a command: put one such as '%s' first, or "
                              "open the workbench with them by adding --view NAME",
                              study_at(i)->name);
    }
    return false;
}

bool interactive_open(Pool *pool, Texts words, const Command *others, Error *error)
{
    Arguments arguments;
    if (words.count > 0 && words.items[0][0] != '-' &&
        !check_operand(pool, words.items[0], others, error))
        return false;
    const SettingGroup *groups = groups_for(pool, words, error);
    if (!groups || !arguments_parse(pool, words, groups, &arguments, error))
        return refuse_options(pool, words, error);
    if (arguments.help) {
        help_overview(pool, others);
        return true;
    }
    Texts operands = arguments.operands;
    Launch launch = {.scenario.options = options_new(pool)};
    if (operands.count > 0 && texts_find(command_names(pool, others), operands.items[0]) >= 0 &&
        !file_exists(operands.items[0]))
        return FAIL_USAGE(error, "the command comes first: pkcov %s ...", operands.items[0]);
    if (!arguments_at_most(&arguments, 1, error))
        return false;
    if (operands.count > 0 && (!check_operand(pool, operands.items[0], others, error) ||
                               !take_operand(pool, operands.items[0], &launch, error)))
        return false;
    return launch_with(pool, &launch, arguments.options, error);
}

static bool write_handout(const Arguments *arguments, Error *error)
{
    Runner *runner = runner_new(all_studies, wording_as_option, 0);
    bool written = handout_write(runner, arguments->operands.items[0], view_for_lesson,
                                 arguments->options, error);
    runner_free(runner);
    return written;
}

bool interactive_lessons(Pool *pool, Texts words, Error *error)
{
    const SettingGroup opening[] = {
        {launch_settings, 0}, {student_settings, 0}, {handout_settings, 0}, {0}};
    Arguments arguments;
    if (arguments_parse(pool, words, command_groups(pool, &lessons_study), &arguments, NULL) &&
        arguments.operands.count == 0 && !arguments.help)
        return batch_run(pool, &(Scenario){&lessons_study, arguments.options}, error);
    if (!arguments_parse(pool, words, opening, &arguments, error))
        return false;
    if (arguments.help) {
        help_study(pool, &lessons_study);
        puts("\nWith a lesson's name or number: pkcov lessons NAME [OPTIONS]");
        help_options(pool, handout_settings);
        return true;
    }
    if (arguments.operands.count > 1)
        return FAIL_USAGE(error, "name one lesson at a time, and quote a name that has spaces");
    if (arguments.operands.count == 0)
        return FAIL_USAGE(error, "name the lesson to open; 'pkcov lessons' lists them");
    for (const Setting *setting = handout_settings; setting->name; setting++) {
        if (options_given(arguments.options, setting))
            return write_handout(&arguments, error);
    }
    Launch launch = {.scenario.options = options_new(pool), .lesson = arguments.operands.items[0]};
    return launch_with(pool, &launch, arguments.options, error);
}
