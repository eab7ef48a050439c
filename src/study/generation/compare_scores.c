/* rBias and rRMSE as tables and sentences. */
#include "study/generation/compare.h"

#include <math.h>

enum {
    SHADE_FROM = 2 /* percent */
};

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

Cell compare_error_cell(const Comparison *comparison, const Entrant *entrant, size_t statistic,
                        bool rmse)
{
    Score score = score_of(comparison, entrant, statistic);
    double limit = grey_limit(comparison, comparison->statistics.items[statistic].kind);
    double error = rmse ? score.rrmse : score.rbias;
    Cell cell = cell_inked(cell_rounded(error, fabs(error) < 9.95 ? 1 : 0), INK_MUTED);
    bool greyed = comparison->greys && fabs(error) > limit;
    cell.plus = !rmse;
    cell.label = error >= 999.5 ? ">999" : error <= -999.5 ? "<-999" : NULL;
    cell.mark = (char)(greyed ? '#' : score.absolute ? '*' : 0);
    if (fabs(error) >= SHADE_FROM) {
        cell.ink = greyed ? INK_MUTED : error_ink(error);
        cell.shade = greyed ? 0.5F : (float)pow(fabs(error) / limit, 0.7);
    }
    return cell;
}

const char *compare_colour_key(Pool *pool, const Comparison *comparison)
{
    bool absolute = false;
    for (size_t s = 0; s < comparison->statistics.count; s++)
        absolute |= comparison->originals[s] == 0;
    return pool_printf(pool, "Blue is too low and orange too high; %s 30%%%s.%s",
                       comparison->greys ? "# is over" : "full colour from",
                       comparison->split.extrapolated >= 0 ? " (covariances 100%)" : "",
                       absolute ? " * difference from 0" : "");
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

    for (int rmse = 0; rmse < 2; rmse++) {
        for (size_t m = 0; m < comparison->method_count; m++)
            grid_add(grid, compare_error_cell(comparison, &comparison->entrants[m], s, rmse));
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
    for (int covariances = 0; covariances < 2; covariances++) {
        for (size_t s = 0; s < comparison->statistics.count; s++) {
            if ((comparison->statistics.items[s].kind == STATISTIC_COVARIANCE) == covariances)
                add_error_row(grid, comparison, s);
        }
    }
    figure->caption = pool_printf(figure->pool, "A:B is a covariance. %s",
                                  compare_colour_key(figure->pool, comparison));
}

void compare_extremes(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid =
        figure_table(figure, "The most extreme subjects of any replicate",
                     "method,covariate,min,max,real_min=real min,real_max=real max,implausible");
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

double compare_correlation_bias(const Comparison *comparison, const Entrant *entrant)
{
    Errors biases = {0};
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Statistic statistic = comparison->statistics.items[s];
        if (statistic.kind != STATISTIC_COVARIANCE)
            continue;
        double bias = score_of(comparison, entrant, s).mean - comparison->originals[s];
        double scale =
            comparison->moments[statistic.column].sd * comparison->moments[statistic.other].sd;
        errors_add(&biases, 100 * fabs(bias) / scale, 0);
    }
    return biases.sum / (double)biases.count;
}

double compare_mean_rrmse(const Comparison *comparison, const Entrant *entrant)
{
    Errors summaries = {0};
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Score score = score_of(comparison, entrant, s);
        if (comparison->statistics.items[s].kind <= STATISTIC_RANGE && !score.absolute)
            errors_add(&summaries, score.rrmse, 0);
    }
    return summaries.sum / (double)summaries.count;
}

const char *compare_largest_bias(Pool *pool, const Comparison *comparison, const Entrant *entrant)
{
    static const char *const verbs[][2] = {{"lowers the mean", "raises the mean"},
                                           {"narrows the spread", "widens the spread"},
                                           {"lowers the median", "raises the median"},
                                           {"shortens the range", "stretches the range"}};
    const Statistic *worst = NULL;
    double bias = 0;
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Score score = score_of(comparison, entrant, s);
        if (comparison->statistics.items[s].kind <= STATISTIC_RANGE && !score.absolute &&
            fabs(score.rbias) > fabs(bias)) {
            worst = &comparison->statistics.items[s];
            bias = score.rbias;
        }
    }
    if (!worst)
        return NULL;
    double highest = entrant->max[worst->column],
           real = comparison->split.whole->moments[worst->column].max;
    const char *detail =
        bias > 0 && highest > real
            ? pool_printf(pool, ": it reaches %s, the real ones %s", number_text(pool, highest, 3),
                          number_text(pool, real, 3))
            : ", which is its largest bias";
    return pool_printf(pool, "%s %s of %s by %s%%%s.", method_label(entrant->method),
                       verbs[worst->kind][bias > 0], worst->covariate,
                       pool_printf(pool, "%.*f", fabs(bias) < 1, fabs(bias)), detail);
}

const char *compare_largest_error(Pool *pool, const Comparison *comparison)
{
    const char *sentence = NULL;
    double largest = -1;
    for (size_t s = 0; s < comparison->statistics.count; s++) {
        Statistic statistic = comparison->statistics.items[s];
        for (size_t m = 0; statistic.kind <= STATISTIC_RANGE && m < comparison->method_count; m++) {
            const Entrant *entrant = &comparison->entrants[m];
            Score score = score_of(comparison, entrant, s);
            if (!(score.rrmse > largest) || score.absolute)
                continue;
            largest = score.rrmse;
            double highest = entrant->max[statistic.column];
            bool too_high = highest > comparison->split.whole->moments[statistic.column].max;
            sentence = pool_printf(pool, "Largest continuous error: %s, %s %s (rRMSE %.0f%%%s%s).",
                                   method_label(entrant->method), statistic.covariate,
                                   statistic_name(statistic.kind), largest,
                                   too_high ? "; it reaches " : "",
                                   too_high ? number_text(pool, highest, 3) : "");
        }
    }
    return sentence;
}

const char *compare_implausible(Pool *pool, const Comparison *comparison)
{
    Texts counts = {0};
    for (size_t m = 0; m < comparison->method_count; m++)
        texts_printf(pool, &counts, "%s %zu", method_label(comparison->entrants[m].method),
                     comparison->entrants[m].odd);
    return pool_printf(pool, "Implausible among %zu subjects: %s.", comparison->recipe.subjects,
                       texts_join(pool, counts, ", "));
}
