/* rBias and rRMSE as the heat maps of the paper's Figs 2 to 5. */
#include "study/generation/compare.h"

#include <math.h>

static const char *const measures[] = {"rBias", "rRMSE"};

static Heat *start_heat(Figure *figure, const Comparison *comparison, const char *title, Texts rows,
                        Texts columns, StatisticKind kind)
{
    double limit = grey_limit(comparison, kind);
    Heat *heat = figure_heat(figure, title, rows, columns);
    heat->keys[0] = (HeatKey){INK_NEGATIVE, "low"};
    heat->keys[1] = (HeatKey){INK_POSITIVE, "high"};
    heat->unit = "%";
    heat->limit = limit;
    heat->root_scale = comparison->greys;
    heat->greyed_label = comparison->greys ? pool_printf(figure->pool, "over %g%%", limit) : NULL;
    return heat;
}

static HeatCell heat_cell(Figure *figure, const Comparison *comparison, const Entrant *entrant,
                          size_t s, bool rmse)
{
    Statistic statistic = comparison->statistics.items[s];
    Score score = score_of(comparison, entrant, s);
    double error = rmse ? score.rrmse : score.rbias;
    const char *key = pool_printf(figure->pool, "%s, %s %s", method_label(entrant->method),
                                  statistic.covariate, statistic_name(statistic.kind));
    const char *readout =
        pool_printf(figure->pool, "%s: %s against %s; rBias %+.1f, rRMSE %.1f%s", key,
                    number_text(figure->pool, score.mean, 3),
                    number_text(figure->pool, comparison->originals[s], 3), score.rbias,
                    score.rrmse, score.absolute ? " (plain differences)" : "%");
    return (HeatCell){.filled = !isnan(error),
                      .value = error,
                      .ink = error_ink(error),
                      .greyed = comparison->greys && fabs(error) > figure->heat.limit,
                      .text = score.absolute ? pool_printf(figure->pool, "%.1f*", error) : NULL,
                      .tag = {pool_printf(figure->pool, "%s %s", key, measures[rmse]), readout}};
}

static Texts covariates_with(Pool *pool, const Comparison *comparison, StatisticKind kind,
                             size_t *first)
{
    Texts names = {0};
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        if (comparison->statistics.items[s].kind != kind)
            continue;
        *first = names.count ? *first : s;
        texts_add(pool, &names, comparison->statistics.items[s].covariate);
    }
    return names;
}

static HeatCell *add_method_facet(Figure *figure, const Entrant *entrant, bool rmse)
{
    HeatCell *cells = figure_add_heat_facet(
        figure, pool_printf(figure->pool, "%s %s", method_label(entrant->method), measures[rmse]));
    figure->heat.facets[figure->heat.facet_count - 1].ink = ink_series(entrant->method);
    return cells;
}

static Texts method_labels(Pool *pool, const Comparison *comparison)
{
    Texts labels = {0};
    for (size_t m = 0; m < comparison->method_count; m++)
        texts_add(pool, &labels, method_label(comparison->entrants[m].method));
    return labels;
}

/* `count` statistics from `first` on as rows, and the methods as columns. */
static void draw_by_method(Figure *figure, const Comparison *comparison, const char *title,
                           Texts rows, size_t first)
{
    if (rows.count == 0) {
        figure_prose(figure, title);
        figure_add_paragraph(figure, "None is scored in these data.");
        return;
    }
    start_heat(figure, comparison, title, rows, method_labels(figure->pool, comparison),
               STATISTIC_MEAN)
        ->decimals = 1;
    for (int rmse = 0; rmse < 2; rmse++) {
        HeatCell *cells = figure_add_heat_facet(figure, measures[rmse]);
        for (size_t row = 0; row < rows.count; row++) {
            for (size_t m = 0; m < comparison->method_count; m++)
                *cells++ =
                    heat_cell(figure, comparison, &comparison->entrants[m], first + row, rmse);
        }
    }
}

/* Names the cell with the largest error. */
static void find_largest(Figure *figure)
{
    const Heat *heat = &figure->heat;
    const HeatCell *largest = NULL;
    for (size_t facet = 0; figure->kind == FIGURE_HEAT && facet < heat->facet_count; facet++) {
        const HeatCell *cells = heat->facets[facet].cells;
        for (const HeatCell *cell = cells; cell < cells + heat->rows.count * heat->columns.count;
             cell++)
            largest = cell->filled && (!largest || fabs(cell->value) > fabs(largest->value))
                          ? cell
                          : largest;
    }
    figure->finding =
        largest ? pool_printf(figure->pool, "The largest error is in %s.", largest->tag.readout)
                : NULL;
}

void compare_summaries(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Texts rows = {0};
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Statistic statistic = comparison->statistics.items[s];
        if (statistic.kind <= STATISTIC_RANGE)
            texts_printf(figure->pool, &rows, "%s %s", statistic.covariate,
                         statistic_name(statistic.kind));
    }
    draw_by_method(figure, comparison, "Continuous covariates, % error", rows, 0);
}

void compare_categories(const void *state, Figure *figure)
{
    size_t first = 0;
    Texts rows = covariates_with(figure->pool, state, STATISTIC_PROPORTION, &first);
    draw_by_method(figure, state, "Categories, % error", rows, first);
    find_largest(figure);
}

/* Returns the first covariance's place among the statistics. */
static size_t start_triangle(Figure *figure, const Comparison *comparison, const char *title)
{
    Texts names = {0};
    for (size_t k = 0; k < comparison->numbers.count; k++)
        texts_add(figure->pool, &names,
                  comparison->split.real->columns[comparison->numbers.columns[k]].name);
    start_heat(figure, comparison, title, (Texts){names.items + 1, names.count - 1},
               (Texts){names.items, names.count - 1}, STATISTIC_COVARIANCE);
    size_t first = 0;
    covariates_with(figure->pool, comparison, STATISTIC_COVARIANCE, &first);
    return first;
}

static void add_triangle(Figure *figure, const Comparison *comparison, const Entrant *entrant,
                         size_t s, bool rmse)
{
    HeatCell *cells = add_method_facet(figure, entrant, rmse);
    size_t side = comparison->numbers.count - 1;
    for (size_t column = 0; column < side; column++) {
        for (size_t row = column; row < side; row++)
            cells[row * side + column] = heat_cell(figure, comparison, entrant, s++, rmse);
    }
}

void compare_covariances(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    size_t first = start_triangle(figure, comparison, "Covariances, % error");
    figure->heat.facet_columns = 2;
    for (size_t i = 0; i < 2 * comparison->method_count; i++)
        add_triangle(figure, comparison, &comparison->entrants[i / 2], first, i % 2);
    Texts biases = {0};
    for (const Entrant *entrant = comparison->entrants;
         entrant < comparison->entrants + comparison->method_count; entrant++)
        texts_printf(figure->pool, &biases, "%s %.3f", method_label(entrant->method),
                     compare_correlation_bias(comparison, entrant) / 100);
    figure->finding = pool_printf(figure->pool, "Mean bias, on the scale of a correlation: %s.",
                                  texts_join(figure->pool, biases, ", "));
}

void compare_covariance_rmse(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    size_t first = start_triangle(figure, comparison, "Covariances");
    figure->heat.keys[0] = (HeatKey){INK_POSITIVE, "rRMSE"};
    figure->heat.keys[1] = (HeatKey){0};
    for (size_t m = 0; m < comparison->method_count; m++)
        add_triangle(figure, comparison, &comparison->entrants[m], first, true);
}

void compare_bias_map(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    add_triangle(figure, comparison, comparison->focus,
                 start_triangle(figure, comparison, "Covariance rBias"), false);
    figure->heat.facets->title = NULL;
}

void compare_worst_covariances(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    const Entrant *worst = comparison->entrants;
    for (size_t m = 1; m < comparison->method_count; m++) {
        if (compare_correlation_bias(comparison, &comparison->entrants[m]) >
            compare_correlation_bias(comparison, worst))
            worst = &comparison->entrants[m];
    }
    size_t first = start_triangle(figure, comparison, "Worst covariances");
    add_triangle(figure, comparison, worst, first, false);
}
