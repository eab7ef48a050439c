/* Bar charts and forest plots in cells. */
#include "render/kinds.h"
#include "render/terminal/series.h"

#include <math.h>

static const Style muted = {.ink = INK_MUTED};

static int x_of(Area area, Scale scale, double value)
{
    return clamp_int(cell_at(scale_place(scale, value), area.width), 0, area.width - 1);
}

static void fill_between(Area area, int from, int to, wchar_t glyph, Style style)
{
    for (int x = from; x <= to; x++)
        put_mark(area, x, 0, style.ink, glyph);
}

static void draw_bar(Area area, Scale scale, const Bar *bar, wchar_t glyph)
{
    int zero = x_of(area, scale, 0);
    int end = x_of(area, scale, bar->value);
    if (bar->more > 0)
        fill_between(area, end, x_of(area, scale, bar->value + bar->more),
                     area.canvas->look.colours ? glyph : L'░', (Style){INK_ACCENT});
    /* A bar of no length still shows where it starts. */
    if (fabs(scale_place(scale, bar->value) - scale_place(scale, 0)) * area.width < 0.3)
        put_mark(area, zero, 0, bar->ink, L'▏');
    else
        fill_between(area, min_int(zero, end), max_int(zero, end), glyph, (Style){bar->ink});
}

static void draw_estimate(Area area, Scale scale, const Bar *bar)
{
    Style style = {.ink = bar->ink};
    if (bar->low < bar->high)
        fill_between(area, x_of(area, scale, bar->low), x_of(area, scale, bar->high), L'━', style);
    put_mark(area, x_of(area, scale, bar->value), 0, bar->ink, L'●');
}

/* With spare height a bar is thicker, and a line is left free under it. */
static void draw_row(Area area, const Bars *bars, Scale scale, const Bar *bar)
{
    for (int y = 0; y < area.height; y++) {
        Area line = area_part(area, 0, y, area.width, 1);
        for (int x = x_of(area, scale, bars->band_low);
             bars->band_low < bars->band_high && x <= x_of(area, scale, bars->band_high); x++)
            put_band(line, x, 0, INK_MUTED, L'░');
        if (!bars->forest && !isnan(bar->value) && y < max_int(1, area.height - 1))
            draw_bar(line, scale, bar, area.height > 1 || !area.canvas->look.unicode ? L'█' : L'▇');
        if (bars->reference != 0)
            put_mark(line, x_of(area, scale, bars->reference), 0, INK_PLAIN, L'│');
    }
    if (bars->forest && !isnan(bar->value))
        draw_estimate(area, scale, bar);
}

/* Plain bars that all carry their value can do without an axis. */
static int axis_rows(const Bars *bars)
{
    bool labelled = !bars->forest;
    for (size_t i = 0; i < bars->count; i++)
        labelled &= bars->rows[i].text || isnan(bars->rows[i].value);
    return labelled ? 0 : 1 + (bars->axis.label != NULL);
}

static void draw_bars(Area area, const Figure *figure, Cursor *cursor)
{
    const Bars *bars = &figure->bars;
    int count = (int)bars->count;
    int label_width = 0;
    int text_room = 0;
    for (int i = 0; i < count; i++) {
        const Bar *bar = &bars->rows[i];
        if (!isnan(bar->value))
            label_width = max_int(label_width, text_width(bar->label) + 1);
        text_room = max_int(text_room, bar->text ? text_width(bar->text) + 1 : 0);
    }
    label_width = min_int(label_width, area.width / 2);
    text_room = min_int(text_room, area.width * 2 / 5);
    int width = area.width - label_width - text_room;
    Scale scale = bars_scale(bars, 0);

    int shown = clamp_int(area.height - min_int(axis_rows(bars), area.height / 3), 1, count);
    cursor->page = shown;
    cursor->row = clamp_int(cursor->row, 0, count - shown);
    int pitch = clamp_int((area.height + 1 - axis_rows(bars)) / max_int(1, count), 1, 2);
    for (int i = 0; i < shown && i < count; i++) {
        const Bar *bar = &bars->rows[cursor->row + i];
        int y = i * pitch;
        draw_row(area_part(area, label_width, y, width, pitch), bars, scale, bar);
        if (isnan(bar->value))
            area_text(area, 0, y, bar->label, (Style){.bold = true});
        else
            area_text(area, 0, y, text_abridged(area.canvas->pool, bar->label, label_width - 1),
                      (Style){bars->forest ? INK_PLAIN : bar->ink});
        if (bar->text)
            area_text_right(area_part(area, area.width - text_room + 1, y, text_room, 1), text_room,
                            0, bar->text, (Style){0});
    }
    if (axis_rows(bars) > 0 || area.height >= count * pitch + 2) {
        int y = shown * pitch;
        draw_x_axis(area_part(area, label_width, y, width, 1), scale);
        if (bars->axis.label)
            area_text_centred(area, y + 1, bars->axis.label, muted);
    }
    cursor->more = window_label(area, "rows", cursor->row, shown, count);
}

static int bars_height(Pool *scratch, const Figure *figure, int width)
{
    (void)scratch;
    (void)width;
    return (int)figure->bars.count + axis_rows(&figure->bars);
}

const CellDrawer bars_cells = {.draw = draw_bars, .height = bars_height};
