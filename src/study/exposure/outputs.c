/* The tables and figures of the exposure study. */
#include "study/fit/outputs.h"
#include "pkcov/numeric/stats.h"
#include "study/exposure/state.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t count;
    double mean, low, median, high; /* low and high are the 5th and 95th percentiles */
    double below, within, above;    /* shares, against the window */
} Spread;

static bool belongs(const Treated *treated, size_t group)
{
    return (group == EVERY_GROUP || treated->group == group) &&
           !isnan(treated->exposure.metrics[0]);
}

static Spread spread_of(const Treatment *treatment, const Outcome *outcome, size_t group,
                        Metric metric)
{
    Pool *pool = pool_new();
    double *values = POOL_NEW(pool, double, outcome->count);
    Spread spread = {0};
    for (const Treated *treated = outcome->subjects;
         treated && treated < outcome->subjects + outcome->count; treated++) {
        if (!belongs(treated, group))
            continue;
        double value = values[spread.count++] = treated->exposure.metrics[metric];
        spread.mean += value;
        *(value < treatment->low    ? &spread.below
          : value > treatment->high ? &spread.above
                                    : &spread.within) += 1;
    }
    double per_subject = spread.count ? 1 / (double)spread.count : NAN;
    spread.mean *= per_subject;
    spread.below *= per_subject;
    spread.within *= per_subject;
    spread.above *= per_subject;
    spread.low = stats_quantile(values, spread.count, 0.05);
    spread.median = stats_quantile(values, spread.count, 0.5);
    spread.high = stats_quantile(values, spread.count, 0.95);
    pool_free(pool);
    return spread;
}

/* Row 0 is EVERY_GROUP, and the subgroups follow. */
static Spread row_spread(const ExposureState *state, size_t row, Metric metric)
{
    return spread_of(&state->treatment, &state->outcomes[state->method],
                     row ? row - 1 : EVERY_GROUP, metric);
}

static void add_spread(Grid *grid, Spread spread, bool judged)
{
    grid_add(grid, cell_count(spread.count));
    const double values[] = {spread.median, spread.low, spread.high, spread.mean};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        grid_add(grid, cell_number(values[i], 4));
    const double shares[] = {spread.below, spread.within, spread.above};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        grid_add(grid, judged ? cell_rounded(shares[i], 3) : cell_blank());
}

void exposure_table_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    Grid *grid = figure_table(figure, "Exposure",
                              "group,metric,n,median,p5=5%,p95=95%,mean,below,within,above");
    for (size_t row = 0; row <= state->treatment.groups.count; row++) {
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            grid_add(grid, cell_text(exposure_group_name(state, row)));
            grid_add(grid, cell_code(metric_names[metric], metric_labels[metric]));
            add_spread(grid, row_spread(state, row, metric),
                       metric == state->treatment.metric && state->treatment.judged);
        }
    }
}

void exposure_summary_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    Pool *pool = figure->pool;
    Grid *grid = figure_table(figure,
                              state->treatment.judged ? pool_printf(pool, "Medians, and %% with %s",
                                                                    exposure_window(pool, state))
                                                      : "Medians",
                              "group,n,AUC,Cmax,trough,within");
    for (size_t row = 0; row <= state->treatment.groups.count; row++) {
        Spread judged = row_spread(state, row, state->treatment.metric);
        if (judged.count == 0)
            continue;
        grid_add(grid, cell_inked(cell_text(exposure_group_name(state, row)),
                                  row ? ink_series(row) : INK_PLAIN));
        grid_add(grid, cell_count(judged.count));
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            grid_add(grid, cell_number(row_spread(state, row, metric).median, 3));
        grid_add(grid,
                 state->treatment.judged ? cell_rounded(100 * judged.within, 0) : cell_blank());
        grid_tag(
            grid, exposure_group_name(state, row),
            !state->treatment.judged
                ? NULL
                : pool_printf(pool,
                              "%s: %.0f%% below the window, %.0f%% within it and %.0f%% above it.",
                              exposure_group_name(state, row), 100 * judged.below,
                              100 * judged.within, 100 * judged.above));
    }
}

static Cell subject_cell(const void *source, size_t row, size_t column)
{
    const ExposureState *state = source;
    const Treated *treated = &state->outcomes[state->method].subjects[row];
    if (column == 0)
        return cell_count(row + 1);
    if (column == 1)
        return treated->group == NO_GROUP
                   ? cell_blank()
                   : cell_text(exposure_group_name(state, treated->group + 1));
    if (column >= 3 + METRIC_COUNT)
        return data_cell(&state->covariates->columns[column - 3 - METRIC_COUNT], row);
    return cell_number(column == 2 ? treated->dose : treated->exposure.metrics[column - 3], 4);
}

void exposure_subjects_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    Grid *grid = figure_table(figure, "Each virtual subject", "ID,group,dose,auc,cmax,trough");
    for (size_t i = 0; state->covariates && i < state->covariates->width; i++)
        grid_add_heading(grid, state->covariates->columns[i].name, NULL);
    grid->rows = state->outcomes[state->method].count;
    grid->look_up = subject_cell;
    grid->source = state;
}

void exposure_methods_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    Grid *grid = figure_table(
        figure,
        pool_printf(figure->pool, "%s by generation method", metric_labels[treatment->metric]),
        "method,n,median,p5=5%,p95=95%,mean,below,within,above");
    grid->frozen = 1;
    for (MethodKind method = 0; method < METHOD_COUNT; method++) {
        grid_add(grid, cell_inked(cell_code(method_names[method], method_label(method)),
                                  ink_series(method)));
        add_spread(grid,
                   spread_of(treatment, &state->outcomes[method], EVERY_GROUP, treatment->metric),
                   treatment->judged);
    }
}

static void begin_ranges(const ExposureState *state, const char *title, Figure *figure)
{
    const Treatment *treatment = &state->treatment;
    const char *label = metric_labels[treatment->metric],
               *unit = exposure_metric_unit(figure->pool, state);
    Bars *bars = figure_bars(
        figure, title, (Axis){unit ? pool_printf(figure->pool, "%s (%s)", label, unit) : label});
    bars->forest = true;
    if (isfinite(treatment->high)) {
        bars->band_low = treatment->low;
        bars->band_high = treatment->high;
    } else {
        bars->reference = treatment->low;
    }
    figure->caption = !treatment->judged ? NULL
                                         : pool_printf(figure->pool, "The shaded window is %s.",
                                                       exposure_window(figure->pool, state));
}

static void add_range(Figure *figure, const char *label, Spread spread, Ink ink)
{
    if (spread.count > 0)
        figure_add_bar(figure,
                       (Bar){label, spread.median, spread.low, spread.high, ink,
                             figure->caption ? pool_printf(figure->pool, "%.0f%% within",
                                                           round(100 * spread.within))
                                             : number_text(figure->pool, spread.median, 3)});
}

void exposure_groups_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    begin_ranges(state, "Median and 90% of each subgroup", figure);
    for (size_t row = 0; row <= state->treatment.groups.count; row++)
        add_range(figure, exposure_group_name(state, row),
                  row_spread(state, row, state->treatment.metric), ink_series(row));
}

void exposure_method_bars_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    begin_ranges(state, "Median and 90%, by generation method", figure);
    for (MethodKind method = 0; method < METHOD_COUNT; method++)
        add_range(figure, method_label(method),
                  spread_of(treatment, &state->outcomes[method], EVERY_GROUP, treatment->metric),
                  ink_series(method));
}

/* False if the group is empty. */
static bool percentile_curve(const Outcome *outcome, size_t group, double probability,
                             double *values, double curve[CURVE_POINTS])
{
    size_t count = 0;
    for (size_t point = 0; point < CURVE_POINTS; point++) {
        count = 0;
        for (size_t i = 0; i < outcome->count && i < MOST_CURVES; i++) {
            if (belongs(&outcome->subjects[i], group))
                values[count++] = outcome->curves[i][point];
        }
        curve[point] = stats_quantile(values, count, probability);
    }
    return count > 0;
}

void exposure_bands_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    const Outcome *outcome = &state->outcomes[state->method];
    Pool *pool = figure->pool;
    size_t doses = treatment->regimen.doses;
    const char *what = state->fitted->endpoints.names.count > 0
                           ? state->fitted->endpoints.names.items[state->fitted->endpoint]
                           : "Concentrations";
    figure_plot(figure, doses ? pool_printf(pool, "%s after dose %zu", what, doses)
                              : pool_printf(pool, "%s at steady state", what));
    double *values = POOL_NEW(pool, double, MOST_CURVES);
    double times[CURVE_POINTS], low[CURVE_POINTS], high[CURVE_POINTS];
    for (size_t i = 0; i < CURVE_POINTS; i++)
        times[i] = treatment->regimen.interval * (double)i / (CURVE_POINTS - 1);
    percentile_curve(outcome, EVERY_GROUP, 0.05, values, low);
    percentile_curve(outcome, EVERY_GROUP, 0.95, values, high);
    /* An AUC window is drawn as the mean concentration that it implies. */
    double scale = treatment->metric == METRIC_AUC ? 1 / treatment->regimen.interval : 1;
    const double window[] = {treatment->low * scale, treatment->high * scale};
    Axis axis = concentration_axis(pool, &state->analysis, false);
    axis.max =
        1.05 * fmax(stats_moments(high, CURVE_POINTS).max, window[isfinite(window[1]) ? 1 : 0]);
    figure_add_plot_facet(figure, NULL,
                          (Axis){time_label(pool, &state->analysis, "time after dose")}, axis);
    bool split = treatment->groups.count > 0 && treatment->groups.count < SERIES_INKS;
    figure_add_series(figure, (Series){SERIES_BAND, split ? INK_MUTED : INK_ACCENT, "90%",
                                       CURVE_POINTS, times, low, high});
    percentile_curve(outcome, EVERY_GROUP, 0.25, values, low);
    percentile_curve(outcome, EVERY_GROUP, 0.75, values, high);
    figure_add_series(figure, (Series){SERIES_BAND, split ? INK_MUTED : INK_ACCENT, "50% of all",
                                       CURVE_POINTS, times, low, high});
    if (treatment->judged)
        figure_add_series(
            figure, (Series){SERIES_HORIZONTAL, INK_GOOD,
                             pool_printf(pool, "%s%s",
                                         treatment->usual_window ? "as in the study" : "window",
                                         treatment->metric == METRIC_AUC ? " (mean)" : ""),
                             isfinite(treatment->high) ? 2 : 1, .y = window});
    for (size_t row = split; row <= (split ? treatment->groups.count : 0); row++) {
        if (percentile_curve(outcome, row ? row - 1 : EVERY_GROUP, 0.5, values, low))
            figure_add_series(figure, (Series){SERIES_LINE, row ? ink_series(row) : INK_PLAIN,
                                               row ? exposure_group_name(state, row) : "median",
                                               CURVE_POINTS, times, low});
    }
}

const char *exposure_sentence(Pool *pool, const ExposureState *state)
{
    const Treatment *treatment = &state->treatment;
    Spread spread = row_spread(state, 0, treatment->metric);
    if (spread.count == 0)
        return NULL;
    const char *regimen =
        pool_printf(pool, "%s %s", exposure_doses(pool, state), exposure_schedule(pool, state));
    if (!treatment->judged)
        return pool_printf(pool, "%s: the median %s is %s, and 90%% have %s to %s.", regimen,
                           metric_labels[treatment->metric], number_text(pool, spread.median, 3),
                           number_text(pool, spread.low, 3), number_text(pool, spread.high, 3));
    return pool_printf(pool, "%s: %.0f%% have %s; %.0f%% below, %.0f%% above.", regimen,
                       round(100 * spread.within), exposure_window(pool, state),
                       round(100 * spread.below), round(100 * spread.above));
}
