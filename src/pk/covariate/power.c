#include "pkcov/pk/power.h"

#include "pkcov/pk/diagnose.h"
#include "pkcov/pk/search.h"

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
