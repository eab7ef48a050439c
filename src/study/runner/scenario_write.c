#include "pkcov/study/scenario.h"

#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "study/runner/scenario_format.h"

#include <zlib.h>

/* The CRC-32 of each regular file; a pipe cannot be read again. */
static const char *checksum_of(Pool *pool, Texts paths)
{
    enum {
        CHUNK = 1 << 16
    };
    unsigned char *chunk = pool_alloc(pool, CHUNK, 1);
    Texts sums = {0};
    for (size_t i = 0; i < paths.count; i++) {
        FILE *stream = file_is_regular(paths.items[i]) ? fopen(paths.items[i], "re") : NULL;
        if (!stream)
            continue;
        unsigned long sum = 0;
        for (size_t size; (size = fread(chunk, 1, CHUNK, stream)) > 0;)
            sum = crc32_z(sum, chunk, size);
        fclose(stream);
        texts_printf(pool, &sums, "crc32:%08lx", sum);
    }
    return texts_join(pool, sums, ",");
}

void scenario_check_inputs(const Scenario *scenario, Result *result)
{
    if (scenario->checksum && *scenario->checksum &&
        !text_same(scenario->checksum, checksum_of(result->pool, result->inputs)))
        texts_printf(result->pool, &result->notes,
                     "The data differ from those that %s was saved with, so the result may too.",
                     scenario->path);
}

static Texts values_of(Pool *pool, const Options *options, const Setting *setting)
{
    return text_split(pool, options_get(options, setting), "\n");
}

/* Defaults are written too, so that the file keeps its meaning if one changes. */
static void write_settings(Pool *pool, FILE *stream, const char *path, const Options *options,
                           const Setting *settings)
{
    for (const Setting *setting = settings; setting->name; setting++) {
        if (setting->unset && !options_given(options, setting) && setting->type == SETTING_FLAG)
            continue;
        Texts values = values_of(pool, options, setting);
        for (size_t i = 0; i < values.count; i++) {
            const char *value = values.items[i];
            if (names_a_file(setting, value, value))
                value = path_relative(pool, value, path);
            ini_write(stream, setting->name, value);
        }
    }
}

static bool reads_data(const Study *study)
{
    for (const SettingGroup *group = study->groups; group->settings; group++) {
        if (group->settings == data_settings)
            return true;
    }
    return false;
}

static void write_section(Pool *pool, FILE *stream, const char *path, const Scenario *scenario,
                          const Study *study)
{
    fprintf(stream, "\n[%s]\n", study->name);
    for (const SettingGroup *group = study->groups; group->settings; group++) {
        if (group->settings != data_settings)
            write_settings(pool, stream, path, scenario->options, group->settings);
    }
    /* What to show is saved, but not where: a rerun must not replace earlier results unasked. */
    for (const Setting *setting = export_settings; study == scenario->study && setting->name;
         setting++) {
        if (list_holds("format,table,figure", setting->name) &&
            options_given(scenario->options, setting))
            ini_write(stream, setting->name, options_get(scenario->options, setting));
    }
}

void scenario_write(FILE *stream, const char *path, const Scenario *scenario, Texts inputs)
{
    Pool *pool = pool_new();
    const char *checksum = checksum_of(pool, inputs);
    fprintf(stream, "[pkcov]\nformat = %d\nversion = %s\n", SCENARIO_FORMAT, PACKAGE_VERSION);
    ini_write(stream, "command", scenario->study->name);
    if (scenario->view)
        ini_write(stream, "view", scenario->view);
    if (*checksum)
        ini_write(stream, "checksum", checksum);
    if (scenario->view || reads_data(scenario->study)) {
        fputs("\n[data]\n", stream);
        write_settings(pool, stream, path, scenario->options, data_settings);
    }
    for (size_t i = 0; study_at(i); i++) {
        if (scenario->view || study_at(i) == scenario->study)
            write_section(pool, stream, path, scenario, study_at(i));
    }
    pool_free(pool);
}

const char *scenario_in_words(Pool *pool, const Scenario *scenario, const Result *result,
                              const Options *others)
{
    Texts words = {0};
    for (const SettingGroup *group = scenario->study->groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            const char *value = options_get(scenario->options, setting);
            Hint hint = result_hint(result, setting->name);
            if (strcmp(value, options_get(others, setting)) == 0)
                continue;
            value = *value ? value : hint.effective;
            texts_printf(pool, &words, "%s %s",
                         hint.label && !hint.line ? hint.label : setting_label(setting),
                         value ? setting_word(pool, setting, value) : "unset");
        }
    }
    return texts_join(pool, words, ", ");
}

static void add_option(Pool *pool, Texts *words, const Options *options, const Setting *setting)
{
    Texts values = values_of(pool, options, setting);
    for (size_t i = 0; i < values.count; i++) {
        if (setting->type != SETTING_FLAG)
            texts_printf(pool, words, "--%s %s", setting->name,
                         text_for_shell(pool, values.items[i]));
        else if (text_same(values.items[i], "yes"))
            texts_printf(pool, words, "--%s", setting->name);
        else
            texts_printf(pool, words, "--%s=%s", setting->name, values.items[i]);
    }
}

Texts scenario_command(Pool *pool, const Scenario *scenario)
{
    const Study *study = scenario->study;
    const Setting *data = &data_settings[0];
    const char *source = options_get(scenario->options, data);
    Texts words = {0};
    texts_printf(pool, &words, "pkcov %s", study->name);
    if (study->needs_data)
        texts_printf(pool, &words, "%s%s", source[0] == '-' && source[1] ? "./" : "",
                     text_for_shell(pool, source));
    for (const SettingGroup *group = command_groups(pool, study); group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            if ((setting != data || !study->needs_data) &&
                options_changed(scenario->options, setting))
                add_option(pool, &words, scenario->options, setting);
        }
    }
    return words;
}
