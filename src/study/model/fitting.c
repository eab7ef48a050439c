/* Lays out an open analysis and fits it, or says why that cannot be done. */
#include "study/model/analysis.h"

#include "pkcov/base/files.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>

static const Stage design_stage = {0}, fit_stage = {0};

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
