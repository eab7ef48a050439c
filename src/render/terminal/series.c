/* The marks inside a plot. Lines use quarter blocks, histograms eighths; there is no braille. */
#include "render/terminal/series.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Area area;
    FacetScales scales;
    const Series *series;
    wchar_t glyph;
    bool fine; /* colour tells the series apart, so block glyphs can add detail */
} Pen;

static bool is_fine(Look look)
{
    return look.unicode && look.colours > 0;
}

wchar_t series_glyph(const Series *series, Look look)
{
    static const wchar_t fine[] = L"•━░█━┊┄";
    static const wchar_t *const coarse[] = {
        [SERIES_POINTS] = L"x.o+@%",    [SERIES_LINE] = L"*~=+x%",    [SERIES_BAND] = L";:/\\,'",
        [SERIES_HISTOGRAM] = L"%=#+#:", [SERIES_OUTLINE] = L"*~-^x_",
    };
    if (is_fine(look) || series->kind > SERIES_OUTLINE)
        return fine[series->kind];
    return coarse[series->kind][series->ink % SERIES_INKS];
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
    area_put(area, x, y, glyph, (Style){.ink = ink, .band = area_spot(area, x, y).style.band});
}

static void put(const Pen *pen, int x, int y, wchar_t glyph)
{
    put_mark(pen->area, x, y, pen->series->ink, glyph);
}

static bool inside(const Pen *pen, int x, int y, int parts)
{
    return x >= 0 && y >= 0 && x < pen->area.width * parts && y < pen->area.height * parts;
}

static wchar_t dot_for(size_t count, size_t most)
{
    if (most >= 4 && 2 * count > most)
        return L'●';
    return most < 4 || 5 * count > most ? L'•' : L'·';
}

/* A cell's dot grows with the points in it. */
static void draw_points(const Pen *pen)
{
    int width = pen->area.width;
    size_t *counts = POOL_NEW(pen->area.canvas->pool, size_t, width * pen->area.height);
    size_t most = 0;
    for (size_t i = 0; i < pen->series->count; i++) {
        int x = x_cell(pen, pen->series->x[i], 1);
        int y = y_cell(pen, pen->series->y[i], 1);
        if (inside(pen, x, y, 1) && ++counts[y * width + x] > most)
            most++;
    }
    for (int i = 0; i < width * pen->area.height; i++) {
        if (counts[i] > 0)
            put(pen, i % width, i / width, pen->fine ? dot_for(counts[i], most) : pen->glyph);
    }
}

/* A bit for each quarter of a cell. */
typedef unsigned char Quarters;

static bool is_drawable(const Pen *pen, size_t i)
{
    return !isnan(scale_place(pen->scales.x, pen->series->x[i]) +
                  scale_place(pen->scales.y, pen->series->y[i]));
}

static void trace(const Pen *pen, Quarters *quarters, size_t from, size_t to)
{
    int x0 = x_cell(pen, pen->series->x[from], 2);
    int y0 = y_cell(pen, pen->series->y[from], 2);
    int dx = x_cell(pen, pen->series->x[to], 2) - x0;
    int dy = y_cell(pen, pen->series->y[to], 2) - y0;
    int steps = max_int(1, max_int(abs(dx), abs(dy)));
    for (int step = 0; step <= steps; step++) {
        int x = x0 + (int)lround((double)dx * step / steps);
        int y = y0 + (int)lround((double)dy * step / steps);
        if (inside(pen, x, y, 2))
            quarters[y / 2 * pen->area.width + x / 2] |= 1 << (y % 2 * 2 + x % 2);
    }
}

static void draw_line(const Pen *pen)
{
    static const wchar_t blocks[] = L" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█";
    int width = pen->area.width;
    Quarters *quarters = POOL_NEW(pen->area.canvas->pool, Quarters, width * pen->area.height);
    for (size_t i = 0; i < pen->series->count; i++) {
        if (is_drawable(pen, i))
            trace(pen, quarters, i, i + (i + 1 < pen->series->count && is_drawable(pen, i + 1)));
    }
    for (int i = 0; i < width * pen->area.height; i++) {
        if (quarters[i])
            put(pen, i % width, i / width, pen->fine ? blocks[quarters[i]] : pen->glyph);
    }
}

void put_band(Area area, int x, int y, Ink ink, wchar_t glyph)
{
    if (area.canvas->look.colours >= 256)
        area_put(area, x, y, L' ', (Style){.band = ink});
    else
        area_put(area, x, y, glyph, (Style){.ink = ink});
}

static void draw_band(const Pen *pen)
{
    const Series *series = pen->series;
    Scale scale = pen->scales.y;
    for (size_t i = 0; i < series->count; i++) {
        size_t next = i + (i + 1 < series->count);
        int from = x_cell(pen, series->x[i], 1);
        int to = x_cell(pen, series->x[next], 1);
        for (int x = max_int(from, 0); x <= min_int(to, pen->area.width - 1); x++) {
            double along = to > from ? (double)(x - from) / (to - from) : 0;
            double low = series->y[i] + along * (series->y[next] - series->y[i]);
            double high = series->y_high[i] + along * (series->y_high[next] - series->y_high[i]);
            if (isnan(low + high) || high < scale.min)
                continue;
            int bottom = y_cell(pen, fmax(low, scale.min), 1);
            for (int y = y_cell(pen, fmin(high, scale.max), 1); y <= bottom; y++)
                put_band(pen->area, x, y, series->ink, pen->glyph);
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
            wchar_t coarse = part < 4 ? L'_' : pen->glyph;
            if (base <= middle && middle < top)
                put(pen, x, pen->area.height - 1 - row, pen->fine ? eighths[part] : coarse);
        }
    }
}

/* Over a bar, a mark is cut out of the bar's colour, so that the bar stays whole. */
static void put_over(const Pen *pen, int x, int y)
{
    Spot under = area_spot(pen->area, x, y);
    if (under.glyph >= L'▅' && under.glyph <= L'█')
        area_put(pen->area, x, y, pen->glyph, (Style){.ink = under.style.ink, .reverse = true});
    else
        put(pen, x, y, pen->glyph);
}

static void draw_outline(const Pen *pen, const PlotFacet *facet, size_t index)
{
    for (int x = 0; x < pen->area.width; x++) {
        int top = stack_top(pen, facet, index, x, true);
        if (top > 1)
            put_over(pen, x, pen->area.height - 1 - (top - 1) / 8);
    }
}

static void draw_references(const Pen *pen)
{
    const Series *series = pen->series;
    for (size_t i = 0; i < series->count; i++) {
        for (int y = 0; series->kind == SERIES_VERTICAL && y < pen->area.height; y++)
            put_over(pen, x_cell(pen, series->x[i], 1), y);
        for (int x = 0; series->kind == SERIES_HORIZONTAL && x < pen->area.width; x++)
            put_over(pen, x, y_cell(pen, series->y[i], 1));
    }
}

void facet_draw_series(Area area, const PlotFacet *facet, FacetScales scales)
{
    Look look = area.canvas->look;
    for (size_t i = 0; i < facet->series_count && area.width > 0 && area.height > 0; i++) {
        const Series *series = &facet->series[i];
        Pen pen = {area, scales, series, series_glyph(series, look), is_fine(look)};
        if (series->kind == SERIES_POINTS)
            draw_points(&pen);
        else if (series->kind == SERIES_LINE)
            draw_line(&pen);
        else if (series->kind == SERIES_BAND)
            draw_band(&pen);
        else if (series->kind == SERIES_HISTOGRAM)
            draw_histogram(&pen, facet, i);
        else if (series->kind == SERIES_OUTLINE)
            draw_outline(&pen, facet, i);
        else
            draw_references(&pen);
    }
}
