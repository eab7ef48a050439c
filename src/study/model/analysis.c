#include "study/model/analysis.h"

#include "pkcov/base/files.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"
#include "pkcov/pk/structure.h"
#include "pkcov/table/unit.h"
#include "study/model/model_file.h"

#include <math.h>
#include <string.h>

static const char *const covariance_names[] = {"sandwich", "hessian", "none", NULL};

const Setting report_settings[] = {
    {"covariance", .type = SETTING_CHOICE, .initial = "sandwich", .choices = covariance_names,
     .help = "Where standard errors come from. The sandwich also holds for distributions that are "
             "not quite normal. A run's MATRIX=R means hessian."},
    {"at", .type = SETTING_REPEATED, .offset = offsetof(ReportSettings, places),
     .argument = "COV=A,B", .unset = "5% and 95%",
     .help = "The values of a covariate to show in the forest plot, such as WT=50,120, in place of "
             "its percentiles."},
    {"nonmem-data", .type = SETTING_TEXT, .offset = offsetof(ReportSettings, nonmem_data),
     .argument = "PATH",
     .help = "The name that {{table control}} gives in $DATA to the file that {{table nonmem}} "
             "writes."},
    {0},
};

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

static void note_values(Job *job, const Effect *effect)
{
    if (effect->varies)
        job_note(job, "A fit follows %s from record to record.", effect->column->name);
    if (effect->missing > 0)
        job_note(job, "Subjects without any %s, who get the factor 1: %zu.", effect->column->name,
                 effect->missing);
    if (effect->carried > 0)
        job_note(job, "Records without %s, which take the subject's last value: %zu.",
                 effect->column->name, effect->carried);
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
static const Stage design_stage = {0}, fit_stage = {0};
static const Stage covariance_stage = {{{report_settings}}, "at,nonmem-data"};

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

static bool explain_absence(Pool *pool, const Dataset *dataset, Error *error)
{
    Texts lacking = {0};
    for (Meaning item = MEANING_TIME; item <= MEANING_AMT; item++) {
        if (!table_meant(dataset->records, item))
            texts_add(pool, &lacking, meaning_names[item]);
    }
    /* With a time or a dose, these are more likely records under other names than a population. */
    bool unrelated = lacking.count == 3 && dataset->records->rows == dataset->subjects->rows;
    error_set(error, false,
              "%s has no PK records. If the columns %s go by other names, map them, as in {{map "
              "%s=COLUMN}}%s. Or fit another file or a bundled set (%s) with {{study%s}}",
              dataset->name, texts_join(pool, lacking, ", "), lacking.count ? lacking.items[0] : "",
              lacking.count == 1 && !table_meant(dataset->records, MEANING_AMT)
                  ? ". For one dose at time 0, give its size, as in {{derive AMT=100}}"
                  : "",
              texts_join(pool, share_list(pool, "models", "ini"), ", "),
              unrelated ? " " USUAL_STUDY : "");
    dataset_advise(dataset, error);
    return false;
}

bool analysis_lay_out(Job *job, Analysis *analysis, Error *error)
{
    Pool *pool = job_pool(job);
    if (!analysis_has_records(analysis))
        return explain_absence(pool, analysis->dataset, error);
    if (!analysis->records) {
        *error = *analysis->refusal;
        return false;
    }
    Memo memo =
        job_recall(job, &design_stage, (Basis){{analysis->built}, .variant = analysis->role});
    const PkDesign *design = analysis->design =
        memo.value ? memo.value
                   : job_remember(job, memo,
                                  design_new(memo.pool, analysis->records, analysis->model, error));
    if (!design)
        return false;
    if (analysis->model->lagged && analysis->model->values[PK_LAG] > design->shortest_interval)
        return FAIL(error,
                    "the lag is longer than the steady-state interval II = %g; list those "
                    "doses with ADDL instead of SS",
                    design->shortest_interval);
    return true;
}

static bool check_estimable(Pool *pool, const Analysis *analysis, Error *error)
{
    const Model *model = analysis->model;
    const PkDesign *design = analysis->design;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count && analysis->evaluate; i++) {
        if (isnan(model->values[terms[i].slot]))
            return FAIL_USAGE(
                error,
                "{{evaluate}} needs every value, and %s has none; give {{model}} or {{value}}",
                term_name(pool, model, terms[i]));
    }
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        if (effect->fixed && !isfinite(effect_log_factor(effect, effect->fixed, effect->min) +
                                       effect_log_factor(effect, effect->fixed, effect->max)))
            return FAIL(error, "the fixed value of %s takes %s to zero or below for some subjects",
                        effect->name, effect->parameter_name);
        if (effect->min == effect->max && !effect->fixed && !analysis->evaluate)
            return FAIL(error, "%s is the same for everyone, so %s cannot be estimated",
                        effect->column->name, effect->name);
    }
    if (!analysis->evaluate && design->sample_count <= model_estimated_count(model))
        return FAIL(
            error,
            "%zu observations cannot determine %zu values; choose a simpler model, or {{fix}} some",
            design->sample_count, model_estimated_count(model));
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count);
    return !model_is_complete(model) || model_omega_root(model, root) ||
           FAIL_USAGE(error, "the given omega values imply a correlation beyond 1");
}

typedef struct {
    Job *job;
    Analysis *analysis;
    const void *state;
} Watcher;

static void show_provisional(void *context, const Fit *fit)
{
    const Watcher *watcher = context;
    watcher->analysis->fit = fit;
    job_progress(watcher->job, watcher->state, fit->iterations, 0, "iterations");
    watcher->analysis->fit = NULL;
}

/* No population lies as far from its model as a mistaken unit puts it. */
static bool check_same_scale(Pool *pool, const Analysis *analysis, Error *error)
{
    const double furthest = 30;
    const Diagnostics *diagnostics = diagnose(pool, analysis->fit, analysis->design);
    double ratio = stats_moments(diagnostics->observed, diagnostics->count).mean /
                   stats_moments(diagnostics->population, diagnostics->count).mean;
    return !(fabs(log(ratio)) > log(furthest)) ||
           FAIL(error,
                "the concentrations are %.2g times what the model predicts, so their units seem to "
                "differ. State those of the data with {{unit}}, or convert them with {{derive}}",
                ratio);
}

/* A stream that was edited since NONMEM ran it no longer gives that OFV. */
static bool keep_run(Job *job, Analysis *analysis)
{
    ControlResults results = analysis->run->results;
    Memo memo = job_recall(job, &fit_stage, (Basis){{analysis->design}, .variant = "as run"});
    FitOptions options = {job_team(job), memo.value ? NULL : run_etas(job_pool(job), analysis),
                          .evaluate = true};
    const Fit *fit =
        memo.value ? memo.value
                   : job_remember(job, memo,
                                  fit_model(memo.pool, analysis->model, analysis->design, options));
    analysis->evaluate = analysis->keeps =
        fabs(fit->ofv - results.ofv) < (results.rounded ? 3 : 0.5);
    analysis->fit = analysis->keeps ? fit : NULL;
    return analysis->keeps;
}

bool analysis_fit(Job *job, Analysis *analysis, const void *state, Error *error)
{
    Pool *pool = job_pool(job);
    if (!analysis_lay_out(job, analysis, error) || !check_estimable(pool, analysis, error))
        return false;
    if (analysis->keeps && keep_run(job, analysis))
        return true;
    for (size_t i = 0; i < analysis->model->effect_count; i++)
        note_values(job, analysis->model->effects[i]);
    Memo memo =
        job_recall(job, &fit_stage, (Basis){{analysis->design}, .variant = analysis->variant});
    if (!memo.value) {
        Model start = *analysis->model; /* with no effect where a coefficient was not given */
        model_start_effects(&start);
        Watcher watcher = {job, analysis, state};
        FitOptions options = {job_team(job), run_etas(pool, analysis),
                              .evaluate = analysis->evaluate, .watch = show_provisional,
                              .context = &watcher};
        memo.value =
            job_remember(job, memo, fit_from_given(memo.pool, &start, analysis->design, options));
    }
    if (team_cancelled(job_team(job)))
        return FAIL(error, "stopped");
    const Fit *fit = analysis->fit = memo.value;
    if (fit->status == FIT_EVALUATED && analysis->saved)
        return check_same_scale(pool, analysis, error);
    if (fit->status == FIT_FAILED && analysis->run)
        return FAIL(error,
                    "%s cannot be evaluated at these values: for some sample the prediction is not "
                    "finite, the residual variance is zero, or the solver has run out of steps",
                    analysis->dataset->name);
    return fit->status != FIT_FAILED ||
           FAIL(error,
                "the fit failed: no values were found at which the model can predict every "
                "observation. Check any given values and fixed effects, or try {{error combined}}");
}

void analysis_add_covariance(Job *job, Analysis *analysis, int choice, const void *input)
{
    if (analysis->run && analysis->run->control->hessian_only &&
        !options_given(job_options(job), report_settings))
        choice = COVARIANCE_HESSIAN;
    if (text_same(covariance_names[choice], "none") || (analysis->evaluate && !analysis->keeps))
        return;
    Memo memo =
        job_recall(job, &covariance_stage,
                   (Basis){{input}, {model_effect_texts(job_pool(job), &analysis->fit->model)}});
    analysis->covariance =
        memo.value ? memo.value
                   : job_remember(job, memo,
                                  fit_covariance(memo.pool, analysis->fit, analysis->design,
                                                 (CovarianceMethod)choice, job_team(job)));
}

static bool add_places(Pool *pool, const char *text, Analysis *analysis, Error *error)
{
    const Column *column = NULL;
    Texts parts = text_split(pool, text, ",");
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i], *equals = strchr(part, '=');
        if (equals && !(column = table_find(analysis->dataset->records,
                                            text_trimmed(pool, part, equals - part), error)))
            return false;
        ForestPlace place = {column};
        part = equals ? text_trimmed(pool, equals + 1, strlen(equals + 1)) : part;
        int level = column ? texts_find(column->levels, part) : -1;
        place.level = level < 0 ? NULL : column->levels.items[level];
        if (!column || (!place.level &&
                        (column->role == ROLE_CATEGORICAL || !number_parse(part, &place.number))))
            return FAIL_USAGE(error,
                              "write a covariate with its levels or numbers, as in WT=50,120");
        PUSH(pool, analysis->places, analysis->place_count) = place;
    }
    return true;
}

bool analysis_plan_report(Pool *pool, const ReportSettings *settings, Analysis *analysis,
                          Error *error)
{
    analysis->nonmem_data = settings->nonmem_data;
    for (size_t i = 0; i < settings->places.count; i++) {
        if (!add_places(pool, settings->places.items[i], analysis, error))
            return FAIL_WITHIN(error, "{{at %s}}: ", settings->places.items[i]);
    }
    return true;
}

bool *analysis_shown_rows(Pool *pool, const Analysis *analysis)
{
    bool *rows = POOL_NEW(pool, bool, analysis->dataset->records->rows);
    for (size_t row = 0; row < analysis->dataset->records->rows; row++)
        rows[row] = !analysis->run || analysis->endpoints.of_row[row] == analysis->endpoint;
    return rows;
}

FitPart analysis_shown(Pool *pool, const Analysis *analysis)
{
    return analysis->endpoints.names.count == 0 ? (FitPart){*analysis->fit, analysis->design}
                                                : fit_part(pool, analysis->fit, analysis->design,
                                                           analysis_shown_rows(pool, analysis));
}

Texts analysis_facts(Pool *pool, const Analysis *analysis, const Model *model)
{
    if (analysis->evaluate && analysis->facts.count > 0)
        return analysis->facts;
    return origin_describe(pool, analysis->dataset, analysis->design, model, analysis->units);
}

const char *analysis_parameter_unit(Pool *pool, const Analysis *analysis, Parameter parameter)
{
    const Declarations *declared = analysis->model->declared;
    for (size_t i = 0; declared && i < declared->theta_count; i++) {
        if (text_same(declared->thetas[i].name, model_parameter_name(analysis->model, parameter)))
            return declared->thetas[i].unit;
    }
    return declared ? NULL : units_of_parameter(pool, analysis->units, parameter);
}

const char *analysis_subject_name(Pool *pool, const Analysis *analysis, const Subject *subject)
{
    char buffer[NUMBER_SIZE];
    const Column *id = analysis->dataset->id;
    return id ? pool_strdup(pool, column_text(id, subject->index, buffer))
              : pool_printf(pool, "%zu", subject->index + 1);
}
