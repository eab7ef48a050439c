/* The visual predictive check, as a plot and a table. */

#include "study/fit/outputs.h"

#include <math.h>

static void add_percentile(Figure *figure, const Vpc *vpc, size_t p, bool band)
{
    double x[VPC_MOST_BINS], y[VPC_MOST_BINS], high[VPC_MOST_BINS];
    for (size_t i = 0; i < vpc->bin_count; i++) {
        x[i] = vpc->bins[i].time;
        y[i] = band ? vpc->bins[i].low[p] : vpc->bins[i].observed[p];
        high[i] = vpc->bins[i].high[p];
    }
    bool median = vpc_probabilities[p] == 0.5;
    if (band)
        figure_add_series(figure, (Series){SERIES_BAND, ink_series(median),
                                           median ? "model median" : "model 5%, 95%",
                                           vpc->bin_count, x, y, high});
    else
        figure_add_series(figure, (Series){vpc->bin_count > 1 ? SERIES_LINE : SERIES_POINTS,
                                           INK_PLAIN, "data", vpc->bin_count, x, y});
}

void vpc_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    const Vpc *vpc = state->vpc;
    Pool *pool = figure->pool;
    const char *title =
        state->view.corrected ? "Prediction-corrected predictive check" : "Visual predictive check";
    if (!vpc) {
        figure_prose(figure, title);
        figure_add_paragraph(figure, "The simulations start once the model is fitted.");
        return;
    }
    figure_plot(figure, title);
    figure_add_plot_facet(figure, NULL,
                          (Axis){time_label(pool, &state->analysis, "time after dose")},
                          concentration_axis(pool, &state->analysis, state->view.log));
    for (size_t p = 0; p < VPC_PERCENTILES; p++)
        add_percentile(figure, vpc, p, true);
    for (size_t p = 0; p < VPC_PERCENTILES; p++)
        add_percentile(figure, vpc, p, false);
    size_t inside = 0;
    for (const VpcBin *bin = vpc->bins; bin < vpc->bins + vpc->bin_count; bin++) {
        for (size_t p = 0; p < VPC_PERCENTILES; p++)
            inside += bin->low[p] <= bin->observed[p] && bin->observed[p] <= bin->high[p];
    }
    figure->caption = figure->finding =
        pool_printf(pool, "%zu of %zu percentiles lie in their 95%% bands.", inside,
                    vpc->bin_count * VPC_PERCENTILES);
}

void vpc_table_build(const void *data, Figure *figure)
{
    const Vpc *vpc = ((const FitState *)data)->vpc;
    Grid *grid = figure_table(figure, "Percentiles of the data and of the simulations",
                              "time,n,percentile,observed,simulated,low,high");
    for (size_t i = 0; vpc && i < vpc->bin_count * VPC_PERCENTILES; i++) {
        const VpcBin *bin = &vpc->bins[i / VPC_PERCENTILES];
        size_t p = i % VPC_PERCENTILES;
        grid_add(grid, cell_number(bin->time, 3));
        grid_add(grid, cell_count(bin->count));
        grid_add(grid, cell_fixed(100 * vpc_probabilities[p], 0));
        grid_add(grid, cell_number(bin->observed[p], 3));
        grid_add(grid, cell_number(bin->simulated[p], 3));
        grid_add(grid, cell_number(bin->low[p], 3));
        grid_add(grid, cell_number(bin->high[p], 3));
    }
}
