/* Typing a value for a setting. */
#include "tui/core/workbench.h"

#include "pkcov/study/data.h"

static bool accept_setting(Workbench *bench, const char *text, Error *error)
{
    const Setting *setting = bench->editor.setting;
    if (setting != data_settings || !*text)
        return bench_change(bench, setting, setting_from_line(bench->scratch, setting, text),
                            error);
    bench_open_path(bench, text);
    return true;
}

static void edit(Workbench *bench, const Setting *setting)
{
    Pool *pool = bench->scratch;
    Texts values = text_split(pool, options_get(bench->options, setting), "\n");
    bool repeated = setting->type == SETTING_REPEATED;
    if (repeated && values.count > 0)
        texts_add(pool, &values, "");
    Editor *editor =
        editor_open(bench, knob_label(setting), texts_join(pool, values, "; "), accept_setting);
    editor->setting = setting;
    editor->help = setting->help;
    editor->is_path = setting->type == SETTING_PATH;
    editor->fresh = !repeated && setting->type != SETTING_NAMES && setting->type != SETTING_TEXT;
}

void bench_edit(Workbench *bench, const char *setting)
{
    const Setting *found = bench_setting(bench, setting);
    if (found)
        edit(bench, found);
}
