/* How FREM, the lasso, GAM and Wald's method came to their choices. */
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"
#include "study/search/state.h"

#include <math.h>

enum {
    MOST_CURVES = 4,
};

/* Empty ones until the method has run. */
static const Findings *findings_by(const SearchState *state, SearchMethod method)
{
    static const Findings none;
    const Search *search = state->by_method[method];
    return search && search->findings ? search->findings : &none;
}

static bool is_blank(size_t count, const SearchState *state, Figure *figure, const char *title)
{
    if (count == 0) {
        figure_prose(figure, title);
        figure_add_paragraph(figure, "%s",
                             state->search ? "There is no relation that this method can try."
                                           : "The method starts once the base model is fitted.");
    }
    return count == 0;
}

void explained_table_build(const void *state, Figure *figure)
{
    const Findings *findings = findings_by(state, SEARCH_FREM);
    Grid *grid = figure_table(figure, "FREM: the variance of each parameter's logarithm",
                              "parameter,given,variance,explained,sd=SD left");
    for (size_t i = 0; i < findings->explained_count; i++) {
        Explained own = findings->explained[i];
        grid_add(grid, cell_text(own.parameter));
        grid_add(grid, cell_text(own.covariate ? own.covariate : "all"));
        grid_add(grid, cell_number(own.total, 3));
        grid_add(grid, cell_rounded(own.explained / own.total, 3));
        grid_add(grid, cell_number(sqrt(fmax(0, own.total - own.explained)), 3));
    }
}

void explained_build(const void *state, Figure *figure)
{
    const char *title = "FREM: the variability that covariates explain";
    const Findings *findings = findings_by(state, SEARCH_FREM);
    if (is_blank(findings->explained_count, state, figure, title))
        return;
    figure_bars(figure, title, (Axis){"% of the variance between subjects", 0, 100});
    for (size_t i = 0; i < findings->explained_count; i++) {
        Explained own = findings->explained[i];
        double percent = own.total > 0 ? 100 * own.explained / own.total : 0;
        if (i == 0 || !findings->explained[i - 1].covariate)
            figure_add_bar(figure, (Bar){own.parameter, NAN});
        figure_add_bar(figure, (Bar){own.covariate ? own.covariate : "all together", percent,
                                     .ink = own.covariate ? INK_ACCENT : INK_GOOD,
                                     .text = pool_printf(figure->pool, "%.0f%%", percent)});
    }
    figure->caption = "Each alone, then all. Covariates that go together explain the same part.";
}

void path_table_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const Findings *findings = findings_by(state, SEARCH_LASSO);
    Grid *grid = figure_table(figure, "The lasso's path", "bound,left_out=OFV left out,chosen");
    size_t count = 0;
    if (!findings->path)
        return;
    for (size_t i = 0; i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        for (size_t k = 0; findings->of[i].tried && k < effect->size; k++, count++)
            grid_add_heading(grid, coefficient_label(figure->pool, effect, k), NULL);
    }
    for (size_t p = 0; p < findings->path_count; p++) {
        grid_add(grid, cell_number(findings->path[p].bound, 3));
        grid_add(grid, cell_rounded(findings->path[p].error, 2));
        grid_add(grid, cell_count(p == findings->path_choice));
        for (size_t k = 0; k < count; k++)
            grid_add(grid, cell_number(findings->path[p].coefficients[k], 3));
    }
}

static void add_paths(const SearchState *state, const Findings *findings, const double *bounds,
                      bool chosen, Figure *figure)
{
    double *y = POOL_NEW(figure->pool, double, findings->path_count);
    size_t column = 0, inked = 0;
    for (size_t i = 0; i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        const Finding *finding = &findings->of[i];
        for (size_t k = 0; finding->tried && k < effect->size; k++, column++) {
            if ((finding->coefficients[k] != 0) != chosen)
                continue;
            for (size_t p = 0; p < findings->path_count; p++)
                y[p] = findings->path[p].coefficients[column] * finding->spreads[k];
            figure_add_series(
                figure,
                (Series){SERIES_LINE, chosen ? ink_series(inked++) : INK_MUTED,
                         chosen ? coefficient_short_label(figure->pool, &state->plan, effect, k)
                                : "not chosen",
                         findings->path_count, bounds, y});
        }
    }
}

void path_build(const void *state, Figure *figure)
{
    const char *title = "The lasso: coefficients as their bound is loosened";
    const Findings *findings = findings_by(state, SEARCH_LASSO);
    size_t count = findings->path_count;
    if (is_blank(count, state, figure, title))
        return;
    double *bounds = POOL_NEW(figure->pool, double, count),
           *errors = POOL_NEW(figure->pool, double, count);
    for (size_t p = 0; p < count; p++) {
        bounds[p] = findings->path[p].bound;
        errors[p] = findings->path[p].error;
    }
    Series choice = {SERIES_VERTICAL, INK_PLAIN, NULL, 1, &bounds[findings->path_choice]};
    figure_plot(figure, title);
    figure_add_plot_facet(figure, NULL, (Axis){"bound"}, (Axis){"effect per SD"});
    figure_add_series(figure, choice);
    add_paths(state, findings, bounds, false, figure);
    add_paths(state, findings, bounds, true, figure);
    /* The loss without any covariate would flatten the bottom. */
    double top = fmin(stats_moments(errors, count).max, fmax(10, 3 * errors[count - 1]));
    figure_add_plot_facet(figure, NULL, (Axis){"bound"}, (Axis){"OFV left out", 0, top});
    figure_add_series(figure, choice);
    figure_add_series(figure, (Series){SERIES_LINE, INK_PLAIN, NULL, count, bounds, errors});
    figure->caption = "The upright line is the bound that best predicts the subjects left out.";
}

/* The effect as the final model has it, about its mean. */
static double *fitted_curve(Pool *pool, const Search *search, const Effect *effect,
                            const double *values, size_t count)
{
    const Model *model = &search->fit->model;
    int place = model_find_effect(model, effect->parameter, effect->column->name);
    if (place < 0)
        return NULL;
    double *curve = POOL_NEW(pool, double, count);
    for (size_t i = 0; i < count; i++)
        curve[i] = effect_log_factor(
            effect, &model->values[model_effect_slot(model, (size_t)place)], values[i]);
    double mean = stats_moments(curve, count).mean;
    for (size_t i = 0; i < count; i++)
        curve[i] -= mean;
    return curve;
}

static void add_partial(const SearchState *state, const PartialCurve *curve, Figure *figure)
{
    Pool *pool = figure->pool;
    const Search *search = state->by_method[SEARCH_GAM];
    const Effect *effect = state->plan.candidates[curve->candidate].effect;
    size_t count = 0, all = state->analysis.design->count;
    uint32_t *order = POOL_NEW(pool, uint32_t, all);
    double *x = POOL_NEW(pool, double, all), *y = POOL_NEW(pool, double, all),
           *line = POOL_NEW(pool, double, all);
    for (size_t i = 0; i < all; i++)
        x[i] = isnan(curve->values[i]) ? INFINITY : curve->values[i];
    order_rising(x, all, order);
    for (; count < all && !isnan(curve->values[order[count]]); count++) {
        x[count] = curve->values[order[count]];
        y[count] = curve->residuals[order[count]];
        line[count] = curve->curve[order[count]];
    }
    const double *fitted = fitted_curve(pool, search, effect, x, count);
    for (size_t i = 0; i < count && effect->levels.count > 0; i++)
        x[i]++;
    bool chosen = search->included[curve->candidate];
    figure_add_plot_facet(figure,
                          pool_printf(pool, "%s%s", relation_name(pool, effect),
                                      !chosen        ? ", left out"
                                      : curve->bends ? ", bent"
                                                     : ""),
                          effect->levels.count
                              ? (Axis){effect->column->name, 0.5,
                                       (double)effect->levels.count + 0.5, .levels = effect->levels}
                              : (Axis){effect->column->name},
                          (Axis){pool_printf(pool, "eta of %s", effect->parameter_name)});
    figure_add_series(figure, (Series){SERIES_POINTS, INK_MUTED, NULL, count, x, y});
    if (fitted)
        figure_add_series(figure, (Series){SERIES_LINE, ink_series(1), "fitted to the samples",
                                           count, x, fitted});
    figure_add_series(figure, (Series){SERIES_LINE, ink_series(0), "GAM", count, x, line});
}

void partial_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const char *title = "GAM: each covariate's part in the etas";
    const Findings *findings = findings_by(state, SEARCH_GAM);
    if (is_blank(findings->curve_count, state, figure, title))
        return;
    Pool *pool = figure->pool;
    const Diagnostics *diagnostics = diagnose(pool, state->base, state->analysis.design);
    const Effect *worst = NULL;
    double shrinkage = -INFINITY;
    figure_plot(figure, title);
    for (size_t i = 0; i < findings->curve_count && i < MOST_CURVES; i++) {
        const Effect *effect = state->plan.candidates[findings->curves[i].candidate].effect;
        double own = diagnostics->eta_shrinkage[model_eta(&state->base->model, effect->parameter)];
        add_partial(state, &findings->curves[i], figure);
        worst = own > shrinkage ? effect : worst;
        shrinkage = fmax(shrinkage, own);
    }
    if (worst)
        figure->caption =
            pool_printf(pool,
                        "The etas of %s have shrunk by %.0f%%. Shrinkage flattens GAM's curve, and "
                        "lets one parameter's effect show in another's.",
                        worst->parameter_name, 100 * fmax(0, shrinkage));
}

static const char *submodel_name(Pool *pool, const SearchState *state, const Submodel *submodel)
{
    Texts names = {0};
    for (size_t i = 0; i < state->plan.count; i++) {
        if (submodel->included[i])
            texts_add(pool, &names, relation_name(pool, state->plan.candidates[i].effect));
    }
    return names.count ? texts_join(pool, names, " ") : "none";
}

static const Submodel *best_submodel(const Findings *findings)
{
    const Submodel *best = findings->submodels;
    for (size_t m = 1; m < findings->submodel_count; m++)
        best = findings->submodels[m].sbc < best->sbc ? &findings->submodels[m] : best;
    return best;
}

void submodels_build(const void *state, Figure *figure)
{
    const Findings *findings = findings_by(state, SEARCH_WALD);
    Grid *grid = figure_table(figure, "Wald: the best submodels by their predicted SBC",
                              "rank,predicted,sbc=SBC,ofv=OFV,chosen,relations");
    for (size_t m = 0; m < findings->submodel_count; m++) {
        const Submodel *submodel = &findings->submodels[m];
        grid_add(grid, cell_count(m + 1));
        grid_add(grid, cell_rounded(submodel->predicted, 2));
        grid_add(grid, cell_rounded(submodel->sbc, 2));
        grid_add(grid, cell_rounded(submodel->ofv, 2));
        grid_add(grid, cell_count(submodel == best_submodel(findings)));
        grid_add(grid, cell_text(submodel_name(figure->pool, state, submodel)));
    }
}

void ranking_build(const void *state, Figure *figure)
{
    const char *title = "Wald: submodels in their predicted order";
    const Findings *findings = findings_by(state, SEARCH_WALD);
    if (is_blank(findings->submodel_count, state, figure, title))
        return;
    const Submodel *best = best_submodel(findings);
    figure_bars(figure, title, (Axis){"SBC above the best, when fitted"});
    for (size_t m = 0; m < findings->submodel_count; m++) {
        const Submodel *own = &findings->submodels[m];
        if (isfinite(own->sbc))
            figure_add_bar(
                figure, (Bar){submodel_name(figure->pool, state, own), own->sbc - best->sbc,
                              .ink = own == best ? INK_GOOD : INK_ACCENT,
                              .text = pool_printf(figure->pool, "%.1f (%.1f)", own->sbc - best->sbc,
                                                  own->predicted - best->predicted)});
    }
    figure->caption = "In brackets: as predicted from the full model alone.";
}

void picture_build(const void *data, Figure *figure)
{
    static void (*const builders[SEARCH_METHODS])(const void *, Figure *) = {
        drops_build, drops_build,   drops_build,  explained_build,
        path_build,  partial_build, ranking_build};
    builders[((const SearchState *)data)->plan.method](data, figure);
}
