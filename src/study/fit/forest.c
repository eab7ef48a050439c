/* The forest plot of a fit's covariate effects. */
#include "pkcov/pk/forest.h"

#include "study/fit/outputs.h"

#include <math.h>

static const double band_low = 0.8;
static const double band_high = 1.25;

static Forest forest_for(Pool *pool, const Analysis *analysis, Regimen *regimen)
{
    ForestPlan plan = {&analysis->fit->model, analysis->covariance,  analysis->design,
                       analysis->coded,       analysis->coded_count, analysis->places,
                       analysis->place_count};
    *regimen = plan.regimen = regimen_of(analysis->design, &plan.dose);
    return forest_of(pool, &plan);
}

static const char *quantity_name(const Analysis *analysis, const ForestRow *row)
{
    return row->quantity == QUANTITY_AUC ? "AUC"
           : row->quantity == QUANTITY_CMAX
               ? "Cmax"
               : model_parameter_name(&analysis->fit->model, row->quantity);
}

static const char *place_label(Pool *pool, ForestPlace place)
{
    return place.level ? place.level : number_text(pool, place.number, 3);
}

static Bar bar_of(Pool *pool, const ForestRow *row)
{
    bool known = row->low < row->high;
    double low = known ? row->low : row->ratio;
    double high = known ? row->high : row->ratio;
    return (Bar){
        .label = pool_printf(pool, "%s %s vs %s", row->at.column->name, place_label(pool, row->at),
                             place_label(pool, row->reference)),
        .value = row->ratio,
        .low = low,
        .high = high,
        .ink = low >= band_low && high <= band_high ? INK_GOOD
               : high < band_low || low > band_high ? INK_BAD
                                                    : INK_ACCENT,
        .text = known ? pool_printf(pool, "%.2f (%.2f-%.2f)", row->ratio, low, high)
                      : pool_printf(pool, "%.2f", row->ratio),
    };
}

void forest_build(const void *state, Figure *figure)
{
    Pool *pool = figure->pool;
    Regimen regimen;
    Forest forest = forest_for(pool, state, &regimen);
    if (forest.count == 0) {
        figure_prose(figure, "Covariate effects");
        figure_add_paragraph(figure, "The model has no covariate effect yet. Give it one with "
                                     "{{effect}}, or adopt those that a covariate search finds.");
        return;
    }
    Bars *bars = figure_bars(figure, "Covariate effects, with 90% intervals",
                             (Axis){"ratio to the typical subject", .log = true});
    bars->forest = true;
    bars->reference = 1;
    bars->band_low = band_low;
    bars->band_high = band_high;
    for (const ForestRow *row = forest.rows; row < forest.rows + forest.count; row++) {
        if (row == forest.rows || row->quantity != row[-1].quantity)
            figure_add_bar(figure, (Bar){quantity_name(state, row), NAN});
        if (isfinite(row->ratio))
            figure_add_bar(figure, bar_of(pool, row));
    }
    const ForestRow *largest = forest.rows;
    for (const ForestRow *row = forest.rows; row < forest.rows + forest.count; row++)
        largest = fabs(log(row->ratio)) > fabs(log(largest->ratio)) ? row : largest;
    if (isfinite(largest->ratio))
        figure->finding =
            pool_printf(pool, "The largest effect: %s is %.2f times as high at %s.",
                        quantity_name(state, largest), largest->ratio, bar_of(pool, largest).label);
    figure->caption =
        pool_printf(pool,
                    "Green lies within 0.8 to 1.25, red outside, blue across. At %s, with equal "
                    "doses; Cmax %s.",
                    ((const Analysis *)state)->place_count ? "the values given"
                                                           : "the 5th and 95th percentiles",
                    regimen.doses ? "after a single dose"
                                  : pool_printf(pool, "at steady state, every %s",
                                                number_text(pool, regimen.interval, 3)));
}

void forest_table_build(const void *state, Figure *figure)
{
    Regimen regimen;
    Forest forest = forest_for(figure->pool, state, &regimen);
    Grid *grid = figure_table(figure, "Covariate effects as ratios, with 90% intervals",
                              "quantity,covariate,at,percentile,reference,ratio,low,high");
    for (const ForestRow *row = forest.rows; row < forest.rows + forest.count; row++) {
        grid_add(grid, cell_text(quantity_name(state, row)));
        grid_add(grid, cell_text(row->at.column->name));
        grid_add(grid, cell_text(place_label(figure->pool, row->at)));
        grid_add(grid, row->at.percent == 0
                           ? cell_blank()
                           : cell_text(pool_printf(figure->pool, "%d%%", row->at.percent)));
        grid_add(grid, cell_text(place_label(figure->pool, row->reference)));
        grid_add(grid, cell_rounded(row->ratio, 3));
        grid_add(grid, cell_rounded(row->low, 3));
        grid_add(grid, cell_rounded(row->high, 3));
    }
}
