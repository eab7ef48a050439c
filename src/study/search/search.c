/* pkcov search: covariate selection on PK data. */
#include "pkcov/study/studies.h"
#include "study/fit/outputs.h"
#include "study/model/model_file.h"
#include "study/search/state.h"

#include <math.h>

enum {
    USUAL_RESAMPLES = 200,
};

enum {
    NEEDS_COVARIANCE = 1,
    NEEDS_BOOTSTRAP = 2,
    NEEDS_CHECKS = 4, /* the bootstrap, if its size is given */
    NEEDS_CONTESTS = 8,
    NEEDS_CONTROL = 16,
    NEEDS_COMPARISON = 32,
    NEEDS_FREM = 64, /* and a bit for each later method */
    NEEDS_LASSO = 128,
    NEEDS_GAM = 256,
    NEEDS_WALD = 512,
};

typedef struct {
    DataSettings data;
    StudySettings study;
    ModelSettings model;
    ReportSettings report;
    SearchSettings search;
    size_t seed;
} Settings;

static const SettingGroup groups[] = {
    {data_settings, offsetof(Settings, data)},
    {study_settings, offsetof(Settings, study)},
    {search_settings, offsetof(Settings, search)},
    {model_settings, offsetof(Settings, model)},
    {report_settings, offsetof(Settings, report)},
    {seed_settings, offsetof(Settings, seed)},
    {0},
};

/* What outlasts a job, so that a new prior or p-value replays the search from the fits made. */
typedef struct {
    Relation *candidates;
    size_t count;
    FitStore *store;
    Texts offered; /* the candidates that there would be, if none were named */
} Memory;

static const Stage candidate_stage = {{{search_settings}, {seed_settings}},
                                      SEARCH_RULES ",bootstrap," CONTEST_SETTINGS};
static const Stage bootstrap_stage = {{{search_settings}, {seed_settings}}, CONTEST_SETTINGS};

static const Memory *recall_fits(Job *job, SearchState *state, Error *error)
{
    Memo memo = job_recall(job, &candidate_stage, (Basis){{state->base}});
    if (memo.value)
        return memo.value;
    Memory *memory = POOL_NEW(memo.pool, Memory, 1);
    if (!search_list_candidates(memo.pool, state, &memory->candidates, &memory->count, error))
        return NULL;
    SearchState open = *state;
    open.settings.candidates = (Texts){0};
    open.settings.decoys = 0;
    Relation *offered;
    size_t count = 0;
    bool listed = search_list_candidates(memo.pool, &open, &offered, &count, &(Error){0});
    for (size_t i = 0; listed && i < count; i++)
        texts_add(memo.pool, &memory->offered, offered[i].effect->name);
    memory->store = fit_store_new(memo.pool, state->base, state->analysis.design);
    return job_remember(job, memo, memory);
}

typedef struct {
    Job *job;
    SearchState *state;
} Watcher;

static void show_search(void *context, const Search *search)
{
    const Watcher *watcher = context;
    watcher->state->search = search;
    watcher->state->analysis.fit = search->fit;
    const size_t slow =
        1000; /* samples, from which the first fit takes longer than a picture may */
    if (search->new_fits == 0 && watcher->state->analysis.design->sample_count >= slow)
        job_show(watcher->job, watcher->state, watcher->state->plan.count, "fits");
    job_progress(watcher->job, watcher->state, search->new_fits, 0, "fits");
}

static void show_stability(void *context, const Stability *stability)
{
    const Watcher *watcher = context;
    watcher->state->stability = stability;
    if (stability->done == 0)
        job_show(watcher->job, watcher->state, watcher->state->settings.bootstrap, "searches");
    job_progress(watcher->job, watcher->state, stability->done, watcher->state->settings.bootstrap,
                 "searches");
}

static void bootstrap(Job *job, SearchState *state)
{
    Memo memo = job_recall(job, &bootstrap_stage, (Basis){{state->store}});
    Watcher watcher = {job, state};
    StabilityOptions options = {state->settings.bootstrap, state->seed, job_team(job),
                                show_stability, &watcher};
    state->stability = memo.value
                           ? memo.value
                           : job_remember(job, memo,
                                          search_bootstrap(memo.pool, &state->plan, state->base,
                                                           state->analysis.design, options));
}

static bool run(Job *job, const void *given, const void **result, Error *error)
{
    const Settings *settings = given;
    Pool *pool = job_pool(job);
    SearchState *state = POOL_NEW(pool, SearchState, 1);
    Analysis *analysis = &state->analysis;
    state->settings = settings->search;
    state->settings.bootstrap =
        state->settings.bootstrap ? state->settings.bootstrap : USUAL_RESAMPLES;
    state->seed = settings->seed;
    analysis->estimates = true;
    if (!analysis_open(job, &settings->model, analysis, error) ||
        !analysis_plan_report(pool, &settings->report, analysis, error))
        return false;
    if (analysis->evaluate)
        return FAIL_USAGE(error, "a search has to estimate; drop {{evaluate}}");
    if (!analysis_fit(job, analysis, state, error))
        return false;
    state->base = analysis->fit;
    const Memory *memory = state->store = recall_fits(job, state, error);
    if (!memory)
        return false;
    state->plan = (SearchPlan){memory->candidates, memory->count};
    if (!search_make_plan(job, state, error))
        return false;

    Watcher watcher = {job, state};
    state->search =
        search_run(pool, &state->plan, memory->store,
                   (SearchOptions){job_team(job), show_search, &watcher, .thorough = true});
    analysis->fit = state->search->fit;
    if (team_cancelled(job_team(job)) || analysis->fit->status == FIT_FAILED)
        return FAIL(error, "the model with the forced relations could not be fitted");
    state->by_method[state->plan.method] = state->search;
    state->compares = job_needs(job, NEEDS_COMPARISON);
    unsigned wanted = state->compares ? (1U << SEARCH_METHODS) - 1 : 0;
    for (SearchMethod method = SEARCH_FREM; method < SEARCH_METHODS; method++)
        wanted |= (unsigned)job_needs(job, NEEDS_FREM << (method - SEARCH_FREM)) << method;
    if (wanted)
        methods_run(job, state, memory->store, wanted);
    if (job_needs(job, NEEDS_COVARIANCE))
        analysis_add_covariance(job, analysis, settings->report.covariance, memory);
    if (job_needs(job, NEEDS_CONTROL) && !transcript_check(job, analysis, error))
        return false;
    if (job_needs(job,
                  settings->search.bootstrap ? NEEDS_BOOTSTRAP | NEEDS_CHECKS : NEEDS_BOOTSTRAP))
        bootstrap(job, state);
    *result = state;
    return !job_needs(job, NEEDS_CONTESTS) || strategy_run(job, state, error);
}

static bool is_discounted(const SearchState *state, Parameter parameter)
{
    for (const SearchStep *step = state->search->steps;
         step && step < state->search->steps + state->search->count; step++) {
        for (const SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
            if (trial->discount > 0 &&
                state->plan.candidates[trial->candidate].effect->parameter == parameter)
                return true;
        }
    }
    return false;
}

static void note_mishaps(const SearchState *state, Result *result)
{
    size_t failures = 0;
    size_t overruled = 0, screened = 0;
    for (size_t i = 0; i < state->search->count; i++) {
        const SearchStep *step = &state->search->steps[i];
        overruled += step->overruled;
        for (size_t j = 0; j < step->count && step->direction != DIRECTION_FORCED; j++) {
            failures += step->trials[j].fit && isnan(step->trials[j].gain);
            screened += step->trials[j].screened;
        }
    }
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        if (is_discounted(state, parameter))
            texts_printf(
                result->pool, &result->notes,
                "Only about %.0f subjects tell of %s, so its tests have a small-sample correction.",
                state->search->informed[parameter],
                model_parameter_name(state->analysis.model, parameter));
    }
    if (state->search->findings && !state->compares)
        texts_printf(result->pool, &result->notes,
                     "The final model has the relations that %s chose, fitted afresh.",
                     search_method_label(state->plan.method));
    if (screened > 0)
        texts_printf(result->pool, &result->notes,
                     "A score test ruled out %zu models without a fit. Their drops and "
                     "coefficients are approximate; {{fit-all}} fits them.",
                     screened);
    if (failures > 0)
        texts_printf(result->pool, &result->notes,
                     "Fits that failed, also when retried, and so could not be chosen: %zu.",
                     failures);
    if (state->search->finished && overruled < state->plan.overruling_count)
        texts_add(result->pool, &result->notes,
                  "An overruling names a step that did not try that relation, so it did nothing.");
    if (state->plan.count == 0)
        texts_add(
            result->pool, &result->notes,
            state->analysis.model->effect_count + state->analysis.coded_count > 0
                ? "There is no relation to try that the model does not have already. A search only "
                  "adds to it, so start from one with fewer."
                : "There is no relation to try: no covariate varies, or no parameter has a random "
                  "effect.");
    if (state->stability && state->stability->failed > 0)
        texts_printf(result->pool, &result->notes,
                     "Resamples that could not be fitted, and are left out: %zu.",
                     state->stability->failed);
}

static void add_hints(const SearchState *state, Result *result)
{
    Pool *pool = result->pool;
    const Search *search = state->search;
    size_t last = search->count ? search->steps[search->count - 1].number : 0;
    result_add_hint(result, "method", search_method_names[state->plan.method], (Texts){0});
    bool stepwise = state->plan.method < SEARCH_FFEM || state->compares;
    for (size_t i = 0; i < 3; i++)
        result_add_hint(result, (const char *[]){"forward", "backward", "steps"}[i], NULL,
                        (Texts){0})
            ->idle = !stepwise;
    result->last_step = search->finished ? last : 0;
    result->chosen = model_effect_texts(pool, &search->fit->model);
    result_add_hint(result, "bootstrap", pool_printf(pool, "%d", USUAL_RESAMPLES), (Texts){0});
    Texts pairs = {0};
    Texts covariates = state->analysis.covariates;
    texts_add(pool, &pairs, "");
    for (size_t i = 0; i < covariates.count && i < 10; i++) {
        for (size_t j = i + 1; j < covariates.count && j < 10; j++)
            texts_printf(pool, &pairs, "%s,%s", covariates.items[i], covariates.items[j]);
    }
    result_add_hint(result, "competing", NULL, pairs);
    result_add_hint(result, "candidates", "all", (Texts){0})->ticks =
        ((const Memory *)state->store)->offered;
    strategy_add_hint(state, result);
}

static void summarise(const void *data, Result *result)
{
    const SearchState *state = data;
    const Search *search = state->search;
    Pool *pool = result->pool;
    analysis_summarise(&state->analysis, result);
    if (!search)
        return;
    Texts chosen = {0};
    for (size_t i = 0; i < state->plan.count; i++) {
        if (search->included[i])
            texts_add(pool, &chosen, state->plan.candidates[i].effect->name);
    }
    if (search->finished && chosen.count > MOST_NAMED)
        texts_printf(pool, &result->notes, "The final model has %s.",
                     texts_join(pool, chosen, ", "));
    const char *names = relations_in_words(
        pool, chosen, state->analysis.model->effect_count ? "no further relation" : "no relation");
    result->headline =
        pool_printf(pool, "%s %s. %s.", search->finished ? "Chosen:" : "So far:", names,
                    analysis_verdict(pool, &state->analysis));
    if (state->compares)
        result->headline = methods_sentence(pool, state);
    if (state->strategy)
        result->headline = strategy_sentence(pool, state);
    note_mishaps(state, result);
    add_hints(state, result);
}

static void checks_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    if (state->stability)
        stability_build(state, figure);
    else if (state->settings.decoys > 0)
        decoys_build(state, figure);
}

static void evidence_build(const void *data, Figure *figure)
{
    (((const SearchState *)data)->plan.method < SEARCH_FREM ? steps_build
                                                            : relations_build)(data, figure);
}

static void outcome_build(const void *data, Figure *figure)
{
    (((const SearchState *)data)->plan.method < SEARCH_FREM ? trace_build
                                                            : relations_build)(data, figure);
}

static const Output outputs[] = {
    {"steps", true, steps_build, "Every model that was tried; dofv is its drop in OFV."},
    {"estimates", true, estimates_build, "The final model, as in fit.", NEEDS_COVARIANCE},
    {"relations", true, relations_build,
     "Each candidate's coefficient by the method, and whether it is chosen.", NEEDS_COVARIANCE},
    {"methods", true, methods_table_build, "What every method chooses, side by side.",
     NEEDS_COMPARISON},
    {"variances", true, explained_table_build,
     "FREM: the variance that each covariate explains, and all do.", NEEDS_FREM},
    {"bounds", true, path_table_build,
     "The lasso: its coefficients and cross-validation at each bound.", NEEDS_LASSO},
    {"submodels", true, submodels_build, "Wald: the best submodels, as predicted and as fitted.",
     NEEDS_WALD},
    {"trace", true, trace_build, "What each step changed."},
    {"decoys", true, decoys_build, "How often covariates of pure noise passed the test."},
    {"stability", true, stability_build,
     "Inclusion frequency and selection bias, from searches on resampled subjects.",
     NEEDS_BOOTSTRAP},
    {"advice", true, strategy_table_build,
     "Which method suits two competing covariates in this study, by simulation.", NEEDS_CONTESTS},
    {"power", true, strategy_power_build,
     "The power to detect each competitor, and to tell it from the other.", NEEDS_CONTESTS},
    {"effects", true, forest_table_build, "The numbers of the forest plot.", NEEDS_COVARIANCE},
    {"individuals", true, individuals_build, "Each subject's random effects and parameters."},
    {"predictions", true, predictions_build, "PRED, IPRED, IWRES and CWRES of each sample."},
    {"model", true, model_file_build, "The final model as an INI file.", .extension = "ini"},
    {"control", true, transcript_control_build, "The final model as a NONMEM control stream.",
     NEEDS_CONTROL, .extension = "mod"},
    {"nonmem", true, transcript_data_build, "The data that this control stream reads.",
     .extension = "csv"},
    {"covariance", true, covariance_build, "The covariance matrix of its estimates.",
     NEEDS_COVARIANCE},
    {"checks", false, checks_build,
     "The table stability if bootstrap is given, or else decoys if there are any.", NEEDS_CHECKS},
    {"evidence", false, evidence_build,
     "The table steps, or relations if the method takes no steps."},
    {"outcome", false, outcome_build, "The table trace, or likewise relations."},
    {"picture", false, picture_build,
     "The method's own figure: drops, explained, path, partial or ranking."},
    {"agreement", false, methods_map_build, "Relation by method, as a heat map.", NEEDS_COMPARISON},
    {"explained", false, explained_build, "FREM: the variability that covariates explain.",
     NEEDS_FREM},
    {"path", false, path_build, "The lasso: the path of the coefficients.", NEEDS_LASSO},
    {"partial", false, partial_build, "GAM: the partial curves of the etas.", NEEDS_GAM},
    {"ranking", false, ranking_build, "Wald: the ranked submodels.", NEEDS_WALD},
    {"drops", false, drops_build, "The drop in OFV of each relation, as a heat map."},
    {"inclusion", false, inclusion_build, "Inclusion frequencies, as bars.", NEEDS_BOOTSTRAP},
    {"losses", false, strategy_bars_build, "What each method loses against the true model.",
     NEEDS_CONTESTS},
    {"rule", false, strategy_rule_build, "What the paper's rule makes of the two powers.",
     NEEDS_CONTESTS},
    {"verdict", false, strategy_verdict_build, "The advice in words.", NEEDS_CONTESTS},
    {"forest", false, forest_build, "Each covariate's effect on the parameters, AUC and Cmax.",
     NEEDS_COVARIANCE},
    {0},
};

const Study search_study = {
    .name = "search",
    .summary = "covariate selection on PK data",
    .groups = groups,
    .settings_size = sizeof(Settings),
    .needs_data = true,
    .outputs = outputs,
    .report = "evidence,estimates,checks",
    .figure = "picture",
    .run = run,
    .summarise = summarise,
};
