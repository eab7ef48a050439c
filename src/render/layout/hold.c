/* Keeps scales still from one result to the next, so that it is the data that move. */
#include "pkcov/render/hold.h"

#include <math.h>

#include "render/layout/scale.h"

/* A scale refits once the data fill less of it than this. */
static const double least_across = 0.5, least_up = 0.2;
/* When the data leave a scale, it grows by this much more, so that the next turn fits too. */
static const double headroom = 0.15;

static double span(double min, double max, bool log)
{
    return log ? log10(max / min) : max - min;
}

static double beyond(double end, double by, bool log)
{
    return log ? end * pow(10, by) : end == 0 ? 0 : end + by;
}

static void hold_axis(Axis *axis, Scale fitted, const Axis *before, double least)
{
    axis->min = fitted.min;
    axis->max = fitted.max;
    if (!before || before->log != fitted.log || !(before->min < before->max) ||
        !text_same(axis->label ? axis->label : "", before->label ? before->label : ""))
        return;
    double own = span(fitted.min, fitted.max, fitted.log);
    double min = before->min, max = before->max;
    if (fitted.min < min)
        min = fitted.min > 0 && !fitted.log ? fmax(0, fitted.min - headroom * own)
                                            : beyond(fitted.min, -headroom * own, fitted.log);
    if (fitted.max > max)
        max = beyond(fitted.max, headroom * own, fitted.log);
    if (own >= least * span(min, max, fitted.log))
        *axis = (Axis){axis->label, min, max, axis->log, axis->levels};
}

static void hold_plot(Plot *plot, const Plot *before)
{
    for (size_t i = 0; i < plot->facet_count; i++) {
        PlotFacet *facet = &plot->facets[i];
        const PlotFacet *earlier =
            before && before->facet_count == plot->facet_count ? &before->facets[i] : NULL;
        FacetScales scales = facet_scales(facet, 0);
        hold_axis(&facet->x, scales.x, earlier ? &earlier->x : NULL, least_across);
        hold_axis(&facet->y, scales.y, earlier ? &earlier->y : NULL, least_up);
    }
}

void figure_hold(Figure *figure, const Figure *before)
{
    before = before && before->kind == figure->kind ? before : NULL;
    if (figure->kind == FIGURE_PLOT)
        hold_plot(&figure->plot, before ? &before->plot : NULL);
    else if (figure->kind == FIGURE_BARS)
        hold_axis(&figure->bars.axis, bars_scale(&figure->bars, 0),
                  before ? &before->bars.axis : NULL, least_up);
    else if (figure->kind == FIGURE_HEAT && before &&
             figure->heat.limit >= least_across * before->heat.limit)
        figure->heat.limit = fmax(figure->heat.limit, before->heat.limit);
}
