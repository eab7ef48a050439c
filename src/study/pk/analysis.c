#include "study/pk/analysis.h"

#include "pkcov/base/files.h"
#include "study/pk/model_file.h"

#include <math.h>

static const char *const covariance_names[] = {"sandwich", "hessian", "none", NULL};

const Setting covariance_settings[] = {
    {
        .name = "covariance",
        .type = SETTING_CHOICE,
        .initial = "sandwich",
        .choices = covariance_names,
        .help = "Where standard errors come from. The sandwich, NONMEM's default, also holds if "
                "the distributions are not quite normal.",
    },
    {0},
};

static Texts find_covariates(Pool *pool, const Dataset *dataset, const Items *items)
{
    Texts names = {0};
    for (size_t i = 0; i < dataset->records->width; i++) {
        const Column *column = &dataset->records->columns[i];
        if (column->used && !column->fault && !items_use(items, column))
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
    const Column *const *columns = analysis->items.columns;
    return columns[ITEM_TIME] && columns[ITEM_DV] && columns[ITEM_AMT];
}

bool analysis_open(Job *job, const DataSettings *data, const ModelSettings *given,
                   Analysis *analysis, Error *error)
{
    Pool *pool = job_pool(job);
    ModelSettings settings = *given;
    analysis->options = options_copy(pool, job_options(job));
    analysis->dataset = data_inspect(job, data, error);
    if (!analysis->dataset || !model_file_merge(job, analysis, &settings, error) ||
        !items_find(pool, analysis->dataset, setting_pieces(pool, settings.mapping),
                    &analysis->items, error))
        return false;
    Model *model = POOL_NEW(pool, Model, 1);
    const Items *items = analysis_has_records(analysis) ? &analysis->items : NULL;
    Texts notes = {0};
    if (!model_build(pool, &settings, analysis->dataset, items, model, &notes, error))
        return false;
    for (size_t i = 0; i < notes.count; i++)
        job_note(job, "%s", notes.items[i]);
    for (size_t i = 0; i < model->effect_count; i++)
        note_values(job, model->effects[i]);
    analysis->model = model;
    analysis->evaluate = settings.evaluate;
    analysis->covariates = find_covariates(pool, analysis->dataset, &analysis->items);
    analysis->key =
        pool_printf(pool, "%s\n%s\n%s", data_key(job, data), job_key(job, model_settings),
                    given->file ? data_path_key(job, given->file) : "");
    return true;
}

static bool check_items(Pool *pool, const Analysis *analysis, Error *error)
{
    const Dataset *dataset = analysis->dataset;
    if (!analysis_has_records(analysis))
        return FAIL(error,
                    "%s has no PK records. Take a bundled PK set (in the workbench, press d): %s. "
                    "Or, if the columns %s go by other names, map them, as in --map DV=LEVEL",
                    dataset->name, texts_join(pool, share_list(pool, "models", "ini"), ", "),
                    texts_join(pool, items_lacking(pool, &analysis->items), ", "));
    for (Item item = 0; item < ITEM_COUNT; item++) {
        const Column *column = analysis->items.columns[item];
        if (column && column->fault)
            return FAIL(error, "%s: %s%s", dataset->name, column->fault,
                        item == ITEM_DV ? ". Censored values are not modelled" : "");
    }
    return true;
}

bool analysis_read_records(Job *job, Analysis *analysis, Error *error)
{
    Pool *pool = job_pool(job);
    if (!check_items(pool, analysis, error))
        return false;
    const PkDesign *design = job_recall(job, "pk records", analysis->key);
    if (!design) {
        design = design_read(pool, analysis->dataset, &analysis->items, analysis->model, error);
        if (!design)
            return false;
        job_remember(job, "pk records", analysis->key, (void *)design, pool);
    }
    analysis->design = design;
    size_t left_out = analysis->dataset->subjects->rows - design->count;
    if (left_out > 0)
        job_note(job, "Subjects without observations, who are left out: %zu.", left_out);
    if (analysis->model->lagged && analysis->model->values[PK_LAG] > design->shortest_interval)
        return FAIL(error,
                    "the lag is longer than the steady-state interval II = %g; list those "
                    "doses with ADDL instead of SS",
                    design->shortest_interval);
    return true;
}

Model analysis_start(const Analysis *analysis)
{
    Model model = *analysis->model;
    for (size_t slot = SLOT_COEFFICIENTS; slot < MODEL_SLOTS; slot++)
        model.values[slot] = isnan(model.values[slot]) ? 0 : model.values[slot];
    return model;
}

static bool check_estimable(Pool *pool, const Analysis *analysis, Error *error)
{
    const Model *model = analysis->model;
    const PkDesign *design = analysis->design;
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count && analysis->evaluate; i++) {
        if (isnan(model->values[terms[i].slot]))
            return FAIL_USAGE(error,
                              "--evaluate needs every value, and %s has none; give --model "
                              "or --value",
                              term_name(pool, model, terms[i]));
    }
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        if (effect->fixed && !isfinite(effect_log_factor(effect, effect->fixed, effect->min) +
                                       effect_log_factor(effect, effect->fixed, effect->max)))
            return FAIL(error, "the fixed value of %s takes %s to zero or below for some subjects",
                        effect->name, parameter_names[effect->parameter]);
        if (effect->min == effect->max && !effect->fixed && !analysis->evaluate)
            return FAIL(error, "%s is the same for everyone, so %s cannot be estimated",
                        effect->column->name, effect->name);
    }
    if (!analysis->evaluate && design->sample_count <= model_estimated_count(model))
        return FAIL(error,
                    "%zu observations cannot determine %zu values; choose a simpler model, "
                    "or --fix some",
                    design->sample_count, model_estimated_count(model));
    double root[PK_PARAMETERS][PK_PARAMETERS];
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

bool analysis_fit(Job *job, Analysis *analysis, const void *state, Error *error)
{
    Pool *pool = job_pool(job);
    if (!analysis_read_records(job, analysis, error) || !check_estimable(pool, analysis, error))
        return false;
    Fit *fit = job_recall(job, "pk fit", analysis->key);
    if (!fit) {
        Model start = analysis_start(analysis);
        Watcher watcher = {job, analysis, state};
        FitOptions options = {job_team(job), .evaluate = analysis->evaluate,
                              .watch = show_provisional, .context = &watcher};
        fit = fit_from_given(pool, &start, analysis->design, options);
        if (team_cancelled(job_team(job)))
            return FAIL(error, "stopped");
        job_remember(job, "pk fit", analysis->key, fit, pool);
    }
    analysis->fit = fit;
    return fit->status != FIT_FAILED ||
           FAIL(error, "the fit failed: no values were found at which the model can predict every "
                       "observation. Check any given values and fixed effects, or try --error "
                       "combined");
}

void analysis_add_covariance(Job *job, Analysis *analysis, int choice, const char *fit_key)
{
    if (text_same(covariance_names[choice], "none") || analysis->evaluate)
        return;
    Pool *pool = job_pool(job);
    const char *key = pool_printf(pool, "%s\n%d\n%s", analysis->key, choice, fit_key);
    const Covariance *covariance = job_recall(job, "pk covariance", key);
    if (!covariance) {
        covariance = fit_covariance(pool, analysis->fit, analysis->design, (CovarianceMethod)choice,
                                    job_team(job));
        if (!team_cancelled(job_team(job)))
            job_remember(job, "pk covariance", key, (void *)covariance, pool);
    }
    analysis->covariance = covariance;
}

const char *analysis_subject_name(Pool *pool, const Analysis *analysis, const Subject *subject)
{
    char buffer[NUMBER_SIZE];
    const Column *id = analysis->dataset->id;
    return id ? pool_strdup(pool, column_text(id, subject->index, buffer))
              : pool_printf(pool, "%zu", subject->index + 1);
}
