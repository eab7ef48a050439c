/*
 * Foretells a step's gains without a fit. With the score s and the information H that is left on a
 * relation's coefficients b once all else is estimated, adding it gains about s'H^-1 s (Rao 1948),
 * and removing it costs about b'Hb (Wald 1943). Both assume a quadratic OFV, which holds near a
 * gain of zero and so for the many candidates that do nothing. A step then fits only those that
 * could still win it. For 60 candidates it costs less than one fit.
 */
#include "pk/covariate/screening.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/vector.h"
#include "pkcov/pk/information.h"

#include <math.h>

enum {
    MOST_UNSCREENED = 20, /* candidates, whose fits are soon done */
    BATCH = 20,           /* that are linearised together, at a cost with a part in their square */
};

/* The root of a gain seldom exceeds the one foretold by more than a tenth and a step. It falls
 * short more easily, as Wald's test overrates. */
static double with_margin(double gain, double side)
{
    const double above = 1.1, below = 0.75, step = 0.4;
    double root = sqrt(fmax(gain, 0)) * (side > 0 ? above : below) + side * step;
    return root > 0 ? root * root : 0;
}

bool search_screens(const SearchPlan *plan)
{
    return plan->count > MOST_UNSCREENED && !plan->fits_all;
}

SearchStep step_at_best(Pool *pool, const SearchStep *step)
{
    SearchStep hopeful = *step;
    hopeful.trials = pool_copy(pool, step->trials, step->count, sizeof *step->trials);
    for (SearchTrial *trial = hopeful.trials; trial < hopeful.trials + step->count; trial++) {
        if (trial->screened)
            trial->gain = with_margin(trial->gain, step->direction == DIRECTION_FORWARD ? 1 : -1);
    }
    return hopeful;
}

bool trial_is_as_foretold(const SearchTrial *trial)
{
    return !isnan(trial->foretold) && trial->gain >= with_margin(trial->foretold, -1) &&
           trial->gain <= with_margin(trial->foretold, 1);
}

/* How many subjects carry what a coefficient multiplies, by their squares' effective number. */
static double carriers(Pool *pool, const Effect *effect, size_t index, const PkDesign *design)
{
    static const double zeros[MAX_EFFECT_LEVELS];
    double *values = POOL_NEW(pool, double, design->count), squares = 0, fourths = 0;
    for (size_t i = 0; i < design->count; i++) {
        double value = effect->values[design->subjects[i].first_row];
        values[i] = isnan(value) ? 0 : effect_log_slope(effect, zeros, index, value);
    }
    double mean = vector_sum(values, design->count) / (double)design->count;
    for (size_t i = 0; i < design->count; i++) {
        double square = (values[i] - mean) * (values[i] - mean);
        squares += square;
        fourths += square * square;
    }
    return squares * squares / fourths;
}

/* A hockey stick that replaces a line, or a saturating form, has no coefficient of zero to test.
 * One that rests on a rare level or a few outliers may move them far from where it is quadratic. */
static bool can_screen(Pool *pool, const SearchTrial *trial, const Effect *effect,
                       const PkDesign *design)
{
    const double few = 8;
    bool can =
        trial->linear == NO_CANDIDATE && !form_saturates(effect->form) && trial->discount == 0;
    for (size_t k = 0; k < effect->size && can; k++)
        can = carriers(pool, effect, k, design) >= few;
    return can;
}

/* The tests take the variances as known. As in a regression, a strong relation also lowers one. */
static double with_variance(double statistic, double subjects, Direction direction)
{
    double sign = direction == DIRECTION_FORWARD ? -1 : 1;
    return isfinite(subjects) ? sign * subjects * log1p(sign * statistic / subjects) : statistic;
}

/* `factor` is of the terms that the model had already. */
static double score_test(Pool *pool, const Information *information, Factor *factor, size_t first,
                         size_t size, double *estimates)
{
    size_t known = factor->size;
    double *products = POOL_NEW(pool, double, known + size),
           *solved = POOL_NEW(pool, double, known + size);
    for (size_t s = 0; s < known + size; s++) {
        size_t place = s < known ? s : first + s - known;
        solved[s] = -information->total.score[place];
        for (size_t t = 0; t <= s && s >= known; t++)
            products[t] =
                *packed_entry(information->total.matrix, place, t < known ? t : first + t - known);
        if (s >= known)
            factor_append(factor, products);
    }
    factor_forward(factor, solved);
    double gain = dot(solved + known, solved + known, size);
    factor_backward(factor, solved);
    for (size_t k = 0; k < size; k++)
        estimates[k] = solved[known + k];
    factor->size = known;
    return gain;
}

/* Takes as many of the candidates as one model holds, and returns how many. */
static size_t screen_additions(Pool *pool, const SearchPlan *plan, const Fit *fit,
                               const PkDesign *design, const size_t *wanted, size_t count,
                               Foresight *seen)
{
    Pool *scratch = pool_new();
    Model model = fit->model;
    size_t added = 0, slot = model_effect_slot(&model, model.effect_count);
    while (added < count && added < BATCH &&
           model_add_effect(&model, plan->candidates[wanted[added]].effect, NULL))
        added++;
    const Information *information = information_of(scratch, &model, design, fit->etas, 1);
    size_t place = information_place(information, slot);
    Factor factor = factor_new(scratch, information->count);
    for (size_t s = 0; s < place; s++)
        factor_append(&factor, &information->total.matrix[packed_row(s)]);
    for (size_t i = 0; i < added; i++) {
        size_t size = plan->candidates[wanted[i]].effect->size;
        double *estimates = POOL_NEW(pool, double, size);
        seen[wanted[i]] = (Foresight){
            true, score_test(scratch, information, &factor, place, size, estimates), estimates};
        place += size;
    }
    pool_free(scratch);
    return added;
}

static void screen_removals(Pool *scratch, const SearchPlan *plan, const Fit *fit,
                            const PkDesign *design, const size_t *wanted, size_t count,
                            Foresight *seen)
{
    const Model *model = &fit->model;
    const Information *information = information_of(scratch, model, design, fit->etas, 1);
    for (size_t i = 0; i < count; i++) {
        const Effect *effect = plan->candidates[wanted[i]].effect;
        int index = model_find_effect(model, effect->parameter, effect->column->name);
        size_t slot = model_effect_slot(model, (size_t)index);
        double *matrix = information_on(scratch, information, information_place(information, slot),
                                        effect->size);
        double statistic = 0;
        for (size_t s = 0; s < effect->size; s++) {
            for (size_t t = 0; t < effect->size; t++)
                statistic +=
                    model->values[slot + s] * model->values[slot + t] * *packed_entry(matrix, s, t);
        }
        seen[wanted[i]] = (Foresight){true, statistic};
    }
}

void step_screen(Pool *pool, const SearchPlan *plan, const Search *search, const PkDesign *design,
                 SearchStep *step, Foresight *seen)
{
    Pool *scratch = pool_new();
    size_t *wanted = POOL_NEW(scratch, size_t, step->count), count = 0;
    for (SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
        trial->screened =
            can_screen(scratch, trial, plan->candidates[trial->candidate].effect, design);
        if (trial->screened && !seen[trial->candidate].known)
            wanted[count++] = trial->candidate;
    }
    if (step->direction == DIRECTION_BACKWARD && count > 0)
        screen_removals(scratch, plan, search->fit, design, wanted, count, seen);
    for (size_t done = 0; step->direction == DIRECTION_FORWARD && done < count;)
        done +=
            screen_additions(pool, plan, search->fit, design, wanted + done, count - done, seen);
    for (SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
        const Foresight *own = &seen[trial->candidate];
        double subjects = search->informed[plan->candidates[trial->candidate].effect->parameter];
        trial->gain = trial->foretold =
            trial->screened ? with_variance(own->statistic, subjects, step->direction) : NAN;
        trial->screened = isfinite(trial->foretold);
        trial->estimates = own->estimates;
        trial->fit = NULL;
    }
    pool_free(scratch);
}
