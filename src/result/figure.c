#include "pkcov/result/figure.h"

#include <math.h>

Grid *figure_table(Figure *figure, const char *title, const char *headings)
{
    figure->kind = FIGURE_TABLE;
    figure->title = title;
    figure->grid = grid_new(figure->pool, headings);
    return figure->grid;
}

Heat *figure_heat(Figure *figure, const char *title, Texts rows, Texts columns)
{
    figure->kind = FIGURE_HEAT;
    figure->title = title;
    figure->heat = (Heat){.rows = rows, .columns = columns, .limit = 1};
    return &figure->heat;
}

Plot *figure_plot(Figure *figure, const char *title)
{
    figure->kind = FIGURE_PLOT;
    figure->title = title;
    figure->plot = (Plot){0};
    return &figure->plot;
}

Bars *figure_bars(Figure *figure, const char *title, Axis axis)
{
    figure->kind = FIGURE_BARS;
    figure->title = title;
    figure->bars = (Bars){.axis = axis};
    return &figure->bars;
}

Diagram *figure_diagram(Figure *figure, const char *title, const char *input)
{
    figure->kind = FIGURE_DIAGRAM;
    figure->title = title;
    figure->diagram = (Diagram){input};
    return &figure->diagram;
}

void figure_prose(Figure *figure, const char *title)
{
    figure->kind = FIGURE_PROSE;
    figure->title = title;
    figure->prose = (Texts){0};
}

void figure_add_paragraph(Figure *figure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    texts_add(figure->pool, &figure->prose, pool_vprintf(figure->pool, format, arguments));
    va_end(arguments);
}

HeatCell *figure_add_heat_facet(Figure *figure, const char *title)
{
    Heat *heat = &figure->heat;
    HeatCell *cells = POOL_NEW(figure->pool, HeatCell, heat->rows.count * heat->columns.count);
    PUSH(figure->pool, heat->facets, heat->facet_count) = (HeatFacet){title, cells};
    return cells;
}

PlotFacet *figure_add_plot_facet(Figure *figure, const char *title, Axis x, Axis y)
{
    Plot *plot = &figure->plot;
    PUSH(figure->pool, plot->facets, plot->facet_count) =
        (PlotFacet){.title = title, .x = x, .y = y};
    return &plot->facets[plot->facet_count - 1];
}

static const double *own_copy(Pool *pool, const double *values, size_t count)
{
    return values ? pool_copy(pool, values, count, sizeof *values) : NULL;
}

void figure_add_series(Figure *figure, Series series)
{
    PlotFacet *facet = &figure->plot.facets[figure->plot.facet_count - 1];
    series.x = own_copy(figure->pool, series.x, series.count);
    series.y = own_copy(figure->pool, series.y, series.count);
    series.y_high = own_copy(figure->pool, series.y_high, series.count);
    PUSH(figure->pool, facet->series, facet->series_count) = series;
}

void figure_add_bar(Figure *figure, Bar bar)
{
    PUSH(figure->pool, figure->bars.rows, figure->bars.count) = bar;
}

void figure_add_callout(Figure *figure, Callout callout)
{
    PlotFacet *facet = &figure->plot.facets[figure->plot.facet_count - 1];
    PUSH(figure->pool, facet->callouts, facet->callout_count) = callout;
}

void figure_add_compartment(Figure *figure, const char *label, const char *flow)
{
    PUSH(figure->pool, figure->diagram.chain, figure->diagram.count) = (Compartment){label, flow};
}

double heat_shade(const Heat *heat, double value)
{
    if (!(heat->limit > 0) || isnan(value))
        return 0;
    double share = fmin(1, fabs(value) / heat->limit);
    return heat->root_scale ? sqrt(share) : share;
}
