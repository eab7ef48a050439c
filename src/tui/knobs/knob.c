#include "tui/knobs/knob.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const Setting show_setting = {"show", .type = SETTING_CHOICE};

static Knob show_knob(Workbench *bench)
{
    Knob knob = {&show_setting, KNOB_CHOICE, "show", bench->page->view->shows};
    for (const Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        if (pages_share_title(page, bench->page))
            texts_add(bench->scratch, &knob.stops, page->view->shows);
    }
    return knob;
}

/* Of a repeated setting, what follows `start` on the line that begins with it. */
static const char *line_value(Pool *pool, const char *lines, const char *start)
{
    Texts values = text_split(pool, lines, "\n");
    for (size_t i = 0; i < values.count; i++) {
        if (strncasecmp(values.items[i], start, strlen(start)) == 0)
            return values.items[i] + strlen(start);
    }
    return "";
}

static bool is_numeric(const Setting *setting, Hint hint, const char *value)
{
    double number;
    return setting->type == SETTING_COUNT || setting->type == SETTING_REAL || hint.line ||
           (((setting->type == SETTING_TEXT && setting->max > 0) ||
             (setting->type == SETTING_COUNTS && setting->stops)) &&
            number_parse(value, &number));
}

Knob knob_of(Workbench *bench, const Setting *setting)
{
    if (setting == &show_setting)
        return show_knob(bench);
    Pool *pool = bench->scratch;
    Hint hint = result_hint(bench->page->result, setting->name);
    Knob knob = {setting, .label = hint.label ? hint.label : setting_label(setting), .hint = hint};
    knob.value = options_get(bench->options, setting);
    const View *view = bench->page->view;
    if (!*knob.value && setting->type != SETTING_REPEATED &&
        list_holds(view->preset.setting, setting->name))
        knob.value = view->preset.value;
    if (hint.line)
        knob.value = line_value(pool, knob.value, hint.line);
    if (!*knob.value && hint.effective)
        knob.value = hint.effective;
    knob.ticks = setting->type == SETTING_CHOICES ? texts_of(setting->choices) : hint.ticks;
    if (is_numeric(setting, hint, knob.value)) {
        knob.kind = KNOB_NUMBER;
        knob.stops = setting_numbers(pool, setting, hint.stops);
        return knob;
    }
    Texts stops = setting_stops(pool, setting, hint.stops);
    /* Unset is no stop of its own, if it amounts to another. */
    bool named = hint.effective && texts_find(stops, hint.effective) >= 0;
    for (size_t i = 0; i < stops.count; i++) {
        if (*stops.items[i] || !named)
            texts_add(pool, &knob.stops, stops.items[i]);
    }
    if (setting->type == SETTING_FLAG)
        knob.value = list_holds("yes,true,on,1", knob.value) ? "yes" : "no";
    knob.kind = knob.ticks.count ? KNOB_TICKS : knob.stops.count > 1 ? KNOB_CHOICE : KNOB_TEXT;
    return knob;
}

const char *knob_word(Pool *pool, const Knob *knob, const char *value)
{
    double number;
    if (!*value)
        return knob->setting->unset ? knob->setting->unset : "none";
    if (knob->hint.unit && number_parse(value, &number))
        return pool_printf(pool, "%s %s", value, knob->hint.unit);
    return setting_word(pool, knob->setting, value);
}

double knob_place(const Knob *knob)
{
    double value, below = NAN;
    if (knob->kind != KNOB_NUMBER)
        return texts_find(knob->stops, knob->value) < 0
                   ? NAN
                   : (double)texts_find(knob->stops, knob->value);
    if (!number_parse(knob->value, &value))
        return NAN;
    for (size_t i = 0; i < knob->stops.count; i++) {
        double stop = NAN;
        number_parse(knob->stops.items[i], &stop);
        if (value <= stop)
            return i ? (double)i - (stop - value) / (stop - below) : 0;
        below = stop;
    }
    return (double)knob->stops.count - 1;
}

void knob_set(Workbench *bench, const Knob *knob, const char *value)
{
    const char *line = knob->hint.line;
    if (knob->setting != &show_setting) {
        if (line)
            bench_set_line(bench, knob->setting->name, line,
                           *value ? pool_printf(bench->scratch, "%s%s", line, value) : NULL);
        else
            bench_set(bench, knob->setting->name, value);
        return;
    }
    for (Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        if (pages_share_title(page, bench->page) && text_same(page->view->shows, value)) {
            page->focus = KNOBS;
            page->knob = 0;
            bench_show_page(bench, page);
        }
    }
}

void knob_turn(Workbench *bench, const Knob *knob, int direction)
{
    Pool *pool = bench->scratch;
    const Setting *setting = knob->setting;
    if (knob->kind == KNOB_NUMBER)
        knob_set(bench, knob,
                 setting_step_number(pool, setting, knob->value, knob->hint.stops, direction));
    else if (knob->stops.count > 1)
        knob_set(bench, knob, texts_beside(knob->stops, knob->value, direction));
    else
        bench_say(bench, "Press Enter to %s for %s.",
                  knob->kind == KNOB_TICKS ? "tick items" : "type a value", knob->label);
}

Texts knob_ticked(Pool *pool, const Knob *knob)
{
    if (text_same(knob->value, "all") && texts_find(knob->ticks, "all") < 0)
        return knob->ticks;
    return text_same(knob->value, "none") ? (Texts){0} : text_split(pool, knob->value, ",\n");
}

/* Whether two relations, as CL:WT:power, differ at most in their form. */
static bool are_alternatives(Pool *pool, const char *a, const char *b)
{
    Texts first = text_split(pool, a, ":"), second = text_split(pool, b, ":");
    return first.count > 1 && second.count > 1 && text_same(first.items[0], second.items[0]) &&
           text_same(first.items[1], second.items[1]);
}

void knob_tick(Workbench *bench, const Knob *knob, const char *item)
{
    Pool *pool = bench->scratch;
    Texts before = knob_ticked(pool, knob), after = {0};
    for (size_t i = 0; i < before.count; i++) {
        if (!text_same(before.items[i], item) &&
            !(knob->hint.one_form && are_alternatives(pool, before.items[i], item)))
            texts_add(pool, &after, before.items[i]);
    }
    if (texts_find(before, item) < 0)
        texts_add(pool, &after, item);
    /* Empty would be the default, which may well tick something. */
    if (after.count == 0 && texts_find(knob->stops, "none") >= 0)
        texts_add(pool, &after, "none");
    if (after.count == 0 && (knob->setting->initial || knob->hint.effective))
        bench_say(bench, "Leave at least one ticked.");
    else
        knob_set(bench, knob,
                 texts_join(pool, after, knob->setting->type == SETTING_REPEATED ? "\n" : ","));
}
