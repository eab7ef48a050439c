/* The random effects against the covariates: what the model leaves unexplained. */
#include "pkcov/numeric/stats.h"
#include "study/fit/outputs.h"

#include <math.h>
#include <string.h>

static double *etas_of(Pool *pool, const Analysis *analysis, size_t eta)
{
    double *values = POOL_NEW(pool, double, analysis->design->count);
    for (size_t i = 0; i < analysis->design->count; i++)
        values[i] = analysis->fit->etas[i * analysis->fit->model.eta_count + eta];
    return values;
}

static double *baselines_of(Pool *pool, const Analysis *analysis, const Column *column)
{
    double *values = POOL_NEW(pool, double, analysis->design->count);
    for (size_t i = 0; i < analysis->design->count; i++)
        values[i] = column->values[analysis->design->subjects[i].index];
    return values;
}

/* The mean eta at each level. */
static double *level_means(Pool *pool, const Column *column, const double *levels,
                           const double *etas, size_t count)
{
    double *means = POOL_NEW(pool, double, column->levels.count);
    double *counts = POOL_NEW(pool, double, column->levels.count);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(levels[i])) {
            means[(size_t)levels[i]] += etas[i];
            counts[(size_t)levels[i]]++;
        }
    }
    for (size_t level = 0; level < column->levels.count; level++)
        means[level] = counts[level] > 0 ? means[level] / counts[level] : NAN;
    return means;
}

/* Pearson's. Of more than two levels, the correlation with the levels' means. */
static double correlation(const Analysis *analysis, size_t eta, const Column *column)
{
    Pool *pool = pool_new();
    size_t count = analysis->design->count;
    const double *etas = etas_of(pool, analysis, eta);
    double *values = baselines_of(pool, analysis, column);
    if (column->levels.count > 2) {
        const double *means = level_means(pool, column, values, etas, count);
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i]) ? NAN : means[(size_t)values[i]];
    }
    double result = stats_correlation(values, etas, count);
    pool_free(pool);
    return result;
}

static const Column *covariate_at(const Analysis *analysis, size_t index)
{
    return table_find(analysis->dataset->subjects, analysis->covariates.items[index], NULL);
}

const Column *etas_covariate(const FitState *state)
{
    const Analysis *analysis = &state->analysis;
    if (state->view.against)
        return table_find(analysis->dataset->subjects, state->view.against, NULL);
    const Column *strongest = NULL;
    double largest = 0;
    for (size_t i = 0; i < analysis->covariates.count; i++) {
        const Column *column = covariate_at(analysis, i);
        for (size_t eta = 0; column && eta < analysis->fit->model.eta_count; eta++) {
            double size = fabs(correlation(analysis, eta, column));
            if (size > largest) {
                largest = size;
                strongest = column;
            }
        }
    }
    return strongest;
}

static bool explain_if_empty(const Analysis *analysis, bool has_covariate, Figure *figure)
{
    if (has_covariate && analysis->fit->model.eta_count > 0)
        return false;
    figure_prose(figure, "Random effects against covariates");
    figure_add_paragraph(figure, "%s",
                         analysis->fit->model.eta_count == 0
                             ? "The model has no random effects; name some with {{iiv}}."
                             : "There is no covariate that varies.");
    return true;
}

/* Levels that are too long for an axis are numbered, with a key underneath. */
static Axis covariate_axis(Figure *figure, const Column *column)
{
    Pool *pool = figure->pool;
    if (column->levels.count == 0)
        return (Axis){column_label(pool, column)};
    Texts key = {0};
    for (size_t i = 0; i < column->levels.count; i++)
        texts_printf(pool, &key, "%zu=%s", i + 1, column->levels.items[i]);
    if (strlen(texts_join(pool, column->levels, "  ")) > 20)
        figure->caption = pool_printf(pool, "%s: %s", column->name, texts_join(pool, key, " "));
    return (Axis){column->name, 0.5, (double)column->levels.count + 0.5,
                  .levels = figure->caption ? (Texts){0} : column->levels};
}

static void add_groups(Figure *figure, const Column *column, const double *levels,
                       const double *etas, size_t count)
{
    const double golden = 0.6180339887498949; /* spreads a group's points evenly sideways */
    double *x = POOL_NEW(figure->pool, double, count);
    for (size_t i = 0; i < count; i++)
        x[i] = levels[i] + 0.85 + 0.3 * fmod((double)i * golden, 1);
    figure_add_series(figure, (Series){SERIES_POINTS, ink_series(0), "subject", count, x, etas});
    const double *means = level_means(figure->pool, column, levels, etas, count);
    for (size_t level = 0; level < column->levels.count; level++) {
        const double ends[] = {(double)level + 0.7, (double)level + 1.3};
        const double heights[] = {means[level], means[level]};
        figure_add_series(figure, (Series){SERIES_LINE, ink_series(1), "mean", 2, ends, heights});
    }
}

void etas_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Model *model = &analysis->fit->model;
    const Column *column = etas_covariate(state);
    if (explain_if_empty(analysis, column, figure) || !column)
        return;
    Pool *pool = figure->pool;
    size_t count = analysis->design->count;
    const double *values = baselines_of(pool, analysis, column);
    figure_plot(figure, pool_printf(pool, "Random effects against %s", column->name));
    for (size_t eta = 0; eta < model->eta_count; eta++) {
        const double *etas = etas_of(pool, analysis, eta);
        figure_add_plot_facet(figure, pool_printf(pool, "eta %s", model_eta_name(pool, model, eta)),
                              covariate_axis(figure, column), (Axis){0});
        figure_add_series(figure,
                          (Series){SERIES_HORIZONTAL, INK_MUTED, NULL, 1, .y = &(double){0}});
        if (column->levels.count > 0) {
            add_groups(figure, column, values, etas, count);
        } else {
            figure_add_series(
                figure, (Series){SERIES_POINTS, ink_series(0), "subject", count, values, etas});
            figure_add_trend(figure, values, etas, count);
        }
    }
}

void eta_correlations_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Model *model = &analysis->fit->model;
    if (explain_if_empty(analysis, analysis->covariates.count > 0, figure))
        return;
    Pool *pool = figure->pool;
    Texts rows = {0};
    for (size_t eta = 0; eta < model->eta_count; eta++)
        texts_add(pool, &rows, model_eta_name(pool, model, eta));
    Heat *heat =
        figure_heat(figure, "Correlation of etas and covariates", rows, analysis->covariates);
    heat->keys[0] = (HeatKey){INK_NEGATIVE, "negative"};
    heat->keys[1] = (HeatKey){INK_POSITIVE, "positive"};
    heat->limit = 1;
    heat->decimals = 2;
    HeatCell *cell = figure_add_heat_facet(figure, NULL);
    double strongest = 0;
    for (size_t eta = 0; eta < rows.count; eta++) {
        for (size_t i = 0; i < analysis->covariates.count; i++, cell++) {
            const char *name = analysis->covariates.items[i];
            const Column *column = covariate_at(analysis, i);
            double r = column ? correlation(analysis, eta, column) : NAN;
            if (isnan(r))
                continue;
            *cell = (HeatCell){true, r, r < 0 ? INK_NEGATIVE : INK_POSITIVE};
            cell->tag = (Tag){name, pool_printf(pool,
                                                "%s accounts for %.0f%% of the variance of the "
                                                "etas of %s (r = %.2f).",
                                                name, 100 * r * r, rows.items[eta], r)};
            figure->finding = fabs(r) > strongest ? cell->tag.readout : figure->finding;
            strongest = fmax(strongest, fabs(r));
        }
    }
}
