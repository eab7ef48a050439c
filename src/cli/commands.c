#include "cli/commands.h"
#include "pkcov/tui/launch.h"

#include "cli/arguments.h"
#include "cli/batch.h"
#include "cli/help.h"
#include "cli/interactive.h"
#include "pkcov/base/files.h"
#include "pkcov/study/export.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* The one operand of a study is its data. */
static bool take_data(const Study *study, Arguments *arguments, Error *error)
{
    const Setting *data = settings_find(study->groups, "data", NULL);
    if (!arguments_at_most(arguments, study->needs_data && !options_given(arguments->options, data),
                           error))
        return false;
    if (arguments->operands.count > 0 &&
        !options_set(arguments->options, data, arguments->operands.items[0], error))
        return false;
    return !study->needs_data || options_given(arguments->options, data) ||
           FAIL_USAGE(error, "%s needs DATA: a file, - or a bundled set such as hypertension",
                      study->name);
}

static bool run_study(Pool *pool, const Study *study, Texts words, Error *error)
{
    Arguments arguments;
    if (!arguments_parse(pool, words, command_groups(pool, study), &arguments, error))
        return false;
    if (arguments.help) {
        help_study(pool, study);
        return true;
    }
    return take_data(study, &arguments, error) &&
           batch_run(pool, &(Scenario){study, arguments.options}, error);
}

static bool override(Pool *pool, Texts words, Scenario *run, bool alone, Error *error)
{
    Arguments arguments;
    if (!arguments_parse(pool, words, command_groups(pool, run->study), &arguments, error) ||
        !arguments_at_most(&arguments, 1, error))
        return false;
    ExportSettings given = export_settings_of(pool, arguments.options);
    if (!alone && (given.output || given.plot || given.save))
        return FAIL_USAGE(error, "%s runs several commands; name each one's files in its section",
                          run->path);
    /* The saved table gives way to a figure that is to be printed. */
    if (given.figure && !given.plot)
        options_reset(run->options, export_setting("table"));
    options_merge(run->options, arguments.options);
    return true;
}

static bool run_scenario(Pool *pool, Texts words, Error *error)
{
    /* Which options exist depends on the file, so it is found first. */
    size_t at = 0;
    while (at < words.count && words.items[0][0] == '-' &&
           !text_same(path_extension(words.items[at]), "ini"))
        at++;
    if (at == words.count)
        return FAIL_USAGE(error, "run needs a scenario file: pkcov run SCENARIO.ini [OPTIONS]");
    ScenarioFile file;
    if (!scenario_load(pool, words.items[at], &file, error))
        return false;
    for (size_t i = 0; i < file.count; i++) {
        if (!override(pool, words, &file.runs[i], file.count == 1, error))
            return false;
    }
    for (size_t i = 0; i < file.count; i++) {
        if (!batch_run(pool, &file.runs[i], error))
            return FAIL_WITHIN(error, "%s, [%s]: ", words.items[at], file.runs[i].study->name);
    }
    return true;
}

/* Each figure is a bundled scenario. */
static bool write_paper_figures(Pool *pool, Texts words, Error *error)
{
    static const char *const formats[] = {"svg", "png", "pdf", NULL};
    const char *format = words.count == 2 ? words.items[1] : formats[0];
    if (words.count < 1 || words.count > 2 || words.items[0][0] == '-' ||
        texts_find(texts_of(formats), format) < 0)
        return FAIL_USAGE(error, "usage: pkcov figures FOLDER [svg|png|pdf]");
    const char *folder = words.items[0];
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return FAIL(error, "cannot make the folder %s: %s", folder, strerror(errno));
    Texts names = share_list(pool, "figures", "ini");
    for (size_t i = 0; i < names.count; i++) {
        const char *path = pool_printf(pool, "%s/%s.%s", folder, names.items[i], format);
        const char *line[] = {share_path(pool, pool_printf(pool, "figures/%s.ini", names.items[i])),
                              "--plot",
                              path,
                              "--table",
                              "none",
                              NULL};
        if (!run_scenario(pool, texts_of(line), error))
            return false;
        puts(text_printable(pool, path));
    }
    return true;
}

static bool list_views(Pool *pool, Texts words, Error *error)
{
    return run_study(pool, &views_study, words, error);
}

const Command other_commands[] = {
    {"run", "SCENARIO.ini", "any of the above, from a file; options override it", run_scenario},
    {"lessons", "[NAME]", "list the lessons, or open one by name, number or path",
     interactive_lessons},
    {"views", "", "list the workbench's views, for --view", list_views},
    {"figures", "FOLDER [svg|png|pdf]", "write every figure of both papers to a folder",
     write_paper_figures},
    {0},
};

bool command_run(Pool *pool, Texts words, Error *error)
{
    const char *first = words.count ? words.items[0] : "";
    Texts rest = {words.items + 1, words.count - 1};
    if (text_same(first, "help"))
        return command_run(
            pool,
            (Texts){(const char *[]){rest.count ? rest.items[0] : "--help", "--help"},
                    rest.count ? 2 : 1},
            error);
    if (study_find(first, NULL))
        return run_study(pool, study_find(first, NULL), rest, error);
    for (const Command *command = other_commands; command->name; command++) {
        if (!text_same(first, command->name))
            continue;
        if (command->run == interactive_lessons ||
            (texts_find(rest, "--help") < 0 && texts_find(rest, "-h") < 0))
            return command->run(pool, rest, error);
        printf("Usage: pkcov %s %s\n%s\n", command->name, command->operands, command->summary);
        return true;
    }
    if (strcmp(first, "--version") == 0)
        return puts("pkcov " PACKAGE_VERSION) >= 0;
    return interactive_open(pool, words, other_commands, error);
}
