/* Typing a value for a setting, or picking one from its list. */
#include "pkcov/study/data.h"
#include "tui/knobs/knob.h"

#include <string.h>

static bool accept_setting(Workbench *bench, const char *text, Error *error)
{
    const Setting *setting = bench->editor.setting;
    const Overlay *list = &bench->overlay;
    const char *picked = list->pool ? cursor_tag(&list->cursor, &list->figure).key : NULL;
    const char *line = result_hint(bench->page->result, setting->name).line;
    double number;
    if (picked)
        text = picked;
    if (setting == data_settings && *text)
        bench_open_path(bench, text);
    else if (line && number_parse(text, &number))
        bench_set_line(bench, setting->name, line, pool_printf(bench->scratch, "%s%s", line, text));
    else
        return bench_change(bench, setting, setting_from_line(bench->scratch, setting, text),
                            error);
    return true;
}

static void suggest(Workbench *bench, const char *text)
{
    Knob knob = knob_of(bench, bench->editor.setting);
    Overlay *overlay = overlay_open(bench);
    Grid *grid = figure_table(&overlay->figure, pool_strdup(overlay->pool, knob.label), NULL);
    grid_add_heading(grid, "", NULL);
    grid_add(grid, cell_inked(cell_text("as typed"), INK_MUTED));
    for (size_t i = 0; i < knob.stops.count; i++) {
        const char *word = knob_word(bench->scratch, &knob, knob.stops.items[i]);
        if (!bench->editor.fresh && !text_find(word, text))
            continue;
        grid_add(grid, cell_text(pool_strdup(overlay->pool, word)));
        grid_tag(grid, pool_strdup(overlay->pool, knob.stops.items[i]), NULL);
    }
}

static void offer(Workbench *bench, const Setting *setting, const char *value)
{
    Pool *pool = bench->scratch;
    Knob knob = knob_of(bench, setting);
    bool repeated = setting->type == SETTING_REPEATED && (value || !knob.hint.line);
    Texts values = text_split(pool, options_get(bench->options, setting), "\n");
    if (!repeated && (value || knob.hint.line))
        values = text_split(pool, value ? value : knob.value, "\n");
    else if (repeated && (value || values.count > 0))
        texts_add(pool, &values, value ? value : "");
    Editor *editor =
        editor_open(bench, setting_label(setting), texts_join(pool, values, "; "), accept_setting);
    editor->setting = setting;
    editor->help = setting->help;
    editor->is_path = setting->type == SETTING_PATH;
    editor->fresh = !repeated && !value &&
                    (knob.kind == KNOB_CHOICE || knob.kind == KNOB_NUMBER ||
                     (setting->type != SETTING_NAMES && setting->type != SETTING_TEXT));
    if (editor->accept && knob.kind == KNOB_CHOICE && !value) {
        editor->suggest = suggest;
        suggest(bench, editor->text);
    }
}

void bench_edit_with(Workbench *bench, const char *setting, const char *value)
{
    const Setting *found = bench_setting(bench, setting);
    if (found)
        offer(bench, found, value);
}

static bool accept_line(Workbench *bench, const char *text, Error *error)
{
    Pool *pool = bench->scratch;
    const Setting *setting = bench->editor.setting;
    const char *start = bench->editor.start;
    Texts lines = text_split(pool, options_get(bench->options, setting), "\n");
    bench_adopt_preset(bench);
    return bench_change(bench, setting,
                        lines_replaced(pool, lines, start, pool_printf(pool, "%s%s", start, text)),
                        error);
}

void bench_edit_line(Workbench *bench, const char *setting, const char *start, const char *value)
{
    start = pool_strdup(bench->pool, start);
    Editor *editor =
        editor_open(bench, pool_strndup(bench->pool, start, strlen(start) - 1), value, accept_line);
    editor->setting = bench_setting(bench, setting);
    editor->start = start;
    editor->fresh = true;
    editor->help = "Type the new value, or nothing to take the line out.";
}

void bench_edit(Workbench *bench, const char *setting)
{
    bench_edit_with(bench, setting, NULL);
}
