/* Sliders, chips and ticks. */
#include "tui/knobs/knob.h"

#include <math.h>

enum {
    MOST_CHIP_ROWS = 3,
    FEW_NUMBERS = 4,
    LINE_SLIDER = 14
};

typedef struct {
    Area area;
    const Knob *knob;
    size_t index;
    bool current;
} Control;

/* `stop` is -1 where a click only picks the knob. */
static Style at_stop(const Control *control, Style style, int stop)
{
    style.item = 1 + control->index + (size_t)(stop + 1) * MAX_KNOBS;
    return style;
}

static void draw_slider(const Control *control, Area area)
{
    Ink ink = control->current ? INK_ACCENT : INK_PLAIN;
    double last = (double)control->knob->stops.count - 1;
    double place = knob_place(control->knob);
    int thumb = isnan(place) ? -(*control->knob->value != '\0')
                             : (int)lround(place / last * (area.width - 1));
    bool filled = control->knob->kind == KNOB_NUMBER;
    for (int x = 0; x < area.width; x++) {
        bool passed = filled && x < thumb;
        Style style = {x == thumb ? ink : !passed ? INK_FRAME : control->current ? ink : INK_MUTED};
        area_put(area, x, 0,
                 x == thumb ? L'●'
                 : passed   ? L'━'
                 : filled   ? L'─'
                            : L'┄',
                 at_stop(control, style, (int)lround(last * x / max_int(1, area.width - 1))));
    }
}

static Texts chips_of(const Knob *knob)
{
    return knob->kind == KNOB_TICKS ? knob->ticks : knob->stops;
}

/* In one row, two cells apart. */
static int chips_width(const Control *control)
{
    Texts items = chips_of(control->knob);
    int width = -2;
    for (size_t i = 0; i < items.count; i++)
        width +=
            text_width(knob_word(control->area.canvas->pool, control->knob, items.items[i])) + 2;
    return width;
}

/* Returns the rows that they take. */
static int draw_chips(const Control *control, Area area)
{
    const Knob *knob = control->knob;
    Pool *pool = area.canvas->pool;
    bool ticks = knob->kind == KNOB_TICKS;
    Texts items = chips_of(knob);
    Texts ticked = ticks ? knob_ticked(pool, knob) : (Texts){0};
    int x = 0, y = 0, width = chips_width(control);
    int gap = width > area.width && width - (int)items.count < area.width ? 1 : 2;
    for (size_t i = 0; i < items.count && y <= MOST_CHIP_ROWS; i++) {
        const char *word = knob_word(pool, knob, items.items[i]);
        if (x > 0 && x + text_width(word) > area.width) {
            x = 0;
            y++;
        }
        bool on = ticks ? texts_find(ticked, items.items[i]) >= 0
                        : text_same(items.items[i], knob->value);
        Style style = on ? chip_style(area.canvas, control->current ? INK_ACCENT : INK_MUTED)
                         : (Style){INK_MUTED};
        area_text(area, x, y, word, at_stop(control, style, (int)i));
        y += text_width(word) > area.width ? MOST_CHIP_ROWS : 0;
        x += text_width(word) + gap;
    }
    return y + 1;
}

/* The rows of its chips at that width; 0 if they would not do. */
static int chip_rows(const Control *control, int width)
{
    const Knob *knob = control->knob;
    Area nowhere = {control->area.canvas, .width = width};
    Texts ticked = knob_ticked(nowhere.canvas->pool, knob);
    bool few = knob->kind == KNOB_CHOICE ||
               (knob->kind == KNOB_NUMBER && knob->stops.count <= FEW_NUMBERS);
    bool offered = knob->kind == KNOB_TICKS || (few && texts_find(knob->stops, knob->value) >= 0);
    for (size_t i = 0; knob->kind == KNOB_TICKS && i < ticked.count; i++)
        offered &= texts_find(knob->ticks, ticked.items[i]) >= 0;
    int rows = offered ? draw_chips(control, nowhere) : 0;
    return rows <= (knob->setting == &show_setting ? MOST_CHIP_ROWS : 2) ? rows : 0;
}

static int draw_label(const Control *control, int room)
{
    Style style = {control->current ? INK_ACCENT : INK_PLAIN, .bold = control->current,
                   .reverse = control->current && control->area.canvas->look.colours == 0};
    return area_text(control->area, 0, 0,
                     text_abridged(control->area.canvas->pool, control->knob->label, room),
                     at_stop(control, style, -1));
}

static Style value_style(const Control *control)
{
    bool set = *control->knob->value;
    return at_stop(control, (Style){set ? INK_PLAIN : INK_MUTED, .bold = set}, -1);
}

static const char *value_text(const Control *control, int room)
{
    const Knob *knob = control->knob;
    Pool *pool = control->area.canvas->pool;
    const char *text = knob_word(pool, knob, knob->value);
    if (knob->kind == KNOB_TICKS && *knob->value && text_width(text) > room)
        return pool_printf(pool, "%zu ticked", knob_ticked(pool, knob).count);
    return text;
}

int knob_draw(Area area, const Knob *knob, size_t index, bool current, bool with_control)
{
    Control control = {area, knob, index, current};
    int label = text_width(knob->label), beside = area.width - label - 2;
    area_fill(area_part(area, 0, 0, area.width, 1), L' ', at_stop(&control, (Style){0}, -1));
    Area below = area_part(area, 0, 1, area.width, area.height);
    below.width = area.width;
    int width = chips_width(&control);
    if (width <= beside && chip_rows(&control, width) == 1) {
        draw_label(&control, label);
        draw_chips(&control, area_part(area, area.width - width, 0, width, 1));
        return 1;
    }
    int chips = with_control ? chip_rows(&control, area.width) : 0;
    if (chips) {
        draw_label(&control, area.width);
        return 1 + draw_chips(&control, below);
    }
    const char *value = value_text(&control, with_control ? area.width : beside);
    bool slides = with_control && knob->kind != KNOB_TICKS && knob->stops.count > 1;
    bool apart = with_control && text_width(value) > beside + 1 && knob->kind != KNOB_NUMBER;
    int room = knob->kind == KNOB_NUMBER && *knob->value ? area.width - text_width(value) - 1
                                                         : area.width * 2 / 3;
    int end = draw_label(&control, apart ? area.width : max_int(room, 4));
    Area place = apart ? area_take_top(&below, 1) : area_part(area, end + 1, 0, area.width, 1);
    area_text_right(place, place.width, 0, value, value_style(&control));
    if (slides)
        draw_slider(&control, below);
    return 1 + apart + slides;
}

void knob_draw_in_line(Area area, const Knob *knob, size_t index, bool current)
{
    Control control = {area, knob, index, current};
    area_fill(area, L' ', at_stop(&control, (Style){0}, -1));
    Area rest = area_part(area, draw_label(&control, area.width / 2) + 2, 0, area.width, 1);
    if (chip_rows(&control, rest.width) == 1) {
        draw_chips(&control, rest);
        return;
    }
    const char *value = value_text(&control, rest.width);
    int width = min_int(LINE_SLIDER, rest.width - max_int(text_width(value), 5) - 1);
    bool slides = knob->kind != KNOB_TICKS && knob->stops.count > 1 && width > 4;
    if (slides)
        draw_slider(&control, area_part(rest, 0, 0, width, 1));
    area_text(rest, slides ? width + 1 : 0, 0, value, value_style(&control));
}
