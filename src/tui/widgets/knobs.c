/* The pane of settings. */
#include "tui/core/workbench.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"

#include <string.h>

typedef struct {
    const Setting **items;
    size_t count;
} Knobs;

static void add_knob(Pool *pool, Knobs *knobs, const Setting *setting)
{
    for (size_t i = 0; i < knobs->count; i++) {
        if (knobs->items[i] == setting)
            return;
    }
    if (setting)
        PUSH(pool, knobs->items, knobs->count) = setting;
}

static void add_table(Pool *pool, Knobs *knobs, const Setting *settings)
{
    for (; settings->name; settings++)
        add_knob(pool, knobs, settings);
}

/* The view's own, then on request the study's others, with those for reading data last. */
static Knobs knobs_of(Workbench *bench)
{
    const View *view = bench->page->view;
    Pool *pool = bench->scratch;
    Knobs knobs = {0};
    Texts names = text_split(pool, view->knobs, ",");
    for (size_t i = 0; i < names.count; i++)
        add_knob(pool, &knobs, settings_find(view->study->groups, names.items[i], NULL));
    if (!bench->all_knobs)
        return knobs;
    for (const SettingGroup *group = view->study->groups; group->settings; group++) {
        if (group->settings != data_settings)
            add_table(pool, &knobs, group->settings);
    }
    if (settings_find(view->study->groups, data_settings->name, NULL))
        add_table(pool, &knobs, data_settings);
    return knobs;
}

const Setting *knob_current(Workbench *bench)
{
    Knobs knobs = knobs_of(bench);
    if (knobs.count == 0)
        return NULL;
    return knobs.items[clamp_int(bench->page->knob, 0, (int)knobs.count - 1)];
}

int knobs_height(Workbench *bench)
{
    return 1 + (int)knobs_of(bench).count;
}

static Hint hint_for(const Workbench *bench, const Setting *setting)
{
    return result_hint(bench->page->result, setting->name);
}

static bool can_step(const Workbench *bench, const Setting *setting)
{
    return setting_has_steps(setting) || hint_for(bench, setting).stops.count > 0;
}

static const char *value_text(Workbench *bench, const Setting *setting)
{
    const char *value = options_get(bench->options, setting);
    const char *effective = hint_for(bench, setting).effective;
    if (setting->type == SETTING_PATH && *value)
        return path_name(value);
    if (*value)
        return texts_join(bench->scratch, text_split(bench->scratch, value, "\n"), "; ");
    if (effective)
        return effective;
    return setting->unset ? setting->unset : "none";
}

static void draw_knob(Workbench *bench, Area area, const Setting *setting, int label_width,
                      int knob)
{
    bool current = bench->page->focus == KNOBS && knob == bench->page->knob;
    size_t item = knob + 1;
    bool changed = options_changed(bench->options, setting);
    Style accent = {.ink = INK_ACCENT, .bold = true, .item = item};
    Style plain = {.item = item};
    Style value = {.bold = changed, .item = item};
    bool arrows = current && can_step(bench, setting);
    area_fill(area, L' ', plain);
    if (current)
        area_put(area, 0, 0, L'▸', accent);
    area_text(area_part(area, 1, 0, label_width, 1), 0, 0, knob_label(setting),
              current ? accent : plain);
    if (current)
        value = (Style){.ink = INK_ACCENT, .reverse = true, .bold = true, .item = item};
    else if (!*options_get(bench->options, setting) && !hint_for(bench, setting).effective)
        value.ink = INK_MUTED;
    int x = label_width + 2;
    int end = area_text(area_part(area, 0, 0, area.width - arrows, 1), x, 0,
                        value_text(bench, setting), value);
    if (arrows) {
        area_put(area, x - 1, 0, L'‹', accent);
        area_put(area, end, 0, L'›', accent);
    }
}

void knobs_draw(Workbench *bench, Area area)
{
    Page *page = bench->page;
    Knobs knobs = knobs_of(bench);
    int count = (int)knobs.count;
    Area rule = area_take_top(&area, 1);
    bench->knob_area = area;
    page->knob = clamp_int(page->knob, 0, count - 1);
    page->knob_top = clamp_int(clamp_int(page->knob_top, page->knob - area.height + 1, page->knob),
                               0, count - area.height);
    const char *place = pool_printf(bench->scratch, "%d/%d", page->knob + 1, count);
    draw_rule(rule, bench->all_knobs ? "All settings" : "Settings",
              count > area.height ? place : NULL, page->focus == KNOBS);

    int label_width = 0;
    for (int i = 0; i < count; i++)
        label_width = max_int(label_width, text_width(knob_label(knobs.items[i])) + 1);
    label_width = min_int(label_width, area.width * 3 / 5);
    for (int knob = page->knob_top; knob < count && area.height > 0; knob++)
        draw_knob(bench, area_take_top(&area, 1), knobs.items[knob], label_width, knob);
}

void knobs_draw_in_line(Workbench *bench, Area area)
{
    Knobs knobs = knobs_of(bench);
    int width = area.width / max_int(1, (int)knobs.count);
    bench->knob_area = area;
    for (int i = 0; i < (int)knobs.count; i++)
        draw_knob(bench, area_part(area, i * width, 0, width, 1), knobs.items[i],
                  text_width(knob_label(knobs.items[i])) + 1, i);
}

static void turn(Workbench *bench, const Setting *setting, int direction)
{
    if (!can_step(bench, setting)) {
        bench_say(bench, "Press Enter to type a value for %s.", knob_label(setting));
        return;
    }
    Hint hint = hint_for(bench, setting);
    const char *value = options_get(bench->options, setting);
    if (!*value && hint.effective)
        value = hint.effective;
    /* Of several values only the last one turns. */
    const char *last = strrchr(value, '\n');
    const char *earlier = pool_strndup(bench->scratch, value, last ? last + 1 - value : 0);
    value += strlen(earlier);
    const char *next = setting_step(bench->scratch, setting, value, hint.stops, direction);
    /* Unset would amount to the value that is showing already. */
    if (!*next && hint.effective && !*options_get(bench->options, setting))
        next = setting_step(bench->scratch, setting, next, hint.stops, direction);
    bench_set(bench, setting->name, pool_printf(bench->scratch, "%s%s", earlier, next));
}

void knobs_move(Workbench *bench, int key)
{
    Page *page = bench->page;
    const Setting *setting = knob_current(bench);
    int count = (int)knobs_of(bench).count;
    if (!setting)
        return;
    if (key == PRESS_LEFT || key == PRESS_RIGHT)
        turn(bench, setting, key == PRESS_LEFT ? -1 : 1);
    else if (key == PRESS_UP || key == PRESS_DOWN)
        page->knob = (page->knob + count + (key == PRESS_UP ? -1 : 1)) % count;
    else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
        page->knob += (key == PRESS_PAGE_UP ? -1 : 1) * bench->knob_area.height;
    else if (key == PRESS_HOME || key == PRESS_END)
        page->knob = key == PRESS_HOME ? 0 : count;
    page->knob = clamp_int(page->knob, 0, count - 1);
}

void knobs_point_at(Workbench *bench, const Setting *setting)
{
    Knobs knobs = knobs_of(bench);
    for (size_t i = 0; i < knobs.count; i++)
        bench->page->knob = knobs.items[i] == setting ? (int)i : bench->page->knob;
}

static bool find_knob(Workbench *bench, const char *text)
{
    Knobs knobs = knobs_of(bench);
    for (size_t i = 1; i <= knobs.count; i++) {
        size_t knob = (bench->page->knob + i) % knobs.count;
        if (strcasestr(knobs.items[knob]->name, text) ||
            strcasestr(knob_label(knobs.items[knob]), text)) {
            bench->page->knob = (int)knob;
            return true;
        }
    }
    return false;
}

bool knobs_find(Workbench *bench, const char *text)
{
    if (find_knob(bench, text))
        return true;
    bool shown_all = bench->all_knobs;
    bench->all_knobs = true;
    bool found = find_knob(bench, text);
    bench->all_knobs = shown_all || found;
    return found;
}
