#include "pkcov/result/pinned.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROWS = 1000
};

static bool same_label(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static size_t label_columns(const Grid *grid)
{
    return grid->frozen ? grid->frozen : 1;
}

static bool same_row(const Grid *a, size_t a_row, const Grid *b, size_t b_row)
{
    if (grid_row_tag(a, a_row).key)
        return same_label(grid_row_tag(a, a_row).key, grid_row_tag(b, b_row).key);
    for (size_t i = 0; i < label_columns(a) && i < b->width; i++) {
        char first[NUMBER_SIZE];
        char second[NUMBER_SIZE];
        if (!same_label(cell_format(grid_cell(a, a_row, i), first),
                        cell_format(grid_cell(b, b_row, i), second)))
            return false;
    }
    return true;
}

static Cell pinned_cell(const Grid *pinned, size_t row, Heading heading)
{
    for (size_t i = 0; i < pinned->width; i++) {
        if (same_label(pinned->headings[i].name, heading.name) &&
            same_label(pinned->headings[i].group, heading.group)) {
            Cell cell = cell_inked(grid_cell(pinned, row, i), INK_MUTED);
            cell.shade = 0;
            return cell;
        }
    }
    return cell_blank();
}

static Grid *table_against(Pool *pool, const Grid *now, const Grid *pinned)
{
    Grid *both = grid_new(pool, NULL);
    both->headings = now->headings;
    both->width = now->width;
    both->frozen = now->frozen;
    size_t next = 0; /* rows pair up in order, as labels may repeat */
    for (size_t row = 0; row < now->rows; row++) {
        Tag tag = grid_row_tag(now, row);
        for (size_t i = 0; i < now->width; i++)
            grid_add(both, grid_cell(now, row, i));
        grid_tag(both, tag.key, tag.readout);
        size_t match = next;
        while (match < pinned->rows && !same_row(now, row, pinned, match))
            match++;
        if (match == pinned->rows)
            continue;
        next = match + 1;
        for (size_t i = 0; i < now->width; i++) {
            Cell label =
                cell_inked(cell_text(i + 1 == label_columns(now) ? "pinned" : ""), INK_MUTED);
            grid_add(both,
                     i < label_columns(now) ? label : pinned_cell(pinned, match, now->headings[i]));
        }
        grid_tag(both, tag.key, grid_row_tag(pinned, match).readout);
    }
    return both;
}

/* An axis with its own range must hold the pinned values too. */
static Axis axis_over(Axis now, Axis pinned)
{
    if (now.min < now.max && pinned.min < pinned.max && now.log == pinned.log)
        return (Axis){now.label, fmin(now.min, pinned.min), fmax(now.max, pinned.max), now.log,
                      now.levels};
    return now;
}

static void bars_against(Figure *both, const Bars *now, const Bars *pinned)
{
    both->bars.axis = axis_over(now->axis, pinned->axis);
    both->bars.rows = NULL;
    both->bars.count = 0;
    size_t next = 0;
    for (size_t i = 0; i < now->count; i++) {
        figure_add_bar(both, now->rows[i]);
        size_t match = next;
        while (match < pinned->count && !same_label(pinned->rows[match].label, now->rows[i].label))
            match++;
        if (match == pinned->count)
            continue;
        next = match + 1;
        Bar bar = pinned->rows[match];
        bar.label = " pinned";
        bar.ink = INK_MUTED;
        if (!isnan(bar.value))
            figure_add_bar(both, bar);
    }
}

static bool is_backdrop(Series series)
{
    return series.kind == SERIES_BAND || series.kind == SERIES_HORIZONTAL;
}

static void add_pinned_series(Figure *both, const PlotFacet *facet)
{
    for (size_t i = 0; i < facet->series_count; i++) {
        Series series = facet->series[i];
        series.kind = series.kind == SERIES_HISTOGRAM ? SERIES_OUTLINE : series.kind;
        series.ink = INK_MUTED;
        series.label = "before";
        if (!is_backdrop(series))
            figure_add_series(both, series);
    }
}

static void plot_against(Figure *both, const Plot *now, const Plot *pinned)
{
    both->plot = (Plot){.facet_columns = now->facet_columns};
    for (size_t i = 0; i < now->facet_count; i++) {
        const PlotFacet *facet = &now->facets[i];
        const PlotFacet *earlier = i < pinned->facet_count ? &pinned->facets[i] : NULL;
        bool paired = earlier && same_label(facet->x.label, earlier->x.label) &&
                      same_label(facet->y.label, earlier->y.label);
        /* Outlines would vanish behind bars. */
        bool on_top = facet->series_count > 0 && facet->series[0].kind == SERIES_HISTOGRAM;
        figure_add_plot_facet(both, facet->title,
                              paired ? axis_over(facet->x, earlier->x) : facet->x,
                              paired ? axis_over(facet->y, earlier->y) : facet->y);
        size_t j = 0;
        for (; j < facet->series_count && is_backdrop(facet->series[j]); j++)
            figure_add_series(both, facet->series[j]);
        if (paired && !on_top)
            add_pinned_series(both, earlier);
        for (; j < facet->series_count; j++)
            figure_add_series(both, facet->series[j]);
        if (paired && on_top)
            add_pinned_series(both, earlier);
        for (j = 0; j < facet->callout_count; j++)
            figure_add_callout(both, facet->callouts[j]);
        both->plot.facets[i].ink = facet->ink;
    }
}

static void heat_against(Figure *both, const Heat *now, const Heat *pinned)
{
    size_t width = now->columns.count;
    both->heat.limit = fmax(now->limit, pinned->limit);
    both->heat.facets = NULL;
    both->heat.facet_count = 0;
    for (size_t facet = 0; facet < now->facet_count; facet++) {
        HeatCell *cells = figure_add_heat_facet(both, now->facets[facet].title);
        memcpy(cells, now->facets[facet].cells, now->rows.count * width * sizeof *cells);
        for (size_t i = 0; facet < pinned->facet_count && i < now->rows.count * width; i++) {
            int row = texts_find(pinned->rows, now->rows.items[i / width]);
            int column = texts_find(pinned->columns, now->columns.items[i % width]);
            if (row < 0 || column < 0)
                continue;
            Tag earlier = pinned->facets[facet].cells[row * pinned->columns.count + column].tag;
            if (cells[i].tag.readout && earlier.readout)
                cells[i].tag.readout = pool_printf(both->pool, "%s\nPinned: %s",
                                                   cells[i].tag.readout, earlier.readout);
        }
    }
}

Figure figure_against(Pool *pool, const Figure *now, const Figure *pinned)
{
    Figure both = *now;
    both.pool = pool;
    if (now->kind == FIGURE_TABLE)
        both.grid = grid_labelled(pool, now->grid);
    if (!pinned || pinned == now || pinned->kind != now->kind)
        return both;
    if (now->kind == FIGURE_TABLE && now->grid->rows <= MOST_ROWS &&
        pinned->grid->rows <= MOST_ROWS)
        both.grid = table_against(pool, both.grid, grid_labelled(pool, pinned->grid));
    else if (now->kind == FIGURE_BARS)
        bars_against(&both, &now->bars, &pinned->bars);
    else if (now->kind == FIGURE_PLOT)
        plot_against(&both, &now->plot, &pinned->plot);
    else if (now->kind == FIGURE_HEAT)
        heat_against(&both, &now->heat, &pinned->heat);
    return both;
}
