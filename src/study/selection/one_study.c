/* How it works: one simulated study, and the tally of those up to it. */
#include "study/selection/selection.h"

#include <math.h>

enum {
    MOST_DRAWN = 5000,
    MARKS = 24 /* of the latest studies */
};

static const char *name_of(const Selection *selection, Candidate model)
{
    if (model == MODEL_NONE)
        return "none";
    return selection->pair ? selection->pair->names[model] : model == MODEL_X ? "X" : "rival";
}

static OneStudy current(const Selection *selection)
{
    return experiment_study(selection->focus, selection->step - 1, selection->p_true);
}

static const char *tell_study(Pool *pool, const Selection *selection, const OneStudy *study)
{
    const char *x = name_of(selection, MODEL_X);
    if (selection->hidden)
        return pool_printf(pool, "Study %zu: which covariate acts? Vote, and then show the truth.",
                           selection->step);
    const char *truth = name_of(selection, study->truth);
    bool data_right = study->picks[SELECTOR_SSCM] == study->truth;
    bool prior_right = study->picks[SELECTOR_PACS] == study->truth;
    if (selection->design.lone)
        return pool_printf(pool, "Study %zu: %s %s, and its drop in OFV of %.1f is %ssignificant.",
                           selection->step, x, study->truth == MODEL_X ? "acts" : "has no effect",
                           study->drop[MODEL_X],
                           study->picks[SELECTOR_SSCM] == MODEL_X ? "" : "not ");
    return pool_printf(pool, "Study %zu: %s acts, %s%s", selection->step, truth,
                       data_right ? "and the data say so."
                                  : "but by chance the data say otherwise.",
                       data_right == prior_right ? ""
                       : prior_right             ? " The prior saves PACS."
                                                 : " The prior misleads PACS.");
}

static void add_fit(Figure *figure, const Selection *selection, const OneStudy *study,
                    Candidate model, double *const columns[3], size_t count)
{
    Pool *pool = figure->pool;
    const char *name = name_of(selection, model);
    const Estimates *fit = &study->estimates[model];
    bool known = !selection->hidden, acts = study->truth == model;
    /* Wide enough for most studies, so that the axes hold still. */
    double across = 3 * sqrt(selection->design.covariate_variance);
    double up = 3 * sqrt(pow(selection->design.effect, 2) * selection->design.covariate_variance +
                         selection->design.omega +
                         selection->design.sigma / (double)selection->design.observations);
    const double ends[] = {-across, across}, slope = fit->slopes[model];
    const char *title =
        pool_printf(pool, "%s%s: %.2f", name, known && acts ? " (true)" : "", slope);
    figure_add_plot_facet(figure, title, (Axis){name, -across, across}, (Axis){"log CL", -up, up})
        ->ink = known && acts ? INK_GOOD : INK_PLAIN;
    if (known && acts)
        figure_add_series(figure, (Series){SERIES_LINE, INK_MUTED, "truth", 2, ends,
                                           (const double[]){-across * selection->design.effect,
                                                            across * selection->design.effect}});
    figure_add_series(figure, (Series){SERIES_LINE, INK_POSITIVE, "fitted", 2, ends,
                                       (const double[]){fit->intercept - across * slope,
                                                        fit->intercept + across * slope}});
    figure_add_series(figure, (Series){SERIES_POINTS, INK_PLAIN, "subject", count, columns[model],
                                       columns[RESPONSE]});
}

void selection_study_figure(const void *state, Figure *figure)
{
    const Selection *selection = state;
    OneStudy study = current(selection);
    double *columns[3];
    experiment_subjects(figure->pool, selection->focus, selection->step - 1, study.truth, columns);
    size_t count =
        selection->focus->subjects < MOST_DRAWN ? selection->focus->subjects : MOST_DRAWN;
    figure_plot(figure,
                pool_printf(figure->pool, "Study %zu: log CL, and its slope", selection->step))
        ->facet_columns = 2;
    for (Candidate model = MODEL_X; model <= (selection->design.lone ? MODEL_X : MODEL_RIVAL);
         model++)
        add_fit(figure, selection, &study, model, columns, count);
    figure->finding = tell_study(figure->pool, selection, &study);
}

void selection_subjects_table(const void *state, Figure *figure)
{
    const Selection *selection = state;
    double *columns[3];
    experiment_subjects(figure->pool, selection->focus, selection->step - 1,
                        current(selection).truth, columns);
    Grid *grid = figure_table(figure, "The subjects of one study", "x,rival,log_cl=log CL");
    for (size_t i = 0; i < selection->focus->subjects; i++) {
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            grid_add(grid, cell_rounded(columns[k][i], 3));
    }
}

void selection_evidence_figure(const void *state, Figure *figure)
{
    const Selection *selection = state;
    OneStudy study = current(selection);
    double bonus = pacs_bonus(selection->prior);
    /* Between two rivals the larger drop wins, whether or not it is significant. */
    bool tested = selection->design.lone;
    const char *title = bonus != 0 ? "Drop in OFV + the prior"
                        : tested   ? pool_printf(figure->pool, "Drop in OFV; the test is %.2f",
                                                 selection->focus->critical)
                                   : "Drop in OFV";
    figure_bars(figure, title, (Axis){0})->reference = tested ? selection->focus->critical : 0;
    for (Candidate model = MODEL_X; model <= (selection->design.lone ? MODEL_X : MODEL_RIVAL);
         model++) {
        double own = selection->design.lone ? bonus : fmax(model == MODEL_X ? bonus : -bonus, 0);
        const char *prior =
            own == 0     ? ""
            : isinf(own) ? " + certainty"
                         : pool_printf(figure->pool, " %c %.1f", own > 0 ? '+' : '-', fabs(own));
        figure_add_bar(figure,
                       (Bar){name_of(selection, model), study.drop[model], .ink = INK_PLAIN,
                             .text = pool_printf(figure->pool, "%.1f%s", study.drop[model], prior),
                             .more = isfinite(own) ? fmax(own, 0) : 0});
    }
}

typedef struct {
    double right, hits, coefficients; /* of the studies that picked the covariate that acts */
    const char *marks;
} Tally;

/* By selector; SELECTOR_TRUE counts the studies that detect the true covariate. */
static size_t count_up(Pool *pool, const Selection *selection, Tally tallies[SELECTOR_PACS + 1])
{
    size_t count = selection->step - selection->hidden;
    for (size_t i = 0; i < count; i++) {
        OneStudy study = experiment_study(selection->focus, i, selection->p_true);
        for (Selector selector = SELECTOR_TRUE; selector <= SELECTOR_PACS; selector++) {
            Tally *tally = &tallies[selector];
            bool right =
                selector == SELECTOR_TRUE ? study.detected : study.picks[selector] == study.truth;
            tally->right += right;
            if (right && study.truth != MODEL_NONE) {
                tally->hits++;
                tally->coefficients += study.estimates[study.truth].slopes[study.truth];
            }
            if (i + MARKS >= count)
                tally->marks =
                    pool_printf(pool, "%s%s", tally->marks ? tally->marks : "", right ? "•" : "×");
        }
    }
    return count;
}

static Cell percent(double share)
{
    Cell cell = cell_rounded(100 * share, 0);
    cell.mark = isnan(share) ? '\0' : '%';
    return cell;
}

void selection_tally_table(const void *state, Figure *figure)
{
    const Selection *selection = state;
    OneStudy study = current(selection);
    Tally tallies[SELECTOR_PACS + 1] = {0};
    double count = (double)count_up(figure->pool, selection, tallies);
    Grid *grid = figure_table(figure, "Who picks the true covariate?",
                              "method=,pick=picks,right=so far,long_run=long "
                              "run,coefficient=slope,long_coefficient=long run,latest");
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
        Picked picked = selection_picked(selection, selector);
        Cell pick = cell_text(name_of(selection, study.picks[selector]));
        if (!selection->hidden) {
            pick.ink = study.picks[selector] == study.truth ? INK_GOOD : INK_BAD;
            pick.label =
                pool_printf(figure->pool, "%s %s", pick.text, pick.ink == INK_GOOD ? "✓" : "×");
        }
        const Cell cells[] = {
            selector_cell(selector),
            pick,
            percent(tallies[selector].right / count),
            cell_inked(percent(picked.right), INK_MUTED),
            cell_rounded(tallies[selector].coefficients / tallies[selector].hits, 2),
            cell_inked(cell_rounded(picked_coefficient(&picked, PICKED_TRUE), 2), INK_MUTED),
            cell_inked(cell_text(tallies[selector].marks), selector_ink(selector))};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            grid_add(grid, cells[i]);
    }
    const Cell cells[] = {
        cell_text("power"),
        cell_blank(),
        percent(tallies->right / count),
        cell_inked(percent(experiment_power(selection->focus, selection->p_true)), INK_MUTED),
        cell_blank(),
        cell_blank(),
        cell_text(tallies->marks)};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        grid_add(grid, cells[i]);
    figure->caption = pool_printf(
        figure->pool,
        "The slope is the mean of those who picked the true covariate, whose own is %g.",
        selection->design.effect);
}
