/* Outputs about the scenario in focus, and its power curve. */
#include "study/selection/selection.h"

#include <math.h>

static const double decisive_power = 0.8;

/* Interpolates on the log of the size, and keeps two digits. */
static double decisive_subjects(const Selection *selection)
{
    double before = 0;
    for (size_t i = 0; i < selection->curve_count; i++) {
        double power = experiment_discrimination(&selection->curve[i], selection->p_true);
        double size = (double)selection->curve[i].subjects;
        if (power >= decisive_power && i > 0) {
            double smaller = (double)selection->curve[i - 1].subjects;
            size = smaller * pow(size / smaller, (decisive_power - before) / (power - before));
        }
        double unit = pow(10, fmax(0, floor(log10(size)) - 1));
        if (power >= decisive_power)
            return ceil(size / unit) * unit;
        before = power;
    }
    return selection->curve ? INFINITY : 0;
}

Advice selection_advice(const Selection *selection)
{
    const Experiment *focus = selection->focus;
    Belief belief = {focus->prior_count - 1, selection->p_true};
    Advice advice = {
        .favoured = selection_favourite(selection),
        .rival = selection->pair ? selection->pair->names[1] : "its rival",
        .subjects = focus->subjects,
        .power = experiment_power(focus, belief.p_true),
        .discrimination = experiment_discrimination(focus, belief.p_true),
        .decisive_subjects = decisive_subjects(selection),
    };
    if (selection->design.lone)
        advice.rival = NULL;
    advice.more = 1U << selection->method | 1U << selection->against | 1U << SELECTOR_FREM |
                  1U << SELECTOR_LASSO;
    for (Selector selector = SELECTOR_FFEM; selector < SELECTOR_GAM; selector++) {
        advice.iofv[selector] = experiment_iofv(focus, belief, selector);
        advice.loss[selector] = experiment_diofv(focus, belief, selector, SELECTOR_TRUE);
    }
    return advice;
}

const char *selection_favourite(const Selection *selection)
{
    return selection->pair ? selection->pair->names[0] : "X";
}

const char *selection_scenario(Pool *pool, const Selection *selection)
{
    const char *x = selection_favourite(selection);
    const char *rival =
        selection->design.lone
            ? "no rival"
            : pool_printf(pool, "correlation %s%s%s", number_text(pool, selection->correlation, 2),
                          selection->pair ? " with " : "",
                          selection->pair ? selection->pair->names[1] : "");
    return pool_printf(pool, "%.0f subjects, %s; prior %g for %s, which is the truth in %g%%.",
                       selection->subjects, rival, selection->prior, x, 100 * selection->p_true);
}

void selection_advice_table(const void *state, Figure *figure)
{
    Advice advice = selection_advice(state);
    advice_table(&advice, figure);
    figure->caption = selection_scenario(figure->pool, state);
}

void selection_losses_figure(const void *state, Figure *figure)
{
    Advice advice = selection_advice(state);
    advice_losses(&advice, figure);
    figure->caption = selection_scenario(figure->pool, state);
}

void selection_powers_figure(const void *state, Figure *figure)
{
    Advice advice = selection_advice(state);
    advice_powers(&advice, figure);
}

void selection_verdict_figure(const void *state, Figure *figure)
{
    const Selection *selection = state;
    Advice advice = selection_advice(selection);
    advice_verdict(&advice, figure);
    const SelectionDesign *design = &selection->design;
    double explained = design->effect * design->effect * design->covariate_variance;
    if (explained > 0)
        figure_add_paragraph(figure,
                             "This assumes that the true covariate explains %.0f%% of the variance "
                             "in clearance; {{effect}} changes that.",
                             100 * explained / (explained + design->omega));
    if (selection->pair && advice.rival)
        figure->title = pool_printf(
            figure->pool, "%s or %s? They correlate at %.2f in %zu subjects", advice.favoured,
            advice.rival, selection->correlation, selection->pair->subjects);
}

void selection_curve_table(const void *state, Figure *figure)
{
    const Selection *selection = state;
    Grid *grid = figure_table(figure, "Power by study size",
                              "subjects,power=detected,discrimination=told apart");
    for (size_t i = 0; i < selection->curve_count; i++) {
        const Experiment *experiment = &selection->curve[i];
        grid_add(grid, cell_count(experiment->subjects));
        grid_add(grid, cell_rounded(experiment_power(experiment, selection->p_true), 3));
        grid_add(grid, cell_rounded(experiment_discrimination(experiment, selection->p_true), 3));
    }
}

void selection_curve_figure(const void *state, Figure *figure)
{
    const Selection *selection = state;
    size_t count = selection->curve_count;
    double *sizes = POOL_NEW(figure->pool, double, count);
    double *detecting = POOL_NEW(figure->pool, double, count);
    double *telling = POOL_NEW(figure->pool, double, count);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = (double)selection->curve[i].subjects;
        detecting[i] = experiment_power(&selection->curve[i], selection->p_true);
        telling[i] = experiment_discrimination(&selection->curve[i], selection->p_true);
    }
    figure_plot(figure, "Power against study size");
    if (selection->focus)
        figure->finding = pool_printf(
            figure->pool, "With %.0f subjects, %.0f%% of studies detect the covariate%s.",
            selection->subjects, 100 * experiment_power(selection->focus, selection->p_true),
            selection->design.lone
                ? ""
                : pool_printf(figure->pool, ", and %.0f%% tell it from its rival",
                              100 *
                                  experiment_discrimination(selection->focus, selection->p_true)));
    figure_add_plot_facet(figure, NULL, (Axis){"subjects", .log = true}, (Axis){"power", 0, 1});
    figure_add_series(figure,
                      (Series){SERIES_HORIZONTAL, INK_MUTED, "80%", 1, .y = &decisive_power});
    figure_add_series(figure,
                      (Series){SERIES_VERTICAL, INK_MUTED, "this study", 1, &selection->subjects});
    figure_add_series(figure,
                      (Series){SERIES_LINE, ink_series(0), "to detect", count, sizes, detecting});
    if (!selection->design.lone)
        figure_add_series(
            figure, (Series){SERIES_LINE, ink_series(1), "to tell apart", count, sizes, telling});
}
