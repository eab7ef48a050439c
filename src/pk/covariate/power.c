#include "pkcov/pk/power.h"

#include "pkcov/numeric/order.h"
#include "pkcov/pk/diagnose.h"
#include "pkcov/select/experiment.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

typedef struct {
    const ContestPlan *plan;
    Contests *contests;
} Tournament;

typedef struct {
    Pool *pool;
    Team *team;
    const Effect *competitors[2];
    const PkDesign *study, *validation;
} Arena;

static double judge(const Arena *arena, const Fit *fit)
{
    if (!fit || !fit_succeeded(fit))
        return NAN;
    const Fit *judged = fit_model(arena->pool, &fit->model, arena->validation,
                                  (FitOptions){arena->team, .evaluate = true});
    return judged->status == FIT_FAILED ? NAN : judged->ofv / (double)arena->validation->count;
}

/* `fits` and `iofvs` have a bit for each competitor in their index. */
static void add_other_methods(const Arena *arena, const Fit *const fits[4], const double iofvs[4],
                              Contest *contest)
{
    Relation pair[] = {{arena->competitors[0]}, {arena->competitors[1]}};
    for (SearchMethod method = SEARCH_FREM; method <= SEARCH_GAM; method++) {
        const Findings *findings =
            findings_of(arena->pool, method, pair, 2, fits[0], arena->study, arena->team);
        double own = judge(arena, findings->fit);
        contest->by_method[method] =
            isnan(own) ? iofvs[findings->of[0].chosen + 2 * findings->of[1].chosen] : own;
    }
    /* With two candidates, Wald's method fits every submodel. */
    double least = INFINITY;
    for (size_t i = 0; i < 4; i++) {
        double sbc = fits[i]->ofv + wald_penalty(arena->study, i % 2 * pair[0].effect->size +
                                                                   i / 2 * pair[1].effect->size);
        contest->by_method[SEARCH_WALD] = sbc < least ? iofvs[i] : contest->by_method[SEARCH_WALD];
        least = fmin(least, sbc);
    }
}

static Contest hold_contest(const Arena *arena, const Model *neither)
{
    const Fit *fits[4] = {fit_model(arena->pool, neither, arena->study, (FitOptions){arena->team})};
    double iofvs[4] = {judge(arena, fits[0])};
    for (size_t i = 1; i < 4 && !isnan(iofvs[i - 1]); i++) {
        fits[i] = fit_changed(arena->pool, fits[i == 3], NULL, arena->competitors[i > 1],
                              arena->study, arena->team);
        iofvs[i] = judge(arena, fits[i]);
    }
    if (!fits[3] || isnan(iofvs[3]))
        return (Contest){{NAN, NAN}, {NAN, NAN}};
    Contest contest = {{fits[0]->ofv - fits[1]->ofv, fits[0]->ofv - fits[2]->ofv},
                       {iofvs[1], iofvs[2]}};
    add_other_methods(arena, fits, iofvs, &contest);
    return contest;
}

/* The second competitor, with its first values exchanged among the subjects so that their ranks
 * follow a normal copula with the other's. */
static const Effect *paired_anew(Pool *pool, const ContestPlan *plan, Random *random)
{
    const PkDesign *design = plan->design;
    const Subject **subjects = POOL_NEW(pool, const Subject *, design->count);
    size_t count = 0, *shuffled = order_shuffled(pool, design->count, random);
    double *first = POOL_NEW(pool, double, design->count),
           *second = POOL_NEW(pool, double, design->count);
    for (size_t i = 0; i < design->count; i++) {
        subjects[count] = &design->subjects[shuffled[i]];
        first[count] = plan->competitors[0]->values[subjects[count]->first_row];
        second[count] = plan->competitors[1]->values[subjects[count]->first_row];
        count += !isnan(first[count] + second[count]);
    }
    uint32_t *order = POOL_NEW(pool, uint32_t, count);
    order_rising(first, count, order);
    for (size_t rank = 0; rank < count; rank++)
        first[order[rank]] =
            plan->correlation * gsl_cdf_ugaussian_Pinv(((double)rank + 0.5) / (double)count) +
            sqrt(1 - pow(plan->correlation, 2)) * random_normal(random);
    order_rising(first, count, order);
    const double *sorted = order_sorted(pool, second, count);
    Effect *effect = pool_copy(pool, plan->competitors[1], 1, sizeof *effect);
    double *values = pool_copy(pool, effect->values, effect->rows, sizeof *values);
    for (size_t rank = 0; rank < count; rank++) {
        const Subject *subject = subjects[order[rank]];
        for (size_t r = 0; r < subject->record_count; r++)
            values[subject->records[r].row] = sorted[rank];
    }
    effect->values = values;
    return effect;
}

static const PkDesign *resized(Pool *pool, const PkDesign *design, size_t count, Random *random)
{
    Subject *subjects = POOL_NEW(pool, Subject, count);
    const size_t *shuffled = order_shuffled(pool, design->count, random);
    for (size_t i = 0; i < count; i++)
        subjects[i] = design->subjects[shuffled[i % design->count]];
    return design_of(pool, subjects, count);
}

static void run_replicate(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Tournament *tournament = context;
    const ContestPlan *plan = tournament->plan;
    for (size_t truth = 0; truth < 2; truth++) {
        Arena arena = {pool_new(), plan->team, {plan->competitors[0], plan->competitors[1]}};
        Random random;
        random_start(&random, plan->seed, "contest", unit);
        Model model = tournament->contests->truths[truth]->model;
        if (!isnan(plan->correlation))
            arena.competitors[1] = paired_anew(arena.pool, plan, &random);
        model.effects[model.effect_count - 1] = arena.competitors[truth];
        const PkDesign *design = plan->subjects
                                     ? resized(arena.pool, plan->design, plan->subjects, &random)
                                     : plan->design;
        arena.study = design_simulate(arena.pool, &model, design, &random);
        arena.validation = design_simulate(arena.pool, &model, plan->design, &random);
        tournament->contests->contests[unit][truth] = hold_contest(&arena, &plan->neither->model);
        pool_free(arena.pool);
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
                           SearchMethod method, double prior)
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
            iofv[count] += rivalry_share(rivalry, truth) *
                           (method >= SEARCH_FREM ? contest->by_method[method]
                                                  : contest->iofv[winner(rivalry, contest, prior)]);
            ideal += rivalry_share(rivalry, truth) * contest->iofv[truth];
        }
        loss[count] = iofv[count] - ideal;
        count++;
    }
    return (ChoiceScore){stats_moments(iofv, count), stats_moments(loss, count)};
}
