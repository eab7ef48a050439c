/* What the tallies of an experiment say. */
#include "pkcov/select/experiment.h"

#include <math.h>

/* A lone covariate can only be detected in the case that it acts. */
static double share(const Experiment *experiment, const double counts[CASES], double p_true)
{
    double weight = experiment->design->lone ? 1 : p_true;
    return (weight * counts[X_TRUE] + (1 - weight) * counts[X_FALSE]) /
           (double)experiment->replicates;
}

double experiment_power(const Experiment *experiment, double p_true)
{
    return share(experiment, experiment->detected, p_true);
}

double experiment_discrimination(const Experiment *experiment, double p_true)
{
    return share(experiment, experiment->told_apart, p_true);
}

Selector strategy_for(double power)
{
    if (power < 0.8)
        return SELECTOR_FFEM;
    return power >= 0.995 ? SELECTOR_SSCM : SELECTOR_PACS;
}

static void add_weights(const Experiment *experiment, Belief belief, Selector selector, double sign,
                        double weights[SCORES])
{
    if (selector == SELECTOR_STRATEGY)
        selector = strategy_for(experiment_power(experiment, 0.5));
    static const int scores[SELECTOR_GAM] = {
        [SELECTOR_TRUE] = SCORE_TRUE,       [SELECTOR_FFEM] = SCORE_FFEM,
        [SELECTOR_SSCM] = SCORE_SSCM,       [SELECTOR_PACS] = SCORE_PACS,
        [SELECTOR_AVERAGE] = SCORE_AVERAGE, [SELECTOR_FREM] = SCORE_FREM,
        [SELECTOR_LASSO] = SCORE_LASSO};
    weights[scores[selector] + X_TRUE] += sign * belief.p_true;
    weights[scores[selector] + X_FALSE] += sign * (1 - belief.p_true);
}

static Estimate weighted_score(const Experiment *experiment, size_t prior,
                               const double weights[SCORES])
{
    double n = (double)experiment->replicates;
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < SCORES; i++) {
        const Scores *scores = &experiment->scores[i < PRIOR_FREE_SCORES ? 0 : prior];
        sum += weights[i] * scores->sums[i];
        for (int j = 0; j <= i; j++)
            squares += (j < i ? 2 : 1) * weights[i] * weights[j] * scores->products[i][j];
    }
    /* Scores that are equal in every replicate cancel only up to rounding. */
    if (fabs(sum) < 1e-12 * n)
        return (Estimate){0, n > 1 ? 0 : NAN};
    return (Estimate){sum / n, n > 1 ? sqrt(fmax(0, squares - sum * sum / n) / (n - 1) / n) : NAN};
}

Estimate experiment_iofv(const Experiment *experiment, Belief belief, Selector selector)
{
    if (selector == SELECTOR_FALSE) {
        const double *sums = experiment->false_sum;
        double sum = belief.p_true * sums[X_TRUE] + (1 - belief.p_true) * sums[X_FALSE];
        return (Estimate){sum / (double)experiment->replicates, NAN};
    }
    double weights[SCORES] = {0};
    add_weights(experiment, belief, selector, 1, weights);
    return weighted_score(experiment, belief.prior, weights);
}

Estimate experiment_diofv(const Experiment *experiment, Belief belief, Selector first,
                          Selector second)
{
    double weights[SCORES] = {0};
    add_weights(experiment, belief, first, 1, weights);
    add_weights(experiment, belief, second, -1, weights);
    return weighted_score(experiment, belief.prior, weights);
}
