/* pkcov fit: a population PK model. */
#include "pkcov/study/studies.h"
#include "study/fit/outputs.h"
#include "study/model/model_file.h"

#include <stdint.h>

typedef struct {
    DataSettings data;
    StudySettings study;
    ModelSettings model;
    ReportSettings report;
    ViewSettings view;
    VpcSettings check;
    HandSettings guess;
    PatientSettings patient;
    size_t seed;
} FitSettings;

#define FIELD(name) .offset = offsetof(ViewSettings, name)

static const Setting view_settings[] = {
    {"subject", .type = SETTING_COUNT, FIELD(subject), .initial = "1", .min = 1, .max = UINT32_MAX,
     .step = 1,
     .help = "Whose curves are drawn, or drawn first: a subject's place in the file, counted "
             "from 1."},
    {"log-scale", "log scale", .type = SETTING_FLAG, FIELD(log),
     .help = "Draws concentrations on a log axis, where each compartment shows as a straight "
             "stretch of the decline."},
    {"against", .type = SETTING_TEXT, FIELD(against), .argument = "COL", .unset = "the strongest",
     .help = "The covariate to plot the random effects against. A trend suggests an effect "
             "that the model lacks."},

    {"truth", .type = SETTING_REPEATED, FIELD(truths), .argument = "NAME=VALUE",
     .help = "The values that a simulated study was made from, to stand beside their estimates."},
    {0},
};

static const SettingGroup groups[] = {
    {data_settings, offsetof(FitSettings, data)},
    {study_settings, offsetof(FitSettings, study)},
    {model_settings, offsetof(FitSettings, model)},
    {report_settings, offsetof(FitSettings, report)},
    {view_settings, offsetof(FitSettings, view)},
    {vpc_settings, offsetof(FitSettings, check)},
    {hand_settings, offsetof(FitSettings, guess)},
    {patient_settings, offsetof(FitSettings, patient)},
    {seed_settings, offsetof(FitSettings, seed)},
    {0},
};

enum {
    NEEDS_COVARIANCE = 1,
    NEEDS_VPC = 2,
    NEEDS_AGAINST = 4,
    NEEDS_HAND = 8,
    NEEDS_CONTROL = 16,
};

static bool run(Job *job, const void *given, const void **result, Error *error)
{
    const FitSettings *settings = given;
    FitState *state = POOL_NEW(job_pool(job), FitState, 1);
    Analysis *analysis = &state->analysis;
    state->view = settings->view;
    state->guess = settings->guess;
    state->patient = settings->patient;
    state->seed = settings->seed;
    state->check = settings->check;
    analysis->truths = setting_pieces(job_pool(job), settings->view.truths);
    if (!analysis_open(job, &settings->model, analysis, error) ||
        !analysis_plan_report(job_pool(job), &settings->report, analysis, error))
        return false;
    if (state->view.against && job_needs(job, NEEDS_AGAINST) &&
        !table_find(analysis->dataset->subjects, state->view.against, error))
        return FAIL_WITHIN(error, "{{against}}: ");
    if (!analysis_fit(job, analysis, state, error))
        return false;
    if (job_needs(job, NEEDS_COVARIANCE)) {
        job_progress(job, state, analysis->fit->iterations, 0, "iterations");
        analysis_add_covariance(job, analysis, settings->report.covariance, analysis->fit);
    }
    *result = state;
    return (!job_needs(job, NEEDS_VPC) || vpc_run(job, state, error)) &&
           (!job_needs(job, NEEDS_HAND) || hand_run(job, state, error)) &&
           (!job_needs(job, NEEDS_CONTROL) || transcript_check(job, analysis, error));
}

static void summarise(const void *data, Result *result)
{
    const FitState *state = data;
    const Analysis *analysis = &state->analysis;
    Pool *pool = result->pool;
    result->headline =
        pool_printf(pool, "%s: %zu subject%s, %zu samples, %zu estimated values.",
                    analysis_verdict(pool, analysis), analysis->design->count,
                    analysis->design->count == 1 ? "" : "s", analysis->design->sample_count,
                    model_estimated_count(&analysis->fit->model));
    analysis_summarise(analysis, result);
    const Column *against = result_figure(result, "etas") ? etas_covariate(state) : NULL;
    if (state->hand)
        hand_add_hints(state, result);
    if (result_figure(result, "forecast") || result_figure(result, "patient"))
        patient_add_hints(state, result);
    Texts places = {0};
    for (size_t i = 0, count = analysis->design->count; i < count; i += 1 + count / 500)
        texts_printf(pool, &places, "%zu", i + 1);
    result_add_hint(result, "subject", NULL, places);
    Texts strata = {0};
    texts_add(pool, &strata, "");
    texts_extend(pool, &strata, analysis->covariates);
    result_add_hint(result, "stratify", NULL, strata);
    result_add_hint(result, "against", against ? against->name : NULL, analysis->covariates);
}

static const Output outputs[] = {
    {"estimates", true, estimates_build,
     "Each estimate with its standard error and interval, then OFV, AIC and BIC.",
     NEEDS_COVARIANCE},
    {"individuals", true, individuals_build, "Each subject's random effects and parameters."},
    {"predictions", true, predictions_build, "PRED, IPRED, IWRES and CWRES of each sample."},
    {"effects", true, forest_table_build, "The numbers of the forest plot.", NEEDS_COVARIANCE},
    {"percentiles", true, vpc_table_build, "The numbers of the predictive check.", NEEDS_VPC},
    {"overview", true, overview_build, "OFV, AIC, BIC and whether the fit converged.",
     NEEDS_COVARIANCE},
    {"records", true, account_build,
     "What became of every row: doses, samples and those set aside."},
    {"model", true, model_file_build,
     "The fitted model as an INI file, for pkcov run, the workbench or {{model}}.",
     NEEDS_COVARIANCE, .extension = "ini"},
    {"control", true, transcript_control_build, "The fitted model as a NONMEM control stream.",
     NEEDS_CONTROL, .extension = "mod"},
    {"nonmem", true, transcript_data_build, "The data that this control stream reads.",
     .extension = "csv"},
    {"covariance", true, covariance_build, "The covariance matrix of the estimates.",
     NEEDS_COVARIANCE},
    {"walk", true, hand_walk_build,
     "The estimator's way from {{try-cl}} and {{try-v}}, up to {{iteration}}.", NEEDS_HAND},
    {"patient", true, patient_build,
     "One {{subject}}'s parameters and dose, from their first {{levels}}."},
    {"code", false, transcript_code_build, "The control stream, with its lines numbered."},
    {"diagram", false, transcript_diagram_build, "The model's compartments."},
    {"by-hand", false, hand_curves_build,
     "The typical curves and the residuals at a point of the walk.", NEEDS_HAND},
    {"surface", false, hand_surface_build, "The OFV over CL and V, with the walk.", NEEDS_HAND},
    {"forecast", false, forecast_build,
     "The patient's concentrations, before and after their levels."},
    {"belief", false, belief_build, "The patient's clearance, before and after."},
    {"concentrations", false, concentrations_build,
     "All samples, with one subject's population and individual curves."},
    {"profiles", false, many_subjects_build, "Nine subjects' samples and curves."},
    {"two-profiles", false, few_subjects_build, "Two subjects' samples and curves."},
    {"goodness", false, goodness_build, "Observed against predicted."},
    {"residuals", false, residuals_build, "CWRES against time and prediction."},
    {"etas", false, etas_build, "The random effects against a covariate.", NEEDS_AGAINST},
    {"eta-correlations", false, eta_correlations_build,
     "The correlation of each random effect with each covariate."},
    {"vpc", false, vpc_build, "A visual predictive check.", NEEDS_VPC},
    {"forest", false, forest_build, "Each covariate's effect on the parameters, AUC and Cmax.",
     NEEDS_COVARIANCE},
    {0},
};

const Study fit_study = {
    .name = "fit",
    .summary = "a population PK model",
    .groups = groups,
    .settings_size = sizeof(FitSettings),
    .needs_data = true,
    .outputs = outputs,
    .report = "estimates",
    .figure = "goodness",
    .run = run,
    .summarise = summarise,
};
