/* The marks inside a plot: bands behind, then bars, dots, and single observations on top. */
#include "render/terminal/series.h"

#include <math.h>
#include <stdlib.h>

#include "render/terminal/dots.h"

enum {
    CELLS_PER_MARK = 9 /* points that are sparser than this each get a whole cell */
};

typedef struct {
    Area area;
    Dots dots;
    FacetScales scales;
    const Series *series;
    wchar_t letter;
} Pen;

static wchar_t letter_of(const Series *series)
{
    static const wchar_t *const letters[] = {
        [SERIES_POINTS] = L"x.xo+@",     [SERIES_LINE] = L"*~%=+x",
        [SERIES_BAND] = L";:'/\\,",      [SERIES_HISTOGRAM] = L"%=:#+x",
        [SERIES_OUTLINE] = L"*~_-^x",    [SERIES_VERTICAL] = L"┊┊┊┊┊┊",
        [SERIES_HORIZONTAL] = L"┄┄┄┄┄┄",
    };
    if (series->kind == SERIES_POINTS && series->ink == INK_BAD)
        return L'×';
    return letters[series->kind][series->ink % SERIES_INKS];
}

int cell_at(double place, int cells)
{
    if (isnan(place))
        return -1;
    return fabs(place - 0.5) < 0.5 + 1e-9 ? clamp_int((int)(place * cells), 0, cells - 1)
                                          : (int)floor(place * cells);
}

static int x_cell(const Pen *pen, double x, int parts)
{
    return cell_at(scale_place(pen->scales.x, x), pen->area.width * parts);
}

static int y_cell(const Pen *pen, double y, int parts)
{
    return cell_at(1 - scale_place(pen->scales.y, y), pen->area.height * parts);
}

void put_mark(Area area, int x, int y, Ink ink, wchar_t glyph)
{
    Style under = area_spot(area, x, y).style;
    area_put(area, x, y, glyph, (Style){ink, .band = under.band, .deep = under.deep});
}

static void put(const Pen *pen, int x, int y, wchar_t glyph)
{
    put_mark(pen->area, x, y, pen->series->ink, glyph);
}

static void put_dot(const Pen *pen, int x, int y)
{
    dots_put(pen->dots, x, y,
             (Dot){pen->series->ink, pen->letter, pen->series->kind != SERIES_POINTS});
}

static bool has_marks(const Pen *pen)
{
    const Series *series = pen->series;
    size_t room = (size_t)pen->area.width * pen->area.height;
    if (series->kind != SERIES_POINTS || series->ink == INK_MUTED)
        return false;
    return series->ink == INK_BAD || (!series->cloud && series->count * CELLS_PER_MARK <= room);
}

static void draw_marks(const Pen *pen)
{
    bool round = look_is_fine(pen->area.canvas->look) && pen->series->ink != INK_BAD;
    for (size_t i = 0; i < pen->series->count; i++)
        put(pen, x_cell(pen, pen->series->x[i], 1), y_cell(pen, pen->series->y[i], 1),
            round ? L'●' : pen->letter);
}

static void draw_cloud(const Pen *pen)
{
    for (size_t i = 0; i < pen->series->count; i++)
        put_dot(pen, x_cell(pen, pen->series->x[i], DOTS_ACROSS),
                y_cell(pen, pen->series->y[i], DOTS_DOWN));
}

static bool is_drawable(const Pen *pen, size_t i)
{
    return !isnan(scale_place(pen->scales.x, pen->series->x[i]) +
                  scale_place(pen->scales.y, pen->series->y[i]));
}

static void trace(const Pen *pen, int x0, int y0, int x1, int y1)
{
    int steps = max_int(1, max_int(abs(x1 - x0), abs(y1 - y0)));
    for (int step = 0; step <= steps; step++)
        put_dot(pen, x0 + (int)lround((double)(x1 - x0) * step / steps),
                y0 + (int)lround((double)(y1 - y0) * step / steps));
}

static void draw_line(const Pen *pen)
{
    const Series *series = pen->series;
    for (size_t i = 0; i < series->count; i++) {
        size_t next = i + (i + 1 < series->count && is_drawable(pen, i + 1));
        if (is_drawable(pen, i))
            trace(pen, x_cell(pen, series->x[i], DOTS_ACROSS), y_cell(pen, series->y[i], DOTS_DOWN),
                  x_cell(pen, series->x[next], DOTS_ACROSS),
                  y_cell(pen, series->y[next], DOTS_DOWN));
    }
}

void put_band(Area area, int x, int y, Ink ink, wchar_t glyph)
{
    /* Grey is only a backdrop, but two hues that meet give way to it. */
    Ink under = area_spot(area, x, y).style.band;
    under = under == INK_MUTED && ink != INK_MUTED ? INK_PLAIN : under;
    if (look_is_graded(area.canvas->look))
        area_put(
            area, x, y, L' ',
            (Style){.band = under && under != ink ? INK_MUTED : ink, .deep = under != INK_PLAIN});
    else
        area_put(area, x, y, glyph, (Style){.ink = ink});
}

static void draw_band(const Pen *pen)
{
    const Series *series = pen->series;
    Scale scale = pen->scales.y;
    int filled = 0;
    for (size_t i = 0; i < series->count; i++) {
        size_t next = i + (i + 1 < series->count);
        int from = x_cell(pen, series->x[i], 1);
        int to = x_cell(pen, series->x[next], 1);
        /* A column is filled once, as a second coat would deepen it. */
        for (int x = max_int(from, filled); x <= min_int(to, pen->area.width - 1); x++) {
            double along = to > from ? (double)(x - from) / (to - from) : 0;
            double low = series->y[i] + along * (series->y[next] - series->y[i]);
            double high = series->y_high[i] + along * (series->y_high[next] - series->y_high[i]);
            if (isnan(low + high) || high < scale.min)
                continue;
            filled = x + 1;
            int bottom = y_cell(pen, fmax(low, scale.min), 1);
            for (int y = y_cell(pen, fmin(high, scale.max), 1); y <= bottom; y++)
                put_band(pen->area, x, y, series->ink,
                         look_is_fine(pen->area.canvas->look) ? L'░' : pen->letter);
        }
    }
}

/* The top of the stack over a column of cells, in eighths of a row: the mean of its bins. */
static int stack_top(const Pen *pen, const PlotFacet *facet, size_t index, int x, bool with_own)
{
    const Series *series = &facet->series[index];
    double half_bin = series_bin_width(series) / 2;
    double sum = 0;
    int bins = 0;
    for (size_t i = 0; i < series->count; i++) {
        double left = scale_place(pen->scales.x, series->x[i] - half_bin) * pen->area.width;
        double right = scale_place(pen->scales.x, series->x[i] + half_bin) * pen->area.width;
        bool covers = left <= x + 0.5 && x + 0.5 < right;
        if (covers || (right - left < 1 && floor((left + right) / 2) == x)) {
            sum += stack_base(facet, index, i) + (with_own && series->y[i] > 0 ? series->y[i] : 0);
            bins++;
        }
    }
    double place = sum > 0 ? scale_place(pen->scales.y, sum / bins) : 0;
    return place > 0 ? max_int(1, (int)lround(fmin(place, 1) * pen->area.height * 8)) : 0;
}

static void draw_histogram(const Pen *pen, const PlotFacet *facet, size_t index)
{
    static const wchar_t eighths[] = L" ▁▂▃▄▅▆▇█";
    size_t last = index;
    for (size_t i = index; i < facet->series_count; i++)
        last = facet->series[i].kind == SERIES_HISTOGRAM ? i : last;
    for (int x = 0; x < pen->area.width; x++) {
        int base = stack_top(pen, facet, index, x, false);
        int top = stack_top(pen, facet, index, x, true);
        int total = stack_top(pen, facet, last, x, true);
        for (int row = 0; row * 8 < total; row++) {
            /* A cell that several series share goes to the one in its middle. */
            int part = min_int(8, total - row * 8);
            int middle = row * 8 + part / 2;
            wchar_t coarse = part < 4 ? L'_' : pen->letter;
            if (base <= middle && middle < top)
                put(pen, x, pen->area.height - 1 - row,
                    look_is_fine(pen->area.canvas->look) ? eighths[part] : coarse);
        }
    }
}

/* Over a bar, a mark is cut out of the bar's colour, so that the bar stays whole. */

static void draw_outline(const Pen *pen)
{
    const Series *series = pen->series;
    for (size_t i = 0; i + 1 < series->count; i++) {
        if (is_drawable(pen, i) && is_drawable(pen, i + 1) && series->y[i] + series->y[i + 1] > 0)
            trace(pen, x_cell(pen, series->x[i], DOTS_ACROSS), y_cell(pen, series->y[i], DOTS_DOWN),
                  x_cell(pen, series->x[i + 1], DOTS_ACROSS),
                  y_cell(pen, series->y[i + 1], DOTS_DOWN));
    }
}

/* Dotted, so that they are told from curves by more than their colour. */
static void draw_references(const Pen *pen)
{
    const Series *series = pen->series;
    for (size_t i = 0; i < series->count; i++) {
        for (int y = 0; series->kind == SERIES_VERTICAL && y < pen->area.height * DOTS_DOWN; y += 2)
            put_dot(pen, x_cell(pen, series->x[i], DOTS_ACROSS), y);
        for (int x = 0; series->kind == SERIES_HORIZONTAL && x < pen->area.width; x++)
            put_dot(pen, x * DOTS_ACROSS, y_cell(pen, series->y[i], DOTS_DOWN));
    }
}

/* To the right of its point, or to the left where it would not fit. */
static void draw_callout(const Pen *pen, Callout callout)
{
    int x = x_cell(pen, callout.x, 1) + 2, y = y_cell(pen, callout.y, 1),
        width = text_width(callout.text);
    area_text(pen->area, x + width > pen->area.width ? x - 3 - width : x, y, callout.text,
              (Style){callout.ink, .bold = true});
}

void facet_draw_series(Area area, const PlotFacet *facet, FacetScales scales)
{
    if (area.width == 0 || area.height == 0)
        return;
    Dots dots = dots_over(area);
    for (size_t i = 0; i < facet->series_count; i++) {
        const Series *series = &facet->series[i];
        Pen pen = {area, dots, scales, series, letter_of(series)};
        if (series->kind == SERIES_BAND)
            draw_band(&pen);
        else if (series->kind == SERIES_HISTOGRAM)
            draw_histogram(&pen, facet, i);
        else if (series->kind == SERIES_LINE)
            draw_line(&pen);
        else if (series->kind == SERIES_OUTLINE)
            draw_outline(&pen);
        else if (series->kind != SERIES_POINTS)
            draw_references(&pen);
        else if (!has_marks(&pen))
            draw_cloud(&pen);
    }
    dots_draw(dots);
    for (size_t i = 0; i < facet->series_count; i++) {
        Pen pen = {area, dots, scales, &facet->series[i], letter_of(&facet->series[i])};
        if (has_marks(&pen))
            draw_marks(&pen);
    }
    for (size_t i = 0; i < facet->callout_count; i++)
        draw_callout(&(Pen){area, dots, scales}, facet->callouts[i]);
}

void series_draw_key(Area area, const Series *series)
{
    static const wchar_t fine[] = L"●⠒░█⠒⡂⠂", blocks[] = L"●━░█━┊┄";
    Look look = area.canvas->look;
    wchar_t glyph = look_is_fine(look) && letter_of(series) != L'×'
                        ? (look.blocks ? blocks : fine)[series->kind]
                        : letter_of(series);
    if (glyph == L'●' && (series->cloud || series->ink == INK_MUTED || series->count > 100))
        glyph = L'•';
    bool single = series->kind == SERIES_POINTS || series->kind == SERIES_VERTICAL;
    for (int x = single ? area.width - 1 : 0; x < area.width; x++) {
        if (series->kind == SERIES_BAND)
            put_band(area, x, 0, series->ink, glyph);
        else
            put_mark(area, x, 0, series->ink, glyph);
    }
}
