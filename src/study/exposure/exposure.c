/* pkcov exposure: a virtual population under a model and a regimen. */
#include "pkcov/base/files.h"
#include "pkcov/study/studies.h"
#include "study/exposure/state.h"
#include "study/model/model_file.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_SUBJECTS = 1000,
};

typedef struct {
    TreatmentSettings regimen;
    StudySettings study;
    ModelSettings model;
    PopulationSettings population;
    size_t seed;
} Settings;

static const SettingGroup groups[] = {
    {treatment_settings, offsetof(Settings, regimen)},
    {study_settings, offsetof(Settings, study)},
    {model_settings, offsetof(Settings, model)},
    POPULATION_GROUPS(offsetof(Settings, population)),
    {seed_settings, offsetof(Settings, seed)},
    {0},
};

static bool has_typical_values(const Model *model)
{
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (isnan(model->values[parameter]))
            return false;
    }
    return true;
}

/* A typed model has no variability but what is typed. */
static bool complete_typed(Pool *pool, Model *model, Error *error)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        if (!isnan(model->values[term->slot]))
            continue;
        if (term->kind == TERM_COEFFICIENT)
            return FAIL(error, "the model has no value for %s; give it with {{value}}",
                        term_name(pool, model, *term));
        model->values[term->slot] = 0;
    }
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count);
    return model_omega_root(model, root) ||
           FAIL_USAGE(error, "the given omega values imply a correlation beyond 1");
}

/* What was typed stands as it is, and the rest is estimated as if it had not been. */
static bool fit_untyped(Job *job, ExposureState *state, Error *error)
{
    Analysis *analysis = &state->analysis;
    Model *untyped = pool_copy(job_pool(job), analysis->model, 1, sizeof *untyped);
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++) {
        bool estimated = analysis->typed[slot] && !untyped->fixed[slot];
        untyped->values[slot] = estimated                               ? NAN
                                : analysis->typed[slot] && slot == PK_F ? 1
                                                                        : untyped->values[slot];
    }
    if (memchr(analysis->typed, true, MODEL_SLOTS))
        analysis->variant = "untyped";
    analysis->model = untyped;
    if (!analysis_fit(job, analysis, NULL, error))
        return false;
    Model typed = state->model;
    state->model = state->studied = analysis->fit->model;
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++)
        state->model.values[slot] =
            analysis->typed[slot] ? typed.values[slot] : state->model.values[slot];
    return true;
}

/* Effects that nobody chose give way, if the population lacks their covariate. */
static bool open_study(Job *job, const ModelSettings *settings, Analysis *analysis, Error *error)
{
    if (!analysis_open(job, settings, analysis, error))
        return false;
    const Dataset *population = analysis->role && analysis->usual.count
                                    ? data_peek(job, NULL, job_options(job), &(Error){0})
                                    : NULL;
    if (!population ||
        table_find(population->subjects, analysis->model->effects[0]->column->name, NULL))
        return true;
    ModelSettings plain = *settings;
    plain.effects = (Texts){0};
    *analysis = (Analysis){.options = options_copy(job_pool(job), job_options(job))};
    options_reset(analysis->options, setting_in(model_settings, "effect"));
    return analysis_open(job, &plain, analysis, error);
}

/* Fits the model to its study, and opens the population's data with it. */
static bool carry_model(Job *job, ExposureState *state, Error *error)
{
    state->model = *state->analysis.model;
    if (!fit_untyped(job, state, error))
        return false;
    state->fitted = pool_copy(job_pool(job), &state->analysis, 1, sizeof state->analysis);
    return analysis_carry(job, model_file_text(job_pool(job), state->fitted), &state->analysis,
                          error);
}

/* A run stands at its final values, unless it has none or an effect has to be estimated. */
static bool take_run(Job *job, const ModelSettings *settings, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    Analysis *analysis = &state->analysis;
    const Model *model = analysis->model;
    if (analysis->records->fates[FATE_DOSE].count == 0)
        return FAIL(error, "%s has no dose records, so it has no exposure to find",
                    analysis->dataset->name);
    bool stands = model_is_complete(model) &&
                  (settings->evaluate || settings->values.count || settings->saved_values.count ||
                   (analysis->run->results.path && !settings->initial));
    if (stands ? !analysis_lay_out(job, analysis, error)
               : !analysis_fit(job, analysis, NULL, error))
        return false;
    state->model = state->studied = stands ? *model : analysis->fit->model;
    for (size_t slot = 0; slot < SLOT_COEFFICIENTS; slot++) {
        state->model.values[slot] =
            analysis->typed[slot] ? model->values[slot] : state->model.values[slot];
        state->studied.values[slot] =
            stands ? analysis->run->final.values[slot] : state->studied.values[slot];
    }
    if (stands)
        job_note(job, "The model stands at %s.", run_values(pool, analysis));
    if (!complete_typed(pool, &state->model, error) ||
        !origin_parse(pool,
                      origin_describe(pool, analysis->dataset, analysis->design, &state->model,
                                      analysis->units),
                      &state->origin, error))
        return false;
    state->fitted = analysis->role ? pool_copy(pool, analysis, 1, sizeof *analysis) : analysis;
    return !analysis->role || analysis_carry(job, NULL, analysis, error);
}

static bool find_model(Job *job, const Settings *settings, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    Analysis *analysis = &state->analysis;

    state->fitted = analysis;
    analysis->options = options_copy(pool, job_options(job));
    /* A saved model has its own study. */
    const char *run = settings->model.file ? model_file_run(job, settings->model.file) : NULL;
    if (settings->model.file)
        options_reset(analysis->options, study_settings);
    if (run && !file_is_same(run, options_get(analysis->options, data_settings)))
        options_set(analysis->options, study_settings, run, NULL);
    if (!open_study(job, &settings->model, analysis, error))
        return false;
    if (analysis->run)
        return take_run(job, &settings->model, state, error);
    if (analysis->role && !carry_model(job, state, error))
        return false;
    state->model = *analysis->model;
    bool typed = has_typical_values(&state->model);
    if (typed) {
        /* The records then only suggest a regimen, so they need not suit the model. */
        Error ignored;
        analysis_lay_out(job, analysis, &ignored);
    } else if (!analysis_has_records(analysis)) {
        return FAIL(error,
                    "%s has no PK records to fit a model to. Open a saved model with {{model "
                    "FILE}}, fit one to other data with {{study%s}}, or type one in, as in {{value "
                    "CL=5,V=50,omega2_CL=0.09}}",
                    analysis->dataset->name,
                    settings->model.values.count || settings->model.file ? "" : " " USUAL_STUDY);
    } else if (!fit_untyped(job, state, error)) {
        return false;
    }
    if (!complete_typed(pool, &state->model, error))
        return false;
    state->studied = typed ? state->model : state->studied;
    if (state->fitted != analysis)
        memcpy(state->studied.values, state->fitted->fit->model.values,
               sizeof state->studied.values);
    Texts facts =
        origin_describe(pool, analysis->dataset, analysis->design, &state->model, analysis->units);
    texts_extend(pool, &facts, typed ? analysis->facts : (Texts){0});
    return origin_parse(pool, facts, &state->origin, error);
}

static bool treat(Job *job, const Settings *settings, MethodKind method, ExposureState *state,
                  Error *error)
{
    Pool *pool = job_pool(job);
    const char *given = settings->population.targeting.given;
    Options *wanted = options_copy(pool, state->analysis.options);
    options_set(wanted, method_settings, method_names[method], NULL);
    if (settings->population.draw.subjects == 0 && !given)
        options_set(wanted, subjects_settings, pool_printf(pool, "%d", USUAL_SUBJECTS), NULL);
    Ticket ticket = {settings->seed};
    /* Without covariates, subjects differ only by their random effects. */
    if (state->treatment.needed.count == 0 && !given && !settings->population.targeting.published &&
        (state->analysis.covariates.count == 0 || state->analysis.dataset->subject_count < 2)) {
        state->default_subjects = USUAL_SUBJECTS;
        ticket.subjects = settings->population.draw.subjects ? settings->population.draw.subjects
                                                             : USUAL_SUBJECTS;
        return treatment_give(job, state, method, NULL, ticket, error);
    }
    const Population *population =
        population_load(job, wanted, state->treatment.needed, &ticket.subjects, error);
    if (!population)
        return false;

    if (state->fitted != &state->analysis && !settings->population.targeting.published)
        job_set_source(job, pool_printf(pool, "%s in %s", state->fitted->dataset->name,
                                        state->analysis.dataset->name));
    state->source = population_source(population);
    state->default_subjects = given ? ticket.subjects : USUAL_SUBJECTS;
    return treatment_give(job, state, method, population, ticket, error);
}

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

static bool check_outcome(Job *job, const Outcome *outcome, bool extrapolate, Error *error)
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

static bool run(Job *job, const void *given, const void **result, Error *error)
{
    const Settings *settings = given;
    ExposureState *state = POOL_NEW(job_pool(job), ExposureState, 1);
    state->method = (MethodKind)settings->population.draw.method;
    if (!find_model(job, settings, state, error) ||
        !treatment_plan(job, &settings->regimen, state, error) ||
        !treat(job, settings, state->method, state, error) || !check_reach(job, state, error) ||
        !check_outcome(job, &state->outcomes[state->method], settings->regimen.extrapolate, error))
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
        if (method != state->method && !treat(job, settings, method, state, &failure)) {
            state->outcomes[method].count = 0;
            job_note(job, "%s is left out: %s.", method_label(method), failure.message);
        }
    }
    *result = state;
    return true;
}

static void add_number_hint(Result *result, const char *setting, double value, double scale,
                            const char *unit)
{
    Pool *pool = result->pool;
    result_add_hint(result, setting, isfinite(value) ? number_text(pool, value, 4) : "none",
                    numbers_around(pool, scale, 15))
        ->unit = unit;
}

static void summarise(const void *data, Result *result)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    const Table *subjects = state->analysis.dataset->subjects;
    Pool *pool = result->pool;
    result->headline = exposure_sentence(pool, state);
    analysis_summarise(state->fitted, result);
    if (state->fitted != &state->analysis)
        texts_printf(pool, &result->notes,
                     "The model is fitted to the study %s, and the subjects are drawn from %s.",
                     state->fitted->dataset->name, state->analysis.dataset->name);
    if (state->source) {
        population_add_hints(state->source, state->default_subjects, result);
        population_add_target_hints(state->source, result);
    }
    double dose = treatment->usual_dose;
    number_parse(expression_text(treatment->rules[treatment->rule_count - 1].dose), &dose);
    Units units = state->analysis.units;
    /* The slider keeps still, unless a typed dose lies off it. */
    bool usual = fabs(log10(dose / treatment->usual_dose)) < 2;
    add_number_hint(result, "dose", treatment->usual_dose, usual ? treatment->usual_dose : dose,
                    treatment->per ? NULL : units.amount);
    const Outcome *outcome = &state->outcomes[state->method];
    double level = treatment->typical > 0 || !outcome->count
                       ? treatment->typical
                       : outcome->subjects[0].exposure.metrics[treatment->metric];
    add_number_hint(result, "low", treatment->judged ? treatment->low : NAN, level, NULL);
    add_number_hint(result, "high", treatment->high, level, NULL);
    add_number_hint(result, "interval", treatment->regimen.interval, 0, units.time);
    add_number_hint(result, "infusion", treatment->regimen.duration, 0, units.time);
    Texts by = {0}, per = {0};
    texts_add(pool, &by, "");
    texts_add(pool, &by, "none");
    texts_add(pool, &per, "");
    for (size_t i = 0; i < state->analysis.covariates.count; i++) {
        const Column *column = table_find(subjects, state->analysis.covariates.items[i], NULL);
        if (column)
            texts_add(pool, &by, column->name);
        if (column && column->role == ROLE_CONTINUOUS)
            texts_add(pool, &per, column->name);
    }
    const char *grouped =
        treatment->by ? texts_join(pool, expression_columns(treatment->by), ",") : "none";
    result_add_hint(result, "by", treatment->category ? treatment->category : grouped, by);
    result_add_hint(result, "per", NULL, per);
}

static const Output outputs[] = {
    {"exposure", true, exposure_table_build,
     "AUC, Cmax and trough by subgroup, with the shares below, within and above the window."},
    {"summary", true, exposure_summary_build, "Their medians, and the percentage within."},
    {"subjects", true, exposure_subjects_build, "Each virtual subject's dose and exposure."},
    {"methods", true, exposure_methods_build, "The same question put to each generation method.",
     NEEDS_METHODS},
    {"bands", false, exposure_bands_build, "Concentrations over the dosing interval.",
     NEEDS_CURVES},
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
