#include "cli/arguments.h"
#include "cli/batch.h"
#include "cli/help.h"
#include "pkcov/base/files.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "pkcov/tui/launch.h"

#include <signal.h>
#include <string.h>

static bool unicode;

static bool run_scenario(Pool *pool, Scenario *scenario, Error *error)
{
    const SettingGroup *groups = command_groups(pool, scenario->study);
    if (!unicode)
        options_set(scenario->options, settings_find(groups, "ascii", NULL), "yes", NULL);
    return batch_run(pool, scenario, error);
}

/* The one operand of a command is its data. */
static bool take_data(const Study *study, Arguments *arguments, Error *error)
{
    const Setting *data = settings_find(study->groups, "data", NULL);
    Texts operands = arguments->operands;
    size_t allowed = data && !options_given(arguments->options, data);
    if (operands.count > allowed)
        return FAIL_USAGE(error, "unexpected '%s'; quote a value that has spaces",
                          operands.items[allowed]);
    if (operands.count > 0 && !options_set(arguments->options, data, operands.items[0], error))
        return false;
    return !study->needs_data || options_given(arguments->options, data) ||
           FAIL_USAGE(error, "%s needs DATA: a file, - or a bundled set such as hypertension",
                      study->name);
}

static bool run_command(Pool *pool, const Study *study, Texts words, Error *error)
{
    Arguments arguments;
    if (!arguments_parse(pool, words, command_groups(pool, study), &arguments, error))
        return false;
    if (arguments.help) {
        help_command(pool, study);
        return true;
    }
    return take_data(study, &arguments, error) &&
           run_scenario(pool, &(Scenario){study, arguments.options}, error);
}

static bool run_file(Pool *pool, Texts words, Error *error)
{
    /* Which options exist depends on the file, so it is found first. */
    size_t at = 0;
    while (at < words.count && !text_same(path_extension(words.items[at]), "ini"))
        at++;
    at = at < words.count && (at == 0 || words.items[0][0] == '-') ? at : 0;
    if (words.count == 0 || words.items[at][0] == '-')
        return FAIL_USAGE(error, "run needs a scenario file: pkcov run SCENARIO.ini [OPTIONS]");
    ScenarioFile file;
    if (!scenario_load(pool, words.items[at], &file, error))
        return false;
    for (size_t i = 0; i < file.count; i++) {
        Scenario *run = &file.runs[i];
        Arguments arguments;
        if (!arguments_parse(pool, words, command_groups(pool, run->study), &arguments, error))
            return false;
        if (arguments.operands.count > 1)
            return FAIL_USAGE(error, "unexpected '%s'", arguments.operands.items[1]);
        ExportSettings given = export_settings_of(pool, arguments.options);
        if (file.count > 1 && (given.output || given.plot || given.save))
            return FAIL_USAGE(error, "%s runs %zu commands; name each one's files in its section",
                              run->path, file.count);
        options_merge(run->options, arguments.options);
    }
    for (size_t i = 0; i < file.count; i++) {
        if (!run_scenario(pool, &file.runs[i], error))
            return false;
    }
    return true;
}

/* An operand that is neither a file nor a bundled set may be a mistyped command. */
static bool check_operand(Pool *pool, const char *operand, Error *error)
{
    Texts bundled = share_list(pool, "data", "csv");
    if (strcmp(operand, "-") == 0 || file_exists(operand) || texts_find(bundled, operand) >= 0)
        return true;
    if (strpbrk(operand, "./"))
        return FAIL(error, "cannot read %s: there is no such file", operand);
    Texts names = text_split(pool, "run,lessons", ",");
    for (size_t i = 0; study_at(i); i++)
        texts_add(pool, &names, study_at(i)->name);
    for (size_t i = 0; i < bundled.count; i++)
        texts_add(pool, &names, bundled.items[i]);
    return FAIL_USAGE(error, "'%s' is no command, file or bundled set; did you mean '%s'?", operand,
                      texts_nearest(names, operand));
}

static bool run_workbench(Pool *pool, Texts words, Error *error)
{
    const SettingGroup groups[] = {
        {launch_settings, 0}, {data_settings, 0}, {seed_settings, 0}, {0}};
    Arguments arguments;
    if (!arguments_parse(pool, words, groups, &arguments, error))
        return false;
    if (arguments.help) {
        help_overview(pool);
        return true;
    }
    const char *operand = arguments.operands.count ? arguments.operands.items[0] : NULL;
    if (operand && !check_operand(pool, operand, error))
        return false;
    if (arguments.operands.count > 1)
        return FAIL_USAGE(error, "unexpected '%s'; the command comes first",
                          arguments.operands.items[1]);
    ScenarioFile file = {.whole.options = options_new(pool)};
    if (operand && !(text_same(path_extension(operand), "ini")
                         ? scenario_load(pool, operand, &file, error)
                         : options_set(file.whole.options, data_settings, operand, error)))
        return false;
    options_merge(file.whole.options, arguments.options);
    Launch launch = {.scenario = file.whole};
    options_fill(pool, arguments.options, (const SettingGroup[]){groups[0], {0}}, &launch.settings);
    launch.settings.ascii |= !unicode;
    return workbench_launch(&launch, error);
}

static bool dispatch(Pool *pool, Texts words, Error *error)
{
    const char *first = words.count ? words.items[0] : "";
    Texts rest = {words.items + 1, words.count - 1};
    const Study *study = study_find(first, NULL);
    if (study)
        return run_command(pool, study, rest, error);
    if (strcmp(first, "run") == 0)
        return run_file(pool, rest, error);
    if (strcmp(first, "--version") == 0)
        return puts("pkcov " PACKAGE_VERSION) >= 0;
    return run_workbench(pool, words, error);
}

int main(int count, char **arguments)
{
    numeric_start();
    unicode = text_start();
    /* A write past the file size limit then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    Pool *pool = pool_new();
    Error error = {0};
    bool done = dispatch(pool, (Texts){(const char **)arguments + 1, count - 1}, &error);
    if (!done)
        fprintf(stderr, "pkcov: %s\n", text_printable(pool, error.message));
    pool_free(pool);
    if (done)
        return 0;
    return error.usage ? 2 : 1;
}
