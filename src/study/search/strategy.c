/* The selection paper's strategy, for the user's own study. */
#include "pkcov/pk/power.h"
#include "pkcov/study/advice.h"
#include "study/search/state.h"

#include <math.h>

struct Strategy {
    Rivalry rivalry;
    const Contests *contests;
};

static const Stage contest_stage = {{{search_settings}, {seed_settings}},
                                    SEARCH_RULES ",bootstrap"};

/* The search's model without either competitor. */
static const Fit *fit_neither(Job *job, const SearchState *state, const Rivalry *rivalry)
{
    const Fit *fit = state->search->fit;
    for (size_t i = 0; i < 2; i++)
        fit = fit_changed(job_pool(job), fit, rivalry->competitors[i], NULL, state->analysis.design,
                          job_team(job));
    return fit;
}

/* The competitors, and then the other relations that the search chose. */
static Texts contest_details(Pool *pool, const SearchState *state, const Effect *const pair[2])
{
    Texts details = {0};
    texts_printf(pool, &details, "%s %s", pair[0]->name, pair[1]->name);
    for (size_t i = 0; i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        bool contested = effect->parameter == pair[0]->parameter &&
                         (effect->column == pair[0]->column || effect->column == pair[1]->column);
        if (state->search->included[i] && !contested)
            texts_add(pool, &details, effect->name);
    }
    return details;
}

typedef struct {
    Job *job;
    const SearchState *state;
    Strategy *strategy;
} Watcher;

static void show_contests(void *context, const Contests *contests)
{
    const Watcher *watcher = context;
    watcher->strategy->contests = contests;
    job_progress(watcher->job, watcher->state, contests->done, watcher->state->settings.replicates,
                 "studies");
}

bool strategy_run(Job *job, SearchState *state, Error *error)
{
    Pool *pool = job_pool(job);
    size_t pair[2] = {0};

    if (!search_strongest_rivals(pool, &state->plan, state->search, pair))
        return FAIL(error, "advice needs two covariates that are candidates on one parameter; name "
                           "them with {{competing}}, as in WT,BSA");
    Strategy *strategy = POOL_NEW(pool, Strategy, 1);
    Rivalry *rivalry = &strategy->rivalry;
    double weights[2];
    for (size_t i = 0; i < 2; i++) {
        rivalry->competitors[i] = state->plan.candidates[pair[i]].effect;
        weights[i] = state->plan.candidates[pair[i]].prior;
    }
    if (!findings_check(SEARCH_FREM, state->analysis.model,
                        (Relation[]){{rivalry->competitors[0]}, {rivalry->competitors[1]}}, 2,
                        error))
        return false;
    for (size_t i = 0; i < 2; i++)
        weights[i] = !isnan(weights[i])      ? weights[i]
                     : isnan(weights[1 - i]) ? 0.5
                                             : 1 - weights[1 - i];
    rivalry->favoured = weights[1] > weights[0];
    rivalry->prior =
        weights[0] == weights[1] ? 0.5 : weights[rivalry->favoured] / (weights[0] + weights[1]);
    state->strategy = strategy;
    Memo memo =
        job_recall(job, &contest_stage,
                   (Basis){{state->store}, {contest_details(pool, state, rivalry->competitors)}});
    if (!memo.value) {
        Watcher watcher = {job, state, strategy};
        job_show(job, state, state->settings.replicates, "studies");
        ContestPlan plan = {fit_neither(job, state, rivalry),
                            {rivalry->competitors[0], rivalry->competitors[1]},
                            state->analysis.design,
                            state->settings.replicates,
                            state->seed,
                            job_team(job),
                            show_contests,
                            &watcher,
                            state->settings.subjects,
                            state->settings.correlation};
        memo.value = job_remember(job, memo, contests_run(memo.pool, &plan));
    }
    strategy->contests = memo.value;
    size_t sound = contests_sound(strategy->contests);
    if (sound < strategy->contests->done)
        job_note(job, "Simulated studies in which a fit failed, and that are left out: %zu.",
                 strategy->contests->done - sound);
    return sound >= 2 || FAIL(error, "the models with %s and with %s could not both be fitted",
                              rivalry->competitors[0]->name, rivalry->competitors[1]->name);
}

static Estimate mean_of(Moments moments)
{
    return (Estimate){moments.mean, moments.sd / sqrt((double)moments.count)};
}

static Advice advice_of(Pool *pool, const SearchState *state)
{
    const Rivalry *rivalry = &state->strategy->rivalry;
    Advice advice = {relation_name(pool, rivalry->competitors[rivalry->favoured]),
                     relation_name(pool, rivalry->competitors[1 - rivalry->favoured]),
                     state->settings.subjects ? state->settings.subjects
                                              : state->analysis.design->count};
    const struct {
        Selector selector;
        SearchMethod method;
        double prior;
    } contenders[] = {{SELECTOR_FFEM, SEARCH_PACS, 1},
                      {SELECTOR_SSCM, SEARCH_PACS, 0.5},
                      {SELECTOR_PACS, SEARCH_PACS, rivalry->prior},
                      {SELECTOR_FREM, SEARCH_FREM},
                      {SELECTOR_LASSO, SEARCH_LASSO},
                      {SELECTOR_GAM, SEARCH_GAM},
                      {SELECTOR_WALD, SEARCH_WALD}};
    for (size_t i = 0; i < COUNT_OF(contenders); i++) {
        Selector selector = contenders[i].selector;
        ChoiceScore score = contests_score(pool, state->strategy->contests, rivalry,
                                           contenders[i].method, contenders[i].prior);
        advice.more |= 1U << selector;
        advice.iofv[selector] = mean_of(score.iofv);
        advice.loss[selector] = mean_of(score.loss);
    }
    for (size_t truth = 0; truth < 2; truth++) {
        RivalPower power = contests_power(state->strategy->contests, rivalry, truth);
        advice.power += rivalry_share(rivalry, truth) * power.detection;
        advice.discrimination += rivalry_share(rivalry, truth) * power.discrimination;
    }
    return advice;
}

static bool is_ready(const SearchState *state)
{
    return state->strategy && state->strategy->contests &&
           contests_sound(state->strategy->contests) >= 2;
}

static void present(const SearchState *state, Figure *figure,
                    void (*show)(const Advice *, Figure *))
{
    if (!is_ready(state)) {
        figure_prose(figure, "Simulating");
        if (state->strategy) {
            const Rivalry *rivalry = &state->strategy->rivalry;
            figure_add_paragraph(figure, "%s, with a prior of %.2g, against %s.",
                                 rivalry->competitors[rivalry->favoured]->name, rivalry->prior,
                                 rivalry->competitors[1 - rivalry->favoured]->name);
        }
        return;
    }
    Advice advice = advice_of(figure->pool, state);
    show(&advice, figure);
}

void strategy_table_build(const void *state, Figure *figure)
{
    present(state, figure, advice_table);
}

void strategy_bars_build(const void *state, Figure *figure)
{
    present(state, figure, advice_losses);
}

void strategy_rule_build(const void *state, Figure *figure)
{
    present(state, figure, advice_powers);
}

void strategy_verdict_build(const void *state, Figure *figure)
{
    present(state, figure, advice_verdict);
}

void strategy_power_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    Grid *grid = figure_table(figure, "With each competitor as the truth",
                              "truth,weight,power=detected,discrimination=told apart");
    if (!is_ready(state))
        return;
    const Rivalry *rivalry = &state->strategy->rivalry;
    for (size_t truth = 0; truth < 2; truth++) {
        RivalPower power = contests_power(state->strategy->contests, rivalry, truth);
        grid_add(grid, cell_text(rivalry->competitors[truth]->name));
        grid_add(grid, cell_rounded(rivalry_share(rivalry, truth), 2));
        grid_add(grid, cell_rounded(power.detection, 2));
        grid_add(grid, cell_rounded(power.discrimination, 2));
    }
}

void strategy_add_hint(const SearchState *state, Result *result)
{
    if (!state->strategy)
        return;
    Pool *pool = result->pool;
    const Rivalry *rivalry = &state->strategy->rivalry;
    const char *name = relation_name(pool, rivalry->competitors[0]);
    double prior = rivalry->favoured == 0 ? rivalry->prior : 1 - rivalry->prior;
    Hint *hint = result_add_hint(
        result, "prior", number_text(pool, prior, 3),
        text_split(pool, "0.01|0.1|0.2|0.3|0.4|0.5|0.6|0.7|0.8|0.9|0.95|0.99", "|"));
    hint->line = pool_printf(pool, "%s=", name);
    hint->label = pool_printf(pool, "prior of %s", name);
    const PkDesign *design = state->analysis.design;
    double *values = POOL_NEW(pool, double, 2 * design->count);
    for (size_t i = 0; i < 2 * design->count; i++)
        values[i] = rivalry->competitors[i / design->count]
                        ->values[design->subjects[i % design->count].first_row];
    result_add_hint(
        result, "correlation",
        pool_printf(pool, "%.2f", stats_correlation(values, values + design->count, design->count)),
        (Texts){0});
    result_add_hint(result, "subjects", pool_printf(pool, "%zu", design->count), (Texts){0});
}

const char *strategy_sentence(Pool *pool, const SearchState *state)
{
    if (!is_ready(state))
        return NULL;
    Advice advice = advice_of(pool, state);
    return advice_headline(pool, &advice);
}
