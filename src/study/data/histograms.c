/* Distributions: of one column, and of all covariates by stratum (generation paper, Fig. 1a). */
#include "study/data/description.h"

#include <math.h>

enum {
    MOST_BARS = 30
};

static void add_histogram(Figure *figure, const Description *description, const Column *column,
                          const Column *by, const char *title)
{
    Moments moments = summary_of(description, column)->moments;
    Bins bins = bins_for(column, moments, fmin(24, fmax(12, 2 * cbrt((double)moments.count))));
    size_t strata = by ? by->levels.count + 1 : 1;
    double *centres = POOL_NEW(figure->pool, double, bins.count);
    double *heights = POOL_NEW(figure->pool, double, bins.count *strata);
    bool *seen = POOL_NEW(figure->pool, bool, strata);
    for (size_t i = 0; i < bins.count; i++)
        centres[i] = bins.start + ((double)i + 0.5) * bins.width;
    for (size_t row = 0; row < description->dataset->subjects->rows; row++) {
        double place = (column->values[row] - bins.start) / bins.width;
        if (isnan(place))
            continue;
        size_t stratum = stratum_of(by, row);
        seen[stratum] = true;
        heights[stratum * bins.count +
                (place < (double)bins.count ? (int)place : (int)bins.count - 1)] +=
            table_weight(description->dataset->subjects, row);
    }
    figure_add_plot_facet(figure, title, (Axis){.label = title ? column->unit : NULL}, (Axis){0});
    for (size_t i = 0; i < strata; i++) {
        Series series = stratum_series(by, i);
        series.kind = SERIES_HISTOGRAM;
        series.count = bins.count;
        series.x = centres;
        series.y = heights + i * bins.count;
        if (seen[i])
            figure_add_series(figure, series);
    }
}

static void build_bars(Figure *figure, const Column *column, const Summary *summary, bool weighted,
                       const char *title)
{
    figure_bars(figure, title, (Axis){0});
    size_t count = column->levels.count;
    for (size_t i = 0; i < count && i < MOST_BARS; i++) {
        size_t level = column->codes && count <= MOST_BARS ? i : summary->by_size[i];
        const char *text = weighted ? pool_printf(figure->pool, "%.1f%%", summary->shares[level])
                                    : pool_printf(figure->pool, "%zu", summary->counts[level]);
        figure_add_bar(figure,
                       (Bar){column->levels.items[level],
                             weighted ? summary->shares[level] : (double)summary->counts[level],
                             .ink = INK_ACCENT, .text = text});
    }
    if (count > MOST_BARS)
        figure->caption =
            pool_printf(figure->pool, "The commonest %d of %zu levels", MOST_BARS, count);
}

void describe_histogram(const void *state, Figure *figure)
{
    const Description *description = state;
    const Column *column = description->shown;
    const Summary *summary = summary_of(description, column);
    const char *title =
        pool_printf(figure->pool, "%s, subjects", column_label(figure->pool, column));
    if (summary->present && summary->counts) {
        build_bars(figure, column, summary, description->dataset->subjects->weights, title);
    } else if (summary->present && column->levels.count == 0 && column->role != ROLE_IDENTIFIER) {
        figure_plot(figure, title);
        add_histogram(figure, description, column, NULL, NULL);
    } else {
        const Dataset *dataset = description->dataset;
        figure_prose(figure, dataset->name);
        figure_add_paragraph(figure, "%s %s, so there is no distribution to show.", column->name,
                             !summary->present                 ? "has no values"
                             : column->role == ROLE_IDENTIFIER ? "is an identifier"
                                                               : "holds text");
        if (dataset->credit)
            figure_add_paragraph(figure, "%s", dataset->credit);
    }
}

void describe_histograms(const void *state, Figure *figure)
{
    const Description *description = state;
    const Plotted *plotted = &description->plotted;
    const Column *by = description->by;
    const char *title =
        pool_printf(figure->pool, "Subjects%s%s", by ? " by " : "", by ? by->name : "");
    if (!description_can_plot(figure, description, title, 1))
        return;
    figure_plot(figure, title);
    for (size_t i = 0; i < plotted->count; i++)
        add_histogram(figure, description, plotted->columns[i], by, plotted->columns[i]->name);
}

bool description_can_plot(Figure *figure, const Description *description, const char *title,
                          size_t least)
{
    const Plotted *plotted = &description->plotted;
    if (plotted->left_off)
        figure->caption = pool_printf(figure->pool, "The first %zu of %zu covariates",
                                      plotted->count, plotted->count + plotted->left_off);
    if (plotted->count >= least)
        return true;
    figure_prose(figure, title);
    figure_add_paragraph(figure, "This needs %s that vary between subjects, and there %s.",
                         least == 1 ? "continuous covariates" : "two continuous covariates",
                         plotted->count ? "is one" : "are none");
    return false;
}

Series stratum_series(const Column *by, size_t stratum)
{
    if (!by)
        return (Series){.ink = INK_ACCENT};
    if (stratum == by->levels.count)
        return (Series){.ink = INK_MUTED, .label = "missing"};
    return (Series){.ink = ink_series(stratum), .label = by->levels.items[stratum]};
}
