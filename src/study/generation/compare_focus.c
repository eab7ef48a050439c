/* One method against the real subjects, and beside the other methods. */
#include "study/generation/compare.h"

#include <math.h>

void compare_beside(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    const Entrant *focus = comparison->focus;
    const Split *split = &comparison->split;
    PlottedSample real = {split->train->as_seen ? "Real, re-paired"
                          : split->divided      ? "Real, unseen"
                                                : "Real",
                          INK_PLAIN, split->real};
    PlottedSample sample = {method_label(focus->method), ink_series(focus->method), focus->first};
    plot_sample_beside(figure, &comparison->numbers, real, sample, split->judge,
                       comparison->steered);
    figure->finding = compare_largest_bias(figure->pool, comparison, focus);
}

static void add_scores(Grid *grid, const Comparison *comparison, size_t first, size_t count)
{
    const char *name = comparison->statistics.items[first].covariate;
    Texts parts = {0};
    grid_add(grid, cell_text(name));
    for (int rmse = 0; rmse < 2; rmse++) {
        for (size_t i = 0; i <= STATISTIC_RANGE; i++)
            grid_add(grid, i < count
                               ? compare_error_cell(comparison, comparison->focus, first + i, rmse)
                               : cell_blank());
    }
    for (size_t s = first; s < first + count; s++)
        texts_printf(grid->pool, &parts, "%s %s against %s",
                     statistic_name(comparison->statistics.items[s].kind),
                     number_text(grid->pool, score_of(comparison, comparison->focus, s).mean, 3),
                     number_text(grid->pool, comparison->originals[s], 3));
    grid_tag(grid, name,
             pool_printf(grid->pool, "%s, virtual against real: %s.", name,
                         texts_join(grid->pool, parts, ", ")));
}

void compare_scores(const void *state, Figure *figure)
{
    static const char *const headings[] = {"mean", "SD", "med.", "range"};
    const Comparison *comparison = state;
    const Statistics *statistics = &comparison->statistics;
    Grid *grid = figure_table(
        figure,
        pool_printf(figure->pool, "%s against real", method_label(comparison->focus->method)),
        "covariate=");
    for (size_t i = 0; i < 2 * COUNT_OF(headings); i++)
        grid_add_heading(grid, headings[i % COUNT_OF(headings)],
                         i < COUNT_OF(headings) ? "rBias %" : "rRMSE %");
    for (size_t s = 0; s < statistics->count; s++) {
        StatisticKind kind = statistics->items[s].kind;
        if (kind == STATISTIC_MEAN || kind == STATISTIC_PROPORTION)
            add_scores(grid, comparison, s, kind == STATISTIC_MEAN ? COUNT_OF(headings) : 1);
    }
    figure->caption = compare_colour_key(figure->pool, comparison);
}

void compare_means(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!numbers_suffice(&comparison->numbers, 1, figure))
        return;
    figure_bars(figure, "Mean rRMSE, %", (Axis){0});
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        double mean = compare_mean_rrmse(comparison, entrant);
        figure_add_bar(
            figure, (Bar){method_label(entrant->method), mean, .ink = ink_series(entrant->method),
                          .text = isnan(mean) ? "" : pool_printf(figure->pool, "%.1f", mean)});
    }
}
