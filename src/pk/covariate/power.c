#include "pkcov/pk/power.h"

#include "pkcov/pk/diagnose.h"
#include "pkcov/select/experiment.h"

#include <math.h>

typedef struct {
    const ContestPlan *plan;
    Contests *contests;
} Tournament;

static Contest hold_contest(Pool *pool, const ContestPlan *plan, const Model *truth, Random *random)
{
    const PkDesign *study = design_simulate(pool, truth, plan->design, random);
    const PkDesign *validation = design_simulate(pool, truth, plan->design, random);
    const Fit *neither = fit_model(pool, &plan->neither->model, study, (FitOptions){plan->team});
    Contest contest = {{NAN, NAN}, {NAN, NAN}};
    for (size_t i = 0; i < 2 && fit_succeeded(neither); i++) {
        const Fit *fit = fit_changed(pool, neither, NULL, plan->competitors[i], study, plan->team);
        if (!fit_succeeded(fit))
            break;
        const Fit *judged =
            fit_model(pool, &fit->model, validation, (FitOptions){plan->team, .evaluate = true});
        contest.gain[i] = judged->status == FIT_FAILED ? NAN : neither->ofv - fit->ofv;
        contest.iofv[i] = judged->ofv / (double)validation->count;
    }
    return contest;
}

static void run_replicate(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Tournament *tournament = context;
    for (size_t truth = 0; truth < 2; truth++) {
        Pool *pool = pool_new();
        Random random;
        random_start(&random, tournament->plan->seed, "contest", unit);
        tournament->contests->contests[unit][truth] = hold_contest(
            pool, tournament->plan, &tournament->contests->truths[truth]->model, &random);
        pool_free(pool);
    }
}

static bool merge_replicate(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Tournament *tournament = context;
    tournament->contests->done = unit + 1;
    if (tournament->plan->watch)
        tournament->plan->watch(tournament->plan->context, tournament->contests);
    return true;
}

const Contests *contests_run(Pool *pool, const ContestPlan *plan)
{
    Contests *contests = POOL_NEW(pool, Contests, 1);
    contests->contests = pool_alloc(pool, plan->replicates, sizeof *contests->contests);
    for (size_t i = 0; i < 2; i++) {
        contests->truths[i] =
            fit_changed(pool, plan->neither, NULL, plan->competitors[i], plan->design, plan->team);
        if (!fit_succeeded(contests->truths[i]))
            return contests;
    }
    team_run(plan->team, &(Work){plan->replicates, run_replicate, merge_replicate,
                                 &(Tournament){plan, contests}});
    return contests;
}

/* What a relation gained when it was first tried. One that was forced comes before any other. */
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

bool search_strongest_rivals(Pool *pool, const SearchPlan *plan, const Search *search,
                             size_t pair[2])
{
    const double preferred = 1e5; /* beyond the log p of any gain, for a relation with a prior */
    double *log_p = POOL_NEW(pool, double, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        log_p[i] = first_log_p(search, i) - (plan->candidates[i].prior > 0 ? preferred : 0);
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

static bool is_sound(const Contest contests[2])
{
    return !isnan(contests[0].gain[0] + contests[0].gain[1] + contests[1].gain[0] +
                  contests[1].gain[1]);
}

size_t contests_sound(const Contests *contests)
{
    size_t count = 0;
    for (size_t i = 0; i < contests->done; i++)
        count += is_sound(contests->contests[i]);
    return count;
}

/* The competitor with the lower p-value, once the other has been given the paper's Eq. 5. */
static size_t winner(const Rivalry *rivalry, const Contest *contest, double prior)
{
    SearchTrial trials[2];
    for (size_t i = 0; i < 2; i++) {
        size_t competitor = i == 0 ? rivalry->favoured : 1 - rivalry->favoured;
        trials[i] = (SearchTrial){competitor, .gain = contest->gain[competitor],
                                  .df = rivalry->competitors[competitor]->size,
                                  .handicap = i == 0 ? 0 : -pacs_bonus(prior)};
    }
    return trials[step_choice(&(SearchStep){1, DIRECTION_FORWARD, trials, 2}, 1)].candidate;
}

RivalPower contests_power(const Contests *contests, const Rivalry *rivalry, size_t truth)
{
    const double level = 0.05;
    double count = (double)contests_sound(contests);
    RivalPower power = {0};
    for (size_t i = 0; i < contests->done; i++) {
        const Contest *contest = &contests->contests[i][truth];
        if (!is_sound(contests->contests[i]))
            continue;
        power.detection +=
            (lrt_log_p(contest->gain[truth], rivalry->competitors[truth]->size) <= log(level)) /
            count;
        power.discrimination += (winner(rivalry, contest, 0.5) == truth) / count;
    }
    return power;
}

ChoiceScore contests_score(Pool *pool, const Contests *contests, const Rivalry *rivalry,
                           double prior)
{
    double *iofv = POOL_NEW(pool, double, contests->done),
           *loss = POOL_NEW(pool, double, contests->done);
    size_t count = 0;
    for (size_t i = 0; i < contests->done; i++) {
        if (!is_sound(contests->contests[i]))
            continue;
        double ideal = 0;
        for (size_t truth = 0; truth < 2; truth++) {
            const Contest *contest = &contests->contests[i][truth];
            iofv[count] +=
                rivalry_share(rivalry, truth) * contest->iofv[winner(rivalry, contest, prior)];
            ideal += rivalry_share(rivalry, truth) * contest->iofv[truth];
        }
        loss[count] = iofv[count] - ideal;
        count++;
    }
    return (ChoiceScore){stats_moments(iofv, count), stats_moments(loss, count)};
}
