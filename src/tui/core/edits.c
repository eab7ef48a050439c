/* Changing settings, and taking changes back. */
#include "tui/core/workbench.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "pkcov/study/studies.h"

#include <string.h>
#include <strings.h>

/* Results of other data would only mislead, and they hold those data in memory. */
static void install(Workbench *bench, Pool *pool, Options *options)
{
    if (strcmp(options_get(options, data_settings), options_get(bench->options, data_settings)) !=
            0 ||
        strcmp(options_get(options, study_settings), options_get(bench->options, study_settings)) !=
            0) {
        for (size_t i = 0; i < bench->page_count; i++) {
            result_free(bench->pages[i].result);
            bench->pages[i].result = NULL;
            memset(bench->pages[i].cursors, 0, sizeof bench->pages[i].cursors);
        }
    }
    /* Text from bench_get stays valid to the end of the key press. */
    pool_keep(bench->scratch, bench->option_pool);
    pool_free(bench->option_pool);
    bench->option_pool = pool;
    bench->options = options;
    bench_rerun(bench);
}

/* One key press is one step to undo, however many settings it changes. */
static void remember(Workbench *bench)
{
    if (bench->remembered)
        return;
    for (; bench->redo_count > 0; bench->redo_count--)
        pool_free(bench->undo[bench->undo_count + bench->redo_count - 1].pool);
    if (bench->undo_count == MAX_UNDO) {
        pool_free(bench->undo[0].pool);
        memmove(bench->undo, bench->undo + 1, --bench->undo_count * sizeof *bench->undo);
    }
    bench->undo[bench->undo_count].pool = pool_share(bench->option_pool);
    bench->undo[bench->undo_count++].options = bench->options;
    bench->remembered = true;
}

void bench_replace_options(Workbench *bench, const Options *options)
{
    Pool *pool = pool_new();
    remember(bench);
    install(bench, pool, options_copy(pool, options));
}

static void swap_with_history(Workbench *bench, size_t index)
{
    Pool *pool = bench->undo[index].pool;
    Options *options = bench->undo[index].options;
    bench->undo[index].pool = pool_share(bench->option_pool);
    bench->undo[index].options = bench->options;
    install(bench, pool, options);
}

void bench_undo(Workbench *bench)
{
    if (bench->undo_count == 0) {
        bench_say(bench, "There is no change to undo.");
        return;
    }
    bench->redo_count++;
    swap_with_history(bench, --bench->undo_count);
}

void bench_redo(Workbench *bench)
{
    if (bench->redo_count == 0) {
        bench_say(bench, "There is no change to redo.");
        return;
    }
    bench->redo_count--;
    swap_with_history(bench, bench->undo_count++);
}

/* Whether a setting is about a model, or what is done with it, rather than a population. */
static bool belongs_to_model(const Study *study, const Setting *setting)
{
    return settings_find(study->groups, study_settings->name, NULL) &&
           settings_find(generate_study.groups, setting->name, NULL) != setting;
}

/* Of those, the ones without a default are about a particular study. */
static void take_model(Options *options, const Options *from)
{
    for (size_t i = 0; study_at(i); i++) {
        for (const SettingGroup *group = study_at(i)->groups; group->settings; group++) {
            for (const Setting *setting = group->settings; setting->name; setting++) {
                if (belongs_to_model(study_at(i), setting) && !setting->initial)
                    options_set(options, setting, options_get(from, setting), NULL);
            }
        }
    }
}

void options_carry_model(Pool *pool, const Options *options, Options *other)
{
    take_model(other, options);
    if (!options_given(options, study_settings))
        data_become_study(pool, options, other);
}

/* A setting without a default is about particular data: columns, a model, a size. */
Options *options_for_other_data(Pool *pool, const Options *options, const char *data)
{
    Options *kept = options_copy(pool, options);
    for (size_t i = 0; study_at(i); i++) {
        const Study *study = study_at(i);
        bool reads_data = settings_find(study->groups, data_settings->name, NULL);
        for (const SettingGroup *group = study->groups; reads_data && group->settings; group++) {
            for (const Setting *setting = group->settings; setting->name; setting++) {
                if (!setting->initial || group->settings == data_settings)
                    options_reset(kept, setting);
            }
        }
    }
    options_set(kept, data_settings, data, NULL);
    return kept;
}

bool bench_change(Workbench *bench, const Setting *setting, const char *text, Error *error)
{
    Options *options = options_copy(bench->scratch, bench->options);
    if (!options_set(options, setting, text, error))
        return false;
    if (strcmp(options_get(options, setting), options_get(bench->options, setting)) == 0 &&
        !bench->stopped)
        return true;
    if (setting == data_settings)
        options = options_for_other_data(bench->scratch, bench->options, text);
    if (setting == study_settings) {
        take_model(options, options_new(bench->scratch));
        options_set(options, setting, text, NULL);
    }
    bench_replace_options(bench, options);
    return true;
}

void bench_open_next_study(Workbench *bench)
{
    const char *setting = *bench_get(bench, "study") ? "study" : "data";
    Texts sets = share_list(bench->scratch, "models", "ini");
    if (sets.count > 0)
        bench_set(bench, setting, texts_beside(sets, bench_get(bench, setting), 1));
}

void bench_set(Workbench *bench, const char *setting, const char *text)
{
    const Setting *found = bench_setting(bench, setting);
    Error error;
    if (found && !bench_change(bench, found, text, &error))
        bench_say(bench, "%s: %s", setting, error.message);
}

const char *lines_replaced(Pool *pool, Texts lines, const char *start, const char *line)
{
    Texts kept = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (strncasecmp(lines.items[i], start, strlen(start)) != 0)
            texts_add(pool, &kept, lines.items[i]);
    }
    if (line)
        texts_add(pool, &kept, line);
    return texts_join(pool, kept, "\n");
}

void bench_set_line(Workbench *bench, const char *setting, const char *start, const char *line)
{
    Texts lines = text_split(bench->scratch, bench_get(bench, setting), "\n,");
    bench_set(bench, setting, lines_replaced(bench->scratch, lines, start, line));
}

void bench_adopt_preset(Workbench *bench)
{
    bench_replace_options(bench, bench_scenario(bench->scratch, bench).options);
}
