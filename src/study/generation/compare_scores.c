/* rBias and rRMSE as tables, and as the heat maps of the paper's Figs 2 to 5. */
#include "study/generation/compare.h"

#include <math.h>

enum {
    GREY_FROM = 30, /* percent */
    GREY_FROM_EXTRAPOLATED_COVARIANCE = 100,
};

static const char *const measures[] = {"rBias", "rRMSE"};

static double grey_limit(const Comparison *comparison, StatisticKind kind)
{
    bool wide = kind == STATISTIC_COVARIANCE && comparison->split.extrapolated >= 0;
    return wide ? GREY_FROM_EXTRAPOLATED_COVARIANCE : GREY_FROM;
}

static Ink error_ink(double error)
{
    return error < 0 ? INK_NEGATIVE : INK_POSITIVE;
}

void compare_statistics(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid = figure_table(figure, "Relative bias and RMSE, in percent",
                              "method,covariate,statistic,original,rbias,rrmse,mean,sd,absolute");
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        for (size_t s = 0; s < comparison->statistics.count; s++) {
            Statistic statistic = comparison->statistics.items[s];
            Score score = score_of(comparison, entrant, s);
            grid_add(grid, cell_text(method_names[entrant->method]));
            grid_add(grid, cell_text(statistic.covariate));
            grid_add(grid, cell_text(statistic_name(statistic.kind)));
            grid_add(grid, cell_number(comparison->originals[s], 4));
            grid_add(grid, cell_rounded(score.rbias, 1));
            grid_add(grid, cell_rounded(score.rrmse, 1));
            grid_add(grid, cell_number(score.mean, 4));
            grid_add(grid, cell_number(score.sd, 3));
            grid_add(grid, cell_count(score.absolute));
        }
    }
}

static Cell error_cell(Score score, bool rmse, double limit)
{
    double error = rmse ? score.rrmse : score.rbias;
    Cell cell = cell_rounded(error, fabs(error) < 9.95 ? 1 : 0);
    bool greyed = fabs(error) > limit;
    cell.plus = !rmse;
    cell.mark = (char)(greyed ? '#' : score.absolute ? '*' : 0);
    cell.ink = greyed ? INK_MUTED : error_ink(error);
    cell.shade = greyed ? 0.5F : (float)fmax(0.001, sqrt(fabs(error) / limit));
    return cell;
}

static const char *errors_readout(Pool *pool, const Comparison *comparison, size_t s)
{
    Statistic statistic = comparison->statistics.items[s];
    Texts parts = {0};
    texts_printf(pool, &parts, "%s %s: real %s", statistic.covariate,
                 statistic_name(statistic.kind), number_text(pool, comparison->originals[s], 3));
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        texts_printf(pool, &parts, "%s %s", method_label(entrant->method),
                     number_text(pool, score_of(comparison, entrant, s).mean, 3));
    }
    return texts_join(pool, parts, ", ");
}

static void add_error_row(Grid *grid, const Comparison *comparison, size_t s)
{
    Statistic statistic = comparison->statistics.items[s];
    const char *name =
        statistic.kind > STATISTIC_RANGE
            ? statistic.covariate
            : pool_printf(grid->pool, "%s %s", statistic.covariate, statistic_name(statistic.kind));
    grid_add(grid, cell_text(name));
    double limit = grey_limit(comparison, statistic.kind);
    for (int rmse = 0; rmse < 2; rmse++) {
        for (size_t m = 0; m < comparison->method_count; m++)
            grid_add(grid,
                     error_cell(score_of(comparison, &comparison->entrants[m], s), rmse, limit));
    }
    grid_tag(grid, name, errors_readout(grid->pool, comparison, s));
}

void compare_errors(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid = figure_table(figure,
                              comparison->split.divided ? "Simulated against the test subjects"
                                                        : "Simulated against original",
                              "statistic");
    for (int rmse = 0; rmse < 2; rmse++) {
        for (size_t m = 0; m < comparison->method_count; m++)
            grid_add_heading(grid, method_label(comparison->entrants[m].method),
                             rmse ? "rRMSE %" : "rBias %");
    }
    bool absolute = false;
    for (int covariances = 0; covariances < 2; covariances++) {
        for (size_t s = 0; s < comparison->statistics.count; s++) {
            absolute |= comparison->originals[s] == 0;
            if ((comparison->statistics.items[s].kind == STATISTIC_COVARIANCE) == covariances)
                add_error_row(grid, comparison, s);
        }
    }
    figure->caption = pool_printf(figure->pool, "A:B covariance   # over 30%%%s%s",
                                  comparison->split.extrapolated >= 0 ? " (A:B 100%)" : "",
                                  absolute ? "   * difference from 0" : "");
}

void compare_extremes(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid = figure_table(figure, "The most extreme subjects of any replicate",
                              "method,covariate,min,max,real_min,real_max,implausible");
    for (const Entrant *entrant = comparison->entrants;
         entrant < comparison->entrants + comparison->method_count; entrant++) {
        for (size_t k = 0; k < comparison->numbers.count; k++) {
            size_t c = comparison->numbers.columns[k];
            Moments real = comparison->split.whole->moments[c];
            grid_add(grid, cell_text(method_names[entrant->method]));
            grid_add(grid, cell_text(comparison->split.real->columns[c].name));
            grid_add(grid, cell_number(entrant->min[c], 3));
            grid_add(grid, cell_number(entrant->max[c], 3));
            grid_add(grid, cell_number(real.min, 3));
            grid_add(grid, cell_number(real.max, 3));
            grid_add(grid, cell_rounded(100 * (double)entrant->odd /
                                            (double)(entrant->done * comparison->recipe.subjects),
                                        1));
        }
    }
    figure->caption = "implausible: the percentage of the method's subjects, by any covariate.";
}

static Heat *start_heat(Figure *figure, const char *title, Texts rows, Texts columns, double limit)
{
    Heat *heat = figure_heat(figure, title, rows, columns);
    heat->keys[0] = (HeatKey){INK_NEGATIVE, "too low"};
    heat->keys[1] = (HeatKey){INK_POSITIVE, "too high, or rRMSE"};
    heat->limit = limit;
    heat->root_scale = true;
    heat->greyed_label = pool_printf(figure->pool, "over %g%%", limit);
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
                      .greyed = fabs(error) > figure->heat.limit,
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
    return figure_add_heat_facet(
        figure, pool_printf(figure->pool, "%s %s", method_label(entrant->method), measures[rmse]));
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
    start_heat(figure, title, rows, method_labels(figure->pool, comparison), GREY_FROM)->decimals =
        1;
    for (int rmse = 0; rmse < 2; rmse++) {
        HeatCell *cells = figure_add_heat_facet(figure, measures[rmse]);
        for (size_t row = 0; row < rows.count; row++) {
            for (size_t m = 0; m < comparison->method_count; m++)
                *cells++ =
                    heat_cell(figure, comparison, &comparison->entrants[m], first + row, rmse);
        }
    }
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
}

/* Returns the first covariance's place among the statistics. */
static size_t start_triangle(Figure *figure, const Comparison *comparison, const char *title)
{
    Texts names = {0};
    for (size_t k = 0; k < comparison->numbers.count; k++)
        texts_add(figure->pool, &names,
                  comparison->split.real->columns[comparison->numbers.columns[k]].name);
    start_heat(figure, title, (Texts){names.items + 1, names.count - 1},
               (Texts){names.items, names.count - 1}, grey_limit(comparison, STATISTIC_COVARIANCE));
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
}

/* The method with the largest rRMSE among the statistics from `lowest` to `highest`, or NULL. */
static const Entrant *find_worst(const Comparison *comparison, StatisticKind lowest,
                                 StatisticKind highest, size_t *worst)
{
    const Entrant *culprit = NULL;
    double largest = -1;
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        StatisticKind kind = comparison->statistics.items[s].kind;
        for (size_t m = 0; kind >= lowest && kind <= highest && m < comparison->method_count; m++) {
            Score score = score_of(comparison, &comparison->entrants[m], s);
            if (score.rrmse > largest && !score.absolute) {
                largest = score.rrmse;
                culprit = &comparison->entrants[m];
                *worst = s;
            }
        }
    }
    return culprit;
}

void compare_worst_covariances(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 2, figure))
        return;
    size_t worst;
    const Entrant *entrant =
        find_worst(comparison, STATISTIC_COVARIANCE, STATISTIC_COVARIANCE, &worst);
    size_t first = start_triangle(figure, comparison, "Worst covariances");
    figure->heat.keys[0] = (HeatKey){INK_POSITIVE, "%"};
    figure->heat.keys[1] = (HeatKey){0};
    add_triangle(figure, comparison, entrant ? entrant : comparison->entrants, first, true);
}

const char *compare_largest_error(Pool *pool, const Comparison *comparison)
{
    size_t s;
    const Entrant *entrant = find_worst(comparison, STATISTIC_MEAN, STATISTIC_RANGE, &s);
    if (!entrant)
        return NULL;
    Statistic statistic = comparison->statistics.items[s];
    double highest = entrant->max[statistic.column];
    const char *how = highest > comparison->split.whole->moments[statistic.column].max
                          ? pool_printf(pool, "; it reaches %s", number_text(pool, highest, 3))
                          : "";
    return pool_printf(pool, "Largest continuous error: %s, %s %s (rRMSE %.0f%%%s).",
                       method_label(entrant->method), statistic.covariate,
                       statistic_name(statistic.kind), score_of(comparison, entrant, s).rrmse, how);
}
