/* Axis ranges, ticks and legends, shared by both renderers. */
#ifndef PKCOV_RENDER_LAYOUT_SCALE_H
#define PKCOV_RENDER_LAYOUT_SCALE_H

#include "pkcov/result/figure.h"

typedef struct {
    double min, max;
    bool log;
    Texts levels;
} Scale;

typedef struct {
    double *values;
    Texts labels;
} Ticks;

typedef struct {
    Scale x, y;
} FacetScales;

/* `margin` is the share of the range that a fitted axis adds at each end. */
FacetScales facet_scales(const PlotFacet *facet, double margin);
Scale bars_scale(const Bars *bars, double margin);
/* From 0 at `min` to 1 at `max`; NaN for what the scale cannot show. */
double scale_place(Scale scale, double value);
/* Round values: at most `most` of them, unless that would leave fewer than two. */
Ticks scale_ticks(Pool *pool, Scale scale, int most);

/* The width of a histogram's bins. */
double series_bin_width(const Series *series);
/* What the earlier histograms of a facet have stacked under one bin of series `index`. */
double stack_base(const PlotFacet *facet, size_t index, size_t bin);

/* One series for each label, in order of appearance. */
typedef struct {
    const Series **entries;
    size_t count;
} Legend;

Legend plot_legend(Pool *pool, const Plot *plot);
/* Whether entry `under` adds a coat to the key of `over`: itself, or a band that it lies within. */
bool legend_underlies(Legend legend, size_t under, size_t over);
/* How many facets go side by side, in a space that is `aspect` times as wide as high. */
int facets_across(size_t count, size_t asked, double aspect);

#endif
