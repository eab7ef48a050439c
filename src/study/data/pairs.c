/* Covariates two at a time: correlations, and the scatter matrix (generation paper, Fig. 1b). */
#include "pkcov/numeric/loess.h"
#include "study/data/description.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SCATTERED = 7, /* covariates */
    MOST_POINTS = 3000,
    CURVE_POINTS = 48,
};

typedef struct {
    const Plotted *plotted;
    size_t rows;
    const double *weights, *values[MOST_PLOTTED];
    double *correlations;
} Correlator;

static void correlate_with_earlier(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Correlator *correlator = context;
    size_t count = correlator->plotted->count;
    size_t i = unit / count;
    size_t j = unit % count;
    if (j <= i)
        correlator->correlations[unit] =
            i == j ? 1
                   : stats_weighted_correlation(correlator->values[i], correlator->values[j],
                                                correlator->weights, correlator->rows);
}

void *correlate_covariates(Pool *pool, Team *team, const Description *description)
{
    const Plotted *plotted = &description->plotted;
    size_t rows = description->dataset->subjects->rows;
    size_t units = plotted->count * plotted->count;
    Correlator correlator = {plotted, rows, description->dataset->subjects->weights,
                             .correlations = POOL_NEW(pool, double, units)};
    Pool *scratch = pool_new();
    for (size_t i = 0; i < plotted->count && !team_cancelled(team); i++) {
        correlator.values[i] = plotted->columns[i]->values;
        if (!plotted->logged[i])
            continue;
        double *logs = POOL_NEW(scratch, double, rows);
        for (size_t row = 0; row < rows; row++)
            logs[row] = log(correlator.values[i][row]);
        correlator.values[i] = logs;
    }
    bool done = !team_cancelled(team) &&
                team_run(team, &(Work){units, correlate_with_earlier, .context = &correlator});
    pool_free(scratch);
    return done ? correlator.correlations : NULL;
}

static const char *scale_title(Pool *pool, const char *what, const Plotted *plotted)
{
    size_t logged = 0;
    for (size_t i = 0; i < plotted->count; i++)
        logged += plotted->logged[i];
    return pool_printf(pool, "%s%s", what,
                       logged == 0                ? ""
                       : logged == plotted->count ? ", log scale"
                                                  : ", log if positive");
}

void describe_correlation(const void *state, Figure *figure)
{
    const Description *description = state;
    const Plotted *plotted = &description->plotted;
    Pool *pool = figure->pool;
    const char *title = scale_title(pool, "Correlation", plotted);
    if (!description_can_plot(figure, description, title, 2))
        return;
    Texts rows = {0};
    Texts columns = {0};
    for (size_t i = 0; i + 1 < plotted->count; i++) {
        texts_add(pool, &rows, plotted->columns[i + 1]->name);
        texts_add(pool, &columns, plotted->columns[i]->name);
    }
    Heat *heat = figure_heat(figure, title, rows, columns);
    heat->decimals = 2;

    heat->keys[0] = (HeatKey){INK_NEGATIVE, "negative"};
    heat->keys[1] = (HeatKey){INK_POSITIVE, "positive"};
    HeatCell *cells = figure_add_heat_facet(figure, NULL);
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t j = 0; j <= i; j++) {
            double r = description->correlations[(i + 1) * plotted->count + j];
            const char *pair = pool_printf(pool, "%s:%s", columns.items[j], rows.items[i]);
            const char *readout = pool_printf(
                pool,
                "%s and %s correlate at %.2f: a straight line in one explains %.0f%% of the "
                "other's variance.",
                columns.items[j], rows.items[i], r, 100 * r * r);
            cells[i * columns.count + j] =
                (HeatCell){!isnan(r), r, r < 0 ? INK_NEGATIVE : INK_POSITIVE,
                           .tag = {pair, isnan(r) ? NULL : readout}};
        }
    }
}

void describe_correlations(const void *state, Figure *figure)
{
    const Description *description = state;
    const Plotted *plotted = &description->plotted;
    Grid *grid =
        figure_table(figure, scale_title(figure->pool, "Correlation", plotted), "pair,correlation");
    for (size_t j = 0; j < plotted->count; j++) {
        for (size_t i = j + 1; i < plotted->count; i++) {
            grid_add(grid, cell_text(pool_printf(figure->pool, "%s:%s", plotted->columns[j]->name,
                                                 plotted->columns[i]->name)));
            grid_add(grid, cell_rounded(description->correlations[i * plotted->count + j], 3));
        }
    }
}

/* Evenly spread subjects, grouped by stratum. */
typedef struct {
    size_t *rows;
    size_t count;
    size_t *ends; /* of each stratum */
    size_t strata;
} Points;

static Points choose_points(Pool *pool, const Description *description)
{
    size_t rows = description->dataset->subjects->rows;
    size_t count = rows < MOST_POINTS ? rows : MOST_POINTS;
    size_t strata = description->by ? description->by->levels.count + 1 : 1;
    Points points = {POOL_NEW(pool, size_t, count), 0, POOL_NEW(pool, size_t, strata), strata};
    const Table *subjects = description->dataset->subjects;
    const size_t *weighted = subjects->weights ? table_weighted_rows(pool, subjects, count) : NULL;
    for (size_t stratum = 0; stratum < strata; stratum++) {
        for (size_t i = 0; i < count; i++) {
            size_t row = weighted ? weighted[i] : i * rows / count;
            if (stratum_of(description->by, row) == stratum)
                points.rows[points.count++] = row;
        }
        points.ends[stratum] = points.count;
    }
    return points;
}

static double *gather(Pool *pool, const Column *column, const Points *points, bool logged)
{
    double *values = POOL_NEW(pool, double, points->count);
    for (size_t i = 0; i < points->count; i++) {
        double value = column->values[points->rows[i]];
        values[i] = logged ? log(value) : value;
    }
    return values;
}

static void add_curve(Figure *figure, Pool *scratch, const Plotted *plotted, const Points *points,
                      size_t across, size_t up)
{
    double at[CURVE_POINTS];
    double fitted[CURVE_POINTS];
    const double *x = gather(scratch, plotted->columns[across], points, plotted->logged[across]);
    const double *y = gather(scratch, plotted->columns[up], points, plotted->logged[up]);
    Moments range = stats_moments(x, points->count);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        at[i] =
            fmin(range.max, range.min + (range.max - range.min) * (double)i / (CURVE_POINTS - 1));
    loess(x, y, points->count, at, fitted, CURVE_POINTS);
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        at[i] = plotted->logged[across] ? exp(at[i]) : at[i];
        fitted[i] = plotted->logged[up] ? exp(fitted[i]) : fitted[i];
    }
    figure_add_series(figure, (Series){SERIES_LINE, INK_PLAIN, "loess", CURVE_POINTS, at, fitted});
}

static void add_pair(Figure *figure, const Description *description, const Points *points,
                     size_t across, size_t up, double *strongest)
{
    const Plotted *plotted = &description->plotted;
    const Column *x = plotted->columns[across];
    const Column *y = plotted->columns[up];
    double r = description->correlations[up * plotted->count + across];
    const char *title =
        pool_printf(figure->pool, isnan(r) || plotted->count > 4 ? "%s by %s" : "%s by %s, r %.2f",
                    y->name, x->name, r);
    if (fabs(r) > *strongest)
        figure->finding = pool_printf(
            figure->pool, "Of these pairs, %s and %s go together most: they correlate at %.2f.",
            x->name, y->name, r);
    *strongest = fmax(*strongest, fabs(r));
    figure_add_plot_facet(figure, title,
                          (Axis){column_label(figure->pool, x), .log = plotted->logged[across]},
                          (Axis){y->unit, .log = plotted->logged[up]});
    Pool *scratch = pool_new();
    const double *xs = gather(scratch, x, points, false);
    const double *ys = gather(scratch, y, points, false);
    for (size_t i = 0, first = 0; i < points->strata; first = points->ends[i++]) {
        Series series = stratum_series(description->by, i);
        series.count = points->ends[i] - first;
        series.x = xs + first;
        series.y = ys + first;
        if (series.count > 0)
            figure_add_series(figure, series);
    }
    add_curve(figure, scratch, plotted, points, across, up);
    pool_free(scratch);
}

void describe_scatter(const void *state, Figure *figure)
{
    const Description *description = state;
    const Plotted *plotted = &description->plotted;
    const char *title = scale_title(figure->pool, "Pairs of covariates", plotted);
    if (!description_can_plot(figure, description, title, 2))
        return;
    size_t count = plotted->count < MOST_SCATTERED ? plotted->count : MOST_SCATTERED;
    Points points = choose_points(figure->pool, description);
    double strongest = 0;
    figure_plot(figure, title);
    for (size_t up = 1; up < count; up++) {
        for (size_t across = 0; across < up; across++)
            add_pair(figure, description, &points, across, up, &strongest);
    }
    size_t rows = description->dataset->subjects->rows;
    if (count < plotted->count || points.count < rows)
        figure->caption =
            pool_printf(figure->pool, "Shown: %zu of %zu covariates, %zu of %zu subjects", count,
                        plotted->count + plotted->left_off, points.count, rows);
}
