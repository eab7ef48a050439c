#include "render/cairo/pen.h"

#include <math.h>

enum {
    LEAST_FACET_WIDTH = 200,
    LEAST_FACET_HEIGHT = 165,
    LONE_FACET_HEIGHT = 260,
    FACET_GAP = 16
};
enum {
    X_AXIS_HEIGHT = 44,
    KEY_WIDTH = 26,
    MANY_POINTS = 3000
};

typedef struct {
    const Pen *pen;
    Box box;
    FacetScales scales;
} Frame;

static double x_of(const Frame *frame, double x)
{
    return frame->box.x + frame->box.width * scale_place(frame->scales.x, x);
}

/* On a log scale, zero lies below the frame. */
static double y_of(const Frame *frame, double y)
{
    double place = frame->scales.y.log && y <= 0 ? -1 : scale_place(frame->scales.y, y);
    return frame->box.y + frame->box.height * (1 - place);
}

/* What is wrong is a cross, so that it does not rest on hue. */
static void draw_point(cairo_t *cairo, double x, double y, double radius, bool crossed)
{
    if (!crossed) {
        lib.cairo_arc(cairo, x, y, radius, 0, 2 * M_PI);
        lib.cairo_fill(cairo);
        return;
    }
    for (int slant = -1; slant <= 1; slant += 2) {
        lib.cairo_move_to(cairo, x - 3, y - 3 * slant);
        lib.cairo_line_to(cairo, x + 3, y + 3 * slant);
    }
    lib.cairo_set_line_width(cairo, 1.5);
    lib.cairo_stroke(cairo);
}

/* Where points are many, one to a small square stands for all in it, to keep the file small. */
static void draw_points(const Frame *frame, const Series *series)
{
    enum {
        SQUARES = 110
    };
    cairo_t *cairo = frame->pen->cairo;
    bool many = series->count > MANY_POINTS;
    bool *taken = POOL_NEW(frame->pen->pool, bool, many ? (SQUARES + 1) * (SQUARES + 1) : 0);
    double radius = series->count > 300 ? 1.7 : 2.8;
    pen_colour(frame->pen, palette_line(series->ink), series->count > 300 ? 0.45 : 0.75);
    for (size_t i = 0; i < series->count; i++) {
        double across = scale_place(frame->scales.x, series->x[i]);
        double up = scale_place(frame->scales.y, series->y[i]);
        if (!(across >= 0 && across <= 1 && up >= 0 && up <= 1))
            continue;
        size_t square = (size_t)(across * SQUARES) * (SQUARES + 1) + (size_t)(up * SQUARES);
        if (many && taken[square])
            continue;
        if (many)
            taken[square] = true;
        draw_point(cairo, x_of(frame, series->x[i]), y_of(frame, series->y[i]), radius,
                   series->ink == INK_BAD);
    }
}

static void trace(cairo_t *cairo, double x, double y)
{
    if (isnan(x + y))
        lib.cairo_new_sub_path(cairo);
    else
        lib.cairo_line_to(cairo, x, y);
}

static void draw_line(const Frame *frame, const Series *series)
{
    cairo_t *cairo = frame->pen->cairo;
    double half_bin = series->kind == SERIES_OUTLINE ? series_bin_width(series) / 2 : 0;
    size_t pieces = 1;
    for (size_t i = 0; i < series->count; i++) {
        pieces += isnan(series->x[i] + series->y[i]);
        trace(cairo, x_of(frame, series->x[i] - half_bin), y_of(frame, series->y[i]));
        if (half_bin > 0)
            trace(cairo, x_of(frame, series->x[i] + half_bin), y_of(frame, series->y[i]));
    }
    /* A bundle of curves is drawn lighter than a single one. */
    pen_colour(frame->pen, palette_line(series->ink), pieces > 5 ? 0.6 : 1);
    lib.cairo_set_line_width(cairo, pieces > 5 ? 0.9 : 2.2);
    lib.cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    lib.cairo_stroke(cairo);
}

static void draw_band(const Frame *frame, const Series *series)
{
    cairo_t *cairo = frame->pen->cairo;
    for (size_t first = 0, end; first < series->count; first = end + 1) {
        lib.cairo_new_sub_path(cairo);
        for (end = first;
             end < series->count && !isnan(series->x[end] + series->y[end] + series->y_high[end]);
             end++)
            trace(cairo, x_of(frame, series->x[end]), y_of(frame, series->y[end]));
        for (size_t i = end; i-- > first;)
            trace(cairo, x_of(frame, series->x[i]), y_of(frame, series->y_high[i]));
    }
    pen_colour(frame->pen, palette_line(series->ink), 0.28);
    lib.cairo_fill(cairo);
}

static void draw_histogram(const Frame *frame, const PlotFacet *facet, size_t index)
{
    const Series *series = &facet->series[index];
    double half_bin = series_bin_width(series) * 0.47;
    for (size_t i = 0; i < series->count; i++) {
        double base = stack_base(facet, index, i);
        double left = x_of(frame, series->x[i] - half_bin);
        double top = y_of(frame, base + series->y[i]);
        if (series->y[i] > 0 && !isnan(left))
            pen_fill(frame->pen,
                     (Box){left, top, x_of(frame, series->x[i] + half_bin) - left,
                           y_of(frame, base) - top},
                     palette_fill(series->ink, 0.8));
    }
}

static void draw_references(const Frame *frame, const Series *series)
{
    Box box = frame->box;
    lib.cairo_set_dash(frame->pen->cairo, (const double[]){5, 4}, 2, 0);
    for (size_t i = 0; i < series->count; i++) {
        bool upright = series->kind == SERIES_VERTICAL;
        double at = upright ? x_of(frame, series->x[i]) : y_of(frame, series->y[i]);
        if (!isnan(at))
            pen_line(frame->pen, upright ? at : box.x, upright ? box.y : at,
                     upright ? at : box.x + box.width, upright ? box.y + box.height : at,
                     palette_line(series->ink), 1.3);
    }
}

static void draw_series(const Frame *frame, const PlotFacet *facet, size_t index)
{
    const Series *series = &facet->series[index];
    cairo_t *cairo = frame->pen->cairo;
    lib.cairo_save(cairo);
    lib.cairo_rectangle(cairo, frame->box.x - 3, frame->box.y - 3, frame->box.width + 6,
                        frame->box.height + 6);
    lib.cairo_clip(cairo);
    if (series->kind == SERIES_POINTS)
        draw_points(frame, series);
    else if (series->kind == SERIES_LINE || series->kind == SERIES_OUTLINE)
        draw_line(frame, series);
    else if (series->kind == SERIES_BAND)
        draw_band(frame, series);
    else if (series->kind == SERIES_HISTOGRAM)
        draw_histogram(frame, facet, index);
    else
        draw_references(frame, series);
    lib.cairo_restore(cairo);
}

static void draw_facet(const Pen *pen, const PlotFacet *facet, Box box)
{
    Frame frame = {pen, box, facet_scales(facet, AXIS_MARGIN)};
    Font font = {SMALL_SIZE, INK_MUTED, .align = 1};
    Box title = box_take_top(&frame.box, facet->title ? LINE_HEIGHT + 4 : 6);
    box_take_bottom(&frame.box, X_AXIS_HEIGHT);
    Ticks ticks = scale_ticks(pen->pool, frame.scales.y, (int)fmin(8, frame.box.height / 26));
    box_take_left(&frame.box,
                  (facet->y.label ? 22 : 0) + fmax(24, pen_widest(pen, ticks.labels, font)) + 6);
    Box inner = frame.box;
    pen_text(pen, inner.x, title.y + 9, facet->title,
             (Font){.ink = facet->ink, .bold = true, .room = inner.width});
    pen_text(pen, box.x + 7, inner.y + inner.height / 2, facet->y.label,
             (Font){.align = 0.5, .room = inner.height + 24, .angle = -M_PI / 2});
    for (size_t i = 0; i < ticks.labels.count; i++) {
        double y = y_of(&frame, ticks.values[i]);
        pen_line(pen, inner.x, y, inner.x + inner.width, y, palette_fill(INK_MUTED, 0.15), 0.7);
        pen_text(pen, inner.x - 6, y, ticks.labels.items[i], font);
    }
    pen_x_axis(pen, inner, frame.scales.x, facet->x.label);
    for (size_t i = 0; i < facet->series_count; i++)
        draw_series(&frame, facet, i);
    for (const Callout *callout = facet->callouts;
         callout && callout < facet->callouts + facet->callout_count; callout++)
        pen_text(pen, x_of(&frame, callout->x) + 9, y_of(&frame, callout->y), callout->text,
                 (Font){.ink = callout->ink, .bold = true});
}

/* A small plot of the series' own kind. */
static void draw_key(const Pen *pen, const Series *like, Box box)
{
    const double ends[] = {0.25, 0.75};
    const double middle[] = {0.5, 0.5};
    const double top[] = {1, 1};
    const double bottom[] = {0, 0};
    const double whole[] = {0, 1};
    bool single = like->kind == SERIES_POINTS || like->kind >= SERIES_VERTICAL;
    Series series = {like->kind, like->ink, NULL, single ? 1 : 2, single ? middle : ends,
                     middle,     top};
    if (like->kind == SERIES_LINE || like->kind == SERIES_BAND)
        series.x = whole;
    if (like->kind == SERIES_BAND || like->kind == SERIES_HISTOGRAM)
        series.y = like->kind == SERIES_BAND ? bottom : top;
    draw_series(&(Frame){pen, box, {{0, 1}, {0, 1}}},
                &(PlotFacet){.series = &series, .series_count = 1}, 0);
}

/* Returns its height; draws only if `box` has any. */
static double draw_legend(const Pen *pen, const Plot *plot, Box box)
{
    Legend legend = plot_legend(pen->pool, plot);
    Font font = {.room = box.width - KEY_WIDTH};
    double x = 0;
    double y = 0;
    for (size_t i = 0; i < legend.count; i++) {
        double width = KEY_WIDTH + pen_width(pen, legend.entries[i]->label, font);
        if (x > 0 && x + width > box.width) {
            x = 0;
            y += LINE_HEIGHT;
        }
        if (box.height > 0) {
            for (size_t j = 0; j <= i; j++) {
                if (legend_underlies(legend, j, i))
                    draw_key(pen, legend.entries[i],
                             (Box){box.x + x, box.y + y + 4, KEY_WIDTH - 6, 12});
            }
            pen_text(pen, box.x + x + KEY_WIDTH, box.y + y + 10, legend.entries[i]->label, font);
        }
        x += width + 22;
    }
    return legend.count ? y + LINE_HEIGHT + 4 : 0;
}

static int grid_columns(const Plot *plot, double width)
{
    int across = facets_across(plot->facet_count, plot->facet_columns, 2.1);
    return clamp_int((int)((width + 1) / LEAST_FACET_WIDTH), 1, across);
}

static int grid_rows(const Plot *plot, double width)
{
    return ((int)plot->facet_count + grid_columns(plot, width) - 1) / grid_columns(plot, width);
}

static void draw_plot(const Pen *pen, const Figure *figure, Box box)
{
    const Plot *plot = &figure->plot;
    draw_legend(pen, plot,
                box_take_bottom(&box, draw_legend(pen, plot, (Box){.width = box.width})));
    int across = grid_columns(plot, box.width);
    double width = (box.width + FACET_GAP) / across;
    double height = box.height / max_int(1, grid_rows(plot, box.width));
    for (int i = 0; i < (int)plot->facet_count; i++) {
        int row = i / across;
        if (plot->facets[i].series_count > 0)
            draw_facet(
                pen, &plot->facets[i],
                (Box){box.x + i % across * width, box.y + row * height, width - FACET_GAP, height});
    }
}

static double plot_width(const Pen *pen, const Figure *figure)
{
    (void)pen;
    return LEAST_FACET_WIDTH *
           fmax((double)figure->plot.facet_columns, floor(sqrt((double)figure->plot.facet_count)));
}

static double plot_height(const Pen *pen, const Figure *figure, double width)
{
    return fmax(LONE_FACET_HEIGHT, LEAST_FACET_HEIGHT * grid_rows(&figure->plot, width)) +
           draw_legend(pen, &figure->plot, (Box){.width = width});
}

const PictureDrawer plot_picture = {plot_width, plot_height, draw_plot, .stretches = true};
