/* Heat maps of diOFV over P(X) and Pr(X): the paper's Figs 2 to 6. */
#include "study/selection/selection.h"

#include <math.h>

/* In iOFV. It is fixed, so that a map fades and deepens as a knob turns. */
static const double full_colour = 0.2;
static const double least_lead = 0.005; /* that shows any colour */

/* Shows the best of the contenders, or the worst, by its margin over the next. */
typedef struct {
    const char *title;
    Selector contenders[5];
    size_t count;
    bool worst;
} Contest;

static bool uses_prior(const Contest *contest)
{
    for (size_t i = 0; i < contest->count; i++) {
        if (contest->contenders[i] >= SELECTOR_PACS && contest->contenders[i] <= SELECTOR_STRATEGY)
            return true;
    }
    return false;
}

static HeatCell judge(Pool *pool, const Contest *contest, const Experiment *experiment,
                      Belief belief)
{
    size_t first = 0;
    size_t second = 1;
    double scores[COUNT_OF(contest->contenders)];
    for (size_t i = 0; i < contest->count; i++) {
        scores[i] = (contest->worst ? -1 : 1) *
                    experiment_iofv(experiment, belief, contest->contenders[i]).mean;
        if (scores[i] < scores[first]) {
            second = first;
            first = i;
        } else if (i > 1 && scores[i] < scores[second]) {
            second = i;
        }
    }
    Selector named = contest->contenders[first];
    Selector next = contest->contenders[second];
    Estimate margin = experiment_diofv(experiment, belief, named, next);
    const char *finding =
        pool_printf(pool, "%s equals %s", selector_label(named), selector_label(next));
    if (margin.mean != 0)
        finding = pool_printf(pool, "%s %s %s by %.4f ± %.4f", selector_label(named),
                              contest->worst ? "trails" : "beats", selector_label(next),
                              fabs(margin.mean), margin.se);
    const char *prior = uses_prior(contest)
                            ? pool_printf(pool, ", prior %g", experiment->priors[belief.prior])
                            : "";
    return (HeatCell){
        .filled = true,
        .value = fabs(margin.mean),
        .ink = selector_ink(named),
        .tag.key =
            pool_printf(pool, "%zu,%.10g,%.10g,%.10g", experiment->subjects,
                        experiment->correlation, experiment->priors[belief.prior], belief.p_true),
        .tag.readout = pool_printf(pool, "%zu subjects, correlation %.2g, truth %g%s: %s",
                                   experiment->subjects, experiment->correlation, belief.p_true,
                                   prior, finding),
    };
}

static Heat *start_map(const Selection *selection, const Contest *contest, Figure *figure)
{
    Pool *pool = figure->pool;
    Texts rows = {0};
    Texts columns = {0};
    for (size_t i = selection->priors.count; uses_prior(contest) && i-- > 0;)
        texts_printf(pool, &rows, "%g", selection->priors.items[i]);
    if (!uses_prior(contest))
        texts_add(pool, &rows, "any");
    for (size_t i = 0; i < selection->p_trues.count; i++)
        texts_printf(pool, &columns, "%g", selection->p_trues.items[i]);

    Heat *heat = figure_heat(figure, contest->title, rows, columns);
    heat->row_title = "prior";
    heat->column_title = "truth";
    heat->named = true;
    heat->decimals = 3;
    heat->limit = full_colour;
    heat->root_scale = true;
    heat->unit = " iOFV";
    for (size_t i = 0; i < contest->count; i++)
        heat->keys[i] =
            (HeatKey){selector_ink(contest->contenders[i]), selector_label(contest->contenders[i])};
    return heat;
}

static HeatCell *add_facet(const Selection *selection, const Contest *contest,
                           const Experiment *experiment, const char *title, Figure *figure)
{
    HeatCell *cells = figure_add_heat_facet(figure, title);
    size_t rows = figure->heat.rows.count;
    size_t columns = selection->p_trues.count;
    for (size_t i = 0; i < rows * columns; i++) {
        Belief belief = {rows - 1 - i / columns, selection->p_trues.items[i % columns]};
        cells[i] = judge(figure->pool, contest, experiment, belief);
    }
    return cells;
}

static const char *count_wins(Pool *pool, const Heat *heat, const Contest *contest)
{
    size_t each = heat->rows.count * heat->columns.count;
    Texts shares = {0};
    for (size_t k = 0; k < contest->count; k++) {
        double wins = 0;
        for (size_t i = 0; i < heat->facet_count * each; i++) {
            const HeatCell *cell = &heat->facets[i / each].cells[i % each];
            wins += cell->ink == heat->keys[k].ink && cell->value >= least_lead;
        }
        texts_printf(pool, &shares, "%s %.0f%%", heat->keys[k].label,
                     100 * wins / (double)(heat->facet_count * each));
    }
    return pool_printf(pool, "Share of the cells in which each is clearly the %s: %s.",
                       contest->worst ? "worst" : "best", texts_join(pool, shares, ", "));
}

static void build_contest(const Selection *selection, Contest contest, Figure *figure)
{
    start_map(selection, &contest, figure)->facet_columns = selection->correlations.count;
    for (size_t i = 0; i < selection->sizes.count * selection->correlations.count; i++) {
        const Experiment *experiment = &selection->grid[i];
        const char *title =
            pool_printf(figure->pool, "N %zu (%.0f%%), r %.2g", experiment->subjects,
                        100 * experiment_power(experiment, 0.5), experiment->correlation);
        add_facet(selection, &contest, experiment, title, figure);
    }
    figure->finding = count_wins(figure->pool, &figure->heat, &contest);
    figure->caption = "Rows: the prior given to X. Columns: the probability that X is the truth. "
                      "N subjects (power), r correlation.";
}

static Contest chosen_contest(Pool *pool, const Selection *selection)
{
    const char *title =
        pool_printf(pool, "%s or %s: which predicts better?", selector_label(selection->method),
                    selector_label(selection->against));
    return (Contest){title, {selection->against, selection->method}, 2};
}

void selection_map_figure(const void *state, Figure *figure)
{
    const Selection *selection = state;
    Contest contest = chosen_contest(figure->pool, selection);
    size_t rows = start_map(selection, &contest, figure)->rows.count;
    size_t columns = selection->p_trues.count;
    HeatCell *cells = add_facet(selection, &contest, selection->focus, NULL, figure);
    for (size_t i = 0; i < rows * columns; i++) {
        bool at_prior = selection->priors.items[rows - 1 - i / columns] == selection->prior;
        cells[i].marked = (at_prior || !uses_prior(&contest)) &&
                          selection->p_trues.items[i % columns] == selection->p_true;
    }
    figure->caption = selection_scenario(figure->pool, selection);
}

void selection_facets_figure(const void *state, Figure *figure)
{
    build_contest(state, chosen_contest(figure->pool, state), figure);
}

void selection_ffem_pacs_figure(const void *state, Figure *figure)
{
    build_contest(
        state,
        (Contest){"FFEM against PACS: the better, by N (power)", {SELECTOR_FFEM, SELECTOR_PACS}, 2},
        figure);
}

void selection_sscm_pacs_figure(const void *state, Figure *figure)
{
    build_contest(
        state,
        (Contest){"sSCM against PACS: the better, by N (power)", {SELECTOR_SSCM, SELECTOR_PACS}, 2},
        figure);
}

void selection_sscm_ffem_figure(const void *state, Figure *figure)
{
    build_contest(
        state,
        (Contest){"sSCM against FFEM: the better, by N (power)", {SELECTOR_SSCM, SELECTOR_FFEM}, 2},
        figure);
}

void selection_best_figure(const void *state, Figure *figure)
{
    build_contest(state,
                  (Contest){"The best method and its lead, by N (power)",
                            {SELECTOR_FFEM, SELECTOR_SSCM, SELECTOR_PACS},
                            3},
                  figure);
}

void selection_field_figure(const void *state, Figure *figure)
{
    build_contest(
        state,
        (Contest){"The best of five methods and its lead, by N (power)",
                  {SELECTOR_FFEM, SELECTOR_SSCM, SELECTOR_PACS, SELECTOR_FREM, SELECTOR_LASSO},
                  5},
        figure);
}

void selection_worst_figure(const void *state, Figure *figure)
{
    build_contest(state,
                  (Contest){"The worst method and its lag, by N (power)",
                            {SELECTOR_FFEM, SELECTOR_SSCM, SELECTOR_PACS},
                            3,
                            true},
                  figure);
}
