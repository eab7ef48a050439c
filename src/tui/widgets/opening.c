/* The file picker, and opening what it picks. */
#include "tui/lesson/course.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "pkcov/study/export.h"
#include "pkcov/study/studies.h"

#include <stdlib.h>
#include <string.h>

static Page *page_for(Workbench *bench, const Scenario *scenario)
{
    Page *page = scenario->view ? bench_page(bench, scenario->view) : NULL;
    for (size_t i = 0; !page && scenario->study && i < bench->page_count; i++) {
        if (bench->pages[i].view->study == scenario->study)
            page = &bench->pages[i];
    }
    return page ? page : bench->page;
}

static void correct_reading(Workbench *bench)
{
    overlay_close(bench);
    bench_show(bench, "reading");
    bench_replace_options(bench, bench->chore.task.scenario.options);
    bench->page->focus = KNOBS;
}

static bool has_model(const Workbench *bench)
{
    bool has = options_given(bench->options, study_settings);
    for (size_t i = 0; i < bench->page_count; i++)
        has |= bench->pages[i].result && bench->pages[i].result->has_records;
    return has;
}

static void opened(Workbench *bench, const Result *result, const Error *error)
{
    static const Binding keys[] = {{'s', "change how it is read", NULL, correct_reading}, {0}};
    const Scenario *scenario = &bench->chore.task.scenario;
    if (error) {
        overlay_tell(bench, "Not opened", error->message);
        bench->overlay.keys = keys;
        if (!bench->page->result)
            bench_rerun(bench);
        return;
    }
    snprintf(bench->source, sizeof bench->source, "%s", result->source ? result->source : "");
    overlay_close(bench); /* a menu that was opened meanwhile is about the old view */
    if (bench->chore.only_data && !result->has_records && has_model(bench))
        options_carry_model(bench->scratch, bench->options, scenario->options);
    bench->remembered = bench->visits == 0; /* before the launch there is nothing to return to */
    bench_show(bench, scenario->view);
    bench_replace_options(bench, scenario->options);
    bench->remembered = false;
    for (size_t i = 0; i < result->notes.count && scenario->path; i++) {
        if (strstr(result->notes.items[i], scenario->path))
            bench_say(bench, "%s", result->notes.items[i]);
    }
}

void bench_open_scenario(Workbench *bench, const Scenario *scenario)
{
    Chore *chore = bench_new_chore(bench, "opening", options_get(scenario->options, data_settings));
    Options *options = options_copy(chore->pool, scenario->options);
    for (const Setting *setting = export_settings; setting->name; setting++)
        options_reset(options, setting);
    /* The first study only describes the data. Other inputs would add to a saved checksum. */
    chore->task.scenario = (Scenario){study_at(0), options, page_for(bench, scenario)->view->name};
    if (scenario->checksum && !strchr(scenario->checksum, ',')) {
        chore->task.scenario.path = pool_strdup(chore->pool, scenario->path);
        chore->task.scenario.checksum = pool_strdup(chore->pool, scenario->checksum);
    }
    chore->done = opened;
    bench_start_chore(bench);
}

void scenario_suit_run(Scenario *scenario)
{
    if (!control_is_in(options_get(scenario->options, data_settings)))
        return;
    scenario->view = scenario->view ? scenario->view : RUN_VIEW;
    options_set(scenario->options, settings_find(fit_study.groups, "keep", NULL), "yes", NULL);
}

void bench_open_path(Workbench *bench, const char *path)
{
    Pool *pool = bench->scratch;
    ScenarioFile file = {.whole.options = options_for_other_data(pool, bench->options, path)};
    Error error;
    if (lesson_is_in(pool, path)) {
        if (!course_open(bench, path, false, &error))
            overlay_tell(bench, "Not opened", error.message);
    } else if (text_same(path_extension(path), "ini") &&
               !scenario_load(pool, path, &file, &error)) {
        overlay_tell(bench, "Not opened", error.message);
    } else {
        if (!file.whole.path)
            scenario_suit_run(&file.whole);
        bench_open_scenario(bench, &file.whole);
        bench->chore.only_data = !file.whole.path;
    }
}

static void pick(Workbench *bench, const char *path)
{
    if (!file_exists(pool_printf(bench->scratch, "%s/.", path))) {
        bench_open_path(bench, path);
        return;
    }
    char *real = realpath(path, NULL);
    bench->folder = pool_strdup(bench->pool, real && !file_is_same(real, ".") ? real : ".");
    free(real);
    picker_open(bench);
}

static bool accept_path(Workbench *bench, const char *text, Error *error)
{
    if (!*text)
        return FAIL(error, "Type the path of a data file or a scenario, or a bundled set's name.");
    overlay_close(bench);
    pick(bench, text);
    return true;
}

static void type_path(Workbench *bench)
{
    Editor *editor = editor_open(bench, "open", "", accept_path);
    editor->is_path = true;
    editor->help = "A data file, a scenario (.ini), a folder, or the name of a bundled set.";
}

void picker_open(Workbench *bench)
{
    static const Binding keys[] = {{'/', "type a path", NULL, type_path}, {0}};
    Pool *pool = bench->scratch;
    Overlay *overlay = overlay_open(bench);
    overlay->choose = pick;
    overlay->keys = keys;
    overlay->by_initial = true;
    bool here = strcmp(bench->folder, ".") == 0;
    figure_table(&overlay->figure,
                 here ? "Open" : pool_printf(overlay->pool, "Open: %s", bench->folder),
                 "name,what");

    Entries sets = here ? bundled_sets(pool) : (Entries){0};
    for (const Entry *set = sets.items; set < sets.items + sets.count; set++)
        overlay_add(overlay, set->name, set->about, set->key);
    const char *prefix = here ? "" : pool_printf(pool, "%s/", bench->folder);
    overlay_add(overlay, "../", "the folder above", pool_printf(pool, "%s..", prefix));
    Texts names = folder_list(pool, bench->folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *kind = text_same(path_extension(name), "ini")                  ? "scenario"
                           : list_holds("mod,ctl,con,nmctl", path_extension(name)) ? "NONMEM run"
                                                                                   : "";
        overlay_add(overlay, name, strchr(name, '/') ? "folder" : kind,
                    pool_printf(pool, "%s%s%s", name[0] == '-' && here ? "./" : "", prefix, name));
    }
}
