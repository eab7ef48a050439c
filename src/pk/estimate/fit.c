/*
 * Maximum likelihood by FOCE with interaction (Wang 2007). Each start is minimised, the random
 * effects are sought afresh in case they had followed a poor optimum, and the two alternate until
 * neither changes. The best fit is kept, with the distinct optima that came close.
 */
#include "pkcov/pk/fit.h"

#include "pk/estimate/objective.h"
#include "pk/estimate/start.h"
#include "pk/model/flip_flop.h"
#include "pkcov/numeric/cholesky.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ETA_ROUNDS = 20
};

/* An optimum within this much OFV of the best could overtake it once a covariate enters. */
static const double close_behind = 12;
static const double hasty_fall = 0.004;    /* the most that still counts as converged */
static const double negligible_sd = 0.005; /* of a random effect */
/* SDs to start a random effect from: with values that are trusted, a twin's, and after a stall. */
static const double slight_sd = 0.05, usual_sd = 0.2, wide_sd = 0.3;

typedef struct {
    Pool *pool; /* for the duration of the fit */
    const PkDesign *design;
    FitOptions options;
    Fit best;
    Fit stray; /* the best that ended as the wrong twin of a flip-flop */
    Fit rivals[MAX_RIVALS];
    size_t rival_count;
    size_t iterations;
} Attempts;

bool fit_succeeded(const Fit *fit)
{
    return fit->status < FIT_STALLED;
}

static Fit snapshot(const Minimiser *minimiser, double *etas)
{
    Objective *objective = minimiser->function.context;
    objective_decode(objective, minimiser->x);
    const Point *point = objective->point;
    for (size_t i = 0; i < objective->design->count; i++)
        point_etas(point, objective->accepted[i].u, &etas[i * point->model.eta_count]);

    return (Fit){point->model, minimiser->value, .status = FIT_RUNNING, .etas = etas,
                 .flipped = model_is_flipped(&point->model, objective->design)};
}

static bool is_at_boundary(const Minimiser *minimiser, size_t index)
{
    const double vanished = 0.05, touching = 1e-4; /* in x */
    const double runaway = 1000;                   /* times its start, for a typical value */
    const Objective *objective = minimiser->function.context;
    const Point *point = objective->point;
    const Unknown *unknown = &objective->unknowns[index];
    ModelTerm term = unknown->term;
    double x = minimiser->x[index];
    if (term.kind == TERM_RESIDUAL || term.kind == TERM_SIGMA)
        return x < vanished + unknown->low;
    if (fmin(x - unknown->low, unknown->high - x) < touching)
        return true;
    if (term.kind == TERM_TYPICAL)
        return fabs(model_drift(&point->model, term.parameter)) > log(runaway);
    return term.kind == TERM_VARIANCE &&
           fabs(point->root[term.first * (point->model.eta_count + 1)]) < negligible_sd;
}

static void judge(const Minimiser *minimiser, Fit *fit)
{
    fit->rough = minimiser->cornered;
    fit->status = minimiser_has_converged(minimiser) ? FIT_CONVERGED : FIT_STALLED;
    const Objective *objective = minimiser->function.context;
    for (size_t i = 0; i < objective->count; i++) {
        bool at_boundary = is_at_boundary(minimiser, i);
        fit->at_boundary[objective->terms[i].slot] = at_boundary;
        if (at_boundary && fit->status == FIT_CONVERGED)
            fit->status = FIT_BOUNDARY;
    }
}

/* Of two fits that tie, one that converged stands. */
static double ranked_ofv(const Fit *fit)
{
    const double tie = 0.005;
    return fit->ofv + (fit->status == FIT_STALLED ? tie : 0);
}

static void keep_better(Fit *best, const Fit *fit)
{
    if (ranked_ofv(fit) < ranked_ofv(best))
        *best = *fit;
}

/* Whether a typical value or an SD differs by a third or more. */
static bool is_distinct(const Fit *a, const Fit *b)
{
    const double third = 0.3; /* on the log scale */
    const double small_variance = 0.01, same_ofv = 0.01;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&a->model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        double x = a->model.values[term->slot], y = b->model.values[term->slot];
        if (term->kind == TERM_TYPICAL
                ? fabs(log(x / y)) > third
                : term->kind == TERM_VARIANCE &&
                      fabs(log((x + small_variance) / (y + small_variance))) > 2 * third)
            return fabs(a->ofv - b->ofv) > same_ofv;
    }
    return false;
}

/* Keeps the best fit, and the next few distinct ones. */
static void rank(Attempts *attempts, const Fit *fit)
{
    Fit all[MAX_RIVALS + 2] = {attempts->best, *fit};
    memcpy(all + 2, attempts->rivals, attempts->rival_count * sizeof *all);
    size_t count = attempts->rival_count + 2;
    keep_better(&attempts->best, fit);
    for (attempts->rival_count = 0; attempts->rival_count < MAX_RIVALS;) {
        const Fit *next = NULL;
        for (const Fit *other = all; other < all + count; other++) {
            bool novel = other->ofv < (next ? next->ofv : attempts->best.ofv + close_behind) &&
                         is_distinct(other, &attempts->best);
            for (size_t i = 0; i < attempts->rival_count && novel; i++)
                novel = is_distinct(other, &attempts->rivals[i]);
            next = novel ? other : next;
        }
        if (!next)
            break;
        attempts->rivals[attempts->rival_count] = *next;
        attempts->rivals[attempts->rival_count++].rival_count = 0;
    }
}

/* Whether a start is all but finished, and far behind the ceiling or an earlier, sound one. */
static bool is_hopeless(const Attempts *attempts, const Minimiser *minimiser, double last_fall)
{
    const size_t settled = 5; /* iterations, after which a promise means something */
    const double leeway = 50; /* times the last fall, which the rest of the way might still bring */
    double goal =
        fmin(attempts->best.ofv, attempts->options.ceiling ? *attempts->options.ceiling : INFINITY);
    return minimiser->iterations >= settled &&
           minimiser->value - goal > close_behind + leeway * fmax(minimiser->promise, last_fall);
}

/* Returns the OFV at which it ended, or was given up. */
static double attempt(Attempts *attempts, const Model *start, const double *guesses)
{
    const FitOptions *options = &attempts->options;
    double *etas = POOL_NEW(attempts->pool, double, attempts->design->count * start->eta_count);
    Pool *pool = pool_new();
    Objective *objective = objective_new(pool, start, attempts->design, options->team);
    Minimiser *minimiser = objective_minimiser(pool, objective, start, guesses);
    minimiser->function.noise = options->hasty ? hasty_fall : minimiser->function.noise;
    bool held = options->evaluate && guesses; /* to the optima that they mark */
    if (isfinite(minimiser->value) && !held && objective->evaluators[0]->lag_eta >= 0 &&
        objective_improve_etas(objective, minimiser->x))
        minimiser_begin(minimiser, objective_value(objective, minimiser->x));
    bool hopeless = false;
    for (int round = 1; isfinite(minimiser->value); round++) {
        while (!minimiser->ended && !hopeless) {
            if (options->watch) {
                Fit fit = attempts->best.ofv < minimiser->value ? attempts->best
                                                                : snapshot(minimiser, etas);
                fit.status = FIT_RUNNING;
                fit.iterations = attempts->iterations + minimiser->iterations;
                options->watch(options->context, &fit);
            }
            double before = minimiser->value;
            minimiser_step(minimiser);
            hopeless = is_hopeless(attempts, minimiser, before - minimiser->value);
        }
        if (hopeless || held || round == MOST_ETA_ROUNDS ||
            !objective_improve_etas(objective, minimiser->x))
            break;
        minimiser_begin(minimiser, objective_value(objective, minimiser->x));
    }
    attempts->iterations += minimiser->iterations;
    if (isfinite(minimiser->value) && !hopeless) {
        Fit fit = snapshot(minimiser, etas);

        judge(minimiser, &fit);

        bool strayed = !options->evaluate && model_is_wrong_twin(&fit.model, attempts->design);
        if (strayed)
            keep_better(&attempts->stray, &fit);
        else
            rank(attempts, &fit);
    }
    double ofv = minimiser->value;
    pool_free(pool);
    return ofv;
}

/* A variance of zero is a stationary point, which a search could never leave. */
static Model loosened(const Model *model, double least_sd)
{
    Model loose = *model;
    Square root;
    model_omega_root(model, root);
    for (size_t a = 0; a < model->eta_count; a++) {
        size_t slot = omega_slot(model->etas[a], model->etas[a]);
        if (!model->fixed[slot] && model->occasions[a] == 0)
            loose.values[slot] +=
                fmax(0, least_sd * least_sd - pow(root[a * (model->eta_count + 1)], 2));
    }
    return loose;
}

static void attempt_from_data(Attempts *attempts, const Model *model)
{
    Model *starts = POOL_NEW(attempts->pool, Model, MAX_STARTS);
    size_t count = start_models(model, attempts->design, attempts->options.team, starts);
    attempt(attempts, &starts[0], NULL);
    Attempts pilot = {attempts->pool,
                      count > 1 ? design_pilot(attempts->pool, attempts->design) : NULL,
                      {attempts->options.team, .hasty = true},
                      .best.ofv = INFINITY,
                      .stray.ofv = INFINITY};
    double ofvs[MAX_STARTS] = {0};
    for (size_t i = 0; i < count && pilot.design; i++)
        ofvs[i] = attempt(&pilot, &starts[i], NULL);
    for (size_t i = 1; i < count; i++) {
        if (!(ofvs[i] > pilot.best.ofv + close_behind))
            attempt(attempts, &starts[i], NULL);
    }
}

/* Starts at a stray's twin. If that slides back, there is only one optimum, and it stands. */
static void follow_stray(Attempts *attempts)
{
    Fit stray = attempts->stray;
    if (!(stray.ofv < attempts->best.ofv))
        return;
    Model twin = model_twin(&stray.model, attempts->design);
    twin = loosened(&twin, usual_sd);
    attempts->stray = (Fit){.status = FIT_FAILED, .ofv = INFINITY};
    attempt(attempts, &twin, NULL);
    if (attempts->stray.status == FIT_FAILED && attempts->best.status != FIT_FAILED)
        return;
    keep_better(&stray, &attempts->stray);
    rank(attempts, &stray);
}

/* FO has no etas of its own. As NONMEM's POSTHOC, these are the modes without interaction. */
static void add_modes(Attempts *attempts)
{
    Attempts modes = {attempts->pool,
                      attempts->design,
                      {attempts->options.team, .evaluate = true},
                      .best.ofv = INFINITY,
                      .best.status = FIT_FAILED};
    Model model = attempts->best.model;
    model.method = (Approximation){METHOD_FOCE, true};
    memset(model.fixed, true, sizeof model.fixed);
    attempt(&modes, &model, attempts->options.evaluate ? attempts->options.etas : NULL);
    attempts->best.etas = modes.best.etas ? modes.best.etas : attempts->best.etas;
}

static void evaluate(Attempts *attempts, const Model *model)
{
    Model fixed = *model;
    memset(fixed.fixed, true, sizeof fixed.fixed);
    attempt(attempts, &fixed, attempts->options.etas);
    attempts->best.model = *model;
    if (attempts->best.status != FIT_FAILED)
        attempts->best.status = FIT_EVALUATED;
}

Fit *fit_copy(Pool *pool, const Fit *fit, const PkDesign *design)
{
    Fit *copy = pool_copy(pool, fit, 1, sizeof *fit);
    /* One that was compiled for the fit may not last as long as the copy. */
    copy->model.program = fit->model.lasting ? fit->model.program : NULL;
    size_t count = design->count * fit->model.eta_count;
    copy->etas = fit->etas ? pool_copy(pool, fit->etas, count, sizeof(double))
                           : POOL_NEW(pool, double, count);
    Fit *rivals = POOL_NEW(pool, Fit, fit->rival_count);
    for (size_t i = 0; i < fit->rival_count; i++)
        rivals[i] = *fit_copy(pool, &fit->rivals[i], design);
    copy->rivals = rivals;
    return copy;
}

Fit *fit_model(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    Model compiled = *model;
    Pool *scratch = pool_new();
    compiled.lasting &= model->program != NULL;
    compiled.program = model_program(scratch, model);
    model = &compiled;
    Attempts attempts = {scratch, design, options, .best = {*model, INFINITY, .status = FIT_FAILED},
                         .stray = {.status = FIT_FAILED, .ofv = INFINITY}};
    if (options.incumbent) {
        attempts.best = *options.incumbent;
        attempts.iterations = options.incumbent->iterations;
        for (size_t i = 0; i < options.incumbent->rival_count; i++)
            attempts.rivals[attempts.rival_count++] = options.incumbent->rivals[i];
    }
    if (options.evaluate) {
        evaluate(&attempts, model);
    } else if (model_is_complete(model)) {
        Model start = loosened(model, slight_sd);
        attempt(&attempts, &start, options.etas);
    } else {
        attempt_from_data(&attempts, model);
    }
    follow_stray(&attempts);
    if (attempts.best.status == FIT_STALLED) {
        Model start = loosened(&attempts.best.model, wide_sd);
        attempt(&attempts, &start, NULL);
    }
    bool sound = fit_succeeded(&attempts.best);
    if (!options.evaluate && !options.incumbent && model_is_complete(model) && !sound &&
        !model->declared) {
        Model blank = model_without_values(model);
        attempt_from_data(&attempts, &blank);
        follow_stray(&attempts);
    }
    if (model->method.kind == METHOD_FO && attempts.best.status != FIT_FAILED)
        add_modes(&attempts);
    attempts.best.rivals = attempts.rivals;
    attempts.best.rival_count = attempts.rival_count;
    Fit *fit = fit_copy(pool, &attempts.best, design);
    fit->iterations = attempts.iterations;
    pool_free(attempts.pool);
    return fit;
}
