#include "render/layout/scale.h"

#include <math.h>

static Scale empty_scale(Axis axis)
{
    return (Scale){.min = INFINITY, .max = -INFINITY, .log = axis.log};
}

static void include(Scale *scale, double value)
{
    if (!isfinite(value) || (scale->log && value <= 0))
        return;
    scale->min = value < scale->min ? value : scale->min;
    scale->max = value > scale->max ? value : scale->max;
}

/* An end at zero stays there. */
static Scale widened(Scale scale, double margin)
{
    if (scale.log) {
        double factor = pow(scale.max / scale.min, margin);
        return (Scale){scale.min / factor, scale.max * factor, true};
    }
    margin *= scale.max - scale.min;
    return (Scale){scale.min - (scale.min != 0) * margin, scale.max + (scale.max != 0) * margin};
}

/* The axis's own range if it has one, and never an empty one. */
static Scale settle(Scale scale, Axis axis, double margin)
{
    if (scale.min < scale.max)
        scale = widened(scale, margin);
    if (axis.min < axis.max && (!axis.log || axis.min > 0))
        scale = (Scale){axis.min, axis.max, axis.log, axis.levels};
    if (scale.min > scale.max || !isfinite(scale.max - scale.min))
        return (Scale){scale.log ? 1 : 0, scale.log ? 10 : 1, scale.log};
    if (scale.max - scale.min <= 1e-9 * fabs(scale.max) + 1e-300) {
        double reach = fabs(scale.max) > 1e-290 ? fabs(scale.max) / 10 : 1;
        return (Scale){scale.min - reach, scale.max + reach, scale.log && scale.min > reach};
    }
    return scale;
}

double series_bin_width(const Series *series)
{
    return series->count > 1 ? series->x[1] - series->x[0] : 1;
}

double stack_base(const PlotFacet *facet, size_t index, size_t bin)
{
    double base = 0;
    for (size_t i = 0; i < index && facet->series[index].kind == SERIES_HISTOGRAM; i++) {
        const Series *under = &facet->series[i];
        if (under->kind == SERIES_HISTOGRAM && bin < under->count && under->y[bin] > 0)
            base += under->y[bin];
    }
    return base;
}

static void include_series(FacetScales *scales, const PlotFacet *facet, size_t index)
{
    const Series *series = &facet->series[index];
    bool binned = series->kind == SERIES_HISTOGRAM || series->kind == SERIES_OUTLINE;
    double half_bin = binned ? series_bin_width(series) / 2 : 0;
    if (binned)
        include(&scales->y, 0);
    for (size_t i = 0; i < series->count; i++) {
        if (series->kind != SERIES_HORIZONTAL) {
            include(&scales->x, series->x[i] - half_bin);
            include(&scales->x, series->x[i] + half_bin);
        }
        if (series->kind != SERIES_VERTICAL)
            include(&scales->y, series->y[i] + stack_base(facet, index, i));
        if (series->kind == SERIES_BAND)
            include(&scales->y, series->y_high[i]);
    }
}

FacetScales facet_scales(const PlotFacet *facet, double margin)
{
    FacetScales scales = {empty_scale(facet->x), empty_scale(facet->y)};
    for (size_t i = 0; i < facet->series_count; i++)
        include_series(&scales, facet, i);
    return (FacetScales){settle(scales.x, facet->x, margin), settle(scales.y, facet->y, margin)};
}

Scale bars_scale(const Bars *bars, double margin)
{
    Scale scale = empty_scale(bars->axis);
    if (bars->reference != 0)
        include(&scale, bars->reference);
    if (!bars->forest)
        include(&scale, 0);
    if (bars->band_low < bars->band_high) {
        include(&scale, bars->band_low);
        include(&scale, bars->band_high);
    }
    for (size_t i = 0; i < bars->count; i++) {
        const Bar *bar = &bars->rows[i];
        include(&scale, bar->value);
        include(&scale, bar->value + bar->more);
        if (bar->low < bar->high) {
            include(&scale, bar->low);
            include(&scale, bar->high);
        }
    }
    return settle(scale, bars->axis, margin);
}

double scale_place(Scale scale, double value)
{
    if (!isfinite(value) || (scale.log && value <= 0))
        return NAN;
    double place = scale.log ? (log(value) - log(scale.min)) / (log(scale.max) - log(scale.min))
                             : (value - scale.min) / (scale.max - scale.min);
    /* Far enough outside to be clipped, near enough to convert to an integer. */
    return fmax(-10, fmin(place, 10));
}

static void add_tick(Pool *pool, Ticks *ticks, Scale scale, double value)
{
    double place = scale_place(scale, value);
    size_t count = ticks->labels.count;
    if (place >= -1e-9 && place <= 1 + 1e-9) {
        bool extreme = fabs(value) < 1e-5 || fabs(value) >= 1e10;
        PUSH(pool, ticks->values, count) = value;
        texts_add(pool, &ticks->labels, number_text(pool, value, extreme ? 2 : 8));
    }
}

/* The `rung`-th spacing, from fine to coarse, starting at up to a hundred ticks. */
static Ticks linear_ticks(Pool *pool, Scale scale, int rung)
{
    static const double multiples[] = {1, 2, 5};
    int decade = (int)floor(log10(scale.max - scale.min)) - 1 + rung / 3;
    double step = multiples[rung % 3] * pow(10, decade);
    double first = floor(scale.min / step);
    Ticks ticks = {0};
    for (int i = 0; i <= 102 && (first + i - 1) * step <= scale.max; i++)
        add_tick(pool, &ticks, scale, (first + i) * step);
    return ticks;
}

static Ticks log_ticks(Pool *pool, Scale scale, int rung)
{
    static const double multiples[][8] = {{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}};
    int stride = rung > 3 ? 1 << (rung - 3) : 1;
    Ticks ticks = {0};
    for (int decade = (int)floor(log10(scale.min)); decade <= log10(scale.max) + 1e-9; decade++) {
        for (const double *m = multiples[rung > 3 ? 3 : rung]; *m > 0 && decade % stride == 0; m++)
            add_tick(pool, &ticks, scale, *m * pow(10, decade));
    }
    return ticks;
}

Ticks scale_ticks(Pool *pool, Scale scale, int most)
{
    bool by_decades = scale.log && scale.max > 3.5 * scale.min;
    Ticks chosen = {POOL_NEW(pool, double, scale.levels.count), scale.levels};
    for (size_t i = 0; i < scale.levels.count; i++)
        chosen.values[i] = (double)i + 1;
    for (int rung = 0; rung < 12 && scale.levels.count == 0; rung++) {
        Ticks ticks = by_decades ? log_ticks(pool, scale, rung) : linear_ticks(pool, scale, rung);
        if (ticks.labels.count < 2)
            break;
        chosen = ticks;
        if ((int)ticks.labels.count <= most)
            break;
    }
    return chosen;
}

Legend plot_legend(Pool *pool, const Plot *plot)
{
    Legend legend = {0};
    Texts labels = {0};
    for (size_t i = 0; i < plot->facet_count; i++) {
        for (size_t j = 0; j < plot->facets[i].series_count; j++) {
            const Series *series = &plot->facets[i].series[j];
            if (series->label && texts_find(labels, series->label) < 0) {
                texts_add(pool, &labels, series->label);
                PUSH(pool, legend.entries, legend.count) = series;
            }
        }
    }
    return legend;
}

bool legend_underlies(Legend legend, size_t under, size_t over)
{
    const Series *a = legend.entries[under], *b = legend.entries[over];
    return a == b || (a->kind == SERIES_BAND && b->kind == SERIES_BAND && a->ink == b->ink);
}

int facets_across(size_t count, size_t asked, double aspect)
{
    if (count < 2)
        return 1;
    if (asked > 0)
        return (int)(asked < count ? asked : count);
    /* The arrangement with room for the largest facets of 4 by 3. */
    size_t best = 1;
    double largest = 0;
    for (size_t across = 1; across <= count; across++) {
        size_t down = (count + across - 1) / across;
        double size = fmin(aspect / (double)across / 4, 1 / (double)down / 3);
        if (size > largest) {
            largest = size;
            best = across;
        }
    }
    return (int)best;
}
