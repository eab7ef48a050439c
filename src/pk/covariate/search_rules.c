#include "pk/covariate/search_rules.h"

#include "pkcov/select/experiment.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

double lrt_log_p(double gain, size_t df)
{
    if (!(gain > 0) || df == 0)
        return 0;
    double a = (double)df / 2;
    double x = gain / 2;
    if (x < 500) /* beyond it the tail nears underflow, and its series is exact enough */
        return log(gsl_cdf_chisq_Q(gain, (double)df));
    /* The asymptotic series of the incomplete gamma function. */
    return (a - 1) * log(x) - x - gsl_sf_lngamma(a) + log1p((a - 1) / x * (1 + (a - 2) / x));
}

static double evidence(const SearchTrial *trial)
{
    return trial->gain * (1 - trial->discount) + trial->credit;
}

double trial_log_p(const SearchTrial *trial)
{
    return lrt_log_p(evidence(trial), trial->df);
}

/* Whether `a` is the stronger relation. Where both p-values are 1, the gains still differ. */
static bool is_stronger(const SearchTrial *a, const SearchTrial *b)
{
    double gain_a = evidence(a) + a->handicap;
    double gain_b = evidence(b) + b->handicap;
    double log_p_a = lrt_log_p(gain_a, a->df);
    double log_p_b = lrt_log_p(gain_b, b->df);
    return log_p_a != log_p_b ? log_p_a < log_p_b : gain_a > gain_b;
}

int step_choice(const SearchStep *step, double level)
{
    bool forward = step->direction == DIRECTION_FORWARD;
    int choice = -1;
    for (size_t i = 0; i < step->count; i++) {
        const SearchTrial *trial = &step->trials[i];
        bool significant = level > 0 && trial_log_p(trial) <= log(level);
        if (isnan(trial->gain) || significant != forward)
            continue;
        if (choice < 0 || (forward ? is_stronger(trial, &step->trials[choice])
                                   : is_stronger(&step->trials[choice], trial)))
            choice = (int)i;
    }
    return choice;
}

int step_decision(const SearchPlan *plan, SearchStep *step)
{
    int choice = step_choice(step, step_level(plan, step));
    for (const Overruling *ruling = plan->overrulings;
         ruling && ruling < plan->overrulings + plan->overruling_count; ruling++) {
        if (ruling->step != step->number)
            continue;
        if (ruling->candidate == NO_CANDIDATE) {
            step->overruled = true;
            choice = -1;
        }
        for (size_t i = 0; i < step->count; i++) {
            if ((int)step->trials[i].candidate == ruling->candidate &&
                !isnan(step->trials[i].gain)) {
                step->overruled = true;
                choice = (int)i;
            }
        }
    }
    return choice;
}

static bool compete(const SearchPlan *plan, const Effect *a, const Effect *b)
{
    for (size_t i = 0; i < plan->group_count && a->parameter == b->parameter; i++) {
        if (texts_find(plan->competing[i], a->column->name) >= 0 &&
            texts_find(plan->competing[i], b->column->name) >= 0)
            return !effects_share_relation(a, b);
    }
    return false;
}

bool effects_exclude(const SearchPlan *plan, const Effect *a, const Effect *b)
{
    return compete(plan, a, b) || effects_share_relation(a, b);
}

double candidate_prior(const SearchPlan *plan, size_t index)
{
    const Relation *candidate = &plan->candidates[index];
    double likeliest = NAN;
    for (size_t i = 0; i < plan->count && isnan(candidate->prior); i++) {
        if (plan->candidates[i].prior > 0 &&
            compete(plan, candidate->effect, plan->candidates[i].effect))
            likeliest = fmax(likeliest, plan->candidates[i].prior);
    }
    return !isnan(candidate->prior) ? candidate->prior : isnan(likeliest) ? 0.5 : 1 - likeliest;
}

/* PACS: prior odds count in a relation's test, and weights among competitors in its rank. */
static void apply_prior(const SearchPlan *plan, Direction direction, SearchTrial *trial)
{
    double prior = candidate_prior(plan, trial->candidate);
    double likeliest = prior;
    bool has_competitor = false;
    for (size_t i = 0; i < plan->count && plan->group_count > 0; i++) {
        if (compete(plan, plan->candidates[trial->candidate].effect, plan->candidates[i].effect)) {
            has_competitor = true;
            likeliest = fmax(likeliest, candidate_prior(plan, i));
        }
    }
    if (!has_competitor)
        trial->credit = pacs_bonus(prior);
    else if (direction == DIRECTION_FORWARD)
        trial->handicap = 2 * log(prior / likeliest);
}

/* Counts only the coefficients that these subjects can tell something about. */
static size_t degrees_of_freedom(const Effect *effect, const PkDesign *design)
{
    bool seen[MAX_EFFECT_LEVELS] = {false};
    double least = INFINITY, most = -INFINITY;
    size_t levels = 0;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        for (size_t i = 0; i < (effect->varies ? subject->record_count : 1); i++) {
            double value = effect->values[subject->records[i].row];
            least = fmin(least, value);
            most = fmax(most, value);
            if (effect->form == FORM_CATEGORICAL && !isnan(value) && !seen[(size_t)value]) {
                seen[(size_t)value] = true;
                levels++;
            }
        }
    }
    if (!(least < most))
        return 0;
    if (effect->form == FORM_HOCKEY)
        return (size_t)(least < effect->reference) + (most > effect->reference);
    return effect->form == FORM_CATEGORICAL ? levels - 1 : 1;
}

/* The linear candidate that a hockey stick extends, as in PsN, or NO_CANDIDATE. */
static int linear_within(const SearchPlan *plan, const Effect *hockey)
{
    for (size_t i = 0; i < plan->count && hockey->form == FORM_HOCKEY; i++) {
        const Effect *effect = plan->candidates[i].effect;
        double prior = plan->candidates[i].prior;
        if (effect->form == FORM_LINEAR && effects_share_relation(effect, hockey) &&
            effect->reference == hockey->reference && prior != 0 && prior != 1)
            return (int)i;
    }
    return NO_CANDIDATE;
}

static bool can_add(const SearchPlan *plan, const Model *model, const SearchTrial *trial)
{
    const Effect *effect = plan->candidates[trial->candidate].effect;
    for (size_t i = 0; i < model->effect_count; i++) {
        bool replaced = trial->linear != NO_CANDIDATE &&
                        model->effects[i] == plan->candidates[trial->linear].effect;
        if (!replaced && effects_exclude(plan, model->effects[i], effect))
            return false;
    }
    Model larger = *model;
    return model_add_effect(&larger, effect, NULL);
}

/*
 * Chi-square needs many subjects. With a dozen, noise passes 8 times in 100, and more often with
 * each coefficient that enters. Bartlett's factor (n - k - df / 2 - 1) / n restores the level,
 * where the parameter has k other coefficients, counting its typical value.
 */
static double small_sample_discount(const Search *search, const Effect *effect, size_t df)
{
    const double many = 20; /* subjects, from which the plain test holds well enough */
    const Model *model = &search->fit->model;
    double subjects = search->informed[effect->parameter], others = 1;
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *other = model->effects[i];
        if (other->parameter == effect->parameter && other != effect && !other->fixed)
            others += (double)other->size;
    }
    return subjects < many ? fmin(1, (others + (double)df / 2 + 1) / subjects) : 0;
}

SearchStep step_plan(Pool *pool, const SearchPlan *plan, const Search *search,
                     const PkDesign *design, Direction direction)
{
    SearchStep step = {.direction = direction, .trials = POOL_NEW(pool, SearchTrial, plan->count)};
    bool forward = direction == DIRECTION_FORWARD;
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *effect = plan->candidates[i].effect;
        double prior = candidate_prior(plan, i);
        if (search->included[i] == forward || prior == 0 || prior == 1)
            continue;
        SearchTrial trial = {i, linear_within(plan, effect), .gain = NAN, .foretold = NAN};
        if (forward && trial.linear != NO_CANDIDATE && !search->included[trial.linear])
            trial.linear = NO_CANDIDATE;
        trial.df = degrees_of_freedom(effect, design);
        if (trial.linear == NO_CANDIDATE)
            apply_prior(plan, direction, &trial);
        else if (trial.df > 0)
            trial.df--;
        trial.discount = small_sample_discount(search, effect, trial.df);
        if (!forward || (trial.df > 0 && can_add(plan, &search->fit->model, &trial)))
            step.trials[step.count++] = trial;
    }
    return step;
}

bool search_preselect(Pool *pool, const SearchPlan *plan, const Model *base, Relation *candidates,
                      Error *error)
{
    double *priors = POOL_NEW(pool, double, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        priors[i] = candidate_prior(plan, i);
    Model full = *base;
    for (size_t i = 0; i < plan->count; i++) {
        bool taken = priors[i] > 0;
        for (size_t j = 0; j < plan->count && taken; j++)
            taken = !(priors[j] > priors[i] || (priors[j] == priors[i] && j < i)) ||
                    !effects_exclude(plan, candidates[i].effect, candidates[j].effect);
        if (taken && !model_add_effect(&full, candidates[i].effect, error))
            return false;
        candidates[i].prior = taken;
    }
    return true;
}
