/* The selection paper's strategy, for the user's own study. */
#include "pkcov/pk/power.h"
#include "pkcov/study/advice.h"
#include "study/search/state.h"

#include <math.h>

static const double detection_level = 0.05;

struct Strategy {
    const Effect *competitors[2];
    size_t favoured; /* which of them */
    double prior;    /* that it is the true one; also how often it is */
    const Contests *contests;
};

/* What a relation gained when it was first tried. */
static double first_log_p(const Search *search, size_t candidate)
{
    for (const SearchStep *step = search->steps; step < search->steps + search->count; step++) {
        for (const SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
            if (trial->candidate == candidate)
                return step->direction == DIRECTION_FORCED ? -1e6
                                                           : lrt_log_p(trial->gain, trial->df);
        }
    }
    return 0;
}

/* The strongest two covariates on one parameter; among the named competitors, if there are any. */
static bool choose_pair(Pool *pool, const SearchState *state, size_t pair[2])
{
    const SearchPlan *plan = &state->plan;
    double *log_p = POOL_NEW(pool, double, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        log_p[i] = first_log_p(state->search, i) - (plan->candidates[i].prior > 0 ? 1e5 : 0);
    double best = INFINITY;
    for (size_t i = 0; i < plan->count; i++) {
        for (size_t j = i + 1; j < plan->count; j++) {
            const Effect *a = plan->candidates[i].effect;
            const Effect *b = plan->candidates[j].effect;
            bool rivals = a->parameter == b->parameter && a->column != b->column &&
                          (plan->group_count == 0 || effects_exclude(plan, a, b));
            if (rivals && log_p[i] + log_p[j] < best) {
                best = log_p[i] + log_p[j];
                pair[0] = i;
                pair[1] = j;
            }
        }
    }
    return isfinite(best);
}

/* The search's model without either competitor. */
static const Fit *fit_neither(Job *job, const SearchState *state, const Strategy *strategy)
{
    const Fit *fit = state->search->fit;
    for (size_t i = 0; i < 2; i++)
        fit = fit_changed(job_pool(job), fit, strategy->competitors[i], NULL,
                          state->analysis.design, job_team(job));
    return fit;
}

static const char *contest_key(Pool *pool, const SearchState *state, const Strategy *strategy)
{
    const char *key = pool_printf(pool, "%s\n%s %s %zu %zu", state->candidates_key,
                                  strategy->competitors[0]->name, strategy->competitors[1]->name,
                                  state->settings.replicates, state->seed);
    for (size_t i = 0; i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        bool contested = effect->parameter == strategy->competitors[0]->parameter &&
                         (effect->column == strategy->competitors[0]->column ||
                          effect->column == strategy->competitors[1]->column);
        if (state->search->included[i] && !contested)
            key = pool_printf(pool, "%s %s", key, effect->name);
    }
    return key;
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

static bool is_sound(const Contest contests[2])
{
    return !isnan(contests[0].gain[0] + contests[0].gain[1] + contests[1].gain[0] +
                  contests[1].gain[1]);
}

static size_t sound_count(const Contests *contests)
{
    size_t count = 0;
    for (size_t i = 0; i < contests->done; i++)
        count += is_sound(contests->contests[i]);
    return count;
}

bool strategy_run(Job *job, SearchState *state, Error *error)
{
    Pool *pool = job_pool(job);
    size_t pair[2] = {0};
    if (!choose_pair(pool, state, pair))
        return FAIL(error, "advice needs two covariates that are candidates on one parameter; "
                           "name them with --competing, as in WT,BSA");
    Strategy *strategy = POOL_NEW(pool, Strategy, 1);
    double weights[2];
    for (size_t i = 0; i < 2; i++) {
        strategy->competitors[i] = state->plan.candidates[pair[i]].effect;
        weights[i] = state->plan.candidates[pair[i]].prior;
    }
    for (size_t i = 0; i < 2; i++)
        weights[i] = !isnan(weights[i])      ? weights[i]
                     : isnan(weights[1 - i]) ? 0.5
                                             : 1 - weights[1 - i];
    strategy->favoured = weights[1] > weights[0];
    strategy->prior =
        weights[0] == weights[1] ? 0.5 : weights[strategy->favoured] / (weights[0] + weights[1]);
    state->strategy = strategy;

    const char *key = contest_key(pool, state, strategy);
    strategy->contests = job_recall(job, "pk contests", key);
    if (!strategy->contests) {
        Watcher watcher = {job, state, strategy};
        ContestPlan plan = {fit_neither(job, state, strategy),
                            {strategy->competitors[0], strategy->competitors[1]},
                            state->analysis.design,
                            state->settings.replicates,
                            state->seed,
                            job_team(job),
                            show_contests,
                            &watcher};
        strategy->contests = contests_run(pool, &plan);
        if (!team_cancelled(job_team(job)))
            job_remember(job, "pk contests", key, (void *)strategy->contests, pool);
    }
    size_t sound = sound_count(strategy->contests);
    if (sound < strategy->contests->done)
        job_note(job, "Simulated studies in which a fit failed, and that are left out: %zu.",
                 strategy->contests->done - sound);
    return sound >= 2 || FAIL(error, "the models with %s and with %s could not both be fitted",
                              strategy->competitors[0]->name, strategy->competitors[1]->name);
}

/* The competitor with the lower p-value, once the other has been given the paper's Eq. 5. */
static size_t winner(const Strategy *strategy, const Contest *contest, double prior)
{
    SearchTrial trials[2];
    for (size_t i = 0; i < 2; i++) {
        size_t competitor = i == 0 ? strategy->favoured : 1 - strategy->favoured;
        trials[i] = (SearchTrial){competitor, .gain = contest->gain[competitor],
                                  .df = strategy->competitors[competitor]->size,
                                  .handicap = i == 0 ? 0 : -pacs_bonus(prior)};
    }
    return trials[step_choice(&(SearchStep){1, DIRECTION_FORWARD, trials, 2}, 1)].candidate;
}

typedef struct {
    double sum, squares;
} Sums;

static void sums_add(Sums *sums, double value)
{
    sums->sum += value;
    sums->squares += value * value;
}

static Estimate estimate_from(Sums sums, double count)
{
    double mean = sums.sum / count;
    return (Estimate){mean, sqrt(fmax(0, sums.squares / count - mean * mean) / (count - 1))};
}

typedef struct {
    Advice advice;
    double detected[2], told_apart[2]; /* by truth */
} Verdict;

static Verdict judge(Pool *pool, const SearchState *state)
{
    const Strategy *strategy = state->strategy;
    double count = (double)sound_count(strategy->contests);
    Verdict verdict = {{relation_name(pool, strategy->competitors[strategy->favoured]),
                        relation_name(pool, strategy->competitors[1 - strategy->favoured]),
                        state->analysis.design->count}};
    const double priors[] = {
        [SELECTOR_FFEM] = 1, [SELECTOR_SSCM] = 0.5, [SELECTOR_PACS] = strategy->prior};
    double shares[2];
    shares[strategy->favoured] = strategy->prior;
    shares[1 - strategy->favoured] = 1 - strategy->prior;
    Sums iofv[SELECTOR_PACS + 1] = {0}, loss[SELECTOR_PACS + 1] = {0};
    for (size_t i = 0; i < strategy->contests->done; i++) {
        const Contest *contests = strategy->contests->contests[i];
        if (!is_sound(contests))
            continue;
        for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
            double picked = 0, ideal = 0;
            for (size_t truth = 0; truth < 2; truth++) {
                const Contest *contest = &contests[truth];
                picked +=
                    shares[truth] * contest->iofv[winner(strategy, contest, priors[selector])];
                ideal += shares[truth] * contest->iofv[truth];
            }
            sums_add(&iofv[selector], picked);
            sums_add(&loss[selector], picked - ideal);
        }
        for (size_t truth = 0; truth < 2; truth++) {
            double log_p =
                lrt_log_p(contests[truth].gain[truth], strategy->competitors[truth]->size);
            verdict.detected[truth] += (log_p <= log(detection_level)) / count;
            verdict.told_apart[truth] += (winner(strategy, &contests[truth], 0.5) == truth) / count;
        }
    }
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
        verdict.advice.iofv[selector] = estimate_from(iofv[selector], count);
        verdict.advice.loss[selector] = estimate_from(loss[selector], count);
    }
    for (size_t truth = 0; truth < 2; truth++) {
        verdict.advice.power += shares[truth] * verdict.detected[truth];
        verdict.advice.discrimination += shares[truth] * verdict.told_apart[truth];
    }
    return verdict;
}

static bool is_ready(const SearchState *state)
{
    return state->strategy && state->strategy->contests &&
           sound_count(state->strategy->contests) >= 2;
}

static void present(const SearchState *state, Figure *figure,
                    void (*show)(const Advice *, Figure *))
{
    if (!is_ready(state)) {
        figure_prose(figure, "Simulating");
        return;
    }
    Verdict verdict = judge(figure->pool, state);
    show(&verdict.advice, figure);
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
                              "truth,weight,power,discrimination");
    if (!is_ready(state))
        return;
    const Strategy *strategy = state->strategy;
    Verdict verdict = judge(figure->pool, state);
    for (size_t truth = 0; truth < 2; truth++) {
        grid_add(grid, cell_text(strategy->competitors[truth]->name));
        grid_add(grid, cell_rounded(
                           truth == strategy->favoured ? strategy->prior : 1 - strategy->prior, 2));
        grid_add(grid, cell_rounded(verdict.detected[truth], 2));
        grid_add(grid, cell_rounded(verdict.told_apart[truth], 2));
    }
}

const char *strategy_sentence(Pool *pool, const SearchState *state)
{
    if (!is_ready(state))
        return NULL;
    Verdict verdict = judge(pool, state);
    return advice_headline(pool, &verdict.advice);
}
