/* A window taken from a reference group: the middle 90% of its exposure. */
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"
#include "study/exposure/state.h"

#include <math.h>

enum {
    REFERENCES = 2000, /* simulated from the study */
    FEWEST = 20,
};

/* At the rate of the subject's own doses, which may have gone by weight. */
static double own_dose(Pool *pool, const ExposureState *state, Subject subject)
{
    double amount;
    Regimen own = regimen_of(design_of(pool, &subject, 1), &amount);
    return own.doses == 1 ? amount : amount * state->usual.interval / own.interval;
}

/*
 * The study's own subjects on its regimen, with their own doses if `dose` is NaN; or without them,
 * subjects with its median covariates.
 */
static double *study_exposures(Pool *pool, const ExposureState *state, double dose, size_t seed)
{
    const Analysis *fitted = state->fitted;
    const Model *model = &state->studied, *own = fitted->fit ? &fitted->fit->model : fitted->model;
    Recipient *recipient = study_recipient(pool, state, state->usual);
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count),
           *values = POOL_NEW(pool, double, REFERENCES);
    model_omega_root(model, root);
    Random random;
    random_start(&random, seed, "reference", 0);
    /* An area counts per unit of time, so that other intervals compare. */
    double scale = state->treatment.metric == METRIC_AUC
                       ? state->treatment.regimen.interval / state->usual.interval
                       : 1;
    for (size_t i = 0; i < REFERENCES; i++) {
        double etas[MAX_ETAS];
        draw_etas(model->eta_count, root, &random, etas);
        const Subject *subject =
            fitted->design ? &fitted->design->subjects[i % fitted->design->count] : NULL;
        if (subject)
            recipient_resemble(recipient, own, subject, 0);
        double given = subject && isnan(dose) ? own_dose(pool, state, *subject) : dose;
        values[i] =
            scale *
            recipient_expose(recipient, given, etas, NULL, 0).metrics[state->treatment.metric];
    }
    return values;
}

static double *group_exposures(Job *job, const ExposureSettings *settings, ExposureState *state,
                               size_t *count, Error *error)
{
    Pool *pool = job_pool(job);
    const Table *subjects = state->analysis.dataset->subjects;
    const char *text = settings->regimen.match;
    if (!condition_parse(pool, text, subjects, error)) {
        error_prefix(error, "{{match}} takes study, or a condition such as 'CRCL >= 90': ");
        return NULL;
    }
    const Expression *condition = treatment_parse(pool, text, subjects, &state->treatment, error);
    ExposureState *trial = pool_copy(pool, state, 1, sizeof *state);
    trial->treatment.by = condition;
    trial->treatment.category = NULL;
    trial->quiet = true;
    trial->quartered = false;
    if (!treatment_give(job, settings, trial, state->method, error))
        return NULL;
    const Outcome *outcome = &trial->outcomes[state->method];
    double *values = POOL_NEW(pool, double, *count = outcome->count);
    for (size_t i = 0; i < outcome->count; i++)
        values[i] = outcome->subjects[i].value == 1
                        ? outcome->subjects[i].exposure.metrics[state->treatment.metric]
                        : NAN;
    return values;
}

bool match_window(Job *job, const ExposureSettings *settings, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const TreatmentSettings *given = &settings->regimen;
    Treatment *treatment = &state->treatment;
    bool study = text_same(given->match, "study");
    bool own_doses = isnan(given->match_dose) && state->fitted->design;
    double dose = isnan(given->match_dose) && !own_doses ? state->usual_amount : given->match_dose;
    if (!isnan(given->low) || !isnan(given->high))
        return FAIL_USAGE(error, "{{match}} sets the window, so clear {{low}} and {{high}}");
    if (study && isnan(dose) && !own_doses)
        return FAIL_USAGE(error, "this model knows no study's dose; give it with {{match-dose}}");
    size_t count = REFERENCES;
    double *values = study ? study_exposures(pool, state, dose, settings->seed)
                           : group_exposures(job, settings, state, &count, error);
    if (!values)
        return false;
    count = stats_present(values, count, values);
    if (count < FEWEST)
        return FAIL(error, "{{match %s}}: only %zu virtual subjects are of that group",
                    given->match, count);
    treatment->low = number_rounded(stats_quantile(values, count, 0.05), 3);
    treatment->high = number_rounded(stats_quantile(values, count, 0.95), 3);
    treatment->judged = true;
    treatment->usual_window = false;
    job_note(job, "The window is the middle 90%% of %s.",
             study ? pool_printf(pool, "the study's subjects on %s every %g",
                                 own_doses ? "their own doses" : number_text(pool, dose, 6),
                                 state->usual.interval)
                   : pool_printf(pool, "those with %s on %s", given->match,
                                 exposure_doses(pool, state)));
    return treatment->low < treatment->high ||
           FAIL(error, "{{match}}: those subjects all have the same exposure; give the model "
                       "variability, or use {{low}} and {{high}}");
}
