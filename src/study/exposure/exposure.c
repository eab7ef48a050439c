/* pkcov exposure: a virtual population under a model and a regimen. */
#include "pkcov/study/studies.h"
#include "study/exposure/state.h"

#include <math.h>

typedef ExposureSettings Settings;

static const SettingGroup groups[] = {
    {treatment_settings, offsetof(Settings, regimen)},
    {window_settings, offsetof(Settings, regimen)},
    {study_settings, offsetof(Settings, study)},
    {model_settings, offsetof(Settings, model)},
    POPULATION_GROUPS(offsetof(Settings, population)),
    {seed_settings, offsetof(Settings, seed)},
    {0},
};

static bool add_uncertainty(Job *job, ExposureState *state, Error *error)
{
    Analysis fitted = *state->fitted;
    if (!fitted.fit)
        return FAIL(error, "{{uncertainty}} needs the model's study, which a typed or saved model "
                           "lacks; give it as DATA or with {{study}}");
    analysis_add_covariance(job, &fitted, COVARIANCE_SANDWICH, fitted.fit);
    if (!fitted.covariance || !fitted.covariance->matrix)
        return FAIL(error, "{{uncertainty}}: this fit has no standard errors");
    state->treatment.uncertainty =
        uncertainty_of(job_pool(job), fitted.covariance, state->analysis.typed);
    job_note(
        job,
        "Each subject has population values of its own, drawn from the estimates' covariance.");
    return true;
}

static bool treat(Job *job, const Settings *settings, ExposureState *state, Error *error)
{
    const TreatmentSettings *regimen = &settings->regimen;
    bool seeks = job_needs(job, NEEDS_DOSES) || regimen->bands > 0;
    if ((regimen->uncertainty && !add_uncertainty(job, state, error)) ||
        (regimen->match && !match_window(job, settings, state, error)) ||
        (seeks && !best_check(regimen, &state->treatment, error)))
        return false;
    state->treatment.seeks_doses = seeks;
    if (!treatment_give(job, settings, state, state->method, error) ||
        !exposure_check(job, state, regimen->extrapolate, error))
        return false;
    state->treatment.seeks_doses = false;
    if (seeks)
        best_find(job_pool(job), regimen, state);
    if (regimen->bands > 1 && state->treatment.cut_count + 1 < regimen->bands)
        job_note(job, "More bands than %zu would gain nothing beyond chance.",
                 state->treatment.cut_count + 1);
    if (regimen->bands > 0 && !job_needs(job, NEEDS_DOSES))
        job_note(job, "Every band has the same dose here; the table best gives each its own.");
    if (job_needs(job, NEEDS_DOSES))
        job_note(
            job,
            "These doses aim at %s. They are for study and teaching, not for treating a patient.",
            exposure_window(job_pool(job), state));
    else
        state->best = NULL;
    const Outcome *outcome = &state->outcomes[state->method];
    return !job_needs(job, NEEDS_COVARIATES) || !outcome->population ||
           (state->covariates =
                population_draw_first(job_pool(job), outcome->population, outcome->ticket,
                                      outcome->count, job_team(job), error));
}

static bool run(Job *job, const void *given, const void **result, Error *error)
{
    const Settings *settings = given;
    ExposureState *state = POOL_NEW(job_pool(job), ExposureState, 1);
    state->method = (MethodKind)settings->population.draw.method;
    state->needs_covariance = settings->regimen.uncertainty;
    if (!exposure_find_model(job, &settings->model, state, error) ||
        !treatment_plan(job, &settings->regimen,
                        options_given(job_options(job), setting_in(window_settings, "doses")),
                        state, error) ||
        !treat(job, settings, state, error))
        return false;
    if (state->treatment.rule_count > 1)
        job_note(job, "The doses are %s.", exposure_doses(job_pool(job), state));
    if (state->treatment.usual_window)
        job_note(job, "The window is no therapeutic one, but 2/3 to 3/2 of what the study's doses "
                      "gave. Set yours with {{low}} and {{high}}.");
    bool compared = job_needs(job, NEEDS_METHODS);
    if (compared && state->treatment.needed.count == 0)
        job_note(job, "The methods cannot differ until the model has a covariate effect.");
    for (MethodKind method = 0; method < METHOD_COUNT && compared; method++) {
        Error failure = {0};
        if (method != state->method && !treatment_give(job, settings, state, method, &failure)) {
            state->outcomes[method].count = 0;
            job_note(job, "%s is left out: %s.", method_label(method), failure.message);
        }
    }
    *result = state;
    return true;
}

static const char *const matches[] = {"", "study"};

static void summarise(const void *data, Result *result)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    const Outcome *outcome = &state->outcomes[state->method];
    result->headline = (state->best ? best_sentence : exposure_sentence)(result->pool, state);
    exposure_summarise(state, result);
    if (state->source)
        population_add_hints(state->source, state->default_subjects, result);
    double level = treatment->typical > 0 || !outcome->count
                       ? treatment->typical
                       : outcome->subjects[0].exposure.metrics[treatment->metric];
    add_number_hint(result, "low", treatment->judged ? treatment->low : NAN, level, NULL);
    add_number_hint(result, "high", treatment->high, level, NULL);
    result_add_hint(result, "match", NULL, (Texts){(const char **)matches, COUNT_OF(matches)});
}

static const Output outputs[] = {
    {"exposure", true, exposure_table_build,
     "AUC, Cmax and trough by subgroup, with the shares below, within and above the window."},
    {"summary", true, exposure_summary_build, "Their medians, and the percentage within."},
    {"subjects", true, exposure_subjects_build,
     "Each virtual subject's dose, exposure and covariates.", NEEDS_COVARIATES},
    {"best", true, best_table_build,
     "For each subgroup, the dose that puts most subjects in the window.", NEEDS_DOSES},
    {"methods", true, exposure_methods_build, "The same question put to each generation method.",
     NEEDS_METHODS},
    {"bands", false, exposure_bands_build, "Concentrations over the dosing interval.",
     NEEDS_CURVES},
    {"attainment", false, attainment_build, "The percentage in the window, by dose and subgroup.",
     NEEDS_DOSES},
    {"ranges", false, exposure_groups_build, "Each subgroup against the window."},
    {"method-ranges", false, exposure_method_bars_build, "Each method against the window.",
     NEEDS_METHODS},
    {0},
};

const Study exposure_study = {
    .name = "exposure",
    .summary = "exposure of a virtual population under a model",
    .groups = groups,
    .settings_size = sizeof(Settings),
    .needs_data = true,
    .outputs = outputs,
    .report = "exposure",
    .figure = "bands",
    .run = run,
    .summarise = summarise,
};
