/* The visual predictive check (the paper's Fig. 3a), and CD's sensitivity to its donors. */
#include "study/generation/compare.h"

#include <math.h>

static const double BAND = 0.8;

typedef struct {
    double low[CURVE_POINTS], high[CURVE_POINTS];
} Envelope;

/* Where most replicates have no subject, there is no band. */
static Envelope envelope_of(const Comparison *comparison, const Entrant *entrant, size_t relation)
{
    Envelope envelope;
    size_t kept = entrant->done < MOST_CURVES ? entrant->done : MOST_CURVES;
    for (size_t point = 0; point < CURVE_POINTS; point++) {
        double values[MOST_CURVES];
        for (size_t r = 0; r < kept; r++)
            values[r] =
                entrant->curves[(r * comparison->relation_count + relation) * CURVE_POINTS + point];
        size_t present = stats_present(values, kept, values);
        present = 2 * present >= kept ? present : 0;
        envelope.low[point] = stats_quantile(values, present, (1 - BAND) / 2);
        envelope.high[point] = stats_quantile(values, present, (1 + BAND) / 2);
    }
    return envelope;
}

static void widen(Axis *axis, const double *values)
{
    Moments moments = stats_moments(values, CURVE_POINTS);
    axis->min = fmin(axis->min, moments.min);
    axis->max = fmax(axis->max, moments.max);
}

static void add_relation(Figure *figure, const Comparison *comparison, size_t r, bool named)
{
    const LoessPair *relation = &comparison->relations[r];
    const Column *x = &comparison->split.real->columns[relation->x];
    const Column *y = &comparison->split.real->columns[relation->y];
    Envelope envelopes[METHOD_COUNT];
    Axis up = {column_label(figure->pool, y), INFINITY, -INFINITY};
    widen(&up, relation->real);
    for (size_t m = 0; m < comparison->method_count; m++) {
        envelopes[m] = envelope_of(comparison, &comparison->entrants[m], r);
        widen(&up, envelopes[m].low);
        widen(&up, envelopes[m].high);
    }
    up = up.min < up.max ? up : (Axis){up.label};
    for (size_t m = 0; m < comparison->method_count; m++) {
        const char *label = method_label(comparison->entrants[m].method);
        figure_add_plot_facet(
            figure, named ? pool_printf(figure->pool, "%s %s:%s", label, x->name, y->name) : label,
            (Axis){column_label(figure->pool, x)}, up)
            ->ink = ink_series(comparison->entrants[m].method);
        figure_add_series(figure, (Series){SERIES_BAND, ink_series(comparison->entrants[m].method),
                                           label, CURVE_POINTS, relation->at, envelopes[m].low,
                                           envelopes[m].high});
        figure_add_series(figure, (Series){SERIES_LINE, INK_PLAIN, "real", CURVE_POINTS,
                                           relation->at, relation->real});
    }
}

/* The first relation is the chosen pair; any others are all the pairs. */
void compare_vpc(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    const Column *columns = comparison->split.real->columns;
    figure_plot(figure,
                pool_printf(figure->pool, "Loess of %s by %s", columns[comparison->numbers.y].name,
                            columns[comparison->numbers.x].name));
    add_relation(figure, comparison, 0, false);
    figure->caption = "A band holds the trends of 80% of the replicates.";
    Texts shares = {0};
    for (const Entrant *entrant = comparison->entrants;
         entrant < comparison->entrants + comparison->method_count; entrant++) {
        Envelope envelope = envelope_of(comparison, entrant, 0);
        const double *real = comparison->relations->real;
        size_t inside = 0;
        for (size_t i = 0; i < CURVE_POINTS; i++)
            inside += envelope.low[i] <= real[i] && real[i] <= envelope.high[i];
        texts_printf(figure->pool, &shares, "%s %zu%%", method_label(entrant->method),
                     100 * inside / CURVE_POINTS);
    }
    figure->finding = pool_printf(figure->pool, "Share of the real trend within each band: %s.",
                                  texts_join(figure->pool, shares, ", "));
}

void compare_vpc_all(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    figure_plot(figure, "Predictive check of every pair")->facet_columns = comparison->method_count;
    for (size_t r = 1; r < comparison->relation_count; r++)
        add_relation(figure, comparison, r, true);
}

/* Averages over the covariates, in percent. */
typedef struct {
    double summaries; /* rRMSE of means, SDs, medians and ranges */
    double correlations;
    double distinct; /* values, as a share of the subjects */
} Sensitivity;

static Sensitivity sensitivity_of(const Comparison *comparison, const Entrant *entrant)
{
    if (entrant->done == 0)
        return (Sensitivity){NAN, NAN, NAN};
    Errors distinct = {0};
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Statistic statistic = comparison->statistics.items[s];

        const Column *column = &entrant->first->columns[statistic.column];

        if (statistic.kind == STATISTIC_MEAN && !column->formula)
            errors_add(&distinct,
                       100 * (double)sample_count_distinct(column, entrant->first->rows) /
                           (double)entrant->first->rows,
                       0);
    }
    return (Sensitivity){compare_mean_rrmse(comparison, entrant),
                         compare_correlation_bias(comparison, entrant),
                         distinct.sum / (double)distinct.count};
}

void compare_donors(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid = figure_table(figure, "CD by its number of donors, in percent",
                              "donors,summary_rrmse=mean rRMSE,correlation_bias=bias of "
                              "correlations,distinct=distinct values");
    for (size_t e = comparison->method_count; e < comparison->entrant_count; e++) {
        Sensitivity own = sensitivity_of(comparison, &comparison->entrants[e]);
        grid_add(grid, cell_count(comparison->entrants[e].donors));
        grid_add(grid, cell_rounded(own.summaries, 1));
        grid_add(grid, cell_rounded(own.correlations, 1));
        grid_add(grid, cell_rounded(own.distinct, 1));
    }
}

void compare_sensitivity(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 1, figure))
        return;
    size_t count = comparison->entrant_count - comparison->method_count;
    double *donors = POOL_NEW(figure->pool, double, count);
    double *summaries = POOL_NEW(figure->pool, double, count);
    double *correlations = POOL_NEW(figure->pool, double, count);
    for (size_t i = 0; i < count; i++) {
        const Entrant *entrant = &comparison->entrants[comparison->method_count + i];
        Sensitivity own = sensitivity_of(comparison, entrant);
        donors[i] = (double)entrant->donors;
        summaries[i] = own.summaries;
        correlations[i] = own.correlations;
    }
    figure_plot(figure, "CD's errors by its number of donors");
    figure->finding =
        count < 2 || comparison->entrants[comparison->entrant_count - 1].done == 0
            ? NULL
            : pool_printf(figure->pool,
                          "From %.0f to %.0f donors, CD's mean rRMSE goes from %.1f%% to %.1f%%.",
                          donors[0], donors[count - 1], summaries[0], summaries[count - 1]);
    figure_add_plot_facet(figure, NULL, (Axis){"donors K", .log = true}, (Axis){"error, %"});
    figure_add_series(figure,
                      (Series){SERIES_LINE, ink_series(0), "mean rRMSE", count, donors, summaries});
    figure_add_series(figure, (Series){SERIES_LINE, ink_series(1), "correlation bias", count,
                                       donors, correlations});
}
