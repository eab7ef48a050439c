/* The model that a virtual population is given: typed, saved, a run's, or fitted now. */
#include "pkcov/base/files.h"
#include "study/exposure/state.h"
#include "study/model/model_file.h"

#include <math.h>
#include <string.h>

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
    bool stands = model_is_complete(model) && !state->needs_covariance &&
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

bool exposure_find_model(Job *job, const ModelSettings *settings, ExposureState *state,
                         Error *error)
{
    Pool *pool = job_pool(job);
    Analysis *analysis = &state->analysis;

    state->fitted = analysis;
    analysis->options = options_copy(pool, job_options(job));
    /* A saved model has its own study. */
    const char *run = settings->file ? model_file_run(job, settings->file) : NULL;
    if (settings->file)
        options_reset(analysis->options, study_settings);
    if (run && !file_is_same(run, options_get(analysis->options, data_settings)))
        options_set(analysis->options, study_settings, run, NULL);
    if (!open_study(job, settings, analysis, error))
        return false;
    if (analysis->run)
        return take_run(job, settings, state, error);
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
                    settings->values.count || settings->file ? "" : " " USUAL_STUDY);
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
