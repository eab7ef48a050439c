/* Opens an analysis: its data, their records, and the model that options or files give. */
#include "study/model/analysis.h"

#include "pkcov/base/files.h"
#include "pkcov/pk/structure.h"
#include "pkcov/table/unit.h"
#include "study/model/model_file.h"

#include <math.h>
#include <string.h>

static Texts find_covariates(Pool *pool, const Dataset *dataset)
{
    Texts names = {0};
    for (size_t i = 0; i < dataset->records->width; i++) {
        const Column *column = &dataset->records->columns[i];
        if (column->used && !column->fault &&
            (!column->meaning || column->meaning > MEANING_ROUTE || column->meaning == MEANING_OCC))
            texts_add(pool, &names, column->name);
    }
    return names;
}

bool analysis_has_records(const Analysis *analysis)
{
    return analysis->run || records_present(analysis->dataset->records);
}

static bool declares_censored_gaps(Pool *pool, const Options *options)
{
    Texts missing =
        text_split(pool, options_get(options, setting_in(data_settings, "missing")), ",\"");
    for (size_t i = 0; i < missing.count; i++) {
        const char *word = missing.items[i];
        if (word_says_censored(word) || strchr(word, '<'))
            return true;
    }
    return false;
}

static const Stage record_stage = {{{model_settings}}, "effect,block,iov,occasion,estimation"};
static const Stage model_stage = {{{model_settings}}};

/* The records, and what plain fits say of them. */
typedef struct {
    const Records *records;
    Error refusal;
    Structure structure;
} Groundwork;

static const Groundwork *lay_groundwork(Job *job, const Analysis *analysis,
                                        const ModelSettings *settings, const Outline *outline)
{
    Memo memo =
        job_recall(job, &record_stage, model_basis(job_pool(job), analysis, settings, NULL));
    if (memo.value)
        return memo.value;
    Pool *pool = memo.pool;
    Units units = analysis->units;
    bool additive = settings->error >= 0 ? settings->error != RESIDUAL_PROPORTIONAL &&
                                               settings->error != RESIDUAL_LOG
                                         : settings->dv_scale <= DV_PLAIN;
    RecordOptions options = {settings->dv_scale,
                             settings->dosing,
                             outline->route != ROUTE_UNKNOWN,
                             additive,
                             !(settings->lloq > 0) &&
                                 declares_censored_gaps(pool, analysis->options),
                             units,
                             settings->lloq,
                             outline->zero_order};
    Groundwork *work = POOL_NEW(pool, Groundwork, 1);
    work->records = records_read(pool, analysis->dataset, &options, &work->refusal);
    work->structure.gain = NAN;
    if (work->records && !settings->evaluate) {
        StructureQuestion question = {
            outline->compartments, outline->route ? outline->route : work->records->route,
            outline->scale, options.dv_scale < 0 && !units.concentration, job_team(job)};
        work->structure = structure_find(work->records, question);
    }
    if (work->structure.logged) {
        work->records = NULL;
        error_set(&work->refusal, false,
                  "%s: %s fits far better as the logarithm of a concentration. Give {{dv-scale "
                  "log}} or log10 if it is one, or {{dv-scale plain}} if it is not",
                  analysis->dataset->name,
                  table_meant(analysis->dataset->records, MEANING_DV)->name);
    }
    return job_remember(job, memo, work);
}

/* The user's word stands, then the records', and else the fits decide. */
static void settle_route(Pool *pool, const Groundwork *work, Analysis *analysis,
                         const ModelSettings *settings, Outline *outline)
{
    const Records *records = analysis->records = work->records;
    analysis->refusal = &work->refusal;
    outline->both_routes = records && records_mix_routes(records);
    if (!records || outline->route != ROUTE_UNKNOWN)
        return;
    double gain = work->structure.gain;
    outline->route = records->route != ROUTE_UNKNOWN               ? records->route
                     : work->structure.absorbed || outline->lagged ? ROUTE_ABSORBED
                                                                   : ROUTE_INTRAVENOUS;
    if (records->route != ROUTE_UNKNOWN)
        analysis->route_reason = pool_printf(pool, "going by %s", records->why);
    else if (work->structure.absorbed)
        analysis->route_reason =
            isfinite(gain)
                ? pool_printf(pool, "which fits better than a bolus by at least %.0f points of OFV",
                              gain)
                : "as a bolus cannot be fitted";
    else if (!outline->lagged)
        analysis->route_reason =
            settings->evaluate ? "as no KA is given" : "as absorption fits no better";
}

static bool check_covariate_units(const Model *model, Origin origin, Error *error)
{
    for (size_t i = 0; i < model->effect_count; i++) {
        const Column *column = model->effects[i]->column;
        const Fact *range = origin_range(origin, column->name);
        if (range && range->unit && column->unit && unit_ratio(column->unit, range->unit) != 1)
            return FAIL(error,
                        "%s is in %s here, but in %s in the model; convert it with {{derive}}",
                        column->name, column->unit, range->unit);
    }
    return true;
}

static const Built *build_model(Job *job, const Analysis *analysis, const ModelSettings *settings,
                                const Outline *outline, const Groundwork *work, Error *error)
{
    Memo memo = job_recall(job, &model_stage, model_basis(job_pool(job), analysis, settings, work));
    if (memo.value)
        return memo.value;
    Built *built = POOL_NEW(memo.pool, Built, 1);
    if (model_build(memo.pool, settings, outline, analysis->dataset, built, error))
        return job_remember(job, memo, built);
    if (work && !work->records && outline->route == ROUTE_UNKNOWN)
        *error = work->refusal;
    return NULL;
}

/* Words such as BLQ and <0.5 are read as a level of nothing, which lies below any limit. */
static bool read_censored_words(Job *job, const ModelSettings *settings, Analysis *analysis,
                                Error *error)
{
    const Dataset *dataset = data_peek(job, "with words", analysis->options, error);
    const Column *levels = dataset ? table_meant(dataset->records, MEANING_DV) : NULL;
    for (size_t i = 0; levels && i < levels->strays.count; i++) {
        const char *word = levels->strays.items[i];
        if (word_says_censored(word) || *word == '<')
            options_add(
                analysis->options, setting_in(data_settings, "replace"),
                pool_printf(job_pool(job), "%s=%d", word, settings->dv_scale > DV_PLAIN ? -300 : 0),
                NULL);
    }
    return dataset;
}

static bool open_with_options(Job *job, const ModelSettings *given, Analysis *analysis,
                              Error *error)
{
    Pool *pool = job_pool(job);
    ModelSettings settings = *given;
    bool usual = asks_usual_effects(given->effects);
    settings.effects = usual ? (Texts){0} : given->effects;
    const Options *typed = options_copy(pool, analysis->options);
    Outline outline;
    Origin origin;
    if (!model_file_merge(job, analysis, &settings, error) ||
        (settings.lloq > 0 && !read_censored_words(job, &settings, analysis, error)) ||
        !(analysis->dataset = data_inspect(job, analysis->role, analysis->options, error)) ||
        !origin_parse(pool, settings.fitted, &origin, error) ||
        !model_outline(pool, &settings, typed, &outline, error))
        return false;
    analysis->covariates = find_covariates(pool, analysis->dataset);
    if (!analysis->text && control_is_in(options_get(analysis->options, data_settings)) &&
        !(given->file && !model_file_run(job, given->file)))
        return run_open(job, &settings, analysis, error);
    if (usual && !given->file && given->values.count == 0 && analysis_has_records(analysis))
        settings.effects = analysis->usual =
            usual_effects(pool, analysis->dataset->subjects, analysis->covariates);

    analysis->facts = settings.fitted;
    analysis->units = units_of(analysis->dataset->records, origin_units(origin));
    analysis->route_reason = "as given";
    outline.scale = units_scale(analysis->units);
    const Groundwork *work =
        analysis_has_records(analysis) ? lay_groundwork(job, analysis, &settings, &outline) : NULL;
    if (work)
        settle_route(pool, work, analysis, &settings, &outline);
    const Built *built = analysis->built =
        build_model(job, analysis, &settings, &outline, work, error);
    if (!built)
        return false;
    job_notes(job, built->notes);
    analysis->model = &built->model;
    analysis->typed = built->typed;
    analysis->evaluate = settings.evaluate;
    analysis->saved = given->file;
    return check_covariate_units(analysis->model, origin, error);
}

bool analysis_open(Job *job, const ModelSettings *settings, Analysis *analysis, Error *error)
{
    const Options *options = analysis->options ? analysis->options : job_options(job);
    analysis->options = options_copy(job_pool(job), options);
    if (settings->file && !options_given(options, study_settings))
        model_file_take_run(job, settings->file, analysis);
    if (!options_given(analysis->options, study_settings))
        return open_with_options(job, settings, analysis, error);
    analysis->role = "study";
    if (!data_take_study(job_pool(job), analysis->options, error) ||
        !open_with_options(job, settings, analysis, error))
        return false;
    job_set_source(job, pool_printf(job_pool(job), "%s%s",
                                    analysis->dataset->bundled ? "bundled study " : "study ",
                                    analysis->dataset->name));
    return true;
}

bool analysis_carry(Job *job, const char *model, Analysis *analysis, Error *error)
{
    Pool *pool = job_pool(job);
    if (analysis->run) {
        analysis->options = options_copy(pool, job_options(job));
        analysis->dataset = data_inspect(job, NULL, analysis->options, error);
        analysis->covariates =
            analysis->dataset ? find_covariates(pool, analysis->dataset) : (Texts){0};
        return analysis->dataset;
    }

    *analysis = (Analysis){.options = options_copy(pool, job_options(job)), .text = model};
    for (const Setting *setting = model_settings; setting->name; setting++) {
        if (strcmp(setting->name, "value") != 0)
            options_reset(analysis->options, setting);
    }
    ModelSettings settings = {0};
    options_fill(pool, analysis->options, model_stage.groups, &settings);
    return open_with_options(job, &settings, analysis, error);
}
