/*
 * Run while building: prints the manual's option list ("manual") or the Bash completion
 * ("completion"), from the same tables as --help.
 */
#include "cli/commands.h"
#include "cli/help.h"
#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "pkcov/tui/launch.h"

#include <string.h>

static void print_roff(const char *text)
{
    fputs("\\&", stdout);
    while (*text) {
        wchar_t c = text_next(&text);
        if (c == L'-' || c == L'\\')
            fputs(c == L'-' ? "\\-" : "\\e", stdout);
        else
            printf(c < 0x7f ? "%c" : "\\[u%04X]", (int)c);
    }
    putchar('\n');
}

static void print_item(const char *term, const char *description)
{
    fputs(".TP\n.B\n", stdout);
    print_roff(term);
    print_roff(description);
}

static void print_options(Pool *pool, const Setting *settings)
{
    for (const Setting *setting = settings; setting->name; setting++)
        print_item(option_synopsis(pool, setting), option_description(pool, setting));
}

static void print_manual(Pool *pool)
{
    puts(".SS The workbench");
    print_options(pool, launch_settings);
    puts(".SS Every command");
    print_options(pool, export_settings);
    puts(".SS Wherever data are read");
    print_options(pool, data_settings);
    for (size_t i = 0; study_at(i); i++) {
        const Study *study = study_at(i);
        printf(".SS pkcov %s\n", study->name);
        for (const SettingGroup *group = study->groups; group->settings; group++) {
            if (group->settings != data_settings)
                print_options(pool, group->settings);
        }
        for (const Output *output = study->outputs; output->name; output++)
            print_item(
                pool_printf(pool, "--%s %s", output->is_table ? "table" : "figure", output->name),
                remedy_worded(pool, output->help, wording_as_option));
    }
}

static void print_words(const char *command, const char *after, const char *words)
{
    printf("        ['%s %s']='%s'\n", command, after, words);
}

static void print_completions(Pool *pool, const char *command, const SettingGroup *groups)
{
    Texts options = {0};
    for (const SettingGroup *group = groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            texts_printf(pool, &options, "--%s", setting->name);
            if (setting->choices)
                print_words(command, options.items[options.count - 1],
                            texts_join(pool, texts_of(setting->choices), " "));
        }
    }
    print_words(command, "--", texts_join(pool, options, " "));
}

static void print_completion_table(Pool *pool)
{
    const char *bundled = texts_join(pool, share_list(pool, "data", "csv"), " ");
    print_completions(pool, "pkcov",
                      (const SettingGroup[]){{launch_settings, 0}, {data_settings, 0}, {0}});
    print_words("pkcov", "pkcov",
                pool_printf(pool, "%s %s",
                            texts_join(pool, command_names(pool, other_commands), " "), bundled));
    print_completions(pool, "run", (const SettingGroup[]){{export_settings, 0}, {0}});
    for (size_t i = 0; study_at(i); i++) {
        const Study *study = study_at(i);
        Texts outputs[2] = {0};
        for (const Output *output = study->outputs; output->name; output++)
            texts_add(pool, &outputs[output->is_table], output->name);
        print_completions(pool, study->name, command_groups(pool, study));
        print_words(study->name, study->name, bundled);
        print_words(study->name, "--figure", texts_join(pool, outputs[false], " "));
        print_words(study->name, "--table", texts_join(pool, outputs[true], " "));
    }
}

int main(int count, char **arguments)
{
    text_start();
    Pool *pool = pool_new();
    if (count == 2 && strcmp(arguments[1], "manual") == 0)
        print_manual(pool);
    else
        print_completion_table(pool);
    pool_free(pool);
    return fflush(stdout) != 0;
}
