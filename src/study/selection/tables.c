/* Tables over the whole grid of scenarios. */
#include "study/selection/selection.h"

#include <math.h>

static const Selector reported[] = {SELECTOR_FFEM,     SELECTOR_SSCM,    SELECTOR_PACS,
                                    SELECTOR_STRATEGY, SELECTOR_AVERAGE, SELECTOR_FREM,
                                    SELECTOR_LASSO};

static size_t scenario_count(const Selection *selection)
{
    return selection->sizes.count * selection->correlations.count;
}

static size_t cell_count_of(const Selection *selection)
{
    return scenario_count(selection) * selection->p_trues.count * selection->priors.count;
}

/* Cells run by scenario, then P(X), then prior. */
static const Experiment *cell_at(const Selection *selection, size_t cell, Belief *belief)
{
    size_t priors = selection->priors.count;
    *belief =
        (Belief){cell % priors, selection->p_trues.items[cell / priors % selection->p_trues.count]};
    return &selection->grid[cell / priors / selection->p_trues.count];
}

static Cell methods_cell(const void *source, size_t row, size_t column)
{
    const Selection *selection = source;
    Selector selector = reported[row % COUNT_OF(reported)];
    Belief belief;
    const Experiment *experiment = cell_at(selection, row / COUNT_OF(reported), &belief);
    const Cell labels[] = {
        cell_count(experiment->subjects),   cell_rounded(experiment->correlation, 2),
        cell_rounded(belief.p_true, 2),     cell_rounded(experiment->priors[belief.prior], 3),
        cell_text(selector_name(selector)),
    };
    if (column < COUNT_OF(labels))
        return labels[column];
    Estimate iofv = experiment_iofv(experiment, belief, selector);
    return cell_rounded(column == COUNT_OF(labels) ? iofv.mean : iofv.se, 4);
}

/* The table is too long to write out, and the tallies behind it may still be running. */
static const Selection *frozen(Pool *pool, const Selection *selection)
{
    Selection *copy = pool_copy(pool, selection, 1, sizeof *copy);
    copy->grid = pool_copy(pool, copy->grid, scenario_count(copy), sizeof *copy->grid);
    for (size_t i = 0; i < scenario_count(copy); i++)
        copy->grid[i].scores =
            pool_copy(pool, copy->grid[i].scores, copy->grid[i].prior_count, sizeof(Scores));
    return copy;
}

void selection_methods_table(const void *state, Figure *figure)
{
    Grid *grid = figure_table(figure, "Mean iOFV of new subjects",
                              "subjects,correlation,p_true,prior,method,iofv,se");
    grid->rows = cell_count_of(state) * COUNT_OF(reported);
    grid->look_up = methods_cell;
    grid->source = frozen(figure->pool, state);
}

void selection_power_table(const void *state, Figure *figure)
{
    const Selection *selection = state;
    Grid *grid =
        figure_table(figure, "Power to detect, and to tell apart",
                     "subjects=N,correlation=corr.,power=detect,discrimination=tell,strategy=use");
    grid->frozen = 2;
    for (size_t i = 0; i < scenario_count(selection); i++) {
        const Experiment *experiment = &selection->grid[i];
        Selector verdict = strategy_for(experiment_power(experiment, 0.5));
        grid_add(grid, cell_count(experiment->subjects));
        grid_add(grid, cell_rounded(experiment->correlation, 2));
        grid_add(grid, cell_rounded(experiment_power(experiment, 0.5), 3));
        grid_add(grid, cell_rounded(experiment_discrimination(experiment, 0.5), 3));
        grid_add(grid, selector_cell(verdict));
    }
}

/* The mean over the cells with at least that P(X); NaN if there are none. */
static double grid_mean(const Selection *selection, Selector selector, double least_p_true)
{
    double sum = 0;
    double count = 0;
    for (size_t cell = 0; cell < cell_count_of(selection); cell++) {
        Belief belief;
        const Experiment *experiment = cell_at(selection, cell, &belief);
        if (belief.p_true >= least_p_true) {
            sum += experiment_iofv(experiment, belief, selector).mean;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static void add_summary_row(Grid *grid, const Selection *selection, Selector selector)
{
    static const double least_p_trues[] = {0, 0.5};
    grid_add(grid, selector_cell(selector));
    for (size_t i = 0; i < COUNT_OF(least_p_trues); i++) {
        double iofv = grid_mean(selection, selector, least_p_trues[i]);
        grid_add(grid, cell_rounded(iofv, 3));
        grid_add(grid,
                 cell_rounded(iofv - grid_mean(selection, SELECTOR_TRUE, least_p_trues[i]), 3));
    }
}

void selection_summary_table(const void *state, Figure *figure)
{
    Grid *grid = figure_table(figure, "Mean iOFV over the grid (lower is better)",
                              "method,iofv=iOFV,loss,informed_iofv=informed,informed_loss=loss");
    add_summary_row(grid, state, SELECTOR_TRUE);
    for (size_t i = 0; i < COUNT_OF(reported); i++)
        add_summary_row(grid, state, reported[i]);
    add_summary_row(grid, state, SELECTOR_FALSE);
    figure->caption =
        "Informed: only the cells where the modeller is right at least half the time.";
    Selector best = reported[0], informed = reported[0];
    for (size_t i = 0; i < COUNT_OF(reported); i++) {
        best = grid_mean(state, reported[i], 0) < grid_mean(state, best, 0) ? reported[i] : best;
        informed = grid_mean(state, reported[i], 0.5) < grid_mean(state, informed, 0.5)
                       ? reported[i]
                       : informed;
    }
    figure->finding =
        pool_printf(figure->pool, "Over the whole grid, %s predicts best%s.", selector_label(best),
                    best == informed || isnan(grid_mean(state, best, 0.5))
                        ? ""
                        : pool_printf(figure->pool, "; for an informed modeller, %s",
                                      selector_label(informed)));
}
