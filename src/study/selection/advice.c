#include "pkcov/study/advice.h"

#include <math.h>

static const struct {
    const char *name, *label;
    Ink ink;
    const char *meaning;
} selectors[] = {
    [SELECTOR_TRUE] = {"true", "true model", INK_MUTED},
    [SELECTOR_FFEM] = {"ffem", "FFEM", INK_FFEM, "choose beforehand, whatever the data say"},
    [SELECTOR_SSCM] = {"sscm", "sSCM", INK_SSCM, "let the data choose"},
    [SELECTOR_PACS] = {"pacs", "PACS", INK_PACS, "let the data choose, weighted by your prior"},
    [SELECTOR_AVERAGE] = {"average", "average", INK_GOOD,
                          "blend both models, by prior and evidence"},
    [SELECTOR_STRATEGY] = {"strategy", "rule", INK_SERIES + 5, "pick a method by the power"},
    [SELECTOR_FREM] = {"frem", "FREM", INK_SERIES + 4, "keep both covariates, and choose neither"},
    [SELECTOR_LASSO] = {"lasso", "lasso", INK_SERIES + 3,
                        "shrink the coefficients, the weak ones to zero"},
    [SELECTOR_GAM] = {"gam", "GAM", INK_SERIES + 5, "screen the etas, then fit what shows"},
    [SELECTOR_WALD] = {"wald", "Wald", INK_GOOD, "rank every submodel by its SBC"},
    [SELECTOR_FALSE] = {"false", "false model", INK_MUTED},
};

const char *selector_name(Selector selector)
{
    return selectors[selector].name;
}

const char *selector_label(Selector selector)
{
    return selectors[selector].label;
}

Ink selector_ink(Selector selector)
{
    return selectors[selector].ink;
}

Cell selector_cell(Selector selector)
{
    return cell_inked(cell_code(selector_name(selector), selector_label(selector)),
                      selector_ink(selector));
}

/* The next that takes part, or SELECTOR_FALSE. */
static Selector next_in(const Advice *advice, Selector selector)
{
    do
        selector++;
    while (selector > SELECTOR_PACS && selector < SELECTOR_FALSE &&
           !(advice->more >> selector & 1));
    return selector;
}

/* The lowest expected iOFV. A method must do better than a simpler one that it may equal. */
static Selector advice_best(const Advice *advice)
{
    Selector best = SELECTOR_FFEM;
    for (Selector selector = SELECTOR_FFEM; selector < SELECTOR_FALSE;
         selector = next_in(advice, selector)) {
        if (advice->iofv[selector].mean < advice->iofv[best].mean)
            best = selector;
    }
    return best;
}

void advice_table(const Advice *advice, Figure *figure)
{
    Grid *grid = figure_table(figure, "Expected iOFV of new subjects (lower is better)",
                              "method,iofv=iOFV,se=±,power=detected,discrimination=told "
                              "apart,recommended=best,loss,loss_se=±");
    for (Selector selector = SELECTOR_FFEM; selector < SELECTOR_FALSE;
         selector = next_in(advice, selector)) {
        grid_add(grid, selector_cell(selector));
        grid_add(grid, cell_rounded(advice->iofv[selector].mean, 3));
        grid_add(grid, cell_rounded(advice->iofv[selector].se, 3));
        grid_add(grid, cell_rounded(advice->power, 2));
        grid_add(grid, cell_rounded(advice->discrimination, 2));
        grid_add(grid, cell_count(selector == advice_best(advice)));
        grid_add(grid, cell_rounded(advice->loss[selector].mean, 4));
        grid_add(grid, cell_rounded(advice->loss[selector].se, 4));
    }
}

void advice_losses(const Advice *advice, Figure *figure)
{
    Bars *bars = figure_bars(figure, "Loss against the true model: shorter is better",
                             (Axis){.label = "iOFV per subject"});
    for (Selector selector = SELECTOR_FFEM; selector < SELECTOR_FALSE;
         selector = next_in(advice, selector)) {
        Estimate loss = advice->loss[selector];
        char mean[NUMBER_SIZE];
        char se[NUMBER_SIZE];
        const char *text =
            pool_printf(figure->pool, "%s ± %s", cell_format(cell_rounded(loss.mean, 3), mean),
                        cell_format(cell_rounded(loss.se, 4), se));
        figure_add_bar(figure, (Bar){selector_label(selector), loss.mean,
                                     .ink = selector_ink(selector), .text = text});
        bars->axis.min = fmin(bars->axis.min, loss.mean);
        /* A steady scale, so that bars shrink as a knob turns. */
        bars->axis.max = fmax(fmax(bars->axis.max, 0.15), loss.mean);
    }
}

static void add_power(Grid *grid, const char *name, double power, const char *meaning)
{
    Selector verdict = strategy_for(power);
    grid_add(grid, cell_text(name));
    grid_add(grid, cell_rounded(power, 2));
    grid_add(grid, cell_inked(cell_text(selector_label(verdict)), selector_ink(verdict)));
    grid_tag(grid, name,
             pool_printf(grid->pool,
                         "In %.1f%% of studies %s. The paper's rule: FFEM under 80%%, sSCM from "
                         "99.5%%, PACS between.",
                         100 * power, meaning));
}

void advice_powers(const Advice *advice, Figure *figure)
{
    Grid *grid = figure_table(figure, "Power", "to,power,rule=use");
    add_power(grid, "detect", advice->power, "the true covariate is significant");
    if (advice->rival)
        add_power(grid, "tell apart", advice->discrimination,
                  "the true covariate fits better than its rival");
}

static const char *rule_verdict(Pool *pool, const Advice *advice)
{
    const char *detecting = selector_label(strategy_for(advice->power));
    const char *telling = selector_label(strategy_for(advice->discrimination));
    if (detecting == telling)
        return pool_printf(pool, "The paper's rule says %s.", detecting);
    return pool_printf(pool, "The paper's rule says %s by the first figure and %s by the second.",
                       detecting, telling);
}

/* A runner-up within two Monte Carlo errors. */
static const char *close_call(Pool *pool, const Advice *advice)
{
    Selector best = advice_best(advice);
    for (Selector selector = SELECTOR_FFEM; selector < SELECTOR_FALSE;
         selector = next_in(advice, selector)) {
        const Estimate *loss = advice->loss;
        if (selector != best &&
            loss[selector].mean - loss[best].mean <= 2 * hypot(loss[selector].se, loss[best].se))
            return pool_printf(pool, " %s is as good, within the Monte Carlo error.",
                               selector_label(selector));
    }
    return "";
}

void advice_verdict(const Advice *advice, Figure *figure)
{
    Pool *pool = figure->pool;
    Selector best = advice_best(advice);
    const char *telling = "";
    if (advice->rival)
        telling = pool_printf(pool, ", and tell %s from %s in %.0f%%", advice->favoured,
                              advice->rival, 100 * advice->discrimination);
    figure_prose(figure, "Advice");
    figure_add_paragraph(
        figure, "With %zu subjects the data find the covariate in %.0f%% of studies%s. %s",
        advice->subjects, 100 * advice->power, telling, rule_verdict(pool, advice));
    figure_add_paragraph(figure, "The simulation favours %s: %s.%s", selector_label(best),
                         selectors[best].meaning, close_call(pool, advice));
    if (isinf(advice->decisive_subjects))
        figure_add_paragraph(figure,
                             "No study of a practical size decides this from its data alone.");
    else if (advice->decisive_subjects > 0)
        figure_add_paragraph(
            figure, "The data alone decide right in 80%% of studies from about %.0f subjects.",
            advice->decisive_subjects);
}

const char *advice_headline(Pool *pool, const Advice *advice)
{
    Selector best = advice_best(advice);
    char loss[NUMBER_SIZE];
    number_fixed(loss, advice->loss[best].mean, 3);
    return pool_printf(pool,
                       "%s predicts best here: it loses %s iOFV per subject to the true model.",
                       selector_label(best), loss);
}
