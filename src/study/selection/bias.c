/* Selection bias: what each method picks, and the coefficient that it then reports. */
#include "study/selection/selection.h"

#include <math.h>

Picked selection_picked(const Selection *selection, Selector selector)
{
    const Experiment *focus = selection->focus;
    Picked picked = {0};
    for (int i = 0; i < CASES; i++) {
        const Picks *picks = &focus->picks[selector][i];
        Candidate truth = design_truth(focus->design, i);
        double weight =
            (i == X_TRUE ? selection->p_true : 1 - selection->p_true) / (double)focus->replicates;
        picked.right += weight * picks->count[truth];
        for (Candidate model = 0; model < MODEL_COUNT; model++) {
            PickKind kind = model == truth ? PICKED_TRUE : PICKED_FALSE;
            kind = model == MODEL_NONE ? PICKED_NONE : kind;
            picked.share[kind] += weight * picks->count[model];
            picked.coefficient_sum[kind] += weight * picks->coefficient_sum[model];
            for (size_t bin = 0; bin < COEFFICIENT_BINS; bin++)
                picked.histogram[kind][bin] += 100 * weight * picks->histogram[model][bin];
        }
    }
    return picked;
}

double picked_coefficient(const Picked *picked, PickKind kind)
{
    return picked->share[kind] > 0 ? picked->coefficient_sum[kind] / picked->share[kind] : NAN;
}

void selection_picks_table(const void *state, Figure *figure)
{
    const Selection *selection = state;
    double effect = selection->design.effect;
    Grid *grid = figure_table(figure, "Picks (%) and mean coefficients",
                              "method,right,none,if_true=if true,bias=bias %,if_false=if false");
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
        Picked picked = selection_picked(selection, selector);
        double if_true = picked_coefficient(&picked, PICKED_TRUE);
        Cell bias = cell_rounded(effect != 0 ? 100 * (if_true / effect - 1) : NAN, 1);
        bias.plus = true;
        grid_add(grid, selector_cell(selector));
        grid_add(grid, cell_rounded(100 * picked.right, 1));
        grid_add(grid, cell_rounded(100 * picked.share[PICKED_NONE], 1));
        grid_add(grid, cell_rounded(if_true, 3));
        grid_add(grid, bias);
        grid_add(grid, cell_rounded(picked_coefficient(&picked, PICKED_FALSE), 3));
    }
    figure->caption = pool_printf(
        figure->pool,
        "%s Without selection the true covariate's coefficient would be %s, and a false one's %s.",
        selection_scenario(figure->pool, selection), number_text(figure->pool, effect, 3),
        number_text(figure->pool, selection->design.lone ? 0 : effect * selection->correlation, 3));
}

void selection_coefficients_figure(const void *state, Figure *figure)
{
    static const char *const labels[] = {"true covariate", "false covariate", "none"};
    const Ink inks[] = {INK_GOOD, INK_SERIES + 4, INK_MUTED};
    const Selection *selection = state;
    double low = selection->focus->lowest_coefficient;
    double high = selection->focus->highest_coefficient;
    double centres[COEFFICIENT_BINS];
    for (size_t bin = 0; bin < COEFFICIENT_BINS; bin++)
        centres[bin] = low + ((double)bin + 0.5) * (high - low) / COEFFICIENT_BINS;

    figure_plot(figure, "The coefficient that gets reported")->facet_columns = 3;
    Picked stepwise = selection_picked(selection, SELECTOR_SSCM);
    double reported = picked_coefficient(&stepwise, PICKED_TRUE);
    if (!isnan(reported))
        figure->finding = pool_printf(figure->pool,
                                      "When sSCM picks the true covariate, it reports a "
                                      "coefficient of %s on average; the truth is %s.",
                                      number_text(figure->pool, reported, 3),
                                      number_text(figure->pool, selection->design.effect, 3));
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
        Picked picked = selection_picked(selection, selector);
        figure_add_plot_facet(figure, selector_label(selector), (Axis){"coefficient", low, high},
                              (Axis){"% of studies"})
            ->ink = selector_ink(selector);
        for (PickKind kind = 0; kind < PICK_KINDS; kind++) {
            if (picked.share[kind] > 0)
                figure_add_series(figure,
                                  (Series){SERIES_HISTOGRAM, inks[kind], labels[kind],
                                           COEFFICIENT_BINS, centres, picked.histogram[kind]});
        }
        figure_add_series(
            figure, (Series){SERIES_VERTICAL, INK_PLAIN, "truth", 1, &selection->design.effect});
    }
}
