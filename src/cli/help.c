#include "cli/help.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "pkcov/tui/launch.h"

enum {
    WIDTH = 80,
    INDENT = 26
};

static const char *argument_of(Pool *pool, const Setting *setting)
{
    static const char *const by_type[] = {
        [SETTING_COUNT] = "N",       [SETTING_REAL] = "X",        [SETTING_COUNTS] = "N,...",
        [SETTING_REALS] = "X,...",   [SETTING_TEXT] = "TEXT",     [SETTING_PATH] = "FILE",
        [SETTING_NAMES] = "A,B,...", [SETTING_REPEATED] = "TEXT",
    };
    if (setting->argument)
        return setting->argument;
    if (setting->choices)
        return texts_join(pool, texts_of(setting->choices),
                          setting->type == SETTING_CHOICE ? "|" : ",");
    return by_type[setting->type];
}

const char *option_synopsis(Pool *pool, const Setting *setting)
{
    if (setting->type == SETTING_FLAG)
        return pool_printf(pool, "--%s", setting->name);
    return pool_printf(pool, "--%s %s", setting->name, argument_of(pool, setting));
}

const char *option_description(Pool *pool, const Setting *setting)
{
    const char *initial = setting->initial ? setting->initial : setting->unset;
    return pool_printf(pool, "%s%s%s", remedy_worded(pool, setting->help, wording_as_option),
                       setting->type == SETTING_REPEATED ? " Repeatable." : "",
                       initial ? pool_printf(pool, " Default: %s.", initial) : "");
}

static void print_entry(Pool *pool, const char *term, const char *description)
{
    int used = printf("  %s", term);
    Texts lines = text_wrap(pool, description, WIDTH - INDENT);
    if (used + 2 > INDENT) {
        putchar('\n');
        used = 0;
    }
    for (size_t i = 0; i < lines.count; i++, used = 0)
        printf("%*s%s\n", INDENT - used, "", lines.items[i]);
}

void help_options(Pool *pool, const Setting *settings)
{
    for (const Setting *setting = settings; setting->name; setting++)
        print_entry(pool, option_synopsis(pool, setting), option_description(pool, setting));
}

Texts command_names(Pool *pool, const Command *others)
{
    Texts names = {0};
    for (size_t i = 0; study_at(i); i++)
        texts_add(pool, &names, study_at(i)->name);
    for (const Command *command = others; command->name; command++)
        texts_add(pool, &names, command->name);
    return names;
}

void help_overview(Pool *pool, const Command *others)
{
    puts("pkcov: a workbench for covariates in population pharmacokinetics\n\n"
         "Usage: pkcov [DATA | SCENARIO.ini] [OPTIONS]   opens the workbench\n"
         "       pkcov COMMAND [DATA] [OPTIONS]\n\nCommands");
    for (size_t i = 0; study_at(i); i++) {
        const Study *study = study_at(i);
        print_entry(pool, pool_printf(pool, "%s%s", study->name, study->needs_data ? " DATA" : ""),
                    study->summary);
    }
    for (const Command *command = others; command->name; command++)
        print_entry(pool, pool_printf(pool, "%s %s", command->name, command->operands),
                    command->summary);
    puts("\nDATA is a file, - for standard input, or a bundled set:");
    print_entry(pool, "bundled", texts_join(pool, share_list(pool, "data", "csv"), ", "));
    puts("\nOptions of the workbench, besides those for reading data");
    help_options(pool, launch_settings);
    puts("\n'pkcov COMMAND --help' lists a command's options, tables and figures.");
}

static void print_outputs(Pool *pool, const Study *study, bool tables)
{
    puts(tables ? "\nTables (--table NAME)" : "\nFigures (--figure NAME)");
    for (const Output *output = study->outputs; output->name; output++) {
        if (output->is_table == tables)
            print_entry(pool, output->name, remedy_worded(pool, output->help, wording_as_option));
    }
}

void help_study(Pool *pool, const Study *study)
{
    printf("pkcov %s: %s\n\nUsage: pkcov %s%s [OPTIONS]\n\nOptions\n", study->name, study->summary,
           study->name, study->needs_data ? " DATA" : "");
    bool reads_data = false;
    for (const SettingGroup *group = study->groups; group->settings; group++) {
        reads_data |= group->settings == data_settings;
        if (group->settings != data_settings)
            help_options(pool, group->settings);
    }
    if (reads_data) {
        puts("\nReading the data");
        help_options(pool, data_settings);
    }
    puts("\nOutput");
    help_options(pool, export_settings);
    print_outputs(pool, study, true);
    print_outputs(pool, study, false);
}
