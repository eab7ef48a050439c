/* Whether the model can speak for the virtual subjects. */
#include "study/exposure/state.h"

#include "pkcov/numeric/stats.h"

#include <math.h>

/* Beyond this share, subjects that the model says nothing about would sway the result. */
static const double few = 0.01;

/* The share of subjects outside a support's reach, or else its range, and one such support. */
static double share_outside(const Outcome *outcome, bool reach, int *support)
{
    size_t count = 0;
    for (const Treated *treated = outcome->subjects; treated < outcome->subjects + outcome->count;
         treated++) {
        int own = reach ? treated->beyond : treated->unseen;
        count += own >= 0;
        *support = own >= 0 ? own : *support;
    }
    return (double)count / (double)outcome->count;
}

static const char *remedies(Pool *pool, const ExposureState *state, const Support *support)
{
    const Column *column = table_find(state->analysis.dataset->subjects, support->covariate, NULL);
    int other = 0;
    bool some_within = isfinite(support->seen[0]) &&
                       share_outside(&state->outcomes[state->method], false, &other) < 1 - 10 * few;
    return pool_printf(
        pool, "%s what is known of it, with {{value %s=NUMBER}}%s, or give {{extrapolate}}",
        some_within
            ? pool_printf(pool, "Keep to those within it with {{range %s=%g:%g}}, put in",
                          column_name_in_list(pool, column), support->seen[0], support->seen[1])
            : "Put in",
        support->value,
        column->meaning == MEANING_WEIGHT
            ? " (allometry has a power of 0.75 for clearances and 1 for volumes)"
            : "");
}

static bool check_reach(Job *job, const ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const Outcome *outcome = &state->outcomes[state->method];
    int index = 0;
    double share = share_outside(outcome, true, &index);
    bool far = share > few;
    if (!far && !((share = share_outside(outcome, false, &index)) > 10 * few))
        return true;
    const Support *support = &state->treatment.supports[index];
    const char *finding = pool_printf(
        pool, "%s was estimated %s, and %.0f%% of these subjects lie %soutside that",
        support->value,
        isfinite(support->seen[0]) ? pool_printf(pool, "on %s from %g to %g", support->covariate,
                                                 support->seen[0], support->seen[1])
                                   : pool_printf(pool, "around %s %g", support->covariate,
                                                 state->model.effects[support->index]->reference),
        100 * share, far ? "far " : "");
    if (!far)
        job_note(job, "%s.", finding);
    return !far || FAIL(error, "%s. %s", finding, remedies(pool, state, support));
}

/* A model that leaves size out still speaks only for the sizes of its study. */
static void check_size(Job *job, const ExposureState *state)
{
    const Table *subjects = state->analysis.dataset->subjects;
    const Column *weight = table_meant(subjects, MEANING_WEIGHT);
    const Fact *range = weight ? origin_range(state->origin, weight->name) : NULL;
    if (!range)
        return;
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        if (model_has(&state->model, parameter) &&
            model_relates(&state->model, parameter, weight->name))
            return;
    }
    double mean = stats_moments(weight->values, subjects->rows).mean;
    if (mean < range->numbers[0] || mean > range->numbers[2])
        job_note(job,
                 "The model ignores %s, and its study had %g to %g: it treats these subjects as of "
                 "that size. Add allometry, as in {{effect CL:%s:power=0.75}}.",
                 weight->name, range->numbers[0], range->numbers[2], weight->name);
}

static bool check_lost(Job *job, const Outcome *outcome, bool extrapolate, Error *error)
{
    static const char *const reason =
        "a linear effect falls to zero or below at their covariates, "
        "their dose is unknown, or there is no steady state, which {{doses}} can replace";
    size_t lost = 0;
    for (size_t i = 0; i < outcome->count; i++)
        lost += isnan(outcome->subjects[i].exposure.metrics[METRIC_AUC]) != 0;
    if (lost == outcome->count)
        return FAIL(error, "the model holds for no subject: %s", reason);
    if ((double)lost > few * (double)outcome->count && !extrapolate)
        return FAIL(error,
                    "the model does not hold for %zu of %zu subjects: %s. Use another form, or "
                    "leave them out with {{require}} or {{extrapolate}}",
                    lost, outcome->count, reason);
    if (lost > 0)
        job_note(job, "%zu subjects are left out: %s.", lost, reason);
    return true;
}

bool exposure_check(Job *job, const ExposureState *state, bool extrapolate, Error *error)
{
    check_size(job, state);
    return check_reach(job, state, error) &&
           check_lost(job, &state->outcomes[state->method], extrapolate, error);
}
