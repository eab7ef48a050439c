/* Whether the model can speak for the virtual subjects. */
#include "study/exposure/state.h"

#include <math.h>

/* Beyond this share, subjects that the model says nothing about would sway the result. */
static const double few = 0.01;

/* The share of subjects outside an effect's reach, or else its range, and one such effect. */
static double share_outside(const Outcome *outcome, bool reach, int *effect)
{
    size_t count = 0;
    for (const Treated *treated = outcome->subjects; treated < outcome->subjects + outcome->count;
         treated++) {
        int own = reach ? treated->beyond : treated->unseen;
        count += own >= 0;
        *effect = own >= 0 ? own : *effect;
    }
    return (double)count / (double)outcome->count;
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
    const Effect *effect = state->model.effects[index];
    const char *name = effect->column->name;
    const Fact *range = origin_range(state->origin, name);
    const char *finding = pool_printf(
        pool, "%s was estimated %s, and %.0f%% of these subjects lie %soutside that", effect->name,
        range ? pool_printf(pool, "on %s from %g to %g", name, range->numbers[0], range->numbers[2])
              : pool_printf(pool, "around %s %g", name, effect->reference),
        100 * share, far ? "far " : "");
    if (!far)
        job_note(job, "%s.", finding);
    const char *within =
        range ? pool_printf(pool, " %s=%g:%g", column_name_in_list(pool, effect->column),
                            range->numbers[0], range->numbers[2])
              : "";
    return !far || FAIL(error,
                        "%s. Keep to those within it with {{range%s}}, or put in what is known of "
                        "the effect, as with {{value %s=0}}, or give {{extrapolate}}",
                        finding, within, effect->name);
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
    return check_reach(job, state, error) &&
           check_lost(job, &state->outcomes[state->method], extrapolate, error);
}
