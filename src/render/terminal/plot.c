/* The frame of a plot: facets, axes and legend. */
#include "render/kinds.h"
#include "render/terminal/series.h"

#include <string.h>

enum {
    LEAST_WIDTH = 16,
    LEAST_HEIGHT = 5,
    ROOMY_HEIGHT = 12,
    USUAL_HEIGHT = 16,
    FACET_GAP = 2,
    KEY_WIDTH = 2
};

static const Style muted = {.ink = INK_MUTED};
static const Style frame = {.ink = INK_FRAME};

void draw_x_axis(Area area, Scale scale)
{
    Ticks ticks = scale_ticks(area.canvas->pool, scale, area.width / 7);
    area_fill(area_part(area, 0, 0, area.width, 1), L'─', frame);
    int free_from = 0;
    for (size_t i = 0; i < ticks.labels.count; i++) {
        int x = cell_at(scale_place(scale, ticks.values[i]), area.width);
        int width = text_width(ticks.labels.items[i]);
        int start = clamp_int(x - width / 2, 0, area.width - width);
        if (start < free_from)
            continue;
        /* With one row only, the labels sit in the axis. */
        area_put(area, x, 0, L'┬', frame);
        free_from = area_text(area, start, area.height > 1, ticks.labels.items[i], muted) + 1;
    }
}

/* Draws it on the left of `area`, and returns its width. */
static int draw_y_axis(Area area, Scale scale)
{
    Ticks ticks = scale_ticks(area.canvas->pool, scale, (area.height + 3) / 3);
    int width = 2;
    for (size_t i = 0; i < ticks.labels.count; i++)
        width = max_int(width, text_width(ticks.labels.items[i]));
    area_fill(area_part(area, width, 0, 1, area.height), L'│', frame);
    int last_y = -1;
    for (size_t i = 0; i < ticks.labels.count; i++) {
        int y = cell_at(1 - scale_place(scale, ticks.values[i]), area.height);
        if (y == last_y)
            continue;
        area_text_right(area, width, y, ticks.labels.items[i], muted);
        area_put(area, width, y, L'┤', frame);
        last_y = y;
    }
    return width + 1;
}

/* The title and the y label share a row; in a low facet the x label joins them. */
static void draw_heading(Area area, const PlotFacet *facet, bool with_x, bool current)
{
    Style style = {.ink = current ? INK_ACCENT : facet->ink, .bold = true, .reverse = current};
    const char *axes = facet->y.label ? facet->y.label : "";
    if (with_x && facet->x.label && (!facet->title || !strstr(facet->x.label, facet->title)))
        axes = pool_printf(area.canvas->pool, "%s%s%s", axes, *axes ? " by " : "", facet->x.label);
    if (!facet->title) {
        area_text(area, 0, 0, axes, current ? style : muted);
        return;
    }
    int x =
        area_text(area, 0, 0, text_abridged(area.canvas->pool, facet->title, area.width), style) +
        2;
    if (x + text_width(axes) <= area.width)
        area_text(area, x, 0, axes, muted);
}

static void draw_facet(Area area, const PlotFacet *facet, bool current)
{
    if (facet->series_count == 0)
        return;
    FacetScales scales = facet_scales(facet, 0);
    bool roomy = area.height >= ROOMY_HEIGHT;
    if (facet->title || facet->y.label || !roomy)
        draw_heading(area_take_top(&area, 1), facet, !roomy, current);
    Area label = area_take_bottom(&area, roomy && facet->x.label);
    Area x_axis = area_take_bottom(&area, roomy ? 2 : 1);
    int left = draw_y_axis(area, scales.y);
    area_put(x_axis, left - 1, 0, L'└', frame);
    draw_x_axis(area_part(x_axis, left, 0, area.width, 2), scales.x);
    if (facet->x.label)
        area_text_centred(area_part(label, left, 0, area.width, 1), 0, facet->x.label, muted);
    facet_draw_series(area_part(area, left, 0, area.width, area.height), facet, scales);
}

/* Returns the rows that it takes. */
static int draw_legend(Area area, Legend legend)
{
    int x = 0;
    int y = 0;
    for (size_t i = 0; i < legend.count; i++) {
        const Series *series = legend.entries[i];
        if (x > 0 && x + KEY_WIDTH + 1 + text_width(series->label) > area.width) {
            x = 0;
            y++;
        }

        for (size_t j = 0; j <= i; j++) {
            if (legend_underlies(legend, j, i))
                series_draw_key(area_part(area, x, y, KEY_WIDTH, 1), series);
        }
        Style style = {series->kind == SERIES_BAND ? INK_MUTED : series->ink};
        x = area_text(area, x + KEY_WIDTH + 1, y, series->label, style) + 2;
    }
    return legend.count ? y + 1 : 0;
}

static void draw_plot(Area area, const Figure *figure, Cursor *cursor)
{
    const Plot *plot = &figure->plot;
    int count = (int)plot->facet_count;
    Legend legend = plot_legend(area.canvas->pool, plot);
    int legend_rows = draw_legend(area_part(area, 0, 0, area.width, 0), legend);
    draw_legend(
        area_take_bottom(&area, min_int(legend_rows, (area.height - (count > 1 ? 4 : 0)) / 5)),
        legend);

    /* A cell is about twice as high as wide. */
    int grid = facets_across(count, plot->facet_columns, area.width / (2.0 * area.height + 1));
    int across = clamp_int(area.width / LEAST_WIDTH, 1, grid);
    grid = plot->facet_columns ? grid : across;
    int down = clamp_int(area.height / LEAST_HEIGHT, 1, (count + grid - 1) / grid);
    cursor->facets_across = grid;
    cursor->facet = clamp_int(cursor->facet, 0, count - 1);
    scroll_to(cursor->facet / grid, (count + grid - 1) / grid, down, &cursor->top);
    scroll_to(cursor->facet % grid, grid, across, &cursor->left);

    int width = (area.width + FACET_GAP) / across;
    int height = area.height / down;
    for (int i = 0; i < across * down; i++) {
        int facet = (cursor->top + i / across) * grid + cursor->left + i % across;
        if (facet >= count)
            continue;
        Area place =
            area_part(area, i % across * width, i / across * height, width - FACET_GAP, height);
        area_fill(place, L' ', (Style){.item = facet + 1});
        draw_facet(place, &plot->facets[facet],
                   cursor->shown && count > 1 && facet == cursor->facet);
    }
    if (across * down < count)
        cursor->more =
            pool_printf(area.canvas->pool, "{ panel %d of %d }", cursor->facet + 1, count);
}

static int plot_height(Pool *scratch, const Figure *figure, int width)
{
    const Plot *plot = &figure->plot;
    int count = (int)plot->facet_count;
    int across = plot->facet_columns ? (int)plot->facet_columns : clamp_int(width / 26, 1, count);
    int down = (count + across - 1) / across;
    return down * (down > 1 ? ROOMY_HEIGHT : USUAL_HEIGHT) + (plot_legend(scratch, plot).count > 0);
}

const CellDrawer plot_cells = {.draw = draw_plot, .height = plot_height};
