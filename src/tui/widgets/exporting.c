/* The export menu. An export is the equivalent command, run in the background. */
#include "tui/core/workbench.h"

#include "pkcov/base/files.h"
#include "pkcov/render/picture.h"
#include "pkcov/study/export.h"

#include <string.h>

static void set_export(Options *options, const char *name, const char *text)
{
    options_set(options, export_setting(name), text ? text : "", NULL);
}

static Scenario scenario_of_view(Pool *pool, const Workbench *bench)
{
    Scenario scenario = bench_scenario(pool, bench);
    set_export(scenario.options, "table", bench->page->view->table);
    return scenario;
}

static void show_command(Workbench *bench)
{
    Pool *pool = bench->scratch;
    Scenario scenario = scenario_of_view(pool, bench);
    Texts words = scenario_command(pool, &scenario);
    const char *text = words.items[0];
    int width = text_width(text);
    for (size_t i = 1; i < words.count; i++) {
        width += 1 + text_width(words.items[i]);
        bool breaks = width + 5 > bench->width;
        text = pool_printf(pool, "%s%s%s", text, breaks ? " \\\n  " : " ", words.items[i]);
        width = breaks ? 2 + text_width(words.items[i]) : width;
    }
    overlay_tell(bench, "The same from the command line", text);
}

static void exported(Workbench *bench, const Result *result, const Error *error)
{
    (void)result;
    if (error)
        overlay_tell(bench, "Not written", error->message);
    else
        bench_say(bench, "Wrote %s", bench->chore.task.path);
}

/* `bench->exporting` is a file extension, "bare", "worksheet", "key", or "csv:TABLE". */
static void prepare_export(Workbench *bench, const char *path)
{
    const char *what = bench->exporting;
    Chore *chore = bench_new_chore(bench, "writing", path);
    Task *task = &chore->task;
    task->scenario = scenario_of_view(chore->pool, bench);
    task->kind = strcmp(what, "ini") == 0 ? TASK_SAVE : TASK_EXPORT;
    task->pinned = bench->page->pinned;
    chore->done = exported;
    Options *options = task->scenario.options;
    if (task->kind == TASK_SAVE) {
        task->inputs = bench->page->result ? bench->page->result->inputs : (Texts){0};
    } else if (list_holds("worksheet,key", what)) {
        task->kind = TASK_HANDOUT;
        task->lesson = lesson_find(chore->pool, bench_selection(bench), NULL);
        task->find_view = bench->find_view;
        options_set(options, setting_in(handout_settings, "handout"), path, NULL);
        options_set(options, setting_in(handout_settings, "answers"),
                    strcmp(what, "key") == 0 ? "yes" : "", NULL);
    } else if (strchr(what, ':')) {
        set_export(options, "table", strchr(what, ':') + 1);
        set_export(options, "format", "csv");
        set_export(options, "output", path);
    } else {
        bool text = strcmp(what, "txt") == 0;
        set_export(options, "table", text ? NULL : "none");
        set_export(options, "figure", bench->panes[pane_current(bench)].name);
        set_export(options, "format", "text");
        set_export(options, "bare", strcmp(what, "bare") == 0 ? "yes" : NULL);
        set_export(options, text ? "output" : "plot", path);
    }
}

static void replace_file(Workbench *bench, const char *path)
{
    if (bench->progress[LANE_CHORE].running) {
        bench_say(bench, "Still %s; export again after that.", bench->chore.doing);
        return;
    }
    prepare_export(bench, path);
    bench_start_chore(bench);
}

static bool accept_name(Workbench *bench, const char *path, Error *error)
{
    if (!*path || strcmp(path, "-") == 0 || file_is_same(path, "/dev/stdout"))
        return FAIL(error, "Type the name of the file to write.");
    if (list_holds("svg,png,pdf,bare", bench->exporting) && !picture_check_path(path, error))
        return false;
    if (!file_exists(path)) {
        replace_file(bench, path);
        return true;
    }
    Overlay *overlay = overlay_open(bench);
    figure_table(&overlay->figure, pool_printf(overlay->pool, "%s exists. Replace it?", path),
                 "key,answer");
    overlay_add(overlay, "n", "No, keep it", NULL);
    overlay_add(overlay, "y", "Yes, replace it", path);
    overlay->choose = replace_file;
    overlay->hotkeys = true;
    return true;
}

static void choose_export(Workbench *bench, const char *what)
{
    if (strcmp(what, "command") == 0) {
        show_command(bench);
        return;
    }
    snprintf(bench->exporting, sizeof bench->exporting, "%s", what);
    const char *table = strchr(what, ':');
    const View *view = bench->page->view;
    const char *extension = table ? study_output(view->study, table + 1, NULL)->extension : what;
    extension = strcmp(what, "bare") == 0 ? "pdf" : extension;
    const char *name = list_holds("worksheet,key", what)
                           ? pool_printf(bench->scratch, "%s-%s.pdf", bench_selection(bench), what)
                           : pool_printf(bench->scratch, "%s.%s", table ? table + 1 : view->name,
                                         extension ? extension : "csv");
    Editor *editor = editor_open(bench, "write to", name, accept_name);
    editor->is_path = editor->fresh = true;
    editor->help = "The file to write. You will be asked before anything is replaced.";
}

static void add_table(Overlay *overlay, const char *hotkey, const Output *output)
{
    Pool *pool = overlay->pool;
    overlay_add(overlay, hotkey, pool_printf(pool, "Table %s: %s", output->name, output->help),
                pool_printf(pool, "csv:%s", output->name));
}

static void simulated(Workbench *bench, const Result *result, const Error *error)
{
    if (error) {
        overlay_tell(bench, "Not simulated", error->message);
        return;
    }
    overlay_close(bench);
    bench_show(bench, "estimates");
    bench_set(bench, "study", "");
    bench_set(bench, "study", bench->chore.task.path);
    for (size_t i = 0; i < result->chosen.count; i++) {
        const char *line = result->chosen.items[i], *value = strchr(line, '=');
        bench_set(bench, pool_strndup(bench->scratch, line, value - line), value + 1);
    }
    bench->remembered = false;
}

void bench_fit_playground(Workbench *bench)
{
    Error error;
    const char *path = state_path(bench->scratch, "synthetic.csv", &error);
    if (!path) {
        overlay_tell(bench, "Not simulated", error.message);
    } else if (!bench->progress[LANE_CHORE].running) {
        snprintf(bench->exporting, sizeof bench->exporting, "csv:records");
        prepare_export(bench, path);
        bench->chore.done = simulated;
        bench_start_chore(bench);
    }
}

void export_menu_open(Workbench *bench)
{
    const View *view = bench->page->view;
    if (view->study == &lessons_study && !bench_selection(bench))
        return;
    Overlay *overlay = overlay_open(bench);
    overlay->choose = choose_export;
    overlay->hotkeys = true;
    figure_table(&overlay->figure, "Export", "key,what");
    if (view->study == &lessons_study) {
        overlay_add(overlay, "c", "Your answers in all lessons, as CSV for the lecturer",
                    "csv:answers");
        overlay_add(overlay, "w", "This lesson as a worksheet (PDF)", "worksheet");
        overlay_add(overlay, "a", "The worksheet's key, with the answers (PDF)", "key");
        return;
    }
    Figure shown = {0};
    pane_figure(bench, pane_current(bench), &shown);
    const char *figure =
        pool_printf(overlay->pool, "\"%s\"", shown.title ? shown.title : "The figure");
    overlay->figure.caption = "Tab, before this menu, picks another figure.";
    const Output *own = view->table ? study_output(view->study, view->table, NULL) : NULL;
    if (own)
        add_table(overlay, "c", own);
    overlay_add(overlay, "s", pool_printf(overlay->pool, "%s as SVG", figure), "svg");
    overlay_add(overlay, "p", pool_printf(overlay->pool, "%s as PNG", figure), "png");
    overlay_add(overlay, "d", pool_printf(overlay->pool, "%s as PDF", figure), "pdf");
    overlay_add(overlay, "b", "The same for a paper: bare of the settings and the command", "bare");
    overlay_add(overlay, "t", pool_printf(overlay->pool, "%s as text", figure), "txt");
    overlay_add(overlay, "i", "Scenario (INI): every setting, to open again or for pkcov run",
                "ini");
    overlay_add(overlay, "m", "Command line that gives the same numbers", "command");
    for (const Output *output = view->study->outputs; output->name; output++) {
        if (output->is_table && output != own)
            add_table(overlay, "", output);
    }
}
