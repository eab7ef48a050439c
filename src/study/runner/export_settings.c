/* The settings that every command has. */
#include "pkcov/study/export.h"

const Setting export_settings[] = {
    {"format", .type = SETTING_CHOICE, .offset = offsetof(ExportSettings, format),
     .choices = (const char *const[]){"text", "csv", NULL},
     .help = "text is for people, csv for programs. The default is text, but csv for generate "
             "and for an output file named *.csv."},
    {"table", .type = SETTING_TEXT, .offset = offsetof(ExportSettings, table), .argument = "NAME",
     .help = "The table to write, or none. CSV defaults to the command's first."},
    {"figure", .type = SETTING_TEXT, .offset = offsetof(ExportSettings, figure), .argument = "NAME",
     .help = "The figure for {{plot}}; without {{plot}} it is drawn as text. Several, as a,b, "
             "go on one page."},
    {"output", .type = SETTING_PATH, .offset = offsetof(ExportSettings, output),
     .help = "Also -o. Writes to this file rather than to standard output."},
    {"plot", .type = SETTING_PATH, .offset = offsetof(ExportSettings, plot),
     .help = "Writes the figure to this .svg, .png or .pdf file."},
    {"bare", .type = SETTING_FLAG, .offset = offsetof(ExportSettings, bare),
     .help = "Leaves the settings and the command off the figure, as a paper needs."},
    {"save", .type = SETTING_PATH, .offset = offsetof(ExportSettings, save),
     .help = "Writes a scenario file that repeats this run, with the version of pkcov and a "
             "checksum of the data."},
    {"threads", .type = SETTING_COUNT, .offset = offsetof(ExportSettings, threads),
     .unset = "all cores", .min = 1, .max = MAX_THREADS,
     .help = "How many threads compute. It never changes a result."},
    {"ascii", .type = SETTING_FLAG, .offset = offsetof(ExportSettings, ascii),
     .help = "Draws lines and bars with ASCII characters only."},
    {0},
};

const Setting *export_setting(const char *name)
{
    return settings_find((const SettingGroup[]){{export_settings, 0}, {0}}, name, NULL);
}

ExportSettings export_settings_of(Pool *pool, const Options *options)
{
    ExportSettings settings;
    options_fill(pool, options, (const SettingGroup[]){{export_settings, 0}, {0}}, &settings);
    return settings;
}

const SettingGroup *command_groups(Pool *pool, const Study *study)
{
    SettingGroup *groups = NULL;
    size_t count = 0;
    for (const SettingGroup *group = study->groups; group->settings; group++)
        PUSH(pool, groups, count) = *group;
    PUSH(pool, groups, count) = (SettingGroup){.settings = export_settings};
    PUSH(pool, groups, count) = (SettingGroup){0};
    return groups;
}
