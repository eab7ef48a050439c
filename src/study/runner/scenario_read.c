#include "pkcov/study/scenario.h"

#include "pkcov/base/number.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "study/model/origin.h"
#include "study/runner/scenario_format.h"

#include <assert.h>
#include <math.h>

bool scenario_apply(Pool *pool, const Ini *ini, const IniEntry *entry, const SettingGroup *groups,
                    Options *options, Error *error)
{
    const char *key = entry->key + strspn(entry->key, "-");
    const Setting *setting = settings_find(groups, strcmp(key, "o") ? key : "output", error);
    if (!setting)
        return ini_fail_at(ini, entry->line, error);
    const char *value = entry->value;
    const char *resolved = path_resolve(pool, value, ini->path);
    if (names_a_file(setting, value, resolved) ||
        (setting->type == SETTING_PATH && *value && export_setting(setting->name) == setting))
        value = strcmp(value, "-") ? resolved : value;
    if (setting->type != SETTING_REPEATED && options_given(options, setting))
        error_set(error, false, "it is given twice; keep one");
    else if (options_add(options, setting, value, error))
        return true;
    error_prefix(error, "%s: ", setting->name);
    return ini_fail_at(ini, entry->line, error);
}

/* The settings of every section called `name`. */
static bool read_section(Pool *pool, const Ini *ini, const char *name, const SettingGroup *groups,
                         Options *into, Error *error)
{
    Options *own = options_new(pool);
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        for (size_t i = 0; text_same(section->name, name) && i < section->count; i++) {
            if (!scenario_apply(pool, ini, &section->entries[i], groups, own, error))
                return false;
        }
    }
    options_merge(into, own);
    return true;
}

static bool read_header_entry(const IniEntry *entry, const Study *const *studies, Scenario *header,
                              Error *error)
{
    static const char *const keys[] = {"format", "command", "view", "checksum", "version", NULL};
    double format;
    if (texts_find(texts_of(keys), entry->key) < 0)
        return FAIL(error, "there is no key '%s' in [pkcov]; did you mean '%s'?", entry->key,
                    texts_nearest(texts_of(keys), entry->key));
    if (text_same(entry->key, "format")) {
        if (!number_parse(entry->value, &format) || format != floor(format) || format < 1 ||
            format > SCENARIO_FORMAT)
            return FAIL(error,
                        "this pkcov reads scenario formats up to %d, not '%s'; a higher one needs "
                        "a newer pkcov",
                        SCENARIO_FORMAT, entry->value);
        header->format = (int)format;
    }
    if (text_same(entry->key, "command"))
        return (header->study = study_among(studies, entry->value, error)) != NULL;
    if (text_same(entry->key, "view"))
        header->view = entry->value;
    if (text_same(entry->key, "checksum"))
        header->checksum = entry->value;
    return true;
}

/* Reads [pkcov] first, so that a newer format is named before any key that it may have added. */
static bool read_header(const Ini *ini, const Study *const *studies, Scenario *header, Error *error)
{
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        for (size_t i = 0; text_same(section->name, "pkcov") && i < section->count; i++) {
            if (!read_header_entry(&section->entries[i], studies, header, error))
                return ini_fail_at(ini, section->entries[i].line, error);
        }
    }
    return true;
}

static bool check_section_names(Pool *pool, const Ini *ini, const Study *const *studies,
                                Error *error)
{
    Texts names = text_split(pool, "pkcov,data", ",");
    for (size_t i = 0; studies[i]; i++)
        texts_add(pool, &names, studies[i]->name);
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        if (texts_find(names, section->name) >= 0)
            continue;
        if (list_holds("lesson,step", section->name))
            return FAIL(error, "%s is a lesson; open it with 'pkcov lessons'", ini->path);
        if (text_same(section->name, "table"))
            return FAIL(
                error,
                "%s is a published table; give it to 'pkcov generate', or to the view 'published'",
                ini->path);
        error_set(error, false, "there is no section [%s]; did you mean [%s]?", section->name,
                  texts_nearest(names, section->name));
        return ini_fail_at(ini, section->line, error);
    }
    return true;
}

/* Format 1 converted no units, so its typed volumes and clearances are in the data's own. */
static void migrate_from_format_1(Scenario *run)
{
    const SettingGroup *groups = run->study->groups;
    const Setting *fitted = settings_find(groups, "fitted", NULL);
    if (fitted && !options_given(run->options, fitted) &&
        (options_given(run->options, settings_find(groups, "value", NULL)) ||
         options_given(run->options, settings_find(groups, "fix", NULL))))
        options_set(run->options, fitted, RAW_VOLUMES, NULL);
}

static bool read_run(Pool *pool, const Ini *ini, const Study *study, Scenario *run, Error *error)
{
    run->study = study;
    run->options = options_copy(pool, run->options);
    if (!read_section(pool, ini, study->name, command_groups(pool, study), run->options, error))
        return false;
    if (run->format == 1)
        migrate_from_format_1(run);
    return true;
}

bool scenario_parse(Pool *pool, const Ini *ini, const Study *const *studies, ScenarioFile *file,
                    Error *error)
{
    Scenario header = {.options = options_new(pool), .path = ini->path};
    const SettingGroup data_groups[] = {{data_settings, 0}, {0}};
    if (!read_header(ini, studies, &header, error) ||
        !check_section_names(pool, ini, studies, error) ||
        !read_section(pool, ini, "data", data_groups, header.options, error))
        return false;

    const char *other = NULL;
    *file = (ScenarioFile){.whole = header};
    file->whole.options = options_copy(pool, header.options);
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        const Study *study = study_among(studies, section->name, NULL);
        Scenario run = header;
        if (!study || section != ini_section(ini, section->name))
            continue;
        if (!read_run(pool, ini, study, &run, error))
            return false;
        options_merge(file->whole.options, run.options);
        if (!header.study || header.study == study)
            PUSH(pool, file->runs, file->count) = run;
        else
            other = study->name;
    }
    if (file->count == 0 && !header.study && !ini_section(ini, "data"))
        return FAIL(error, "%s names no command; add a section such as [select]", ini->path);
    if (file->count == 0 && other)
        return FAIL(error, "%s names the command %s, but its settings are under [%s]", ini->path,
                    header.study->name, other);
    if (file->count == 0) {
        header.study = header.study ? header.study : studies[0];
        assert(header.study);
        PUSH(pool, file->runs, file->count) = header;
    }
    file->whole.study = file->runs[0].study;
    for (const SettingGroup *group = file->whole.study->groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++)
            options_reset(file->whole.options, setting);
    }
    options_merge(file->whole.options, file->runs[0].options);
    return true;
}
