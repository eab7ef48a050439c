/* A second data set beside DATA: the PK study, with its own way of being read. */
#include "pkcov/study/data.h"

#include <string.h>

const Setting study_settings[] = {
    {"study", "PK study", SETTING_PATH, offsetof(StudySettings, data), .unset = "the data",
     .argument = "DATA",
     .help =
         "The PK records to fit the model to, as a file or a bundled set. The data are then only "
         "the population that is dosed."},
    {"study-with", "study read with", SETTING_REPEATED, offsetof(StudySettings, reading),
     .argument = "SETTING=VALUE",
     .help = "A setting for reading the study, as 'where=AGE > 30' or 'map=DV=CONC'."},
    {0},
};

void data_become_study(Pool *pool, const Options *options, Options *into)
{
    Texts lines = {0};
    for (const Setting *setting = &data_settings[1]; setting->name; setting++) {
        Texts values = options_values(pool, options, setting);
        for (size_t i = 0; i < values.count && options_changed(options, setting); i++)
            texts_printf(pool, &lines, "%s=%s", setting->name, values.items[i]);
    }
    options_set(into, &study_settings[0], options_get(options, data_settings), NULL);
    options_set(into, &study_settings[1], texts_join(pool, lines, "\n"), NULL);
}

bool data_take_study(Pool *pool, Options *options, Error *error)
{
    for (const Setting *setting = data_settings; setting->name; setting++)
        options_reset(options, setting);
    options_set(options, data_settings, options_get(options, study_settings), NULL);
    Texts lines = options_values(pool, options, &study_settings[1]);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *value = line + strcspn(line, "=");
        const Setting *setting = settings_find((const SettingGroup[]){{&data_settings[1]}, {0}},
                                               text_trimmed(pool, line, value - line), error);
        if (!setting || !options_add(options, setting, value + (*value != '\0'), error))
            return FAIL_WITHIN(error, "{{study-with}} '%s': ", line);
    }
    return true;
}
