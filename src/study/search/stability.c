/* What the bootstrapped searches found. */
#include "study/search/state.h"

#include <math.h>

static double frequency(const Stability *stability, size_t candidate)
{
    size_t searches = stability->done - stability->failed;
    return searches ? (double)stability->included[candidate] / (double)searches : NAN;
}

static double mean_of(CoefficientSum tally)
{
    return tally.count ? tally.sum / (double)tally.count : NAN;
}

/* The candidates, the most often included first. */
static size_t *by_frequency(Pool *pool, const SearchState *state)
{
    size_t *order = POOL_NEW(pool, size_t, state->plan.count);
    const size_t *included = state->stability->included;
    for (size_t i = 0; i < state->plan.count; i++) {
        size_t place = i;
        for (; place > 0 && included[order[place - 1]] < included[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
    return order;
}

static void add_coefficient(Grid *grid, const SearchState *state, const CoefficientTally *tally)
{
    Pool *pool = grid->pool;
    const char *name = effect_coefficient_name(
        pool, state->plan.candidates[tally->candidate].effect, tally->index);
    double share = frequency(state->stability, tally->candidate);
    double all = mean_of(tally->all);
    double selected = mean_of(tally->selected);
    Cell bias = cell_rounded(all != 0 ? 100 * (selected - all) / all : NAN, 0);
    bias.plus = true;
    grid_add(grid, cell_text(name));
    grid_add(grid, cell_rounded(share, 2));
    grid_add(grid, cell_number(all, 3));
    grid_add(grid, cell_number(selected, 3));
    grid_add(grid, bias);
    grid_tag(grid, name,
             isnan(selected) ? "It was never chosen."
                             : pool_printf(pool,
                                           "Chosen in %.0f%% of the searches. Its mean is %s in "
                                           "those, and %s in all.",
                                           100 * share, number_text(pool, selected, 3),
                                           number_text(pool, all, 3)));
}

void stability_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const Stability *stability = state->stability;
    Grid *grid = figure_table(figure, "Coefficients, with selection bias in %",
                              "relation,included,mean,selected,bias");
    grid->frozen = 1;
    const size_t *order = stability ? by_frequency(figure->pool, state) : NULL;
    for (size_t i = 0; order && i < state->plan.count; i++) {
        for (size_t j = 0; j < stability->coefficient_count; j++) {
            if (stability->coefficients[j].candidate == order[i])
                add_coefficient(grid, state, &stability->coefficients[j]);
        }
    }
}

void inclusion_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const Stability *stability = state->stability;
    Pool *pool = figure->pool;
    if (!stability || state->plan.count == 0) {
        figure_prose(figure, "Inclusion frequency");
        figure_add_paragraph(figure, "No resampled search has chosen among candidates yet.");
        return;
    }
    size_t searches = stability->done - stability->failed;
    figure_bars(figure, pool_printf(pool, "Inclusion in %zu resampled searches", searches),
                (Axis){"% of the searches", 0, 100});
    const size_t *order = by_frequency(pool, state);
    for (size_t i = 0; i < state->plan.count; i++) {
        const Relation *candidate = &state->plan.candidates[order[i]];
        double percent = searches ? 100 * frequency(stability, order[i]) : 0;
        bool chosen = state->search->included[order[i]];
        figure_add_bar(figure, (Bar){candidate->effect->name, percent,
                                     .ink = chosen             ? INK_GOOD
                                            : candidate->decoy ? INK_BAD
                                                               : INK_MUTED,
                                     .text = searches ? pool_printf(pool, "%.0f%%%s", percent,
                                                                    chosen ? " *" : "")
                                             : chosen ? "*"
                                                      : ""});
    }
    figure->caption = "* and green: chosen on the data as they are. Red: a decoy.";
    size_t steady = 0;
    for (size_t i = 0; i < state->plan.count; i++)
        steady += stability->included[i] == stability->included[order[0]];
    if (searches > 1)
        figure->finding = pool_printf(
            pool, "%s the steadiest: chosen in %.0f%% of %zu resampled searches.",
            steady == 1 ? pool_printf(pool, "%s is", state->plan.candidates[order[0]].effect->name)
                        : pool_printf(pool, "%zu relations are", steady),
            100 * frequency(stability, order[0]), searches);
}
