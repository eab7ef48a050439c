/*
 * SCM, stepwise covariate modelling (Jonsson and Karlsson 1998), with the priors of PACS
 * (Chasseloup, Yngman and Karlsson 2020). A step tests each candidate by its drop in OFV, plus 2
 * ln(p / (1 - p)) for a prior p, against chi-square. That assumes nested models at their best
 * optima. A step costs one fit per candidate, less those that are stored or screened out.
 */
#include "pk/covariate/fit_store.h"
#include "pk/covariate/search_rules.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>
#include <string.h>

static const double negligible = 0.01; /* in OFV */

static Model changed(const Model *parent, const Effect *removed, const Effect *added)
{
    Model model = *parent;
    int index = removed ? model_find_effect(&model, removed->parameter, removed->column->name) : -1;
    double slope = 0;
    if (index >= 0) {
        if (removed->form == FORM_LINEAR && added && added->form == FORM_HOCKEY)
            slope = model.values[model_effect_slot(&model, (size_t)index)];
        model_remove_effect(&model, (size_t)index);
    }
    size_t slot = model_effect_slot(&model, model.effect_count);
    if (added && model_add_effect(&model, added, NULL) && slope != 0)
        model.values[slot] = model.values[slot + 1] = slope;
    return model;
}

/* From the parent and from each of its rivals, since a covariate may favour any of them. */
static Fit *refit(Pool *pool, const Fit *parent, const Effect *removed, const Effect *added,
                  const PkDesign *design, FitOptions options)
{
    Pool *scratch = pool_new();
    for (size_t i = 0; i <= parent->rival_count; i++) {
        const Fit *start = i ? &parent->rivals[i - 1] : parent;
        Model model = changed(&start->model, removed, added);
        options.etas = start->etas;
        options.incumbent = fit_model(scratch, &model, design, options);
    }
    Fit *fit = fit_copy(pool, options.incumbent, design);
    pool_free(scratch);
    return fit;
}

Fit *fit_changed(Pool *pool, const Fit *parent, const Effect *removed, const Effect *added,
                 const PkDesign *design, Team *team)
{
    return refit(pool, parent, removed, added, design, (FitOptions){team});
}

typedef struct {
    Pool *pool;
    const SearchPlan *plan;
    FitStore *store;
    SearchOptions options;
    Search *search;
    SearchStep *step; /* the one under way */
    size_t *awaited;  /* its trials that need a new fit */
    const Fit **fits;
} Walk;

/* Turns the current set of relations into the trial's, and back. */
static void toggle(bool *included, const SearchTrial *trial)
{
    included[trial->candidate] = !included[trial->candidate];
    if (trial->linear != NO_CANDIDATE)
        included[trial->linear] = !included[trial->linear];
}

static void record(const Walk *walk, SearchTrial *trial, const Fit *fit)
{
    double fall = walk->search->fit->ofv - fit->ofv;
    trial->fit = fit;
    /* Beside a parent that did not converge either, a stalled fit is the best evidence there is. */
    bool usable = fit_succeeded(fit) ||
                  (fit->status == FIT_STALLED && walk->search->fit->status == FIT_STALLED);
    if (usable)
        trial->gain = walk->step->direction == DIRECTION_BACKWARD ? -fall : fall;
}

static void trial_change(const Walk *walk, const SearchTrial *trial, const Effect **removed,
                         const Effect **added)
{
    const Relation *candidates = walk->plan->candidates;
    const Effect *own = candidates[trial->candidate].effect;
    const Effect *linear = trial->linear == NO_CANDIDATE ? NULL : candidates[trial->linear].effect;
    bool forward = walk->step->direction == DIRECTION_FORWARD;
    *removed = forward ? linear : own;
    *added = forward ? own : linear;
}

static void fit_trial(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Walk *walk = context;
    const Effect *removed, *added;
    trial_change(walk, &walk->step->trials[walk->awaited[unit]], &removed, &added);
    walk->fits[unit] =
        refit(walk->store->pool, walk->search->fit, removed, added, walk->store->design,
              (FitOptions){walk->options.team, .hasty = !walk->options.thorough});
}

static bool keep_trial(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Walk *walk = context;
    Search *search = walk->search;
    SearchTrial *trial = &walk->step->trials[walk->awaited[unit]];
    record(walk, trial, walk->fits[unit]);
    toggle(search->included, trial);
    store_add(walk->store, search->included, walk->plan->count, trial->fit, search->fit);
    toggle(search->included, trial);
    search->new_fits++;
    if (walk->options.watch)
        walk->options.watch(walk->options.context, search);
    return true;
}

static Stored *stored_for(const Walk *walk, const SearchTrial *trial)
{
    Search *search = walk->search;
    toggle(search->included, trial);
    Stored *stored = store_find(walk->store, search->included, walk->plan->count, search->fit);
    toggle(search->included, trial);
    return stored;
}

static bool fit_trials(Walk *walk)
{
    size_t count = 0;
    for (size_t i = 0; i < walk->step->count; i++) {
        SearchTrial *trial = &walk->step->trials[i];
        if (trial->screened || trial->fit)
            continue;
        trial->gain = NAN;
        const Stored *stored = stored_for(walk, trial);
        if (stored)
            record(walk, trial, stored->fit);
        else
            walk->awaited[count++] = i;
    }
    if (count > 0 && walk->options.watch)
        walk->options.watch(walk->options.context, walk->search);
    return team_run(walk->options.team, &(Work){count, fit_trial, keep_trial, walk});
}

/* Moves to a better optimum of the current model, if this is one. The step's trials started from
 * the worse, so they are forgotten with it. */
static bool move_down(Walk *walk, const Fit *better)
{
    Search *search = walk->search;
    FitStore *store = walk->store;
    if (!(better->ofv < search->fit->ofv - negligible))
        return false;
    for (size_t i = 0; i < walk->step->count; i++) {
        Stored *other = stored_for(walk, &walk->step->trials[i]);
        if (other)
            other->stale = !other->confirmed;
        walk->step->trials[i].fit = NULL;
    }
    for (Stored *stored = store->fits; stored < store->fits + store->count; stored++) {
        if (stored->fit == search->fit || stored->confirmed == search->fit)
            stored->fit = stored->confirmed = better;
    }
    search->fit = better;
    search->base = store->fits[0].fit;
    return true;
}

/*
 * A gain that was not foretold may only be a better optimum that the parent has too. So the chosen
 * model is fitted as `fit` would, and the parent again from there. Returns whether the parent fell.
 */
static bool confirm(Walk *walk, SearchTrial *trial)
{
    FitStore *store = walk->store;
    if (!walk->options.thorough || trial_is_as_foretold(trial))
        return false;
    Stored *child = stored_for(walk, trial);
    if (child->confirmed) {
        record(walk, trial, child->confirmed);
        return false;
    }
    FitOptions options = {walk->options.team};
    const Fit *fit = fit_thoroughly(store->pool, child->fit, store->design, options);
    const Effect *removed, *added;
    trial_change(walk, trial, &removed, &added);
    options.incumbent = walk->search->fit;
    const Fit *parent = refit(store->pool, fit, added, removed, store->design, options);
    if (team_cancelled(options.team))
        return false;
    child->confirmed = fit;
    child->fit = fit->ofv < child->fit->ofv - negligible ? fit : child->fit;
    record(walk, trial, fit);
    return move_down(walk, parent);
}

/* The final model is always fitted as `fit` would. Returns whether it fell. */
static bool confirm_end(Walk *walk)
{
    FitStore *store = walk->store;
    if (!walk->options.thorough || walk->step->direction == DIRECTION_FORWARD)
        return false;
    Stored *own = store_find(store, walk->search->included, walk->plan->count, NULL);
    const Fit *fit = own->confirmed ? own->confirmed
                                    : fit_thoroughly(store->pool, own->fit, store->design,
                                                     (FitOptions){walk->options.team});
    if (team_cancelled(walk->options.team))
        return false;
    own->confirmed = fit;
    return move_down(walk, fit);
}

static void screen(Walk *walk)
{
    FitStore *store = walk->store;
    SearchStep *step = walk->step;
    Stored *own = store_find(store, walk->search->included, walk->plan->count, NULL);
    if (own->screened != walk->search->fit)
        own->foresights = POOL_NEW(store->pool, Foresight, walk->plan->count);
    own->screened = walk->search->fit;
    step_screen(store->pool, walk->plan, walk->search, store->design, step, own->foresights);
    /* Wald's test can be far out where relations overlap, so only a bootstrap relies on it. */
    for (size_t i = 0; i < step->count; i++)
        step->trials[i].screened &= step->direction == DIRECTION_FORWARD || !walk->options.thorough;
}

/* Fits the trials, but of those that are screened only as many as could be chosen. */
static bool decide(Walk *walk, int *choice)
{
    SearchStep *step = walk->step;
    if (search_screens(walk->plan))
        screen(walk);
    while (fit_trials(walk)) {
        SearchStep hopeful = step_at_best(walk->pool, step);
        *choice = step_decision(walk->plan, &hopeful);
        step->overruled = hopeful.overruled;
        /* Where the user overrules, the step's own choice is fitted too, to compare with. */
        int own = step_choice(&hopeful, step_level(walk->plan, step));
        int next = own >= 0 && step->trials[own].screened ? own : *choice;
        if (next < 0 || !step->trials[next].screened)
            return true;
        step->trials[next].screened = false;
    }
    return false;
}

/* Takes steps in one direction until none changes the model. False if it stops before that. */
static bool take_steps(Walk *walk, Direction direction)
{
    Search *search = walk->search;
    while (true) {
        SearchStep step = step_plan(walk->pool, walk->plan, search, walk->store->design, direction);
        step.number = search->count > 0 ? search->steps[search->count - 1].number + 1 : 1;
        if (step.count == 0)
            return true;
        if (walk->plan->most_steps > 0 && step.number > walk->plan->most_steps)
            return false;
        PUSH(walk->pool, search->steps, search->count) = step;
        walk->step = &search->steps[search->count - 1];
        int choice;
        do {
            if (!decide(walk, &choice))
                return false;
        } while (choice >= 0 ? confirm(walk, &step.trials[choice]) : confirm_end(walk));
        if (team_cancelled(walk->options.team))
            return false;
        if (choice < 0)
            return true;
        SearchTrial *trial = &step.trials[choice];
        trial->chosen = true;
        toggle(search->included, trial);
        search->fit = trial->fit;
    }
}

/* Puts in all relations whose prior is 1. Of two that exclude each other, the first. */
static bool force(Walk *walk)
{
    const SearchPlan *plan = walk->plan;
    Search *search = walk->search;
    SearchStep step = {.trials = POOL_NEW(walk->pool, SearchTrial, plan->count)};
    Model model = search->fit->model;
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *effect = plan->candidates[i].effect;
        bool wanted = plan->candidates[i].prior == 1;
        for (size_t j = 0; j < model.effect_count && wanted; j++)
            wanted = !effects_exclude(plan, model.effects[j], effect);
        search->included[i] = wanted && model_add_effect(&model, effect, NULL);
        if (search->included[i])
            step.trials[step.count++] =
                (SearchTrial){i, NO_CANDIDATE, .gain = NAN, .df = effect->size, .chosen = true};
    }
    if (step.count == 0)
        return true;
    const Stored *stored = store_find(walk->store, search->included, plan->count, NULL);
    const Fit *fit = stored ? stored->fit : NULL;
    if (!fit) {
        fit = fit_model(walk->store->pool, &model, walk->store->design,
                        (FitOptions){walk->options.team, search->fit->etas});
        if (walk->options.thorough)
            fit = fit_thoroughly(walk->store->pool, fit, walk->store->design,
                                 (FitOptions){walk->options.team});
        if (team_cancelled(walk->options.team))
            return false;
        store_add(walk->store, search->included, plan->count, fit, NULL);
        walk->store->fits[walk->store->count - 1].confirmed = fit;
        search->new_fits++;
    }
    for (size_t i = 0; i < step.count; i++)
        step.trials[i].fit = fit;
    PUSH(walk->pool, search->steps, search->count) = step;
    search->fit = fit;
    return fit->status != FIT_FAILED;
}

static double strength(const Finding *finding, const Effect *effect)
{
    double sum = 0;
    for (size_t k = 0; k < effect->size; k++)
        sum += fmax(0, fabs(finding->coefficients[k] * finding->spreads[k]));
    return sum;
}

/* Forces what the method chooses; of two that exclude each other, the stronger. */
static bool follow_findings(Walk *walk)
{
    const SearchPlan *plan = walk->plan;
    FitStore *store = walk->store;
    const Findings *findings = store->findings[plan->method];
    if (!findings)
        findings = findings_of(store->pool, plan->method, plan->candidates, plan->count,
                               store->base, store->design, walk->options.team);
    if (team_cancelled(walk->options.team))
        return false;
    walk->search->findings = store->findings[plan->method] = findings;
    Relation *ruled = pool_copy(walk->pool, plan->candidates, plan->count, sizeof *ruled);
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *effect = ruled[i].effect;
        bool chosen = findings->of[i].chosen;
        for (size_t j = 0; j < plan->count && chosen; j++)
            chosen =
                !findings->of[j].chosen || !effects_exclude(plan, effect, ruled[j].effect) ||
                strength(&findings->of[j], ruled[j].effect) <= strength(&findings->of[i], effect);
        ruled[i].prior = chosen;
    }
    SearchPlan *forced = pool_copy(walk->pool, plan, 1, sizeof *plan);
    forced->candidates = ruled;
    walk->plan = forced;
    return true;
}

double search_estimate(const Search *search, const Relation *candidates, size_t candidate,
                       size_t index)
{
    if (search->findings)
        return search->findings->of[candidate].coefficients[index];
    const SearchTrial *last = NULL;
    for (size_t i = 0; i < search->count; i++) {
        const SearchStep *step = &search->steps[i];
        for (size_t j = 0; j < step->count && step->direction == DIRECTION_FORWARD; j++) {
            if (step->trials[j].candidate == candidate && !isnan(step->trials[j].gain))
                last = &step->trials[j];
        }
    }
    const Fit *fit = search->included[candidate] ? search->fit : last ? last->fit : NULL;
    if (!fit)
        return last ? last->estimates[index] : NAN;
    const Effect *effect = candidates[candidate].effect;
    int place = model_find_effect(&fit->model, effect->parameter, effect->column->name);
    return fit->model.values[model_effect_slot(&fit->model, (size_t)place) + index];
}

Search *search_run(Pool *pool, const SearchPlan *plan, FitStore *store, SearchOptions options)
{
    Search *search = POOL_NEW(pool, Search, 1);
    search->included = POOL_NEW(pool, bool, plan->count);
    if (store->count == 0)
        store_add(store, search->included, plan->count, store->base, NULL);
    store->fits[0].confirmed = store->fits[0].fit;
    store->fits[0].visit = ++store->visit;
    search->base = search->fit = store->fits[0].fit;
    diagnose_informed(store->base, store->design, search->informed);
    Walk walk = {pool,
                 plan,
                 store,
                 options,
                 search,
                 .awaited = POOL_NEW(pool, size_t, plan->count),
                 .fits = POOL_NEW(pool, const Fit *, plan->count)};
    search->finished = (plan->method < SEARCH_FREM || follow_findings(&walk)) && force(&walk) &&
                       take_steps(&walk, DIRECTION_FORWARD) &&
                       take_steps(&walk, DIRECTION_BACKWARD);
    return search;
}
